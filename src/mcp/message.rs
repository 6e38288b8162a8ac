//! Mends or refuses the messages that the protocol's library would drop without a reply.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::base::text::{clip, pattern};

/// A whole surrogate pair, half of one, or any other escape.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}|(?<half>\\u[dD][89a-fA-F][[:xdigit:]]{2})|\\.",
    )
});

/// A request that cannot be passed on.
pub struct Refusal {
    /// `None` if it cannot be told.
    pub id: Option<Value>,
    pub reason: String,
}

/// The line to pass on.
pub fn admit(line: Vec<u8>) -> Result<Vec<u8>, Refusal> {
    let text = match String::from_utf8(line) {
        Ok(text) => text,
        Err(error) => {
            return Err(Refusal {
                id: request_id(&String::from_utf8_lossy(error.as_bytes())),
                reason: "the request is not valid UTF-8: encode it so, and send it again".into(),
            });
        }
    };
    let text = without_half_pairs(text.trim_start_matches('\u{feff}'));
    match serde_json::from_str::<Value>(&text) {
        Ok(mut message) => {
            let is_mended = remove_null(message.get_mut("params"), "arguments")
                | remove_null(Some(&mut message), "params");
            if let Some(refusal) = refusal_of_shape(&message) {
                return Err(refusal);
            }
            Ok(if is_mended {
                format!("{message}\n")
            } else {
                text
            }
            .into_bytes())
        }
        Err(_) if text.trim().is_empty() => Ok(text.into_bytes()),
        Err(error) => Err(Refusal {
            id: request_id(&text),
            reason: format!(
                "the request cannot be read ({error}): send one line of JSON, nested less than 128 deep"
            ),
        }),
    }
}

/// The library refuses these without their id, and the client would go on waiting.
fn refusal_of_shape(message: &Value) -> Option<Refusal> {
    let id = message.get("id")?;
    let method = message.get("method")?;
    let params = message.get("params");
    let meta = &message["params"]["_meta"];
    let fault = if message["jsonrpc"] != "2.0" {
        "`jsonrpc` must be \"2.0\""
    } else if !id.is_string() && !id.is_i64() {
        "`id` must be a string or a 64-bit integer"
    } else if !method.is_string() {
        "`method` must be a string"
    } else if params.is_some_and(|params| !params.is_object()) {
        "`params` must be an object"
    } else if !meta.is_object() && !meta.is_null() {
        "`_meta` must be an object"
    } else {
        return None;
    };
    Some(Refusal {
        id: Some(id.clone()),
        reason: format!("{fault}: send the request again with that"),
    })
}

/// A client that clips a text between the halves of an emoji sends one of them. It stands for no character.
fn without_half_pairs(text: &str) -> String {
    if !text.contains("\\ud") && !text.contains("\\uD") {
        return text.to_owned();
    }
    let mend = |escape: &Captures| match escape.name("half") {
        Some(_) => "\u{fffd}".to_owned(),
        None => escape[0].to_owned(),
    };
    ESCAPE.replace_all(text, mend).into_owned()
}

/// Returns whether `object` had `key` as null, which many clients write for "none".
fn remove_null(object: Option<&mut Value>, key: &str) -> bool {
    let Some(Value::Object(fields)) = object else {
        return false;
    };
    fields.get(key) == Some(&Value::Null) && fields.remove(key).is_some()
}

/// Values that are passed over may nest to any depth.
fn request_id(text: &str) -> Option<Value> {
    #[derive(Deserialize)]
    struct Request {
        id: Option<Value>,
        method: Option<IgnoredAny>,
    }
    match serde_json::from_str::<Request>(text) {
        Ok(request) => request.method.and(request.id),
        Err(_) => id_near_start(text.as_bytes()),
    }
}

/// The id of a message that is not valid JSON, found as text.
pub fn id_near_start(message: &[u8]) -> Option<Value> {
    const SEARCHED_BYTES: usize = 200;
    let start = String::from_utf8_lossy(&message[..message.len().min(SEARCHED_BYTES)]);
    let (_, rest) = start.split_once("\"id\"")?;
    let rest = rest.trim_start().strip_prefix(':')?;
    let id = rest.split([',', '}']).next()?;
    serde_json::from_str(id).ok()
}

/// The name that a client gives itself, if this is its first request.
pub fn client_name(message: &[u8]) -> Option<String> {
    // Only a small message can be that one, so a large one is not parsed again.
    const MAX_BYTES: usize = 16 << 10;
    if message.len() > MAX_BYTES {
        return None;
    }
    let message: Value = serde_json::from_slice(message).ok()?;
    let name = message["params"]["clientInfo"]["name"].as_str()?;
    Some(clip(name, 60)).filter(|name| !name.is_empty())
}
