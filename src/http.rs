//! The one way to make an HTTP client.

use reqwest::blocking::{Client, ClientBuilder};
use url::{Host, Url};

const PROXY_VARIABLES: [&str; 4] = ["HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"];

/// A client for requests to `address`, with our user agent. It blocks, so it must not be used on the
/// threads of an async runtime.
pub fn client(address: &str) -> ClientBuilder {
    // This fails harmlessly when an earlier call has installed the provider.
    #[expect(
        deprecated,
        reason = "the provider that replaces ring needs CMake and doubles the build time"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = Client::builder().user_agent(concat!("wikic/", env!("CARGO_PKG_VERSION")));
    let Ok(url) = Url::parse(address) else {
        return builder;
    };
    // What is meant for this machine must not leave it through a proxy.
    let is_loopback = is_loopback(&url);
    if is_loopback {
        builder = builder.no_proxy();
    }
    // A bare container has no certificates, and plain HTTP needs them only to reach a proxy.
    let has_proxy = PROXY_VARIABLES
        .iter()
        .any(|it| std::env::var_os(it).is_some());
    if url.scheme() == "http" && (is_loopback || !has_proxy) {
        builder = builder.tls_certs_only([]);
    }
    builder
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}
