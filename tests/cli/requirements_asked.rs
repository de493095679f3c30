//! Questions about specifications: the tools, `sdl trace` and the delta.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, column};

const REQUIREMENTS: &str = "# REQ-SEC-01 Guests unlock a bike\nPriority: Should\n\n# REQ-FEE-01 Rides are charged\nPriority: Must\n\
    It builds on REQ-SEC-01.\n\n# REQ-FEE-02 Refunds\nUC-09 explains them.\n";
const PLAN: &str = "# UC-01 Unlock\nREQ-SEC-01\n# UC-02 Pay\nREQ-FEE-01\n# WF-01 Ride\nUC-01, then UC-02\n# BDD-01 Right code\nUC-01\n\
    # FASE-7 App\n- [ ] TASK-F7-01 Lock screen, UC-01\n- [ ] TASK-F1-01 Tariffs, UC-02\n";
const LOCK: &str =
    "def digest(code):\n    return hash(code)\n\n# Refs: UC-01\ndef unlock(code):\n    return digest(code)\n";
const APP: &str = "from lock import unlock\n\ndef ride():  # WF-01\n    unlock(1)\n\ndef tap():\n    ride()\n\ndef main():\n    tap()\n";
const TEST: &str = "from lock import unlock\n\ndef test_unlock():\n    # BDD-01\n    unlock(1)\n";

fn commit_as(sandbox: &Sandbox, message: &str, files: &[(&str, &str)]) {
    sandbox.commit(files);
    let amend = ["-c", "user.name=T", "-c", "user.email=t@example.test", "commit", "-q", "--amend", "-m", message];
    assert!(sandbox.command("git").args(amend).status().unwrap().success());
}

fn bikes() -> Sandbox {
    let sandbox = Sandbox::repository(&[("requirements.md", REQUIREMENTS), ("plan.md", PLAN), ("app.py", APP)]);
    commit_as(&sandbox, "Unlock bikes (UC-01)\n\nNot UC-02.", &[("lock.py", LOCK), ("tests/test_lock.py", TEST)]);
    commit_as(&sandbox, "Charge\n\nTask: TASK-F1-01", &[("fees.py", "def fee():\n    return 1\n"), ("NOTES", "")]);
    sandbox.sdl("build");
    sandbox
}

fn about(sandbox: &Sandbox, tool: &str, id: &str) -> Value {
    sandbox.call(tool, json!({"artifact_id": id}))
}

#[test]
fn a_chain_runs_through_use_cases_to_code_tests_and_commits() {
    let sandbox = bikes();
    let whole = about(&sandbox, "sdd_trace", "REQ-SEC-01");
    assert_eq!(whole["status"], "COMPLETE");
    assert_eq!(column(&whole["chain"], "level"), ["REQ", "UC", "WF", "BDD", "TASK", "COMMIT", "CODE", "TEST"]);
    assert_eq!(column(&whole["chain"][6]["artifacts"], "symbol"), ["unlock"]);
    assert_eq!(whole["chain"][6]["artifacts"][0]["via"], json!(["UC-01"]));

    let broken = about(&sandbox, "sdd_trace", "REQ-FEE-01");
    assert_eq!((&broken["status"], &broken["breaks"]), (&json!("PARTIAL"), &json!(["BDD", "TEST"])));
    let context = sandbox.call(broken["next"]["tool"].as_str().unwrap(), broken["next"]["arguments"].clone());
    assert_eq!(column(&context["commitRefs"], "message"), ["Charge"]);
    assert_eq!(
        ["file", "origin"].map(|field| column(&context["inferredCodeRefs"], field)),
        [["fees.py"], ["task-inferred"]]
    );
    assert_eq!(context["coverageStatus"], "In Progress");
}

#[test]
fn the_call_graph_adds_callers_and_processes() {
    let sandbox = bikes();
    let code = about(&sandbox, "sdd_context", "REQ-SEC-01")["codeIntelligence"].take();
    assert_eq!(column(&code["symbols"], "name"), ["unlock", "ride", "tap"]);
    let [own, caller] = [0, 1].map(|at| &code["symbols"][at]);
    assert_eq!(
        json!([own["isInferred"], own["callers"], own["callees"], caller["isInferred"]]),
        json!([false, ["ride"], ["digest"], true])
    );
    assert_eq!(code["processes"][0]["steps"], json!(["ride", "unlock"]));

    let impact = sandbox.call("sdd_impact", json!({"artifact_id": "REQ-SEC-01", "direction": "Downstream"}));
    assert_eq!(column(&impact["byDepth"]["1"]["artifacts"], "viaRelationship"), ["traces-to", "implements"]);
    assert_eq!((&impact["risk"], &impact["totalAffected"]), (&json!("MEDIUM"), &json!(7)));
    assert_eq!(column(&impact["codeImpact"]["transitiveCallers"], "name"), ["ride", "tap", "main"]);
}

#[test]
fn coverage_is_counted_by_domain_and_by_symbol() {
    let sandbox = bikes();
    let all = sandbox.call("sdd_coverage", json!({}));
    assert_eq!(all["totals"], json!({"covered": 1, "partial": 1, "uncovered": 1}));
    assert_eq!(column(&all["byDomain"], "domain"), ["FEE", "Security & Auth"]);
    assert_eq!(column(&all["byLayer"], "layer"), ["Backend", "Frontend", "Unknown"]);
    let code = ["totalSymbols", "annotated", "inferred", "totalCoveredPercentage"]
        .map(|field| &all["codeIntelligence"][field]);
    assert_eq!(code, [6, 2, 2, 67]);
    let found = sandbox.call("sdd_query", json!({"query": "UNLOCK", "domain": "secur"}));
    assert_eq!(column(&found["results"], "id"), ["UC-01", "REQ-SEC-01", "BDD-01"]);
}

