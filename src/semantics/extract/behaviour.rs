//! What a function insists on, and what it touches outside itself, as far as its own text shows.

use super::grammar::Action;
use super::signature::fragment;
use super::tree::{Claim, Node};
use crate::base::text;

const MAX_ENTRIES: usize = 8;
const ENTRY_CHARS: usize = 100;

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
const FAILURES: [&str; 6] = ["panic", "bail", "raise", "fail", "abort", "fatalError"];

/// What a callee of this name, or one that starts with this qualifier, touches.
fn effect(callee: &str) -> Option<&'static str> {
    let callee = callee.trim_start_matches("std::").trim_start_matches("tokio::");
    let (first, rest) =
        callee.split_once(['.', ':']).map_or((callee, ""), |(first, rest)| (first, rest.trim_start_matches(':')));
    Some(match (first, rest) {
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
    })
}

/// The text before a call's arguments.
fn callee<'t>(call: Node<'t>) -> &'t str {
    let text = call.text();
    &text[..text.bytes().take(60).position(|byte| matches!(byte, b'(' | b'!' | b' ' | b'<')).unwrap_or(0)]
}

fn fails(statement: Node) -> bool {
    let start = statement.text().trim_start_matches(['{', ' ', '\n', '\t']);
    ["raise ", "throw ", "return Err("].iter().any(|word| start.starts_with(word))
        || FAILURES.iter().any(|name| start.strip_prefix(name).is_some_and(|rest| rest.starts_with(['(', '!'])))
}

/// The invariants and the side effects.
pub fn of(body: Node) -> (Vec<String>, Vec<String>) {
    let (mut invariants, mut effects) = (Vec::new(), Vec::new());
    let add = |list: &mut Vec<String>, entry: String| {
        let entry = text::clip(entry, ENTRY_CHARS);
        if list.len() < MAX_ENTRIES && !list.contains(&entry) {
            list.push(entry);
        }
    };
    let mut inner_ends = 0;
    for node in body.descendants() {
        if node.claimed() == Claim::Symbol {
            inner_ends = node.end().max(inner_ends);
        }
        match node.action() {
            Action::None => {}
            _ if node.start() < inner_ends => {}
            Action::Call if CHECKS.contains(&callee(node)) => add(&mut invariants, fragment(node)),
            Action::Call => {
                effect(callee(node)).into_iter().for_each(|what| add(&mut effects, format!("{what}: {}", callee(node))))
            }
            Action::Assert => add(&mut invariants, fragment(node).trim_end_matches(';').to_owned()),
            Action::Global => add(&mut effects, fragment(node).replacen(' ', ": ", 1)),
            Action::Branch => {
                if let (Some(test), true) =
                    (node.field("condition"), node.field("consequence").or(node.field("body")).is_some_and(fails))
                {
                    let test = test.first().filter(|_| test.kind() == "parenthesized_expression").unwrap_or(test);
                    add(&mut invariants, format!("fails if {}", fragment(test)));
                }
            }
        }
    }
    (invariants, effects)
}
