//! Arguments as real clients send them: of the wrong type, empty, under another name, or unknown.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, column};
use crate::server::Server;

fn tolls() -> Sandbox {
    let sandbox = Sandbox::folder(&[
        ("rates.py", "def toll():\n    return 404\n\ndef toll_of_truck():\n    return 2 * toll()\n"),
        ("gate/bar.py", "from rates import toll\n\ndef toll_gate():\n    return [toll()]\n"),
    ]);
    sandbox.sdl("build");
    sandbox
}

/// Each case is a tool, its arguments as a client sends them, and as its schema has them.
#[track_caller]
fn assert_same_replies(cases: Value) {
    let sandbox = tolls();
    for case in cases.as_array().unwrap() {
        let tool = case[0].as_str().unwrap();
        assert_eq!(sandbox.call(tool, case[1].clone()), sandbox.call(tool, case[2].clone()), "{case}");
    }
}

#[test]
fn a_value_may_come_as_another_type() {
    assert_same_replies(json!([
        ["symbol.search", {"query": "toll", "limit": " 1"}, {"query": "toll", "limit": 1}],
        ["symbol.search", {"query": "toll", "limit": 2.0, "kinds": "Function"}, {"query": "toll", "limit": 2}],
        ["search_code", {"pattern": "t.ll", "regex": "True"}, {"pattern": "t.ll", "regex": true}],
        ["search_code", {"pattern": 404}, {"pattern": "404"}],
        ["symbol.getCards", {"symbolIds": "[\"toll\", \"toll_gate\"]"}, {"symbolIds": ["toll", "toll_gate"]}],
        ["symbol.getCards", {"symbolIds": "toll, toll_gate"}, {"symbolIds": ["toll", "toll_gate"]}],
        ["symbol.getCards", {"symbolRefs": ["{\"name\": \"toll\"}"]}, {"symbolIds": ["toll"]}],
        ["slice.build", {"taskText": "toll", "budget": "{\"max_cards\": \"1\"}"}, {"taskText": "toll", "budget": {"maxCards": 1}}],
        ["context", {"taskText": "toll", "budget": "200"}, {"taskText": "toll", "budget": {"maxTokens": 200}}],
        ["trace_call_path", {"functionName": "toll", "direction": "callers"}, {"functionName": "toll", "direction": "inbound"}],
    ]));
    assert_eq!(tolls().call("search_code", json!({"pattern": "[toll()]"}))["total"], 1);
}

#[test]
fn an_argument_may_come_under_another_name() {
    assert_same_replies(json!([
        ["symbol.search", {"name": "toll", "max_results": 1}, {"query": "toll", "limit": 1}],
        ["symbol.search", {"args": {"Query": "toll", "file_path": "gate"}}, {"query": "toll", "path": "gate"}],
        ["search_code", {"query": "toll", "glob": "gate/*"}, {"pattern": "toll", "filePattern": "gate/*"}],
        ["slice.build", {"task": "toll", "maxCards": 1}, {"taskText": "toll", "budget": {"maxCards": 1}}],
        ["trace_call_path", {"symbol": "toll", "functionName": "", "maxDepth": 1}, {"functionName": "toll", "depth": 1}],
        ["symbol.getCard", {"symbolId": "toll", "symbolIds": [], "symbolRef": {"name": ""}, "cursor": null}, {"symbolId": "toll"}],
    ]));
}

#[test]
fn a_text_search_takes_the_arguments_of_other_search_tools() {
    assert_same_replies(json!([
        ["search_code", {"pattern": "toll", "output_mode": "files_with_matches"}, {"pattern": "toll", "mode": "files"}],
        ["search_code", {"pattern": "toll", "mode": "full"}, {"pattern": "toll"}],
        ["search_code", {"pattern": "TOLL", "caseSensitive": "false"}, {"pattern": "TOLL", "ignoreCase": true}],
        ["search_code", {"pattern": "toll", "filePattern": ["*.py", "!gate"]}, {"pattern": "toll", "filePattern": "rates.py"}],
        ["search_code", {"pattern": "toll", "paths": ["gate", "docs"]}, {"pattern": "toll", "filePattern": "gate"}],
    ]));
}

#[test]
fn a_limit_of_zero_among_other_fillers_is_one_too() {
    assert_same_replies(json!([
        ["symbol.search", {"query": "toll", "limit": 0, "path": ""}, {"query": "toll"}],
        ["trace_call_path", {"functionName": "toll", "depth": "0", "to": ""}, {"functionName": "toll"}],
        ["slice.build", {"taskText": "toll", "stackTrace": "", "budget": {"maxCards": 0}}, {"taskText": "toll"}],
    ]));
}

