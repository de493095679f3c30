//! A temporary folder in which to write files and run `git` and `sdl`.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn folder(files: &[(&str, &str)]) -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        files.iter().for_each(|(path, text)| sandbox.write(path, text));
        sandbox
    }

    /// A repository with one commit on `main`.
    pub fn repository(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::folder(files);
        sandbox.git("init -q -b main");
        sandbox.commit(&[]);
        sandbox
    }

    /// Two commits of a small program. The second breaks a caller.
    pub fn shop() -> Self {
        let repository = Self::repository(&[
            (".gitignore", "*.sdl\n"),
            ("till.py", "def total(prices):\n    return sum(prices)\n"),
            ("shop.py", "from till import total\n\ndef pay(cart):\n    cart.empty()\n    return total(cart)\n"),
            ("notes.md", "Prices are in cents.\n"),
        ]);
        repository.commit(&[("till.py", "def total(prices, tax):\n    return sum(prices) * tax\n")]);
        repository
    }

    pub fn commit_id(&self, revision: &str) -> String {
        self.git(&format!("rev-parse {revision}")).trim().to_owned()
    }

    pub fn clone_with(&self, options: &str) -> Self {
        let clone = Self::folder(&[]);
        clone.git(&format!("clone -q {options} file://{} .", self.0.path().display()));
        clone
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    /// The files below a folder, sorted, relative to the sandbox.
    pub fn files_in(&self, folder: &str) -> Vec<String> {
        let found = ignore::WalkBuilder::new(self.path(folder)).standard_filters(false).build().flatten();
        let files = found.map(|file| file.into_path()).filter(|path| path.is_file());
        let mut names: Vec<_> =
            files.map(|path| path.strip_prefix(self.0.path()).unwrap().display().to_string()).collect();
        names.sort();
        names
    }

    pub fn read(&self, path: &str) -> Vec<u8> {
        fs::read(self.path(path)).unwrap()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub fn commit(&self, files: &[(&str, &str)]) {
        files.iter().for_each(|(path, text)| self.write(path, text));
        self.git("add --all");
        self.git("-c user.name=Test -c user.email=test@example.test commit -q --allow-empty -m change");
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env_remove("SDL_STORE").env_remove("SDL_LOG").env_remove("GIT_DIR");
        command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("SDL_AUDIT_LOG", self.path("audit.jsonl")).env_remove("SDL_LADDER").env_remove("SDL_REMOTE");
        command
    }

    pub fn git(&self, arguments: &str) -> String {
        succeeded(self.command("git").args(arguments.split_whitespace()).output().unwrap())
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command(env!("CARGO_BIN_EXE_sdl")).args(arguments).output().unwrap()
    }

    pub fn sdl(&self, arguments: &str) -> String {
        succeeded(self.run(&arguments.split_whitespace().collect::<Vec<_>>()))
    }

    pub fn status(&self, arguments: &str) -> i32 {
        self.run(&arguments.split_whitespace().collect::<Vec<_>>()).status.code().unwrap()
    }

    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.sdl(arguments)).unwrap()
    }

    /// Builds, and gives the index id.
    pub fn index(&self, options: &str) -> String {
        self.json(&format!("build --json {options}"))["index"].as_str().unwrap().to_owned()
    }

    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        serde_json::from_str(&succeeded(self.run(&["call", tool, &arguments.to_string()]))).unwrap()
    }

    pub fn call_text(&self, tool: &str, arguments: Value) -> String {
        succeeded(self.run(&["call", "--text", tool, &arguments.to_string()]))
    }

    pub fn card(&self, symbol: &str) -> Value {
        self.call("symbol.getCard", serde_json::json!({"symbolId": symbol, "maxItems": 100}))["card"].take()
    }

    /// The cells of `sdl dump`, without the header.
    pub fn dump(&self, what: &str) -> Vec<Vec<String>> {
        let table = self.sdl(&format!("dump {what}"));
        table.lines().skip(1).map(|line| line.split('\t').map(str::to_owned).collect()).collect()
    }

    /// Expects exit status 2, no result, and a message with each of `parts`.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, parts: &[&str]) {
        let output = self.run(&arguments.split_whitespace().collect::<Vec<_>>());
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{message}");
        for part in parts {
            assert!(message.contains(part), "`{part}` is not in: {message}");
        }
    }
}

#[track_caller]
fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// One field of each object in a JSON list.
pub fn column<'v>(list: &'v Value, field: &str) -> Vec<&'v str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}
