//! A linear model: named features, and the weights that `benches/fit.py` gave them.

use std::sync::LazyLock;

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::Deserialize;

/// A test makes sure that the file parses.
static FITTED: LazyLock<Weights> =
    LazyLock::new(|| Weights::parse(include_str!("weights.toml")).unwrap_or_default());

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Weights {
    pub(super) files: Model,
    pub(super) passages: Model,
    pub(super) confidence: Model,
    #[serde(default = "weights_of_meaning")]
    pub(super) meaning: Model,
}

/// These need a model, so they are not fitted with the others: `benches/meaning.py` compares them.
fn weights_of_meaning() -> Model {
    let weights = [
        ("meaning", 10.0),
        ("meaning_again", 6.0),
        ("meaning_of_passage", 4.0),
    ];
    let weights = weights.map(|(name, weight)| (name.to_owned(), [weight; 2]));
    Model(weights.into_iter().collect())
}

/// Each feature's weight for a short question, and for a long report. One that is missing counts for nothing.
#[derive(Clone, Default, Deserialize)]
pub(super) struct Model(FxHashMap<String, [f64; 2]>);

/// A sum that remembers what it is made of.
#[derive(Clone, Default)]
pub struct Score {
    pub total: f64,
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy)]
pub struct Part {
    pub feature: &'static str,
    pub value: f64,
    pub weight: f64,
}

impl Weights {
    pub fn fitted() -> &'static Self {
        &FITTED
    }

    pub fn parse(text: &str) -> Result<Self> {
        Ok(toml::from_str(text)?)
    }
}

impl Model {
    /// Adds features to a score. `length` is that of the question, from 0 to 1.
    pub fn add(
        &self,
        score: &mut Score,
        length: f64,
        features: impl IntoIterator<Item = (&'static str, f64)>,
    ) {
        let features = features.into_iter();
        score.parts.reserve(features.size_hint().0);
        for (feature, value) in features {
            if value == 0.0 || !value.is_finite() {
                continue;
            }
            let [short, long] = self.0.get(feature).copied().unwrap_or_default();
            let weight = short + length * (long - short);
            score.total += weight * value;
            score.parts.push(Part {
                feature,
                value,
                weight,
            });
        }
    }
}

impl Score {
    /// The score as log-odds.
    pub fn probability(&self) -> f64 {
        1.0 / (1.0 + (-self.total).exp())
    }
}

/// 1 or 0, as the value of a feature.
pub(super) fn flag(is_set: bool) -> f64 {
    f64::from(u8::from(is_set))
}

/// The largest of some values that are not negative; 0 if there are none.
pub(super) fn max(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, f64::max)
}

/// `part / whole`, or 0 if there is no whole.
pub(super) fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fitted_weights_parse() {
        let weights = Weights::parse(include_str!("weights.toml")).unwrap();
        assert!(
            weights.files.0.len() > 5
                && weights.passages.0.len() > 5
                && weights.confidence.0.len() > 2
        );
    }
}
