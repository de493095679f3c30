//! Looks at each message that is posted over HTTP: it answers one that cannot be read, and carries out cancellations.
//!
//! Invariant: every client counts its requests from the same start, so an id alone does not name a call. The handshake
//! gives each client a tag to send back, and a cancellation stops a call only if no other has that tag and id.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, MutexGuard};

use axum::body::{self, Body};
use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use rmcp::model::{ErrorCode, RequestId};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::oneshot;

use super::message::{self, Incoming, Refusal};

const MAX_REQUEST_BYTES: usize = 1 << 20;
/// Clients send this header back as they got it. The server keeps nothing for it, so any server takes any tag.
const TAG_HEADER: &str = "mcp-session-id";
/// The Language Server Protocol has this code for a cancelled request. JSON-RPC and MCP have none.
const CANCELLED: ErrorCode = ErrorCode(-32800);

/// The calls of tools that have not been answered yet.
#[derive(Default)]
pub struct OpenCalls(Mutex<Vec<OpenCall>>);

struct OpenCall {
    tag: Option<HeaderValue>,
    id: RequestId,
    cancel: oneshot::Sender<()>,
}

pub async fn inspect(State(calls): State<Arc<OpenCalls>>, request: Request, next: Next) -> Response {
    if request.method() != Method::POST {
        return next.run(request).await;
    }
    let (head, body) = request.into_parts();
    let Ok(bytes) = body::to_bytes(body, MAX_REQUEST_BYTES).await else {
        return respond(StatusCode::PAYLOAD_TOO_LARGE, &Refusal::too_long(MAX_REQUEST_BYTES, &[], &[]));
    };
    let json = match message::read(&bytes) {
        Incoming::Message(_, json) => json,
        Incoming::Unusable => return next.run(Request::from_parts(head, bytes.into())).await,
        Incoming::Refused(refusal) => return refuse(&refusal, Request::from_parts(head, Body::empty()), next).await,
    };
    let tag = head.headers.get(TAG_HEADER).cloned();
    let response = next.run(Request::from_parts(head, json.to_string().into()));
    match (json["method"].as_str(), id_in(&json["id"])) {
        (Some("initialize"), _) => with_new_tag(response.await),
        (Some("tools/call"), Some(id)) => tokio::select! {
            // Dropping the future of the response stops the call, just as a closed connection does.
            response = response => response,
            Ok(()) = calls.open(tag, id.clone()) => {
                respond(StatusCode::OK, &Refusal::new(Some(id), CANCELLED, "the request was cancelled"))
            }
        },
        (Some("notifications/cancelled"), _) => {
            let response = response.await;
            if response.status().is_success()
                && let Some(id) = id_in(&json["params"]["requestId"])
            {
                calls.cancel(&tag, &id);
            }
            response
        }
        _ => response.await,
    }
}

/// `emptied` is the request without its body. A fault in its headers, such as a foreign origin, is reported first.
async fn refuse(refusal: &Refusal, emptied: Request, next: Next) -> Response {
    let response = next.run(emptied).await;
    if response.status() != StatusCode::BAD_REQUEST {
        return response;
    }
    // A client hands an error to the caller only if the status says that the request was understood.
    respond(if refusal.code == ErrorCode::INVALID_PARAMS { StatusCode::OK } else { StatusCode::BAD_REQUEST }, refusal)
}

fn respond(status: StatusCode, refusal: &Refusal) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json")], refusal.to_json()).into_response()
}

fn with_new_tag(mut response: Response) -> Response {
    // Each `RandomState` has keys of its own, which come from the system's source of randomness.
    response.headers_mut().insert(TAG_HEADER, RandomState::new().hash_one(0).into());
    response
}

fn id_in(value: &Value) -> Option<RequestId> {
    RequestId::deserialize(value).ok()
}

impl OpenCalls {
    /// The receiver gets a message if the call is cancelled. Dropping it closes the call.
    fn open(&self, tag: Option<HeaderValue>, id: RequestId) -> oneshot::Receiver<()> {
        let (cancel, cancelled) = oneshot::channel();
        self.still_open().push(OpenCall { tag, id, cancel });
        cancelled
    }

    fn cancel(&self, tag: &Option<HeaderValue>, id: &RequestId) {
        let mut calls = self.still_open();
        let is_meant = |position: &usize| calls[*position].tag == *tag && calls[*position].id == *id;
        let meant: Vec<usize> = (0..calls.len()).filter(is_meant).collect();
        if let [position] = meant[..] {
            _ = calls.swap_remove(position).cancel.send(());
        }
    }

    fn still_open(&self) -> MutexGuard<'_, Vec<OpenCall>> {
        let mut calls = self.0.lock().expect("no holder panics");
        calls.retain(|call| !call.cancel.is_closed());
        calls
    }
}
