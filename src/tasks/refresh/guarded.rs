//! The statements on a function that is as it was, but that its caller now calls only under a condition.
//! They have no mark, and yet may say or imply that it always runs.

use crate::analysis::Wiki;
use crate::evidence::Check;

const MAX_STATEMENTS: usize = 3;

/// `None` if every statement on the function at `address` has a mark, and so is judged anyway.
pub fn unmarked_statements(wiki: &Wiki, address: &str) -> Option<String> {
    let mut lines = Vec::new();
    for file in wiki.project.content_pages() {
        let page = wiki.project.layout.page_name(&file.path);
        for checked in wiki.checker.check(&wiki.project, file).iter() {
            let mut targets = checked.citations.iter().map(|it| &it.citation.target);
            if targets.any(|it| it.address() == address)
                && !checked.citations.iter().any(Check::is_marked)
            {
                let words = &file.page.statements[checked.statement].words;
                lines.push(format!("- ({page}) {words}"));
            }
        }
    }
    if lines.is_empty() {
        return None;
    }
    lines.truncate(MAX_STATEMENTS);
    Some(format!(
        "It now calls {address} only under a condition. Edit these by their words if they need it:\n{}",
        lines.join("\n")
    ))
}
