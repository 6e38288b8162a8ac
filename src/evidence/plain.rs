//! The plain hash of evidence, which harmless edits leave as it is. Evidence is the same if either this or the
//! hash of its tokens is.
//!
//! Saved records hold these hashes, so what goes into them must never change.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use smol_str::SmolStr;

use super::extract::{Evidence, Subject, hash, hash_tokens, span_contains};
use super::normalize::{NormalizedText, Strictness};
use super::version::FileVersion;
use crate::base::Digest;
use crate::base::text::pattern;
use crate::code::{Definition, Kind, PlainToken, Token};

static BULLET: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^[ \t>]*(?:[-*+•]|\d{1,3}[.)])[ \t]+"));
static EMPHASIS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\B\*{1,3}([^\s*][^*]*)\*{1,3}\B|\b_{1,3}([^\s_][^_]*)_{1,3}\b"));
/// A word in quotes that means the same without them, if it is no truth value.
static QUOTED_WORD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#""([A-Za-z][\w./-]*)"|'([A-Za-z][\w./-]*)'"#));
static SPACED_SIGN: LazyLock<Regex> = LazyLock::new(|| pattern(r"\s*=\s*"));
const TRUTH_VALUES: [&str; 7] = ["false", "no", "null", "off", "on", "true", "yes"];

impl FileVersion {
    /// `None` for evidence that has no such form.
    pub fn plain_hash(&self, evidence: &Evidence) -> Option<String> {
        let plain = match &evidence.subject {
            Subject::Other => return None,
            Subject::Entry => None,
            Subject::File => self.plain_file(),
            Subject::Symbol(qualified) => self.plain_symbol(qualified),
            Subject::Signature(qualified) => self.plain_signature(qualified),
            Subject::Lines => self.plain_lines(self.span_of_lines(evidence.lines)),
            // Whoever quotes an attribute for a linter means it to count.
            Subject::Code { span, quoted } if !self.touches_idle_attribute(quoted) => {
                self.plain_fragment(&self.tokens_in(span.clone()))
            }
            Subject::Code { .. } => None,
            Subject::Text { span, quoted } => self.plain_text(span, quoted),
        };
        Some(plain.unwrap_or_else(|| evidence.hash.clone()))
    }

    /// A hash of tokens, without what they say only for a checker of types.
    pub fn loose_hash(&self, tokens: &[&Token]) -> String {
        match self.language {
            Some(language) => hash((language.evidence_rules().loose_texts)(tokens)),
            None => hash_tokens(tokens.iter().copied()),
        }
    }

    /// The plain form of [`Evidence::hints_hash`].
    pub fn plain_hints(&self, evidence: &Evidence) -> Option<String> {
        let plain = (self.language?.evidence_rules().plain_hints)(&evidence.hints);
        Some(Digest::of_parts(plain).short(6))
    }

    fn plain_file(&self) -> Option<String> {
        let whole = 0..self.text.len();
        if self.whole_structure().is_some() {
            // The order of decorated functions may be that of routes, and those in a function are its statements.
            let mut functions: Vec<&Definition> = self.definitions().iter().collect();
            functions.retain(|it| it.kind.is_callable());
            let mut functions = outermost(functions);
            functions.retain(|it| it.attributes.is_empty() && it.kind != Kind::Macro);
            let mut parts = self.plain_outside(whole, &functions);
            parts.extend(self.plain_members(functions, |it| it.span.clone()));
            return Some(hash(parts.iter().map(SmolStr::as_str)));
        }
        match self.keys() {
            Some(Ok(keys)) => Some(hash([keys.whole_digest()])),
            _ => self.is_prose.then(|| plain_words(&self.text)),
        }
    }

    /// Like the hash of its tokens, this leaves out the name.
    pub fn plain_symbol(&self, qualified: &str) -> Option<String> {
        self.structure()?;
        let definitions = self.definitions_named(qualified);
        let main = Definition::main(&definitions)?;
        let mut parts = Vec::new();
        if main.kind.holds_members() {
            let members = self.movable_members(&definitions, main);
            for definition in &definitions {
                parts.extend(self.plain_outside(definition.span.clone(), &members));
            }
            parts.retain(|text| text != "," && text != ";");
            parts.extend(
                self.plain_members(members, |member| match member.kind.is_callable() {
                    true => member.span.start..member.body_start,
                    false => member.span.clone(),
                }),
            );
        } else {
            for definition in &definitions {
                parts.extend(self.plain_texts(self.span_with_context(definition)));
            }
        }
        let texts = parts.iter().map(SmolStr::as_str);
        Some(hash(
            texts.map(|text| if text == main.name() { "" } else { text }),
        ))
    }

