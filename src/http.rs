//! The one way to make an HTTP client.

use reqwest::blocking::{Client, ClientBuilder};

/// A client with TLS and our user agent. It blocks, so it must not be used on the threads of an
/// async runtime.
pub fn client() -> ClientBuilder {
    // This fails harmlessly when an earlier call has installed the provider.
    #[expect(
        deprecated,
        reason = "the provider that replaces ring needs CMake and doubles the build time"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder().user_agent(concat!("wikic/", env!("CARGO_PKG_VERSION")))
}
