//! Reads of environment variables, in any language.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use regex::bytes::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use super::syntax::{assignment, is_string};
use super::{Placed, row};
use crate::base::kinds::Wire;
use crate::semantics::extract::Node;
use crate::semantics::extract::Role;

/// It is matched against the text around each `env`, which costs far less than a search of the whole file.
static READ: LazyLock<Regex> = LazyLock::new(|| {
    let lookups = r"[gG]et[eE]nv(?:\(\)\.get(?:OrDefault)?)?|LookupEnv|get_env|fetch_env!?|GetEnvironmentVariable|environ(?:\.get|\.setdefault)?";
    let more = r"ENV(?:\.fetch)?|_ENV|option_env!|env(?:!|::var|::var_os|\.get)?|(?:processInfo|Platform)\.environment";
    let by_string = format!(r#"\b(?:{lookups}|{more})\s*[(\[]\s*["']([A-Za-z_]\w*)["']"#);
    let by_field = r"\b(?:process|meta)\.env\??\.([A-Za-z_]\w*)";
    let by_constant = r"\b(?:[gG]etenv|LookupEnv|environ(?:\.get)?|env::var(?:_os)?)[(\[]([A-Z]\w*)[,)\]]";
    let without_brackets = r#"(?:\b(?:getenv|getEnv|lookupEnv) "|\$ENV\{["']?|\$[eE]nv:)([A-Za-z_]\w*)"#;
    RegexBuilder::new(&format!("{by_string}|{by_field}|{by_constant}|{without_brackets}"))
        .unicode(false)
        .build()
        .expect("a test uses it")
});
/// A file that gives the process's environment a name of its own.
static ALIAS: LazyLock<Regex> = LazyLock::new(|| {
    let imported = r"from os import (?:\([^)]*|.*)(?:\benviron\b|\*)";
    let assigned = r"\benv(?:iron)?\b[^=\n]*= ?(?:dict\()?(?:os\.environ|process\.env|ENV)(?:\.copy\(\))?\s*[,;)\n]";
    RegexBuilder::new(&format!("{imported}|{assigned}")).unicode(false).build().expect("a test uses it")
});
const PROCESSES: [&str; 5] = ["os.", "process.", "meta.", "Deno.", "sys."];
const CGI_PREFIXES: [&str; 8] =
    ["CONTENT_", "HTTP_", "PATH_INFO", "QUERY_", "REMOTE_", "REQUEST_", "SCRIPT_", "SERVER_"];
static MARKS: LazyLock<[Finder; 3]> = LazyLock::new(|| ["env", "Env", "ENV"].map(Finder::new));
const FOLLOWERS: [&str; 14] =
    ["(", " (", " \"", "[", "{", ".", "?", "!", ":", "iron(", "iron[", "iron.", "ironment[", "ironmentV"];
const BEFORE_MARK: usize = 16;
const AFTER_MARK: usize = 160;

pub(super) fn reads(root: Node) -> Vec<Placed> {
    let text = root.source_between(0, root.end()).as_bytes();
    let (mut found, mut constants, mut has_alias) = (Vec::new(), None, None);
    for mark in MARKS.iter().flat_map(|mark| mark.find_iter(text)) {
        if text[..mark].ends_with(b"process.") {
            found.extend(destructured(root.leaf_at(mark)));
        }
        let near = &text[..text.len().min(mark + AFTER_MARK)];
        let after = &near[mark + "env".len()..];
        // Most are parts of other words, and compiling the pattern takes a millisecond.
        if !FOLLOWERS.iter().any(|next| after.starts_with(next.as_bytes())) {
            continue;
        }
        let mut start = mark.saturating_sub(BEFORE_MARK);
        while let Some(read) = READ.captures_at(near, start).filter(|read| read.get_match().start() <= mark) {
            start = read.get_match().end();
            let Some(name) = read.iter().skip(1).flatten().next().filter(|name| name.start() > mark) else { continue };
            let (at, mut name) = (root.leaf_at(mark), String::from_utf8_lossy(name.as_bytes()));
            if read.get(3).is_some() {
                name =
                    constants.get_or_insert_with(|| constants_of(root)).get(&*name).copied().unwrap_or_default().into();
            }
            // Many things are called `env`, but their keys are in lower case.
            let is_usual = name.contains(char::is_uppercase) || !name.is_empty() && text[..mark].ends_with(b"get");
            if !is_code(at, start) || is_assigned(&text[start..]) || !is_usual {
                continue;
            }
            if !may_be_request(text, mark, &name) || *has_alias.get_or_insert_with(|| ALIAS.is_match(text)) {
                found.push((at.start_position(), row(Wire::ReadsVariable, at.line(), "", &name)));
            }
        }
    }
    found
}

/// WSGI passes a request as a map called `environ`, and Rack as one called `env` with the keys of CGI.
fn may_be_request(text: &[u8], mark: usize, key: &str) -> bool {
    let (before, map) = text.split_at(mark);
    let is_called = |name: &str| matches!(map.strip_prefix(name.as_bytes()), Some([b'[' | b'.', ..]));
    let is_cgi = CGI_PREFIXES.iter().any(|prefix| key.starts_with(prefix));
    (is_called("environ") || is_called("env") && is_cgi)
        && !PROCESSES.iter().any(|owner| before.ends_with(owner.as_bytes()))
}

/// Those whose value is a string that could be a variable's name.
fn constants_of(root: Node<'_>) -> FxHashMap<&str, &str> {
    let strings = root.descendants().filter_map(assignment).filter(|(_, value)| is_string(*value));
    let named = strings.map(|(name, value)| (name.text(), value.text().trim_matches(['"', '\''])));
    named.filter(|(_, value)| value.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')).collect()
}

/// Not a comment or a string, in which one token spans the whole match, up to `end`.
fn is_code(token: Node, end: usize) -> bool {
    token.role() != Role::Comment && (token.end() < end || !token.text().contains([' ', '(', '[', '.', '\n']))
}

fn is_assigned(rest: &[u8]) -> bool {
    let rest = rest.strip_prefix(b"]").or(rest.strip_prefix(b"}")).unwrap_or(rest).trim_ascii_start();
    rest.starts_with(b"=") && !rest.starts_with(b"==")
}

/// `const { PORT } = process.env`.
fn destructured(env: Node) -> Vec<Placed> {
    let pattern = env
        .parent()
        .filter(|value| value.field_name() == "value")
        .and_then(|value| value.parent()?.child("object_pattern"));
    let read = |field: Node| {
        let name = field.first().unwrap_or(field).text();
        (field.start_position(), row(Wire::ReadsVariable, field.line(), "", name))
    };
    crate::semantics::extract::children(pattern).filter(|field| field.kind() != "rest_pattern").map(read).collect()
}
