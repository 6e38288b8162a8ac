//! The providers, and which one the environment chooses. A new one is a line in `PROVIDERS`.

use std::fmt;

use anyhow::{Context, Result, bail};

use super::variable;
use super::wire::Wire;

pub struct Provider {
    pub name: &'static str,
    pub wire: Wire,
    /// The variables for its key and its address. One with no key variable runs on the user's own machine.
    pub key: &'static str,
    pub address: &'static str,
    usual_address: &'static str,
    /// It knows the limit of a reply as `max_tokens`, and not yet as `max_completion_tokens`.
    pub wants_max_tokens: bool,
}

const fn provider(
    name: &'static str,
    wire: Wire,
    key: &'static str,
    address: &'static str,
    usual_address: &'static str,
) -> Provider {
    Provider {
        name,
        wire,
        key,
        address,
        usual_address,
        wants_max_tokens: true,
    }
}

const PROVIDERS: &[Provider] = &[
    Provider {
        wants_max_tokens: false,
        ..provider(
            "openai",
            Wire::OpenAi,
            "OPENAI_API_KEY",
            "OPENAI_BASE_URL",
            "https://api.openai.com/v1",
        )
    },
    provider(
        "openrouter",
        Wire::OpenAi,
        "OPENROUTER_API_KEY",
        "OPENROUTER_BASE_URL",
        "https://openrouter.ai/api/v1",
    ),
    provider(
        "cloudflare",
        Wire::OpenAi,
        "CLOUDFLARE_API_TOKEN",
        "CLOUDFLARE_BASE_URL",
        "https://api.cloudflare.com/client/v4/accounts/{account}/ai/v1",
    ),
    provider(
        "anthropic",
        Wire::Anthropic,
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_BASE_URL",
        "https://api.anthropic.com",
    ),
    provider(
        "ollama",
        Wire::Ollama,
        "",
        "OLLAMA_HOST",
        "http://127.0.0.1:11434",
    ),
    provider(
        "llama.cpp",
        Wire::OpenAi,
        "",
        "LLAMA_CPP_BASE_URL",
        "http://127.0.0.1:8080/v1",
    ),
];

pub struct Model {
    pub name: String,
    pub(super) provider: &'static Provider,
    pub(super) address: String,
    pub(super) key: Option<String>,
}

impl Model {
    /// `None` until the user names a model: a key alone sends nothing.
    pub fn from_environment(named: Option<&str>) -> Result<Option<Self>> {
        let name = named
            .map(str::to_owned)
            .or_else(|| variable("WIKIC_MODEL"))
            .or_else(|| variable("OPENWIKI_MODEL_ID"));
        name.map(|name| Self::at(choose(&name)?, name)).transpose()
    }

    pub fn required(named: Option<&str>) -> Result<Self> {
        Self::from_environment(named)?.context(
            "no model is named, so nothing was sent: set WIKIC_MODEL or pass --model. Without one, an agent can do \
             the same with ingest action `task`, and with query",
        )
    }

    /// The model that transcribes, at the OpenAI-compatible endpoint.
    pub fn transcriber() -> Result<Option<Self>> {
        variable("WIKIC_TRANSCRIBE_MODEL")
            .map(|name| Self::at(&PROVIDERS[0], name))
            .transpose()
    }

    fn at(provider: &'static Provider, name: String) -> Result<Self> {
        let (key, own_address) = (
            Some(provider.key)
                .filter(|it| !it.is_empty())
                .and_then(variable),
            variable(provider.address),
        );
        if key.is_none() && own_address.is_none() && !provider.key.is_empty() {
            bail!("{} is not set: set it to your key", provider.key);
        }
        let mut address = own_address.unwrap_or_else(|| provider.usual_address.to_owned());
        if address.contains("{account}") {
            address = address.replace(
                "{account}",
                &variable("CLOUDFLARE_ACCOUNT_ID")
                    .context("CLOUDFLARE_ACCOUNT_ID is not set: set it to your account's id")?,
            );
        }
        // Ollama's variable is often a bare host.
        if !address.contains("://") {
            address = format!(
                "http://{address}{}",
                if address.contains(':') || provider.wire != Wire::Ollama {
                    ""
                } else {
                    ":11434"
                }
            );
        }
        url::Url::parse(&address)
            .with_context(|| format!("{} is no address: correct it", provider.address))?;
        Ok(Self {
            name,
            provider,
            address: address.trim_end_matches('/').to_owned(),
            key,
        })
    }

    pub fn is_local(&self) -> bool {
        self.provider.key.is_empty()
    }

    pub fn provider(&self) -> &'static str {
        self.provider.name
    }
}

fn choose(model: &str) -> Result<&'static Provider> {
    let names = |all: &mut dyn Iterator<Item = &Provider>| {
        all.map(|it| it.name).collect::<Vec<_>>().join(", ")
    };
    if let Some(name) = variable("WIKIC_PROVIDER") {
        let plain = |name: &str| name.to_lowercase().replace(['.', '-', '_'], "");
        return PROVIDERS
            .iter()
            .find(|it| plain(it.name) == plain(&name))
            .with_context(|| {
                format!(
                    "WIKIC_PROVIDER is `{name}`: use one of {}",
                    names(&mut PROVIDERS.iter())
                )
            });
    }
    let mut set: Vec<&Provider> = PROVIDERS
        .iter()
        .filter(|it| {
            [it.key, it.address]
                .iter()
                .any(|name| !name.is_empty() && variable(name).is_some())
        })
        .collect();
    // Claude Code passes its own key on to every server that it starts.
    if set.len() > 1 && !model.starts_with("claude") {
        set.retain(|it| it.wire != Wire::Anthropic);
    }
    match set[..] {
        [only] => Ok(only),
        [] => bail!(
            "a model is named, but no provider: set OPENAI_API_KEY, OPENROUTER_API_KEY or ANTHROPIC_API_KEY, or \
             WIKIC_PROVIDER to one of {}",
            names(&mut PROVIDERS.iter())
        ),
        _ => bail!(
            "several providers are set ({}): choose one with WIKIC_PROVIDER",
            names(&mut set.into_iter())
        ),
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}", self.name, self.provider.name)
    }
}
