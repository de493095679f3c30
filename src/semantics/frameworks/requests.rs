//! Finds the calls of HTTP clients, and of the clients that frameworks have for tests.
//!
//! A call whose URL is a parameter makes its function a wrapper, and any call that is given a URL may be a call of
//! one. `query::services` joins the two.
//!
//! Invariant: a row holds only the method, host and path of a request. The query, the fragment and the credentials
//! before a host are dropped.

use super::request_parts::{self, Method, Url, is_function, method_among};
use super::scan::Scan;
use super::syntax::{Assignment, Call};
use super::{UNKNOWN_PART, http_method, is_among, placeholders, row};
use crate::base::casing::ends_with_in_any_case;
use crate::base::kinds::Wire;
use crate::base::words;
use crate::semantics::extract::Node;
use crate::semantics::facts::Wiring;

/// How the names of clients end, in lower case. `get` on anything else is seldom a request.
const CLIENTS: &str = "client session requests httpx axios http api agent request supertest reqwest ky got $ jquery \
    resttemplate axiosinstance dio";
/// The names among those that stores of keys and values have too.
const STORES: [&str; 4] = ["client", "session", "request", "$"];
/// The functions that send a request to the URL that they are given, whatever they are called on.
const SENDERS: &str = "fetch $fetch ofetch axios ky ajax useFetch useLazyFetch useSWR EventSource NewRequest \
    NewRequestWithContext urlopen";
/// A function with one of these words in its name may send a request.
const SENDING_WORDS: &str = "fetch fetcher request req api http send call execute do ajax query mutation get post put \
    patch delete del client";
/// The variable in which the clients of OpenAPI Generator build each path.
const GENERATED_PATH: &str = "localVarPath";

/// Adds the rows of a call that is a request, or may lead to one.
pub fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    let Some(url) = request_parts::url_among(scan, call) else { return };
    let given_method = method_among(scan, call);
    let own_method = sent_method(call, given_method, &url);
    match (url, own_method) {
        (Url::Parameter { function, prefix }, Some(method)) => add_wrapper(scan, function, method, &prefix, ""),
        (Url::Parameter { function, prefix }, None) => {
            if matches!(given_method, Method::Named(_)) || may_send(call.name) {
                add_wrapper(scan, function, given_method.or_default(""), &prefix, call.name);
            }
        }
        (Url::Written(url), _) => visit_written(scan, call, &url, own_method, given_method),
    }
}

fn visit_written<'t>(scan: &mut Scan<'t>, call: Call<'t>, url: &str, own_method: Option<&str>, given_method: Method) {
    let Some(mut address) = Address::of(url) else { return };
    let is_wrapped = !is_among(SENDERS, call.name) && is_named_like_wrapper(call);
    let has_base = !address.host.is_empty();
    if (is_wrapped || address.is_relative) && address.host.is_empty() {
        address.host = UNKNOWN_PART.into();
    }
    // `session.get("user")` asks for a key.
    let is_one_word = address.is_relative && !address.path[1..].contains('/');
    let may_be_store = STORES.iter().any(|ending| ends_with_in_any_case(call.receiver_text(), ending));
    if let Some(method) = own_method
        && (has_base || !is_one_word || !may_be_store)
    {
        scan.add(call.node, address.row(Wire::Request, call.node.line(), method));
    }
    let may_be_wrapper = match own_method {
        Some(_) => is_wrapped,
        None if address.is_relative => !is_one_word && may_send(call.name),
        None => address.path.len() > 1 && !address.names_file() && !is_assertion(call.name),
    };
    if may_be_wrapper && !call.name.is_empty() {
        let passed = address.row(Wire::PassesUrl, call.node.line(), given_method.or_default(""));
        scan.add(call.node, Wiring { target: call.name.into(), ..passed });
    }
}

/// Adds the request of a generated client that keeps its path in a variable, and its method somewhere near.
pub fn visit_assignment<'t>(scan: &mut Scan<'t>, assignment: &Assignment<'t>) {
    if assignment.name.text() == GENERATED_PATH
        && let Some(address) = scan.text(assignment.value).and_then(|url| Address::of(&url))
        && let Some(method) = request_parts::method_in_function_around(assignment.name)
    {
        scan.add(assignment.name, address.row(Wire::Request, assignment.name.line(), method));
    }
}

/// Adds the request that an object describes, as `{ url: "/carts", method: "POST" }` does, unless a call takes it.
pub fn visit_object<'t>(scan: &mut Scan<'t>, object: Node<'t>) {
    let is_argument = object.parent().is_some_and(|parent| parent.kind().starts_with("argument"));
    if !is_argument
        && let Some((method, url)) = request_parts::described_by(scan, object)
        && let Some(address) = Address::of(&url)
    {
        scan.add(object, address.row(Wire::Request, object.line(), method));
    }
}

fn add_wrapper<'t>(scan: &mut Scan<'t>, function: Node<'t>, method: &str, prefix: &str, callee: &str) {
    let address =
        Address::of(prefix).unwrap_or(Address { host: prefix.into(), path: String::new(), is_relative: false });
    let wrapper = address.row(Wire::Wrapper, function.line(), method);
    scan.add(function, Wiring { target: callee.into(), ..wrapper });
}

