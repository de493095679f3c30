//! Says which symbols Rails loads or calls by convention.
//!
//! Invariant: an action is not among them. A route names it, so one that has no route is really unused.

use crate::base::kinds::Kind;
use crate::semantics::frameworks::{Declared, is_among};

/// The folders whose files Rails runs as a whole.
const RUN_FOLDERS: [&str; 6] =
    ["config/", "db/", "lib/tasks/", "lib/generators/", "mailers/previews/", "app/channels/"];
/// How the names end of the classes and modules that Rails, or one of its usual gems, finds by name.
const FOUND_BY_NAME: &str = "Helper Validator Mailbox Preview Policy Serializer Decorator Railtie Engine ClassMethods";
/// The methods that Rails calls on an application's classes.
const HOOKS: &str = "to_param to_partial_path to_key to_model as_json serializable_hash cache_key cache_version \
                     persisted? readonly? model_name human_attribute_name table_name table_name_prefix \
                     table_name_suffix default_scope inheritance_column sti_name find_sti_class ransackable_attributes \
                     ransackable_associations default_url_options url_options append_info_to_payload \
                     handle_unverified_request verified_request? action_missing controller_path local_prefixes \
                     perform process validate validate_each matches? delivering_email delivered_email deliver! \
                     serialize deserialize cast read_attribute_for_validation use_relative_model_naming?";

pub fn is_called(symbol: &Declared) -> bool {
    let is_in = |folder: &str| symbol.path.starts_with(folder) || symbol.path.contains(&format!("/{folder}"));
    if RUN_FOLDERS.into_iter().any(is_in) {
        return true;
    }
    match symbol.kind {
        Kind::Class => {
            symbol.name.starts_with("Application")
                || FOUND_BY_NAME.split_whitespace().any(|ending| symbol.name.ends_with(ending))
        }
        Kind::Method => {
            let is_of_enum = !symbol.code.contains("def ") && !symbol.code.contains("scope");
            let is_of_policy = symbol.owner.ends_with("Policy") && symbol.name.ends_with('?');
            is_of_enum || is_of_policy || is_among(HOOKS, symbol.name)
        }
        // An association also acts when its record is saved or destroyed, and a view may read any variable.
        Kind::Field => symbol.code.contains("dependent") || is_in("app/controllers/") || is_in("app/mailers/"),
        _ => false,
    }
}
