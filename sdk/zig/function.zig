//! The plugins that are functions: filters, tests, lookups and inventory plugins.
//!
//!     fn shout(call: *playwarden.function.Call, args: struct { suffix: []const u8 }, text: []const u8) ![]const u8 {
//!         return call.format("{s}{s}", .{ try std.ascii.allocUpperString(call.arena, text), args.suffix });
//!     }
//!
//!     comptime {
//!         playwarden.function.register(.filter, .{.{ "shout", shout }});
//!     }
//!
//! The third parameter is a filter's or a test's value, or a slice of a lookup's terms, in a type that `std.json` can
//! fill in. A filter returns anything that it can write, a test a `bool`, and a lookup a slice. An inventory plugin has
//! no third parameter, and returns nothing: it calls `addHost` and `addGroup`.
//!
//! A filter's or a test's globals last while one template is rendered. Each call of a lookup or an inventory plugin runs
//! in a fresh copy of the program, and only they may read files, make requests and sleep.

const std = @import("std");
const engine = @import("engine.zig");
const module = @import("module.zig");

pub const Kind = enum { filter, @"test", lookup, inventory };

/// One use of a plugin.
pub const Call = struct {
    /// Its memory lasts for the call, and need not be freed.
    arena: std.mem.Allocator,
    /// Set it to keep each string and number in a filter's or a lookup's result out of all output.
    secret: bool = false,

    /// Requests, failures and warnings work as a module's do.
    inner: module.Call,
    hosts: std.ArrayList(Written) = .empty,
    groups: std.ArrayList(Written) = .empty,

    pub fn warn(call: *Call, text: []const u8) !void {
        try call.inner.warn(text);
    }

    pub fn format(call: *Call, comptime pattern: []const u8, values: anytype) ![]const u8 {
        return call.inner.format(pattern, values);
    }

    /// Returns an error that fails the call with this message.
    pub fn fail(call: *Call, comptime pattern: []const u8, values: anytype) error{ Failed, OutOfMemory } {
        return call.inner.fail(pattern, values);
    }

    /// Returns a file of the controller's, or `error.NotFound`.
    pub fn readFile(call: *Call, path: []const u8) ![]const u8 {
        return (try call.inner.op(.{ .read = .{ .path = path } })).data.bytes;
    }

    /// Makes a request from the controller, with the keys of the operation `http`: `.{ .url = url }`.
    pub fn http(call: *Call, keys: anytype) !engine.Response {
        return call.inner.http(keys);
    }

    /// Waits without spending the plugin's compute time.
    pub fn sleep(call: *Call, milliseconds: u64) !void {
        try call.inner.sleep(milliseconds);
    }

    /// Adds a host, and puts it in groups. The variables are a struct, an object or null.
    pub fn addHost(call: *Call, name: []const u8, groups: []const []const u8, vars: anytype) !void {
        const entry = try engine.stringify(call.arena, .{ .name = name, .groups = groups, .vars = vars });
        try call.hosts.append(call.arena, .{ .text = entry });
    }

    /// Gives a group child groups and variables. A group that a host names need not be added.
    pub fn addGroup(call: *Call, name: []const u8, children: []const []const u8, vars: anytype) !void {
        const entry = try engine.stringify(call.arena, .{ .name = name, .children = children, .vars = vars });
        try call.groups.append(call.arena, .{ .text = entry });
    }
};

/// A value that is JSON already.
const Written = struct {
    text: []const u8,

    pub fn jsonStringify(value: Written, json: *std.json.Stringify) !void {
        try json.print("{s}", .{value.text});
    }
};

/// Exports the plugins of one kind, each given as `.{ "name in the manifest", function }`. Call it once for each kind,
/// in a `comptime` block.
pub fn register(comptime kind: Kind, comptime plugins: anytype) void {
    @export(&struct {
        fn entry(length: usize) callconv(.c) void {
            serve(kind, plugins, length) catch |err| @panic(@errorName(err));
        }
    }.entry, .{ .name = "playwarden_" ++ @tagName(kind) ++ "_v1" });
}

fn serve(comptime kind: Kind, comptime plugins: anytype, length: usize) !void {
    var arena = std.heap.ArenaAllocator.init(std.heap.wasm_allocator);
    defer arena.deinit();
    var call: Call = .{ .arena = arena.allocator(), .inner = .{ .arena = arena.allocator() } };
    const inner = &call.inner;
    dispatch(kind, plugins, &call, try engine.input(call.arena, length)) catch |err| {
        const explained = inner.failure != null and inner.failure.?.err == err;
        try inner.set("error", if (explained) inner.failure.?.message else @as([]const u8, @errorName(err)));
    };
    if (call.secret) try inner.set("secret", true);
    const text = try engine.stringify(call.arena, inner.result);
    engine.output(text.ptr, text.len);
}

fn dispatch(comptime kind: Kind, comptime plugins: anytype, call: *Call, text: []const u8) anyerror!void {
    const name = (try engine.parse(struct { plugin: []const u8 }, call.arena, text)).plugin;
    inline for (plugins) |plugin| {
        if (std.mem.eql(u8, plugin[0], name)) {
            const given = engine.parse(Input(kind, plugin[1]), call.arena, text) catch |err|
                return call.fail("the value or the arguments do not fit the types of {s}: {t}", .{ name, err });
            return call.inner.set("value", switch (kind) {
                .filter, .@"test" => try plugin[1](call, given.args, given.value),
                .lookup => try plugin[1](call, given.args, given.terms),
                .inventory => listing: {
                    try plugin[1](call, given.args);
                    break :listing .{ .hosts = call.hosts.items, .groups = call.groups.items };
                },
            });
        }
    }
    return call.fail("the manifest names {s}, but no {t} is registered under that name", .{ name, kind });
}

fn Input(comptime kind: Kind, comptime function: anytype) type {
    const Args = engine.OptionsOf(function);
    const params = @typeInfo(@TypeOf(function)).@"fn".params;
    return switch (kind) {
        .filter, .@"test" => struct { args: Args, value: params[2].type.? },
        .lookup => struct { args: Args, terms: params[2].type.? },
        .inventory => struct { args: Args },
    };
}
