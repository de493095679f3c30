//! Finds the names that hold a client of a service: a variable, a parameter or a field, or a function that gives one.
//!
//! A row has the service as its name, the holder as its owner, and the name that makes or types the client as its
//! target. The join finds the calls on them, since a holder may be used in any file.

use super::{between, qualifier, type_argument};
use crate::base::kinds::Wire;
use crate::base::text::last_word;
use crate::semantics::extract::Node;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::syntax::Call;
use crate::semantics::frameworks::{Placed, is_among, row};

/// How the names of generated clients end. A longer ending comes before one that it ends with.
const ENDINGS: [&str; 9] = [
    "PromiseClient",
    "ClientImpl",
    "Client",
    "BlockingStub",
    "BlockingV2Stub",
    "FutureStub",
    "CoroutineStub",
    "AsyncStub",
    "Stub",
];
/// Clients of other things, which are too common to get a row each.
const NOT_SERVICES: &str = "New Http HTTP Web Rest Test Query Api API Redis Mongo Prisma Apollo Async Grpc Mock Fake";
/// The kinds of nodes that give a name a value or a type.
const DECLARATIONS: &str = "assignment assignment_expression assignment_statement short_var_declaration var_spec \
    variable_declarator variable_declaration local_variable_declaration let_declaration field_declaration \
    public_field_definition property_declaration property_signature parameter parameter_declaration formal_parameter \
    required_parameter typed_parameter typed_default_parameter class_parameter pair keyed_element field_initializer";
/// A holder stands no further above the client's name than this.
const MAX_LEVELS: usize = 10;

pub(super) fn row_at(word: Node) -> Option<Placed> {
    let service = service_of(word).filter(|service| !is_among(NOT_SERVICES, service))?;
    let holder = holder_of(word)?;
    let client = row(Wire::RpcClient, word.line(), "", service);
    Some(Placed::at(word, Wiring { owner: holder.into(), target: word.text().into(), ..client }))
}

fn service_of(word: Node<'_>) -> Option<&str> {
    let name = word.text();
    let first_argument =
        || Some(word.ancestors().take(2).find_map(|outer| Call::named(outer, name))?.argument(0)?.text());
    let written = match name {
        "createClient" | "createPromiseClient" | "createCallbackClient" | "useClient" => last_word(first_argument()?),
        "getService" => last_word(first_argument()?.trim_matches(['"', '\''])),
        "Client" | "PromiseClient" | "CallbackClient" => type_argument(word)?,
        "Stub" | "NewStub" | "newStub" | "newBlockingStub" | "newFutureStub" => {
            qualifier(word).trim_end_matches("Grpc")
        }
        // A client that is loaded at run time is made by `new shop.Carts(address, grpc.credentials.createSsl())`.
        "credentials" => Call::of(word.ancestors().take(6).find(|outer| outer.kind() == "new_expression")?)?.name,
        _ => return between(name, &["New", ""], &ENDINGS).or(between(name, &[""], &ENDINGS)),
    };
    between(written, &[""], &[""])
}

/// The name that holds the client. It is empty if the client is used on the spot, and `None` for a mention, such as an
/// import, that makes no client.
fn holder_of(word: Node<'_>) -> Option<&str> {
    let mut is_made = false;
    let mut inner = word;
    for outer in word.ancestors().take(MAX_LEVELS) {
        if is_among(DECLARATIONS, outer.kind()) {
            return Some(declared_name(outer));
        }
        if outer.kind() == "return_statement" {
            return Some(outer.ancestors().find_map(function_name).unwrap_or_default());
        }
        if let Some(name) = function_name(outer) {
            return Some(name);
        }
        if let Some(call) = Call::of(outer) {
            // What is held then is the answer, or something that was given the client.
            let is_argument = inner.field_name() == "arguments";
            let is_used = if is_argument { !call.name.starts_with("use") } else { !keeps_client(call.name) };
            if is_made && is_used {
                break;
            }
            is_made = word.text() != "credentials" || outer.kind() == "new_expression";
        } else if outer.kind().contains("block") || outer.kind().ends_with("_statement") {
            break;
        }
        inner = outer;
    }
    if is_made { Some("") } else { None }
}

/// Whether a method of this name gives the client back, perhaps with other settings.
pub fn keeps_client(name: &str) -> bool {
    // `withDeadline` is a setting, but `withdraw` may be a method of the service.
    let after_start = ["with", "With", "max"].iter().find_map(|start| name.strip_prefix(start));
    let is_setting = after_start.is_some_and(|rest| !rest.starts_with(char::is_lowercase));
    is_setting
        || is_among(
            "new connect await unwrap expect map_err context clone lock as_mut as_ref send_compressed accept_compressed",
            name,
        )
}

fn function_name(node: Node<'_>) -> Option<&str> {
    let is_function = node.kind().starts_with("function_") || node.kind().starts_with("method_de");
    if is_function { Some(node.field("name")?.text()) } else { None }
}

fn declared_name(declaration: Node<'_>) -> &str {
    if let Some(inner) = declaration.child("variable_declarator").or(declaration.child("variable_declaration")) {
        return declared_name(inner);
    }
    let fields = ["name", "pattern", "left", "key", "field", "declarator"];
    let named = fields.iter().find_map(|field| declaration.field(field)).or(declaration.child("simple_identifier"));
    let written = named.or(declaration.first()).map_or("", Node::text);
    // Go's `client, err := …` has the client first.
    last_word(written.split(',').next().unwrap_or(written))
}
