//! Works out what an operator gives, and whether its operands allow it.
//!
//! Invariant: `None` means that the operator surely fails. Where a class can define operators, that is said only if both
//! operands are of the language's own types.

use super::model::Type;
use super::terms::narrowed;
use super::{Fault, Types};
use crate::base::kinds::Kind;
use crate::base::rules::UseRule;
use crate::semantics::facts::{BinaryOperator, Operand, Sort, TermId, UnaryOperator};

impl Types<'_, '_> {
    pub fn check_binary(
        &mut self,
        at: &Operand,
        operator: BinaryOperator,
        left: TermId,
        right: TermId,
    ) -> Option<Fault> {
        let (left, right) = (self.type_of(self.file, left), self.type_of(self.file, right));
        if self.binary(operator, &left, &right).is_some() {
            return None;
        }
        let culprit = if right.is(Sort::Future) || left.is_unknown() { &right } else { &left };
        let operands = match operator {
            _ if left.is_unknown() || right.is_unknown() => self.shown(culprit),
            BinaryOperator::Index => self.shown(&left),
            _ => format!("{} and {}", self.shown(&left), self.shown(&right)),
        };
        let reason = format!("the operator in `{}` does not work on {operands}", at.code);
        let has_other_count = [&left, &right].iter().any(|side| matches!(side, Type::Tuple(_) | Type::Void));
        if self.rules.counts_results && has_other_count {
            return Some(Fault::new(UseRule::WrongResultCount, reason));
        }
        Some(Fault::of_value(culprit, reason))
    }

    pub fn check_unary(&mut self, at: &Operand, operator: UnaryOperator, operand: TermId) -> Option<Fault> {
        let mut value = self.type_of(self.file, operand);
        if operator == UnaryOperator::Await && value.is_unknown() {
            value = self.plain_result(operand)?;
        }
        if self.unary(operator, &value).is_some() {
            return None;
        }
        let (code, shown) = (&at.code, self.shown(&value));
        Some(match operator {
            UnaryOperator::Await => {
                Fault::new(UseRule::MissingAwait, format!("`{code}` awaits {shown}, which is no future"))
            }
            UnaryOperator::Each => {
                Fault::of_value(&value, format!("`{code}` is {shown}, which has no items to loop over"))
            }
            _ => Fault::of_value(&value, format!("the operator in `{code}` does not work on {shown}")),
        })
    }

    pub fn unary(&mut self, operator: UnaryOperator, value: &Type) -> Option<Type> {
        let is_nothing = matches!(value, Type::Void | Type::Null);
        let is_future = value.is(Sort::Future);
        match operator {
            UnaryOperator::Await => self.awaited(value),
            UnaryOperator::Try if value.is(Sort::Wrapper) => Some(value.inside()),
            UnaryOperator::Try if is_nothing || value.sort().is_some() => None,
            UnaryOperator::Try if matches!(value, Type::Class(_) | Type::Tuple(_)) => None,
            UnaryOperator::Negate if value.is_number() => Some(self.without_text(value)),
            UnaryOperator::Negate if is_future || is_nothing || value.is(Sort::Wrapper) => None,
            UnaryOperator::Negate if value.is(Sort::Text) && !self.rules.is_structural => None,
            UnaryOperator::Address { is_mutable } => Some(Type::pointer(self.held(value, false), is_mutable)),
            UnaryOperator::Deref => match value {
                Type::Pointer { to, .. } => Some((**to).clone()),
                Type::Class(_) if !self.rules.has_references => None,
                _ if value.is_number() || value.is(Sort::Bool) => None,
                _ if value.is(Sort::Text) && !self.rules.has_references => None,
                _ => Some(Type::Unknown),
            },
            UnaryOperator::Item(position) => match value {
                Type::Tuple(items) => Some(items.get(position).cloned().unwrap_or(Type::Unknown)),
                _ => Some(Type::Unknown),
            },
            UnaryOperator::Each if is_future || is_nothing || value.is(Sort::Bool) => None,
            UnaryOperator::Each if self.lacks_items(value) => None,
            UnaryOperator::Each if value.is_number() && !self.rules.counts_results => None,
            UnaryOperator::Each if value.is(Sort::List) || value.is(Sort::Array) => {
                Some(self.held(value, false).inside())
            }
            UnaryOperator::Input(position) => match narrowed(value) {
                Type::Function(Some(signature)) => {
                    Some(signature.params.get(position).cloned().unwrap_or(Type::Unknown))
                }
                _ => Some(Type::Unknown),
            },
            UnaryOperator::Constant => Some(self.held(value, true)),
            UnaryOperator::Variable => Some(self.held(value, false)),
            UnaryOperator::Narrowed => Some(narrowed(value)),
            UnaryOperator::OrNull => Some(value.clone().or_null()),
            UnaryOperator::Converted if value.is_number() => Some(Type::any_number()),
            UnaryOperator::Converted if value.is(Sort::Text) => Some(Type::any_of(Sort::Text)),
            _ => Some(Type::Unknown),
        }
    }

