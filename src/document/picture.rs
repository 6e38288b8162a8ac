//! Pictures. wikic reads no text in them, but an agent can look at one, and cite it.

use anyhow::Result;

use super::{Draft, Input};
use crate::base::Digest;

pub const EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "gif", "webp", "heic", "tif", "tiff"];

pub fn has_signature(bytes: &[u8], _extension: &str) -> bool {
    let kind = infer::get(bytes).filter(|kind| kind.matcher_type() == infer::MatcherType::Image);
    // Text can start with a short signature by chance: a GIF's is `GIF`.
    kind.is_some_and(|kind| EXTENSIONS.contains(&kind.extension()))
        && !super::starts_as_utf8_text(bytes)
}

pub fn read(input: &Input) -> Result<Draft> {
    // With its hash, another picture is other evidence.
    let hash = Digest::of(input.bytes).short(8);
    let text = format!(
        "A picture ({hash}). Open the file to look at it, and cite it by its path alone, with no quote."
    );
    Ok(Draft {
        is_picture: true,
        ..Draft::from_markdown(text)
    })
}
