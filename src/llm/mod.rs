//! A model behind an API. Its name, address and key come from the user's environment, never from a
//! repository.

mod client;
pub mod embed;
mod provider;
mod refusal;
pub mod reply;
mod response;
pub mod trace;
pub mod transcribe;
mod wire;

pub use client::{Client, Completion, Failure, Message};
pub use provider::{Model, provider_variables};
pub use refusal::MIN_OUTPUT_TOKENS;

/// An environment variable, trimmed. A blank one counts as not set, as does a `${NAME}` that a client did not expand.
fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty() && !value.starts_with("${"))
}
