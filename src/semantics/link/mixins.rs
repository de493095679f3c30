//! Finds the members that a mixin takes from the classes that include it, as a Rails concern does from its model.
//!
//! Invariant: a member is given only if the includers are few enough to be looked at, and agree on what it is for.

use super::evaluate::Evaluator;
use super::members::merge_alternatives;
use super::program::GlobalSymbol;
use super::value::{MAX_UNION, SELF, TypeParam, Value};
use crate::semantics::facts::{NameHash, Space, special};

const MIXIN: NameHash = NameHash::of_const(special::MIXIN);
/// No more types or members of one name are looked at.
const MAX_NAMESAKES: usize = 128;
/// How many mixins may lie between a mixin and a class.
const MAX_NESTING: usize = 3;

impl Evaluator<'_> {
    /// What `self.name` means in a mixin that lacks the member.
    pub fn member_of_includers(&mut self, this: &TypeParam, name: NameHash, space: Space) -> Option<Value> {
        let mixin = this.bound.class()?;
        if !self.family.rules.has_mixins || this.name != SELF || !self.is_mixin(mixin) {
            return None;
        }
        let mut classes = Vec::new();
        self.add_includers(mixin, MAX_NESTING, &mut classes)?;
        let mut members = Vec::new();
        for &class in &classes {
            members.push(self.instance_member(&Value::plain_object(class), name, space)?);
        }
        let merged = merge_alternatives(members);
        // A framework's method gives each class a result of its own, and merging would keep only one of them.
        let is_of_framework = self.program.is_library(merged.first_definition()?.file);
        if is_of_framework && classes.len() > 1 { None } else { Some(merged) }
    }

    /// Adds the classes that include `mixin`, directly or through others. It is `None` if there are too many.
    fn add_includers(&mut self, mixin: GlobalSymbol, depth: usize, classes: &mut Vec<GlobalSymbol>) -> Option<()> {
        let Some(heirs) = self.family.heirs_named.get(&self.program.name(mixin)) else { return Some(()) };
        if heirs.len() > MAX_NAMESAKES {
            return None;
        }
        for &part in heirs {
            let heir = self.program.whole(part);
            let bases = self.step(|this| this.declared_bases(part))?;
            if classes.contains(&heir) || bases.iter().all(|base| base.class() != Some(mixin)) {
                continue;
            }
            if self.is_mixin(heir) {
                self.add_includers(heir, depth.checked_sub(1)?, classes)?;
            } else {
                classes.push(heir);
            }
        }
        if classes.len() > MAX_UNION { None } else { Some(()) }
    }

    /// Whether a mixin has a member of this name. Code can add a mixin to any class while it runs.
    pub fn may_be_mixed_in(&self, name: NameHash) -> bool {
        let mut namesakes = self.family.members_named(name).take(MAX_NAMESAKES);
        self.family.rules.has_mixins && namesakes.any(|member| self.is_mixin(self.program.parent(member)))
    }

    fn is_mixin(&self, class: GlobalSymbol) -> bool {
        !self.program.facts(class.file).members_named(class.index, MIXIN).is_empty()
    }
}
