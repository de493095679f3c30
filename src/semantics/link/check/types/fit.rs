//! Decides whether a value of one type surely cannot be used where another is wanted.
//!
//! Invariant: each method answers yes only with proof, so to know less never makes a misfit.

use super::Types;
use super::model::{Signature, Type};
use crate::base::kinds::Kind;
use crate::semantics::facts::{Form, NameHash, Sort, Space, SymbolIndex, is_listed, special};
use crate::semantics::link::program::GlobalSymbol;
use crate::semantics::link::value::Value;

impl Types<'_, '_> {
    pub fn misfits(&mut self, value: &Type, wanted: &Type) -> bool {
        self.step(|this| this.misfits_now(value, wanted)).unwrap_or(false)
    }

    fn misfits_now(&mut self, value: &Type, wanted: &Type) -> bool {
        let rules = self.rules;
        match (value, wanted) {
            (Type::Unknown, _) | (_, Type::Unknown) | (Type::Void | Type::Null, Type::Void | Type::Null) => false,
            (Type::Union(options), _) if rules.is_checked_at_run_time => {
                options.iter().all(|option| self.misfits(option, wanted))
            }
            (Type::Class(_), Type::Class(_)) if rules.is_checked_at_run_time => false,
            (Type::Union(options), _) => options.iter().any(|option| self.misfits(option, wanted)),
            (_, Type::Union(options)) => options.iter().all(|option| self.misfits(value, option)),
            (_, Type::Void) => rules.is_exact,
            (Type::Null, _) => self.refuses_null(wanted),
            (Type::Void, _) | (_, Type::Null) => true,
            (_, Type::Class(class)) => self.misfits_class(value, *class),
            // A type of any sort can be given the method that an error has.
            (_, Type::Builtin { sort: Sort::Other, .. }) if rules.has_open_interfaces => {
                matches!(value, Type::Literal(..) | Type::Builtin { .. }) && value.is_scalar()
            }
            (Type::Defined(own, _), Type::Defined(other, _)) => self.program.name(*own) != self.program.name(*other),
            // Only a literal, or a type without a name, converts to a defined type and back.
            (Type::Defined(..), Type::Builtin { sort, name, .. }) if sort.is_scalar() && !name.is_empty() => true,
            (Type::Builtin { sort, name, .. }, Type::Defined(..)) if sort.is_scalar() && !name.is_empty() => true,
            (Type::Defined(_, underlying), _) => self.misfits(underlying, wanted),
            (_, Type::Defined(_, underlying)) => self.misfits(value, underlying),
            (Type::Pointer { to, is_mutable }, Type::Pointer { to: wanted, is_mutable: must_be_mutable }) => {
                (*must_be_mutable && !is_mutable) || self.misfits_behind_pointer(to, wanted)
            }
            (Type::Pointer { .. }, _) | (_, Type::Pointer { .. }) => true,
            (Type::Class(class), _) => self.class_misfits(*class, wanted),
            (Type::Function(Some(own)), Type::Function(Some(wanted))) => self.function_misfits(own, wanted),
            (Type::Function(_), Type::Function(_)) => false,
            (Type::Tuple(items), Type::Tuple(wanted)) => items.len() != wanted.len() || self.any_misfits(items, wanted),
            (Type::Tuple(_), other) | (other, Type::Tuple(_)) => {
                rules.is_exact || !matches!(other.sort(), Some(Sort::List | Sort::Record | Sort::Map))
            }
            // A string can name a function, and a value can be wrapped in one that gives it.
            (_, Type::Function(_)) if rules.is_checked_at_run_time || rules.makes_classes_of_literals => false,
            (Type::Function(_), other) | (other, Type::Function(_)) => other.is_scalar(),
            _ => self.builtin_misfits(value, wanted),
        }
    }

    fn any_misfits(&mut self, values: &[Type], wanted: &[Type]) -> bool {
        values.iter().zip(wanted).any(|(value, wanted)| self.misfits(value, wanted))
    }

    fn refuses_null(&self, wanted: &Type) -> bool {
        match wanted {
            _ if self.checks_null => true,
            Type::Builtin { name, .. } => is_listed(self.rules.never_null, name),
            Type::Defined(_, underlying) => self.refuses_null(underlying),
            Type::Class(class) => self.rules.is_exact && self.program.kind(*class) == Kind::Class,
            _ => false,
        }
    }

