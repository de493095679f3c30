//! Finds reads of environment variables, in any language.
//!
//! Nearly every way to read one has `env` in it. Each place where those letters stand is a "mark", and only the text
//! around a mark is matched against the pattern, which costs far less than a search of the whole file.
//!
//! Invariant: a row holds a variable's name, and never its value or default.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use regex::bytes::{Captures, Regex, RegexBuilder};
use rustc_hash::{FxHashMap, FxHashSet};

use super::syntax::{Assignment, string_assignments};
use super::variable_aliases::Aliases;
use super::{Placed, row};
use crate::base::kinds::Wire;
use crate::semantics::extract::{Node, Role, children};

static MARKS: LazyLock<[Finder; 3]> = LazyLock::new(|| ["env", "Env", "ENV"].map(Finder::new));
/// What can follow the mark in a read.
const FOLLOWERS: [&str; 14] =
    ["(", " (", " \"", "[", "{", ".", "?", "!", ":", "iron(", "iron[", "iron.", "ironment[", "ironmentV"];
/// How far a read can reach on each side of its mark.
const BYTES_BEFORE_MARK: usize = 16;
const BYTES_AFTER_MARK: usize = 160;

/// Matches a read. Each of its four forms has one group, which holds the name.
static READ: LazyLock<Regex> = LazyLock::new(|| {
    let lookups = r"[gG]et[eE]nv(?:\(\)\.get(?:OrDefault)?)?|LookupEnv|get_env|fetch_env!?|GetEnvironmentVariable|environ(?:\.get|\.setdefault)?";
    let more = r"ENV(?:\.fetch)?|_ENV|option_env!|env(?:!|::var|::var_os|\.get|\.(?:str|bool|int|float|list|dict|json|url|db|cache))?|(?:processInfo|Platform)\.environment";
    let by_string = format!(r#"\b(?:{lookups}|{more})\s*[(\[]\s*["']([A-Za-z_]\w*)["']"#);
    let by_field = r"\b(?:process|meta|Bun)\.env\??\.([A-Za-z_]\w*)";
    let by_constant = r"\b(?:[gG]etenv|LookupEnv|environ(?:\.get)?|env::var(?:_os)?)[(\[]([A-Z]\w*)[,)\]]";
    let without_brackets = r#"(?:\b(?:getenv|getEnv|lookupEnv) "|\$ENV\{["']?|\$[eE]nv:)([A-Za-z_]\w*)"#;
    RegexBuilder::new(&format!("{by_string}|{by_field}|{by_constant}|{without_brackets}"))
        .unicode(false)
        .build()
        .expect("a test uses it")
});
/// The group of [`READ`] that holds the name of a constant, as in `getenv(PORT_KEY)`, rather than of the variable.
const CONSTANT_GROUP: usize = 3;

/// Matches in a file that gives the process's environment a name of its own.
static ALIAS: LazyLock<Regex> = LazyLock::new(|| {
    let imported = r"from os import (?:\([^)]*|.*)(?:\benviron\b|\*)";
    let assigned = r"\benv(?:iron)?\b[^=\n]*= ?(?:dict\()?(?:os\.environ|process\.env|ENV)(?:\.copy\(\))?\s*[,;)\n]";
    RegexBuilder::new(&format!("{imported}|{assigned}")).unicode(false).build().expect("a test uses it")
});
/// An `env` or `environ` after one of these is the environment of the process.
const PROCESS_QUALIFIERS: [&str; 5] = ["os.", "process.", "meta.", "Deno.", "sys."];
/// How the keys start that CGI gives to the parts of a request.
const CGI_PREFIXES: [&str; 8] =
    ["CONTENT_", "HTTP_", "PATH_INFO", "QUERY_", "REMOTE_", "REQUEST_", "SCRIPT_", "SERVER_"];

/// The rows for the reads in a file, in no particular order.
pub(super) fn reads(root: Node) -> Vec<Placed> {
    let text = root.source_between(0, root.end()).as_bytes();
    let file = File { root, text, constants: OnceCell::new(), has_alias: OnceCell::new() };
    let mut found = Vec::new();
    let mut aliases = Aliases::default();
    aliases.add_imports(root, &mut found);
    for mark in MARKS.iter().flat_map(|finder| finder.find_iter(text)) {
        let word = root.leaf_at(mark);
        if (text[..mark].ends_with(b"process.") || text[..mark].ends_with(b"meta."))
            && let Some(environment) = word.parent()
        {
            add_destructured(environment, &mut found);
        }
        aliases.add_around(word);
        file.add_reads_around(mark, &mut found);
    }
    aliases.add_reads(root, &mut found);
    // An alias that is called `env` is found in both ways.
    let mut seen = FxHashSet::default();
    found.retain(|read| seen.insert((read.row.line, read.row.name.clone())));
    found
}

/// The file that is searched. The answers that take a pass over all of it are worked out only if they are needed.
struct File<'t> {
    root: Node<'t>,
    text: &'t [u8],
    constants: OnceCell<FxHashMap<&'t str, &'t str>>,
    has_alias: OnceCell<bool>,
}

