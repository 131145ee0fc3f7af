//! Requests to the engine, and their errors.

use std::fmt::{self, Display, Formatter};
use std::time::Duration;

use crate::{engine, object, Value};

/// Why an operation or a plugin failed. Make one from a message with `into`.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    /// One of the ABI's codes, such as `not_found`. Treat one that you don't know as `failed`.
    pub code: String,
    /// What went wrong, for the user.
    pub message: String,
}

/// A value, or an [`Error`].
pub type Result<T = ()> = std::result::Result<T, Error>;

impl Display for Error {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<String> for Error {
    fn from(message: String) -> Error {
        Error { code: "failed".into(), message }
    }
}

impl From<&str> for Error {
    fn from(message: &str) -> Error {
        String::from(message).into()
    }
}

/// The answer to an HTTP request.
#[derive(Debug)]
#[non_exhaustive]
pub struct Response {
    /// The status, such as 404, which is no error.
    pub status: i64,
    /// The body.
    pub body: Vec<u8>,
    /// The reply's key `http`, with `reason`, `url`, `headers` and more.
    pub head: Value,
}

impl Response {
    /// The values of a header, joined by commas.
    pub fn header(&self, name: &str) -> String {
        let named =
            self.head["headers"].items().iter().filter(|header| header["name"].str().eq_ignore_ascii_case(name));
        named.map(|header| header["value"].str()).collect::<Vec<_>>().join(", ")
    }
}

pub fn http(keys: Value) -> Result<Response> {
    let reply = perform("http", keys)?;
    Ok(Response { status: reply["http"]["status"].int(), body: reply["data"].bytes(), head: reply["http"].clone() })
}

pub fn sleep(time: Duration) -> Result {
    perform("sleep", object! { "ms" => i64::try_from(time.as_millis()).unwrap_or(i64::MAX) }).map(drop)
}

/// Returns a reply for each operation, whether it failed or not.
pub fn batch(ops: Vec<Value>) -> Vec<Value> {
    let request = object! { "ops" => Value::Array(ops) }.to_string();
    let mut response = Value::parse(&engine::call(request.as_bytes())).expect("the engine's response is JSON");
    match std::mem::take(response.entry("replies")) {
        Value::Array(replies) => replies,
        _ => Vec::new(),
    }
}

pub fn perform(name: &str, keys: Value) -> Result<Value> {
    let reply = batch(vec![object! { name => keys }]).pop().unwrap_or_default();
    match &reply["error"] {
        Value::Null => Ok(reply),
        error => Err(Error { code: error["code"].str().into(), message: error["message"].str().into() }),
    }
}
