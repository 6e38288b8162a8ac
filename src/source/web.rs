//! Fetches a document from the web.

use std::io::Read;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use reqwest::header::{CONTENT_TYPE, LOCATION};
use url::Url;

const MOST_BYTES: u64 = 25 << 20;
const MOST_REDIRECTS: usize = 5;
const PATIENCE: Duration = Duration::from_secs(30);
pub const ALLOW_PRIVATE: &str = "WIKIC_ALLOW_PRIVATE_URLS";

pub struct Fetched {
    pub url: Url,
    pub bytes: Vec<u8>,
    pub is_html: bool,
}

/// Whether anyone on the internet could reach this address.
pub fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(it) => {
            let [a, b, c, _] = it.octets();
            let is_special = a == 0
                || a >= 224
                || (a == 100 && (64..128).contains(&b))
                || (a == 198 && b & 0xFE == 18)
                || (a, b, c) == (192, 0, 0);
            !(it.is_private()
                || it.is_loopback()
                || it.is_link_local()
                || it.is_documentation()
                || is_special)
        }
        IpAddr::V6(it) => {
            let inner = |high: u16, low: u16| {
                is_public(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into())
            };
            match it.segments() {
                [0, 0, 0, 0, 0, 0xFFFF, high, low]
                | [0x64, 0xFF9B, 0, 0, 0, 0, high, low]
                | [0x2002, high, low, ..] => inner(high, low),
                [0x2001, 0 | 0xDB8, ..] => false,
                [first, ..] => first & 0xE000 == 0x2000,
            }
        }
    }
}

/// Each hop's name is resolved once, checked, and then connected to by that very address.
pub fn fetch(address: &str, allows: impl Fn(IpAddr) -> bool) -> Result<Fetched> {
    let (mut url, deadline) = (
        Url::parse(address).with_context(|| format!("`{address}` is not a web address"))?,
        Instant::now() + PATIENCE,
    );
    for _ in 0..=MOST_REDIRECTS {
        ensure!(
            matches!(url.scheme(), "http" | "https"),
            "only http and https addresses are fetched: save the file, and add it"
        );
        let host = url.host_str().unwrap_or_default().to_owned();
        let sockets: Vec<SocketAddr> = url
            .socket_addrs(|| None)
            .with_context(|| format!("cannot find the host {host}: check the address"))?;
        ensure!(
            sockets.iter().all(|it| allows(it.ip())),
            "{host} is a private, loopback or link-local address, which a chat may not fetch: the user can run `wikic ingest add URL`, or set {ALLOW_PRIVATE}=1"
        );
        let client = crate::http::client()
            .redirect(reqwest::redirect::Policy::none())
            .resolve_to_addrs(&host, &sockets)
            .build()?;
        let request = client
            .get(url.clone())
            .timeout(deadline.saturating_duration_since(Instant::now()));
        let mut response = request.send().map_err(reqwest::Error::without_url).with_context(|| {
            format!(
                "cannot fetch from {host} within {} s: check the address, or save the page and add the file",
                PATIENCE.as_secs()
            )
        })?;
        let header = |name| {
            response
                .headers()
                .get(name)
                .and_then(|it| it.to_str().ok())
                .unwrap_or_default()
                .to_owned()
        };
        let (location, kind) = (header(LOCATION), header(CONTENT_TYPE).to_lowercase());
        if response.status().is_redirection() && !location.is_empty() {
            url = url
                .join(&location)
                .context("it redirects to something that is no address")?;
            continue;
        }
        ensure!(
            response.status().is_success(),
            "{host} answered {}: check the address, or save the page and add the file",
            response.status()
        );
        let (mut bytes, mut piece) = (Vec::new(), [0; 1 << 14]);
        while let length @ 1.. = response
            .read(&mut piece)
            .with_context(|| format!("{host} broke off: try again"))?
        {
            bytes.extend(&piece[..length]);
            ensure!(
                bytes.len() as u64 <= MOST_BYTES && Instant::now() < deadline,
                "it is over the limit of {} MiB or {} s: download it, and add the file",
                MOST_BYTES >> 20,
                PATIENCE.as_secs()
            );
        }
        if let Some(encoding) = kind
            .split_once("charset=")
            .and_then(|(_, name)| {
                encoding_rs::Encoding::for_label(name.trim_matches('"').as_bytes())
            })
            .filter(|_| kind.starts_with("text/"))
        {
            bytes = encoding.decode(&bytes).0.into_owned().into_bytes();
        }
        let _ = (url.set_username(""), url.set_password(None));
        return Ok(Fetched {
            url,
            bytes,
            is_html: kind.contains("html"),
        });
    }
    bail!("it redirects more than the limit of {MOST_REDIRECTS} times: give the final address")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_public_addresses_are_public() {
        for address in [
            "127.0.0.1",
            "10.1.2.3",
            "172.16.0.1",
            "192.168.1.1",
            "169.254.1.1",
            "100.64.0.1",
            "0.0.0.0",
            "::1",
            "::",
            "fe80::1",
            "fd00::1",
            "::ffff:10.0.0.1",
            "64:ff9b::7f00:1",
            "2002:c0a8:101::",
        ] {
            assert!(!is_public(address.parse().unwrap()), "{address}");
        }
        for address in [
            "93.184.216.34",
            "172.32.0.1",
            "2606:4700::1",
            "::ffff:93.184.216.34",
        ] {
            assert!(is_public(address.parse().unwrap()), "{address}");
        }
    }
}
