//! Knows Rails: what the calls in a class declare, which values are models, and how routes, tables and views follow
//! from conventions.
//!
//! Invariant: what a convention leads to is used only if the repository has it.

mod associations;
mod attributes;
mod callbacks;
mod classes;
mod conventions;
mod filters;
mod forms;
mod indirect;
pub mod presumed;
mod queries;
mod renders;
mod requests;
mod routes;
mod schema;
mod tables;
pub mod views;

use super::Reader;
use super::syntax::arguments_of;
use crate::semantics::extract::{Collector, Definition, Node};
use crate::semantics::facts::{ExprId, Wiring};
use crate::semantics::frameworks::reading::{Hooks, Host, ReadCall};
use crate::semantics::frameworks::{ClosedClasses, Framework, Stub, with_symbols};
pub(super) use queries::refer_assigned;

pub static RAILS: Framework = Framework {
    is_ambient: true,
    stub: Some(Stub {
        globals: "RailsForm RailsJobOrMailer RailsModel RailsRecords RailsRelation",
        reads: "all where order joins left_joins left_outer_joins includes preload eager_load group find_each find \
                find_by find_by! find_sole_by find_signed find_signed! find_by_token_for authenticate_by take take! \
                first first! last last! find_by_sql exists? count sum average minimum maximum pluck pick ids \
                find_in_batches in_batches find_or_initialize_by first_or_initialize reload",
        writes: "create create! find_or_create_by find_or_create_by! create_or_find_by create_or_find_by! \
                 first_or_create first_or_create! save save! update update! update_all update_attribute \
                 update_attribute! update_column update_columns update_counters increment_counter decrement_counter \
                 increment! decrement! toggle! touch touch_all destroy destroy! destroy_all destroy_by delete \
                 delete_all delete_by insert insert! insert_all insert_all! upsert upsert_all",
        ..Stub::new(include_str!("rails.stub"))
    }),
    closed_classes: &[ClosedClasses {
        names: "RailsModel RailsJobOrMailer RailsTable Base ApplicationRecord ApplicationJob ApplicationMailer",
        members: conventions::INHERITED,
    }],
    hooks: Hooks { class: classes::finish, directive, call, ..Hooks::NONE },
    wiring,
    text_wiring: routes::settings,
    calls: conventions::is_called,
    known_bases: "ActiveRecord::Base ApplicationRecord ActionController::Base ActionController::API ActiveJob::Base \
                  ApplicationJob ActionMailer::Base ApplicationMailer ApplicationController",
    ..Framework::new("rails", "rails", "rails railties actionpack activerecord")
};

fn directive(host: &mut dyn Host, call: Node) -> bool {
    let Some(reader) = host.as_ruby() else { return false };
    let name = call.text_of("method");
    if routes::read(reader, call, name) || schema::read(reader, call, name) {
        return true;
    }
    if reader.out().is_template() {
        return forms::read_block(reader, call, name);
    }
    reader.is_in_class_body() && call.field("receiver").is_none() && in_class(reader, call, name)
}

fn in_class(reader: &mut dyn Reader, call: Node, name: &str) -> bool {
    let arguments = arguments_of(call);
    views::read(reader, call, name, &arguments);
    associations::read(reader, call, name, &arguments)
        || attributes::read(reader, call, name, &arguments)
        || callbacks::read(reader, call, name, &arguments)
        || classes::read_block(reader, call, name)
}

fn call(host: &mut dyn Host, call: &ReadCall) -> Option<ExprId> {
    let reader = host.as_ruby()?;
    renders::read(reader, call);
    if reader.out().is_template() {
        forms::refer_attributes(reader.out(), call);
    }
    queries::read(reader, call).or_else(|| indirect::read(reader, call))
}

fn wiring(root: Node, definitions: &[Definition]) -> Vec<Wiring> {
    let mut of_routes = Vec::new();
    let mut placed = Vec::new();
    routes::add_at_top(root, &mut of_routes);
    // A migration may declare a model for its own use, as the table was in its day.
    let has_models = !root.children().any(tables::is_migration);
    for node in root.descendants() {
        match node.kind() {
            "class" if has_models => tables::add_model(node, &mut placed),
            "identifier" if is_bare_use(node) => requests::add_named(node, node.text(), &mut placed),
            "call" => {
                let method = node.text_of("method");
                routes::add_drawn(node, method, &mut of_routes);
                tables::add_change(node, method, &mut placed);
                tables::add_query(node, method, &mut placed);
                requests::add_named(node, method, &mut placed);
                requests::add_direct(node, method, &mut placed);
            }
            _ => {}
        }
    }
    let mut rows = with_symbols(placed, definitions);
    rows.extend(tables::fields_of_schema(&rows));
    rows.extend(of_routes);
    rows
}

/// Whether a name stands alone as a value, and is not being defined.
fn is_bare_use(name: Node) -> bool {
    !matches!(name.field_name(), "method" | "name" | "left")
        && name.parent().is_some_and(|parent| !parent.kind().ends_with("parameters"))
}

/// A relation whose records are like `instance`.
fn relation(out: &mut Collector, instance: ExprId) -> ExprId {
    out.library("RailsRelation", vec![instance])
}

/// An array of values like `instance`.
pub(super) fn records(out: &mut Collector, instance: ExprId) -> ExprId {
    out.library("RailsRecords", vec![instance])
}

/// An instance of the model that `value` is a record, a relation or the class of.
fn model_of(out: &mut Collector, value: ExprId) -> ExprId {
    out.implicit_call(value, "rails_model")
}
