//! The functions that the engine offers to a plugin.

mod imports {
    #[link(wasm_import_module = "playwarden")]
    extern "C" {
        // Outside Wasm, the linker would take this name for the C library's function.
        #[cfg_attr(target_family = "wasm", link_name = "read")]
        pub fn read_input(pointer: *mut u8, capacity: usize) -> usize;
        pub fn call(pointer: *const u8, length: usize) -> usize;
        pub fn output(pointer: *const u8, length: usize);
        pub fn print(stream: u32, pointer: *const u8, length: usize);
        pub fn step_order(a: u32, b: u32) -> i32;
    }

    #[link(wasm_import_module = "wasi_snapshot_preview1")]
    extern "C" {
        pub fn fd_write(fd: u32, parts: *const [usize; 2], count: usize, written: *mut usize) -> u32;
        pub fn clock_time_get(clock: u32, precision: u64, nanoseconds: *mut u64) -> u32;
        pub fn random_get(pointer: *mut u8, length: usize) -> u32;
    }
}

/// Begins a call of an entry, and returns its input. From here on, a panic's message reaches the user.
pub fn enter(length: usize) -> Vec<u8> {
    static FIRST: std::sync::Once = std::sync::Once::new();
    FIRST.call_once(|| {
        vary_hash_keys();
        std::panic::set_hook(Box::new(report_panic));
    });
    read(length)
}

/// On this target, `RandomState` has no randomness, and every instance would order a `HashMap` alike. One of its keys
/// is the address of the next allocation, and the other counts the states that were made, so both are moved at random.
/// That gives about 20 bits: for secrets, there is [`random`].
fn vary_hash_keys() {
    let bits = random() as usize;
    let gap = std::hint::black_box(Vec::<u64>::with_capacity(1 + bits % 4096));
    for _ in 0..=(bits >> 12) % 256 {
        std::hint::black_box(std::hash::RandomState::new());
    }
    drop(gap);
}

fn report_panic(info: &std::panic::PanicHookInfo) {
    let payload = info.payload();
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    let message = owned.or(payload.downcast_ref::<&str>().copied());
    let place = info.location().map(|at| format!(" (at {at})"));
    debug(&format!("panic: {}{}", message.unwrap_or("no message"), place.unwrap_or_default()));
}

/// Writes a line to the engine's log, which `--log-level debug` shows.
pub fn debug(line: &str) {
    log(&format!("{line}\n"));
}

#[doc(hidden)]
pub fn log(text: &str) {
    // SAFETY: the one part describes text, which outlives the call.
    unsafe { imports::fd_write(2, &[text.as_ptr() as usize, text.len()], 1, &mut 0) };
}

/// Returns the time since 1970. `plugin build` refuses `SystemTime::now` and `Instant::now`, which panic on this target.
pub fn now() -> std::time::Duration {
    let mut nanoseconds = 0;
    // SAFETY: the engine writes one number.
    unsafe { imports::clock_time_get(0, 1, &mut nanoseconds) };
    std::time::Duration::from_nanos(nanoseconds)
}

/// Returns random bits that are fit for secrets.
pub fn random() -> u64 {
    let mut bytes = [0; 8];
    // SAFETY: the engine fills the array.
    unsafe { imports::random_get(bytes.as_mut_ptr(), bytes.len()) };
    u64::from_le_bytes(bytes)
}

fn read(length: usize) -> Vec<u8> {
    let mut buffer = vec![0; length];
    // SAFETY: the engine writes at most length bytes.
    let count = unsafe { imports::read_input(buffer.as_mut_ptr(), length) };
    buffer.truncate(count);
    buffer
}

pub fn call(request: &[u8]) -> Vec<u8> {
    // SAFETY: the engine only reads the slice, and keeps no pointer.
    read(unsafe { imports::call(request.as_ptr(), request.len()) })
}

pub fn output(data: &[u8]) {
    // SAFETY: as in call.
    unsafe { imports::output(data.as_ptr(), data.len()) }
}

pub fn print(stream: u32, text: &str) {
    // SAFETY: as in call.
    unsafe { imports::print(stream, text.as_ptr(), text.len()) }
}

pub fn step_order(a: u32, b: u32) -> i32 {
    // SAFETY: no memory is involved.
    unsafe { imports::step_order(a, b) }
}
