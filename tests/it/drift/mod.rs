//! `doc-drift`: the lines of docs that name what the project had, and has no longer.

mod age;
mod evidence;
mod exempt;
mod history;
mod marks;
mod names;
mod origin;
mod paths;

use regex::Regex;

use crate::support::*;

/// A project with one commit.
fn committed(fixture: &str) -> Project {
    let project = Project::new(fixture);
    project.commit("Start");
    project
}

/// Each finding as `path:line reason`, without its commit.
fn drift(project: &Project) -> Vec<String> {
    let outcome = project.run(&["lint", "--rule", "doc-drift"]);
    assert_eq!(outcome.code, 0, "{}", outcome.text);
    let commit = Regex::new(" in git:.*").unwrap();
    let findings = outcome.json["findings"].as_array().unwrap().iter();
    findings
        .map(|finding| {
            let reason = commit.replace(finding["message"].as_str().unwrap(), "");
            let path = finding["path"].as_str().unwrap();
            format!("{path}:{} {reason}", finding["line"])
        })
        .collect()
}

/// A shop whose `round_price` became `round_amount` in its second commit.
fn shop(docs: &str) -> Project {
    let project = Project::new(docs);
    project.write(
        "shop/tax.py",
        "def round_price(price):\n    return round(price, 2)\n",
    );
    project.commit("Start");
    project.replace("shop/tax.py", "round_price", "round_amount");
    project.commit("Say amount");
    project
}

const RENAMED: &str = "`round_price` was renamed to `round_amount`";

/// Adds enough commits that the earlier ones are no longer recent.
fn let_time_pass(project: &Project) {
    for _ in 0..25 {
        project.git(&["commit", "-q", "--allow-empty", "-m", "Nothing"]);
    }
}
