use std::io::Write;

use serde_json::json;

use crate::model::Endpoint;
use crate::server::Server;
use crate::support::*;

/// A PDF with a page for each of `contents`.
pub fn pdf(contents: &[&str], trailer: &str) -> Vec<u8> {
    let kids: String = (0..contents.len())
        .map(|at| format!("{} 0 R ", 4 + at * 2))
        .collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Kids[{kids}]/Count {}>>", contents.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".to_owned(),
    ];
    for content in contents {
        objects.push(format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents {} 0 R>>",
            objects.len() + 2
        ));
        objects.push(format!(
            "<</Length {}>>\nstream\n{content}\nendstream",
            content.len()
        ));
    }
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), String::new());
    for (number, object) in (1..).zip(&objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let size = objects.len() + 1;
    format!("{file}xref\n0 {size}\n0000000000 65535 f \n{table}trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{}\n%%EOF\n", file.len()).into_bytes()
}

fn docx(text: &str) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive
        .start_file(
            "word/document.xml",
            zip::write::SimpleFileOptions::default(),
        )
        .unwrap();
    write!(archive, r#"<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:body></w:document>"#).unwrap();
    archive.finish().unwrap().into_inner()
}

const ARTICLE: &str = "<!doctype html><html><head><title>Kettles</title></head><body><nav>Home Menu</nav><article><p>A kettle boils <a href=\"/w\">water</a> in two minutes, which is quick.</p></article></body></html>";

#[test]
fn each_format_is_read_by_its_content_with_the_place_to_cite() {
    let project = Project::new(
        "//- raw/n.ipynb\n{\"nbformat\": 4, \"cells\": [{\"cell_type\": \"code\", \"source\": [\"plot()\"], \"outputs\": [{\"text\": \"done\"}]}]}",
    );
    project.write(
        "raw/2026-03-01-really-a-pdf.txt",
        pdf(
            &[
                "BT /F 12 Tf 72 700 Td (The first page says hello.) Tj ET",
                "BT /F 12 Tf 72 700 Td (Sales rose in the north.) Tj ET",
            ],
            "",
        ),
    );
    project.write("raw/w.docx", docx("Minutes of the board"));
    project.write("raw/a.html", ARTICLE);
    project.write("raw/t.vtt", "WEBVTT\n\n00:05.000 --> 00:06.000\n<v Ana>we ship\n\n00:06.000 --> 00:07.000\nwe ship\nin May.\n\n01:10.000 --> 01:12.000\nBo Li: Agreed.\n");
    project.cite(&[
        "raw/2026-03-01-really-a-pdf.txt \"Sales rose\"",
        "raw/w.docx \"the board\"",
        "raw/a.html \"boils water in\"",
        "raw/t.vtt \"we ship in May\"",
        "raw/t.vtt \"Agreed\"",
        "raw/n.ipynb \"done\"",
    ]);
    assert_has(
        &project.ok(&["read-page", "facts"]),
        &[
            "p. 2, 2026-03-01",
            "Ana, 00:00:05",
            "Bo Li, 00:01:10",
            "cell 1",
        ],
    );
    assert_eq!(
        project
            .ok(&["read-page", "raw/t.vtt"])
            .split("Written:")
            .next()
            .unwrap()
            .matches("we ship")
            .count(),
        1
    );
    assert_lacks(&project.ok(&["read-page", "raw/a.html"]), &["Menu"]);
}

#[test]
fn encodings_line_ends_and_separators_give_the_same_text() {
    let project = Project::new("");
    let cases = [
        (
            "raw/a.csv",
            "Prix d'été\n\nnom,prix\n\"café, thé\",3\n",
            "| café, thé | 3 |",
        ),
        (
            "raw/a.srt",
            "1\n00:00:01,000 --> 00:00:02,000\nUn café très serré\n",
            "Un café très serré",
        ),
        ("raw/a.txt", "Un café très serré\n", "café"),
    ];
    for (path, text, expected) in cases {
        let separated = |separator: &str| {
            text.replace("m,", &format!("m{separator}"))
                .replace("\",", &format!("\"{separator}"))
                .into_bytes()
        };
        let utf16 = format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_be_bytes)
            .collect();
        let variants = [
            text.into(),
            format!("\u{feff}{text}").into(),
            text.replace('\n', "\r\n").into(),
            text.chars().map(|c| c as u8).collect(),
            utf16,
            separated(";"),
            separated("\t"),
        ];
        let answers = variants.map(|bytes: Vec<u8>| {
            project.write(path, bytes);
            project.ok(&["read-page", path])
        });
        assert!(
            answers
                .iter()
                .all(|it| *it == answers[0] && it.contains(expected)),
            "{answers:#?}"
        );
    }
    project.write("wikic.toml", "\u{feff}wiki = \"notes\"\r\n");
    project.write("notes/a.md", "\u{feff}---\r\ntype: x\r\n---\r\nBody\r\n");
    assert_eq!(project.hits(&["--filter", "type:x"]), ["notes/a.md"]);
}

