use crate::analysis::Wiki;
use crate::lint::{Report, Rule, Severity};

pub const RULE: Rule = Rule {
    name: "orphan",
    severity: Severity::Info,
    is_convention: true,
    explanation: "No page links to this one, or cites the document that it summarises; the generated indexes do not count.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report.pages(wiki) {
        let needs_links = file.page.block.is_none() && !file.is_note();
        if needs_links && !wiki.backlinks().is_led_to(&file.path) {
            let message = "no page links here: link to it from a related one";
            report.on_file(&file.path, message);
        }
    }
}
