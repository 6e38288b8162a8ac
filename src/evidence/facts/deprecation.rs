//! Whether evidence is deprecated, which comments say as often as attributes do.

use std::sync::LazyLock;

use regex::Regex;

use super::Collector;
use crate::base::text::pattern;
use crate::code::Definition;
use crate::evidence::extract::Subject;
use crate::evidence::version::FileVersion;

/// Words that declare something deprecated, however their lines are wrapped. "Replaces the deprecated `f`" does not.
static DEPRECATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?m)^\W*(?:Deprecated|Obsolete)\b|[.!:] Deprecated\b|DEPRECATED",
        r"|(?i:[@\\]deprecated\b|\bdeprecated::?(?:\s|$)|[(\[]deprecated[()\]])",
        r"|\b(?:is|are|been)[\s/*#]+(?:now[\s/*#]+)?(?:deprecated|obsolete)\b",
    ))
});

pub(super) fn declares_deprecation(text: &str) -> bool {
    // Few texts have either word, and compiling the pattern would slow a hook.
    let lowered = text.to_lowercase();
    (lowered.contains("deprecated") || lowered.contains("obsolete")) && DEPRECATION.is_match(text)
}

impl FileVersion {
    /// Reads what is written above a definition, in its header, and at the start of its body.
    fn is_deprecated(&self, definition: &Definition) -> bool {
        let Some(structure) = self.structure() else {
            return false;
        };
        let span = &definition.span;
        let tokens = &structure.tokens;
        let end_of_code_before = |offset: usize| {
            let mut earlier = tokens[..tokens.partition_point(|it| it.at < offset)].iter();
            let last = earlier.rfind(|it| it.whole.end <= offset);
            last.map_or(0, |it| it.whole.end)
        };
        let line_end = |offset: usize| {
            let rest = self.text.get(offset..).unwrap_or_default();
            offset + rest.find('\n').unwrap_or(rest.len())
        };
        // A comment after the code above belongs to that, if this starts on a later line.
        let above = end_of_code_before(span.start);
        let start = if above > 0 && line_end(above) < span.start {
            line_end(above)
        } else {
            above
        };

        let next_token = |offset: usize| {
            let next = tokens.get(tokens.partition_point(|it| it.at <= offset));
            next.map_or(self.text.len(), |it| it.at)
        };
        let end = if definition.body_start >= span.end {
            line_end(span.end).min(next_token(span.end))
        } else if definition.kind.is_callable() {
            next_token(definition.body_start).min(span.end)
        } else {
            end_of_code_before(definition.body_start)
        };
        let docstring = structure
            .prose
            .binary_search_by_key(&definition.body_start, |it| it.start);
        let places = std::iter::once(start..end)
            .chain(docstring.map(|index| structure.prose[index].clone()));
        definition.is_deprecated()
            || places
                .filter_map(|place| self.text.get(place))
                .any(declares_deprecation)
    }
}

impl Collector<'_, '_> {
    /// That of the evidence, of what encloses it, of its type, of its prototype or of its file.
    pub(super) fn read_deprecation(&mut self) {
        let mut definitions = self.cited_definitions();
        if let Some(owner) = definitions.first().map(|it| it.owner()) {
            definitions.extend(self.definitions_where(|it| it.qualified == owner));
        }
        definitions.extend(self.enclosing());
        if matches!(self.evidence.subject, Subject::File) {
            definitions = self.definitions_where(|it| it.parent.is_none() && it.doc.is_some());
        }
        let mut symbols: Vec<_> = definitions
            .into_iter()
            .map(|it| (self.source, it))
            .collect();
        symbols.extend(self.prototypes());

        let mut names = Vec::new();
        let doc = self.source.outline().and_then(|it| it.doc.as_deref());
        if doc.is_some_and(declares_deprecation) {
            names.push("its file");
        }
        for (source, definition) in symbols {
            let version = self.context.version(source);
            if version.is_some_and(|version| version.is_deprecated(definition)) {
                names.push(definition.name());
            }
        }
        names.sort_unstable();
        names.dedup();
        self.add_deprecation(&names);
    }

    pub(super) fn add_deprecation(&mut self, names: &[&str]) {
        let reason = match names {
            [] => "it is no longer deprecated".to_owned(),
            [name] => format!("{name} is now deprecated"),
            _ => format!("{} are now deprecated", names.join(" and ")),
        };
        self.add_place("deprecation", names, reason);
    }
}
