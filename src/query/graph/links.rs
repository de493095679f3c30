//! Finds the relationships of a node. They have three sources: stored edges, ties, and the nesting of definitions.
//!
//! Invariant: a source is read only if it can hold one of the kinds that are asked for.

use super::{Graph, Node};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, Kind};
use crate::query::relations::{Direction, LinkKind, Tie, Ties};
use crate::store::tables::SymbolRow;

/// A relationship, whose ends are the ids of nodes.
#[derive(Clone, Copy)]
pub struct Link<'g> {
    pub from: &'g str,
    pub to: &'g str,
    pub kind: LinkKind,
    pub confidence: f64,
}

impl<'g> Link<'g> {
    /// What tells one relationship from another, and sorts them.
    pub fn identity(&self) -> (&'g str, &'g str, LinkKind) {
        (self.from, self.to, self.kind)
    }

    pub fn other_end(&self, id: &str) -> &'g str {
        if self.from == id { self.to } else { self.from }
    }

    fn of_tie(tie: &'g Tie) -> Self {
        Self { from: &tie.from, to: &tie.to, kind: tie.kind, confidence: tie.confidence }
    }
}

/// Adds the link of an edge, unless it is there already, as the `USAGE` of a field that is both read and written is.
/// The edges between two symbols follow one another.
fn push_once<'g>(links: &mut Vec<Link<'g>>, link: Link<'g>) {
    let mut of_same_pair = links.iter().rev().take_while(|other| other.from == link.from && other.to == link.to);
    if !of_same_pair.any(|other| other.kind == link.kind) {
        links.push(link);
    }
}

/// Where relationships of the wanted kinds can come from.
struct Sources<'g> {
    has_edges: bool,
    tie_families: Vec<&'g Ties>,
    has_definitions: bool,
}

impl Graph<'_> {
    /// The outgoing relationships come first. An edge from a node to itself comes once, even for both directions.
    pub fn links<'g>(&'g self, node: Node<'g>, direction: Direction, kinds: &[LinkKind]) -> Result<Vec<Link<'g>>> {
        let sources = Sources {
            has_edges: kinds.iter().any(|kind| kind.is_edge()),
            tie_families: self.tie_families(kinds)?,
            has_definitions: kinds.iter().any(|kind| matches!(kind, LinkKind::Defines | LinkKind::DefinesMethod)),
        };
        let mut links = Vec::new();
        if direction != Direction::Inbound {
            self.add_outgoing(node, &sources, &mut links)?;
        }
        if direction != Direction::Outbound {
            self.add_incoming(node, direction, &sources, &mut links)?;
        }
        links.retain(|link| kinds.contains(&link.kind));
        Ok(links)
    }

    fn add_outgoing<'g>(&'g self, node: Node<'g>, sources: &Sources<'g>, links: &mut Vec<Link<'g>>) -> Result<()> {
        let id = node.id();
        if sources.has_edges {
            for edge in self.edges.with_key(id)? {
                if edge.confidence >= DEFAULT_MIN_CONFIDENCE {
                    let kind = LinkKind::of(edge.kind);
                    push_once(links, Link { from: id, to: &edge.dst, kind, confidence: edge.confidence });
                }
            }
        }
        for &ties in &sources.tie_families {
            links.extend(ties.from(id).map(Link::of_tie));
        }
        if sources.has_definitions
            && let Node::Symbol(symbol) = node
        {
            links.extend(self.definitions_in(symbol)?);
        }
        Ok(())
    }

    fn add_incoming<'g>(
        &'g self,
        node: Node<'g>,
        direction: Direction,
        sources: &Sources<'g>,
        links: &mut Vec<Link<'g>>,
    ) -> Result<()> {
        let id = node.id();
        if sources.has_edges {
            for edge in self.reverse_edges.with_key(id)? {
                let was_outgoing = direction == Direction::Both && edge.src == *id;
                if edge.confidence >= DEFAULT_MIN_CONFIDENCE && !was_outgoing {
                    let kind = LinkKind::of(edge.kind);
                    push_once(links, Link { from: &edge.src, to: id, kind, confidence: edge.confidence });
                }
            }
        }
        for &ties in &sources.tie_families {
            links.extend(ties.to(id).map(Link::of_tie));
        }
        if sources.has_definitions
            && let Node::Symbol(symbol) = node
            && let Some(definition) = self.definition_of(symbol)?
        {
            links.push(definition);
        }
        Ok(())
    }

    /// The relationship that leads from a symbol's owner to the symbol. The top level of a file has none.
    fn definition_of<'g>(&'g self, symbol: &'g SymbolRow) -> Result<Option<Link<'g>>> {
        let Some(owner) = self.owner_of(symbol)? else { return Ok(None) };
        if owner.id == symbol.id {
            return Ok(None);
        }
        let is_method = matches!(symbol.kind, Kind::Method | Kind::Constructor) && owner.kind != Kind::Module;
        let kind = if is_method { LinkKind::DefinesMethod } else { LinkKind::Defines };
        Ok(Some(Link { from: &owner.id, to: &symbol.id, kind, confidence: 1.0 }))
    }

    /// The type or function that the symbol's qualified name starts with, or else the top level of its file.
    fn owner_of(&self, symbol: &SymbolRow) -> Result<Option<&SymbolRow>> {
        if let Some(owner) = self.symbols.with_key(&SymbolId::new(&symbol.path, symbol.owner_name()))?.first() {
            return Ok(Some(owner));
        }
        Ok(self.symbols.with_key(&symbol.path.top_level())?.first())
    }

    fn definitions_in<'g>(&'g self, owner: &'g SymbolRow) -> Result<Vec<Link<'g>>> {
        let is_top_level = owner.name.is_empty();
        let prefix = if is_top_level { owner.id.to_string() } else { format!("{}.", owner.id) };
        let mut links = Vec::new();
        for symbols in self.symbols.with_prefix(&prefix) {
            for symbol in symbols? {
                // The prefix also fits symbols that are nested more deeply, and those have another owner.
                if let Some(link) = self.definition_of(symbol)?
                    && link.from == owner.id
                {
                    links.push(link);
                }
            }
        }
        Ok(links)
    }

    /// The first line on which the relationship is written, if any line states it.
    pub fn line_of(&self, link: &Link) -> Result<Option<u32>> {
        if link.kind.is_edge() {
            let edges = self.edges.with_key(link.from)?;
            let edge = edges.iter().find(|edge| edge.dst == link.to && LinkKind::of(edge.kind) == link.kind);
            return Ok(edge.and_then(|edge| edge.lines.first().copied()));
        }
        let mut ties = self.tie_families(&[link.kind])?.into_iter().flat_map(|ties| ties.from(link.from));
        match ties.find(|tie| tie.to == link.to && tie.kind == link.kind) {
            Some(tie) if tie.line > 0 => Ok(Some(tie.line)),
            _ => Ok(None),
        }
    }
}
