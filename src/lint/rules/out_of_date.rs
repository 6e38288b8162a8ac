use crate::analysis::Wiki;
use crate::lint::{Report, Rule, Severity};
use std::collections::BTreeSet;

use crate::compile::{self, index};

pub const RULE: Rule = Rule {
    name: "out-of-date",
    severity: Severity::Warning,
    is_convention: false,
    explanation: "A saved compiled block or index differs from what the sources now give. Answers are not affected; \
                  `sync` saves the new one.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    let project = &wiki.project;
    if !project.is_saved() {
        return;
    }
    // A merge in git may leave an index's lines in another order, or repeat one.
    let lines = |text: &str| {
        text.lines()
            .filter(|line| !line.is_empty())
            .map(str::to_owned)
            .collect::<BTreeSet<_>>()
    };
    let is_only_unsorted = |(path, new): &(_, Option<String>)| {
        project
            .pages
            .get(path)
            .zip(new.as_ref())
            .is_some_and(|(old, new)| lines(&old.page.text) == lines(new))
    };
    let indexes = index::outdated(wiki, &project.pages, None)
        .into_iter()
        .filter(|it| !is_only_unsorted(it));
    for (path, new) in compile::outdated(wiki).into_iter().chain(indexes) {
        let saved = project.pages.get(&path).map(|it| &it.page);
        let what = if saved.is_none() {
            "is not saved yet"
        } else if new.is_none() {
            "describes what is gone"
        } else {
            "is out of date"
        };
        report.on_line(
            &path,
            saved
                .and_then(|it| Some(it.line(it.block.as_ref()?.span.start)))
                .unwrap_or(1),
            format!("it {what}: run ingest sync"),
        );
    }
}
