//! Reads types from declarations and from doc comments. Both are read as text, since a comment has no syntax tree.
//!
//! Invariant: an array is a tuple whose first item stands for all of its elements.

use super::Reader;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Doc, Node};
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::lang::starts_upper;

/// A longer type counts as unknown, which bounds the recursion over its text.
const MAX_WRITTEN_TYPE_BYTES: usize = 200;
/// The generic types whose second or only type argument is what a loop or a subscript gets.
const COLLECTIONS: [&str; 8] =
    ["array", "list", "iterable", "non-empty-array", "non-empty-list", "Traversable", "Generator", "IteratorAggregate"];

/// Makes [`documented_type`] take the first line with the tag, whatever it is about.
pub const ANY_VARIABLE: &str = "";
/// The member that gives the elements of an array or of an object that can be looped over.
pub const ELEMENT: &str = "0";

/// Divides a line such as `@phpstan-param Line[] $lines` into `param` and what follows it.
pub fn tag_of(line: &str) -> Option<(&str, &str)> {
    let (tag, rest) = line.trim().strip_prefix('@')?.split_once([' ', '\t'])?;
    Some((tag.trim_start_matches("phpstan-").trim_start_matches("psalm-"), rest.trim_start()))
}

/// The type after `tag` on the line of a doc comment about `variable`: `Line[]` in `@param Line[] $lines`.
pub fn documented_type<'d>(doc: &'d Doc, tag: &str, variable: &str) -> Option<&'d str> {
    for (_, rest) in doc.text.lines().filter_map(tag_of).filter(|(found, _)| *found == tag) {
        let written = leading_type(rest);
        if variable == ANY_VARIABLE || documented_variable(&rest[written.len()..]) == Some(variable) {
            return Some(written);
        }
    }
    None
}

/// The variable that `text` starts with, without the marks of `&$line` or `...$lines`.
pub fn documented_variable(text: &str) -> Option<&str> {
    let word = text.split_whitespace().next()?.trim_start_matches(['&', '.']);
    if word.starts_with('$') { Some(word) } else { None }
}

/// The text before the first space that is outside brackets: `array<int, Line>` in `array<int, Line> $lines`.
pub fn leading_type(text: &str) -> &str {
    outside_brackets(text, &[' ', '\t'])[0]
}

/// Splits `text` at those `separators` that are in no brackets. There is always at least one part.
fn outside_brackets<'t>(text: &'t str, separators: &[char]) -> Vec<&'t str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (offset, letter) in text.char_indices() {
        match letter {
            '<' | '(' | '{' => depth += 1,
            '>' | ')' | '}' => depth -= 1,
            _ if depth == 0 && separators.contains(&letter) => {
                parts.push(&text[start..offset]);
                start = offset + 1;
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
}

pub fn is_collection(name: &str) -> bool {
    COLLECTIONS.contains(&name.trim_start_matches('\\'))
}

impl Reader<'_> {
    /// Binds the type parameters that `@template T of Model` lines give the open symbol.
    pub fn templates(&mut self, doc: &Doc, place: Node) {
        let mut seen = Vec::new();
        for (tag, rest) in doc.text.lines().filter_map(tag_of) {
            let name = leading_type(rest);
            if !matches!(tag, "template" | "template-covariant" | "template-contravariant") || seen.contains(&name) {
                continue;
            }
            seen.push(name);
            let written_bound = rest[name.len()..].trim_start().strip_prefix("of ");
            let bound = written_bound.map_or(UNKNOWN, |bound| self.type_from_text(leading_type(bound), place));
            self.out.type_param(name, bound, None);
            self.out.generic(name, name.to_owned());
        }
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
        if node.kind() != "type_list" && node.kind() != "union_type" {
            return self.type_from_text(node.text(), node);
        }
        let options = node.children().map(|option| self.written_type(option)).collect();
        self.out.union(options)
    }

    /// A value of the type that `text` spells. The classes in it are recorded as used on the line of `place`.
    pub fn type_from_text(&mut self, text: &str, place: Node) -> ExprId {
        let text = text.trim().trim_start_matches('?');
        if text.len() > MAX_WRITTEN_TYPE_BYTES {
            return UNKNOWN;
        }
        if !text.contains(['|', '&', '[', '(', '<', '{']) {
            return self.type_from_name(text, Vec::new(), place);
        }
        let options = outside_brackets(text, &['|', '&']);
        if options.len() > 1 {
            let options = options.into_iter().map(|option| self.type_from_text(option, place)).collect();
            return self.out.union(options);
        }
        if let Some(element_type) = text.strip_suffix("[]") {
            let element = self.type_from_text(element_type, place);
            return self.array_of(element);
        }
        if let Some(inside) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
            return self.type_from_text(inside, place);
        }
        if let Some((params, result)) = text.strip_prefix("callable(").and_then(|rest| rest.rsplit_once(')')) {
            let params = outside_brackets(params, &[',']).into_iter().map(|param| self.type_from_text(param, place));
            let params = params.collect();
            let returns = self.type_from_text(result.trim_start_matches(':'), place);
            return self.out.function(params, returns);
        }
        // What is left is a generic type, or else the shape of an array.
        let Some((generic, arguments)) = text.strip_suffix('>').and_then(|rest| rest.split_once('<')) else {
            return UNKNOWN;
        };
        let arguments = outside_brackets(arguments, &[',']).into_iter();
        let arguments: Vec<ExprId> = arguments.map(|argument| self.type_from_text(argument, place)).collect();
        if is_collection(generic) {
            return self.array_of(*arguments.get(1).unwrap_or(&arguments[0]));
        }
        if generic == "class-string" {
            return self.out.type_of(arguments[0]);
        }
        self.type_from_name(generic, arguments, place)
    }

    fn type_from_name(&mut self, name: &str, arguments: Vec<ExprId>, place: Node) -> ExprId {
        let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '\\'));
        match name {
            "string" | "int" | "float" | "bool" => self.out.library(name, Vec::new()),
            "self" | "static" | "$this" => self.out.receiver(self.class.id),
            // Any of the repository's objects can hide in one of these.
            "stdClass" | "\\stdClass" | "Closure" | "\\Closure" => UNKNOWN,
            "array" | "iterable" | "mixed" | "object" | "callable" | "void" | "never" | "null" | "true" | "false" => {
                UNKNOWN
            }
            // Other words in lower case are classes only in code, since a comment can say `integer` or `resource`.
            _ if is_plain && (starts_upper(name) || name.contains('\\') || place.kind().ends_with("_type")) => {
                let class = self.named(name, Space::TYPE);
                self.out.refer(EdgeKind::Type, class, place);
                let applied = self.out.apply(class, arguments);
                self.out.instance(applied)
            }
            _ => UNKNOWN,
        }
    }

    pub fn array_of(&mut self, element: ExprId) -> ExprId {
        self.out.tuple(vec![element])
    }

    pub fn element_of(&mut self, array: ExprId) -> ExprId {
        self.out.member(array, ELEMENT, Space::VALUE)
    }
}
