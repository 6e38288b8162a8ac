use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};

use tempfile::TempDir;

use super::disk::Step;
use super::*;

type Fault = Box<dyn FnMut(Step, &Path) -> Option<ErrorKind>>;
type Files = BTreeMap<String, String>;

thread_local! {
    static FAULT: RefCell<Option<Fault>> = const { RefCell::new(None) };
}

pub fn fault(step: Step, path: &Path) -> io::Result<()> {
    FAULT
        .with_borrow_mut(|fault| fault.as_mut()?(step, path))
        .map_or(Ok(()), |kind| Err(kind.into()))
}

fn with_fault<T>(
    fault: impl FnMut(Step, &Path) -> Option<ErrorKind> + 'static,
    work: impl FnOnce() -> T,
) -> T {
    FAULT.set(Some(Box::new(fault)));
    let outcome = work();
    FAULT.set(None);
    outcome
}

#[derive(Clone, Copy, Debug)]
enum Trouble {
    OneFailure,
    /// No later step happens either, so nothing is cleaned up.
    Kill,
    FullDisk,
}

impl Trouble {
    fn at(self, first: usize) -> impl FnMut(Step, &Path) -> Option<ErrorKind> {
        let mut steps = 0..;
        move |step, _| {
            let now = steps.next().unwrap();
            match self {
                Self::OneFailure => (now == first).then_some(ErrorKind::Other),
                Self::Kill => (now >= first).then_some(ErrorKind::Other),
                Self::FullDisk => {
                    (now >= first && step == Step::Grow).then_some(ErrorKind::StorageFull)
                }
            }
        }
    }
}

/// More than any change here takes, which `survives_trouble_at_every_step` verifies.
const STEPS: usize = 30;

struct Fixture {
    folder: TempDir,
    store: Store,
}

impl Fixture {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let fixture = Self {
            store: Store::new(&folder.path().join("root"), &path("wiki")),
            folder,
        };
        fixture.write("wiki/index.md", "old index");
        fixture.write("wiki/old/a.md", "page");
        fixture
    }

    fn path(&self, name: &str) -> PathBuf {
        self.store.root.join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn files(&self) -> Files {
        let mut walk = ignore::WalkBuilder::new(&self.store.root);
        walk.standard_filters(false)
            .filter_entry(|entry| entry.file_name() != STATE_FOLDER);
        let paths = walk
            .build()
            .map(|entry| entry.unwrap().into_path())
            .filter(|path| path.is_file());
        let name = |path: &Path| {
            RelPath::from_relative(path.strip_prefix(&self.store.root).unwrap()).unwrap()
        };
        paths
            .map(|path| (name(&path).to_string(), fs::read_to_string(path).unwrap()))
            .collect()
    }

    fn files_for_a_reader(&self) -> Files {
        let _guard = self.store.read_guard().unwrap();
        self.files()
    }

    fn change(&self, files: &[(&str, Option<&str>)]) -> Change {
        let file = |&(name, after): &(&str, Option<&str>)| {
            let before = fs::read(self.path(name)).ok().map(Digest::of);
            (
                path(name),
                FileChange {
                    before,
                    after: after.map(Into::into),
                },
            )
        };
        Change {
            summary: "test".into(),
            files: files.iter().map(file).collect(),
            ..Change::default()
        }
    }

    /// Creates, replaces and removes: all that any action does.
    fn a_move(&self) -> Change {
        self.change(&[
            ("wiki/new/b.md", Some("page")),
            ("wiki/index.md", Some("new index")),
            ("wiki/old/a.md", None),
        ])
    }

    fn an_undo(&self) -> Change {
        self.store.apply(&self.a_move()).unwrap();
        self.store.undo().unwrap()
    }

    /// Killed at the last step of a move, when every file has changed.
    fn crashed() -> Self {
        let fixture = Self::new();
        let mut is_dead = false;
        let kill = move |_: Step, path: &Path| {
            is_dead |= path.ends_with("undo-1");
            is_dead.then_some(ErrorKind::Other)
        };
        with_fault(kill, || fixture.store.apply(&fixture.a_move())).unwrap_err();
        assert_eq!(fixture.files(), new_files());
        fixture
    }
}

fn path(text: &str) -> RelPath {
    RelPath::parse(text).unwrap()
}

fn files(files: &[(&str, &str)]) -> Files {
    files
        .iter()
        .map(|&(name, text)| (name.into(), text.into()))
        .collect()
}

fn old_files() -> Files {
    files(&[("wiki/index.md", "old index"), ("wiki/old/a.md", "page")])
}

fn new_files() -> Files {
    files(&[("wiki/index.md", "new index"), ("wiki/new/b.md", "page")])
}

