//! What a running server tells a client without being asked.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn request(sandbox: &Sandbox, method: &str, params: Value) -> Value {
    request_with(sandbox, &[], method, params)
}

fn request_with(sandbox: &Sandbox, flags: &[&str], method: &str, params: Value) -> Value {
    let mut command = sandbox.command(env!("CARGO_BIN_EXE_sdl"));
    let mut server = command.arg("serve").args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let hello =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    for message in [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": method, "params": params}),
    ] {
        writeln!(server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }
    let replies = serde_json::Deserializer::from_reader(server.stdout.take().unwrap());
    let mut reply: Value = replies.into_iter().nth(1).unwrap().unwrap();
    server.wait().unwrap();
    reply["result"].take()
}

#[test]
fn the_gateways_name_every_action_in_few_tokens() {
    let sandbox = Sandbox::repository(&[("a.py", "")]);
    sandbox.sdl("build");
    assert!(!request(&sandbox, "tools/list", json!({})).to_string().contains("sdd_"));
    sandbox.write("needs.md", "# REQ-01 Pay");
    sandbox.sdl("build");
    let read_only = |listing: &Value| -> Vec<bool> {
        listing["tools"].as_array().unwrap().iter().map(|tool| tool["annotations"]["readOnlyHint"] == true).collect()
    };
    assert_eq!(read_only(&request(&sandbox, "tools/list", json!({}))), [true; 4]);
    let listing = request_with(&sandbox, &["--write-memories"], "tools/list", json!({}));
    assert_eq!(read_only(&listing), [true, true, true, false]);
    let listing = listing.to_string();
    assert!(listing.contains("memory.store(type, title, content)"));
    let tokens = tiktoken_rs::o200k_base().unwrap().encode_ordinary(&listing).len();
    assert!(tokens < 1150, "{tokens}");
    assert!(listing.contains("code.needWindow(symbolId, reason, expectedLines, identifiersToFind)"));
    assert!(listing.contains("sdd_impact(artifact_id, direction)"));
    assert!(listing.contains("search_code(pattern, regex, ") && listing.contains(r#""limit":{"type":"integer"}"#));
    assert!(listing.contains(r#""mode":{"type":"string","enum":["calls","cross_service"]}"#));
    for tool in sandbox.sdl("call").lines().filter_map(|line| line.strip_prefix("sdl_")) {
        assert!(listing.contains(&format!("\"{}\"", tool.replace('_', "."))), "{tool}");
    }
}

#[test]
fn a_reply_says_when_the_checkout_is_ahead() {
    let sandbox = Sandbox::repository(&[("a.py", "")]);
    sandbox.sdl("build");
    let warns =
        || request(&sandbox, "tools/call", json!({"name": "repo.status"})).to_string().contains("The checkout is at");
    assert!(!warns());
    sandbox.commit(&[("b.py", "")]);
    assert!(warns());
}

#[test]
fn a_reply_says_when_its_file_was_edited() {
    let sandbox = Sandbox::repository(&[("a.py", "def f(): pass\n"), ("b.py", "")]);
    sandbox.sdl("build");
    let call = json!({"name": "symbol.getCard", "arguments": {"symbolId": "f"}});
    let warns = || request(&sandbox, "tools/call", call.clone()).to_string().contains("a.py has changed");
    sandbox.write("a.py", "def f(): pass\r\n");
    assert!(!warns());
    sandbox.write("a.py", "def f(x): pass\n");
    assert!(warns());
    sandbox.sdl("build");
    assert!(!warns());
}
