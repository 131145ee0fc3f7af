//! JSON, in which arguments, results, requests and events travel.

use std::fmt::{self, Display, Formatter, Write};
use std::ops::Index;

use crate::base64;

mod parse;

/// A JSON value. `to_string` gives its text.
///
/// The engine leaves out keys that are false, zero or empty. So a missing key is [`Value::Null`], and each accessor
/// gives its type's default for a value of another type: `event["task"]["name"].str()` never panics.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// `null`, or a missing key.
    #[default]
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number, kept as JSON's text so that no digit is lost. Make one with `into`.
    Number(String),
    /// Text.
    String(String),
    /// A list.
    Array(Vec<Value>),
    /// Keys and values, in their order.
    Object(Vec<(String, Value)>),
}

/// Makes an object: `object! { "path" => "/etc/motd", "follow" => true }`.
#[macro_export]
macro_rules! object {
    ($($key:expr => $value:expr),* $(,)?) => {
        $crate::Value::Object(vec![$((String::from($key), $crate::Value::from($value))),*])
    };
}

impl Value {
    /// Reads JSON. It gives `None` for anything else.
    pub fn parse(text: &[u8]) -> Option<Value> {
        parse::document(text)
    }

    /// Bytes in base64, as the keys `data` and `stdin` take them.
    pub fn from_bytes(data: &[u8]) -> Value {
        Value::String(base64::encode(data))
    }

    /// Whether the value is null or missing.
    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    /// Whether the value is `true`.
    pub fn bool(&self) -> bool {
        matches!(self, Value::Bool(true))
    }

    /// The value, if it is a whole number. One that does not fit panics, since any other answer would be wrong.
    pub fn int(&self) -> i64 {
        let digits = self.digits();
        let whole = !digits.is_empty() && !digits.contains(['.', 'e', 'E']);
        digits.parse().unwrap_or_else(|_| if whole { panic!("the number {digits} does not fit 64 bits") } else { 0 })
    }

    /// The value, if it is a number.
    pub fn float(&self) -> f64 {
        self.digits().parse().unwrap_or_default()
    }

    fn digits(&self) -> &str {
        match self {
            Value::Number(digits) => digits,
            _ => "",
        }
    }

    /// The value, if it is text.
    pub fn str(&self) -> &str {
        match self {
            Value::String(text) => text,
            _ => "",
        }
    }

    /// The bytes of a text in base64, as the keys `data`, `stdout` and `stderr` hold them.
    pub fn bytes(&self) -> Vec<u8> {
        base64::decode(self.str())
    }

    /// The items, if the value is a list.
    pub fn items(&self) -> &[Value] {
        match self {
            Value::Array(items) => items,
            _ => &[],
        }
    }

    /// The keys and values, if the value is an object.
    pub fn members(&self) -> &[(String, Value)] {
        match self {
            Value::Object(members) => members,
            _ => &[],
        }
    }

    /// Returns the place of a key's value. A missing key is added, and anything but an object becomes an empty one.
    pub fn entry(&mut self, key: &str) -> &mut Value {
        let Value::Object(members) = self else {
            *self = Value::Object(Vec::new());
            return self.entry(key);
        };
        let place = members.iter().position(|(name, _)| name == key).unwrap_or(members.len());
        if place == members.len() {
            members.push((key.into(), Value::Null));
        }
        &mut members[place].1
    }

    /// Gives a key its value.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        *self.entry(key) = value.into();
    }

    /// Adds an item. Anything but a list becomes an empty one first.
    pub fn push(&mut self, item: impl Into<Value>) {
        match self {
            Value::Array(items) => items.push(item.into()),
            _ => *self = Value::Array(vec![item.into()]),
        }
    }
}

impl Index<&str> for Value {
    type Output = Value;

    fn index(&self, key: &str) -> &Value {
        let member = self.members().iter().find(|(name, _)| name == key);
        member.map_or(&Value::Null, |(_, value)| value)
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Value::Null => f.write_str("null"),
            Value::Bool(flag) => write!(f, "{flag}"),
            Value::Number(digits) => f.write_str(digits),
            Value::String(text) => quote(text, f),
            Value::Array(items) => {
                f.write_char('[')?;
                for (i, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", if i > 0 { "," } else { "" })?;
                }
                f.write_char(']')
            }
            Value::Object(members) => {
                f.write_char('{')?;
                for (i, (key, value)) in members.iter().enumerate() {
                    f.write_str(if i > 0 { "," } else { "" })?;
                    quote(key, f)?;
                    write!(f, ":{value}")?;
                }
                f.write_char('}')
            }
        }
    }
}

fn quote(mut text: &str, f: &mut Formatter) -> fmt::Result {
    f.write_char('"')?;
    while let Some(i) = text.bytes().position(|byte| byte < b' ' || byte == b'"' || byte == b'\\') {
        f.write_str(&text[..i])?;
        match text.as_bytes()[i] {
            b'\n' => f.write_str("\\n")?,
            byte @ (b'"' | b'\\') => write!(f, "\\{}", char::from(byte))?,
            byte => write!(f, "\\u{byte:04x}")?,
        }
        text = &text[i + 1..];
    }
    write!(f, "{text}\"")
}

macro_rules! convert {
    ($($source:ty),+ => |$x:ident| $value:expr) => {$(
        impl From<$source> for Value {
            fn from($x: $source) -> Value {
                $value
            }
        }
    )+};
}

convert!(bool => |flag| Value::Bool(flag));
convert!(i32, i64, u32, u64, usize => |n| Value::Number(n.to_string()));
convert!(f64 => |n| if n.is_finite() { Value::Number(format!("{n:?}")) } else { Value::Null });
convert!(&str, &String => |text| Value::String(text.into()));
convert!(String => |text| Value::String(text));
convert!(std::borrow::Cow<'_, str> => |text| Value::String(text.into()));
convert!(Vec<Value> => |items| Value::Array(items));
convert!(&Value => |value| value.clone());

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Value {
        value.map_or(Value::Null, Into::into)
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Value {
        Value::Array(items.into_iter().map(Into::into).collect())
    }
}
