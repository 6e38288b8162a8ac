//! Pictures. wikic reads no text in them, but an agent can look at one, and cite it.

use anyhow::Result;

use super::{Draft, Input};

pub const EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "gif", "webp", "heic", "tif", "tiff"];

pub fn has_signature(bytes: &[u8], _extension: &str) -> bool {
    let kind = infer::get(bytes).filter(|kind| kind.matcher_type() == infer::MatcherType::Image);
    // Text can start with a short signature by chance: a GIF's is `GIF`.
    kind.is_some_and(|kind| EXTENSIONS.contains(&kind.extension()))
        && !super::starts_as_utf8_text(bytes)
}

pub fn read(_input: &Input) -> Result<Draft> {
    let text =
        "A picture. Open the file to look at it, and cite it by its path alone, with no quote.";
    Ok(Draft {
        is_picture: true,
        ..Draft::from_markdown(text.to_owned())
    })
}
