//! The variables that the server reads, and how to get them past a client that filters its environment.

use serde_json::{Map, Value};

use super::{Client, settings_file};
use crate::llm;

/// Beside those of the providers.
const OTHERS: &str = "
    WIKIC_MODEL WIKIC_PROVIDER WIKIC_MAX_OUTPUT_TOKENS WIKIC_CONCURRENCY WIKIC_TRANSCRIBE_MODEL OPENWIKI_MODEL_ID
    WIKIC_MOUNTS WIKIC_CACHE_DIR XDG_CACHE_HOME XDG_CONFIG_HOME WIKIC_PATIENCE_MS WIKIC_ALLOW_PRIVATE_URLS WIKIC_LOG
    WIKIC_EMBED_MODEL WIKIC_EMBED_PROVIDER OPENWIKI_PROVIDER OPENAI_API_BASE CLOUDFLARE_ACCOUNT_ID
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy SSL_CERT_FILE SSL_CERT_DIR";
/// Each follows `OTEL_` and `WIKIC_OTEL_`.
const OTEL: &str = "EXPORTER_OTLP_ENDPOINT EXPORTER_OTLP_HEADERS EXPORTER_OTLP_TRACES_ENDPOINT \
    EXPORTER_OTLP_TRACES_HEADERS SERVICE_NAME SDK_DISABLED TRACES_EXPORTER \
    INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT";
/// Each follows `LANGSMITH_` and `LANGCHAIN_`.
const LANGSMITH: &str =
    "TRACING TRACING_V2 API_KEY PROJECT WORKSPACE_ID ENDPOINT HIDE_INPUTS HIDE_OUTPUTS";
/// Gemini CLI removes a variable whose name has one of these.
const GEMINI_DROPS: [&str; 4] = ["KEY", "TOKEN", "PRIVATE", "CERT"];
/// Where one of these is not set, an `env` would pass it on as empty, and then no certificate would be trusted.
const HARMFUL_IF_EMPTY: [&str; 2] = ["SSL_CERT_FILE", "SSL_CERT_DIR"];

fn all() -> Vec<String> {
    let mut names: Vec<String> = llm::provider_variables().map(str::to_owned).collect();
    names.extend(OTHERS.split_whitespace().map(str::to_owned));
    let families = [
        ("OTEL", OTEL),
        ("WIKIC_OTEL", OTEL),
        ("LANGSMITH", LANGSMITH),
        ("LANGCHAIN", LANGSMITH),
    ];
    for (prefix, suffixes) in families {
        let suffixes = suffixes.split_whitespace();
        names.extend(suffixes.map(|suffix| format!("{prefix}_{suffix}")));
    }
    names
}

/// Those that a client keeps from a server, unless the server's entry names them.
pub fn dropped_by(client: &Client) -> Vec<String> {
    let mut names = all();
    match client.name {
        "codex" => {}
        "gemini" => names.retain(|name| GEMINI_DROPS.iter().any(|part| name.contains(part))),
        _ => names.clear(),
    }
    names
}

/// An `env` that passes those on. It holds their names, never their values.
pub fn passed_on(client: &Client) -> Value {
    let mut env = Map::new();
    for name in dropped_by(client) {
        if !HARMFUL_IF_EMPTY.contains(&name.as_str()) {
            env.insert(name.clone(), format!("${{{name}:-}}").into());
        }
    }
    env.into()
}

/// Those that are set here, and would not reach the server of this entry.
pub fn lost(client: &Client, entry: &Value) -> Vec<String> {
    let mut names = dropped_by(client);
    names.retain(|name| {
        let is_named = !entry["env"][name].is_null()
            || settings_file::strings(&entry["env_vars"]).any(|listed| listed == name);
        !is_named && is_set(name)
    });
    names
}

/// Claude Code keeps `OTEL_*` from a server whatever its entry says, since they may be meant for Claude Code alone.
pub fn tracing_note(client: &Client) -> Option<String> {
    let names = [
        "OTEL_EXPORTER_OTLP_ENDPOINT",
        "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT",
    ];
    let lost = names
        .into_iter()
        .find(|name| is_set(name) && !is_set(&format!("WIKIC_{name}")))?;
    (client.name == "claude-code")
        .then(|| format!("; it will not get {lost}, so for traces set WIKIC_{lost}"))
}

fn is_set(name: &str) -> bool {
    std::env::var_os(name).is_some_and(|value| !value.is_empty())
}
