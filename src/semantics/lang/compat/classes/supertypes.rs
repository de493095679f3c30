//! Checks that a type can still be used as each of its supertypes.
//!
//! Invariant: a supertype that users cannot name counts only for what it passes on: its own supertypes and its members.

use super::Pair;
use crate::base::error::Result;
use crate::base::kinds::{Kind, Visibility};
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::subtyping::{Fit, Subtyping};
use crate::semantics::lang::compat::types::Type;
use crate::semantics::lang::compat::{Breaks, Declared};

pub fn compare(pair: Pair, types: &Subtyping, breaks: &mut Breaks) -> Result<()> {
    let ancestors = pair.base.lineage(&pair.old.declared)?.split_off(1);
    let mut pending = pair.old.bases.clone();
    let mut seen = Vec::new();
    while let Some(supertype) = pending.pop() {
        let name = supertype.simple_name();
        if seen.contains(&supertype) || pair.new.bases.contains(&supertype) || types.system.top.contains(&name) {
            continue;
        }
        match ancestors.iter().find(|ancestor| ancestor.name == name) {
            Some(hidden) if !pair.base.codebase.is_public(hidden)? => {
                // Its type arguments are in terms of its own parameters, so only the names are compared.
                let bases = pair.base.describe(hidden)?.bases;
                pending.extend(bases.iter().map(with_any_arguments));
                if let Some(member) = lost_member(pair, hidden)? {
                    breaks.add(ApiRule::SupertypeRemoved, format!("no longer inherits {member} from {name}"));
                }
            }
            declared => {
                if !is_kept(pair, types, &supertype, declared.is_some())? {
                    let has_namesake = pair.new.bases.iter().any(|base| base.simple_name() == name)
                        || pair.head.lineage(&pair.new.declared)?.iter().skip(1).any(|kept| kept.name == name);
                    let reason = if has_namesake { "other type arguments for" } else { "no longer a subtype of" };
                    breaks.add(ApiRule::SupertypeRemoved, format!("{reason} {name}"));
                }
            }
        }
        seen.push(supertype);
    }
    Ok(())
}

fn with_any_arguments(written: &Type) -> Type {
    Type::named(written.simple_name(), vec![Type::Wildcard; written.args().len()])
}

fn is_kept(pair: Pair, types: &Subtyping, supertype: &Type, is_of_repository: bool) -> Result<bool> {
    for base in &pair.new.bases {
        // A new base from a dependency may extend anything but the repository's own types.
        let may_bring_it = !is_of_repository && !pair.old.bases.contains(base);
        match types.gives(supertype, base)? {
            Fit::Yes => return Ok(true),
            Fit::Unknown if may_bring_it => return Ok(true),
            _ => {}
        }
    }
    Ok(false)
}

/// The name of a public member of `ancestor` that the type no longer has.
fn lost_member(pair: Pair, ancestor: &Declared) -> Result<Option<String>> {
    for member in pair.base.codebase.members(ancestor)? {
        let is_inherited = member.visibility == Visibility::Public && member.kind != Kind::Constructor;
        if is_inherited && pair.head.members(&pair.new.declared, &member.name)?.is_empty() {
            return Ok(Some(member.name));
        }
    }
    Ok(None)
}
