//! The one way to make an HTTP client.

use reqwest::blocking::{Client, ClientBuilder};

/// A client that can speak TLS and names us. It blocks, so it must not be used on an async runtime's own threads.
pub fn client() -> ClientBuilder {
    // Only the first call installs the provider; the later ones find it there, which is no fault.
    #[expect(
        deprecated,
        reason = "the provider that replaces ring needs CMake and doubles the build time"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder().user_agent(concat!("wikic/", env!("CARGO_PKG_VERSION")))
}
