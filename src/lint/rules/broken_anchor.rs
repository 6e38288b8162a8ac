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

fn has(page: &Page, fragment: &str) -> bool {
    match fragment.strip_prefix('^') {
        Some(block) => page.text.lines().any(|line| {
            line.trim_end()
                .trim_end_matches([' ', '|'])
                .ends_with(&format!("^{block}"))
        }),
        None => {
            let is_tagged = ["id", "name"]
                .iter()
                .any(|key| page.text.contains(&format!("{key}=\"{fragment}\"")));
            is_tagged
                || [fragment, fragment.rsplit('#').next().unwrap_or_default()]
                    .iter()
                    .any(|name| name.is_empty() || !page.sections_named(name).is_empty())
        }
    }
}

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report
        .all_pages(wiki)
        .filter(|it| it.path != wiki.project.layout.log())
    {
        for (link, fragment) in file
            .page
            .written_links()
            .filter_map(|link| Some((link, link.fragment.as_ref()?)))
        {
            let target = wiki
                .links()
                .resolve(&wiki.project, &file.path, link)
                .and_then(|path| compile::page(wiki, &path, Form::Saved));
            if let Some(target) = target.filter(|it| !has(&it.page, fragment)) {
                report.at(
                    file,
                    link.span.start,
                    format!("{} has no `#{fragment}`: correct the link", target.path),
                );
            }
        }
    }
}
