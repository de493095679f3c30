//! Shows the grammar other syntax in place of the Kotlin that it does not know or misreads:
//!
//! - A line that starts with a bracket, and the `}` of a class on one line, get a semicolon before them.
//! - `context(log: Log)` before a declaration becomes an annotation, and before a function type is blanked.
//! - `@Composable () -> Unit` loses its annotation, which would take the brackets for its arguments.
//! - The guard `else if ready ->` becomes `true if ready ->`.
//! - An explicit backing field, `field = …`, becomes its property's initializer.
//! - A line that starts with a variable or function called `where` gets another name for it.
//! - `@all:`, the empty array `[]`, `Type?::member` and a trailing comma in `catch` become their nearest relatives.
//! - A template inside hundreds of other templates becomes plain text.
//!
//! Invariant: nodes still give the real text, from which the reader tells what was written.

use rustc_hash::FxHashSet;

use crate::semantics::extract::Masked;
use crate::semantics::lang::jvm::overlay::Overlay;
use crate::semantics::lang::jvm::tokens::{Dialect, Tokens};

/// The words after which an operand or a name must still come.
const KEYWORDS: [&str; 15] =
    ["as", "by", "class", "constructor", "do", "else", "for", "fun", "if", "in", "is", "throw", "val", "var", "when"];
/// A search along a line or a declaration's header gives up after this many tokens, which keeps the work linear.
const MAX_SEARCH: usize = 200;
/// The grammar's scanner ends the whole process when 512 strings are open at once.
const MAX_OPEN_TEMPLATES: usize = 256;

pub fn mask(source: &str) -> Masked<'_> {
    let mut overlay = Overlay::new(source, Dialect::Kotlin);
    // The positions of the braces that open the bodies of classes.
    let mut class_bodies = FxHashSet::default();
    for position in 0..overlay.tokens.count() {
        let tokens = &overlay.tokens;
        let token = tokens.at(position);
        let previous = tokens.before(position, 1);
        let next = position + 1;
        match token.text {
            "class" | "interface" | "object" if previous != "::" => class_bodies.extend(class_body(tokens, position)),
            "}" if !token.starts_line && !matches!(previous, "{" | ";") && class_bodies.contains(&token.partner) => {
                overlay.end_statement(position - 1);
            }
            "[" if tokens.text(next) == "]" => overlay.fill(position, next + 1, b'x'),
            "(" | "[" if starts_statement(tokens, position) => overlay.end_statement(position - 1),
            "@" if tokens.text(next) == "all" && tokens.text(next + 1) == ":" => overlay.rewrite(next, "get"),
            "@" => mask_annotation_of_type(&mut overlay, position),
            "context" if tokens.text(next) == "(" && previous != "." && previous != "fun" => {
                let is_among_members = tokens.text(token.holder).is_empty() || class_bodies.contains(&token.holder);
                mask_context(&mut overlay, position, is_among_members);
            }
            "else" if is_guarded_else(tokens, position) => overlay.rewrite(position, "true"),
            "field" if token.starts_line && class_bodies.contains(&token.holder) => {
                mask_backing_field(&mut overlay, position);
            }
            "where" if token.starts_line && tokens.text(next) != "@" && tokens.text(next + 1) != ":" => {
                overlay.rewrite(position, "_");
            }
            "?" if tokens.text(next) == "::" => overlay.blank(position, next),
            "," if tokens.text(next) == ")" && tokens.before(token.holder, 1) == "catch" => {
                overlay.fill(position, next, b' ');
            }
            _ => {}
        }
    }
    let mut masked = overlay.finish();
    mask_deep_templates(source, &mut masked);
    masked
}

/// Blanks the dollar of each `${` that lies in too many others.
fn mask_deep_templates(source: &str, masked: &mut Masked) {
    let bytes = source.as_bytes();
    let mut braces = 0_usize;
    // For each open template, how many braces were open before it.
    let mut templates = Vec::new();
    for offset in memchr::memchr2_iter(b'{', b'}', bytes) {
        if bytes[offset] == b'}' {
            braces = braces.saturating_sub(1);
            templates.pop_if(|before| *before == braces);
            continue;
        }
        if bytes[..offset].ends_with(b"$") {
            if templates.len() < MAX_OPEN_TEMPLATES {
                templates.push(braces);
            } else {
                masked.text.to_mut()[offset - 1] = b' ';
            }
        }
        braces += 1;
    }
}

