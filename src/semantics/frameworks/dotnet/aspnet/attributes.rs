//! Gives the rows of a project's own routing attributes, such as a subclass of `RouteAttribute`, and of their uses.
//!
//! Invariant: an attribute is mostly declared in another file than it is used in. So the rows say only what is written,
//! and `query/services/route_attributes.rs` works out the templates.

use crate::base::kinds::Wire;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::dotnet::syntax::{Attribute, Strings, base_of, plain_string, type_name};
use crate::semantics::frameworks::{Placed, http_method, is_among, row};

/// The owner of the row of one constructor. Its name lists what it passes to its base, or else is its own template,
/// and its verb is its own HTTP method. Its target lists its base, if it passes anything on, and then its defaults.
pub const DECLARED: &str = "routing attribute";
/// The owner of the row of a use. Its target is the attribute, and its name lists the arguments.
pub const USED: &str = "use of routing attribute";
/// Ends each item of a list in a row.
pub const END: char = ';';

/// An attribute is taken to be about routing only if its name has one of these in it.
const WORDS: [&str; 10] = ["Route", "Controller", "Api", "Http", "Endpoint", "Get", "Post", "Put", "Patch", "Delete"];
const OF_FRAMEWORK: &str = "Route RoutePrefix Controller NonController ApiController ApiVersion MapToApiVersion \
    ApiExplorerSettings HttpGet HttpPost HttpPut HttpPatch HttpDelete HttpHead HttpOptions";
/// No more constructors of a class, or parameters of one, are read.
const MAX_READ: usize = 8;

/// Stands in a row for the argument at this position.
pub fn hole(position: usize) -> String {
    format!("{{#{position}}}")
}

fn may_route(name: &str) -> bool {
    WORDS.iter().any(|word| name.contains(word)) && !is_among(OF_FRAMEWORK, name)
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.map(|item| format!("{item}{END}")).collect()
}

/// The values of the arguments that are passed by position.
fn values(arguments: Option<Node>) -> impl Iterator<Item = Node> {
    let by_position = children(arguments).filter(|argument| !argument.has_token("="));
    by_position.filter_map(|argument| argument.children().last())
}

/// Adds the uses on a controller or an action, whose name is at `place`.
pub(super) fn add_uses<'t>(declaration: Node<'t>, place: Node<'t>, strings: &Strings<'t>, placed: &mut Vec<Placed>) {
    for attribute in Attribute::all_on(declaration).filter(|attribute| may_route(attribute.name)) {
        let arguments = list(values(attribute.node.child("attribute_argument_list")).map(|value| strings.text(value)));
        let used = row(Wire::Action, place.line(), "", &arguments);
        placed.push(Placed::at(place, Wiring { owner: USED.into(), target: attribute.name.into(), ..used }));
    }
}

pub(super) fn add_declaration<'t>(class: Node<'t>, strings: &Strings<'t>, placed: &mut Vec<Placed>) {
    let (Some(name), Some(base)) = (class.field("name"), base_of(class)) else { return };
    let Some(base_name) = type_name(base.text()).strip_suffix("Attribute") else { return };
    if !may_route(name.text()) {
        return;
    }
    let members = || children(class.field("body"));
    let property = |wanted: &str| members().find(|member| member.text_of("name") == wanted);
    let methods = property("HttpMethods").into_iter().flat_map(Node::descendants);
    let verb = methods.filter_map(plain_string).find_map(http_method).unwrap_or_default();
    let mut constructors: Vec<Node> =
        members().filter(|member| member.kind() == "constructor_declaration").take(MAX_READ).collect();
    // The class itself has the parameters of a primary constructor, if any.
    if constructors.is_empty() {
        constructors.push(class);
    }

    for constructor in constructors {
        let parameters: Vec<Node> = children(constructor.child("parameter_list")).take(MAX_READ).collect();
        // A property is taken to hold the parameter that it is named after.
        let hole_for = |part: Node| {
            let is_meant = |parameter: &Node| parameter.text_of("name").eq_ignore_ascii_case(part.text());
            if part.kind() == "identifier" { parameters.iter().position(is_meant).map(hole) } else { None }
        };
        let text = |value: Node<'t>| strings.text_with(value, hole_for);
        let (passed, base_name) = match own_template(constructor, property("Template")) {
            Some(template) => (list([text(template)].into_iter()), ""),
            None => {
                let call = constructor.child("constructor_initializer").or(constructor.child("base_list"));
                let arguments = call.and_then(|call| call.descendants().find(|part| part.kind() == "argument_list"));
                (list(values(arguments).map(text)), base_name)
            }
        };
        let defaults = parameters.iter().map(|parameter| match parameter.children().last() {
            Some(default) if parameter.has_token("=") => strings.text(default),
            _ => String::new(),
        });
        let target = format!("{base_name}{END}{}", list(defaults));
        let declared = row(Wire::Action, constructor.line(), verb, &passed);
        placed.push(Placed::at(name, Wiring { owner: DECLARED.into(), target, ..declared }));
    }
}

/// What a constructor assigns to `Template`, or else the value that the property is declared with.
fn own_template<'t>(constructor: Node<'t>, property: Option<Node<'t>>) -> Option<Node<'t>> {
    let sets_template = |part: &Node| matches!(part.text_of("left"), "Template" | "this.Template");
    if let Some(assignment) = constructor.descendants().find(sets_template) {
        return assignment.field("right");
    }
    let value = property?.children().last()?;
    match value.kind() {
        "accessor_list" => None,
        "arrow_expression_clause" => value.first(),
        _ => Some(value),
    }
}