#[test]
fn bad_documents_are_reported_with_their_cause_and_the_good_one_goes_in() {
    let project = Project::new("//- raw/note.md\nThe heron nests here.");
    project.write("raw/broken.pdf", "%PDF-1.4\nnonsense");
    project.write(
        "raw/locked.pdf",
        pdf(
            &["x"],
            &format!(
                "/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -1/O<{0}>/U<{0}>>>",
                "ab".repeat(32)
            ),
        ),
    );
    project.write(
        "raw/scan.pdf",
        pdf(
            &["q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"],
            "",
        ),
    );
    project.write("raw/talk.wav", b"RIFF\x24\0\0\0WAVEfmt \x10\0\0\0");
    let outcome = project.run(&["ingest"]);
    assert_has(
        &outcome.text,
        &[
            "broken.pdf: it is a broken PDF",
            "locked.pdf: it is locked",
            "scan.pdf: it is a scan",
        ],
    );
    assert!(
        outcome.code == 1
            && outcome.json["skipped"]
                .to_string()
                .contains("needs transcription")
    );
    assert_has(
        &Server::of(&project).ok("query", json!({"question": "heron"})),
        &["raw/note.md:1", "could not read"],
    );
}

#[test]
fn add_keeps_one_copy_of_each_document_byte_for_byte() {
    let project = Project::new(
        "//- .obsidian/app.json\n{}\n//- Meetings/kickoff.md\n# Kickoff\r\nWe ship in May. Ana leads.\n//- Other/kickoff.md\nAnother meeting.",
    );
    assert_has(
        &project.ok(&["ingest", "Meetings/kickoff.md"]),
        &[
            "Added raw/kickoff.md",
            "Outline: Kickoff",
            "digest:raw/kickoff.md",
        ],
    );
    assert_eq!(
        project.read("raw/kickoff.md"),
        project.read("Meetings/kickoff.md")
    );
    assert_has(
        &project.ok(&["ingest", "add", "Meetings/kickoff.md"]),
        &["Already kept", "Nothing changed"],
    );
    assert_has(
        &project.ok(&["ingest", "add", "Other/kickoff.md"]),
        &["raw/kickoff-2.md"],
    );
    project.cite(&[
        "raw/kickoff.md \"ship in May\"",
        "raw/kickoff.md \"Ana leads\"",
    ]);
    project.replace("Meetings/kickoff.md", "May", "June");
    project.ok(&["ingest", "add", "Meetings/kickoff.md", "--force"]);
    assert_eq!(project.statuses("facts"), ["missing", "fresh"]);
    project.ok(&[
        "ingest",
        "add",
        "--title",
        "A call",
        "--date",
        "2026-02-03",
        "--content",
        "Bo said no.",
    ]);
    assert_has(
        &project.read("raw/a-call.md"),
        &["source: pasted", "2026-02-03", "Bo said no."],
    );
}

#[test]
fn a_chat_may_add_documents_from_outside_but_no_key_dotfile_or_setting() {
    let project = Project::new("");
    let mut server = Server::of(&project);
    for (name, is_taken) in [
        ("report.md", true),
        ("id_rsa", false),
        (".notes.md", false),
        ("config.json", false),
        ("passwords.txt", false),
    ] {
        std::fs::write(project.outside().join(name), name).unwrap();
        assert_eq!(
            server
                .call(
                    "ingest",
                    json!({"action": "add", "source": project.outside().join(name)})
                )
                .is_ok(),
            is_taken,
            "{name}"
        );
    }
}

#[test]
fn a_web_page_is_kept_as_markdown_and_a_chat_may_not_fetch_from_loopback() {
    let site = Endpoint::new(|_, request| match request.head.split(' ').nth(1) {
        Some("/page") => ("200 OK\r\nContent-Type: text/html", ARTICLE.into()),
        Some("/loop") => ("302 Found\r\nLocation: /loop", String::new()),
        _ => ("301 Moved\r\nLocation: /page", String::new()),
    });
    let project = Project::new("");
    assert_has(
        &Server::of(&project)
            .call("ingest", json!({"source": site.address}))
            .unwrap_err(),
        &["loopback", "WIKIC_ALLOW_PRIVATE_URLS"],
    );
    assert!(site.requests().is_empty());
    Server::start(
        project
            .command()
            .env("WIKIC_ALLOW_PRIVATE_URLS", "1")
            .args(["serve", "--root", "."]),
    )
    .ok("ingest", json!({"source": site.address}));
    assert_has(
        &project.read("raw/kettles.md"),
        &[
            &format!("{}/page", site.address),
            "fetched: ",
            "A kettle boils water",
        ],
    );
    assert_has(
        &project.refused(&["ingest", "add", &format!("{}/loop", site.address)]),
        &["redirects more than"],
    );
}

