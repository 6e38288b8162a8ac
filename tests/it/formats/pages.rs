use super::read;
use crate::documents::pdf;
use crate::support::*;

fn article(content: &str) -> String {
    let prose =
        "<p>This page tells how the depot handles its stock over the year, site by site.</p>"
            .repeat(8);
    format!("<!doctype html><html><body><article>{prose}{content}{prose}</article></body></html>")
}

#[test]
fn a_web_page_keeps_merged_cells_exponents_and_what_is_struck_out() {
    let table = r#"<table><tr><th colspan="2">Goods</th><th>Crates</th></tr><tr><td rowspan="2">North</td><td>Rope</td><td rowspan="2">41</td></tr><tr><td>Chalk</td></tr><tr><td colspan="2">Total</td><td>41</td></tr></table>"#;
    let text = "<p>The fee is <del>900</del> 650 for 10<sup>6</sup> litres, from the 2<sup>nd</sup> year.</p>";
    let shown = read("a.html", article(&format!("{table}{text}")));
    assert_has(
        &shown.split_whitespace().collect::<Vec<_>>().join(" "),
        &[
            "| Goods | Goods | Crates |",
            "| North | Chalk | 41 |",
            "| Total | | 41 |",
            "~~900~~ 650 for 10^6 litres, from the 2nd year",
        ],
    );
}

#[test]
fn a_page_that_is_nested_too_deep_is_refused() {
    let project = Project::new("");
    project.write("raw/a.html", article(&"<div>".repeat(5_000)));
    assert_has(
        &project.refused(&["read-page", "raw/a.html"]),
        &["nested over 512"],
    );
}

#[test]
fn a_pdf_says_which_pages_have_no_text() {
    let words = "BT /F 12 Tf 72 700 Td (Sales rose in the north.) Tj ET";
    let scan = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q";
    assert_has(
        &read("a.pdf", pdf(&[words, scan, words], "")),
        &["no text on page 2", "(p. 3)"],
    );
}

#[test]
fn a_scan_is_read_by_the_text_that_ocr_laid_over_it() {
    let page = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q BT 3 Tr /F 12 Tf 72 700 Td (The board agreed to sell the northern depot before the winter.) Tj ET";
    assert_has(
        &read("a.pdf", pdf(&[page], "")),
        &["sell the northern depot"],
    );
}

#[test]
fn a_pdf_may_follow_what_a_server_put_before_it() {
    let file = pdf(&["BT /F 12 Tf 72 700 Td (Sales rose.) Tj ET"], "");
    assert_has(
        &read("a.pdf", [&b"<html></html>"[..], &file[..]].concat()),
        &["Sales rose"],
    );
}

#[test]
fn a_picture_is_kept_to_be_looked_at_and_cited() {
    let project = Project::new("");
    let png = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\0\0\0\0";
    project.write("board.png", png);
    assert_has(
        &project.ok(&["ingest", "add", "board.png"]),
        &["look at it", "No task is pending"],
    );
    project.cite(&["raw/board.png"]);
    assert_eq!(project.statuses("facts"), ["fresh"]);
    project.write("raw/board.png", [&png[..], b"\x01"].concat());
    assert_eq!(project.statuses("facts"), ["changed"]);
}

/// The records are those that the first release saved, when it read `106` and raw mail.
#[test]
fn a_citation_outlives_a_better_conversion_but_not_an_edit() {
    let project = Project::new(include_str!("first-release.txt"));
    assert_eq!(project.statuses("facts"), ["fresh"; 3]);
    project.replace("raw/a.html", "<sup>6", "<sup>7");
    assert_ne!(project.statuses("facts")[0], "fresh");
}

#[test]
fn a_pdf_keeps_the_comments_that_a_reader_sees() {
    let annotations = "/Annots[<</Subtype/Text/T(Ana)/Contents(Too\\rlow)>>\
        <</Subtype/FreeText/Contents(Approved)>><</Subtype/Text/F 2/Contents(Unseen)>>]";
    let plain = pdf(&["BT /F 12 Tf 72 700 Td (Sales rose.) Tj ET"], "");
    // An update at the end of the file replaces the page, as an editor's does.
    let mut file = String::from_utf8(plain).unwrap();
    let earlier = file.find("xref\n").unwrap();
    let page = &file[file.find("4 0 obj").unwrap()..file.find("5 0 obj").unwrap()];
    let page = page.replace("/Contents", &format!("{annotations}/Contents"));
    let (start, table) = (file.len(), file.len() + page.len());
    file += &format!(
        "{page}xref\n4 1\n{start:010} 00000 n \ntrailer\n<</Size 6/Root 1 0 R/Prev {earlier}>>\nstartxref\n{table}\n%%EOF\n"
    );
    let text = read("a.pdf", file);
    assert_has(&text, &["Comment by Ana: Too low", "Text box: Approved"]);
    assert_lacks(&text, &["Unseen"]);
}
