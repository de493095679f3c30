//! Says where the public surface of Rust code ends, and what stands in for a method that is gone.

use super::attributes::are_hiding;
use crate::base::error::Result;
use crate::base::kinds::Ecosystem;
use crate::semantics::lang::SurfaceRules;
use crate::semantics::lang::compat::{Codebase, Declared};

pub const SURFACE: SurfaceRules = SurfaceRules {
    is_hidden: |item| are_hiding(item.decorators.iter().map(String::as_str)),
    // A trait's methods are found only where the trait is imported.
    unnamed_interfaces_are_usable: false,
    supplies: |method, owner, head| Ok(still_implements(method, owner, head)? || is_made_by_macro(owner, head)?),
    is_given_to_macro: Some(is_given_to_macro),
    ..SurfaceRules::of(Ecosystem::Cargo)
};

/// Whether the name is the first argument of a macro that starts a line, as in `define_id!(UserId);`.
fn is_given_to_macro(source: &str, name: &str) -> bool {
    source.match_indices(name).any(|(start, _)| {
        let is_whole = source[start + name.len()..].trim_start().starts_with([',', ')', '}', ':', ';']);
        let opened = source[..start].trim_end().strip_suffix(['(', '{']);
        let Some(invoked) = opened.and_then(|before| before.trim_end().strip_suffix('!')) else { return false };
        let macro_name = invoked.rsplit('\n').next().unwrap_or(invoked).trim_start();
        let is_path = macro_name.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | ':'));
        is_whole && is_path && !macro_name.contains("assert")
    })
}

/// Whether a type is declared inside a macro that may also give it methods, as `define_error! { pub struct Late; }` may.
fn is_made_by_macro(owner: &Declared, head: &dyn Codebase) -> Result<bool> {
    let Some(source) = head.source(owner.id.path())? else { return Ok(false) };
    let starts = head.line_starts(owner.id.path())?;
    let Some(&start) = starts.get(owner.start.0.saturating_sub(1) as usize) else { return Ok(false) };
    let mut lines_before = source[..start].lines().rev();
    let opener = lines_before.find(|line| !line.is_empty() && !line.starts_with([' ', '\t'])).unwrap_or_default();
    let is_macro = owner.start.1 > 0 && opener.trim_end_matches(['{', '(', ' ']).ends_with('!');
    // These only pass their items on.
    Ok(is_macro && !opener.contains("pin_project") && !opener.contains("cfg_"))
}

/// Whether a type has the trait of a method by a derive, or by a block without methods.
fn still_implements(method: &Declared, owner: &Declared, head: &dyn Codebase) -> Result<bool> {
    let Some((_, written)) = method.id.key().split_once('@') else { return Ok(false) };
    let path = written.split(['<', '~']).next().unwrap_or(written);
    let name = path.rsplit([':', '.']).next().unwrap_or(path);
    let is_derived = |attribute: &String| {
        // The derive `Error` of the crate `thiserror` also writes `Display` and `From`.
        let is_the_trait = |word: &str| word == name || (word == "Error" && matches!(name, "Display" | "From"));
        attribute.contains("derive") && attribute.split(['(', ')', ',', ' ', ':']).any(is_the_trait)
    };
    Ok(owner.decorators.iter().any(is_derived) || head.bases(owner)?.iter().any(|base| base.name == written))
}
