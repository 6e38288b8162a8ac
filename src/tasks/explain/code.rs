//! Ranks the definitions of some files by how much they explain, and shows one.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::analysis::Wiki;
use crate::analysis::reading::WeightedFile;
use crate::base::Lines;
use crate::base::text::{LineIndex, clip, list, one_line};
use crate::code::{Kind, Structure, Usage, Visibility};
use crate::model::{Role, Source, Symbol};
use crate::tasks::material::start_of;

/// The factor on the score of a private definition.
const PRIVATE: f64 = 0.7;
const MAX_DOC_CHARS: usize = 800;
const MAX_PER_FILE: usize = 60;
const MAX_METHODS: usize = 24;

/// A file's text, ready to show its definitions.
pub struct Listing {
    text: Arc<str>,
    structure: Structure,
    index: LineIndex,
    has_docstrings: bool,
}

impl Listing {
    pub fn of(wiki: &Wiki, source: &Source) -> Option<Self> {
        let text = wiki.project.text(source)?;
        let language = source.language()?;
        Some(Self {
            structure: Structure::of(language, &text).unwrap_or(Structure::empty(language)),
            index: LineIndex::new(&text),
            has_docstrings: language.has_docstrings(),
            text,
        })
    }

    /// A definition under the name by which it is cited, without blank lines or the middle of long comments.
    pub fn show(&self, symbol: Symbol, max_lines: u32) -> String {
        let mut heading = symbol.address();
        let definition = symbol.definition;
        // A docstring is part of the code that follows, but a doc comment stands above it.
        if !self.has_docstrings
            && let Some(first) = definition.doc_line
        {
            let comment = Lines::new(first, definition.lines.first.saturating_sub(1));
            let lines = comment.of(&self.text).map(|(_, line)| line.trim());
            let lines = lines.map(|line| {
                line.trim_start_matches(['/', '*', '#', '!', ' '])
                    .trim_end_matches("*/")
            });
            let prose = Vec::from_iter(lines.take_while(|line| !line.starts_with('@')));
            heading += &format!(
                " - \"{}\"",
                clip(&one_line(&prose.join(" ")), MAX_DOC_CHARS)
            );
        }
        if definition.is_deprecated() {
            heading += " (deprecated)";
        }
        let lines = own_lines(symbol);
        // A type's docstring says what the concept is.
        let code: String = if definition.kind.is_type() && self.has_docstrings {
            lines
                .of(&self.text)
                .map(|(_, line)| format!("{line}\n"))
                .collect()
        } else {
            self.structure.gist(&self.text, &self.index, lines)
        };
        let indent = &code[..code.len() - code.trim_start_matches([' ', '\t']).len()];
        let lines: Vec<&str> = code
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(|line| line.strip_prefix(indent).unwrap_or(line))
            .collect();
        let code = start_of(&lines.join("\n"), max_lines);
        format!("{heading}{}\n{code}", methods(symbol))
    }
}

/// The names of a type's methods, which its own lines leave out. Private ones come last.
fn methods(symbol: Symbol) -> String {
    if !symbol.definition.kind.is_type() {
        return String::new();
    }
    let mut methods = Vec::from_iter(symbol.members().map(|member| member.definition));
    methods.retain(|it| it.kind.is_callable() && !it.is_declaration && !it.is_test);
    methods.sort_by_key(|it| it.visibility == Visibility::Private);
    let mut seen = BTreeSet::new();
    methods.retain(|it| seen.insert(it.qualified.clone()));
    if methods.is_empty() {
        return String::new();
    }
    format!(
        " (methods: {})",
        list(methods.iter().map(|it| it.name()), MAX_METHODS)
    )
}

/// Whether it is a value that any file may have, such as its logger or the list of its exports.
pub fn is_boilerplate(symbol: Symbol) -> bool {
    let definition = symbol.definition;
    let name = definition.name().trim_start_matches('_');
    let is_logger = name.eq_ignore_ascii_case("logger") || name.eq_ignore_ascii_case("log");
    let language = symbol.source.language();
    definition.kind == Kind::Constant
        && (is_logger || language.is_some_and(|it| it.is_boilerplate(definition)))
}

