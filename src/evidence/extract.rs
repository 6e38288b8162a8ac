//! From one file's text to the evidence that a target names in it.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use smol_str::SmolStr;

use super::locals::{self, Local};
use super::passage::{Reduced, Strictness, lines_around, sentences_around};
use crate::base::text::LineIndex;
use crate::base::{Digest, Lines};
use crate::code::{Definition, Kind, Language, Outline, Quirk, Structure, Token};

/// One version of one file.
pub struct Version {
    pub text: Arc<str>,
    pub outline: Option<Arc<Outline>>,
    pub language: Option<Language>,
    pub is_prose: bool,
    index: LineIndex,
    structure: OnceLock<Option<Structure>>,
    /// By their strictness.
    reduced: [OnceLock<Reduced>; 2],
}

#[derive(Clone, Debug)]
pub struct Evidence {
    pub hash: String,
    pub lines: Lines,
    /// The lines whose constants count.
    pub reading: Vec<Lines>,
    /// The statements of code that hold a quote.
    pub quoted: Option<Range<usize>>,
    /// The methods of a type, or the constants that are read, each with the hash of its body or value.
    pub parts: Vec<(String, String)>,
    pub hints: Vec<String>,
    pub only_hinted: BTreeSet<SmolStr>,
    /// Of a range of lines: how many tokens or words it has, and the hashes of those next to it.
    pub length: Option<usize>,
    pub neighbours: Option<[String; 2]>,
}

fn hash<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    Digest::of_parts(parts).short(12)
}

fn texts<'a>(tokens: impl IntoIterator<Item = &'a Token>) -> impl Iterator<Item = &'a str> {
    tokens
        .into_iter()
        .filter(|token| !token.is_hint)
        .map(|token| token.text.as_str())
}

/// The hash of a value's tokens, from its `=` on.
pub(super) fn value_of(tokens: &[&Token]) -> String {
    hash(texts(tokens.iter().copied()))
}

impl Evidence {
    pub fn new(hash: String, lines: Lines) -> Self {
        let (reading, parts, hints, only_hinted) = Default::default();
        Self {
            hash,
            lines,
            reading,
            quoted: None,
            parts,
            hints,
            only_hinted,
            length: None,
            neighbours: None,
        }
    }

    /// The constants of its own function that it reads.
    pub(super) fn locals(&self, version: &Version) -> Vec<Local> {
        self.quoted
            .as_ref()
            .map(|span| locals::read_in(version, span))
            .unwrap_or_default()
    }
}

impl Version {
    pub fn new(text: Arc<str>, code: Option<(Language, Arc<Outline>)>, is_prose: bool) -> Self {
        let (language, outline) = code.unzip();
        Self {
            index: LineIndex::new(&text),
            text,
            outline,
            language,
            is_prose,
            structure: OnceLock::new(),
            reduced: Default::default(),
        }
    }

    pub fn structure(&self) -> Option<&Structure> {
        self.structure
            .get_or_init(|| Structure::of(self.language?, &self.text))
            .as_ref()
    }

    fn tokens(&self, span: Range<usize>) -> Vec<&Token> {
        self.structure()
            .map(|structure| structure.within(span).collect())
            .unwrap_or_default()
    }

    pub fn whole(&self) -> Evidence {
        let lines = self.index.lines(&(0..self.text.len()));
        match self.structure() {
            Some(structure) => Evidence::new(hash(texts(&structure.tokens)), lines),
            None if self.is_prose => Evidence::new(hash(self.text.split_whitespace()), lines),
            None => Evidence::new(
                hash(
                    self.text
                        .lines()
                        .map(str::trim_end)
                        .filter(|line| !line.is_empty()),
                ),
                lines,
            ),
        }
    }

