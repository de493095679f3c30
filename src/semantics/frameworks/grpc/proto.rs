//! Reads the services of a `.proto` file. Each `rpc` is a route, and so is each path of its `google.api.http` option.

use crate::base::kinds::Wire;
use crate::base::paths;
use crate::base::text::line_ends;
use crate::semantics::extract::lexemes;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::{http_method, row};

/// The target of a row for a path of the HTTP option, as opposed to gRPC's own.
pub const OVER_HTTP: &str = "http";

pub fn rows(path: &str, text: &str) -> Vec<Wiring> {
    if paths::extension(path) != "proto" || paths::is_vendored(path) {
        return Vec::new();
    }
    let lexemes = lexemes::split(text);
    let mut rows = Vec::new();
    let (mut package, mut service, mut symbol, mut option) = (String::new(), "", String::new(), "");
    let (mut depth, mut line, mut counted_up_to) = (0_usize, 1, 0);
    for (position, &lexeme) in lexemes.iter().enumerate() {
        // Each lexeme is a slice of the text, so its address gives its offset.
        let offset = lexeme.as_ptr() as usize - text.as_ptr() as usize;
        line += line_ends(&text[counted_up_to..offset]);
        counted_up_to = offset;

        match &lexemes[position..] {
            ["{", ..] => depth += 1,
            ["}", ..] => depth = depth.saturating_sub(1),
            ["package", rest @ ..] if depth == 0 && package.is_empty() => {
                package = rest.iter().take_while(|part| **part != ";").chain(&["."]).copied().collect();
            }
            ["service", name, "{", ..] if depth == 0 => service = name,
            ["message" | "enum" | "extend", ..] if depth == 0 => service = "",
            ["rpc", name, "(", ..] if depth == 1 && !service.is_empty() => {
                symbol = format!("{service}.{name}");
                let route = row(Wire::Rpc, line, "POST", &format!("/{package}{service}/{name}"));
                rows.push(Wiring { symbol: symbol.clone(), owner: format!("{package}{service}"), ..route });
            }
            ["option", "(", "google", ".", "api", ".", name, ..] => option = name,
            ["option", ..] => option = "",
            [method, ":" | "=", path, ..] if depth > 1 && option == "http" && !service.is_empty() => {
                if let Some(method) = http_method(method) {
                    let route = row(Wire::Rpc, line, method, path.trim_matches(['"', '\'']));
                    let owner = format!("{package}{service}");
                    rows.push(Wiring { symbol: symbol.clone(), owner, target: OVER_HTTP.into(), ..route });
                }
            }
            _ => {}
        }
    }
    rows
}
