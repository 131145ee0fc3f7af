//! The plugins that are functions: filters, tests, lookups and inventory plugins.
//!
//! ```no_run
//! use playwarden::function::Call;
//! use playwarden::Value;
//!
//! fn shout(call: &Call) -> playwarden::Result<Value> {
//!     Ok(call.value.str().to_uppercase().into())
//! }
//!
//! playwarden::filters! { "shout" => shout }
//! ```
//!
//! A filter returns a [`Value`], a test a `bool`, a lookup a `Vec<Value>`, and an inventory plugin a [`Listing`].
//!
//! A filter's or a test's statics last while one template is rendered. Each call of a lookup or an inventory plugin runs
//! in a fresh copy of the program, and only they may read files, make requests and sleep.

use std::cell::RefCell;
use std::mem::take;
use std::time::Duration;

use crate::{engine, object, request, Response, Result, Value};

/// Exports filters under their names in the manifest. Use it once in a crate.
#[macro_export]
macro_rules! filters {
    ($($name:literal => $run:expr),+ $(,)?) => {
        #[unsafe(no_mangle)]
        extern "C" fn playwarden_filter_v1(length: usize) {
            $crate::function::serve::<$crate::Value>(length, "filter", &[$(($name, $run)),+]);
        }
    };
}

/// Exports tests under their names in the manifest. Use it once in a crate.
#[macro_export]
macro_rules! tests {
    ($($name:literal => $run:expr),+ $(,)?) => {
        #[unsafe(no_mangle)]
        extern "C" fn playwarden_test_v1(length: usize) {
            $crate::function::serve::<bool>(length, "test", &[$(($name, $run)),+]);
        }
    };
}

/// Exports lookups under their names in the manifest. Use it once in a crate.
#[macro_export]
macro_rules! lookups {
    ($($name:literal => $run:expr),+ $(,)?) => {
        #[unsafe(no_mangle)]
        extern "C" fn playwarden_lookup_v1(length: usize) {
            $crate::function::serve::<Vec<$crate::Value>>(length, "lookup", &[$(($name, $run)),+]);
        }
    };
}

/// Exports inventory plugins under their names in the manifest. Use it once in a crate.
#[macro_export]
macro_rules! inventories {
    ($($name:literal => $run:expr),+ $(,)?) => {
        #[unsafe(no_mangle)]
        extern "C" fn playwarden_inventory_v1(length: usize) {
            $crate::function::serve::<$crate::function::Listing>(length, "inventory", &[$(($name, $run)),+]);
        }
    };
}

/// One use of a plugin.
pub struct Call {
    /// What a filter or a test is applied to.
    pub value: Value,
    /// A lookup's terms.
    pub terms: Vec<Value>,
    /// The options, which the engine has checked and converted by the manifest.
    pub args: Value,
    output: RefCell<Value>,
}

impl Call {
    /// Keeps each string and number in a filter's or a lookup's result out of all output.
    pub fn secret(&self) {
        self.output.borrow_mut().set("secret", true);
    }

    /// Adds a warning for the user.
    pub fn warn(&self, text: &str) {
        self.output.borrow_mut().entry("warnings").push(text);
    }

    /// Returns a file of the controller's. The error for a missing one has the code `not_found`.
    pub fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        Ok(request::perform("read", object! { "path" => path })?["data"].bytes())
    }

    /// Makes a request from the controller, with the keys of the operation `http`: `object! { "url" => url }`.
    pub fn http(&self, keys: Value) -> Result<Response> {
        request::http(keys)
    }

    /// Waits without spending the plugin's compute time.
    pub fn sleep(&self, time: Duration) -> Result {
        request::sleep(time)
    }
}

/// An inventory plugin's hosts and groups. One that is added again gets the groups and variables of both.
#[derive(Default)]
pub struct Listing {
    hosts: Vec<Value>,
    groups: Vec<Value>,
}

impl Listing {
    /// Adds a host, and puts it in groups. The variables are an object, or null.
    pub fn add_host(&mut self, name: &str, groups: &[&str], vars: Value) {
        let groups = Value::from_iter(groups.iter().copied());
        self.hosts.push(object! { "name" => name, "groups" => groups, "vars" => vars });
    }

    /// Gives a group child groups and variables. A group that a host names need not be added.
    pub fn add_group(&mut self, name: &str, children: &[&str], vars: Value) {
        let children = Value::from_iter(children.iter().copied());
        self.groups.push(object! { "name" => name, "children" => children, "vars" => vars });
    }
}

impl From<Listing> for Value {
    fn from(listing: Listing) -> Value {
        object! { "hosts" => listing.hosts, "groups" => listing.groups }
    }
}

/// A plugin that returns a `T`.
pub type Run<T> = fn(&Call) -> Result<T>;

#[doc(hidden)]
pub fn serve<T: Into<Value>>(length: usize, kind: &str, plugins: &[(&str, Run<T>)]) {
    let mut input = Value::parse(&engine::enter(length)).expect("the engine's input is JSON");
    let terms = match take(input.entry("terms")) {
        Value::Array(terms) => terms,
        _ => Vec::new(),
    };
    let (value, args) = (take(input.entry("value")), take(input.entry("args")));
    let call = Call { value, terms, args, output: RefCell::default() };
    let name = input["plugin"].str();
    let outcome = match plugins.iter().find(|plugin| plugin.0 == name) {
        Some((_, run)) => run(&call),
        None => Err(format!("the manifest names {name}, but no {kind} is registered under that name").into()),
    };
    let mut output = call.output.into_inner();
    match outcome {
        Ok(value) => output.set("value", value),
        Err(error) => output.set("error", error.message),
    }
    engine::output(output.to_string().as_bytes());
}
