const std = @import("std");
const playwarden = @import("playwarden/playwarden.zig");
const Batch = playwarden.strategy.Batch;
const Call = playwarden.module.Call;
const callback = playwarden.callback;
const function = playwarden.function;

pub const panic = playwarden.panic;

var calls: u32 = 0;

fn probe(call: *Call, args: struct { value: std.json.Value = .null, text: []const u8, count: i64, ratio: f64, flag: bool }) !void {
    calls += 1;
    try call.set("value", args.value);
    try call.set("text", args.text);
    try call.set("bytes", args.text.len);
    try call.set("next", args.count + 1);
    try call.set("half", args.ratio / 2);
    try call.set("not_flag", !args.flag);
    try call.set("family", if (call.facts.map.get("os_family")) |fact| fact.string else "");
    try call.set("check", call.check);
    try call.set("diffing", call.diff);
    try call.set("calls", calls);
    try call.setFact("probed", true);
    try call.warn("first");
    try call.warn("second");
}

fn move(call: *Call, args: struct { src: []const u8, dest: []const u8 }) !void {
    const data = call.readFile(args.src) catch |err| {
        if (err != error.NotFound) return err;
        if ((try call.stat(args.dest)).exists()) return;
        return call.fail("neither file is there", .{});
    };
    try call.set("changed", true);
    try call.set("diff", .{ .before = args.src, .after = args.dest });
    if (call.check) return;
    try call.writeFile(args.dest, data, 0o640);
    const file = try call.stat(args.dest);
    try call.set("mode", file.mode);
    try call.set("size", file.size);
    try call.remove(args.src);
}

fn run(call: *Call, args: struct { argv: []const []const u8 }) !void {
    const exit = try call.run(args.argv);
    try call.set("code", exit.code);
    try call.set("out", exit.stdout.bytes);
    try call.set("err", exit.stderr.bytes);
    if (exit.code != 0) return call.fail("the program failed", .{});
}

fn readAll(call: *Call, _: struct {}) !void {
    const replies = try call.batch(playwarden.module.Reply, .{
        .{ .@"try" = true, .read = .{ .path = "first" } },
        .{ .read = .{ .path = "second" } },
        .{ .read = .{ .path = "third" } },
    });
    var codes: [3][]const u8 = undefined;
    for (&codes, replies) |*code, reply| code.* = if (reply.@"error") |problem| problem.code else "";
    try call.set("codes", codes);
}

fn crash(_: *Call, _: struct {}) !void {
    @panic("out of ideas");
}

fn waves(batch: *Batch, _: struct {}) !void {
    if (batch.running == 0) batch.wave(try batch.earliest());
}

fn window(batch: *Batch, options: struct { probe_window_refuse: []const u8 }) !void {
    for (batch.moved.items) |host| {
        if (std.mem.eql(u8, host.name, options.probe_window_refuse)) return batch.fail("refused {s}", .{host.name});
        if (host.entered and host.state == .waiting) batch.start(host);
    }
    while (batch.inside < batch.forks) {
        const host = batch.nextOutside() orelse break;
        if (batch.pastFailureLimit()) batch.decline(host) else batch.start(host);
    }
}

var results: u32 = 0;

fn journal(event: callback.Event, options: struct { prefix: []const u8 }) !void {
    switch (event.type) {
        .result => {
            results += 1;
            const given = if (event.result == .object) event.result.object.get("msg").? else event.result;
            const msg = if (given == .string) given.string else "";
            const line = "{s} {d} {s} {t} {s}:{s}{s}\n";
            const values = .{ options.prefix, event.time, event.host, event.status, event.task.name, if (msg.len > 0) " " else "", msg };
            try if (event.status == .failed) callback.printError(line, values) else callback.print(line, values);
        },
        .recap => {
            const decoded = try event.decode(struct { recap: struct { hosts: []struct { host: []const u8, ok: u32 } } });
            for (decoded.recap.hosts) |host| try callback.print("{s}={d}\n", .{ host.host, host.ok });
        },
        .run_end => {
            const count = try std.fmt.allocPrint(playwarden.allocator, "{d}", .{results});
            callback.save("folder", count, .{ .name = "count" }) catch |err|
                return if (err == error.Permission) callback.print("not saved: permission\n", .{}) else err;
            try callback.save("folder", " results", .{ .name = "count", .append = true });
        },
        else => {},
    }
}

fn each(batch: *Batch, words: []const []const u8) ![]const u8 {
    var line: []const u8 = "";
    for (words) |word| line = try std.mem.concat(batch.arena, u8, &.{ line, " ", word });
    return line;
}

