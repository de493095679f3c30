//! Nodes by id and their relationships, read from the shards as a query reaches them.

use std::cell::OnceCell;

use super::Node;
use super::loaded::Loaded;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, Kind};
use crate::query::analyze::{co_change, duplicates};
use crate::query::relations::{Direction, LinkKind, Tie, Ties};
use crate::query::services::Services;
use crate::store::index::Index;
use crate::store::tables::{CardRow, EdgeRow, FileRow, ReverseEdgeRow, SymbolRow};

pub struct Graph<'i> {
    pub index: &'i Index,
    pub symbols: Loaded<'i, SymbolRow>,
    pub(super) cards: Loaded<'i, CardRow>,
    pub(super) files: Loaded<'i, FileRow>,
    edges: Loaded<'i, EdgeRow>,
    reverse_edges: Loaded<'i, ReverseEdgeRow>,
    services: OnceCell<Services>,
    similar: OnceCell<Ties>,
    changed_with: OnceCell<Ties>,
}

#[derive(Clone, Copy)]
pub struct Link<'g> {
    pub from: &'g str,
    pub to: &'g str,
    pub kind: LinkKind,
    pub confidence: f64,
}

impl<'g> Link<'g> {
    pub fn identity(&self) -> (&'g str, &'g str, LinkKind) {
        (self.from, self.to, self.kind)
    }

    fn of(tie: &'g Tie) -> Self {
        Self { from: &tie.from, to: &tie.to, kind: tie.kind, confidence: tie.confidence }
    }
}

pub fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get().map_or_else(|| make().map(|made| cell.get_or_init(|| made)), Ok)
}

impl<'i> Graph<'i> {
    pub fn new(index: &'i Index) -> Self {
        Self {
            index,
            symbols: Loaded::new(index),
            cards: Loaded::new(index),
            files: Loaded::new(index),
            edges: Loaded::new(index),
            reverse_edges: Loaded::new(index),
            services: OnceCell::new(),
            similar: OnceCell::new(),
            changed_with: OnceCell::new(),
        }
    }

    pub fn services(&self) -> Result<&Services> {
        once(&self.services, || Services::of(self.index))
    }

    pub fn node(&self, id: &str) -> Result<Option<Node<'_>>> {
        match self.symbols.of(id)?.first() {
            Some(symbol) => Ok(Some(Node::Symbol(symbol))),
            None => Ok(self.services()?.thing(id).map(Node::Thing)),
        }
    }

    /// A relationship from a node to itself comes once.
    pub fn links<'g>(&'g self, node: Node<'g>, direction: Direction, kinds: &[LinkKind]) -> Result<Vec<Link<'g>>> {
        let (id, mut links) = (node.id(), Vec::new());
        let wants = |test: fn(LinkKind) -> bool| kinds.iter().copied().any(test);
        let wants_nesting = wants(|kind| matches!(kind, LinkKind::Defines | LinkKind::DefinesMethod));
        let ties = self.ties(kinds)?;
        if direction != Direction::Inbound {
            let edges = if wants(LinkKind::is_edge) { self.edges.of(id)? } else { &[] };
            let sure = edges.iter().filter(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE);
            links.extend(sure.map(|e| Link {
                from: id,
                to: &e.dst,
                kind: LinkKind::of(e.kind),
                confidence: e.confidence,
            }));
            links.extend(ties.iter().flat_map(|ties| ties.from(id)).map(Link::of));
            if let Node::Symbol(symbol) = node
                && wants_nesting
            {
                links.extend(self.definitions_in(symbol)?);
            }
        }
        if direction != Direction::Outbound {
            let edges = if wants(LinkKind::is_edge) { self.reverse_edges.of(id)? } else { &[] };
            let is_new = |edge: &&ReverseEdgeRow| direction == Direction::Inbound || edge.src != *id;
            let sure = edges.iter().filter(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE).filter(is_new);
            links.extend(sure.map(|e| Link {
                from: &e.src,
                to: id,
                kind: LinkKind::of(e.kind),
                confidence: e.confidence,
            }));
            links.extend(ties.iter().flat_map(|ties| ties.to(id)).map(Link::of));
            if let Node::Symbol(symbol) = node
                && wants_nesting
            {
                links.extend(self.definition_of(symbol)?);
            }
        }
        links.retain(|link| kinds.contains(&link.kind));
        Ok(links)
    }

    fn ties(&self, kinds: &[LinkKind]) -> Result<Vec<&Ties>> {
        let mut ties = Vec::new();
        if kinds.iter().any(|kind| kind.is_of_services()) {
            ties.push(&self.services()?.ties);
        }
        if kinds.contains(&LinkKind::SimilarTo) {
            ties.push(once(&self.similar, || duplicates::ties(self.index))?);
        }
        if kinds.contains(&LinkKind::FileChangesWith) {
            ties.push(once(&self.changed_with, || co_change::ties(self.index))?);
        }
        Ok(ties)
    }

    /// From the type or function that has it in its name, or else from its file.
    fn definition_of<'g>(&'g self, symbol: &'g SymbolRow) -> Result<Option<Link<'g>>> {
        let owner = symbol.qualified.strip_suffix(&symbol.name).unwrap_or_default().trim_end_matches('.');
        let mut outer = self.symbols.of(&SymbolId::new(&symbol.path, owner))?.first();
        if outer.is_none() {
            outer = self.symbols.of(&symbol.path.top_level())?.first();
        }
        Ok(outer.filter(|outer| outer.id != symbol.id).map(|outer| {
            let is_method = matches!(symbol.kind, Kind::Method | Kind::Constructor) && outer.kind != Kind::Module;
            let kind = if is_method { LinkKind::DefinesMethod } else { LinkKind::Defines };
            Link { from: &outer.id, to: &symbol.id, kind, confidence: 1.0 }
        }))
    }

    fn definitions_in<'g>(&'g self, outer: &'g SymbolRow) -> Result<Vec<Link<'g>>> {
        let prefix = if outer.name.is_empty() { outer.id.to_string() } else { format!("{}.", outer.id) };
        let mut links = Vec::new();
        for symbols in self.symbols.starting(&prefix) {
            for symbol in symbols? {
                links.extend(self.definition_of(symbol)?.filter(|link| link.from == outer.id));
            }
        }
        Ok(links)
    }

    /// The first line on which it is written.
    pub fn line_of(&self, link: &Link) -> Result<Option<u32>> {
        if link.kind.is_edge() {
            let is_it = |edge: &&EdgeRow| edge.dst == link.to && LinkKind::of(edge.kind) == link.kind;
            return Ok(self.edges.of(link.from)?.iter().find(is_it).and_then(|edge| edge.lines.first().copied()));
        }
        let mut ties = self.ties(&[link.kind])?.into_iter().flat_map(|ties| ties.from(link.from));
        Ok(ties.find(|tie| tie.to == link.to && tie.kind == link.kind).map(|tie| tie.line).filter(|line| *line > 0))
    }
}
