//! Gives the frameworks of C# one view of its calls, attributes and strings.

use std::cell::OnceCell;
use std::iter;

use rustc_hash::FxHashMap;

use crate::semantics::extract::{Definition, Node, children};
use crate::semantics::frameworks::UNKNOWN_PART;

/// No more of a chain of calls is looked at, which keeps the work on a long one linear.
const MAX_CHAIN: usize = 32;
/// A string is put together from no more parts than this, which also ends a cycle among constants.
const MAX_PARTS: usize = 64;

/// A call such as `Total()` or `services.Add<Cart>()`.
#[derive(Clone, Copy)]
pub struct Call<'t> {
    pub node: Node<'t>,
    /// What stands before the dot.
    pub receiver: Option<Node<'t>>,
    /// Its name with any type arguments. In a chain, that can be on a later line than the start of the call.
    pub place: Node<'t>,
    pub name: &'t str,
}

impl<'t> Call<'t> {
    pub fn of(node: Node<'t>) -> Option<Self> {
        if node.kind() != "invocation_expression" {
            return None;
        }
        let function = node.first()?;
        let place = function.field("name").unwrap_or(function);
        Some(Self { node, receiver: function.field("expression"), place, name: place.first().unwrap_or(place).text() })
    }

    pub fn type_arguments(self) -> impl Iterator<Item = Node<'t>> {
        children(self.place.child("type_argument_list"))
    }

    pub fn arguments(self) -> impl Iterator<Item = Node<'t>> {
        children(self.node.field("arguments")).filter_map(|argument| argument.children().last())
    }

    /// The argument for the parameter that has this position and name.
    pub fn argument(self, position: usize, label: &str) -> Option<Node<'t>> {
        argument_in(self.node.field("arguments"), position, label)
    }

    pub fn string(self, position: usize, label: &str) -> Option<&'t str> {
        plain_string(self.argument(position, label)?)
    }

    /// This call and those that it is chained on, last first.
    pub fn chain(self) -> impl Iterator<Item = Self> {
        iter::successors(Some(self), |call| Self::of(call.receiver?)).take(MAX_CHAIN)
    }
}

fn argument_in<'t>(list: Option<Node<'t>>, position: usize, label: &str) -> Option<Node<'t>> {
    let by_label = children(list).find(|argument| !label.is_empty() && argument.text_of("name") == label);
    let by_position = children(list).nth(position).filter(|argument| argument.field("name").is_none());
    by_label.or(by_position)?.children().last()
}

/// An attribute such as `[HttpGet("{id}", Name = "Cart")]`.
#[derive(Clone, Copy)]
pub struct Attribute<'t> {
    pub node: Node<'t>,
    /// Its last name, without the ending `Attribute`.
    pub name: &'t str,
}

impl<'t> Attribute<'t> {
    pub fn all_on(declaration: Node<'t>) -> impl Iterator<Item = Self> {
        let lists = declaration.children().filter(|part| part.kind() == "attribute_list");
        let nodes = lists.flat_map(Node::children).filter(|node| node.kind() == "attribute");
        nodes.map(|node| Self { node, name: type_name(node.text_of("name")).trim_end_matches("Attribute") })
    }

    pub fn on(declaration: Node<'t>, name: &str) -> Option<Self> {
        Self::all_on(declaration).find(|attribute| attribute.name == name)
    }

    pub fn argument(self, position: usize, label: &str) -> Option<Node<'t>> {
        argument_in(self.node.child("attribute_argument_list"), position, label)
    }
}

/// Gives `List` for `System.List<Cart>?`.
pub fn type_name(written: &str) -> &str {
    let without_arguments = written.split(['<', '(']).next().unwrap_or(written);
    without_arguments.rsplit('.').next().unwrap_or(written).trim_end_matches('?').trim()
}

/// The first type after the colon of a class, as it is written.
pub fn base_of(class: Node) -> Option<Node> {
    class.child("base_list")?.first()
}

pub fn has_modifier(declaration: Node, word: &str) -> bool {
    declaration.children().any(|part| part.kind() == "modifier" && part.text() == word)
}

