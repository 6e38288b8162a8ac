use crate::analysis::Wiki;
use crate::authoring::links::{meant, relinked};
use crate::lint::{Report, Rule, Severity};
use crate::model::PageFile;
use crate::page::{Link, markup};

pub const RULE: Rule = Rule {
    name: "broken-link",
    severity: Severity::Error,
    is_convention: false,
    explanation: "A link leads to no page or file. `fix` mends one that can only mean one page.",
    check,
    fix: Some(fixed),
};

fn broken<'a>(wiki: &'a Wiki, file: &'a PageFile) -> impl Iterator<Item = &'a Link> {
    let project = &wiki.project;
    // What lies above the root, or is not checked out, cannot be seen from here.
    let is_in_sight = move |link: &&Link| {
        file.path
            .folder()
            .join(&link.target)
            .is_some_and(|path| !project.history.is_not_checked_out(&path))
    };
    let unresolved = file.page.written_links().filter(|link| {
        !link.is_external() && wiki.links().resolve(project, &file.path, link).is_none()
    });
    unresolved
        .filter(is_in_sight)
        .filter(move |_| file.path != project.layout.log() && file.path != project.layout.schema())
}

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report.all_pages(wiki) {
        for link in broken(wiki, file) {
            let remedy = meant(wiki, link)
                .map_or("write that page, or correct the link".to_owned(), |page| {
                    format!("ingest fix points it to {page}")
                });
            report.at(
                file,
                link.span.start,
                format!("`{}` does not exist: {remedy}", link.target),
            );
        }
    }
}

fn fixed(wiki: &Wiki, file: &PageFile) -> Option<String> {
    let is_plain = |link: &&Link| {
        link.span.start >= file.page.frontmatter.span.end
            && !file.page.text[link.span.clone()].starts_with('!')
    };
    let edits: Vec<_> = broken(wiki, file)
        .filter(is_plain)
        .filter_map(|link| {
            Some(relinked(
                wiki,
                &file.path,
                &file.page,
                link,
                &meant(wiki, link)?,
            ))
        })
        .collect();
    (!edits.is_empty()).then(|| markup::spliced(&file.page.text, edits))
}
