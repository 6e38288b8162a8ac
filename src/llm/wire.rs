//! The three shapes of request and reply.

use serde_json::{Value, json};

use super::{Completion, Message, Model};
use crate::base::tokens;

#[derive(Clone, Copy, PartialEq)]
pub enum Wire {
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
}

/// The path below the address, and the body.
pub fn request(
    model: &Model,
    messages: &[Message],
    most_tokens: usize,
    quirks: Quirks,
) -> (&'static str, Value) {
    let turns = |skipped: &str| {
        Value::from_iter(
            messages
                .iter()
                .filter(|it| it.role != skipped)
                .map(|it| json!({"role": it.role, "content": it.text})),
        )
    };
    let (path, mut body) = match model.provider.wire {
        Wire::OpenAi => {
            let limit = if quirks.wants_max_tokens {
                "max_tokens"
            } else {
                "max_completion_tokens"
            };
            (
                "/chat/completions",
                json!({"model": model.name, "messages": turns(""), limit: most_tokens}),
            )
        }
        Wire::Anthropic => {
            let system: String = messages
                .iter()
                .filter(|it| it.role == "system")
                .map(|it| it.text.as_str())
                .collect();
            (
                if model.address.ends_with("/v1") {
                    "/messages"
                } else {
                    "/v1/messages"
                },
                json!({"model": model.name, "system": system, "messages": turns("system"), "max_tokens": most_tokens}),
            )
        }
        // Left to itself, Ollama silently drops the start of a long prompt. Few sizes mean few reloads of the model.
        Wire::Ollama => {
            let context = (messages
                .iter()
                .map(|it| tokens::estimate(&it.text))
                .sum::<usize>()
                * 3
                / 2
                + most_tokens)
                .next_power_of_two()
                .max(16_384);
            let options = json!({"num_ctx": context, "num_predict": most_tokens, "temperature": 0});
            return (
                "/api/chat",
                json!({"model": model.name, "messages": turns(""), "stream": false, "truncate": false, "options": options}),
            );
        }
    };
    if !quirks.refuses_temperature {
        body["temperature"] = 0.into();
    }
    if quirks.only_streams {
        body["stream"] = true.into();
    }
    (path, body)
}

/// A reply's JSON values: its one, or each event of a stream.
pub fn values(body: &str) -> Vec<Value> {
    let events = || {
        body.lines()
            .filter_map(|line| {
                serde_json::from_str(line.strip_prefix("data:").unwrap_or(line)).ok()
            })
            .collect()
    };
    serde_json::from_str(body).map_or_else(|_| events(), |whole| vec![whole])
}

/// The completion, and why it ended. The shapes do not overlap, so all are tried.
pub fn completion(values: &[Value]) -> (Completion, String) {
    let (mut completion, mut ending) = (Completion::default(), String::new());
    for value in values {
        let choice = &value["choices"][0];
        for content in [
            &choice["message"]["content"],
            &choice["delta"]["content"],
            &value["content"],
            &value["delta"]["text"],
            &value["message"]["content"],
        ] {
            let blocks = content
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(|block| block["text"].as_str());
            completion
                .text
                .extend(content.as_str().into_iter().chain(blocks));
        }
        let first = |pointers: &[&str]| {
            pointers
                .iter()
                .find_map(|it| value.pointer(it).filter(|it| !it.is_null()))
        };
        let number = |pointers: &[&str]| {
            first(pointers)
                .and_then(Value::as_u64)
                .map(|it| it as usize)
        };
        completion.tokens_in = number(&[
            "/usage/prompt_tokens",
            "/usage/input_tokens",
            "/message/usage/input_tokens",
            "/prompt_eval_count",
        ])
        .unwrap_or(completion.tokens_in);
        completion.tokens_out = number(&[
            "/usage/completion_tokens",
            "/usage/output_tokens",
            "/eval_count",
        ])
        .unwrap_or(completion.tokens_out);
        ending = first(&[
            "/choices/0/finish_reason",
            "/stop_reason",
            "/delta/stop_reason",
            "/done_reason",
        ])
        .and_then(Value::as_str)
        .map_or(ending, str::to_owned);
    }
    (completion, ending)
}
