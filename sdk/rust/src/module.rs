//! Modules. A module looks at its target, decides, changes and reports:
//!
//! ```no_run
//! use playwarden::module::{Call, Report};
//!
//! fn run(call: &Call, report: &mut Report) -> playwarden::Result {
//!     let file = call.stat(call.args["path"].str())?;
//!     report.set("exists", file["type"].str() != "absent");
//!     Ok(())
//! }
//!
//! playwarden::modules! { "exists" => run }
//! ```
//!
//! Each call runs in a fresh copy of the program. An error fails the task, and the report's keys are kept.

use std::time::Duration;

use crate::{engine, object, request, Response, Result, Value};

/// How much of a large file one reply carries.
const READ_CHUNK: usize = 4 << 20;

/// The options that `include: file_attributes` stands for.
const ATTRIBUTES: [&str; 3] = ["mode", "owner", "group"];

/// Exports modules under their names in the manifest. Use it once in a crate.
#[macro_export]
macro_rules! modules {
    ($($name:literal => $run:expr),+ $(,)?) => {
        #[unsafe(no_mangle)]
        extern "C" fn playwarden_module_v1(length: usize) {
            $crate::module::serve(length, &[$(($name, $run)),+]);
        }
    };
}

/// One run of a module on one target.
#[non_exhaustive]
pub struct Call {
    /// The options, which the engine has checked and converted by the manifest.
    pub args: Value,
    /// The facts that the manifest names.
    pub facts: Value,
    /// Asks the module to predict its changes without making them.
    pub check: bool,
    /// Asks it to describe its changes.
    pub diff: bool,
    /// The number of `-v` flags.
    pub verbosity: i64,
    /// Set for an async task if the module detaches. Pass it on in an `exec`.
    pub job: Value,
}

/// How a program ended.
#[derive(Debug)]
pub struct Exit {
    /// The exit code, or minus the signal that killed it.
    pub code: i64,
    /// Its standard output.
    pub stdout: Vec<u8>,
    /// Its standard error.
    pub stderr: Vec<u8>,
}

impl Call {
    /// Performs any operation of the ABI, and returns its reply: `call.op("glob", object! { "pattern" => "/etc/*" })`.
    pub fn op(&self, name: &str, keys: Value) -> Result<Value> {
        request::perform(name, keys)
    }

    /// Performs operations such as `object! { "try" => true, "read" => keys }` in one round trip. A reply that failed
    /// has the key `error`.
    pub fn batch(&self, ops: Vec<Value>) -> Vec<Value> {
        request::batch(ops)
    }

    /// Describes a path, following links. A missing path is no error: its `type` is `absent`.
    pub fn stat(&self, path: &str) -> Result<Value> {
        Ok(self.op("stat", object! { "path" => path, "follow" => true })?["file"].clone())
    }