/// The nearest node of this kind around `node`.
pub fn enclosing<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    node.ancestors().find(|outer| outer.kind() == kind)
}

/// The inside of a string in which nothing is interpolated, or the name in `nameof(Cart.Show)`.
pub fn plain_string(node: Node<'_>) -> Option<&str> {
    match node.kind() {
        "string_literal" | "verbatim_string_literal" => Some(node.text().trim_start_matches('@').trim_matches('"')),
        _ => Some(type_name(Call::of(node).filter(|call| call.name == "nameof")?.arguments().next()?.text())),
    }
}

/// Each `name = value` of `new { name = value }`.
pub fn anonymous_members<'t>(object: Node<'t>) -> impl Iterator<Item = (Node<'t>, Node<'t>)> {
    let equals_signs = object.tokens().filter(|token| token.kind().is_empty() && token.text() == "=");
    equals_signs.filter_map(|sign| Some((sign.preceding().next()?, sign.following().next()?)))
}

/// The key of the symbol whose declaration has `name`, among definitions that are in source order.
pub fn key_at(definitions: &[Definition], name: Node) -> String {
    let started = definitions.partition_point(|definition| definition.start <= name.start_position());
    definitions[..started].last().map_or(String::new(), |definition| definition.key.clone())
}

/// Works out strings from the constants and variables of one file, which are gathered when first needed.
pub struct Strings<'t> {
    root: Node<'t>,
    /// The declarators of each name, in source order.
    declared: OnceCell<FxHashMap<&'t str, Vec<Node<'t>>>>,
}

impl<'t> Strings<'t> {
    pub fn new(root: Node<'t>) -> Self {
        Self { root, declared: OnceCell::new() }
    }

    /// The text that an expression gives, with [`UNKNOWN_PART`] for whatever is not known.
    pub fn text(&self, node: Node<'t>) -> String {
        self.text_with(node, |_| None)
    }

    /// Likewise, but `given` is asked first about each part.
    pub fn text_with(&self, node: Node<'t>, given: impl Fn(Node<'t>) -> Option<String>) -> String {
        let mut text = String::new();
        let mut pending = vec![node];
        for _ in 0..MAX_PARTS {
            let Some(part) = pending.pop() else { return text };
            let first_new = pending.len();
            match part.kind() {
                _ if let Some(plain) = plain_string(part) => text.push_str(plain),
                _ if let Some(value) = given(part) => text.push_str(&value),
                "integer_literal" => text.push_str(part.text()),
                "string_content" => text.push_str(&part.text().replace("{{", "{").replace("}}", "}")),
                "interpolation_start" | "interpolation_quote" | "interpolation_brace" => {}
                "interpolation" | "interpolated_string_expression" => pending.extend(part.children()),
                "binary_expression" if part.text_of("operator") == "+" => pending.extend(part.children()),
                _ if part.text().eq_ignore_ascii_case("string.Empty") => {}
                "identifier" if let Some(value) = self.value_of(part) => pending.push(value),
                _ if text.ends_with(UNKNOWN_PART) => {}
                _ => text.push_str(UNKNOWN_PART),
            }
            pending[first_new..].reverse();
        }
        UNKNOWN_PART.to_owned()
    }

    /// What the nearest earlier declaration of the name gives it, if that is in scope, or else the first one.
    fn value_of(&self, name: Node<'t>) -> Option<Node<'t>> {
        let declared = self.declared.get_or_init(|| {
            let mut declared: FxHashMap<&str, Vec<Node>> = FxHashMap::default();
            for declarator in self.root.descendants().filter(|node| node.kind() == "variable_declarator") {
                declared.entry(declarator.text_of("name")).or_default().push(declarator);
            }
            declared
        });
        let declarators = declared.get(name.text())?;
        let earlier = declarators.partition_point(|declarator| declarator.start() < name.start());
        let declarator = declarators[earlier.saturating_sub(1)];
        let is_in_scope =
            enclosing(declarator, "block").is_none_or(|block| (declarator.end()..block.end()).contains(&name.start()));
        if is_in_scope { declarator.children().nth(1) } else { None }
    }
}
