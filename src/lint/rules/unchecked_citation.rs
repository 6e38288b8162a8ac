use crate::analysis::Wiki;
use crate::evidence::{Check, Status};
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
            let statement = &file.page.statements[checked.statement];
            for citation in &checked.citations {
                if let Some(message) = problem(wiki, citation) {
                    report.at(file, statement.span.start, &message);
                }
            }
        }
    }
}

fn problem(wiki: &Wiki, check: &Check) -> Option<String> {
    if check.status != Status::Unchecked {
        return None;
    }
    // In a wiki that wikic did not start, a footnote need not be meant as a citation.
    let is_citation =
        check.citation.record.is_some() || check.is_confirmable || wiki.project.wiki_is_ours();
    if !is_citation {
        return None;
    }
    // What the user said, a web address and an ordinary footnote have no reason, and nothing to mend.
    let reason = check.reason.as_ref()?;
    let address = check.citation.target.address();
    let remedy = if check.is_confirmable {
        ". Confirm it: ingest task"
    } else {
        ""
    };
    Some(format!("{address} is unchecked: {reason}{remedy}"))
}
