//! `ingest add`.

use anyhow::{Context, Result, bail};
use rustc_hash::FxHashSet;

use super::Plan;
use super::gather::{File, Incoming, is_url};
use crate::analysis::overlap;
use crate::base::text::{LineIndex, clip, count, list, one_line};
use crate::base::{Digest, RelPath};
use crate::document::{self, Document};
use crate::ops::{Draft, Ingest, PathReason, reference};
use crate::page::{Page, sentences};
use crate::snapshot::Snapshot;

/// Whether a call with no action means `add`: its source is a URL, or a document that is not yet kept.
pub fn is_implied(snapshot: &Snapshot, request: &Ingest) -> bool {
    let Some(source) = &request.source else {
        return request.title.is_some() && request.content.is_some() && request.page.is_none();
    };
    let (project, path) = (&snapshot.project, reference::path(snapshot, source));
    is_url(source)
        || path.map_or(true, |path| {
            document::has_document_name(&path)
                && !project.layout.is_document(&path)
                && (project.layout.wiki.is_root() || !path.is_within(&project.layout.wiki))
        })
}

/// The same text added on another day is the same document.
fn is_same(kept: &crate::model::Source, file: &File) -> bool {
    let undated = |it: &Document| {
        it.markdown
            .lines()
            .filter(|line| !line.starts_with("fetched: ") && !line.starts_with("created: "))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    kept.digest == Digest::of(&file.bytes)
        || (kept.path.name() == file.name.name()
            && kept
                .document()
                .zip(file.document.as_ref())
                .is_some_and(|(a, b)| undated(a) == undated(b)))
}

/// The document that a corrected version replaces. It may have come with a folder, and so lie deeper.
fn corrected(snapshot: &Snapshot, wanted: &RelPath) -> Result<RelPath> {
    let (project, top) = (&snapshot.project, wanted.folder());
    let namesakes: Vec<&RelPath> = project
        .sources_in(&top)
        .map(|it| &it.path)
        .filter(|it| it.name() == wanted.name())
        .collect();
    match namesakes[..] {
        [only] => Ok(only.clone()),
        [_, _, ..] if !namesakes.contains(&wanted) => {
            bail!(
                "it could replace any of {}: copy it over the one that you mean",
                list(namesakes, 5)
            )
        }
        _ => Ok(wanted.clone()),
    }
}

pub fn plan(snapshot: &Snapshot, request: &Ingest, incoming: &Incoming) -> Result<Plan> {
    let (project, layout) = (&snapshot.project, &snapshot.project.layout);
    let folder = layout
        .document_folders
        .first()
        .context("no folder of documents is set")?;
    let mut draft = Draft::new(
        snapshot,
        format!("add {}", list(incoming.files.iter().map(|it| &it.name), 3)),
    );
    let (mut plan, mut added) = (
        Plan {
            failed: incoming.failed.clone(),
            ..Plan::default()
        },
        Vec::<(RelPath, Digest)>::new(),
    );
    for file in &incoming.files {
        let (digest, mut wanted) = (Digest::of(&file.bytes), folder.child(file.name.as_str()));
        let mut namesake = None;
        match corrected(snapshot, &wanted) {
            _ if incoming.files.len() > 1 => {}
            found if request.force => wanted = found?,
            Ok(other) if other != wanted => namesake = Some(other),
            _ => {}
        }
        let kept = layout
            .document_folders
            .iter()
            .flat_map(|it| project.sources_in(it))
            .find(|it| is_same(it, file))
            .map(|it| &it.path);
        let mut same = kept
            .or(added
                .iter()
                .find(|(_, it)| *it == digest)
                .map(|(path, _)| path))
            .cloned();
        let mut path = wanted.clone();
        for number in 2.. {
            let is_taken = added.iter().any(|(it, _)| *it == path)
                || snapshot.links().file(&path).is_some_and(|it| *it != path);
            match snapshot.store.read(&path)? {
                Some(bytes) if bytes == file.bytes => same = Some(path.clone()),
                found if is_taken || (found.is_some() && !request.force) => {
                    path = wanted.folder().child(
                        format!("{}-{number}.{}", wanted.stem(), wanted.extension())
                            .trim_end_matches('.'),
                    );
                    continue;
                }
                _ => {}
            }
            break;
        }
        if let Some(same) = &same {
            plan.skipped.push(PathReason {
                path: same.to_string(),
                reason: "already kept".into(),
            });
        } else {
            plan.notices.extend((path != wanted).then(|| {
                format!(
                    "{wanted} is another document, and was kept; pass `force` to replace it with a corrected version"
                )
            }));
            let undo = if request.dry_run { "" } else { "`undo` and " };
            plan.notices.extend(namesake.map(|other| {
                format!("{other} has the same name: if this corrects it, {undo}add it with `force`")
            }));
            draft.put_file(&path, file.bytes.clone())?;
            draft.log(
                if project.sources.contains_key(&path) {
                    "Replaced"
                } else {
                    "Added"
                },
                &path,
                "",
            );
            added.push((path.clone(), digest));
        }
        let earlier = project
            .source(path.as_str())
            .and_then(|it| it.document())
            .filter(|_| same.is_none());
        let verb = if earlier.is_some() {
            "Replaced"
        } else {
            "Added"
        };
        let (verb, path) = same.map_or((verb, path), |same| ("Already kept as", same));
        let Some(document) = &file.document else {
            plan.report
                .push(format!("{verb} {path}: {}", document::NEEDS_TRANSCRIPTION));
            continue;
        };
        let about = [
            document.title.clone(),
            document.author.clone(),
            document.date.clone(),
            earlier
                .is_none()
                .then(|| count(document.parts.len(), "part") + " to digest"),
            document.gap.clone(),
        ];
        let about = about.into_iter().flatten().collect::<Vec<_>>().join("; ");
        plan.report.push(if about.is_empty() {
            format!("{verb} {path}")
        } else {
            format!("{verb} {path} ({about})")
        });
        if let Some(earlier) = earlier {
            plan.report.extend(additions(&path, earlier, document));
        } else if incoming.files.len() == 1 {
            plan.report.extend(outline(snapshot, &path, document));
        }
    }
    plan.notices.truncate(5);
    plan.is_list = incoming.files.len() > 1;
    Ok(Plan {
        change: draft.into_change()?,
        ..plan
    })
}

/// What a corrected version adds. No task asks for that, since its parts are cited already.
fn additions(path: &RelPath, earlier: &Document, document: &Document) -> Vec<String> {
    let each = |text| -> Vec<&str> {
        let paragraphs = str::split(text, "\n\n").flat_map(|it| it.split("\n|"));
        paragraphs
            .flat_map(|it| sentences(it).into_iter().map(|at| &it[at]))
            .collect()
    };
    let known: FxHashSet<String> = each(&earlier.markdown).into_iter().map(one_line).collect();
    let (text, index) = (&document.markdown, LineIndex::new(&document.markdown));
    let new = each(text)
        .into_iter()
        .filter(|it| !known.contains(&one_line(it)));
    let line = |it: &str| {
        format!(
            "- :{} {}",
            index.line(it.as_ptr() as usize - text.as_ptr() as usize),
            clip(&one_line(it), 200)
        )
    };
    let lines: Vec<String> = new.take(200).map(line).collect();
    let heading = format!(
        "New or changed in {path}, as data. Statements that quote changed text become tasks; `append` what is new:"
    );
    (!lines.is_empty())
        .then_some(heading)
        .into_iter()
        .chain(lines)
        .collect()
}

fn outline(snapshot: &Snapshot, path: &RelPath, document: &Document) -> Vec<String> {
    let text = &document.markdown[..document.markdown.floor_char_boundary(400_000)];
    let page = Page::parse(text.to_owned());
    let headings = list(
        page.sections
            .iter()
            .filter(|it| it.level <= 3)
            .map(|it| format!("{} :{}", clip(&it.title, 80), page.line(it.span.start))),
        30,
    );
    let speakers: std::collections::BTreeSet<&str> = document
        .places
        .iter()
        .filter_map(|(_, place)| Some(place.split_once(", ")?.0))
        .collect();
    let related = overlap::related(
        &snapshot.project,
        &text[..text.floor_char_boundary(20_000)],
        6,
    );
    let lines = [
        ("Outline", headings),
        ("Speakers", list(speakers, 12)),
        (
            "Overlaps",
            list(
                related
                    .iter()
                    .map(|(file, _)| snapshot.project.layout.page_name(&file.path)),
                6,
            ),
        ),
    ];
    let next = format!(
        "Read it with read_page(\"{path}\"), and discuss its key points with the user before digesting it."
    );
    lines
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(label, text)| format!("{label}: {text}"))
        .chain([next])
        .collect()
}
