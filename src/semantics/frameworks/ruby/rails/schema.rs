//! Makes symbols of what `db/schema.rb` declares: a class for each table, with a field for each column. A model
//! inherits from its table, so `story.title` is an edge to `stories.title`.
//!
//! Invariant: a table is bound under a name that no code can spell. Migrations declare no symbols.

use super::tables::{columns_of, is_migration};
use crate::base::kinds::Kind;
use crate::semantics::extract::{Declaration, Members, Node, children};
use crate::semantics::facts::{Expr, Reach, TOP_LEVEL, UNKNOWN};
use crate::semantics::frameworks::ruby::Reader;
use crate::semantics::frameworks::ruby::syntax::{
    ACCESSOR, CONSTANT, READER, VARIABLE, arguments_of, classes_around, literal,
};

/// The methods that Active Record makes for a column, whose name takes the place of the `#`.
const GENERATED: [&str; 7] = [
    "#?",
    "#_changed?",
    "#_was",
    "#_before_last_save",
    "#_previously_changed?",
    "saved_change_to_#?",
    "will_save_change_to_#?",
];

const STEPS: [&str; 8] = [
    "create_table",
    "change_table",
    "add_column",
    "remove_column",
    "rename_column",
    "change_column",
    "add_index",
    "remove_index",
];

pub fn bound_name(table: &str) -> String {
    format!("(table {table})")
}

pub fn is_in_schema(call: Node) -> bool {
    let mut around = call.ancestors();
    around.any(|outer| outer.text_of("receiver").starts_with("ActiveRecord::Schema"))
}

pub fn read(reader: &mut dyn Reader, call: Node, method: &str) -> bool {
    if !STEPS.contains(&method) {
        return false;
    }
    if method != "create_table" || !is_in_schema(call) {
        return is_plain_step(call);
    }
    let Some(&name_node) = arguments_of(call).first() else { return false };
    let Some(name) = literal(name_node) else { return false };
    let out = reader.out();
    let table = out.add(Expr::Symbol(out.next_symbol()));
    out.add_member(TOP_LEVEL, &bound_name(name), CONSTANT, table, Reach::Both);
    let body = call.field("block");
    let open = out.open(Declaration { name, name_node: Some(name_node), body, ..Declaration::new(Kind::Class, call) });
    out.enter_members(Members::Hidden);
    for statement in children(body.and_then(|block| block.field("body"))) {
        for column in columns_of(statement) {
            let field = out.next_symbol();
            let name_node = statement.field("arguments").and_then(Node::first);
            let declaration = Declaration { name: &column, name_node, ..Declaration::new(Kind::Field, statement) };
            let open = out.open_field(declaration, VARIABLE.and(ACCESSOR), None);
            out.yields(UNKNOWN, statement.field("method"));
            out.close(open);
            for form in GENERATED {
                out.define_symbol(&form.replace('#', &column), READER, field, Reach::Both);
            }
        }
    }
    out.close(open);
    true
}

/// Whether the call is a step of a migration that holds no code. Its symbols name the columns of its own day, so it is
/// not read.
fn is_plain_step(call: Node) -> bool {
    let has_code = || call.descendants().any(|node| matches!(node.kind(), "constant" | "interpolation"));
    classes_around(call).any(is_migration) && !has_code()
}
