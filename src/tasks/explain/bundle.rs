//! Gathers pieces of material up to a number of tokens, and shows no definition twice.

use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Listing, is_boilerplate};
use crate::analysis::Wiki;
use crate::authoring::marks::DriftMarks;
use crate::base::text::{count_whole, fenced, list, pattern};
use crate::base::{RelPath, tokens};
use crate::code::Kind;
use crate::graph;
use crate::model::{Role, Source, Symbol, SymbolId};
use crate::tasks::material::start_of;

/// With less room than this, nothing more is looked for.
const MIN_PIECE_TOKENS: usize = 40;
const MIN_FAIR_LINES: u32 = 12;
const MAX_VALUE_LINES: u32 = 40;
const MAX_NAMES_PER_FILE: usize = 14;

static NOT_PROSE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(\[?!\[|<img |<a href|\[[^\]^]+\]: \S+$|\.\. _[^:]+: http)"));

pub struct Bundle<'a> {
    wiki: &'a Wiki,
    pub pieces: Vec<String>,
    tokens_left: usize,
    listings: FxHashMap<&'a RelPath, Option<Listing>>,
    /// In the order in which they were added.
    pub symbols: Vec<Symbol<'a>>,
    shown: FxHashSet<SymbolId<'a>>,
    /// The files that were asked for, and those of them that are shown whole.
    files: FxHashSet<&'a RelPath>,
    whole_files: FxHashSet<&'a RelPath>,
}

impl<'a> Bundle<'a> {
    pub fn new(wiki: &'a Wiki, tokens: usize) -> Self {
        Self {
            wiki,
            pieces: Vec::new(),
            tokens_left: tokens,
            listings: FxHashMap::default(),
            symbols: Vec::new(),
            shown: FxHashSet::default(),
            files: FxHashSet::default(),
            whole_files: FxHashSet::default(),
        }
    }

    /// Returns whether it fitted.
    pub fn push(&mut self, piece: String) -> bool {
        let cost = tokens::estimate(&piece);
        let fits = cost <= self.tokens_left;
        if fits {
            self.tokens_left -= cost;
            self.pieces.push(piece);
        }
        fits
    }

    pub fn extend(&mut self, pieces: impl IntoIterator<Item = String>) {
        for piece in pieces {
            self.push(piece);
        }
    }

    /// Runs `fill` with `tokens` kept back for what comes later.
    pub fn keeping(&mut self, tokens: usize, fill: impl FnOnce(&mut Self)) {
        let kept = tokens.min(self.tokens_left);
        self.tokens_left -= kept;
        fill(self);
        self.tokens_left += kept;
    }

    /// A file as far as `max_tokens` go, cut between lines.
    pub fn push_file(&mut self, source: &'a Source, max_tokens: usize) {
        let Some(text) = self.wiki.project.text(source) else {
            return;
        };
        if !self.files.insert(&source.path) {
            return;
        }
        let text = marked(self.wiki, source, &text);
        let room = max_tokens.min(self.tokens_left.saturating_sub(MIN_PIECE_TOKENS));
        let start = tokens::prefix(&text, room);
        let is_whole = start.len() == text.len();
        let lines = start.lines().count() - usize::from(!is_whole && !start.is_empty());
        if lines > 0
            && self.push(format!(
                "{}\n{}",
                source.path,
                start_of(&text, lines as u32)
            ))
            && is_whole
        {
            self.whole_files.insert(&source.path);
            self.symbols.extend(source.symbols());
        }
    }

    /// Those that fit, each function cut after `max_lines`.
    pub fn push_code(&mut self, symbols: impl IntoIterator<Item = Symbol<'a>>, max_lines: u32) {
        for symbol in symbols {
            if self.tokens_left < MIN_PIECE_TOKENS {
                return;
            }
            let is_value = symbol.definition.kind == Kind::Constant;
            let max_lines = if is_value { max_lines / 3 } else { max_lines };
            self.push_symbol(symbol, max_lines);
        }
    }

