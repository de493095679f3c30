//! Reads attributes: the files that they give a module, and the names that they use.
//!
//! Invariant: the macro behind an attribute decides what its arguments mean, so a name among them is only a candidate.

use super::Reader;
use super::formats::captures;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, Role};
use crate::semantics::facts::{Expr, Space};
use crate::semantics::lang::starts_upper;

/// The compiler's own attributes whose arguments name nothing in the code.
const INERT: [&str; 11] =
    ["cfg", "doc", "allow", "expect", "warn", "deny", "forbid", "inline", "repr", "deprecated", "proc_macro_derive"];
/// After these keys, a string is the path of a function or type, as in `#[serde(default = "first_page")]`.
#[rustfmt::skip]
const KEYS_OF_PATHS: [&str; 11] = [
    "default", "serialize_with", "deserialize_with", "skip_serializing_if", "schema_with", "getter", "function", "from",
    "try_from", "into", "remote",
];

/// The files that the attributes of a `mod` item name.
#[derive(Default)]
pub struct ModulePaths<'t> {
    /// The path in `#[path = "…"]`.
    pub fixed: Option<&'t str>,
    /// The path in each `#[cfg_attr(unix, path = "…")]`.
    pub conditional: Vec<&'t str>,
}

/// The attributes before an item, without their brackets. The nearest is first.
pub fn attributes(item: Node) -> impl Iterator<Item = Node> {
    let leading = item.preceding().take_while(|node| matches!(node.role(), Role::Decorator | Role::Comment));
    leading.filter(|node| node.role() == Role::Decorator).filter_map(Node::first)
}

/// Whether the attributes before an item keep it from the users of its crate.
pub fn is_hidden(item: Node) -> bool {
    are_hiding(attributes(item).map(Node::text))
}

/// Whether a file or a module's body says so of itself, as with `#![doc(hidden)]`.
pub fn hides_itself(body: Node) -> bool {
    are_hiding(body.children().filter(|child| child.kind() == "inner_attribute_item").map(Node::text))
}

/// An item that is hidden and deprecated is still promised to those who already use it.
pub fn are_hiding<'t>(attributes: impl Iterator<Item = &'t str>) -> bool {
    let mut is_hidden = false;
    for attribute in attributes {
        let attribute = attribute.trim_start_matches(['#', '!', '[']).trim_end_matches(']');
        if attribute.starts_with("deprecated") {
            return false;
        }
        let doc_options = attribute.strip_prefix("doc(").unwrap_or_default();
        is_hidden |= attribute == "cfg(test)" || doc_options.split([',', ')']).any(|option| option.trim() == "hidden");
    }
    is_hidden
}

pub fn module_paths(mod_item: Node) -> ModulePaths {
    let mut paths = ModulePaths::default();
    for attribute in attributes(mod_item) {
        match attribute.first().map(Node::text) {
            Some("path") => paths.fixed = attribute.field("value").and_then(string_content),
            Some("cfg_attr") => {
                let values = attribute.descendants().filter(|&token| key_of(token) == Some("path"));
                paths.conditional.extend(values.filter_map(string_content));
            }
            _ => {}
        }
    }
    paths.conditional.reverse();
    paths
}

/// The name of the procedural macro that a function implements, if it does.
pub fn procedural_macro<'t>(function: Node<'t>) -> Option<&'t str> {
    attributes(function).find_map(|attribute| match attribute.first()?.text() {
        "proc_macro" | "proc_macro_attribute" => Some(function.text_of("name")),
        "proc_macro_derive" => attribute.field("arguments")?.first().map(Node::text),
        _ => None,
    })
}

fn string_content<'t>(literal: Node<'t>) -> Option<&'t str> {
    literal.child("string_content").map(Node::text)
}

/// The key in `key = value`, given the first token of the value.
fn key_of<'t>(value: Node<'t>) -> Option<&'t str> {
    let mut before = value.preceding();
    if before.next()?.text() == "=" { before.next().map(Node::text) } else { None }
}

impl Reader<'_> {
    /// An `impl` block has no card, so the attribute that hides it goes to the open symbol, which is its member.
    pub fn inherit_hiding(&mut self, member: Node) {
        let Some(block) = member.parent().and_then(Node::parent) else { return };
        if block.kind() == "impl_item" && is_hidden(block) {
            let hiding = attributes(block).filter(|attribute| are_hiding([attribute.text()].into_iter()));
            self.out.definition().decorators.extend(hiding.map(|attribute| format!("#[{}]", attribute.text())));
        }
    }

    /// Records the names that the attributes of `item` use. The item's symbol must be open.
    pub fn attribute_uses(&mut self, item: Node) {
        for attribute in attributes(item) {
            let Some(name) = attribute.first() else { continue };
            if !INERT.contains(&name.text()) && !matches!(name.text(), "derive" | "cfg_attr" | "test" | "error") {
                let attribute_macro = self.path(name, Space::MACRO);
                self.out.refer(EdgeKind::Reference, attribute_macro, name);
            }
            if let Some(arguments) = attribute.field("arguments") {
                self.attribute_arguments(name.text(), arguments);
            }
        }
    }

    fn attribute_arguments(&mut self, attribute: &str, arguments: Node) {
        if INERT.contains(&attribute) {
            return;
        }
        if attribute == "derive" {
            self.derived_traits(arguments);
            return;
        }
        let mut is_in_value = false;
        // The first argument of `cfg_attr` is its condition.
        for token in arguments.tokens().skip_while(|token| attribute == "cfg_attr" && token.text() != ",") {
            match token.kind() {
                "token_tree" if is_in_value => {
                    for name in token.descendants().filter(|inner| inner.kind() == "identifier") {
                        self.out.mention(name.text(), name);
                    }
                }
                "token_tree" => self.attribute_arguments(token.preceding().next().map_or("", Node::text), token),
                "identifier" if is_in_value || starts_upper(token.text()) => self.out.mention(token.text(), token),
                "string_literal" | "raw_string_literal" => self.attribute_string(attribute, token),
                "" if token.text() == "," => is_in_value = false,
                "" if matches!(token.text(), "=" | ".") => is_in_value = true,
                _ => {}
            }
        }
    }

    /// Reads `(Clone, serde::Serialize)`.
    fn derived_traits(&mut self, list: Node) {
        let mut qualifier = None;
        for segment in list.children() {
            let is_last = segment.following().next().is_none_or(|next| next.text() != "::");
            let space = if is_last { Space::MACRO } else { Space::TYPE };
            let value = match qualifier.take() {
                Some(base) => self.out.member(base, segment.text(), space),
                None if segment.kind() == "crate" => self.out.import("crate"),
                None => self.out.lookup(segment.text(), space),
            };
            if is_last {
                self.out.refer(EdgeKind::Reference, value, segment);
            } else {
                qualifier = Some(value);
            }
        }
    }

    fn attribute_string(&mut self, attribute: &str, literal: Node) {
        let key = key_of(literal);
        if key.is_some_and(|key| KEYS_OF_PATHS.contains(&key)) {
            for segment in string_content(literal).unwrap_or_default().split("::") {
                self.out.mention(segment, literal);
            }
        } else if key.is_none() && matches!(attribute, "error" | "display") {
            // In `#[error("no {name}")]`, the name is a field of the open struct or variant.
            let current = self.out.add(Expr::Symbol(self.out.current()));
            let owner = self.out.add(Expr::Built(current));
            for capture in captures(literal) {
                let field = self.out.member(owner, capture.name, Space::VALUE);
                self.out.refer_on_line(EdgeKind::Reference, field, capture.line);
            }
        }
    }
}