fn survives_trouble_at_every_step(plan: fn(&Fixture) -> Change, before: &Files, after: &Files) {
    for trouble in [Trouble::OneFailure, Trouble::Kill, Trouble::FullDisk] {
        let succeeds = |step| {
            let fixture = Fixture::new();
            let change = plan(&fixture);
            let outcome = with_fault(trouble.at(step), || fixture.store.apply(&change));
            let expected = if outcome.is_ok() { after } else { before };
            if !matches!(trouble, Trouble::Kill) {
                assert_eq!(
                    &fixture.files(),
                    expected,
                    "{trouble:?} at step {step}, before recovery"
                );
            }
            assert_eq!(
                &fixture.files_for_a_reader(),
                expected,
                "{trouble:?} at step {step}"
            );
            assert_eq!(
                fixture.store.undo().is_ok(),
                *expected == new_files(),
                "{trouble:?} at step {step}"
            );
            outcome.is_ok()
        };
        let outcomes: Vec<bool> = (0..STEPS).map(succeeds).collect();
        assert!(
            !outcomes[0] && outcomes[STEPS - 1],
            "{trouble:?}: {outcomes:?}"
        );
    }
}

#[test]
fn a_change_is_whole_or_absent_whatever_step_fails() {
    survives_trouble_at_every_step(Fixture::a_move, &old_files(), &new_files());
}

#[test]
fn an_undo_is_whole_or_absent_whatever_step_fails() {
    survives_trouble_at_every_step(Fixture::an_undo, &new_files(), &old_files());
}

#[test]
fn recovery_survives_being_killed_itself() {
    for step in 0..STEPS {
        let fixture = Fixture::crashed();
        drop(with_fault(Trouble::Kill.at(step), || {
            fixture.store.read_guard()
        }));
        assert_eq!(fixture.files_for_a_reader(), old_files(), "step {step}");
    }
}

#[test]
fn a_read_only_folder_is_named_and_nothing_changes() {
    for folder in ["wiki", "wiki/old", "wiki/.wikic"] {
        let fixture = Fixture::new();
        let read_only = move |_: Step, path: &Path| {
            path.parent()?
                .ends_with(folder)
                .then_some(ErrorKind::PermissionDenied)
        };
        let error = with_fault(read_only, || fixture.store.apply(&fixture.a_move())).unwrap_err();
        assert!(
            format!("{error:#}").contains("make its folder writable"),
            "{error:#}"
        );
        assert_eq!(fixture.files(), old_files());
        assert!(!fixture.path("wiki/new").exists());
    }
}

#[test]
fn recovery_keeps_edits_made_since_the_crash() {
    let fixture = Fixture::crashed();
    fixture.write("wiki/new/b.md", "edited");
    let expected = files(&[
        ("wiki/index.md", "old index"),
        ("wiki/old/a.md", "page"),
        ("wiki/new/b.md", "edited"),
    ]);
    assert_eq!(fixture.files_for_a_reader(), expected);

    let fixture = Fixture::crashed();
    fixture.write("wiki/old/a.md", "another");
    let expected = files(&[
        ("wiki/index.md", "old index"),
        ("wiki/old/a.md", "another"),
        ("wiki/new/b.md", "page"),
    ]);
    assert_eq!(fixture.files_for_a_reader(), expected);
}

#[test]
fn records_that_came_with_a_copy_are_not_trusted() {
    let applied = Fixture::new();
    applied.store.apply(&applied.a_move()).unwrap();
    for original in [Fixture::crashed(), applied] {
        let copy = Fixture::new();
        copy.store.apply(&copy.a_move()).unwrap();
        fs::remove_dir_all(copy.path("wiki/.wikic")).unwrap();
        fs::create_dir(copy.path("wiki/.wikic")).unwrap();
        for entry in fs::read_dir(original.path("wiki/.wikic"))
            .unwrap()
            .map(Result::unwrap)
        {
            fs::copy(
                entry.path(),
                copy.path("wiki/.wikic").join(entry.file_name()),
            )
            .unwrap();
        }
        assert_eq!(copy.files_for_a_reader(), new_files());
        assert!(copy.store.undo().is_err());
        copy.store
            .apply(&copy.change(&[("wiki/c.md", Some("c"))]))
            .unwrap();
        copy.store.apply(&copy.store.undo().unwrap()).unwrap();
        assert_eq!(copy.files(), new_files());
    }
}

#[test]
fn an_edit_before_or_during_a_change_is_a_conflict() {
    let fixture = Fixture::new();
    let change = fixture.a_move();
    let (page, index) = (fixture.path("wiki/old/a.md"), fixture.path("wiki/index.md"));
    let editor = move |_: Step, path: &Path| {
        if path.file_name() == index.file_name() {
            fs::write(&page, "edited").unwrap();
        }
        None
    };
    let during = with_fault(editor, || fixture.store.apply(&change));
    for outcome in [during, fixture.store.apply(&change)] {
        assert_eq!(
            outcome.unwrap_err().downcast::<Conflict>().unwrap().0,
            path("wiki/old/a.md")
        );
        assert_eq!(
            fixture.files(),
            files(&[("wiki/index.md", "old index"), ("wiki/old/a.md", "edited")])
        );
    }
}

