//! The statements whose `example:` no longer has what they speak of or copy. Such a citation records
//! only a signature, so it has no mark.

use super::past::Since;
use crate::analysis::Wiki;
use crate::base::words::{is_stop_word, terms};
use crate::base::{Digest, RelPath};
use crate::code::Definition;
use crate::evidence::{Check, Part, Target};
use crate::model::{PageFile, Symbol};
use crate::page::Statement;
use crate::tasks::diff::Abridger;
use crate::tasks::versions::{code_at, code_now};

pub struct ChangedExample<'a> {
    pub symbol: Symbol<'a>,
    pub statement: &'a Statement,
    /// The code block that the statement introduces, if the example has lost some of its lines.
    pub outdated_block: Option<&'a str>,
    pub was: String,
    pub now: String,
}

/// A statement with a mark is left to its refresh.
pub fn on_page<'a>(wiki: &'a Wiki, file: &'a PageFile, since: &Since) -> Vec<ChangedExample<'a>> {
    let mut found = Vec::new();
    for checked in wiki.check(file).iter().filter(|it| !it.status.is_stale()) {
        let statement = &file.page.statements[checked.statement];
        for symbol in checked.citations.iter().filter_map(|it| example(wiki, it)) {
            if since.paths.contains(&symbol.source.path)
                && let Some(was) = code_at(wiki, &since.start, symbol)
            {
                found.extend(ChangedExample::of(wiki, file, statement, symbol, was));
            }
        }
    }
    found
}

fn example<'a>(wiki: &'a Wiki, check: &Check) -> Option<Symbol<'a>> {
    let Some(Target::Source {
        path,
        part: Part::Example(name),
        ..
    }) = &check.now
    else {
        return None;
    };
    let source = wiki.project.source(path.as_str())?;
    let definition = Definition::main(&source.outline()?.named(name))?;
    Some(Symbol::new(source, definition))
}

impl<'a> ChangedExample<'a> {
    fn of(
        wiki: &Wiki,
        file: &'a PageFile,
        statement: &'a Statement,
        symbol: Symbol<'a>,
        was: String,
    ) -> Option<Self> {
        let now = code_now(wiki, symbol);
        if was == now {
            return None;
        }
        let abridger = Abridger {
            language: symbol.source.language(),
            statements: Some(&statement.words),
        };
        let old = abridger.substance(&was);
        let mut lost = Vec::from_iter(old.lines().map(str::trim));
        lost.retain(|line| !now.contains(*line));

        let block = file.page.code_after(statement);
        let outdated_block = block.filter(|it| it.lines().any(|line| lost.contains(&line.trim())));
        let (before, after) = (terms(&old, false), terms(&abridger.substance(&now), false));
        let count =
            |text: &str, term: &str| text.split_whitespace().filter(|it| *it == term).count();
        let own = terms(&statement.words, true);
        let mut own = own.split_whitespace().filter(|term| !is_stop_word(term));
        if outdated_block.is_none() && own.all(|it| count(&after, it) >= count(&before, it)) {
            return None;
        }
        Some(Self {
            symbol,
            statement,
            outdated_block,
            was,
            now,
        })
    }

    /// Once judged, it comes back if the example changes again.
    pub fn key(&self, page: &RelPath) -> String {
        let address = self.symbol.address();
        Digest::of_parts([page.as_str(), address.as_str(), self.now.as_str()]).short(10)
    }
}
