use crate::analysis::Wiki;
use crate::lint::{Report, Rule, Severity};
use crate::model::Schema;

pub const RULE: Rule = Rule {
    name: "invalid-frontmatter",
    severity: Severity::Error,
    is_convention: false,
    explanation: "A page's frontmatter is not valid YAML, so its fields are not read.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report.all_pages(wiki) {
        if let Some(error) = &file.page.frontmatter.error {
            let message = format!(
                "invalid YAML ({}): correct it; a value with `: ` needs quotes",
                error.message
            );
            report.on_line(&file.path, error.line, &message);
        }
    }
    if let Some(problem) = Schema::of(&wiki.project).problem {
        let message = format!("`types` is not `NAME: {{folder, required}}`: {problem}");
        report.on_file(&wiki.project.layout.schema(), &message);
    }
}
