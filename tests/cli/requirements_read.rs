//! What a build reads from documents, code and commits.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, column};

fn built(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::folder(files);
    sandbox.sdl("build");
    sandbox
}

fn context(sandbox: &Sandbox, id: &str) -> Value {
    sandbox.call("sdd_context", json!({"artifact_id": id}))
}

/// Each artifact as `ID title > what it depends on`.
fn graph(sandbox: &Sandbox) -> Vec<String> {
    let all = sandbox.call("sdd_query", json!({"query": ".", "limit": 100}));
    let describe = |id| {
        let found = context(sandbox, id);
        let upstream: String = column(&found["upstream"], "id").iter().map(|id| format!(" > {id}")).collect();
        format!("{id} {}{upstream}", found["artifact"]["title"].as_str().unwrap())
    };
    let mut ids = column(&all["results"], "id");
    ids.sort_unstable();
    ids.into_iter().map(describe).collect()
}

fn problems(sandbox: &Sandbox) -> Vec<String> {
    let report = sandbox.json("trace --json");
    let describe =
        |each: &Value| format!("{} {} {}:{}", each["kind"], each["id"], each["file"], each["line"]).replace('"', "");
    report["problems"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn a_requirement_reads_the_same_however_it_is_typed() {
    let forms = [
        "## REQ-PAY-001: Pay by card\nPriority: Must\n\nSee UC-001.\n",
        "\u{feff}## **REQ-PAY-001** — Pay by card\r\n- **Priority:** Must\r\n\r\nSee `UC-001`.",
        "## ✅ `REQ‑PAY‑001` - Pay *by* card {#pay}\n\n| Field | Value |\n|--|--|\n| **Priority** | Must |\n\n[See](UC-001.md)\n",
        "[REQ–PAY–001] Pay by card\n---\n**Prioridad**: Must<br>\nSee UC\\-001.\n",
        "- [ ] REQ-PAY-001 [P] Pay by card | Priority: Must\n  - UC-001\n",
        "1. **REQ-PAY-001:** Pay by card\n\n   priority: Must\n   UC-001\n",
        "| ID | Text | Priority | Cases |\n|--|--|--|--|\n| **REQ-PAY-001** | Pay by card | Must | UC-001 |\n",
        "\u{feff}---\r\nID: \"REQ-PAY-001\"\r\ntitle: 'Pay by card'\r\npriority: Must\r\ncases: [UC-001]\r\n---\r\n# Other\r\n",
    ];
    for form in forms {
        let sandbox = built(&[("docs/Needs.MD", form), ("UC-001.md", "# Check out\n")]);
        assert_eq!(graph(&sandbox), ["REQ-PAY-001 Pay by card", "UC-001 Check out > REQ-PAY-001"], "{form}");
        assert_eq!(context(&sandbox, "req-pay-001")["artifact"]["priority"], "Must", "{form}");
    }
}

#[test]
fn an_id_links_to_the_innermost_scope_outside_fences_and_comments() {
    let text = "RN-01 and RN-02 have no owner here.\n# REQ-01 Outer\n## Notes\nRN-01\n## REQ-02 Inner\nRN-02 <!-- RN-03 -->\n\
        <!--\n### REQ-08 Draft\n-->\n```\n### REQ-09 Sample, RN-03\n```\n## More\nRN-04..07\n# End\nRN-03, REQ-77, API-style\n";
    let rules = "- **RN-01** a\n- **RN-02** b\n- **RN-03** c\n- **RN-04** d\n- **RN-06** e\n- RN-05 is only named\n";
    let sandbox = built(&[("a.md", text), ("rules.md", rules)]);
    let expected = [
        "REQ-01 Outer",
        "REQ-02 Inner",
        "RN-01 a > REQ-01",
        "RN-02 b > REQ-02",
        "RN-03 c",
        "RN-04 d > REQ-01",
        "RN-06 e > REQ-01",
    ];
    assert_eq!(graph(&sandbox), expected);
    assert_eq!(problems(&sandbox), ["dangling RN-07 a.md:14", "dangling REQ-77 a.md:16", "dangling RN-05 rules.md:6"]);
    assert_eq!(column(&context(&sandbox, "REQ-01")["brokenReferences"], "ref"), ["RN-07"]);
}

#[test]
fn the_best_candidate_defines_and_only_a_tie_is_a_duplicate() {
    let sandbox = built(&[
        ("a.md", "# REQ-01 Elsewhere\n# REQ-02 First\n\n| ID | x |\n|--|--|\n| REQ-03 | Row |\n| REQ-04 | REQ-01 |\n"),
        ("b.md", "# REQ-02 Second\n- [x] REQ-03 Item\n"),
        ("Requirements/all.md", "# REQ-01 At home\n"),
        ("Requirements/INDEX.md", "# REQ-03 Listed\n"),
    ]);
    assert_eq!(graph(&sandbox), ["REQ-01 At home", "REQ-02 First", "REQ-03 Item"]);
    assert_eq!(problems(&sandbox), ["dangling REQ-04 a.md:7", "duplicate REQ-02 b.md:1"]);
}

#[test]
fn scenarios_own_their_steps_and_the_tags_above_them() {
    let feature = "@UC-01\nFeature: Paying\n  About UC-02.\n\n  Scenario: BDD-01 Card\n    Given RN-01\n\n  Scenario: Plain\n    \
        Given UC-02\n\n  @RN-01\n  Rule: Limits\n    @BDD-big\n    Scenario Outline: Large sums\n      Given <n>\n      Examples:\n        | n |\n        | 1 |\n";
    let fenced = "# UC-01 Pay\n# UC-02 Refund\n```gherkin\nScenario: BDD-02 Back\n  Given a sale\n  of last week\n  Then UC-01\n```\n# RN-01 Limit\n";
    let spanish = "# language: es\nCaracterística: Pagos\n  Escenario: BDD-03: Efectivo\n    Dado UC-02\n";
    let sandbox = built(&[
        ("pay.feature", feature),
        ("cases.md", fenced),
        ("pago.feature", spanish),
        ("bad.feature", "Scenario: BDD-04 Alone\n"),
    ]);
    let scenarios = [
        "BDD-01 Card > RN-01 > UC-01",
        "BDD-02 Back > UC-01",
        "BDD-03 Efectivo > UC-02",
        "BDD-04 Alone",
        "BDD-big Large sums > RN-01 > UC-01",
    ];
    assert_eq!(graph(&sandbox)[..5], scenarios);
    assert_eq!(context(&sandbox, "BDD-big")["artifact"]["line"], 14);
    assert_eq!(problems(&sandbox), ["unreadable  bad.feature:1"]);
}

#[test]
fn remarks_belong_to_their_symbols_in_each_language() {
    let python = "# REQ-01\n\nclass A:\n    \"\"\"Text.\n    REQ-01\"\"\"\n    def plain(self):\n        return 'REQ-01'\n    # REQ-01\n    @cached\n    \
        def above(self): pass\n    @covers('REQ-01')\n    def marked(self): pass\n    def tail(self): pass  # REQ-01\n    def after(self): pass\n";
    let rust = "//! REQ-01\nfn first() {}\n/// REQ-01\n#[inline]\n// more\nfn second() {}\n#[cfg(test)]\nmod tests {\n    // REQ-01\n    fn helper() {}\n    \
        #[test]\n    fn works() {\n        // REQ-01\n    }\n}\n";
    let sandbox = built(&[
        ("r.md", "# REQ-01 One\n"),
        ("a.py", python),
        ("b.rs", rust),
        ("C.java", "@UseCase(id = \"REQ-01\")\nclass C { void f() {}\n  /** REQ-01 */ void g() {}\n}\n"),
        ("d.ts", "// REQ-01\nexport const d = () => context('REQ-01');\nexport function e() { context('REQ-01') }\n"),
        (
            "d.spec.ts",
            "describe('REQ-01', () => {\n  it('a', () => {});\n});\nit('REQ-01 b', () => {});\nit('c', () => { f('REQ-01') });\n",
        ),
        ("e_test.go", "package e\nfunc TestE(t *testing.T) {\n  t.Run(\"REQ-01\", nil)\n}\n"),
    ]);
    let found = context(&sandbox, "REQ-01");
    let code = [
        "C.java:C",
        "C.java:C.g()",
        "a.py:",
        "a.py:A",
        "a.py:A.above",
        "a.py:A.marked",
        "a.py:A.tail",
        "b.rs:",
        "b.rs:second",
        "d.ts:d",
    ];
    assert_eq!(column(&found["codeRefs"], "symbolId"), code);
    assert_eq!(found["codeRefs"][3]["line"], 5);
    assert_eq!(column(&found["testRefs"], "testName"), ["helper", "works", "a", "REQ-01 b", "TestE"]);
    assert_eq!(sandbox.card("second")["artifacts"]["items"], json!(["REQ-01"]));
}

#[test]
fn a_repository_without_specifications_has_no_tables_or_tools_for_them() {
    let sandbox = built(&[("README.md", "## API-first design\nSee REQ-001.\n"), ("a.py", "# UC-001\n")]);
    assert!(!sandbox.sdl("tables").contains("spec_") && !sandbox.sdl("call").contains("sdd_"));
    assert_eq!(sandbox.call("sdd_coverage", json!({}))["totalReqs"], 0);
    assert_eq!((sandbox.status("trace --check"), sandbox.status("trace --min-coverage 1")), (0, 1));
}

#[test]
fn an_incremental_build_equals_a_clean_one() {
    let sandbox = Sandbox::folder(&[("notes.md", "See UC-01.\n"), ("a.py", "# REQ-01 FR-01\ndef f(): pass\n")]);
    let edits = [
        ("b.py", "", 0),
        ("r.md", "# REQ-01 One\n# FR-01 Other\n", 1),
        ("b.py", "# REQ-01\n", 1),
        ("sdl.toml", "[trace]\npresets = ['fr-br']\n", 2),
        ("r.md", "Nothing\n", 0),
    ];
    for (path, text, artifacts) in edits {
        sandbox.write(path, text);
        let report = sandbox.json("build --json");
        assert_eq!(
            (&report["index"], &report["artifacts"]),
            (&json!(sandbox.index("--no-reuse")), &json!(artifacts)),
            "{path}"
        );
        sandbox.sdl("verify");
    }
}

#[test]
fn spec_kit_numbers_restart_in_each_folder() {
    let spec = "### User Story 1 - Search (Priority: P1)\nFR-001\n## Requirements\n- **FR-001**: Find things\n- **SC-001**: Fast\n";
    let sandbox = built(&[
        ("sdl.toml", "[trace]\npresets = ['spec-kit']\n"),
        ("specs/001-a/spec.md", spec),
        ("specs/001-a/tasks.md", "- [ ] T001 [P] [US1] Index\n- [x] T002 After T001\n"),
        ("specs/002-b/spec.md", "- **FR-001**: Export\n- **FR-002**: Print\n"),
        ("a.py", "# FR-002, 002-b/FR-001 T001\ndef f(): pass\n# FR-001\ndef g(): pass\n"),
    ]);
    let expected = [
        "001-a/FR-001 Find things",
        "001-a/SC-001 Fast",
        "001-a/T001 [US1] Index > 001-a/US1",
        "001-a/T002 After T001 > 001-a/T001",
        "001-a/US1 Search (Priority: P1) > 001-a/FR-001",
    ];
    assert_eq!(graph(&sandbox)[..5], expected);
    assert_eq!(context(&sandbox, "FR-002")["codeRefs"][0]["refIds"], json!(["002-b/FR-001", "002-b/FR-002"]));
    assert_eq!(problems(&sandbox), ["dangling FR-001 a.py:3"]);
    assert_eq!(sandbox.json("trace --json")["requirements"][2]["missingLinks"], json!(["Tests"]));
}

#[test]
fn kiro_tasks_name_criteria() {
    let sandbox = built(&[
        ("sdl.toml", "[trace]\npresets = ['kiro']\n"),
        (
            ".kiro/specs/pay/requirements.md",
            "### Requirement 1\n\nAs a buyer, I pay.\n\n1. WHEN x\n\n### Requirement 2: Refunds\n",
        ),
        (
            ".kiro/specs/pay/tasks.md",
            "- [ ] 1. Set up 2 tables\n  - _Requirements: 1.1_\n- [ ] 2. Forms\n  - [x]* 2.1 Refund form\n    - _Requirements: 1.2, 2.3_\n",
        ),
    ]);
    let expected = [
        "pay/R1 As a buyer, I pay.",
        "pay/R2 Refunds",
        "pay/T1 Set up 2 tables > pay/R1",
        "pay/T2 Forms",
        "pay/T2.1 Refund form > pay/R1 > pay/R2",
    ];
    assert_eq!(graph(&sandbox), expected);
}

#[test]
fn decision_records_link_from_either_end() {
    let sandbox = built(&[
        ("sdl.toml", "[trace]\npresets = ['adr-tools']\n"),
        ("doc/adr/0001-files.md", "# 1. Use files\n\nSuperceded by [2. Use SQL](0002-sql.md)\n\n## 3. Options\n"),
        ("doc/adr/0002-sql.md", "# 2. Use SQL\n"),
        ("doc/adr/0003-pool.md", "# 3. Pool\n\nAmends [2. Use SQL](0002-sql.md)\n"),
        ("a.py", "# ADR-3\n"),
    ]);
    assert_eq!(graph(&sandbox), ["ADR-0001 Use files", "ADR-0002 Use SQL > ADR-0001", "ADR-0003 Pool > ADR-0002"]);
    assert_eq!(context(&sandbox, "ADR-0003")["codeRefs"][0]["file"], "a.py");
}

#[test]
fn openfasttrace_items_say_what_must_cover_them() {
    let text = "## Paying\n`feat~pay~1`\n\nNeeds: req\n\n## Card\n`req~card~2`\n\nNeeds: dsn\n\n## Reader\n`dsn~reader~1`\n\nCovers:\n* `req~card~1`\n\nNeeds: impl, utest\n";
    let sandbox = built(&[
        ("sdl.toml", "[trace]\npresets = ['openfasttrace']\n"),
        ("s.md", text),
        ("a.py", "# [impl->dsn~reader~1]\ndef f(): pass\n"),
    ]);
    assert_eq!(graph(&sandbox), ["dsn~reader Reader > req~card", "feat~pay Paying", "req~card Card"]);
    assert_eq!(problems(&sandbox), ["unmet feat~pay s.md:2", "outdated req~card s.md:15"]);
    assert_eq!(column(&context(&sandbox, "req~card")["gaps"], "code"), ["MISSING_TESTS", "MISSING_COMMITS"]);
    sandbox.write("b.py", "# [utest->dsn~reader~1]\ndef g(): pass\n");
    sandbox.sdl("build");
    assert_eq!(context(&sandbox, "req~card")["coverageStatus"], "Complete");
}

#[test]
fn settings_add_patterns_and_names_or_are_refused() {
    let settings = "[trace]\nwaive = ['UC', 'BDD']\ndomains.pay = 'Payments'\nlayers.2 = 'Till'\n\
        [[trace.patterns]]\ntype = 'REQ'\nreference = 'SRS_([0-9]+)'\nid = 'SRS-$1'\n";
    let text = "# SRS_7 Own\nLayer: Cloud\n# REQ-PAY-01 Usual\n# TASK-F2-01 Do REQ-PAY-01\n";
    let sandbox = built(&[("sdl.toml", settings), ("a.md", text), ("a.py", "# SRS_7\n")]);
    let rows = sandbox.json("trace --json")["requirements"].take();
    let expected = [["REQ-PAY-01", "SRS-7"], ["Payments", "Other"], ["Till", "Cloud"], ["Uncovered", "Partial"]];
    assert_eq!(["id", "domain", "layer", "status"].map(|field| column(&rows, field)), expected);
    for (right, wrong, cause) in [
        ("+)'", "+'", "unclosed group"),
        ("$1", "$2", "group `2`"),
        ("'REQ'", "'X'", "`NFR`"),
        ("layers.2", "layers.x", "phase"),
    ] {
        sandbox.write("sdl.toml", settings.replace(right, wrong));
        sandbox.refuses("build", &["sdl.toml is not valid", cause]);
    }
}
