//! SARIF 2.1.0, for code scanning.

use serde_json::{Value, json};

use super::{Finding, findings};
use crate::delta::Pack;

const RULES: [(&str, &str); 2] = [
    ("broken-reference", "A use of a symbol that is gone, or whose parameters no longer take the call"),
    ("breaking-change", "A change that can stop outside users of a public symbol from working"),
];

fn uri(path: &str) -> String {
    let encode = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    path.bytes().map(encode).collect()
}

fn result(finding: &Finding) -> Value {
    json!({
        "ruleId": finding.rule,
        "level": if finding.is_error { "error" } else { "warning" },
        // In a message, square brackets make a link and braces a placeholder.
        "message": {"text": finding.message.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")},
        "locations": [{
            "physicalLocation": {
                "artifactLocation": {"uri": uri(finding.file), "uriBaseId": "%SRCROOT%"},
                "region": {"startLine": finding.line.unwrap_or(1)},
            },
            "logicalLocations": [{"fullyQualifiedName": finding.symbol}],
        }],
    })
}

pub fn render(pack: &Pack) -> Value {
    let rules = RULES.map(|(id, text)| json!({"id": id, "shortDescription": {"text": text}}));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "sdl", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "results": findings(pack).iter().map(result).collect::<Value>(),
            "properties": {"risk": pack.risk},
        }],
    })
}
