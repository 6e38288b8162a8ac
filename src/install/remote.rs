//! A shared server in a client's settings. It stands beside the local one, and its token stays in the environment.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use url::Url;

use super::{Client, settings_file};

pub const NAME: &str = "wikic-team";
pub const TOKEN_VARIABLE: &str = "WIKIC_TOKEN";

/// The address of the tools, from that of the server or of the tools.
pub fn endpoint(typed: &str) -> Result<Url> {
    let url = Url::parse(typed.trim()).ok();
    let mut url = url
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .context("--url is no web address: give one such as https://wiki.example.com")?;
    ensure!(
        url.username().is_empty() && url.password().is_none() && url.query().is_none(),
        "--url would be saved in the project's files, so it may hold no name, password or query: put the token in {TOKEN_VARIABLE}"
    );
    if url.path() == "/" {
        url.set_path("/mcp");
    }
    Ok(url)
}

/// Claude Desktop's file holds only programs to start.
pub fn is_supported(client: &Client) -> bool {
    client.name != "claude-desktop"
}

pub fn entry(client: &Client, url: &Url) -> Result<Value> {
    let url = url.as_str();
    let headers =
        |prefix: &str| json!({"Authorization": format!("Bearer ${{{prefix}{TOKEN_VARIABLE}}}")});
    Ok(match client.name {
        "claude-code" => json!({"type": "http", "url": url, "headers": headers("")}),
        "cursor" => json!({"url": url, "headers": headers("env:")}),
        "vscode" => json!({"type": "http", "url": url, "headers": headers("env:")}),
        "codex" => json!({"url": url, "bearer_token_env_var": TOKEN_VARIABLE}),
        "gemini" => json!({"httpUrl": url, "headers": headers("")}),
        name => bail!(
            "{name}'s settings cannot hold a shared server: name another client, or open the wiki in a browser"
        ),
    })
}

/// For `doctor`. The address is not tried: it may have come with a clone, and would be sent the token.
pub fn check(client: &Client, root: &Path) -> Option<Result<String>> {
    let settings = super::read(&client.settings_path(root).ok()?).ok()??;
    let entry = &settings_file::servers(client, &settings.text).ok()?[NAME];
    let url = entry["url"].as_str().or(entry["httpUrl"].as_str())?;
    let has_token = std::env::var_os(TOKEN_VARIABLE).is_some_and(|token| !token.is_empty());
    Some(if has_token {
        Ok(format!("it is {url}, and {TOKEN_VARIABLE} is set"))
    } else {
        Err(anyhow::anyhow!(
            "{url} needs your token: set {TOKEN_VARIABLE}"
        ))
    })
}
