//! Whether a doc has a name because the code had it.

use super::age::{DATES, TODAY, commit_on};
use super::*;

/// The findings once `code`, which came in the second commit, has been gone for some months.
fn after_a_time((path, code): (&str, &str), doc: &str, doc_came_in: usize) -> Vec<String> {
    let project = Project::new("");
    for commit in 1..=3 {
        project.write("count.txt", commit.to_string());
        if commit == 2 {
            project.write(path, code);
        }
        if commit == doc_came_in {
            project.write("docs/use.md", doc);
        }
        project.commit("Do more");
    }
    project.write(path, "");
    commit_on(&project, DATES[1]);
    let_time_pass(&project);
    commit_on(&project, TODAY);
    drift(&project)
}

#[test]
fn a_name_that_the_doc_had_before_the_code_is_anothers() {
    let code = ("shop/gallery.py", "class ShopVersion:\n    pass\n");
    let counts = [1, 2, 3].map(|commit| after_a_time(code, "Run `ShopVersion`.\n", commit).len());
    assert_eq!(counts, [0, 1, 1]);
}

#[test]
fn a_name_that_came_into_doc_and_code_at_once_is_reported_for_longer() {
    for (path, code, name) in [
        ("src/a.py", "key = os.environ['MAIL_KEY']\n", "MAIL_KEY"),
        ("src/a.py", "parser.add_argument('--open')\n", "--open"),
    ] {
        let doc = format!("Use `{name}`.\n");
        assert_eq!(
            after_a_time((path, code), &doc, 2),
            [format!("docs/use.md:1 `{name}` was removed from {path}")]
        );
        assert_eq!(after_a_time((path, code), &doc, 3), [""; 0]);
    }
}

#[test]
fn a_definition_that_moved_between_files_is_as_old_as_its_first() {
    let project = committed("//- README.md\nA shop.");
    project.write("shop/a.py", "def round_price(price):\n    pass\n");
    project.write("README.md", "Call `round_price`.\n");
    project.commit("Round");
    project.git(&["mv", "shop/a.py", "shop/b.py"]);
    project.commit("Move");
    project.write("shop/b.py", "");
    project.commit("Do less");
    assert_eq!(
        drift(&project),
        ["README.md:1 `round_price` was removed from shop/b.py"]
    );
}

#[test]
fn a_definition_that_lived_on_as_a_string_ends_with_the_string() {
    let project = committed("//- README.md\nPass `FAST_MODE`.\n//- shop/modes.py\nFAST_MODE = 1");
    project.write("shop/modes.py", "");
    project.write("shop/run.py", "is_fast = mode == 'FAST_MODE'\n");
    project.commit("Take a string");
    project.write("shop/run.py", "");
    project.commit("Do less");
    assert_eq!(
        drift(&project),
        ["README.md:1 `FAST_MODE` was removed from shop/run.py"]
    );
}

#[test]
fn a_doc_that_was_written_before_its_code_is_reported_if_the_case_is_plain() {
    let code = ("shop/orders.py", "def fetch_all_orders():\n    pass\n");
    assert_eq!(
        after_a_time(code, "Call `fetch_all_orders()`.\n", 1),
        ["docs/use.md:1 `fetch_all_orders` was removed from shop/orders.py"]
    );
}

#[test]
fn the_variable_of_an_example_is_not_the_parameter_that_came_with_it() {
    let code = (
        "src/a.py",
        "def connect(s3_options):\n    return s3_options\n",
    );
    let doc = "```python\nopen_bucket(**s3_options)\n```\n";
    assert_eq!(after_a_time(code, doc, 2), [""; 0]);
}
