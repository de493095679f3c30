//! Knows Redux Toolkit and React Redux: the actions and selectors of a slice, and the state of a store.

mod endpoints;

use super::objects::{self, add_member, key_of, option, result_of};
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{Expr, ExprId, Reach, Space, SymbolIndex, UNKNOWN, special};
use crate::semantics::frameworks::reading::{Hooks, Host, LiteralUse, ReadCall};
use crate::semantics::frameworks::syntax::Call;
use crate::semantics::frameworks::{Framework, Stub};

const PACKAGES: &str = "@reduxjs/toolkit redux react-redux reselect";

pub static REDUX: Framework = Framework {
    // `api.injectEndpoints` and an application's own `createAppSlice` come from its own modules.
    is_ambient: true,
    stub: Some(Stub::new(include_str!("redux.stub"))),
    hooks: Hooks {
        call,
        literal,
        takes_tuple: "createSelector createDraftSafeSelector createAppSelector",
        ..Hooks::NONE
    },
    ..Framework::new("Redux", PACKAGES, PACKAGES)
};

fn is_slice(options: Node) -> bool {
    objects::call_given(options).is_some_and(|call| call.name.ends_with("Slice"))
        && option(options, "reducers").is_some()
}

fn literal(host: &mut dyn Host, object: Node, expected: ExprId) -> Option<LiteralUse> {
    if is_slice(object) {
        let initial = objects::member_of(host, object, "initialState");
        let out = host.out();
        let lazily_made = result_of(out, initial);
        let state = out.first(&[lazily_made, initial]);
        let callbacks = out.member(expected, "_callbacks", Space::TERM);
        return Some(LiteralUse::expecting(objects::with_type_argument(out, callbacks, state)));
    }
    let (options, name) = objects::option_given(object)?;
    let is_built = match name {
        "reducers" => is_slice(options),
        "endpoints" => objects::call_given(options).is_some_and(|call| endpoints::is_declared_by(call.name)),
        _ => false,
    };
    if is_built { Some(LiteralUse { has_built_methods: true, ..LiteralUse::expecting(expected) }) } else { None }
}

fn call(host: &mut dyn Host, call: &ReadCall) -> Option<ExprId> {
    let &first = call.arguments.first()?;
    if call.name.ends_with("Slice") && is_slice(first) {
        offer_members(host, first, "reducers", "_actions", action_creator);
        offer_members(host, first, "selectors", "_selectors", selector);
    } else if endpoints::is_declared_by(call.name) {
        endpoints::generate_hooks(host, first);
    } else if call.name == "combineReducers" {
        combine_reducers(host, first);
    } else if call.name == "configureStore" {
        combine_reducers(host, option(first, "reducer")?);
    }
    None
}

/// Gives a slice's `options` the member `generated`, which has each function of the option `name` under the signature
/// that `adapt` makes of it.
fn offer_members(
    host: &mut dyn Host,
    options: Node,
    name: &str,
    generated: &str,
    adapt: fn(&mut Collector, member: ExprId, entry: Node) -> ExprId,
) -> Option<()> {
    let owner = host.literal(options)?;
    let functions = objects::object_behind(option(options, name)?)?;
    let instance = objects::instance_of(host, functions);
    let out = host.out();
    let class = objects::generate_type(out, functions);
    for entry in functions.children() {
        let Some(key) = key_of(entry) else {
            // A spread can bring in any other.
            objects::set_bases(out, class, vec![UNKNOWN]);
            continue;
        };
        let member = out.member(instance, key, Space::TERM);
        let signature = adapt(out, member, entry);
        offer(out, class, key, member, signature);
    }
    let offered = out.instance_of(class);
    add_member(out, owner, generated, offered);
    Some(())
}

fn offer(out: &mut Collector, class: SymbolIndex, name: &str, function: ExprId, signature: ExprId) {
    let offered = out.add(Expr::Offered { function, signature });
    add_member(out, class, name, offered);
}

/// The signature of the function that makes the action of a reducer.
fn action_creator(out: &mut Collector, reducer: ExprId, entry: Node) -> ExprId {
    let value = entry.field("value").unwrap_or(entry);
    match Call::of(value) {
        // The stub says what these make.
        Some(call) if matches!(call.name, "reducer" | "preparedReducer" | "asyncThunk") => result_of(out, reducer),
        Some(_) => out.function(Vec::new(), UNKNOWN),
        None if value.kind() == "object" => {
            let parts = result_of(out, reducer);
            out.member(parts, "prepare", Space::TERM)
        }
        None => {
            let action = out.input(reducer, 1);
            let payload = out.member(action, "payload", Space::TERM);
            out.function(vec![payload], action)
        }
    }
}

/// A slice's selector is written for the slice's state, but called with that of the whole store.
fn selector(out: &mut Collector, member: ExprId, _entry: Node) -> ExprId {
    let result = result_of(out, member);
    out.function(Vec::new(), result)
}

/// Lets an object of reducers pass for one reducer, whose state has what each of them returns.
fn combine_reducers(host: &mut dyn Host, written: Node) -> Option<()> {
    if objects::is_function(written) {
        return None;
    }
    let reducers = objects::object_behind(written)?;
    let owner = host.literal(reducers)?;
    let out = host.out();
    let instance = out.instance_of(owner);
    let class = objects::generate_type(out, reducers);
    // A key can be computed, and more can be added while the program runs.
    objects::set_bases(out, class, vec![UNKNOWN]);
    for key in reducers.children().filter_map(key_of) {
        let reducer = out.member(instance, key, Space::TERM);
        let part = result_of(out, reducer);
        add_member(out, class, key, part);
    }
    let state = out.instance_of(class);
    let reducer = out.function(Vec::new(), state);
    out.add_member(owner, special::CALL, Space::CALL, reducer, Reach::Both);
    Some(())
}
