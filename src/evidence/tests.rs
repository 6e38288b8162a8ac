//! Each test cites a target in a project in memory, edits the project, and checks the citation.

use super::{Check, Checker, Citation, Part, Record, Status, Target};
use crate::base::{Lines, RelPath};
use crate::model::{Entry, LeftOut, PageFile, Project};

const WORDS: &str = "It holds.";
const TODAY: &str = "2026-01-02";

const HTTP: &str = r#"
//- src/http.py
from limits import RETRIES

class Client:
    base: str = "/"

    def fetch(self, url: Url):
        # A slow server gets another chance. Then we stop.
        pause = 2
        for _ in range(RETRIES):
            send(url, pause)

    def close(self):
        hang_up()

def ping():
    return send("ping")
//- src/limits.py
BASE = 1
RETRIES = BASE + 2
UNUSED = 7
//- raw/kickoff.md
We met on Monday. We will ship
in May, if all goes well. Lunch was late.
//- config.yaml
port: 8080
host: example
"#;

fn path(text: &str) -> RelPath {
    RelPath::parse(text).unwrap()
}

/// A citation in a project that can be edited. One checker serves throughout, as in a server, so a
/// result that it caches for too long fails the test.
struct Scenario {
    fixture: String,
    project: Project,
    checker: Checker,
    words: String,
    footnote: String,
}

impl Scenario {
    /// With the footnote as a person typed it, and so with no record.
    fn typed(fixture: &str, footnote: &str) -> Self {
        Self {
            fixture: fixture.to_owned(),
            project: Project::from_fixture(fixture),
            checker: Checker::default(),
            words: WORDS.to_owned(),
            footnote: footnote.to_owned(),
        }
    }

    fn cite(fixture: &str, target: &str) -> Self {
        Self::cite_for(fixture, target, WORDS)
    }

    fn cite_for(fixture: &str, target: &str, words: &str) -> Self {
        let mut scenario = Self::typed(fixture, target);
        scenario.words = words.to_owned();
        scenario.save();
        assert_eq!(scenario.check().status, Status::Fresh);
        scenario
    }

    /// Records the footnote against the project as it is.
    fn save(&mut self) {
        let target = Target::parse(&self.footnote).unwrap();
        let cited = self
            .checker
            .cite(&self.project, &target, &self.words, TODAY);
        self.footnote = cited.unwrap().citation.saved(&path("wiki/page.md"));
    }

    fn check(&self) -> Check {
        let text = format!("{}[^a]\n\n[^a]: {}\n", self.words, self.footnote);
        let page = PageFile::unsaved(&path("wiki/page.md"), text);
        self.checker.check(&self.project, &page)[0].citations[0].clone()
    }

    /// Replaces text in the fixture, and checks the citation again.
    fn edit(&mut self, old: &str, new: &str) -> Check {
        assert!(self.fixture.contains(old), "the fixture lacks {old:?}");
        self.fixture = self.fixture.replace(old, new);
        self.project.set_fixture(&self.fixture);
        self.check()
    }
}

#[track_caller]
fn assert_fresh_at(check: Check, target: &str) {
    assert_eq!((check.status, check.reason), (Status::Fresh, None));
    assert_eq!(check.now.unwrap().to_string(), target);
}

#[track_caller]
fn assert_status(check: Check, status: Status, reason: &str) {
    assert_eq!(
        (check.status, check.reason.as_deref()),
        (status, Some(reason))
    );
}

