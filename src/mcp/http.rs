//! Serves the tools over streamable HTTP, without sessions.
//!
//! Invariant: an address that other machines can reach is served only with a token. Every request passes the check of
//! the token and that of the rate before it reaches the server.

use std::io;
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
use super::posts::{self, OpenCalls};
use crate::base::error::{Error, Result};

const LOOPBACK_ORIGINS: [&str; 3] = ["http://localhost:*", "http://127.0.0.1:*", "http://[::1]:*"];

pub struct Options {
    pub address: SocketAddr,
    pub token: Option<String>,
    pub requests_per_second: u32,
}

/// Runs until the process is stopped. `announce` gets the address once it accepts connections.
pub fn serve(server: Server, options: Options, announce: impl FnOnce(SocketAddr)) -> Result<()> {
    let address = options.address;
    if !address.ip().is_loopback() && options.token.is_none() {
        return Err(Error::usage(format!("{address} can be reached from other machines, so it needs a token"))
            .hint("set SDL_HTTP_TOKEN to a long random string, or listen on 127.0.0.1"));
    }
    let cannot_serve = |cause: io::Error| {
        Error::system(format!("cannot serve on {address}: {cause}"))
            .hint("choose another address, or port 0 for a free one")
            .caused_by(cause)
    };
    let listener = TcpListener::bind(address).map_err(cannot_serve)?;
    listener.set_nonblocking(true).map_err(cannot_serve)?;
    announce(listener.local_addr().map_err(cannot_serve)?);

    let config = transport_config(address);
    let guard = Arc::new(Guard::new(&options));
    super::run(async move {
        server.served.start();
        let sessions = Arc::new(NeverSessionManager::default());
        let service = StreamableHttpService::new(move || Ok(server.for_another_client()), sessions, config);
        let guarded = middleware::from_fn_with_state(guard, admit);
        let inspected = middleware::from_fn_with_state(Arc::new(OpenCalls::default()), posts::inspect);
        let routes = axum::Router::new().route_service("/mcp", service).route_layer(inspected).layer(guarded);
        let listener = tokio::net::TcpListener::from_std(listener).map_err(cannot_serve)?;
        axum::serve(listener, routes).await.map_err(cannot_serve)
    })
}

fn transport_config(address: SocketAddr) -> StreamableHttpServerConfig {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_allowed_origins(LOOPBACK_ORIGINS);
    if address.ip().is_loopback() {
        // Checking the `Host` header stops DNS rebinding.
        let own_address = address.ip().to_string();
        config.with_allowed_hosts(["localhost", "127.0.0.1", "::1", &own_address])
    } else {
        // The names of this machine are unknown, and the token stops rebinding here.
        config.disable_allowed_hosts()
    }
}

async fn admit(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    // The token is checked first, so that strangers cannot use up the rate.
    if !guard.accepts(bearer_token(&request)) {
        let message = "send the server's SDL_HTTP_TOKEN as `Authorization: Bearer TOKEN`\n";
        return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], message).into_response();
    }
    if guard.count_request() > guard.requests_per_second {
        let message = format!("over {} requests a second; wait, or raise `--max-rate`\n", guard.requests_per_second);
        return (StatusCode::TOO_MANY_REQUESTS, [(header::RETRY_AFTER, "1")], message).into_response();
    }
    next.run(request).await
}

fn bearer_token(request: &Request) -> Option<&str> {
    let authorization = request.headers().get(header::AUTHORIZATION)?.to_str().ok()?;
    let (scheme, token) = authorization.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("bearer") { Some(token.trim()) } else { None }
}

/// Knows who may ask, and how often.
struct Guard {
    /// The token is kept as a hash, because these hashes compare in constant time.
    token_hash: Option<blake3::Hash>,
    requests_per_second: u32,
    current_second: Mutex<Second>,
}

struct Second {
    started: Instant,
    requests: u32,
}

impl Second {
    fn starting_now() -> Self {
        Self { started: Instant::now(), requests: 0 }
    }
}

impl Guard {
    fn new(options: &Options) -> Self {
        Self {
            token_hash: options.token.as_ref().map(|token| blake3::hash(token.as_bytes())),
            requests_per_second: options.requests_per_second,
            current_second: Mutex::new(Second::starting_now()),
        }
    }

    fn accepts(&self, token: Option<&str>) -> bool {
        let Some(expected) = self.token_hash else { return true };
        token.is_some_and(|token| blake3::hash(token.as_bytes()) == expected)
    }

    /// Counts one more request, and gives the number of them in the current second.
    fn count_request(&self) -> u32 {
        let mut second = self.current_second.lock().expect("no holder panics");
        if second.started.elapsed() >= Duration::from_secs(1) {
            *second = Second::starting_now();
        }
        second.requests = second.requests.saturating_add(1);
        second.requests
    }
}
