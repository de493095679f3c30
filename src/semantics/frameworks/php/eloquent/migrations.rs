//! Gives the rows of the tables and columns that Laravel's migrations create, drop and rename.
//!
//! Invariant: what a method named `down` does is left out, since it only undoes the migration.

use crate::base::kinds::Wire;
use crate::base::words;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::php::syntax::{Call, class_in, last_name, strings};
use crate::semantics::frameworks::tables::{CREATE, DROP, RENAME};
use crate::semantics::frameworks::{Placed, is_among, row};

/// The methods of a blueprint whose first argument is a new column.
const COLUMN_TYPES: &str = "bigIncrements bigInteger binary boolean char date dateTime dateTimeTz decimal double enum \
    float foreignId foreignUlid foreignUuid geography geometry increments integer ipAddress json jsonb longText \
    macAddress mediumIncrements mediumInteger mediumText point set smallIncrements smallInteger string text time \
    timeTz timestamp timestampTz tinyIncrements tinyInteger tinyText ulid unsignedBigInteger unsignedDecimal \
    unsignedInteger unsignedMediumInteger unsignedSmallInteger unsignedTinyInteger uuid vector year";

pub fn add_rows(call: Call, placed: &mut Vec<Placed>) {
    if !matches!(call.name, "create" | "table" | "drop" | "dropIfExists" | "rename" | "dropColumns") {
        return;
    }
    let is_on_schema = call.start().class_name() == "Schema" || call.chain().any(|link| link.name == "schema");
    let Some(table) = call.string(0) else { return };
    let mut ancestors = call.node.and_ancestors();
    if !is_on_schema || ancestors.any(|node| node.kind() == "method_declaration" && node.text_of("name") == "down") {
        return;
    }
    let of_table = |verb: &str| row(Wire::Table, call.place().line(), verb, table);
    match call.name {
        "create" => placed.push(Placed::at(call.node, of_table(CREATE))),
        "drop" | "dropIfExists" => placed.push(Placed::at(call.node, of_table(DROP))),
        "rename" if let Some(new_name) = call.string(1) => {
            placed.push(Placed::at(call.node, Wiring { target: new_name.into(), ..of_table(RENAME) }));
        }
        "dropColumns" => {
            for name in call.argument(1).into_iter().flat_map(strings) {
                placed.push(column(call, table, DROP, name));
            }
        }
        _ => {}
    }
    if let Some(function) = call.argument(1) {
        add_columns(function, table, placed);
    }
}

fn column(call: Call, table: &str, verb: &str, name: &str) -> Placed {
    Placed::at(call.place(), Wiring { owner: table.into(), ..row(Wire::Column, call.place().line(), verb, name) })
}

/// Reads the calls on the blueprint that `function` is passed.
fn add_columns(function: Node, table: &str, placed: &mut Vec<Placed>) {
    let Some(blueprint) = children(function.field("parameters")).next().map(|first| first.text_of("name")) else {
        return;
    };
    for call in function.descendants().filter_map(Call::of).filter(|call| call.receiver_text() == blueprint) {
        if let ("renameColumn", Some(old), Some(new)) = (call.name, call.string(0), call.string(1)) {
            let mut renaming = column(call, table, RENAME, old);
            renaming.row.target = new.into();
            placed.push(renaming);
        } else if !call.later().any(|link| link.name == "change") {
            let verb = if call.name.starts_with("drop") { DROP } else { CREATE };
            placed.extend(columns_of(call).iter().map(|name| column(call, table, verb, name)));
        }
    }
}

/// The columns that one call adds or drops.
fn columns_of(call: Call) -> Vec<String> {
    let first = call.string(0);
    let names = match (call.name, first) {
        ("id" | "uuid" | "ulid", _) => vec![first.unwrap_or(call.name)],
        ("timestamps" | "timestampsTz" | "nullableTimestamps" | "dropTimestamps" | "dropTimestampsTz", _) => {
            vec!["created_at", "updated_at"]
        }
        ("softDeletes" | "softDeletesTz" | "dropSoftDeletes" | "dropSoftDeletesTz", _) => {
            vec![first.unwrap_or("deleted_at")]
        }
        ("rememberToken" | "dropRememberToken", _) => vec!["remember_token"],
        ("dropColumn" | "dropConstrainedForeignId", _) => call.arguments().flat_map(strings).collect(),
        ("addColumn", _) => Vec::from_iter(call.string(1)),
        ("foreignIdFor", _) => {
            let model =
                call.argument(0).and_then(class_in).map(|class| words::split(last_name(class.text())).join("_"));
            return Vec::from_iter(call.string(1).map(str::to_owned).or(model.map(|model| model + "_id")));
        }
        (name, Some(owner)) if name == "morphs" || name.ends_with("Morphs") => {
            return vec![format!("{owner}_type"), format!("{owner}_id")];
        }
        (name, Some(column)) if is_among(COLUMN_TYPES, name) => vec![column],
        _ => Vec::new(),
    };
    names.into_iter().map(str::to_owned).collect()
}
