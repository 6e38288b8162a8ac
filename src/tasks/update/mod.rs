//! The task for what the wiki should tell and no marked statement leads to: what the project has
//! gained or broken for its users, and the deprecation, loss or change of something that a page names.
//!
//! One task, `update:new`, has all of it, since a feature may belong on another page than the one
//! that is suggested. `update:PAGE` is the part of it that is meant for one page.

mod additions;
mod announcement;
mod brief;
mod coverage;
mod deprecations;
mod effect;
mod examples;
mod gone;
mod mentions;
mod past;

use super::{Finished, Kind, Task, page_path};
use crate::analysis::Wiki;
use crate::base::{Digest, RelPath};
use crate::model::{PageFile, Source};
use additions::{Addition, Additions, Feature, Novelty};
use announcement::Tidings;
use coverage::Coverage;
use deprecations::Deprecation;
use examples::ChangedExample;
use gone::{Gone, Losses};
use mentions::Mentions;
use past::Since;

pub use brief::brief;

const WHOLE: &str = "new";

/// What is neither told nor passed over, each thing with its page.
#[derive(Default)]
struct News<'a> {
    deprecations: Vec<(&'a RelPath, Deprecation<'a>)>,
    gone: Vec<(&'a RelPath, Gone<'a>)>,
    features: Vec<(&'a RelPath, Feature<'a>)>,
    examples: Vec<(&'a RelPath, ChangedExample<'a>)>,
    minor: Vec<Addition<'a>>,
    /// The indexes among the `mentions` of what they announce as features, and as breaks.
    announced: Vec<usize>,
    breaks: Vec<usize>,
    /// The files of code that have changed.
    sources: Vec<&'a Source>,
    mentions: Option<Mentions<'a>>,
}

/// A new module in a folder that still waits to be explained is left to that task.
pub fn pending(wiki: &Wiki, finished: &Finished, to_explain: &[Task]) -> Option<Task> {
    let is_explained_later = |feature: &Feature| {
        let folder = feature.main.source.path.folder();
        let has_folder = |task: &Task| task.paths.contains(&folder) && !finished.contains(task);
        feature.main.novelty == Novelty::Module
            && !folder.is_root()
            && to_explain.iter().any(has_folder)
    };
    let news = News::of(wiki, WHOLE);
    if news.deprecations.is_empty()
        && news.gone.is_empty()
        && news.examples.is_empty()
        && news.breaks.is_empty()
        && news.features.iter().all(|(_, it)| is_explained_later(it))
    {
        return None;
    }
    Some(news.task(wiki, WHOLE))
}

/// It need have no news, so that the task's id is still good once all is told.
pub fn for_subject(wiki: &Wiki, subject: &str) -> Option<Task> {
    if subject != WHOLE && !wiki.project.pages.contains_key(&page_path(wiki, subject)?) {
        return None;
    }
    Some(News::of(wiki, subject).task(wiki, subject))
}

pub fn finish_keys(wiki: &Wiki, task: &Task) -> Vec<String> {
    News::of(wiki, &task.subject).finish_keys()
}

impl<'a> News<'a> {
    fn of(wiki: &'a Wiki, subject: &str) -> Self {
        let project = &wiki.project;
        let finished = Finished::of(wiki);
        let is_wanted =
            |page: &RelPath| subject == WHOLE || project.layout.page_name(page) == subject;
        let pages = project.content_pages();
        let pages: Vec<&PageFile> = pages.filter(|it| !it.page.footnotes.is_empty()).collect();

        let mut news = Self::default();
        for &file in pages.iter().filter(|file| is_wanted(&file.path)) {
            for deprecation in deprecations::on_page(wiki, file) {
                if !finished.has_key(&deprecation_key(&file.path, &deprecation)) {
                    news.deprecations.push((&file.path, deprecation));
                }
            }
        }

        let coverage = Coverage::of(wiki, &pages);
        if !coverage.explains_code() {
            return news;
        }
        let Some(since) = Since::start_of_writing(project) else {
            return news;
        };
        let past = since.past(project);
        let mut losses = Losses::of(project, &since, &past);
        for &file in pages.iter().filter(|file| is_wanted(&file.path)) {
            for gone in losses.on_page(wiki, file) {
                if !finished.has_key(&gone_key(&file.path, &gone)) {
                    news.gone.push((&file.path, gone));
                }
            }
            for example in examples::on_page(wiki, file, &since) {
                if !finished.has_key(&example.key(&file.path)) {
                    news.examples.push((&file.path, example));
                }
            }
        }
        let is_open = |it: &Addition| !coverage.has(it) && !finished.has_key(&addition_key(it));
        let additions = Additions::since(project, &since, &past);
        for feature in additions.features {
            if is_open(&feature.main)
                && let Some(page) = coverage.page_for(wiki, &feature)
                && is_wanted(page)
            {
                news.features.push((page, feature));
            }
        }
        news.minor = additions.minor;
        news.minor.retain(is_open);
        if subject == WHOLE {
            for index in additions.mentions.main_announcements(project) {
                let announcement = additions.mentions.announcement(index);
                if finished.has_key(&announcement.key()) {
                    continue;
                }
                let is_told =
                    |name: &String| !past.in_code.contains(name) && coverage.has_name(name);
                if announcement.tidings == Tidings::Break {
                    news.breaks.push(index);
                } else if !announcement.code.iter().any(is_told) {
                    news.announced.push(index);
                }
            }
        }
        news.sources = additions.sources;
        news.mentions = Some(additions.mentions);
        news
    }

