//! Knows the models of Sequelize and Mongoose, and the queries that name them, as `Cart.findAll()` does.
//!
//! Invariant: a query is known by its shape, since it needs no import of either. It counts only if a model has
//! that name.

use super::objects::{bare, declared_value};
use crate::base::kinds::Wire;
use crate::base::text::last_word;
use crate::semantics::extract::{Definition, Node};
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::mappers::{Access, calls_with, name_of, snake_case, unquoted};
use crate::semantics::frameworks::ruby::inflection::plural;
use crate::semantics::frameworks::syntax::{Call, is_name, is_string, property};
use crate::semantics::frameworks::tables::{MODEL, READ, WRITE};
use crate::semantics::frameworks::{Framework, Placed, is_among, row, with_symbols};

pub static SEQUELIZE: Framework =
    Framework { is_ambient: true, wiring, ..Framework::new("Sequelize", "sequelize", "sequelize") };

/// Its queries look like Sequelize's, and are found with them.
pub static MONGOOSE: Framework =
    Framework { wiring: collections, ..Framework::new("Mongoose", "mongoose", "mongoose") };

const READS: &str = "find findAll findOne findById findByPk findAndCountAll count countDocuments";
const WRITES: &str = "create bulkCreate findOrCreate update upsert destroy save increment insertMany updateOne \
    updateMany deleteOne deleteMany findByIdAndUpdate findByIdAndDelete findByIdAndRemove findOneAndUpdate \
    findOneAndDelete";
/// How the names of all those methods start, and of those that declare a model.
const STARTS: [&str; 14] = [
    ".define(",
    ".init(",
    ".find",
    ".count",
    ".create(",
    ".bulkCreate(",
    ".update",
    ".upsert(",
    ".destroy(",
    ".save(",
    ".increment(",
    ".insertMany(",
    ".deleteOne(",
    ".deleteMany(",
];

fn alias(model: &str) -> String {
    format!("model:{model}")
}

fn wiring(root: Node, definitions: &[Definition]) -> Vec<Wiring> {
    let mut placed = Vec::new();
    for call in calls_with(root, &STARTS) {
        placed.extend(if matches!(call.name, "define" | "init") { model(call) } else { query(call) });
    }
    with_symbols(placed, definitions)
}

/// Reads `sequelize.define("Cart", columns, options)` and `Cart.init(columns, options)`.
fn model(call: Call) -> Option<Placed> {
    let is_defined = call.name == "define";
    let columns = call.argument(usize::from(is_defined))?;
    if !["DataTypes.", "Sequelize."].iter().any(|types| columns.text().contains(types)) {
        return None;
    }
    let options = call.argument(usize::from(is_defined) + 1);
    let option = |name: &str| Some(unquoted(property(options?, name)?.text()));
    let (name, held_as) = if is_defined {
        let name = unquoted(call.argument(0).filter(|name| is_string(*name))?.text());
        (name, variable_holding(call).unwrap_or(name))
    } else {
        (option("modelName").unwrap_or(call.receiver_text()), call.receiver_text())
    };
    let table = match option("tableName") {
        Some(table) => table.to_owned(),
        None if option("freezeTableName") == Some("true") => name.to_owned(),
        None if option("underscored") == Some("true") => plural(&snake_case(name)),
        None => plural(name),
    };
    Some(declared(call, held_as, &table))
}

/// Reads `model("Cart", schema)`. A third argument names the collection.
fn collections(root: Node, definitions: &[Definition]) -> Vec<Wiring> {
    let mut placed = Vec::new();
    for call in calls_with(root, &["model(", "model<"]) {
        let string_at = |position| Some(unquoted(call.argument(position).filter(|text| is_string(*text))?.text()));
        if call.name == "model"
            && call.argument(1).is_some()
            && let Some(name) = string_at(0)
        {
            let table = string_at(2).map_or_else(|| plural(&name.to_lowercase()), str::to_owned);
            placed.push(declared(call, variable_holding(call).unwrap_or(name), &table));
        }
    }
    with_symbols(placed, definitions)
}

fn variable_holding<'t>(call: Call<'t>) -> Option<&'t str> {
    let variable = call.node.parent().filter(|outer| outer.kind() == "variable_declarator")?;
    Some(variable.text_of("name"))
}

fn declared(call: Call, model: &str, table: &str) -> Placed {
    Placed::at(call.node, Wiring { target: alias(model), ..row(Wire::Table, call.node.line(), MODEL, table) })
}

fn query(call: Call) -> Option<Placed> {
    let is_write = is_among(WRITES, call.name);
    if !is_write && !is_among(READS, call.name) {
        return None;
    }
    let table = alias(model_behind(call.receiver?)?);
    Some(Access { verb: if is_write { WRITE } else { READ }, table: &table, place: name_of(call)? }.of_table())
}

/// Gives `Cart` for `db.Cart`, and for a variable that was declared as `await Cart.findByPk(id)` or `new Cart()`.
fn model_behind<'t>(receiver: Node<'t>) -> Option<&'t str> {
    if let Some(model) = model_named(receiver) {
        return Some(model);
    }
    if receiver.kind() != "identifier" {
        return None;
    }
    let mut value = bare(declared_value(receiver)?);
    if value.kind() == "await_expression" {
        value = value.first()?;
    }
    model_named(value.field("constructor").or_else(|| Call::of(value)?.receiver)?)
}

fn model_named<'t>(node: Node<'t>) -> Option<&'t str> {
    let name = last_word(node.text());
    if is_name(node) && name.starts_with(char::is_uppercase) { Some(name) } else { None }
}
