//! Rules run by name, on projects in memory.

use super::{Severity, findings};
use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::model::Project;

const TYPED_FOOTNOTES: &str = "
//- a.py
def send(): pass
//- wiki/SCHEMA.md
---
wikic_format: 1
---
//- wiki/a.md
It sends.[^1]

The user wants it so.[^2]

See the manual.[^3]

It retries.[^4]

[^1]: a.py#send
[^2]: user
[^3]: https://example.com/manual
[^4]: [a.py#send](../a.py) <!-- wikic:9 00000000.000000000000 -->
";

#[test]
fn unchecked_citation_reports_only_what_could_have_been_checked() {
    let project = Project::from_fixture(TYPED_FOOTNOTES);
    let found = findings(
        &Wiki::new(project),
        &RelPath::root(),
        Some("unchecked-citation"),
    )
    .unwrap();
    let lines: Vec<u32> = found.iter().map(|finding| finding.line).collect();
    assert_eq!(lines, [1, 7], "{found:#?}");
    assert_eq!(found[0].rule, "unchecked-citation");
    assert_eq!(found[0].severity, Severity::Warning);
    assert_eq!(
        found[0].message,
        "a.py#send is unchecked: it has no record. Confirm it: ingest task"
    );
}

#[test]
fn a_convention_is_one_note_in_a_foreign_wiki_unless_it_is_named() {
    let wiki = Wiki::new(Project::from_fixture(
        "//- wiki/a.md\nA.\n//- wiki/b.md\nB.\n",
    ));
    let severities = |only| -> Vec<Severity> {
        let mut found = findings(&wiki, &RelPath::root(), only).unwrap();
        found.retain(|finding| finding.rule == "missing-type");
        found.iter().map(|finding| finding.severity).collect()
    };
    assert_eq!(severities(None), [Severity::Info]);
    assert_eq!(severities(Some("missing-type")), [Severity::Warning; 2]);
}
