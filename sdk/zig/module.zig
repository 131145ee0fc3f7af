//! Modules. A module looks at its target, decides, changes and reports:
//!
//!     fn run(call: *playwarden.module.Call, args: struct { path: []const u8 }) !void {
//!         const file = try call.stat(args.path);
//!         try call.set("exists", file.exists());
//!     }
//!
//!     comptime {
//!         playwarden.module.register(.{.{ "exists", run }});
//!     }
//!
//! Each call runs in a fresh copy of the program. An error fails the task, and the result's keys are kept.

const std = @import("std");
const engine = @import("engine.zig");
const Base64 = engine.Base64;

/// How much of a large file one reply carries.
const read_chunk = 4 << 20;

/// Describes a path. Times are nanoseconds since 1970.
pub const File = struct {
    path: []const u8 = "",
    type: []const u8 = "absent",
    mode: u32 = 0,
    uid: i64 = 0,
    gid: i64 = 0,
    size: i64 = 0,
    mtime: i64 = 0,
    real: []const u8 = "",
    checksum: []const u8 = "",

    pub fn exists(file: File) bool {
        return !std.mem.eql(u8, file.type, "absent");
    }
};

/// How a program ended. The code is minus the signal, if one killed it.
pub const Exit = struct { code: i32 = 0, stdout: Base64 = .{}, stderr: Base64 = .{} };

/// The common keys of a reply. For others, give `Call.batch` a struct of your own.
pub const Reply = struct {
    @"error": ?engine.Problem = null,
    file: File = .{},
    files: []const File = &.{},
    data: Base64 = .{},
    path: []const u8 = "",
    paths: []const []const u8 = &.{},
    exit: Exit = .{},
    http: engine.Response = .{},
};

/// One run of a module on one target.
pub const Call = struct {
    /// Its memory lasts for the call, and need not be freed.
    arena: std.mem.Allocator,
    /// Asks the module to predict its changes without making them.
    check: bool = false,
    /// Asks it to describe its changes.
    diff: bool = false,
    verbosity: u32 = 0,
    /// The facts that the manifest names.
    facts: std.json.ArrayHashMap(std.json.Value) = .{},
    /// For an async task, if the module detaches. Pass it on in an `exec`.
    job: std.json.Value = .null,

    input: []const u8 = "",
    result: Object = .{},
    new_facts: Object = .{},
    warnings: std.ArrayList([]const u8) = .empty,
    /// The last error that came with a message.
    failure: ?struct { err: anyerror, message: []const u8 } = null,

    /// Gives one of the result's keys, such as `changed` or `msg`, any value that `std.json` can write.
    pub fn set(call: *Call, key: []const u8, value: anytype) !void {
        try call.result.put(call.arena, key, value);
    }

    /// Gives the host a fact.
    pub fn setFact(call: *Call, name: []const u8, value: anytype) !void {
        try call.new_facts.put(call.arena, name, value);
        try call.set("ansible_facts", call.new_facts);
    }

    pub fn warn(call: *Call, text: []const u8) !void {
        try call.warnings.append(call.arena, text);
        try call.set("warnings", call.warnings.items);
    }

    pub fn format(call: *Call, comptime pattern: []const u8, values: anytype) ![]const u8 {
        return std.fmt.allocPrint(call.arena, pattern, values);
    }

    /// Returns an error that fails the task with this message.
    pub fn fail(call: *Call, comptime pattern: []const u8, values: anytype) error{ Failed, OutOfMemory } {
        call.failure = .{ .err = error.Failed, .message = try call.format(pattern, values) };
        return error.Failed;
    }

    /// Performs any operation of the ABI: `call.op(.{ .glob = .{ .pattern = "/etc/*" } })`.
    pub fn op(call: *Call, operation: anytype) !Reply {
        const reply = (try call.batch(Reply, .{operation}))[0];
        const problem = reply.@"error" orelse return reply;
        call.failure = .{ .err = problem.toError(), .message = problem.message };
        return problem.toError();
    }

    /// Performs a tuple or slice of operations in one round trip. A reply that failed has the key `error`.
    pub fn batch(call: *Call, comptime T: type, operations: anytype) ![]const T {
        return engine.request(T, call.arena, operations);
    }

    /// Describes a path, following links. A missing path is no error.
    pub fn stat(call: *Call, path: []const u8) !File {
        return (try call.op(.{ .stat = .{ .path = path, .follow = true } })).file;
    }

    /// Returns a file's content, or `error.NotFound`.
    pub fn readFile(call: *Call, path: []const u8) ![]const u8 {
        return call.readPart(path, 0, 0) catch |err| {
            if (err != error.TooLarge) return err;
            var data: std.ArrayList(u8) = .empty;
            while (true) {
                const part = try call.readPart(path, data.items.len, read_chunk);
                if (part.len == 0) return data.items;
                try data.appendSlice(std.heap.wasm_allocator, part);
            }
        };
    }

    fn readPart(call: *Call, path: []const u8, offset: usize, length: usize) ![]const u8 {
        return (try call.op(.{ .read = .{ .path = path, .offset = offset, .length = length } })).data.bytes;
    }

    /// Replaces or creates a file atomically. An old file's owner is kept, and so is its mode unless one is given.
    pub fn writeFile(call: *Call, path: []const u8, data: []const u8, mode: ?u32) !void {
        _ = try call.op(.{ .write = .{ .path = path, .data = Base64{ .bytes = data }, .mode = mode } });
    }

    /// Deletes a file, a link or an empty folder. One that is missing is no error.
    pub fn remove(call: *Call, path: []const u8) !void {
        _ = try call.op(.{ .remove = .{ .path = path } });
    }

    /// Runs a program without a shell. An exit code other than zero is no error.
    pub fn run(call: *Call, argv: []const []const u8) !Exit {
        return (try call.op(.{ .exec = .{ .argv = argv } })).exit;
    }

    /// Makes a request from the target, with the keys of the operation `http`: `.{ .url = url }`.
    pub fn http(call: *Call, keys: anytype) !engine.Response {
        var reply = try call.op(.{ .http = keys });
        reply.http.body = reply.data.bytes;
        return reply.http;
    }

    /// Runs a module that the manifest lists under `uses`, and returns its result as a `T`. That may say `failed`.
    pub fn handOver(call: *Call, comptime T: type, name: []const u8, args: anytype) !T {
        const reply = try call.op(.{ .hand_over = .{ .module = name, .args = args } });
        return engine.parse(T, call.arena, reply.data.bytes);
    }

    /// Makes a file hold `data`, with the `mode`, `owner` and `group` that `include: file_attributes` adds to the options,
    /// as the module `copy` does, and says whether that is a change. A new file appears whole, with its attributes. In
    /// check mode it only predicts.
    pub fn putFile(call: *Call, path: []const u8, data: []const u8) !bool {
        const wanted = try call.attributes();
        return call.changeThrough(.{
            .module = "ansible.builtin.copy",
            .args = .{ .dest = path, .mode = wanted.mode, .owner = wanted.owner, .group = wanted.group },
            .bytes = .{ .content = Base64{ .bytes = data } },
            .limited = true,
        });
    }

    /// Gives a path that exists those attributes, as the module `file` does, and says whether that is a change. In check
    /// mode it only predicts, and takes a missing path for one that a real run would have made.
    pub fn setAttributes(call: *Call, path: []const u8) !bool {
        const wanted = try call.attributes();
        if (wanted.mode == .null and wanted.owner == null and wanted.group == null) return false;
        var args: Object = .{};
        try args.put(call.arena, "path", path);
        inline for (.{ "mode", "owner", "group" }) |name| try args.put(call.arena, name, @field(wanted, name));
        for ([_][]const u8{ "modification_time", "access_time" }) |name| try args.put(call.arena, name, "preserve");
        if (call.check) try args.put(call.arena, "state", "touch");
        return call.changeThrough(.{ .module = "ansible.builtin.file", .args = args });
    }

    const Attributes = struct { mode: std.json.Value = .null, owner: ?[]const u8 = null, group: ?[]const u8 = null };

    fn attributes(call: *Call) !Attributes {
        return (try engine.parse(struct { args: Attributes }, call.arena, call.input)).args;
    }

    /// Hands over, and makes the other module's failure this one's.
    fn changeThrough(call: *Call, keys: anytype) !bool {
        const Result = struct { changed: bool = false, failed: bool = false, msg: []const u8 = "" };
        const result = try engine.parse(Result, call.arena, (try call.op(.{ .hand_over = keys })).data.bytes);
        return if (result.failed) call.fail("{s}", .{result.msg}) else result.changed;
    }

    /// Waits without spending the module's compute time.
    pub fn sleep(call: *Call, milliseconds: u64) !void {
        _ = try call.op(.{ .sleep = .{ .ms = milliseconds } });
    }
};

