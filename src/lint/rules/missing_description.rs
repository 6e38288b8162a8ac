use crate::analysis::Wiki;
use crate::lint::{Report, Rule, Severity};

pub const RULE: Rule = Rule {
    name: "missing-description",
    severity: Severity::Info,
    is_convention: true,
    explanation: "A page has no `description`, so its line in the index says only its title or its first words.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report.pages(wiki) {
        let frontmatter = &file.page.frontmatter;
        let is_compiled = file.page.block.is_some();
        if !is_compiled && frontmatter.error.is_none() && frontmatter.text("description").is_none()
        {
            let message =
                "no `description` in its frontmatter: say in one line what the page is about";
            report.on_file(&file.path, message);
        }
    }
}