    /// Those of the deprecations, losses, examples and features, in their order.
    fn pages(&self) -> impl Iterator<Item = &'a RelPath> {
        let first = self.deprecations.iter().map(|&(page, _)| page);
        let first = first.chain(self.gone.iter().map(|&(page, _)| page));
        let first = first.chain(self.examples.iter().map(|&(page, _)| page));
        first.chain(self.features.iter().map(|&(page, _)| page))
    }

    fn finish_keys(&self) -> Vec<String> {
        let deprecations = self.deprecations.iter();
        let keys = deprecations.map(|(page, it)| deprecation_key(page, it));
        let features = self.features.iter().map(|(_, it)| addition_key(&it.main));
        let gone = self.gone.iter().map(|(page, it)| gone_key(page, it));
        let examples = self.examples.iter().map(|(page, it)| it.key(page));
        let mut keys = Vec::from_iter(keys.chain(gone).chain(features).chain(examples));
        if let Some(mentions) = &self.mentions {
            let indexes = self.breaks.iter().chain(&self.announced);
            keys.extend(indexes.map(|&it| mentions.announcement(it).key()));
        }
        keys
    }

    fn task(&self, wiki: &Wiki, subject: &str) -> Task {
        let project = &wiki.project;
        let page = match subject {
            WHOLE => self.pages().next().cloned(),
            _ => page_path(wiki, subject),
        };
        let deprecated = self.deprecations.iter().map(|(_, it)| it.symbol.source);
        let sources = deprecated.chain(self.features.iter().map(|(_, it)| it.main.source));
        let paths = sources.map(|source| &source.path).chain(self.pages());
        Task {
            kind: Kind::Update,
            subject: subject.to_owned(),
            page: page.unwrap_or_else(|| project.layout.architecture()),
            section: None,
            paths: paths.cloned().collect(),
            stamp: stamp(wiki),
            inputs: Digest::of_parts(self.finish_keys()),
        }
    }
}

/// Of all that has changed, told or not, so that a save does not outdate the task's own id.
fn stamp(wiki: &Wiki) -> String {
    let since = Since::start_of_writing(&wiki.project);
    let paths = since.iter().flat_map(|since| &since.paths);
    let sources = paths.filter_map(|path| wiki.project.source(path.as_str()));
    let code = sources.filter(|source| source.outline().is_some());
    Digest::of_parts(code.map(|source| source.digest)).short(6)
}

fn deprecation_key(page: &RelPath, deprecation: &Deprecation) -> String {
    let symbol = deprecation.symbol;
    let path = symbol.source.path.as_str();
    Digest::of_parts([page.as_str(), path, symbol.definition.name()]).short(10)
}

fn gone_key(page: &RelPath, gone: &Gone) -> String {
    Digest::of_parts(["gone", page.as_str(), gone.name]).short(10)
}

/// What was passed over stays so, whichever page it would go to later.
fn addition_key(addition: &Addition) -> String {
    let parts = match addition.novelty {
        Novelty::Module => ["module", addition.source.path.as_str()],
        _ => ["name", addition.name.text.as_str()],
    };
    Digest::of_parts(parts).short(10)
}
