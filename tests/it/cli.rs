use std::path::Path;
use std::process::Stdio;

use crate::support::*;

#[test]
fn manners() {
    let project = Project::new(HTTP);
    let output = |arguments: &[&str]| project.command().args(arguments).output().unwrap();
    assert_has(
        &String::from_utf8_lossy(&output(&["qurey", "x"]).stderr),
        &["query"],
    );
    assert_has(
        &project.refused(&["ingest", "wirte", "x"]),
        &["Did you mean `write`"],
    );
    assert_has(
        &String::from_utf8_lossy(&output(&["completions", "bash"]).stdout),
        &["read-index"],
    );
    project.write("notes.txt", "red \u{1b}[31m text\n");
    let shown = output(&["read-page", "notes.txt", "--root", "."]);
    assert!(shown.status.success() && !shown.stdout.contains(&0x1b) && shown.stderr.is_empty());
    let mut child = project
        .command()
        .args(["read-index", "--root", "."])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let closed = child.wait_with_output().unwrap();
    assert!(closed.status.success() && closed.stderr.is_empty());
    assert_eq!(
        project
            .run_with_input(&["ingest", "write", "concepts/piped"], "From a pipe.")
            .code,
        0
    );
}

/// Each line of a `console` block that starts with `$ wikic` is run in a copy of `examples/agent`, and the lines
/// below it, but for `…`, must be in what it prints.
#[test]
fn the_commands_that_the_docs_show_print_what_they_show() {
    let top = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut count = 0;
    for file in std::fs::read_dir(top.join("docs"))
        .unwrap()
        .map(|it| it.unwrap().path())
        .chain([top.join("README.md")])
        .filter(|it| it.extension().is_some_and(|it| it == "md"))
    {
        let (project, text) = (
            crate::format::copy_of("examples/agent"),
            std::fs::read_to_string(&file).unwrap(),
        );
        for step in text
            .split("```console")
            .skip(1)
            .flat_map(|block| block.split("\n```").next().unwrap().split("\n$ ").skip(1))
        {
            let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
            let words = command.split('"').enumerate().flat_map(|(at, part)| {
                if at % 2 == 1 {
                    vec![part]
                } else {
                    part.split_whitespace().collect()
                }
            });
            match words
                .map(|it| it.replace("\\n", "\n"))
                .collect::<Vec<_>>()
                .iter()
                .map(String::as_str)
                .collect::<Vec<_>>()[..]
            {
                ["sed", "-i", script, path] => project.replace(
                    path,
                    script.split('/').nth(1).unwrap(),
                    script.split('/').nth(2).unwrap(),
                ),
                ["wikic", ref arguments @ ..] => {
                    let outcome = project.run(arguments);
                    assert!(outcome.code < 2, "{command}: {}", outcome.text);
                    assert_has(
                        &outcome.text,
                        &expected.split(['\n', '…']).collect::<Vec<_>>(),
                    );
                }
                _ => panic!("cannot run `{command}`"),
            }
            count += 1;
        }
    }
    assert!(count > 5);
}
