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
    for (file, problem) in report
        .all_pages(wiki)
        .filter_map(|file| Some((file, file.page.frontmatter.error.as_ref()?)))
    {
        report.on_line(
            &file.path,
            problem.line,
            format!(
                "invalid YAML ({}): correct it; a value with `: ` needs quotes",
                problem.message
            ),
        );
    }
    if let Some(problem) = Schema::of(&wiki.project).problem {
        report.on_line(
            &wiki.project.layout.schema(),
            1,
            format!("`types` is not `NAME: {{folder, required}}`: {problem}"),
        );
    }
}
