use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use percent_encoding::percent_decode_str;
use regex::Regex;

use crate::support::*;

/// A wiki that cites a function, a sentence and a whole file, each beside text that it does not cite.
fn cited() -> Project {
    let project = Project::new(HTTP);
    project.write(
        "raw/minutes.md",
        "# Minutes\n\nWe ship in May. Ana is underpaid.\n",
    );
    project.write("raw/salaries.md", "Bo earns a fortune.\n");
    project.write("wiki/chart.png", b"\x89PNG\r\n\x1a\n\0shown");
    project.write("docs/other.png", b"\x89PNG\r\n\x1a\n\0unseen");
    project.cite(&[
        FETCH,
        "raw/minutes.md \"We ship in May\"",
        "raw/salaries.md",
    ]);
    project.write(
        "wiki/odd name #1.md",
        format!(
            "#todo ![[chart.png]] ![[raw/minutes.md]] [[facts]] [x](../src/http.py) %%whisper%% <!-- murmur --> `{}`\n",
            made_up_key()
        ),
    );
    project.write("wiki/aside.md", "%%\n\nA whisper. And more.\n\n# A whisper\n\n%%\n\n# A\n\n## B %%murmur%%\n\n## C\n\n## D\n");
    project
}

fn export(project: &Project, options: &[&str]) -> BTreeMap<String, String> {
    let site = project.outside().join("site");
    project.ok(&[&["export", site.to_str().unwrap()], options].concat());
    let mut files = BTreeMap::new();
    for entry in ignore::WalkBuilder::new(&site)
        .standard_filters(false)
        .build()
    {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
            assert_links_lead_somewhere(&path, &text);
            let name = path.strip_prefix(&site).unwrap().to_str().unwrap();
            files.insert(name.replace('\\', "/"), text);
        }
    }
    files
}

/// Each is relative, so the site works from any path.
fn assert_links_lead_somewhere(path: &Path, text: &str) {
    let link = Regex::new(r##" (?:href|src|action)="([^"#:]+)["#]"##).unwrap();
    if path
        .extension()
        .is_some_and(|extension| extension == "html")
    {
        for found in link.captures_iter(text) {
            let target = percent_decode_str(&found[1]).decode_utf8().unwrap();
            let is_there = path.parent().unwrap().join(&*target).is_file();
            assert!(is_there && !target.starts_with('/'), "{path:?}: {target}");
        }
    }
}

fn everything(files: &BTreeMap<String, String>) -> String {
    files.values().map(String::as_str).collect()
}

#[test]
fn a_site_holds_only_the_wiki_and_what_it_cites_unless_told() {
    let project = cited();
    let site = export(&project, &[]);
    let all = everything(&site);
    assert_has(&all, &["got it", "We ship in May", "\0shown"]);
    let private = [
        "flush",
        "underpaid",
        "fortune",
        "unseen",
        "whisper",
        "murmur",
    ];
    assert_lacks(&all, &private);
    assert_lacks(&all, &[&made_up_key()]);
    assert_has(
        &site["llms.txt"],
        &["# fetcher", "](page/wiki/concepts/facts.md)"],
    );
    assert_has(&site["search.json"], &["Fact f0 holds."]);

    let with_source = everything(&export(&project, &["--source"]));
    assert_has(&with_source, &["flush"]);
    assert_lacks(&with_source, &["underpaid", "fortune"]);
    let with_documents = everything(&export(&project, &["--documents"]));
    assert_has(&with_documents, &["underpaid", "fortune"]);
    assert_lacks(&with_documents, &["flush"]);
    assert_eq!(export(&project, &[]), site);
}

#[test]
fn a_site_keeps_the_marks_and_says_when_they_were_checked() {
    let project = cited();
    project.commit("Start");
    project.replace("src/limits.py", "3", "5");
    project.commit("Try more often");
    let commit = project.git(&["rev-parse", "--short=8", "HEAD"]);
    let site = export(&project, &[]);
    for file in [
        "page/wiki/concepts/facts.html",
        "page/wiki/concepts/facts.md",
        "llms.txt",
    ] {
        assert_has(
            &site[file],
            &["STALE", &format!("at commit {}", commit.trim())],
        );
    }
    assert_has(&site["search.json"], &["STALE Fact f0"]);
    project.replace("src/limits.py", "5", "7");
    assert_has(
        &export(&project, &[])["index.html"],
        &["uncommitted changes to 1 file"],
    );
}

#[test]
fn nothing_is_replaced_that_export_did_not_make() {
    let project = cited();
    let before = project.files();
    for folder in [".", "src", "src/http.py"] {
        assert_has(
            &project.refused(&["export", folder]),
            &["name a new or empty"],
        );
    }
    assert_eq!(project.files(), before);

    project.ok(&["export", "public"]);
    project.write("public/CNAME", "wiki.example");
    project.write("public/page/wiki/new.html", "mine");
    project.write("wiki/new.md", "New.");
    assert_has(
        &project.refused(&["export", "public"]),
        &["new.html is there"],
    );
    assert_eq!(project.read("public/page/wiki/new.html"), "mine");

    fs::remove_file(project.path("wiki/new.md")).unwrap();
    fs::remove_file(project.path("wiki/concepts/facts.md")).unwrap();
    project.ok(&["export", "public", "--source"]);
    assert_eq!(project.read("public/CNAME"), "wiki.example");
    assert!(
        !project
            .path("public/page/wiki/concepts/facts.html")
            .exists()
    );
    assert!(!project.path("public/source/public").exists());
}

#[test]
fn a_site_offers_only_what_it_has() {
    let project = cited();
    let files = export(&project, &[]);
    let limit = "only the lines that are cited";
    assert_has(&files["index.html"], &["placeholder=\"Search\"", limit]);
    assert_lacks(&files["search.json"], &["Compiled from the code"]);
    let (_, evidence) = files
        .iter()
        .find(|(name, _)| name.starts_with("evidence/"))
        .unwrap();
    assert_has(evidence, &["class=\"trail\""]);
    assert_lacks(&export(&project, &["--source"])["index.html"], &[limit]);
}

#[test]
fn health_and_search_say_what_a_site_leaves_out() {
    let project = cited();
    let notes = ["and the findings in them", "only if a page names it"];
    assert_has(&everything(&export(&project, &[])), &notes);
    assert_lacks(
        &everything(&export(&project, &["--source", "--documents"])),
        &notes,
    );
}
