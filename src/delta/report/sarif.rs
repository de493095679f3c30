//! Writes the findings of a delta as SARIF 2.1.0, for code scanning.
//!
//! A result's `ruleId` is its class, such as `breaking-change`. The finer rule, such as `parameter-added`, is its taxon.
//!
//! Invariant: every result has a line, which code scanning requires. A symbol that is gone is put on the first.

use serde_json::{Value, json};
use strum::{EnumMessage, VariantArray};

use super::findings::{self, Class, Finding};
use crate::base::rules::{ApiRule, UseRule};
use crate::delta::Pack;

const TAXONOMY: &str = "sdl rules";

struct SarifRule {
    id: &'static str,
    level: &'static str,
    description: &'static str,
}

const BROKEN_REFERENCE: SarifRule = SarifRule {
    id: "broken-reference",
    level: "error",
    description: "A use in this repository that the change has broken",
};
const BREAKING_CHANGE: SarifRule = SarifRule {
    id: "breaking-change",
    level: "warning",
    description: "A change that can stop outside users of a public symbol from working",
};
const POSSIBLE_BREAK: SarifRule = SarifRule {
    id: "possible-break",
    level: "note",
    description: "A use in this repository that the change may have broken",
};

pub fn render(pack: &Pack) -> Value {
    let rules = [BROKEN_REFERENCE, BREAKING_CHANGE, POSSIBLE_BREAK].map(|rule| descriptor(rule.id, rule.description));
    let taxa: Vec<Value> = UseRule::VARIANTS.iter().map(taxon).chain(ApiRule::VARIANTS.iter().map(taxon)).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "sdl", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "taxonomies": [{"name": TAXONOMY, "taxa": taxa}],
            "results": findings::all(pack).iter().map(result).collect::<Value>(),
            "properties": {"risk": pack.risk, "policyChanges": pack.policy_changes},
        }],
    })
}

fn descriptor(id: &str, description: &str) -> Value {
    json!({"id": id, "shortDescription": {"text": description}})
}

fn taxon(rule: &(impl EnumMessage + ToString)) -> Value {
    descriptor(&rule.to_string(), rule.get_documentation().unwrap_or_default())
}

fn result(finding: &Finding) -> Value {
    let rule = match finding.class {
        Class::BrokenReference => BROKEN_REFERENCE,
        Class::PossibleBreak => POSSIBLE_BREAK,
        Class::Accepted if finding.accepted.is_some_and(|accepted| accepted.is_of_a_use) => BROKEN_REFERENCE,
        Class::BreakingChange | Class::Accepted => BREAKING_CHANGE,
    };
    let mut result = json!({
        "ruleId": rule.id,
        "level": rule.level,
        "message": {"text": escape_message(&finding.full_message())},
        "taxa": [{"id": finding.rule, "toolComponent": {"name": TAXONOMY}}],
        "properties": {"rule": finding.rule},
        "locations": [{
            "physicalLocation": {
                "artifactLocation": {"uri": uri(finding.file), "uriBaseId": "%SRCROOT%"},
                "region": {"startLine": finding.line.unwrap_or(1)},
            },
            "logicalLocations": [{"fullyQualifiedName": finding.symbol}],
        }],
    });
    if let Some(accepted) = finding.accepted {
        // Code scanning does not read suppressions, and a note fails none of its checks.
        result["level"] = "note".into();
        result["suppressions"] =
            json!([{"kind": "external", "status": "accepted", "justification": accepted.justification}]);
    }
    result
}

/// In a message, square brackets make a link and braces a placeholder.
fn escape_message(text: &str) -> String {
    text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")
}

fn uri(path: &str) -> String {
    let mut uri = String::new();
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            uri.push(char::from(byte));
        } else {
            uri += &format!("%{byte:02X}");
        }
    }
    uri
}