    fn awaited(&mut self, value: &Type) -> Option<Type> {
        match value {
            _ if value.is(Sort::Future) => match value.inside() {
                inner if inner.is(Sort::Future) && self.rules.infers_results => Some(inner.inside()),
                inner => Some(inner),
            },
            Type::Union(options) if options.iter().any(|option| option.is(Sort::Future)) => Some(Type::Unknown),
            _ if self.rules.infers_results => Some(value.clone()),
            Type::Class(class) if self.has_outside_base(*class) || self.program.kind(*class) == Kind::Interface => {
                Some(Type::Unknown)
            }
            Type::Unknown
            | Type::Union(_)
            | Type::Function(_)
            | Type::Pointer { .. }
            | Type::Builtin { sort: Sort::Other, .. } => Some(Type::Unknown),
            _ => None,
        }
    }

    /// The type of something that is worked out from a value, and so is not the same literal.
    fn without_text(&self, value: &Type) -> Type {
        match value {
            Type::Literal(sort, _) => Type::any_of(*sort),
            _ if self.rules.mixed_numbers.is_empty() => value.clone(),
            _ => self.mixed(value, value),
        }
    }

    pub fn binary(&mut self, operator: BinaryOperator, left: &Type, right: &Type) -> Option<Type> {
        let sees_through = self.rules.has_references;
        let (left, right) =
            if sees_through { (left.behind_pointers(), right.behind_pointers()) } else { (left, right) };
        match operator {
            BinaryOperator::Index if self.lacks_items(left) => None,
            BinaryOperator::Index => self.item(left, right),
            BinaryOperator::Equality => self.compared(left, right),
            _ => {
                // A union must allow the operator with each of its alternatives.
                if self.checks_null && matches!(left, Type::Union(_)) != matches!(right, Type::Union(_)) {
                    for left in left.options() {
                        for right in right.options() {
                            self.arithmetic(operator, left, right)?;
                        }
                    }
                }
                let result = self.arithmetic(operator, left, right)?;
                let may_be_overloaded = self.rules.has_loose_operators && result.is_unknown();
                let is_order = operator == BinaryOperator::Order && !may_be_overloaded;
                Some(if is_order { Type::any_of(Sort::Bool) } else { result })
            }
        }
    }

    fn item(&self, container: &Type, index: &Type) -> Option<Type> {
        let is_sequence = container.is(Sort::List) || container.is(Sort::Array);
        if (container.is(Sort::Map) && !self.rules.is_structural) || (is_sequence && index.is_number()) {
            return Some(self.held(container, false).inside());
        }
        if let (Type::Tuple(items), Type::Literal(Sort::Integer, position)) = (container, index)
            && let Ok(position) = position.parse::<usize>()
        {
            return items.get(position).cloned();
        }
        // Where any member can be reached by an index, only a number surely finds none.
        let may_be_member = self.rules.is_structural && !index.is_number();
        let has_no_items = container.is_number()
            || matches!(container.sort(), Some(Sort::Bool | Sort::Future | Sort::Wrapper))
            || (container.is(Sort::Set) && !self.rules.has_extension_methods)
            || matches!(container, Type::Void | Type::Null);
        if has_no_items && !may_be_member { None } else { Some(Type::Unknown) }
    }

