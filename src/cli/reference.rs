//! Keeps `schemas/` and `docs/reference.md` equal to the types and the help. `WIKIC_UPDATE=1 cargo test` rewrites them.

use std::path::Path;

use clap::CommandFactory;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, schema_for};
use serde_json::Value;

use super::Cli;
use crate::lint::RULES;
use crate::mcp::tools::TOOLS;
use crate::model::settings::Settings;
use crate::ops::{Answer, IngestDetails, LintDetails, NoDetails, PageDetails, QueryDetails};

fn assert_current(path: &str, text: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if std::env::var_os("WIKIC_UPDATE").is_some() {
        std::fs::write(&file, text).unwrap();
    }
    assert!(
        std::fs::read_to_string(file).is_ok_and(|saved| saved == text),
        "{path} is out of date: run WIKIC_UPDATE=1 cargo test"
    );
}

fn output<T: JsonSchema>() -> Value {
    SchemaSettings::default()
        .for_serialize()
        .into_generator()
        .into_root_schema_for::<Answer<T>>()
        .to_value()
}

#[test]
fn the_schemas_are_current() {
    let outputs = [
        ("read_index", output::<NoDetails>()),
        ("read_page", output::<PageDetails>()),
        ("query", output::<QueryDetails>()),
        ("ingest", output::<IngestDetails>()),
        ("lint", output::<LintDetails>()),
        ("ask", output::<crate::generate::ask::Asked>()),
        ("eval", output::<crate::eval::Scores>()),
        ("install", output::<super::install::Installed>()),
        ("doctor", output::<crate::install::doctor::Checks>()),
        ("error", output::<super::output::Refusal>()),
    ];
    let inputs = TOOLS
        .iter()
        .map(|tool| (format!("{}.input", tool.name), Value::from((tool.schema)())));
    let all = outputs
        .into_iter()
        .map(|(name, schema)| (format!("{name}.output"), schema))
        .chain(inputs)
        .chain([("settings".to_owned(), schema_for!(Settings).to_value())]);
    all.for_each(|(name, schema)| {
        assert_current(&format!("schemas/{name}.json"), &format!("{schema:#}\n"))
    });
}

fn setting_rows(prefix: &str, schema: &Value) -> String {
    let row = |(name, it): (&String, &Value)| match it.get("properties") {
        Some(_) => setting_rows(&format!("{name}."), it),
        None => format!(
            "| `{prefix}{name}` | {} |\n",
            it["description"].as_str().unwrap()
        ),
    };
    schema["properties"]
        .as_object()
        .unwrap()
        .iter()
        .map(row)
        .collect()
}

#[test]
fn the_reference_is_current() {
    let settings = SchemaSettings::default()
        .with(|it| it.inline_subschemas = true)
        .into_generator()
        .into_root_schema_for::<Settings>()
        .to_value();
    let rules: String = RULES
        .iter()
        .map(|it| {
            format!(
                "| `{}` | {} | {} | {} |\n",
                it.name,
                format!("{:?}", it.severity).to_lowercase(),
                if it.is_convention { "yes" } else { "" },
                it.explanation
            )
        })
        .collect();
    let flags = |command: &clap::Command| {
        let row = |it: &clap::Arg| {
            format!(
                "| `{}` | {} |\n",
                it.get_long()
                    .map_or(it.get_id().as_str().to_uppercase(), |name| format!(
                        "--{name}"
                    )),
                it.get_help().map(ToString::to_string).unwrap_or_default()
            )
        };
        let rows: String = command
            .get_arguments()
            .filter(|it| !it.is_hide_set())
            .map(row)
            .collect();
        if rows.is_empty() {
            rows
        } else {
            format!("\n| Argument | Meaning |\n|---|---|\n{rows}")
        }
    };
    let cli = Cli::command();
    let verbs: String = cli
        .get_subcommands()
        .map(|it| {
            format!(
                "\n### wikic {}\n\n{}.\n{}",
                it.get_name(),
                it.get_about().unwrap(),
                flags(it)
            )
        })
        .collect();
    let text = format!(
        "# Reference\n\nGenerated from the program by `WIKIC_UPDATE=1 cargo test`. [`schemas/`](../schemas) describes the tools' arguments and the `--json` output.\n\n\
         ## Settings\n\n`wikic.toml`, in the root, is optional. An unknown key is an error.\n\n| Key | Meaning |\n|---|---|\n{}\n\
         ## Lint rules\n\nIn a wiki that wikic did not start, all findings of a convention are one line.\n\n| Rule | Severity | Convention | Meaning |\n|---|---|---|---|\n{rules}\n\
         ## Command line\n\nThe exit code is 0; 1 when lint finds errors or some sources failed; 2 when the call is refused. These go with any verb:\n{}{verbs}",
        setting_rows("", &settings),
        flags(&cli)
    );
    assert_current("docs/reference.md", &text);
}
