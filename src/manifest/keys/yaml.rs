//! YAML, with its aliases, tags and several documents.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, Tag};

use super::{Entry, Keys, ValueId, hull};
use crate::base::Digest;
use crate::base::text::{one_line, pattern};

/// What YAML 1.1 or 1.2 reads as a number or a truth value, unless it is quoted.
static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)^(?:true|false|yes|no|on|off|[-+]?(?:\.inf|\.nan|0[xo][0-9a-f_]+|[0-9][0-9_:]*\.?[0-9_]*(?:e[-+]?[0-9]+)?|\.[0-9]+))$",
    )
});

/// A table or a list whose end is still to come.
struct Open {
    span: Range<usize>,
    anchor: usize,
    tag: Option<String>,
    /// Of a table, keys and values in turn.
    children: Vec<Child>,
}

struct Child {
    value: ValueId,
    /// For an alias this is its own place, and not that of its value.
    span: Range<usize>,
    /// What it is called if it is a key.
    name: String,
}

#[derive(Default)]
struct Reader {
    open: Vec<Open>,
    anchors: FxHashMap<usize, ValueId>,
    /// Where the last key or value ended.
    end: usize,
}

pub(super) fn read(text: &str, keys: &mut Keys) -> Result<(), String> {
    let mut reader = Reader::default();
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| one_line(&error.to_string()))?;
        let span = span.byte_range().unwrap_or_default();
        // A block of text takes in the blank lines below it.
        let written = text.get(span.clone()).unwrap_or_default().trim_end();
        reader.handle(keys, event, span.start..span.start + written.len());
    }
    Ok(())
}

impl Reader {
    fn handle(&mut self, keys: &mut Keys, event: Event, span: Range<usize>) {
        match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let is_plain = matches!(style, ScalarStyle::Plain { .. });
                // A value that is left out has no place of its own.
                let is_left_out = is_plain && (value.is_empty() || span.is_empty());
                let span = if is_left_out {
                    self.end..self.end
                } else {
                    span
                };
                let id = if is_plain && matches!(&*value, "" | "~" | "null" | "Null" | "NULL") {
                    keys.add_literal("null", span)
                } else if is_plain && LITERAL.is_match(&value) {
                    keys.add_literal(&value.to_ascii_lowercase(), span)
                } else {
                    keys.add_string(&value, span)
                };
                let tag = tag.as_deref().map(Tag::original);
                self.finish(keys, id, anchor_id, tag, value.into_owned());
            }
            Event::Alias { anchor_id, .. } => {
                let value = match self.anchors.get(&anchor_id) {
                    Some(&value) => value,
                    // It names a table or a list around it.
                    None => keys.add_literal("*", span.clone()),
                };
                let name = String::new();
                self.add_child(keys, Child { value, span, name });
            }
            Event::SequenceStart { anchor_id, tag, .. }
            | Event::MappingStart { anchor_id, tag, .. } => self.open.push(Open {
                span: span.start..span.start,
                anchor: anchor_id,
                tag: tag.as_deref().map(Tag::original),
                children: Vec::new(),
            }),
            Event::SequenceEnd { .. } => self.close(keys, span, add_list),
            Event::MappingEnd { .. } => self.close(keys, span, add_table),
            _ => {}
        }
    }

    fn close(
        &mut self,
        keys: &mut Keys,
        end: Range<usize>,
        add: fn(&mut Keys, &[Child], Range<usize>) -> ValueId,
    ) {
        let Some(mut open) = self.open.pop() else {
            return;
        };
        // Only a bracket has a place. A block is said to end where the next one starts.
        if !end.is_empty() {
            open.span.end = end.end;
        }
        let id = add(keys, &open.children, open.span);
        self.finish(keys, id, open.anchor, open.tag, String::new());
    }

    fn finish(
        &mut self,
        keys: &mut Keys,
        id: ValueId,
        anchor: usize,
        tag: Option<String>,
        name: String,
    ) {
        if let Some(tag) = tag {
            let value = &mut keys.values[id];
            value.digest = Digest::of_parts([Digest::of(tag), value.digest]);
        }
        self.anchors.insert(anchor, id);
        let (value, span) = keys.placed(id);
        self.add_child(keys, Child { value, span, name });
    }

    fn add_child(&mut self, keys: &mut Keys, child: Child) {
        self.end = child.span.end;
        match self.open.last_mut() {
            Some(parent) => parent.children.push(child),
            None => keys.documents.push(child.value),
        }
    }
}

fn add_list(keys: &mut Keys, children: &[Child], span: Range<usize>) -> ValueId {
    let items = children.iter().map(|item| (item.value, item.span.clone()));
    keys.add_list(items.collect(), span)
}

fn add_table(keys: &mut Keys, children: &[Child], span: Range<usize>) -> ValueId {
    let mut entries = Vec::new();
    for [key, value] in children.as_chunks::<2>().0 {
        // A key that is a table, as in a template's `{{ name }}`, has no name but still counts.
        let name = if key.name.is_empty() {
            keys.values[key.value].digest.short(8)
        } else {
            key.name.clone()
        };
        entries.push(Entry {
            key: name,
            span: hull(&key.span, &value.span),
            value: value.value,
        });
    }
    keys.add_table(entries, span)
}