#[test]
fn every_part_of_a_long_transcript_is_digested_or_pending() {
    let project = Project::new("");
    project.write(
        "raw/long.txt",
        (0..40_000)
            .map(|at| format!("Point p{at} was raised, and the room talked about it for quite a while longer. "))
            .collect::<String>(),
    );
    let pending = || {
        project.run(&["ingest", "task"]).json["pending"]
            .as_u64()
            .unwrap()
    };
    let (before, (id, text)) = (pending(), project.task(&[]));
    assert!(
        before > 400 && text.contains("Point p0 ") && !text.contains("Shortened"),
        "{before} {text}"
    );
    assert_has(
        &project.task(&[&format!("digest:raw/long.txt:{before}")]).1,
        &["p39999"],
    );
    project.ok(&[
        "ingest",
        "append",
        "sources/long#Part 1",
        "--task",
        &id,
        "--content",
        "It began.[^1]\n\n[^1]: raw/long.txt \"Point p0 was raised\"",
    ]);
    assert!(project.task(&[]).0.starts_with("digest:raw/long.txt:2@"));
}

#[test]
fn a_sentence_late_in_a_turn_has_its_own_time() {
    let project = Project::new(
        "//- raw/t.vtt\nWEBVTT\n\n00:05.000 --> 00:06.000\n<v\u{a0}Ana>We ship.\n\n00:09.000 --> 00:10.000\n<v Ana>It is blue.\n\n00:40.000 --> 00:41.000\n<v Ana>It costs ten.\n",
    );
    assert_has(&project.ok(&["query", "blue"]), &["Ana, 00:00:05"]);
    assert_has(&project.ok(&["query", "costs"]), &["Ana, 00:00:40"]);
}

#[test]
fn a_corrected_version_replaces_its_namesake_in_a_folder_unless_there_are_several() {
    let project = Project::new("//- raw/inbox/k.md\nWe ship in May.");
    std::fs::write(project.outside().join("k.md"), "We ship in June.").unwrap();
    assert_has(
        &project.ok(&["ingest", "add", "../k.md", "--dry-run"]),
        &["raw/inbox/k.md has the same name"],
    );
    assert_has(
        &project.ok(&["ingest", "add", "../k.md", "--force"]),
        &["Replaced raw/inbox/k.md"],
    );
    project.write("raw/old/k.md", "Other.");
    std::fs::write(project.outside().join("k.md"), "We ship in July.").unwrap();
    assert_has(
        &project.refused(&["ingest", "add", "../k.md", "--force"]),
        &["raw/inbox/k.md, raw/old/k.md"],
    );
}

#[test]
fn one_colon_in_a_long_transcript_makes_no_speaker() {
    let cue = |at: u32| {
        format!(
            "00:{:02}:00.000 --> 00:59:59.000\n{}\n\n",
            at % 60,
            if at == 1 {
                "Note: it rains."
            } else {
                "Hello there."
            }
        )
    };
    let project = Project::new("");
    project.write(
        "raw/t.vtt",
        format!("WEBVTT\n\n{}", (0..150).map(cue).collect::<String>()),
    );
    let text = project.ok(&["read-page", "raw/t.vtt"]);
    assert!(
        text.contains("Note: it rains.") && !text.contains("Note, 00"),
        "{text}"
    );
}

#[test]
fn a_row_is_quoted_as_its_file_has_it_and_a_web_page_keeps_its_author_and_its_code() {
    let project = Project::new("//- raw/t.csv\nname,age\nAna,30");
    project.cite(&["raw/t.csv \"Ana,30\"", "raw/t.csv \"Ana 30\""]);
    assert_has(&project.ok(&["query", "Ana"]), &["\n3 | Ana"]);
    project.replace("raw/t.csv", "30", "30,retired");
    assert_eq!(project.statuses("facts"), ["changed"; 2]);
    let page = ARTICLE.replace("</head>", "<meta name=\"author\" content=\"Bo Li\"></head>");
    project.write(
        "raw/a.html",
        page.replace(
            "</article>",
            "<pre><code>a<br><br>KEEP_ALIVE + 1</code></pre></article>",
        ),
    );
    assert_has(
        &project.ok(&["read-page", "raw/a.html"]),
        &["Kettles; Bo Li", "KEEP_ALIVE + 1"],
    );
}

