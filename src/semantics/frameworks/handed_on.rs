//! Follows the routers that a file is handed, as a parameter or a field, and those that it hands on.
//!
//! Invariant: a router that is only assumed keeps the name that it is written with, so that the join can still find
//! where it comes from.

use super::scan::{Meaning, Mount, Router, Scan};
use super::syntax::{Call, chain_start};
use super::{is_among, row};
use crate::base::kinds::Wire;
use crate::semantics::extract::Node;
use crate::semantics::facts::Wiring;

/// A parameter's position is counted no further than this.
const MAX_TOKENS_BEFORE: usize = 32;

/// Where a router comes from if no call in its file makes it. A router's row has this as its target.
pub mod origin {
    /// It is a parameter, and its position follows.
    pub const PARAMETER: &str = "parameter ";
    /// Its name or its use shows it to be a router.
    pub const ASSUMED: &str = "assumed";
    /// It may be no router at all, so its routes count only if the join finds it to be one.
    pub const DOUBTFUL: &str = "doubtful";
}

impl<'t> Scan<'t> {
    /// Reads a parameter or a field that is declared with one of a framework's `router_types`.
    pub(super) fn visit_typed_name(&mut self, declaration: Node<'t>) {
        let written = declaration.text_of("type").trim_start_matches(['*', ':', ' ']);
        let Some(framework) = self.frameworks.iter().find(|framework| is_among(framework.router_types, written)) else {
            return;
        };
        let framework = framework.name;
        for name in names_in(declaration) {
            if declaration.kind() == "field_declaration" {
                self.assume(name, framework, origin::ASSUMED);
            } else {
                self.declare_parameter(name, framework, position_of_parameter(declaration, name));
            }
        }
    }

    /// Makes the parameter `name` a router for the rest of its function.
    pub fn declare_parameter(&mut self, name: Node<'t>, framework: &str, position: usize) -> Router {
        let router = self.declare_with_origin(name, framework, "", format!("{}{position}", origin::PARAMETER));
        self.bind(name, Meaning::Router(router), name.end());
        router
    }

    /// Puts what `function` declares on its first parameter under the router `owner`, if it is written in place.
    pub fn mount_function(&mut self, function: Node<'t>, owner: &str, framework: &str, prefix: &str) -> Option<()> {
        let first = function.field("parameter").or_else(|| function.field("parameters")?.first())?;
        let name = first.field("name").or(first.field("pattern")).unwrap_or(first);
        let target = self.declare_parameter(name, framework, 0).label();
        let mount = row(Wire::Mount, function.line(), Mount::Plain.verb(), prefix);
        self.add_declaration(function, Wiring { owner: owner.into(), target, ..mount });
        Some(())
    }

    /// The label of `node`, which is taken for a router of `framework` if it is not known to be one. The framework is
    /// empty if the file does not show it.
    pub fn assume(&mut self, node: Node<'t>, framework: &str, origin: &str) -> String {
        let label = self.label(node);
        if !label.starts_with('#') && self.assumed.insert(label.clone()) {
            let router = row(Wire::Router, node.line(), framework, "");
            self.add(chain_start(node), Wiring { owner: label.clone(), target: origin.into(), ..router });
        }
        label
    }

    /// Reads `Server{api: router}`.
    pub(super) fn visit_keyed_element(&mut self, element: Node<'t>) {
        let mut sides = element.children().filter_map(Node::first);
        if let (Some(field), Some(value)) = (sides.next(), sides.next())
            && let Some(router) = self.router(value)
        {
            self.hold_in_field(field, router);
        }
    }

    /// Puts what any file declares on the field under the router that the field is given.
    pub(super) fn hold_in_field(&mut self, field: Node<'t>, router: Router) {
        let mount = row(Wire::Mount, field.line(), Mount::Held.verb(), "");
        let target = field.field("field").unwrap_or(field).text().into();
        self.add(field, Wiring { owner: router.label(), target, target_line: field.line(), ..mount });
    }

    /// For a call such as `addRoutes(router)`, puts what the callee declares under the router that it is passed.
    pub fn mount_callee(&mut self, call: Call<'t>, router: Node<'t>) {
        let Some(callee) = call.node.first() else { return };
        let owner = self.label(router);
        let position = call.arguments().position(|argument| argument == router).unwrap_or(0);
        self.mount(call.node, &owner, Mount::Passed(position), "", callee);
    }
}

/// Go can declare several parameters with one type.
fn position_of_parameter(declaration: Node, name: Node) -> usize {
    let earlier = declaration.preceding().take(MAX_TOKENS_BEFORE).flat_map(names_in).count();
    earlier + names_in(declaration).take(MAX_TOKENS_BEFORE).take_while(|other| *other != name).count()
}

fn names_in(declaration: Node) -> impl Iterator<Item = Node> {
    declaration.fields("name").chain(declaration.fields("pattern"))
}
