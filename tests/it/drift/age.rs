//! The older a removal, the plainer the case must be.

use super::*;

const TAX: &str = r#"
import os
key = os.environ['VENDOR_API_KEY']
port = os.environ['SHOP_PORT']
SHOP_MAX_ITEMS = 9
parser.add_argument('--open')
parser.add_argument('--dry-run')
class DistGit:
    MAX_PUSHES = 3
    def push_all(self):
        pass
def round_price(price, allow_retry):
    pass
def round_net_price():
    pass
"#;

/// The dates of a removal that is one, six and thirty months old at `TODAY`.
pub const DATES: [&str; 3] = ["2020-06-01", "2020-01-01", "2018-01-01"];
pub const TODAY: &str = "2020-07-01";

pub fn commit_on(project: &Project, date: &str) {
    let date = format!("{date}T12:00:00Z");
    project.git(&["add", "-A"]);
    let mut commit = project.isolated("git");
    commit.envs(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, &date)));
    commit.args(["-c", "user.name=T", "-c", "user.email=t@example.com"]);
    commit.args(["commit", "-q", "--allow-empty", "-m", "Do less"]);
    assert!(commit.status().unwrap().success());
}

#[test]
fn a_mention_is_reported_for_as_long_as_its_case_allows() {
    // With the number of `DATES` at which a manual is faulted for it, and a doc for contributors.
    let cases = [
        ("We push to a DistGit repository.", 2, 3),
        ("Set `VENDOR_API_KEY`.", 1, 1),
        ("Pass `--open`.", 1, 1),
        ("```\nget(url, allow_retry=True)\n```", 1, 1),
        ("```\n$ shop build --from overrides.py\n```", 1, 1),
        ("Call `round_price`.", 2, 3),
        ("Set `SHOP_PORT`.", 2, 3),
        ("Set `SHOP_MAX_ITEMS`.", 2, 3),
        ("Pass `--dry-run`.", 2, 3),
        ("```\nshop/schema/overrides.py\n```", 2, 3),
        ("Use `TastyFishSoup`.", 2, 3),
        ("Use `shop.soup.TastyFishSoup`.", 3, 3),
        ("Use `NetPriceRule`.", 3, 3),
        ("Call `round_net_price`.", 3, 3),
        ("Call `tax.round_price`.", 3, 3),
        ("Call `git.push_all`.", 3, 3),
        ("Read `DistGit.MAX_PUSHES`.", 3, 3),
        ("```python\nfrom shop import round_price\n```", 3, 3),
        ("```\n$ python shop/schema/overrides.py\n```", 3, 3),
    ];
    for (age, date) in DATES.into_iter().enumerate() {
        let project = Project::new("");
        let gone = [
            ("shop/soup.py", "class TastyFishSoup:\n    pass\n"),
            ("shop/NetPriceRule.py", "class NetPriceRule:\n    pass\n"),
            ("shop/schema/overrides.py", "LIMIT = 1\n"),
        ];
        project.write("pyproject.toml", "[project]\nname = \"shop\"\n");
        project.write("shop/tax.py", TAX);
        for (path, code) in gone {
            project.write(path, code);
        }
        let docs = |number: usize| ["docs", "dev"].map(|folder| format!("{folder}/a{number}.md"));
        for (number, (text, ..)) in cases.iter().enumerate() {
            for path in docs(number) {
                project.write(&path, *text);
            }
        }
        project.commit("Start");
        project.write("shop/tax.py", "");
        for (path, _) in gone {
            project.git(&["rm", "-q", path]);
        }
        commit_on(&project, date);
        let_time_pass(&project);
        commit_on(&project, TODAY);
        let found = drift(&project).join("\n");
        for (number, (text, in_manual, for_contributors)) in cases.into_iter().enumerate() {
            let reported = docs(number).map(|path| found.contains(&path));
            let expected = [age < in_manual, age < for_contributors];
            assert_eq!(reported, expected, "{text} on {date}");
        }
    }
}

#[test]
fn a_line_written_long_after_means_something_else_unless_it_only_moved() {
    let project = Project::new("//- README.md\nCall `round_net_price`.");
    project.write("shop/tax.py", TAX);
    project.commit("Start");
    project.write("shop/tax.py", "");
    commit_on(&project, DATES[2]);
    let_time_pass(&project);
    project.write("README.md", "See the docs.\n");
    project.write("docs/use.md", "Call `round_net_price`.\n");
    project.write("docs/plugins.md", "Name yours `round_net_price`.\n");
    commit_on(&project, TODAY);
    assert_eq!(
        drift(&project),
        ["docs/use.md:1 `round_net_price` was removed from shop/tax.py"]
    );
}

#[test]
fn an_item_of_data_and_a_flag_in_a_docstring_were_never_the_projects() {
    let project = committed(
        "
        //- shop/mail.py
        PLUGINS = ['fast_mail', 'slow_mail']
        def send(text):
            \"\"\"Declare an option:

            option('--upper')
            \"\"\"
        //- README.md
        See `fast_mail` and `--upper`.
        ",
    );
    project.write("shop/mail.py", "");
    project.commit("Do less");
    let_time_pass(&project);
    assert_eq!(drift(&project), [""; 0]);
}

#[test]
fn a_readme_of_any_case_speaks_of_the_files_beside_it() {
    let project = committed("//- demo/Readme.md\nStart `run.py`.\n//- demo/run.py\nLIMIT = 1");
    project.git(&["rm", "-q", "demo/run.py"]);
    commit_on(&project, DATES[2]);
    let_time_pass(&project);
    assert_eq!(drift(&project), ["demo/Readme.md:1 `run.py` was removed"]);
}
