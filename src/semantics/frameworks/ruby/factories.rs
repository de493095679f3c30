//! Knows FactoryBot: `factory :story` is a function that makes a `Story`, and `create(:story)` calls it.
//!
//! Invariant: a factory is bound under a name that no code can spell, so it hides no method.

use super::Reader;
use super::inflection::camel_case;
use super::rails::{records, refer_assigned};
use super::syntax::{arguments_of, class_name, declaration, instance_named, key_of, literal, option, option_text};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Collector, Declaration, Node, children};
use crate::semantics::facts::{Expr, ExprId, Reach, Space, TOP_LEVEL};
use crate::semantics::frameworks::Framework;
use crate::semantics::frameworks::reading::{Hooks, Host, ReadCall};

pub static FACTORY_BOT: Framework = Framework {
    is_ambient: true,
    hooks: Hooks { directive, call, ..Hooks::NONE },
    // A test can also reach a factory through an association of another.
    calls: |symbol| symbol.code.trim_start().starts_with("factory"),
    ..Framework::new("factory_bot", "factory_bot", "factory_bot factory_bot_rails")
};

fn directive(host: &mut dyn Host, call: Node) -> bool {
    call.text_of("method") == "factory" && host.as_ruby().and_then(|reader| define(reader, call)).is_some()
}

fn define(reader: &mut dyn Reader, call: Node) -> Option<()> {
    let arguments = arguments_of(call);
    let name_node = *arguments.first()?;
    let name = literal(name_node)?;
    let mut around = call.ancestors();
    around.find(|outer| is_library(outer.text_of("receiver")))?;

    let out = reader.out();
    let outer = out.current();
    let instance = if let Some(class) = option(&arguments, "class").and_then(class_name) {
        instance_named(out, &camel_case(class))
    } else if let Some(parent) = option_text(&arguments, "parent") {
        made_by(out, parent)
    } else if outer != TOP_LEVEL {
        out.symbol(outer).value
    } else {
        instance_named(out, &camel_case(name))
    };
    let factory = out.add(Expr::Symbol(out.next_symbol()));
    out.add_member(TOP_LEVEL, &bound_name(name), Space::CALL, factory, Reach::Both);
    let body = call.field("block");
    let open = out.open(Declaration { name, name_node: Some(name_node), body, ..declaration(Kind::Function, call) });
    out.yields(instance, None);
    refer_attributes(out, call, instance);
    reader.read_parts(call);
    reader.out().close(open);
    Some(())
}

/// Each `title { "A" }` in a factory or a trait assigns that attribute.
fn refer_attributes(out: &mut Collector, definition: Node, instance: ExprId) {
    for call in children(definition.field("block").and_then(|block| block.field("body"))) {
        match call.text_of("method") {
            "trait" => refer_attributes(out, call, instance),
            "factory" | "transient" | "after" | "before" | "initialize_with" | "to_create" | "" => {}
            "sequence" | "association" | "add_attribute" => {
                if let Some(name) = children(call.field("arguments")).next().and_then(literal) {
                    refer_assigned(out, instance, name, call);
                }
            }
            name => refer_assigned(out, instance, name, call),
        }
    }
}

fn call(host: &mut dyn Host, call: &ReadCall) -> Option<ExprId> {
    let makes_many = match call.name {
        "create" | "build" | "build_stubbed" | "Fabricate" => false,
        "create_list" | "build_list" | "build_stubbed_list" | "create_pair" | "build_pair" => true,
        _ => return None,
    };
    let first = *call.arguments.first()?;
    if first.kind() != "simple_symbol" || call.node.field("receiver").is_some_and(|from| !is_library(from.text())) {
        return None;
    }
    let name = literal(first)?;
    let out = host.out();
    let factory = out.lookup(&bound_name(name), Space::CALL);
    out.refer(EdgeKind::Call, factory, first);
    let instance = made_by(out, name);
    for &pair in call.arguments {
        if let Some(key) = key_of(pair) {
            refer_assigned(out, instance, key, pair);
        }
    }
    Some(if makes_many { records(out, instance) } else { instance })
}

/// What the factory of this name makes. Without a definition, it is the class of that name.
fn made_by(out: &mut Collector, name: &str) -> ExprId {
    let factory = out.lookup(&bound_name(name), Space::CALL);
    let defined = out.call(factory, Vec::new());
    let by_name = instance_named(out, &camel_case(name));
    out.first(&[defined, by_name])
}

fn bound_name(factory: &str) -> String {
    format!("(factory {factory})")
}

fn is_library(constant: &str) -> bool {
    matches!(constant.trim_start_matches(':'), "FactoryBot" | "FactoryGirl")
}
