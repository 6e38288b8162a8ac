//! The portable watcher, on whatever system runs the tests.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use super::portable::Watcher;
use crate::base::RelPath;

struct Fixture {
    root: PathBuf,
    watcher: Watcher,
    _folder: TempDir,
}

impl Fixture {
    /// The root and `src` are listed, and `target` is not.
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        for name in [".git", "src", "target"] {
            fs::create_dir(root.join(name)).unwrap();
        }
        let watcher = Watcher::new(&root).unwrap();
        for name in ["", "src"] {
            watcher.watch(&root.join(name), &RelPath::parse(name).unwrap());
        }
        // macOS may report what was done just before the watch began.
        watcher.drain();
        Self {
            root,
            watcher,
            _folder: folder,
        }
    }

    fn write(&self, path: &str) {
        fs::write(self.root.join(path), path).unwrap();
    }

    fn rename(&self, old: &str, new: &str) {
        fs::rename(self.root.join(old), self.root.join(new)).unwrap();
    }

    fn touched(&self) -> Option<Vec<String>> {
        let touched = self.watcher.drain()?;
        Some(touched.iter().map(RelPath::to_string).collect())
    }
}

#[test]
fn a_drain_sees_the_edit_just_before_it() {
    let fixture = Fixture::new();
    for number in 0..200 {
        let path = format!("src/{}.py", number % 7);
        fixture.write(&path);
        assert!(fixture.touched().unwrap().contains(&path), "edit {number}");
    }
}

#[test]
fn renames_and_new_folders_are_seen() {
    let fixture = Fixture::new();
    fixture.write("src/a.py");
    fixture.touched();
    fixture.rename("src/a.py", "b.py");
    fs::create_dir_all(fixture.root.join("src/new/deep")).unwrap();
    fixture.write("src/new/deep/c.py");
    assert_eq!(fixture.touched().unwrap(), ["b.py", "src/a.py", "src/new"]);
}

#[test]
fn reads_markers_and_unlisted_folders_give_nothing() {
    let fixture = Fixture::new();
    fixture.write("src/a.py");
    fixture.touched();
    fs::read(fixture.root.join("src/a.py")).unwrap();
    fs::write(fixture.root.join("src/a.py"), "again").unwrap();
    assert_eq!(fixture.touched().unwrap(), ["src/a.py"]);

    fs::read(fixture.root.join("src/a.py")).unwrap();
    fixture.write("target/out");
    let touched = fixture.touched().unwrap();
    assert!(touched.iter().all(|path| path == "target"), "{touched:?}");
    assert_eq!(fs::read_dir(fixture.root.join(".git")).unwrap().count(), 0);
}

#[test]
fn a_change_of_case_or_a_lost_marker_asks_for_a_scan() {
    let fixture = Fixture::new();
    fixture.write("src/Api.py");
    fixture.touched();
    fixture.rename("src/Api.py", "src/api.py");
    assert_eq!(fixture.touched(), None);

    fs::remove_dir(fixture.root.join(".git")).unwrap();
    assert_eq!(fixture.touched(), None);
}

#[test]
fn a_root_with_no_place_for_the_marker_is_not_watched() {
    assert!(Watcher::new(TempDir::new().unwrap().path()).is_none());
}
