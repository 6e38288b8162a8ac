//! Compares two versions of one file, definition by definition.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::base::text::{LineIndex, has_words};
use crate::code::{Kind, Structure};
use crate::model::{Source, Symbol};

/// What a formatter may add or take away, with the marks of an empty comment.
const FORMATTERS_PUNCTUATION: &str = ",;(){}'\"`\\|/*#";

pub enum Edit<'a> {
    Added(Symbol<'a>),
    /// It is a symbol of the project as it was.
    Removed(Symbol<'a>),
    Changed {
        old: Symbol<'a>,
        new: Symbol<'a>,
        part: Part,
    },
    /// It has another name, or stands in another file.
    Renamed {
        old: Symbol<'a>,
        new: Symbol<'a>,
        is_edited: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// And perhaps the body too.
    Signature,
    Body,
    /// Only comments or layout.
    Form,
}

impl<'a> Edit<'a> {
    pub fn current(&self) -> Option<Symbol<'a>> {
        match *self {
            Self::Added(new) | Self::Changed { new, .. } | Self::Renamed { new, .. } => Some(new),
            Self::Removed(_) => None,
        }
    }

    /// The old definition, if it can no longer be named as it was.
    pub fn lost(&self) -> Option<Symbol<'a>> {
        match *self {
            Self::Removed(old) | Self::Renamed { old, .. } => Some(old),
            Self::Added(_) | Self::Changed { .. } => None,
        }
    }

    /// As it is now, or else as it was.
    pub fn symbol(&self) -> Symbol<'a> {
        match *self {
            Self::Added(symbol)
            | Self::Removed(symbol)
            | Self::Changed { new: symbol, .. }
            | Self::Renamed { new: symbol, .. } => symbol,
        }
    }

    /// Whether it can change what the program does.
    pub fn matters(&self) -> bool {
        !matches!(
            self,
            Self::Changed {
                part: Part::Form,
                ..
            }
        )
    }
}

/// One version of a file.
pub(super) struct Side<'a, 't> {
    source: &'a Source,
    text: &'t str,
    lines: LineIndex,
    /// For each definition, and last for the file, the spans of the definitions directly in it.
    inner: Vec<Vec<Range<usize>>>,
    structure: OnceCell<Option<Structure>>,
}

/// A definition's own text, without that of the definitions in it.
struct Own<'a, 't> {
    symbol: Symbol<'a>,
    code: Vec<&'t str>,
    comments: Vec<&'t str>,
}

impl<'a, 't> Side<'a, 't> {
    pub fn new(source: &'a Source, text: &'t str) -> Self {
        let count = source.symbols().count();
        let mut inner = vec![Vec::new(); count + 1];
        for Symbol { definition, .. } in source.symbols() {
            let parent = definition.parent.map_or(count, |parent| parent as usize);
            inner[parent.min(count)].push(definition.span.clone());
        }
        Self {
            source,
            text,
            lines: LineIndex::new(text),
            inner,
            structure: OnceCell::new(),
        }
    }

    /// The lines of code and of comment in `span`, outside `holes`.
    fn split(&self, span: Range<usize>, holes: &[Range<usize>]) -> (Vec<&'t str>, Vec<&'t str>) {
        let (mut code, mut comments) = (Vec::new(), Vec::new());
        let mut start = span.start;
        for hole in holes.iter().chain([&(span.end..span.end)]) {
            let piece = self.text.get(start..hole.start).unwrap_or_default();
            for (number, line) in (self.lines.line(start)..).zip(piece.lines()) {
                let outline = self.source.outline();
                if outline.is_some_and(|outline| outline.is_comment_line(number)) {
                    comments.push(line.trim());
                } else if has_words(line) || (holes.is_empty() && !line.trim().is_empty()) {
                    // Punctuation between members comes and goes with them.
                    code.push(line.trim_end());
                }
            }
            start = start.max(hole.end);
        }
        (code, comments)
    }

    /// The definitions by name. Overloads share one.
    fn by_name(&self) -> BTreeMap<(&'a str, bool), Vec<Own<'a, 't>>> {
        let mut by_name: BTreeMap<_, Vec<Own>> = BTreeMap::new();
        for (symbol, holes) in self.source.symbols().zip(&self.inner) {
            let definition = symbol.definition;
            let (code, comments) = self.split(definition.span.clone(), holes);
            let key = (
                definition.qualified.as_str(),
                definition.kind == Kind::Extension,
            );
            by_name.entry(key).or_default().push(Own {
                symbol,
                code,
                comments,
            });
        }
        by_name
    }

