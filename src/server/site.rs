//! The names under which the server is reached, and so the hosts and origins that it takes.

use std::net::IpAddr;

use anyhow::{Context, Result};
use url::Url;

pub struct Site {
    /// Those that a reverse proxy serves it as.
    addresses: Vec<Url>,
}

impl Site {
    pub fn new(addresses: &[String]) -> Result<Self> {
        let parse = |typed: &String| {
            let url = Url::parse(typed).ok();
            url.filter(|url| matches!(url.scheme(), "http" | "https") && url.path() == "/")
                .with_context(|| {
                    format!("--url {typed} cannot be used: give a scheme and a host with no path, as in https://wiki.example.com")
                })
        };
        Ok(Self {
            addresses: addresses.iter().map(parse).collect::<Result<_>>()?,
        })
    }

    /// Another site could point its own name at this server, and reach it through a visitor's browser. It cannot do
    /// that with a number.
    pub fn takes_host(&self, host: &str) -> bool {
        let name = match host.strip_prefix('[') {
            Some(bracketed) => bracketed.split(']').next(),
            None => host.split(':').next(),
        };
        let name = name.unwrap_or_default().to_ascii_lowercase();
        name == "localhost"
            || name.parse::<IpAddr>().is_ok()
            || self
                .addresses
                .iter()
                .any(|url| url.host_str() == Some(&name))
    }

    /// Only the server's own pages may send it requests.
    pub fn takes_origin(&self, origin: &str, host: &str) -> bool {
        let Ok(origin) = Url::parse(origin) else {
            return false;
        };
        if self
            .addresses
            .iter()
            .any(|url| url.origin() == origin.origin())
        {
            return true;
        }
        // A name that is served with TLS has no other origin.
        let is_named = self.addresses.iter().any(|url| url.host() == origin.host());
        let direct = Url::parse(&format!("http://{host}"));
        !is_named && direct.is_ok_and(|direct| direct.origin() == origin.origin())
    }
}
