//! Tasks for statements whose evidence has changed or was never recorded, or next to which code has changed.
//!
//! Work goes by change, so that each diff is read once. A task is named after a page. It takes the
//! changes that the page's statements rest on, and with them every statement of any other page that
//! rests on the same, with that statement's other changes in turn.

mod block;
mod brief;
mod guarded;
mod linked;
mod neighbours;
mod order;
mod stamp;

use rustc_hash::FxHashMap;

use super::{Finished, Kind, Task, page_path};
use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::evidence::{Check, CheckedStatement};
use crate::model::{PageFile, Symbol};
use crate::page::Statement;
use linked::Linked;
use order::by_change;

pub use brief::brief;
pub use stamp::{covers, expanded, keys_for_page, shortened};

/// A task's stamp grows with its statements, so they are limited. The others wait for the next.
const MAX_STATEMENTS: usize = 120;
/// A log may record as finished, under one key, up to this many of a page's first statements.
const MAX_FINISHED_AS_ONE: usize = 15;

/// A statement with a mark that a refresh can clear.
#[derive(Clone)]
pub struct Open<'a> {
    pub file: &'a PageFile,
    pub checked: CheckedStatement,
    /// The addresses of the code or text whose change it is judged by.
    subjects: Vec<String>,
    /// The names of the constants and methods that changed with those.
    constants: Vec<String>,
}

impl<'a> Open<'a> {
    fn new(wiki: &Wiki, file: &'a PageFile, checked: &CheckedStatement) -> Self {
        let (mut subjects, mut constants) = (Vec::new(), Vec::new());
        for check in checked.citations.iter().filter(|it| it.is_marked()) {
            // A part whose name is lost is described in words, which unrelated statements share.
            let names = check.changed_parts.iter().filter(|it| !it.contains(' '));
            constants.extend(names.cloned());
            let blamed = neighbours::blamed(wiki, check);
            if blamed.is_empty() || check.needs_writer() {
                subjects.push(check.citation.target.address());
            }
            subjects.extend(blamed.into_iter().map(Symbol::address));
        }
        Self {
            file,
            checked: checked.clone(),
            subjects,
            constants,
        }
    }

    fn changes(&self) -> impl Iterator<Item = &String> {
        self.subjects.iter().chain(&self.constants)
    }

    pub fn statement(&self) -> &'a Statement {
        &self.file.page.statements[self.checked.statement]
    }

    /// Its citations that have a mark.
    fn checks(&self) -> impl Iterator<Item = &Check> {
        self.checked.citations.iter().filter(|it| it.is_marked())
    }
}

/// No statement is in two of these tasks, so they can be done side by side.
pub fn pending(wiki: &Wiki, finished: &Finished) -> Vec<Task> {
    let mut open = Vec::new();
    for file in wiki.project.content_pages() {
        open.extend(unfinished_statements(wiki, file, finished));
    }
    let mut tasks = Vec::new();
    let mut linked = Linked::new(&open);
    let all: Vec<usize> = (0..open.len()).collect();
    for page in all.chunk_by(|&a, &b| open[a].file.path == open[b].file.path) {
        let mut members = linked.take(page.iter().copied());
        members.sort_unstable();
        if !members.is_empty() {
            let statements = members.iter().map(|&it| open[it].clone()).collect();
            tasks.push(task(wiki, &open[page[0]].file.path, &by_change(statements)));
        }
    }
    tasks
}

/// The pending refresh of that name, if there is one. Unlike the task that [`super::named`] gives,
/// it leaves out the statements that another pending task has.
pub fn pending_refresh(wiki: &Wiki, name: &str) -> Option<Task> {
    name.strip_prefix("refresh:")?;
    let tasks = pending(wiki, &Finished::of(wiki));
    tasks.into_iter().find(|task| task.name() == name)
}

/// The page's next task. If all of its tasks are finished, this is the first one again.
pub fn for_subject(wiki: &Wiki, subject: &str, finished: &Finished) -> Option<Task> {
    let file = wiki.project.pages.get(&page_path(wiki, subject)?)?;
    let mut statements = with_sharers(wiki, file, |it| unfinished_statements(wiki, it, finished));
    if statements.is_empty() {
        statements = with_sharers(wiki, file, |it| open_statements(wiki, it));
    }
    Some(task(wiki, &file.path, &by_change(statements)))
}

/// The task for only the first `count` statements of another. It can clear, and end, no others.
pub fn narrowed(wiki: &Wiki, whole: &Task, count: usize) -> Task {
    let mut statements = shown_statements(wiki, whole);
    statements.truncate(count);
    task(wiki, &whole.page, &statements)
}

/// The statements that a task shows and that are still open, in its order.
pub fn shown_statements<'a>(wiki: &'a Wiki, task: &Task) -> Vec<Open<'a>> {
    let mut shown = Vec::new();
    for file in pages_from(wiki, &task.page) {
        let keys = keys_for_page(&task.stamp, &task.page, &file.path);
        if !keys.is_empty() {
            let is_covered =
                |it: &Open| it.checks().all(|check| covers(&wiki.project, keys, check));
            shown.extend(open_statements(wiki, file).into_iter().filter(is_covered));
        }
    }
    by_change(shown)
}

