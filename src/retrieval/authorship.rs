//! "What did Ana decide?": the statements that a person wrote or said, and that still stand.

use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use rustc_hash::FxHashMap;

use crate::analysis::overlap;
use crate::base::text::pattern;
use crate::base::{RelPath, words};
use crate::compile::authors;
use crate::evidence::{Citation, Target};
use crate::model::{PageFile, Project};
use crate::page::{Page, markup};

static PHRASINGS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"(?:what|which \w+)(?: did| has) (?<name>.+?) (?:decided?|agreed?|chosen?|choose|made|make|write|written|say|said|noted?|add|added|changed?|recorded|record)",
        r"(?:decisions?|notes|statements|changes) (?:made |written )?(?:by|from) (?<name>.+?)",
        r"(?<name>.+?)['’]s (?:decisions?|notes)",
    ]
    .map(|start| pattern(&format!(r"(?i)^{start}(?: (?:about|on|regarding|for) (?<topic>.+?))?[?.! ]*$")))
});
static DECIDING: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)decid|decision|agree|cho+se"));

/// A statement, with whose it is.
pub struct Authored<'a> {
    pub person: String,
    pub day: String,
    pub file: &'a PageFile,
    pub statement: usize,
}

/// Newest first, but decisions before the rest if those are asked for. Empty if the question is about
/// something else, or names nobody whom the wiki knows.
pub fn find<'a>(project: &'a Project, question: &str, scope: &RelPath) -> Vec<Authored<'a>> {
    let Some(asked) = parse(question) else {
        return Vec::new();
    };
    let name = markup::folded(asked["name"].trim_start_matches('@'));
    let claims = claims_of(project, &name);
    let topic = words::hashed_stems(asked.name("topic").map_or("", |topic| topic.as_str()));
    let wants_decisions = DECIDING.is_match(&asked[0]);

    let mut found = Vec::new();
    for file in project.content_pages() {
        let speakers = speakers_in(&file.page, &name);
        if !file.path.is_within(scope) || (claims.is_empty() && speakers.is_empty()) {
            continue;
        }
        let title = words::hashed_stems(&file.title());
        for (index, statement) in file.page.statements.iter().enumerate() {
            let mut labels = statement.marks.iter().map(|mark| mark.label.as_str());
            let said = labels.find_map(|label| speakers.get(label));
            let written = claims.get(authors::fingerprint(&statement.words).as_str());
            let Some(Claim { person, day, age }) = said.or(written).cloned() else {
                continue;
            };
            let shared = overlap::count_shared(&topic, &file.terms()[index])
                + overlap::count_shared(&topic, &title);
            if shared == 0 && !topic.is_empty() {
                continue;
            }
            let is_aside = wants_decisions && !is_decision(file, &statement.words);
            let rank = (Reverse(shared), is_aside, Reverse(day.clone()), age);
            let authored = Authored {
                person,
                day,
                file,
                statement: index,
            };
            found.push((rank, authored));
        }
    }
    found.sort_by(|(a, _), (b, _)| a.cmp(b));
    found.into_iter().map(|(_, authored)| authored).collect()
}

fn parse(question: &str) -> Option<Captures<'_>> {
    // Most questions are ruled out here, before the patterns are even compiled.
    let start = markup::folded(&question[..question.floor_char_boundary(60)]);
    let hints = [
        "what did ",
        "what has ",
        "decision",
        "notes",
        "statements ",
        "changes by ",
    ];
    if !hints.iter().any(|hint| start.contains(hint)) {
        return None;
    }
    PHRASINGS.iter().find_map(|it| it.captures(question))
}

#[derive(Clone)]
struct Claim {
    person: String,
    day: String,
    /// How many entries of the log are newer.
    age: usize,
}

/// What the log says that this person wrote, by fingerprint.
fn claims_of<'a>(project: &'a Project, name: &str) -> FxHashMap<&'a str, Claim> {
    let mut claims = FxHashMap::default();
    // Of two who wrote the same words, the earlier had the idea, and comes later here.
    for (age, entry) in authors::entries(project).iter().enumerate() {
        let person = entry.person().filter(|person| is_called(person, name));
        for said in entry.said() {
            match person {
                Some(person) => {
                    let (person, day) = (person.to_owned(), entry.day.to_owned());
                    claims.insert(said, Claim { person, day, age })
                }
                None => claims.remove(said),
            };
        }
    }
    claims
}

/// The footnotes that cite this person's word, as `user:NAME`, by label.
fn speakers_in<'a>(page: &'a Page, name: &str) -> FxHashMap<&'a str, Claim> {
    let mut speakers = FxHashMap::default();
    for footnote in &page.footnotes {
        if !footnote.content.starts_with("user:") {
            continue;
        }
        let citation = Citation::read(&footnote.content);
        if let Target::User(Some(person)) = citation.target
            && is_called(&person, name)
        {
            let day = citation.remark.unwrap_or_default();
            speakers.insert(
                footnote.label.as_str(),
                Claim {
                    person,
                    day,
                    age: 0,
                },
            );
        }
    }
    speakers
}

fn is_decision(file: &PageFile, words: &str) -> bool {
    let page_type = file.page.frontmatter.text("type").unwrap_or_default();
    [words, file.path.as_str(), &page_type]
        .iter()
        .any(|text| DECIDING.is_match(text))
}

/// "ana" is Ana Lopez, and so is "ana.lopez".
fn is_called(person: &str, name: &str) -> bool {
    let is_separator = |c: char| !c.is_alphanumeric();
    let person = markup::folded(person);
    let mut asked = name
        .split(is_separator)
        .filter(|it| !it.is_empty())
        .peekable();
    asked.peek().is_some() && asked.all(|word| person.split(is_separator).any(|own| own == word))
}
