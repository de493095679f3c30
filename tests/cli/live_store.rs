//! What live servers leave in a store, alone, together, and beside the user's own builds.

use std::fs;

use serde_json::json;

use crate::live::assert_serves;
use crate::sandbox::Sandbox;
use crate::server::Server;

const FILES: [(&str, &str); 1] = [("a.py", "def first(): pass\n")];

fn edit_and_ask(sandbox: &Sandbox, server: &mut Server, name: &str) {
    sandbox.write("a.py", format!("def {name}(): pass\n"));
    assert_serves(server, &format!("a.py:{name}"));
}

fn garbage(sandbox: &Sandbox, flags: &str) -> u64 {
    sandbox.json(&format!("gc --dry-run --json {flags}"))["filesRemoved"].as_u64().unwrap()
}

#[test]
fn it_prunes_its_edits_and_its_older_commits() {
    let sandbox = Sandbox::repository(&FILES);
    let mut server = Server::start(&sandbox, "--live");
    for round in 0..16 {
        edit_and_ask(&sandbox, &mut server, &format!("edit_{round}"));
        if round % 4 == 0 {
            sandbox.commit(&[]);
            assert_serves(&mut server, &format!("a.py:edit_{round}"));
        }
    }
    assert!(sandbox.files_in(".sdl/shards/symbols").len() <= 13);
    assert!(server.leave().success());
    assert_eq!(sandbox.json("list --json").as_array().unwrap().len(), 3);
    assert_eq!(garbage(&sandbox, ""), 0);
    assert!(sandbox.files_in(".sdl/live/servers").is_empty());
    sandbox.sdl("verify");
    assert_eq!(sandbox.card("edit_15")["file"], "a.py");
}

#[test]
fn what_the_user_built_stays_even_without_a_ref() {
    let sandbox = Sandbox::repository(&FILES);
    let mut server = Server::start(&sandbox, "--live");
    assert_serves(&mut server, "a.py:first");
    // The server has made the same index already.
    let of_commit = sandbox.index("");
    drop(server);
    sandbox.write("a.py", "def unnamed(): pass\n");
    let unnamed = sandbox.index("");
    sandbox.write("a.py", "def latest(): pass\n");
    let latest = sandbox.index("");

    let mut server = Server::start(&sandbox, "--live");
    for round in 0..5 {
        sandbox.commit(&[("a.py", &format!("def commit_{round}(): pass\n"))]);
        assert_serves(&mut server, &format!("a.py:commit_{round}"));
    }
    assert!(server.leave().success());
    for index in [&of_commit, &unnamed, &latest] {
        sandbox.sdl(&format!("verify {index}"));
    }
    sandbox.sdl("card first --index HEAD~5");
    assert_eq!(sandbox.call("repo.status", json!({}))["index"], latest);
}

#[test]
fn the_next_server_prunes_after_one_that_was_killed() {
    let sandbox = Sandbox::folder(&FILES);
    let mut killed = Server::start(&sandbox, "--live");
    for name in ["second", "third", "fourth"] {
        edit_and_ask(&sandbox, &mut killed, name);
    }
    drop(killed);
    sandbox.write(".sdl/shards/symbols/.tmpHalf", "written");
    assert!(garbage(&sandbox, "") > 1);

    let mut server = Server::start(&sandbox, "--live");
    assert_serves(&mut server, "a.py:fourth");
    assert!(server.leave().success());
    assert_eq!(garbage(&sandbox, ""), 0);
    assert!(sandbox.files_in(".sdl/live/servers").is_empty());
}

#[test]
fn servers_of_different_work_trees_share_a_store() {
    let main = Sandbox::repository(&FILES);
    let linked = Sandbox::folder(&[]);
    main.git(&format!("worktree add -q -b task {}", linked.path("").display()));
    let store = format!("--store {}", main.path(".sdl").display());
    let flags = format!("--live {store}");
    let mut idle = Server::start(&linked, &flags);
    linked.write("a.py", "def waiting(): pass\n");
    idle.call("repo.status", json!({})).unwrap();
    let idle_index = main.sdl("tables --json");

    let mut busy = [Server::start(&main, &flags), Server::start(&main, &flags)];
    for round in 0..6 {
        edit_and_ask(&main, &mut busy[round % 2], &format!("edit_{round}"));
    }
    main.sdl("gc --keep 0");
    let shards: serde_json::Value = serde_json::from_str(&idle_index).unwrap();
    assert!(fs::exists(shards["cards"][0].as_str().unwrap()).unwrap());
    assert_serves(&mut idle, "a.py:waiting");
    assert_serves(&mut busy[0], "a.py:edit_5");
    main.sdl("verify");
}

#[test]
fn a_deleted_store_is_built_again() {
    let sandbox = Sandbox::repository(&FILES);
    let mut server = Server::start(&sandbox, "--live");
    server.call("repo.status", json!({})).unwrap();
    let trash = Sandbox::folder(&[]);
    fs::rename(sandbox.path(".sdl"), trash.path("store")).unwrap();
    assert_serves(&mut server, "a.py:first");
    edit_and_ask(&sandbox, &mut server, "second");
    sandbox.sdl("verify");
}

#[test]
fn history_stays_and_source_text_stays_out() {
    let shop = Sandbox::shop();
    shop.sdl("build --no-source");
    fs::remove_file(shop.path(".sdl/refs/latest.json")).unwrap();
    let mut server = Server::start(&shop, "--live");
    edit_and_ask(&shop, &mut server, "added");
    assert!(server.leave().success());
    let tables = shop.json("tables --json");
    assert!(tables["churn"].is_array());
    assert!(!shop.run(&["call", "code.read", r#"{"symbolId": "added"}"#]).status.success());
}

/// Whether a draft or the exact index gives the first answer depends on the machine, and either must have the edit.
#[test]
fn a_tree_that_gets_drafts_ends_with_the_exact_index_and_no_draft() {
    let sandbox = Sandbox::folder(&FILES);
    // Each of these files is large enough for a range of its own.
    let padding = format!("PADDING = '{}'\n", "x ".repeat(300_000));
    for number in 0..6 {
        sandbox.write(&format!("m{number}.py"), format!("import a\n{padding}def user_{number}():\n    a.third()\n"));
    }
    let mut server = Server::start(&sandbox, "--live");
    while server.card("first").is_err_and(|error| error.contains("still being built")) {}
    let settled = |server: &mut Server, tool: &str, symbol: &str| loop {
        let shown = server.shown(tool, json!({"symbolId": symbol}));
        assert!(shown.contains(&format!("a.py:{symbol}")) || shown.contains("is behind"), "{shown}");
        if !shown.contains("call again") {
            break shown;
        }
    };
    for name in ["second", "third"] {
        sandbox.write("a.py", format!("def {name}(): pass\n"));
        settled(&mut server, "symbol.getCard", name);
    }
    assert!(settled(&mut server, "symbol.getCallers", "third").contains("6 callers"));
    assert!(server.leave().success());
    assert_eq!(garbage(&sandbox, ""), 0);
    let served = sandbox.call("repo.status", json!({}))["index"].take();
    assert_eq!(served, sandbox.index("--no-reuse"));
}
