//! Whose method a call means, by its receiver's type.
//!
//! Each file of `tests/receivers` is a project with a method `Job.run`. A line that uses it ends with a
//! comment that says how surely, and any other line must not be given as a use.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Project, assert_has};

const MARKS: [(&str, &str); 3] = [
    ("sure", "Sure"),
    ("base", "Possible(BaseType)"),
    ("name", "ByName"),
];

/// Each use as "certainty: line of code".
fn found(project: &Project) -> BTreeSet<String> {
    let mut uses = BTreeSet::new();
    for line in project.ok(&["debug", "callers"]).lines() {
        let function: Value = serde_json::from_str(line).unwrap();
        let qualified = function["qualified"].as_str().unwrap().to_lowercase();
        if !qualified.ends_with("job.run") {
            continue;
        }
        for site in function["uses"].as_array().unwrap() {
            let text = project.read(site["path"].as_str().unwrap());
            let code = text
                .lines()
                .nth(site["line"].as_u64().unwrap() as usize - 1);
            let certainty = site["certainty"].as_str().unwrap();
            uses.insert(format!("{certainty}: {}", code.unwrap().trim()));
        }
    }
    uses
}

fn marked(fixture: &str) -> BTreeSet<String> {
    let mut uses = BTreeSet::new();
    for line in fixture.lines() {
        for (mark, certainty) in MARKS {
            if line.ends_with(&format!("# {mark}")) || line.ends_with(&format!("// {mark}")) {
                uses.insert(format!("{certainty}: {}", line.trim()));
            }
        }
    }
    uses
}

#[track_caller]
fn check(fixture: &str) {
    let (expected, found) = (marked(fixture), found(&Project::new(fixture)));
    assert!(!expected.is_empty());
    let missed = Vec::from_iter(expected.difference(&found));
    let wrong = Vec::from_iter(found.difference(&expected));
    assert!(
        missed.is_empty() && wrong.is_empty(),
        "missed: {missed:#?}\nwrong: {wrong:#?}"
    );
}

macro_rules! languages {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            check(include_str!(concat!("../receivers/", stringify!($name), ".txt")));
        }
    )*};
}

languages!(
    cpp, csharp, go, java, kotlin, php, python, ruby, rust, swift, typescript
);

#[test]
fn a_keyword_that_calls_a_constructor_is_a_use_of_it() {
    let project = Project::new(
        "//- A.java\nclass Base { Base(int n) {} }\nclass Heir extends Base {\n  Heir() { super(1); }\n}\n\
         //- b.ts\nclass Root { constructor() {} }\nclass Leaf extends Root {\n  constructor() { super() }\n}\n\
         //- c.py\nclass Pool:\n    def __init__(self): ...\n    @classmethod\n    def make(cls): return cls()",
    );
    for (constructor, site) in [
        ("Base.Base", "A.java:3"),
        ("Root.constructor", "b.ts:3"),
        ("Pool.__init__", "c.py:4"),
    ] {
        let answer = project.ok(&["query", &format!("callers of {constructor}")]);
        assert_has(&answer, &[&format!("Used by (1):\n- {site}")]);
    }
}

#[test]
fn the_name_of_a_package_is_no_use_of_a_function() {
    let project = Project::new("//- main.go\npackage main\nfunc main() {}");
    assert_has(&project.ok(&["query", "callers of main"]), &["None found"]);
}

#[test]
fn a_package_and_a_name_mean_its_function_before_any_method() {
    let project = Project::new(
        "//- web/jar.py\nclass Jar:\n    def get(self): ...\n//- web/zapi.py\ndef get(): ...\n\
         //- web/use.py\nfrom .jar import Jar",
    );
    let answer = project.ok(&["query", "callers of web.get"]);
    assert!(answer.starts_with("web/zapi.py#get"), "{answer}");
}

