//! The pages about the wiki as a whole: home, folders, search, health, and what an agent is given.

use anyhow::Result;

use super::html::{escape, link, list};
use super::map;
use crate::base::text::count;
use crate::base::{RelPath, Silent, tokens};
use crate::evidence::CheckedStatement;
use crate::model::{PageFile, Source};
use crate::ops::{self, Call, Caller, Query, ReadIndex, ReadPage, Request};
use crate::snapshot::{Snapshot, Workspace};
use crate::{compile, lint, session, tasks};

const MOST_LISTED: usize = 300;
const CALL: Call = Call {
    caller: Caller::Chat,
    progress: &Silent,
    model: None,
};

pub fn doubt(why: &str) -> String {
    format!(" <span class=\"quiet\">(unchecked: {})</span>", escape(why))
}

pub fn statement(snapshot: &Snapshot, file: &PageFile, checked: &CheckedStatement) -> String {
    let words = escape(&file.page.statements[checked.statement].words);
    let shown = checked.staleness().map_or(
        words.clone() + &checked.doubt().map(doubt).unwrap_or_default(),
        |why| {
            format!(
                "<mark class=\"stale\"><b>STALE</b> {words}</mark> <span class=\"why\">{}</span>",
                escape(&why)
            )
        },
    );
    format!(
        "{} {shown}",
        link(
            file.path.as_str(),
            snapshot.project.layout.page_name(&file.path),
            ""
        )
    )
}

fn entry(snapshot: &Snapshot, file: &PageFile) -> String {
    let stale = Some(snapshot.stale_count(file))
        .filter(|it| *it > 0)
        .map(|it| format!(" <b class=\"why\">{it} STALE</b>"))
        .unwrap_or_default();
    format!(
        "{}{stale} <span class=\"quiet\">{}</span>",
        link(file.path.as_str(), &file.title(), ""),
        escape(&compile::index::description(file).unwrap_or_default())
    )
}

pub fn home(snapshot: &Snapshot) -> (String, String) {
    let (about, layout) = (snapshot.about(), &snapshot.project.layout);
    let name = about.name.clone().unwrap_or_else(|| {
        snapshot
            .root
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    });
    let overviews = [("architecture", "Architecture"), ("patterns", "Patterns")]
        .into_iter()
        .filter(|_| !snapshot.components().by_folder.is_empty());
    let components = snapshot
        .components()
        .ranked()
        .into_iter()
        .take(24)
        .map(|it| {
            link(
                it.page.as_str(),
                &it.folder.to_string(),
                &format!("chip {}", map::state(snapshot, &it.page)),
            )
        });
    let components = Some(components.collect::<String>())
        .filter(|it| !it.is_empty())
        .map(|chips| {
            format!(
                "<h2>Components</h2><p class=\"chips\">{chips}</p>{}",
                map::LEGEND
            )
        });
    let documents = layout
        .document_folders
        .iter()
        .flat_map(|it| snapshot.project.sources_in(it));
    let document = |it: &Source| {
        let title = it
            .document()
            .and_then(|it| it.title.as_deref())
            .unwrap_or_default();
        format!(
            "{} <span class=\"quiet\">{}</span>",
            link(it.path.as_str(), it.path.name(), ""),
            escape(title)
        )
    };
    let body = [
        list(
            "Start here",
            overviews.map(|(page, title)| link(page, title, "")),
        ),
        components.unwrap_or_default(),
        folder(snapshot, &layout.wiki),
        list("Documents", documents.take(MOST_LISTED).map(document)),
    ]
    .concat();
    (
        name.clone(),
        format!(
            "<h1>{}</h1><p class=\"lead\">{}</p>{body}",
            escape(&name),
            escape(about.description.as_deref().unwrap_or_default())
        ),
    )
}

pub fn folder(snapshot: &Snapshot, folder: &RelPath) -> String {
    let project = &snapshot.project;
    let pages: Vec<&PageFile> = project
        .pages_in(folder)
        .filter(|it| !project.layout.is_reserved(&it.path) && it.page.has_written_text())
        .collect();
    let is_few = pages.len() <= 60;
    let paths = pages.iter().map(|it| &it.path).filter(|_| !is_few).chain(
        project
            .sources_in(folder)
            .map(|it| &it.path)
            .filter(|_| *folder != project.layout.wiki),
    );
    let inside: std::collections::BTreeSet<RelPath> = paths
        .filter_map(|path| Some(folder.child(path.below(folder)?.split('/').next()?)))
        .filter(|it| !project.pages.contains_key(it))
        .collect();
    let own = pages
        .iter()
        .filter(|it| is_few || it.path.folder() == *folder)
        .take(MOST_LISTED * 10);
    list("Written pages", own.map(|it| entry(snapshot, it)))
        + &list(
            "Folders and files",
            inside.iter().map(|it| link(it.as_str(), it.name(), "")),
        )
}

