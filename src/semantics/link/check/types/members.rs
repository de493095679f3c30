//! Decides whether a value surely lacks a member that code takes of it.
//!
//! Invariant: a member that the linker finds in the repository is missing only from a value that must be awaited,
//! unwrapped or tested for null first.

use super::model::{ARRAY, Type};
use super::{Fault, Types};
use crate::base::kinds::Kind;
use crate::base::rules::UseRule;
use crate::semantics::facts::{Annotations, Expr, ExprId, Form, NameHash, Sort, Space, TermId, UNKNOWN, is_listed};
use crate::semantics::link::program::GlobalSymbol;
use crate::semantics::link::value::Value;

/// The members that every value has in one language or another.
const COMMON_MEMBERS: &str = "bind call prototype constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString \
    valueOf equals hashCode getClass notify notifyAll wait Equals GetHashCode GetType ToString clone into to_owned \
    to_string eq ne cmp partial_cmp hash fmt borrow try_into self let also apply run takeIf takeUnless map flatMap";

impl Types<'_, '_> {
    pub fn check_member(&mut self, owner: TermId, name: &str, meaning: ExprId) -> Option<Fault> {
        let owner = self.type_of(self.file, owner);
        let is_special = name.starts_with("__") || name.starts_with(|letter: char| letter.is_ascii_digit());
        if is_special || meaning == UNKNOWN || (is_listed(COMMON_MEMBERS, name) && !owner.is(Sort::Future)) {
            return None;
        }
        if let Some(fault) = self.check_static(&owner, meaning) {
            return Some(fault);
        }
        let target = if self.rules.is_exact { owner.behind_pointers() } else { &owner };
        let is_missing = match target {
            Type::Void | Type::Null => !self.rules.has_extension_methods,
            Type::Tuple(_) => self.rules.counts_results,
            Type::Union(options) => self.checks_null && options.contains(&Type::Null) && self.is_own_member(meaning),
            Type::Class(class) => self.class_lacks(*class, name, meaning),
            Type::Literal(..) | Type::Builtin { .. } => self.builtin_lacks(target, name, meaning),
            _ => false,
        };
        if !is_missing {
            return None;
        }
        if let Type::Class(class) = *target {
            self.trail.push(class);
        }
        let reason = format!("{name} is taken of {}, which has no such member", self.shown(&owner));
        if matches!(owner, Type::Tuple(_)) {
            return Some(Fault::new(UseRule::WrongResultCount, reason));
        }
        Some(Fault::of_value(target, reason))
    }

    /// Checks that a member is taken of its class if it is static, and of an instance if it is not.
    fn check_static(&mut self, owner: &Type, meaning: ExprId) -> Option<Fault> {
        let program = self.program;
        let &Expr::Member { base, name, .. } = program.facts(self.file).expr(meaning) else { return None };
        let (instance, is_of_class) = match (owner, self.evaluator.value(self.file, base)) {
            (Type::Unknown, Value::Class(instance)) if self.rules.classes_lack_methods => ((*instance).clone(), true),
            (&Type::Class(class), _) if self.rules.instances_lack_statics => (Value::plain_object(class), false),
            _ => return None,
        };
        let class = instance.class()?;
        if program.kind(class) != Kind::Class || self.has_outside_base(class) {
            return None;
        }
        let facts = program.facts(self.file);
        // A class itself has a name and a length in some languages, and in others a property can be named like its class.
        let is_named_like_class =
            matches!(*facts.expr(base), Expr::Free { name, .. } if facts.names.hash(name) == program.name(class));
        if matches!(facts.names.text(name), "name" | "length") || (is_named_like_class && !is_of_class) {
            return None;
        }
        let hash = facts.names.hash(name);
        let Value::Named(members, _) = self.evaluator.instance_member(&instance, hash, Space::TERM)? else {
            return None;
        };
        for member in members.iter() {
            let declaration = program.declaration(member.symbol);
            // Another language has its own ways to make a member static, such as Kotlin's companion objects.
            self.annotations(member.symbol)?;
            let wrong_form = if is_of_class { Form::Plain } else { Form::Static };
            if !matches!(declaration.kind, Kind::Method | Kind::Field) || declaration.form != wrong_form {
                return None;
            }
        }
        self.trail = members.iter().map(|member| member.symbol).collect();
        let what = if is_of_class { "needs an instance" } else { "is static, and is taken of an instance" };
        Some(Fault::new(UseRule::WrongType, format!("{} {what}", program.name_text(members[0].symbol))))
    }

