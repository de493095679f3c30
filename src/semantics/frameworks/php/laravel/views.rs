//! Links the code that renders a Blade view to that view, and gives the view its variables.
//!
//! A view is read as PHP in which `@include('a')` is the call `blade_include('a')`, and `<x-a.b :c="$d">` is
//! `blade_component('a.b', ['c' => $d])`. See `lang/embedded/blade`.

use crate::base::casing::pascal_case;
use crate::base::kinds::EdgeKind;
use crate::base::words;
use crate::semantics::extract::{Collector, Node, Render, children};
use crate::semantics::facts::{ExprId, Space, UNKNOWN, special};
use crate::semantics::frameworks::php::syntax::{
    Call, base_name, class_around, entries, first_instance, is_array, labelled, last_name, methods, open_class,
    own_method, plain_string, strings,
};
use crate::semantics::frameworks::reading::Host;

const WORD_SEPARATORS: [char; 2] = ['-', '_'];

type Variables = Vec<(String, ExprId)>;

const MAX_BYTES_READ_AGAIN: usize = 600;

pub fn render(host: &mut dyn Host, call: Call) {
    let position = match call.name {
        "view" if call.start().class_name() == "Route" => 1,
        "view" | "markdown" | "loadView" | "blade_include" | "blade_includeIf" | "blade_includeFirst"
        | "blade_extends" | "blade_each" | "blade_layout" => 0,
        "make" | "first" if call.class_name() == "View" || call.receiver_text() == "view()" => 0,
        "send" if call.class_name() == "Mail" => 0,
        "layout" | "extends" if call.start().name == "view" => 0,
        "blade_includeWhen" | "blade_includeUnless" => 1,
        "blade_component" => return tag(host, call, &["App\\View\\Components"], "components/"),
        "blade_livewire" => return tag(host, call, &["App\\Livewire", "App\\Http\\Livewire"], "livewire/"),
        "share" if call.class_name() == "View" || call.receiver_text() == "view()" => {
            let variables = variables_of_call(host, call);
            host.out().give(Render { variables, ..Render::of(special::WILDCARD) });
            return;
        }
        _ => return,
    };
    let Some(names) = call.argument(position) else { return };
    let pattern = strings(names).map(|name| pattern_of("", name)).collect::<Vec<_>>().join("|");
    if pattern.is_empty() {
        return;
    }
    let mut variables = variables_of_class(host.out(), call.node);
    match (call.name, call.argument(position + 1)) {
        ("blade_each", Some(items)) if let Some(name) = call.string(2) => {
            let items = value_if_simple(host, items);
            variables.push((format!("${name}"), host.out().item(items, 0)));
        }
        (_, Some(data)) => variables.extend(variables_in(host, data)),
        _ => {}
    }
    for link in call.later().filter(|link| link.name == "with") {
        variables.extend(variables_of_call(host, link));
    }
    let passes_on = call.name.starts_with("blade_") && !matches!(call.name, "blade_each" | "blade_layout");
    // Other libraries have methods of these names, and a package can supply a view.
    let is_optional = (call.receiver.is_some() && call.class_name().is_empty())
        || call.name == "blade_includeIf"
        || names.text().contains("::");
    host.out().render(Render { variables, passes_on, is_optional, ..Render::of(&pattern) }, names.line());
}

/// The pattern for a view such as `carts.show` or `shop::carts.show`, inside `folder`.
fn pattern_of(folder: &str, name: &str) -> String {
    let (package, name) = name.split_once("::").unwrap_or(("", name));
    let path = format!("{folder}{}.blade.php", name.replace('.', "/"));
    if package.is_empty() {
        return format!("views/{path}|Views/{path}");
    }
    let module = pascal_case(package, &WORD_SEPARATORS);
    let in_package = format!("views/vendor/{package}/{path}|{package}/resources/views/{path}");
    format!("{in_package}|{module}/resources/views/{path}|{module}/Resources/views/{path}")
}

/// Reads an expression a second time, unless that would declare something twice or take more than linear time.
fn value_if_simple(host: &mut dyn Host, expression: Node) -> ExprId {
    let text = expression.text();
    let is_simple =
        !["new class", "function", "view(", "View::", "blade_", "markdown("].iter().any(|word| text.contains(word));
    if is_simple && text.len() < MAX_BYTES_READ_AGAIN { host.value(expression) } else { UNKNOWN }
}

/// What `with('cart', $cart)` or `with(['cart' => $cart])` gives.
fn variables_of_call(host: &mut dyn Host, call: Call) -> Variables {
    match (call.argument(0), call.string(0), call.argument(1)) {
        (_, Some(name), Some(value)) => vec![(format!("${name}"), value_if_simple(host, value))],
        (Some(data), ..) => variables_in(host, data),
        _ => Vec::new(),
    }
}

