//! Gives a class what Rails adds to it as a whole: a model's finders and columns, and a concern's class methods.
//!
//! Invariant: the bases that are added here come after the modules that a class includes, and before its superclass.

use super::{filters, presumed, schema, tables, views};
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{Expr, ExprId, Reach, TOP_LEVEL};
use crate::semantics::frameworks::reading::Host;
use crate::semantics::frameworks::ruby::syntax::{CONSTANT, full_name, known_instance, superclass_name};
use crate::semantics::frameworks::ruby::{Reader, Side};

pub fn finish(host: &mut dyn Host, class: Node) {
    let out = host.out();
    if class.kind() == "module"
        && let Some(class_methods) = out.symbol_bound_here("ClassMethods")
    {
        let base = out.instance_of(class_methods);
        out.base(base);
    }
    if let Some(names) = tables::table_names(class)
        && !names.is_empty()
    {
        inherit_columns(out, &names);
        presumed::offer(out, class);
    }
    if matches!(
        superclass_name(class),
        "ApplicationJob" | "ActiveJob::Base" | "ApplicationMailer" | "ActionMailer::Base"
    ) {
        let base = out.library("RailsJobOrMailer", Vec::new());
        out.base(base);
    }
    if tables::is_surely_model(class) {
        let model = out.library("RailsModel", Vec::new());
        out.base(model);
    }
    views::render_by_convention(out, class);
    if class.text_of("name").ends_with("Controller") {
        filters::refer_from_actions(out, class);
        let controller = out.add(Expr::Symbol(out.current()));
        out.add_member(TOP_LEVEL, &bound_name(&full_name(class)), CONSTANT, controller, Reach::Both);
    }
}

/// A table that no schema has is taken to be from outside, since an unknown base would put every member in doubt.
fn inherit_columns(out: &mut Collector, table_names: &[String]) {
    let mut choices = Vec::new();
    for name in table_names {
        let table = out.lookup(&schema::bound_name(name), CONSTANT);
        choices.push(known_instance(out, table));
    }
    choices.push(out.library("RailsTable", Vec::new()));
    let columns = out.first(&choices);
    out.base(columns);
}

/// The class of the controller at a path such as `api/line_items`.
pub fn controller(out: &mut Collector, path: &str) -> ExprId {
    out.lookup(&bound_name(&format!("{path}_controller")), CONSTANT)
}

/// A name that a class and its path have in common, whichever acronyms the application declares.
fn bound_name(class_or_path: &str) -> String {
    format!("({})", class_or_path.replace("::", "/").replace('_', "").to_lowercase())
}

/// Reads the blocks whose statements belong to the body of the class: a concern's, and that of `with_options`.
pub fn read_block(reader: &mut dyn Reader, call: Node, name: &str) -> bool {
    let side = match name {
        "included" | "prepended" | "with_options" => Side::Class,
        "class_methods" => Side::Singleton,
        _ => return false,
    };
    let Some(block) = call.field("block") else { return false };
    if block.field("parameters").is_some() {
        return false;
    }
    for part in call.field("arguments").into_iter().chain(block.field("body")) {
        reader.read_on(side, part);
    }
    true
}
