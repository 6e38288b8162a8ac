//! Reads what a model wrote, through the wrapping that models add.

use anyhow::{Result, bail};
use serde::de::DeserializeOwned;

use crate::base::text::{clip, one_line};

/// Each try may read to the end of the text, so their number is limited.
const MAX_OBJECTS_TRIED: usize = 200;

/// The text after a reasoning model's thoughts; nothing if they never end. Some chat templates open
/// the block themselves, so that the reply has only its end.
pub fn without_thoughts(text: &str) -> &str {
    const OPEN: &str = "<think>";
    const CLOSE: &str = "</think>";
    let text = text.trim();
    let is_opened = text.starts_with(OPEN);
    for (start, _) in text.match_indices(CLOSE) {
        let (before, after) = (&text[..start], &text[start + CLOSE.len()..]);
        let is_end = if is_opened {
            !(before.ends_with('`') && after.starts_with('`'))
        } else {
            let is_in_fence = before.matches("```").count() % 2 == 1;
            let is_alone = (before.is_empty() || before.ends_with('\n'))
                && (after.is_empty() || after.starts_with(['\r', '\n']));
            is_alone && !is_in_fence
        };
        if is_end {
            return after.trim();
        }
    }
    if is_opened { "" } else { text }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_leading_thoughts_are_cut() {
        let answer = "It stops. It strips `</think>` and </think> tags:\n```\n</think>\n```";
        for thoughts in [
            "",
            "<think>hm</think>",
            "<think>Is `</think>` cut?\n</think>\n",
            "hm\n</think>\n\n",
        ] {
            assert_eq!(without_thoughts(&format!("{thoughts}{answer}")), answer);
        }
        assert_eq!(without_thoughts(" <think>never ends"), "");
    }
}