    fn plain_signature(&self, qualified: &str) -> Option<String> {
        self.structure()?;
        let definitions = self.definitions_named(qualified);
        let are_functions = definitions.iter().all(|it| it.kind.is_callable());
        let signatures = definitions.iter().map(|it| it.span.start..it.body_start);
        are_functions.then(|| self.plain_spans(signatures))
    }

    /// The members of a type whose order does not matter, in the order of the text.
    fn movable_members(&self, blocks: &[&Definition], main: &Definition) -> Vec<&Definition> {
        let header = self.text.get(main.span.start..main.body_start);
        let has_ordered_fields = self.language.is_none_or(|language| {
            (language.evidence_rules().has_ordered_fields)(header.unwrap_or_default())
        });
        let enums = self.structure().map_or(&[][..], |it| &it.syntax.enums);
        let is_movable = |member: &&Definition| {
            let is_owned = member.owner() == main.qualified;
            if member.kind.is_callable() {
                let is_inside = blocks
                    .iter()
                    .any(|it| span_contains(&it.span, &member.span));
                return is_inside || (is_owned && !member.is_dynamic_property);
            }
            let is_field = matches!(member.kind, Kind::Field | Kind::Constant);
            is_field
                && is_owned
                && !has_ordered_fields
                && !enums.iter().any(|body| body.contains(&member.span.start))
        };
        outermost(self.definitions().iter().filter(is_movable).collect())
    }

    /// The plain tokens of `span` that belong to none of `members`, which are in order and apart.
    fn plain_outside(&self, span: Range<usize>, members: &[&Definition]) -> Vec<SmolStr> {
        let is_outside = |token: &PlainToken| {
            let next = members.partition_point(|it| it.span.end <= token.whole.start);
            members
                .get(next)
                .is_none_or(|it| !span_contains(&it.span, &token.whole))
        };
        let tokens = self.plain_tokens(span).into_iter();
        tokens.filter(is_outside).map(|token| token.text).collect()
    }

    /// The plain tokens of a part of each member, sorted by name, each with the directives that it stands under.
    fn plain_members(
        &self,
        members: Vec<&Definition>,
        part: impl Fn(&Definition) -> Range<usize>,
    ) -> Vec<SmolStr> {
        let plain_member = |member: &Definition| {
            let mut texts: Vec<SmolStr> = member.owner().split('.').map(SmolStr::from).collect();
            let directives = self.directives_over(&member.span);
            texts.extend(directives.map(|directive| SmolStr::from(directive.text.as_str())));
            texts.extend(self.plain_texts(part(member)));
            texts
        };
        let mut plain: Vec<_> = members
            .into_iter()
            .map(|it| (it.name(), plain_member(it)))
            .collect();
        plain.sort();
        plain.into_iter().flat_map(|(_, texts)| texts).collect()
    }

    fn plain_lines(&self, span: Range<usize>) -> Option<String> {
        let Some(structure) = self.whole_structure() else {
            return match self.is_prose {
                true => Some(plain_words(&self.text[span])),
                false => self.plain_text(&span, &span),
            };
        };
        let first = structure.tokens.partition_point(|it| it.at < span.start);
        let end = structure.tokens.partition_point(|it| it.at < span.end);
        if self.touches_idle_attribute(&span) {
            return None;
        }
        self.plain_fragment(&Vec::from_iter(structure.tokens.get(first..end)?))
    }

