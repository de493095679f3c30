//! Each mistake gets its cause and the command that mends it.

use std::process::Stdio;

use crate::sandbox::Sandbox;

const FILE: [(&str, &str); 1] = [("a.py", "def f(): pass\n")];

#[test]
fn an_unknown_revision() {
    let repository = Sandbox::repository(&FILE);
    repository.refuses("build mian", &["unknown revision `mian`", "did you mean `main`"]);
    repository.refuses("delta nope..HEAD", &["unknown revision `nope`", "git fetch"]);
    repository.refuses("build -- --output=x", &["unknown revision"]);
    Sandbox::folder(&FILE).refuses("delta main..HEAD", &["not in a git repository", "-C DIR"]);
}

#[test]
fn a_shallow_clone_without_the_merge_base() {
    let origin = Sandbox::repository(&FILE);
    origin.git("switch -q -c topic");
    origin.commit(&[("b.py", "")]);
    let clone = origin.clone_with("--depth 1 --no-single-branch");
    clone.refuses("delta main..HEAD", &["did you mean `origin/main`"]);
    clone.refuses("delta origin/main..HEAD", &["no merge base in this shallow clone", "git fetch --unshallow"]);
    clone.git("fetch -q --unshallow");
    assert!(clone.sdl("delta origin/main..HEAD").contains("b.py"));
}

#[test]
fn an_empty_repository() {
    let repository = Sandbox::folder(&[]);
    repository.git("init -q");
    repository.refuses("build", &["empty repository", "sdl build"]);
    repository.refuses("build HEAD", &["no commits yet", "git commit"]);
    repository.refuses("delta main..HEAD", &["no commits yet", "git commit"]);
}

#[test]
fn a_missing_index() {
    let repository = Sandbox::repository(&FILE);
    for command in ["dump symbols", "tables", "call repo.status"] {
        repository.refuses(command, &["no index in", "run `sdl build`"]);
    }
    repository.refuses("serve --index main", &["no index for `main`", "sdl build main"]);
}

#[test]
fn a_bad_config() {
    for (config, cause) in
        [("exclud = []", "unknown field `exclud`"), ("exclude = [", "line 1"), ("[languages]\nx = 'cobol'", "`cobol`")]
    {
        Sandbox::folder(&[("sdl.toml", config)]).refuses("build", &["sdl.toml is not valid", cause, "sdl build"]);
    }
}

#[test]
fn bad_tool_arguments() {
    let folder = Sandbox::folder(&[("a.py", "def f(): pass\n"), ("b.py", "def f(): pass\n")]);
    folder.sdl("build");
    folder.refuses("call symbol.find", &["no tool", "sdl_symbol_search"]);
    folder.refuses("call symbol.search {query}", &["not a JSON object"]);
    folder.refuses(r#"call symbol.search {"needle":"f"}"#, &["`needle`", "query"]);
    folder.refuses(r#"call symbol.search {"query":"f","limit":0}"#, &["limit is 0", "1 to 1000"]);
    folder.refuses(r#"call symbol.search {"query":"f","kinds":["fn"]}"#, &["kinds[0]", "`function`"]);
    folder.refuses(r#"call symbol.search {"query":"f","cursor":"1@x"}"#, &["cursor"]);
    folder.refuses(r#"call symbol.getCard {"symbolId":"f"}"#, &["a.py:f, b.py:f"]);
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let repository = Sandbox::repository(&FILE);
    for command in ["build", "dump symbols", "delta HEAD", "tables --json", "call repo.status", "languages", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut sdl = repository.command(env!("CARGO_BIN_EXE_sdl"));
        sdl.args(command.split(' ')).stdin(Stdio::null()).stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(sdl.status().unwrap().code(), Some(0), "{command}");
    }
}
