//! Writes links: completes those that a writer gave loosely, and keeps them right when pages move.

use crate::analysis::Wiki;
use crate::base::{RelPath, words};
use crate::model::PageFile;
use crate::page::{Link, LinkStyle, Page, Span, markup};

/// A page whose new links have been completed.
pub struct Completed {
    pub page: Page,
    /// The targets of the new links that lead nowhere.
    pub broken: Vec<String>,
}

/// A page that is renamed, or merged into another.
pub struct PageMove<'a> {
    pub from: &'a RelPath,
    pub to: &'a RelPath,
    /// In a merge, the title of the section that the page becomes.
    pub section: Option<&'a str>,
}

/// The one file that a broken link must mean: a page of the plan, or by its path from the wiki or the root, as a source
/// folder, by title, or by file name.
pub fn meant(wiki: &Wiki, link: &Link) -> Option<RelPath> {
    let links = wiki.links();
    let name = link
        .target
        .trim_start_matches(['.', '/'])
        .trim_end_matches(".md");
    if let Some(topic) = wiki.plan().topic_named(&wiki.project, name) {
        return Some(topic.page.clone());
    }
    for start in [&wiki.project.layout.wiki, &RelPath::root()] {
        if let Some(path) = start.join(name)
            && let Some(file) = links.file(&path)
        {
            return Some(file.clone());
        }
    }
    if let Some(component) = wiki.components().by_folder.get(name.trim_end_matches('/')) {
        return Some(component.page.clone());
    }
    if let [only] = links.titled(name) {
        return Some(only.clone());
    }
    let file_name = format!("{}.md", markup::portable_name(name.rsplit('/').next()?));
    match links.ending_with(&file_name)[..] {
        [only] => Some(only.clone()),
        [] => named_without_accents(wiki, &file_name),
        _ => None,
    }
}

/// The only page whose file has this name but for its accents: `ışık.md` for `isik.md`.
fn named_without_accents(wiki: &Wiki, file_name: &str) -> Option<RelPath> {
    let wanted = words::without_accents(file_name.strip_suffix(".md")?);
    let mut pages = wiki.project.pages.keys().filter(|path| {
        let may_differ = !path.name().is_ascii() || !file_name.is_ascii();
        may_differ && words::without_accents(&markup::portable_name(path.stem())) == wanted
    });
    let first = pages.next()?;
    pages.next().is_none().then(|| first.clone())
}

/// The edit that points `link` to `target`, in the wiki's style and with the same label.
pub fn relinked(
    wiki: &Wiki,
    from: &RelPath,
    page: &Page,
    link: &Link,
    target: &RelPath,
) -> (Span, String) {
    let label = link.label(&page.text);
    // Not every target can be a wikilink. A sample, with a label that no page has as its name,
    // shows which form this one takes.
    let sample = markup::link(
        wiki.project.link_style(),
        &wiki.project.layout.wiki,
        from,
        target,
        "\u{1}",
    );
    let text = if let Some(wikilink) = sample.strip_prefix("[[") {
        let name = wikilink.split('|').next().unwrap_or_default();
        let fragment = link
            .fragment
            .as_ref()
            .map(|fragment| format!("#{fragment}"))
            .unwrap_or_default();
        format!("[[{name}{fragment}{}{label}]]", label_separator(page, link))
    } else {
        let anchor = anchor_suffix(link.fragment.as_deref());
        format!("[{label}]({}{anchor})", markup::address(from, target))
    };
    (link.span.clone(), text)
}

/// Rewrites the links that the page did not have in `old`, if they are loose or in another style
/// than the wiki's.
pub fn complete(wiki: &Wiki, path: &RelPath, page: Page, old: &Page) -> Completed {
    let mut edits = Vec::new();
    let mut broken = Vec::new();
    // The plan's links name pages that are yet to be written.
    if page.frontmatter.text("type").as_deref() == Some(PageFile::PLAN) {
        return Completed { page, broken };
    }
    for link in page.written_links() {
        let written = &page.text[link.span.clone()];
        let is_image = written.starts_with('!') || page.text[..link.span.start].ends_with('!');
        let is_in_frontmatter = link.span.start < page.frontmatter.span.end;
        if !leads_to_a_file(link) || is_image || is_in_frontmatter || old.text.contains(written) {
            continue;
        }
        let resolved = wiki.links().resolve(&wiki.project, path, link);
        // `[[development]]` means the page that is planned, and not DEVELOPMENT.md.
        let is_source = |file: &RelPath| !wiki.project.pages.contains_key(file);
        if link.style == LinkStyle::Wiki
            && resolved.as_ref().is_some_and(is_source)
            && let Some(topic) = wiki.plan().topic_named(&wiki.project, &link.target)
        {
            edits.push(relinked(wiki, path, &page, link, &topic.page));
            continue;
        }
        if resolved.is_some()
            && (link.style == LinkStyle::Markdown || wiki.project.link_style() == LinkStyle::Wiki)
        {
            continue;
        }
        match resolved.or_else(|| meant(wiki, link)) {
            Some(target) => edits.push(relinked(wiki, path, &page, link, &target)),
            None => broken.push(link.target.clone()),
        }
    }
    let text = markup::spliced(&page.text, edits);
    Completed {
        page: page.with_text(text),
        broken,
    }
}

