//! Writes links: completes those that a writer gave loosely, and keeps them right when pages move.

use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::model::PageFile;
use crate::page::{Link, LinkStyle, Page, Span, markup};

/// The one file that a link which leads nowhere must mean.
pub fn meant(wiki: &Wiki, link: &Link) -> Option<RelPath> {
    let (links, layout) = (wiki.links(), &wiki.project.layout);
    let name = link
        .target
        .trim_start_matches(['.', '/'])
        .trim_end_matches(".md");
    let only = |found: Vec<&RelPath>| (found.len() == 1).then(|| found[0].clone());
    let by_path = [&layout.wiki, &RelPath::root()]
        .into_iter()
        .find_map(|start| links.file(&start.join(name)?))
        .cloned();
    let last = name.rsplit('/').next()?;
    let component = || {
        Some(
            wiki.components()
                .by_folder
                .get(name.trim_end_matches('/'))?
                .page
                .clone(),
        )
    };
    by_path
        .or_else(component)
        .or_else(|| only(links.titled(name).iter().collect()))
        .or_else(|| only(links.ending_with(&format!("{}.md", markup::portable_name(last)))))
}

/// What stands before a wikilink's label. In a table, a bare bar would end the cell.
fn label_mark(page: &Page, link: &Link) -> &'static str {
    let is_in_table = page.text[..link.span.start]
        .rsplit('\n')
        .next()
        .is_some_and(|line| line.starts_with('|'));
    if is_in_table { "\\|" } else { "|" }
}

/// A link to `target` that shows the same words as `link`.
pub fn relinked(
    wiki: &Wiki,
    from: &RelPath,
    page: &Page,
    link: &Link,
    target: &RelPath,
) -> (Span, String) {
    let (style, label) = (wiki.project.link_style(), link.label(&page.text));
    let plain = markup::link(style, &wiki.project.layout.wiki, from, target, "\u{1}");
    let is_wikilink = plain.starts_with("[[");
    let fragment = link
        .fragment
        .as_ref()
        .map(|it| {
            format!(
                "#{}",
                if is_wikilink {
                    it.clone()
                } else {
                    markup::anchor(it)
                }
            )
        })
        .unwrap_or_default();
    let written = match plain
        .strip_prefix("[[")
        .and_then(|rest| rest.split('|').next())
    {
        Some(name) => format!("[[{name}{fragment}{}{label}]]", label_mark(page, link)),
        None => format!("[{label}]({}{fragment})", markup::address(from, target)),
    };
    (link.span.clone(), written)
}

/// The text with its loose links completed, and the targets that lead nowhere. Links that `old` has are left alone.
pub fn completed(wiki: &Wiki, path: &RelPath, text: String, old: &str) -> (String, Vec<String>) {
    let page = Page::parse(text);
    let (mut edits, mut broken) = (Vec::new(), Vec::new());
    let is_plain = |link: &&Link| {
        !link.is_external()
            && !link.target.is_empty()
            && link.span.start >= page.frontmatter.span.end
            && !page.text[..link.span.start].ends_with('!')
            && !page.text[link.span.clone()].starts_with('!')
    };
    for link in page
        .written_links()
        .filter(is_plain)
        .filter(|link| !old.contains(&page.text[link.span.clone()]))
    {
        match wiki.links().resolve(&wiki.project, path, link) {
            Some(_)
                if link.style == LinkStyle::Markdown
                    || wiki.project.link_style() == LinkStyle::Wiki => {}
            found => match found.or_else(|| meant(wiki, link)) {
                Some(target) => edits.push(relinked(wiki, path, &page, link, &target)),
                None => broken.push(link.target.clone()),
            },
        }
    }
    (markup::spliced(&page.text, edits), broken)
}

/// The page's text for when it stands at `place` and the page `from` has become `to`, or a `section` of that.
pub fn after_move(
    wiki: &Wiki,
    file: &PageFile,
    place: &RelPath,
    from: &RelPath,
    to: &RelPath,
    section: Option<&str>,
) -> String {
    let (page, layout) = (&file.page, &wiki.project.layout);
    let mut edits = Vec::new();
    for link in page.links.iter().filter(|link| {
        !link.is_external() && !link.target.is_empty() && !page.is_compiled(link.span.start)
    }) {
        let is_relative = (link.style == LinkStyle::Markdown && !link.target.starts_with('/'))
            || link.target.starts_with('.');
        let found = wiki
            .links()
            .resolve(&wiki.project, &file.path, link)
            .or_else(|| {
                file.path
                    .folder()
                    .join(&link.target)
                    .filter(|_| is_relative)
            });
        let Some(target) = found.filter(|target| {
            target == from || (is_relative && place.folder_str() != file.path.folder_str())
        }) else {
            continue;
        };
        let anchor = section.filter(|_| target == *from && link.fragment.is_none());
        let anchor = anchor
            .map(|title| format!("#{}", markup::anchor(title)))
            .unwrap_or_default();
        let target = if target == *from { to } else { &target };
        let written = &page.text[link.span.clone()];
        if link.style == LinkStyle::Wiki {
            let name = layout.page_name(target);
            edits.push((link.target_span.clone(), name.to_owned()));
            // The words of a cited statement must stay the same.
            let is_cited = page
                .statements
                .iter()
                .any(|it| it.span.contains(&link.span.start) && !it.marks.is_empty());
            if is_cited && !written.contains('|') {
                let end = link.span.end - 2;
                edits.push((
                    end..end,
                    format!("{}{}", label_mark(page, link), link.label(&page.text)),
                ));
            }
        } else if link.target_span.is_empty() {
            let defined = page
                .text
                .find(&format!("]: {}", link.target))
                .map(|at| at + 3..at + 3 + link.target.len());
            edits.extend(defined.map(|span| (span, markup::address(place, target))));
        } else {
            edits.push((
                link.target_span.clone(),
                markup::address(place, target) + &anchor,
            ));
        }
    }
    edits.dedup();
    markup::spliced(&page.text, edits)
}
