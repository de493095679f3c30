//! Declares the routes of `resources :stories` and `resource :profile`.
//!
//! Invariant: the block of a resource comes before its own seven routes, which decides who gets a contested name.

use super::mapper::{Mapper, Wanted};
use super::scope::{Level, Resource, Scope};
use crate::semantics::extract::Node;
use crate::semantics::frameworks::ruby::inflection::{plural, singular};
use crate::semantics::frameworks::ruby::syntax::{key_of, option};

const ACTIONS: [(Level, &str, &str); 8] = [
    (Level::Collection, "GET", "index"),
    (Level::Collection, "POST", "create"),
    (Level::New, "GET", "new"),
    (Level::Member, "GET", "edit"),
    (Level::Member, "GET", "show"),
    (Level::Member, "PATCH", "update"),
    (Level::Member, "PUT", "update"),
    (Level::Member, "DELETE", "destroy"),
];
/// Any other option is one of a scope around the resource.
const OWN_OPTIONS: [&str; 7] = ["as", "controller", "path", "only", "except", "param", "concerns"];

impl<'t> Mapper<'t> {
    pub fn resources(&mut self, call: Node<'t>, arguments: &[Node<'t>], outer: &Scope<'t>) {
        let is_own = |pair: &Node| key_of(*pair).is_none_or(|key| OWN_OPTIONS.contains(&key));
        let of_scope: Vec<Node> = arguments.iter().copied().filter(|pair| !is_own(pair)).collect();
        let nested = if outer.is_resource_body() { outer.on(Level::Nested) } else { outer.clone() };
        let around = nested.with_options(&of_scope);
        for name in arguments.iter().flat_map(|argument| around.texts(*argument)) {
            self.resource(call, &name, arguments, &around);
        }
    }

    fn resource(&mut self, call: Node<'t>, name: &str, arguments: &[Node<'t>], around: &Scope<'t>) {
        let is_singleton = call.text_of("method") == "resource";
        let given = |key: &str| around.text(option(arguments, key)?);
        let called = given("as").unwrap_or(name.to_owned());
        let member_name = if is_singleton { called.clone() } else { singular(&called) };
        let is_uncountable = !is_singleton && member_name == called;
        let resource = Resource {
            path: given("path").unwrap_or(name.to_owned()),
            param: given("param").unwrap_or("id".into()),
            collection_name: if is_uncountable { format!("{called}_index") } else { called },
            member_name,
            is_singleton,
            is_shallow: around.is_shallow && !is_singleton,
        };
        let scope = Scope {
            level: if is_singleton { Level::Resource } else { Level::Resources },
            resource: Some(resource),
            controller: given("controller").unwrap_or(if is_singleton { plural(name) } else { name.to_owned() }),
            ..around.clone()
        };
        self.block(call, &scope);
        for concern in option(arguments, "concerns").map_or(Vec::new(), |names| scope.texts(names)) {
            self.concern(&concern, &scope);
        }

        let has_own_choice = option(arguments, "only").or(option(arguments, "except")).is_some();
        let choice = if has_own_choice { arguments } else { &around.options };
        let listed = |key: &str| option(choice, key).map(|actions| scope.texts(actions));
        let (only, except) = (listed("only"), listed("except").unwrap_or_default());
        for (level, verb, action) in ACTIONS {
            let is_among = |actions: &[String]| actions.iter().any(|listed| listed == action);
            if only.as_deref().is_none_or(is_among) && !is_among(&except) && !(is_singleton && action == "index") {
                let wanted =
                    Wanted { at: call, verbs: vec![verb], written: action, is_path: false, to: None, options: &[] };
                let first_new = self.routes.len();
                self.add(&wanted, &scope.on(level));
                for route in &mut self.routes[first_new..] {
                    route.is_usual_form = only.is_none() && matches!(action, "new" | "edit");
                }
            }
        }
    }
}
