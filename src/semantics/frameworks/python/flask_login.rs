//! Knows that Flask-Login's `current_user` is an instance of the project's class with `UserMixin`.

use super::syntax::{base_names, open_symbol};
use crate::semantics::frameworks::reading::Hooks;
use crate::semantics::frameworks::{Framework, Stub};

const USER_CLASS: &str = "login user";
/// Only a hook can look into the registry, so the stub makes a call for the hook to answer.
const STUB: &str = "import flask_login\ncurrent_user = flask_login._user_of_project()\n";

pub static FLASK_LOGIN: Framework = Framework {
    stub: Some(Stub::new(STUB)),
    hooks: Hooks {
        class: |host, class| {
            if base_names(class).any(|base| base == "UserMixin") {
                let user_class = open_symbol(host.out());
                host.out().register(USER_CLASS, user_class);
            }
        },
        call: |host, call| {
            if call.name != "_user_of_project" {
                return None;
            }
            let user_class = host.out().registered(USER_CLASS);
            Some(host.out().instance(user_class))
        },
        ..Hooks::NONE
    },
    ..Framework::new("flask-login", "flask_login", "flask-login")
};
