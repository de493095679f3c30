//! Knows ASP.NET: its controllers, minimal APIs, Razor Pages and Blazor components.

pub mod attributes;
pub mod controllers;
mod endpoints;
mod pages;
mod requests;
mod views;

use super::syntax::{Call, Strings};
use crate::base::kinds::Kind;
use crate::semantics::extract::{Definition, Node};
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::reading::Hooks;
use crate::semantics::frameworks::{Declared, Framework, Stub, is_among, with_symbols};

pub static ASPNET: Framework = Framework {
    is_ambient: true,
    stub: Some(Stub { globals: "IHtmlHelper`1", ..Stub::new(include_str!("aspnet.stub")) }),
    hooks: Hooks { class: views::class, call: views::call, ..Hooks::NONE },
    wiring,
    text_wiring: pages::rows,
    calls,
    ..Framework::new("aspnet", "Microsoft.AspNetCore", "Microsoft.NET.Sdk.Web Microsoft.AspNetCore Microsoft.AspNet")
};

/// Assemblies are scanned for the classes that have one of these in the name of a base.
const DISCOVERED_BASES: &str = "Controller ControllerBase PageModel ViewComponent TagHelper ComponentBase Hub \
    Migration ModelSnapshot IEntityTypeConfiguration IDesignTimeDbContextFactory IRequestHandler INotificationHandler \
    AbstractValidator Profile IHostingStartup ICarterModule IConsumer";

fn wiring(root: Node, definitions: &[Definition]) -> Vec<Wiring> {
    let strings = Strings::new(root);
    let mut endpoints = endpoints::Rows::new(root, &strings);
    let mut placed = Vec::new();
    for node in root.descendants().filter(|node| !node.is_leaf()) {
        if let Some(call) = Call::of(node) {
            endpoints.call(call);
            placed.extend(controllers::convention(call, &strings));
            placed.extend(requests::of(call, &strings));
        } else if node.kind() == "variable_declarator" {
            endpoints.variable(node);
        } else if node.kind() == "class_declaration" {
            attributes::add_declaration(node, &strings, &mut placed);
            controllers::add_rows(node, &strings, &mut placed);
        }
    }
    placed.append(&mut endpoints.placed);
    with_symbols(placed, definitions)
}

fn calls(symbol: &Declared) -> bool {
    let header = symbol.code.split('{').next().unwrap_or_default();
    if symbol.kind == Kind::Class {
        let mut bases =
            header.rsplit_once(" : ").map_or("", |(_, bases)| bases).split(|letter: char| !letter.is_alphanumeric());
        return symbol.name.ends_with("Controller") || bases.any(|base| is_among(DISCOVERED_BASES, base));
    }
    let is_public = header.contains("public ");
    let is_page_handler =
        ["OnGet", "OnPost", "OnPut", "OnDelete", "OnHead"].iter().any(|start| symbol.name.starts_with(start));
    // Middleware, filters and view components are run by these names.
    let is_invoked = matches!(symbol.name, "Invoke" | "InvokeAsync");
    let is_of_component =
        symbol.path.ends_with(".razor") && (header.contains("override ") || symbol.name.starts_with("Dispose"));
    is_of_component
        || (is_public
            && (is_page_handler || is_invoked || symbol.owner.ends_with("Controller") || symbol.owner.ends_with("Hub")))
}
