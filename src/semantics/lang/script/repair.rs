//! Rewrites the valid JavaScript and TypeScript that the grammars reject, for a second try at a file that did not parse.
//!
//! The patterns also match in strings and comments. That does no harm, since nodes give the original text.
//!
//! Invariant: a rewrite keeps the length of the text, so every offset holds for the real text too.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::semantics::extract::{Masked, Node};

/// What becomes of the first group of a pattern.
#[derive(Clone, Copy)]
enum Rewrite {
    /// It is blanked. Hashes still cover it.
    Hide,
    /// It is filled with underscores, which make a plain name.
    Name,
    /// It is replaced by this text, of the same length.
    Spell(&'static str),
}

const REWRITES: [(&str, Rewrite); 18] = [
    // export type * from "./shapes"
    (r"\bexport\s+(type)\s*\*", Rewrite::Hide),
    // export { data } from "./data.json" with { type: "json" }
    (r#"\bfrom\s*["'][^"'\n]*["'][ \t]*((?:with|assert)\s*\{[^{}]*\})"#, Rewrite::Hide),
    // import defer * as cart from "./cart", and import source code from "./code.wasm"
    (r"\bimport\s+(defer|source)\s+(?:\*|[\w$]+\s+from\b)", Rewrite::Hide),
    (r"\bimport(\.defer|\.source)\(", Rewrite::Hide),
    // typeof import("./cart"), and import("./cart").Box<T>
    (r#"\btypeof\s+(import\(\s*["'][^"'\n]*["']\s*\))"#, Rewrite::Name),
    (r#"\b(import\(\s*["'][^"'\n]*["']\s*\))\.[\w$.]+\s*[^\w$.(\s]"#, Rewrite::Name),
    // typeof import.meta.env
    (r"\btypeof\s+(import)\.meta\b", Rewrite::Name),
    // interface Source<out T>
    (r"[<,]\s*(in\s+out|in|out)\s+[\w$]+\s*(?:[,>=]|extends\b)", Rewrite::Hide),
    // await using file: File = open(), and for (using file of files)
    (r"\b(await)\s+using\s+[\w$]+\s*(?::|of\b)", Rewrite::Hide),
    (r"\b(using)\s+[\w$]+\s*(?::|of\b)", Rewrite::Spell("const")),
    // static accessor count = 0
    (r"\b(accessor)[ \t]+#?[\w$]+[ \t?!]*[:=;}\r\n]", Rewrite::Hide),
    // The grammar knows the modifiers of a field in only some orders.
    (r"\b(?:abstract|declare|static)\s+(override|declare)\s+[\w$#]", Rewrite::Hide),
    // sql<{ id: string }[]>`…`
    (r"[\w)](<(?:(?:\w+<)?\{(?:[^`{}]|\{[^`{}]*\})*\}>?(?:\[\])?|\w+\[\])>)`", Rewrite::Hide),
    // These words are keywords only in some places, but the grammar takes them for keywords in others too.
    (r"\b(using)\s*[.,;:=)(}\]]", Rewrite::Name),
    (r"\b(abstract|accessor|in(?:stanceof)?(?:[\d_$][\w$]*)?)\??:", Rewrite::Name),
    (r"[\[,]\s*(any|boolean|never|number|object|string|symbol|unknown)\??:", Rewrite::Name),
    (r"\((any|boolean|never|number|object|string|symbol|unknown)\)\s*=>", Rewrite::Name),
    // Without semicolons, a generic call signature is taken for the type arguments of the line before it.
    (r"(?:[\w\]]|[^=]>)\r?\n\s*([ \t])<[A-Z]\w*(?:>\(|,| extends | = )", Rewrite::Spell(";")),
];

static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let compile = |pattern: &str| RegexBuilder::new(pattern).unicode(false).build().expect("the pattern is valid");
    REWRITES.iter().map(|(pattern, _)| compile(pattern)).collect()
});

/// `root` is that of the tree with errors.
pub fn repair(root: Node, masked: &mut Masked) {
    let text = masked.text.to_mut();
    hide_ampersands(root, text);
    for (pattern, (_, rewrite)) in PATTERNS.iter().zip(REWRITES) {
        let mut at = 0;
        // The search goes on right after the group, since what follows one match can start the next.
        while let Some(range) = first_group(pattern, text, at) {
            at = range.end;
            match rewrite {
                Rewrite::Hide => {
                    text[range.clone()].fill(b' ');
                    let blanks = text[at..].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
                    masked.hidden_words.push((at + blanks, range));
                }
                Rewrite::Name => text[range].fill(b'_'),
                Rewrite::Spell(spelling) => text[range].copy_from_slice(spelling.as_bytes()),
            }
        }
    }
    masked.hidden_words.sort_by_key(|(next_token, word)| (*next_token, word.start));
}

fn first_group(pattern: &Regex, text: &[u8], at: usize) -> Option<Range<usize>> {
    Some(pattern.captures_at(text, at)?.get(1)?.range())
}

/// In JSX, the grammars want every `&` to start an entity such as `&amp;`. So each one that was not read as an
/// operator becomes a `|`, which is harmless in text and still parses if it is an operator after all.
fn hide_ampersands(root: Node, text: &mut [u8]) {
    for (at, byte) in text.iter_mut().enumerate().filter(|(_, byte)| **byte == b'&') {
        let token = root.leaf_at(at);
        let parent = token.parent().map_or("", Node::kind);
        let is_operator = matches!(token.text(), "&" | "&&" | "&=" | "&&=")
            && matches!(parent, "binary_expression" | "augmented_assignment_expression" | "intersection_type");
        if !is_operator {
            *byte = b'|';
        }
    }
}

/// The specifier, if `identifier` is what the parser was shown in the place of `import("…")`.
pub fn masked_import<'t>(identifier: Node<'t>) -> Option<&'t str> {
    let argument = identifier.text().strip_prefix("import(")?.strip_suffix(')')?;
    Some(argument.trim().trim_matches(['"', '\'']))
}
