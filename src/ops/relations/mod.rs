//! How code relates: occurrences, callers, implementers, tests and history. `query` and `read_page` share it.

mod calls;
mod chain;
mod facts;
pub mod history;
pub mod occurrences;

use std::sync::LazyLock;

use regex::Regex;

pub use facts::{of_file, of_symbol, users};

use super::{Hit, Reference, Reply, Route, reference};
use crate::base::text::{clip, list, pattern};
use crate::base::{Lines, RelPath, words};
use crate::code::{Definition, Language};
use crate::model::{Role, Source};
use crate::search::Index;
use crate::snapshot::Snapshot;

#[derive(Clone, Copy, PartialEq)]
enum Ask {
    Callers,
    Callees,
    Implementers,
    Tests,
    Impact,
    Route,
    Occurrences,
    History,
}

/// `X` and `Y` stand for a symbol or a path. `docs/query.md` lists these.
const PHRASINGS: &[(Ask, &str)] = &[
    (
        Ask::Callees,
        "what (?:does|do) X (?:call|use|import|depend on)|(?:callees|dependencies|imports) of X",
    ),
    (
        Ask::Tests,
        "(?:(?:which|what) )?tests? (?:for|of|covers?|covering|that cover|exercises?) X|(?:where|how) is X tested",
    ),
    (
        Ask::Callers,
        "(?:callers|users|importers) of X|(?:who|what|which (?:files|functions|modules)) (?:calls?|uses?|imports?) X|where is X (?:called|imported)(?: from)?",
    ),
    (
        Ask::Implementers,
        "(?:who|what|which \\w+) (?:implements?|extends?|subclass(?:es)?|overrides?|inherits? from) X|(?:implementations|implementers|implementors|subclasses) of X",
    ),
    (
        Ask::Impact,
        "what (?:breaks|is affected|would break) (?:if|when) (?:(?:I|we|you) (?:change|remove|rename|delete|edit) X|X (?:changes|is removed|is changed))|impact of (?:changing )?X|what depends on X|what does (?:a change to|changing) X (?:touch|affect)",
    ),
    (
        Ask::Route,
        "how does X (?:reach|get to|call|lead to) Y|(?:call )?path from X to Y",
    ),
    (
        Ask::Occurrences,
        "(?:all )?(?:occurrences|uses|usages) of X|(?:all )?references to X|where (?:is|does) X (?:used|occur|appear|read|set)|every (?:place|use of) (?:where )?X(?: occurs| is used)?",
    ),
    (
        Ask::History,
        "what (?:has )?changed (?:recently )?in X(?: recently)?|history of X|(?:recent )?changes (?:to|in) X|what (?:has )?changed(?: recently| lately)?",
    ),
];

static PATTERNS: LazyLock<Vec<(Ask, Regex)>> = LazyLock::new(|| {
    let subject = r#"(?:the )?("[^"]+"|\S+?)(?: (?:function|method|class|trait|interface|property|decorator))?"#;
    let whole = |words: &str| {
        format!(
            r"(?i-u)^(?:{})[?.]?$",
            words.replace(['X', 'Y'], &format!("(?u-i:{subject})"))
        )
    };
    PHRASINGS
        .iter()
        .map(|(ask, words)| (*ask, pattern(&whole(words))))
        .collect()
});

/// A line of an answer, and the place that it names.
pub struct Line {
    pub text: String,
    pub place: Option<(RelPath, u32)>,
}

impl Line {
    fn heading(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            place: None,
        }
    }

    fn is_within(&self, scope: &RelPath) -> bool {
        self.place
            .as_ref()
            .is_none_or(|(path, _)| path.is_within(scope))
    }

    fn at(path: &RelPath, line: u32, text: String) -> Self {
        Self {
            text,
            place: Some((path.clone(), line)),
        }
    }
}

