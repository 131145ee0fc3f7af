//! Callbacks, which are told what happens in a run, and print or record it:
//!
//!     fn handle(event: playwarden.callback.Event, _: struct {}) !void {
//!         if (event.status == .failed) try playwarden.callback.print("{s} failed\n", .{event.host});
//!     }
//!
//!     comptime {
//!         playwarden.callback.register(.{.{ "failures", handle }});
//!     }
//!
//! A callback is told `run_start`, and then each event that the manifest lists. Its global variables last for the run,
//! but an event's memory only until it returns. An error ends its part in the run, with a warning.

const std = @import("std");
const engine = @import("engine.zig");
const lasting = std.heap.wasm_allocator;

pub const Task = struct {
    name: []const u8 = "",
    action: []const u8 = "",
    module: []const u8 = "",
    role: []const u8 = "",
    /// It is file:line.
    path: []const u8 = "",
    handler: bool = false,
    no_log: bool = false,
    tags: []const []const u8 = &.{},
};

/// The common keys of events. `decode` gives any other.
pub const Event = struct {
    type: enum { other, run_start, playbook_start, play_start, no_hosts_matched, no_hosts_left, task_start, host_start, output, result, item, retry, async_poll, async_end, include, notify, notice, warning, @"error", recap, run_end },
    /// Microseconds since 1970.
    time: i64,
    host: []const u8,
    status: enum { other, ok, changed, skipped, failed, unreached },
    ignored: bool,
    message: []const u8,
    result: std.json.Value,
    /// The task that the event is about, if the manifest lists `task_start`.
    task: Task,
    /// The whole event.
    json: []const u8,

    /// Reads the event into a struct of your own. The engine leaves out keys that are false, zero or empty, so give
    /// each field a default.
    pub fn decode(event: Event, comptime T: type) !T {
        return engine.parse(T, scratch.allocator(), event.json);
    }
};

var scratch = std.heap.ArenaAllocator.init(lasting);
/// The event run_start, and the name in it.
var opening: []const u8 = "";
var name: []const u8 = "";
/// The event task_start of each task of the current play, by id.
var tasks: std.AutoArrayHashMapUnmanaged(u32, []const u8) = .empty;

/// Writes to the run's standard output.
pub fn print(comptime pattern: []const u8, values: anytype) !void {
    const text = try std.fmt.allocPrint(scratch.allocator(), pattern, values);
    engine.print(1, text.ptr, text.len);
}

/// Writes to the run's standard error.
pub fn printError(comptime pattern: []const u8, values: anytype) !void {
    const text = try std.fmt.allocPrint(scratch.allocator(), pattern, values);
    engine.print(2, text.ptr, text.len);
}

/// Writes the file that a writable option names, or with `name` that file under it. It takes the capability `controller`.
/// A `mode` other than 0o600 may have the bits of 0o664.
pub fn save(option: []const u8, data: []const u8, how: struct { name: []const u8 = "", append: bool = false, mode: u32 = 0 }) !void {
    const keys = .{ .option = option, .name = how.name, .append = how.append, .mode = how.mode, .data = engine.Base64{ .bytes = data } };
    return perform(.{ .save = keys });
}

pub const Header = struct { name: []const u8, value: []const u8 };

/// Has the engine make an HTTP request in the background, and warn the user if that fails. It takes the capability
/// `network`. The error is `TooLarge` if too many requests are waiting.
pub fn send(method: []const u8, url: []const u8, headers: []const Header, body: []const u8) !void {
    return perform(.{ .http = .{ .method = method, .url = url, .headers = headers, .data = engine.Base64{ .bytes = body } } });
}

fn perform(op: anytype) !void {
    const replies = try engine.request(struct { @"error": ?engine.Problem = null }, scratch.allocator(), .{op});
    if (replies[0].@"error") |problem| return problem.toError();
}

/// Exports callbacks, each given as `.{ "name in the manifest", function }`. Call it once, in a `comptime` block.
pub fn register(comptime callbacks: anytype) void {
    @export(&struct {
        fn entry(length: usize) callconv(.c) void {
            serve(callbacks, length) catch |err| @panic(@errorName(err));
        }
    }.entry, .{ .name = "playwarden_callback_v1" });
}

fn serve(comptime callbacks: anytype, length: usize) !void {
    const input = try engine.input(lasting, length);
    defer lasting.free(input);
    var lines = std.mem.tokenizeScalar(u8, input, '\n');
    while (lines.next()) |line| {
        try dispatch(callbacks, try receive(line));
        _ = scratch.reset(.retain_capacity);
    }
}

fn dispatch(comptime callbacks: anytype, event: Event) anyerror!void {
    inline for (callbacks) |callback| {
        const kept = struct {
            var options: engine.OptionsOf(callback[1]) = undefined;
        };
        if (std.mem.eql(u8, callback[0], name)) {
            if (event.type == .run_start) {
                const Opening = struct { run: struct { options: @TypeOf(kept.options) } };
                kept.options = (try engine.parse(Opening, lasting, opening)).run.options;
            }
            return callback[1](event, kept.options);
        }
    }
    std.debug.panic("the manifest names the callback {s}, but the code does not register it", .{name});
}

const Keys = struct {
    type: []const u8,
    time: i64 = 0,
    task_id: u32 = 0,
    host: []const u8 = "",
    status: []const u8 = "",
    ignored: bool = false,
    message: []const u8 = "",
    result: std.json.Value = .null,
    task: Task = .{},
    run: struct { plugin: []const u8 = "" } = .{},
};

fn receive(line: []const u8) !Event {
    const keys = try engine.parse(Keys, scratch.allocator(), line);
    const lost = std.mem.eql(u8, keys.status, "unreachable");
    const kind = std.meta.stringToEnum(@FieldType(Event, "type"), keys.type) orelse .other;
    switch (kind) {
        .run_start => {
            opening = try lasting.dupe(u8, line);
            name = try lasting.dupe(u8, keys.run.plugin);
        },
        .play_start => while (tasks.pop()) |old| lasting.free(old.value),
        .task_start => if (try tasks.fetchPut(lasting, keys.task_id, try lasting.dupe(u8, line))) |old| lasting.free(old.value),
        else => {},
    }
    return .{
        .type = kind,
        .time = keys.time,
        .host = keys.host,
        .status = if (lost) .unreached else std.meta.stringToEnum(@FieldType(Event, "status"), keys.status) orelse .other,
        .ignored = keys.ignored,
        .message = keys.message,
        .result = keys.result,
        .task = if (tasks.get(keys.task_id)) |start| (try engine.parse(Keys, scratch.allocator(), start)).task else .{},
        .json = line,
    };
}
