//! Learns from an endpoint's refusals which optional fields its model takes.
//!
//! Invariant: a request always limits its output, under one name or the other, since the budget counts on that.

use serde_json::Value;

/// What a complaint says of a field that the model does not take, as opposed to one whose value is too large.
const WORDS_OF_REFUSAL: [&str; 9] =
    ["support", "deprecated", "unknown", "unrecognized", "unexpected", "permitted", "allowed", "accept", "takes no"];

/// The forms of a request. A run starts with the first, which most servers know, and only ever moves to a later one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Dialect {
    Usual,
    WithoutTemperature,
    /// OpenAI's reasoning models also have another name for the limit.
    OfReasoningModel,
}

impl Dialect {
    pub fn add_fields(self, request: &mut Value, max_tokens: u64) {
        let limit = if self == Self::OfReasoningModel { "max_completion_tokens" } else { "max_tokens" };
        request[limit] = max_tokens.into();
        if self == Self::Usual {
            request["temperature"] = 0.into();
        }
    }

    /// The form to try next, if `complaint` is about a field that this one sends.
    pub fn after(self, complaint: &str) -> Option<Self> {
        let complaint = complaint.to_lowercase();
        let is_refusal = WORDS_OF_REFUSAL.iter().any(|word| complaint.contains(word));
        let wants_other_limit =
            complaint.contains("max_completion_tokens") || (is_refusal && complaint.contains("max_tokens"));
        if wants_other_limit && self != Self::OfReasoningModel {
            return Some(Self::OfReasoningModel);
        }
        // Not every server names the field that it refuses.
        let may_mean_temperature = is_refusal || complaint.contains("temperature");
        if may_mean_temperature && self == Self::Usual {
            return Some(Self::WithoutTemperature);
        }
        None
    }
}

#[test]
fn only_a_refused_field_changes_the_dialect() {
    use Dialect::*;
    assert_eq!(Usual.after("Temperature must be 1"), Some(WithoutTemperature));
    assert_eq!(Usual.after("sampling settings are not supported"), Some(WithoutTemperature));
    assert_eq!(WithoutTemperature.after("unknown field `max_tokens`"), Some(OfReasoningModel));
    assert_eq!(Usual.after("the prompt and max_tokens exceed the context"), None);
    assert_eq!(OfReasoningModel.after("no temperature, no max_completion_tokens"), None);
}