#[test]
fn an_absolute_path_in_the_checkout_means_just_what_is_there() {
    let sandbox =
        Sandbox::folder(&[("urls.py", "def top():\n    pass\n"), ("gate/bar.py", "def top_bar():\n    pass\n")]);
    // As in many projects, a folder has the name of the checkout itself.
    let root = sandbox.path("").canonicalize().unwrap();
    let twin = format!("{}/urls.py", root.file_name().unwrap().to_str().unwrap());
    sandbox.write(&twin, "def top_twin():\n    pass\n");
    sandbox.sdl("build");
    let at = |relative: &str| root.join(relative).display().to_string();

    assert_eq!(sandbox.call("code.read", json!({"file": at("urls.py")}))["file"], "urls.py");
    assert_eq!(sandbox.call("code.read", json!({"symbolId": at("urls.py:1")}))["symbolId"], "urls.py:top");
    assert_eq!(sandbox.call("code.read", json!({"file": at(&twin)}))["file"], twin);
    sandbox.refuses(&format!("read {}", at("node_modules/other/urls.py")), &["no file"]);

    let found = sandbox.call("search_code", json!({"pattern": "top", "path": at("urls.py")}));
    assert_eq!(column(&found["results"], "file"), ["urls.py"]);
    let found = sandbox.call("symbol.search", json!({"query": "top", "path": at("gate")}));
    assert_eq!(column(&found["results"], "symbolId"), ["gate/bar.py:top_bar"]);
    for tool in ["repo.overview", "get_architecture", "find_dead_code"] {
        for folder in ["", "gate"] {
            let expected = sandbox.call_text(tool, json!({"path": folder}));
            assert_eq!(sandbox.call_text(tool, json!({"path": at(folder)})), expected, "{tool} {folder}");
        }
    }
}

#[test]
fn the_steps_of_a_workflow_are_read_as_freely() {
    let plain = json!({"steps": [{"fn": "symbol.search", "args": {"query": "toll", "limit": 1}}]});
    let sandbox = tolls();
    for steps in [
        json!(r#"[{"fn": "symbol.search", "args": "{\"query\": \"toll\", \"limit\": \"1\"}"}]"#),
        json!([{"action": "symbol.search", "query": "toll", "limit": "1", "path": ""}]),
        json!([{"name": "sdl_query", "arguments": {"action": "symbol.search", "query": "toll", "limit": 1}}]),
    ] {
        assert_eq!(
            sandbox.call_text("workflow", json!({"steps": steps})),
            sandbox.call_text("workflow", plain.clone())
        );
    }
}

#[test]
fn a_strict_client_fills_in_every_argument_of_a_gateway() {
    let sandbox = tolls();
    let mut server = Server::start(&sandbox, "--ladder off --write-memories");
    let listing = server.ask("tools/list", json!({}));
    let calls = [
        json!({"action": "symbol.search", "query": "toll"}),
        json!({"action": "code.read", "file": "rates.py"}),
        json!({"action": "get_architecture"}),
        json!({"action": "context", "taskText": "toll"}),
    ];
    for (gateway, call) in listing["tools"].as_array().unwrap().iter().zip(calls) {
        let fillers = json!({"string": "", "integer": 0, "boolean": false, "array": [], "object": {}});
        let mut filled = call.clone();
        for (name, schema) in gateway["inputSchema"]["properties"].as_object().unwrap() {
            if call.get(name).is_none() {
                filled[name] = schema["enum"].get(0).unwrap_or(&fillers[schema["type"].as_str().unwrap()]).clone();
            }
        }
        let name = gateway["name"].as_str().unwrap();
        assert_eq!(server.call(name, filled).unwrap(), server.call(name, call).unwrap());
    }
}

#[test]
fn an_unknown_argument_is_named_in_the_reply() {
    let sandbox = tolls();
    let asked = json!({"query": "toll", "wait_for_previous": false, "includeTests": false});
    let reply = sandbox.call("symbol.search", asked.clone());
    assert_eq!(
        (&reply["total"], &reply["ignoredArguments"]),
        (&json!(3), &json!(["wait_for_previous", "includeTests"]))
    );
    assert!(sandbox.call_text("symbol.search", asked).contains("ignored `wait_for_previous`, `includeTests`"));

    let two_for_one = sandbox.call("symbol.getCallers", json!({"file": "gate/bar.py", "symbolId": "toll"}));
    assert_eq!(two_for_one["ignoredArguments"], json!(["file"]));
    let in_a_step = json!({"steps": [{"fn": "repo.status", "args": {"colour": 1}}]});
    assert!(sandbox.call_text("workflow", in_a_step).contains("ignored `colour`"));
    sandbox.refuses(r#"call symbol.search {"needle":"toll"}"#, &["`query`", "ignored `needle`"]);
}

#[test]
fn a_misspelt_filter_is_used_or_refused() {
    let sandbox = tolls();
    let reply = sandbox.call("symbol.search", json!({"query": "toll", "paht": "gate"}));
    assert_eq!(column(&reply["results"], "symbolId"), ["gate/bar.py:toll_gate"]);
    assert_eq!(reply["correctedArguments"], json!({"paht": "path"}));
    sandbox.refuses(r#"call find_duplicates {"excludeTests":true}"#, &["`excludeTests`", "mean `includeTests`"]);
    sandbox.refuses(r#"call symbol.search {"query":"toll","limit":"many"}"#, &["limit", "many"]);
    let note = r#"{"type":"decision","title":"Cents","content":"Always.","about":"toll"}"#;
    sandbox.refuses(&format!("call --write-memories memory.store {note}"), &["no argument `about`"]);
}
