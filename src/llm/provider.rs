//! The providers, and which one the environment chooses. A new one is an entry in `PROVIDERS`.

use std::fmt;
use std::net::Ipv6Addr;

use anyhow::{Context, Result, bail, ensure};
use url::{Host, Url};

use super::variable;
use super::wire::Protocol;

const OLLAMA_PORT: u16 = 11_434;

pub struct Provider {
    pub name: &'static str,
    pub protocol: Protocol,
    /// `None` for a provider that runs on the user's own machine.
    pub key_variable: Option<&'static str>,
    pub address_variable: &'static str,
    /// Empty if the user must give one.
    default_address: &'static str,
    /// It calls the limit on a reply `max_tokens`, not `max_completion_tokens`.
    wants_max_tokens: bool,
}

const OPENAI: Provider = Provider {
    name: "openai",
    protocol: Protocol::OpenAi,
    key_variable: Some("OPENAI_API_KEY"),
    address_variable: "OPENAI_BASE_URL",
    default_address: "https://api.openai.com/v1",
    wants_max_tokens: false,
};

const PROVIDERS: &[Provider] = &[
    OPENAI,
    Provider {
        name: "openai-compatible",
        protocol: Protocol::OpenAi,
        key_variable: Some("OPENAI_COMPATIBLE_API_KEY"),
        address_variable: "OPENAI_COMPATIBLE_BASE_URL",
        default_address: "",
        wants_max_tokens: true,
    },
    Provider {
        name: "openrouter",
        protocol: Protocol::OpenAi,
        key_variable: Some("OPENROUTER_API_KEY"),
        address_variable: "OPENROUTER_BASE_URL",
        default_address: "https://openrouter.ai/api/v1",
        wants_max_tokens: true,
    },
    Provider {
        name: "cloudflare",
        protocol: Protocol::OpenAi,
        key_variable: Some("CLOUDFLARE_API_TOKEN"),
        address_variable: "CLOUDFLARE_BASE_URL",
        default_address: "https://api.cloudflare.com/client/v4/accounts/{account}/ai/v1",
        wants_max_tokens: true,
    },
    Provider {
        name: "anthropic",
        protocol: Protocol::Anthropic,
        key_variable: Some("ANTHROPIC_API_KEY"),
        address_variable: "ANTHROPIC_BASE_URL",
        default_address: "https://api.anthropic.com",
        wants_max_tokens: true,
    },
    Provider {
        name: "ollama",
        protocol: Protocol::Ollama,
        key_variable: None,
        address_variable: "OLLAMA_HOST",
        default_address: "http://127.0.0.1:11434",
        wants_max_tokens: true,
    },
    Provider {
        name: "llama.cpp",
        protocol: Protocol::OpenAi,
        key_variable: None,
        address_variable: "LLAMA_CPP_BASE_URL",
        default_address: "http://127.0.0.1:8080/v1",
        wants_max_tokens: true,
    },
];

/// The variables that hold the providers' keys and addresses.
pub fn provider_variables() -> impl Iterator<Item = &'static str> {
    PROVIDERS.iter().flat_map(|provider| {
        provider
            .key_variable
            .into_iter()
            .chain([provider.address_variable])
    })
}

#[derive(Clone)]
pub struct Model {
    pub name: String,
    pub(super) provider: &'static Provider,
    pub(super) address: String,
    pub(super) key: Option<String>,
}

impl Model {
    /// `None` until the user names a model: a key alone sends nothing.
    pub fn from_environment(named: Option<&str>) -> Result<Option<Self>> {
        let own_name = named.map(str::to_owned).or_else(|| variable("WIKIC_MODEL"));
        // openwiki's model is at openwiki's provider.
        let choices: &[&str] = match own_name {
            Some(_) => &["WIKIC_PROVIDER"],
            None => &["WIKIC_PROVIDER", "OPENWIKI_PROVIDER"],
        };
        let Some(name) = own_name.or_else(|| variable("OPENWIKI_MODEL_ID")) else {
            return Ok(None);
        };
        Self::new(chosen_provider(choices, &name)?, name).map(Some)
    }

    /// The model that makes embeddings; `None` until the user names one.
    pub fn embedder() -> Result<Option<Self>> {
        let Some(name) = variable("WIKIC_EMBED_MODEL") else {
            return Ok(None);
        };
        let provider = chosen_provider(&["WIKIC_EMBED_PROVIDER", "WIKIC_PROVIDER"], &name)?;
        ensure!(
            provider.protocol != Protocol::Anthropic,
            "anthropic makes no embeddings: name another provider in WIKIC_EMBED_PROVIDER"
        );
        Self::new(provider, name).map(Some)
    }

