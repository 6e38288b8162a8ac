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
        ("token", output::<super::token::Holders>()),
        ("doctor", output::<crate::install::doctor::Checks>()),
        ("error", output::<super::output::Refusal>()),
    ];
    for (name, schema) in outputs {
        assert_schema_current(&format!("{name}.output"), schema);
    }
    for tool in &TOOLS {
        assert_schema_current(&format!("{}.input", tool.name), (tool.schema)().into());
    }
    assert_schema_current("settings", schema_for!(Settings).to_value());
}

fn assert_schema_current(name: &str, schema: Value) {
    assert_current(&format!("schemas/{name}.json"), &format!("{schema:#}\n"));
}

#[test]
fn the_reference_is_current() {
    let sections = [
        "# Reference\n\nGenerated from the program by `WIKIC_UPDATE=1 cargo test`. \
         [`schemas/`](../schemas) describes the tools' arguments and the `--json` output.\n"
            .to_owned(),
        settings_section(),
        rules_section(),
        command_line_section(),
    ];
    assert_current("docs/reference.md", &sections.join("\n"));
}

fn settings_section() -> String {
    let schema = SchemaSettings::default()
        .with(|settings| settings.inline_subschemas = true)
        .into_generator()
        .into_root_schema_for::<Settings>()
        .to_value();
    format!(
        "## Settings\n\n`wikic.toml`, in the root, is optional. An unknown key is an error.\n\n\
         | Key | Meaning |\n|---|---|\n{}",
        setting_rows("", &schema)
    )
}

fn setting_rows(prefix: &str, schema: &Value) -> String {
    let mut rows = String::new();
    for (name, property) in schema["properties"].as_object().unwrap() {
        if property.get("properties").is_some() {
            rows += &setting_rows(&format!("{name}."), property);
        } else {
            let meaning = property["description"].as_str().unwrap();
            rows += &format!("| `{prefix}{name}` | {meaning} |\n");
        }
    }
    rows
}

fn rules_section() -> String {
    let mut section = "## Lint rules\n\n\
        In a wiki that wikic did not start, all findings of a convention are one line.\n\n\
        | Rule | Severity | Convention | Meaning |\n|---|---|---|---|\n"
        .to_owned();
    for rule in RULES.iter() {
        let severity = format!("{:?}", rule.severity).to_lowercase();
        let convention = if rule.is_convention { "yes" } else { "" };
        section += &format!(
            "| `{}` | {severity} | {convention} | {} |\n",
            rule.name, rule.explanation
        );
    }
    section
}

fn command_line_section() -> String {
    let cli = Cli::command();
    let mut section = format!(
        "## Command line\n\nThe exit code is 0; 1 when lint finds errors or some sources failed; \
         2 when the call is refused. These go with any verb:\n{}",
        argument_table(&cli)
    );
    for verb in cli.get_subcommands().filter(|verb| !verb.is_hide_set()) {
        section += &format!(
            "\n### wikic {}\n\n{}.\n{}",
            verb.get_name(),
            verb.get_about().unwrap(),
            argument_table(verb)
        );
    }
    section
}

fn argument_table(command: &clap::Command) -> String {
    let mut rows = String::new();
    for argument in command.get_arguments() {
        if argument.is_hide_set() {
            continue;
        }
        let name = match argument.get_long() {
            Some(flag) => format!("--{flag}"),
            None => argument.get_id().as_str().to_uppercase(),
        };
        let help = argument.get_help().map(ToString::to_string);
        rows += &format!("| `{name}` | {} |\n", help.unwrap_or_default());
    }
    if rows.is_empty() {
        return rows;
    }
    format!("\n| Argument | Meaning |\n|---|---|\n{rows}")
}
