//! The JSON of requests and replies, in each of the three protocols.

use serde_json::{Value, json};

use super::{Completion, Message, Model};
use crate::base::tokens;

const MIN_OLLAMA_CONTEXT: usize = 16_384;

// Where the protocols put each part of a reply, whole or streamed, as JSON pointers. No two use
// one place for different things, so all are tried.
const TEXT: &[&str] = &[
    "/choices/0/message/content",
    "/choices/0/delta/content",
    "/content",
    "/delta/text",
    "/message/content",
];
const TOKENS_IN: &[&str] = &[
    "/usage/prompt_tokens",
    "/usage/input_tokens",
    "/message/usage/input_tokens",
    "/prompt_eval_count",
];
const TOKENS_OUT: &[&str] = &[
    "/usage/completion_tokens",
    "/usage/output_tokens",
    "/eval_count",
];
const FINISH_REASON: &[&str] = &[
    "/choices/0/finish_reason",
    "/stop_reason",
    "/delta/stop_reason",
    "/done_reason",
];
const ERROR: &[&str] = &["/error", "/choices/0/error"];

#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    OpenAi,
    Anthropic,
    Ollama,
}

/// What an endpoint has turned out to need.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Quirks {
    pub refuses_temperature: bool,
    pub wants_max_tokens: bool,
    pub only_streams: bool,
    /// It has refused a larger limit on a reply.
    pub most_output: Option<usize>,
}

/// An error in the body of a response.
pub struct ApiError<'a> {
    /// The HTTP status that it stands for.
    pub status: u16,
    pub message: Option<&'a str>,
}

/// The path below the model's address.
pub fn request_path(model: &Model) -> &'static str {
    match model.provider.protocol {
        Protocol::OpenAi => "/chat/completions",
        Protocol::Anthropic if model.address.ends_with("/v1") => "/messages",
        Protocol::Anthropic => "/v1/messages",
        Protocol::Ollama => "/api/chat",
    }
}

pub fn request_body(
    model: &Model,
    messages: &[Message],
    max_tokens: usize,
    quirks: Quirks,
) -> Value {
    let mut body = match model.provider.protocol {
        Protocol::OpenAi => openai_body(model, messages, max_tokens, quirks),
        Protocol::Anthropic => anthropic_body(model, messages, max_tokens),
        Protocol::Ollama => return ollama_body(model, messages, max_tokens),
    };
    if !quirks.refuses_temperature {
        body["temperature"] = 0.into();
    }
    if quirks.only_streams {
        body["stream"] = true.into();
    }
    body
}

fn openai_body(model: &Model, messages: &[Message], max_tokens: usize, quirks: Quirks) -> Value {
    let limit_key = if quirks.wants_max_tokens {
        "max_tokens"
    } else {
        "max_completion_tokens"
    };
    json!({
        "model": model.name,
        "messages": turns(messages),
        limit_key: max_tokens,
    })
}

fn anthropic_body(model: &Model, messages: &[Message], max_tokens: usize) -> Value {
    let (system, conversation): (Vec<&Message>, Vec<&Message>) = messages
        .iter()
        .partition(|message| message.role == "system");
    let system: String = system.iter().map(|message| message.text.as_str()).collect();
    json!({
        "model": model.name,
        "system": system,
        "messages": turns(conversation),
        "max_tokens": max_tokens,
    })
}

fn ollama_body(model: &Model, messages: &[Message], max_tokens: usize) -> Value {
    // With its default context, Ollama silently drops the start of a long prompt. Each new size
    // reloads the model, so sizes are rounded up.
    let needed = prompt_tokens(messages) * 3 / 2 + max_tokens;
    let context = needed
        .next_multiple_of(MIN_OLLAMA_CONTEXT / 2)
        .max(MIN_OLLAMA_CONTEXT);
    json!({
        "model": model.name,
        "messages": turns(messages),
        "stream": false,
        "truncate": false,
        "options": {"num_ctx": context, "num_predict": max_tokens, "temperature": 0},
    })
}

fn turns<'a>(messages: impl IntoIterator<Item = &'a Message>) -> Value {
    messages
        .into_iter()
        .map(|message| json!({"role": message.role, "content": message.text}))
        .collect()
}

pub fn prompt_tokens(messages: &[Message]) -> usize {
    messages
        .iter()
        .map(|message| tokens::estimate(&message.text))
        .sum()
}

/// The one JSON value of a body, or that of each event if it is a stream.
pub fn json_values(body: &str) -> Vec<Value> {
    if let Ok(value) = serde_json::from_str(body) {
        return vec![value];
    }
    body.lines()
        .map(|line| line.strip_prefix("data:").unwrap_or(line))
        .filter_map(|event| serde_json::from_str(event).ok())
        .collect()
}

pub fn error(values: &[Value]) -> Option<ApiError<'_>> {
    let error = values.iter().find_map(|value| first_at(value, ERROR))?;
    let status = match error["code"].as_u64() {
        Some(code @ 400..600) => code as u16,
        _ => 400,
    };
    let message = error["message"].as_str();
    Some(ApiError { status, message })
}

/// Joins the text of all the values. Of the other fields, the last one given holds.
pub fn completion(values: &[Value]) -> Completion {
    let mut completion = Completion::default();
    for value in values {
        for content in TEXT.iter().filter_map(|pointer| value.pointer(pointer)) {
            push_content(&mut completion.text, content);
        }
        if let Some(count) = first_at(value, TOKENS_IN).and_then(Value::as_u64) {
            completion.tokens_in = count as usize;
        }
        if let Some(count) = first_at(value, TOKENS_OUT).and_then(Value::as_u64) {
            completion.tokens_out = count as usize;
        }
        if let Some(reason) = first_at(value, FINISH_REASON).and_then(Value::as_str) {
            reason.clone_into(&mut completion.finish_reason);
        }
    }
    completion
}

/// Content is a string, or a list of blocks of which some have text.
fn push_content(text: &mut String, content: &Value) {
    match content {
        Value::String(string) => text.push_str(string),
        Value::Array(blocks) => {
            text.extend(blocks.iter().filter_map(|block| block["text"].as_str()));
        }
        _ => {}
    }
}

/// The first value at one of the pointers that is not null.
fn first_at<'a>(value: &'a Value, pointers: &[&str]) -> Option<&'a Value> {
    pointers
        .iter()
        .filter_map(|pointer| value.pointer(pointer))
        .find(|found| !found.is_null())
}
