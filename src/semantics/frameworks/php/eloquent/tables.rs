//! Gives the rows of the tables that models declare, and of the tables and columns that queries name.

use crate::base::kinds::Wire;
use crate::base::words;
use crate::semantics::extract::Node;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::php::syntax::{
    Call, base_name, entries, plain_string, property, returned_by, strings,
};
use crate::semantics::frameworks::ruby::inflection::plural;
use crate::semantics::frameworks::tables::{IF_DERIVED, MODEL, WRITE};
use crate::semantics::frameworks::{Placed, is_among, row};

const READ: &str = "read";
/// The imports of a model are looked for in this much of its file.
const MAX_HEADER_BYTES: usize = 8000;
const WRITERS: &str =
    "decrement delete increment insert insertGetId insertOrIgnore truncate update updateOrInsert upsert";

pub fn add_model(class: Node, placed: &mut Vec<Placed>) {
    let base = base_name(class);
    if base.is_empty() {
        return;
    }
    let before = class.source_between(0, class.start().min(MAX_HEADER_BYTES));
    let extends_eloquent =
        before.contains("Illuminate\\Database\\Eloquent\\") && is_among("Model Pivot MorphPivot Eloquent", base);
    let is_sure = extends_eloquent
        || (base == "Authenticatable" && before.contains("Illuminate\\Foundation\\Auth\\User"))
        || class.child("base_clause").is_some_and(|clause| clause.text().ends_with("\\Eloquent\\Model"));
    let written = property(class, "$table").and_then(plain_string);
    if !is_sure && !base.ends_with("Model") && !before.contains("\\Models") && written.is_none() {
        return;
    }

    let name = words::split(class.text_of("name")).join("_");
    let constant = property(class, "$table").and_then(|value| constant_in(class, value));
    let table = match written.or(constant) {
        Some(table) => table.to_owned(),
        None if class.child("abstract_modifier").is_some() || name == "model" || name == "base_model" => String::new(),
        None if base.ends_with("Pivot") => name,
        None => plural(&name),
    };
    let Some(place) = class.field("name") else { return };
    let owner = if is_sure { "" } else { IF_DERIVED };
    placed.push(Placed::at(place, Wiring { owner: owner.into(), ..row(Wire::Table, place.line(), MODEL, &table) }));
    let casts = property(class, "$casts").or(returned_by(class, "casts"));
    let cast_keys = casts.into_iter().flat_map(entries).filter_map(|entry| entry.key);
    let fillable = property(class, "$fillable").into_iter().flat_map(entries).map(|entry| entry.value);
    // These lists only use columns: a mutator can stand behind a name, and a migration says what the table has.
    for listed in fillable.chain(cast_keys) {
        if let Some(column) = plain_string(listed) {
            placed
                .push(Placed::at(place, Wiring { target: column.into(), ..row(Wire::Query, listed.line(), READ, "") }));
        }
    }
}

/// The string behind `self::TABLE`.
fn constant_in<'t>(class: Node<'t>, value: Node) -> Option<&'t str> {
    let (_, name) = value.text().split_once("::")?;
    let mut constants =
        class.field("body")?.children().flat_map(Node::children).filter(|part| part.kind() == "const_element");
    plain_string(constants.find(|constant| constant.first().is_some_and(|own| own.text() == name))?.children().last()?)
}

/// Reads one call of a query. In a chain that starts with `DB::table('carts')`, the table is known here.
pub fn add_query(call: Call, placed: &mut Vec<Placed>) {
    let (verb, columns) = columns_of(call);
    let opens_table = call.name == "table" && call.start().class_name() == "DB";
    if call.receiver.is_none() || (columns.is_empty() && !opens_table) {
        return;
    }
    let opening = call.chain().find(|link| link.name == "table" && link.start().class_name() == "DB");
    let table = opening.and_then(|link| link.string(0)?.split(' ').next()).unwrap_or_default();
    let writes = opens_table && call.later().any(|link| is_among(WRITERS, link.name));
    let verb = if writes { WRITE } else { verb };
    let line = call.place().line();
    let mut add = |table: &str, columns: String| {
        placed.push(Placed::at(call.place(), Wiring { target: columns, ..row(Wire::Query, line, verb, table) }));
    };
    let mut own = Vec::new();
    for column in columns {
        match column.split_once('.') {
            Some((other, column)) => add(other, column.to_owned()),
            None => own.push(column),
        }
    }
    if !own.is_empty() || (opens_table && !table.is_empty()) {
        add(table, own.join(","));
    }
}

/// Whether a call reads or writes the columns that it names, and those columns.
fn columns_of(call: Call<'_>) -> (&'static str, Vec<&str>) {
    let keys = || call.arguments().flat_map(entries).filter_map(|entry| plain_string(entry.key?));
    match call.name {
        "where" | "orWhere" | "firstWhere" | "whereNot" | "whereIn" | "whereNotIn" | "whereNull" | "whereNotNull"
        | "whereDate" | "whereBetween" | "whereLike" | "orderBy" | "orderByDesc" | "latest" | "oldest" | "pluck"
        | "value" | "sum" | "avg" | "min" | "max" => (READ, call.string(0).into_iter().chain(keys()).collect()),
        "select" | "addSelect" | "groupBy" if call.class_name() != "DB" => {
            (READ, call.arguments().flat_map(strings).filter_map(|column| column.split(' ').next()).collect())
        }
        "increment" | "decrement" => (WRITE, Vec::from_iter(call.string(0))),
        "create" | "forceCreate" | "firstOrCreate" | "updateOrCreate" | "update" | "insert" | "insertGetId" => {
            (WRITE, keys().collect())
        }
        _ => (READ, Vec::new()),
    }
}