    fn compared(&mut self, left: &Type, right: &Type) -> Option<Type> {
        if self.rules.has_loose_operators {
            let is_not_awaited = |future: &Type, other: &Type| future.is(Sort::Future) && other.is_scalar();
            return if is_not_awaited(left, right) || is_not_awaited(right, left) { None } else { Some(Type::Unknown) };
        }
        let may_be_equal =
            left.options().iter().any(|left| right.options().iter().any(|right| self.overlap(left, right)));
        if may_be_equal { Some(Type::any_of(Sort::Bool)) } else { None }
    }

    /// Whether values of two types that are no unions may be compared.
    fn overlap(&mut self, left: &Type, right: &Type) -> bool {
        let rules = self.rules;
        match (left, right) {
            (Type::Null, other) | (other, Type::Null) => !rules.is_exact || !self.misfits(&Type::Null, other),
            _ if rules.overloads_operators && !(is_plain(left) && is_plain(right)) => true,
            _ if left.is_number() && right.is_number() && !rules.mixed_numbers.is_empty() => true,
            _ if left.is(Sort::Text) && right.is(Sort::Text) && !rules.has_literal_types => true,
            // A cast may lead from one class to the other.
            _ if !left.is_scalar() && !right.is_scalar() && !rules.is_exact => true,
            _ => !self.misfits(left, right) || !self.misfits(right, left),
        }
    }

    fn arithmetic(&mut self, operator: BinaryOperator, left: &Type, right: &Type) -> Option<Type> {
        let rules = self.rules;
        let has_text = left.is(Sort::Text) || right.is(Sort::Text);
        if operator == BinaryOperator::Add && rules.joins_anything_to_text {
            // A class can define what it gives when a string is added to it.
            let may_be_overloaded = rules.overloads_operators && !is_plain(left) && !left.is(Sort::Text);
            if has_text {
                return Some(if may_be_overloaded { Type::Unknown } else { Type::any_of(Sort::Text) });
            }
            let is_open = |side: &Type| matches!(side, Type::Unknown | Type::Union(_));
            if (is_open(left) || is_open(right)) && !left.is(Sort::Future) && !right.is(Sort::Future) {
                return Some(Type::Unknown);
            }
        }
        if left.is(Sort::Future) || right.is(Sort::Future) {
            let is_formatted =
                rules.has_loose_operators && operator == BinaryOperator::Remainder && !left.is(Sort::Future);
            let is_collected = matches!(left.sort(), Some(Sort::List | Sort::Set));
            return if is_formatted || is_collected { Some(Type::Unknown) } else { None };
        }
        if rules.has_loose_operators {
            return self.loose_arithmetic(operator, left, right);
        }
        let is_tuple = |side: &Type| matches!(side, Type::Tuple(_));
        if (is_tuple(left) && right.is_number()) || (left.is_number() && is_tuple(right)) {
            return None;
        }
        if rules.overloads_operators && !(is_plain(left) && is_plain(right)) {
            return Some(Type::Unknown);
        }
        if operator == BinaryOperator::Order && left.is(Sort::Wrapper) && right.is(Sort::Wrapper) {
            return Some(Type::Unknown);
        }
        let takes_text = matches!(operator, BinaryOperator::Add | BinaryOperator::Order);
        for side in [left, right] {
            let is_open = matches!(side, Type::Unknown | Type::Union(_)) || side.is(Sort::Char);
            // Any two objects of one type can be ordered where types are told by their members.
            let is_ordered = operator == BinaryOperator::Order && rules.is_structural && !side.is_scalar();
            if is_ordered || side.is(Sort::Char) {
                return Some(Type::Unknown);
            }
            let is_ordered_truth =
                operator == BinaryOperator::Order && side.is(Sort::Bool) && left.sort() == right.sort();
            if !(is_open || is_ordered_truth || side.is_number() || (takes_text && side.is(Sort::Text))) {
                return None;
            }
        }
        if left.sort().is_none() || right.sort().is_none() {
            return Some(Type::Unknown);
        }
        if left.is_number() != right.is_number() {
            return None;
        }
        if left.is_number() && !rules.mixed_numbers.is_empty() {
            return Some(self.mixed(left, right));
        }
        if has_text && rules.has_references {
            return Some(Type::builtin(Sort::Text, rules.first_name(Sort::Text), Vec::new()));
        }
        let is_any_number = |side: &Type| matches!(side, Type::Builtin { name: "", .. });
        let are_sorts_known = left.is_number() && !is_any_number(left) && !is_any_number(right);
        if are_sorts_known && !rules.integer_literals_are_fractions && left.sort() != right.sort() {
            return None;
        }
        let are_literals = matches!((left, right), (Type::Literal(..), Type::Literal(..)));
        if !are_literals && self.misfits(left, right) && self.misfits(right, left) {
            return None;
        }
        let is_left_open = matches!(left, Type::Literal(..) | Type::Builtin { name: "", .. });
        let keeps_fraction = matches!((left, right), (Type::Literal(Sort::Fraction, _), Type::Literal(..)));
        Some(self.without_text(if is_left_open && !keeps_fraction { right } else { left }))
    }