impl PageMove<'_> {
    /// The text of `file` with its links as they must be after the move, when it is at `new_path`.
    pub fn update_links(&self, wiki: &Wiki, file: &PageFile, new_path: &RelPath) -> String {
        let page = &file.page;
        let changes_folder = new_path.folder_str() != file.path.folder_str();
        let mut edits = Vec::new();
        for link in &page.links {
            if !leads_to_a_file(link) || page.is_compiled(link.span.start) {
                continue;
            }
            let Some(old_target) = target_path(wiki, file, link) else {
                continue;
            };
            let (target, section) = if old_target == *self.from {
                (self.to, self.section)
            } else if changes_folder && is_relative(link) {
                (&old_target, None)
            } else {
                continue;
            };
            if link.style == LinkStyle::Wiki {
                let name = wiki.project.layout.page_name(target);
                retarget_wikilink(page, link, name, &mut edits);
            } else {
                let address = markup::address(new_path, target);
                retarget_markdown_link(page, link, address, section, &mut edits);
            }
        }
        edits.dedup();
        markup::spliced(&page.text, edits)
    }
}

/// A relative link has a path to keep even if no file is there.
fn target_path(wiki: &Wiki, file: &PageFile, link: &Link) -> Option<RelPath> {
    match wiki.links().resolve(&wiki.project, &file.path, link) {
        None if is_relative(link) => file.path.folder().join(&link.target),
        resolved => resolved,
    }
}

fn retarget_wikilink(page: &Page, link: &Link, name: &str, edits: &mut Vec<(Span, String)>) {
    edits.push((link.target_span.clone(), name.to_owned()));
    // The words of a cited statement must stay the same, so the old name becomes the label.
    let is_cited = page
        .statements
        .iter()
        .any(|statement| statement.span.contains(&link.span.start) && !statement.marks.is_empty());
    let has_label = page.text[link.span.clone()].contains('|');
    if is_cited && !has_label {
        let end = link.span.end - "]]".len();
        let label = format!("{}{}", label_separator(page, link), link.label(&page.text));
        edits.push((end..end, label));
    }
}

fn retarget_markdown_link(
    page: &Page,
    link: &Link,
    mut address: String,
    section: Option<&str>,
    edits: &mut Vec<(Span, String)>,
) {
    // The target of `[text][name]` is written elsewhere, as `[name]: target`.
    if link.target_span.is_empty() {
        if let Some(offset) = page.text.find(&format!("]: {}", link.target)) {
            let start = offset + "]: ".len();
            edits.push((start..start + link.target.len(), address));
        }
        return;
    }
    if link.fragment.is_none() {
        address += &anchor_suffix(section);
    }
    edits.push((link.target_span.clone(), address));
}

/// Neither to the web nor within its own page.
fn leads_to_a_file(link: &Link) -> bool {
    !link.is_external() && !link.target.is_empty()
}

fn is_relative(link: &Link) -> bool {
    link.target.starts_with('.')
        || (link.style == LinkStyle::Markdown && !link.target.starts_with('/'))
}

/// Such as `#retry-policy`; empty without a heading.
fn anchor_suffix(heading: Option<&str>) -> String {
    heading
        .map(|heading| format!("#{}", markup::anchor(heading)))
        .unwrap_or_default()
}

/// What stands before a wikilink's label. In a table, a bare bar would end the cell.
fn label_separator(page: &Page, link: &Link) -> &'static str {
    let line = page.text[..link.span.start]
        .rsplit('\n')
        .next()
        .unwrap_or_default();
    if line.starts_with('|') { "\\|" } else { "|" }
}
