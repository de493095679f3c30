//! Finds what Django's migrations do to tables and columns.
//!
//! Invariant: a table is named after its model, whatever `db_table` says. The model's own row ties the two names.

use super::tables::{column_of, default_table};
use crate::base::kinds::Wire;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::python::syntax::{
    argument, attribute, is_true, last_name, string_text, top_level_classes,
};
use crate::semantics::frameworks::row;
use crate::semantics::frameworks::tables::{CREATE, DROP, RENAME};

const CLASS: &str = "Migration";

pub fn rows(root: Node) -> Vec<Wiring> {
    let mut rows = Vec::new();
    let migration = top_level_classes(root).find(|class| class.text_of("name") == CLASS);
    if let Some(operations) = migration.and_then(|class| attribute(class, "operations")) {
        for operation in operations.descendants().filter(|node| node.kind() == "call") {
            add_operation(operation, &mut rows);
        }
    }
    rows
}

fn add_operation(call: Node, rows: &mut Vec<Wiring>) -> Option<()> {
    let text = |position: usize, name: &str| argument(call, position, name).and_then(string_text);
    let table = |verb: &str, model: &str| Wiring {
        symbol: CLASS.into(),
        ..row(Wire::Table, call.line(), verb, &default_table(model))
    };
    let column = |verb: &str, model: &str, name: &str, at: Node| Wiring {
        symbol: CLASS.into(),
        owner: default_table(model),
        ..row(Wire::Column, at.line(), verb, name)
    };
    match last_name(call) {
        "CreateModel" if !is_proxy(call) => {
            let model = text(0, "name")?;
            rows.push(table(CREATE, model));
            for pair in children(argument(call, 1, "fields")) {
                if let Some(name) = pair.first().and_then(string_text)
                    && let Some(name) = pair.children().nth(1).and_then(|field| column_of(name, field))
                {
                    rows.push(column(CREATE, model, &name, pair));
                }
            }
        }
        "DeleteModel" => rows.push(table(DROP, text(0, "name")?)),
        "RenameModel" => {
            rows.push(Wiring { target: default_table(text(1, "new_name")?), ..table(RENAME, text(0, "old_name")?) });
        }
        "AddField" => {
            let name = column_of(text(1, "name")?, argument(call, 2, "field")?)?;
            rows.push(column(CREATE, text(0, "model_name")?, &name, call));
        }
        "RemoveField" => rows.push(column(DROP, text(0, "model_name")?, text(1, "name")?, call)),
        "RenameField" => {
            let renamed = column(RENAME, text(0, "model_name")?, text(1, "old_name")?, call);
            rows.push(Wiring { target: text(2, "new_name")?.into(), ..renamed });
        }
        _ => {}
    }
    Some(())
}

fn is_proxy(creation: Node) -> bool {
    let says_proxy =
        |entry: Node| entry.first().and_then(string_text) == Some("proxy") && is_true(entry.field("value"));
    children(argument(creation, 2, "options")).any(says_proxy)
}
