//! The entries of a YAML, TOML or JSON file, by their dotted keys: `services.web.ports.0`.
//!
//! Saved citations hold the digests of values, so what goes into them must never change.

mod json;
mod places;
mod toml;
mod yaml;

use std::ops::Range;

use rustc_hash::FxHashSet;

pub use self::places::PlacedEntry;
use crate::base::Digest;

/// The key by which a YAML table takes in the entries of others.
const MERGE_KEY: &str = "<<";

#[derive(Clone, Copy)]
pub enum Format {
    Json,
    Toml,
    Yaml,
}

impl Format {
    pub fn of_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "json" | "jsonc" | "json5" => Some(Self::Json),
            "toml" => Some(Self::Toml),
            "yaml" | "yml" => Some(Self::Yaml),
            _ => None,
        }
    }
}

/// An index into `Keys::values`. An alias shares the value that it names, so no file can expand.
type ValueId = usize;

#[derive(Default)]
pub struct Keys {
    values: Vec<Value>,
    /// Only YAML has several.
    documents: Vec<ValueId>,
}

struct Value {
    digest: Digest,
    span: Range<usize>,
    /// Those of a table, or the items of a list.
    entries: Vec<Entry>,
    is_list: bool,
}

pub struct Entry {
    /// For an item of a list, its number from 0.
    key: String,
    /// The key and its value.
    pub span: Range<usize>,
    value: ValueId,
}

impl Keys {
    /// The error says what is wrong with the text, on one line.
    pub fn parse(format: Format, text: &str) -> Result<Self, String> {
        let mut keys = Self::default();
        match format {
            Format::Json => json::read(text, &mut keys)?,
            Format::Toml => toml::read(text, &mut keys)?,
            Format::Yaml => yaml::read(text, &mut keys)?,
        }
        Ok(keys)
    }

    /// The entries with this dotted key, in the order of the text. A key may hold dots of its own.
    pub fn find(&self, dotted: &str) -> Vec<&Entry> {
        let mut found = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending: Vec<(ValueId, &str)> =
            self.documents.iter().map(|&id| (id, dotted)).collect();
        while let Some((id, wanted)) = pending.pop() {
            if !seen.insert((id, wanted.len())) {
                continue;
            }
            let mut is_own = false;
            for entry in &self.values[id].entries {
                let Some(rest) = wanted.strip_prefix(entry.key.as_str()) else {
                    continue;
                };
                if rest.is_empty() {
                    found.push(entry);
                    is_own = true;
                } else if let Some(inner) = rest.strip_prefix('.') {
                    pending.push((entry.value, inner));
                    is_own = true;
                }
            }
            if !is_own {
                pending.extend(self.merged_into(id).into_iter().map(|id| (id, wanted)));
            }
        }
        found.sort_by_key(|entry| entry.span.start);
        found
    }

    fn merged_into(&self, table: ValueId) -> Vec<ValueId> {
        let entries = &self.values[table].entries;
        let Some(merge) = entries.iter().find(|entry| entry.key == MERGE_KEY) else {
            return Vec::new();
        };
        let merged = &self.values[merge.value];
        if merged.is_list {
            merged.entries.iter().map(|item| item.value).collect()
        } else {
            vec![merge.value]
        }
    }

    /// Every entry with its dotted key, outer ones first. What an alias names is listed only once.
    pub fn all(&self) -> Vec<(String, &Entry)> {
        let mut all: Vec<(String, &Entry)> = Vec::new();
        for &id in &self.documents {
            let entries = self.values[id].entries.iter();
            all.extend(entries.map(|entry| (entry.key.clone(), entry)));
        }
        let mut next = 0;
        while let Some((dotted, entry)) = all.get(next).cloned() {
            next += 1;
            if !self.is_alias(entry) {
                let entries = self.values[entry.value].entries.iter();
                all.extend(entries.map(|inner| (format!("{dotted}.{}", inner.key), inner)));
            }
        }
        all
    }

    /// A hash of the entry's value. Quotes, layout, comments and the order of keys are no part of it.
    pub fn digest(&self, entry: &Entry) -> Digest {
        self.values[entry.value].digest
    }

    /// Where the values stand that the entry takes in through aliases.
    pub fn aliased_spans(&self, entry: &Entry) -> Vec<Range<usize>> {
        let mut spans = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![entry];
        while let Some(inner) = pending.pop() {
            if !seen.insert(inner.value) {
                continue;
            }
            let value = &self.values[inner.value];
            if self.is_alias(inner) && value.span.start < entry.span.start {
                spans.push(value.span.clone());
            }
            pending.extend(&value.entries);
        }
        spans.sort_by_key(|span| span.start);
        spans
    }

    fn is_alias(&self, entry: &Entry) -> bool {
        self.values[entry.value].span.start < entry.span.start
    }

    fn add_string(&mut self, text: &str, span: Range<usize>) -> ValueId {
        self.add(Digest::of_parts(["string", text]), span, Vec::new(), false)
    }

    /// A number, a truth value, a date or null.
    fn add_literal(&mut self, text: &str, span: Range<usize>) -> ValueId {
        self.add(Digest::of_parts(["literal", text]), span, Vec::new(), false)
    }

    fn add_table(&mut self, entries: Vec<Entry>, span: Range<usize>) -> ValueId {
        let mut sorted: Vec<&Entry> = entries.iter().collect();
        sorted.sort_by(|left, right| left.key.cmp(&right.key));
        let mut parts = vec![Digest::of("table")];
        for entry in sorted {
            parts.extend([Digest::of(&entry.key), self.digest(entry)]);
        }
        self.add(Digest::of_parts(parts), span, entries, false)
    }

    fn add_list(&mut self, items: Vec<(ValueId, Range<usize>)>, span: Range<usize>) -> ValueId {
        let mut parts = vec![Digest::of("list")];
        let mut entries = Vec::new();
        for (number, (value, span)) in items.into_iter().enumerate() {
            parts.push(self.values[value].digest);
            let key = number.to_string();
            entries.push(Entry { key, span, value });
        }
        self.add(Digest::of_parts(parts), span, entries, true)
    }

    /// Widens `span` to the entries: of a TOML table or a YAML block, parsers give only the start.
    fn add(
        &mut self,
        digest: Digest,
        mut span: Range<usize>,
        entries: Vec<Entry>,
        is_list: bool,
    ) -> ValueId {
        for entry in &entries {
            span = hull(&span, &entry.span);
        }
        self.values.push(Value {
            digest,
            span,
            entries,
            is_list,
        });
        self.values.len() - 1
    }

    /// A value, with where it stands.
    fn placed(&self, id: ValueId) -> (ValueId, Range<usize>) {
        (id, self.values[id].span.clone())
    }
}

fn hull(left: &Range<usize>, right: &Range<usize>) -> Range<usize> {
    left.start.min(right.start)..left.end.max(right.end)
}
