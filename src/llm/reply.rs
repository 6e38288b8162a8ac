//! Reads what a model wrote, through the wrapping that models add.

use anyhow::{Result, bail};
use serde::de::DeserializeOwned;

use crate::base::text::{clip, one_line};

/// Each try may read to the end of the text, so their number is limited.
const MAX_OBJECTS_TRIED: usize = 200;

/// The text after a reasoning model's `<think>` block; nothing if that block never ends.
pub fn without_thoughts(text: &str) -> &str {
    match text.rsplit_once("</think>") {
        Some((_, after)) => after.trim(),
        None if text.trim_start().starts_with("<think>") => "",
        None => text.trim(),
    }
}

/// The first JSON object of the wanted shape, whatever fences or prose surround it.
pub fn json<T: DeserializeOwned>(text: &str) -> Result<T> {
    let candidates = text
        .match_indices('{')
        .map(|(start, _)| &text[start..])
        .filter(|candidate| candidate[1..].trim_start().starts_with('"'));
    for candidate in candidates.take(MAX_OBJECTS_TRIED) {
        // Unlike `from_str`, this accepts more text after the object.
        let mut values = serde_json::Deserializer::from_str(candidate).into_iter();
        if let Some(Ok(object)) = values.next() {
            return Ok(object);
        }
    }
    let opening = clip(&one_line(text), 200);
    bail!("the model's reply cannot be read: \"{opening}\"")
}
