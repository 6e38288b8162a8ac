use super::{read, zip};
use crate::support::*;

const SLACK: [(&str, &str); 4] = [
    (
        "users.json",
        r#"[{"id": "U1", "real_name": "Ana Lee"}, {"id": "U2", "real_name": "Bo"}]"#,
    ),
    ("channels.json", "[]"),
    (
        "general/2026-03-04.json",
        r#"[{"type": "message", "subtype": "channel_join", "user": "U2", "ts": "1772618000.1", "text": "has joined"},
            {"type": "message", "user": "U1", "ts": "1772618400.1", "text": "<@U2> the fee is ten &amp; stays"},
            {"type": "message", "user": "U2", "ts": "1772618460.1", "thread_ts": "1772618400.1", "text": "Agreed"}]"#,
    ),
    (
        "general/2026-03-11.json",
        r#"[{"type": "message", "user": "U1", "ts": "1773223200.1", "text": "The fee is twelve"}]"#,
    ),
];

fn add(project: &Project, name: &str, bytes: Vec<u8>) -> Outcome {
    std::fs::write(project.outside().join(name), bytes).unwrap();
    project.run(&["ingest", "add", &format!("../{name}")])
}

#[test]
fn a_slack_export_is_read_zipped_unpacked_or_in_place() {
    let project = Project::new("");
    add(&project, "slack.zip", zip(&SLACK));
    let page = project.read("raw/slack/general/2026-03.md");
    assert_has(
        &page,
        &[
            "**Ana Lee**, 10:00 UTC: @Bo the fee is ten & stays",
            "on \"@Bo the fee",
        ],
    );
    assert_lacks(&page, &["has joined"]);
    let latest = project.run(&["query", "the latest on the fee"]);
    assert_eq!(latest.json["timeline"][0]["date"], "2026-03-11");

    let unpacked = Project::new("");
    for (name, text) in SLACK {
        unpacked.write(&format!("slack/{name}"), text);
    }
    unpacked.ok(&["ingest", "add", "slack"]);
    assert_eq!(unpacked.read("raw/slack/general/2026-03.md"), page);
    assert_has(&read("slack.zip", zip(&SLACK)), &["Ana Lee", "2026-03-11"]);
    assert_has(
        &read("2026-03-11.json", SLACK[3].1),
        &["UTC: The fee is twelve"],
    );
}

#[test]
fn a_notion_export_loses_its_ids_and_has_each_table_once() {
    let id = "0123456789abcdef0123456789abcdef";
    let part = zip(&[
        (
            format!("Plan {id}.md").as_str(),
            format!(
                "# Plan\n\nCreated: March 4, 2026 10:00 AM\n\n[Tasks](Plan%20{id}/Tasks%20{id}.csv)"
            ),
        ),
        (
            format!("Plan {id}/Tasks {id}.csv").as_str(),
            "Task,Owner\nPaint,Bo".to_owned(),
        ),
        (
            format!("Plan {id}/Tasks {id}_all.csv").as_str(),
            "Task,Owner\nPaint,Bo\nSow,Ana".to_owned(),
        ),
    ]);
    let project = Project::new("");
    let outcome = add(
        &project,
        "notion.zip",
        zip(&[("Export-1-Part-1.zip", part)]),
    );
    assert_has(&outcome.text, &["raw/notion/Plan.md (Plan; 2026-03-04"]);
    assert_has(&project.read("raw/notion/Plan.md"), &["(Plan/Tasks.csv)"]);
    assert_has(&project.read("raw/notion/Plan/Tasks.csv"), &["Sow"]);
    assert_lacks(&outcome.text, &["Tasks-2"]);
}

#[test]
fn an_archive_stays_in_its_folder_and_within_its_limits() {
    let project = Project::new("");
    let files = [
        ("../../up.md", "Up."),
        ("__MACOSX/._up.md", "x"),
        ("tool.exe", "x"),
    ];
    let outcome = add(&project, "a.zip", zip(&files));
    assert_eq!(project.read("raw/a/up.md"), "Up.");
    assert_eq!(outcome.json["skipped"][0]["path"], "a/tool.exe");
    assert_lacks(&outcome.text, &["MACOSX"]);

    let deep = (0..5).fold(zip(&[("a.md", "Deep.")]), |inner, _| {
        zip(&[("in.zip", inner)])
    });
    assert_has(
        &add(&project, "deep.zip", deep).text,
        &["archives within archives"],
    );

    // The listing at its end says that the file unpacks to 1 GiB.
    let mut large = zip(&[("a.md", "Large.")]);
    let listing = large
        .windows(4)
        .rposition(|bytes| bytes == b"PK\x01\x02")
        .unwrap();
    large[listing + 24..listing + 28].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    assert_has(&add(&project, "large.zip", large).text, &["500 MiB"]);
}

#[test]
fn an_office_file_is_not_unpacked_whatever_its_name() {
    let project = Project::new("");
    add(&project, "report.zip", super::office::docx());
    assert_has(
        &project.ok(&["read-page", "raw/report.zip"]),
        &["It removes 10"],
    );
}

#[test]
fn adding_a_folder_names_what_it_leaves_out() {
    let project = Project::new(
        "//- in/a.eml\nSubject: Hello\n\nWords.\n//- in/x.json\n{}\n//- in/y.json\n[]",
    );
    assert_has(
        &project.ok(&["ingest", "add", "in"]),
        &["Added raw/in/a.eml", "left out", "in/x.json, in/y.json"],
    );
}

#[test]
fn a_damaged_or_cut_file_of_an_archive_is_not_kept() {
    let project = Project::new("");
    // From the start of its entry in the directory: its checksum, and its size.
    for field in [16, 24] {
        let mut damaged = zip(&[("a.md", "The fee is 100 euros.")]);
        let entry = damaged.windows(4).position(|it| it == b"PK\x01\x02");
        damaged[entry.unwrap() + field] ^= 16;
        assert_has(
            &add(&project, "a.zip", damaged).text,
            &["a.md in it cannot be unpacked"],
        );
    }
    assert!(!project.path("raw").exists());
}

#[test]
fn a_file_that_is_named_like_a_secret_is_not_read_within_another() {
    for name in ["passwords.txt", "keys/API_KEY.CSV", "service-account.txt"] {
        let mail = format!(
            "From: ana@example.org\nTo: bo@example.org\nSubject: Plan\nMIME-Version: 1.0\n\
             Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/plain\n\nOtters swim.\n\
             --b\nContent-Type: text/plain\nContent-Disposition: attachment; filename=\"{name}\"\n\nwalrus\n--b--\n"
        );
        let archive = zip(&[("plan.md", "Otters swim."), (name, "walrus")]);
        for shown in [read("pack.zip", archive), read("plan.eml", mail)] {
            assert_has(&shown, &["Otters swim", "may hold secrets"]);
            assert_lacks(&shown, &["walrus"]);
        }
    }
}
