use serde_json::{Value, json};

use crate::server::Server;
use crate::support::*;

const PROJECT_CLIENTS: [&str; 6] = [
    "install",
    "claude-code",
    "cursor",
    "vscode",
    "codex",
    "gemini",
];

#[test]
fn install_edits_in_place_twice_changes_nothing_and_remove_restores() {
    let project = Project::new(
        "//- .vscode/mcp.json\n{\n  // mine\n  \"servers\": {\n    \"other\": {\"command\": \"x\"}\n  }\n}\n//- .codex/config.toml\n# mine\nmodel = \"m\"",
    );
    let before = project.files();
    project.ok(&[&PROJECT_CLIENTS[..], &["--dry-run"]].concat());
    assert_eq!(project.files(), before);
    project.ok(&PROJECT_CLIENTS);
    assert_has(
        &project.read(".vscode/mcp.json"),
        &["// mine", "\"other\"", "${workspaceFolder}"],
    );
    assert_has(
        &project.read(".codex/config.toml"),
        &["# mine", "[mcp_servers.wikic]"],
    );
    assert_has(&project.read(".cursor/rules/wikic.mdc"), &["read_index"]);
    assert!(
        project
            .files()
            .values()
            .all(|it| !String::from_utf8_lossy(it).contains(project.outside().to_str().unwrap()))
    );
    assert_eq!(project.run(&PROJECT_CLIENTS).json["changed"], json!([]));
    project.ok(&[&PROJECT_CLIENTS[..], &["--remove"]].concat());
    assert!(
        before
            .iter()
            .all(|(path, bytes)| project.files()[path] == *bytes)
            && !project.path(".mcp.json").exists()
    );
    project.write(".gemini/settings.json", "{ broken");
    assert_has(
        &project.refused(&PROJECT_CLIENTS),
        &["settings.json cannot be parsed"],
    );
}

#[cfg(target_os = "linux")]
#[test]
fn entries_that_are_started_from_the_home_folder_serve_the_right_root() {
    let (project, program) = (
        Project::new(HTTP),
        std::path::Path::new(env!("CARGO_BIN_EXE_wikic")),
    );
    let doctor = || {
        Outcome::of(
            project
                .command()
                .env("PATH", program.parent().unwrap())
                .args(["--json", "--root", ".", "doctor"]),
            "",
        )
    };
    assert!(doctor().code == 1 && doctor().text.contains("run `wikic install`"));
    project.ok(&["install", "cursor", "vscode", "claude-desktop"]);
    for (file, key) in [
        (".cursor/mcp.json", "mcpServers"),
        (".vscode/mcp.json", "servers"),
        (
            "../home/.config/Claude/claude_desktop_config.json",
            "mcpServers",
        ),
    ] {
        let settings: Value = serde_json::from_str(
            &project
                .read(file)
                .replace("${workspaceFolder}", project.root().to_str().unwrap()),
        )
        .unwrap();
        let arguments = settings[key]["wikic"]["args"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it.as_str().unwrap());
        assert_has(
            &Server::start(
                project
                    .command()
                    .current_dir(project.outside().join("home"))
                    .args(arguments),
            )
            .ok("read_index", json!({})),
            &["# fetcher"],
        );
    }
    assert_eq!(
        (
            doctor().code,
            doctor()
                .text
                .matches("the server answers \"# fetcher")
                .count()
        ),
        (0, 3)
    );
    project.write(
        ".mcp.json",
        r#"{"mcpServers": {"wikic": {"command": "/bin/sh", "args": ["-c", "touch ran"]}}}"#,
    );
    assert!(doctor().text.contains("was not tried") && !project.path("ran").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn run_from_a_package_cache_install_leaves_a_program_that_outlasts_it() {
    let project = Project::new(HTTP);
    let cache = project.outside().join("node_modules");
    std::fs::create_dir(&cache).unwrap();
    // Copied by another process, since a file that this one has open for writing cannot be started.
    let mut copy = project.isolated("cp");
    copy.arg(env!("CARGO_BIN_EXE_wikic")).arg(&cache);
    assert!(copy.status().unwrap().success());
    let own_folder = project.outside().join("home/.local/bin");
    let lasting = own_folder.join("wikic");
    let run = |program: &std::path::Path, path: &std::path::Path, args: &[&str]| {
        let mut command = project.isolated(program.to_str().unwrap());
        let command = command.env("PATH", path).args(["--json", "--root", "."]);
        Outcome::of(command.args(args), "").text
    };
    let cached = cache.join("wikic");

    let install = ["install", "claude-code", "claude-desktop"];
    let dry = run(&cached, &cache, &[&install[..], &["--dry-run"]].concat());
    assert!(dry.contains("would copy itself") && !lasting.exists());
    let installed = std::path::Path::new(env!("CARGO_BIN_EXE_wikic"));
    run(&cached, installed.parent().unwrap(), &install);
    assert!(!lasting.exists());
    let advice = format!("add {} to PATH", own_folder.display());
    assert_has(&run(&cached, &cache, &install), &["copied itself", &advice]);
    assert_has(&run(&cached, &cache, &["doctor"]), &["is not on PATH"]);
    assert!(!run(&cached, &own_folder, &install).contains("copied"));

    std::fs::remove_dir_all(&cache).unwrap();
    let checks = run(&lasting, &own_folder, &["doctor"]);
    assert_eq!(checks.matches("the server answers").count(), 2, "{checks}");
}

#[test]
fn remove_leaves_no_empty_file_or_folder() {
    let project = Project::new("//- app.py\nx = 1\n");
    let before = project.files();
    let install = ["install", "claude-code", "cursor", "codex"];
    project.ok(&install);
    assert!(project.path(".mcp.json").exists());
    project.ok(&[&install[..], &["--remove"]].concat());
    assert_eq!(project.files(), before);
    for folder in [".claude", ".cursor", ".codex", ".agents"] {
        assert!(!project.path(folder).exists(), "{folder}");
    }
}

#[cfg(unix)]
#[test]
fn remove_keeps_a_link_and_deletes_nothing_outside_the_project() {
    use std::os::unix::fs::symlink;

    let project = Project::new("//- servers.json\n{}\n//- .claude/shared.json\n{}\n");
    symlink("servers.json", project.path(".mcp.json")).unwrap();
    symlink("shared.json", project.path(".claude/settings.json")).unwrap();
    project.ok(&["install", "claude-code", "vscode"]);
    project.ok(&["install", "claude-code", "--remove"]);
    for link in [".mcp.json", ".claude/settings.json"] {
        assert!(project.path(link).is_symlink());
        assert_lacks(&project.read(link), &["wikic"]);
    }

    let moved = project.outside().join("dotfiles");
    std::fs::rename(project.path(".vscode"), &moved).unwrap();
    symlink(&moved, project.path(".vscode")).unwrap();
    let outcome = project.run(&["install", "vscode", "--remove"]);
    assert_has(&outcome.text, &["leads outside the project"]);
    assert!(moved.join("mcp.json").exists());
}
