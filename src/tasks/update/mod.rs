//! Tasks for what a page should tell and no stale statement leads to: a new public module, or the
//! deprecation of something that it names.

mod news;

use super::material::excerpt;
use super::{Brief, Finished, Kind, Task, page_path};
use crate::analysis::Wiki;
use crate::base::text::{clip, count_whole, fenced, first_sentence, list, one_line};
use crate::base::{Digest, Lines, RelPath};
use crate::model::{PageFile, Source, Symbol};
use news::{CitedCode, News, public_symbols};

/// The other modules are only named.
const MAX_OUTLINED_MODULES: usize = 4;
const MAX_SYMBOLS: usize = 6;
const MAX_NAMED: usize = 20;
const MAX_DEPRECATION_LINES: u32 = 20;
/// Of a page's files, so many are searched for new definitions.
const MAX_COMPARED_FILES: usize = 30;

/// A module in a folder that still waits to be explained is left to that task.
pub fn pending(wiki: &Wiki, finished: &Finished, to_explain: &[Task]) -> Vec<Task> {
    let is_explained_later = |news: &News| {
        let folder = news.source().path.folder();
        matches!(news, News::Module(_))
            && to_explain.iter().any(|task| {
                !folder.is_root() && task.paths.contains(&folder) && !finished.contains(task)
            })
    };
    let mut tasks = Vec::new();
    for (page, mut news) in news::by_page(wiki) {
        news.retain(|it| !finished.has_key(&finish_key(page, it)));
        if !news.iter().all(is_explained_later) {
            tasks.push(task(wiki, page, &news));
        }
    }
    tasks
}

/// Any page is a subject, so that the task's id is still good once its news is covered.
pub fn for_subject(wiki: &Wiki, subject: &str) -> Option<Task> {
    let file = wiki.project.pages.get(&page_path(wiki, subject)?)?;
    Some(task(wiki, &file.path, &unfinished(wiki, &file.path)))
}

pub fn finish_keys(wiki: &Wiki, task: &Task) -> Vec<String> {
    let news = unfinished(wiki, &task.page);
    news.iter().map(|it| finish_key(&task.page, it)).collect()
}

fn unfinished<'a>(wiki: &'a Wiki, page: &RelPath) -> Vec<News<'a>> {
    let finished = Finished::of(wiki);
    let mut news = news::by_page(wiki).remove(page).unwrap_or_default();
    news.retain(|it| !finished.has_key(&finish_key(page, it)));
    news
}

/// A module that was passed over stays so, whichever page it would go to later.
fn finish_key(page: &RelPath, news: &News) -> String {
    let path = news.source().path.as_str();
    let digest = match news {
        News::Module(_) => Digest::of_parts(["module", path]),
        News::Deprecated { symbol, .. } => {
            Digest::of_parts([page.as_str(), path, symbol.definition.name()])
        }
    };
    digest.short(10)
}

fn task(wiki: &Wiki, page: &RelPath, news: &[News]) -> Task {
    // Covered modules count too, so that a save does not outdate the task's own id.
    let modules = news::added_modules(&wiki.project);
    Task {
        kind: Kind::Update,
        subject: wiki.project.layout.page_name(page).to_owned(),
        page: page.clone(),
        section: None,
        paths: news.iter().map(|it| it.source().path.clone()).collect(),
        stamp: Digest::of_parts(modules.iter().map(|source| source.digest)).short(6),
        inputs: Digest::of_parts(news.iter().map(|it| finish_key(page, it))),
    }
}

