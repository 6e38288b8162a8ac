//! What the files that have changed since the wiki was begun were like then.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::mentions::{code_in_prose, tokens};
use crate::base::{Digest, RelPath};
use crate::code::{Language, Outline};
use crate::model::{Commit, Project, Role, start_of_writing};

const MEMO: &str = "past-of-the-wiki";
/// Each is read from git and parsed, once. Those that most commits changed are taken.
const MAX_FILES: usize = 400;

/// The history since the wiki was begun.
pub struct Since {
    pub start: Commit,
    /// Newest first.
    pub commits: Vec<Commit>,
    /// The code and the docs that they changed, added or deleted.
    pub paths: BTreeSet<RelPath>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Past {
    /// The qualified names in each file of code that there was.
    pub definitions: BTreeMap<RelPath, BTreeSet<String>>,
    /// The words in the parameters of the functions with each bare name.
    pub parameters: BTreeMap<String, BTreeSet<String>>,
    /// All words of that code, outside its comments.
    pub in_code: BTreeSet<String>,
    /// The words that the docs wrote as code.
    pub in_docs: BTreeSet<String>,
}

impl Since {
    /// `None` if neither code nor docs have changed.
    pub fn start_of_writing(project: &Project) -> Option<Self> {
        let start = start_of_writing(project)?;
        let recent = project.history.recent();
        // A merge is not among the recent commits, and nor is a commit of long ago.
        let commits: Vec<Commit> = match recent.iter().position(|it| it.id == start.id) {
            Some(position) => recent[..position].to_vec(),
            None => Vec::from_iter(recent.iter().filter(|it| it.date >= start.date).cloned()),
        };
        let added = project.history.added_since(&start.id);
        let mut counts: BTreeMap<&RelPath, usize> = BTreeMap::new();
        for path in commits.iter().flat_map(|it| &it.paths).chain(&added) {
            if matches!(role(project, path), Some(Role::Code | Role::Docs)) {
                *counts.entry(path).or_default() += 1;
            }
        }
        let mut paths = Vec::from_iter(counts.keys().copied());
        paths.sort_by_key(|path| Reverse(counts[path]));
        let paths: BTreeSet<RelPath> = paths.into_iter().take(MAX_FILES).cloned().collect();
        if paths.is_empty() {
            return None;
        }
        Some(Self {
            start,
            commits,
            paths,
        })
    }

    pub fn past(&self, project: &Project) -> Past {
        let paths = self.paths.iter().map(RelPath::as_str);
        let key = Digest::of_parts(paths.chain([self.start.id.as_str()]));
        if let Some(past) = project.memo.load(MEMO, key) {
            return past;
        }
        let read = |path| Some((path, project.history.text_at(&self.start.id, path, false)?));
        let texts: Vec<(&RelPath, String)> = self.paths.iter().filter_map(read).collect();
        let parse = |(path, text): &(&RelPath, String)| {
            Language::of(path, text).map(|language| (language, language.outline(text)))
        };
        let outlines: Vec<Option<(Language, Outline)>> = texts.par_iter().map(parse).collect();

        let mut past = Past::default();
        for ((path, text), code) in texts.iter().zip(outlines) {
            match code {
                Some((language, outline)) => past.add_code(path, text, language, &outline),
                None => {
                    let words = code_in_prose(text).flat_map(|(_, words)| words);
                    past.in_docs.extend(words.map(str::to_owned));
                }
            }
        }
        project.memo.save(MEMO, key, &past);
        past
    }
}

/// `None` for a page, and for what is ignored today.
fn role(project: &Project, path: &RelPath) -> Option<Role> {
    if let Some(source) = project.source(path.as_str()) {
        return Some(source.role);
    }
    if project.texts.is_present(path) || project.layout.is_page(path) {
        return None;
    }
    Some(Role::of(path, Language::of(path, "").is_some()))
}

impl Past {
    fn add_code(&mut self, path: &RelPath, text: &str, language: Language, outline: &Outline) {
        let names = self.definitions.entry(path.clone()).or_default();
        for definition in outline.definitions.iter() {
            names.insert(definition.qualified.to_string());
            if definition.kind.is_callable()
                && let Some(parameters) = language.parameters(definition, text)
            {
                let known = self.parameters.entry(definition.name().to_owned());
                let words = parameters.words().map(str::to_owned);
                known.or_default().extend(words);
            }
        }
        for (_, line) in code_lines(text, outline) {
            for word in tokens(line) {
                if !self.in_code.contains(word) {
                    self.in_code.insert(word.to_owned());
                }
            }
        }
    }
}

/// The lines that are no comment, each after its number.
pub fn code_lines<'a>(text: &'a str, outline: &'a Outline) -> impl Iterator<Item = (u32, &'a str)> {
    (1..).zip(text.lines()).filter(|&(number, _)| {
        let comments = &outline.comments;
        let next = comments.partition_point(|run| run.last < number);
        !comments.get(next).is_some_and(|run| run.contains(number))
    })
}
