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
    fix: Some(fixed),
};

fn lacks_type(file: &PageFile) -> bool {
    file.page.frontmatter.error.is_none() && file.page.frontmatter.text("type").is_none()
}

fn check(wiki: &Wiki, report: &mut Report) {
    report
        .pages(wiki)
        .filter(|it| lacks_type(it))
        .for_each(|file| {
            report.at(
                file,
                0,
                "no `type` in its frontmatter: ingest fix adds one".into(),
            )
        });
}

fn fixed(wiki: &Wiki, file: &PageFile) -> Option<String> {
    let project = &wiki.project;
    let kind = || Schema::of(project).type_for(&file.path, &project.layout.wiki);
    (lacks_type(file) && project.wiki_is_ours() && !project.layout.is_reserved(&file.path))
        .then(|| frontmatter::with_text(&file.page.text, "type", &kind()))
}
