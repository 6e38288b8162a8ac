use crate::analysis::Wiki;
use crate::authoring::links::{meant, relinked};
use crate::lint::{Report, Rule, Severity};
use crate::model::PageFile;
use crate::page::{Link, markup};
use crate::tasks;

pub const RULE: Rule = Rule {
    name: "broken-link",
    severity: Severity::Error,
    is_convention: false,
    explanation: "A link leads to no page or file. `fix` mends one that can only mean one page.",
    check,
    fix: Some(fix),
};

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report.all_pages(wiki) {
        if wiki.backlinks().sound.contains(&file.path) {
            continue;
        }
        for link in broken_links(wiki, file) {
            let remedy = match meant(wiki, link) {
                Some(page) => format!("ingest fix points it to {page}"),
                None => "write that page, or correct the link".to_owned(),
            };
            let message = format!("`{}` does not exist: {remedy}", link.target);
            report.at(file, link.span.start, &message);
        }
    }
}

fn fix(wiki: &Wiki, file: &PageFile) -> Option<String> {
    let page = &file.page;
    let mut edits = Vec::new();
    for link in broken_links(wiki, file) {
        let is_in_frontmatter = link.span.start < page.frontmatter.span.end;
        let is_embedded = page.text[link.span.clone()].starts_with('!');
        if !is_in_frontmatter
            && !is_embedded
            && let Some(target) = meant(wiki, link)
        {
            edits.push(relinked(wiki, &file.path, page, link, &target));
        }
    }
    if edits.is_empty() {
        return None;
    }
    Some(markup::spliced(&page.text, edits))
}

fn broken_links<'a>(wiki: &Wiki, file: &'a PageFile) -> Vec<&'a Link> {
    // The log names pages that are gone, and the schema's links are examples.
    let layout = &wiki.project.layout;
    if file.path == layout.log() || file.path == layout.schema() {
        return Vec::new();
    }
    let links = file.page.written_links();
    links.filter(|link| is_broken(wiki, file, link)).collect()
}

fn is_broken(wiki: &Wiki, file: &PageFile, link: &Link) -> bool {
    let project = &wiki.project;
    if link.is_external() || wiki.links().resolve(project, &file.path, link).is_some() {
        return false;
    }
    if let Some(topic) = wiki.plan().topic_linked(project, &file.path, link)
        && (file.is_plan() || tasks::is_awaited(wiki, &topic.page))
    {
        return false;
    }
    // What lies above the root, or is not checked out, may exist all the same.
    match file.path.folder().join(&link.target) {
        Some(path) => !project.history.is_not_checked_out(&path),
        None => false,
    }
}