    /// The code that is in no definition and is no import.
    pub fn statements(&self) -> Vec<&'t str> {
        let Some(outline) = self.source.outline() else {
            return Vec::new();
        };
        let all: Vec<&str> = self.text.lines().map(str::trim).collect();
        let import_lines = outline.imports.iter().map(|import| import.line as usize);
        let imports: FxHashSet<&str> = import_lines
            .filter_map(|line| all.get(line.saturating_sub(1)).copied())
            .collect();
        let names: FxHashSet<&str> = outline.imports.iter().map(|it| it.local_name()).collect();
        let is_import = |line: &str| {
            imports.contains(line)
                || line
                    .split([',', ' '])
                    .all(|name| name.is_empty() || names.contains(name))
        };
        let holes = self.inner.last().map_or(&[][..], Vec::as_slice);
        let (mut code, _) = self.split(0..self.text.len(), holes);
        code.retain(|line| has_words(line) && !is_import(line.trim()));
        code
    }

    /// `None` if the file does not parse.
    fn tokens(&self, symbol: Symbol) -> Option<Vec<&str>> {
        let parse = || Structure::of(self.source.language()?, self.text);
        let structure = self.structure.get_or_init(parse).as_ref()?;
        let tokens = structure.within(symbol.definition.span.clone());
        Some(tokens.map(|token| token.text.as_str()).collect())
    }
}

/// In the order of the text. What came or went with the definition around it is not listed apart.
pub(super) fn compare<'a>(old: &Side<'a, '_>, new: &Side<'a, '_>) -> Vec<Edit<'a>> {
    let mut old_by_name = old.by_name();
    let mut edits = Vec::new();
    for (name, mut now) in new.by_name() {
        let mut before = old_by_name.remove(&name).unwrap_or_default();
        now.retain(|own| {
            let Some(position) = before.iter().position(|other| other.code == own.code) else {
                return true;
            };
            edits.extend(comment_edit(&before.remove(position), own));
            false
        });
        let mut before = before.into_iter();
        for own in now {
            edits.push(match before.next() {
                Some(other) => Edit::Changed {
                    old: other.symbol,
                    new: own.symbol,
                    part: changed_part((old, &other), (new, &own)),
                },
                None => Edit::Added(own.symbol),
            });
        }
        edits.extend(before.map(|own| Edit::Removed(own.symbol)));
    }
    let gone = old_by_name.into_values().flatten();
    edits.extend(gone.map(|own| Edit::Removed(own.symbol)));
    outermost(edits)
}

fn comment_edit<'a>(old: &Own<'a, '_>, new: &Own<'a, '_>) -> Option<Edit<'a>> {
    // A type's own comments include those above its members.
    let has_members = new.symbol.definition.kind.holds_members();
    let differs = old.symbol.definition.doc != new.symbol.definition.doc
        || (!has_members && old.comments != new.comments);
    differs.then_some(Edit::Changed {
        old: old.symbol,
        new: new.symbol,
        part: Part::Form,
    })
}

fn changed_part((old_side, old): (&Side, &Own), (new_side, new): (&Side, &Own)) -> Part {
    // Parsing is slow, so it only confirms what the characters suggest.
    let characters = |own: &Own| -> String {
        let all = own.code.iter().flat_map(|line| line.chars());
        all.filter(|&c| !c.is_whitespace() && !FORMATTERS_PUNCTUATION.contains(c))
            .collect()
    };
    if characters(old) == characters(new)
        && let Some(tokens) = old_side.tokens(old.symbol)
        && new_side.tokens(new.symbol) == Some(tokens)
    {
        return Part::Form;
    }
    let (before, now) = (old.symbol.definition, new.symbol.definition);
    if before.signature != now.signature || before.attributes != now.attributes {
        Part::Signature
    } else {
        Part::Body
    }
}

/// An extension is only a frame for its members, so they are listed in its place.
pub(super) fn outermost<'a>(mut edits: Vec<Edit<'a>>) -> Vec<Edit<'a>> {
    let whole = |edit: &Edit<'a>| match *edit {
        Edit::Added(symbol) => Some((true, symbol)),
        Edit::Removed(symbol) => Some((false, symbol)),
        _ => None,
    };
    edits.retain(|edit| whole(edit).is_none() || edit.symbol().definition.kind != Kind::Extension);
    let names: FxHashSet<(bool, &str)> = edits
        .iter()
        .filter_map(whole)
        .map(|(is_new, symbol)| (is_new, symbol.definition.qualified.as_str()))
        .collect();
    edits.retain(|edit| {
        whole(edit)
            .is_none_or(|(is_new, symbol)| !names.contains(&(is_new, symbol.definition.owner())))
    });
    edits.sort_by_key(|edit| (edit.current().is_none(), edit.symbol().definition.line));
    edits
}
