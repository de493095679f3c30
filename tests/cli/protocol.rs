//! What a server on standard input does with broken requests, and with calls that are too many, late or cancelled.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;
use crate::server::Server;

const HELLO: &str = r#"{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}"#;

fn built() -> Sandbox {
    let sandbox = Sandbox::folder(&[("a.py", "def f(): pass\n")]);
    sandbox.sdl("build");
    sandbox
}

/// The replies to `lines`, from a server whose input is closed after them.
fn replies_to(sandbox: &Sandbox, lines: &[&[u8]]) -> Vec<Value> {
    let mut command = sandbox.command(env!("CARGO_BIN_EXE_sdl"));
    let mut server = command.arg("serve").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    server.stdin.take().unwrap().write_all(&lines.join(&b'\n')).unwrap();
    let output = server.wait_with_output().unwrap();
    assert!(output.status.success());
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}

fn call(id: usize, name: &str, arguments: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": name, "arguments": arguments}})
}

/// A workflow that works for many seconds, and only then writes to the audit log.
fn long_call(id: usize) -> Value {
    let list = json!(Vec::from_iter(0..100));
    let query = format!("WITH {list} AS l UNWIND l AS a UNWIND l AS b UNWIND l AS c UNWIND l AS d RETURN count(*)");
    let mut steps = vec![json!({"fn": "query_graph", "args": {"query": query}}); 19];
    steps.push(json!({"fn": "code.read", "args": {"file": "a.py"}}));
    call(id, "workflow", json!({"steps": steps}))
}

fn text_of(reply: &Value) -> &str {
    reply["result"]["content"][0]["text"].as_str().unwrap()
}

#[test]
fn a_broken_request_gets_an_error_before_and_after_the_handshake() {
    let broken: [(&[u8], Value, i32); 10] = [
        (b"hello?", json!(null), -32700),
        (br#"{"jsonrpc":"2.0","id":1,"method":"#, json!(1), -32700),
        (b"{\"method\":\"\xff\",\"jsonrpc\":\"2.0\",\"id\":2}", json!(2), -32700),
        (b"[]", json!(null), -32600),
        (br#"{"id":"three","method":"ping"}"#, json!("three"), -32600),
        (br#"{"jsonrpc":"2.0","id":4}"#, json!(4), -32600),
        (br#"{"jsonrpc":"2.0","id":true,"method":"ping"}"#, json!(null), -32600),
        (br#"{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":7}}"#, json!(5), -32602),
        (br#"{"jsonrpc":"2.0","id":6,"method":"tools/call","params":[]}"#, json!(6), -32602),
        (br#"{"jsonrpc":"2.0","id":7,"method":"initialize","params":{}}"#, json!(7), -32602),
    ];
    let unanswered: [&[u8]; 3] = [
        b" \r",
        br#"{"jsonrpc":"2.0","id":1,"result":{}}"#,
        br#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":3}"#,
    ];
    let round: Vec<&[u8]> = broken.iter().map(|(line, ..)| *line).chain(unanswered).collect();
    let ping: &[u8] = br#"{"jsonrpc":"2.0","id":9,"method":"ping"}"#;
    let replies = replies_to(&built(), &[&round[..], &[HELLO.as_bytes()], &round[..], &[ping]].concat());

    let errors: Vec<Value> = broken.iter().map(|(_, id, code)| json!([id, code])).collect();
    let expected = [&errors[..], &[json!(["hello", null])], &errors[..], &[json!([9, null])]].concat();
    assert_eq!(Vec::from_iter(replies.iter().map(|reply| json!([reply["id"], reply["error"]["code"]]))), expected);
}

#[test]
fn a_line_that_is_too_long_gets_an_error_with_its_id() {
    let long =
        format!(r#"{{"method":"ping","params":{{"id":1,"x":"{}"}},"jsonrpc":"2.0","id":2}}"#, "x".repeat(17 << 20));
    let replies = replies_to(&built(), &[long.as_bytes(), HELLO.as_bytes()]);
    assert_eq!(json!([replies[0]["id"], replies[0]["error"]["code"], replies[1]["id"]]), json!([2, -32600, "hello"]));
}

#[test]
fn half_an_emoji_and_arguments_in_one_string_are_read() {
    let sandbox = Sandbox::folder(&[("a.txt", "\u{fffd} \u{1f600} \\ud83d\n")]);
    sandbox.sdl("build");
    let cut = call(1, "search_code", json!({"pattern": "P"})).to_string().replace('P', r"\ud83d \ud83d\ude00 \\ud83d");
    let in_string = call(1, "search_code", json!(r#"{"pattern": "ud83d"}"#)).to_string();
    for line in [cut, in_string] {
        assert!(text_of(&replies_to(&sandbox, &[HELLO.as_bytes(), line.as_bytes()])[1]).contains("a.txt"));
    }
}

#[test]
fn a_cancelled_call_stops_and_gives_up_its_turn() {
    let sandbox = built();
    let mut server = Server::start(&sandbox, "--max-heavy-calls 1");
    server.send(long_call(10));
    assert!(server.card("f").is_ok());
    server.send(json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 10}}));
    assert!(server.call("query_graph", json!({"query": "RETURN 6 * 7"})).unwrap().contains("42"));
    assert!(!sandbox.path("audit.jsonl").exists());
}

#[test]
fn a_call_stops_at_its_deadline() {
    let sandbox = built();
    let mut server = Server::start(&sandbox, "--call-timeout 0.5");
    server.send(long_call(10));
    assert!(text_of(&server.receive()).contains("stopped at its deadline of 500ms"));
}

#[test]
fn a_full_queue_refuses_heavy_calls_but_no_card() {
    let sandbox = built();
    let mut server = Server::start(&sandbox, "--max-heavy-calls 1 --call-timeout 600");
    for id in 10..=10 + 65 {
        server.send(long_call(id));
    }
    assert!(text_of(&server.receive()).contains("busy: 65 heavy calls"));
    assert!(server.card("f").unwrap().contains("a.py:f"));
}

#[test]
fn closing_the_input_stops_heavy_calls() {
    let sandbox = built();
    let replies = replies_to(&sandbox, &[HELLO.as_bytes(), long_call(1).to_string().as_bytes()]);
    assert!(text_of(&replies[1]).contains("input was closed"));
    assert!(!sandbox.path("audit.jsonl").exists());
}

#[test]
fn a_row_that_is_too_large_to_send_is_refused() {
    let list = json!(Vec::from_iter(0..400));
    let query = format!("WITH {list} AS l UNWIND l AS a UNWIND l AS b RETURN collect(a)");
    let sandbox = built();
    let refusal = Server::start(&sandbox, "").call("query_graph", json!({"query": query})).unwrap_err();
    assert!(refusal.contains("too many values"), "{refusal}");
}

#[test]
fn a_kept_result_goes_with_its_index() {
    let sandbox = built();
    let mut server = Server::start(&sandbox, "");
    let mut dead = || server.call("find_dead_code", json!({})).unwrap();
    assert!(dead().contains("a.py:f"));
    sandbox.write("a.py", "def g(): pass\n");
    sandbox.sdl("build");
    assert!(dead().contains("a.py:g"));
}