/// A JSON object whose values have been written already.
const Object = struct {
    members: std.StringArrayHashMapUnmanaged([]const u8) = .empty,

    fn put(object: *Object, arena: std.mem.Allocator, key: []const u8, value: anytype) !void {
        try object.members.put(arena, key, try engine.stringify(arena, value));
    }

    pub fn jsonStringify(object: Object, json: *std.json.Stringify) !void {
        try json.beginObject();
        for (object.members.keys(), object.members.values()) |key, text| {
            try json.objectField(key);
            try json.print("{s}", .{text});
        }
        try json.endObject();
    }
};

/// Exports modules, each given as `.{ "name in the manifest", function }`. Call it once, in a `comptime` block.
pub fn register(comptime modules: anytype) void {
    @export(&struct {
        fn entry(length: usize) callconv(.c) void {
            serve(modules, length) catch |err| @panic(@errorName(err));
        }
    }.entry, .{ .name = "playwarden_module_v1" });
}

fn serve(comptime modules: anytype, length: usize) !void {
    var arena = std.heap.ArenaAllocator.init(std.heap.wasm_allocator);
    var call: Call = .{ .arena = arena.allocator() };
    try call.set("changed", false);
    dispatch(modules, &call, try engine.input(call.arena, length)) catch |err| {
        const explained = call.failure != null and call.failure.?.err == err;
        try call.set("failed", true);
        try call.set("msg", if (explained) call.failure.?.message else @as([]const u8, @errorName(err)));
    };
    const text = try engine.stringify(call.arena, call.result);
    engine.output(text.ptr, text.len);
}

fn dispatch(comptime modules: anytype, call: *Call, text: []const u8) anyerror!void {
    const input = try engine.parse(struct {
        plugin: []const u8,
        check: bool = false,
        diff: bool = false,
        verbosity: u32 = 0,
        facts: std.json.ArrayHashMap(std.json.Value) = .{},
        job: std.json.Value = .null,
    }, call.arena, text);
    inline for (.{ "check", "diff", "verbosity", "facts", "job" }) |name| @field(call, name) = @field(input, name);
    call.input = text;
    inline for (modules) |module| {
        if (std.mem.eql(u8, module[0], input.plugin)) {
            const given = engine.parse(struct { args: engine.OptionsOf(module[1]) }, call.arena, text) catch |err|
                return call.fail("the arguments do not fit the struct of {s}: {t}", .{ input.plugin, err });
            return module[1](call, given.args);
        }
    }
    return call.fail("the manifest names {s}, but no module is registered under that name", .{input.plugin});
}
