//! Reads Django's settings: the dotted strings by which they name code, and the uses of the settings themselves.
//!
//! Invariant: a string is a path only in a setting that is known to hold paths. Host names and loggers look alike.

use super::{models, users};
use crate::semantics::extract::{Collector, Node};
use crate::semantics::frameworks::is_among;
use crate::semantics::frameworks::python::syntax::{ends_with_any, refer_dotted_path, string_text};
use crate::semantics::frameworks::reading::ReadCall;

const HOLDING_PATHS: &str = "TEMPLATES REST_FRAMEWORK SIMPLE_JWT CSRF_FAILURE_VIEW LOGGING_CONFIG handler400 \
    handler403 handler404 handler500";
/// How the names of the other settings end that hold paths.
const ENDINGS: &str = "MIDDLEWARE _BACKEND _BACKENDS _CLASS _CLASSES _APPLICATION _PROCESSORS _HANDLER _HANDLERS \
    _VALIDATORS _PIPELINE _ROUTERS _RUNNER _FINDERS _HASHERS _ADAPTER _STORAGE _CALLBACK _FUNCTION";

fn is_constant(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && !name.contains(char::is_lowercase)
}

pub fn read_setting(out: &mut Collector, assignment: Node) {
    let name = assignment.text_of("left");
    if !is_constant(name) && !name.starts_with("handler") {
        return;
    }
    let Some(value) = assignment.field("right") else { return };
    if name == "AUTH_USER_MODEL" {
        if let Some(model) = string_text(value) {
            models::refer_model(out, model, value);
            users::register_setting(out, model);
        }
    } else if is_among(HOLDING_PATHS, name) || ends_with_any(name, ENDINGS) {
        for string in value.descendants().chain([value]).filter(|node| node.field_name() != "key") {
            refer_dotted_path(out, string);
        }
    }
}

/// Reads `settings.TIME_ZONE`, which is a constant of whichever module holds the project's settings.
pub fn read_use(out: &mut Collector, access: Node) {
    if access.first().is_some_and(|object| object.text() == "settings")
        && let Some(name) = access.field("attribute")
        && is_constant(name.text())
    {
        out.mention(name.text(), name);
    }
}

/// Reads `override_settings(TIME_ZONE="UTC")` and `import_string("shop.tax.rate")`.
pub fn read_call(out: &mut Collector, call: &ReadCall) {
    match (call.name, call.arguments) {
        ("override_settings" | "settings", arguments) => {
            for name in arguments.iter().filter_map(|argument| argument.field("name")) {
                out.mention(name.text(), name);
            }
        }
        ("import_string", &[path]) => refer_dotted_path(out, path),
        _ => {}
    }
}
