//! The five tools as a client sees them, and their arguments as it sends them.

use anyhow::{Result, anyhow, bail};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::ops::{Ingest, Lint, Query, ReadIndex, ReadPage, Request};

pub const INSTRUCTIONS: &str = "This project's wiki, checked against the working tree on every call. Call read_index \
                                first, and query before grep or opening files: answers are short and give current \
                                path:line. Distrust a statement marked STALE. Save what you work out with ingest, \
                                citing evidence.";

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub schema: fn() -> Map<String, Value>,
    parse: fn(Value) -> serde_json::Result<Request>,
}

fn parsed<T: DeserializeOwned>(
    arguments: Value,
    wrap: fn(T) -> Request,
) -> serde_json::Result<Request> {
    serde_json::from_value(arguments).map(wrap)
}

pub const TOOLS: [Tool; 5] = [
    Tool {
        name: "read_index",
        description: "Call first. What the project is, its commands, main files and written pages, in 400 tokens. \
                      With path, one folder.",
        schema: flat_schema::<ReadIndex>,
        parse: |it| parsed(it, Request::ReadIndex),
    },
    Tool {
        name: "read_page",
        description: "Read a wiki page, a file's outline, or a symbol's code with its callers and tests. Cheaper than \
                      opening the file. Takes any reference that an answer printed.",
        schema: flat_schema::<ReadPage>,
        parse: |it| parsed(it, Request::ReadPage),
    },
    Tool {
        name: "query",
        description: "Use before grep. Ranks code, docs and written knowledge, with path:line. Also: callers of X, \
                      what implements X, tests for X, what breaks if I change X, what changed in X; a \"quoted \
                      string\" lists every occurrence.",
        schema: flat_schema::<Query>,
        parse: |it| parsed(it, Request::Query),
    },
    Tool {
        name: "ingest",
        description: "Change the wiki. sync (default) saves it. add: a file or URL (source), or content and title. \
                      task: the next writing task; finish ends one. write, append, edit (old): save content in page. \
                      confirm: stale statements still hold. Replacing and confirming need base or task. move, merge \
                      (to), delete, fix, undo. generate: a configured model does the tasks.",
        schema: flat_schema::<Ingest>,
        parse: |it| parsed(it, Request::Ingest),
    },
    Tool {
        name: "lint",
        description: "List stale statements, broken links, duplicates and other faults of the wiki.",
        schema: flat_schema::<Lint>,
        parse: |it| parsed(it, Request::Lint),
    },
];

/// One `type` a property, and nothing else that some client rejects.
fn flat_schema<T: JsonSchema>() -> Map<String, Value> {
    let full = SchemaSettings::default()
        .with(|it| it.inline_subschemas = true)
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value();
    let is_named = |it: &&Value| !it.is_null() && *it != "null";
    let flat = |property: &Value| {
        let kind = property["type"]
            .as_array()
            .and_then(|kinds| kinds.iter().find(is_named))
            .unwrap_or(&property["type"]);
        let choices = property["enum"]
            .as_array()
            .map(|all| Value::from_iter(all.iter().filter(is_named).cloned()));
        let entries = [
            ("type", Some(kind.clone())),
            ("enum", choices),
            ("description", property.get("description").cloned()),
        ];
        Value::from_iter(
            entries
                .into_iter()
                .filter_map(|(key, value)| Some((key, value?))),
        )
    };
    let properties = Value::from_iter(
        full["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, it)| (name.clone(), flat(it))),
    );
    let entries = [
        ("type", Some("object".into())),
        ("properties", Some(properties)),
        ("required", full.get("required").cloned()),
    ];
    entries
        .into_iter()
        .filter_map(|(key, value)| Some((key.to_owned(), value?)))
        .collect()
}

/// Models send `"true"` for true and null or nothing for what they leave out; anything else that is wrong is refused.
pub fn request(name: &str, mut arguments: Map<String, Value>) -> Result<Request> {
    let names = TOOLS.map(|tool| tool.name).join(", ");
    let tool = TOOLS
        .iter()
        .find(|tool| tool.name == name)
        .ok_or_else(|| anyhow!("there is no tool `{name}`: use one of {names}"))?;
    let schema = (tool.schema)();
    // Gemini CLI adds `wait_for_previous` to every schema.
    arguments.retain(|key, value| {
        !value.is_null() && key != "wait_for_previous" && (*value != "" || key == "content")
    });
    for (key, value) in &mut arguments {
        let Some(kind) = schema["properties"][key]["type"].as_str() else {
            bail!(
                "{name} has no argument `{key}`: it takes {}",
                schema["properties"]
                    .as_object()
                    .into_iter()
                    .flatten()
                    .map(|(name, _)| name.as_str())
                    .collect::<Vec<_>>()
                    .join(", ")
            );
        };
        let (converted, wanted) = match (kind, &*value) {
            ("integer", it) => (
                it.as_u64()
                    .or_else(|| it.as_str()?.parse().ok())
                    .or_else(|| {
                        it.as_f64()
                            .filter(|it| it.fract() == 0.0 && *it >= 0.0)
                            .map(|it| it as u64)
                    })
                    .map(Value::from),
                "a whole number",
            ),
            ("boolean", it) => (
                it.as_bool()
                    .or_else(|| it.as_str()?.to_lowercase().parse().ok())
                    .map(Value::from),
                "true or false",
            ),
            (_, Value::Number(number)) if key == "cursor" || key == "base" => {
                (Some(number.to_string().into()), "")
            }
            (_, it) => (it.is_string().then(|| it.clone()), "a string"),
        };
        *value = converted
            .ok_or_else(|| anyhow!("`{key}` must be {wanted}: call {name} again with that"))?;
    }
    (tool.parse)(arguments.into())
        .map_err(|error| anyhow!("{name}: {error}. Correct that argument, and call again"))
}