    pub fn required(named: Option<&str>) -> Result<Self> {
        Self::from_environment(named)?.context(
            "no model is named, so nothing was sent: set WIKIC_MODEL or pass --model. Without \
             one, an agent can do the same with ingest action `task`, and with query",
        )
    }

    /// The model that transcribes, at the OpenAI-compatible endpoint.
    pub fn transcriber() -> Result<Option<Self>> {
        variable("WIKIC_TRANSCRIBE_MODEL")
            .map(|name| Self::new(&OPENAI, name))
            .transpose()
    }

    fn new(provider: &'static Provider, name: String) -> Result<Self> {
        // An address of the user's own, such as a local server's, may need no key.
        if let Some(key_variable) = provider.key_variable
            && !provider.is_configured()
        {
            bail!("{key_variable} is not set: set it to your key");
        }
        Ok(Self {
            name,
            provider,
            address: provider.address()?,
            key: provider.key(),
        })
    }

    pub fn is_local(&self) -> bool {
        self.provider.key_variable.is_none()
    }

    /// Tells this model from one of the same name elsewhere. A local server's port may differ each time.
    pub fn identity(&self) -> String {
        let url = Url::parse(&self.address).ok();
        let host = url.as_ref().and_then(Url::host_str).unwrap_or_default();
        format!("{} at {host}", self.name)
    }

    /// Ollama's OpenAI-compatible endpoint would ignore `max_completion_tokens`, and so have no limit.
    pub(super) fn wants_max_tokens(&self) -> bool {
        let port = Url::parse(&self.address).ok().and_then(|url| url.port());
        self.provider.wants_max_tokens || port == Some(OLLAMA_PORT)
    }

    pub fn provider(&self) -> &'static str {
        self.provider.name
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}", self.name, self.provider.name)
    }
}

impl Provider {
    fn key(&self) -> Option<String> {
        variable(self.key_variable?)
    }

    /// Whether the environment has its key or its address.
    fn is_configured(&self) -> bool {
        self.key().is_some() || self.given_address().is_some()
    }

    fn given_address(&self) -> Option<String> {
        let address = variable(self.address_variable);
        // Whoever set OpenAI's variable under its older name does not mean the public endpoint either.
        if address.is_none() && self.name == OPENAI.name {
            return variable("OPENAI_API_BASE");
        }
        address
    }

    /// A URL with no slash at its end.
    fn address(&self) -> Result<String> {
        let mut address = self
            .given_address()
            .unwrap_or_else(|| self.default_address.to_owned());
        ensure!(
            !address.is_empty(),
            "{} is not set: set it to the endpoint's address",
            self.address_variable
        );
        if address.contains("{account}") {
            let account = variable("CLOUDFLARE_ACCOUNT_ID")
                .context("CLOUDFLARE_ACCOUNT_ID is not set: set it to your account's id")?;
            address = address.replace("{account}", &account);
        }
        let default_port = (self.protocol == Protocol::Ollama).then_some(OLLAMA_PORT);
        complete_address(&address, default_port)
            .with_context(|| format!("{} is no address: correct it", self.address_variable))
    }

    /// Whether the provider's public endpoint surely lacks a model of that name. Then its key is
    /// there for something else.
    fn lacks_model(&self, model: &str) -> bool {
        match self.name {
            "anthropic" => !model.starts_with("claude"),
            "openai" => model.contains([':', '/']) && !model.starts_with("ft:"),
            _ => false,
        }
    }
}

/// Ollama's variable is also where its server listens, so it may be a bare host, a bare port, or
/// the address that means all interfaces.
fn complete_address(typed: &str, default_port: Option<u16>) -> Option<String> {
    let typed = typed.trim_matches(['"', '\'']);
    let has_scheme = typed.contains("://");
    let full = if has_scheme {
        typed.to_owned()
    } else if typed.parse::<Ipv6Addr>().is_ok() {
        format!("http://[{typed}]")
    } else if typed.starts_with(':') {
        format!("http://127.0.0.1{typed}")
    } else {
        format!("http://{typed}")
    };
    let mut url = Url::parse(&full).ok()?;
    let names_usual_port = typed.split('/').next()?.ends_with(":80");
    if !has_scheme && url.port().is_none() && !names_usual_port {
        url.set_port(default_port).ok()?;
    }
    let loopback = match url.host() {
        Some(Host::Ipv4(address)) if address.is_unspecified() => Some("127.0.0.1"),
        Some(Host::Ipv6(address)) if address.is_unspecified() => Some("[::1]"),
        _ => None,
    };
    if loopback.is_some() {
        url.set_host(loopback).ok()?;
    }
    Some(url.as_str().trim_end_matches('/').to_owned())
}