/// The position of the brace that opens the body of the class whose keyword is at `keyword`.
fn class_body(tokens: &Tokens, keyword: usize) -> Option<usize> {
    let mut position = keyword + 1;
    for _ in 0..MAX_SEARCH {
        match tokens.text(position) {
            "{" => return Some(position),
            "" | "}" | ")" | ";" | "=" | "class" | "interface" | "object" | "fun" | "val" | "var" | "init" => break,
            _ => position = tokens.skip(position),
        }
    }
    None
}

/// Whether a bracket starts a statement, where the grammar would take it for a call of the line before.
fn starts_statement(tokens: &Tokens, bracket: usize) -> bool {
    let token = tokens.at(bracket);
    if bracket == 0 || !token.starts_line || !matches!(tokens.text(token.holder), "{" | "") {
        return false;
    }
    let last = bracket - 1;
    if tokens.at(last).is_word() {
        // A word that follows an operand on its line is an infix function, such as `or`, which awaits its argument.
        let is_infix = !tokens.at(last).starts_line && ends_operand(tokens, last.wrapping_sub(1));
        let is_declared = matches!(tokens.before(last, 1), "@" | "class" | "fun");
        if is_infix || is_declared {
            return false;
        }
    }
    ends_operand(tokens, last) || (tokens.text(last) == "!" && tokens.before(last, 1) == "!")
}

fn ends_operand(tokens: &Tokens, position: usize) -> bool {
    let token = tokens.at(position);
    match token.text {
        ")" => {
            let is_header = matches!(tokens.before(token.partner, 1), "if" | "while" | "for");
            !is_header && tokens.before(token.partner, 2) != "@"
        }
        "]" | "}" => true,
        text => token.is_string() || (token.is_word() && text != "return" && !KEYWORDS.contains(&text)),
    }
}

fn mask_annotation_of_type(overlay: &mut Overlay, at_sign: usize) {
    let tokens = &overlay.tokens;
    let bracket = tokens.skip_dotted_name(at_sign + 1);
    let is_label = at_sign > 0 && tokens.at(at_sign - 1).is_word() && is_attached(tokens, at_sign);
    if tokens.text(bracket) != "(" || is_label {
        return;
    }
    let has_space = !is_attached(tokens, bracket);
    let is_in_type = has_space && matches!(tokens.before(at_sign, 1), ":" | "<");
    if is_in_type || tokens.text(tokens.skip(bracket)) == "->" {
        overlay.blank(at_sign, bracket);
    }
}

/// Whether a token follows the one before it without any space.
fn is_attached(tokens: &Tokens, position: usize) -> bool {
    tokens.at(position - 1).end() == tokens.at(position).start
}

fn mask_context(overlay: &mut Overlay, word: usize, is_among_members: bool) {
    let tokens = &overlay.tokens;
    let end = tokens.skip(word + 1);
    let previous = tokens.before(word, 1);
    let after_receiver = if tokens.at(end).is_word() { tokens.skip_dotted_name(end) + 1 } else { end };
    let starts_function_type = tokens.text(after_receiver) == "(" && tokens.text(tokens.skip(after_receiver)) == "->";
    if matches!(previous, ":" | "suspend") || starts_function_type {
        overlay.blank(word, end);
        return;
    }
    let has_parameters = tokens.text(word + 3) == ":";
    let precedes_declaration = tokens.at(end).is_word() || tokens.text(end) == "@";
    if precedes_declaration && (has_parameters || (is_among_members && tokens.at(word).starts_line)) {
        overlay.fill(word, end, b'x');
        overlay.rewrite(word, "@");
    }
}

/// Whether `else if` starts an entry of a `when`, and does not continue an `if`.
fn is_guarded_else(tokens: &Tokens, word: usize) -> bool {
    let starts_entry = tokens.at(word).starts_line || tokens.before(word, 1) == ";";
    if !starts_entry || tokens.text(word + 1) != "if" {
        return false;
    }
    let mut position = word + 2;
    for _ in 0..MAX_SEARCH {
        let token = tokens.at(position);
        if token.text == "->" {
            return true;
        }
        if token.starts_line || matches!(token.text, ";" | "{" | "}" | "else") {
            break;
        }
        position = tokens.skip(position);
    }
    false
}

/// Blanks `field`, or `field: MutableList<Item>`, up to its `=` or the end of its line.
fn mask_backing_field(overlay: &mut Overlay, word: usize) {
    let tokens = &overlay.tokens;
    if !matches!(tokens.text(word + 1), "=" | ":") {
        return;
    }
    let mut end = word + 1;
    while tokens.text(end) != "=" && !tokens.at(end).starts_line {
        end += 1;
    }
    overlay.blank(word, end);
}
