//! Knows Pinia: stores that are made of options or by a function, and the helpers that take them apart.

use super::objects::{self, add_member, spelled};
use super::options;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{ExprId, Space};
use crate::semantics::frameworks::reading::{Hooks, Host, LiteralUse, ReadCall};
use crate::semantics::frameworks::{Framework, Stub};

pub static PINIA: Framework = Framework {
    // Nuxt imports its functions by itself.
    is_ambient: true,
    stub: Some(Stub { globals: "defineStore", ..Stub::new(include_str!("pinia.stub")) }),
    hooks: Hooks { call, literal, ..Hooks::NONE },
    ..Framework::new("Pinia", "pinia", "pinia @pinia/nuxt")
};

fn is_store(options: Node) -> bool {
    objects::call_given(options).is_some_and(|call| call.name == "defineStore")
}

fn literal(host: &mut dyn Host, object: Node, expected: ExprId) -> Option<LiteralUse> {
    if is_store(object) {
        options::declare_instance(host, object, "actions getters", "state")?;
        return Some(LiteralUse::expecting(expected));
    }
    let (store, name) = objects::option_given(object)?;
    if !matches!(name, "actions" | "getters") || !is_store(store) {
        return None;
    }
    Some(options::functions_of_instance(host, store, name == "getters"))
}

fn call(host: &mut dyn Host, call: &ReadCall) -> Option<ExprId> {
    match call.name {
        "mapActions" | "mapState" | "mapGetters" | "mapWritableState" => mapped(host, call),
        _ => None,
    }
}

/// Reads `mapActions(useCart, ["clear"])` and `mapActions(useCart, { empty: "clear" })`.
fn mapped(host: &mut dyn Host, call: &ReadCall) -> Option<ExprId> {
    let &[use_store, list] = call.arguments else { return None };
    // The helpers of Vuex have the same names, and start with a string.
    if use_store.kind() != "identifier" || !use_store.text().starts_with("use") {
        return None;
    }
    let out = host.out();
    let store = objects::result_of(out, call.values[0]);
    let class = objects::generate_type(out, list);
    if list.kind() == "object" {
        // An entry can also be a function of the store.
        objects::set_bases(out, class, vec![call.values[1]]);
    }
    for (name, entry) in objects::listed_names(Some(list)) {
        let original = entry.field("value").unwrap_or(entry);
        if original.kind() == "string" {
            let member = out.member(store, spelled(original), Space::TERM);
            out.refer(EdgeKind::Reference, member, original);
            add_member(out, class, name, member);
        }
    }
    Some(out.instance_of(class))
}