    /// All of them, each cut after `max_lines`. Where room is short, the longest are cut first.
    pub fn push_fairly(&mut self, symbols: &[Symbol<'a>], mut max_lines: u32) {
        while max_lines > MIN_FAIR_LINES {
            let pieces = symbols.iter().filter_map(|&it| self.piece(it, max_lines));
            let cost: usize = pieces.map(|it| tokens::estimate(&it)).sum();
            if cost <= self.tokens_left {
                break;
            }
            max_lines = max_lines * 7 / 8;
        }
        for &symbol in symbols {
            self.push_symbol(symbol, max_lines);
        }
    }

    /// The constants that the code so far reads, since a page should give their values. Those that
    /// most of it reads come first.
    pub fn push_values(&mut self) {
        let wiki = self.wiki;
        let mut values: Vec<(Symbol<'a>, usize)> = Vec::new();
        for &reader in &self.symbols {
            for value in graph::values_read(&wiki.project, reader) {
                let is_type_hint = reader.definition.kind.is_callable()
                    && count_whole(&reader.definition.signature, value.definition.name()) > 0
                    && value.definition.name().contains(char::is_lowercase);
                if value.definition.kind != Kind::Constant || is_type_hint || is_boilerplate(value)
                {
                    continue;
                }
                match values.iter().position(|(known, _)| *known == value) {
                    Some(index) => values[index].1 += 1,
                    None => values.push((value, 1)),
                }
            }
        }
        values.sort_by_key(|(_, readers)| Reverse(*readers));
        for (value, _) in values {
            self.push_symbol(value, MAX_VALUE_LINES);
        }
    }

    /// The names of those that were not shown, so that a writer knows what there is to read.
    pub fn push_names_left(&mut self, symbols: &[Symbol<'a>]) {
        let mut by_file: Vec<(&RelPath, Vec<&str>)> = Vec::new();
        for symbol in symbols.iter().filter(|symbol| !self.has(**symbol)) {
            let (path, name) = (&symbol.source.path, symbol.definition.qualified.as_str());
            match by_file.iter_mut().find(|(known, _)| *known == path) {
                Some((_, names)) if names.contains(&name) => {}
                Some((_, names)) => names.push(name),
                None => by_file.push((path, vec![name])),
            }
        }
        let mut lines = String::new();
        for (path, names) in by_file {
            let line = format!("{path}: {}\n", list(names, MAX_NAMES_PER_FILE));
            if tokens::estimate(&lines) + tokens::estimate(&line) + MIN_PIECE_TOKENS
                < self.tokens_left
            {
                lines += &line;
            }
        }
        if !lines.is_empty() {
            self.push(format!("Not shown:\n{}", fenced("", &lines)));
        }
    }

    /// As much of a definition's start as fits.
    pub fn push_abridged(&mut self, symbol: Symbol<'a>) {
        let mut max_lines = with_body(symbol).definition.lines.count();
        while max_lines > 0 && !self.has(symbol) {
            self.push_symbol(symbol, max_lines);
            max_lines = max_lines * 7 / 8;
        }
    }

    fn has(&self, symbol: Symbol<'a>) -> bool {
        self.shown.contains(&with_body(symbol).id())
            || self.whole_files.contains(&symbol.source.path)
    }

    /// `None` if it is shown already.
    fn piece(&mut self, symbol: Symbol<'a>, max_lines: u32) -> Option<String> {
        if self.has(symbol) {
            return None;
        }
        let (wiki, source) = (self.wiki, symbol.source);
        let listing = self.listings.entry(&source.path);
        let listing = listing.or_insert_with(|| Listing::of(wiki, source));
        Some(listing.as_ref()?.show(with_body(symbol), max_lines))
    }

    fn push_symbol(&mut self, symbol: Symbol<'a>, max_lines: u32) {
        let piece = self.piece(symbol, max_lines);
        if piece.is_some_and(|piece| self.push(piece)) {
            let symbol = with_body(symbol);
            self.shown.insert(symbol.id());
            self.symbols.push(symbol);
        }
    }
}

/// Of overloads and their stubs, the longest does the work.
fn with_body(symbol: Symbol<'_>) -> Symbol<'_> {
    let overloads = symbol.source.symbols().filter(|other| {
        other.definition.kind.is_callable()
            && other.definition.kind == symbol.definition.kind
            && other.definition.qualified == symbol.definition.qualified
    });
    overloads
        .max_by_key(|it| (!it.definition.is_declaration, it.definition.lines.count()))
        .unwrap_or(symbol)
}

/// The text with a mark after each line that names what the project has no longer. A doc's badges,
/// images and definitions of links are left blank.
pub fn marked(wiki: &Wiki, source: &Source, text: &str) -> String {
    let marks = DriftMarks::of(wiki, &source.path);
    let mut marked = String::new();
    for (number, line) in (1..).zip(text.lines()) {
        if source.role != Role::Docs || !NOT_PROSE.is_match(line) {
            marked += line;
        }
        marked += &format!("{}\n", marks.after_line(number));
    }
    marked
}