#[test]
fn an_unknown_id_gets_near_matches_and_its_uses() {
    let sandbox = bikes();
    sandbox.refuses("trace REQ-SEC-001", &["did you mean REQ-SEC-01"]);
    sandbox.refuses(r#"call sdd_impact {"artifact_id":"UC-01"}"#, &["upstream, downstream"]);
    let output = sandbox.run(&["call", "sdd_context", r#"{"artifact_id": "UC-09"}"#]);
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_eq!(reply["referencedIn"], json!([{"ref": "UC-09", "referencedIn": "requirements.md", "line": 9}]));
    assert_eq!(reply["next"], json!({"tool": "sdd_query", "arguments": {"query": "UC-09"}}));
}

#[test]
fn cycles_end_and_long_replies_are_paged() {
    let ring: String = (100..500).map(|n| format!("# REQ-{n} Step\nREQ-{}\n", 100 + (n + 1) % 400)).collect();
    let sandbox = Sandbox::folder(&[("r.md", &ring), ("a.py", "def f():  # REQ-100\n    g()\ndef g():\n    f()\n")]);
    sandbox.sdl("build");
    let mut asked = json!({"artifact_id": "REQ-100", "direction": "upstream", "maxDepth": 1000});
    let impact = sandbox.call("sdd_impact", asked.clone());
    assert_eq!([&impact["totalAffected"], &impact["codeImpact"]["totalCallChainDepth"]], [399, 1]);
    let mut seen = 0;
    while !asked.is_null() {
        let page = sandbox.call_text("sdd_impact", asked.clone());
        assert!(page.len() <= 8000);
        seen += page.matches("(traces-to)").count();
        match page.split_once("cursor \"") {
            Some((_, rest)) => asked["cursor"] = rest.split('"').next().into(),
            None => asked = Value::Null,
        }
    }
    assert_eq!(seen, 399);
}

#[test]
fn gates_fail_with_file_and_line() {
    let sandbox = bikes();
    for (flags, status) in
        [("", 0), ("--min-coverage 33.3", 0), ("--min-coverage 34%", 1), ("--fail-on duplicates", 0), ("--check", 1)]
    {
        assert_eq!(sandbox.status(&format!("trace {flags}")), status, "{flags}");
    }
    assert_eq!(sandbox.status("trace --domain security --min-coverage 100"), 0);
    let failed = sandbox.run(&["trace", "--json", "--fail-on", "dangling"]);
    assert_eq!(String::from_utf8_lossy(&failed.stderr), "failed: requirements.md:9: dangling: UC-09 is not defined\n");
    sandbox.refuses("trace --min-coverage 101", &["0 to 100"]);
}

#[test]
fn a_title_stays_text_in_the_matrix() {
    let sandbox = Sandbox::folder(&[("r.md", "# REQ-01 a | \\<b> @team\n")]);
    sandbox.sdl("build");
    assert!(
        sandbox
            .sdl("trace --format markdown")
            .contains("| `REQ-01` | `a \\| <b> @team` |  | Uncovered | 0 | 0 | 0 | 0 |")
    );
}

#[test]
fn commits_travel_with_the_index_and_a_shallow_clone_infers_nothing() {
    let (sandbox, elsewhere) = (bikes(), Sandbox::folder(&[]));
    let file = elsewhere.path("bikes.sdl").display().to_string();
    sandbox.sdl(&format!("export {file}"));
    elsewhere.sdl(&format!("import {file}"));
    assert_eq!(about(&elsewhere, "sdd_context", "REQ-FEE-01"), about(&sandbox, "sdd_context", "REQ-FEE-01"));

    let shallow = sandbox.clone_with("--depth 1");
    assert_eq!(shallow.index(""), sandbox.index(""));
    let totals = about(&shallow, "sdd_context", "REQ-FEE-01")["totals"].take();
    assert_eq!([&totals["commitRefs"], &totals["inferredCodeRefs"]], [1, 0]);
}

#[test]
fn a_delta_lists_changed_code_changed_text_and_lost_coverage() {
    let sandbox = bikes();
    let after = |path: &str, text: String| {
        sandbox.git("checkout -q .");
        sandbox.write(path, text);
        sandbox.json("delta HEAD --format json")["requirements"].take()
    };
    let own = after("lock.py", LOCK.replace("return digest", "return not digest"));
    assert_eq!(column(&own["codeChanged"], "id"), ["REQ-SEC-01"]);
    assert_eq!(own["codeChanged"][0]["symbols"], json!(["lock.py:unlock"]));
    assert_eq!(
        after("lock.py", LOCK.replace("hash(", "id("))["codeChanged"][0]["inferredSymbols"],
        json!(["lock.py:digest"])
    );
    assert_eq!(column(&after("fees.py", "def fee():\n    return 2\n".into())["codeChanged"], "id"), ["REQ-FEE-01"]);

    let reworded =
        after("requirements.md", REQUIREMENTS.replace("builds on", "follows").replace("a bike\n", "a **bike**\n\n"));
    assert_eq!(column(&reworded["textChangedOnly"], "id"), ["REQ-FEE-01"]);
    assert!(
        sandbox
            .sdl("delta HEAD --format markdown")
            .contains("but not its code or tests: `REQ-FEE-01 Rides are charged`")
    );

    assert_eq!(after("lock.py", LOCK.replace("Refs: UC-01", ""))["coverageLost"][0]["nowInferred"], json!(["Code"]));
    assert_eq!(after("plan.md", PLAN.replace("code\nUC-01", "code"))["coverageLost"][0]["lost"], json!(["BDD"]));
    assert!(sandbox.sdl("delta HEAD").contains("coverage lost: REQ-SEC-01 Guests unlock a bike (no BDD"));
}
