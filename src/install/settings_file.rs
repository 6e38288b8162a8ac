//! Edits one server in a client's settings, keeping other servers, comments and order.

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table};

use super::Client;

/// A key of a server's entry, whose value is a string or a list of strings.
type Field<'a> = (&'a String, &'a Value);

enum ServerEdit<'a> {
    Set(Vec<Field<'a>>),
    Remove,
}

/// What a user adds to our entry, such as `env`, stays. So does their own list of `env_vars`.
pub fn with_server(client: &Client, text: &str, name: &str, entry: &Value) -> Result<String> {
    let existing = &servers(client, text)?[name];
    let mut differing = Vec::new();
    for (key, value) in entry.as_object().into_iter().flatten() {
        let is_users_own = key == "env_vars" && !existing[key].is_null();
        if existing[key] != *value && !is_users_own {
            differing.push((key, value));
        }
    }
    if differing.is_empty() {
        return Ok(text.to_owned());
    }
    edit(client, text, name, ServerEdit::Set(differing))
}

pub fn without_server(client: &Client, text: &str, name: &str) -> Result<String> {
    if servers(client, text)?[name].is_null() {
        return Ok(text.to_owned());
    }
    edit(client, text, name, ServerEdit::Remove)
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

/// The strings of a JSON array.
pub fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}

fn edit(client: &Client, text: &str, name: &str, edit: ServerEdit) -> Result<String> {
    if client.is_toml() {
        edit_toml(text, client.key, name, edit)
    } else {
        edit_json(text, client.key, name, edit)
    }
}

fn edit_json(text: &str, key: &str, name: &str, edit: ServerEdit) -> Result<String> {
    let root = CstRootNode::parse(text, &ParseOptions::default())?;
    let servers = root
        .object_value_or_create()
        .and_then(|settings| settings.object_value_or_create(key))
        .with_context(|| format!("it, or its `{key}`, is not an object"))?;
    let ServerEdit::Set(fields) = edit else {
        if let Some(server) = servers.get(name) {
            server.remove();
        }
        return Ok(root.to_string());
    };

    let server = servers
        .object_value_or_create(name)
        .with_context(|| format!("`{name}` is not an object"))?;
    for (field, value) in fields {
        let value = match value.as_str() {
            Some(string) => string.into(),
            None => CstInputValue::Array(strings(value).map(Into::into).collect()),
        };
        if let Some(existing) = server.get(field) {
            existing.set_value(value);
        } else {
            server.append(field, value);
        }
    }
    Ok(root.to_string())
}

fn edit_toml(text: &str, key: &str, name: &str, edit: ServerEdit) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    // An implicit table gets no header of its own.
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let servers = document
        .entry(key)
        .or_insert(Item::Table(implicit))
        .as_table_like_mut()
        .with_context(|| format!("`{key}` is not a table"))?;
    let ServerEdit::Set(fields) = edit else {
        servers.remove(name);
        return Ok(document.to_string());
    };

    let server = servers
        .entry(name)
        .or_insert(toml_edit::table())
        .as_table_like_mut()
        .with_context(|| format!("`{name}` is not a table"))?;
    for (field, value) in fields {
        let value = match value.as_str() {
            Some(string) => toml_edit::value(string),
            None => toml_edit::value(strings(value).collect::<toml_edit::Array>()),
        };
        server.insert(field, value);
    }
    Ok(document.to_string())
}
