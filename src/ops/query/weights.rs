//! The weights by which a query ranks.

use std::borrow::Cow;

use anyhow::{Context, Result};

use crate::retrieval::ranking::Weights;

/// Cross-validation tries other weights than the fitted ones, through `WIKIC_WEIGHTS`.
pub fn chosen() -> Result<Cow<'static, Weights>> {
    let Ok(text) = std::env::var("WIKIC_WEIGHTS") else {
        return Ok(Cow::Borrowed(Weights::fitted()));
    };
    let weights = Weights::parse(&text)
        .context("WIKIC_WEIGHTS is not a text like weights.toml: correct or unset it")?;
    Ok(Cow::Owned(weights))
}
