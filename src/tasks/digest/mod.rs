//! Tasks for the documents, or parts of long ones, that have no summary, or that have not been
//! compared with what the wiki says of their subjects.

mod brief;
mod comparison;
mod portion;

use std::cell::LazyCell;
use std::ops::Bound;

use rustc_hash::{FxHashMap, FxHashSet};

pub use brief::brief;

use super::{Kind, Task, refresh};
use crate::analysis::Wiki;
use crate::analysis::newer::closing_key;
use crate::base::{Lines, RelPath, tokens};
use crate::evidence::{Part, Target};
use crate::model::{PageFile, Project, Schema, Source};
use crate::page::markup;
use comparison::{Comparison, STAMP_DIGITS};
use portion::Portion;

/// A stamp starts with so many digits for the part's text.
const TEXT_DIGITS: usize = 6;
/// A digest takes in further parts only as far as it leaves this much for its rules and statements,
const TOKENS_BESIDE_TEXT: usize = 2_500;
/// and stays well within the length of any answer.
const MAX_TEXT_TOKENS: usize = 6_000;
/// If two documents differ only in one of these, their summaries keep the extension in their names.
const DOCUMENT_EXTENSIONS: [&str; 10] = [
    "md", "txt", "pdf", "docx", "html", "vtt", "srt", "pptx", "csv", "xlsx",
];

/// The page that summarises each document that has one, wherever that page has been moved to.
type Summaries<'a> = FxHashMap<RelPath, &'a RelPath>;

pub fn pending(wiki: &Wiki) -> Vec<Task> {
    let mut sources: Vec<&Source> = wiki.project.documents().collect();
    if sources.is_empty() {
        return Vec::new();
    }
    let Some(folder) = summary_folder(&wiki.project) else {
        return Vec::new();
    };
    // Oldest first, so that a later document can overrule an earlier one.
    sources.sort_by_cached_key(|&source| source.document()?.date.as_deref());
    let coverage = Coverage::of(wiki);
    let summaries = summaries(wiki);
    let unfinished = comparison::unfinished_parts(wiki);

    let mut tasks = Vec::new();
    for source in sources {
        let Some(document) = source.document() else {
            continue;
        };
        let Some(page) = summary_page(wiki, &folder, source, &summaries) else {
            continue;
        };
        for index in 0..document.parts.len() {
            let Some(part) = Portion::new(source, index..index + 1) else {
                continue;
            };
            let task = part.task(wiki, &page);
            if unfinished.contains(&(source.path.clone(), index))
                || !coverage.is_summarised(wiki, &task, &part)
            {
                tasks.push(task);
            }
        }
    }
    tasks
}

/// A digest with as many of the following parts as `budget` has room for. Any other task as it is.
pub fn widened(wiki: &Wiki, task: &Task, budget: usize) -> Task {
    let room = budget.saturating_sub(TOKENS_BESIDE_TEXT);
    let room = room.min(MAX_TEXT_TOKENS);
    let Some(mut portion) = portion_of(wiki, task) else {
        return task.clone();
    };
    let first = portion.clone();
    let coverage = Coverage::of(wiki);
    let is_to_read = |part: &Portion| {
        part.big_table().is_none()
            && !coverage.is_summarised(wiki, &part.task(wiki, &task.page), part)
    };
    if !is_to_read(&first) {
        return task.clone();
    }
    for part in first.following() {
        let wider = first.up_to(&part);
        if !is_to_read(&part) || part.day() != first.day() || tokens::estimate(&wider.text()) > room
        {
            break;
        }
        portion = wider;
    }
    portion.task(wiki, &task.page)
}

/// `None` unless the task is a digest.
fn portion_of<'a>(wiki: &'a Wiki, task: &Task) -> Option<Portion<'a>> {
    match task.kind {
        Kind::Digest => Portion::named(wiki, &task.subject),
        _ => None,
    }
}

/// Those of a task, in the order in which it shows them, due or not.
fn comparisons<'a>(wiki: &'a Wiki, task: &Task) -> Vec<Comparison<'a>> {
    match portion_of(wiki, task) {
        Some(portion) => comparison::of_portion(wiki, &portion),
        None => Vec::new(),
    }
}

/// What stands for `stamp` in an id: the digits for the text, and a hash of those for the statements.
pub fn shortened(project: &Project, stamp: &str) -> String {
    let (text, statements) = stamp.split_at_checked(TEXT_DIGITS).unwrap_or((stamp, ""));
    text.to_owned() + &refresh::shortened(project, statements)
}

/// Undoes [`shortened`]. Statements that the cache has lost count as not shown, and so come again.
pub fn expanded(project: &Project, in_id: &str) -> String {
    let (text, statements) = in_id.split_at_checked(TEXT_DIGITS).unwrap_or((in_id, ""));
    text.to_owned() + &refresh::expanded(project, statements).unwrap_or_default()
}

