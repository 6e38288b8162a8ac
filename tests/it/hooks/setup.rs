//! What `install` writes beside the server, the plugin, and `doctor`'s view of them.

use serde_json::{Value, json};

use crate::support::*;

const INSTALL: [&str; 6] = [
    "install",
    "claude-code",
    "cursor",
    "vscode",
    "codex",
    "gemini",
];

const OWN_SETTINGS: &str = r#"
    //- .claude/settings.json
    {
      // mine
      "permissions": {
        "allow": [
          "Bash(ls)"
        ]
      },
      "hooks": {
        "Stop": [
          { "hooks": [{ "type": "command", "command": "say done" }] }
        ]
      }
    }
    //- .gemini/settings.json
    {
      "context": { "fileName": "AGENTS.md" },
      "theme": "dark"
    }
    //- .cursor/hooks.json
    {
      "version": 1,
      "hooks": {
        "stop": [{ "command": "./audit.sh" }]
      }
    }
"#;

fn settings(project: &Project, path: &str) -> Value {
    serde_json::from_str(&project.read(path)).unwrap()
}

fn doctor(project: &Project, variables: &[(&str, &str)]) -> Outcome {
    let folder = std::path::Path::new(env!("CARGO_BIN_EXE_wikic"))
        .parent()
        .unwrap();
    let mut command = project.command();
    command
        .env("PATH", folder)
        .env("WIKIC_PATIENCE_MS", "600000");
    Outcome::of(
        command
            .envs(variables.iter().copied())
            .args(["--json", "doctor"]),
        "",
    )
}

#[test]
fn removal_leaves_the_users_own_settings_as_they_were() {
    let project = Project::new(OWN_SETTINGS);
    let before = project.files();
    assert_has(
        &project.ok(&INSTALL),
        &[
            ".claude/settings.json: hooks for SessionStart",
            "no prompt for read_index, read_page, query, lint",
        ],
    );
    let claude = project.read(".claude/settings.json");
    assert_has(
        &claude,
        &[
            "// mine",
            "say done",
            "mcp__wikic__query",
            "wikic hook claude-code",
        ],
    );
    assert_lacks(&claude, &["ingest"]);
    assert_eq!(project.run(&INSTALL).json["changed"], json!([]));

    project.ok(&[&INSTALL[..], &["--remove"]].concat());
    for path in [".claude/settings.json", ".gemini/settings.json"] {
        assert_eq!(project.read(path).as_bytes(), before[path]);
    }
    let cursor: Value = serde_json::from_slice(&before[".cursor/hooks.json"]).unwrap();
    assert_eq!(settings(&project, ".cursor/hooks.json"), cursor);
    assert!(
        !project.path(".codex/hooks.json").exists()
            && !project.path(".github/hooks/wikic.json").exists()
    );
}

#[test]
fn each_client_gets_its_documented_shape_and_the_plugin_has_the_same_hooks() {
    let project = Project::new(HTTP);
    project.ok(&INSTALL);
    let cursor = settings(&project, ".cursor/hooks.json");
    assert_eq!(cursor["version"], 1);
    assert_eq!(
        cursor["hooks"]["stop"],
        json!([{"command": "wikic hook cursor", "timeout": 10}])
    );
    assert_eq!(
        settings(&project, ".github/hooks/wikic.json")["hooks"]["PostToolUse"],
        json!([{"type": "command", "command": "wikic hook vscode", "timeout": 10}])
    );
    let gemini = settings(&project, ".gemini/settings.json");
    assert_eq!(
        gemini["hooks"]["BeforeAgent"][0]["hooks"][0]["timeout"],
        10_000
    );
    assert_eq!(
        gemini["context"]["fileName"],
        json!(["GEMINI.md", "AGENTS.md"])
    );

    let plugin: Value =
        serde_json::from_str(include_str!("../../../plugin/hooks/hooks.json")).unwrap();
    assert_eq!(
        plugin["hooks"],
        settings(&project, ".claude/settings.json")["hooks"]
    );
    let plugin: Value = serde_json::from_str(include_str!("../../../plugin/.mcp.json")).unwrap();
    assert_eq!(plugin, settings(&project, ".mcp.json"));

    project.ok(&["install", "claude-code", "cursor", "--no-hooks"]);
    assert!(settings(&project, ".claude/settings.json")["hooks"].is_null());
    assert!(!project.path(".cursor/hooks.json").exists());
}

