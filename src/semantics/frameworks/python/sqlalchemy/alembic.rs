//! Finds what Alembic's migrations do to tables and columns, and in which order.
//!
//! Invariant: only the way up counts. `downgrade` undoes the same steps.

use super::tables::{add_creation, written_name};
use crate::base::kinds::{Kind, Wire};
use crate::semantics::extract::Node;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::python::syntax::{
    argument, assignments, definitions, keyword_text, last_name, receiver_of, string_text,
};
use crate::semantics::frameworks::tables::{CREATE, DROP, RENAME, REVISION};
use crate::semantics::frameworks::{Declared, row};

pub fn calls(symbol: &Declared) -> bool {
    let is_step = ["upgrade", "downgrade"].iter().any(|step| symbol.name.starts_with(step));
    symbol.kind == Kind::Function && is_step && symbol.file.contains("down_revision")
}

pub fn rows(root: Node) -> Vec<Wiring> {
    let variable = |name: &str| assignments(Some(root)).find(|found| found.text_of("left") == name)?.field("right");
    let mut rows = Vec::new();
    if let Some(revision) = variable("revision")
        && let Some(name) = string_text(revision)
    {
        let earlier = variable("down_revision").into_iter().flat_map(|value| value.descendants().chain([value]));
        let target = earlier.filter_map(string_text).collect::<Vec<_>>().join(",");
        rows.push(Wiring { target, ..row(Wire::Table, revision.line(), REVISION, name) });
    }
    for function in definitions(Some(root)).filter(|function| function.text_of("name").starts_with("upgrade")) {
        // Inside `with op.batch_alter_table("carts") as batch`, the operations leave out the table.
        let mut batch_table = None;
        for call in function.descendants().filter(|node| node.kind() == "call") {
            if last_name(call) == "batch_alter_table" {
                batch_table = argument(call, 0, "table_name").and_then(string_text);
            }
            let is_in_batch = receiver_of(call).is_some_and(|receiver| last_name(receiver) != "op");
            add_operation(call, function.text_of("name"), if is_in_batch { batch_table } else { None }, &mut rows);
        }
    }
    rows
}

fn add_operation(call: Node, symbol: &str, batch_table: Option<&str>, rows: &mut Vec<Wiring>) -> Option<()> {
    let text = |position: usize, name: &str| argument(call, position, name).and_then(string_text);
    let change =
        |kind: Wire, verb: &str, name: &str| Wiring { symbol: symbol.into(), ..row(kind, call.line(), verb, name) };
    let column_position = usize::from(batch_table.is_none());
    let column = |verb: &str, name: &str| {
        let table = batch_table.or_else(|| text(0, "table_name"))?;
        Some(Wiring { owner: table.into(), ..change(Wire::Column, verb, name) })
    };
    let changed = match last_name(call) {
        "create_table" => return add_creation(call, symbol, rows),
        "drop_table" => change(Wire::Table, DROP, text(0, "table_name")?),
        "rename_table" => {
            let target = text(1, "new_table_name")?.into();
            Wiring { target, ..change(Wire::Table, RENAME, text(0, "old_table_name")?) }
        }
        "add_column" => column(CREATE, written_name(argument(call, column_position, "column")?)?)?,
        "drop_column" => column(DROP, text(column_position, "column_name")?)?,
        "alter_column" => {
            let target = keyword_text(call, "new_column_name")?.into();
            Wiring { target, ..column(RENAME, text(column_position, "column_name")?)? }
        }
        _ => return None,
    };
    rows.push(changed);
    Some(())
}
