//! The tests that are named after what changed.

use rustc_hash::FxHashMap;

use super::{NAME_WEIGHT, Reason, Vote, may_hold_tests, strongest_for_each};
use crate::base::words;
use crate::code::Language;
use crate::model::{Role, Source};
use crate::retrieval::change::breakage::module_name;
use crate::retrieval::change::{Change, FileEdit, MAX_FOLLOWED};
use crate::search::bm25::idf;

/// How many changed definitions of one file a test's name is compared with.
const MAX_SUBJECTS: usize = 60;
const OTHER_SUBJECT_WEIGHT: f64 = 0.4;
/// A test is named after something if that explains this much of its name, and it says this much of the other.
const MIN_EXPLAINED: f64 = 0.7;
const MIN_SAID: f64 = 0.45;

/// The words of a test's path, each with its rarity among those of all tests.
struct TestNames<'a> {
    tests: Vec<TestName<'a>>,
    counts: FxHashMap<String, usize>,
}

struct TestName<'a> {
    source: &'a Source,
    /// Of the file's name, or of its folder's if the file is only called `tests`.
    name: Vec<String>,
}

impl<'a> TestNames<'a> {
    fn of(change: Change<'a>) -> Self {
        let sources = change.now.project.sources.values();
        let tests =
            sources.filter(|source| source.role == Role::Test && source.outline().is_some());
        let tests: Vec<TestName> = tests
            .map(|source| {
                let mut name = stems(module_name(source));
                if name.is_empty() {
                    name = stems(source.path.folder().name());
                }
                TestName { source, name }
            })
            .collect();
        let mut counts = FxHashMap::default();
        for stem in tests.iter().flat_map(|test| &test.name) {
            *counts.entry(stem.clone()).or_default() += 1;
        }
        Self { tests, counts }
    }

    /// The share of `stems` that `is_found` accepts, with rare words counting more.
    fn share(&self, stems: &[String], is_found: impl Fn(&str) -> bool) -> f64 {
        let rarity = |stem: &String| {
            let count = self.counts.get(stem).copied().unwrap_or(1);
            idf(count, self.tests.len() + 1)
        };
        let found: f64 = stems.iter().filter(|stem| is_found(stem)).map(rarity).sum();
        found / stems.iter().map(rarity).sum::<f64>().max(f64::MIN_POSITIVE)
    }

    /// How much of a test's words stand for those of the code.
    fn explained(&self, of_test: &[String], of_code: &[String]) -> f64 {
        self.share(of_test, |short| {
            of_code.iter().any(|word| stands_for(short, word))
        })
    }

    /// How much of the code's words a test's say.
    fn said(&self, of_test: &[String], of_code: &[String]) -> f64 {
        self.share(of_code, |word| {
            of_test.iter().any(|short| stands_for(short, word))
        })
    }
}

/// A test may shorten `response` to `res`, but its `textarea` is not the code's `text`.
fn stands_for(short: &str, word: &str) -> bool {
    short == word || (short.len() >= 3 && word.starts_with(short))
}

fn stems(name: &str) -> Vec<String> {
    let mut stems = Vec::new();
    words::each_word(name, |word| {
        for part in words::parts(word)
            .into_iter()
            .filter(|part| !Language::is_test_affix(part))
        {
            stems.push(words::terms(part, false).trim_end().to_owned());
        }
    });
    stems
}

/// Whether a test uses another file of the changed one's name, and not that one: a project has many `utils`.
fn is_of_a_namesake(change: Change, test: &Source, changed: &Source) -> bool {
    let graph = change.now.test_graph();
    let mut used = graph.uses(&test.path);
    used.any(|(path, _)| path.name() == changed.path.name())
        && graph.names_used(&test.path, &changed.path).is_none()
        && module_name(changed) == changed.path.stem()
}

/// `test_pool.py` is named after `pool.py`, and `pool.get.js` after that file's `get`.
pub(super) fn by_name<'a>(change: Change<'a>, code: &[&FileEdit<'a>]) -> Vec<Vote<'a>> {
    let names = TestNames::of(change);
    let mut votes = Vec::new();
    for file in code.iter().take(MAX_FOLLOWED) {
        let Some(source) = file.new.or(file.old) else {
            continue;
        };
        let folders = stems(source.path.folder_str());
        let of_file = stems(module_name(source));
        let definitions = file
            .edits
            .iter()
            .filter(|edit| edit.matters())
            .take(MAX_SUBJECTS);
        let mut subjects = vec![(source.path.name(), of_file.clone())];
        subjects.extend(definitions.map(|edit| {
            let name = edit.symbol().definition.qualified.as_str();
            (name, stems(name))
        }));
        let mut all: Vec<String> = subjects
            .iter()
            .flat_map(|(_, stems)| stems.clone())
            .collect();
        all.sort();
        all.dedup();
        for test in &names.tests {
            let mut explained = names.explained(&test.name, &all);
            if explained <= 0.0 {
                continue;
            }
            // The first word is the subject: `profile.utils.test` is not about `token.utils`.
            if names.explained(&test.name[..1], &all) <= 0.0 {
                explained *= OTHER_SUBJECT_WEIGHT;
            }
            if is_of_a_namesake(change, test.source, source) {
                explained *= OTHER_SUBJECT_WEIGHT;
            }
            let said = subjects
                .iter()
                .map(|(subject, stems)| (names.said(&test.name, stems), *subject));
            let (said, subject) = said
                .rev()
                .max_by(|(a, _), (b, _)| a.total_cmp(b))
                .unwrap_or_default();
            let of_folder = names.said(
                &stems(test.source.path.folder_str()),
                &folders[folders.len().saturating_sub(1)..],
            );
            let nearness = if test.source.path.folder_str() == source.path.folder_str() {
                1.0
            } else {
                of_folder
            };
            votes.push(Vote {
                test: test.source,
                weight: NAME_WEIGHT * explained * (1.0 + said) / 2.0 * (0.7 + 0.3 * nearness),
                reason: if explained >= MIN_EXPLAINED && said >= MIN_SAID {
                    Reason::NamedAfter(subject)
                } else {
                    Reason::NamedPartlyAfter(subject)
                },
            });
        }
        // Tests that stand in the changed file are named after it as well as any.
        if source.role == Role::Code && may_hold_tests(source) {
            votes.extend(file.new.map(|test| Vote {
                test,
                weight: NAME_WEIGHT,
                reason: Reason::Beside,
            }));
        }
    }
    strongest_for_each(votes)
}
