//! Gives the rows of the tables that sets, attributes and `ToTable` name, and of the columns that properties are.
//!
//! Invariant: an entity's own file need not say that it is one. So any class that looks like an entity gives the rows
//! of its columns, which count only if some table is its model.

use crate::base::kinds::Wire;
use crate::semantics::extract::{Definition, Node, children};
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::dotnet::syntax::{
    Attribute, Call, base_of, enclosing, has_modifier, key_at, plain_string, type_name,
};
use crate::semantics::frameworks::tables::MODEL;
use crate::semantics::frameworks::{Placed, is_among, row};

/// A property of any other named type is taken for a relation.
const SCALARS: &str = "DateOnly DateTime DateTimeOffset Guid TimeOnly TimeSpan Uri byte[]";

pub fn add_class(class: Node, definitions: &[Definition], rows: &mut Vec<Wiring>) {
    let Some(name) = class.field("name") else { return };
    let properties = children(class.field("body")).filter(|member| member.kind() == "property_declaration");
    for property in properties.clone().filter(|property| type_name(property.text_of("type")) == "DbSet") {
        if let (Some(entity), Some(set)) = (property.field("type").and_then(type_argument), property.field("name")) {
            rows.push(Wiring { symbol: key_at(definitions, set), ..table_of(entity, set.text()) });
        }
    }

    let table = Attribute::on(class, "Table").and_then(|table| plain_string(table.argument(0, "name")?));
    if let Some(table) = table {
        rows.push(Wiring { symbol: key_at(definitions, name), ..row(Wire::Table, name.line(), MODEL, table) });
    }
    let is_key = |property: Node| {
        let owner = property.text_of("name").strip_suffix("Id");
        owner == Some("") || owner == Some(name.text()) || Attribute::on(property, "Key").is_some()
    };
    let extends_entity = base_of(class).is_some_and(|base| {
        ["Entity", "Aggregate", "Identity"].iter().any(|word| type_name(base.text()).contains(word))
    });
    if table.is_some() || extends_entity || properties.clone().any(is_key) {
        rows.extend(properties.filter_map(|property| column(property, definitions)));
    }
}

fn column(property: Node, definitions: &[Definition]) -> Option<Wiring> {
    let name = property.field("name")?;
    let written = property.field("type")?;
    let is_scalar = written.text().starts_with(char::is_lowercase) || is_among(SCALARS, type_name(written.text()));
    let is_stored = children(property.field("accessors")).any(|accessor| accessor.text_of("name") != "get");
    let renaming = Attribute::on(property, "Column");
    if !is_stored || has_modifier(property, "static") || Attribute::on(property, "NotMapped").is_some() {
        return None;
    }
    if !is_scalar && renaming.is_none() {
        return None;
    }
    let renamed = renaming.and_then(|column| plain_string(column.argument(0, "name")?));
    let target = if renamed.is_some() { name.text().to_owned() } else { String::new() };
    let column = row(Wire::Column, name.line(), MODEL, renamed.unwrap_or(name.text()));
    Some(Wiring { symbol: key_at(definitions, name), target, ..column })
}

/// The `Cart` of `DbSet<Cart>`.
fn type_argument(written: Node) -> Option<Node> {
    written.descendants().find(|part| part.kind() == "type_argument_list")?.first()
}

fn table_of(entity: Node, table: &str) -> Wiring {
    let declared = row(Wire::Table, entity.line(), MODEL, table);
    Wiring { target: type_name(entity.text()).into(), target_line: entity.line(), ..declared }
}

/// Reads `ToTable("carts")`, on or inside `Entity<Cart>(…)` or in a method that takes an `EntityTypeBuilder<Cart>`.
pub fn configured(call: Call) -> Option<Placed> {
    if call.name != "ToTable" {
        return None;
    }
    let table = call.string(0, "name")?;
    let around = call.node.ancestors().filter_map(Call::of);
    let entity = match call.chain().chain(around).find(|outer| outer.name == "Entity" || outer.name.starts_with("Owns"))
    {
        Some(opening) => opening.type_arguments().next()?,
        None => {
            let parameters = children(enclosing(call.node, "method_declaration")?.field("parameters"));
            let mut types = parameters.filter_map(|parameter| parameter.field("type"));
            type_argument(types.find(|written| type_name(written.text()) == "EntityTypeBuilder")?)?
        }
    };
    Some(Placed::at(call.place, table_of(entity, table)))
}
