//! Compares a public symbol with what its name leads to at head, which can be another symbol, or several.
//!
//! Invariant: an alias is judged by what it stands for. A language's rules get only two declarations of the same sort.

use std::ptr;

use super::Judge;
use super::codebase::{Side, is_type};
use super::spelling::{aliased_name, is_plain_data, is_property, looks_like_function};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{Kind, Visibility};
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::{Breaks, Changed, Codebase, Compatibility, Declared};
use crate::semantics::lang::has_modifier;

/// A longer chain of aliases is not followed to its end.
const MAX_ALIASES: usize = 8;

/// How users write a use of a symbol.
#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Type,
    Function,
    Value,
    Module,
    Macro,
}

/// A symbol at head that has the name of one at base.
pub struct Successor {
    pub symbol: Declared,
    /// Whether it had that name at base too, as another overload has.
    pub was_beside_it: bool,
}

fn sort_of(symbol: &Declared) -> Sort {
    match symbol.kind {
        Kind::Module => Sort::Module,
        Kind::Macro => Sort::Macro,
        _ if is_type(symbol) => Sort::Type,
        kind if kind.is_variable() || is_property(symbol) => Sort::Value,
        _ => Sort::Function,
    }
}

impl Side<'_> {
    /// What a symbol stands for, which is itself unless it is an alias of something in the repository.
    pub fn behind_aliases(&self, symbol: &Declared) -> Result<Declared> {
        let mut symbol = symbol.clone();
        for _ in 0..MAX_ALIASES {
            let Some(name) = aliased_name(&symbol) else { break };
            let Some(target) = self.targets(&symbol.id, |edge| edge.dst.name() == name)?.pop() else { break };
            symbol = target;
        }
        Ok(symbol)
    }
}

impl Judge<'_> {
    /// How users of `old` break, if the successor that serves them best takes its place. It is `None` if none does.
    pub fn compare_with_any(
        &self,
        old: &Declared,
        successors: &[Successor],
        paired: Option<&SymbolId>,
    ) -> Result<Option<Breaks>> {
        let mut best: Option<((bool, usize), Breaks)> = None;
        for Successor { symbol, was_beside_it } in successors {
            // One overload can take the calls of another, but a value cannot stand in for a type.
            let is_alike = sort_of(symbol) == sort_of(old)
                && (sort_of(old) == Sort::Function || symbol.generics.len() == old.generics.len());
            if *was_beside_it && !is_alike {
                continue;
            }
            let breaks = self.compare(old, symbol)?;
            if breaks.0.is_empty() {
                return Ok(Some(breaks));
            }
            let distance = (paired != Some(&symbol.id), breaks.0.len());
            if !was_beside_it && best.as_ref().is_none_or(|(least, _)| distance < *least) {
                best = Some((distance, breaks));
            }
        }
        Ok(best.map(|(_, breaks)| breaks))
    }

    pub fn compare(&self, old: &Declared, new: &Declared) -> Result<Breaks> {
        let mut breaks = Breaks::default();
        let is_narrowed = new.visibility < old.visibility && !self.keeps_its_callers(old, new)?;
        if is_narrowed && new.id.qualified() == old.id.qualified() && old.is_exported {
            breaks.add(ApiRule::VisibilityNarrowed, format!("now {}", new.visibility));
        }
        let (old_meaning, new_meaning) = (self.base.behind_aliases(old)?, self.head.behind_aliases(new)?);
        // What two variables or two aliases are set to is for their language to judge.
        let are_both_aliases = old_meaning.id != old.id && new_meaning.id != new.id;
        let holds_code = sort_of(&old_meaning) == Sort::Function;
        let is_compared_as_written =
            sort_of(old) == sort_of(new) && !holds_code && (are_both_aliases || sort_of(old) == Sort::Value);
        let (old, new) = if is_compared_as_written { (old, new) } else { (&old_meaning, &new_meaning) };

        if is_another_kind(old, new) {
            breaks.add(ApiRule::KindChanged, format!("was {}, and is now {}", described(old), described(new)));
        } else if sort_of(old) == sort_of(new) && sort_of(old) != Sort::Module {
            self.ask_language(old, new, &mut breaks)?;
        }
        Ok(breaks)
    }

    /// Only subclasses call the constructor of an abstract class. One that is named for its class is not inherited.
    fn keeps_its_callers(&self, old: &Declared, new: &Declared) -> Result<bool> {
        if old.kind != Kind::Constructor || new.visibility != Visibility::Protected {
            return Ok(false);
        }
        Ok(self.base.owner(old)?.is_some_and(|class| class.name == old.name && has_modifier(&class, &["abstract"])))
    }

    fn ask_language(&self, old: &Declared, new: &Declared, breaks: &mut Breaks) -> Result<()> {
        if ptr::eq(old.api, new.api) {
            return (old.api.compatibility.changed)(&self.changed(old, new), breaks);
        }
        // Two languages spell the same type differently, as Java and Kotlin do.
        (Compatibility::DEFAULT.changed)(&self.changed(&without_types(old), &without_types(new)), breaks)
    }

    pub fn changed<'c>(&'c self, old: &'c Declared, new: &'c Declared) -> Changed<'c> {
        Changed { old, new, base: &self.base, head: &self.head }
    }
}

/// Whether the name is sure to stand for something that is used in another way.
fn is_another_kind(old: &Declared, new: &Declared) -> bool {
    let rules = &old.api.surface;
    let is_data = |value: &Declared| !rules.has_function_values || is_property(value) || is_plain_data(value);
    match (sort_of(old), sort_of(new)) {
        // Two languages declare the same thing in different ways, as Java and Kotlin do an annotation and its elements.
        (Sort::Type, Sort::Type) | (Sort::Function, Sort::Value) if !ptr::eq(old.api, new.api) => false,
        (Sort::Type, Sort::Type) => {
            let are_declared = old.kind.is_class_like() && new.kind.is_class_like();
            are_declared && old.kind != new.kind && !rules.classes_are_callable
        }
        (before, after) if before == after => false,
        // The top level of a file also stands for a value of which nothing is known.
        (Sort::Module, _) | (_, Sort::Module) => false,
        // Where a macro has no mark of its own, it is used as what it takes the place of.
        (Sort::Macro, _) | (_, Sort::Macro) => rules.is_listed(),
        (Sort::Function, Sort::Type) => !rules.classes_are_callable,
        (Sort::Value, _) if old.kind == Kind::Field => is_data(old) || !looks_like_function(old),
        (Sort::Value, _) => is_data(old),
        (_, Sort::Value) => is_data(new),
        _ => true,
    }
}

fn described(symbol: &Declared) -> String {
    match symbol.kind {
        _ if is_property(symbol) => "a property".to_owned(),
        Kind::Interface | Kind::Enum => format!("an {}", symbol.kind),
        kind => format!("a {kind}"),
    }
}

fn without_types(symbol: &Declared) -> Declared {
    let mut symbol = Declared { returns: None, ..symbol.clone() };
    for param in &mut symbol.params {
        param.annotation = None;
    }
    symbol
}