    /// Of the sentence or the line of settings in `span`.
    fn plain_text(&self, span: &Range<usize>, quoted: &Range<usize>) -> Option<String> {
        let text = &self.text[span.clone()];
        if self.is_prose {
            let sentence = NormalizedText::of(&without_style(text), Strictness::Exact);
            return Some(hash([sentence.into_text()]));
        }
        if self.language.is_some() {
            return None;
        }
        let mut leaves: Vec<_> = self.entries_starting_in(span).iter().collect();
        leaves.retain(|entry| entry.is_leaf);
        let is_quoted = |it: &Range<usize>| it.start < quoted.end && quoted.start < it.end;
        // A quote of a comment, or of one line in a long value, is text like any other.
        if leaves.iter().any(|leaf| is_quoted(&leaf.span))
            && leaves.iter().all(|leaf| leaf.span.end <= span.end + 1)
        {
            let values = leaves
                .iter()
                .map(|it| format!("{} {}", it.path, it.digest.short(16)));
            return Some(hash(values));
        }
        Some(hash(text.lines().map(plain_setting)))
    }

    /// A hash of the plain form of these definitions, statements or values.
    pub fn plain_spans(&self, spans: impl IntoIterator<Item = Range<usize>>) -> String {
        let texts: Vec<SmolStr> = spans
            .into_iter()
            .flat_map(|span| self.plain_texts(span))
            .collect();
        hash(texts.iter().map(SmolStr::as_str))
    }

    /// `None` if nothing is left of the tokens.
    pub fn plain_fragment(&self, tokens: &[&Token]) -> Option<String> {
        let plain = self.structure()?.plain_fragment(&self.text, tokens);
        (!plain.is_empty()).then(|| hash(plain.iter().map(|token| token.text.as_str())))
    }

    /// The plain form of [`Self::value_hash`].
    pub fn plain_value(&self, definitions: &[&Definition]) -> String {
        let mut texts = Vec::new();
        for definition in definitions {
            let tokens = self.plain_texts(self.span_with_context(definition));
            let start = match tokens.iter().position(|text| text == "=") {
                Some(equals_sign) if definition.kind != Kind::Macro => equals_sign,
                _ => 0,
            };
            texts.extend(tokens.into_iter().skip(start));
        }
        hash(texts.iter().map(SmolStr::as_str))
    }

    fn plain_tokens(&self, span: Range<usize>) -> Vec<PlainToken> {
        let structure = self.structure();
        structure.map_or_else(Vec::new, |structure| structure.plain(&self.text, span))
    }

    fn plain_texts(&self, span: Range<usize>) -> Vec<SmolStr> {
        let tokens = self.plain_tokens(span).into_iter();
        tokens.map(|token| token.text).collect()
    }

    /// The tokens in `span`, without the attributes for linters.
    pub fn acting_tokens(&self, span: &Range<usize>) -> Vec<&Token> {
        let mut tokens = self.tokens_in(span.clone());
        tokens.retain(|token| !self.touches_idle_attribute(&(token.at..token.at + 1)));
        tokens
    }

    fn touches_idle_attribute(&self, cited: &Range<usize>) -> bool {
        let attributes = self
            .structure()
            .map_or(&[][..], |it| &it.syntax.idle_attributes);
        let next = attributes.partition_point(|it| it.end <= cited.start);
        !cited.is_empty() && attributes.get(next).is_some_and(|it| it.start < cited.end)
    }
}

/// Of definitions in the order of the text, those that stand in none of the others.
fn outermost(mut definitions: Vec<&Definition>) -> Vec<&Definition> {
    definitions.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    definitions
}

/// Prose without its bullets, the numbers of its items, and emphasis.
pub fn without_style(prose: &str) -> String {
    EMPHASIS
        .replace_all(&BULLET.replace_all(prose, ""), "$1$2")
        .into_owned()
}

fn plain_words(prose: &str) -> String {
    hash(without_style(prose).split_whitespace())
}

/// A line of settings without optional quotes and spaces.
pub fn plain_setting(line: &str) -> String {
    let unquoted = QUOTED_WORD.replace_all(line, |found: &regex::Captures| {
        let word = found[0].trim_matches(['"', '\'']);
        match TRUTH_VALUES.contains(&word.to_lowercase().as_str()) {
            true => format!("\"{word}\""),
            false => word.to_owned(),
        }
    });
    let spaced = SPACED_SIGN.replace(&unquoted, "=");
    let words: Vec<&str> = spaced.split_whitespace().collect();
    words.join(" ").trim_end_matches(',').to_owned()
}
