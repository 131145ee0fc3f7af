// The functions that the engine offers to a plugin. The file's name would be the imports' module, hence @external.

// @ts-expect-error: a decorator of AssemblyScript's
@external("playwarden", "read")
export declare function read(pointer: usize, capacity: i32): i32;

// @ts-expect-error: a decorator of AssemblyScript's
@external("playwarden", "call")
export declare function call(pointer: usize, length: i32): i32;

// @ts-expect-error: a decorator of AssemblyScript's
@external("playwarden", "output")
export declare function output(pointer: usize, length: i32): void;

// @ts-expect-error: a decorator of AssemblyScript's
@external("playwarden", "print")
export declare function print(stream: i32, pointer: usize, length: i32): void;

// @ts-expect-error: a decorator of AssemblyScript's
@external("playwarden", "step_order")
export declare function stepOrder(a: u32, b: u32): i32;

// @ts-expect-error: a decorator of AssemblyScript's
@external("wasi_snapshot_preview1", "fd_write")
export declare function fdWrite(fd: i32, parts: usize, count: i32, written: usize): i32;

// @ts-expect-error: a decorator of AssemblyScript's
@external("wasi_snapshot_preview1", "random_get")
export declare function randomGet(pointer: usize, length: i32): i32;

// @ts-expect-error: a decorator of AssemblyScript's
@external("wasi_snapshot_preview1", "clock_time_get")
export declare function clockTimeGet(clock: i32, precision: u64, nanoseconds: usize): i32;
