//! Statements marked `CHECK` because a function that they call has changed. Where a task shows that
//! change anyway, each costs its writer one more line.

use super::{Open, pages_from};
use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::base::text::count_whole;
use crate::evidence::{Check, Part, Target};
use crate::model::PageFile;

/// A definition whose whole change a task shows: its file, and its qualified name.
type Shown<'a> = (&'a RelPath, &'a str);

/// The page's statements that have a note, and need no writer.
pub fn cautioned<'a>(wiki: &Wiki, file: &'a PageFile) -> Vec<Open<'a>> {
    let mut statements = Vec::new();
    for checked in wiki.check(file).iter() {
        let citations = &checked.citations;
        if citations.iter().any(Check::is_marked) && !citations.iter().any(Check::needs_writer) {
            let checked = checked.clone();
            statements.push(Open { file, checked });
        }
    }
    statements
}

/// Those whose every note is about a function that is shown for `statements`, in a task's order.
pub fn of<'a>(wiki: &'a Wiki, own_page: &RelPath, statements: &[Open]) -> Vec<Open<'a>> {
    let mut shown: Vec<Shown> = Vec::new();
    for check in statements.iter().flat_map(|it| it.checks()) {
        if let Some(Target::Source {
            path,
            part: Part::Symbol(symbol),
            quote: None,
        }) = &check.now
        {
            shown.push((path, symbol.as_str()));
        }
    }
    let pages = pages_from(wiki, own_page).into_iter();
    let mut callers: Vec<Open> = pages.flat_map(|file| cautioned(wiki, file)).collect();
    callers.retain(|it| it.checks().all(|check| is_explained(wiki, check, &shown)));
    callers
}

fn is_explained(wiki: &Wiki, check: &Check, shown: &[Shown]) -> bool {
    let source = check.path().and_then(|it| wiki.project.source(it.as_str()));
    let (Some(source), Some(lines)) = (source, check.lines) else {
        return false;
    };
    let Some(outline) = source.outline() else {
        return false;
    };
    let resolver = wiki.project.resolver();
    check.notes.iter().all(|note| {
        // The note starts with a bare name, which must mean the function that is shown.
        let name = note.split(',').next().unwrap_or_default();
        if !shown
            .iter()
            .any(|(_, symbol)| count_whole(symbol, name) > 0)
        {
            return false;
        }
        let references = outline.references_in(lines).iter();
        references
            .filter(|reference| reference.name == name)
            .flat_map(|reference| resolver.targets(&source.path, reference))
            .map(|place| resolver.at(place))
            .any(|(path, callee)| shown.contains(&(path, callee.qualified.as_str())))
    })
}
