//! Knows what Django loads by its path or calls by its name, and the names that it derives from a field's.

use crate::base::kinds::Kind;
use crate::base::paths;
use crate::base::text::whole_words;
use crate::semantics::frameworks::{Declared, is_among};

/// The methods that Django calls on classes that need no base: middleware, routers, backends and converters.
const PROTOCOL_METHODS: &str = "process_request process_response process_view process_exception \
    process_template_response db_for_read db_for_write allow_relation allow_migrate authenticate aauthenticate \
    get_user aget_user has_perm has_module_perms to_python to_url validate get_help_text password_changed deconstruct";

/// The methods that Django, its admin site and its sitemaps call on a model.
const MODEL_HOOKS: &str = "save asave save_base delete adelete clean clean_fields full_clean validate_unique \
    validate_constraints refresh_from_db arefresh_from_db from_db check get_absolute_url natural_key get_constraints \
    unique_error_message date_error_message get_deferred_fields serializable_value";

pub fn calls(symbol: &Declared) -> bool {
    let folder = paths::parent(symbol.path);
    match (symbol.kind, symbol.name) {
        (Kind::Class, "Meta" | "Media") => !symbol.owner.is_empty(),
        (Kind::Class, "Migration") => paths::file_name(folder).contains("migrations"),
        (Kind::Class, "Command") => folder.ends_with("management/commands"),
        (Kind::Class, name) => name.ends_with("Config") && paths::file_name(symbol.path) == "apps.py",
        (Kind::Method, name) => {
            let is_for_field = symbol.owner.contains("Form") && name.starts_with("clean_");
            is_for_field || is_among(PROTOCOL_METHODS, name) || is_among(MODEL_HOOKS, name)
        }
        _ => false,
    }
}

pub fn derived_names(field: &Declared) -> Vec<String> {
    let Declared { name, code, .. } = *field;
    let has_word = |word: &str| whole_words(code, word).next().is_some();
    let mut names = Vec::new();
    if field.kind != Kind::Field {
        return names;
    }
    if code.contains("forms.") {
        names.push(format!("clean_{name}"));
    } else if code.contains("serializers.") || has_word("SerializerMethodField") {
        names.push(format!("{}_{name}", if has_word("SerializerMethodField") { "get" } else { "validate" }));
    }
    if has_word("choices") {
        names.push(format!("get_{name}_display"));
    }
    let is_one_to_one = has_word("OneToOneField");
    let is_to_one = is_one_to_one || has_word("ForeignKey");
    if is_to_one {
        names.push(format!("{name}_id"));
    }
    if is_to_one || has_word("ManyToManyField") {
        match keyword_string(code, "related_name") {
            Some(related) => names.push(related.to_owned()),
            None if is_one_to_one => names.push(field.owner.to_lowercase()),
            None => names.push(format!("{}_set", field.owner.to_lowercase())),
        }
        names.extend(keyword_string(code, "related_query_name").map(str::to_owned));
    }
    names
}

/// Gives `items` for the keyword `related_name` in `ForeignKey(Cart, related_name="items")`.
fn keyword_string<'c>(code: &'c str, keyword: &str) -> Option<&'c str> {
    let start = whole_words(code, keyword).next()?;
    let value = code[start + keyword.len()..].trim_start().strip_prefix('=')?.trim_start();
    value.strip_prefix(['"', '\''])?.split(['"', '\'']).next()
}
