//! TypeScript, where it differs from JavaScript.

use super::javascript;
use crate::code::Language;
use crate::code::spec::Spec;

pub const SPEC: Spec = Spec {
    name: "TypeScript",
    extensions: &["ts", "mts", "cts"],
    family: Some(Language::JavaScript),
    grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    ..javascript::SPEC
};

/// TSX needs a grammar of its own, because `<T>x` is a cast in TypeScript and a tag here.
pub const TSX: Spec = Spec {
    extensions: &["tsx"],
    grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
    ..SPEC
};
