//! Gives the rows of the tables and columns that Entity Framework's migrations create, drop and rename.
//!
//! Invariant: only the method `Up` counts, since `Down` undoes it.

use crate::base::kinds::Wire;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::dotnet::syntax::{Call, anonymous_members, enclosing};
use crate::semantics::frameworks::tables::{CREATE, DROP, RENAME};
use crate::semantics::frameworks::{Placed, row};

pub fn add_rows(call: Call, placed: &mut Vec<Placed>) {
    let (kind, verb) = match call.name {
        "CreateTable" => (Wire::Table, CREATE),
        "DropTable" => (Wire::Table, DROP),
        "RenameTable" => (Wire::Table, RENAME),
        "AddColumn" => (Wire::Column, CREATE),
        "DropColumn" => (Wire::Column, DROP),
        "RenameColumn" => (Wire::Column, RENAME),
        _ => return,
    };
    let is_in_up = enclosing(call.node, "method_declaration").is_some_and(|method| method.text_of("name") == "Up");
    let Some(name) = call.string(0, "name") else { return };
    // Without a builder it is a migration of Entity Framework 6, whose arguments are in another order.
    if !is_in_up || call.receiver.is_none() {
        return;
    }
    let mut step = row(kind, call.place.line(), verb, name);
    if kind == Wire::Column {
        step.owner = call.string(1, "table").unwrap_or_default().into();
    }
    if verb == RENAME {
        step.target = call.string(2, "newName").unwrap_or(name).into();
    }
    placed.push(Placed::at(call.place, step));

    let columns =
        call.argument(1, "columns").and_then(|function| function.child("anonymous_object_creation_expression"));
    for (member, value) in columns.into_iter().flat_map(anonymous_members) {
        let making = Call::of(value).and_then(|last| last.chain().last());
        let renamed = making.and_then(|making| making.string(usize::MAX, "name"));
        let column = row(Wire::Column, member.line(), CREATE, renamed.unwrap_or(member.text()));
        placed.push(Placed::at(member, Wiring { owner: name.into(), ..column }));
    }
}
