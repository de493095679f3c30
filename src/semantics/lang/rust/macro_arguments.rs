//! Reads the arguments of a macro's invocation. The grammar leaves them as tokens, so they are parsed again as code.
//!
//! Invariant: the text that is parsed again keeps the lines of the arguments, so references in it have true lines.
//! Unless it is the pattern of a `matches!`, it keeps their offsets too.

use std::{iter, mem};

use rustc_hash::FxHashSet;

use super::Reader;
use super::formats::captures;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, Role, Tree};
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::lang::{Walk, starts_upper};

/// Each level of nested invocations parses its arguments once more, so the names in deeper ones are only candidates.
const MAX_MACRO_DEPTH: usize = 6;
/// Arguments that have one of these words are read as items, if they stand where an item can.
const ITEM_KEYWORDS: [&str; 10] = ["fn", "impl", "mod", "use", "struct", "enum", "trait", "type", "static", "const"];
/// These take a value and then a pattern.
const MATCHING_MACROS: [&str; 3] = ["matches", "assert_matches", "debug_assert_matches"];
/// These take strings that are no format strings.
const PLAIN_STRING_MACROS: [&str; 8] =
    ["vec", "concat", "stringify", "dbg", "json", "matches", "quote", "compile_error"];

/// What came of reading arguments that did not parse as code.
struct Reading<'t> {
    root: Node<'t>,
    /// Where the arguments start in the text around them.
    start: usize,
    /// The offsets, from `start`, of the names that were read.
    names: FxHashSet<usize>,
}

impl Reader<'_> {
    /// Reads the arguments of the macro called `name` as code, and returns the value of the first.
    pub fn macro_arguments(&mut self, name: &str, arguments: Node) -> ExprId {
        self.format_captures(name, arguments);
        let has_names = arguments.descendants().any(|token| matches!(token.kind(), "identifier" | "self"));
        if !has_names {
            return UNKNOWN;
        }
        if self.macro_depth >= MAX_MACRO_DEPTH {
            self.mention_all(arguments);
            return UNKNOWN;
        }
        let code = self.arguments_as_code(name, arguments);
        let Ok(tree) = Tree::parse(arguments.grammar(), &code, arguments.line()) else {
            self.mention_all(arguments);
            return UNKNOWN;
        };
        let array = tree.root().first().and_then(Node::first).filter(|list| list.kind() == "array_expression");

        let outer_names =
            mem::replace(&mut self.names_read, if tree.has_errors { Some(FxHashSet::default()) } else { None });
        self.macro_depth += 1;
        self.out.begin_copy(&code, arguments.text());
        let values: Vec<ExprId> =
            array.unwrap_or(tree.root()).children().map(|part| self.macro_argument(part)).collect();
        self.out.end_copy();
        self.macro_depth -= 1;
        if let Some(names) = mem::replace(&mut self.names_read, outer_names) {
            self.unread_names(arguments, &Reading { root: tree.root(), start: arguments.start(), names });
        }
        values.first().copied().unwrap_or(UNKNOWN)
    }

    fn macro_argument(&mut self, argument: Node) -> ExprId {
        // A macro that makes items can put a bare name anywhere, such as after a dot or a `::`.
        if argument.kind() == "identifier" && self.out.namespace().is_some() {
            self.out.mention(argument.text(), argument);
        }
        // In an argument such as `width = 3`, the name is a label.
        let is_labelled = argument.kind() == "assignment_expression"
            && argument.field("left").is_some_and(|label| label.kind() == "identifier");
        if is_labelled { self.visit_field(argument, "right") } else { self.visit(argument) }
    }

    fn mention_all(&mut self, arguments: Node) {
        for name in arguments.descendants().filter(|token| token.kind() == "identifier") {
            self.out.mention(name.text(), name);
        }
    }

    /// Where a macro has a syntax of its own, the parser loses some names. Each that has not been read is a candidate,
    /// unless it looks like a variable or a declaration.
    fn unread_names(&mut self, tokens: Node, reading: &Reading) {
        let mut follows_read_name = false;
        for token in tokens.children() {
            let offset = token.start() - reading.start;
            let before = token.source_between(0, token.start());
            let is_read = reading.names.contains(&offset);
            if token.kind() == "token_tree" {
                // An inner macro that was read has taken care of its own arguments.
                if !(follows_read_name && before.trim_end().ends_with('!')) {
                    self.unread_names(token, reading);
                }
            } else if token.kind() == "identifier" && !is_read {
                let after = token.source_between(token.end(), tokens.end());
                if before.ends_with('.') && !before.ends_with("..") {
                    let member = self.out.member(UNKNOWN, token.text(), Space::TERM);
                    self.out.refer(EdgeKind::Reference, member, token);
                } else if (starts_upper(token.text()) || after.starts_with(['(', '!']))
                    && !is_declared(reading.root.leaf_at(offset))
                {
                    self.out.mention(token.text(), token);
                }
            }
            follows_read_name = is_read;
        }
    }

    /// Records the constants and statics that the format string among the arguments names, as in `"{LIMIT}"`. Any
    /// other name that it can capture is a local variable.
    fn format_captures(&mut self, name: &str, arguments: Node) {
        let Some(literal) = format_string(name, arguments) else { return };
        let mut constants = captures(literal);
        constants.retain(|capture| starts_upper(capture.name));
        if constants.is_empty() {
            return;
        }
        let equals_signs = literal.following().filter(|token| token.text() == "=");
        let mut labels: Vec<&str> = equals_signs.filter_map(|sign| sign.preceding().next()).map(Node::text).collect();
        labels.sort_unstable();
        for capture in constants.iter().filter(|capture| labels.binary_search(&capture.name).is_err()) {
            let value = self.out.lookup(capture.name, Space::VALUE);
            self.out.refer_on_line(EdgeKind::Reference, value, capture.line);
        }
    }

    /// Rewrites the arguments so that they parse as a file: as items, as a block, or as the elements of an array.
    fn arguments_as_code(&self, name: &str, arguments: Node) -> String {
        if is_choice_of_configuration(name, arguments) {
            return all_branches(arguments);
        }
        if MATCHING_MACROS.contains(&name)
            && let Some(code) = as_match(arguments)
        {
            return code;
        }
        // Each form puts one byte in the place of the opening bracket, which keeps the offsets.
        let plain = with_objects_as_arrays(arguments);
        let inside = plain.get(1..plain.len().saturating_sub(1)).unwrap_or_default();
        if self.out.namespace().is_some() && holds_items(arguments) {
            format!(" {inside}")
        } else if plain.starts_with('{') {
            format!("{{{inside}\n}};")
        } else {
            format!("[{inside}\n];")
        }
    }
}

