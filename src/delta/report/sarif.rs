//! Writes the findings of a delta as SARIF 2.1.0, for code scanning.
//!
//! Invariant: every result has a line, which code scanning requires. A symbol that is gone is put on the first.

use serde_json::{Value, json};

use super::findings::{self, Finding, Rule};
use crate::delta::Pack;

pub fn render(pack: &Pack) -> Value {
    let rules = [Rule::BrokenReference, Rule::BreakingChange]
        .map(|rule| json!({"id": rule_id(rule), "shortDescription": {"text": description(rule)}}));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "sdl", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "results": findings::all(pack).iter().map(result).collect::<Value>(),
            "properties": {"risk": pack.risk},
        }],
    })
}

fn rule_id(rule: Rule) -> &'static str {
    match rule {
        Rule::BrokenReference => "broken-reference",
        Rule::BreakingChange => "breaking-change",
    }
}

fn description(rule: Rule) -> &'static str {
    match rule {
        Rule::BrokenReference => "A use of a symbol that is gone, or whose parameters no longer take the call",
        Rule::BreakingChange => "A change that can stop outside users of a public symbol from working",
    }
}

fn result(finding: &Finding) -> Value {
    json!({
        "ruleId": rule_id(finding.rule),
        "level": finding.rule.level(),
        "message": {"text": escape_message(&finding.message)},
        "locations": [{
            "physicalLocation": {
                "artifactLocation": {"uri": uri(finding.file), "uriBaseId": "%SRCROOT%"},
                "region": {"startLine": finding.line.unwrap_or(1)},
            },
            "logicalLocations": [{"fullyQualifiedName": finding.symbol}],
        }],
    })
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
