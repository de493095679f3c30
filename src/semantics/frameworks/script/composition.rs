//! Knows the functions of Vue's Composition API whose results no stub can declare.

use super::objects::{self, add_member, key_of};
use super::options;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{ExprId, Space};
use crate::semantics::frameworks::Framework;
use crate::semantics::frameworks::reading::{Hooks, Host, ReadCall};

/// It is a part of Vue, and Nuxt imports it by itself.
pub static COMPOSITION_API: Framework =
    Framework { is_ambient: true, hooks: Hooks { call, ..Hooks::NONE }, ..Framework::new("", "", "") };

fn call(host: &mut dyn Host, call: &ReadCall) -> Option<ExprId> {
    match (call.name, call.arguments) {
        ("toRefs" | "storeToRefs", [_]) => refs_of(host, call.node, call.values[0]),
        ("defineProps", &[props]) => {
            let out = host.out();
            let class = objects::generate_type(out, props);
            options::add_props(out, class, props, call.values[0]);
            Some(out.instance_of(class))
        }
        ("provide", &[key, object]) if key.kind() != "string" && host.exported_name(call.node.first()?).is_some() => {
            let injected = host.out().member(call.values[0], "_provided", Space::TERM);
            objects::provide_written(host, injected, object, call.values[1]);
            None
        }
        _ => None,
    }
}

/// Reads `const { items } = toRefs(state)`, where `items.value` is the state's `items`.
fn refs_of(host: &mut dyn Host, call: Node, state: ExprId) -> Option<ExprId> {
    let pattern = objects::holder(call)?.field("name").filter(|name| name.kind() == "object_pattern")?;
    let out = host.out();
    let refs = objects::generate_type(out, pattern);
    for entry in pattern.children() {
        let Some(key) = key_of(entry) else { continue };
        let member = out.member(state, key, Space::TERM);
        out.refer(EdgeKind::Destructure, member, entry);
        // A template leaves out the `.value`.
        let class = objects::generate_type(out, pattern);
        objects::set_bases(out, class, vec![member]);
        let inner = out.member(member, "value", Space::TERM);
        let value = out.first(&[inner, member]);
        add_member(out, class, "value", value);
        let reference = out.instance_of(class);
        add_member(out, refs, key, reference);
    }
    Some(out.instance_of(refs))
}
