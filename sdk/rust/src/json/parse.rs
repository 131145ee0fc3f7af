//! Reads JSON.

use super::Value;

/// Bounds the nesting, and so the stack.
const DEEPEST: usize = 1000;

pub fn document(text: &[u8]) -> Option<Value> {
    let mut parser = Parser { rest: std::str::from_utf8(text).ok()? };
    let value = parser.value(0)?;
    (parser.eat("") && parser.rest.is_empty()).then_some(value)
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    /// Passes over white space, and then over the word if it comes next.
    fn eat(&mut self, word: &str) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.strip_prefix(word).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, length: usize) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        Some(taken)
    }

    fn value(&mut self, depth: usize) -> Option<Value> {
        if depth > DEEPEST {
            None
        } else if self.eat("\"") {
            self.string().map(Value::String)
        } else if self.eat("[") {
            self.list("]", |p| p.value(depth + 1)).map(Value::Array)
        } else if self.eat("{") {
            self.list("}", |p| p.member(depth + 1)).map(Value::Object)
        } else if self.eat("null") {
            Some(Value::Null)
        } else if self.eat("true") {
            Some(Value::Bool(true))
        } else if self.eat("false") {
            Some(Value::Bool(false))
        } else {
            let length = self.rest.bytes().take_while(|byte| b"0123456789+-.eE".contains(byte)).count();
            let digits = self.take(length)?;
            digits.parse::<f64>().ok().map(|_| Value::Number(digits.into()))
        }
    }

    fn list<T>(&mut self, end: &str, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(end) {
            (items.is_empty() || self.eat(",")).then_some(())?;
            items.push(item(self)?);
        }
        Some(items)
    }

    fn member(&mut self, depth: usize) -> Option<(String, Value)> {
        let key = self.eat("\"").then(|| self.string())??;
        Some((key, self.eat(":").then(|| self.value(depth))??))
    }

    /// Reads what follows an opening quote.
    fn string(&mut self) -> Option<String> {
        let mut text = String::new();
        loop {
            let plain = self.rest.bytes().position(|byte| byte == b'"' || byte == b'\\')?;
            text.push_str(self.take(plain)?);
            if self.take(1)? == "\"" {
                return Some(text);
            }
            text.push(match self.take(1)? {
                "b" => '\x08',
                "f" => '\x0c',
                "n" => '\n',
                "r" => '\r',
                "t" => '\t',
                "u" => self.code_point()?,
                other @ ("\"" | "\\" | "/") => other.chars().next()?,
                _ => return None,
            });
        }
    }

    fn code_point(&mut self) -> Option<char> {
        let mut point = u32::from_str_radix(self.take(4)?, 16).ok()?;
        let next = self.rest.strip_prefix("\\u").and_then(|rest| u32::from_str_radix(rest.get(..4)?, 16).ok());
        if let (0xd800..=0xdbff, Some(low @ 0xdc00..=0xdfff)) = (point, next) {
            self.take(6)?;
            point = 0x10000 + ((point - 0xd800) << 10) + (low - 0xdc00);
        }
        Some(char::from_u32(point).unwrap_or(char::REPLACEMENT_CHARACTER))
    }
}