/// The text between the brackets of a token tree.
fn inside<'t>(tree: Node<'t>) -> &'t str {
    tree.source_between(tree.start() + 1, tree.end().saturating_sub(1))
}

fn is_braced(token: &Node) -> bool {
    token.kind() == "token_tree" && token.text().starts_with('{')
}

fn is_declared(name: Node) -> bool {
    name.field_name() == "name" && name.parent().is_some_and(|parent| !parent.kind().starts_with("scoped_"))
}

/// The text of the arguments, in which an object as `json!` takes it is an array: `["id", id]` for `{"id": id}`.
fn with_objects_as_arrays(arguments: Node) -> String {
    let mut text = arguments.text().to_owned();
    let mut replace = |mark: Node, by: &str| {
        // A bracket that the parser made up has no text.
        if mark.text().len() == by.len() {
            text.replace_range(mark.start() - arguments.start()..mark.end() - arguments.start(), by);
        }
    };
    for object in iter::once(arguments).chain(arguments.descendants()).filter(is_object) {
        for mark in object.tokens() {
            match mark.text() {
                "{" => replace(mark, "["),
                ":" => replace(mark, ","),
                "}" => replace(mark, "]"),
                _ => {}
            }
        }
    }
    text
}

fn is_object(token: &Node) -> bool {
    let first_key = if is_braced(token) { token.first() } else { None };
    let after_key = first_key.filter(|key| key.kind() == "string_literal").and_then(|key| key.following().next());
    after_key.is_some_and(|mark| mark.text() == ":")
}

/// Whether the tokens are items, or invocations of further macros around items.
fn holds_items(arguments: Node) -> bool {
    arguments.tokens().any(|token| match token.kind() {
        "" => ITEM_KEYWORDS.contains(&token.text()),
        "identifier" => matches!(token.text(), "macro_rules" | "extern"),
        _ => is_braced(&token) && token.preceding().next().is_some_and(|before| before.text() == "!"),
    })
}

/// Whether the arguments are `if #[cfg(a)] { … } else { … }` or `a => { … } _ => { … }`.
fn is_choice_of_configuration(name: &str, arguments: Node) -> bool {
    let mut tokens = arguments.tokens().skip(1).filter(|token| token.role() != Role::Comment).map(Node::text);
    let is_cfg_if = tokens.next() == Some("if") && tokens.next() == Some("#");
    is_cfg_if || (name == "cfg_select" && arguments.tokens().any(|token| is_braced(&token)))
}

/// The code of every branch, with the conditions and the braces around it blanked out.
fn all_branches(arguments: Node) -> String {
    let mut code = String::new();
    let mut copied_up_to = arguments.start();
    for branch in arguments.tokens().filter(is_braced) {
        let skipped = arguments.source_between(copied_up_to, branch.start() + 1);
        code.extend(skipped.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        code.push_str(inside(branch));
        copied_up_to = branch.end() - 1;
    }
    // The last branch may end in an expression.
    code + "\n;"
}

/// Rewrites `(value, pattern, message)` as a `match` that is followed by the message.
fn as_match(arguments: Node) -> Option<String> {
    let mut commas = arguments.tokens().filter(|token| token.text() == ",");
    let first = commas.next()?;
    let end = arguments.end() - 1;
    let end_of_pattern = commas.next().map_or(end, Node::start);
    let value = arguments.source_between(arguments.start() + 1, first.start());
    let pattern = arguments.source_between(first.end(), end_of_pattern);
    let rest = arguments.source_between(end_of_pattern, end);
    Some(format!("[true, match ({value}) {{ {pattern} => () }}{rest}\n];"))
}

/// The first argument that is just a string, not counting the values that an assertion compares.
fn format_string<'t>(name: &str, arguments: Node<'t>) -> Option<Node<'t>> {
    if PLAIN_STRING_MACROS.contains(&name) {
        return None;
    }
    let mut commas_to_pass = if name.ends_with("_eq") || name.ends_with("_ne") { 2 } else { 0 };
    let mut starts_argument = true;
    for token in arguments.tokens().skip(1).filter(|token| token.role() != Role::Comment) {
        if starts_argument && commas_to_pass == 0 && token.kind().ends_with("string_literal") {
            return Some(token);
        }
        starts_argument = token.text() == ",";
        if starts_argument && commas_to_pass > 0 {
            commas_to_pass -= 1;
        }
    }
    None
}
