//! The functions that a `CHECK` mark blames: what the evidence calls, what overrides it, or what holds it.

use crate::analysis::Wiki;
use crate::evidence::Check;
use crate::model::{Symbol, start_of_writing};
use crate::tasks::change::functions_used;
use crate::tasks::diff::Abridger;
use crate::tasks::versions::{code_at, code_now};

/// A name that more functions have tells nothing by itself.
const MAX_NAMESAKES: usize = 2;

pub fn blamed<'a>(wiki: &'a Wiki, check: &Check) -> Vec<Symbol<'a>> {
    let Some((path, lines)) = check.path().zip(check.lines) else {
        return Vec::new();
    };
    let mut blamed = Vec::new();
    for name in check.changed_functions.iter().map(String::as_str) {
        let mut functions = functions_used(wiki, path, lines, |it| it.name == name);
        if functions.is_empty() {
            let bare_name = name.rsplit('.').next().unwrap_or_default();
            functions.extend(
                wiki.project.symbols_named(bare_name).filter(|it| {
                    it.definition.answers_to(name) && it.definition.kind.is_callable()
                }),
            );
        }
        if functions.len() <= MAX_NAMESAKES {
            blamed.extend(functions);
        }
    }
    blamed.retain(|it| it.source.path != *path || !it.definition.lines.overlaps(lines));
    if check.has_other_exits()
        && let Some(source) = wiki.project.source(path.as_str())
    {
        let functions = source
            .symbols()
            .filter(|it| it.definition.kind.is_callable());
        let around = functions.filter(|it| it.definition.lines.contains(lines.first));
        blamed.extend(around.min_by_key(|it| it.definition.lines.count()));
    }
    blamed
}

/// How such a function changed since the wiki was begun, or else how it is.
pub fn change(wiki: &Wiki, symbol: Symbol, statements: &str) -> String {
    let abridger = Abridger {
        language: symbol.source.language(),
        statements: Some(statements),
    };
    let now = code_now(wiki, symbol);
    let start = start_of_writing(&wiki.project);
    match start.and_then(|commit| code_at(wiki, &commit, symbol)) {
        Some(was) if was != now => abridger.diff(&was, &now),
        _ => abridger.gist(&now),
    }
}
