//! Works out the results of the operators of a language with pointers, such as `*item`, `list[0]` and `size + 1`.
//!
//! Invariant: a pointer is an instance of the library's `raw_pointer`, whose type argument is what it points to. So it
//! flows through templates like any other type, and a constant pointer does not make its target constant.

use std::slice;

use super::arguments::Arguments;
use super::costs::number_rank;
use super::evaluate::Evaluator;
use super::program::FileId;
use super::value::{Binding, FOREIGN, SELF, Value, bound_value};
use crate::semantics::facts::{ExprId, NameHash, Operator, Space, special};

pub(super) const POINTER: NameHash = NameHash::of_const("raw_pointer");
const ARROW: NameHash = NameHash::of_const(special::ARROW);
const DEREF: NameHash = NameHash::of_const(special::DEREF);
const ITEM: NameHash = NameHash::of_const(special::ITEM);
const BEGIN: NameHash = NameHash::of_const("begin");
const INT: NameHash = NameHash::of_const("int");
const LONG: NameHash = NameHash::of_const("long");

/// How many `operator->` in a row are followed.
const MAX_ARROWS: usize = 4;

/// Whether a member was reached through a constant object.
pub(super) fn has_const_receiver(bindings: &[Binding]) -> bool {
    bound_value(bindings, SELF).is_some_and(Value::is_const)
}

impl<'p> Evaluator<'p> {
    pub fn operation(&mut self, file: FileId, operator: Operator, left: ExprId, right: &'p ExprId) -> Value {
        let operand = self.value(file, left);
        let no_arguments = Arguments { file, exprs: &[], open_ended: false };
        match operator {
            Operator::Temporary | Operator::Defaulted => operand,
            Operator::Bare => self.bare_name(file, left, operand),
            Operator::Const => operand.with_const(true),
            Operator::Copy => operand.with_const(false),
            Operator::Address => self.pointer_to(operand),
            Operator::Deref => self.target_of(&operand, DEREF, no_arguments),
            Operator::Item => {
                self.target_of(&operand, ITEM, Arguments { exprs: slice::from_ref(right), ..no_arguments })
            }
            Operator::Arrow => self.behind_arrows(operand, no_arguments),
            Operator::Element => match self.pointee(&operand) {
                Some(element) => element,
                None => {
                    let iterator = self.target_of(&operand, BEGIN, no_arguments);
                    self.target_of(&iterator, DEREF, no_arguments)
                }
            },
            Operator::Arithmetic => {
                let other = self.value(file, *right);
                self.arithmetic(operand, other)
            }
        }
    }

    /// What a value points to, if it is a pointer.
    pub fn pointee(&self, value: &Value) -> Option<Value> {
        let Value::Object(object) = value else { return None };
        if !self.program.is_library(object.class.file) || self.program.name(object.class) != POINTER {
            return None;
        }
        Some(object.args.first().cloned().unwrap_or(Value::Unknown))
    }

    /// A pointer has no members, so one that is asked of it is its target's.
    pub fn behind_pointers(&self, mut value: Value) -> Value {
        while let Some(target) = self.pointee(&value) {
            value = target;
        }
        value
    }

    fn pointer_to(&mut self, target: Value) -> Value {
        // The address of a function serves as the function.
        if matches!(target, Value::Named(..)) {
            return target;
        }
        match self.library_name(POINTER, Space::TYPE).first_definition() {
            Some(pointer) => Value::object(pointer, vec![target]),
            None => Value::Unknown,
        }
    }

    /// What a pointer points to, or else the result of the operator that stands in for that.
    fn target_of(&mut self, operand: &Value, operator: NameHash, args: Arguments<'p>) -> Value {
        if let Some(target) = self.pointee(operand) {
            return target;
        }
        match operand {
            Value::Object(_) => match self.instance_member(operand, operator, Space::CALL) {
                Some(method) => self.result_of(&method, args),
                // The C reader does not tell a pointer from its target.
                None if self.is_plain_record(operand) => operand.clone(),
                None => Value::Unknown,
            },
            Value::Named(..) | Value::Function(_) => operand.clone(),
            _ if self.may_hold_ours(operand) => Value::Unknown,
            _ => FOREIGN,
        }
    }

    fn is_plain_record(&mut self, value: &Value) -> bool {
        value.class().is_some_and(|class| !self.program.is_library(class.file) && self.lineage(class).len() == 1)
    }

    fn behind_arrows(&mut self, mut value: Value, no_arguments: Arguments<'p>) -> Value {
        for _ in 0..MAX_ARROWS {
            if let Some(target) = self.pointee(&value) {
                return target;
            }
            let Some(method) = self.instance_member(&value, ARROW, Space::CALL) else { break };
            value = self.result_of(&method, no_arguments);
        }
        value
    }

    /// Numbers give the wider type. An object or a pointer is taken to give its own, as `text + "!"` does.
    fn arithmetic(&mut self, left: Value, right: Value) -> Value {
        if self.pointee(&left).is_some() && self.pointee(&right).is_some() {
            return self.builtin(LONG);
        }
        let left = self.enum_as_int(left);
        let right = self.enum_as_int(right);
        match (number_rank(&left), number_rank(&right)) {
            (Some(left_rank), Some(right_rank)) => {
                let int = self.builtin(INT);
                if Some(left_rank.max(right_rank)) <= number_rank(&int) {
                    int
                } else if left_rank >= right_rank {
                    left
                } else {
                    right
                }
            }
            (Some(_), None) => right.with_const(false),
            _ if self.pointee(&left).is_some() && right.class().is_some() => right.with_const(false),
            _ => left.with_const(false),
        }
    }

    fn enum_as_int(&mut self, value: Value) -> Value {
        if self.is_enum(&value) { self.builtin(INT) } else { value }
    }

    fn builtin(&mut self, name: NameHash) -> Value {
        let builtin = self.library_name(name, Space::TYPE);
        self.instance_of(builtin)
    }
}
