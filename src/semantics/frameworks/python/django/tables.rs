//! Finds the tables and columns that Django's models declare.
//!
//! Invariant: a table is also known by the name that Django would give it, because migrations name the model.

use super::models::{field_call, is_model, may_extend_model, option};
use super::relations::Relation;
use crate::base::kinds::Wire;
use crate::semantics::extract::Node;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::python::syntax::{
    assignments, base_names, is_true, keyword_text, keyword_value, string_text, top_level_classes,
};
use crate::semantics::frameworks::row;
use crate::semantics::frameworks::tables::{APP_LABEL, CREATE, IF_DERIVED, MODEL};

pub fn default_table(model: &str) -> String {
    format!("{APP_LABEL}_{}", model.to_lowercase())
}

/// The column that holds a field, unless its values are in a table of their own.
pub fn column_of(name: &str, call: Node) -> Option<String> {
    match (keyword_text(call, "db_column"), Relation::of(call)) {
        (_, Some(relation)) if !relation.has_column() => None,
        (Some(column), _) => Some(column.to_owned()),
        (None, Some(_)) => Some(format!("{name}_id")),
        (None, None) => Some(name.to_owned()),
    }
}

pub fn rows(root: Node) -> Vec<Wiring> {
    let mut rows = Vec::new();
    let may_have_models = root.text().contains("import models");
    for class in top_level_classes(root) {
        let is_sure = is_model(class);
        if !is_true(option(class, "proxy")) && (is_sure || (may_have_models && may_extend_model(class))) {
            add_model(class, if is_sure { "" } else { IF_DERIVED }, &mut rows);
        }
    }
    rows
}

fn add_model(class: Node, certainty: &str, rows: &mut Vec<Wiring>) {
    let model = class.text_of("name");
    let default = default_table(model);
    let text_of = |name: &str| option(class, name).and_then(string_text);
    let table = match (text_of("db_table"), text_of("app_label")) {
        _ if is_true(option(class, "abstract")) => String::new(),
        (Some(table), _) => table.to_owned(),
        (None, Some(app)) => default.replace(APP_LABEL, app),
        (None, None) => default.clone(),
    };
    let alias = if table.is_empty() || table == default { String::new() } else { default };
    let declared = row(Wire::Table, class.line(), MODEL, &table);
    rows.push(Wiring { symbol: model.into(), owner: certainty.into(), target: alias, ..declared });

    let mut has_key = false;
    for assignment in assignments(class.field("body")) {
        let Some(call) = field_call(assignment) else { continue };
        let (name, line, arguments) = (assignment.text_of("left"), assignment.line(), call.field("arguments"));
        let symbol = format!("{model}.{name}");
        has_key |= is_true(keyword_value(arguments, "primary_key"));
        if let Some(column) = column_of(name, call) {
            let target = if column == name { "" } else { name };
            rows.push(Wiring { symbol, target: target.into(), ..row(Wire::Column, line, MODEL, &column) });
        } else if Relation::of(call) == Some(Relation::ManyToMany)
            && !table.is_empty()
            && keyword_value(arguments, "through").is_none()
        {
            let join_table = keyword_text(call, "db_table").map_or(format!("{table}_{name}"), str::to_owned);
            rows.push(Wiring { symbol, ..row(Wire::Table, line, CREATE, &join_table) });
        }
    }
    // Any other base may bring a key of its own.
    if !has_key && !table.is_empty() && base_names(class).all(|base| base == "Model") {
        rows.push(Wiring { symbol: model.into(), ..row(Wire::Column, class.line(), MODEL, "id") });
    }
}
