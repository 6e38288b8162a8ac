use crate::analysis::Wiki;
use crate::lint::{Report, Rule, Severity};

pub const RULE: Rule = Rule {
    name: "long-schema",
    severity: Severity::Warning,
    is_convention: false,
    explanation: "`SCHEMA.md` has 200 lines or more, and writers stop following it.",
    check,
    fix: None,
};

const MAX_LINES: usize = 199;

fn check(wiki: &Wiki, report: &mut Report) {
    let path = wiki.project.layout.schema();
    if let Some(file) = wiki.project.pages.get(&path)
        && file.page.text.lines().count() > MAX_LINES
    {
        let message = "the schema is too long: keep the rules, and move the rest to pages";
        report.on_line(&path, MAX_LINES as u32 + 1, message);
    }
}
