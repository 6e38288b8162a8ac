//! One file a rule. A new one is a file here and a line below.

mod broken_anchor;
mod broken_link;
mod conflict_marker;
mod conflicted_copy;
mod contradiction;
mod doc_drift;
mod duplicate;
mod edited_evidence;
mod invalid_frontmatter;
mod long_schema;
mod missing_description;
mod missing_type;
mod openwiki_claim;
mod orphan;
mod out_of_date;
mod oversized_page;
mod possible_contradiction;
mod retired_page;
mod schema;
mod stale_citation;
mod stale_diagram;
mod thin_page;
mod unchecked_citation;
mod uncited_section;
mod undefined_footnote;
mod unreadable;

use super::Rule;
use crate::base::text::clip;

pub const DOC_DRIFT: &str = doc_drift::RULE.name;

pub const RULES: &[Rule] = &[
    stale_citation::RULE,
    stale_diagram::RULE,
    doc_drift::RULE,
    edited_evidence::RULE,
    unchecked_citation::RULE,
    undefined_footnote::RULE,
    uncited_section::RULE,
    broken_link::RULE,
    broken_anchor::RULE,
    invalid_frontmatter::RULE,
    missing_type::RULE,
    schema::RULE,
    out_of_date::RULE,
    conflict_marker::RULE,
    conflicted_copy::RULE,
    orphan::RULE,
    duplicate::RULE,
    thin_page::RULE,
    oversized_page::RULE,
    missing_description::RULE,
    long_schema::RULE,
    contradiction::RULE,
    possible_contradiction::RULE,
    retired_page::RULE,
    unreadable::RULE,
    openwiki_claim::RULE,
];

/// The rules whose findings on a page no edit to another page can change.
pub const OF_ONE_PAGE: &[&str] = &[
    stale_diagram::RULE.name,
    undefined_footnote::RULE.name,
    uncited_section::RULE.name,
    missing_type::RULE.name,
    conflict_marker::RULE.name,
    thin_page::RULE.name,
    oversized_page::RULE.name,
    missing_description::RULE.name,
];

/// The start of a statement in quotes, by which a reader finds it on its page.
fn quoted(statement: &str) -> String {
    format!("\"{}\"", clip(statement, 80))
}
