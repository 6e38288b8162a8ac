//! Edits one server in a client's settings, keeping other servers, comments and order.

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table};

use super::Client;

/// What a user adds to our entry, such as `env`, stays.
pub fn with_server(
    client: &Client,
    text: &str,
    name: &str,
    entry: Option<&Value>,
) -> Result<String> {
    let known = &servers(client, text)?[name];
    let differing = entry
        .and_then(Value::as_object)
        .into_iter()
        .flatten()
        .filter(|(key, value)| {
            known[key.as_str()] != **value && (*key != "env_vars" || known["env_vars"].is_null())
        });
    let differing: Vec<(&String, &Value)> = differing.collect();
    match entry {
        Some(_) if differing.is_empty() => Ok(text.to_owned()),
        None if known.is_null() => Ok(text.to_owned()),
        _ if client.is_toml() => in_toml(text, client.key, name, &differing),
        _ => in_json(text, client.key, name, &differing),
    }
}

pub fn servers(client: &Client, text: &str) -> Result<Value> {
    let all: Value = if client.is_toml() {
        toml::from_str(text)?
    } else {
        CstRootNode::parse(text, &ParseOptions::default())?
            .to_serde_value()
            .unwrap_or_default()
    };
    Ok(all[client.key].clone())
}

fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}

/// With no `fields`, the server is removed.
fn in_json(text: &str, key: &str, name: &str, fields: &[(&String, &Value)]) -> Result<String> {
    let root = CstRootNode::parse(text, &ParseOptions::default())?;
    let servers = root
        .object_value_or_create()
        .and_then(|it| it.object_value_or_create(key))
        .with_context(|| format!("it, or its `{key}`, is not an object"))?;
    if fields.is_empty() {
        servers
            .get(name)
            .into_iter()
            .for_each(|server| server.remove());
    }
    for (field, value) in fields {
        let server = servers
            .object_value_or_create(name)
            .with_context(|| format!("`{name}` is not an object"))?;
        let value = value.as_str().map_or_else(
            || CstInputValue::Array(strings(value).map(Into::into).collect()),
            Into::into,
        );
        match server.get(field) {
            Some(known) => known.set_value(value),
            None => _ = server.append(field, value),
        }
    }
    Ok(root.to_string())
}

fn in_toml(text: &str, key: &str, name: &str, fields: &[(&String, &Value)]) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let servers = document
        .entry(key)
        .or_insert(Item::Table(implicit))
        .as_table_like_mut()
        .with_context(|| format!("`{key}` is not a table"))?;
    if fields.is_empty() {
        servers.remove(name);
    }
    for (field, value) in fields {
        let server = servers
            .entry(name)
            .or_insert(toml_edit::table())
            .as_table_like_mut()
            .with_context(|| format!("`{name}` is not a table"))?;
        server.insert(
            field,
            value.as_str().map_or_else(
                || toml_edit::value(strings(value).collect::<toml_edit::Array>()),
                toml_edit::value,
            ),
        );
    }
    Ok(document.to_string())
}
