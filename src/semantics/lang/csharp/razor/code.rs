//! Translates the blocks of C# in a Razor file, in which a statement can be markup again.

use super::markup::{EndOf, Translator, is_in_name};

impl Translator<'_> {
    /// Reads `@if (…) { … } else { … }` or the like, whose keyword is at `start` and has been passed.
    pub(super) fn statement(&mut self, mut start: usize) {
        let is_do = self.text[start..].starts_with("do");
        loop {
            // This passes a condition, and words such as the `if` of `else if` and the `when` of a `catch`.
            loop {
                self.take_while(|letter| letter.is_whitespace() || is_in_name(letter));
                if !self.rest().starts_with('(') {
                    break;
                }
                self.skip_brackets();
            }
            if !self.rest().starts_with('{') {
                return self.copy("", start, ";");
            }
            self.copy("", start, "{");
            self.nested(Self::block_contents);
            self.out.write(self.at, "}");

            let next = self.rest().trim_start();
            let word = &next[..next.find(|letter| !is_in_name(letter)).unwrap_or(next.len())];
            start = self.text.len() - next.len();
            if is_do && word == "while" {
                self.at = start + word.len();
                self.take_while(char::is_whitespace);
                self.skip_brackets();
                return self.copy("", start, ";");
            }
            let after_word = next[word.len()..].trim_start();
            let goes_on = after_word.starts_with(['{', '(']) || after_word.starts_with("if");
            if !matches!(word, "else" | "catch" | "finally") || !goes_on {
                return;
            }
            self.at = start;
        }
    }

    /// Writes what is between the brace that is next and its partner, and moves past them.
    pub(super) fn block_contents(&mut self) {
        self.at += 1;
        let mut start = self.at;
        let mut open_count = 1;
        let mut starts_statement = true;
        while let Some(letter) = self.rest().chars().next() {
            let rest = self.rest();
            let after = &rest[letter.len_utf8()..];
            let is_tag = letter == '<'
                && starts_statement
                && after.starts_with(|next: char| next.is_alphabetic() || next == '!');
            let is_transition = letter == '@'
                && (after.starts_with(['*', ':', '<']) || (starts_statement && !after.starts_with(['"', '$'])));
            if is_tag || is_transition {
                self.copy("", start, "");
                self.markup_in_code();
                start = self.at;
                continue;
            }
            if starts_statement && let Some(layout) = layout_set_by(rest) {
                self.copy("", start, &format!("razor_partial(\"{layout}\");"));
                start = self.at;
            }
            open_count += i32::from(letter == '{') - i32::from(letter == '}');
            if open_count == 0 {
                self.copy("", start, "");
                self.at += 1;
                return;
            }
            let is_comment = rest.starts_with("//") || rest.starts_with("/*");
            if !letter.is_whitespace() && !is_comment {
                starts_statement = matches!(letter, '{' | '}' | ';' | ':');
            }
            self.skip_token();
        }
        self.copy("", start, "");
    }

    fn markup_in_code(&mut self) {
        if self.rest().starts_with("@:") {
            self.at += 2;
            self.nested(|this| this.markup(EndOf::Line));
        } else if self.rest().starts_with("@<") {
            // Such markup is a value: a function that renders it.
            self.at += 1;
            self.out.write(self.at, "item => {");
            self.nested(|this| this.markup(EndOf::Element));
            self.out.write(self.at, "}");
        } else if self.rest().starts_with('@') {
            self.nested(Self::transition);
        } else {
            self.nested(|this| this.markup(EndOf::Element));
        }
    }

    /// Moves past the round or square bracket that is next, up to its partner.
    pub(super) fn skip_brackets(&mut self) {
        let mut open_count = 0;
        while let Some(letter) = self.rest().chars().next() {
            open_count += i32::from(matches!(letter, '(' | '[')) - i32::from(matches!(letter, ')' | ']'));
            self.skip_token();
            if open_count <= 0 {
                return;
            }
        }
    }

    /// Moves past a comment, a string or one letter of C#.
    pub(super) fn skip_token(&mut self) {
        let rest = self.rest();
        let Some(letter) = rest.chars().next() else { return };
        self.at += letter.len_utf8();
        if rest.starts_with("//") {
            self.take_while(|letter| letter != '\n');
        } else if rest.starts_with("/*") {
            self.skip_past("*/");
        } else if rest.starts_with("\"\"\"") {
            self.at += 2;
            self.skip_past("\"\"\"");
        } else if matches!(letter, '"' | '\'') {
            self.skip_string(letter);
        }
    }

    /// The opening quote has been passed. A string that is not verbatim ends with its line at the latest.
    fn skip_string(&mut self, quote: char) {
        let before = &self.text[..self.at - 1];
        let is_verbatim = before.ends_with('@') || before.ends_with("@$");
        let is_interpolated = before.ends_with('$') || before.ends_with("$@");
        let mut open_count = 0;
        let mut letters = self.rest().chars();
        while let Some(letter) = letters.next() {
            match letter {
                '\\' if !is_verbatim => _ = letters.next(),
                '{' if is_interpolated => open_count += 1,
                '}' if is_interpolated => open_count -= 1,
                '\n' if !is_verbatim => break,
                '"' if is_verbatim && letters.as_str().starts_with('"') => _ = letters.next(),
                _ if letter == quote && open_count <= 0 => break,
                _ => {}
            }
        }
        self.at = self.text.len() - letters.as_str().len();
    }
}

/// The name in `Layout = "_Shop"`.
fn layout_set_by(code: &str) -> Option<&str> {
    let value = code.strip_prefix("Layout")?.trim_start().strip_prefix('=')?.trim_start().strip_prefix('"')?;
    value.split(['"', '\n', '\\']).next()
}