    /// All the definitions of one name. A type gives its shape, and each method's body as a part.
    pub fn definitions(&self, definitions: &[&Definition]) -> Option<Evidence> {
        let (first, all) = (
            Definition::main(definitions)?,
            &self.outline.as_ref()?.definitions,
        );
        // Its lines take in the overloads next to it, but not a prototype far above.
        let siblings: Vec<&Definition> =
            all.iter().filter(|it| it.parent == first.parent).collect();
        let run = siblings
            .chunk_by(|a, b| (&a.qualified, a.kind) == (&b.qualified, b.kind))
            .find(|run| {
                run.iter()
                    .any(|it| it.span == first.span && it.qualified == first.qualified)
            })?;
        let mut evidence = Evidence::new(
            String::new(),
            Lines::new(run.first()?.lines.first, run.last()?.lines.last),
        );
        if self.structure().is_none() {
            return Some(Evidence {
                hash: hash(
                    definitions
                        .iter()
                        .filter_map(|it| self.text.get(it.span.clone())),
                ),
                ..evidence
            });
        }
        let is_holder =
            first.kind.is_type() || matches!(first.kind, Kind::Extension | Kind::Module);
        let is_inside = |it: &Definition| {
            definitions
                .iter()
                .any(|holder| holder.span.start <= it.span.start && it.span.end <= holder.span.end)
        };
        let is_member = |it: &&Definition| {
            is_holder && it.kind.is_callable() && (it.owner() == first.qualified || is_inside(it))
        };
        let methods: Vec<&Definition> = all.iter().filter(is_member).collect();
        let mut shape: Vec<&str> = Vec::new();
        for definition in definitions.iter().chain(
            methods
                .iter()
                .filter(|it| !is_inside(it) && !it.is_dynamic_property),
        ) {
            let is_in_body = |token: &Token| {
                methods.iter().any(|it| {
                    (it.body_start..=it.span.end).contains(&token.at)
                        && it.body_start < it.span.end
                        && token.whole.start >= it.span.start
                        && token.whole.end <= it.span.end
                })
            };
            let tokens: Vec<&Token> = self
                .tokens(self.with_context(definition))
                .into_iter()
                .filter(|token| !is_in_body(token))
                .collect();
            evidence.hints.extend(
                tokens
                    .iter()
                    .filter(|token| token.is_hint)
                    .map(|token| token.text.to_string()),
            );
            // Without its name, it is known again after a renaming.
            shape.extend(texts(tokens).map(|text| if text == first.name() { "" } else { text }));
        }
        evidence.hash = hash(shape);
        let all_tokens: Vec<&Token> = definitions
            .iter()
            .flat_map(|it| self.tokens(it.span.clone()))
            .collect();
        evidence.only_hinted = only_hinted(&all_tokens);
        for method in &methods {
            let body = hash(texts(
                methods
                    .iter()
                    .filter(|it| it.name() == method.name())
                    .flat_map(|it| self.tokens(it.span.clone())),
            ));
            evidence.parts.push((method.name().to_owned(), body));
        }
        let fields = all
            .iter()
            .filter(|it| it.is_value() && it.owner() == first.qualified);
        evidence.reading = if is_holder {
            fields.map(|it| it.lines).collect()
        } else {
            definitions.iter().map(|it| it.lines).collect()
        };
        Some(evidence)
    }

    /// A definition, and for a counted constant those before it in its group.
    pub(super) fn with_context(&self, definition: &Definition) -> Range<usize> {
        let is_counted = self
            .language
            .is_some_and(|it| it.has(Quirk::CountedConstants))
            && definition.kind == Kind::Constant
            && (!definition.signature.contains('=') || definition.signature.contains("iota"));
        let group = self.text.get(..definition.span.start).and_then(|before| {
            before
                .rfind("const (")
                .filter(|&at| is_counted && !before[at..].contains("\n)"))
        });
        group.unwrap_or(definition.span.start)..definition.span.end
    }

    /// The hash of what a constant is set to.
    pub fn value(&self, definitions: &[&Definition]) -> String {
        hash(definitions.iter().flat_map(|definition| {
            let tokens = self.tokens(self.with_context(definition));
            let after_sign = tokens
                .iter()
                .position(|token| token.text == "=")
                .filter(|_| definition.kind != Kind::Macro);
            texts(tokens).skip(after_sign.unwrap_or(0))
        }))
    }

    /// The hash of how constructors set an attribute of a class anew, or of their not doing so.
    pub fn overriding(&self, attribute: &Definition) -> String {
        hash(texts(
            locals::overrides(self, attribute)
                .into_iter()
                .flat_map(|span| self.tokens(span)),
        ))
    }

    /// Each sentence, statement or entry that holds the quote, within `span`.
    pub fn quoted(&self, quote: &str, spans: &[Range<usize>]) -> Vec<Evidence> {
        let find = |strictness: Strictness| {
            self.reduced[strictness as usize]
                .get_or_init(|| Reduced::of(&self.text, strictness))
                .find(&self.text, quote)
        };
        let mut places = find(Strictness::Exact);
        if places.is_empty() && self.is_prose {
            places = find(Strictness::Loose);
        }
        let places = places.into_iter().filter(|at| {
            spans
                .iter()
                .any(|span| span.start <= at.start && at.end <= span.end)
        });
        let mut found: Vec<Evidence> = places.map(|place| self.around(place)).collect();
        // Code is better evidence than a comment that repeats it.
        found.sort_by_key(|it| it.reading.is_empty());
        found.dedup_by_key(|it| it.lines);
        found
    }

