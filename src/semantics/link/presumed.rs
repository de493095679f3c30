//! Finds the members of a value whose type is only presumed from its name, as a `story` is presumed to be a `Story`.
//!
//! Invariant: the member has to confirm the presumption. Any other use stays a candidate, and none is ever missing.

use super::evaluate::Evaluator;
use super::names::SpelledName;
use super::value::{TypeParam, Value};
use crate::base::kinds::Evidence;
use crate::semantics::facts::{Form, NameHash, Space, special};

pub const PRESUMED: NameHash = NameHash::of_const(special::PRESUMED);

impl TypeParam {
    pub fn is_presumed(&self) -> bool {
        self.name == PRESUMED
    }
}

impl Evaluator<'_> {
    pub fn member_of_presumed(&mut self, instance: &Value, name: SpelledName, space: Space) -> Value {
        if self.family.rules.is_common_method(name.text) {
            return Value::Unknown;
        }
        let member = self.member(instance, name, space);
        match member.first_definition() {
            Some(symbol) if self.program.form(symbol) != Form::Static => member.at_most(Evidence::Convention),
            _ => Value::Unknown,
        }
    }
}
