//! The facts of `architecture.md`.

use std::collections::BTreeMap;

use super::block::{fact, listed, section};
use super::{Context, Form};
use crate::analysis::Component;
use crate::analysis::components::{file_doc, folder_doc, main_definitions, step};
use crate::base::{Digest, RelPath};
use crate::page::markup::{code, quoted};

const MOST_COMPONENTS: usize = 16;
const MOST_IN_DIAGRAM: usize = 10;
const MOST_FILES: usize = 8;

pub fn content(context: Context) -> String {
    let (wiki, about) = (context.wiki, context.wiki.about());
    let readme = about
        .readme
        .as_ref()
        .map(|(_, text)| text.join(" "))
        .filter(|text| Some(text) != about.description.as_ref());
    let entry = |(what, path): &(String, RelPath)| {
        let line = wiki
            .project
            .source(path.as_str())
            .and_then(|it| it.outline()?.entry_line)
            .filter(|_| context.form == Form::Read);
        format!(
            "- {}: {}\n",
            code(&line.map_or(path.to_string(), |line| format!("{path}:{line}"))),
            quoted(what)
        )
    };
    let ranked = wiki.components().ranked();
    // Git merges changes to different entries only if a line lies between them.
    let gap = if context.form == Form::Saved {
        "\n"
    } else {
        ""
    };
    let mut components: Vec<String> = ranked
        .iter()
        .take(MOST_COMPONENTS)
        .map(|it| component(context, it))
        .collect();
    components.extend(
        Some(fact(
            "Others",
            &listed(
                ranked
                    .iter()
                    .skip(MOST_COMPONENTS)
                    .map(|it| code(&format!("{}/", it.folder))),
                12,
            ),
        ))
        .filter(|it| !it.is_empty()),
    );
    [
        fact("Name", &about.name.as_deref().map(code).unwrap_or_default()),
        fact(
            "Purpose",
            &about.description.as_deref().map(quoted).unwrap_or_default(),
        ),
        fact(
            "README",
            &readme
                .map(|text| quoted(&crate::base::text::clip(&text, 400)))
                .unwrap_or_default(),
        ),
        fact(
            "Languages",
            &listed(about.languages.iter().map(|it| code(it)), 5),
        ),
        fact(
            "Depends on",
            &listed(about.dependencies.iter().map(|it| code(it)), 12),
        ),
        section(
            "Commands",
            &about
                .commands
                .iter()
                .map(|(purpose, command)| fact(purpose, &code(command)))
                .collect::<String>(),
        ),
        section(
            "Entry points",
            &about.entries.iter().map(entry).collect::<String>(),
        ),
        section("Start reading", &start_reading(context, &ranked).join(gap)),
        section("Components", &components.join(gap)),
        if context.form == Form::Saved {
            diagram(context, &ranked)
        } else {
            String::new()
        },
    ]
    .concat()
}

fn names(context: Context, path: &RelPath, most: usize) -> Vec<String> {
    context
        .wiki
        .project
        .source(path.as_str())
        .map(main_definitions)
        .unwrap_or_default()
        .iter()
        .take(most)
        .map(|it| code(&it.qualified))
        .collect()
}

fn start_reading(context: Context, components: &[&Component]) -> Vec<String> {
    let mut files: Vec<&(RelPath, f64)> = components.iter().flat_map(|it| &it.files).collect();
    files.sort_by_key(|(path, weight)| (-step(*weight), path));
    let line = |(path, _): &&(RelPath, f64)| {
        let doc = context
            .wiki
            .project
            .source(path.as_str())
            .and_then(|it| file_doc(it, true))
            .map(|doc| format!(" - {}", quoted(&doc)));
        let names = Some(names(context, path, 3).join(", "))
            .filter(|it| !it.is_empty())
            .map(|it| format!(": {it}"));
        format!(
            "- {}{}{}\n",
            code(path.as_str()),
            names.unwrap_or_default(),
            doc.unwrap_or_default()
        )
    };
    files.iter().take(MOST_FILES).map(line).collect()
}

/// The components that one uses, the most used first.
fn used<'a>(context: Context<'a>, component: &Component) -> Vec<&'a RelPath> {
    let mut counts: BTreeMap<&RelPath, usize> = BTreeMap::new();
    let files = component
        .files
        .iter()
        .flat_map(|(path, _)| context.wiki.graph().uses(path));
    let others = files
        .filter_map(|(path, _)| context.wiki.components().by_folder.get(path.folder_str()))
        .filter(|it| it.folder != component.folder);
    others.for_each(|other| *counts.entry(&other.folder).or_default() += 1);
    let mut folders: Vec<_> = counts.into_iter().collect();
    folders.sort_by_key(|(_, count)| std::cmp::Reverse(count.ilog2()));
    folders.into_iter().map(|(folder, _)| folder).collect()
}

fn component(context: Context, component: &Component) -> String {
    let mut files: Vec<&(RelPath, f64)> = component.files.iter().collect();
    files.sort_by_key(|(_, weight)| -step(*weight));
    let main_names = || {
        files
            .iter()
            .flat_map(|(path, _)| names(context, path, if files.len() < 3 { 2 } else { 1 }))
            .take(4)
            .collect::<Vec<_>>()
            .join(", ")
    };
    let what = folder_doc(&context.wiki.project, &component.folder)
        .filter(|_| !component.folder.is_root())
        .map_or_else(main_names, |doc| quoted(&doc));
    let uses = listed(
        used(context, component)
            .into_iter()
            .map(|folder| code(&format!("{folder}/"))),
        3,
    );
    let parts: Vec<String> = [
        what,
        if uses.is_empty() {
            uses
        } else {
            format!("uses {uses}")
        },
    ]
    .into_iter()
    .filter(|it| !it.is_empty())
    .collect();
    format!(
        "- {}: {}",
        context.folder(&component.folder),
        parts.join("; ")
    )
    .trim_end_matches([':', ' '])
    .to_owned()
        + "\n"
}

fn diagram(context: Context, ranked: &[&Component]) -> String {
    let mut shown: Vec<&Component> = ranked.iter().take(MOST_IN_DIAGRAM).copied().collect();
    shown.sort_by_key(|it| &it.folder);
    let id = |folder: &RelPath| format!("c_{}", Digest::of(folder.as_str()).short(4));
    let mut lines = String::new();
    for component in &shown {
        let label = component
            .folder
            .to_string()
            .replace(|c: char| !c.is_alphanumeric() && !"/._- ".contains(c), "_");
        let targets: Vec<String> = used(context, component)
            .into_iter()
            .filter(|folder| shown.iter().any(|it| it.folder == **folder))
            .take(3)
            .map(id)
            .collect();
        let edges = if targets.is_empty() {
            String::new()
        } else {
            format!(" --> {}", targets.join(" & "))
        };
        lines += &format!("\n  {}[\"{label}\"]{edges}\n", id(&component.folder));
    }
    if shown.is_empty() {
        lines
    } else {
        format!("\n```mermaid\ngraph LR\n{lines}```\n")
    }
}
