//! Knows gRPC and Connect, in every language: `proto` reads the services, and `servers` and `clients` find their two
//! ends in code.
//!
//! Code names a service only through what is generated from it, such as `GreeterServicer`, and that code is often not
//! in the repository. So the ends are found by those names alone. Each place where a part of one stands is a "mark".
//!
//! Invariant: a row is only a guess at a service's name, and counts if the join finds a service that has it. Generated
//! code gives no rows.

mod clients;
mod proto;
mod servers;

use std::sync::LazyLock;

use memchr::memmem::Finder;

pub use clients::keeps_client;
pub use proto::OVER_HTTP;
pub(super) use proto::rows as rows_of_proto;
pub(super) use servers::declared_methods;

use super::Placed;
use crate::base::generated::is_generated;
use crate::base::text::last_word;
use crate::semantics::extract::Node;

static MARKS: LazyLock<[Finder; 9]> = LazyLock::new(|| {
    ["Client", "Stub", "Serv", ".service(", "Base", "Handler", "Grpc", "Controller", "credentials."].map(Finder::new)
});

/// The rows for the servers and clients in a file of code, in no particular order.
pub(super) fn ends(root: Node) -> Vec<Placed> {
    let text = root.source_between(0, root.end());
    let mut marks: Vec<usize> = MARKS.iter().flat_map(|finder| finder.find_iter(text.as_bytes())).collect();
    marks.sort_unstable();
    let mut words: Vec<Node> =
        marks.into_iter().map(|mark| root.leaf_at(mark + 1)).filter(|word| is_use_of_name(*word)).collect();
    words.dedup();

    let mut found = Vec::new();
    for word in words {
        servers::visit(word, &mut found);
        found.extend(clients::row_at(word));
    }
    if !found.is_empty() && is_generated("", text) {
        found.clear();
    }
    found
}

/// Whether it is a name, other than that of a type or function where it is declared.
fn is_use_of_name(word: Node) -> bool {
    let is_declaration = |parent: Node| {
        ["class", "type_spec", "function", "interface", "struct", "method_declaration"]
            .iter()
            .any(|kind| parent.kind().contains(kind))
    };
    let is_name = word.kind().ends_with("identifier") || word.kind() == "constant";
    is_name && !(word.field_name() == "name" && word.parent().is_some_and(is_declaration))
}

/// What stands between one of `starts` and one of `ends` in a name, if that can be a service's name.
fn between<'t>(word: &'t str, starts: &[&str], ends: &[&str]) -> Option<&'t str> {
    let rest = starts.iter().find_map(|start| word.strip_prefix(start))?;
    let service = ends.iter().find_map(|end| rest.strip_suffix(end))?;
    if service.starts_with(char::is_uppercase) { Some(service) } else { None }
}

/// The name before `word` in `Greeter.word` or `Greeter::word`.
fn qualifier(word: Node<'_>) -> &str {
    let before = word.source_between(0, word.start());
    let Some(before) = before.strip_suffix('.').or(before.strip_suffix("::")) else { return "" };
    last_word(before)
}

/// The `Greeter` of `Client<typeof Greeter>`.
fn type_argument(word: Node<'_>) -> Option<&str> {
    let argument = word.parent()?.field("type_arguments")?.first()?.text();
    Some(last_word(argument.strip_prefix("typeof ")?))
}
