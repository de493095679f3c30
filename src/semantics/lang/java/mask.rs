//! Shows the grammar older syntax in place of the Java that it does not know:
//!
//! - `import module a.b;` loses the word `module`.
//! - `super(…)` or `this(…)` after other statements becomes the call of a method.
//! - The name in the record pattern `Event.Opened(…)` becomes one word, and patterns lose their modifiers.
//! - `case Open _, Shut _` becomes a list of names.
//! - `String @Nullable ... names` loses its annotation.
//!
//! Invariant: nodes still give the real text, from which the reader tells what was written.

use crate::semantics::extract::Masked;
use crate::semantics::lang::jvm::overlay::Overlay;
use crate::semantics::lang::jvm::tokens::{Dialect, Tokens};

pub fn mask(source: &str) -> Masked<'_> {
    let mut overlay = Overlay::new(source, Dialect::Java);
    let mut position = 0;
    while position < overlay.tokens.count() {
        let tokens = &overlay.tokens;
        let next = position + 1;
        match tokens.text(position) {
            "import" if tokens.text(next) == "module" && tokens.at(next + 1).is_word() => overlay.blank(next, next + 1),
            "super" | "this" if tokens.text(next) == "(" && matches!(tokens.before(position, 1), ";" | "}") => {
                overlay.rewrite(position, "_");
            }
            "@" => {
                let end = annotation_end(tokens, position);
                if tokens.text(end) == "..." {
                    overlay.blank(position, end);
                }
            }
            "case" => position = mask_patterns(&mut overlay, next) - 1,
            "instanceof" => position = mask_pattern(&mut overlay, next) - 1,
            _ => {}
        }
        position += 1;
    }
    overlay.finish()
}

fn annotation_end(tokens: &Tokens, at_sign: usize) -> usize {
    let end = tokens.skip_dotted_name(at_sign + 1);
    if tokens.text(end) == "(" { tokens.skip(end) } else { end }
}

/// Masks the patterns of a `case`, and returns the position after them.
fn mask_patterns(overlay: &mut Overlay, first: usize) -> usize {
    let after_first = mask_pattern(overlay, first);
    let tokens = &overlay.tokens;
    if tokens.text(after_first) != "," || !matches!(tokens.before(after_first, 1), "_" | ")") {
        return after_first;
    }
    let mut end = after_first;
    while !matches!(tokens.text(end), "->" | ":" | "when" | ";" | "") {
        end = tokens.skip(end);
    }
    let end = end.min(tokens.count());
    if (first..end).any(|position| matches!(tokens.text(position), "(" | "<" | "[")) {
        // None of them declares a variable, so only the uses of the later types are lost.
        overlay.blank(after_first, end);
        return end;
    }
    for position in first..end {
        if overlay.tokens.text(position) == "_" {
            overlay.blank(position, position + 1);
        }
    }
    end
}

/// Masks the pattern that may start at `first`, and returns the position after as much of it as was looked at.
fn mask_pattern(overlay: &mut Overlay, first: usize) -> usize {
    let name = blank_modifiers(overlay, first);
    if !overlay.tokens.at(name).is_word() {
        return name;
    }
    let after_name = overlay.tokens.skip_dotted_name(name);
    match overlay.tokens.text(after_name) {
        "_" => return after_name + 1,
        "(" => {}
        _ => return after_name,
    }
    let end = overlay.tokens.skip(after_name).min(overlay.tokens.count());
    let mut position = name;
    while position < end {
        position = blank_modifiers(overlay, position);
        let is_word = overlay.tokens.at(position).is_word();
        let next = if is_word { overlay.tokens.skip_dotted_name(position) } else { position + 1 };
        if next > position + 1 && overlay.tokens.text(next) == "(" {
            overlay.fill(position, next, b'x');
        }
        position = next;
    }
    end
}

/// Blanks any `final` and annotations from `first` on, and returns the position after them.
fn blank_modifiers(overlay: &mut Overlay, first: usize) -> usize {
    let mut end = first;
    loop {
        match overlay.tokens.text(end) {
            "final" => end += 1,
            "@" => end = annotation_end(&overlay.tokens, end),
            _ => break,
        }
    }
    // The grammar knows `instanceof final Circle circle`.
    if overlay.tokens.before(first, 1) != "instanceof" {
        overlay.blank(first, end);
    }
    end
}
