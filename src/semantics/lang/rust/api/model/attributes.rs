//! Reads attributes as names with lists of arguments.
//!
//! Invariant: an attribute inside `cfg_attr` counts as written, unless it is only for tests or documentation.

use super::Item;
use crate::semantics::extract::{Node, lexemes};

/// How deeply `cfg_attr` and `unsafe` are unwrapped.
const MAX_NESTING: usize = 4;

#[derive(Clone)]
pub struct Attribute {
    name: String,
    /// What stands between the commas, or after the `=`, without spaces.
    arguments: Vec<String>,
}

/// Adds the attributes that one `#[…]` or `#![…]` stands for to an item.
pub fn add(item: &mut Item, written: Node) {
    let Some(attribute) = written.first() else { return };
    add_tokens(item, &lexemes::split(attribute.text()), 0);
}

fn add_tokens(item: &mut Item, tokens: &[&str], nesting: usize) {
    let name_length = tokens.iter().position(|token| matches!(*token, "(" | "=")).unwrap_or(tokens.len());
    let (name, rest) = tokens.split_at(name_length);
    let arguments = match rest {
        ["(", inside @ .., ")"] => split_at_commas(inside),
        ["=", value @ ..] => vec![value],
        _ => Vec::new(),
    };
    let wrapped = match (name, arguments.as_slice()) {
        (["cfg_attr"], [["test" | "doc" | "docsrs"], ..]) => &[],
        (["cfg_attr"], [_, wrapped @ ..]) | (["unsafe"], wrapped) => wrapped,
        (["cfg"], [condition]) => return item.conditions.push(condition.concat()),
        _ => {
            let arguments = arguments.iter().map(|argument| argument.concat()).collect();
            return item.attributes.push(Attribute { name: name.concat(), arguments });
        }
    };
    if nesting < MAX_NESTING {
        for attribute in wrapped {
            add_tokens(item, attribute, nesting + 1);
        }
    }
}

fn split_at_commas<'a>(tokens: &'a [&'a str]) -> Vec<&'a [&'a str]> {
    let mut depth = 0;
    let parts = tokens.split(|token| {
        match *token {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        depth == 0 && *token == ","
    });
    parts.filter(|part| !part.is_empty()).collect()
}

impl Item {
    pub fn has(&self, attribute: &str) -> bool {
        self.attribute_names().any(|name| name == attribute)
    }

    pub fn attribute_names(&self) -> impl Iterator<Item = &str> {
        self.attributes.iter().map(|attribute| attribute.name.as_str())
    }

    /// The arguments of all attributes of one name: `C` and `align(8)` for `#[repr(C)] #[repr(align(8))]`.
    pub fn arguments(&self, attribute: &str) -> Vec<&str> {
        let named = self.attributes.iter().filter(|written| written.name == attribute);
        named.flat_map(|written| &written.arguments).map(String::as_str).collect()
    }

    /// The last names of the paths in its `derive` lists.
    pub fn derives(&self) -> Vec<&str> {
        self.arguments("derive").into_iter().filter_map(|path| path.rsplit("::").next()).collect()
    }

    /// A deprecated item is often hidden to put off new users, and must still serve the old ones.
    pub fn is_hidden(&self) -> bool {
        self.arguments("doc").contains(&"hidden") && !self.has("deprecated")
    }

    pub(super) fn is_for_tests(&self) -> bool {
        let needs_tests = |condition: &String| {
            matches!(condition.as_str(), "test" | "doctest")
                || condition.starts_with("all(test,")
                || (condition.starts_with("all(") && condition.ends_with(",test)"))
        };
        self.conditions.iter().any(needs_tests)
    }
}
