//! The facts of one source folder. The saved ones are local, so that work elsewhere leaves the page alone.

use std::collections::BTreeSet;

use super::block::{fact, listed};
use super::{Context, Form};
use crate::analysis::Component;
use crate::analysis::components::{file_doc, folder_doc, main_definitions};
use crate::base::RelPath;
use crate::code::Visibility;
use crate::model::Source;
use crate::page::markup::{code, quoted};

const MOST_NAMES: usize = 8;

pub fn content(context: Context, component: &Component) -> String {
    let (project, graph) = (&context.wiki.project, context.wiki.graph());
    let doc = folder_doc(project, &component.folder);
    let said = doc
        .as_ref()
        .map(|doc| format!(" - {}", quoted(doc)))
        .unwrap_or_default();
    let mut text = fact(
        "Folder",
        &format!("{}{said}", code(&component.folder.to_string())),
    );
    let others = |files: Vec<&RelPath>| {
        let folders: BTreeSet<RelPath> = files
            .into_iter()
            .map(RelPath::folder)
            .filter(|it| {
                *it != component.folder && context.wiki.components().by_folder.contains_key(it)
            })
            .collect();
        listed(folders.iter().map(|folder| context.folder(folder)), 12)
    };
    text += &fact(
        "Uses",
        &others(
            component
                .files
                .iter()
                .flat_map(|(path, _)| graph.uses(path))
                .map(|(path, _)| path)
                .collect(),
        ),
    );
    let mut files: Vec<&(RelPath, f64)> = component.files.iter().collect();
    if context.form == Form::Read {
        text += &fact(
            "Used by",
            &others(
                component
                    .files
                    .iter()
                    .flat_map(|(path, _)| graph.users(path))
                    .collect(),
            ),
        );
        files.sort_by(|a, b| b.1.total_cmp(&a.1));
    }
    files
        .into_iter()
        .filter_map(|(path, _)| project.source(path.as_str()))
        .for_each(|source| text += &file(context, source, doc.as_deref()));
    text
}

fn file(context: Context, source: &Source, folder_doc: Option<&str>) -> String {
    let mut definitions = main_definitions(source);
    if definitions
        .first()
        .is_some_and(|it| it.visibility != Visibility::Private)
    {
        definitions.retain(|it| it.visibility != Visibility::Private);
    }
    // A file of settings is known well enough by a few of them.
    let most = if definitions.first().is_some_and(|it| it.is_value()) {
        MOST_NAMES / 2
    } else {
        MOST_NAMES
    };
    let is_read = context.form == Form::Read;
    let names = definitions.iter().map(|it| {
        if is_read {
            format!("{}:{}", it.qualified, it.line)
        } else {
            code(&it.qualified)
        }
    });
    let doc = file_doc(source, true)
        .filter(|doc| Some(doc.as_str()) != folder_doc)
        .map(|doc| quoted(&doc))
        .unwrap_or_default();
    let siblings = context
        .wiki
        .graph()
        .uses(&source.path)
        .map(|(path, _)| path)
        .filter(|path| path.folder_str() == source.path.folder_str());
    let uses = listed(
        siblings.map(|path| {
            if is_read {
                path.name().to_owned()
            } else {
                code(path.name())
            }
        }),
        6,
    );
    format!(
        "\n## {}\n{}{}{}",
        code(source.path.name()),
        fact("Says", &doc),
        fact("Defines", &listed(names, most)),
        fact("Uses", &uses)
    )
}

pub fn retired(folder: &RelPath) -> String {
    fact("Folder", &format!("{} is gone", code(&folder.to_string())))
}