#[test]
fn each_kind_of_target_is_parsed() {
    let source = |file: &str, part: Part, quote: Option<&str>| Target::Source {
        path: path(file),
        part,
        quote: quote.map(str::to_owned),
    };
    let symbol = |name: &str| Part::Symbol(name.to_owned());
    let lines = Part::Lines(Lines::new(3, 9));
    let cases = [
        ("a.py", source("a.py", Part::Whole, None)),
        ("`a.rs#A::b()`", source("a.rs", symbol("A.b"), None)),
        (
            "a.cc#A.operator()",
            source("a.cc", symbol("A.operator()"), None),
        ),
        ("a.js#A.#size", source("a.js", symbol("A.#size"), None)),
        ("a.py#L3-L9", source("a.py", lines.clone(), None)),
        ("a.py:3-9", source("a.py", lines, None)),
        ("C#/Main.cs", source("C#/Main.cs", Part::Whole, None)),
        ("F#.md", source("F#.md", Part::Whole, None)),
        (
            "a.md, “x \"y\"”",
            source("a.md", Part::Whole, Some("x \"y\"")),
        ),
        ("user notes.md", source("user notes.md", Part::Whole, None)),
        ("User: see notes.md", Target::User(None)),
        ("git:1a2b3c", Target::Commit("1a2b3c".into())),
        (
            "https://example.com/a",
            Target::Web("https://example.com/a".into()),
        ),
        ("See chapter two", Target::Note("See chapter two".into())),
    ];
    for (typed, expected) in cases {
        assert_eq!(Target::parse(typed).unwrap(), expected, "{typed}");
    }
    assert!(Target::parse("../secret.txt").is_err());
    assert!(Target::parse("a.py \"\"").is_err());
}

#[test]
fn a_function_survives_reformatting_but_not_an_edit() {
    let mut scenario = Scenario::cite(HTTP, "src/http.py#ping");
    let reformatted = scenario.edit(
        "send(\"ping\")",
        "send(\n        'ping',  # Why not.\n    )",
    );
    assert_fresh_at(reformatted, "src/http.py#ping");
    let edited = scenario.edit("'ping'", "'pong'");
    assert!(edited.is_confirmable);
    assert_status(edited, Status::Changed, "ping changed");
}

#[test]
fn a_function_depends_on_the_constants_that_it_reads_at_any_remove() {
    let mut scenario = Scenario::cite(HTTP, "src/http.py#fetch");
    assert_fresh_at(
        scenario.edit("UNUSED = 7", "UNUSED = 8"),
        "src/http.py#Client.fetch",
    );
    assert_status(
        scenario.edit("BASE = 1", "BASE = 5"),
        Status::Changed,
        "BASE changed",
    );
}

#[test]
fn a_type_depends_only_on_the_method_bodies_that_the_statement_names() {
    let mut scenario = Scenario::cite_for(HTTP, "src/http.py#Client", "It can close.");
    assert_fresh_at(
        scenario.edit("pause = 2", "pause = 3"),
        "src/http.py#Client",
    );
    assert_status(
        scenario.edit("hang_up()", "wait()"),
        Status::Changed,
        "close changed",
    );
    assert_status(
        scenario.edit("self, url", "self, to"),
        Status::Changed,
        "Client changed",
    );
}

#[test]
fn type_hints_count_only_if_the_statement_names_the_type() {
    let target = "src/http.py#Client.fetch";
    assert_fresh_at(Scenario::cite(HTTP, target).edit("Url", "Uri"), target);
    assert_status(
        Scenario::cite_for(HTTP, target, "It takes a Url.").edit("Url", "Uri"),
        Status::Changed,
        "the type hints of Client.fetch changed",
    );
}

#[test]
fn a_quote_of_code_covers_its_statement_and_the_local_constants_in_it() {
    let target = "src/http.py \"send(url\"";
    let mut scenario = Scenario::cite(HTTP, target);
    assert_fresh_at(scenario.edit("range(RETRIES)", "range(9)"), target);
    assert_status(
        scenario.edit("pause = 2", "pause = 3"),
        Status::Changed,
        "pause changed",
    );
    assert_status(
        scenario.edit("url, pause)", "url, 0)"),
        Status::Changed,
        "the text around the quote in src/http.py changed",
    );
}

#[test]
fn a_quote_of_prose_a_comment_or_settings_covers_its_sentence_or_line() {
    // The target's file and quote, a word outside the evidence, and a word inside it.
    let cases = [
        ["raw/kickoff.md", "ship in May", "Lunch", "well"],
        ["src/http.py", "another chance", "stop", "slow"],
        ["config.yaml", "port", "example", "8080"],
    ];
    for [file, quote, outside, inside] in cases {
        let target = format!("{file} \"{quote}\"");
        let mut scenario = Scenario::cite(HTTP, &target);
        assert_fresh_at(scenario.edit(outside, "Other"), &target);
        let changed = format!("the text around the quote in {file} changed");
        assert_status(scenario.edit(inside, "other"), Status::Changed, &changed);
        let gone = format!("the quoted words are gone from {file}");
        let first_word = quote.split(' ').next().unwrap();
        assert_status(scenario.edit(first_word, "none"), Status::Missing, &gone);
    }
}

