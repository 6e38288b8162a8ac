//! What is promised for good: saved wikis open, and arguments and flags stay.

use std::path::Path;

use serde_json::json;

use crate::server::Server;
use crate::support::*;

fn in_repository(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn copy_of(folder: &str) -> Project {
    let (project, top) = (Project::new(""), in_repository(folder));
    for file in ignore::WalkBuilder::new(&top)
        .hidden(false)
        .build()
        .map(|it| it.unwrap().into_path())
        .filter(|it| it.is_file())
    {
        project.write(
            file.strip_prefix(&top).unwrap().to_str().unwrap(),
            std::fs::read(&file).unwrap(),
        );
    }
    project
}

/// The fixture is never saved again: a later version that disagrees with it needs a migration.
#[test]
fn a_wiki_of_format_1_opens_with_the_same_statuses() {
    let project = copy_of("tests/format-1");
    let expected: Vec<String> = project
        .read("statuses.txt")
        .lines()
        .map(str::to_owned)
        .collect();
    let citations = project.run(&["read-page", "concepts/kinds"]).json["citations"].clone();
    let found: Vec<String> = citations
        .as_array()
        .unwrap()
        .iter()
        .map(|it| {
            format!(
                "{} {}",
                it["status"].as_str().unwrap(),
                it["target"].as_str().unwrap()
            )
        })
        .collect();
    assert_eq!(found, expected);
    assert!(
        ["fresh", "changed", "missing", "unchecked"]
            .iter()
            .all(|status| expected.iter().any(|it| it.starts_with(status)))
    );
}

#[test]
fn a_record_that_holds_a_nameless_constant_stays_fresh() {
    let project = Project::new("//- a.rs\nconst _: () = ();\nfn f(name: &'_ str) {}");
    let footnote = "[a.rs#f](../a.rs) <!-- wikic:1 baf4a732.716d8a02156b.p16683e45a80e -->";
    project.write(
        "wiki/facts.md",
        format!("It takes a name.[^a]\n\n[^a]: {footnote}\n"),
    );
    assert_eq!(project.statuses("facts"), ["fresh"]);
    project.replace("a.rs", "str", "Path");
    assert_eq!(project.statuses("facts"), ["changed"]);
}

#[test]
fn a_whole_document_stays_fresh_when_only_its_conversion_differs() {
    let project = Project::new("//- raw/a.html\n<html><body><p>We ship in May.</p></body></html>");
    project.cite(&["raw/a.html"]);
    let page = project.read("wiki/concepts/facts.md");
    let evidence = page
        .split_once("wikic:1 ")
        .unwrap()
        .1
        .split('.')
        .nth(1)
        .unwrap();
    project.replace("wiki/concepts/facts.md", evidence, "0123456789ab");
    assert_eq!(project.statuses("facts"), ["fresh"]);
    project.replace("raw/a.html", "May", "June");
    assert_eq!(project.statuses("facts"), ["changed"]);
}

#[test]
fn every_argument_and_flag_that_was_offered_still_is() {
    let project = Project::new("");
    let tools = Server::of(&project).request("tools/list", json!({}))["tools"].clone();
    for line in std::fs::read_to_string(in_repository("tests/offered.txt"))
        .unwrap()
        .lines()
    {
        let (name, offered) = line.split_once(": ").unwrap();
        let now = match name.strip_prefix("tool ") {
            Some(name) => tools
                .as_array()
                .unwrap()
                .iter()
                .find(|it| it["name"] == name)
                .unwrap()["inputSchema"]
                .to_string()
                .replace('"', " "),
            None => String::from_utf8(
                project
                    .command()
                    .args([name, "--help"])
                    .output()
                    .unwrap()
                    .stdout,
            )
            .unwrap(),
        };
        offered.split(' ').for_each(|word| {
            assert!(
                now.split_whitespace().any(|it| it == word),
                "{name} has lost {word}"
            )
        });
    }
}

#[test]
fn the_examples_are_current_and_free_of_errors() {
    for example in ["examples/agent", "examples/company"] {
        let project = copy_of(example);
        assert_has(&project.ok(&["ingest"]), &["Nothing changed"]);
        project.ok(&["lint"]);
    }
    let company = copy_of("examples/company");
    let answers = [
        &["read-index"][..],
        &["query", "when does the Heron kettle launch?"],
        &["read-page", "concepts/heron-launch"],
    ]
    .map(|it| company.ok(it))
    .concat();
    assert_has(&answers, &["[!contradiction]", "May", "June"]);
    assert!(tokens(&answers) < 1_700, "{}", tokens(&answers));
}

#[test]
fn a_record_that_took_a_local_name_for_a_constant_stays_fresh() {
    let project = Project::new("");
    project.write("box.py", "T = TypeVar(\"T\")\nclass Box(Generic[T]):\n    def open(self):\n        return cast(T, self.item)\n");
    project.write(
        "show.js",
        "const key = 1\nfunction show(all) {\n  for (const key in all) print(key)\n}\n",
    );
    project.write("wiki/concepts/x.md", "One.[^tgf22]\n\nTwo.[^khjve]\n\n[^tgf22]: [box.py#Box.open](../../box.py) <!-- wikic:1 a7878451.59befc709033.p3d5c4a0fa3d1 -->\n[^khjve]: [show.js#show](../../show.js) <!-- wikic:1 6a01569a.f35823cd2d34.pff8e3b9e0026 -->\n");
    let answer = project.ok(&["read-page", "concepts/x"]);
    assert!(
        answer.contains("{at: 3-4}") && !answer.contains("STALE"),
        "{answer}"
    );
}

#[test]
fn a_record_of_a_field_of_one_member_of_a_union_stays_fresh_until_that_changes() {
    let project = Project::new("");
    project.write(
        "a.ts",
        "class Mine { cache = 1 }\nfunction read(from: Mine | Request) { return from.cache }\n",
    );
    project.write("wiki/concepts/x.md", "One.[^x9zxu]\n\n[^x9zxu]: [a.ts#read](../../a.ts) <!-- wikic:1 a7878451.a71a7589f54f.pa8ee3b9e0026 -->\n");
    assert_lacks(&project.ok(&["read-page", "concepts/x"]), &["STALE"]);
    project.replace("a.ts", "cache = 1", "cache = 2");
    assert_has(
        &project.ok(&["read-page", "concepts/x"]),
        &["STALE: cache changed"],
    );
}

#[test]
fn a_record_that_took_a_key_for_a_use_or_missed_a_callback_stays_fresh() {
    let project = Project::new("");
    project.write(
        "a.go",
        "package a\nfunc Size() int { return 1 }\nfunc Make() Box {\n  return Box{Size: 1}\n}\n",
    );
    project.write(
        "a.rb",
        "class A\n  after_save :wipe\n  def wipe; end\nend\n",
    );
    project.write("wiki/concepts/x.md", "One.[^ar3nu] Two.[^kwr2t] Three.[^rdgb8]\n\n[^ar3nu]: [uses:a.go#Size](../../a.go) <!-- wikic:1 a7878451.692713081fd8 -->\n[^kwr2t]: [a.go#Make](../../a.go) <!-- wikic:1 6a01569a.b493a978fb0c.eb493a978fb0c.f6cd6280310 -->\n[^rdgb8]: [uses:a.rb#A.wipe](../../a.rb) <!-- wikic:1 b781a5ac.af1349b9f5f9 -->\n");
    assert_eq!(project.statuses("concepts/x"), ["fresh"; 3]);
    assert_lacks(&project.ok(&["read-page", "concepts/x"]), &["CHECK"]);

    project.cite(&["uses:a.go#Size", "uses:a.rb#A.wipe"]);
    project.replace("a.go", "Size: 1", "");
    project.replace("a.rb", "after_save :wipe", "");
    assert_eq!(project.statuses("facts"), ["fresh", "changed"]);
}
