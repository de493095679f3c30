//! Recognizes macros that stand for attributes, such as `MY_API` in `MY_API int open(void)`, and
//! those that wrap a type or make a whole statement. Their definitions are in other files, so only
//! their spelling and their neighbours give them away.
//!
//! Invariant: only a word that is spelled like a macro is ever taken for an attribute.

use super::tokens::Token;

/// A macro's closing bracket is looked for this far ahead, which keeps the work linear.
const MAX_ARGUMENT_TOKENS: usize = 64;

/// What a pair of braces holds.
#[derive(Clone, Copy, Default, PartialEq)]
enum Braces {
    #[default]
    Other,
    Fields,
    Enumerators,
}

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
    /// What a brace would hold if it came next, going by the keywords of the statement so far.
    announced: Braces,
    /// The braces that are open, with the innermost last.
    braces: Vec<Braces>,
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
        match token.text {
            "enum" => self.announced = Braces::Enumerators,
            "struct" | "union" | "class" if self.last.text != "enum" => self.announced = Braces::Fields,
            "{" => self.braces.push(std::mem::take(&mut self.announced)),
            "}" => drop(self.braces.pop()),
            ";" | "=" | ")" => self.announced = Braces::Other,
            _ => {}
        }
        self.second_last = self.last;
        self.last = token;
    }

    pub fn last(&self) -> Token<'s> {
        self.last
    }

    /// Whether the next token is in code, and follows an operator or the like.
    pub fn expects_operand(&self) -> bool {
        let follows_mark = !self.last.is_word() && !matches!(self.last.text, ";" | "{" | "}");
        self.body_depth > 0 && (follows_mark || self.last.text == "return")
    }

    /// Whether the tokens so far end like `new Cart`.
    pub fn expects_size(&self) -> bool {
        matches!(self.second_last.text, "new" | "::") && self.last.is_word()
    }

    pub fn is_in_parameters(&self) -> bool {
        self.body_depth == 0 && self.open_brackets > 0
    }

    fn starts_statement(&self) -> bool {
        self.open_brackets == 0 && matches!(self.last.text, "" | ";" | "{" | "}" | ":")
    }

    fn starts_declaration(&self) -> bool {
        let follows_specifier = matches!(self.last.text, "static" | "extern" | "inline" | "virtual" | "\"C\"");
        self.body_depth == 0 && (follows_specifier || self.starts_statement())
    }

    /// If the `upcoming` tokens start like `API(int) open(`, gives the number that come before the function's name.
    pub fn wrapped_type_length(&self, upcoming: &[Token]) -> Option<usize> {
        if !upcoming[0].looks_like_macro() || !self.starts_declaration() {
            return None;
        }
        let length = length_with_arguments(upcoming);
        let wrapped = upcoming[..length - 1].get(2..)?;
        let is_type = wrapped.first()?.is_word() && wrapped.iter().all(|token| !matches!(token.text, "," | ";" | "("));
        let stars = upcoming[length..].iter().take_while(|token| token.text == "*").count();
        let name = token_at(upcoming, length + stars);
        // In a class, `NO_COPIES(Cart)` can come just before the constructor `Cart(int size)`.
        let names_function = name.is_name() && !name.looks_like_macro() && name.text != wrapped[0].text;
        if is_type && names_function && token_at(upcoming, length + stars + 1).text == "(" {
            Some(length)
        } else {
            None
        }
    }

    /// If the `upcoming` tokens start like `UNUSED(static void close(int))`, gives the position of the last bracket.
    pub fn end_of_wrapped_header(&self, upcoming: &[Token]) -> Option<usize> {
        if !upcoming[0].looks_like_macro() || !self.starts_declaration() {
            return None;
        }
        let end = length_with_arguments(upcoming) - 1;
        let header = upcoming[..end].get(2..)?;
        let before_parameters = &header[..header.iter().position(|token| token.text == "(")?];
        let [first, .., name] = before_parameters else { return None };
        let is_header = (first.is_primitive_type() || first.is_specifier())
            && name.is_name()
            && header.last()?.text == ")"
            && before_parameters.iter().all(|token| token.is_word() || token.text == "*");
        if is_header { Some(end) } else { None }
    }

    /// If the `upcoming` tokens start with a `MACRO(…)` that is a statement without a semicolon, gives their number.
    pub fn unended_statement_length(&self, upcoming: &[Token]) -> Option<usize> {
        if !upcoming[0].starts_line || !upcoming[0].looks_like_macro() || !self.starts_statement() {
            return None;
        }
        let length = length_with_arguments(upcoming);
        let next = token_at(upcoming, length);
        if length == 1 || !(next.starts_line || next.text.is_empty()) {
            return None;
        }
        let goes_on = matches!(next.text, "const" | "noexcept" | "override" | "try") || next.text.starts_with("__");
        let ends_statement = if next.is_word() { !goes_on } else { self.is_last_in_block(next) };
        if ends_statement { Some(length) } else { None }
    }

    /// Whether `next` ends a block or the file. The only item of `{ ITEM }` may be that of a list.
    fn is_last_in_block(&self, next: Token) -> bool {
        let may_be_in_list = self.last.text == "{" && self.second_last.text != ")" && !self.is_in(Braces::Fields);
        next.text.is_empty() || (next.text == "}" && !may_be_in_list)
    }

    fn is_in(&self, braces: Braces) -> bool {
        self.braces.last() == Some(&braces)
    }

    /// Recognizes a macro that makes enumerators. Unlike one of those, it has arguments or lacks a comma.
    fn enumerators_length(&self, upcoming: &[Token]) -> Option<usize> {
        if !self.is_in(Braces::Enumerators) || !matches!(self.last.text, "{" | ",") || self.open_brackets > 0 {
            return None;
        }
        let length = length_with_arguments(upcoming);
        let next = token_at(upcoming, length);
        let ends_item = (next.is_word() && next.starts_line) || (length > 1 && next.text == "}");
        if ends_item { Some(length) } else { None }
    }

    /// Whether `word` fills a line between declarations, as `Q_OBJECT` and `END_NAMESPACE` do.
    fn stands_alone(&self, word: Token, next: Token) -> bool {
        let fills_line = word.starts_line && (next.starts_line || next.text.is_empty());
        let starts_other = matches!(next.text, "public" | "private" | "protected" | "using" | "~");
        let is_between = self.starts_statement() && (starts_other || self.is_last_in_block(next));
        fills_line && is_between && word.text.contains('_')
    }

    /// Whether `word` starts a statement before a block, as in `MY_TRY {`.
    fn stands_for_keyword(&self, word: Token, next: Token) -> bool {
        let precedes_block = next.text == "{" && next.start > word.end();
        self.body_depth > 0 && self.starts_statement() && word.starts_line && word.text.contains('_') && precedes_block
    }

    /// If the `upcoming` tokens start with an attribute, gives the number that it and its arguments take.
    pub fn attribute_length(&self, upcoming: &[Token]) -> Option<usize> {
        let word = upcoming[0];
        if !word.looks_like_macro() {
            return None;
        }
        if let Some(length) = self.enumerators_length(upcoming).or_else(|| self.trailing_attribute_length(upcoming)) {
            return Some(length);
        }
        if self.stands_alone(word, token_at(upcoming, 1)) {
            return Some(1);
        }
        // This is `void (WINAPI *handler)(int)`.
        let spells = |index: usize, text: &str| token_at(upcoming, index).text == text;
        if self.last.text == "(" && spells(1, "*") && spells(3, ")") && spells(4, "(") {
            return Some(1);
        }
        if self.starts_declaration() {
            // In `MY_TYPE Cart::total(…)`, the word is all that is left for the type.
            if starts_with_method_name(&upcoming[1..]) {
                return None;
            }
            // This is `PRINTF_LIKE(1, 2) void log(…)`.
            let length = length_with_arguments(upcoming);
            let next = token_at(upcoming, length);
            if length > 1 && !next.starts_line && (next.is_primitive_type() || next.is_specifier()) {
                return Some(length);
            }
            // This is `DEPRECATED("Use add.")` before a member. Outside a class it could be a statement of its own.
            let has_message = length > 1 && upcoming[2].text.starts_with('"');
            if has_message && next.is_word() && (!next.starts_line || self.is_in(Braces::Fields)) {
                return Some(length);
            }
        }
        if self.stands_for_keyword(word, token_at(upcoming, 1)) {
            return Some(1);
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

    /// Whether the tokens so far end with a type and a name, like `int count`, or with an array's size.
    fn follows_variable(&self) -> bool {
        let ends_type = self.second_last.is_name()
            || self.second_last.is_primitive_type()
            || matches!(self.second_last.text, "*" | "&" | ">" | "const");
        self.last.text == "]" || (ends_type && self.last.is_name() && !self.last.looks_like_macro())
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

/// Whether the tokens start like `shop::Cart::total(`. A constructor does not count, since it needs no type.
fn starts_with_method_name(tokens: &[Token]) -> bool {
    let mut rest = &tokens[..tokens.len().min(MAX_ARGUMENT_TOKENS)];
    while let [owner, separator, name, next, ..] = rest
        && owner.is_name()
        && separator.text == "::"
    {
        if next.text == "(" {
            return name.is_name() && name.text != "operator" && name.text != owner.text;
        }
        rest = &rest[2..];
    }
    false
}

/// Whether the neighbours of `word` leave no room for it as a type or a name. The first rule that applies decides.
fn stands_where_no_name_can(before: Token, word: Token, next: Token, after_next: Token) -> bool {
    // This is `class EXPORT Canvas {`, unless it is `struct TAG variable;`.
    if matches!(before.text, "class" | "struct") && next.is_name() {
        return matches!(after_next.text, "{" | ":" | "::" | "final" | "<");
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
    let starts_declaration =
        matches!(before.text, "" | ";" | "{" | "}" | ":" | ">" | "static" | "inline" | "extern" | "friend" | "virtual");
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
    next.is_name() && (after_next.is_name() || matches!(after_next.text, "*" | "&" | "::" | "<" | "operator"))
}
