use crate::analysis::Wiki;
use crate::base::tokens;
use crate::lint::{Report, Rule, Severity};
use crate::page::Page;

pub const RULE: Rule = Rule {
    name: "oversized-page",
    severity: Severity::Warning,
    is_convention: true,
    explanation: "A page's written text is over 4,000 tokens, which takes several reads.",
    check,
    fix: None,
};

const MAX_TOKENS: usize = 4_000;

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report.pages(wiki) {
        // A token takes at least a byte, so a short page need not be counted.
        if file.page.text.len() <= MAX_TOKENS {
            continue;
        }
        let size = written_tokens(&file.page);
        if size > MAX_TOKENS {
            let message = format!("about {size} tokens: move sections to pages of their own");
            report.on_file(&file.path, &message);
        }
    }
}

/// Without the footnotes.
fn written_tokens(page: &Page) -> usize {
    let footnote_tokens = page
        .footnotes
        .iter()
        .map(|footnote| tokens::estimate(&footnote.content))
        .sum();
    tokens::estimate(&page.written_in(page.body())).saturating_sub(footnote_tokens)
}
