use super::quoted;
use crate::analysis::Wiki;
use crate::lint::{Report, Rule, Severity};
use crate::tasks;

pub const RULE: Rule = Rule {
    name: "possible-contradiction",
    severity: Severity::Warning,
    is_convention: true,
    explanation: "Two statements are alike but for a number, a date or a small word. Their `review` task \
                  settles it.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    let open_reviews = tasks::open_reviews(wiki);
    for conflict in wiki.conflicts() {
        let [(path, index), (other_path, other_index)] = &conflict.sides;
        if open_reviews.contains(&conflict.pages())
            && let Some(file) = wiki.project.pages.get(path)
            && let Some(other_file) = wiki.project.pages.get(other_path)
        {
            let statement = &file.page.statements[*index];
            let other_statement = &other_file.page.statements[*other_index];
            let other_line = other_file.page.line(other_statement.span.start);
            let message = format!(
                "{} may contradict {other_path}:{other_line}: review it with ingest task",
                quoted(&statement.words)
            );
            report.at(file, statement.span.start, &message);
        }
    }
}
