//! What a question asks for. Only this and `change::Asked` parse its text.

mod routes;
mod wants;

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

pub use self::routes::AboutRoutes;
pub use self::wants::Wants;
use super::Question;
use crate::base::text::pattern;

/// No phrasing is longer.
const MAX_PHRASING_BYTES: usize = 400;

pub struct Intent<'a> {
    /// Present if the whole question asks for something that can be looked up rather than ranked.
    pub lookup: Option<Lookup<'a>>,
    /// The same for each part of a question such as "who calls X, and what does it return?"
    pub clauses: Vec<Option<Lookup<'a>>>,
    /// Its terms and names, for the ranking.
    pub question: Question<'a>,
}

#[derive(Debug, PartialEq)]
pub enum Lookup<'a> {
    /// With the symbols or files that it is about: two for a path, and none for the project's history.
    Relation(Relation, Vec<&'a str>),
    /// Every place that has this text.
    Literal(&'a str),
    /// "Where is X used", with X not in quotes: a literal, unless it occurs nowhere.
    Usage(&'a str),
    /// A lone `key_name`: a literal, unless the project defines it.
    Key(&'a str),
    Routes(AboutRoutes<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    Callers,
    Callees,
    Implementers,
    Tests,
    Impact,
    Path,
    History,
}

#[derive(Clone, Copy)]
enum Phrasing {
    Relation(Relation),
    Occurrences,
    Usage,
}

/// Regular expressions for whole questions, in which `X` and `Y` stand for a symbol or a path.
/// The first that matches wins. `docs/query.md` lists them.
const PHRASINGS: &[(Phrasing, &[&str])] = &[
    (
        Phrasing::Relation(Relation::Callees),
        &[
            "what (?:does|do) X (?:call|use|import|depend on)",
            "(?:callees|dependencies|imports) of X",
        ],
    ),
    (
        Phrasing::Relation(Relation::Tests),
        &[
            "(?:(?:which|what) )?tests? (?:for|of|covers?|covering|that cover|exercises?) X",
            "(?:where|how) is X tested",
        ],
    ),
    (
        Phrasing::Relation(Relation::Callers),
        &[
            "(?:callers|users|importers) of X",
            "(?:who|what|which (?:files|functions|modules)) (?:calls?|uses?|imports?) X",
            "where is X (?:called|imported)(?: from)?",
        ],
    ),
    (
        Phrasing::Relation(Relation::Implementers),
        &[
            r"(?:who|what|which \w+) (?:implements?|extends?|subclass(?:es)?|overrides?|inherits? from) X",
            "(?:implementations|implementers|implementors|subclasses) of X",
        ],
    ),
    (
        Phrasing::Relation(Relation::Impact),
        &[
            "what (?:breaks|is affected|would break) (?:if|when) (?:I|we|you) (?:change|remove|rename|delete|edit) X",
            "what (?:breaks|is affected|would break) (?:if|when) X (?:changes|is removed|is changed)",
            "impact of (?:changing )?X",
            "what depends on X",
            "what does (?:a change to|changing) X (?:touch|affect)",
        ],
    ),
    (
        Phrasing::Relation(Relation::Path),
        &[
            "how (?:does|do) X (?:reach|get to|call|lead to|end up (?:in|at|calling)) Y",
            r"how does the (\w+ \w+) (?:form|page|button) (?:reach|get to|call|lead to) Y",
            "(?:(?:what is|show(?: me)?|trace|give(?: me)?) )?(?:the )?(?:call )?(?:path|way|chain|flow) from X to Y",
            "trace (?:from )?X to Y",
        ],
    ),
    (
        Phrasing::Occurrences,
        &[
            "(?:all )?(?:occurrences|uses|usages) of X",
            "(?:all )?references to X",
            "every (?:place|use of) (?:where )?X(?: occurs| is used)?",
        ],
    ),
    (
        Phrasing::Usage,
        &["where (?:is|does) X (?:used|occur|appear|read|set)"],
    ),
    (
        Phrasing::Relation(Relation::History),
        &[
            "what (?:has )?changed (?:recently )?in X(?: recently)?",
            "history of X",
            "(?:recent )?changes (?:to|in) X",
            "what (?:has )?changed(?: recently| lately)?",
        ],
    ),
];

/// Its group is what stands between two questions.
static CLAUSE_BREAK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i-u)([?;,]? and |[?;,.] )(?:who|what|which|where|when|how|why)\b")
});

static PATTERNS: LazyLock<Vec<(Phrasing, Regex)>> = LazyLock::new(|| {
    let kind = "(?: (?:function|method|class|trait|interface|property|decorator|form|page|button|component|handler|endpoint|route))?";
    let name =
        format!(r#"(?u-i:(?:the )?("[^"]+"|(?:GET|POST|PUT|PATCH|DELETE) /\S*?|\S+?){kind})"#);
    let compile = |wordings: &[&str]| {
        let any = wordings.join("|").replace(['X', 'Y'], &name);
        pattern(&format!("(?i-u)^(?:{any})[?.]?$"))
    };
    PHRASINGS
        .iter()
        .map(|(phrasing, wordings)| (*phrasing, compile(wordings)))
        .collect()
});

impl<'a> Intent<'a> {
    /// A path that it names may be an absolute one below `root`.
    pub fn parse(text: &'a str, also: &'a [String], root: &Path) -> Self {
        let question = Question::parse(text, also);
        let lookup = phrased(text, root)
            .or_else(|| quoted(text))
            .or_else(|| key(text))
            .or_else(|| AboutRoutes::parse(text).map(Lookup::Routes));
        let subject = question
            .names
            .keys()
            .copied()
            .min_by_key(|name| text.find(name).unwrap_or(usize::MAX));
        let mut parts = Vec::new();
        for clause in clauses(text) {
            let routes = || AboutRoutes::parse(clause).map(Lookup::Routes);
            let mut lookup = phrased(clause, root).or_else(routes);
            let name = match &mut lookup {
                Some(Lookup::Relation(_, names)) => names.first_mut(),
                Some(Lookup::Usage(name)) => Some(name),
                _ => None,
            };
            if let Some(name @ &mut "it") = name {
                match subject {
                    Some(subject) => *name = subject,
                    None => lookup = None,
                }
            }
            parts.push(lookup);
        }
        Self {
            lookup,
            clauses: parts,
            question,
        }
    }

    /// The identifier whose relations it asks for.
    pub fn related_name(&self) -> Option<&'a str> {
        match &self.lookup {
            Some(Lookup::Relation(relation, names))
                if !matches!(relation, Relation::History | Relation::Path) =>
            {
                let name = *names.first()?;
                (name.contains(['.', '_']) && !name.contains(' ')).then_some(name)
            }
            _ => None,
        }
    }

    /// Whether it asks for the relations or the occurrences of something, other than for its history.
    pub fn is_about_named_code(&self) -> bool {
        !matches!(
            self.lookup,
            None | Some(Lookup::Relation(Relation::History, _))
        )
    }
}

/// The parts of a question that asks several things. None if it asks one.
fn clauses(text: &str) -> Vec<&str> {
    let mut clauses = Vec::new();
    let mut start = 0;
    for found in CLAUSE_BREAK
        .captures_iter(text)
        .filter_map(|captures| captures.get(1))
    {
        clauses.push(&text[start..found.start()]);
        start = found.end();
    }
    if start == 0 || text.len() >= MAX_PHRASING_BYTES {
        return Vec::new();
    }
    clauses.push(&text[start..]);
    clauses
}

fn phrased<'a>(text: &'a str, root: &Path) -> Option<Lookup<'a>> {
    if text.len() >= MAX_PHRASING_BYTES || !text.contains(' ') {
        return None;
    }
    for (phrasing, pattern) in PATTERNS.iter() {
        let Some(captures) = pattern.captures(text) else {
            continue;
        };
        let groups = captures.iter().skip(1).flatten();
        let mut names = groups.map(|name| name.as_str().trim_matches(['`', '"', '\'']));
        if names.clone().any(str::is_empty) {
            return None;
        }
        return match phrasing {
            Phrasing::Usage if !text.contains('"') => names.next().map(Lookup::Usage),
            Phrasing::Usage | Phrasing::Occurrences => names.next().map(Lookup::Literal),
            Phrasing::Relation(relation) => Some(Lookup::Relation(
                *relation,
                names.map(|name| below_root(name, root)).collect(),
            )),
        };
    }
    None
}

