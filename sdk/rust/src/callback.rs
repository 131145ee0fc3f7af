//! Callbacks, which are told what happens in a run, and print or record it:
//!
//! ```no_run
//! use playwarden::{callback, Result, Value};
//!
//! fn start(_run: &Value) -> impl FnMut(&Value) -> Result {
//!     |event| {
//!         if event["status"].str() == "failed" {
//!             callback::print(&format!("{} failed\n", event["host"].str()));
//!         }
//!         Ok(())
//!     }
//! }
//!
//! playwarden::callbacks! { "failures" => start }
//! ```
//!
//! `start` gets the `run` of the event `run_start`, which has the `options`. What it returns is told each later event
//! that the manifest lists. If `task_start` is among them, each event with a `task_id` has its `task` too. An error
//! ends the callback's part in the run, with a warning.

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::{engine, object, request, Result, Value};

/// Exports callbacks under their names in the manifest. Use it once in a crate.
#[macro_export]
macro_rules! callbacks {
    ($($name:literal => $start:expr),+ $(,)?) => {
        #[unsafe(no_mangle)]
        extern "C" fn playwarden_callback_v1(length: usize) {
            $crate::callback::serve(length, |run| match run["plugin"].str() {
                $($name => Some(Box::new($start(run))),)+
                _ => None,
            });
        }
    };
}

/// Writes to the run's standard output.
pub fn print(text: &str) {
    engine::print(1, text);
}

/// Writes to the run's standard error.
pub fn eprint(text: &str) {
    engine::print(2, text);
}

/// Replaces the file that an option names, or with a `name` that file under it. The manifest must ask for the
/// capability `controller`, and mark the option as writable.
pub fn save(option: &str, name: Option<&str>, data: &[u8]) -> Result {
    store(option, name, data, false, 0)
}

/// Is [`save`] with another mode than `0o600`. It may have the bits of `0o664`.
pub fn save_with_mode(option: &str, name: Option<&str>, data: &[u8], mode: u32) -> Result {
    store(option, name, data, false, mode)
}

/// Adds to the end of a file that [`save`] would replace.
pub fn append(option: &str, name: Option<&str>, data: &[u8]) -> Result {
    store(option, name, data, true, 0)
}

fn store(option: &str, name: Option<&str>, data: &[u8], append: bool, mode: u32) -> Result {
    let mut keys =
        object! { "option" => option, "name" => name, "data" => Value::from_bytes(data), "append" => append };
    keys.set("mode", mode);
    request::perform("save", keys).map(drop)
}

/// Has the engine make an HTTP request in the background, and warn the user if that fails. The manifest must ask for
/// the capability `network`. The error is `too_large` if too many requests are waiting.
pub fn send(method: &str, url: &str, headers: &[(&str, &str)], body: &[u8]) -> Result {
    let headers: Value = headers.iter().map(|&(name, value)| object! { "name" => name, "value" => value }).collect();
    let keys = object! { "method" => method, "url" => url, "headers" => headers, "data" => Value::from_bytes(body) };
    request::perform("http", keys).map(drop)
}

type Handler = Box<dyn FnMut(&Value) -> Result>;

#[derive(Default)]
struct Listener {
    handler: Option<Handler>,
    /// Those of the current play, by id.
    tasks: BTreeMap<i64, Value>,
}

impl Listener {
    fn receive(&mut self, mut event: Value, start: fn(&Value) -> Option<Handler>) -> Result {
        let id = event["task_id"].int();
        match event["type"].str() {
            "run_start" => {
                let name = event["run"]["plugin"].str();
                let missing = || format!("the manifest names the callback {name}, but the code does not register it");
                self.handler = Some(start(&event["run"]).ok_or_else(missing)?);
                return Ok(());
            }
            "play_start" => self.tasks.clear(),
            "task_start" => _ = self.tasks.insert(id, event["task"].clone()),
            _ => {}
        }
        if let Some(task) = self.tasks.get(&id) {
            event.set("task", task);
        }
        self.handler.as_mut().map_or(Ok(()), |handler| handler(&event))
    }
}

#[doc(hidden)]
pub fn serve(length: usize, start: fn(&Value) -> Option<Handler>) {
    thread_local!(static LISTENER: RefCell<Listener> = RefCell::default());
    for line in engine::enter(length).split(|&byte| byte == b'\n').filter(|line| !line.is_empty()) {
        let event = Value::parse(line).expect("an event is JSON");
        if let Err(error) = LISTENER.with_borrow_mut(|listener| listener.receive(event, start)) {
            panic!("{error}");
        }
    }
}
