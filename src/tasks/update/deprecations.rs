//! What a page names without saying that it is deprecated.

use crate::analysis::Wiki;
use crate::base::text::count_whole;
use crate::evidence::Check;
use crate::model::{PageFile, Project, Role, Symbol, start_of_writing};
use crate::page::Statement;

pub struct Deprecation<'a> {
    pub symbol: Symbol<'a>,
    /// It names or cites the symbol.
    pub statement: &'a Statement,
}

/// A stale statement is left to its refresh.
pub fn on_page<'a>(wiki: &'a Wiki, file: &'a PageFile) -> Vec<Deprecation<'a>> {
    let statements = &file.page.statements;
    let is_told = |name: &str| {
        let written = file.page.sections.iter().filter(|it| !it.is_compiled);
        let headings = written.map(|section| &section.title);
        let mut texts = statements.iter().map(|it| &it.words).chain(headings);
        texts.any(|text| {
            let words = text.to_lowercase();
            count_whole(text, name) > 0
                && (words.contains("deprecat") || words.contains("obsolete"))
        })
    };
    let mut found = Vec::new();
    for checked in wiki.check(file).iter().filter(|it| !it.status.is_stale()) {
        let statement = &statements[checked.statement];
        let code_spans = statement.words.split('`').skip(1).step_by(2);
        let cited = checked.citations.iter();
        let cited = cited.filter_map(|check| check.citation.target.symbol());
        let mut names: Vec<&str> = code_spans.chain(cited).filter_map(bare_name).collect();
        names.sort_unstable();
        names.dedup();
        for name in names {
            if let Some(symbol) = deprecated(&wiki.project, name, &checked.citations)
                && !is_told(name)
                && !was_deprecated_at_start(&wiki.project, symbol)
            {
                found.push(Deprecation { symbol, statement });
            }
        }
    }
    found
}

/// What was deprecated when the wiki was begun is no news: its writers saw that.
fn was_deprecated_at_start(project: &Project, symbol: Symbol) -> bool {
    let Symbol { source, definition } = symbol;
    let start = start_of_writing(project);
    let was = start.and_then(|it| project.history.text_at(&it.id, &source.path, false));
    let (Some(was), Some(language)) = (was, source.language()) else {
        return false;
    };
    if project.text(source).is_some_and(|now| *now == *was) {
        return true;
    }
    let outline = language.outline(&was);
    let then = outline.named(&definition.qualified);
    !then.is_empty() && then.iter().all(|it| it.is_deprecated())
}

/// `fetch` for `client.fetch(url)`.
pub fn bare_name(code: &str) -> Option<&str> {
    let before_arguments = code.split('(').next()?;
    let mut parts = before_arguments.rsplit(|c: char| !c.is_alphanumeric() && c != '_');
    parts.next().filter(|name| !name.is_empty())
}

/// The definition of that name, if all that it may mean are deprecated. Those in a cited file are meant first.
fn deprecated<'a>(project: &'a Project, name: &str, citations: &[Check]) -> Option<Symbol<'a>> {
    let mut meant: Vec<Symbol> = project
        .symbols_named(name)
        .filter(|symbol| symbol.source.role == Role::Code)
        .collect();
    let is_in_cited_file = |symbol: &Symbol| {
        citations
            .iter()
            .any(|it| it.path() == Some(&symbol.source.path))
    };
    if meant.iter().any(is_in_cited_file) {
        meant.retain(is_in_cited_file);
    }
    let first = *meant.first()?;
    meant
        .iter()
        .all(|it| it.definition.is_deprecated())
        .then_some(first)
}
