//! Other repositories, read beside the project.

use std::fs;

use crate::support::{Outcome, Project, assert_has, assert_lacks, tokens};

const API: &str = r#"
    //- src/auth.py
    from fastapi import FastAPI

    app = FastAPI()
    LOCKOUT_MINUTES = 15

    @app.post("/sessions")
    def login(name, password):
        """Checks the password, and locks the account after failures."""
        notes = open("src/auth.py")
        return lock_account(name, LOCKOUT_MINUTES)

    def lock_account(name, minutes):
        return name, minutes
    //- docs/on call.md
    # On call

    The pager rotates every Tuesday.
"#;
const WEB: &str = r#"
    //- src/client.ts
    export async function signIn(name: string, password: string) {
      return fetch("/sessions", { method: "POST", body: JSON.stringify({ name, password }) });
    }
    export async function signInRemotely(name: string) {
      return fetch("https://api.example.com/sessions", { method: "POST", body: name });
    }
"#;
const LOCKOUT: &str = "# Lockout\n\nAn account is locked for a quarter of an hour.[^1]\n\n[^1]: @api/src/auth.py#login\n";

struct Team {
    handbook: Project,
    api: Project,
    web: Project,
}

impl Team {
    fn new() -> Self {
        Self {
            handbook: Project::new(
                "//- raw/holidays.md\n# Holidays\n\nEveryone has thirty days of leave.\n",
            ),
            api: Project::new(API),
            web: Project::new(WEB),
        }
    }

    fn with_lockout_page() -> Self {
        let team = Self::new();
        team.ok(&["ingest", "write", "concepts/lockout", "--content", LOCKOUT]);
        team
    }

    fn run(&self, args: &[&str]) -> Outcome {
        let (api, web) = (mount("api", &self.api), mount("web", &self.web));
        self.handbook
            .run(&[&["--mount", &api, "--mount", &web], args].concat())
    }

    #[track_caller]
    fn ok(&self, args: &[&str]) -> String {
        let outcome = self.run(args);
        assert_eq!(outcome.code, 0, "{args:?}:\n{}", outcome.text);
        outcome.text
    }

