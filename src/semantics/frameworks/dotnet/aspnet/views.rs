//! Links Razor files to the code that renders them, and to the components and handlers that they use.
//!
//! A Razor file is read as C# in which tags are calls, such as `razor_component("CartRow")`. See `lang/csharp/razor`.

use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, Render};
use crate::semantics::facts::{Expr, ExprId, Space};
use crate::semantics::frameworks::dotnet::syntax::{
    Attribute, Call, base_of, enclosing, has_modifier, plain_string, type_name,
};
use crate::semantics::frameworks::reading::{Host, ReadCall};

const PAGE_HANDLERS: [&str; 4] = ["OnGet", "OnPost", "OnPut", "OnDelete"];

/// A partial class shares its members with the component of its name beside it. A view component is found by its name.
pub fn class(host: &mut dyn Host, class: Node) {
    let out = host.out();
    let name = class.text_of("name");
    if name.ends_with("ViewComponent") || base_of(class).is_some_and(|base| base.text().ends_with("ViewComponent")) {
        let instance = out.instance_of(out.current());
        out.register(&format!("view-component {}", name.trim_end_matches("ViewComponent")), instance);
    }
    if has_modifier(class, "partial") {
        let scopes = vec![out.instance_of(out.current())];
        out.give(Render { scopes, is_optional: true, ..Render::of(&format!("./{name}.razor")) });
    }
}

pub fn call(host: &mut dyn Host, read: &ReadCall) -> Option<ExprId> {
    let out = host.out();
    if out.is_template() {
        in_template(out, Call::of(read.node)?, read);
        return None;
    }
    match read.name {
        "View" | "PartialView" | "Partial" | "Page" => view(out, Call::of(read.node)?)?,
        "MapRazorComponents" | "RenderComponent" => {
            let call = Call::of(read.node)?;
            render(out, &component_pattern(type_name(call.type_arguments().next()?.text())), call);
        }
        _ => {}
    }
    None
}

/// Razor's own libraries supply views and components too, so none of them is missed if it is not found.
fn render(out: &mut Collector, pattern: &str, call: Call) {
    out.render(Render { is_optional: true, ..Render::of(pattern) }, call.place.line());
}

fn component_pattern(name: &str) -> String {
    format!("{}.razor", name.rsplit('.').next().unwrap_or(name))
}

/// The pattern for a view that is named in a string, and looked for first in `folder`.
fn view_pattern(folder: &str, name: &str) -> String {
    let name = name.trim_end_matches(".cshtml");
    match name.trim_start_matches('~').strip_prefix('/') {
        Some(from_root) => format!("{from_root}.cshtml"),
        None => {
            let up = name.trim_start_matches("../");
            format!("{folder}/{name}.cshtml|Shared/{name}.cshtml|Views/{up}.cshtml|Pages/{up}.cshtml")
        }
    }
}

/// Reads `View()`, `View(cart)` and `View("Edit", cart)` in a controller or a view component, and a page's `Page()`.
fn view(out: &mut Collector, call: Call) -> Option<()> {
    if call.receiver.is_some_and(|receiver| !matches!(receiver.text(), "this" | "base")) {
        return None;
    }
    let named = call.string(0, "viewName");
    let class = enclosing(call.node, "class_declaration")?.text_of("name");
    let method = enclosing(call.node, "method_declaration")?;
    let pattern = if call.name == "Page" {
        "./{stem}.cshtml".to_owned()
    } else if let Some(controller) = class.strip_suffix("Controller") {
        let renamed = Attribute::on(method, "ActionName").and_then(|name| plain_string(name.argument(0, "name")?));
        let action = renamed.unwrap_or(method.text_of("name").trim_end_matches("Async"));
        view_pattern(controller, named.unwrap_or(action))
    } else if method.text_of("name").starts_with("Invoke") {
        view_pattern(&format!("Components/{}", class.trim_end_matches("ViewComponent")), named.unwrap_or("Default"))
    } else {
        view_pattern(".", named?)
    };
    render(out, &pattern, call);
    Some(())
}

fn in_template(out: &mut Collector, call: Call, read: &ReadCall) {
    match (call.name, call.string(0, "")) {
        ("razor_on", _) if let Some(&handler) = read.values.first() => {
            let method = out.add(Expr::FirstFunction([handler].into()));
            out.refer(EdgeKind::Call, method, call.place);
        }
        ("razor_page", _) => PAGE_HANDLERS.iter().for_each(|handler| run_handler(out, handler, call)),
        ("razor_handler", Some(name)) => {
            PAGE_HANDLERS.iter().for_each(|start| run_handler(out, &format!("{start}{name}"), call));
        }
        ("razor_component", Some(name)) => {
            render(out, &component_pattern(name), call);
            let class = class_of_component(out, name);
            out.refer(EdgeKind::Call, class, call.place);
        }
        ("razor_parameter", Some(name)) if let Some(parameter) = call.string(1, "") => {
            // The parameter is declared in the component's own file, or in its class.
            let pattern = out.name(&component_pattern(name));
            let in_file = out.add(Expr::Template { pattern, is_optional: true });
            let class = class_of_component(out, name);
            for holder in [in_file, out.instance(class)] {
                let property = out.member(holder, parameter, Space::VALUE);
                out.refer(EdgeKind::Write, property, call.place);
            }
        }
        ("razor_partial" | "Partial" | "PartialAsync" | "RenderPartial" | "RenderPartialAsync", Some(name)) => {
            render(out, &view_pattern(".", name), call);
        }
        ("InvokeAsync", Some(name)) if call.receiver.is_some_and(|receiver| receiver.text() == "Component") => {
            let component = out.registered(&format!("view-component {name}"));
            let methods = ["InvokeAsync", "Invoke"].map(|method| out.member(component, method, Space::CALL));
            let method = out.add(Expr::FirstFunction(methods.into()));
            out.refer(EdgeKind::Call, method, call.place);
            render(out, &format!("Components/{name}/Default.cshtml"), call);
        }
        _ => {}
    }
}

fn class_of_component(out: &mut Collector, name: &str) -> ExprId {
    if name.contains('.') { out.absolute(name, Space::TYPE) } else { out.lookup(name, Space::TYPE) }
}

/// A request for a page runs this method of its model, if there is one.
fn run_handler(out: &mut Collector, name: &str, call: Call) {
    let model = out.lookup("Model", Space::VALUE);
    let methods = [name, &format!("{name}Async")].map(|name| out.member(model, name, Space::CALL));
    let method = out.add(Expr::FirstFunction(methods.into()));
    out.refer(EdgeKind::Call, method, call.place);
}
