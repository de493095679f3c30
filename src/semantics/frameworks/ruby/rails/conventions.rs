//! Says which symbols Rails loads or calls by convention, and which methods its base classes have.
//!
//! Invariant: an action is not among them. A route names it, so one that has no route is really unused.

use crate::base::kinds::Kind;
use crate::base::text::whole_words;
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

/// How the names start of the methods that Rails and its usual gems look for.
const HOOK_STARTS: [&str; 8] =
    ["after_", "before_", "autosave_", "ransackable_", "should_", "pundit_", "devise_", "to_"];
/// The methods of models, jobs and mailers that an application is likely to override, beside those in the stub.
pub const INHERITED: &str = "== <=> [] []= eql? hash inspect to_s to_param to_key to_model to_partial_path to_json to_xml \
    as_json from_json serializable_hash to_global_id to_gid to_gid_param to_sgid signed_id cache_key cache_version \
    cache_key_with_version id id= name new dup clone freeze frozen? blank? present? presence nil? display method send \
    class try then tap with in? is_a? respond_to? slice values_at becomes becomes! attributes attributes= \
    attribute_names attribute_present? has_attribute? assign_attributes read_attribute write_attribute \
    attribute_for_inspect errors valid? invalid? validate validate! validation_context new_record? persisted? \
    destroyed? previously_new_record? readonly? readonly! changed changed? changes changed_attributes previous_changes \
    saved_changes saved_changes? has_changes_to_save? restore_attributes marked_for_destruction? mark_for_destruction \
    increment decrement toggle association type model_name human_attribute_name table_name table_name_prefix \
    table_name_suffix primary_key columns column_names columns_hash connection logger arel_table sti_name base_class \
    descendants subclasses inheritance_column default_scope reset_counters instantiate any? many? none? one? calculate \
    password password= password_confirmation authenticate generate_token_for mail headers attachments message params \
    default default_url_options url_options mailer_name action_name process render arguments job_id queue_name \
    priority enqueue retry_job serialize deserialize set perform_later perform_now";

pub fn is_called(symbol: &Declared) -> bool {
    let is_in = |folder: &str| symbol.path.starts_with(folder) || symbol.path.contains(&format!("/{folder}"));
    if RUN_FOLDERS.into_iter().any(is_in) {
        return true;
    }
    match symbol.kind {
        Kind::Class => {
            // The name of a model can be stored in a column, and a gem can route to a controller.
            let is_heir = symbol.code.lines().next().is_some_and(|header| header.contains(" < "));
            (is_heir && is_in("app/"))
                || symbol.name.starts_with("Application")
                || FOUND_BY_NAME.split_whitespace().any(|ending| symbol.name.ends_with(ending))
        }
        Kind::Method => {
            let is_of_enum = !symbol.code.contains("def ") && !symbol.code.contains("scope");
            let is_of_policy = symbol.owner.ends_with("Policy") && symbol.name.ends_with('?');
            let overrides = whole_words(symbol.code, "super").next().is_some() || is_among(INHERITED, symbol.name);
            // Parameters are assigned by their names.
            let is_writer = symbol.name.ends_with('=') && is_in("app/models/");
            let is_hook = HOOK_STARTS.iter().any(|start| symbol.name.starts_with(start));
            is_among(HOOKS, symbol.name)
                || (is_in("app/") && (is_of_enum || is_of_policy || is_writer || overrides || is_hook))
        }
        // An association also acts when its record is saved or destroyed, and a view may read any variable.
        Kind::Field => symbol.code.contains("dependent") || is_in("app/controllers/") || is_in("app/mailers/"),
        _ => false,
    }
}