fn was_shown(task: &Task, words: &str) -> bool {
    let wanted = comparison::stamp(words);
    let stamps = task.stamp.as_bytes().get(TEXT_DIGITS..).unwrap_or_default();
    let mut stamps = stamps.chunks(STAMP_DIGITS);
    stamps.any(|stamp| stamp == wanted.as_bytes())
}

/// The statements that a task showed, and that are still to be kept or superseded.
pub fn shown_comparisons<'a>(wiki: &'a Wiki, task: &Task) -> Vec<Comparison<'a>> {
    let mut all = comparisons(wiki, task);
    all.retain(|comparison| comparison.is_due() && was_shown(task, comparison.words()));
    all
}

/// The task with only its first `count` statements. `None` if it has no more than those.
pub fn with_comparisons(task: &Task, count: usize) -> Option<Task> {
    let length = TEXT_DIGITS + count * STAMP_DIGITS;
    (task.kind == Kind::Digest && task.stamp.len() > length).then(|| Task {
        stamp: task.stamp.chars().take(length).collect(),
        ..task.clone()
    })
}

/// What the log records for a digest that is finished: the statements that it showed are kept, and
/// so are those that were written from it. Also returns how many others the next task has to show.
pub fn keys_to_finish(wiki: &Wiki, task: &Task) -> (Vec<String>, usize) {
    let Some(portion) = portion_of(wiki, task) else {
        return (Vec::new(), 0);
    };
    let parts = Vec::from_iter(portion.each_part().map(|part| part.task(wiki, &task.page)));
    let mut keys = Vec::from_iter(parts.iter().map(Task::finish_key));
    let mut left = 0;
    let mut is_done = true;
    for comparison in comparison::of_portion(wiki, &portion) {
        let is_own = comparison.is_written_from(wiki, &portion);
        let was_shown = was_shown(task, comparison.words());
        let mut is_left = false;
        for pair in &comparison.pairs {
            let is_in_view = portion.has_part(&pair.passage.path, pair.passage.part);
            // Pairs with a later statement come from the whole wiki, and most are another digest's.
            let is_own_near_miss = !pair.is_related() && (is_in_view || pair.later.is_none());
            if was_shown || (is_own && is_in_view) || is_own_near_miss {
                keys.extend(pair.keys());
            } else {
                is_left |= pair.is_related();
                is_done &= !comparison::is_required(pair);
            }
        }
        left += usize::from(is_left);
    }
    if is_done {
        left = 0;
        keys.extend(parts.iter().map(|part| closing_key(part.inputs)));
    }
    keys.sort_unstable();
    keys.dedup();
    (keys, left)
}

/// How many statements a task has yet to have kept or superseded.
pub fn uncompared(wiki: &Wiki, task: &Task) -> usize {
    portion_of(wiki, task).map_or(0, |it| comparison::count_required(wiki, &it, |_| false))
}

/// Whether a digest, as it was handed out, leaves parts or statements of its document to another call.
pub fn leaves_more(wiki: &Wiki, task: &Task) -> bool {
    let Some(portion) = portion_of(wiki, task) else {
        return false;
    };
    // A part may be done already, as when an earlier document had the same text.
    let coverage = LazyCell::new(|| Coverage::of(wiki));
    let is_to_read =
        |part: Portion| !coverage.is_summarised(wiki, &part.task(wiki, &task.page), &part);
    portion.following().any(is_to_read)
        || comparison::count_required(wiki, &portion, |words| was_shown(task, words)) > 0
}

/// Whether a digest has its summary, and lacks only comparisons.
pub fn only_compares(wiki: &Wiki, task: &Task) -> bool {
    portion_of(wiki, task)
        .is_some_and(|portion| Coverage::of(wiki).is_summarised(wiki, task, &portion))
        && uncompared(wiki, task) > 0
}

pub fn for_subject(wiki: &Wiki, subject: &str) -> Option<Task> {
    let portion = Portion::named(wiki, subject)?;
    let folder = summary_folder(&wiki.project)?;
    let page = summary_page(wiki, &folder, portion.source, &summaries(wiki))?;
    Some(portion.task(wiki, &page))
}

/// The document that a new page at this path would summarise.
pub fn summarised_by<'a>(wiki: &'a Wiki, page: &RelPath) -> Option<&'a Source> {
    let folder = summary_folder(&wiki.project).filter(|folder| page.is_within(folder))?;
    wiki.project
        .documents()
        .find(|source| default_summary_page(wiki, &folder, source).as_ref() == Some(page))
}

/// What the wiki's pages have taken from the sources.
#[derive(Default)]
struct Coverage {
    /// Each cited file, with the passages that its summary cites. Citing a file whole adds no passage.
    summarised: FxHashMap<RelPath, Vec<Lines>>,
    /// By any page. An answer that quotes one line has not digested the rest.
    cited: FxHashSet<RelPath>,
    /// The words of pages that look like file names. Gathered only in a wiki kept by hand.
    file_names: FxHashSet<String>,
}

