//! Finds the tables and columns that the models of SQLAlchemy and SQLModel, and calls of `Table`, declare.
//!
//! Invariant: a class with columns but no table of its own still gets their rows, since a model may inherit them.

use super::models::is_relationship;
use crate::base::kinds::Wire;
use crate::base::words;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::python::syntax::{
    argument, assignments, attribute, base_names, is_true, keyword_value, last_name, receiver_of, string_text,
    top_level_classes,
};
use crate::semantics::frameworks::row;
use crate::semantics::frameworks::tables::{CREATE, MODEL, UNLESS_SHARED};

pub fn is_column(value: Node) -> bool {
    value.kind() == "call" && matches!(last_name(value), "Column" | "mapped_column")
}

/// The name in `Column("total", Integer)`.
pub fn written_name<'t>(column: Node<'t>) -> Option<&'t str> {
    string_text(argument(column, 0, "name")?)
}

fn is_sqlmodel_table(class: Node) -> bool {
    is_true(keyword_value(class.field("superclasses"), "table"))
}

fn is_mapped(assignment: Node) -> bool {
    assignment.field("type").is_some_and(|written| last_name(written).ends_with("Mapped"))
}

pub fn is_model(class: Node) -> bool {
    let is_of_model = |assignment: Node| {
        let value = assignment.field("right");
        matches!(assignment.text_of("left"), "__tablename__" | "__table__")
            || is_mapped(assignment)
            || value.is_some_and(|value| is_column(value) || is_relationship(value))
    };
    is_sqlmodel_table(class) || assignments(class.field("body")).any(is_of_model)
}

pub fn rows(root: Node) -> Vec<Wiring> {
    let mut rows = Vec::new();
    let imports_sqlmodel = root.children().any(|statement| statement.text_of("module_name") == "sqlmodel");
    for class in top_level_classes(root) {
        let has_plain_fields = is_sqlmodel_table(class) || (imports_sqlmodel && base_names(class).next().is_some());
        if has_plain_fields || is_model(class) || is_flask_model(class) {
            rows.extend(table_of(class));
            rows.extend(assignments(class.field("body")).filter_map(|field| column_of(class, field, has_plain_fields)));
        }
    }
    for assignment in assignments(Some(root)) {
        add_plain_table(assignment, &mut rows);
    }
    rows
}

fn is_flask_model(class: Node) -> bool {
    children(class.field("superclasses")).any(|base| base.text() == "db.Model")
}

fn table_of(class: Node) -> Option<Wiring> {
    let model = class.text_of("name");
    let of_table = || written_name(attribute(class, "__table__")?);
    let (table, owner) = match attribute(class, "__tablename__").and_then(string_text).or_else(of_table) {
        _ if is_true(attribute(class, "__abstract__")) => (String::new(), ""),
        Some(table) => (table.to_owned(), ""),
        None if is_sqlmodel_table(class) => (model.to_lowercase(), ""),
        None if is_flask_model(class) => (words::split(model).join("_"), ""),
        // A base from another file may name the table as Flask-SQLAlchemy does.
        None if is_model(class) && base_names(class).next().is_some() => (words::split(model).join("_"), UNLESS_SHARED),
        None => return None,
    };
    Some(Wiring { symbol: model.into(), owner: owner.into(), ..row(Wire::Table, class.line(), MODEL, &table) })
}

/// In SQLModel, any annotated attribute is a column.
fn column_of(class: Node, field: Node, has_plain_fields: bool) -> Option<Wiring> {
    let (name, value, annotation) = (field.text_of("left"), field.field("right"), field.field("type"));
    let is_computed = |value: Node| {
        is_relationship(value) || matches!(last_name(value), "column_property" | "association_proxy" | "synonym")
    };
    let is_plain = has_plain_fields && annotation.is_some_and(|written| last_name(written) != "ClassVar");
    let is_declared = is_mapped(field) || (is_plain && !name.starts_with('_')) || value.is_some_and(is_column);
    if !is_declared || value.is_some_and(is_computed) {
        return None;
    }
    let column = field.descendants().find(|part| is_column(*part)).and_then(written_name).unwrap_or(name);
    Some(Wiring {
        symbol: format!("{}.{name}", class.text_of("name")),
        target: if column == name { String::new() } else { name.into() },
        ..row(Wire::Column, field.line(), MODEL, column)
    })
}

/// Reads `carts = Table("carts", metadata, Column("id"))`.
fn add_plain_table(assignment: Node, rows: &mut Vec<Wiring>) -> Option<()> {
    let call = assignment.field("right").filter(|value| value.kind() == "call" && last_name(*value) == "Table")?;
    // Other libraries have a `Table` with columns too.
    let has_metadata = argument(call, 1, "metadata").is_some_and(|second| last_name(second).contains("meta"));
    if !has_metadata && receiver_of(call)?.text() != "db" {
        return None;
    }
    add_creation(call, assignment.text_of("left"), rows)
}

/// Adds the table that a call makes from a name and its columns.
pub fn add_creation(call: Node, symbol: &str, rows: &mut Vec<Wiring>) -> Option<()> {
    let table = string_text(argument(call, 0, "table_name")?)?;
    rows.push(Wiring { symbol: symbol.into(), ..row(Wire::Table, call.line(), CREATE, table) });
    for column in children(call.field("arguments")).filter(|argument| is_column(*argument)) {
        if let Some(name) = written_name(column) {
            let created = row(Wire::Column, column.line(), CREATE, name);
            rows.push(Wiring { symbol: symbol.into(), owner: table.into(), ..created });
        }
    }
    Some(())
}
