//! Strategies, which decide when each host runs its next step:
//!
//!     fn decide(batch: *playwarden.strategy.Batch, _: struct {}) !void {
//!         if (batch.running == 0) batch.wave(try batch.earliest());
//!     }
//!
//!     comptime {
//!         playwarden.strategy.register(.{.{ "in_step", decide }});
//!     }
//!
//! The engine calls a strategy when a batch begins, and again whenever hosts have moved on. Its global variables last
//! for the batch. An error fails the run, and so does leaving hosts waiting while none is running and no timer is set.

const std = @import("std");
const engine = @import("engine.zig");
const lasting = std.heap.wasm_allocator;

/// How a step ended. A failure that is ignored counts as `ok`.
pub const Outcome = enum(u8) { none, ok, changed, skipped, failed, unreached, _ };

/// A task or a handler at one place in the play.
pub const Step = enum(u32) {
    _,

    /// Is `lt` if a comes before b in the play.
    pub fn order(a: Step, b: Step) std.math.Order {
        return if (a == b) .eq else std.math.order(engine.step_order(@intFromEnum(a), @intFromEnum(b)), 0);
    }

    /// Returns the step's name, if the manifest asks for `steps`.
    pub fn name(step: Step) []const u8 {
        return (labels.get(step) orelse return "").name;
    }

    /// Returns the step's tags, if the manifest asks for `steps`.
    pub fn tags(step: Step) []const []const u8 {
        return (labels.get(step) orelse return &.{}).tags.items;
    }
};

var labels: std.AutoHashMapUnmanaged(Step, struct { name: []const u8, tags: std.ArrayList([]const u8) = .empty }) = .empty;

/// Returns the members of a JSON object with one more, which is given as name=JSON.
fn withMember(members: []const u8, text: []const u8) ![]const u8 {
    const at = std.mem.indexOfScalar(u8, text, '=').?;
    const comma = if (members.len > 0) "," else "";
    return std.mem.concat(lasting, u8, &.{ members, comma, "\"", text[0..at], "\":", text[at + 1 ..] });
}

pub const Host = struct {
    name: []const u8,
    /// Its place in `Batch.hosts`.
    index: u32,
    state: enum { waiting, running, done } = .waiting,
    /// The step that it waits at or is running.
    step: Step = @enumFromInt(0),
    /// How its last step ended. For a host that is done, how the play ended for it.
    outcome: Outcome = .none,
    /// Whether it has been started on any step.
    entered: bool = false,
    /// Whether it is in `Batch.moved`.
    moved: bool = false,
    /// Its groups among those that the manifest names.
    groups: std.ArrayList([]const u8) = .empty,
    /// The members of a JSON object.
    members: []const u8 = "",

    /// Reads its variables, among those that the manifest names, into a struct of your own or a `std.json.Value`.
    pub fn variables(host: Host, comptime T: type) !T {
        return engine.parse(T, current.arena, try std.mem.concat(current.arena, u8, &.{ "{", host.members, "}" }));
    }

    /// Reports whether the host has ended as failed or unreachable.
    pub fn failed(host: Host) bool {
        return host.state == .done and (host.outcome == .failed or host.outcome == .unreached);
    }
};

/// A record without its text. Wasm is little-endian, as the ABI is.
const Record = extern struct {
    length: u32,
    type: Type,
    outcome: Outcome = .none,
    zero: u16 = 0,
    host: u32,
    number: u32 = 0,

    const Type = enum(u8) { begin = 1, option, host, ready, done, failure_limit, variable, group, step, tag, ring, start = 64, join, wave, decline, give_up, timer, notice, _ };

    fn send(kind: Type, host: u32, text: []const u8) void {
        const head: Record = .{ .length = @sizeOf(Record) + text.len, .type = kind, .host = host };
        engine.output(std.mem.asBytes(&head), @sizeOf(Record));
        if (text.len > 0) engine.output(text.ptr, text.len);
    }
};

