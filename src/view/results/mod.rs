//! What `query` finds, drawn for a person. The tool makes its text of the same values.

mod passage;
mod ranked;
mod relations;

use anyhow::Result;

pub use passage::Passage;
pub use ranked::passages;

use super::address::Address;
use super::context::View;
use super::html::{escape, notice, quiet, section, with_code};
use super::uses::Room;
use super::{changes, parts, statement, timeline};
use crate::authoring::apart::StatementsByPage;
use crate::ops::query::{self, Found, Searched};
use crate::ops::render::Line;
use crate::ops::{Call, Query, mounts};
use crate::retrieval::LookedUp;
use crate::retrieval::ranking::MIN_CONFIDENCE;

/// The part of an answer that one project gives.
#[derive(Default)]
pub struct Drawn {
    pub html: String,
    /// A short link to each passage.
    pub outline: Vec<String>,
    /// It was found in the graph or in git, where the question's words are not what matched.
    pub is_looked_up: bool,
    /// The code that it shows, as `read_page` would name it.
    references: Vec<String>,
}

/// Asks each project that the question is for. Returns what `draw` makes of those that have an answer, the surest
/// first, or else of the nearest; and with each, its name if it is a mount.
pub fn ask<'a, T>(
    view: &View<'a>,
    request: &Query,
    call: &Call,
    draw: impl Fn(&View, &Found, Vec<String>) -> T,
) -> Result<Vec<(Option<&'a str>, T)>> {
    let mut parts = Vec::new();
    for (name, request) in mounts::projects_asked(view.snapshot, request) {
        let mounted = name.and_then(|name| Some(view.mounted(&format!("@{name}/"))?.0));
        let view = mounted.as_ref().unwrap_or(view);
        parts.push(query::find(view, &request, call, |found, notices| {
            Ok((confidence(&found), name, draw(view, &found, notices)))
        })?);
    }
    parts.sort_by(|a, b| b.0.total_cmp(&a.0));
    let answering = parts.partition_point(|part| part.0 >= MIN_CONFIDENCE);
    parts.truncate(answering.max(1));
    Ok(parts
        .into_iter()
        .map(|(_, name, drawn)| (name, drawn))
        .collect())
}

fn confidence(found: &Found) -> f64 {
    match found {
        Found::Searched(searched) => searched.confidence(),
        Found::Timeline(timeline, _) if timeline.events.is_empty() => 0.0,
        _ => 1.0,
    }
}

/// The whole answer, of all projects.
pub fn answer(view: &View, request: &Query) -> Result<Drawn> {
    let parts = ask(view, request, &view.call(), |view, found, notices| {
        let mut drawn = draw(view, found);
        let notices: String = notices.iter().map(|text| notice(text)).collect();
        drawn.html.insert_str(0, &notices);
        drawn
    })?;
    let has_several = parts.len() > 1;
    let mut whole = Drawn::default();
    for (name, part) in parts {
        let prefix = name.map(|name| format!("@{name}/")).unwrap_or_default();
        if has_several || name.is_some() {
            let project = name.map_or(view.project_name(), |name| format!("@{name}"));
            whole.html += &format!("<p class=\"label\">In {}</p>", escape(&project));
        }
        whole.html += &part.html;
        whole.is_looked_up |= part.is_looked_up;
        whole.outline.extend(part.outline);
        let references = part.references.iter().map(|it| format!("{prefix}{it}"));
        whole.references.extend(references);
    }
    let ties = mounts::between_projects(view, &whole.references);
    whole.html += &section("Between repositories", &lines(view, &ties));
    whole.html = format!("<div class=\"answer\">{}</div>", whole.html);
    Ok(whole)
}

fn draw(view: &View, found: &Found) -> Drawn {
    let html = match found {
        Found::Searched(searched) => return of_search(view, searched),
        Found::Timeline(found, _) => timeline::of_answer(view, found),
        Found::Change(in_hand, index) => changes::review(view, in_hand.change(view), index),
        Found::Pages(filter, scope) => {
            let pages = view.project.content_pages();
            let accepted = pages.filter(|it| it.path.is_within(scope) && filter.accepts(view, it));
            Room::Page.list(accepted.map(|file| parts::item(view, &file.path)))
        }
    };
    Drawn {
        html,
        ..Drawn::default()
    }
}

fn of_search(view: &View, searched: &Searched) -> Drawn {
    let mut drawn = Drawn::default();
    if let Some(in_hand) = &searched.in_hand {
        drawn.html += &changes::review(view, in_hand.change(view), searched.search.index);
    }
    let mut pages = StatementsByPage::default();
    drawn.html += &Room::Page.list(searched.authored.iter().map(|it| {
        let by = quiet(&format!("{}, {}", it.person, it.day));
        format!(
            "{} {by}",
            statement::found(view, pages.of(view, it.file), it.statement)
        )
    }));
    for looked_up in &searched.results.looked_up {
        drawn.is_looked_up |= !matches!(looked_up, LookedUp::Occurrences(_));
        relations::draw(view, looked_up, &mut drawn);
    }
    if let Some(ranking) = &searched.results.ranking {
        ranked::draw(view, searched.search, ranking, &mut drawn);
    }
    drawn
}

/// What the tool says in sentences. One that is about a place leads there.
pub fn lines(view: &View, lines: &[Line]) -> String {
    let draw = |line: &Line| {
        let text = with_code(line.text.trim().trim_start_matches("- "));
        match &line.place {
            Some((path, number)) => {
                let link = view
                    .destination(&Address::line(path, *number))
                    .around(&text);
                format!("<p class=\"item\">{link}</p>")
            }
            None => format!("<p>{text}</p>"),
        }
    };
    lines.iter().map(draw).collect()
}
