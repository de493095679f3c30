//! Hashes syntax, so that a delta can tell which symbols changed.
//!
//! The shape of the tree is hashed along with its tokens. That keeps meaningful indentation and precedence, while
//! brackets, commas and semicolons themselves can be dropped.
//!
//! Invariant: a hash ignores position, formatting and comments. The hash of nothing is 0.

use std::cell::Cell;

use xxhash_rust::xxh3::xxh3_64;

use super::grammar::Role;
use super::node::Node;
use super::tree::Claim;

// UTF-8 never holds these bytes, so no text can imitate structure.
const OPEN: u8 = 0xFD;
const CLOSE: u8 = 0xFE;
const END_OF_TOKEN: u8 = 0xFF;

thread_local! {
    /// A fingerprint's bytes are only hashed, so each takes over the buffer of the one before.
    static SPARE_BUFFER: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// The bytes that stand for some syntax, while they are written, and what to leave out of them.
pub struct Fingerprint<'t> {
    bytes: Vec<u8>,
    skipped_name: Option<Node<'t>>,
    skipped_body: Option<Node<'t>>,
    skips_symbols: bool,
    /// Whether the fields and variants among the skipped symbols are written after all.
    keeps_fields: bool,
    skips_visibility: bool,
}

/// Which hash answers for a node.
#[derive(Clone, Copy, PartialEq)]
enum Hashed {
    /// This one does, even if the node is one that adds no bytes.
    Here,
    /// That of another symbol or of documentation does, so the node was left out.
    Elsewhere,
}

impl<'t> Fingerprint<'t> {
    /// The hash of a declaration's `parts`, less its name, body and visibility. `context` is the interface hash of the
    /// `impl` block around it, or 0.
    pub fn interface(parts: &[Node<'t>], name: Option<Node<'t>>, body: Option<Node<'t>>, context: u64) -> u64 {
        let mut print = Self { skipped_name: name, skipped_body: body, skips_visibility: true, ..Self::new() };
        if context != 0 {
            print.bytes.extend(context.to_le_bytes());
        }
        for &part in parts {
            if part.is_leaf() {
                print.write(part);
            } else {
                // The part's own kind is left out: it can be an `export` wrapper, which is visibility too.
                print.write_contents(part);
            }
        }
        print.finish()
    }

    /// The hash of a node, with any symbols that are declared in it.
    pub fn code(node: Node<'t>) -> u64 {
        let mut print = Self::new();
        print.write(node);
        print.finish()
    }

    /// The hash of a node, less the symbols that are declared in it.
    pub fn code_without_symbols(node: Node<'t>) -> u64 {
        let mut print = Self { skips_symbols: true, ..Self::new() };
        print.write(node);
        print.finish()
    }

    /// The hash of the body of a type or module. An empty one equals one that holds only symbols.
    pub fn container(body: Node<'t>) -> u64 {
        let mut print = Self { skips_symbols: true, ..Self::new() };
        for child in body.tokens() {
            print.write(child);
        }
        print.finish()
    }

    /// Like [`Self::container`], or for the value of a type alias [`Self::code_without_symbols`], but it covers the
    /// fields and variants.
    pub fn with_fields(body: Node<'t>, is_value: bool) -> u64 {
        let mut print = Self { skips_symbols: true, keeps_fields: true, ..Self::new() };
        if is_value {
            print.write(body);
        } else {
            for child in body.tokens() {
                print.write(child);
            }
        }
        print.finish()
    }

    /// The hash of prose, however its lines are wrapped.
    pub fn words(text: &str) -> u64 {
        let mut print = Self::new();
        print.write_tokens(text.split_whitespace());
        print.finish()
    }

    /// The hash of two hashes in this order. Combining with the hash of nothing changes nothing.
    pub fn combine(first: u64, second: u64) -> u64 {
        match (first, second) {
            (0, only) | (only, 0) => only,
            _ => xxh3_64([first.to_le_bytes(), second.to_le_bytes()].as_flattened()),
        }
    }

    fn new() -> Self {
        Self {
            bytes: SPARE_BUFFER.take(),
            skipped_name: None,
            skipped_body: None,
            skips_symbols: false,
            keeps_fields: false,
            skips_visibility: false,
        }
    }

    fn finish(mut self) -> u64 {
        let hash = if self.bytes.is_empty() { 0 } else { xxh3_64(&self.bytes) };
        self.bytes.clear();
        SPARE_BUFFER.set(self.bytes);
        hash
    }

    fn write_token(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
        self.bytes.push(END_OF_TOKEN);
    }

    fn write_tokens<'s>(&mut self, tokens: impl IntoIterator<Item = &'s str>) {
        for token in tokens {
            self.write_token(token);
        }
    }