    /// Returns a file's content. The error for a missing one has the code `not_found`.
    pub fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        match self.op("read", object! { "path" => path }) {
            Err(error) if error.code == "too_large" => self.read_chunks(path),
            reply => Ok(reply?["data"].bytes()),
        }
    }

    fn read_chunks(&self, path: &str) -> Result<Vec<u8>> {
        let mut data = Vec::new();
        loop {
            let reply = self.op("read", object! { "path" => path, "offset" => data.len(), "length" => READ_CHUNK })?;
            if reply["data"].str().is_empty() {
                return Ok(data);
            }
            data.extend(reply["data"].bytes());
        }
    }

    /// Replaces or creates a file atomically. An old file's owner is kept, and so is its mode unless one is given.
    pub fn write_file(&self, path: &str, data: &[u8], mode: Option<u32>) -> Result {
        self.op("write", object! { "path" => path, "data" => Value::from_bytes(data), "mode" => mode }).map(drop)
    }

    /// Deletes a file, a link or an empty folder. One that is missing is no error.
    pub fn remove(&self, path: &str) -> Result {
        self.op("remove", object! { "path" => path }).map(drop)
    }

    /// Runs a program without a shell. An exit code other than zero is no error.
    pub fn run(&self, argv: &[&str]) -> Result<Exit> {
        let exit = &self.op("exec", object! { "argv" => Value::from_iter(argv.iter().copied()) })?["exit"];
        Ok(Exit { code: exit["code"].int(), stdout: exit["stdout"].bytes(), stderr: exit["stderr"].bytes() })
    }

    /// Makes a request from the target, with the keys of the operation `http`: `object! { "url" => url }`.
    pub fn http(&self, keys: Value) -> Result<Response> {
        request::http(keys)
    }

    /// Runs a module that the manifest lists under `uses`, and returns its result, which may say `failed`.
    pub fn hand_over(&self, module: &str, args: Value) -> Result<Value> {
        self.hand_over_with(object! { "module" => module, "args" => args })
    }

    fn hand_over_with(&self, keys: Value) -> Result<Value> {
        let reply = self.op("hand_over", keys)?;
        Value::parse(&reply["data"].bytes()).ok_or_else(|| "the other module's result is not JSON".into())
    }

    /// Makes a file hold `data`, with the `mode`, `owner` and `group` that `include: file_attributes` adds to the
    /// options, as the module `copy` does, and says whether that is a change. A new file appears whole, with its
    /// attributes. In check mode it only predicts.
    pub fn put_file(&self, path: &str, data: &[u8]) -> Result<bool> {
        let bytes = object! { "content" => Value::from_bytes(data) };
        let keys = object! { "module" => "ansible.builtin.copy", "bytes" => bytes, "limited" => true };
        self.hand_over_attributes(keys, object! { "dest" => path })
    }

    /// Gives a path that exists those attributes, as the module `file` does, and says whether that is a change. In check
    /// mode it only predicts, and takes a missing path for one that a real run would have made.
    pub fn set_attributes(&self, path: &str) -> Result<bool> {
        if ATTRIBUTES.iter().all(|&name| self.args[name].is_null()) {
            return Ok(false);
        }
        let mut args = object! { "path" => path, "modification_time" => "preserve", "access_time" => "preserve" };
        if self.check {
            args.set("state", "touch");
        }
        self.hand_over_attributes(object! { "module" => "ansible.builtin.file" }, args)
    }

    fn hand_over_attributes(&self, mut keys: Value, mut args: Value) -> Result<bool> {
        for name in ATTRIBUTES {
            args.set(name, &self.args[name]);
        }
        keys.set("args", args);
        let result = self.hand_over_with(keys)?;
        if result["failed"].bool() {
            return Err(result["msg"].str().into());
        }
        Ok(result["changed"].bool())
    }

    /// Waits without spending the module's compute time.
    pub fn sleep(&self, time: Duration) -> Result {
        request::sleep(time)
    }
}

/// A module's result. At first it says that nothing changed.
pub struct Report(Value);

impl Report {
    /// Gives one of the result's keys, such as `msg`, its value.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> &mut Self {
        self.0.set(key, value);
        self
    }

    /// Says that the module changed its target, or in check mode that it would have.
    pub fn changed(&mut self) -> &mut Self {
        self.set("changed", true)
    }

    /// Describes the change, which the engine draws in diff mode.
    pub fn diff(&mut self, before: impl Into<Value>, after: impl Into<Value>) -> &mut Self {
        self.set("diff", object! { "before" => before.into(), "after" => after.into() })
    }

    /// Adds a warning for the user.
    pub fn warn(&mut self, text: &str) -> &mut Self {
        self.0.entry("warnings").push(text);
        self
    }

    /// Gives the host a fact.
    pub fn fact(&mut self, name: &str, value: impl Into<Value>) -> &mut Self {
        self.0.entry("ansible_facts").set(name, value);
        self
    }
}

/// A module.
pub type Run = fn(&Call, &mut Report) -> Result;

#[doc(hidden)]
pub fn serve(length: usize, modules: &[(&str, Run)]) {
    let mut input = Value::parse(&engine::enter(length)).expect("the engine's input is JSON");
    let call = Call {
        args: std::mem::take(input.entry("args")),
        facts: input["facts"].clone(),
        check: input["check"].bool(),
        diff: input["diff"].bool(),
        verbosity: input["verbosity"].int(),
        job: input["job"].clone(),
    };
    let name = input["plugin"].str();
    let mut report = Report(object! { "changed" => false });
    let outcome = match modules.iter().find(|module| module.0 == name) {
        Some((_, run)) => run(&call, &mut report),
        None => Err(format!("the manifest names {name}, but no module is registered under that name").into()),
    };
    if let Err(error) = outcome {
        report.set("failed", true).set("msg", error.message);
    }
    engine::output(report.0.to_string().as_bytes());
}
