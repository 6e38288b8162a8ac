use crate::analysis::Wiki;
use crate::base::tokens;
use crate::lint::{Report, Rule, Severity};

pub const RULE: Rule = Rule {
    name: "oversized-page",
    severity: Severity::Warning,
    is_convention: true,
    explanation: "A page's written text is over 4,000 tokens, which takes several reads.",
    check,
    fix: None,
};

const MOST_TOKENS: usize = 4_000;

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report
        .pages(wiki)
        .filter(|it| it.page.text.len() > MOST_TOKENS)
    {
        let footnotes: usize = file
            .page
            .footnotes
            .iter()
            .map(|it| tokens::estimate(&it.content))
            .sum();
        let size =
            tokens::estimate(&file.page.written_in(file.page.body())).saturating_sub(footnotes);
        if size > MOST_TOKENS {
            report.at(
                file,
                0,
                format!("about {size} tokens: move sections to pages of their own"),
            );
        }
    }
}