/// All of a function, but a type only as far as its first method, which is a piece of its own.
pub fn own_lines(symbol: Symbol) -> Lines {
    let definition = symbol.definition;
    let mut last = definition.lines.last;
    if definition.kind.is_type() {
        let mut inner = symbol.source.symbols().map(|inner| inner.definition);
        let first_method = inner.find(|inner| {
            inner.kind.is_callable()
                && !inner.is_declaration
                && definition.lines.contains(inner.line)
        });
        if let Some(method) = first_method {
            last = method
                .doc_line
                .unwrap_or(method.lines.first)
                .saturating_sub(1);
        }
    }
    Lines::new(definition.lines.first, last.max(definition.line))
}

/// Best first. Each file has its turn, however much more the functions of another do.
pub fn ranked<'a>(wiki: &Wiki, files: &[WeightedFile<'a>]) -> Vec<Symbol<'a>> {
    let mut scored = Vec::new();
    for file in files {
        let own = ranked_in_file(wiki, file.source);
        let best = own.first().map_or(1.0, |(_, score)| *score);
        for (rank, (symbol, score)) in own.into_iter().take(MAX_PER_FILE).enumerate() {
            let share = (score / best / (1.0 + rank as f64)).sqrt();
            scored.push((symbol, file.weight.sqrt() * share));
        }
    }
    scored.sort_by(|left, right| right.1.total_cmp(&left.1));
    scored.into_iter().map(|(symbol, _)| symbol).collect()
}

/// A function scores for its length and for the project's functions that it calls, and any
/// definition for the files that use it.
fn ranked_in_file<'a>(wiki: &Wiki, source: &'a Source) -> Vec<(Symbol<'a>, f64)> {
    let user_counts = wiki.graph().name_users(&source.path);
    let mut ranked = Vec::new();
    for symbol in source.symbols().filter(|symbol| is_piece(*symbol)) {
        let definition = symbol.definition;
        let top_level_name = definition.qualified.split('.').next().unwrap_or_default();
        let users = user_counts.get(top_level_name).copied().unwrap_or(0);
        let length = f64::from(definition.lines.count()).ln_1p();
        let callees = callee_count(wiki, symbol) as f64;
        let mut score = (1.0 + callees) * length * (2.0 + users as f64).ln();
        if definition.visibility == Visibility::Private {
            score *= PRIVATE;
        }
        ranked.push((symbol, score));
    }
    ranked.sort_by(|left, right| right.1.total_cmp(&left.1));
    // The best of some overloads stands for them all.
    let mut names = BTreeSet::new();
    ranked.retain(|(symbol, _)| names.insert(symbol.definition.qualified.clone()));
    ranked
}

/// Whether a definition is shown by itself: a function that is not inside another, or a type or
/// value at the top level.
pub fn is_piece(symbol: Symbol) -> bool {
    let definition = symbol.definition;
    let is_container = matches!(definition.kind, Kind::Extension | Kind::Module);
    let is_beside_code = definition.is_test && symbol.source.role == Role::Code;
    if is_beside_code
        || definition.is_declaration
        || is_container
        || definition.kind == Kind::Field
        || is_boilerplate(symbol)
    {
        return false;
    }
    match definition
        .parent
        .and_then(|index| symbol.source.symbol(index))
    {
        None => true,
        Some(parent) if parent.definition.kind == Kind::Module => true,
        Some(parent) => definition.kind.is_callable() && !parent.definition.kind.is_callable(),
    }
}

/// How many different names, of those that the project defines, a function calls.
fn callee_count(wiki: &Wiki, symbol: Symbol) -> usize {
    if !symbol.definition.kind.is_callable() {
        return 0;
    }
    let resolver = wiki.project.resolver();
    let names: BTreeSet<&str> = symbol
        .references()
        .iter()
        .filter(|reference| reference.usage == Usage::Call)
        .filter(|call| !resolver.named(&call.name).is_empty())
        .map(|call| call.name.as_str())
        .collect();
    names.len()
}