pub fn search(snapshot: &Snapshot, question: &str) -> Result<String> {
    let answer = ops::query::run(
        snapshot,
        &Query {
            question: Some(question.to_owned()),
            budget: Some(3_000),
            limit: Some(20),
            ..Query::default()
        },
        &CALL,
    )?;
    let hit = |it: &ops::Hit| {
        let text = escape(&it.text).replace("{STALE", "{<b class=\"why\">STALE</b>");
        format!(
            "<section>{}<pre>{text}</pre></section>",
            link(
                &format!("{}:{}", it.path, it.lines),
                it.path.as_str(),
                "cite"
            )
        )
    };
    let hits: String = answer.details.hits.iter().map(hit).collect();
    Ok(format!(
        "<h1>{}</h1>{}",
        escape(question),
        if hits.is_empty() {
            format!("<p>{}</p>", escape(&answer.text))
        } else {
            hits
        }
    ))
}

pub fn health(snapshot: &Snapshot) -> Result<String> {
    let (findings, pending, components) = (
        lint::findings(snapshot, &RelPath::root(), None)?,
        tasks::pending(snapshot),
        &snapshot.components().by_folder,
    );
    let checked: Vec<_> = snapshot
        .project
        .content_pages()
        .flat_map(|file| {
            snapshot
                .check(file)
                .iter()
                .map(|it| (file, it.clone()))
                .collect::<Vec<_>>()
        })
        .collect();
    let stale: Vec<_> = checked
        .iter()
        .filter(|(_, it)| it.status.is_stale())
        .collect();
    let explained = components
        .values()
        .filter(|it| map::state(snapshot, &it.page) != "bare")
        .count();
    let figures = [
        (
            format!("{explained} of {}", components.len()),
            "components explained",
        ),
        (checked.len().to_string(), "cited statements"),
        (stale.len().to_string(), "stale"),
        (pending.len().to_string(), "tasks pending"),
    ];
    let finding = |it: &lint::Finding| {
        format!(
            "<b>{}</b> {} {}",
            it.rule,
            link(it.path.as_str(), &format!("{}:{}", it.path, it.line), ""),
            escape(&it.message)
        )
    };
    Ok([
        format!(
            "<h1>Health</h1><div class=\"figures\">{}</div>",
            figures[usize::from(components.is_empty())..]
                .iter()
                .map(|(figure, label)| format!("<p><b>{figure}</b>{label}</p>"))
                .collect::<String>()
        ),
        list(
            "Stale statements",
            stale
                .iter()
                .take(MOST_LISTED)
                .map(|(file, it)| statement(snapshot, file, it)),
        ),
        list(
            "Lint findings",
            findings
                .iter()
                .filter(|it| it.rule != "stale-citation")
                .take(MOST_LISTED)
                .map(finding),
        ),
        list(
            "Pending tasks",
            pending
                .iter()
                .take(MOST_LISTED)
                .map(|it| escape(&it.name())),
        ),
    ]
    .concat())
}

pub fn agent(workspace: &Workspace, tool: &str, argument: &str) -> String {
    let given = Some(argument.to_owned()).filter(|it| !it.is_empty());
    let request = match tool {
        "read_page" => Request::ReadPage(ReadPage {
            page: argument.to_owned(),
            ..ReadPage::default()
        }),
        "query" => Request::Query(Query {
            question: given,
            ..Query::default()
        }),
        "lint" => Request::Lint(ops::Lint {
            path: given,
            ..ops::Lint::default()
        }),
        _ => Request::ReadIndex(ReadIndex {
            path: given,
            ..ReadIndex::default()
        }),
    };
    let text = session::call(workspace, &request, &CALL)
        .map_or_else(|error| format!("{error:#}"), |it| it.text);
    let options = ["read_index", "read_page", "query", "lint"]
        .map(|name| {
            format!(
                "<option{}>{name}</option>",
                if name == tool { " selected" } else { "" }
            )
        })
        .concat();
    format!(
        "<h1>What the agent sees</h1><form action=\"/agent\"><select name=\"tool\" aria-label=\"Tool\">{options}</select><input name=\"argument\" aria-label=\"Argument\" value=\"{}\"><button>Call</button></form><p class=\"quiet\">About {}</p><pre id=\"answer\">{}</pre>",
        escape(argument),
        count(tokens::estimate(&text), "token"),
        escape(&text)
    )
}
