//! Knows the relationships between SQLAlchemy's models, and the bases that a project gives to all its models.
//!
//! Invariant: a field that declares its type keeps that type. A string in it may name a class that the file does not
//! import, which is then found among the registered models.

use super::tables::is_model;
use crate::base::kinds::EdgeKind;
use crate::base::text::is_in_word;
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{Expr, ExprId, Space};
use crate::semantics::frameworks::python::syntax::{
    argument, assignments, attribute_holding, described, instance_of_named, keyword_text, keyword_value, last_name,
    open_class, open_symbol, refer_named_member, string_text,
};
use crate::semantics::frameworks::reading::ReadCall;

pub fn is_relationship(value: Node) -> bool {
    value.kind() == "call" && matches!(last_name(value), "relationship" | "Relationship")
}

pub fn read_class(out: &mut Collector, class: Node) {
    if !is_model(class) {
        return;
    }
    let model = open_symbol(out);
    out.register(&format!("entity {}", class.text_of("name")), model);

    let mut keys = Vec::new();
    for assignment in assignments(class.field("body")) {
        if assignment.field("right").is_some_and(|value| !is_relationship(value) && has_foreign_key(value)) {
            keys.push(assignment.text_of("left"));
        }
    }
    keys.sort_unstable();
    for assignment in assignments(class.field("body")) {
        if let Some(call) = assignment.field("right").filter(|value| is_relationship(*value)) {
            read_relationship(out, assignment, call, &keys);
        }
    }
}

fn has_foreign_key(column: Node) -> bool {
    column.descendants().any(|part| part.is_leaf() && matches!(part.text(), "ForeignKey" | "foreign_key"))
}

/// Gives a relationship its type, and adds its `backref` to the other model. `keys` are the sorted names of the open
/// model's foreign keys.
fn read_relationship(out: &mut Collector, assignment: Node, call: Node, keys: &[&str]) -> Option<()> {
    let name = assignment.text_of("left");
    let field = out.symbol_bound_here(name)?;
    let target = target_of(assignment, call)?;
    let related = related_instance(out, target);

    let arguments = call.field("arguments");
    let has_key = |stem: &str| keys.binary_search(&format!("{}_id", stem.to_lowercase()).as_str()).is_ok();
    let is_to_one = match (assignment.field("type"), keyword_value(arguments, "uselist")) {
        (Some(written), _) => !holds_many(written),
        (_, Some(uses_list)) => uses_list.kind() == "false",
        _ if keyword_value(arguments, "secondary").is_some() => false,
        // Only the tables' keys decide, and a key is nearly always named after the relationship or the other model.
        _ => {
            has_key(name)
                || keyword_value(arguments, "remote_side").is_some()
                || (!name.ends_with('s') && !keys.is_empty())
        }
    };
    let value = if is_to_one { related } else { collection(out, call, related) };
    let declared = out.symbol(field).value;
    let is_declared_fully = assignment.field("type").is_some_and(|written| !written.text().contains(['"', '\'']));
    out.symbol(field).value = out.first(&if is_declared_fully { [declared, value] } else { [value, declared] });

    let backref = keyword_value(arguments, "backref")?;
    let backref_name = string_text(backref).or_else(|| string_text(argument(backref, 0, "name")?))?;
    let this = out.instance_of(out.current());
    let is_back_to_one = match keyword_value(backref.field("arguments"), "uselist") {
        Some(uses_list) => uses_list.kind() == "false",
        None if keyword_value(arguments, "secondary").is_some() => false,
        None => !is_to_one || keys.is_empty(),
    };
    let value = if is_back_to_one { this } else { collection(out, backref, this) };
    let field = out.add(Expr::Symbol(field));
    let member = out.generated(field, value);
    out.attach(related, backref_name, Space::ANY, member);
    Some(())
}

fn holds_many(annotation: Node) -> bool {
    let is_collection = |word: &str| {
        matches!(
            word,
            "list" | "List" | "set" | "Set" | "dict" | "Dict" | "Sequence" | "WriteOnlyMapped" | "DynamicMapped"
        )
    };
    annotation.text().split(|letter: char| !letter.is_alphanumeric()).any(is_collection)
}

/// The name or string that says which model a relationship leads to.
fn target_of<'t>(assignment: Node<'t>, call: Node<'t>) -> Option<Node<'t>> {
    if let Some(written) = argument(call, 0, "argument") {
        return Some(if written.kind() == "lambda" { written.field("body")? } else { written });
    }
    let is_model_name = |node: &Node| match node.kind() {
        "string" => true,
        "identifier" => {
            let is_generic = node.source_between(node.end(), node.end() + 1) == "[";
            node.text().starts_with(char::is_uppercase) && !is_generic
        }
        _ => false,
    };
    assignment.field("type")?.descendants().find(is_model_name)
}

fn related_instance(out: &mut Collector, target: Node) -> ExprId {
    let Some(name) = model_in_string(target) else { return instance_of_named(out, target) };
    let options = [out.registered(&format!("entity {name}")), out.lookup(name, Space::ANY)];
    let options = options.map(|model| out.instance(model));
    out.first(&options)
}

/// `Cart` for `"Cart"`, `"shop.models.Cart"`, `"Cart | None"` and `"list[Cart]"`.
fn model_in_string<'t>(string: Node<'t>) -> Option<&'t str> {
    let mut words = string_text(string)?.rsplit(|letter| !is_in_word(letter));
    words.find(|word| word.starts_with(char::is_uppercase) && *word != "None")
}

/// What a relationship to many holds. `options` is the call that may say how it is loaded.
fn collection(out: &mut Collector, options: Node, item: ExprId) -> ExprId {
    let declared = options.parent().and_then(|assignment| assignment.field("type")).map_or("", last_name);
    let class = match (declared, keyword_text(options, "lazy")) {
        ("DynamicMapped", _) | (_, Some("dynamic")) => "_Query",
        ("WriteOnlyMapped", _) | (_, Some("write_only")) => "_WriteOnly",
        _ => "list",
    };
    out.library(class, vec![item])
}

pub fn read_call(out: &mut Collector, call: &ReadCall) -> Option<ExprId> {
    let arguments = call.node.field("arguments");
    match call.name {
        "relationship" | "Relationship" => {
            let target = target_of(attribute_holding(call.node)?, call.node)?;
            open_class(out)?;
            if let Some(name) = model_in_string(target) {
                let model = out.registered(&format!("entity {name}"));
                out.refer(EdgeKind::Reference, model, target);
                out.mention(name, target);
            }
            let related = related_instance(out, target);
            refer_named_member(out, EdgeKind::Reference, related, keyword_value(arguments, "back_populates")?);
            None
        }
        "declarative_base" => {
            let options =
                vec![instance_of_named(out, keyword_value(arguments, "cls")?), out.library("_Declarative", Vec::new())];
            let base = out.union(options);
            Some(out.type_of(base))
        }
        "SQLAlchemy" => {
            let base = described(out, keyword_value(arguments, "model_class")?);
            let base = out.instance(base);
            Some(out.library("_SQLAlchemyOn", vec![base]))
        }
        _ => None,
    }
}