/// What `['cart' => $cart]` or `compact('cart')` gives.
fn variables_in(host: &mut dyn Host, data: Node) -> Variables {
    let mut variables = Vec::new();
    for entry in entries(data) {
        if let Some(name) = entry.key.and_then(plain_string) {
            variables.push((format!("${name}"), value_if_simple(host, entry.value)));
        }
    }
    match Call::of(data) {
        Some(call) if call.name == "compact" => {
            for name in call.arguments().flat_map(strings) {
                let name = format!("${name}");
                let value = host.out().lookup(&name, Space::VALUE);
                variables.push((name, value));
            }
        }
        Some(call) if call.name == "array_merge" => {
            for part in call.arguments().filter(|part| is_array(*part) || part.text().starts_with("compact(")) {
                variables.extend(variables_in(host, part));
            }
        }
        _ => {}
    }
    variables
}

fn has_own_view(class: Node) -> bool {
    base_name(class).ends_with("Component") || base_name(class).ends_with("Mailable")
}

/// A component or a mail shows its view its public properties, and a component its methods too.
fn variables_of_class(out: &mut Collector, inside: Node) -> Variables {
    let Some(class) = class_around(inside).filter(|class| has_own_view(*class)) else { return Vec::new() };
    let open = open_class(out);
    let this = out.instance_of(open);
    let mut variables = vec![("$this".to_owned(), this)];
    let promoted = methods(class).flat_map(|method| children(method.field("parameters")));
    for member in children(class.field("body")).chain(promoted) {
        if member.child("visibility_modifier").is_none_or(|modifier| modifier.text() != "public") {
            continue;
        }
        let name = member.child("property_element").unwrap_or(member).text_of("name").trim_start_matches('$');
        let space = if member.kind() == "method_declaration" { Space::CALL } else { Space::VALUE };
        variables.push((format!("${name}"), out.member(this, name, space)));
    }
    variables
}

/// Finds the views that a class names without a call: in `new Content(view: …)`, and by a Livewire component's name.
pub fn component(out: &mut Collector, class: Node) {
    if !has_own_view(class) {
        return;
    }
    let method_named = |name: &str| methods(class).find(|method| method.text_of("name") == name);
    if let Some(method) = method_named("content") {
        let from = out.symbol_bound_here("content");
        let is_content = |node: &Node| node.first().is_some_and(|class| last_name(class.text()) == "Content");
        for content in
            method.descendants().filter(|node| node.kind() == "object_creation_expression").filter(is_content)
        {
            for view in ["view", "markdown", "html", "text"].iter().filter_map(|label| labelled(content, label)) {
                let Some(name) = plain_string(view) else { continue };
                let variables = variables_of_class(out, class);
                out.render(Render { variables, from, ..Render::of(&pattern_of("", name)) }, view.line());
            }
        }
    } else if method_named("render").is_none() && out.imports().iter().any(|module| module == "Livewire.Component") {
        let namespace = class.preceding().find(|statement| statement.kind() == "namespace_definition");
        let folders =
            namespace.map_or("", |line| line.text_of("name")).split('\\').skip_while(|part| *part != "Livewire");
        let parts: Vec<String> =
            folders.chain([class.text_of("name")]).map(|part| words::split(part).join("-")).collect();
        let variables = variables_of_class(out, class);
        let pattern = pattern_of("", &parts.join("."));
        out.render(Render { variables, is_optional: true, ..Render::of(&pattern) }, class.line());
    }
}

/// A tag runs the class of its name in one of `namespaces`, or else is the view of that name in `folder`.
fn tag(host: &mut dyn Host, call: Call, namespaces: &[&str], folder: &str) {
    let Some(name) = call.string(0) else { return };
    let mut variables = call.argument(1).map_or(Vec::new(), |data| variables_in(host, data));
    let out = host.out();
    let relative: Vec<String> = name.split('.').map(|part| pascal_case(part, &WORD_SEPARATORS)).collect();
    let classes: Vec<String> =
        namespaces.iter().map(|namespace| format!("\\{namespace}\\{}", relative.join("\\"))).collect();
    if !name.contains("::") {
        let instance = first_instance(out, &classes.iter().map(String::as_str).collect::<Vec<_>>(), UNKNOWN);
        for run in [special::CONSTRUCTOR, "mount", "render"] {
            let method = own_method(out, instance, &[run]);
            out.refer(EdgeKind::Call, method, call.place());
        }
    }
    // Livewire passes its parameters to the class, and not to the view.
    if call.name == "blade_livewire" {
        variables.clear();
    }
    let last_part = name.rsplit(['.', ':']).next().unwrap_or(name);
    let pattern =
        [name.to_owned(), format!("{name}.index"), format!("{name}.{last_part}")].map(|view| pattern_of(folder, &view));
    out.render(Render { variables, is_optional: true, ..Render::of(&pattern.join("|")) }, call.place().line());
}
