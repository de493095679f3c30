//! Reads callbacks, filters and validations, whose symbols name methods and whose blocks run on an instance.
//!
//! Invariant: a symbol is read after the reference that it stands for, so that it is no mere mention if that is found.

use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{Expr, Space};
use crate::semantics::frameworks::is_among;
use crate::semantics::frameworks::ruby::inflection::camel_case;
use crate::semantics::frameworks::ruby::syntax::{constant, items, key_of, word};
use crate::semantics::frameworks::ruby::{Reader, Side};

const TAKES_METHODS: &str = "validate helper_method rescue_from layout encrypts normalizes serialize attr_readonly \
                             accepts_nested_attributes_for has_secure_token rate_limit retry_on discard_on";
/// The options whose values name methods or actions.
const NAMES_METHODS: &str = "if unless only except with scope reject_if";
/// The keys of `validates` that lead to no validator of the application.
const BUILT_IN: &str = "absence acceptance allow_blank allow_nil comparison confirmation exclusion format if inclusion \
                        length message numericality on presence strict uniqueness unless";

pub fn read(reader: &mut dyn Reader, call: Node, name: &str, arguments: &[Node]) -> bool {
    let plain = name.trim_start_matches("skip_").trim_start_matches("prepend_").trim_start_matches("append_");
    let is_callback = ["before_", "after_", "around_", "validates"].iter().any(|prefix| plain.starts_with(prefix));
    if !is_callback && !is_among(TAKES_METHODS, name) {
        return false;
    }
    for &argument in arguments {
        match (key_of(argument), argument.field("value")) {
            (Some(key), Some(value)) if is_among(NAMES_METHODS, key) => methods(reader, value),
            (Some(key), Some(value)) => {
                if name == "validates" && !is_among(BUILT_IN, key) {
                    refer_validator(reader, key, argument);
                }
                nested_options(reader, value);
            }
            _ => methods(reader, argument),
        }
    }
    if let Some(block) = call.field("block") {
        reader.read_on(Side::Instance, block);
    }
    true
}

/// Reads the value of an option, as that of `uniqueness: { scope: :user_id }`.
fn nested_options(reader: &mut dyn Reader, value: Node) {
    if value.kind() != "hash" {
        reader.read_on(Side::Instance, value);
        return;
    }
    for pair in value.children() {
        match (key_of(pair), pair.field("value")) {
            (Some(key), Some(inner)) if is_among(NAMES_METHODS, key) => methods(reader, inner),
            _ => _ = reader.read_on(Side::Instance, pair),
        }
    }
}

/// Reads a symbol that names a method, a lambda, or a list of those.
fn methods(reader: &mut dyn Reader, written: Node) {
    for item in items(written) {
        if item.kind().ends_with("_symbol")
            && let Some(name) = word(item)
        {
            let this = reader.own_instance();
            let method = reader.out().member(this, name, Space::CALL);
            reader.out().refer(EdgeKind::Reference, method, item);
        }
        reader.read_on(Side::Instance, item);
    }
}

/// `validates :home, postal_code: true` runs `PostalCodeValidator`.
fn refer_validator(reader: &mut dyn Reader, key: &str, at: Node) {
    let out = reader.out();
    let class = constant(out, &format!("{}Validator", camel_case(key)));
    out.refer(EdgeKind::Reference, class, at);
    let method = out.member(class, "validate_each", Space::CALL);
    let defined = out.add(Expr::FirstFunction([method].into()));
    out.refer(EdgeKind::Reference, defined, at);
}