#[test]
fn a_repeated_quote_changes_when_one_copy_goes() {
    let fixture = "//- a.py\ndef a():\n    lock()\ndef b():\n    lock()\n";
    assert_status(
        Scenario::cite(fixture, "a.py \"lock()\"").edit("b():\n    lock", "b():\n    run"),
        Status::Changed,
        "the quote stood in 2 places of a.py, and now stands in 1",
    );
}

#[test]
fn lines_are_followed_by_their_content() {
    let mut scenario = Scenario::cite(HTTP, "src/limits.py#L3");
    assert_fresh_at(
        scenario.edit("BASE = 1\n", "\n\nBASE = 1\n"),
        "src/limits.py#L5",
    );
    let extended = scenario.edit("UNUSED = 7", "UNUSED = 7; MORE = 1");
    let reason = "src/limits.py#L3 changed, and may have moved";
    assert_status(extended, Status::Changed, reason);
}

#[test]
fn a_whole_file_is_followed_to_a_new_name() {
    let mut scenario = Scenario::cite(HTTP, "config.yaml");
    assert_fresh_at(scenario.edit("//- config.yaml", "//- app.yaml"), "app.yaml");
    assert_status(
        scenario.edit("8080", "80"),
        Status::Missing,
        "config.yaml is gone",
    );
    let restored = scenario.edit("//- app.yaml", "//- config.yaml");
    assert_status(restored, Status::Changed, "config.yaml changed");
}

#[test]
fn a_function_is_followed_to_another_file_unless_two_have_it() {
    let mut scenario = Scenario::cite(HTTP, "src/http.py#ping");
    assert_fresh_at(
        scenario.edit("def ping", "//- src/a.py\ndef ping"),
        "src/a.py#ping",
    );
    let copy = "//- src/b.py\ndef ping():\n    return send('ping')\n//- src/a.py";
    assert_status(
        scenario.edit("//- src/a.py", copy),
        Status::Missing,
        "ping is gone from src/http.py, and could be any of several places",
    );
}

#[test]
fn a_renamed_function_is_changed_and_found() {
    let check = Scenario::cite(HTTP, "src/http.py#ping").edit("def ping", "def probe");
    assert_eq!(check.now.as_ref().unwrap().to_string(), "src/http.py#probe");
    assert_status(check, Status::Changed, "ping was renamed to probe");
}

#[test]
fn a_duplicate_is_not_taken_for_the_deleted_original() {
    let original = "//- a.py\ndef f():\n    return 1\n";
    let fixture = format!("{original}//- b.py\nX = 0\ndef f():\n    return 1\n");
    let mut scenario = Scenario::cite(&fixture, "a.py#f");
    assert_status(scenario.edit(original, ""), Status::Missing, "a.py is gone");
    assert_fresh_at(
        Scenario::cite(&fixture, "a.py#f").edit("a.py", "c.py"),
        "c.py#f",
    );
}

#[test]
fn what_cannot_be_compared_is_unchecked() {
    let typed = Scenario::typed(HTTP, "src/http.py#close").check();
    assert_eq!(typed.lines, Some(Lines::new(12, 13)));
    assert_status(typed, Status::Unchecked, "it has no record");

    let mut scenario = Scenario::cite(HTTP, "config.yaml");
    scenario.words = "It says something else.".into();
    let reason = "the statement was edited after it was cited";
    assert_status(scenario.check(), Status::Unchecked, reason);
    let unread = Some(Entry::LeftOut(LeftOut::Unread));
    scenario.project.set(&path("config.yaml"), unread);
    assert_status(
        scenario.check(),
        Status::Unchecked,
        "config.yaml is not read yet",
    );

    for target in ["user", "https://example.com", "See chapter two"] {
        let mut scenario = Scenario::typed(HTTP, target);
        scenario.save();
        let check = scenario.check();
        assert_eq!(check.status, Status::Unchecked, "{target}");
        assert!(!check.needs_writer(), "{target}");
    }
}