/// The method that a call sends, if it is known to be a request. It is empty if the caller of a wrapper may choose.
fn sent_method(call: Call, given: Method, url: &Url) -> Option<&'static str> {
    let unstated = if matches!(url, Url::Parameter { .. }) { "" } else { "GET" };
    // An instance of axios or ky can be called itself.
    let is_called_client = matches!(call.name, "client" | "instance") && matches!(url, Url::Parameter { .. });
    if is_among(SENDERS, call.name) || is_called_client || (call.name == "request" && is_on_client(call)) {
        return Some(given.or_default(unstated));
    }
    if matches!((call.receiver_text(), call.name), ("page", "goto") | ("cy", "visit" | "request")) {
        return Some(given.or_default("GET"));
    }
    // Spring's clients say `client.get().uri("/carts")`.
    if call.name == "uri" {
        return call.chain().find_map(|earlier| http_method(earlier.name));
    }
    if let Some(method) = method_in_name(call.name)
        && (is_on_client(call) || is_on_form(call, url))
    {
        return Some(method);
    }
    // A generated client hands an object with a method and a URL to a function of any name.
    match given {
        Method::Named(method) if request_parts::has_description(call) && matches!(url, Url::Written(_)) => Some(method),
        _ => None,
    }
}

/// The method that a name such as `post`, `del`, `getJSON` or `PostAsJsonAsync` starts with.
fn method_in_name(name: &str) -> Option<&'static str> {
    let words = words::split(name);
    let (first, rest) = words.split_first()?;
    let is_plain = rest.iter().all(|word| is_among("for from as object entity json string async form", word));
    if !is_plain {
        return None;
    }
    http_method(if first == "del" { "delete" } else { first })
}

/// Whether the call is made on something whose name is that of a client, or is a bare `get("/carts")`.
fn is_on_client(call: Call) -> bool {
    let Some(receiver) = call.receiver else {
        let is_decorator = call.node.parent().is_some_and(|parent| parent.kind() == "decorator");
        return !is_decorator && !call.arguments().any(is_function);
    };
    let name = match Call::of(receiver) {
        // `Client::new().get(url)` is known by its type, and `request(app).get(url)` by its function.
        Some(maker) if maker.name == "new" => maker.receiver_text(),
        Some(maker) => maker.name,
        None => receiver.text().trim_end_matches(')'),
    };
    CLIENTS.split_whitespace().any(|ending| ends_with_in_any_case(name, ending))
}

/// Inertia's forms send themselves, as in `form.post("/carts")`. Other forms have a `get` and a `delete` for fields.
fn is_on_form(call: Call, url: &Url) -> bool {
    let is_path = matches!(url, Url::Written(text) if text.starts_with('/'));
    is_path && ["form", "inertia"].iter().any(|ending| ends_with_in_any_case(call.receiver_text(), ending))
}

/// Whether the project itself may have written the function, which then adds a base to the URL.
fn is_named_like_wrapper(call: Call) -> bool {
    match call.receiver {
        Some(receiver) => ends_with_in_any_case(receiver.text(), "api"),
        None => !is_argument_of_perform(call),
    }
}

/// Spring's tests say `mockMvc.perform(get("/"))`, perhaps with more calls chained on the inner one.
fn is_argument_of_perform(call: Call) -> bool {
    let mut outwards = call.node.ancestors();
    let arguments = outwards.find(|node| Call::of(*node).is_none());
    arguments.and_then(Node::parent).is_some_and(|outer| Call::named(outer, "perform").is_some())
}

fn may_send(name: &str) -> bool {
    words::split(name).iter().any(|word| is_among(SENDING_WORDS, word))
}

fn is_assertion(name: &str) -> bool {
    words::split(name).first().is_some_and(|word| is_among("assert expect to equal", word))
}

/// The parts of a URL that are kept.
pub struct Address {
    pub host: String,
    /// It starts with a `/`.
    pub path: String,
    /// Whether it was written without that `/`, and so continues some base.
    pub is_relative: bool,
}

impl Address {
    /// Takes the place of [`UNKNOWN_PART`] while a URL is split, because the `?` in that would start a query.
    const UNKNOWN_MARK: &str = "\0";

    pub fn of(url: &str) -> Option<Self> {
        // A constant from elsewhere stands in for the host until the join finds what it holds.
        if let Some((_, rest)) = placeholders::split_first(url) {
            let host = url[..url.len() - rest.len()].to_owned();
            if rest.is_empty() || rest.starts_with('?') {
                return Some(Self { host, path: String::new(), is_relative: false });
            }
            return Some(Self { host, ..Self::of(rest)? });
        }
        let url = url.replace(UNKNOWN_PART, Self::UNKNOWN_MARK);
        let url = url.split(['#', '?']).next().unwrap_or_default();
        let (authority, path) = match url.split_once("://") {
            Some((_scheme, rest)) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
            // Without a scheme, an unknown start is taken for the host, as in `${base}/users`.
            None => url.split_at(url.len() - url.trim_start_matches(Self::UNKNOWN_MARK).len()),
        };
        let is_relative = path.starts_with(|first: char| first.is_ascii_alphabetic()) && !path.contains(['.', ':']);
        if (!is_relative && !path.starts_with('/')) || path.contains(char::is_whitespace) {
            return None;
        }
        // What stands before an `@` is a password.
        let host = authority.rsplit('@').next().unwrap_or(authority);
        let path = if is_relative { format!("/{path}") } else { path.to_owned() };
        let restored = |part: &str| part.replace(Self::UNKNOWN_MARK, UNKNOWN_PART);
        Some(Self { host: restored(host), path: restored(&path), is_relative })
    }

    pub fn names_file(&self) -> bool {
        self.path.rsplit('/').next().is_some_and(|last| last.contains('.'))
    }

    pub fn row(&self, kind: Wire, line: u32, method: &str) -> Wiring {
        Wiring { owner: self.host.clone(), ..row(kind, line, method, &self.path) }
    }
}
