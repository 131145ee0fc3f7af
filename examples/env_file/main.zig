//! The module env_file sets or removes one NAME=value line of a file such as /etc/environment.

const std = @import("std");
const playwarden = @import("playwarden/playwarden.zig");

pub const panic = playwarden.panic;

const Args = struct { path: []const u8, name: []const u8, value: ?[]const u8 = null };

fn run(call: *playwarden.module.Call, args: Args) !void {
    if (args.name.len == 0 or std.mem.indexOfAny(u8, args.name, "= \t\r\n") != null) {
        return call.fail("name must be one word, with no =", .{});
    }
    if (std.mem.indexOfAny(u8, args.value orelse "", "\r\n") != null) return call.fail("value must be one line", .{});

    const file = try call.stat(args.path);
    const before = if (file.exists()) try call.readFile(args.path) else "";
    const after = try edit(call.arena, before, args);
    if (std.mem.eql(u8, before, after)) return;

    // Writing to a link would replace the link.
    if (!call.check) try call.writeFile(if (file.real.len > 0) file.real else args.path, after, null);
    try call.set("changed", true);
    if (call.diff) try call.set("diff", .{ .before = before, .after = after });
}

/// Puts the wanted line in the place of the first with that name, or at the end, and drops all others with that name.
fn edit(arena: std.mem.Allocator, text: []const u8, args: Args) ![]const u8 {
    const prefix = try std.mem.concat(arena, u8, &.{ args.name, "=" });
    var wanted: []const u8 = if (args.value) |value| try std.mem.concat(arena, u8, &.{ prefix, value, "\n" }) else "";
    var out: std.ArrayList(u8) = .empty;
    var rest = text;
    while (rest.len > 0) {
        const line = rest[0 .. 1 + (std.mem.indexOfScalar(u8, rest, '\n') orelse rest.len - 1)];
        rest = rest[line.len..];
        const named = std.mem.startsWith(u8, line, prefix);
        try out.appendSlice(arena, if (named) wanted else line);
        if (named) wanted = "";
    }
    if (wanted.len > 0 and (out.getLastOrNull() orelse '\n') != '\n') try out.append(arena, '\n');
    try out.appendSlice(arena, wanted);
    return out.items;
}

comptime {
    playwarden.module.register(.{.{ "env_file", run }});
}