pub fn brief(wiki: &Wiki, task: &Task) -> Brief {
    let page = &task.subject;
    let mut material: Vec<String> = Vec::new();
    let mut modules = Vec::new();
    for news in unfinished(wiki, &task.page) {
        match news {
            News::Deprecated { symbol, statement } => {
                let words = clip(&statement.words, 400);
                let notice = deprecation(wiki, symbol);
                let says = format!("\nThe page says: {words}");
                match material
                    .iter()
                    .position(|it: &String| it.starts_with(&notice))
                {
                    Some(index) => material[index] += &says,
                    None => material.push(notice + &says),
                }
            }
            News::Module(source) => modules.push(source),
        }
    }
    let others = modules.split_off(modules.len().min(MAX_OUTLINED_MODULES));
    material.extend(modules.into_iter().map(outline));
    if !others.is_empty() {
        let paths = others.iter().map(|source| &source.path);
        material.push(format!("Other new files: {}", list(paths, MAX_NAMED)));
    }
    if let Some(file) = wiki.project.pages.get(&task.page) {
        material.extend(new_definitions(wiki, file));
        let written = file.page.sections.iter().filter(|it| !it.is_compiled);
        let titles = list(written.map(|it| &it.title), MAX_NAMED);
        if !titles.is_empty() {
            material.push(format!("The page's sections: {titles}"));
        }
    }
    Brief {
        request: format!(
            "Bring {page} up to date with what is new below, in a cited sentence or two for each \
             thing that its readers need. Pass over the rest. Where it recommends what is \
             deprecated, say so, and what to use instead."
        ),
        calls: format!(
            r#"ingest(action="batch", task="{{id}}", changes=[{{"action":"append","page":"{page}#a section","content":"Words.[^1]\n\n[^1]: path#Symbol"}}, …, {{"action":"finish"}}]); `edit` may be among them"#
        ),
        material,
    }
}

/// The definition's comment and attributes, which tend to name its replacement.
fn deprecation(wiki: &Wiki, symbol: Symbol) -> String {
    let definition = symbol.definition;
    let first = definition.doc_line.unwrap_or(definition.lines.first);
    let last = definition.lines.last.min(definition.line + 3);
    let text = wiki.project.text(symbol.source).unwrap_or_default();
    let code = excerpt(&text, Lines::new(first, last), MAX_DEPRECATION_LINES);
    format!(
        "Deprecated, {}#{}:\n{code}",
        symbol.source.path, definition.qualified
    )
}

/// What a new module offers, with the first sentence of each comment.
fn outline(source: &Source) -> String {
    let mut lines = Vec::new();
    for symbol in public_symbols(source).take(MAX_SYMBOLS) {
        lines.push(summary(symbol));
    }
    let others = public_symbols(source).skip(MAX_SYMBOLS);
    let others = list(others.map(|it| it.definition.name()), MAX_NAMED);
    if !others.is_empty() {
        lines.push(format!("Also {others}"));
    }
    format!("New, {}:\n{}", source.path, fenced("", &lines.join("\n")))
}

fn summary(symbol: Symbol) -> String {
    let signature = clip(&one_line(&symbol.definition.signature), 120);
    match &symbol.definition.doc {
        Some(doc) => format!("{signature}\n  {}", clip(&first_sentence(doc), 200)),
        None => signature,
    }
}

/// The public names that the page's files have gained. They are too common to be a task by themselves.
fn new_definitions(wiki: &Wiki, file: &PageFile) -> Option<String> {
    let project = &wiki.project;
    let start = news::start_of_writing(project)?;
    let written = file.page.written_in(file.page.body());
    let mut addresses = Vec::new();
    for path in CitedCode::of(wiki, &[file])
        .files
        .iter()
        .take(MAX_COMPARED_FILES)
    {
        let Some(source) = project.source(path.as_str()) else {
            continue;
        };
        let Some(old_text) = project.history.text_at(&start, path, false) else {
            continue;
        };
        for symbol in public_symbols(source) {
            let name = symbol.definition.name();
            if count_whole(&old_text, name) + count_whole(&written, name) == 0 {
                addresses.push(format!("{path}#{name}"));
            }
        }
    }
    addresses.dedup();
    (!addresses.is_empty()).then(|| format!("New in its files: {}", list(addresses, MAX_NAMED)))
}
