//! What stands above any score: an exact name, a fresh statement that answers, and the index's titles.

use super::Context;
use super::candidates::Candidate;
use super::coverage::Coverage;
use crate::analysis::newer;
use crate::evidence::{CheckedStatement, Status};
use crate::model::Role;

/// The share of a question that a title or a statement must say to lead.
const LEADING_SHARE: f64 = 0.6;
/// A statement that says this much needs little else beside it.
const ANSWERING_SHARE: f64 = 0.8;

/// Highest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// The question is its name.
    Exact,
    /// A fresh, cited statement of the page says all that is asked; or it gives the commands that are.
    Answers,
    /// Such a statement says most of it.
    Statement,
    /// It holds a step of a chain of calls that the question asks for, or makes the message that it quotes.
    Pinned,
    /// The title or description of the page or document says most of it.
    Index,
    Scored,
}

/// The tier of a file that the question does not name. `coverage` is that of the question's own words.
pub(super) fn of(
    context: &Context,
    coverage: &Coverage,
    is_index_first: bool,
    file: &Candidate,
) -> Tier {
    if file.role() != Role::Document {
        return Tier::Scored;
    }
    let share = best_statement(context, coverage, file);
    if share >= ANSWERING_SHARE {
        Tier::Answers
    } else if share >= LEADING_SHARE {
        Tier::Statement
    } else if is_index_first && context.coverage.share(file.bm25.title_terms) > LEADING_SHARE {
        Tier::Index
    } else {
        Tier::Scored
    }
}

/// The most that a current statement says of the question, together with its page's title.
fn best_statement(context: &Context, coverage: &Coverage, file: &Candidate) -> f64 {
    let wiki = context.search.wiki;
    let Some(page) = wiki.project.pages.get(file.path) else {
        return 0.0;
    };
    if coverage.share(file.bm25.terms | file.bm25.title_terms) < LEADING_SHARE {
        return 0.0;
    }
    if wiki.project.retirement(page).is_some() {
        return 0.0;
    }
    let title = context.terms_in(&page.title());
    let checks = wiki.check(page);
    let pairs = newer::pairs(wiki, page);
    let may_be_overruled = |checked: &CheckedStatement| {
        let mut own = pairs.iter().filter(|it| it.statement == checked.statement);
        own.any(|pair| pair.is_related())
    };
    checks
        .iter()
        .filter(|checked| is_current(checked) && !may_be_overruled(checked))
        .filter_map(|checked| page.page.statements.get(checked.statement))
        .filter(|statement| !statement.is_history())
        .map(|statement| coverage.share(title | context.terms_in_prose(&statement.words)))
        .fold(0.0, f64::max)
}

/// Fresh, or citing only what cannot change, such as the user's word.
fn is_current(checked: &CheckedStatement) -> bool {
    checked.status == Status::Fresh
        || checked
            .citations
            .iter()
            .all(|citation| citation.reason.is_none())
}
