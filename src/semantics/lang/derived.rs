//! Knows the names that frameworks and code generators make from a symbol's, such as `published` from Laravel's
//! `scopePublished`. No symbol has such a name, and yet its uses go with the symbol.
//!
//! Invariant: a name is derived only if the declaration, or the naming convention itself, asks for it.

use super::{Schema, of_path, schema_of};
use crate::base::casing::{lower_first, pascal_case, upper_first};
use crate::base::kinds::Kind;
use crate::base::text::{is_in_word, whole_words};
use crate::semantics::frameworks::Declared;

/// The names by which generated or magic code offers the symbol. Its own is among them if a framework answers to it on
/// values of other types.
pub fn derived_names(symbol: &Declared) -> Vec<String> {
    let mut names = match (of_path(symbol.path).map(|language| language.name), symbol.kind) {
        (Some("csharp"), Kind::Field | Kind::Method) => of_view_model_member(symbol),
        _ if schema_of(symbol.path) == Some(Schema::Types) => of_schema(symbol),
        _ => Vec::new(),
    };
    let frameworks = of_path(symbol.path).map_or(&[][..], |language| language.rules.frameworks.all);
    for framework in frameworks {
        names.extend((framework.derived_names)(symbol));
    }
    names.retain(|name| !name.is_empty() && name.chars().all(is_in_word));
    names.sort_unstable();
    names.dedup();
    names
}

/// Whether the symbol may be added to a type or scope of a dependency, as by TypeScript's `declare global`. A value
/// from that dependency can then have it.
pub fn extends_outside_type(symbol: &Declared) -> bool {
    let has_line = |starts: &[&str]| symbol.file.lines().any(|line| starts.iter().any(|start| line.starts_with(start)));
    // A file of declarations is global unless it is a module.
    let is_global = symbol.path.ends_with(".d.ts") && !has_line(&["import ", "export "]);
    is_global || has_line(&["declare global", "declare module"])
}

/// The properties that the MVVM Toolkit generates.
fn of_view_model_member(member: &Declared) -> Vec<String> {
    if has_word(member.code, "ObservableProperty") {
        let property = upper_first(member.name.trim_start_matches("m_").trim_start_matches('_'));
        return vec![format!("On{property}Changed"), format!("On{property}Changing"), property];
    }
    if has_word(member.code, "RelayCommand") {
        let action = member.name.trim_end_matches("Async");
        let action = action.strip_prefix("On").filter(|rest| rest.starts_with(char::is_uppercase)).unwrap_or(action);
        return vec![format!("{action}Command")];
    }
    Vec::new()
}

/// Generators keep the name of a type, and spell its members in the way of their own language.
fn of_schema(symbol: &Declared) -> Vec<String> {
    let mut names = vec![symbol.name.to_owned()];
    if !symbol.owner.is_empty() {
        let capitalized = pascal_case(symbol.name, &['_']);
        names.extend([lower_first(&capitalized), format!("get{capitalized}"), format!("Get{capitalized}")]);
        names.extend([format!("{capitalized}Async"), capitalized]);
    }
    names
}

fn has_word(code: &str, word: &str) -> bool {
    whole_words(code, word).next().is_some()
}