/// The provider that the first of the variables `choices` names, or else the one that is configured.
fn chosen_provider(choices: &[&str], model: &str) -> Result<&'static Provider> {
    for choice in choices {
        if let Some(name) = variable(choice) {
            return provider_named(&name)
                .with_context(|| format!("{choice} is `{name}`: use one of {}", names(PROVIDERS)));
        }
    }
    configured_provider(model, choices[0])
}

/// `llama.cpp`, `llama-cpp` and `LlamaCpp` all name the same provider.
fn provider_named(name: &str) -> Option<&'static Provider> {
    let normalize = |name: &str| name.to_lowercase().replace(['.', '-', '_'], "");
    PROVIDERS
        .iter()
        .find(|provider| normalize(provider.name) == normalize(name))
}

/// The only provider whose key or address is set. Otherwise the user must name one in the variable `choice`.
fn configured_provider(model: &str, choice: &str) -> Result<&'static Provider> {
    let mut configured: Vec<&Provider> = PROVIDERS
        .iter()
        .filter(|provider| provider.is_configured())
        .collect();
    // Claude Code passes its own key on to every server that it starts.
    if configured.len() > 1 && !model.starts_with("claude") {
        configured.retain(|provider| provider.protocol != Protocol::Anthropic);
    }
    match configured[..] {
        [only] if only.lacks_model(model) && only.given_address().is_none() => bail!(
            "`{model}` seems to be no model of {}, whose key is the only one set, so nothing was \
             sent: say where it is with {choice}, one of {}",
            only.name,
            names(PROVIDERS)
        ),
        [only] => Ok(only),
        [] => bail!(
            "a model is named, but no provider: set OPENAI_API_KEY, OPENROUTER_API_KEY or \
             ANTHROPIC_API_KEY, or {choice} to one of {}",
            names(PROVIDERS)
        ),
        _ => bail!(
            "several providers are set ({}): choose one with {choice}",
            names(configured)
        ),
    }
}

fn names<'a>(providers: impl IntoIterator<Item = &'a Provider>) -> String {
    let names: Vec<&str> = providers
        .into_iter()
        .map(|provider| provider.name)
        .collect();
    names.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ollamas_variable_is_read_as_its_own_client_reads_it() {
        for (typed, meant) in [
            (":11434", "http://127.0.0.1:11434"),
            ("0.0.0.0", "http://127.0.0.1:11434"),
            ("http://0.0.0.0:9/", "http://127.0.0.1:9"),
            ("::", "http://[::1]:11434"),
            ("[::1]", "http://[::1]:11434"),
            ("\"box\"", "http://box:11434"),
            ("box:80/a", "http://box/a"),
            ("https://box", "https://box"),
        ] {
            assert_eq!(
                complete_address(typed, Some(OLLAMA_PORT)).as_deref(),
                Some(meant)
            );
        }
        assert_eq!(complete_address("box:port", None), None);
    }

    #[test]
    fn a_public_endpoint_is_not_taken_for_the_home_of_a_local_model() {
        let lacks = |provider, model| provider_named(provider).unwrap().lacks_model(model);
        assert!(lacks("anthropic", "llama3") && !lacks("anthropic", "claude-haiku-4-5"));
        assert!(lacks("openai", "qwen3:8b") && lacks("openai", "Qwen/Qwen3-8B"));
        assert!(!lacks("openai", "gpt-5") && !lacks("openai", "ft:gpt-4.1:team::1"));
        assert!(!lacks("openrouter", "qwen/qwen3-8b:free"));
    }

    #[test]
    fn ollama_gets_the_limit_that_it_reads_at_its_openai_address_too() {
        let at = |address: &str| Model {
            name: "small".into(),
            provider: &PROVIDERS[0],
            address: address.into(),
            key: None,
        };
        assert!(at("http://localhost:11434/v1").wants_max_tokens());
        assert!(!at(OPENAI.default_address).wants_max_tokens());
    }
}