#[test]
fn inline_html_is_no_part_of_a_quote_but_an_exponent_is() {
    let project = Project::new(
        "//- raw/p.md\nWe use <span class=\"x\">d<sub>k</sub></span> = 64. It costs 10<sup>2</sup> steps, or 10<sub>2</sub> steps.",
    );
    project.cite(&["raw/p.md \"use dk = 64\""]);
    assert_eq!(project.statuses("facts"), ["fresh"]);
    project.refused(&[
        "ingest",
        "write",
        "cost",
        "--content",
        "It is dear.[^1]\n\n[^1]: raw/p.md \"costs 102 steps\"",
    ]);
}

#[test]
fn a_title_is_a_heading_and_never_a_comment_in_code() {
    let cells = r####"[{"cell_type": "markdown", "source": "### Sizing"}, {"cell_type": "code", "source": "# args = {"}]"####;
    let project = Project::new("//- raw/b.md\n```sh\n# install it\n```\nText.");
    project.write(
        "raw/a.ipynb",
        format!("{{\"nbformat\": 4, \"cells\": {cells}}}"),
    );
    assert_has(
        &project.ok(&["read-page", "raw/a.ipynb"]),
        &["lines; Sizing; "],
    );
    assert_has(
        &project.ok(&["read-page", "raw/b.md"]),
        &["lines; a document"],
    );
}

#[test]
fn a_cell_is_read_by_the_name_that_citations_give_it() {
    let cell = |text: &str| format!(r#"{{"cell_type": "markdown", "source": "{text}"}}"#);
    let project = Project::new("");
    project.write(
        "raw/n.ipynb",
        format!(
            r#"{{"nbformat": 4, "cells": [{}, {}]}}"#,
            cell("First"),
            cell("Second")
        ),
    );
    let answer = project.ok(&["read-page", "raw/n.ipynb#cell 2"]);
    assert_has(&answer, &["(cell 2) Second"]);
    assert_lacks(&answer, &["First"]);
}

#[test]
fn a_summary_takes_its_documents_title_and_an_article_its_own_date() {
    let project = Project::new("//- raw/in/a.md\n~~~\n# a comment\n~~~\n# Real Title\nWords.");
    let body = "<p>Words of the article, long enough to be taken for its text.</p>".repeat(10);
    let times = "<time datetime=\"2020-01-01\"></time><article><time datetime=\"2015-04-16T20:02\">Thursday</time>";
    project.write(
        "raw/b.html",
        format!("<html><body>{times}{body}</article></body></html>"),
    );
    project.save(
        "sources/in-a",
        "It has words.[^1]\n\n[^1]: raw/in/a.md \"Words\"",
    );
    assert_has(
        &project.read("wiki/sources/in-a.md"),
        &["title: Real Title"],
    );
    assert_has(&project.ok(&["read-page", "raw/b.html"]), &["2015-04-16"]);
}

#[test]
fn a_document_that_is_kept_already_prompts_no_undo() {
    let project = Project::new("//- raw/in/a.md\nWords.\n//- a.md\nWords.");
    assert_lacks(&project.ok(&["ingest", "add", "a.md"]), &["undo"]);
}

#[test]
fn a_word_that_a_pdf_has_cut_at_a_lines_end_is_found() {
    let project = Project::new("");
    project.write(
        "raw/a.pdf",
        pdf(
            &["BT /F 12 Tf 72 700 Td (The old method is subop- timal here.) Tj ET"],
            "",
        ),
    );
    assert_has(
        &project.ok(&["query", "suboptimal"]),
        &["The old method is"],
    );
}

#[test]
fn a_term_stays_with_its_definition() {
    let body = "<p>Words of the article, long enough to be taken for its text.</p>".repeat(10);
    let project = Project::new("");
    let list = "<dl><dt class=\"subheaders\" title=\"a > b\">Latency</dt><dd><p>The time that a request takes.</p></dd></dl>";
    project.write(
        "raw/a.html",
        format!("<html><body><article>{body}{list}{body}</article></body></html>"),
    );
    assert_has(&project.ok(&["read-page", "raw/a.html"]), &[" Latency"]);
}

#[test]
fn an_item_of_a_long_list_comes_with_the_items_below_it() {
    let others: String = (0..25)
        .map(|n| format!("- Topic {n} was put off until somebody has time for it.\n"))
        .collect();
    let project = Project::new("//- raw/minutes.md\n# Minutes\n");
    let item = "- Weeder has a new configuration format\n  - Dhall was too heavy\n";
    project.write("raw/minutes.md", format!("# Minutes\n\n{item}{others}"));
    let question = "why does Weeder have a new configuration format?";
    let text = project.ok(&["query", question, "--budget", "200"]);
    assert_has(&text, &["Dhall was too heavy"]);
    assert!(!text.contains("Topic 20"), "{text}");
}
