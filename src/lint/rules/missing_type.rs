use crate::analysis::Wiki;
use crate::lint::{Report, Rule, Severity};
use crate::model::{PageFile, Schema};
use crate::page::frontmatter;

pub const RULE: Rule = Rule {
    name: "missing-type",
    severity: Severity::Warning,
    is_convention: true,
    explanation: "A page has no `type`, which the Open Knowledge Format requires. `fix` adds the one of its folder.",
    check,
    fix: Some(fix),
};

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report.pages(wiki) {
        if lacks_type(file) {
            let message = "no `type` in its frontmatter: ingest fix adds one";
            report.on_file(&file.path, message);
        }
    }
}

fn fix(wiki: &Wiki, file: &PageFile) -> Option<String> {
    let project = &wiki.project;
    if !lacks_type(file) || !project.wiki_is_ours() || project.layout.is_reserved(&file.path) {
        return None;
    }
    let page_type = Schema::of(project).type_for(&file.path, &project.layout.wiki);
    Some(frontmatter::with_text(&file.page.text, "type", &page_type))
}

fn lacks_type(file: &PageFile) -> bool {
    file.page.frontmatter.error.is_none() && file.page.frontmatter.text("type").is_none()
}
