//! Finds the uses of Laravel's routes: by name, as in `route('cart')`, and by URL, as in `$this->get('/cart')`.

use crate::base::kinds::Wire;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::php::syntax::{Call, call_around, text_of};
use crate::semantics::frameworks::placeholders::without_query;
use crate::semantics::frameworks::{ANY_METHOD, Placed, UNKNOWN_PART, http_method, row};

pub fn of(call: Call) -> Option<Placed> {
    let row = by_name(call).or_else(|| by_url(call))?;
    Some(Placed::at(call.place(), row))
}

fn by_name(call: Call) -> Option<Wiring> {
    let verb = match call.name {
        "route" if call.receiver.is_none() => call_around(call.node).and_then(method_of).unwrap_or(ANY_METHOD),
        "route" if call.class_name() == "URL" || call.is_on_function("url") => ANY_METHOD,
        "route" if call.class_name() == "Redirect" || call.is_on_function("redirect") => "GET",
        "to_route" | "redirectToRoute" | "redirectRoute" | "assertRedirectToRoute" => "GET",
        "signedRoute" | "temporarySignedRoute" => ANY_METHOD,
        _ => return None,
    };
    Some(Wiring { target: call.string(0)?.into(), ..row(Wire::Request, call.place().line(), verb, "") })
}

/// The HTTP method that a call such as `postJson` uses.
fn method_of(call: Call) -> Option<&'static str> {
    match call.name {
        "visit" | "redirect" => Some("GET"),
        name => http_method(name.trim_end_matches("Json")),
    }
}

fn by_url(call: Call) -> Option<Wiring> {
    let (verb, url) = match call.name {
        "json" | "call" => (http_method(call.string(0)?)?, call.argument(1)?),
        "url" if call.receiver.is_none() => (ANY_METHOD, call.argument(0)?),
        _ => (method_of(call)?, call.argument(0)?),
    };
    let start = call.start();
    let is_client = start.class_name() == "Http";
    // Pest has these methods as functions.
    if !is_client && !matches!(start.receiver_text(), "" | "$this") {
        return None;
    }
    let url = text_of(url);
    let url = without_query(&url);
    let (host, path) = match url.split_once("://") {
        Some((_, rest)) if is_client => rest.split_at(rest.find('/')?),
        None if is_client && url.starts_with(UNKNOWN_PART) => url.split_at(UNKNOWN_PART.len()),
        None if url.starts_with('/') => ("", url),
        _ => return None,
    };
    Some(Wiring { owner: host.into(), ..row(Wire::Request, call.place().line(), verb, path) })
}
