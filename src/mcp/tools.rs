//! The five tools as a client sees them, and their arguments as it sends them.

use anyhow::{Context, Result, anyhow, bail, ensure};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::ops::{Ingest, Lint, Query, ReadIndex, ReadPage, Request};

pub const INSTRUCTIONS: &str = "This project's wiki and code, checked against the working tree on every call. Call \
                                read_index once, then put whole questions to query, before any grep or opening \
                                of files: it answers with the code itself, so one call is usually enough. \
                                Distrust a statement marked STALE. When you find out what the code does not say at \
                                a glance, save it: ingest, action remember.";

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub schema: fn() -> Map<String, Value>,
    parse: fn(Value) -> serde_json::Result<Request>,
}

fn parse_as<T: DeserializeOwned>(
    arguments: Value,
    wrap: fn(T) -> Request,
) -> serde_json::Result<Request> {
    serde_json::from_value(arguments).map(wrap)
}

pub const TOOLS: [Tool; 5] = [
    Tool {
        name: "read_index",
        description: "Call once, first. What the project is, its commands, main files and written pages, in 400 tokens. \
                      With path, one folder.",
        schema: flat_schema::<ReadIndex>,
        parse: |arguments| parse_as(arguments, Request::ReadIndex),
    },
    Tool {
        name: "read_page",
        description: "Read wiki pages, or code with line numbers, callers and tests (an outline if too long). Takes \
                      any references that an answer printed; ask for all at once.",
        schema: flat_schema::<ReadPage>,
        parse: |arguments| parse_as(arguments, Request::ReadPage),
    },
    Tool {
        name: "query",
        description: "Use before grep. Ask the whole question; in also, add other wordings and identifiers that you \
                      guess. Returns the current code that answers, with line numbers, callers, docs and written \
                      knowledge: no need to open those files. Also: \"my changes\" (their users, tests and stale \
                      docs), callers of X, what implements X, tests for X, what breaks if I change X, what \
                      changed in X; a \"quoted string\" lists every occurrence.",
        schema: flat_schema::<Query>,
        parse: |arguments| parse_as(arguments, Request::Query),
    },
    Tool {
        name: "ingest",
        description: "remember: save one hard-won fact (content) with its evidence (cite); no read first. add: a \
                      document (source, or content and title). write, append, edit (old): change a page; replacing \
                      needs base. supersede (old): make it history. batch: several as one. sync (default) saves the wiki. task: what to write next, and how.",
        schema: flat_schema::<Ingest>,
        parse: |arguments| parse_as(arguments, Request::Ingest),
    },
    Tool {
        name: "lint",
        description: "List stale statements, broken links, duplicates and other faults of the wiki.",
        schema: flat_schema::<Lint>,
        parse: |arguments| parse_as(arguments, Request::Lint),
    },
];

/// One `type` a property, and nothing else that some client rejects.
fn flat_schema<T: JsonSchema>() -> Map<String, Value> {
    let full = SchemaSettings::default()
        .with(|settings| settings.inline_subschemas = true)
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value();
    let mut properties = Map::new();
    for (name, property) in full["properties"].as_object().into_iter().flatten() {
        properties.insert(name.clone(), flat_property(property));
    }
    let mut schema = Map::new();
    schema.insert("type".into(), "object".into());
    schema.insert("properties".into(), properties.into());
    if let Some(required) = full.get("required") {
        schema.insert("required".into(), required.clone());
    }
    schema
}

/// An optional argument has the type `["string", "null"]`, which becomes `"string"`.
fn flat_property(property: &Value) -> Value {
    let is_null = |value: &Value| value.is_null() || value == "null";
    let mut flat = json!({"type": property["type"]});
    if let Some(types) = property["type"].as_array()
        && let Some(main_type) = types.iter().find(|name| !is_null(name))
    {
        flat["type"] = main_type.clone();
    }
    if let Some(choices) = property["enum"].as_array() {
        let choices = choices.iter().filter(|choice| !is_null(choice));
        flat["enum"] = choices.cloned().collect();
    }
    if let Some(items) = property.get("items") {
        flat["items"] = json!({"type": items["type"]});
    }
    if let Some(description) = property.get("description") {
        flat["description"] = description.clone();
    }
    flat
}

