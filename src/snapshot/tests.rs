use std::fs;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use tempfile::TempDir;

use super::{Location, Snapshot, Version, Workspace};
use crate::base::{Progress, RelPath, Silent, words};
use crate::search::{Field, Index};

/// Only a failing test waits this long: it turns a deadlock into a failure.
const GIVE_UP_AFTER: Duration = Duration::from_secs(60);

struct Fixture {
    folder: TempDir,
    workspace: Workspace,
}

impl Fixture {
    fn new(open: fn(Location) -> Workspace) -> Self {
        let folder = TempDir::new().unwrap();
        let workspace = open(Location {
            root: Some(folder.path().to_owned()),
            ..Location::default()
        });
        let fixture = Self { folder, workspace };
        fixture.define("walrus");
        fs::write(fixture.folder.path().join("b.py"), "limit = 1\n").unwrap();
        // This file is left out, which every scan reports again.
        fs::write(fixture.folder.path().join(".env"), "").unwrap();
        fixture
    }

    fn define(&self, function: &str) {
        let code = format!("def {function}():\n    pass\n");
        fs::write(self.folder.path().join("a.py"), code).unwrap();
    }

    fn call<T>(&self, work: impl FnOnce(&Snapshot) -> T) -> T {
        self.workspace
            .with(&Silent, |snapshot| Ok(work(snapshot)))
            .unwrap()
    }
}

/// Whether both the outline and the search index have this function.
fn defines(snapshot: &Snapshot, function: &str) -> bool {
    let outline = snapshot.project.source("a.py").unwrap().outline().unwrap();
    let is_outlined = outline.definitions[0].name() == function;
    let index = snapshot.search(&Silent).unwrap();
    let term = words::stem(function);
    let is_indexed = !index.postings(Field::Text, &term).is_empty();
    assert_eq!(is_outlined, is_indexed);
    is_indexed
}

/// Runs `other` on a second thread, and waits for it from inside whatever the caller holds.
fn meanwhile(fixture: &Arc<Fixture>, other: fn(&Fixture)) {
    let fixture = Arc::clone(fixture);
    let (done, is_done) = mpsc::channel();
    thread::spawn(move || {
        other(&fixture);
        done.send(()).unwrap();
    });
    is_done
        .recv_timeout(GIVE_UP_AFTER)
        .expect("the other call failed or was held up");
}

#[test]
fn a_blocked_reader_holds_up_nothing_and_keeps_its_version() {
    for open in [Workspace::new, Workspace::for_server] {
        let fixture = Arc::new(Fixture::new(open));
        fixture.call(|snapshot| {
            let index = snapshot.search(&Silent).unwrap();
            meanwhile(&fixture, |fixture| {
                assert!(fixture.call(|snapshot| defines(snapshot, "walrus")));
                fixture.define("narwhal");
                assert!(fixture.call(|snapshot| defines(snapshot, "narwhal")));
            });
            assert!(defines(snapshot, "walrus"));
            assert!(!defines(snapshot, "narwhal"));
            assert!(Arc::ptr_eq(&index, &snapshot.search(&Silent).unwrap()));
        });
        assert!(fixture.call(|snapshot| defines(snapshot, "narwhal")));
    }
}

#[test]
fn a_reader_that_searches_late_does_not_spoil_the_next_version() {
    let fixture = Fixture::new(Workspace::new);
    fixture.call(|old| {
        fixture.define("narwhal");
        assert!(fixture.call(|new| defines(new, "narwhal")));
        assert!(!defines(old, "narwhal"));
    });
    assert!(fixture.call(|new| defines(new, "narwhal")));
    fixture.define("beluga");
    assert!(fixture.call(|new| defines(new, "beluga")));
}

#[test]
fn after_its_own_writes_a_call_sees_them_and_the_next_call_sees_all() {
    let fixture = Fixture::new(Workspace::new);
    let sources_after = |written: &[&str]| {
        let written = Vec::from_iter(written.iter().map(|path| RelPath::parse(path).unwrap()));
        let paths = |snapshot: &Snapshot| {
            let paths = snapshot.project.sources.keys().map(RelPath::as_str);
            anyhow::Ok(Vec::from_iter(paths).join(" "))
        };
        fixture.workspace.after_writing(&written, paths).unwrap()
    };
    assert_eq!(sources_after(&[]), "a.py b.py", "with no scan to build on");

    let root = fixture.folder.path();
    fs::create_dir(root.join("new")).unwrap();
    fs::write(root.join("new/c.py"), "size = 2\n").unwrap();
    fs::remove_file(root.join("b.py")).unwrap();
    fixture.define("narwhal");
    assert_eq!(sources_after(&["b.py", "new/c.py"]), "a.py new/c.py");
    assert!(fixture.call(|snapshot| defines(snapshot, "narwhal")));
}

#[test]
fn indexing_does_not_hold_up_a_refresh() {
    struct EditsMeanwhile(Arc<Fixture>);

    impl Progress for EditsMeanwhile {
        fn report(&self, _: &str, _: usize, _: usize) {
            meanwhile(&self.0, |fixture| {
                fs::write(fixture.folder.path().join("c.py"), "size = 2\n").unwrap();
                assert!(fixture.call(|snapshot| snapshot.project.source("c.py").is_some()));
            });
        }

        fn is_cancelled(&self) -> bool {
            false
        }
    }

    let fixture = Arc::new(Fixture::new(Workspace::new));
    let progress = EditsMeanwhile(Arc::clone(&fixture));
    let files = fixture.call(|snapshot| snapshot.search(&progress).unwrap().totals.files);
    assert_eq!(files, 2);
    let files = fixture.call(|snapshot| snapshot.search(&Silent).unwrap().totals.files);
    assert_eq!(files, 3);
}

#[test]
fn nothing_is_copied_unless_an_edit_meets_a_reader() {
    fn addresses(snapshot: &Snapshot) -> (*const Version, *const Index) {
        let index = snapshot.search(&Silent).unwrap();
        (Arc::as_ptr(&snapshot.version), Arc::as_ptr(&index))
    }

    for open in [Workspace::new, Workspace::for_server] {
        let fixture = Fixture::new(open);
        let first = fixture.call(|snapshot| {
            let first = addresses(snapshot);
            assert_eq!(fixture.call(addresses), first, "nothing changed");
            first
        });
        fixture.define("narwhal");
        assert_eq!(fixture.call(addresses), first, "no reader was left");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_read_waits_for_no_write_of_its_own_process_and_misses_no_other_edit() {
    let fixture = Arc::new(Fixture::new(Workspace::for_server));
    let page = fixture.folder.path().join("wiki/a.md");
    fs::create_dir(page.parent().unwrap()).unwrap();
    fs::write(&page, "Old.").unwrap();
    fn text(snapshot: &Snapshot) -> String {
        snapshot
            .project
            .content_pages()
            .next()
            .unwrap()
            .page
            .text
            .clone()
    }
    let store = fixture.call(|snapshot| snapshot.store.clone());

    let guard = store.write_guard().unwrap();
    let _under_way = store.announce(vec![RelPath::parse("wiki/a.md").unwrap()]);
    fs::write(&page, "New.").unwrap();
    meanwhile(&fixture, |fixture| assert_eq!(fixture.call(text), "Old."));
    drop(guard);
    fixture.define("otter");
    assert!(fixture.call(|snapshot| defines(snapshot, "otter")));
    assert_eq!(fixture.call(text), "New.");
}
