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

const MOST_LINES: usize = 199;

fn check(wiki: &Wiki, report: &mut Report) {
    if let Some(file) = wiki
        .project
        .pages
        .get(&wiki.project.layout.schema())
        .filter(|it| it.page.text.lines().count() > MOST_LINES)
    {
        report.on_line(
            &file.path,
            MOST_LINES as u32 + 1,
            "the schema is too long: keep the rules, and move the rest to pages".into(),
        );
    }
}
