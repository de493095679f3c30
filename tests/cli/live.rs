//! `sdl serve --live` answers from the work tree as it is. No test sleeps between an edit and its call.

use std::fs::{self, File};

use serde_json::json;

use crate::sandbox::Sandbox;
use crate::server::Server;

const FILES: [(&str, &str); 2] = [(".gitignore", "node_modules/\n"), ("a.py", "def weigh():\n    return 1\n")];

/// Expects the card of the symbol with this id, and no warning.
#[track_caller]
pub fn assert_serves(server: &mut Server, id: &str) {
    let name = id.rsplit(':').next().unwrap();
    let result = server.ask("tools/call", json!({"name": "symbol.getCard", "arguments": {"symbolId": name}}));
    assert!(result["isError"] != true && result["content"][1].is_null(), "{result}");
    assert!(result["content"][0]["text"].as_str().unwrap().contains(id), "{result}");
}

/// Keeps every build waiting, as a running `sdl gc` does, until the result is dropped.
fn block_builds(sandbox: &Sandbox) -> File {
    fs::create_dir_all(sandbox.path(".sdl")).unwrap();
    let lock = File::create(sandbox.path(".sdl/lock")).unwrap();
    lock.lock().unwrap();
    lock
}

#[test]
fn it_follows_edits_and_files_that_come_move_and_go() {
    for sandbox in [Sandbox::repository(&FILES), Sandbox::folder(&FILES)] {
        let mut server = Server::start(&sandbox, "--live");
        assert_serves(&mut server, "a.py:weigh");
        for round in 0..5 {
            sandbox.write("a.py", format!("def weigh_{round}():\n    return 1\n"));
            assert_serves(&mut server, &format!("a.py:weigh_{round}"));
        }
        sandbox.write("new/deep/b.py", "from a import weigh_4\n\ndef ship():\n    weigh_4()\n");
        assert!(server.shown("symbol.getCallers", json!({"symbolId": "weigh_4"})).contains("ship"));
        fs::rename(sandbox.path("new"), sandbox.path("moved")).unwrap();
        assert_serves(&mut server, "moved/deep/b.py:ship");
        sandbox.write("moved/deep/b.py", "def send(): pass\n");
        assert_serves(&mut server, "moved/deep/b.py:send");
        fs::remove_dir_all(sandbox.path("moved")).unwrap();
        assert!(server.card("send").is_err());

        let served = sandbox.call("repo.status", json!({}))["index"].take();
        assert_eq!(served, sandbox.index("--no-reuse"));
    }
}

#[test]
fn it_follows_branches_and_commits_in_a_linked_work_tree() {
    let main = Sandbox::repository(&FILES);
    let linked = Sandbox::folder(&[]);
    main.git(&format!("worktree add -q -b task {}", linked.path("").display()));
    let mut server = Server::start(&linked, "--live");
    assert_serves(&mut server, "a.py:weigh");

    linked.commit(&[("a.py", "def measure(): pass\n")]);
    assert_serves(&mut server, "a.py:measure");
    linked.commit(&[]);
    assert!(server.shown_card("measure").ends_with(&format!("(commit {})", &linked.commit_id("HEAD")[..12])));
    linked.git("switch -q --detach main");
    assert_serves(&mut server, "a.py:weigh");
    linked.git("switch -q task");
    assert_serves(&mut server, "a.py:measure");
    assert!(!main.path(".sdl").exists());
}

#[test]
fn it_builds_the_base_that_a_delta_needs() {
    let shop = Sandbox::shop();
    shop.write("till.py", "");
    let mut server = Server::start(&shop, "--live");
    assert!(server.call("detect_changes", json!({})).unwrap().contains("till.py: total: removed"));
    assert!(server.call("delta.get", json!({"fromVersion": "HEAD~1", "toVersion": "HEAD"})).unwrap().contains("tax"));
}

#[test]
fn a_failing_build_is_said_and_ends_nothing() {
    let sandbox = Sandbox::folder(&[]);
    let mut server = Server::start(&sandbox, "--live");
    assert!(server.card("weigh").unwrap_err().contains("nothing to index"));
    assert!(!sandbox.path(".sdl").exists());
    sandbox.write("a.py", FILES[1].1);
    assert_serves(&mut server, "a.py:weigh");

    sandbox.write("sdl.toml", "exclude = 3");
    let shown = server.shown_card("weigh");
    assert!(
        shown.contains("a.py:weigh") && shown.contains("cannot be updated") && shown.contains("sdl.toml"),
        "{shown}"
    );
    sandbox.write("sdl.toml", "");
    assert_serves(&mut server, "a.py:weigh");

    let unwritable = Server::start(&sandbox, "--live --store a.py/store").card("weigh").unwrap_err();
    assert!(unwritable.contains("cannot be built") && unwritable.contains("--store DIR"), "{unwritable}");
}

#[test]
fn a_call_that_cannot_wait_longer_says_that_it_is_behind() {
    let sandbox = Sandbox::repository(&FILES);
    let mut server = Server::start(&sandbox, "--live");
    assert_serves(&mut server, "a.py:weigh");
    let blocked = block_builds(&sandbox);
    sandbox.write("a.py", "def measure(): pass\n");
    assert!(server.shown_card("weigh").contains("a.py has changed. The index is behind"));
    drop(blocked);
    assert_serves(&mut server, "a.py:measure");
}

#[test]
fn a_call_during_the_first_build_gets_progress() {
    let sandbox = Sandbox::repository(&FILES);
    let blocked = block_builds(&sandbox);
    let mut server = Server::start(&sandbox, "--live");
    assert_eq!(server.ask("tools/list", json!({}))["tools"].as_array().unwrap().len(), 4);
    let params = json!({"name": "repo.status", "_meta": {"progressToken": "mine"}});
    server.send(json!({"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": params}));
    let mut progress = Vec::new();
    let reply = loop {
        let message = server.receive();
        if message["id"] == 7 {
            break message.to_string();
        }
        assert_eq!(message["params"]["progressToken"], "mine");
        progress.push(message["params"]["progress"].as_f64().unwrap());
    };
    assert!(progress.len() > 1 && progress.is_sorted_by(|a, b| a < b));
    assert!(reply.contains("still being built: listing the files"), "{reply}");

    assert!(Server::start(&sandbox, "--live").leave().success());
    drop(blocked);
    assert_serves(&mut server, "a.py:weigh");
}

#[test]
fn a_home_folder_is_indexed_only_when_asked() {
    let home = Sandbox::folder(&FILES);
    let start =
        || Server::run(home.command(env!("CARGO_BIN_EXE_sdl")).env("HOME", home.path("")).args(["serve", "--live"]));
    assert!(start().card("weigh").unwrap_err().contains("sdl -C PROJECT serve --live"));
    assert!(!home.path(".sdl").exists());
    home.sdl("build");
    assert_serves(&mut start(), "a.py:weigh");
}

#[cfg(target_os = "linux")]
#[test]
fn ignored_folders_are_not_watched() {
    let sandbox = Sandbox::folder(&FILES);
    for package in 0..50 {
        sandbox.write(&format!("node_modules/{package}/index.js"), "");
    }
    let mut server = Server::start(&sandbox, "--live");
    assert_serves(&mut server, "a.py:weigh");
    let descriptors = fs::read_dir(format!("/proc/{}/fdinfo", server.process_id())).unwrap().flatten();
    let details: String = descriptors.filter_map(|file| fs::read_to_string(file.path()).ok()).collect();
    assert_eq!(details.matches("inotify wd:").count(), 1);
}