fn below_root<'a>(name: &'a str, root: &Path) -> &'a str {
    let relative = Path::new(name).strip_prefix(root).ok();
    relative.and_then(Path::to_str).unwrap_or(name)
}

fn quoted(text: &str) -> Option<Lookup<'_>> {
    let inner = text.strip_prefix('"')?.strip_suffix('"')?;
    if inner.is_empty() || inner.contains(['"', '\n']) {
        return None;
    }
    Some(Lookup::Literal(inner))
}

fn key(text: &str) -> Option<Lookup<'_>> {
    let is_identifier = text
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '.');
    if !is_identifier || !text.contains('_') {
        return None;
    }
    Some(Lookup::Key(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wording_gives_its_lookup() {
        let relation =
            |relation, names: &[&'static str]| Some(Lookup::Relation(relation, names.to_vec()));
        let cases = [
            (
                "Who calls the `get` method?",
                relation(Relation::Callers, &["get"]),
            ),
            (
                "who imports /repo/a.py",
                relation(Relation::Callers, &["a.py"]),
            ),
            (
                "how does run reach Pool::get",
                relation(Relation::Path, &["run", "Pool::get"]),
            ),
            ("what changed", relation(Relation::History, &[])),
            ("where is \"a b\" used", Some(Lookup::Literal("a b"))),
            ("\"a b\"", Some(Lookup::Literal("a b"))),
            ("where is ` used", None),
            ("where is the timeout set", Some(Lookup::Usage("timeout"))),
            ("max_tries", Some(Lookup::Key("max_tries"))),
            ("who calls for help when it fails", None),
        ];
        for (text, expected) in cases {
            assert_eq!(
                Intent::parse(text, &[], Path::new("/repo")).lookup,
                expected,
                "{text}"
            );
        }
    }
}
