//! Calls of HTTP clients, and of the clients that frameworks have for tests.

use super::scan::Scan;
use super::syntax::{Call, property};
use super::{ANY_METHOD, UNKNOWN_PART, http_method, row};
use crate::base::kinds::Wire;
use crate::semantics::facts::Wiring;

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

pub fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    let Some((method, url)) = request(scan, call) else { return };
    let url = url.split(['#']).next().unwrap_or_default().replace(UNKNOWN_PART, "\0");
    let url = url.split('?').next().unwrap_or_default();
    let (host, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
        None => url.split_at(url.len() - url.trim_start_matches('\0').len()),
    };
    if path.starts_with('/') {
        // What stands before an `@` is a password.
        let owner = host.rsplit('@').next().unwrap_or(host).replace('\0', UNKNOWN_PART);
        let request = row(Wire::Request, call.node.line(), &method, &path.replace('\0', UNKNOWN_PART));
        scan.add(call.node, Wiring { owner, ..request });
    }
}

fn request<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<(String, String)> {
    let text = |position| scan.text(call.argument(position)?);
    // Go says `http.MethodGet`.
    let method_at = |position| {
        let written = call.argument(position)?.text().trim_matches(['"', '\'']);
        Some(http_method(written.trim_start_matches("http.Method")).unwrap_or(ANY_METHOD).to_owned())
    };
    match call.name {
        "fetch" | "axios" => {
            let options = call.arguments().find(|argument| argument.kind() == "object");
            let method = match options.and_then(|options| property(options, "method")) {
                Some(method) => scan.text(method).unwrap_or(ANY_METHOD.into()).to_uppercase(),
                None if options.is_none() && call.argument(1).is_some() => ANY_METHOD.into(),
                None => "GET".into(),
            };
            Some((method, text(0).or_else(|| scan.text(property(options?, "url")?))?))
        }
        "NewRequest" => method_at(0).zip(text(1)),
        "request" if is_client(call) => method_at(0).zip(text(1)),
        "NewRequestWithContext" => method_at(1).zip(text(2)),
        "getForObject" | "getForEntity" | "postForObject" | "postForEntity" => {
            Some((call.name.split("For").next()?.to_uppercase(), text(0)?))
        }
        name => {
            let method = http_method(name).filter(|_| is_client(call))?;
            Some((method.into(), text(0).or_else(|| scan.text(call.keyword("url")?))?))
        }
    }
}

fn is_client(call: Call) -> bool {
    let Some(receiver) = call.receiver else {
        // Spring's `mockMvc.perform(get("/"))`.
        let outer = call.node.parent().and_then(|arguments| Call::of(arguments.parent()?));
        return outer.is_some_and(|outer| outer.name == "perform");
    };
    let name = Call::of(receiver)
        .map_or(receiver.text(), |made| if made.name == "new" { made.receiver_text() } else { made.name });
    let ends_with = |ending: &&str| {
        name.get(name.len().saturating_sub(ending.len())..).is_some_and(|end| end.eq_ignore_ascii_case(ending))
    };
    CLIENTS.iter().any(ends_with)
}
