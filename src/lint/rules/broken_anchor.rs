use crate::analysis::Wiki;
use crate::compile::{self, Form};
use crate::lint::{Report, Rule, Severity};
use crate::page::Page;

pub const RULE: Rule = Rule {
    name: "broken-anchor",
    severity: Severity::Error,
    is_convention: false,
    explanation: "A link names a heading or block that its page does not have.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report.all_pages(wiki) {
        // The log is history, and may name what has since changed.
        if file.path == wiki.project.layout.log() {
            continue;
        }
        for link in file.page.written_links() {
            if let Some(fragment) = &link.fragment
                && let Some(path) = wiki.links().resolve(&wiki.project, &file.path, link)
                && let Some(target) = compile::page(wiki, &path, Form::Saved)
                && !has_anchor(&target.page, fragment)
            {
                let message = format!("{} has no `#{fragment}`: correct the link", target.path);
                report.at(file, link.span.start, &message);
            }
        }
    }
}

fn has_anchor(page: &Page, fragment: &str) -> bool {
    if fragment.starts_with('^') {
        return has_block_id(page, fragment);
    }
    // A link may name the headings above its own too: `Page#Setup#Linux`.
    let last_heading = fragment.rsplit('#').next().unwrap_or_default();
    has_html_anchor(page, fragment)
        || has_heading(page, fragment)
        || has_heading(page, last_heading)
}

/// An id such as `^intro` ends its line, or the last cell of its row.
fn has_block_id(page: &Page, id: &str) -> bool {
    page.text
        .lines()
        .any(|line| line.trim_end().trim_end_matches([' ', '|']).ends_with(id))
}

fn has_html_anchor(page: &Page, name: &str) -> bool {
    page.text.contains(&format!("id=\"{name}\"")) || page.text.contains(&format!("name=\"{name}\""))
}

/// An empty name means the top of the page.
fn has_heading(page: &Page, name: &str) -> bool {
    name.is_empty() || !page.sections_named(name).is_empty()
}
