//! Finds the calls of HTTP clients, and of the clients that frameworks have for tests.
//!
//! Invariant: a row holds only the method, host and path of a request. The query, the fragment and the credentials
//! before a host are dropped.

use super::scan::Scan;
use super::syntax::{Call, property};
use super::{ANY_METHOD, UNKNOWN_PART, http_method, row};
use crate::base::kinds::Wire;
use crate::semantics::facts::Wiring;

/// Takes the place of [`UNKNOWN_PART`] while a URL is split, because the `?` in that would start a query.
const UNKNOWN_MARK: &str = "\0";

/// How the names of clients end, in lower case. `get` on anything else is seldom a request.
const CLIENTS: [&str; 13] = [
    "client",
    "session",
    "requests",
    "httpx",
    "axios",
    "http",
    "api",
    "agent",
    "request",
    "supertest",
    "reqwest",
    "ky",
    "got",
];

struct Request {
    method: String,
    url: String,
}

/// Adds a row if the call is a request whose URL has a path.
pub fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    let Some(Request { method, url }) = request(scan, call) else { return };
    let url = url.replace(UNKNOWN_PART, UNKNOWN_MARK);
    let url = url.split(['#', '?']).next().unwrap_or_default();
    let (authority, path) = match url.split_once("://") {
        Some((_scheme, rest)) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
        // Without a scheme, an unknown start is taken for the host, as in `${base}/users`.
        None => url.split_at(url.len() - url.trim_start_matches(UNKNOWN_MARK).len()),
    };
    if !path.starts_with('/') {
        return;
    }
    // What stands before an `@` is a password.
    let host = authority.rsplit('@').next().unwrap_or(authority);
    let request = row(Wire::Request, call.node.line(), &method, &path.replace(UNKNOWN_MARK, UNKNOWN_PART));
    scan.add(call.node, Wiring { owner: host.replace(UNKNOWN_MARK, UNKNOWN_PART), ..request });
}

fn request<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<Request> {
    match call.name {
        "fetch" | "axios" => request_with_options(scan, call),
        "NewRequest" => request_with_method_at(scan, call, 0),
        "NewRequestWithContext" => request_with_method_at(scan, call, 1),
        "request" if is_on_client(call) => request_with_method_at(scan, call, 0),
        // These are the methods of Spring's `RestTemplate`.
        "getForObject" | "getForEntity" | "postForObject" | "postForEntity" => {
            let (method, _) = call.name.split_once("For")?;
            Some(Request { method: method.to_uppercase(), url: first_argument_text(scan, call)? })
        }
        _ => request_named_after_method(scan, call),
    }
}

/// Reads `fetch("/users", { method: "POST" })` and `axios({ url: "/users" })`.
fn request_with_options<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<Request> {
    let options = call.arguments().find(|argument| argument.kind() == "object");
    let method = match options.and_then(|options| property(options, "method")) {
        Some(method) => scan.text(method).unwrap_or(ANY_METHOD.into()).to_uppercase(),
        // Options that are not written in place may hold any method.
        None if options.is_none() && call.argument(1).is_some() => ANY_METHOD.into(),
        None => "GET".into(),
    };
    let url = match first_argument_text(scan, call) {
        Some(url) => url,
        None => scan.text(property(options?, "url")?)?,
    };
    Some(Request { method, url })
}

/// Reads a call whose argument at `position` is the method, and whose next is the URL:
/// `http.NewRequest(http.MethodGet, "/users", nil)`.
fn request_with_method_at<'t>(scan: &Scan<'t>, call: Call<'t>, position: usize) -> Option<Request> {
    let written = call.argument(position)?.text().trim_matches(['"', '\'']);
    let method = http_method(written.trim_start_matches("http.Method")).unwrap_or(ANY_METHOD);
    let url = scan.text(call.argument(position + 1)?)?;
    Some(Request { method: method.into(), url })
}

/// Reads `client.get("/users")` and `client.get(url="/users")`.
fn request_named_after_method<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<Request> {
    let method = http_method(call.name)?;
    if !is_on_client(call) {
        return None;
    }
    let url = match first_argument_text(scan, call) {
        Some(url) => url,
        None => scan.text(call.keyword("url")?)?,
    };
    Some(Request { method: method.into(), url })
}

fn first_argument_text<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<String> {
    scan.text(call.argument(0)?)
}

/// Whether the call is made on something whose name is that of a client.
fn is_on_client(call: Call) -> bool {
    let Some(receiver) = call.receiver else {
        return is_argument_of_perform(call);
    };
    let name = match Call::of(receiver) {
        // `Client::new().get(url)` is known by its type, and `request(app).get(url)` by its function.
        Some(maker) if maker.name == "new" => maker.receiver_text(),
        Some(maker) => maker.name,
        None => receiver.text(),
    };
    CLIENTS.iter().any(|ending| ends_with_in_any_case(name, ending))
}

/// Spring's tests say `mockMvc.perform(get("/"))`.
fn is_argument_of_perform(call: Call) -> bool {
    let outer = call.node.parent().and_then(|arguments| arguments.parent());
    outer.is_some_and(|outer| Call::named(outer, "perform").is_some())
}

fn ends_with_in_any_case(name: &str, ending: &str) -> bool {
    let start = name.len().saturating_sub(ending.len());
    name.get(start..).is_some_and(|end| end.eq_ignore_ascii_case(ending))
}
