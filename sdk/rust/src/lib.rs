//! The Rust SDK for Playwarden's plugins. Start at [`module`], [`strategy`], [`callback`] or [`function`].
//!
//! A plugin is a `cdylib` for the target `wasm32-unknown-unknown`. `playwarden plugin build` compiles it and adds its
//! manifest.

mod base64;
pub mod callback;
mod engine;
pub mod function;
pub mod json;
pub mod module;
mod printing;
mod request;
pub mod strategy;

pub use engine::{debug, log, now, random};
pub use json::Value;
pub use request::{Error, Response, Result};
