//! The dates of written statements and pages, which are those of their evidence.

use super::Wiki;
use crate::base::dates;
use crate::evidence::{Check, CheckedStatement, Citation};
use crate::model::{PageFile, Project};

/// The day of the cited passage of a document, of the commit, or on which the user said it. Code
/// has none.
pub fn of_citation(project: &Project, check: &Check) -> Option<String> {
    let Some(path) = check.path().or(check.citation.target.path()) else {
        return Some(dates::first(check.citation.remark.as_deref()?)?.day);
    };
    let document = project.sources.get(path)?.document()?;
    let line = check.lines.map_or(0, |lines| lines.first);
    document.date_at(line).map(str::to_owned)
}

/// The day of its newest evidence.
pub fn of_statement(project: &Project, statement: &CheckedStatement) -> Option<String> {
    let citations = statement.citations.iter();
    citations.filter_map(|it| of_citation(project, it)).max()
}

/// Of the statement at `index`. One whose evidence has no date has that of its page.
pub fn of_statement_or_page(wiki: &Wiki, file: &PageFile, index: usize) -> Option<String> {
    let checks = wiki.check(file);
    let checked = checks.iter().find(|checked| checked.statement == index);
    checked
        .and_then(|checked| of_statement(&wiki.project, checked))
        .or_else(|| of_page(&wiki.project, file))
}

/// The `date` of its frontmatter, or for the summary of one document, that document's.
pub fn of_page(project: &Project, file: &PageFile) -> Option<String> {
    let frontmatter = &file.page.frontmatter;
    if let Some(date) = frontmatter.text("date") {
        return Some(dates::first(&date)?.day);
    }
    if !file.is_summary() {
        return None;
    }
    let first = Citation::read(&file.page.footnotes.first()?.content);
    let document = project.sources.get(first.target.path()?)?.document()?;
    document.date.clone()
}