#[test]
fn undo_walks_back_through_a_bounded_history() {
    let fixture = Fixture::new();
    for version in 0..record::MAX_UNDO_RECORDS + 3 {
        fixture
            .store
            .apply(&fixture.change(&[("wiki/index.md", Some(&version.to_string()))]))
            .unwrap();
    }
    while let Ok(undo) = fixture.store.undo() {
        fixture.store.apply(&undo).unwrap();
    }
    assert_eq!(fixture.files()["wiki/index.md"], "2");
}

#[test]
fn a_reader_creates_nothing_and_a_writer_leaves_no_empty_folder() {
    let fixture = Fixture::new();
    drop(fixture.store.read_guard().unwrap());
    fixture.store.apply(&Change::default()).unwrap();
    assert!(!fixture.path("wiki/.wikic").exists());
    fixture.store.apply(&fixture.a_move()).unwrap();
    assert!(!fixture.path("wiki/old").exists());
    assert_eq!(
        fs::read_to_string(fixture.path("wiki/.wikic/.gitignore")).unwrap(),
        "*\n"
    );
}

#[test]
fn a_reader_never_sees_half_a_change() {
    let fixture = Fixture::new();
    // Where folders cannot be locked, the very first change does not wait for readers.
    if !cfg!(unix) {
        fixture.store.apply(&fixture.an_undo()).unwrap();
    }
    std::thread::scope(|scope| {
        let writer =
            scope.spawn(|| (0..10).for_each(|_| fixture.store.apply(&fixture.an_undo()).unwrap()));
        while !writer.is_finished() {
            let seen = fixture.files_for_a_reader();
            assert!(seen == old_files() || seen == new_files(), "{seen:?}");
        }
    });
}

#[test]
fn private_folders_are_never_written() {
    let fixture = Fixture::new();
    for name in [".git/config", "wiki/.GIT/hooks/x", "wiki/.wikic/journal"] {
        assert!(
            fixture
                .store
                .apply(&fixture.change(&[(name, Some("x"))]))
                .is_err(),
            "{name}"
        );
    }
    assert_eq!(fixture.files(), old_files());
}

#[cfg(unix)]
mod unix;

#[test]
fn a_reader_that_came_before_any_change_holds_up_the_first() {
    let fixture = Fixture::new();
    let guard = fixture.store.read_guard().unwrap();
    let is_locked = fs::File::open(&fixture.store.root).is_ok_and(|root| root.try_lock().is_err());
    assert_eq!(is_locked, cfg!(unix));
    drop(guard);
}

#[cfg(unix)]
#[test]
fn a_page_keeps_its_permissions() {
    use std::os::unix::fs::PermissionsExt;
    let fixture = Fixture::new();
    fs::set_permissions(
        fixture.path("wiki/index.md"),
        PermissionsExt::from_mode(0o640),
    )
    .unwrap();
    fixture.store.apply(&fixture.a_move()).unwrap();
    assert_eq!(
        fs::metadata(fixture.path("wiki/index.md"))
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
}

#[test]
fn a_file_that_cannot_be_read_is_not_taken_for_an_absent_one() {
    let fixture = Fixture::new();
    assert!(
        fixture
            .store
            .read(&path(&format!("wiki/{}.md", "a".repeat(300))))
            .is_err()
    );
    assert_eq!(fixture.store.read(&path("wiki/none.md")).unwrap(), None);
}

#[test]
fn nothing_is_written_while_the_state_folder_cannot_be_hidden_from_git() {
    let fixture = Fixture::new();
    let fault = |_, path: &Path| {
        path.ends_with(".gitignore")
            .then_some(ErrorKind::StorageFull)
    };
    assert!(with_fault(fault, || fixture.store.apply(&fixture.a_move())).is_err());
    assert_eq!(fixture.files(), old_files());
}

#[test]
fn a_huge_change_can_be_undone_and_displaces_the_older_ones() {
    let fixture = Fixture::new();
    fixture.store.apply(&fixture.a_move()).unwrap();
    fixture.write("wiki/huge.md", &"a".repeat(65 << 20));
    fixture
        .store
        .apply(&fixture.change(&[("wiki/huge.md", None)]))
        .unwrap();
    fixture.store.apply(&fixture.store.undo().unwrap()).unwrap();
    assert!(fixture.path("wiki/huge.md").exists() && fixture.store.undo().is_err());
}