    fn misfits_behind_pointer(&mut self, value: &Type, wanted: &Type) -> bool {
        if !self.rules.has_references {
            return self.misfits(value, wanted);
        }
        // A reference converts to one to whatever its target leads to.
        let (value, wanted) = (value.behind_pointers(), wanted.behind_pointers());
        let may_lead_on = matches!(value, Type::Class(class) if self.has_outside_base(*class));
        !may_lead_on && self.misfits(value, wanted)
    }

    fn function_misfits(&mut self, own: &Signature, wanted: &Signature) -> bool {
        let has_other_count = if self.rules.is_exact {
            own.params.len() != wanted.params.len()
        } else {
            own.required > wanted.params.len()
        };
        let refuses_arguments = own.params.iter().zip(&wanted.params).any(|(taken, passed)| {
            // The parameters of a method may also be narrower than those that are asked for.
            self.misfits(passed, taken) && (!self.rules.is_structural || self.misfits(taken, passed))
        });
        let is_result_ignored = wanted.result == Type::Null;
        has_other_count || refuses_arguments || (!is_result_ignored && self.misfits(&own.result, &wanted.result))
    }

    /// Compares two of the language's own types, or literals of them.
    fn builtin_misfits(&mut self, value: &Type, wanted: &Type) -> bool {
        let rules = self.rules;
        let (Some(sort), Some(wanted_sort)) = (value.sort(), wanted.sort()) else { return false };
        if rules.coerces_scalars && sort.is_scalar() && wanted_sort.is_scalar() {
            return false;
        }
        let are_numbers = sort.is_number() && wanted_sort.is_number();
        if are_numbers && rules.converts_freely {
            return false;
        }
        match (value, wanted) {
            (Type::Literal(_, own), Type::Literal(Sort::Text, other)) if sort == Sort::Text => {
                !own.is_empty() && !other.is_empty() && own != other
            }
            (_, Type::Literal(Sort::Text, other)) if sort == Sort::Text => !other.is_empty(),
            (_, Type::Literal(..) | Type::Builtin { name: "", .. }) if are_numbers => false,
            (Type::Literal(Sort::Integer, _), _) if are_numbers => {
                wanted_sort == Sort::Fraction && !rules.integer_literals_are_fractions
            }
            (Type::Literal(_, text), _) if are_numbers && rules.counts_results => {
                wanted_sort == Sort::Integer && !text.is_empty() && !text.trim_end_matches('0').ends_with('.')
            }
            (Type::Literal(..) | Type::Builtin { name: "", .. }, _) if are_numbers => {
                sort == Sort::Fraction && wanted_sort == Sort::Integer
            }
            (Type::Builtin { name, .. }, Type::Builtin { name: other, .. }) if sort.is_scalar() => {
                !rules.widens(name, other)
            }
            (Type::Literal(..), Type::Builtin { name, .. }) => {
                sort != wanted_sort && (name.is_empty() || !rules.widens(rules.first_name(sort), name))
            }
            (Type::Builtin { name, args, .. }, Type::Builtin { name: other, args: wanted_args, .. })
                if sort == wanted_sort =>
            {
                let is_other_wrapper = sort == Sort::Wrapper && name != other;
                let is_comparable = args.len() == wanted_args.len() || sort == Sort::Wrapper;
                is_other_wrapper || (is_comparable && self.any_misfits(args, wanted_args))
            }
            // An object that is written in place may have the members of a map or a date, and the other way round.
            _ if sort == Sort::Record => wanted_sort.is_scalar() || wanted_sort == Sort::List,
            _ if wanted_sort == Sort::Record => sort.is_scalar() || sort == Sort::Future,
            _ => sort != wanted_sort,
        }
    }

    /// Whether an instance of a class of the repository cannot be of a type that is no such class.
    fn class_misfits(&mut self, class: GlobalSymbol, wanted: &Type) -> bool {
        // A dictionary with fixed keys can be read as any mapping, but not be changed as one.
        if self.is_keyed(class) {
            return !matches!(wanted, Type::Builtin { name: "Mapping", .. });
        }
        if !wanted.is_scalar() && !self.rules.is_exact {
            let may_be_one = self.rules.is_structural || matches!(wanted, Type::Function(_));
            return !may_be_one && !self.has_outside_base(class);
        }
        // A class can extend a string or a number only where types are not fixed.
        !(self.program.rules(class.file).is_dynamic && self.has_outside_base(class))
    }