/// The hosts that go through a play together: all of them, or as many as `serial` says. Only read its fields.
pub const Batch = struct {
    /// Its memory lasts until the strategy returns.
    arena: std.mem.Allocator,
    /// Each host, in the play's order.
    hosts: std.ArrayList(Host) = .empty,
    /// The hosts that the engine has reported since the last call. At first that is all of them.
    moved: std.ArrayList(*Host) = .empty,
    /// The ids of the timers that have run out since the last call.
    rung: std.ArrayList(u32) = .empty,
    /// How many steps the engine runs at once.
    forks: u32 = 0,
    /// How many hosts are running a step.
    running: u32 = 0,
    /// How many hosts have entered the play and are not done.
    inside: u32 = 0,
    /// How many hosts have ended as failed or unreachable.
    failed: u32 = 0,
    /// How many hosts may fail, if the play sets a limit.
    failure_limit: ?u32 = null,

    name: []const u8 = "",
    /// The members of a JSON object.
    options: []const u8 = "",
    /// Where to look for a host that has not entered the play.
    outside: usize = 0,

    pub fn pastFailureLimit(batch: Batch) bool {
        return batch.failed > (batch.failure_limit orelse return false);
    }

    /// Returns the hosts that wait at the earliest step, in the play's order. It looks at every host.
    pub fn earliest(batch: *Batch) ![]*Host {
        var found: std.ArrayList(*Host) = .empty;
        for (batch.hosts.items) |*host| {
            if (host.state != .waiting) continue;
            const order = if (found.items.len == 0) .eq else host.step.order(found.items[0].step);
            if (order == .lt) found.clearRetainingCapacity();
            if (order != .gt) try found.append(batch.arena, host);
        }
        return found.items;
    }

    /// Returns the first waiting host that has not entered the play.
    pub fn nextOutside(batch: *Batch) ?*Host {
        while (batch.outside < batch.hosts.items.len) : (batch.outside += 1) {
            const host = &batch.hosts.items[batch.outside];
            if (!host.entered and host.state == .waiting) return host;
        }
        return null;
    }

    /// Runs the step that a host waits at. The host is reported as soon as that ends.
    pub fn start(batch: *Batch, host: *Host) void {
        batch.launch(.start, host);
    }

    /// Starts hosts that all wait at one step. They are reported together, when the last has ended.
    pub fn wave(batch: *Batch, hosts: []const *Host) void {
        for (hosts) |host| batch.launch(.join, host);
        if (hosts.len > 0) Record.send(.wave, 0, "");
    }

    /// Gives up a host that has not entered the play. The run fails, and the recap names the host.
    pub fn decline(_: *Batch, host: *Host) void {
        host.state = .done;
        Record.send(.decline, host.index, "");
    }

    /// Ends the run with a reason, such as an option that makes no sense.
    pub fn fail(batch: *Batch, comptime pattern: []const u8, values: anytype) void {
        Record.send(.give_up, 0, std.fmt.allocPrint(batch.arena, pattern, values) catch pattern);
    }

    /// Has the strategy called after at most a day, with the id in `rung`. It replaces a timer with that id.
    pub fn setTimer(_: *Batch, id: u32, milliseconds: u32) void {
        const head: Record = .{ .length = @sizeOf(Record), .type = .timer, .host = id, .number = milliseconds };
        engine.output(std.mem.asBytes(&head), @sizeOf(Record));
    }

    /// Shows the user a line.
    pub fn notice(batch: *Batch, comptime pattern: []const u8, values: anytype) void {
        Record.send(.notice, 0, std.fmt.allocPrint(batch.arena, pattern, values) catch pattern);
    }

    fn launch(batch: *Batch, kind: Record.Type, host: *Host) void {
        const before = host.*;
        host.state = .running;
        host.entered = true;
        batch.recount(before, host.*);
        Record.send(kind, host.index, "");
    }

    fn recount(batch: *Batch, before: Host, after: Host) void {
        shift(&batch.running, before.state == .running, after.state == .running);
        shift(&batch.inside, before.entered and before.state != .done, after.entered and after.state != .done);
        shift(&batch.failed, before.failed(), after.failed());
    }

    fn shift(total: *u32, before: bool, after: bool) void {
        total.* = total.* + @intFromBool(after) - @intFromBool(before);
    }

    fn receive(batch: *Batch, record: Record, text: []const u8) !void {
        switch (record.type) {
            .begin => {
                batch.name = try lasting.dupe(u8, text);
                batch.forks = record.number;
            },
            .option => batch.options = try withMember(batch.options, text),
            .variable => batch.hosts.items[record.host].members = try withMember(batch.hosts.items[record.host].members, text),
            .group => try batch.hosts.items[record.host].groups.append(lasting, try lasting.dupe(u8, text)),
            .step => try labels.put(lasting, @enumFromInt(record.number), .{ .name = try lasting.dupe(u8, text) }),
            .tag => try labels.getPtr(@enumFromInt(record.number)).?.tags.append(lasting, try lasting.dupe(u8, text)),
            .ring => try batch.rung.append(lasting, record.host),
            .failure_limit => batch.failure_limit = record.number,
            .host => try batch.hosts.append(lasting, .{ .name = try lasting.dupe(u8, text), .index = batch.hosts.items.len }),
            .ready, .done => {
                const host = &batch.hosts.items[record.host];
                const before = host.*;
                host.state = if (record.type == .ready) .waiting else .done;
                host.step = @enumFromInt(record.number);
                host.outcome = record.outcome;
                host.moved = true;
                batch.recount(before, host.*);
                if (!before.moved) try batch.moved.append(lasting, host);
            },
            else => {},
        }
    }
};

var scratch = std.heap.ArenaAllocator.init(lasting);
var current: Batch = .{ .arena = scratch.allocator() };

/// Exports strategies, each given as `.{ "name in the manifest", function }`. Call it once, in a `comptime` block.
pub fn register(comptime strategies: anytype) void {
    @export(&struct {
        fn entry(length: usize) callconv(.c) void {
            serve(strategies, &current, length) catch |err| current.fail("{t}", .{err});
            while (current.moved.pop()) |host| host.moved = false;
            current.rung.clearRetainingCapacity();
            _ = scratch.reset(.retain_capacity);
        }
    }.entry, .{ .name = "playwarden_strategy_v1" });
}

fn serve(comptime strategies: anytype, batch: *Batch, length: usize) anyerror!void {
    var records = try engine.input(batch.arena, length);
    while (records.len > 0) {
        const record = std.mem.bytesToValue(Record, records[0..@sizeOf(Record)]);
        try batch.receive(record, records[@sizeOf(Record)..record.length]);
        records = records[record.length..];
    }
    const options = try std.mem.concat(batch.arena, u8, &.{ "{", batch.options, "}" });
    inline for (strategies) |strategy| {
        if (std.mem.eql(u8, strategy[0], batch.name)) {
            return strategy[1](batch, engine.parse(engine.OptionsOf(strategy[1]), batch.arena, options) catch |err|
                return batch.fail("the options do not fit its struct: {t}", .{err}));
        }
    }
    batch.fail("its code registers no strategy named {s}", .{batch.name});
}
