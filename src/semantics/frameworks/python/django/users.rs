//! Knows which class Django's users are of.
//!
//! Invariant: the setting decides. Without it, the user model is the project's one subclass of `AbstractUser`, or else
//! Django's own class.

use super::models::model_named;
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{Expr, ExprId};
use crate::semantics::frameworks::python::syntax::last_name;
use crate::semantics::frameworks::reading::ReadCall;

const BY_SETTING: &str = "user model";
const BY_BASE: &str = "user subclass";

/// Reads the value of `AUTH_USER_MODEL`.
pub fn register_setting(out: &mut Collector, name: &str) {
    let model = model_named(out, name);
    out.register(BY_SETTING, model);
}

pub fn register_subclass(out: &mut Collector, model: ExprId) {
    out.register(BY_BASE, model);
}

pub fn user_model(out: &mut Collector) -> ExprId {
    let built_in = out.library("_User", Vec::new());
    let options = [out.registered(BY_SETTING), out.registered(BY_BASE), out.type_of(built_in)];
    out.first(&options)
}

pub fn read_call(out: &mut Collector, call: &ReadCall) -> Option<ExprId> {
    let passes_credentials = || call.arguments.iter().any(|argument| argument.text_of("name") == "password");
    match call.name {
        "get_user_model" => Some(user_model(out)),
        "authenticate" | "aauthenticate" if passes_credentials() => {
            let model = user_model(out);
            Some(out.instance(model))
        }
        _ => None,
    }
}

/// What `request.user` holds, unless the project's own class of requests declares that.
pub fn read_member(out: &mut Collector, access: Node, value: ExprId) -> Option<ExprId> {
    if last_name(access) != "user" {
        return None;
    }
    let object = access.first()?;
    // A serializer has the request in its context.
    let is_in_context =
        object.kind() == "subscript" && object.text_of("subscript").trim_matches(['"', '\'']) == "request";
    if last_name(object) != "request" && !is_in_context {
        return None;
    }
    let model = user_model(out);
    let user = out.instance(model);
    Some(out.add(Expr::Narrowed { declared: user, tested: value }))
}