    fn loose_arithmetic(&self, operator: BinaryOperator, left: &Type, right: &Type) -> Option<Type> {
        let is_number = |side: &Type| side.is_number() || side.is(Sort::Bool);
        let is_sequence = |side: &Type| side.is(Sort::Text) || side.is(Sort::List) || matches!(side, Type::Tuple(_));
        let is_own = |side: &Type| is_plain(side) || is_sequence(side);
        if !is_own(left) || !is_own(right) {
            return Some(Type::Unknown);
        }
        if is_number(left) && is_number(right) {
            let is_fraction = operator == BinaryOperator::Divide || left.is(Sort::Fraction) || right.is(Sort::Fraction);
            return Some(Type::any_of(if is_fraction { Sort::Fraction } else { Sort::Integer }));
        }
        let is_allowed = match operator {
            // `items += "ab"` adds the letters.
            BinaryOperator::Add | BinaryOperator::Order => is_sequence(left) && is_sequence(right),
            BinaryOperator::Multiply => {
                (is_sequence(left) && is_number(right)) || (is_number(left) && is_sequence(right))
            }
            BinaryOperator::Remainder => left.is(Sort::Text),
            _ => false,
        };
        let is_text = left.is(Sort::Text) || (is_number(left) && right.is(Sort::Text));
        match (is_allowed, is_text) {
            (true, true) => Some(Type::any_of(Sort::Text)),
            (true, false) => Some(Type::Unknown),
            (false, _) => None,
        }
    }

    /// The type that an operator gives for two numbers, which is the wider one.
    fn mixed(&self, left: &Type, right: &Type) -> Type {
        let ranked = |side: &Type| match side {
            Type::Builtin { name, .. } => self.rules.mixed_numbers.split(' ').position(|own| own == *name),
            _ => None,
        };
        let is_fraction = left.is(Sort::Fraction) || right.is(Sort::Fraction);
        match (left, right, ranked(left), ranked(right)) {
            (_, _, Some(left_rank), Some(right_rank)) => (if left_rank >= right_rank { left } else { right }).clone(),
            (typed, Type::Literal(Sort::Integer, _), Some(_), _)
            | (Type::Literal(Sort::Integer, _), typed, _, Some(_)) => typed.clone(),
            _ if is_fraction => Type::builtin(Sort::Fraction, "", Vec::new()),
            _ => Type::any_number(),
        }
    }
}

/// Whether a type has no operators but the language's own.
fn is_plain(of: &Type) -> bool {
    of.is_scalar() || of.is(Sort::Future) || of.is(Sort::Wrapper) || matches!(of, Type::Void | Type::Null)
}
