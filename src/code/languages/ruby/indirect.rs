//! The methods that Rails and its job queues call for the code that names them.

use crate::code::spec::{IndirectCall, Site, field_text};

/// As in `before_action`, `after_commit` and `prepend_around_action`.
const CALLBACK_PREFIXES: &[&str] = &["after_", "around_", "before_"];
/// Their options name methods too, as those of a callback do.
const CONDITIONAL_MACROS: &[&str] = &["rescue_from", "validates"];
const METHOD_OPTIONS: &[&str] = &["if", "unless", "with"];
/// Of Active Job and Sidekiq.
const JOB_STARTERS: &[&str] = &[
    "perform_async",
    "perform_at",
    "perform_bulk",
    "perform_in",
    "perform_inline",
    "perform_later",
    "perform_now",
];

pub fn read<'t>(leaf: &Site<'_, 't>) -> Option<IndirectCall<'t>> {
    let written = leaf.text_of(leaf.node);
    if written.starts_with(':') && leaf.node.kind() == "simple_symbol" {
        let name = leaf.node.start_byte() + 1..leaf.node.end_byte();
        return names_a_method(leaf)?.then_some(IndirectCall::Named(name));
    }
    if !JOB_STARTERS.contains(&written) {
        return None;
    }
    let call = leaf.parent()?;
    if call.child_by_field_name("method") != Some(leaf.node) {
        return None;
    }
    let mut job = call.child_by_field_name("receiver")?;
    // `Job.set(wait: 1.hour).perform_later`.
    if field_text(job, "method", leaf.text) == Some("set") {
        job = job.child_by_field_name("receiver")?;
    }
    Some(IndirectCall::Member(job, "perform"))
}

/// Whether a symbol is a callback or a condition. Those of `only:` and `on:` are neither.
fn names_a_method(symbol: &Site) -> Option<bool> {
    let mut level = usize::from(symbol.parent_kind() == "array");
    let mut option = None;
    if symbol.kind_up(level) == "pair" {
        let key = symbol.up(level)?.child_by_field_name("key")?;
        if key == symbol.node {
            return None;
        }
        option = Some(symbol.text_of(key).trim_start_matches(':'));
        level += 1;
    }
    let call = symbol.up(level + 1)?;
    if symbol.kind_up(level) != "argument_list" || call.child_by_field_name("receiver").is_some() {
        return None;
    }
    let word = field_text(call, "method", symbol.text)?;
    let word = word
        .trim_start_matches("prepend_")
        .trim_start_matches("append_");
    let is_callback = word == "validate" || CALLBACK_PREFIXES.iter().any(|it| word.starts_with(it));
    Some(match option {
        Some(option) => {
            let takes_options =
                is_callback || CONDITIONAL_MACROS.iter().any(|it| word.starts_with(it));
            takes_options && METHOD_OPTIONS.contains(&option)
        }
        None => is_callback,
    })
}
