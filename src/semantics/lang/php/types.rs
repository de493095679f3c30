//! Works out what names mean, and reads types from declarations and from doc comments. Both kinds of type are read as
//! text, since a comment has no syntax tree.
//!
//! Invariant: an array is a tuple whose first item stands for all of its elements.

use super::{Reader, dotted};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Doc, Node};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::lang::starts_upper;

/// A longer type counts as unknown, which bounds the recursion over its text.
const MAX_WRITTEN_TYPE_BYTES: usize = 200;
/// The generic types whose last type argument is what a loop or a subscript gets.
const COLLECTIONS: [&str; 5] = ["array", "list", "iterable", "\\Traversable", "\\Generator"];

/// Makes [`documented_type`] take the first line with the tag, whatever it is about.
pub const ANY_VARIABLE: &str = "";

/// The type after `tag` on the line of a doc comment about `variable`: `Line[]` in `@param Line[] $lines`.
pub fn documented_type<'d>(doc: &'d Doc, tag: &str, variable: &str) -> Option<&'d str> {
    for line in doc.text.lines() {
        let Some(after_tag) = line.trim().strip_prefix(tag).and_then(|rest| rest.strip_prefix(' ')) else { continue };
        if variable == ANY_VARIABLE || after_tag.split_whitespace().any(|word| word == variable) {
            return Some(leading_type(after_tag.trim()));
        }
    }
    None
}

/// The text before the first space that is outside angle brackets: `array<int, Line>` in `array<int, Line> $lines`.
fn leading_type(text: &str) -> &str {
    let mut depth = 0;
    for (offset, letter) in text.char_indices() {
        match letter {
            '<' => depth += 1,
            '>' => depth -= 1,
            ' ' if depth == 0 => return &text[..offset],
            _ => {}
        }
    }
    text
}

impl Reader<'_> {
    /// The class, function or constant that a name means, which may be qualified with backslashes.
    pub fn named(&mut self, name: &str, space: Space) -> ExprId {
        match name {
            "self" => self.out.add(Expr::Symbol(self.class)),
            "parent" => self.out.add(Expr::Super(self.class)),
            "static" | "$this" => {
                let this = self.out.receiver(self.class);
                self.out.type_of(this)
            }
            _ => self.qualified_name(name, space),
        }
    }

    /// Looks up `User`, the relative `Models\User` or the absolute `\App\Models\User`.
    fn qualified_name(&mut self, name: &str, space: Space) -> ExprId {
        let Some((first, rest)) = name.split_once('\\') else { return self.out.lookup(name, space) };
        if first.is_empty() {
            return self.out.absolute(&dotted(rest), space);
        }
        let mut found = self.out.lookup(first, Space::TYPE);
        for segment in rest.split('\\') {
            found = self.out.member(found, segment, space.and(Space::TYPE));
        }
        found
    }

    /// A value of the type of a parameter, result, property or variable. The documented type wins, because it can say
    /// what an `array` holds. References in it get the line of `declaration`.
    pub fn declared_type(&mut self, written: Option<Node>, documented: Option<&str>, declaration: Node) -> ExprId {
        let documented = documented.map_or(UNKNOWN, |text| self.type_from_text(text, declaration));
        let written = written.map_or(UNKNOWN, |node| self.written_type(node));
        self.out.first(&[documented, written])
    }

    /// A value of the type that `node` spells.
    pub fn written_type(&mut self, node: Node) -> ExprId {
        self.type_from_text(node.text(), node)
    }

    /// A value of the type that `text` spells. The classes in it are recorded as used on the line of `place`.
    fn type_from_text(&mut self, text: &str, place: Node) -> ExprId {
        let text = text.trim().trim_start_matches('?');
        if text.len() > MAX_WRITTEN_TYPE_BYTES {
            return UNKNOWN;
        }
        if let Some((generic, arguments)) = text.strip_suffix('>').and_then(|rest| rest.split_once('<')) {
            if !COLLECTIONS.contains(&generic) {
                return self.type_from_text(generic, place);
            }
            let last_argument = arguments.rsplit(',').next().unwrap_or(arguments);
            let element = self.type_from_text(last_argument, place);
            return self.array_of(element);
        }
        if text.contains(['|', '&']) {
            let options = text.split(['|', '&']).map(|option| self.type_from_text(option, place)).collect();
            return self.out.union(options);
        }
        if let Some(element_type) = text.strip_suffix("[]") {
            let element = self.type_from_text(element_type, place);
            return self.array_of(element);
        }
        self.type_from_name(text, place)
    }

    fn type_from_name(&mut self, name: &str, place: Node) -> ExprId {
        match name {
            "string" | "int" | "float" | "bool" => self.out.library(name, Vec::new()),
            "self" | "static" | "$this" => self.out.receiver(self.class),
            // Other words in lower case, such as `mixed` and `void`, are no classes.
            _ if starts_upper(name) || name.contains('\\') => {
                let class = self.named(name, Space::TYPE);
                self.out.refer(EdgeKind::Type, class, place);
                self.out.instance(class)
            }
            _ => UNKNOWN,
        }
    }

    pub fn array_of(&mut self, element: ExprId) -> ExprId {
        self.out.tuple(vec![element])
    }

    pub fn element_of(&mut self, array: ExprId) -> ExprId {
        self.out.item(array, 0)
    }
}
