//! `sdl install`, completions and `sdl build --watch`.

use std::fs::read_to_string;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use crate::sandbox::Sandbox;

#[test]
fn install_keeps_other_settings_and_remove_restores_them() {
    let json = "\u{feff}{\r\n  // mine\r\n  \"servers\": {\r\n    \"other\": {\"command\": \"x\"},\r\n  },\r\n}";
    let toml = "# mine\r\nmodel = 'm'\r\n\r\n[mcp_servers.other]\r\ncommand = 'x' # kept\r\n";
    let files = [(".vscode/mcp.json", json), (".codex/config.toml", toml)];
    let sandbox = Sandbox::repository(&files);
    let texts = || files.map(|(path, _)| read_to_string(sandbox.path(path)).unwrap());

    assert!(sandbox.sdl("install vscode codex --dry-run").contains("would set sdl"));
    assert_eq!(texts(), [json, toml]);
    sandbox.sdl("install VSCode codex");
    let [with_json, with_toml] = texts();
    assert!(
        with_json.contains("// mine\r\n") && with_json.contains(r#"["-C", "${workspaceFolder}", "serve", "--live"]"#)
    );
    assert_eq!(
        with_toml,
        format!("{toml}\r\n[mcp_servers.sdl]\r\ncommand = \"sdl\"\r\nargs = [\"serve\", \"--live\"]\r\n")
    );
    assert_eq!(sandbox.sdl("install vscode codex").matches("already").count(), 2);
    sandbox.sdl("install vscode codex --remove");
    assert_eq!(texts(), [json, toml]);
}

#[test]
fn a_broken_settings_file_stops_the_whole_install() {
    let sandbox = Sandbox::repository(&[(".zed/settings.json", "{\"theme\": ")]);
    sandbox.refuses("install claude-code zed", &["settings.json", "nothing was changed"]);
    assert!(!sandbox.path(".mcp.json").exists());
}

#[test]
fn a_users_settings_name_the_project() {
    let sandbox = Sandbox::repository(&[("a.py", "")]);
    let mut install = sandbox.command(env!("CARGO_BIN_EXE_sdl"));
    assert!(install.env("HOME", sandbox.path("home")).args(["install", "windsurf"]).output().unwrap().status.success());
    let settings = read_to_string(sandbox.path("home/.codeium/windsurf/mcp_config.json")).unwrap();
    let settings: serde_json::Value = serde_json::from_str(&settings).unwrap();
    let server = settings["mcpServers"].as_object().unwrap().values().next().unwrap();
    assert_eq!(server["args"], serde_json::json!(["-C", sandbox.path("").canonicalize().unwrap(), "serve", "--live"]));
}

#[test]
fn antigravity_gets_the_file_that_its_version_reads() {
    let sandbox = Sandbox::repository(&[("a.py", "")]);
    let install = || {
        let mut command = sandbox.command(env!("CARGO_BIN_EXE_sdl"));
        assert!(
            command
                .env("HOME", sandbox.path("home"))
                .args(["install", "antigravity"])
                .output()
                .unwrap()
                .status
                .success()
        );
    };
    sandbox.write("home/.gemini/antigravity/installation_id", "");
    install();
    assert!(read_to_string(sandbox.path("home/.gemini/antigravity/mcp_config.json")).unwrap().contains("--live"));
    sandbox.write("home/.gemini/config/mcp_config.json", "");
    install();
    assert!(read_to_string(sandbox.path("home/.gemini/config/mcp_config.json")).unwrap().contains("--live"));
}

#[test]
fn completions_know_the_commands() {
    assert!(Sandbox::folder(&[]).sdl("completions zsh").contains("skeleton"));
}

#[test]
fn watch_indexes_a_new_file() {
    let sandbox = Sandbox::repository(&[("a.py", "def first(): pass\n")]);
    let mut command = sandbox.command(env!("CARGO_BIN_EXE_sdl"));
    let mut watcher = command.args(["build", "--watch"]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (sender, lines) = mpsc::channel();
    let output = BufReader::new(watcher.stdout.take().unwrap());
    std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let reports = |part: &str| {
        std::iter::from_fn(|| lines.recv_timeout(Duration::from_secs(60)).ok()).any(|line| line.contains(part))
    };

    let has_started = reports("1 symbol");
    sandbox.write("new/b.py", "def second(): pass\n");
    let has_rebuilt = reports("2 symbols");
    watcher.kill().and_then(|()| watcher.wait()).unwrap();
    assert!(has_started && has_rebuilt);
    assert_eq!(sandbox.card("second")["file"], "new/b.py");
}

#[test]
fn install_keeps_the_flags_of_an_earlier_entry() {
    let json = r#"{"mcpServers": {"sdl": {"command": "sdl", "args": ["serve", "--ladder", "enforce"]}}}"#;
    let toml = "[mcp_servers.sdl]\ncommand = \"sdl\"\nargs = [\"serve\", \"--ladder\", \"enforce\"]\n";
    let sandbox = Sandbox::repository(&[(".mcp.json", json), (".codex/config.toml", toml)]);
    sandbox.sdl("install claude-code codex");
    let entry =
        || serde_json::from_slice::<serde_json::Value>(&sandbox.read(".mcp.json")).unwrap()["mcpServers"]["sdl"].take();
    let arguments = ["serve", "--live", "--ladder", "enforce"];
    assert_eq!(entry(), serde_json::json!({"command": "sdl", "args": arguments, "alwaysLoad": true}));
    assert!(read_to_string(sandbox.path(".codex/config.toml")).unwrap().contains(&format!("{arguments:?}")));
    assert_eq!(sandbox.sdl("install claude-code codex").matches("already").count(), 2);

    let chosen = r#"{"command": "sdl", "args": ["serve", "--index", "main"], "alwaysLoad": false}"#;
    sandbox.write(".mcp.json", format!(r#"{{"mcpServers": {{"sdl": {chosen}}}}}"#));
    assert!(sandbox.sdl("install claude-code").contains("already"));
}
