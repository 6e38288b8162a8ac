//! The protocol over Streamable HTTP, for one request of one member.

use std::sync::Arc;

use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};

use super::handler::{Server, Visitor};
use crate::base::limits;
use crate::team::Team;
use crate::team::tokens::Member;

/// `agent` names the client, if the request itself does not. The caller has checked the host and the origin.
pub fn service(
    team: Arc<Team>,
    member: Member,
    agent: Option<String>,
) -> StreamableHttpService<Server, NeverSessionManager> {
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(limits::REQUEST_BYTES as usize);
    let visitor = Arc::new(Visitor {
        team,
        member,
        agent,
    });
    let server = move || Ok(Server::Shared(Arc::clone(&visitor)));
    StreamableHttpService::new(server, Arc::default(), config)
}
