//! Knows the script of a Vue component: its refs and props, and what `this` is among its options.

use super::objects::{self, option};
use super::options;
use crate::base::kinds::Kind;
use crate::semantics::extract::Node;
use crate::semantics::facts::ExprId;
use crate::semantics::frameworks::reading::{Hooks, Host, LiteralUse};
use crate::semantics::frameworks::{Declared, Framework, Stub, is_among};

/// The compiler's macros need no import, and Nuxt imports the rest by itself.
const GLOBALS: &str = "defineProps withDefaults defineModel ref shallowRef computed reactive readonly toRef unref \
    toValue watch useTemplateRef Ref ComputedRef";
const CALLED_OPTIONS: &str = "data setup render provide beforeCreate created beforeMount mounted beforeUpdate updated \
    beforeUnmount unmounted beforeDestroy destroyed activated deactivated errorCaptured serverPrefetch install \
    beforeRouteEnter beforeRouteUpdate beforeRouteLeave";

pub static VUE: Framework = Framework {
    // A component can be a plain object.
    is_ambient: true,
    stub: Some(Stub { globals: GLOBALS, ..Stub::new(include_str!("vue.stub")) }),
    hooks: Hooks { literal, call: super::templates::register_in_vue, ..Hooks::NONE },
    calls,
    ..Framework::new("Vue", "vue @vue/reactivity @vue/runtime-core @vue/composition-api", "vue")
};

fn is_component(options: Node) -> bool {
    if let Some(call) = objects::call_given(options) {
        return matches!(call.name, "defineComponent" | "defineNuxtComponent" | "createApp" | "Vue")
            || (call.receiver_text() == "Vue" && matches!(call.name, "extend" | "component" | "mixin"));
    }
    let is_exported = objects::holder(options).is_some_and(|holder| holder.kind() == "export_statement");
    let has_object = |name| option(options, name).is_some_and(|value| value.kind() == "object");
    let has_function = |name| option(options, name).is_some_and(objects::is_function);
    is_exported
        && (has_object("methods")
            || has_object("computed")
            || has_function("data")
            || has_function("setup")
            || has_function("mounted"))
}

fn literal(host: &mut dyn Host, object: Node, expected: ExprId) -> Option<LiteralUse> {
    if is_component(object) {
        let this = options::declare_instance(host, object, "methods computed", "data setup")?;
        return Some(LiteralUse { this, ..LiteralUse::expecting(expected) });
    }
    let (mut component, mut name) = objects::option_given(object)?;
    // A watcher or a computed property can be an object of its own, with a `handler` or with `get` and `set`.
    let outer = objects::option_given(component).filter(|(_, name)| matches!(*name, "watch" | "computed"));
    if let Some(outer) = outer {
        (component, name) = outer;
    }
    if !matches!(name, "methods" | "computed" | "watch") || !is_component(component) {
        return None;
    }
    Some(options::functions_of_instance(host, component, name == "computed" && outer.is_none()))
}

fn calls(symbol: &Declared) -> bool {
    symbol.kind == Kind::Method && symbol.path.ends_with(".vue") && is_among(CALLED_OPTIONS, symbol.name)
}
