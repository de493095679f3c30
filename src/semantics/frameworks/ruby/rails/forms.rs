//! Reads the builders that views use: that of a form, whose fields name attributes, and Jbuilder's `json`.
//!
//! Invariant: a field's name is looked up in the model of its form, so it has an edge only if that model is known.

use super::{model_of, refer_assigned};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{ExprId, UNKNOWN};
use crate::semantics::frameworks::is_among;
use crate::semantics::frameworks::reading::ReadCall;
use crate::semantics::frameworks::ruby::Reader;
use crate::semantics::frameworks::ruby::syntax::{READER, arguments_of, items, key_of, literal};

/// The methods of a form that take an attribute, beside those whose names end in `_field` or `_select`.
const INPUTS: &str = "text_area textarea rich_text_area check_box checkbox radio_button input";

/// Reads a call that passes a builder or a record to its block, and returns whether it has.
pub fn read_block(reader: &mut dyn Reader, call: Node, method: &str) -> bool {
    let is_form = matches!(method, "form_with" | "form_for" | "simple_form_for") || method.ends_with("_form_with");
    let Some(block) = call.field("block") else { return false };
    if !is_form && call.text_of("receiver") != "json" {
        return false;
    }
    let mut subject = UNKNOWN;
    for (position, argument) in arguments_of(call).into_iter().enumerate() {
        match argument.field("value") {
            Some(model) if key_of(argument) == Some("model") => subject = last_value(reader, model),
            None if position == 0 => subject = last_value(reader, argument),
            _ => _ = reader.value(argument),
        }
    }
    let out = reader.out();
    let record = model_of(out, subject);
    let passed = if is_form { out.library("RailsForm", vec![record]) } else { record };
    if is_form {
        // An application may have a helper of this name.
        let helper = out.lookup(method, READER);
        out.refer(EdgeKind::Call, helper, call);
    }
    reader.read_block(block, passed);
    true
}

/// The form of `[@story, @comment]` is about the comment.
fn last_value(reader: &mut dyn Reader, records: Node) -> ExprId {
    let mut last = UNKNOWN;
    for record in items(records) {
        last = reader.value(record);
    }
    last
}

/// Reads `form.text_field :title` and `json.extract! story, :title`.
pub fn refer_attributes(out: &mut Collector, call: &ReadCall) {
    let Some(&first) = call.arguments.first() else { return };
    if call.node.text_of("receiver") == "json" {
        for &argument in call.arguments[1..].iter().filter(|argument| argument.kind() == "simple_symbol") {
            let attribute = out.member(call.values[0], &argument.text()[1..], READER);
            out.refer(EdgeKind::Call, attribute, argument);
        }
        return;
    }
    let is_input = call.name.ends_with("_field") || call.name.ends_with("_select") || is_among(INPUTS, call.name);
    if is_input && let Some(name) = literal(first) {
        let model = model_of(out, call.receiver);
        refer_assigned(out, model, name, first);
    }
}
