//! Hashes of syntax that ignore position, formatting and comments.
//!
//! The shape of the tree is hashed along with its tokens. That keeps meaningful indentation and
//! precedence, while brackets, commas and semicolons themselves can be dropped.

use std::cell::Cell;

use xxhash_rust::xxh3::xxh3_64;

use super::grammar::Role;
use super::tree::{Claim, Node};

/// Bytes that UTF-8 never holds, so no text can imitate structure.
const OPEN: u8 = 0xFD;
const CLOSE: u8 = 0xFE;
const END_OF_TOKEN: u8 = 0xFF;

pub struct Fingerprint<'t> {
    bytes: Vec<u8>,
    without: [Option<Node<'t>>; 2],
    without_symbols: bool,
    without_visibility: bool,
}

thread_local! {
    /// A fingerprint's bytes are only hashed, so each takes over the memory of the one before.
    static SPARE: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

impl Default for Fingerprint<'_> {
    fn default() -> Self {
        Self { bytes: SPARE.take(), without: [None; 2], without_symbols: false, without_visibility: false }
    }
}

impl<'t> Fingerprint<'t> {
    /// A declaration, less its name, body and visibility. `context` is that of an `impl` block.
    pub fn interface(parts: &[Node<'t>], without: [Option<Node<'t>>; 2], context: u64) -> u64 {
        let mut print = Self { without, without_visibility: true, ..Self::default() };
        if context != 0 {
            print.bytes.extend(context.to_le_bytes());
        }
        // The outermost node can be an `export` wrapper, which is visibility too.
        parts.iter().for_each(|&part| _ = if part.is_leaf() { print.write(part) } else { print.write_contents(part) });
        print.finish()
    }

    pub fn body(body: Node<'t>, without_symbols: bool) -> u64 {
        let mut print = Self { without_symbols, ..Self::default() };
        print.write(body);
        print.finish()
    }

    /// The body of a type or module. An empty one equals one that holds only symbols.
    pub fn container(body: Node<'t>) -> u64 {
        let mut print = Self { without_symbols: true, ..Self::default() };
        body.tokens().for_each(|child| _ = print.write(child));
        print.finish()
    }

    pub fn words(text: &str) -> u64 {
        let mut print = Self::default();
        text.split_whitespace().for_each(|word| print.token(word));
        print.finish()
    }

    pub fn combine(first: u64, second: u64) -> u64 {
        match first.min(second) {
            0 => first | second,
            _ => xxh3_64(&[first.to_le_bytes(), second.to_le_bytes()].concat()),
        }
    }

    fn finish(mut self) -> u64 {
        let hash = if self.bytes.is_empty() { 0 } else { xxh3_64(&self.bytes) };
        self.bytes.clear();
        SPARE.set(self.bytes);
        hash
    }

    fn token(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
        self.bytes.push(END_OF_TOKEN);
    }

    /// Returns whether the node is left out because it is hashed elsewhere.
    fn write(&mut self, node: Node<'t>) -> bool {
        node.hidden_words().for_each(|word| self.token(word));
        match node.claimed() {
            Claim::Doc => return true,
            Claim::Symbol if self.without_symbols => return true,
            _ if self.without.contains(&Some(node)) => return false,
            _ => {}
        }
        match node.role() {
            // These comments are directives to the compiler.
            Role::Comment if node.text().starts_with("//go:") => self.token(node.text().trim_end()),
            Role::Comment => {}
            Role::Layout if is_meaningful(node) => self.token(node.text()),
            Role::Layout => {}
            // After the name, it is the visibility of a parameter.
            Role::Visibility
                if self.without_visibility && self.without[0].is_none_or(|name| node.start() < name.start()) => {}
            Role::Quoted => self.quoted(node),
            Role::Verbatim => self.string_content(node.text()),
            Role::Loose => {
                let words = node.text().split_whitespace().filter(|word| *word != "\\");
                words.for_each(|word| self.token(word));
            }
            Role::Unparsed => node.lexemes().into_iter().for_each(|lexeme| self.token(lexeme)),
            Role::Transparent if !brackets_matter(node) => return self.write_contents(node),
            Role::Flat => node
                .descendants()
                .filter(|part| part.is_leaf() && part.role() != Role::Layout)
                .for_each(|token| _ = self.write(token)),
            // `(a)` without a comma is no tuple.
            Role::Tuple if node.text().starts_with('(') && node.kind() == "tuple_pattern" && !node.has_token(",") => {
                return self.write_contents(node);
            }
            Role::Chain if node.children().nth(1).is_none() && !node.text().ends_with(';') => {
                return self.write_contents(node);
            }
            _ if node.is_leaf() => match node.text().as_bytes() {
                [b'0'..=b'9', ..] if !node.kind().contains("string") => self.token(&node.text().to_ascii_lowercase()),
                [b'#', b' ' | b'\t', ..] if node.kind().is_empty() => self.token(&node.text().replace([' ', '\t'], "")),
                _ => self.token(node.text()),
            },
            _ => {
                let start = self.bytes.len();
                self.bytes.push(OPEN);
                self.bytes.extend(node.kind_hash().to_le_bytes());
                if self.write_contents(node) {
                    self.bytes.truncate(start);
                    return true;
                }
                self.bytes.push(CLOSE);
            }
        }
        false
    }