fn fleet(batch: *Batch, _: struct {}) !void {
    for (batch.moved.items) |host| {
        if (host.state != .waiting) continue;
        const own = try host.variables(struct { rack: []const u8 = "", delay: u32 = 0 });
        const groups = try each(batch, host.groups.items);
        batch.notice("{s} rack={s} in{s} at {s}{s}", .{ host.name, own.rack, groups, host.step.name(), try each(batch, host.step.tags()) });
        batch.setTimer(host.index, own.delay);
    }
    for (batch.rung.items) |id| {
        if (batch.hosts.items[id].state == .waiting) batch.start(&batch.hosts.items[id]);
    }
}

fn hook(event: callback.Event, _: struct {}) !void {
    if (event.task.tags.len == 0) return;
    try callback.send("PUT", "https://hooks.example/task", &.{.{ .name = "X-Task", .value = event.task.name }}, event.task.tags[0]);
    try callback.save("file", event.task.tags[0], .{ .mode = 0o640 });
}

fn helpers(call: *Call, args: struct { data: []const u8 }) !void {
    const start = std.time.nanoTimestamp();
    std.debug.print("about to {s}\n", .{"sleep"});
    playwarden.debug("for {d} ms", .{20});
    try call.sleep(20);
    try call.set("slept", start > 1e18 and playwarden.now() - start >= 15 * std.time.ns_per_ms);
    try call.set("ping", (try call.handOver(struct { ping: []const u8 }, "ping", args)).ping);
    try call.set("random", std.crypto.random.int(u32));
    try call.set("secret", playwarden.random.int(u32));
}

fn place(call: *Call, args: struct { dest_path: []const u8, url: []const u8 }) !void {
    const response = try call.http(.{ .url = args.url });
    const changed = try if (response.body.len == 0) call.setAttributes(args.dest_path) else call.putFile(args.dest_path, response.body);
    try call.set("changed", changed);
    try call.set("status", response.status);
    try call.set("bits", (try call.stat(args.dest_path)).mode);
}

fn same(_: *function.Call, _: struct {}, value: std.json.Value) !std.json.Value {
    return value;
}

fn repeat(call: *function.Call, args: struct { times: i64, tail: []const u8 }, text: []const u8) ![]const u8 {
    if (args.times < 0) return call.fail("times is negative", .{});
    if (args.times == 0) try call.warn("nothing is left");
    var result = args.tail;
    for (0..@intCast(args.times)) |_| result = try call.format("{s}{s}", .{ text, result });
    return result;
}

fn countCalls(_: *function.Call, _: struct {}, _: std.json.Value) !u32 {
    calls += 1;
    return calls;
}

fn longer(_: *function.Call, args: struct { than: usize }, text: []const u8) !bool {
    return text.len > args.than;
}

fn files(call: *function.Call, args: struct { hide: bool }, paths: []const []const u8) ![]const []const u8 {
    call.secret = args.hide;
    const texts = try call.arena.alloc([]const u8, paths.len);
    for (texts, paths) |*text, path| {
        text.* = call.readFile(path) catch |err| if (err == error.NotFound) "-" else return err;
    }
    return texts;
}

fn post(call: *function.Call, args: struct { url: []const u8, token: []const u8 }, terms: []const []const u8) ![]const []const u8 {
    try call.sleep(1);
    const answers = try call.arena.alloc([]const u8, terms.len);
    for (answers, terms) |*answer, term| {
        const response = try call.http(.{
            .url = args.url,
            .method = "POST",
            .data = playwarden.Base64{ .bytes = term },
            .headers = .{.{ .name = "X-Token", .value = args.token }},
        });
        answer.* = try call.format("{d} {s} {s}", .{ response.status, response.header("Content-Type"), response.body });
    }
    return answers;
}

fn listHosts(call: *function.Call, args: struct { count: usize }) !void {
    if (args.count == 0) return call.fail("there are no hosts", .{});
    for (1..args.count + 1) |n| try call.addHost(try call.format("h{d}", .{n}), &.{"probed"}, .{ .number = n });
    try call.addGroup("outer", &.{"probed"}, .{ .zone = "é" });
}

comptime {
    function.register(.filter, .{ .{ "probe_same", same }, .{ "probe_repeat", repeat }, .{ "probe_count", countCalls } });
    function.register(.@"test", .{.{ "probe_longer", longer }});
    function.register(.lookup, .{ .{ "probe_files", files }, .{ "probe_post", post } });
    function.register(.inventory, .{.{ "probe_hosts", listHosts }});
    playwarden.module.register(.{
        .{ "probe_place", place },
        .{ "probe_helpers", helpers },
        .{ "probe", probe },
        .{ "probe_move", move },
        .{ "probe_run", run },
        .{ "probe_batch", readAll },
        .{ "probe_crash", crash },
    });
    playwarden.strategy.register(.{ .{ "probe_waves", waves }, .{ "probe_window", window }, .{ "probe_fleet", fleet } });
    callback.register(.{ .{ "probe_journal", journal }, .{ "probe_hook", hook } });
}
