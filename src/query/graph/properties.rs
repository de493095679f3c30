//! Reads the properties of nodes.
//!
//! Invariant: a property that a node does not have is null, and never an error. A card, a file's row or an edge is read
//! only for a property that needs it.

use super::{Graph, Node, Value};
use crate::base::error::Result;
use crate::query::relations::{Direction, Label, LinkKind};
use crate::query::services::Thing;
use crate::store::tables::{CardRow, SymbolRow};

/// Each kind of owner, with the names of its properties. A query that uses any other name is refused.
pub const PROPERTIES: [(&str, &str); 7] = [
    ("every node", "name qualified_name file_path start_line is_test"),
    (
        "code",
        "end_line lines kind language signature return_type param_count param_types docstring decorators \
         visibility is_exported is_entry_point in_degree out_degree",
    ),
    ("Route", "method path framework"),
    ("Resource", "kind namespace"),
    ("Column", "table"),
    ("File", "path"),
    ("relationships", "confidence line"),
];

/// The relationships that count towards the degree of a symbol.
pub(super) const DEGREE_KINDS: [LinkKind; 5] =
    [LinkKind::Calls, LinkKind::Usage, LinkKind::UsesType, LinkKind::Inherits, LinkKind::Implements];

impl Graph<'_> {
    pub fn property<'g>(&'g self, node: Node<'g>, name: &str) -> Result<Value<'g>> {
        Ok(match name {
            "name" => node.name().into(),
            "qualified_name" => node.id().as_str().into(),
            "file_path" => null_if_empty(node.file()),
            "path" if node.label() == Label::File => node.file().into(),
            "start_line" if node.line() == 0 => Value::Null,
            "start_line" => node.line().into(),
            "is_test" => node.is_test().into(),
            _ => match node {
                Node::Symbol(symbol) => self.symbol_property(symbol, name)?,
                Node::Thing(thing) => thing_property(thing, name),
            },
        })
    }

    fn symbol_property<'g>(&'g self, symbol: &'g SymbolRow, name: &str) -> Result<Value<'g>> {
        let node = Node::Symbol(symbol);
        Ok(match name {
            "end_line" => symbol.end_line.into(),
            "lines" => (symbol.end_line.saturating_sub(symbol.start_line) + 1).into(),
            "kind" => <&str>::from(symbol.kind).into(),
            "language" => {
                let file = self.files.with_key(&symbol.path)?.first();
                file.and_then(|file| file.language.as_deref()).into()
            }
            "is_entry_point" => self.is_entry_point(node)?.into(),
            "in_degree" => self.degree(node, Direction::Inbound)?.into(),
            "out_degree" => self.degree(node, Direction::Outbound)?.into(),
            "signature" | "return_type" | "param_count" | "param_types" | "docstring" | "decorators" | "visibility"
            | "is_exported" => match self.cards.with_key(&symbol.id)?.first() {
                Some(card) => card_property(symbol, card, name),
                None => Value::Null,
            },
            _ => Value::Null,
        })
    }

    /// How many symbols are at the other ends of its relationships. One that has several counts once.
    fn degree(&self, node: Node, direction: Direction) -> Result<usize> {
        let mut links = self.links(node, direction, &DEGREE_KINDS)?;
        links.dedup_by_key(|link| (link.from, link.to));
        Ok(links.len())
    }

    fn is_entry_point(&self, node: Node) -> Result<bool> {
        if node.is_main() {
            return Ok(true);
        }
        let handled_routes = self.links(node, Direction::Outbound, &[LinkKind::Handles])?;
        Ok(!handled_routes.is_empty())
    }
}

fn card_property<'g>(symbol: &SymbolRow, card: &'g CardRow, name: &str) -> Value<'g> {
    match name {
        "signature" => Value::redacted(&card.signature),
        "return_type" => card.returns.as_deref().into(),
        "param_count" if symbol.kind.is_callable() => card.params.len().into(),
        "param_types" if symbol.kind.is_callable() => {
            Value::list(card.params.iter().map(|param| param.annotation.as_deref().into()))
        }
        "docstring" => card.summary.as_deref().map(Value::redacted).into(),
        "decorators" => Value::list(card.decorators.iter().map(|text| Value::redacted(text))),
        "visibility" => <&str>::from(card.visibility).into(),
        "is_exported" => card.exported.into(),
        _ => Value::Null,
    }
}

fn thing_property<'g>(thing: &'g Thing, name: &str) -> Value<'g> {
    match (thing.label, name) {
        (Label::Route, "method") | (Label::Resource, "kind") => null_if_empty(&thing.verb),
        (Label::Route, "framework") | (Label::Resource, "namespace") => null_if_empty(&thing.realm),
        (Label::Column, "table") => null_if_empty(&thing.realm),
        (Label::Route, "path") => null_if_empty(&thing.name),
        _ => Value::Null,
    }
}

fn null_if_empty(text: &str) -> Value<'_> {
    if text.is_empty() { Value::Null } else { text.into() }
}
