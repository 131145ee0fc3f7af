//! The functions that the engine offers to a plugin, and the JSON that they speak.

const std = @import("std");
const Allocator = std.mem.Allocator;

extern "playwarden" fn read(pointer: [*]u8, capacity: usize) usize;
extern "playwarden" fn call(pointer: [*]const u8, length: usize) usize;
pub extern "playwarden" fn output(pointer: [*]const u8, length: usize) void;
pub extern "playwarden" fn print(stream: u32, pointer: [*]const u8, length: usize) void;
pub extern "playwarden" fn step_order(a: u32, b: u32) i32;

// A second declaration of one of WASI's functions would clash with that of std, and trap where std calls it.
const wasi = std.os.wasi;

fn log(text: []const u8) void {
    var written: usize = 0;
    _ = wasi.fd_write(2, &.{.{ .base = text.ptr, .len = text.len }}, 1, &written);
}

pub fn reportPanic(message: []const u8, _: ?usize) noreturn {
    for ([_][]const u8{ "panic: ", message, "\n" }) |part| log(part);
    @trap();
}

/// Writes a line to the engine's log, which `--log-level debug` shows.
pub fn debug(comptime pattern: []const u8, values: anytype) void {
    const line = std.fmt.allocPrint(std.heap.wasm_allocator, pattern ++ "\n", values) catch return;
    defer std.heap.wasm_allocator.free(line);
    log(line);
}

/// Returns the nanoseconds since 1970.
pub fn now() u64 {
    var nanoseconds: u64 = 0;
    _ = wasi.clock_time_get(.REALTIME, 1, &nanoseconds);
    return nanoseconds;
}

/// Randomness that is fit for secrets: `playwarden.random.int(u64)`.
pub const random: std.Random = .{ .ptr = undefined, .fillFn = fillRandom };

fn fillRandom(_: *anyopaque, buffer: []u8) void {
    _ = wasi.random_get(buffer.ptr, buffer.len);
}

/// Returns the waiting input or reply.
pub fn input(arena: Allocator, length: usize) ![]const u8 {
    const buffer = try arena.alloc(u8, length);
    return buffer[0..read(buffer.ptr, length)];
}

/// The result may point into the text.
pub fn parse(comptime T: type, arena: Allocator, text: []const u8) !T {
    return std.json.parseFromSliceLeaky(T, arena, text, .{ .ignore_unknown_fields = true, .parse_numbers = false });
}

pub fn stringify(arena: Allocator, value: anytype) ![]const u8 {
    return switch (@TypeOf(value)) {
        // std.json would write a large or whole one as an integer.
        f32, f64 => if (std.math.isFinite(value)) std.fmt.allocPrint(arena, "{e}", .{value}) else "null",
        else => std.json.Stringify.valueAlloc(arena, value, .{}),
    };
}

/// Returns the type in which a plugin's function takes its options.
pub fn OptionsOf(comptime function: anytype) type {
    return @typeInfo(@TypeOf(function)).@"fn".params[1].type.?;
}

/// Bytes that travel in base64, as under the keys `data`, `stdin`, `stdout` and `stderr`.
pub const Base64 = struct {
    bytes: []const u8 = "",

    pub fn jsonStringify(self: Base64, json: *std.json.Stringify) !void {
        try json.print("\"{b64}\"", .{self.bytes});
    }

    pub fn jsonParse(arena: Allocator, source: anytype, options: std.json.ParseOptions) !Base64 {
        const decoder = std.base64.standard.Decoder;
        const text = try std.json.innerParse([]const u8, arena, source, options);
        const bytes = try arena.alloc(u8, decoder.calcSizeForSlice(text) catch return error.InvalidCharacter);
        decoder.decode(bytes, text) catch return error.InvalidCharacter;
        return .{ .bytes = bytes };
    }
};

/// The codes of failed operations. One that the SDK does not know is `Failed`.
pub const Error = error{ Failed, NotFound, Exists, Permission, TooLarge, Timeout, Rejected };

/// The key `error` of a reply.
pub const Problem = struct {
    code: []const u8 = "failed",
    message: []const u8 = "",

    pub fn toError(problem: Problem) Error {
        const codes = std.StaticStringMap(Error).initComptime(.{
            .{ "not_found", error.NotFound }, .{ "exists", error.Exists },   .{ "permission", error.Permission },
            .{ "too_large", error.TooLarge }, .{ "timeout", error.Timeout }, .{ "rejected", error.Rejected },
        });
        return codes.get(problem.code) orelse error.Failed;
    }
};

/// The answer to an HTTP request. A status such as 404 is no error.
pub const Response = struct {
    status: u16 = 0,
    reason: []const u8 = "",
    url: []const u8 = "",
    headers: []const struct { name: []const u8, value: []const u8 = "" } = &.{},
    body: []const u8 = "",

    /// Returns the first value of a header, or "".
    pub fn header(response: Response, name: []const u8) []const u8 {
        for (response.headers) |line| {
            if (std.ascii.eqlIgnoreCase(line.name, name)) return line.value;
        }
        return "";
    }
};

pub fn request(comptime Reply: type, arena: Allocator, ops: anytype) ![]const Reply {
    const text = try stringify(arena, .{ .ops = ops });
    const response = try input(arena, call(text.ptr, text.len));
    return (try parse(struct { replies: []const Reply = &.{} }, arena, response)).replies;
}
