use crate::analysis::Wiki;
use crate::evidence::Status;
use crate::lint::{Report, Rule, Severity};

pub const RULE: Rule = Rule {
    name: "unchecked-citation",
    severity: Severity::Warning,
    is_convention: false,
    explanation: "A citation has nothing to compare: it was typed by hand, its statement was edited, or its commit or \
                  file is not in this clone.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report.pages(wiki) {
        for checked in wiki.check(file).iter() {
            // What the user said, an address and an ordinary footnote have no reason, and nothing to mend.
            for check in checked.citations.iter().filter(|it| {
                it.status == Status::Unchecked
                    && (it.citation.record.is_some()
                        || it.is_confirmable
                        || wiki.project.wiki_is_ours())
            }) {
                let Some(why) = &check.reason else { continue };
                let remedy = if check.is_confirmable {
                    ". Confirm it: ingest task"
                } else {
                    ""
                };
                report.at(
                    file,
                    file.page.statements[checked.statement].span.start,
                    format!(
                        "{} is unchecked: {why}{remedy}",
                        check.citation.target.address()
                    ),
                );
            }
        }
    }
}
