use crate::analysis::Wiki;
use crate::analysis::conflicts;
use crate::lint::{Report, Rule, Severity};

pub const RULE: Rule = Rule {
    name: "contradiction",
    severity: Severity::Warning,
    is_convention: false,
    explanation: "A `[!contradiction]` callout is unresolved, or is missing from the other page.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report.pages(wiki) {
        for (offset, linked_paths) in conflicts::marked(wiki, file) {
            let page_without_callout = linked_paths
                .iter()
                .filter_map(|path| wiki.project.pages.get(path))
                .find(|other| !conflicts::marks(wiki, other, &file.path));
            let remedy = match page_without_callout {
                Some(other) => format!("mark it on {} too", other.path),
                None => "settle it, and remove the callout from both pages".to_owned(),
            };
            let message = format!("an unresolved contradiction: {remedy}");
            report.at(file, offset, &message);
        }
    }
}