    fn around(&self, quote: Range<usize>) -> Evidence {
        let passage = |span: Range<usize>| {
            let text = &self.text[span.clone()];
            let reduced = if self.is_prose || self.language.is_some() {
                Reduced::of(text, Strictness::Exact).into_text()
            } else {
                text.split_whitespace()
                    .collect::<Vec<_>>()
                    .join(" ")
                    .trim_end_matches(',')
                    .to_owned()
            };
            Evidence::new(hash([reduced]), self.index.lines(&span))
        };
        let Some(structure) = self.structure() else {
            return passage(if self.is_prose {
                sentences_around(&self.text, quote)
            } else {
                lines_around(&self.text, quote)
            });
        };
        let overlaps = |span: &&Range<usize>| span.start < quote.end && quote.start < span.end;
        if let Some(at) = structure
            .prose
            .iter()
            .position(|it| it.contains(&quote.start))
        {
            let joins = |pair: &[Range<usize>]| {
                self.text
                    .get(pair[0].end..pair[1].start)
                    .is_some_and(|gap| gap.trim().is_empty())
            };
            let first = at
                - structure.prose[..=at]
                    .windows(2)
                    .rev()
                    .take_while(|pair| joins(pair))
                    .count();
            let run = structure.prose[first].start
                ..structure.prose[at
                    + structure.prose[at..]
                        .windows(2)
                        .take_while(|pair| joins(pair))
                        .count()]
                .end;
            if quote.end <= run.end {
                let inside = sentences_around(
                    &self.text[run.clone()],
                    quote.start - run.start..quote.end - run.start,
                );
                return passage(run.start + inside.start..run.start + inside.end);
            }
        }
        let innermost = |at: usize| {
            structure
                .statements
                .iter()
                .rfind(|it| it.contains(&at))
                .or_else(|| structure.statements.iter().find(overlaps))
        };
        let last = quote.start
            + self.text[quote.clone()]
                .trim_end_matches([',', ';'])
                .len()
                .saturating_sub(1);
        match innermost(quote.start).zip(innermost(last)) {
            Some((first, last)) => self.code(first.start.min(last.start)..first.end.max(last.end)),
            None => passage(lines_around(&self.text, quote)),
        }
    }

    fn code(&self, span: Range<usize>) -> Evidence {
        let (lines, tokens) = (self.index.lines(&span), self.tokens(span.clone()));
        let hints = tokens
            .iter()
            .filter(|token| token.is_hint)
            .map(|token| token.text.to_string())
            .collect();
        let only_hinted = only_hinted(&tokens);
        Evidence {
            reading: vec![lines],
            quoted: Some(span),
            hints,
            only_hinted,
            ..Evidence::new(hash(texts(tokens)), lines)
        }
    }

    /// The statements in `spans` with this hash. A formatter may have changed the words that were quoted.
    pub fn statements(&self, wanted: &str, spans: &[Range<usize>]) -> Vec<Evidence> {
        let statements = self
            .structure()
            .into_iter()
            .flat_map(|it| &it.statements)
            .filter(|it| {
                it.len() < 20_000
                    && spans
                        .iter()
                        .any(|span| span.start <= it.start && it.end <= span.end)
            });
        let mut found: Vec<Evidence> = statements
            .map(|span| self.code(span.clone()))
            .filter(|it| it.hash == wanted)
            .collect();
        found.dedup_by_key(|it| it.lines);
        found
    }

    pub fn lines(&self, span: &Range<usize>) -> Lines {
        self.index.lines(span)
    }

    /// The text on `lines`, without the long comments inside it.
    pub fn gist(&self, lines: Lines) -> String {
        match self.structure() {
            Some(structure) => structure.gist(&self.text, &self.index, lines),
            None => lines
                .of(&self.text)
                .map(|(_, line)| format!("{line}\n"))
                .collect(),
        }
    }
}

/// The names that stand in type hints, and nowhere else.
fn only_hinted(tokens: &[&Token]) -> BTreeSet<SmolStr> {
    let names = |are_hints: bool| -> BTreeSet<SmolStr> {
        tokens
            .iter()
            .filter(|it| it.is_hint == are_hints)
            .map(|it| it.text.clone())
            .collect()
    };
    if tokens.iter().any(|it| it.is_hint) {
        &names(true) - &names(false)
    } else {
        BTreeSet::new()
    }
}