/// Models also send a list as its JSON text, or one item without the list.
fn to_string_list(value: &Value) -> Option<Value> {
    let items: Vec<String> = match value {
        Value::String(text) => serde_json::from_str(text).unwrap_or_else(|_| vec![text.clone()]),
        _ => serde_json::from_value(value.clone()).ok()?,
    };
    Some(items.into())
}

pub fn request(name: &str, arguments: Map<String, Value>) -> Result<Request> {
    let Some(tool) = TOOLS.iter().find(|tool| tool.name == name) else {
        let names = TOOLS.map(|tool| tool.name).join(", ");
        bail!("there is no tool `{name}`: use one of {names}");
    };
    let arguments = with_declared_types(name, &(tool.schema)(), arguments)?;
    (tool.parse)(arguments.into())
        .map_err(|error| anyhow!("{name}: {error}. Correct that argument, and call again"))
}

/// The changes of a batch, from a list of them, its JSON text, or one change alone.
pub fn changes(value: &Value) -> Result<Vec<Ingest>> {
    Ok(serde_json::from_value(to_changes(value)?)?)
}

fn to_changes(value: &Value) -> Result<Value> {
    const EXPECTED: &str = r#"`changes` must be a JSON list such as [{"action": "append", "page": "notes", "content": "Text."}]"#;
    let parsed = match value {
        Value::String(text) => serde_json::from_str(text).context(EXPECTED)?,
        _ => value.clone(),
    };
    let items = match parsed {
        Value::Array(items) => items,
        one => vec![one],
    };
    let schema = flat_schema::<Ingest>();
    let convert = |item: Value| -> Result<Value> {
        let Value::Object(arguments) = item else {
            bail!(EXPECTED);
        };
        ensure!(
            arguments.get("changes").is_none_or(Value::is_null),
            "a batch cannot hold another: put all changes in one list"
        );
        let change = Value::from(with_declared_types("ingest", &schema, arguments)?);
        // Here its error can still say which change it is about.
        serde_json::from_value::<Ingest>(change.clone())?;
        Ok(change)
    };
    let mut converted = Vec::new();
    for (number, item) in (1_usize..).zip(items) {
        converted.push(convert(item).with_context(|| format!("change {number}"))?);
    }
    Ok(converted.into())
}

/// Models send `"true"` for true and null or nothing for what they leave out; anything else that is wrong is refused.
fn with_declared_types(
    name: &str,
    schema: &Map<String, Value>,
    mut arguments: Map<String, Value>,
) -> Result<Map<String, Value>> {
    let properties = schema["properties"]
        .as_object()
        .context("the tool has no schema")?;
    arguments.retain(|key, value| !is_omitted(key, value));
    for (key, value) in &mut arguments {
        let Some(property) = properties.get(key) else {
            let known: Vec<&str> = properties.keys().map(String::as_str).collect();
            bail!(
                "{name} has no argument `{key}`: it takes {}",
                known.join(", ")
            );
        };
        if key == "changes" {
            *value = to_changes(value)?;
            continue;
        }
        let (converted, expected) = match property["type"].as_str() {
            Some("integer") => (to_integer(value).map(Value::from), "a whole number"),
            Some("boolean") => (to_boolean(value).map(Value::from), "true or false"),
            Some("array") => (to_string_list(value), "a list of strings"),
            _ => (to_string(key, value).map(Value::from), "a string"),
        };
        *value = converted
            .with_context(|| format!("`{key}` must be {expected}: call {name} again with that"))?;
    }
    Ok(arguments)
}

fn is_omitted(key: &str, value: &Value) -> bool {
    // Gemini CLI adds `wait_for_previous` to every schema. An empty `content` means "replace with nothing".
    key == "wait_for_previous" || value.is_null() || (value == "" && key != "content")
}

/// Takes `3`, `3.0` and `"3"`.
fn to_integer(value: &Value) -> Option<u64> {
    if let Some(text) = value.as_str() {
        return text.parse().ok();
    }
    if let Some(integer) = value.as_u64() {
        return Some(integer);
    }
    let number = value.as_f64()?;
    (number >= 0.0 && number.fract() == 0.0).then_some(number as u64)
}

fn to_boolean(value: &Value) -> Option<bool> {
    match value.as_str() {
        Some(text) => text.to_lowercase().parse().ok(),
        None => value.as_bool(),
    }
}

fn to_string(key: &str, value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        // A cursor or a revision may be all digits, and then a model sends it as a number.
        Value::Number(number) if key == "cursor" || key == "base" => Some(number.to_string()),
        _ => None,
    }
}
