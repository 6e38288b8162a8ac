//! Tasks of projects in memory.

use super::{Kind, named, open_reviews, pending};
use crate::analysis::Wiki;
use crate::model::Project;

const SHOP: &str = r#"
//- shop/main.py
from shop.orders import place

if __name__ == "__main__":
    place()
//- shop/orders.py
from shop.payments import charge

def place():
    charge()
//- shop/payments.py
def charge():
    send()

def send(): pass
//- raw/kickoff.md
We will ship in May.
"#;

/// Its record's hash of the evidence is that of no code.
const STALE_PAGE: &str = "//- wiki/concepts/charging.md
A charge is sent once.[^a]

[^a]: [shop/payments.py#charge](../../shop/payments.py) <!-- wikic:1 00000000.0123456789ab -->
";

fn wiki(fixture: &str) -> Wiki {
    Wiki::new(Project::from_fixture(fixture))
}

#[test]
fn stale_pages_come_first_then_documents_then_code() {
    let tasks = pending(&wiki(&format!("{SHOP}{STALE_PAGE}")));
    let mut kinds: Vec<Kind> = tasks.iter().map(|task| task.kind).collect();
    kinds.dedup();
    assert_eq!(kinds[..3], [Kind::Refresh, Kind::Digest, Kind::Explain]);
    assert_eq!(tasks[0].page.as_str(), "wiki/concepts/charging.md");
}

#[test]
fn every_pending_task_is_found_by_its_id_and_has_a_brief() {
    let wiki = wiki(&format!("{SHOP}{STALE_PAGE}"));
    for task in pending(&wiki) {
        let id = task.id(&wiki);
        assert_eq!(named(&wiki, &id).unwrap().id(&wiki), id);
        let (_, brief) = task.brief(&wiki, 4_000);
        assert!(brief.calls.contains("{id}"), "{id}");
        assert!(!brief.material.is_empty(), "{id}");
    }
}

#[test]
fn a_path_names_the_task_that_is_about_it() {
    let wiki = wiki(SHOP);
    assert_eq!(named(&wiki, "raw/kickoff.md").unwrap().kind, Kind::Digest);
    assert_eq!(named(&wiki, "shop").unwrap().kind, Kind::Explain);
    let error = named(&wiki, "nowhere").unwrap_err().to_string();
    assert!(error.contains("`nowhere` is no task"), "{error}");
}

#[test]
fn a_tasks_stamp_changes_only_with_the_sources_that_it_shows() {
    let stamp = |fixture: &str| named(&wiki(fixture), "raw/kickoff.md").unwrap().stamp;
    assert_eq!(stamp(SHOP), stamp(&SHOP.replace("send", "post")));
    assert_ne!(stamp(SHOP), stamp(&SHOP.replace("May", "June")));
}

#[test]
fn pages_that_disagree_on_a_number_wait_for_a_review() {
    let reviews = |statement: &str| {
        let first = "//- wiki/a.md\nThe gateway retries a failed charge 3 times.\n";
        open_reviews(&wiki(&format!("{first}//- wiki/b.md\n{statement}\n"))).len()
    };
    assert_eq!(reviews("The gateway retries a failed charge 5 times."), 1);
    assert_eq!(reviews("An order ships within 5 days."), 0);
}

#[test]
fn the_main_flow_follows_calls_from_the_entry_point() {
    let wiki = wiki(SHOP);
    let (_, brief) = named(&wiki, "explain:architecture")
        .unwrap()
        .brief(&wiki, 4_000);
    let tree = "shop/orders.py#place\n shop/payments.py#charge\n  shop/payments.py#send\n";
    assert!(brief.material.concat().contains(tree));
}
