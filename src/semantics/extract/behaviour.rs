//! Finds what a function insists on, and what it touches outside itself, for the function's card.
//!
//! Invariant: only the function's own text is read. Callees are known by their spelling and are never followed, and
//! the symbols nested in the function speak for themselves.

use super::grammar::Action;
use super::node::Node;
use super::signature::fragment;
use super::tree::Claim;
use crate::base::text;

const MAX_ENTRIES: usize = 8;
const ENTRY_CHARS: usize = 100;
/// No callee that is known here is longer than this.
const MAX_CALLEE_BYTES: usize = 60;

/// The functions and macros that check a condition.
const CHECKS: [&str; 12] = [
    "assert",
    "assert_eq",
    "assert_ne",
    "debug_assert",
    "debug_assert_eq",
    "ensure",
    "invariant",
    "precondition",
    "requireNotNull",
    "Objects.requireNonNull",
    "Debug.Assert",
    "Preconditions.checkArgument",
];
/// How the statements that end a function with an error start.
const FAILING_STATEMENTS: [&str; 3] = ["raise ", "throw ", "return Err("];
/// The functions and macros that do the same.
const FAILING_CALLEES: [&str; 6] = ["panic", "bail", "raise", "fail", "abort", "fatalError"];

#[derive(Default)]
pub struct Behaviour {
    /// Entries such as `assert size > 0` and `fails if name is None`.
    pub invariants: Vec<String>,
    /// Entries such as `files: os.remove` and `global: counter`.
    pub side_effects: Vec<String>,
}

impl Behaviour {
    /// The symbols inside `body` must have been closed, so that their nodes are claimed.
    pub fn of(body: Node) -> Self {
        let mut behaviour = Self::default();
        let mut end_of_inner_symbol = 0;
        for node in body.descendants() {
            if node.claimed() == Claim::Symbol {
                end_of_inner_symbol = end_of_inner_symbol.max(node.end());
            }
            if node.start() >= end_of_inner_symbol {
                behaviour.note(node);
            }
        }
        behaviour
    }

    fn note(&mut self, node: Node) {
        match node.action() {
            Action::None => {}
            Action::Call => self.note_call(node),
            Action::Assert => add_entry(&mut self.invariants, fragment(node).trim_end_matches(';').to_owned()),
            Action::Global => add_entry(&mut self.side_effects, fragment(node).replacen(' ', ": ", 1)),
            Action::Branch => {
                if let Some(condition) = failing_condition(node) {
                    add_entry(&mut self.invariants, format!("fails if {}", fragment(condition)));
                }
            }
        }
    }

    fn note_call(&mut self, call: Node) {
        let callee = callee(call);
        if CHECKS.contains(&callee) {
            add_entry(&mut self.invariants, fragment(call));
        } else if let Some(touched) = touched_by(callee) {
            add_entry(&mut self.side_effects, format!("{touched}: {callee}"));
        }
    }
}

fn add_entry(entries: &mut Vec<String>, entry: String) {
    let entry = text::clip(entry, ENTRY_CHARS);
    if entries.len() < MAX_ENTRIES && !entries.contains(&entry) {
        entries.push(entry);
    }
}

/// The text before a call's arguments. It is empty if they do not start soon.
fn callee<'t>(call: Node<'t>) -> &'t str {
    let text = call.text();
    let end = text.bytes().take(MAX_CALLEE_BYTES).position(|byte| matches!(byte, b'(' | b'!' | b' ' | b'<'));
    &text[..end.unwrap_or(0)]
}

/// What a well-known callee touches, going by its first name and the rest: `os` and `remove` in `os.remove`.
fn touched_by(callee: &str) -> Option<&'static str> {
    let callee = callee.trim_start_matches("std::").trim_start_matches("tokio::");
    let (first, rest) = callee.split_once(['.', ':']).unwrap_or((callee, ""));
    let touched = match (first, rest.trim_start_matches(':')) {
        ("open" | "fopen" | "unlink" | "mkdir" | "file_put_contents" | "file_get_contents", "")
        | ("fs" | "shutil" | "Files" | "FileUtils" | "File" | "Directory" | "ioutil", _)
        | ("os", "remove" | "unlink" | "rename" | "mkdir" | "makedirs" | "Open" | "Create" | "Remove" | "RemoveAll")
        | ("os", "ReadFile" | "WriteFile" | "MkdirAll") => "files",
        ("fetch" | "urlopen" | "socket" | "curl_exec", "")
        | ("requests" | "httpx" | "axios" | "reqwest" | "TcpStream" | "URLSession", _)
        | ("http" | "https" | "net", "Get" | "Post" | "get" | "request" | "Dial" | "Listen" | "ListenAndServe") => {
            "network"
        }
        ("system" | "popen" | "exit" | "fork", "")
        | ("subprocess" | "child_process", _)
        | ("os" | "sys" | "process" | "System" | "exec", "system" | "exit" | "Exit" | "Command") => "process",
        ("setenv" | "putenv", "") | ("os" | "env", "putenv" | "Setenv" | "set_var") => "environment",
        (
            "cursor" | "db" | "tx" | "conn" | "connection",
            "execute" | "executemany" | "query" | "Exec" | "Query" | "commit",
        ) => "database",
        ("print" | "println" | "eprintln" | "printf" | "puts", "")
        | ("console" | "Console" | "logging" | "logger" | "log", _)
        | ("fmt", "Print" | "Println" | "Printf")
        | ("System", "out.println" | "err.println") => "output",
        _ => return None,
    };
    Some(touched)
}

/// The condition of a branch that fails at once: `size < 0` in `if (size < 0) { throw error; }`.
fn failing_condition(branch: Node) -> Option<Node> {
    let condition = branch.field("condition")?;
    let consequence = branch.field("consequence").or(branch.field("body"))?;
    if !starts_by_failing(consequence) {
        return None;
    }
    if condition.kind() == "parenthesized_expression" {
        return Some(condition.first().unwrap_or(condition));
    }
    Some(condition)
}

fn starts_by_failing(block: Node) -> bool {
    let code = block.text().trim_start_matches(['{', ' ', '\n', '\t']);
    let starts_by_calling = |name: &&str| code.strip_prefix(name).is_some_and(|rest| rest.starts_with(['(', '!']));
    FAILING_STATEMENTS.iter().any(|start| code.starts_with(start)) || FAILING_CALLEES.iter().any(starts_by_calling)
}
