//! What a viewer works out from its last version is what a new one works out from nothing.

use super::Viewer;
use crate::support::*;

#[test]
fn health_after_each_edit_is_that_of_a_new_viewer() {
    let project = Project::new("//- .obsidian/app.json\n{}");
    project.write("a.md", "See [[b]] and [[gone]].[^1]\n");
    project.write("b.md", "The kettle from Norrby boils water in 3 minutes.\n");
    project.write("c.md", "See [[b]].\n");
    let main = |viewer: &Viewer, address: &str| {
        let page = viewer.get(address);
        page.split_once("<main").unwrap().1.to_owned()
    };
    let viewer = Viewer::of(&project, &[]);
    let mut before = main(&viewer, "/health");
    for (path, text) in [
        ("a.md", "---\ntype: note\n---\nSee [[c]] and [[lost]].\n"),
        ("c.md", "The kettle from Norrby boils water in 5 minutes.\n"),
        ("lost.md", "See [[a]].[^2]\n"),
        ("c.md", "<<<<<<< ours\nSee [[a]], and [[b]].\n"),
        ("lost.md", ""),
    ] {
        if text.is_empty() {
            std::fs::remove_file(project.path(path)).unwrap();
        } else {
            project.write(path, text);
        }
        let after = main(&viewer, "/health");
        assert_ne!(after, before, "{path}");
        let new = Viewer::of(&project, &[]);
        for address in ["/health", "/page?name=a.md", "/page?name=b.md"] {
            assert_eq!(
                main(&viewer, address),
                main(&new, address),
                "{path}: {text}"
            );
        }
        before = after;
    }
}
