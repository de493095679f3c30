//! Mends the `#if` groups that the grammars cannot read, because their arms hold no whole statements. The directives
//! of such a group are hidden, so that its arms are read one after another.
//!
//! ```c
//! #ifdef WIDE
//!     if (fits_wide(text)) {
//! #else
//!     if (fits(text)) {      // This brace is read as a semicolon, so one closing brace is enough.
//! #endif
//! ```
//!
//! Invariant: code that a compiler may see is dropped only if several arms open or close one round bracket.

use std::ops::Range;

use super::mask::{blank, hide};
use super::tokens::{Conditional, Scanned, Token};
use crate::semantics::extract::Masked;

/// The code between two directives of a group.
#[derive(Default)]
struct Arm {
    /// The bytes of the directive that starts it.
    directive: Range<usize>,
    /// The bytes from that directive to the next.
    text: Range<usize>,
    /// The positions of its tokens.
    tokens: Range<usize>,
    /// The offsets of the braces that it opens and does not close.
    opened: Vec<usize>,
    /// The offsets of the braces that it closes and did not open.
    closed: Vec<usize>,
    /// How many more round brackets it opens than it closes.
    brackets: isize,
}

impl Arm {
    fn after(conditional: &Conditional) -> Self {
        Self {
            directive: conditional.bytes.clone(),
            text: conditional.bytes.end..conditional.bytes.end,
            tokens: conditional.next_token..conditional.next_token,
            ..Self::default()
        }
    }

    fn count(&mut self, token: &Token) {
        match token.text.as_bytes() {
            b"{" => self.opened.push(token.start),
            b"}" => self.close(token.start),
            b"(" => self.brackets += 1,
            b")" => self.brackets -= 1,
            _ => {}
        }
    }

    fn close(&mut self, brace: usize) {
        if self.opened.pop().is_none() {
            self.closed.push(brace);
        }
    }

    fn is_balanced(&self) -> bool {
        self.opened.is_empty() && self.closed.is_empty() && self.brackets == 0
    }
}

struct Mender<'m, 's> {
    masked: &'m mut Masked<'s>,
    source: &'s str,
    tokens: &'m [Token<'s>],
    /// How many `extern "C" {` are hidden whose closing brace has not come yet.
    hidden_linkages: usize,
}

pub fn mend<'s>(masked: &mut Masked<'s>, source: &'s str, scanned: &Scanned<'s>) {
    let mut mender = Mender { masked, source, tokens: &scanned.tokens, hidden_linkages: 0 };
    // The arms so far of each group that is open, with the innermost group last.
    let mut groups: Vec<Vec<Arm>> = Vec::new();
    let mut counted = 0;
    for conditional in &scanned.conditionals {
        if let Some(arm) = groups.last_mut().and_then(|arms| arms.last_mut()) {
            for token in &scanned.tokens[counted..conditional.next_token] {
                arm.count(token);
            }
            arm.text.end = conditional.bytes.start;
            arm.tokens.end = conditional.next_token;
        }
        counted = conditional.next_token;

        if conditional.keyword.starts_with("if") {
            groups.push(vec![Arm::after(conditional)]);
        } else if conditional.keyword != "endif" {
            if let Some(arms) = groups.last_mut() {
                arms.push(Arm::after(conditional));
            }
        } else if let Some(arms) = groups.pop() {
            let kept = mender.mend_group(arms, conditional);
            if let Some(outer) = groups.last_mut().and_then(|arms| arms.last_mut()) {
                pass_on(kept, outer);
            }
        }
    }
}

/// Counts what the arms of an inner group leave open or closed towards the arm around them.
fn pass_on(arms: Vec<Arm>, outer: &mut Arm) {
    for arm in arms {
        for brace in arm.closed {
            outer.close(brace);
        }
        outer.opened.extend(arm.opened);
        outer.brackets += arm.brackets;
    }
}

impl Mender<'_, '_> {
    /// Gives the arms whose brackets the parser still sees unpaired.
    fn mend_group(&mut self, mut arms: Vec<Arm>, end: &Conditional) -> Vec<Arm> {
        let is_balanced = arms.iter().all(Arm::is_balanced);
        if is_balanced && !self.splits_statement(&arms) {
            return Vec::new();
        }
        for arm in &arms {
            self.hide_before(arm.directive.clone(), arm.tokens.start);
        }
        self.hide_before(end.bytes.clone(), end.next_token);
        if is_balanced {
            return Vec::new();
        }

        let mut has_odd_bracket = false;
        arms.retain(|arm| {
            let repeats_bracket = has_odd_bracket && arm.brackets != 0;
            if repeats_bracket || self.is_dead(arm) || self.is_half_of_linkage(arm) {
                self.hide_before(arm.text.clone(), end.next_token);
                return false;
            }
            has_odd_bracket |= arm.brackets != 0;
            true
        });
        self.keep_first_opening(&mut arms);
        self.keep_last_closing(&mut arms);
        arms
    }

    fn hide_before(&mut self, bytes: Range<usize>, next_token: usize) {
        let next_start = self.tokens.get(next_token).map_or(self.source.len(), |token| token.start);
        hide(self.masked, bytes, next_start);
    }

    /// Whether a group stands inside a statement or a list, or holds only the start of one.
    fn splits_statement(&self, arms: &[Arm]) -> bool {
        let before = self.tokens[..arms[0].tokens.start].last().map_or("", |token| token.text);
        arms.iter().any(|arm| {
            let tokens = &self.tokens[arm.tokens.clone()];
            let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { return false };
            let follows_part = matches!(before, "," | "(" | "else" | "|" | "&");
            let continues = matches!(first.text, "else" | "," | "|" | "&");
            let breaks_off = matches!(last.text, "," | "else") || (first.text == "if" && last.text == ")");
            follows_part || continues || breaks_off
        })
    }

    /// Whether no compiler sees an arm, as with `#if 0` and with what is written only for Doxygen.
    fn is_dead(&self, arm: &Arm) -> bool {
        let directive = &self.source[arm.directive.clone()];
        let mut words = directive.split(|letter: char| letter.is_whitespace() || "#()".contains(letter));
        let mut next_word = || words.find(|word| !word.is_empty() && *word != "defined").unwrap_or("");
        let keyword = next_word();
        let condition = next_word();
        matches!(keyword, "if" | "ifdef") && (condition == "0" || condition.trim_matches('_').starts_with("DOXYGEN"))
    }

    /// Whether an arm only starts or ends an `extern "C" { … }`, which changes nothing for what is inside.
    fn is_half_of_linkage(&mut self, arm: &Arm) -> bool {
        if !self.source[arm.directive.clone()].contains("__cplusplus") {
            return false;
        }
        match &self.tokens[arm.tokens.clone()] {
            [first, _, last] if first.text == "extern" && last.text == "{" => self.hidden_linkages += 1,
            [only] if only.text == "}" && self.hidden_linkages > 0 => self.hidden_linkages -= 1,
            _ => return false,
        }
        true
    }

    fn keep_first_opening(&mut self, arms: &mut [Arm]) {
        for arm in arms.iter_mut().filter(|arm| arm.opened.len() > arm.closed.len()).skip(1) {
            for brace in arm.opened.split_off(arm.closed.len()) {
                self.masked.text.to_mut()[brace] = b';';
            }
        }
    }

    fn keep_last_closing(&mut self, arms: &mut [Arm]) {
        for arm in arms.iter_mut().rev().filter(|arm| arm.closed.len() > arm.opened.len()).skip(1) {
            for brace in arm.closed.split_off(arm.opened.len()) {
                blank(self.masked, brace..brace + 1);
            }
        }
    }
}