#[test]
fn a_commit_is_fresh_where_the_clone_has_it() {
    let project = Project::from_history(&[("Start", HTTP)], HTTP);
    let id = project.history.recent()[0].id.clone();
    let mut scenario = Scenario::typed(HTTP, &format!("git:{}", &id[..7]));
    scenario.project = project;
    scenario.save();
    let check = scenario.check();
    assert_eq!(check.status, Status::Fresh);
    assert_eq!(
        check.citation.shown(),
        format!("git:{} (2020-01-01, Start)", &id[..12])
    );

    scenario.project = Project::from_fixture(HTTP);
    assert_status(
        scenario.check(),
        Status::Unchecked,
        "this clone lacks the commit",
    );
}

#[test]
fn a_target_that_does_not_exist_is_refused_with_a_remedy() {
    let project = Project::from_fixture(HTTP);
    let cases = [
        ("src/htp.py", "did you mean src/http.py?"),
        ("src", "src is a folder"),
        ("src/http.py#fetsh", "It has src/http.py#Client.fetch"),
        ("src/limits.py#L2-L9", "cite within src/limits.py#L1-L3"),
        (
            "raw/kickoff.md \"Lunch was early\"",
            "The nearest is line 2: \"Lunch was late.\"",
        ),
        ("git:1a2b3c", "this clone has no commit `1a2b3c`"),
    ];
    for (typed, remedy) in cases {
        let target = Target::parse(typed).unwrap();
        let cited = Checker::default().cite(&project, &target, WORDS, TODAY);
        let error = cited.err().unwrap().to_string();
        assert!(error.contains(remedy), "{typed}: {error}");
    }
}

#[test]
fn history_has_the_cited_text_and_only_the_commits_that_changed_it() {
    let mut scenario = Scenario::cite(HTTP, "src/http.py#ping");
    let edited = HTTP.replace("send(\"ping\")", "send(\"pong\")");
    let reformatted = edited.replace("\"pong\"", "'pong'");
    let commits = [
        ("Start", HTTP),
        ("Say pong", &edited),
        ("Reformat", &reformatted),
    ];
    scenario.project = Project::from_history(&commits, &reformatted);
    scenario.checker = Checker::default();

    let check = scenario.check();
    let history = scenario.checker.fate(&scenario.project, &check, WORDS);
    assert_eq!(
        history.was.unwrap(),
        "def ping():\n    return send(\"ping\")\n"
    );
    assert_eq!(
        history.now.unwrap().text,
        "def ping():\n    return send('pong')\n"
    );
    let commits = history.commits.iter();
    let subjects: Vec<&str> = commits.map(|(commit, _)| &*commit.subject).collect();
    assert_eq!(subjects, ["Say pong"]);
}

#[test]
fn citing_as_of_a_commit_gives_the_record_that_citing_then_gave() {
    let target = "src/http.py#Client.fetch";
    let edited = HTTP.replace("BASE = 1", "BASE = 5");
    let project = Project::from_history(&[("Start", HTTP)], &edited);
    let commit = &project.history.recent()[0].id;
    let parsed = Target::parse(target).unwrap();
    let citation = Checker::default().cite_as_of(&project, &parsed, WORDS, commit);
    let mut then = Scenario::cite(HTTP, target).check().citation;
    // Facts are known only while every file is as it was.
    let unchanged = Project::from_history(&[("Start", HTTP)], HTTP);
    let with_facts = Checker::default().cite_as_of(&unchanged, &parsed, WORDS, commit);
    assert_eq!(with_facts.as_ref(), Some(&then));
    then.record = then.record.map(|record| Record {
        plain: None,
        edition: None,
        plain_dependencies: None,
        facts: Vec::new(),
        ..record
    });
    assert_eq!(citation, Some(then));
}

#[test]
fn a_citation_survives_the_round_trip() {
    let record = Some(Record::of_words(WORDS));
    let quote = Target::parse("a b.md \"x[0] <!-- wikic:1 y\"").unwrap();
    let citations = [
        Citation {
            aside: Some("see also".into()),
            ..Citation::new(quote, record.clone())
        },
        Citation {
            remark: Some(TODAY.into()),
            ..Citation::new(Target::User(None), record)
        },
    ];
    for citation in citations {
        let saved = citation.saved(&path("wiki/page.md"));
        assert_eq!(Citation::parse(&saved).unwrap(), citation);
    }
}
