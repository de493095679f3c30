//! Streamable HTTP, without sessions, behind checks of who asks and how often.

use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};

use super::Server;
use crate::base::error::{Error, Result};

const MAX_REQUEST_BYTES: usize = 1 << 20;
const LOOPBACK_HOSTS: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

pub struct Options {
    pub address: SocketAddr,
    pub token: Option<String>,
    pub requests_per_second: u32,
}

struct Guard {
    /// Of the token. These hashes compare in constant time.
    token: Option<blake3::Hash>,
    requests_per_second: u32,
    /// When the current second started, and the requests in it.
    second: Mutex<(Instant, u32)>,
}

/// Runs until the process is stopped. `announce` gets the address once it accepts connections.
pub fn serve(server: Server, options: Options, announce: impl FnOnce(SocketAddr)) -> Result<()> {
    let Options { address, token, requests_per_second } = options;
    let is_loopback = address.ip().is_loopback();
    if !is_loopback && token.is_none() {
        return Err(Error::new(format!("{address} can be reached from other machines, so it needs a token"))
            .hint("set SDL_HTTP_TOKEN to a long random string, or listen on 127.0.0.1"));
    }
    let failed = |cause: std::io::Error| {
        Error::new(format!("cannot serve on {address}: {cause}"))
            .hint("choose another address, or port 0 for a free one")
    };
    let listener = TcpListener::bind(address).map_err(failed)?;
    listener.set_nonblocking(true).map_err(failed)?;
    announce(listener.local_addr().map_err(failed)?);

    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MAX_REQUEST_BYTES)
        .with_allowed_origins(LOOPBACK_HOSTS.map(|host| format!("http://{host}:*")));
    // The Host check stops DNS rebinding. Elsewhere the token does, and the machine's names are unknown.
    let config = match is_loopback {
        true => {
            config.with_allowed_hosts(["localhost".into(), "127.0.0.1".into(), "::1".into(), address.ip().to_string()])
        }
        false => config.disable_allowed_hosts(),
    };
    let guard = Guard {
        token: token.map(|token| blake3::hash(token.as_bytes())),
        requests_per_second,
        second: Mutex::new((Instant::now(), 0)),
    };
    super::run(async move {
        let sessions = Arc::new(NeverSessionManager::default());
        let service = StreamableHttpService::new(move || Ok(server.for_another_client()), sessions, config);
        let routes = axum::Router::new().route_service("/mcp", service);
        let routes = routes.layer(middleware::from_fn_with_state(Arc::new(guard), admit));
        axum::serve(tokio::net::TcpListener::from_std(listener).map_err(failed)?, routes).await.map_err(failed)
    })
}

/// The token is checked first, so that strangers cannot use up the rate.
async fn admit(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let credentials =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let given = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    if guard.token.is_some() && guard.token != given.map(|(_, token)| blake3::hash(token.trim().as_bytes())) {
        let message = "send the server's SDL_HTTP_TOKEN as `Authorization: Bearer TOKEN`\n";
        return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], message).into_response();
    }
    if !guard.has_room() {
        let message = format!("over {} requests a second; wait, or raise `--max-rate`\n", guard.requests_per_second);
        return (StatusCode::TOO_MANY_REQUESTS, [(header::RETRY_AFTER, "1")], message).into_response();
    }
    next.run(request).await
}

impl Guard {
    fn has_room(&self) -> bool {
        let mut second = self.second.lock().expect("no holder panics");
        if second.0.elapsed() >= Duration::from_secs(1) {
            *second = (Instant::now(), 0);
        }
        second.1 = second.1.saturating_add(1);
        second.1 <= self.requests_per_second
    }
}
