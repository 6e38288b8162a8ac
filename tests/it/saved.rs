//! What one process keeps for the next: it is used where it holds, and never where it does not.

use std::fs;
use std::time::Duration;

use crate::support::*;

/// Waits until stamps can be trusted, so that what rests on them is saved.
fn settle() {
    std::thread::sleep(Duration::from_millis(150));
}

fn log_of(project: &Project, verb: &str) -> String {
    let mut command = project.command();
    command.env("WIKIC_LOG", "debug").arg(verb);
    String::from_utf8_lossy(&command.output().unwrap().stderr).into_owned()
}

#[test]
fn a_check_is_repeated_only_after_a_change_to_what_it_read_or_looked_up() {
    let project = Project::new(HTTP);
    project.cite(&[FETCH]);
    let is_checked = || log_of(&project, "read-index").contains("checks-");
    is_checked();
    assert!(!is_checked());

    project.write("src/pool.py", "class Pool: pass\n");
    project.write("raw/minutes.md", "We met.\n");
    assert!(!is_checked(), "new files");
    project.write("src/pool.py", "import os\nclass Lease: pass\n");
    assert!(!is_checked(), "other imports and definitions");

    project.replace("src/http.py", "Talks to servers.", "Talks.");
    assert!(is_checked());
    project.replace("src/limits.py", "3", "5");
    assert_eq!(project.statuses("facts"), ["changed"]);
}

/// None of the edits touches a file that the check read.
#[test]
fn a_saved_check_gives_way_when_a_lookup_finds_something_else() {
    const READS_LIMIT: &str = "from conf import LIMIT\ndef f():\n    return LIMIT\n";
    let values = "//- low.py\nLIMIT = 1\n//- high.py\nLIMIT = 9\n";
    for (others, path, text) in [
        (
            "//- conf.py\nfrom low import LIMIT\n",
            "conf.py",
            "from high import LIMIT\n",
        ),
        (
            "//- conf.py\nfrom low import *\n",
            "conf.py",
            "from low import *\nLIMIT = 5\n",
        ),
        (
            "//- conf.py\nfrom low import LIMIT\n",
            "setup_limits.py",
            "import low\nlow.LIMIT = 7\n",
        ),
    ] {
        let project = Project::new(&format!("//- a.py\n{READS_LIMIT}{values}{others}"));
        project.cite(&["a.py#f"]);
        let read = || project.ok(&["read-page", "facts"]);
        let before = read();
        project.write(path, text);
        let after = read();
        assert_ne!(after, before, "{text}");
        fs::remove_dir_all(project.outside().join("cache")).unwrap();
        assert_eq!(after, read(), "{text}");
    }
}

#[test]
fn saved_names_of_folders_hide_no_change() {
    let project = Project::new("//- a/b/one.py\nx = 1\n//- a/two.py\ny = 2");
    let listed = || {
        settle();
        project.ok(&["read-index", "a/b"])
    };
    assert_has(&listed(), &["one.py"]);
    project.write("a/b/new.py", "z = 3\n");
    assert_has(&listed(), &["one.py", "new.py"]);
    fs::rename(project.path("a/b/one.py"), project.path("a/b/uno.py")).unwrap();
    assert_lacks(&listed(), &["one.py"]);

    // Neither of these changes the folder's stamp.
    project.write("a/b/uno.py", "def walrus(): pass\n");
    assert_has(&project.ok(&["read-page", "a/b/uno.py"]), &["walrus"]);
    project.write(".gitignore", "new.py\n");
    assert_lacks(&listed(), &["new.py"]);

    fs::rename(project.path("a/b"), project.path("a/old")).unwrap();
    project.write("a/b/other.py", "w = 4\n");
    let text = listed();
    assert_has(&text, &["other.py"]);
    assert_lacks(&text, &["uno.py"]);
}

#[test]
fn the_cache_drops_the_text_of_a_document_that_is_gone() {
    let project = Project::new("//- raw/a.md\nThe narwhal plan.\n//- raw/b.md\nOther words.");
    let is_cached = || {
        project.ok(&["read-index"]);
        let cache = ignore::WalkBuilder::new(project.outside().join("cache")).build();
        let mut files = cache.filter_map(|entry| fs::read(entry.unwrap().path()).ok());
        files.any(|bytes| String::from_utf8_lossy(&bytes).contains("narwhal plan"))
    };
    assert!(is_cached());
    fs::remove_file(project.path("raw/a.md")).unwrap();
    assert!(!is_cached());
}

#[test]
fn a_sync_that_had_nothing_to_do_does_not_keep_the_next_from_its_work() {
    let project = Project::new(HTTP);
    let sync_until_idle = || {
        project.ok(&["ingest"]);
        project.ok(&["ingest"]);
        project.read("wiki/architecture.md")
    };
    let compiled = sync_until_idle();
    assert_lacks(&log_of(&project, "ingest"), &["compiled"]);
    fs::remove_file(project.path("wiki/architecture.md")).unwrap();
    assert_eq!(sync_until_idle(), compiled);
    project.replace("pyproject.toml", "politely", "quickly");
    assert_has(&sync_until_idle(), &["quickly"]);
}