    fn status(&self) -> String {
        let read = self.run(&["read-page", "concepts/lockout"]);
        read.json["citations"][0]["status"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    fn hits(&self, args: &[&str]) -> Vec<String> {
        let answer = self.run(&[&["query"], args].concat());
        let hits = answer.json["hits"].as_array().expect(&answer.text).iter();
        hits.map(|hit| hit["path"].as_str().unwrap().to_owned())
            .collect()
    }
}

fn mount(name: &str, project: &Project) -> String {
    format!("{name}={}", project.root().display())
}

#[test]
fn one_query_finds_each_thing_where_it_lives() {
    let team = Team::new();
    assert_eq!(team.hits(&["days of leave"])[0], "raw/holidays.md");
    assert_eq!(team.hits(&["lock_account"])[0], "@api/src/auth.py");
    assert_eq!(team.hits(&["pager rotates"])[0], "@api/docs/on call.md");
    assert_has(
        &team.ok(&["query", "pager rotates"]),
        &["@api/docs/on call.md:"],
    );

    let both = team.hits(&["password"]);
    assert!(
        both.contains(&"@api/src/auth.py".into()) && both.contains(&"@web/src/client.ts".into()),
        "{both:?}"
    );
    assert_eq!(
        team.hits(&["password", "--path", "@web"]),
        ["@web/src/client.ts"]
    );
    assert_eq!(team.hits(&["password", "--limit", "1"]).len(), 1);
    assert_has(
        &team.ok(&["query", "zeppelin mooring"]),
        &["Also searched", "@web"],
    );
}

#[test]
fn what_an_answer_prints_can_be_read_and_code_keeps_its_spelling() {
    let team = Team::new();
    let text = team.ok(&["read-page", "@api/src/auth.py#login"]);
    assert_has(
        &text,
        &[
            "# @api/src/auth.py#login",
            "open(\"src/auth.py\")",
            "lock_account @api/src/auth.py:12",
        ],
    );
    assert_has(
        &team.ok(&["read-page", "lock_account", "@web/src/client.ts:1-3"]),
        &["def lock_account", "signIn"],
    );
    assert_has(&team.ok(&["read-index"]), &["@api, @web"]);
    assert_has(
        &team.ok(&["read-index", "@api"]),
        &["auth.py", "put @api/ before"],
    );
    assert_has(
        &team.run(&["read-page", "@api/src/nope.py"]).text,
        &["in @api"],
    );
    assert_eq!(team.run(&["read-page", "@api/../cache"]).code, 2);
}

#[test]
fn answers_stay_within_their_budget() {
    let team = Team::new();
    for budget in [50, 80, 150, 400, 700] {
        for args in [
            ["query", "password name"],
            ["read-page", "@api/src/auth.py"],
            ["read-index", "@api"],
        ] {
            let text = team.ok(&[&args[..], &["--budget", &budget.to_string()]].concat());
            assert!(tokens(&text) * 100 <= budget * 115, "{budget}:\n{text}");
        }
    }
}

#[test]
fn a_citation_goes_stale_with_its_mount_and_is_unchecked_without_it() {
    let team = Team::with_lockout_page();
    assert_eq!(team.status(), "fresh");
    assert_eq!(team.handbook.statuses("concepts/lockout"), ["unchecked"]);
    assert_has(
        &team.handbook.ok(&["read-page", "concepts/lockout"]),
        &["@api is not mounted"],
    );
    let saved = team.handbook.read("wiki/concepts/lockout.md");
    team.handbook.ok(&["ingest", "sync"]);
    team.handbook.ok(&["lint"]);
    assert_eq!(team.handbook.read("wiki/concepts/lockout.md"), saved);

    team.api.replace("src/auth.py", "= 15", "= 60");
    assert_eq!(team.status(), "changed");
    assert_has(
        &team.ok(&["query", "how long is an account locked"]),
        &["STALE: in @api, LOCKOUT_MINUTES"],
    );
    assert_eq!(team.run(&["lint"]).code, 1);

    let read = team.run(&["read-page", "concepts/lockout"]);
    team.ok(&[
        "ingest",
        "confirm",
        "concepts/lockout",
        "--base",
        read.json["revision"].as_str().unwrap(),
    ]);
    assert_eq!(team.status(), "fresh");
    fs::remove_file(team.api.path("src/auth.py")).unwrap();
    assert_eq!(team.status(), "missing");
}

#[test]
fn a_mount_may_cite_the_project_itself() {
    let team = Team::with_lockout_page();
    let (handbook, api) = (mount("handbook", &team.handbook), mount("api", &team.api));
    let ask = || {
        team.api.ok(&[
            "--mount",
            &handbook,
            "--mount",
            &api,
            "query",
            "quarter of an hour",
        ])
    };
    assert_has(&ask(), &["@handbook/concepts/lockout"]);
    assert_lacks(&ask(), &["STALE", "unchecked"]);
    team.api.replace("src/auth.py", "= 15", "= 60");
    assert_has(&ask(), &["STALE"]);
}

#[test]
fn a_remembered_fact_may_cite_a_mount() {
    let team = Team::new();
    let fact = "A lockout lasts a quarter of an hour.";
    team.ok(&[
        "ingest",
        "remember",
        "--content",
        fact,
        "--cite",
        "@api/src/auth.py#login",
        "--page",
        "concepts/lockout",
    ]);
    assert_eq!(team.status(), "fresh");
}

#[test]
fn sync_does_not_vouch_for_a_typed_citation_of_a_mount() {
    let team = Team::new();
    team.ok(&["ingest", "sync"]);
    team.handbook.write("wiki/concepts/lockout.md", LOCKOUT);
    team.ok(&["ingest", "sync"]);
    assert_eq!(team.status(), "unchecked");
}

#[test]
fn a_folder_whose_name_starts_with_an_at_sign_is_no_mount() {
    let project = Project::new("//- @app/a.py\ndef f():\n    return 1\n");
    project.save("concepts/f", "It returns one.[^1]\n\n[^1]: @app/a.py#f\n");
    fs::remove_file(project.path("@app/a.py")).unwrap();
    assert_eq!(project.statuses("concepts/f"), ["missing"]);
}

#[test]
fn a_request_is_tied_to_its_route_in_another_mount() {
    let team = Team::new();
    let sure =
        "@web/src/client.ts:2 signIn requests POST /sessions, served by login at @api/src/auth.py:";
    for args in [
        ["read-page", "@web/src/client.ts#signIn"],
        ["read-page", "@api/src/auth.py#login"],
        ["query", "who calls login"],
    ] {
        assert_has(&team.ok(&args), &[sure]);
    }
    assert_has(
        &team.ok(&["read-page", "signInRemotely"]),
        &["possibly POST /sessions"],
    );
    assert_lacks(
        &team.ok(&["read-page", "lock_account"]),
        &["Between repositories"],
    );
}

#[test]
fn each_part_says_whose_it_is_and_a_sure_one_needs_no_guesses() {
    let team = Team::new();
    assert_has(
        &team.ok(&["query", "password"]),
        &["## In @api\n", "## In @web\n"],
    );
    let callers = team.ok(&["query", "who calls login"]);
    assert!(callers.starts_with("@api/src/auth.py#login"), "{callers}");
}

#[test]
fn a_forgotten_or_mistyped_mount_is_named_as_the_cause() {
    let team = Team::new();
    let cite = [
        "ingest",
        "remember",
        "A fact.",
        "--cite",
        "@api/src/auth.py#login",
    ];
    for args in [&["read-page", "@api/src/auth.py"][..], &cite] {
        assert_has(&team.handbook.refused(args), &["--mount api=DIR"]);
    }
    assert_has(
        &team.run(&["query", "login", "--path", "@apii"]).text,
        &["the mounts are @api, @web"],
    );
    assert_has(
        &team.run(&["read-page", "web/nothing.ts"]).text,
        &["Did you mean @web/"],
    );
}

#[test]
fn a_mount_is_never_written() {
    let team = Team::with_lockout_page();
    let refused = team.run(&["ingest", "write", "@api/concepts/x", "--content", "Text."]);
    assert_eq!(refused.code, 2);
    assert_has(&refused.text, &["read-only"]);
    assert_eq!(team.api.files().len(), 2);
    assert!(!team.api.path("wiki").exists());
}

#[test]
fn only_the_user_adds_mounts() {
    let team = Team::new();
    let project = &team.handbook;
    let read = |variable: &str| {
        let mut command = project.command();
        command.env("WIKIC_MOUNTS", variable);
        command.env("XDG_CONFIG_HOME", project.outside().join("config"));
        Outcome::of(command.args(["--json", "--root", ".", "read-index"]), "")
    };
    let listed = format!("{},{}", mount("api", &team.api), mount("web", &team.web));
    assert_has(&read(&listed).text, &["@api, @web"]);
    assert_has(&read("gone=nowhere").text, &["@gone is not mounted"]);
    assert_has(&read("api").text, &["WIKIC_MOUNTS", "NAME=DIR"]);
    assert_has(
        &project.refused(&["--mount", "api=nowhere", "read-index"]),
        &["not a folder"],
    );
    assert_has(
        &project.refused(&["--mount", "a/b=.", "read-index"]),
        &["cannot name a mount"],
    );

    let settings = format!("[mounts]\napi = '{}'\n", team.api.root().display());
    if cfg!(target_os = "linux") {
        project.write("../config/wikic/config.toml", &settings);
        assert_has(&read("").text, &["@api"]);
    }
    project.write("wikic.toml", settings);
    assert_has(&project.refused(&["read-index"]), &["mounts"]);
}

#[test]
fn a_wiki_below_the_root_keeps_its_marks() {
    let project =
        Project::new("//- api/src/auth.py\nMINUTES = 15\n\ndef login():\n    return MINUTES\n");
    let page = "# Lockout\n\nAn account is locked for a quarter of an hour.[^1]\n\n[^1]: src/auth.py#login\n";
    let mut write = project.command();
    write.args([
        "--json",
        "--root",
        "api",
        "ingest",
        "write",
        "concepts/lockout",
    ]);
    assert_eq!(Outcome::of(&mut write, page).code, 0);

    let reads = [
        ["query", "quarter of an hour"],
        ["read-page", "api/wiki/concepts/lockout.md"],
    ];
    for args in reads {
        assert_lacks(&project.ok(&args), &["STALE"]);
    }
    project.replace("api/src/auth.py", "15", "60");
    for args in reads {
        assert_has(&project.ok(&args), &["STALE: MINUTES changed"]);
    }
}

#[test]
fn an_answer_from_a_mount_says_which_others_were_not_searched() {
    let team = Team::new();
    team.api
        .write("src/sea.py", "def dive_deeply():\n    pass\n");
    let mut command = team.handbook.command();
    let listed = format!("{},gone=nowhere", mount("api", &team.api));
    command.env("WIKIC_MOUNTS", listed);
    command.args(["--json", "--root", ".", "query", "dive_deeply"]);
    let answer = Outcome::of(&mut command, "").text;
    assert_has(&answer, &["@api/src/sea.py"]);
    assert_eq!(answer.matches("@gone is not mounted").count(), 1);
}

#[test]
fn the_code_blocks_of_a_mounted_page_keep_their_paths() {
    let team = Team::new();
    let blocks = [
        "~~~\ncat src/auth.py\n~~~",
        "````\n```\nwc src/auth.py\n```\n````",
    ];
    let page = format!(
        "# Usage\n\n{}\n\nSee src/auth.py too.\n",
        blocks.join("\n\n")
    );
    team.api.write("wiki/concepts/usage.md", page);
    let text = team.ok(&["read-page", "@api/concepts/usage"]);
    assert_has(&text, &[blocks[0], blocks[1], "See @api/src/auth.py too."]);
}
