//! "What did Ana decide?": the statements that a person wrote, and that still stand.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use crate::analysis::overlap;
use crate::base::text::pattern;
use crate::base::{RelPath, words};
use crate::compile::authors;
use crate::model::{PageFile, Project};
use crate::page::markup;

static PHRASINGS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"(?:what|which \w+)(?: did| has|'s) (?<name>.+?) (?<verb>decided?|agreed?|chosen?|choose|made|make|write|written|say|said|noted?|add|added|changed?|recorded|record)",
        r"(?<verb>decisions?|notes|statements|changes) (?:made |written )?(?:by|from) (?<name>.+?)",
        r"(?<name>.+?)['’]s (?<verb>decisions?|notes)",
    ]
    .map(|start| pattern(&format!(r"(?i)^{start}(?: (?:about|on|regarding|for) (?<topic>.+?))?[?.! ]*$")))
});
static DECIDING: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)decid|decision|agree|cho+se"));

/// A statement, with who wrote it and when.
pub struct Authored<'a> {
    pub person: &'a str,
    pub day: &'a str,
    pub file: &'a PageFile,
    pub statement: usize,
}

/// Newest first, but decisions before the rest if those are asked for. Empty if the question is about
/// something else, or names nobody in the log.
pub fn find<'a>(project: &'a Project, question: &str, scope: &RelPath) -> Vec<Authored<'a>> {
    // Most questions are ruled out here, before the patterns are even compiled.
    let start = markup::folded(&question[..question.floor_char_boundary(60)]);
    let hints = [" did ", " has ", "'s ", "’s ", " by ", " from "];
    let log = project.pages.get(&project.layout.log());
    if !hints.iter().any(|hint| start.contains(hint))
        || !log.is_some_and(|log| authors::has_claims(&log.page.text))
    {
        return Vec::new();
    }
    let Some(asked) = PHRASINGS.iter().find_map(|it| it.captures(question)) else {
        return Vec::new();
    };
    let name = markup::folded(asked["name"].trim_start_matches('@'));

    // Of two who wrote the same words, the earlier had the idea.
    let mut claims = FxHashMap::default();
    for (age, entry) in authors::entries(project).iter().enumerate() {
        if let Some(person) = entry.person() {
            claims.extend(entry.said().map(|said| (said, (age, person, entry.day))));
        }
    }
    claims.retain(|_, (_, person, _)| is_called(person, &name));
    if claims.is_empty() {
        return Vec::new();
    }

    let topic = words::hashed_stems(asked.name("topic").map_or("", |topic| topic.as_str()));
    let wants_decisions = DECIDING.is_match(&asked[0]);
    let mut found = Vec::new();
    for file in project
        .content_pages()
        .filter(|it| it.path.is_within(scope))
    {
        let title = words::hashed_stems(&file.title());
        for (index, statement) in file.page.statements.iter().enumerate() {
            let fingerprint = authors::fingerprint(&statement.words);
            let Some(&(age, person, day)) = claims.get(fingerprint.as_str()) else {
                continue;
            };
            let shared = overlap::count_shared(&topic, &file.terms()[index])
                + overlap::count_shared(&topic, &title);
            if shared == 0 && !topic.is_empty() {
                continue;
            }
            let is_decision = DECIDING.is_match(&statement.words)
                || DECIDING.is_match(file.path.as_str())
                || file.page.frontmatter.text("type").as_deref() == Some("decision");
            let rank = (
                std::cmp::Reverse(shared),
                wants_decisions && !is_decision,
                age,
            );
            let authored = Authored {
                person,
                day,
                file,
                statement: index,
            };
            found.push((rank, authored));
        }
    }
    found.sort_by_key(|(rank, _)| *rank);
    found.into_iter().map(|(_, authored)| authored).collect()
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
