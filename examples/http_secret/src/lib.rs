//! The lookup http_secret gets secrets from an HTTP store.

use playwarden::function::Call;
use playwarden::{object, Result, Value};

fn run(call: &Call) -> Result<Vec<Value>> {
    call.secret();
    call.terms.iter().map(|term| fetch(call, term.str())).collect()
}

fn fetch(call: &Call, path: &str) -> Result<Value> {
    if path.split('/').any(|part| matches!(part, "" | "." | "..")) {
        return Err("each term must be a secret's path, such as app/db".into());
    }
    let url = format!("{}/{}", call.args["url"].str().trim_end_matches('/'), escape(path));
    let login = object! { "name" => "Authorization", "value" => format!("Bearer {}", call.args["token"].str()) };
    let response = call.http(object! { "url" => url, "headers" => vec![login], "redirects" => "safe" })?;
    if response.status != 200 {
        return Err(format!("the store answered {} for {path}", response.status).into());
    }
    let answer = Value::parse(&response.body).ok_or_else(|| format!("the answer for {path} is not JSON"))?;
    let field = call.args["field"].str();
    match &answer[field] {
        Value::Null => Err(format!("{path} has no field {field}").into()),
        secret => Ok(secret.clone()),
    }
}

/// Keeps a path from being read as a query or a fragment.
fn escape(path: &str) -> String {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
    path.bytes().map(|byte| if plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") }).collect()
}

playwarden::lookups! { "http_secret" => run }
