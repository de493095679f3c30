//! What a server without `--live`, and the commands, say when there is no index or the work tree differs from it.

use std::fs;

use serde_json::json;

use crate::sandbox::Sandbox;
use crate::server::Server;

const FILES: [(&str, &str); 3] =
    [(".gitignore", "*.log\nout/\n"), ("a.py", "def weigh():\n    return 1\n"), ("lib/b.py", "def ship(): pass\n")];

/// The warning that comes with a search that finds nothing.
fn warning(server: &mut Server) -> String {
    let result = server.ask("tools/call", json!({"name": "search_code", "arguments": {"pattern": "nowhere"}}));
    result["content"][1]["text"].as_str().unwrap_or("").to_owned()
}

#[test]
fn a_server_without_an_index_says_how_to_build_and_then_finds_it() {
    let sandbox = Sandbox::repository(&FILES);
    let mut server = Server::start(&sandbox, "");
    assert_eq!(server.ask("tools/list", json!({}))["tools"].as_array().unwrap().len(), 4);
    for _ in 0..2 {
        assert!(server.card("weigh").unwrap_err().contains("run `sdl build`"));
    }
    assert!(!sandbox.path(".sdl").exists());

    sandbox.write(".sdl/refs/latest.json", "{");
    assert!(Server::start(&sandbox, "").card("weigh").unwrap_err().contains("run `sdl build`"));
    sandbox.sdl("build");
    assert!(server.card("weigh").unwrap().contains("a.py"));

    sandbox.refuses("serve --index nothing", &["nothing"]);
    sandbox.refuses("serve --live --index HEAD", &["cannot be used with"]);
}

#[test]
fn every_reply_names_what_differs_in_a_repository_or_a_plain_folder() {
    for sandbox in [Sandbox::repository(&FILES), Sandbox::folder(&FILES)] {
        sandbox.sdl("build");
        let mut server = Server::start(&sandbox, "");
        sandbox.write("run.log", "ignored");
        sandbox.write("out/c.py", "ignored");
        assert_eq!(warning(&mut server), "");

        sandbox.write("a.py", "def weigh():\n    return 2\n");
        assert!(warning(&mut server).contains("a.py has changed; `sdl build` updates"));
        assert!(server.shown_card("unknown").contains("a.py has changed"));
        sandbox.write("a.py", FILES[1].1);
        assert_eq!(warning(&mut server), "");

        fs::create_dir_all(sandbox.path("new/deep")).unwrap();
        assert_eq!(warning(&mut server), "");
        sandbox.write("new/deep/c.py", "");
        fs::remove_file(sandbox.path("lib/b.py")).unwrap();
        assert!(warning(&mut server).contains("new/deep/c.py is new, lib/b.py is gone"));
        for name in ["d", "e", "f"] {
            sandbox.write(name, "");
        }
        assert!(warning(&mut server).contains("and 2 more files"));

        sandbox.sdl("build");
        assert_eq!(warning(&mut server), "");
        sandbox.write(".gitignore", "");
        assert!(warning(&mut server).contains("out/c.py is new"));
    }
}

#[test]
fn undoing_an_indexed_edit_or_moving_head_is_a_difference() {
    let sandbox = Sandbox::repository(&FILES);
    sandbox.write("a.py", "def other(): pass\n");
    sandbox.sdl("build");
    let mut server = Server::start(&sandbox, "");
    assert_eq!(warning(&mut server), "");
    sandbox.git("checkout -q a.py");
    assert!(warning(&mut server).contains("a.py has changed"));

    sandbox.commit(&[]);
    sandbox.sdl("build");
    assert_eq!(warning(&mut server), "");
    sandbox.git("update-ref refs/heads/main HEAD~1");
    assert!(warning(&mut server).contains(&format!("The checkout is at {}", &sandbox.commit_id("HEAD")[..12])));
}

#[test]
fn a_tracked_file_counts_in_an_ignored_folder_and_nothing_is_written() {
    let sandbox = Sandbox::repository(&FILES);
    sandbox.write("out/kept.py", "");
    sandbox.git("add --force out/kept.py");
    sandbox.commit(&[]);
    sandbox.sdl("build");
    let contents = || {
        [".git", ".sdl"].map(|folder| Vec::from_iter(sandbox.files_in(folder).iter().map(|file| sandbox.read(file))))
    };
    let before = contents();
    let mut server = Server::start(&sandbox, "");
    assert_eq!(warning(&mut server), "");
    // Git would note the new date of an unchanged file in its index.
    sandbox.write("a.py", FILES[1].1);
    sandbox.write("out/kept.py", "x = 1\n");
    assert!(warning(&mut server).contains("out/kept.py has changed"));
    assert!(contents() == before);
}

#[test]
fn a_store_elsewhere_is_compared_with_its_own_project_only() {
    for sandbox in [Sandbox::repository(&FILES), Sandbox::folder(&FILES)] {
        let elsewhere = Sandbox::folder(&[]);
        let store = format!("--store {}", elsewhere.path("store").display());
        sandbox.sdl(&format!("build {store}"));
        sandbox.write("a.py", "");
        assert!(warning(&mut Server::start(&sandbox, &store)).contains("a.py has changed"));
        assert_eq!(warning(&mut Server::start(&elsewhere, &store)), "");
        assert_eq!(warning(&mut Server::start(&Sandbox::shop(), &store)), "");
    }
}

#[test]
fn the_commands_warn_on_standard_error() {
    let sandbox = Sandbox::repository(&FILES);
    sandbox.sdl("build");
    let warns = |command: &str| {
        let output = sandbox.run(&command.split(' ').collect::<Vec<_>>());
        assert!(!String::from_utf8_lossy(&output.stdout).contains("has changed"));
        String::from_utf8_lossy(&output.stderr).contains("a.py has changed")
    };
    let commands =
        ["search parcel", "card parcel", "references ship", "dump symbols", "call repo.status", "architecture"];
    assert!(!commands.into_iter().any(warns));
    assert!(sandbox.call("repo.status", json!({})).get("workTreeDiffers").is_none());

    sandbox.write("a.py", "def parcel(): pass\n");
    assert!(commands.into_iter().all(warns));
    assert!(!warns("card weigh --index HEAD"));
    let differs = json!({"head": null, "files": 1, "changed": ["a.py"], "added": [], "deleted": []});
    assert_eq!(sandbox.call("repo.status", json!({}))["workTreeDiffers"], differs);
}
