use crate::analysis::Wiki;
use crate::lint::{Report, Rule, Severity};
use crate::model::Schema;

pub const RULE: Rule = Rule {
    name: "schema",
    severity: Severity::Error,
    is_convention: false,
    explanation: "A page lacks a field, or lies outside the folder, that `types` in `SCHEMA.md` sets for its type.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    let schema = Schema::of(&wiki.project);
    for file in report.pages(wiki) {
        let is_compiled = file.page.block.is_some();
        if is_compiled {
            continue;
        }
        let Some(name) = file.page.frontmatter.text("type") else {
            continue;
        };
        let Some(page_type) = schema.types.get(&name) else {
            continue;
        };
        for field in page_type.missing(&file.page) {
            let message = format!("a `{name}` needs `{field}` in its frontmatter: add it");
            report.on_file(&file.path, &message);
        }
        if let Some(folder) = &page_type.folder
            && !file.path.is_within(&wiki.project.layout.wiki.child(folder))
        {
            let message = format!("a `{name}` belongs in {folder}/: ingest move");
            report.warn_on_file(&file.path, &message);
        }
    }
}