    /// All the members of one of the language's own types, if they are known.
    pub fn members_of(&self, of: &Type) -> Option<&'static str> {
        match of {
            Type::Builtin { sort: Sort::List, name: "", .. } => self.rules.members_of(ARRAY),
            Type::Literal(sort, _) | Type::Builtin { sort, name: "", .. } if sort.is_scalar() => {
                let name = self.rules.first_name(if sort.is_number() { Sort::Fraction } else { *sort });
                self.rules.members_of(name)
            }
            Type::Builtin { name, .. } => self.rules.members_of(name),
            _ => None,
        }
    }

    /// Whether a member is surely one of the value's own type, and no extension that can be called on null.
    fn is_own_member(&mut self, meaning: ExprId) -> bool {
        if !self.rules.has_extension_methods {
            return true;
        }
        self.only_symbol(self.file, meaning).is_some_and(|member| {
            self.program.declaration(member).receiver == UNKNOWN
                && self.program.kind(self.program.parent(member)).is_class_like()
        })
    }

    fn may_be_extension(&self, meaning: ExprId) -> bool {
        let is_call = matches!(self.program.facts(self.file).expr(meaning), Expr::Member { space, .. } if space.overlaps(Space::CALL));
        // Where a variable can be called, or a literal can make a class, properties can be added too.
        let adds_properties = self.program.rules(self.file).invokes_values || self.rules.makes_classes_of_literals;
        self.rules.has_extension_methods && (is_call || adds_properties)
    }

    fn builtin_lacks(&mut self, owner: &Type, name: &str, meaning: ExprId) -> bool {
        let Some(members) = self.members_of(owner) else { return false };
        let is_common = is_listed(COMMON_MEMBERS, name) && !matches!(name, "map" | "flatMap");
        if is_listed(members, name) || is_common {
            return false;
        }
        let hash = NameHash::of(name);
        let is_known_name = self.evaluator.family.fields_named.contains_key(&hash) || owner.is(Sort::Future);
        let is_field = is_known_name && !self.may_be_extension(meaning);
        if is_field || !self.rules.has_extension_methods {
            return true;
        }
        // The name is no extension if it belongs to what the value holds, or to another of the language's types.
        let is_wrapped = owner.is(Sort::Future) || owner.is(Sort::Wrapper);
        if is_wrapped && let Type::Class(inside) = *owner.inside().behind_pointers() {
            return self.evaluator.instance_member(&Value::plain_object(inside), hash, Space::TERM).is_some();
        }
        let is_of_other_type = self.rules.members.iter().any(|(_, members)| is_listed(members, name));
        is_of_other_type && !self.program.symbol_names.contains(&hash)
    }

    /// Whether a class lacks a member that another type has.
    fn class_lacks(&mut self, class: GlobalSymbol, name: &str, meaning: ExprId) -> bool {
        let program = self.program;
        let family = self.evaluator.family;
        let hash = NameHash::of(name);
        // An annotation or a decorator can generate members.
        let is_complete = |own: &Annotations| !own.is_decorated || self.rules.has_references;
        let is_standard = self.rules.members.iter().any(|(_, members)| is_listed(members, name));
        let is_of_wrapper =
            is_listed(self.rules.members_of(self.rules.first_name(Sort::Wrapper)).unwrap_or_default(), name)
                && !program.symbol_names.contains(&hash);
        (is_standard || family.fields_named.contains_key(&hash) || family.methods_named.contains_key(&hash))
            && self.annotations(class).is_some_and(is_complete)
            && !self.rules.is_checked_at_run_time
            && program.form(class) != Form::Partial
            && (is_of_wrapper || !self.may_be_extension(meaning))
            && program.kind(class) != Kind::Enum
            && !self.has_outside_base(class)
            && !self.evaluator.resolve(self.file, meaning, Space::TERM).is_known()
            && self.evaluator.instance_member(&Value::plain_object(class), hash, Space::ANY).is_none()
    }
}
