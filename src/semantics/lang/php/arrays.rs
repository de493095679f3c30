//! Works out what an array holds where no comment says so, from what is put in it and from PHP's array functions.
//!
//! Invariant: an entry under a fixed key, such as `$options['cache']`, says nothing of the other entries.

use super::Reader;
use super::properties::{is_of_this, is_property_access, property_name};
use crate::semantics::extract::Node;
use crate::semantics::facts::{ExprId, Space};
use crate::semantics::frameworks::is_among;

/// The functions and classes of PHP whose result has the elements of their first argument.
const KEEP_ELEMENTS: &str = "ArrayIterator array_diff array_diff_key array_filter array_intersect_key array_merge \
    array_reverse array_slice array_unique array_values iterator_to_array";
/// The functions of PHP that give one element of their first argument.
const PICK_ELEMENT: &str = "array_find array_first array_last array_pop array_shift current end next prev reset";

fn has_fixed_key(subscript: Node) -> bool {
    let key = subscript.children().nth(1).map_or("", Node::kind);
    matches!(key, "string" | "encapsed_string" | "integer" | "name" | "class_constant_access_expression")
}

impl Reader<'_> {
    /// Reads the left side of `$lines[] = …` or `$this->lines[$id] = …`, which puts `value` in the array.
    pub fn assign_element(&mut self, subscript: Node, value: ExprId) {
        self.change(subscript);
        let Some(array) = subscript.first() else { return };
        if has_fixed_key(subscript) {
            return;
        }
        let filled = self.array_of(value);
        if array.kind() == "variable_name" {
            let earlier = self.out.lookup(array.text(), Space::VALUE);
            let value = self.out.first(&[earlier, filled]);
            self.out.bind(array.text(), Space::VALUE, value);
        } else if is_property_access(array)
            && is_of_this(array)
            && let Some(name) = property_name(array)
            && let Some(field) = self.out.field_of(self.class.id, name.text())
        {
            self.out.assign_field(field, filled);
        }
    }

    /// The result of a `call` that names one of PHP's array functions, and passes `array` first.
    pub fn result_from_array(&mut self, call: Node, called: &str, array: ExprId) -> Option<ExprId> {
        if !matches!(call.kind(), "function_call_expression" | "object_creation_expression") {
            None
        } else if is_among(KEEP_ELEMENTS, called) {
            Some(array)
        } else if is_among(PICK_ELEMENT, called) {
            Some(self.element_of(array))
        } else {
            None
        }
    }
}
