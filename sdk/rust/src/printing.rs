//! The standard macros for printing, which on this target would print nothing. These write to the engine's log, and
//! take their place in a crate that starts with `#[macro_use] extern crate playwarden;`.

/// Writes to the engine's log, which `--log-level debug` shows.
#[macro_export]
macro_rules! eprint {
    ($($text:tt)+) => { $crate::log(&::std::format!($($text)+)) };
}

/// Writes a line to the engine's log.
#[macro_export]
macro_rules! eprintln {
    () => { $crate::debug("") };
    ($($text:tt)+) => { $crate::debug(&::std::format!($($text)+)) };
}

/// Writes to the engine's log. A callback reaches the terminal with [`callback::print`](crate::callback::print).
#[macro_export]
macro_rules! print {
    ($($text:tt)+) => { $crate::eprint!($($text)+) };
}

/// Writes a line to the engine's log.
#[macro_export]
macro_rules! println {
    ($($text:tt)*) => { $crate::eprintln!($($text)*) };
}

/// Writes expressions and their values to the engine's log, and returns the values.
#[macro_export]
macro_rules! dbg {
    () => { $crate::eprintln!("[{}:{}]", ::std::file!(), ::std::line!()) };
    ($expression:expr $(,)?) => {
        // Unlike let, match keeps the expression's temporaries alive.
        match $expression {
            value => {
                let source = ::std::stringify!($expression);
                $crate::eprintln!("[{}:{}] {} = {:#?}", ::std::file!(), ::std::line!(), source, &value);
                value
            }
        }
    };
    ($($expression:expr),+ $(,)?) => { ($($crate::dbg!($expression)),+) };
}
