//! The methods that code has called for it: by a symbol, as Rails' callbacks are, or by starting a job.

use crate::code::spec::{IndirectCall, Site, field_text};

/// As in `before_action`, `after_commit` and `prepend_around_action`.
const CALLBACK_PREFIXES: &[&str] = &["after_", "around_", "before_"];
/// Their options name methods too, as those of a callback do.
const CONDITIONAL_MACROS: &[&str] = &["rescue_from", "validates"];
const METHOD_OPTIONS: &[&str] = &["if", "unless", "with"];
/// Their first argument names a method of their receiver.
const SENDERS: &[&str] = &["__send__", "method", "public_send", "send", "try"];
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
        return read_symbol(leaf);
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

fn read_symbol<'t>(symbol: &Site<'_, 't>) -> Option<IndirectCall<'t>> {
    let name = symbol.node.start_byte() + 1..symbol.node.end_byte();
    // In `jobs.each(&:run)` the receiver is not written, and a symbol has no type that could be taken for its.
    if symbol.parent_kind() == "block_argument" {
        return Some(IndirectCall::NamedMember(symbol.node, name));
    }
    let call = symbol.up(1)?;
    let is_sent = field_text(call, "method", symbol.text).is_some_and(|it| SENDERS.contains(&it))
        && symbol.parent()?.named_child(0) == Some(symbol.node);
    if is_sent && let Some(receiver) = call.child_by_field_name("receiver") {
        return Some(IndirectCall::NamedMember(receiver, name));
    }
    (is_sent || is_callback(symbol)?).then_some(IndirectCall::Named(name))
}

/// Whether a symbol is a callback or a condition. Those of `only:` and `on:` are neither.
fn is_callback(symbol: &Site) -> Option<bool> {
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
    let adds_callback =
        word == "validate" || CALLBACK_PREFIXES.iter().any(|it| word.starts_with(it));
    Some(match option {
        Some(option) => {
            let takes_options =
                adds_callback || CONDITIONAL_MACROS.iter().any(|it| word.starts_with(it));
            takes_options && METHOD_OPTIONS.contains(&option)
        }
        None => adds_callback,
    })
}
