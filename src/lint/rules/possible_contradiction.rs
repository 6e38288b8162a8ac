use crate::analysis::Wiki;
use crate::base::text::clip;
use crate::lint::{Report, Rule, Severity};
use crate::tasks;

pub const RULE: Rule = Rule {
    name: "possible-contradiction",
    severity: Severity::Warning,
    is_convention: true,
    explanation: "Statements on two pages have one subject and different numbers or dates. Their `review` task \
                  settles it.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    let open = tasks::open_reviews(wiki);
    for conflict in wiki
        .conflicts()
        .iter()
        .filter(|it| open.contains(&it.pages()))
    {
        let [Some(ours), Some(theirs)] = conflict.sides.each_ref().map(|(path, index)| {
            wiki.project
                .pages
                .get(path)
                .map(|file| (file, &file.page.statements[*index]))
        }) else {
            continue;
        };
        report.at(
            ours.0,
            ours.1.span.start,
            format!(
                "\"{}\" may contradict {}:{}: review it with ingest task",
                clip(&ours.1.words, 80),
                theirs.0.path,
                theirs.0.page.line(theirs.1.span.start)
            ),
        );
    }
}
