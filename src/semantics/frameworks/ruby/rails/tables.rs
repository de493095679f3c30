//! Gives the rows of the tables that models, `db/schema.rb` and migrations declare, and of the columns that queries name.
//!
//! Invariant: a migration counts only in the direction in which it is applied, so its `down` declares nothing.

use super::queries::{Access, named_attributes, permitted_attributes};
use super::schema::is_in_schema;
use crate::base::kinds::Wire;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::ruby::inflection::{plural, singular, snake_case};
use crate::semantics::frameworks::ruby::syntax::{
    arguments_of, classes_around, full_name, literal, option, option_text, superclass_name, word,
};
use crate::semantics::frameworks::tables::{CREATE, DROP, MODEL, OR, RENAME, UNLESS_SHARED, WRITE};
use crate::semantics::frameworks::{Placed, is_among, row};

const OF_MODELS: &str = "belongs_to has_many has_one has_and_belongs_to_many scope";
/// The calls on a table that add no column.
const NO_COLUMNS: &str = "index foreign_key check_constraint exclusion_constraint unique_constraint change \
                          change_default change_null rename rename_index";

/// Whether the superclass alone shows that the class is a model.
pub fn is_surely_model(class: Node) -> bool {
    matches!(superclass_name(class), "ApplicationRecord" | "ActiveRecord::Base")
}

/// The names that the table of a class may have, likeliest first. An abstract model has none, and a class that does
/// not look like a model gives `None`.
pub fn table_names(class: Node) -> Option<Vec<String>> {
    let superclass = superclass_name(class);
    if superclass.is_empty() {
        return None;
    }
    let mut is_model = is_surely_model(class) || superclass.ends_with("Record");
    for statement in children(class.field("body")) {
        match (statement.text_of("left"), statement.text_of("method")) {
            ("self.table_name", _) => {
                let name = statement.field("right").and_then(literal);
                return Some(Vec::from_iter(name.map(str::to_owned)));
            }
            ("self.abstract_class", _) if statement.text_of("right") == "true" => return Some(Vec::new()),
            _ if statement.text() == "primary_abstract_class" => return Some(Vec::new()),
            (_, method) => is_model |= !method.is_empty() && is_among(OF_MODELS, method),
        }
    }
    if !is_model {
        return None;
    }
    let path = snake_case(&full_name(class));
    if path.ends_with("application_record") {
        return Some(Vec::new());
    }
    // A module may or may not give its models a prefix, and only its own file says.
    let mut names = vec![plural(&path.replace('/', "_"))];
    names.extend(path.rsplit_once('/').map(|(_, last)| plural(last)));
    Some(names)
}

/// The columns that a statement such as `t.string :title` adds.
pub fn columns_of(statement: Node) -> Vec<String> {
    let method = statement.text_of("method");
    let is_on_table = statement.field("receiver").is_some_and(|table| table.kind() == "identifier");
    if !is_on_table || is_among(NO_COLUMNS, method) || method.starts_with("remove") || method.ends_with('?') {
        return Vec::new();
    }
    columns_named(method, &arguments_of(statement))
}

/// The columns that the arguments of a kind of definition stand for.
fn columns_named(kind: &str, arguments: &[Node]) -> Vec<String> {
    let names = arguments.iter().copied().filter_map(literal);
    match kind {
        "timestamps" => vec!["created_at".into(), "updated_at".into()],
        "column" => names.take(1).map(str::to_owned).collect(),
        "references" | "reference" | "belongs_to" => {
            let is_polymorphic = option(arguments, "polymorphic").is_some();
            let endings = if is_polymorphic { &["_id", "_type"][..] } else { &["_id"] };
            names.flat_map(|name| endings.iter().map(move |ending| format!("{name}{ending}"))).collect()
        }
        _ => names.map(str::to_owned).collect(),
    }
}

pub fn add_model(class: Node, rows: &mut Vec<Placed>) {
    let Some(names) = table_names(class) else { return };
    let owner = if is_surely_model(class) { "" } else { UNLESS_SHARED };
    let model = row(Wire::Table, class.line(), MODEL, &names.join(OR));
    rows.push(Placed::at(class, Wiring { owner: owner.into(), ..model }));
}

