//! What only Unix has: links and modes.

use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;

#[test]
fn a_link_inside_the_root_is_written_through_and_stays_a_link() {
    let fixture = Fixture::new();
    symlink("AGENTS.md", fixture.path("CLAUDE.md")).unwrap();
    for text in ["created", "replaced"] {
        fixture
            .store
            .apply(&fixture.change(&[("AGENTS.md", Some(text)), ("CLAUDE.md", Some(text))]))
            .unwrap();
        assert!(fixture.path("CLAUDE.md").is_symlink());
        assert_eq!(fixture.files()["AGENTS.md"], text);
    }
}

#[test]
fn a_link_out_of_the_root_is_refused() {
    let fixture = Fixture::new();
    let outside = fixture.folder.path().join("outside");
    fs::create_dir(&outside).unwrap();
    fs::create_dir(fixture.path(".git")).unwrap();
    let links = [
        ("out", "../../outside"),
        ("new.md", "../../outside/new.md"),
        ("git", "../.git"),
        ("loop", "loop"),
    ];
    links
        .iter()
        .for_each(|(name, target)| symlink(target, fixture.path("wiki").join(name)).unwrap());
    for name in [
        "wiki/out/a.md",
        "wiki/new.md",
        "wiki/git/config",
        "wiki/loop",
    ] {
        assert!(
            fixture
                .store
                .apply(&fixture.change(&[(name, Some("x"))]))
                .is_err(),
            "{name}"
        );
        assert!(fixture.store.read(&path(name)).is_err(), "{name}");
    }
    symlink(&outside, fixture.path("wiki/.wikic")).unwrap();
    assert!(fixture.store.apply(&fixture.a_move()).is_err());
    assert_eq!(fs::read_dir(outside).unwrap().count(), 0);
}

#[test]
fn modes_survive_a_change_and_its_undo() {
    let fixture = Fixture::new();
    let names = ["wiki/index.md", "wiki/old/a.md"];
    names.iter().for_each(|it| {
        fs::set_permissions(fixture.path(it), fs::Permissions::from_mode(0o640)).unwrap()
    });
    fixture.store.apply(&fixture.an_undo()).unwrap();
    assert_eq!(
        names.map(|it| fixture.path(it).metadata().unwrap().permissions().mode() & 0o777),
        [0o640; 2]
    );
}