#[test]
fn a_wikis_name_stays_text_in_a_hooks_command() {
    let project = Project::new(HTTP);
    assert_has(
        &project.refused(&["--wiki", "$(x)", "install", "codex"]),
        &["wikic.toml"],
    );
    project.ok(&["install", "codex"]);
    project.ok(&["--wiki", "my notes", "install", "codex"]);
    let stop = &settings(&project, ".codex/hooks.json")["hooks"]["Stop"];
    assert_eq!(stop.as_array().unwrap().len(), 1);
    assert_eq!(
        stop[0]["hooks"][0]["command"],
        "wikic hook codex --wiki \"my notes\""
    );
}

#[cfg(unix)]
#[test]
fn doctor_fires_each_hook_and_sees_a_variable_that_would_be_lost() {
    let project = super::cited();
    project.ok(&["init"]);
    project.ok(&INSTALL);
    let outcome = doctor(&project, &[]);
    assert_eq!(outcome.code, 0, "{}", outcome.text);
    assert_has(
        &outcome.text,
        &[
            "claude-code hooks: SessionStart answers, SubagentStart answers, UserPromptSubmit answers, PreToolUse runs, PostToolUse answers, PostToolUseFailure answers, Stop runs",
            "cursor hooks: sessionStart answers",
            "gemini hooks: SessionStart answers",
        ],
    );

    project.replace(".codex/config.toml", "\"ANTHROPIC_BASE_URL\"", "\"MINE\"");
    project.replace(
        ".codex/hooks.json",
        "wikic hook codex",
        "wikic hook codex; touch ran",
    );
    project.replace(
        ".cursor/hooks.json",
        "wikic hook cursor",
        "wikic hook cusror",
    );
    let gateway = [("ANTHROPIC_BASE_URL", "http://127.0.0.1")];
    assert_has(
        &doctor(&project, &gateway).text,
        &[
            "would keep ANTHROPIC_BASE_URL from the server",
            "`cusror` is no client",
        ],
    );
    assert!(!project.path("ran").exists());
    project.ok(&INSTALL);
    assert_eq!(doctor(&project, &gateway).code, 0);
    assert_has(&project.read(".codex/config.toml"), &["\"MINE\""]);
}

#[test]
fn instructions_that_import_the_others_do_not_get_the_pointer_again() {
    let project = Project::new(HTTP);
    project.write("AGENTS.md", "Be brief.\n");
    project.write("CLAUDE.md", "Never write `@AGENTS.md`.\n");
    project.ok(&["init"]);
    assert_has(&project.read("CLAUDE.md"), &["wikic:start"]);

    project.replace("CLAUDE.md", "Never write `@AGENTS.md`.", "@AGENTS.md");
    project.ok(&["init"]);
    assert_eq!(project.read("CLAUDE.md"), "@AGENTS.md\n");
    assert_has(
        &doctor(&project, &[]).text,
        &["ok    pointer: in AGENTS.md"],
    );
}

#[test]
fn codex_passes_on_every_variable_of_ours_that_the_server_reads() {
    let not_for_the_server = [
        "WIKIC_DISABLE_HOOKS",
        "WIKIC_MASKED_",
        "WIKIC_SNAPSHOT",
        "WIKIC_TOKEN",
        "WIKIC_TOKENS",
        "WIKIC_UPDATE",
        "WIKIC_WEIGHTS",
    ];
    let project = Project::new(HTTP);
    project.ok(&["install", "codex"]);
    let settings = project.read(".codex/config.toml");
    let variable = regex::Regex::new(r#""(WIKIC_\w+)""#).unwrap();
    for entry in ignore::Walk::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src")) {
        let text = std::fs::read_to_string(entry.unwrap().path()).unwrap_or_default();
        for (_, [name]) in variable.captures_iter(&text).map(|found| found.extract()) {
            assert!(
                settings.contains(name) || not_for_the_server.contains(&name),
                "add {name} to src/install/variables.rs"
            );
        }
    }
}

#[test]
fn removal_keeps_what_only_looks_like_ours() {
    let project = Project::new(
        r#"
        //- .gemini/settings.json
        {"context": {"fileName": ["GEMINI.md", "AGENTS.md"]}}
        //- .cursor/hooks.json
        {"version": 1, "hooks": {"stop": [{"command": "wikic hook cursor && ./notify.sh"}]}}
        "#,
    );
    project.ok(&INSTALL);
    project.ok(&[&INSTALL[..], &["--remove"]].concat());
    assert_has(&project.read(".gemini/settings.json"), &["AGENTS.md"]);
    assert_has(&project.read(".cursor/hooks.json"), &["./notify.sh"]);
}
