//! Says which docs `doc-drift` did not check, or not in full, so that none passes for clean.

use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::base::text::list;
use crate::drift::{self, Doc, Effort, Gap};
use crate::lint::DOC_DRIFT;
use crate::model::Diff;

const STILL_READING: &str = "incomplete: git's history is still being read, so docs are not yet checked for names that are gone. Ask again shortly";
const PARTLY_READ: &str = "docs were checked against recent commits only: `wikic lint` reads the rest of the history, once";

/// For `lint`, after it has run on `scope`. `only` is the one rule that it was asked for, and `diff`
/// the change that it kept to.
pub fn after_lint(
    wiki: &Wiki,
    scope: &RelPath,
    only: Option<&str>,
    diff: Option<&Diff>,
) -> Option<String> {
    let project = &wiki.project;
    let is_file = project.sources.contains_key(scope) || project.left_out.contains_key(scope);
    match only {
        Some(rule) if rule != DOC_DRIFT => return None,
        None if !drift::is_enabled(&project.layout) => {
            return is_file
                .then(|| format!("the text of {scope} was not checked: {DOC_DRIFT} is disabled"));
        }
        _ => {}
    }
    if is_file && let Err(reason) = Doc::at(project, scope) {
        return Some(format!("the text of {scope} was not checked: {reason}"));
    }
    let checked = match diff {
        Some(diff) => {
            let mut edited = wiki.drift.docs(project, scope);
            edited.retain(|doc| diff.has(doc.path()));
            wiki.drift.check(project, &edited, Effort::Quick)
        }
        None => wiki.drift.check_all(project, scope, Effort::Quick),
    };
    let gap = checked.gap.map(|gap| match gap {
        Gap::NoHistory => format!("there is no git history, so {DOC_DRIFT} checked only paths, commands and declarations that are plainly wrong"),
        Gap::Shallow => format!("this clone is shallow, so {DOC_DRIFT} misses most of what went before its history begins: run `git fetch --unshallow`"),
        Gap::Partial => format!("{DOC_DRIFT} could not read all of the history, and may miss what went long ago"),
        Gap::Reading => STILL_READING.to_owned(),
        Gap::Unfinished => PARTLY_READ.to_owned(),
    });
    let unread = wiki.drift.unread(project, scope);
    let unread =
        (!unread.is_empty()).then(|| format!("not read, so not checked: {}", list(&unread, 3)));
    let is_empty = !scope.is_root()
        && !scope.is_within(&project.layout.wiki)
        && wiki.drift.docs(project, scope).is_empty();
    let empty = is_empty.then(|| format!("{scope} holds no doc that {DOC_DRIFT} checks"));
    [gap, unread, empty]
        .into_iter()
        .flatten()
        .reduce(|all, next| format!("{all}; {next}"))
}

/// For an answer that shows text from these files.
pub fn after_showing<'a>(
    wiki: &Wiki,
    paths: impl IntoIterator<Item = &'a RelPath>,
) -> Option<&'static str> {
    let project = &wiki.project;
    if !drift::is_enabled(&project.layout) {
        return None;
    }
    let docs: Vec<Doc> = paths
        .into_iter()
        .filter_map(|path| Doc::at(project, path).ok())
        .collect();
    match wiki.drift.check(project, &docs, Effort::Quick).gap? {
        Gap::Reading => Some(STILL_READING),
        Gap::Unfinished => Some(PARTLY_READ),
        Gap::NoHistory | Gap::Shallow | Gap::Partial => None,
    }
}