/// Adds what a call in a schema or a migration changes.
pub fn add_change(call: Node, method: &str, rows: &mut Vec<Placed>) {
    let Some((verb, object)) = method.split_once('_') else { return };
    if !matches!(verb, "create" | "change" | "drop" | "rename" | "add" | "remove") || !is_applied(call) {
        return;
    }
    let arguments = arguments_of(call);
    let Some(table) = arguments.first().copied().and_then(literal) else { return };
    let text = |position: usize| arguments.get(position).copied().and_then(literal).unwrap_or("");
    let mut changes = Changes { table, rows };
    match (verb, object) {
        ("create", "table") => {
            changes.table(call, CREATE, "");
            if option(&arguments, "id").is_none_or(|id| id.kind() != "false") {
                changes.column(call, CREATE, option_text(&arguments, "primary_key").unwrap_or("id"), "");
            }
            changes.in_block(call);
        }
        ("create", "join_table") => {
            let mut joined = [table, text(1)];
            joined.sort_unstable();
            let name = option_text(&arguments, "table_name").map_or(joined.join("_"), str::to_owned);
            let mut changes = Changes { table: &name, rows: changes.rows };
            changes.table(call, CREATE, "");
            for other in joined {
                changes.column(call, CREATE, &format!("{}_id", singular(other)), "");
            }
            changes.in_block(call);
        }
        ("change", "table") => changes.in_block(call),
        ("drop", "table") => changes.table(call, DROP, ""),
        ("rename", "table") if !text(1).is_empty() => changes.table(call, RENAME, text(1)),
        ("rename", "column") if !text(2).is_empty() => changes.column(call, RENAME, text(1), text(2)),
        ("add" | "remove", "column" | "columns" | "reference" | "belongs_to" | "timestamps") => {
            for column in columns_named(object, &arguments[1..]) {
                changes.column(call, if verb == "add" { CREATE } else { DROP }, &column, "");
            }
        }
        _ => {}
    }
}

pub fn is_migration(class: Node) -> bool {
    superclass_name(class).contains("Migration")
}

fn is_applied(call: Node) -> bool {
    let is_in_migration = classes_around(call).any(is_migration);
    let undoes = |outer: Node| outer.text_of("name") == "down" || matches!(outer.text_of("method"), "down" | "revert");
    is_in_schema(call) || (is_in_migration && !call.and_ancestors().any(undoes))
}

/// Adds the rows that change one table.
struct Changes<'a> {
    table: &'a str,
    rows: &'a mut Vec<Placed>,
}

impl Changes<'_> {
    fn table(&mut self, at: Node, verb: &str, new_name: &str) {
        let change = Wiring { target: new_name.into(), ..row(Wire::Table, at.line(), verb, self.table) };
        self.rows.push(Placed::at(at, change));
    }

    fn column(&mut self, at: Node, verb: &str, name: &str, new_name: &str) {
        let change = row(Wire::Column, at.line(), verb, name);
        self.rows.push(Placed::at(at, Wiring { owner: self.table.into(), target: new_name.into(), ..change }));
    }

    fn in_block(&mut self, call: Node) {
        for statement in children(call.field("block").and_then(|block| block.field("body"))) {
            let arguments = arguments_of(statement);
            let method = statement.text_of("method");
            if let ("rename", [old, new]) = (method, &arguments[..]) {
                self.column(statement, RENAME, literal(*old).unwrap_or(""), literal(*new).unwrap_or(""));
            } else if matches!(method, "remove" | "remove_references" | "remove_belongs_to" | "remove_timestamps") {
                for column in columns_named(method.trim_start_matches("remove_"), &arguments) {
                    self.column(statement, DROP, &column, "");
                }
            }
            for column in columns_of(statement) {
                self.column(statement, CREATE, &column, "");
            }
        }
    }
}

/// The rows that tie the columns of a schema to their fields. They name their symbols themselves.
pub fn fields_of_schema(changes: &[Wiring]) -> Vec<Wiring> {
    let in_schema = |change: &&Wiring| change.kind == Wire::Column && change.symbol == change.owner;
    let of_field = |column: &Wiring| Wiring {
        verb: MODEL.into(),
        symbol: format!("{}.{}", column.owner, column.name),
        ..column.clone()
    };
    changes.iter().filter(in_schema).map(of_field).collect()
}

/// Adds the columns that a query names. Without a `db/schema.rb`, they have no fields for edges to lead to.
pub fn add_query(call: Node, method: &str, rows: &mut Vec<Placed>) {
    let at = call.field("method").unwrap_or(call);
    let mut add = |verb: &str, table: &str, names: &[Node]| {
        let columns: Vec<&str> = names.iter().copied().filter_map(word).collect();
        if !columns.is_empty() {
            let query = Wiring { target: columns.join(","), ..row(Wire::Query, at.line(), verb, table) };
            rows.push(Placed::at(at, query));
        }
    };
    if matches!(method, "permit" | "expect") {
        for (model, names) in permitted_attributes(method, call) {
            add(WRITE, &plural(model), &names);
        }
    } else if method == "validates" {
        add("read", "", &arguments_of(call));
    } else if let Some((access, names)) = named_attributes(method, call) {
        // Further along a chain, the table may be another than those that the line is known to use.
        let receiver = call.field("receiver").map_or("self", Node::kind);
        if matches!(receiver, "self" | "constant" | "scope_resolution" | "instance_variable") {
            add(if access == Access::Write { WRITE } else { "read" }, "", &names);
        }
    }
}