    /// Writes a node as its role demands.
    fn write(&mut self, node: Node<'t>) -> Hashed {
        self.write_tokens(node.hidden_words());
        match node.claimed() {
            Claim::Doc => return Hashed::Elsewhere,
            Claim::Symbol if self.skips_symbols => return Hashed::Elsewhere,
            Claim::Field if self.skips_symbols && !self.keeps_fields => return Hashed::Elsewhere,
            Claim::Symbol | Claim::Field | Claim::None => {}
        }
        if Some(node) == self.skipped_name || Some(node) == self.skipped_body {
            return Hashed::Here;
        }
        match node.role() {
            // These comments are directives to the compiler.
            Role::Comment if node.text().starts_with("//go:") => self.write_token(node.text().trim_end()),
            Role::Comment => {}
            Role::Layout if is_meaningful_separator(node) => self.write_token(node.text()),
            Role::Layout => {}
            Role::Visibility if self.skips_visibility && !self.is_after_name(node) => {}
            Role::Quoted => self.write_string(node),
            Role::Verbatim => self.write_string_content(node.text()),
            Role::Loose => self.write_tokens(node.text().split_whitespace().filter(|word| *word != "\\")),
            Role::Unparsed => self.write_tokens(node.lexemes()),
            Role::Flat => self.write_leaves_of(node),
            Role::Transparent if !brackets_matter(node) => return self.write_contents(node),
            Role::Tuple if is_bracketed_pattern(node) => return self.write_contents(node),
            Role::Chain if is_chain_of_one(node) => return self.write_contents(node),
            _ if node.is_leaf() => self.write_leaf(node),
            _ => return self.write_kind_and_contents(node),
        }
        Hashed::Here
    }

    /// A visibility after the name is that of a parameter, which is part of the interface.
    fn is_after_name(&self, node: Node) -> bool {
        self.skipped_name.is_some_and(|name| node.start() >= name.start())
    }

    fn write_leaf(&mut self, leaf: Node) {
        let text = leaf.text();
        match text.as_bytes() {
            // `0xFF` is `0xff`.
            [b'0'..=b'9', ..] if !leaf.kind().contains("string") => self.write_token(&text.to_ascii_lowercase()),
            // `# define` is `#define`.
            [b'#', b' ' | b'\t', ..] if leaf.kind().is_empty() => self.write_token(&text.replace([' ', '\t'], "")),
            _ => self.write_token(text),
        }
    }

    fn write_leaves_of(&mut self, node: Node<'t>) {
        for part in node.descendants() {
            if part.is_leaf() && part.role() != Role::Layout {
                self.write(part);
            }
        }
    }

    fn write_kind_and_contents(&mut self, node: Node<'t>) -> Hashed {
        let length_before = self.bytes.len();
        self.bytes.push(OPEN);
        self.bytes.extend(node.kind_hash().to_le_bytes());
        let hashed = self.write_contents(node);
        match hashed {
            Hashed::Here => self.bytes.push(CLOSE),
            Hashed::Elsewhere => self.bytes.truncate(length_before),
        }
        hashed
    }

