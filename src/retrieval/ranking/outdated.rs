//! What no longer holds never leads an answer.

use super::{Context, Tier, Tiered};
use crate::analysis::newer;
use crate::base::RelPath;
use crate::model::PageFile;

/// Only so many of the first files can be shown, and so are worth a look.
const MAX_LOOKED_AT: usize = 20;

/// Moves each page that is retired, or that answers with history, below the first file that is
/// neither, and below the page that replaces it. One that the question names stays.
pub(super) fn demote(context: &Context, files: &mut [Tiered]) {
    let wiki = context.search.wiki;
    let end = files.len().min(MAX_LOOKED_AT);
    let files = &mut files[..end];
    let outdated_page = |entry: &Tiered| {
        let page = wiki.project.pages.get(entry.file.path)?;
        let is_named = entry.tier == Tier::Exact && page.successors().is_empty();
        let is_outdated = wiki.project.retirement(page).is_some()
            || (entry.tier != Tier::Exact && answers_with_history(context, page));
        (is_outdated && !is_named).then(|| page.clone())
    };
    let outdated: Vec<_> = files.iter().filter_map(outdated_page).collect();
    let is_current = |path: &RelPath| outdated.iter().all(|page| page.path != *path);
    // From the last, so that they keep their order.
    for page in outdated.iter().rev() {
        let successors = wiki.successors(page);
        let paths: Vec<&RelPath> = files.iter().map(|entry| entry.file.path).collect();
        let own = paths.iter().position(|path| **path == page.path);
        let successor = paths.iter().rposition(|path| successors.contains(path));
        let below = successor.max(paths.iter().position(|path| is_current(path)));
        if let (Some(own), Some(below)) = (own, below)
            && own < below
        {
            files[own].tier = files[below].tier;
            files[own..=below].rotate_left(1);
        }
    }
}

/// Whether what says most of the question there is history or has a `CHECK` mark from a newer
/// document, and no current statement says as much.
fn answers_with_history(context: &Context, file: &PageFile) -> bool {
    let pairs = newer::pairs(context.search.wiki, file);
    let statements = &file.page.statements;
    let is_past = |index: usize| {
        let mut own = pairs.iter().filter(|pair| pair.statement == index);
        statements[index].is_history() || own.any(|pair| pair.is_related())
    };
    let (past, current): (Vec<usize>, Vec<usize>) =
        (0..statements.len()).partition(|&it| is_past(it));
    let best = |indexes: &[usize]| {
        let terms = indexes
            .iter()
            .map(|&it| context.terms_in_prose(&statements[it].words));
        terms
            .map(|terms| context.coverage.share(terms))
            .fold(0.0, f64::max)
    };
    !past.is_empty() && best(&past) > best(&current)
}
