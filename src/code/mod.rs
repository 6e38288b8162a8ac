//! Source code: what a file defines, uses and imports, by each language's own rules.

mod comments;
mod evidence_rules;
mod highlight;
mod interface;
mod languages;
mod lookups;
mod outline;
mod parser;
mod quirk;
mod resolver;
pub mod routes;
mod spec;
mod structure;
#[cfg(test)]
mod tests;
mod type_rules;
mod types;
mod walk;

pub use comments::{comment_words, doc_summary, is_licence};
pub use evidence_rules::{Directive, EvidenceRules, Mode};
pub use highlight::Style;
pub use languages::lexical;
pub use languages::shared::{
    ends_function, ends_loop_round, is_building_word, is_loading_word, is_static,
    starts_loop_or_switch,
};
pub use languages::{Language, Parameters};
pub use lookups::{Answers, Lookups};
pub use outline::*;
pub use quirk::Quirk;
pub use resolver::{
    DefinitionId, File as ResolverFile, Meaning, Named, Resolver, Session, Uses, common_prefix_len,
};
pub use spec::names;
pub use structure::{Assignment, PlainToken, Setting, SettingKind, Structure, Token};
pub use types::{ExpressionId, Types};