/// The statements as the task numbered them. `None` if some have been settled or have changed since.
pub fn numbered_statements<'a>(wiki: &'a Wiki, task: &Task) -> Option<Vec<Open<'a>>> {
    let shown = shown_statements(wiki, task);
    (stamp::of(&wiki.project, &task.page, &shown) == task.stamp).then_some(shown)
}

/// The pages in a task's order: its own, then the others.
fn pages_from<'a>(wiki: &'a Wiki, own: &RelPath) -> Vec<&'a PageFile> {
    let first = wiki.project.pages.get(own).map(|file| &**file);
    let others = wiki.project.content_pages().filter(|it| it.path != *own);
    first.into_iter().chain(others).collect()
}

/// How many statements are open on a task's page, or share a change with one of those.
pub fn open_count(wiki: &Wiki, task: &Task) -> usize {
    let Some(file) = wiki.project.pages.get(&task.page) else {
        return 0;
    };
    with_sharers(wiki, file, |it| open_statements(wiki, it)).len()
}

/// A key for each statement, so that it stays finished whichever task it falls to later.
pub fn finish_keys(wiki: &Wiki, task: &Task) -> Vec<String> {
    let statements = shown_statements(wiki, task);
    let alone = statements.chunks(1);
    alone.map(|one| finish_key(wiki, one)).collect()
}

/// Of some statements of one page.
fn finish_key(wiki: &Wiki, statements: &[Open]) -> String {
    task(wiki, &statements[0].file.path, statements).finish_key()
}

fn task(wiki: &Wiki, page: &RelPath, statements: &[Open]) -> Task {
    let statements = &statements[..statements.len().min(MAX_STATEMENTS)];
    let mut paths = Vec::new();
    for statement in statements {
        for check in statement.checks() {
            paths.extend(check.path().or(check.citation.target.path()).cloned());
        }
        if statement.file.path != *page {
            paths.push(statement.file.path.clone());
        }
    }
    Task {
        kind: Kind::Refresh,
        subject: wiki.project.layout.page_name(page).to_owned(),
        page: page.clone(),
        section: None,
        paths,
        inputs: stamp::inputs(page, statements),
        stamp: stamp::of(&wiki.project, page, statements),
    }
}

/// The statements that `of_page` gives for `file`, and those of other pages that share a change with them.
fn with_sharers<'a>(
    wiki: &'a Wiki,
    file: &'a PageFile,
    of_page: impl Fn(&'a PageFile) -> Vec<Open<'a>>,
) -> Vec<Open<'a>> {
    let mut statements = of_page(file);
    if statements.is_empty() {
        return statements;
    }
    let own = 0..statements.len();
    for other in wiki.project.content_pages() {
        if other.path != file.path {
            statements.extend(of_page(other));
        }
    }
    let mut members = Linked::new(&statements).take(own);
    members.sort_unstable();
    members.iter().map(|&it| statements[it].clone()).collect()
}

/// Stale ones first, those with the same evidence together, and those that are only marked `CHECK`
/// last. Saved logs rely on this order.
fn open_statements<'a>(wiki: &Wiki, file: &'a PageFile) -> Vec<Open<'a>> {
    let mut group_by_address = FxHashMap::default();
    let mut open = Vec::new();
    // Not `wiki.check`: the `CHECK` of a newer document is for that document's digest.
    for checked in wiki.checker.check(&wiki.project, file).iter() {
        if let Some(check) = checked.citations.iter().find(|it| it.needs_writer()) {
            let address = check.citation.target.address();
            let next_group = group_by_address.len();
            let group = *group_by_address.entry(address).or_insert(next_group);
            open.push((group, Open::new(wiki, file, checked)));
        } else if checked.citations.iter().any(Check::is_marked) {
            open.push((usize::MAX, Open::new(wiki, file, checked)));
        }
    }
    open.sort_by_key(|(group, it)| (!it.checked.status.is_stale(), *group));
    open.into_iter().map(|(_, it)| it).collect()
}

/// The open statements without those that were ended by `finish`.
fn unfinished_statements<'a>(
    wiki: &Wiki,
    file: &'a PageFile,
    finished: &Finished,
) -> Vec<Open<'a>> {
    let is_finished = |statements: &[Open]| finished.has_key(&finish_key(wiki, statements));
    let mut open = open_statements(wiki, file);
    // The log does not say how many statements a key stands for, so each count is tried.
    while let Some(count) =
        (1..=open.len().min(MAX_FINISHED_AS_ONE)).rfind(|&count| is_finished(&open[..count]))
    {
        open = open.split_off(count);
    }
    open.retain(|it| !is_finished(std::slice::from_ref(it)));
    open
}
