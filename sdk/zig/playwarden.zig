//! The Zig SDK for Playwarden's plugins, for Zig 0.15. Start at `module`, `strategy`, `callback` or `function`.
//!
//! A plugin's function takes its options as a struct of your own, which `std.json` fills in. A field of the type
//! `std.json.Value` takes anything, and keeps each number as a `number_string`, so that no digit is lost.

const std = @import("std");
const engine = @import("engine.zig");

pub const module = @import("module.zig");
pub const strategy = @import("strategy.zig");
pub const callback = @import("callback.zig");
pub const function = @import("function.zig");

pub const Error = engine.Error;
pub const Base64 = engine.Base64;
pub const Response = engine.Response;
pub const debug = engine.debug;
pub const now = engine.now;
pub const random = engine.random;

/// For memory that must last from one decision or event to the next.
pub const allocator = std.heap.wasm_allocator;

/// Write `pub const panic = playwarden.panic;` in main.zig, so that a panic's message reaches the user.
pub const panic = std.debug.FullPanic(engine.reportPanic);