impl Coverage {
    fn of(wiki: &Wiki) -> Self {
        let mut coverage = Self::default();
        for file in wiki.project.content_pages() {
            coverage.add_citations(wiki, file);
            if !wiki.project.wiki_is_ours() {
                coverage.add_file_names(&file.page.text);
            }
        }
        coverage
    }

    fn add_citations(&mut self, wiki: &Wiki, file: &PageFile) {
        let is_summary = is_summary(&wiki.project, file);
        let checks = wiki.checker.check(&wiki.project, file);
        for check in checks.iter().flat_map(|checked| &checked.citations) {
            let target = &check.citation.target;
            let Some(path) = check.path().or(target.path()) else {
                continue;
            };
            self.cited.insert(path.clone());
            if !is_summary {
                continue;
            }
            let passages = self.summarised.entry(path.clone()).or_default();
            if !is_whole_file(target)
                && let Some(lines) = check.lines
            {
                passages.push(lines);
            }
        }
    }

    fn add_file_names(&mut self, text: &str) {
        let is_delimiter = |c: char| c.is_whitespace() || "[]()\"'`,|".contains(c);
        let names = text
            .split(is_delimiter)
            .filter(|word| word.contains('.'))
            .filter_map(|path| path.rsplit('/').next());
        self.file_names.extend(names.map(str::to_owned));
    }

    /// `task` is that of `portion`.
    fn is_summarised(&self, wiki: &Wiki, task: &Task, portion: &Portion) -> bool {
        let source = portion.source;
        let is_cited = self.summarised.get(&source.path).is_some_and(|passages| {
            portion.document.parts.len() == 1
                || passages.iter().any(|it| it.overlaps(portion.lines()))
        });
        is_cited
            || self.is_digested_by_hand(wiki, source)
            || wiki.is_finished(&task.finish_key())
            || wiki.is_finished(&closing_key(task.inputs))
    }

    /// A wiki kept by hand does not cite the documents that it has digested: it names or links them.
    fn is_digested_by_hand(&self, wiki: &Wiki, source: &Source) -> bool {
        if wiki.project.wiki_is_ours() || self.cited.contains(&source.path) {
            return false;
        }
        self.file_names.contains(source.path.name())
            || wiki.backlinks().linking_to(&source.path).next().is_some()
    }
}

fn is_summary(project: &Project, file: &PageFile) -> bool {
    file.is_summary() || Schema::of(project).type_for(&file.path, &project.layout.wiki) == "source"
}

fn is_whole_file(target: &Target) -> bool {
    matches!(
        target,
        Target::Source {
            part: Part::Whole,
            quote: None,
            ..
        }
    )
}

/// A summary is a page of type `source` that cites one file only.
fn summaries(wiki: &Wiki) -> Summaries<'_> {
    let mut summaries = Summaries::default();
    for file in wiki.project.content_pages() {
        if !file.is_summary() {
            continue;
        }
        let checks = wiki.check(file);
        let mut cited = checks
            .iter()
            .flat_map(|checked| &checked.citations)
            .filter_map(|check| check.citation.target.path());
        if let Some(first) = cited.next()
            && cited.all(|path| path == first)
        {
            summaries.insert(first.clone(), &file.path);
        }
    }
    summaries
}

fn summary_folder(project: &Project) -> Option<RelPath> {
    let schema = Schema::of(project);
    Some(project.layout.wiki.child(schema.folder_for("source")?))
}

/// The default page, unless that is missing and a summary exists elsewhere.
fn summary_page(
    wiki: &Wiki,
    folder: &RelPath,
    source: &Source,
    summaries: &Summaries,
) -> Option<RelPath> {
    let default = default_summary_page(wiki, folder, source)?;
    match summaries.get(&source.path) {
        Some(&moved) if !wiki.project.pages.contains_key(&default) => Some(moved.clone()),
        _ => Some(default),
    }
}

/// `raw/kickoff.pdf` is summarised in `wiki/sources/kickoff.md`.
fn default_summary_page(wiki: &Wiki, folder: &RelPath, source: &Source) -> Option<RelPath> {
    let project = &wiki.project;
    let layout = &project.layout;
    let mut name = layout
        .document_folders
        .iter()
        .find_map(|folder| source.path.below(folder))?;
    if !exists_in_other_format(project, &source.path)
        && let Some((stem, _)) = name.rsplit_once('.')
    {
        name = stem;
    }
    Some(folder.child(&format!("{}.md", markup::portable_name(name))))
}

fn exists_in_other_format(project: &Project, path: &RelPath) -> bool {
    let start = format!("{}.", path.folder().child(path.stem()));
    let from_start = (Bound::Included(start.as_str()), Bound::Unbounded);
    let later = project.sources.range::<str, _>(from_start);
    later
        .map_while(|(other, _)| other.as_str().strip_prefix(&start))
        .any(|extension| extension != path.extension() && DOCUMENT_EXTENSIONS.contains(&extension))
}