    /// A wrapper goes with its contents: `const` is no code of its own in `const a = 1, b = 2`.
    fn write_contents(&mut self, node: Node<'t>) -> bool {
        let start = self.bytes.len();
        let (mut any_elsewhere, mut any_here) = (false, false);
        let mut at = node.start();
        for child in node.tokens() {
            self.gap(node, at, child.start());
            at = child.end();
            let before = self.bytes.len();
            any_elsewhere |= self.write(child);
            any_here |= self.bytes.len() > before && !child.kind().is_empty();
        }
        self.gap(node, at, node.end());
        let all_elsewhere = any_elsewhere && !any_here;
        if all_elsewhere {
            self.bytes.truncate(start);
        }
        all_elsewhere
    }

    /// A grammar can leave text out of the tree, such as the `br` of a raw string.
    fn gap(&mut self, node: Node, start: usize, end: usize) {
        if start < end && node.grammar().mask.is_none() {
            let gap = node.source_between(start, end);
            if !gap.bytes().all(|byte| byte.is_ascii_whitespace() || byte == b'\\') {
                let is_layout = gap.trim() == ";" && node.role() != Role::Separated;
                gap.split_whitespace().filter(|_| !is_layout).for_each(|word| self.token(word));
            }
        }
    }

    /// Keeps a prefix such as Python's `rb`, and drops the quotes.
    fn quoted(&mut self, node: Node) {
        let text = node.text();
        if node.field_name() == "key" && !node.is_leaf() {
            // `{"a": 1}` is `{a: 1}`.
            return self.token(node.source_between(node.start() + 1, node.end() - 1));
        }
        let (prefix, quoted) = text.split_at(text.find(['"', '\'']).unwrap_or(0));
        self.bytes.extend(prefix.bytes().map(|byte| byte.to_ascii_lowercase()).filter(|&byte| byte != b'u'));
        self.bytes.push(b'"');
        // A rule without children is a lone delimiter; its string's contents are siblings.
        let inside = if node.is_leaf() { None } else { quoted.get(1..quoted.len().saturating_sub(1)) };
        self.string_content(inside.unwrap_or(""));
    }

    /// Changing the quotes changes which of them need a backslash.
    fn string_content(&mut self, text: &str) {
        match text.contains('\\') {
            true => self.token(&text.replace("\\'", "'").replace("\\\"", "\"")),
            false => self.token(text),
        }
    }
}

/// Whether a comma or semicolon says more than the shape of the tree does.
fn is_meaningful(mark: Node) -> bool {
    if !matches!(mark.text(), "," | ";") {
        return false;
    }
    let is_trailing = || {
        let next = mark.following().find(|next| next.role() != Role::Comment);
        mark.text() == "," && next.is_none_or(|next| matches!(next.text(), ")" | "]" | "}" | ":"))
    };
    match mark.parent().map(Node::role) {
        Some(Role::Separated) => !is_trailing(),
        Some(Role::Tuple) => is_trailing() && mark.preceding().all(|before| before.text() != ","),
        _ => false,
    }
}

/// `(a.b)()` calls a field in Rust, and `(a?.b).c` ends a chain in JavaScript.
fn brackets_matter(node: Node) -> bool {
    match (node.field_name(), node.first()) {
        ("function", Some(inner)) => inner.kind() == "field_expression",
        ("object", Some(inner)) => inner.child("optional_chain").is_some(),
        _ => false,
    }
}
