//! Reads what a model wrote, through the wrapping that models add.

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

use crate::base::text::{clip, one_line};

pub fn without_thoughts(text: &str) -> &str {
    match text.rsplit_once("</think>") {
        Some((_, after)) => after.trim(),
        None if text.trim_start().starts_with("<think>") => "",
        None => text.trim(),
    }
}

/// The first JSON object of the wanted shape, whatever fences or prose surround it.
pub fn json<T: DeserializeOwned>(text: &str) -> Result<T> {
    let mut objects = text
        .match_indices('{')
        .filter(|(at, _)| text[at + 1..].trim_start().starts_with('"'))
        .take(200)
        .filter_map(|(at, _)| {
            serde_json::Deserializer::from_str(&text[at..])
                .into_iter()
                .next()?
                .ok()
        });
    objects.next().with_context(|| {
        format!(
            "the model's reply cannot be read: \"{}\"",
            clip(&one_line(text), 200)
        )
    })
}