impl<'t> File<'t> {
    fn add_reads_around(&self, mark: usize, found: &mut Vec<Placed>) {
        let window = &self.text[..self.text.len().min(mark + BYTES_AFTER_MARK)];
        let after_mark = &window[mark + "env".len()..];
        // Most marks are parts of other words, and compiling the pattern takes a millisecond.
        if !FOLLOWERS.iter().any(|follower| after_mark.starts_with(follower.as_bytes())) {
            return;
        }
        let mut search_from = mark.saturating_sub(BYTES_BEFORE_MARK);
        while let Some(read) = READ.captures_at(window, search_from)
            && read.get_match().start() <= mark
        {
            search_from = read.get_match().end();
            if let Some(name) = self.variable_name(&read, mark)
                && self.is_real_read(&name, mark, read.get_match().end())
            {
                found.push(read_at(self.root.leaf_at(mark), &name));
            }
        }
    }

    /// The variable that a match names. It is `None` if the match is that of an earlier mark, or if it names a
    /// constant that the file does not define.
    fn variable_name(&self, read: &Captures<'t>, mark: usize) -> Option<Cow<'t, str>> {
        let written = (1..read.len()).find_map(|group| read.get(group))?;
        if written.start() <= mark {
            return None;
        }
        let written = String::from_utf8_lossy(written.as_bytes());
        if read.get(CONSTANT_GROUP).is_none() {
            return Some(written);
        }
        let constants = self.constants.get_or_init(|| constants_of(self.root));
        constants.get(&*written).map(|&name| Cow::from(name))
    }

    /// Whether a match that ends at the offset `end` is code that reads the environment of the process.
    fn is_real_read(&self, name: &str, mark: usize, end: usize) -> bool {
        // Many things are called `env`, but their keys are in lower case. Only `getenv` leaves no doubt.
        let is_getenv = self.text[..mark].ends_with(b"get");
        let is_likely_name = name.contains(char::is_uppercase) || (is_getenv && !name.is_empty());
        if !is_likely_name || !is_code(self.root.leaf_at(mark), end) || is_assigned(&self.text[end..]) {
            return false;
        }
        !may_be_request(self.text, mark, name) || *self.has_alias.get_or_init(|| ALIAS.is_match(self.text))
    }
}

pub(super) fn read_at(node: Node, name: &str) -> Placed {
    Placed::at(node, row(Wire::ReadsVariable, node.line(), "", name))
}

/// WSGI passes a request as a map called `environ`, and Rack as one called `env` with the keys of CGI.
fn may_be_request(text: &[u8], mark: usize, key: &str) -> bool {
    let (before, map) = text.split_at(mark);
    if PROCESS_QUALIFIERS.iter().any(|qualifier| before.ends_with(qualifier.as_bytes())) {
        return false;
    }
    let map_is_called = |name: &str| matches!(map.strip_prefix(name.as_bytes()), Some([b'[' | b'.', ..]));
    let is_cgi_key = CGI_PREFIXES.iter().any(|prefix| key.starts_with(prefix));
    map_is_called("environ") || (map_is_called("env") && is_cgi_key)
}

/// The values of the file's constants, for those that hold a string that could be a variable's name.
fn constants_of(root: Node<'_>) -> FxHashMap<&str, &str> {
    let mut constants = FxHashMap::default();
    for Assignment { name, value } in string_assignments(root) {
        let value = value.text().trim_matches(['"', '\'']);
        if value.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            constants.insert(name.text(), value);
        }
    }
    constants
}

/// Whether the token at a mark is neither a comment nor a string. In a string, that one token reaches to the `end` of
/// the match, and holds more than a name.
fn is_code(token: Node, end: usize) -> bool {
    let is_string = token.end() >= end && token.text().contains([' ', '(', '[', '.', '\n']);
    token.role() != Role::Comment && !is_string
}

/// Whether the text after a match goes on to set the variable, as in `os.environ["MODE"] = "test"`.
pub(super) fn is_assigned(after_match: &[u8]) -> bool {
    let after_bracket = match after_match {
        [b']' | b'}', rest @ ..] => rest,
        _ => after_match,
    };
    let rest = after_bracket.trim_ascii_start();
    rest.starts_with(b"=") && !rest.starts_with(b"==")
}

/// Adds a read for each name in `const { PORT, HOST } = process.env`, given what stands after the `=`.
pub(super) fn add_destructured(environment: Node, found: &mut Vec<Placed>) {
    if environment.field_name() != "value" {
        return;
    }
    let pattern = environment.parent().and_then(|declarator| declarator.child("object_pattern"));
    for field in children(pattern) {
        if field.kind() != "rest_pattern" {
            let name = field.first().unwrap_or(field);
            found.push(read_at(field, name.text()));
        }
    }
}