/// Answers a question about structure or history, within `scope`. `None`, with nothing added, if it is not one.
pub fn answer(
    snapshot: &Snapshot,
    index: &Index,
    question: &str,
    scope: &RelPath,
    limit: usize,
    reply: &mut Reply,
) -> Option<(Route, Vec<Hit>)> {
    let phrased = PATTERNS
        .iter()
        .filter(|_| question.len() < 400 && question.contains(' '))
        .find_map(|(ask, pattern)| {
            Some((
                *ask,
                pattern
                    .captures(question)?
                    .iter()
                    .skip(1)
                    .flatten()
                    .map(|it| it.as_str().trim_matches(['`', '"', '\'']))
                    .collect::<Vec<_>>(),
            ))
        });
    let quoted = question
        .strip_prefix('"')
        .and_then(|it| it.strip_suffix('"'))
        .filter(|it| !it.is_empty() && !it.contains(['"', '\n']));
    // A key that nothing defines is best answered by every place that has it.
    let is_key = || {
        question.contains('_')
            && question
                .bytes()
                .all(|it| it.is_ascii_alphanumeric() || b"_.".contains(&it))
            && reference::definitions(snapshot, question).is_empty()
            && Reference::parse(snapshot, question).is_err()
    };
    let (ask, names) = phrased.or_else(|| {
        Some((
            Ask::Occurrences,
            vec![quoted.or_else(|| is_key().then_some(question))?],
        ))
    })?;
    let is_certain = quoted.is_some() || question.contains(' ');
    let (route, lines) = match structural(snapshot, ask, &names, scope, reply.room()) {
        Some(lines) => (Route::Index, lines),
        None if matches!(ask, Ask::Occurrences | Ask::Callers | Ask::Impact)
            || (ask == Ask::Tests && words::parts(names.first()?).len() > 1) =>
        {
            (
                Route::Search,
                occurrences::lines(snapshot, index, names.first()?, scope, reply.room()).or_else(
                    || {
                        (is_certain && ask == Ask::Occurrences && index.is_complete()).then(|| {
                            vec![Line::heading(format!(
                                "Nothing found: \"{}\" occurs nowhere as whole words{}.",
                                clip(names[0], 80),
                                occurrences::exception(snapshot, scope)
                            ))]
                        })
                    },
                )?,
            )
        }
        None => return None,
    };
    let (mut hits, total): (Vec<Hit>, usize) = (Vec::new(), lines.len());
    for (shown, line) in lines.into_iter().enumerate() {
        if reply.room() < crate::base::tokens::estimate(&line.text) + 20
            || !reply.try_push(&line.text)
        {
            reply.push(&format!(
                "[{} more lines: raise budget, or narrow with path]",
                total - shown
            ));
            break;
        }
        if let Some((path, number)) = line
            .place
            .filter(|(path, _)| hits.len() < limit && hits.iter().all(|it| it.path != *path))
        {
            hits.push(Hit {
                path,
                lines: Lines::one(number),
                text: line.text,
            });
        }
    }
    Some((route, hits))
}

enum Subject<'a> {
    Symbol(&'a Source, &'a Definition),
    File(&'a Source),
}

/// What a name means, and the other things that it could mean.
fn subject<'a>(
    snapshot: &'a Snapshot,
    name: &str,
) -> Option<(Subject<'a>, Vec<(&'a Source, &'a Definition)>)> {
    let mut all = if name.contains('/')
        || snapshot
            .project
            .sources
            .contains_key(name.split('#').next()?)
    {
        Vec::new()
    } else {
        reference::definitions(snapshot, name)
    };
    if !all.is_empty() {
        let (source, it) = all.remove(0);
        return Some((Subject::Symbol(source, it), all));
    }
    let module = || {
        Language::module_files(name)
            .iter()
            .find_map(|path| Reference::parse(snapshot, path).ok())
    };
    match Reference::parse(snapshot, name).ok().or_else(module)? {
        Reference::File(source) => Some((Subject::File(source), all)),
        Reference::Symbol(source, definitions) => {
            Some((Subject::Symbol(source, definitions.first()?), all))
        }
        _ => None,
    }
}

fn structural(
    snapshot: &Snapshot,
    ask: Ask,
    names: &[&str],
    scope: &RelPath,
    room: usize,
) -> Option<Vec<Line>> {
    let Some(name) = names.first() else {
        return Some(history::changes(snapshot, scope));
    };
    if let (Ask::History, Ok(path)) = (ask, reference::scope(snapshot, Some(name))) {
        return Some(history::changes(snapshot, &path));
    }
    let (found, others) = subject(snapshot, name).filter(|_| ask != Ask::Occurrences)?;
    let mut lines = match (ask, &found) {
        (Ask::History, Subject::Symbol(source, _) | Subject::File(source)) => {
            history::changes(snapshot, &source.path)
        }
        (Ask::Route, Subject::Symbol(source, from)) => match subject(snapshot, names.get(1)?)?.0 {
            Subject::Symbol(to_source, to) => {
                chain::lines(snapshot, (source, from), (to_source, to))
            }
            Subject::File(_) => return None,
        },
        (Ask::Route | Ask::Implementers, Subject::File(_)) => return None,
        // What only tests define is an option that they pass, and its occurrences say more.
        (Ask::Tests, Subject::Symbol(source, _)) if source.role == Role::Test => return None,
        (_, Subject::Symbol(source, it)) => {
            facts::symbol_lines(snapshot, ask, source, it, scope, room)
        }
        (_, Subject::File(source)) => facts::file_lines(snapshot, ask, source, scope),
    };
    lines.retain(|line| line.is_within(scope));
    if !others.is_empty() {
        lines.insert(
            1.min(lines.len()),
            Line::heading(format!(
                "Also so named: {}",
                list(
                    others
                        .iter()
                        .map(|(source, it)| format!("{}#{}", source.path, it.qualified)),
                    4
                )
            )),
        );
    }
    Some(lines)
}
