//! Gives the rows that follow from the path of a Razor file: the routes of `@page`, and the links of tag helpers.
//!
//! Invariant: a page is named by its path under `Pages`, as in `/Carts/Edit`, and an action as in `Cart.Show`.

use super::ASPNET;
use crate::base::kinds::Wire;
use crate::base::paths;
use crate::base::text::line_ends;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::{ANY_METHOD, row};

const ROUTER: &str = "page";

pub fn rows(path: &str, text: &str) -> Vec<Wiring> {
    let is_component = path.ends_with(".razor");
    if !is_component && !path.ends_with(".cshtml") {
        return Vec::new();
    }
    let text = without_comments(text);
    let page = page_name(path);
    let mut rows = Vec::new();
    for (line, content) in (1..).zip(text.lines()) {
        let Some(rest) = content.trim_start_matches('\u{feff}').trim().strip_prefix("@page") else { continue };
        if !rest.is_empty() && !rest.starts_with([' ', '"']) {
            continue;
        }
        let template = rest.split('"').nth(1).unwrap_or_default();
        let route = |verb: &str, path: &str| Wiring { owner: ROUTER.into(), ..row(Wire::Route, line, verb, path) };
        if is_component {
            rows.push(route("GET", template));
        } else if let Some(page) = &page {
            rows.extend(paths_of_page(path, page, template).iter().map(|path| route(ANY_METHOD, path)));
            rows.push(row(Wire::RouteName, line, "", page));
        }
    }
    if !rows.is_empty() {
        rows.push(Wiring { owner: ROUTER.into(), ..row(Wire::Router, 1, ASPNET.name, "") });
    }
    add_links(path, page.as_deref(), &text, &mut rows);
    rows
}

fn without_comments(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("@*") {
        let (comment, after) = after.split_once("*@").unwrap_or((after, ""));
        kept.push_str(before);
        kept.extend(comment.matches('\n'));
        rest = after;
    }
    kept + rest
}

fn page_name(path: &str) -> Option<String> {
    let whole = format!("/{}", paths::without_extension(path));
    Some(format!("/{}", whole.split_once("/Pages/")?.1))
}

/// A template goes after the page's own path, unless it starts at the root. `Index` also answers for its folder.
fn paths_of_page(path: &str, page: &str, template: &str) -> Vec<String> {
    let template = template.trim_start_matches('~');
    if template.starts_with('/') {
        return vec![template.to_owned()];
    }
    let area =
        path.split('/').skip_while(|folder| *folder != "Areas").nth(1).map_or(String::new(), |area| format!("/{area}"));
    let ending = if template.is_empty() { String::new() } else { format!("/{template}") };
    [page].into_iter().chain(page.strip_suffix("/Index")).map(|own| format!("{area}{own}{ending}")).collect()
}

/// Reads tags such as `<a asp-controller="Cart" asp-action="Show">` and `<form asp-page="./Edit">`.
fn add_links(path: &str, page: Option<&str>, text: &str, rows: &mut Vec<Wiring>) {
    let mut line = 1;
    for tag in text.split('<') {
        let attribute = |name: &str| {
            let value = tag.split_once(&format!("{name}=\""))?.1.split('"').next()?;
            if value.contains('@') { None } else { Some(value) }
        };
        let target = if !tag.contains("asp-") {
            None
        } else if let Some(action) = attribute("asp-action") {
            let own_controller = paths::file_name(paths::parent(path));
            Some(format!("{}.{action}", attribute("asp-controller").unwrap_or(own_controller)))
        } else if let Some(other) = attribute("asp-page") {
            let folder = if other.starts_with('/') { "" } else { paths::parent(page.unwrap_or_default()) };
            paths::join(folder.trim_start_matches('/'), other).map(|joined| format!("/{joined}"))
        } else {
            attribute("asp-route").map(str::to_owned)
        };
        if let Some(target) = target {
            let is_get =
                tag.starts_with("a ") || attribute("method").is_some_and(|method| method.eq_ignore_ascii_case("get"));
            rows.push(Wiring { target, ..row(Wire::Request, line, if is_get { "GET" } else { "POST" }, "") });
        }
        line += line_ends(tag);
    }
}
