//! Fetches a document from the web.

use std::io::Read;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use reqwest::blocking::Response;
use reqwest::header::{CONTENT_TYPE, HeaderName, LOCATION};
use url::Url;

const MAX_BYTES: u64 = 25 << 20;
const MAX_REDIRECTS: usize = 5;
const TIME_LIMIT: Duration = Duration::from_secs(30);
pub const ALLOW_PRIVATE: &str = "WIKIC_ALLOW_PRIVATE_URLS";

pub struct Fetched {
    pub url: Url,
    pub bytes: Vec<u8>,
    pub is_html: bool,
}

/// Whether anyone on the internet could reach this address.
pub fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let is_reserved = matches!(
        address.octets(),
        [0, ..] // "this network"
            | [100, 64..=127, ..] // carrier-grade NAT
            | [192, 0, 0, _] // protocol assignments
            | [198, 18 | 19, ..] // benchmarking
            | [224..=255, ..] // multicast and future use
    );
    !(is_reserved
        || address.is_private()
        || address.is_loopback()
        || address.is_link_local()
        || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // These carry an IPv4 address: mapped, NAT64 and 6to4.
        [0, 0, 0, 0, 0, 0xFFFF, high, low]
        | [0x64, 0xFF9B, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => {
            is_public_v4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)))
        }
        // Teredo, and documentation.
        [0x2001, 0 | 0xDB8, ..] => false,
        // Global unicast is 2000::/3.
        [first, ..] => first & 0xE000 == 0x2000,
    }
}

/// Follows redirects itself, so that `allows` is asked about every hop.
pub fn fetch(address: &str, allows: impl Fn(IpAddr) -> bool) -> Result<Fetched> {
    let mut url =
        Url::parse(address).with_context(|| format!("`{address}` is not a web address"))?;
    let deadline = Instant::now() + TIME_LIMIT;
    for _ in 0..=MAX_REDIRECTS {
        let response = get(&url, &allows, deadline)?;
        let location = header(&response, LOCATION);
        if !response.status().is_redirection() || location.is_empty() {
            return read_document(url, response, deadline);
        }
        url = url
            .join(location)
            .context("it redirects to something that is no address")?;
    }
    bail!("it redirects more than the limit of {MAX_REDIRECTS} times: give the final address")
}

/// The host's name is resolved once, checked, and then connected to by that very address.
fn get(url: &Url, allows: impl Fn(IpAddr) -> bool, deadline: Instant) -> Result<Response> {
    ensure!(
        matches!(url.scheme(), "http" | "https"),
        "only http and https addresses are fetched: save the file, and add it"
    );
    let host = url.host_str().unwrap_or_default();
    let sockets: Vec<SocketAddr> = url
        .socket_addrs(|| None)
        .with_context(|| format!("cannot find the host {host}: check the address"))?;
    ensure!(
        sockets.iter().all(|socket| allows(socket.ip())),
        "{host} is a private, loopback or link-local address, which a chat may not fetch: the user can run `wikic ingest add URL`, or set {ALLOW_PRIVATE}=1"
    );
    let client = crate::http::client(url.as_str())
        .redirect(reqwest::redirect::Policy::none())
        .resolve_to_addrs(host, &sockets)
        .build()?;
    let time_left = deadline.saturating_duration_since(Instant::now());
    let response = client.get(url.clone()).timeout(time_left).send();
    // The URL may hold a password.
    response.map_err(reqwest::Error::without_url).with_context(|| {
        format!(
            "cannot fetch from {host} within {} s: check the address, or save the page and add the file",
            TIME_LIMIT.as_secs()
        )
    })
}

fn read_document(mut url: Url, response: Response, deadline: Instant) -> Result<Fetched> {
    let host = url.host_str().unwrap_or_default();
    ensure!(
        response.status().is_success(),
        "{host} answered {}: check the address, or save the page and add the file",
        response.status()
    );
    let content_type = header(&response, CONTENT_TYPE).to_lowercase();
    let mut bytes = read_body(response, host, deadline)?;
    if let Some(encoding) = text_encoding(&content_type) {
        let (text, _, _) = encoding.decode(&bytes);
        bytes = text.into_owned().into_bytes();
    }
    // The URL is saved with the document, and credentials must not be.
    let _ = url.set_username("");
    let _ = url.set_password(None);
    Ok(Fetched {
        url,
        bytes,
        is_html: content_type.contains("html"),
    })
}

fn read_body(mut response: Response, host: &str, deadline: Instant) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    let mut buffer = [0; 16 << 10];
    loop {
        let length = response
            .read(&mut buffer)
            .with_context(|| format!("{host} broke off: try again"))?;
        if length == 0 {
            return Ok(body);
        }
        body.extend_from_slice(&buffer[..length]);
        ensure!(
            body.len() as u64 <= MAX_BYTES && Instant::now() < deadline,
            "it is over the limit of {} MiB or {} s: download it, and add the file",
            MAX_BYTES >> 20,
            TIME_LIMIT.as_secs()
        );
    }
}

/// Empty if it is missing, or is not text.
fn header(response: &Response, name: HeaderName) -> &str {
    match response.headers().get(name) {
        Some(value) => value.to_str().unwrap_or_default(),
        None => "",
    }
}

/// The encoding in a type such as `text/html; charset=shift_jis`.
fn text_encoding(content_type: &str) -> Option<&'static encoding_rs::Encoding> {
    let (_, label) = content_type.strip_prefix("text/")?.split_once("charset=")?;
    encoding_rs::Encoding::for_label(label.trim_matches('"').as_bytes())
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
