use serde_json::json;

use crate::server::Server;
use crate::support::*;

#[test]
fn names_that_only_sound_secret_are_compiled() {
    let project = Project::new(
        "//- src/tokenizer.rs\npub fn split() {}\n//- auth/secret_store.py\ndef load(): 1",
    );
    assert_eq!(
        [project.hits(&["split"]), project.hits(&["load"])].concat(),
        ["src/tokenizer.rs", "auth/secret_store.py"]
    );
}

#[test]
fn definitions_on_both_sides_of_a_syntax_error_are_kept() {
    let project = Project::new(
        "//- a.py\ndef before(): 1\n\ndef broken(:\n    x = (1,\n\ndef after(): 2\n\nclass Last: pass",
    );
    for name in ["before", "after", "Last"] {
        project.ok(&["read-page", &format!("a.py#{name}")]);
    }
    assert_has(&project.ok(&["read-page", "a.py"]), &["syntax error"]);
}

#[test]
fn encodings_and_line_ends_give_the_same_symbols() {
    let (project, text) = (
        Project::new(""),
        "# déjà vu, très élégant\n\ndef café():\n    return 1\n",
    );
    let utf16: Vec<u8> = format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let answers = [
        text.into(),
        text.replace('\n', "\r\n").into(),
        text.chars().map(|c| c as u8).collect(),
        utf16,
    ]
    .map(|bytes: Vec<u8>| {
        project.write("a.py", bytes);
        project.ok(&["read-page", "a.py#café"])
    });
    assert!(
        answers
            .iter()
            .all(|it| *it == answers[0] && it.contains(":3-4")),
        "{answers:?}"
    );
}

#[test]
fn what_is_no_source_is_skipped_with_its_reason() {
    let project =
        Project::new("//- Cargo.lock\nx\n//- a.js.map\n{}\n//- node_modules/a/a.js\nlet a");
    project.write("big.js", "var a=1;".repeat(700_000));
    project.write("app.js", "var a=1;".repeat(2_000));
    project.write("data.bin", [0, 1, 2, 0, 0, 9]);
    assert_has(
        &project.run(&["ingest"]).json["skipped"].to_string(),
        &[
            "a lock file",
            "a source map",
            "installed packages",
            "over the limit",
            "minified",
            "binary",
        ],
    );
}

#[test]
fn every_ignore_file_applies() {
    let project = Project::new(
        "//- .gitignore\na.py\n//- .wikicignore\nb.py\n!a.py\n//- .openwikiignore\nc.py\n//- a.py\nneedle\n//- b.py\nneedle\n//- c.py\nneedle\n//- d.py\nneedle",
    );
    assert_eq!(project.hits(&["needle"]), ["d.py"]);
}

#[test]
fn a_running_server_sees_every_edit_that_was_finished() {
    let project = Project::new("//- src/a.py\ndef name0000(): 1");
    let mut server = Server::of(&project);
    for round in 1..2_000 {
        // The same length, within one tick of the clock; sometimes by a rename, as editors save.
        let (name, path) = (
            format!("name{round:04}"),
            if round % 7 == 0 {
                "src/a.tmp"
            } else {
                "src/a.py"
            },
        );
        project.write(path, format!("def {name}(): 1\n"));
        std::fs::rename(project.path(path), project.path("src/a.py")).unwrap();
        assert_has(
            &if round % 50 == 0 {
                server.ok("query", json!({"question": name}))
            } else {
                server.ok("read_page", json!({"page": "src/a.py"}))
            },
            &[&name],
        );
    }
    std::fs::create_dir(project.path("new")).unwrap();
    std::fs::rename(project.path("src/a.py"), project.path("new/b.py")).unwrap();
    assert_has(
        &server.ok("query", json!({"question": "name1999"})),
        &["new/b.py"],
    );
    assert!(
        server
            .call("read_page", json!({"page": "src/a.py"}))
            .is_err()
    );
    project.write(".gitignore", "new/\n");
    assert_has(
        &server.ok("query", json!({"question": "name1999"})),
        &["Nothing found"],
    );
    std::fs::remove_file(project.path(".gitignore")).unwrap();
    assert_has(
        &server.ok("query", json!({"question": "name1999"})),
        &["new/b.py"],
    );
}

#[test]
fn work_is_done_only_for_what_changed() {
    let project = Project::new(HTTP);
    let work = || {
        String::from_utf8(
            project
                .command()
                .env("WIKIC_LOG", "debug")
                .args(["read-index", "--root", "."])
                .output()
                .unwrap()
                .stderr,
        )
        .unwrap()
    };
    assert_has(&work(), &["sources read: 4, parsed: 4"]);
    assert!(
        (0..200).any(|_| work().contains("sources read: 0, parsed: 0")),
        "files that have settled are still read"
    );
    project.replace("src/limits.py", "3", "4");
    assert_has(&work(), &["sources read: 1, parsed: 1"]);
}

#[test]
fn an_answer_during_a_first_compile_says_that_it_is_incomplete() {
    let project = Project::new(HTTP);
    project.cite(&["src/http.py#fetch"]);
    let mut server = Server::start(
        project
            .command()
            .env("WIKIC_PATIENCE_MS", "0")
            .args(["serve", "--root", "."]),
    );
    assert_has(
        &server.ok("read_page", json!({"page": "facts"})),
        &["{unchecked: src/http.py is not read yet}"],
    );
    assert_has(&server.ok("read_index", json!({})), &["incomplete"]);
    assert_has(
        &server.call("ingest", json!({})).unwrap_err(),
        &["still running"],
    );
}

#[test]
fn the_cache_of_a_tree_that_is_gone_is_removed() {
    let project = Project::new("//- one/a.py\na = 1\n//- two/a.py\na = 1");
    Outcome::of(
        project
            .command()
            .args(["--json", "--root", "one", "read-index"]),
        "",
    );
    std::fs::remove_dir_all(project.path("one")).unwrap();
    Outcome::of(
        project
            .command()
            .args(["--json", "--root", "two", "read-index"]),
        "",
    );
    assert_eq!(
        std::fs::read_dir(project.outside().join("cache"))
            .unwrap()
            .count(),
        1
    );
}

#[test]
fn the_root_is_found_from_below_but_is_never_the_home() {
    let project = Project::new(&format!("{HTTP}\n    //- wikic.toml\n"));
    assert_has(
        &Outcome::of(
            project
                .command()
                .current_dir(project.path("src"))
                .args(["--json", "read-index"]),
            "",
        )
        .text,
        &["fetcher"],
    );
    let mut server = Server::start(project.command().env("HOME", project.root()).arg("serve"));
    if cfg!(unix) {
        assert_has(
            &server.call("read_index", json!({})).unwrap_err(),
            &["--root"],
        );
    }
}

#[test]
fn a_folder_with_a_decomposed_name_is_found_as_a_keyboard_types_it() {
    let project = Project::new("//- cafe\u{301}/brew.py\ndef brew():\n    return 1");
    assert_has(&project.ok(&["read-index", "caf\u{e9}"]), &["brew"]);
    let answer = project.ok(&["query", "brew", "--path", "caf\u{e9}"]);
    assert_has(&answer, &["return 1"]);
}
