//! Recognizes macros that stand for attributes, such as `MY_API` in `MY_API int open(void)`. Their
//! definitions are in other files, so only their spelling and their neighbours give them away.
//!
//! Invariant: only a word that is spelled like a macro is ever taken for an attribute.

use super::tokens::Token;

/// A macro's closing bracket is looked for this far ahead, which keeps the work linear.
const MAX_ARGUMENT_TOKENS: usize = 64;

/// What the tokens so far say about the next one.
#[derive(Default)]
pub struct Context<'s> {
    last: Token<'s>,
    second_last: Token<'s>,
    /// The token before the last outermost round bracket, which in a function's header is its name.
    function_name: Token<'s>,
    open_brackets: usize,
    /// How many braces deep the next token is in a function's body or an initializer.
    body_depth: usize,
}

impl<'s> Context<'s> {
    /// Moves past a token that is not part of an attribute.
    pub fn advance(&mut self, token: Token<'s>) {
        let is_after_header = matches!(self.last.text, ")" | "const" | "override" | "noexcept" | "=");
        match token.text {
            "(" => {
                if self.open_brackets == 0 {
                    self.function_name = self.last;
                }
                self.open_brackets += 1;
            }
            ")" => self.open_brackets = self.open_brackets.saturating_sub(1),
            "{" if self.body_depth > 0 || is_after_header => self.body_depth += 1,
            // The branches of an `#if` can leave braces unpaired, but few bodies have one in the margin.
            "}" if token.is_in_margin => self.body_depth = 0,
            "}" => self.body_depth = self.body_depth.saturating_sub(1),
            _ => {}
        }
        self.second_last = self.last;
        self.last = token;
    }

    /// If the `upcoming` tokens start with an attribute, gives the number that it and its arguments take.
    pub fn attribute_length(&self, upcoming: &[Token]) -> Option<usize> {
        let word = upcoming[0];
        if !word.looks_like_macro() {
            return None;
        }
        if let Some(length) = self.trailing_attribute_length(upcoming) {
            return Some(length);
        }
        let is_attribute = stands_where_no_name_can(self.last, word, token_at(upcoming, 1), token_at(upcoming, 2));
        if is_attribute { Some(1) } else { None }
    }

    /// Recognizes an attribute after what is declared, as in `void lock() TAKES_LOCK(mu);`.
    fn trailing_attribute_length(&self, upcoming: &[Token]) -> Option<usize> {
        let word = upcoming[0];
        if self.body_depth > 0 || self.open_brackets > 0 || !word.text.contains('_') {
            return None;
        }
        let follows_function = self.follows_function_header();
        if !follows_function && !self.follows_variable() {
            return None;
        }
        let length = length_with_arguments(upcoming);
        // `struct Tag MAX_SIZE = …` declares the word itself, so after a variable it takes more than capitals.
        let may_be_variable_name = length == 1 && !word.text.starts_with("__");
        if !follows_function && may_be_variable_name {
            return None;
        }
        let next = token_at(upcoming, length);
        let ends_declarator = matches!(next.text, ";" | "=" | "{" | ":" | "override") || next.looks_like_macro();
        if ends_declarator { Some(length) } else { None }
    }

    /// Whether the tokens so far end like `size()`, `size() const` or `size() override`.
    fn follows_function_header(&self) -> bool {
        let ends_header = match self.last.text {
            ")" | "override" => true,
            "const" => self.second_last.text == ")",
            _ => false,
        };
        ends_header && self.function_name.is_name() && !self.function_name.looks_like_macro()
    }

    /// Whether the tokens so far end with a type and a name, like `int count` or `Item *first`.
    fn follows_variable(&self) -> bool {
        let ends_type = self.second_last.is_name()
            || self.second_last.is_primitive_type()
            || matches!(self.second_last.text, "*" | ">");
        ends_type && self.last.is_name() && !self.last.looks_like_macro()
    }
}

/// Past the end, this gives an empty token.
fn token_at<'s>(tokens: &[Token<'s>], index: usize) -> Token<'s> {
    tokens.get(index).copied().unwrap_or_default()
}

/// The number of tokens in the `WORD(…)` that `upcoming` starts with, or 1 if it has no closed brackets.
fn length_with_arguments(upcoming: &[Token]) -> usize {
    if token_at(upcoming, 1).text != "(" {
        return 1;
    }
    let mut depth = 0;
    for (index, token) in upcoming.iter().enumerate().skip(1).take(MAX_ARGUMENT_TOKENS) {
        match token.text {
            "(" => depth += 1,
            ")" => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return index + 1;
        }
    }
    1
}

/// Whether the neighbours of `word` leave no room for it as a type or a name. The first rule that applies decides.
fn stands_where_no_name_can(before: Token, word: Token, next: Token, after_next: Token) -> bool {
    // This is `class EXPORT Canvas {`, unless it is `struct TAG variable;`.
    if matches!(before.text, "class" | "struct") && next.is_name() {
        return matches!(after_next.text, "{" | ":" | "final" | "<");
    }
    // This is `void draw() const NOTHROW {`.
    if matches!(before.text, ")" | "const") && matches!(next.text, "{" | "override") {
        return true;
    }
    // In `EXPORT int open()`, the declaration has its type without the word.
    if next.is_primitive_type() || next.is_specifier() {
        return word.text.contains('_') || !next.starts_line;
    }
    // In `int __init start()` and `char __user *text`, the word is between a type and its declarator.
    let follows_type = before.is_primitive_type() || before.is_name();
    if follows_type && (next.is_name() || next.text == "*") {
        return !word.starts_line;
    }
    // This is `char *WINAPI name()`.
    if before.text == "*" {
        return next.is_name();
    }
    let starts_declaration = matches!(before.text, "" | ";" | "{" | "}" | ":" | ">" | "static" | "inline" | "extern");
    starts_declaration && word.text.contains('_') && precedes_named_type(word, next, after_next)
}

/// Tells `MY_API Handle open()`, where a type follows the first word, from `MY_TYPE open()`.
fn precedes_named_type(word: Token, next: Token, after_next: Token) -> bool {
    // A word on a line of its own is the return type if the next line starts with `name(`.
    if word.starts_line && next.starts_line && next.is_word() {
        return after_next.text != "(";
    }
    if next.text == "const" {
        return true;
    }
    next.is_name() && (after_next.is_name() || matches!(after_next.text, "*" | "&" | "::" | "<"))
}