/// The lines that use the definitions of this name, in all files.
fn lines_using(project: &Project, name: &str) -> Vec<u64> {
    let mut lines = Vec::new();
    for line in project.ok(&["debug", "callers"]).lines() {
        let function: Value = serde_json::from_str(line).unwrap();
        if function["qualified"] == name {
            let uses = function["uses"].as_array().unwrap().iter();
            lines.extend(uses.map(|site| site["line"].as_u64().unwrap()));
        }
    }
    lines
}

#[test]
fn a_label_or_a_key_is_no_use_of_a_function() {
    // Each has the label on its second line, and a real use on its third.
    for (path, name, code) in [
        (
            "a.go",
            "size",
            "package a; func size() int { return 1 }\nvar a = []S{{size: 1}, S{size: 2}}\nvar b = S{n: size}",
        ),
        (
            "a.c",
            "size",
            "int size(void) { return 1; }\nstruct s a = { .size = 1 };\nstruct s b = { .n = size };",
        ),
        (
            "a.kt",
            "size",
            "fun size() = 1\nval a = Box(size = 1)\nval b = Box(n = size())",
        ),
        (
            "a.swift",
            "size",
            "func size() -> Int { 1 }\nlet a = (size: Box(size: 1), n: 2)\nlet b = Box(n: size)",
        ),
        (
            "a.php",
            "size",
            "<?php function size() { return 1; }\nnew Box(size: 1);\nnew Box(n: size());",
        ),
        (
            "a.rs",
            "size",
            "fn size() {}\nfn a() { vec![Box { size: 1 }]; }\nfn b() { vec![Box { n: size }]; }",
        ),
        (
            "A.cs",
            "A.Size",
            "class A { int Size() => 1;\nobject B() => Go(new Box { Size = 1 }, new { Size = 1 }, Size: 2);\nobject C() => new Box { N = Size }; }",
        ),
    ] {
        let project = Project::new(&format!("//- {path}\n{code}"));
        assert_eq!(lines_using(&project, name), [3], "{path}");
    }
}

#[test]
fn the_key_of_a_map_is_a_use_of_a_constant() {
    let project =
        Project::new("//- a.go\npackage a\nconst Limit = 1\nvar names = Names{Limit: \"limit\"}");
    assert_has(&project.ok(&["query", "callers of Limit"]), &["a.go:3"]);
}

#[test]
fn a_function_that_is_named_for_other_code_to_call_is_used() {
    let project = Project::new(
        "//- post.rb
class Post < Base
  before_action :require_login, :load, only: [:show], if: :ready?
  after_commit :notify, on: :show
  skip_before_action :notify
  validates :show, presence: true, unless: [:ready?]
  rescue_from Error, with: :load
  def show
    MailJob.perform_later(1)
    Admin::SweepJob.set(wait: 1).perform_later
  end
  def load; end
  def ready?; end
  def notify; end
  def share(posts)
    send(:notify)
    posts.each(&:notify)
    Post.new.try(:load, :show)
  end
end
//- a.php
<?php
class Sorter {
  function rank() {}
  function sort($all) { usort($all, [$this, 'rank']); }
}
//- base.rb
class Base
  def require_login; end
end
//- jobs.rb
class MailJob < ApplicationJob
  def perform(id); end
end
module Admin
  class SweepJob < ApplicationJob
    def perform; end
  end
end
//- a.sh
wipe() { :; }
trap wipe EXIT
trap 'wipe all' INT
echo wipe",
    );
    for (name, lines) in [
        ("Base.require_login", &[2][..]),
        ("Post.load", &[2, 6, 17]),
        ("Post.ready?", &[2, 5]),
        ("Post.notify", &[3, 15, 16]),
        ("Sorter.rank", &[4]),
        ("Post.show", &[]),
        ("MailJob.perform", &[8]),
        ("Admin.SweepJob.perform", &[9]),
        ("wipe", &[2, 3]),
    ] {
        assert_eq!(lines_using(&project, name), lines, "{name}");
    }
}
