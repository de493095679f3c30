//! Finds the uses of routes in C#: by `HttpClient`, and by the name of an action or a route.

use crate::base::kinds::Wire;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::dotnet::syntax::{Call, Strings, enclosing, plain_string};
use crate::semantics::frameworks::placeholders::without_query;
use crate::semantics::frameworks::{ANY_METHOD, Placed, UNKNOWN_PART, http_method, row};

/// How the name of a client's method ends after its HTTP method.
const ENDINGS: [&str; 6] = ["FromJsonAsync", "AsJsonAsync", "StringAsync", "StreamAsync", "ByteArrayAsync", "Async"];

pub fn of<'t>(call: Call<'t>, strings: &Strings<'t>) -> Option<Placed> {
    let row = by_name(call).or_else(|| by_url(call, strings))?;
    Some(Placed::at(call.place, row))
}

fn by_name(call: Call) -> Option<Wiring> {
    let is_on = |helper: &str| call.receiver.is_some_and(|receiver| receiver.text() == helper);
    let (verb, target) = match call.name {
        "RedirectToAction" | "RedirectToActionPermanent" | "CreatedAtAction" => ("GET", action_at(call, 0)?),
        "Action" | "ActionLink" if is_on("Url") => (ANY_METHOD, action_at(call, 0)?),
        "ActionLink" if is_on("Html") => ("GET", action_at(call, 1)?),
        "BeginForm" if is_on("Html") => ("POST", action_at(call, 0)?),
        "RedirectToRoute" | "CreatedAtRoute" | "RedirectToPage" => ("GET", call.string(0, "routeName")?.to_owned()),
        "RouteUrl" | "Link" | "Page" if is_on("Url") => (ANY_METHOD, call.string(0, "routeName")?.to_owned()),
        _ => return None,
    };
    Some(Wiring { target, ..row(Wire::Request, call.place.line(), verb, "") })
}

/// Gives `Cart.Show` for the arguments `"Show", "Cart"`. Without the second, the controller is the one around the call.
fn action_at(call: Call, position: usize) -> Option<String> {
    let action = call.string(position, "actionName")?;
    let controller = match call.argument(position + 1, "controllerName").and_then(plain_string) {
        Some(named) => named,
        None => enclosing(call.node, "class_declaration")?.text_of("name").strip_suffix("Controller")?,
    };
    Some(format!("{controller}.{}", action.trim_end_matches("Async")))
}

fn by_url<'t>(call: Call<'t>, strings: &Strings<'t>) -> Option<Wiring> {
    let verb = ENDINGS.iter().find_map(|ending| http_method(call.name.strip_suffix(ending)?))?;
    // A cache and a repository have a `GetAsync` too.
    let receiver = call.receiver?.text().to_lowercase();
    if !call.name.contains("Json") && !receiver.contains("client") && !receiver.contains("http") {
        return None;
    }
    let url = strings.text(call.argument(0, "requestUri")?);
    let url = without_query(&url);
    let (host, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_at(rest.find('/')?),
        None if url.starts_with(UNKNOWN_PART) => url.split_at(UNKNOWN_PART.len()),
        None => ("", url),
    };
    if path.is_empty() {
        return None;
    }
    let path = format!("/{}", path.trim_start_matches('/'));
    Some(Wiring { owner: host.into(), ..row(Wire::Request, call.place.line(), verb, &path) })
}
