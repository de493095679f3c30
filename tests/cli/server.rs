//! A running `sdl serve`, spoken to over its pipes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, column};

pub struct Server(Child, BufReader<ChildStdout>);

impl Server {
    pub fn start(sandbox: &Sandbox, flags: &str) -> Self {
        Self::run(sandbox.command(env!("CARGO_BIN_EXE_sdl")).arg("serve").args(flags.split_whitespace()))
    }

    /// Runs a command that serves, and shakes hands.
    pub fn run(command: &mut Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut server = Self(process, replies);
        let client = json!({"name": "test", "version": "1"});
        server.ask("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
        server.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        server
    }

    pub fn send(&mut self, message: Value) {
        writeln!(self.0.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        loop {
            let mut message = self.receive();
            if message["id"] == 1 {
                return message["result"].take();
            }
        }
    }

    /// The next reply or notification. Anything else on standard output fails the test.
    pub fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.1.read_line(&mut line).unwrap();
        serde_json::from_str(&line).expect("the server is running")
    }

    /// All that a model would see of a reply or an error, with any warning.
    pub fn shown(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.ask("tools/call", json!({"name": tool, "arguments": arguments}));
        column(&result["content"], "text").join("\n")
    }

    pub fn shown_card(&mut self, symbol: &str) -> String {
        self.shown("symbol.getCard", json!({"symbolId": symbol}))
    }

    /// Closes the server's input, as a client does when it leaves, and waits for it to end.
    pub fn leave(mut self) -> ExitStatus {
        self.0.wait().unwrap()
    }

    pub fn process_id(&self) -> u32 {
        self.0.id()
    }

    /// The text of the reply, or of the error.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let result = self.ask("tools/call", json!({"name": tool, "arguments": arguments}));
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }

    pub fn card(&mut self, symbol: &str) -> Result<String, String> {
        self.call("symbol.getCard", json!({"symbolId": symbol}))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
