//! Ties controllers, mailers, helpers and components to the views that they have by convention.
//!
//! Invariant: a view sees the instance variables of its controller, but of its methods only the helper methods.

use crate::base::kinds::Visibility;
use crate::semantics::extract::{Collector, Node, Render, children};
use crate::semantics::facts::{ExprId, Space, SymbolIndex, special};
use crate::semantics::frameworks::ruby::Reader;
use crate::semantics::frameworks::ruby::inflection::snake_case;
use crate::semantics::frameworks::ruby::syntax::{VARIABLE, arguments_of, full_name, items, literal, superclass_name};

/// The name under which a view is given its controller.
pub(super) const CONTROLLER: &str = "<controller>";
/// Likewise for the controller that all others inherit from.
const BASE_CONTROLLER: &str = "<base controller>";
/// No more of a controller's helper methods than this are given to each of its views.
const MAX_OWN_HELPERS: usize = 32;

/// The value whose instance variables the template that is being read has.
pub fn controller_of_view(out: &mut Collector) -> ExprId {
    let choices = [CONTROLLER, BASE_CONTROLLER].map(|name| out.lookup(name, VARIABLE));
    out.first(&choices)
}

pub(super) fn give_controller(out: &mut Collector, template: &str, controller: ExprId) {
    out.give(Render { variables: vec![(CONTROLLER.into(), controller)], ..Render::of(template) });
}

/// The folder that has the views of a controller or a mailer: `admin/stories` for `Admin::StoriesController`.
pub(super) fn folder_of(class_name: &str) -> Option<String> {
    if class_name.ends_with("Mailer") {
        return Some(snake_case(class_name));
    }
    Some(snake_case(class_name.strip_suffix("Controller")?))
}

/// The pattern of the file `name` in the folder of a controller, or else in that of one that it inherits from.
pub(super) fn in_folders_of(class: Node, name: &str) -> Option<String> {
    let own = folder_of(&full_name(class))?;
    let inherited = folder_of(superclass_name(class)).unwrap_or("application".into());
    Some(format!("views/{own}/{name}.*|views/{inherited}/{name}.*"))
}

/// Does so for the class that is open, whose body has been read.
pub(super) fn render_by_convention(out: &mut Collector, class: Node) {
    let name = class.text_of("name");
    let is_component = name.ends_with("Component") || superclass_name(class).contains("Component");
    if !is_component && !["Helper", "Controller", "Mailer"].iter().any(|ending| name.ends_with(ending)) {
        return;
    }
    let instance = out.instance_of(out.current());
    let mut variables = vec![(CONTROLLER.to_owned(), instance)];
    if class.kind() == "module" {
        if name.ends_with("Helper") {
            out.give(Render { scopes: vec![instance], ..Render::of(special::WILDCARD) });
        }
        return;
    }
    let Some(folder) = folder_of(&full_name(class)) else {
        let beside = Render { variables, scopes: vec![instance], is_optional: true, ..Render::of("./{stem}.*") };
        return out.render(beside, class.line());
    };
    if folder == "application" {
        let variables = [CONTROLLER, BASE_CONTROLLER].map(|name| (name.to_owned(), instance)).into();
        out.give(Render { variables, ..Render::of(special::WILDCARD) });
    }
    let declarations = children(class.field("body")).filter(|call| call.text_of("method") == "helper_method");
    let own_helpers: Vec<Node> = declarations.flat_map(arguments_of).take(MAX_OWN_HELPERS).collect();
    variables.extend(helper_methods(out, instance, &own_helpers));

    let layout = format!("views/layouts/{folder}.*");
    out.render(Render { variables: variables.clone(), is_optional: true, ..Render::of(&layout) }, class.line());
    for (method, action) in actions(out, class) {
        let view = in_folders_of(class, method.text_of("name")).unwrap_or_default();
        let render = Render { variables: variables.clone(), is_optional: true, ..Render::of(&view) };
        out.render(Render { from: Some(action), ..render }, method.line());
    }
}

/// The public methods of the class that is open.
pub(super) fn actions<'t>(out: &mut Collector, class: Node<'t>) -> Vec<(Node<'t>, SymbolIndex)> {
    let mut actions = Vec::new();
    for method in children(class.field("body")).filter(|statement| statement.kind() == "method") {
        if let Some(symbol) = out.symbol_bound_here(method.text_of("name"))
            && out.symbol(symbol).visibility == Visibility::Public
        {
            actions.push((method, symbol));
        }
    }
    actions
}

/// Adds what `layout "admin"` and `helper_method :cart` mean for views. The call is still to be read.
pub(super) fn read(reader: &mut dyn Reader, call: Node, method: &str, arguments: &[Node]) {
    if !matches!(method, "layout" | "helper_method") {
        return;
    }
    let class = reader.open_class();
    let out = reader.out();
    let instance = out.instance_of(class);
    if method == "helper_method" {
        let variables = helper_methods(out, instance, arguments);
        out.give(Render { variables, ..Render::of(special::WILDCARD) });
    } else if let Some(&name) = arguments.first()
        && name.kind() == "string"
        && let Some(name) = literal(name)
    {
        let layout = format!("views/layouts/{name}.*|views/{name}.*");
        out.render(Render { variables: vec![(CONTROLLER.into(), instance)], ..Render::of(&layout) }, call.line());
    }
}

fn helper_methods(out: &mut Collector, controller: ExprId, arguments: &[Node]) -> Vec<(String, ExprId)> {
    let names = arguments.iter().copied().flat_map(items).filter_map(literal);
    names.map(|name| (name.to_owned(), out.member(controller, name, Space::CALL))).collect()
}
