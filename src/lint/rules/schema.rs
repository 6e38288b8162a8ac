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
    let (schema, layout) = (Schema::of(&wiki.project), &wiki.project.layout);
    for file in report.pages(wiki).filter(|it| it.page.block.is_none()) {
        let Some((name, kind)) = file
            .page
            .frontmatter
            .text("type")
            .and_then(|name| schema.types.get_key_value(&name))
        else {
            continue;
        };
        for field in kind.missing(&file.page) {
            report.at(
                file,
                0,
                format!("a `{name}` needs `{field}` in its frontmatter: add it"),
            );
        }
        if let Some(folder) = kind
            .folder
            .as_ref()
            .filter(|folder| !file.path.is_within(&layout.wiki.child(folder)))
        {
            report.lenient(
                &file.path,
                format!("a `{name}` belongs in {folder}/: ingest move"),
            );
        }
    }
}