    /// Writes the children of a node.
    ///
    /// A wrapper goes where its contents go. If `a` and `b` in `const a = 1, b = 2` are hashed elsewhere, then `const`
    /// is no code of its own, and nothing is written.
    fn write_contents(&mut self, node: Node<'t>) -> Hashed {
        let length_before = self.bytes.len();
        let mut has_child_elsewhere = false;
        let mut has_rule_here = false;
        let mut written_up_to = node.start();
        for child in node.tokens() {
            self.write_gap(node, written_up_to, child.start());
            written_up_to = child.end();
            let length_before_child = self.bytes.len();
            has_child_elsewhere |= self.write(child) == Hashed::Elsewhere;
            has_rule_here |= self.bytes.len() > length_before_child && !child.kind().is_empty();
        }
        self.write_gap(node, written_up_to, node.end());

        if has_child_elsewhere && !has_rule_here {
            self.bytes.truncate(length_before);
            return Hashed::Elsewhere;
        }
        Hashed::Here
    }

    /// Writes the text between two children of `parent`. A grammar can leave text out of the tree, such as the `br` of
    /// a raw string.
    fn write_gap(&mut self, parent: Node, start: usize, end: usize) {
        // Under a mask, a gap may hold what was blanked, and the mask has listed the words of it that count.
        if start >= end || !parent.grammar().hashes_gaps {
            return;
        }
        let gap = parent.source_between(start, end);
        if gap.bytes().all(|byte| byte.is_ascii_whitespace() || byte == b'\\') {
            return;
        }
        let is_layout = gap.trim() == ";" && parent.role() != Role::Separated;
        if !is_layout {
            self.write_tokens(gap.split_whitespace());
        }
    }

    /// Keeps a prefix such as Python's `rb`, and drops the quotes.
    fn write_string(&mut self, string: Node) {
        if string.field_name() == "key" && !string.is_leaf() {
            // `{"a": 1}` is `{a: 1}`.
            self.write_token(string.source_between(string.start() + 1, string.end() - 1));
            return;
        }
        let text = string.text();
        let (prefix, quoted) = text.split_at(text.find(['"', '\'']).unwrap_or(0));
        // Python's `u` prefix means nothing.
        self.bytes.extend(prefix.bytes().map(|byte| byte.to_ascii_lowercase()).filter(|&byte| byte != b'u'));
        self.bytes.push(b'"');
        // A rule without children is a lone delimiter; its string's contents are siblings.
        let content = if string.is_leaf() { None } else { quoted.get(1..quoted.len().saturating_sub(1)) };
        self.write_string_content(content.unwrap_or(""));
    }

    /// Drops the backslashes before quotes, because changing a string's quotes changes which of them need one.
    fn write_string_content(&mut self, text: &str) {
        if text.contains('\\') {
            self.write_token(&text.replace("\\'", "'").replace("\\\"", "\""));
        } else {
            self.write_token(text);
        }
    }
}

/// Whether a comma or semicolon says more than the shape of the tree does.
fn is_meaningful_separator(mark: Node) -> bool {
    if !matches!(mark.text(), "," | ";") {
        return false;
    }
    match mark.parent().map(Node::role) {
        Some(Role::Separated) => !is_trailing_comma(mark),
        Some(Role::Tuple) => is_trailing_comma(mark) && mark.preceding().all(|before| before.text() != ","),
        _ => false,
    }
}

fn is_trailing_comma(mark: Node) -> bool {
    let next = mark.following().find(|next| next.role() != Role::Comment);
    mark.text() == "," && next.is_none_or(|next| matches!(next.text(), ")" | "]" | "}" | ":"))
}

/// `(a.b)()` calls a field in Rust, and `(a?.b).c` ends a chain in JavaScript.
fn brackets_matter(brackets: Node) -> bool {
    match (brackets.field_name(), brackets.first()) {
        ("function", Some(inner)) => inner.kind() == "field_expression",
        ("object", Some(inner)) => inner.child("optional_chain").is_some(),
        _ => false,
    }
}

/// The pattern `(a)` has no comma, so it is no tuple, though the grammar calls it one.
fn is_bracketed_pattern(tuple: Node) -> bool {
    tuple.text().starts_with('(') && tuple.kind() == "tuple_pattern" && !tuple.has_token(",")
}

fn is_chain_of_one(chain: Node) -> bool {
    chain.children().nth(1).is_none() && !chain.text().ends_with(';')
}
