//! Finds the code that answers a service: a type that builds on its generated base, a value that is registered for it,
//! or a method that says so itself.
//!
//! A row has the service as its name. If it has an owner, that is the one method that it answers. If it has a target,
//! that is what answers, and otherwise its own symbol does.

use super::{between, qualifier, type_argument};
use crate::base::generated::is_generated;
use crate::base::kinds::Wire;
use crate::base::text::last_word;
use crate::semantics::extract::{Definition, Node};
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::syntax::{Assignment, Call, is_name};
use crate::semantics::frameworks::{Placed, row};

/// A variable's declaration is looked for among no more nodes than this.
const MAX_SEARCHED_NODES: usize = 20_000;

pub(super) fn visit(word: Node, found: &mut Vec<Placed>) {
    if let Some((service, implementation)) = registration(word) {
        add_registered(service, implementation, found);
    } else if let Some(service) = base_type(word) {
        found.push(Placed::at(word, row(Wire::RpcServer, word.line(), "", service)));
    }
}

/// The service whose generated base or interface `word` is.
fn base_type(word: Node<'_>) -> Option<&str> {
    let name = word.text();
    if name == "ServiceImpl" || name == "ServiceImplementation" {
        return type_argument(word);
    }
    let of_its_name = between(name, &["Unimplemented", "Unsafe"], &["Server", "Handler"]).or(between(
        name,
        &[""],
        &["Servicer", "CoroutineImplBase", "ImplBase"],
    ));
    if of_its_name.is_some() {
        return of_its_name;
    }
    let service = match name {
        "Service" => between(qualifier(word), &[""], &[""]),
        _ if name.strip_suffix("Base") == Some(qualifier(word)) => return between(name, &[""], &["Base"]),
        _ => between(name, &[""], &["Server", "Controller", "Handlers"]),
    }?;
    // These endings are common, so they count only for what a type inherits or an object is declared as.
    let is_inherited = |outer: Node| match outer.kind() {
        "implements_clause" | "base_class_clause" | "superclass" => true,
        "field_declaration" => outer.field("name").is_none() && outer.field("declarator").is_none(),
        "variable_declarator" => outer.field("value").is_some_and(|value| value.kind() == "object"),
        _ => false,
    };
    if word.ancestors().take(3).any(is_inherited) { Some(service) } else { None }
}

/// The service and the value of a call such as `pb.RegisterGreeterServer(server, &greeter{})`.
fn registration<'t>(word: Node<'t>) -> Option<(&'t str, Node<'t>)> {
    let name = word.text();
    if !["Register", "New", "add", "service"].iter().any(|start| name.starts_with(start)) {
        return None;
    }
    let call = word.ancestors().take(2).find_map(|outer| Call::named(outer, name))?;
    if let Some(service) = between(name, &["Register"], &["HandlerServer", "Server"]) {
        return Some((service, call.arguments().last()?));
    }
    if let Some(service) = between(name, &["add_"], &["Servicer_to_server"]) {
        return Some((service, call.argument(0)?));
    }
    if call.receiver_text().ends_with("connect") {
        return Some((between(name, &["New"], &["Handler"])?, call.argument(0)?));
    }
    if name != "addService" && name != "service" {
        return None;
    }
    let service = last_word(call.argument(0)?.text().trim_end_matches(".service"));
    Some((between(service, &[""], &[""])?, call.argument(1)?))
}

fn add_registered(service: &str, implementation: Node, found: &mut Vec<Placed>) {
    let served_by = |node: Node| Wiring {
        target: last_word(node.text()).into(),
        target_line: node.line(),
        ..row(Wire::RpcServer, node.line(), "", service)
    };
    let value = declared_as(implementation).unwrap_or(implementation);
    if value.kind() != "object" {
        found.push(Placed::at(implementation, served_by(value)));
        return;
    }
    for entry in value.children() {
        let owner =
            entry.field("key").or(entry.field("name")).unwrap_or(entry).text().trim_matches(['"', '\'']).to_owned();
        let answer = entry.field("value").unwrap_or(entry);
        let answer = Call::named(answer, "bind").and_then(|bind| bind.receiver).unwrap_or(answer);
        if answer.is_leaf() || is_name(answer) {
            found.push(Placed::at(entry, Wiring { owner, ..served_by(answer) }));
        } else {
            // The row stands in the function, so that it belongs to its symbol if it has one.
            let inside = answer.field("body").unwrap_or(answer);
            found.push(Placed::at(inside, Wiring { owner, ..row(Wire::RpcServer, entry.line(), "", service) }));
        }
    }
}

/// The value or the type that a variable has where the function around it declares it.
fn declared_as(variable: Node) -> Option<Node> {
    let is_function = |outer: &Node| outer.field("body").is_some() && outer.field("name").is_some();
    let function = variable.ancestors().find(is_function)?;
    let earlier = function.descendants().take(MAX_SEARCHED_NODES).take_while(|node| node.start() < variable.start());
    let mut declared = None;
    for node in earlier {
        match Assignment::of(node) {
            Some(Assignment { name, value }) if name.text() == variable.text() => declared = Some(value),
            None if node.kind() == "parameter_declaration" && node.text_of("name") == variable.text() => {
                declared = node.field("type");
            }
            _ => {}
        }
    }
    declared
}

/// The methods that name their service: by tonic's `impl Greeter for …`, or by NestJS's `@GrpcMethod("Greeter")`.
pub fn declared_methods(root: Node, definitions: &[Definition]) -> Vec<Wiring> {
    let mut rows = Vec::new();
    let mut is_handwritten = None;
    for method in definitions.iter().filter(|definition| definition.kind.is_callable()) {
        let mut add = |service: &str, name: &str| {
            rows.push(Wiring {
                symbol: method.key.clone(),
                owner: name.into(),
                ..row(Wire::RpcServer, method.start.0, "", service)
            });
        };
        if let Some(implemented) = method.suffix.strip_prefix('@')
            && method.signature.contains("Request<")
            && *is_handwritten.get_or_insert_with(|| !is_generated("", root.text()))
        {
            add(last_word(implemented), &method.name);
        }
        for decorator in method.decorators.iter().filter(|text| text.starts_with("@Grpc")) {
            let mut strings = decorator.split(['"', '\'']).skip(1).step_by(2);
            let class = method.qualified.split('.').next().unwrap_or_default();
            add(strings.next().unwrap_or(class), strings.next().unwrap_or(&method.name));
        }
    }
    rows
}