    fn misfits_class(&mut self, value: &Type, wanted: GlobalSymbol) -> bool {
        let (program, rules) = (self.program, self.rules);
        if rules.is_structural {
            return match value {
                Type::Class(class) => self.lacks_field_of(*class, wanted),
                _ => self.lacks_members_of(value, wanted),
            };
        }
        if self.is_keyed(wanted) && value.is(Sort::Map) {
            return !matches!(value, Type::Literal(..));
        }
        let kind = program.kind(wanted);
        let may_be_protocol = program.rules(wanted.file).is_dynamic && self.has_outside_base(wanted);
        if may_be_protocol || (kind == Kind::Interface && rules.has_open_interfaces) {
            return false;
        }
        match value {
            Type::Class(class) => {
                let is_unrelated = |ancestor: &Value| match ancestor {
                    Value::Object(object) => program.name(object.class) != program.name(wanted),
                    Value::Foreign(base) => {
                        is_plain_base(rules.plain_bases, base.name) || (base.origin.is_some() && !base.is_unresolved())
                    }
                    _ => false,
                };
                let is_misfit = self.evaluator.lineage(*class).iter().all(is_unrelated);
                if is_misfit {
                    self.trail.push(*class);
                }
                is_misfit
            }
            Type::Function(_) => kind != Kind::Interface,
            Type::Literal(..) if rules.makes_classes_of_literals => program.declaration(wanted).bases.is_empty(),
            // A zero converts to any enum in some languages.
            Type::Literal(Sort::Integer, text) if kind == Kind::Enum => !matches!(&**text, "0" | ""),
            _ => true,
        }
    }

    fn is_keyed(&mut self, class: GlobalSymbol) -> bool {
        self.evaluator.instance_member(&Value::plain_object(class), NameHash::of(special::KEYED), Space::ANY).is_some()
    }

    /// Whether a class lacks a field that another requires.
    fn lacks_field_of(&mut self, class: GlobalSymbol, wanted: GlobalSymbol) -> bool {
        if class == wanted || self.has_outside_base(class) {
            return false;
        }
        let instance = Value::plain_object(class);
        self.fields_of(wanted).into_iter().any(|field| {
            self.annotations(field).is_some_and(|own| !own.is_optional && !own.holds.is_empty())
                && self.program.form(field) == Form::Plain
                && self.evaluator.instance_member(&instance, self.program.name(field), Space::ANY).is_none()
        })
    }

    /// The fields that a class itself declares, in their order.
    pub fn fields_of(&self, class: GlobalSymbol) -> Vec<GlobalSymbol> {
        let later = self.program.facts(class.file).symbols.iter().zip(0..).skip(class.index.index() + 1);
        let inside = later.take_while(|(declaration, _)| declaration.parent >= class.index);
        let fields =
            inside.filter(|(declaration, _)| declaration.kind == Kind::Field && declaration.parent == class.index);
        fields.map(|(_, index)| class.file.symbol(SymbolIndex(index))).collect()
    }

    /// Whether one of the language's own types has none of the members that a class declares.
    fn lacks_members_of(&self, value: &Type, class: GlobalSymbol) -> bool {
        let Some(own) = self.members_of(value) else { return false };
        let facts = self.program.facts(class.file);
        let wanted = facts.members_of(class.index);
        let is_own = |name: &str| is_listed(own, name) || name.starts_with(['<', '[']);
        !wanted.is_empty() && !wanted.iter().any(|member| is_own(facts.names.text(member.name)))
    }

    /// Whether a class inherits from something that may make it more than a plain class of the repository.
    pub fn has_outside_base(&mut self, class: GlobalSymbol) -> bool {
        let (program, plain_bases) = (self.program, self.rules.plain_bases);
        self.evaluator.lineage(class).iter().any(|ancestor| match ancestor {
            Value::Object(object) => {
                program.is_library(object.class.file) && !is_plain_base(plain_bases, program.name(object.class))
            }
            Value::Foreign(base) => !is_plain_base(plain_bases, base.name),
            _ => true,
        })
    }

    /// Whether the instances of a class convert to other types, or others to it.
    pub fn acts_as_other_types(&mut self, class: GlobalSymbol) -> bool {
        if self.rules.converts_freely || (self.rules.is_structural && self.program.kind(class) == Kind::Enum) {
            return true;
        }
        let instance = Value::plain_object(class);
        let mut names = self.rules.converting_members.split_terminator(' ');
        names.any(|name| self.evaluator.instance_member(&instance, NameHash::of(name), Space::ANY).is_some())
    }
}

fn is_plain_base(plain_bases: &str, name: NameHash) -> bool {
    plain_bases.split_terminator(' ').any(|plain| NameHash::of(plain) == name)
}
