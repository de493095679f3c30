//! Knows Drizzle: tables such as `pgTable("users", { … })`, and the queries that name their constants.
//!
//! Invariant: a query is known by its shape, since it needs no import of Drizzle's. It counts only if a table has the
//! constant's name.

use std::iter;

use crate::base::kinds::Wire;
use crate::semantics::extract::{Definition, Node};
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::mappers::{Access, calls_with, entries, name_of, next_in_chain, unquoted};
use crate::semantics::frameworks::syntax::{Call, is_name, is_string};
use crate::semantics::frameworks::tables::{MODEL, READ, WRITE};
use crate::semantics::frameworks::{Framework, Placed, is_among, row, with_symbols};

pub static DRIZZLE: Framework =
    Framework { is_ambient: true, wiring, ..Framework::new("drizzle", "drizzle-orm", "drizzle-orm") };

const TABLE_MAKERS: &str = "pgTable mysqlTable sqliteTable singlestoreTable createTable";
const JOINS: &str = "leftJoin rightJoin innerJoin fullJoin crossJoin";

/// What queries call the table of a constant, which may be written as `schema.users`.
fn alias(constant: &str) -> String {
    format!("drizzle:{}", constant.rsplit('.').next().unwrap_or(constant))
}

fn wiring(root: Node, definitions: &[Definition]) -> Vec<Wiring> {
    let mut placed = Vec::new();
    for call in calls_with(root, &["Table(", ".table(", ".from(", ".insert(", ".update(", ".delete(", ".find"]) {
        match call.name {
            "from" | "insert" | "update" | "delete" => add_query(call, &mut placed),
            "findMany" | "findFirst" => add_relational_query(call, &mut placed),
            _ => placed.extend(table(call).unwrap_or_default()),
        }
    }
    with_symbols(placed, definitions)
}

fn table(call: Call) -> Option<Vec<Placed>> {
    let makes_table = (is_among(TABLE_MAKERS, call.name) && call.receiver.is_none()) || call.name == "table";
    let constant = call.node.parent()?;
    if !makes_table || constant.kind() != "variable_declarator" {
        return None;
    }
    let name = unquoted(call.argument(0).filter(|name| is_string(*name))?.text());
    let columns = call.argument(1)?;
    // The columns can also be what a callback returns.
    let columns = columns.field("body").and_then(Node::first).unwrap_or(columns);
    if columns.kind() != "object" {
        return None;
    }
    let model = Wiring { target: alias(constant.text_of("name")), ..row(Wire::Table, call.node.line(), MODEL, name) };
    let mut placed = vec![Placed::at(call.node, model)];
    for (key, value) in entries(columns) {
        let field = unquoted(key.text());
        let maker = value.and_then(Call::of).and_then(|call| call.chain().last());
        let written = maker.and_then(|maker| maker.argument(0)).filter(|name| is_string(*name));
        let column = row(Wire::Column, key.line(), MODEL, written.map_or(field, |name| unquoted(name.text())));
        placed.push(Placed::at(call.node, Wiring { owner: name.into(), target: field.into(), ..column }));
    }
    Some(placed)
}

fn add_query(call: Call, placed: &mut Vec<Placed>) {
    let chain: Vec<Call> = iter::successors(Some(call), |call| next_in_chain(*call)).collect();
    let selection = call.receiver.and_then(Call::of).filter(|before| before.name.starts_with("select"));
    let is_query = match call.name {
        "from" => selection.is_some(),
        _ => {
            let is_continued = chain.get(1).is_some_and(|next| is_among("values set where returning", next.name));
            is_continued || is_among("db tx", call.receiver_text().rsplit('.').next().unwrap_or_default())
        }
    };
    if !is_query || call.argument(1).is_some() {
        return;
    }
    for source in chain.iter().filter(|source| source.node == call.node || is_among(JOINS, source.name)) {
        let Some(constant) = source.argument(0).filter(|constant| is_name(*constant)) else { continue };
        let verb = if source.node == call.node && call.name != "from" { WRITE } else { READ };
        let table = alias(constant.text());
        let access = Access { verb, table: &table, place: constant };
        placed.push(access.of_table());
        for step in selection.iter().chain(&chain) {
            let Some(arguments) = step.node.field("arguments") else { continue };
            if verb == WRITE && is_among("values set", step.name) {
                placed.extend(entries(arguments).into_iter().map(|(key, _)| access.of_column(key, true)));
            }
            add_members(access, arguments, constant.text(), placed);
        }
    }
}

/// Reads `db.query.users.findMany(…)`.
fn add_relational_query(call: Call, placed: &mut Vec<Placed>) {
    let Some(receiver) = call.receiver.filter(|receiver| receiver.text_of("object").ends_with(".query")) else {
        return;
    };
    let (Some(place), Some(arguments)) = (name_of(call), call.node.field("arguments")) else { return };
    let constant = receiver.text_of("property");
    let table = alias(constant);
    let access = Access { verb: READ, table: &table, place };
    placed.push(access.of_table());
    add_members(access, arguments, constant, placed);
    for (_, columns) in entries(arguments).into_iter().filter(|(key, _)| key.text() == "columns") {
        placed
            .extend(columns.map(entries).unwrap_or_default().into_iter().map(|(key, _)| access.of_column(key, false)));
    }
}

/// Adds the columns that are written as `users.name`.
fn add_members(access: Access, arguments: Node, constant: &str, placed: &mut Vec<Placed>) {
    for member in arguments.descendants().filter(|node| node.kind() == "member_expression") {
        if member.text_of("object") == constant {
            placed.extend(member.field("property").map(|name| access.of_column(name, false)));
        }
    }
}
