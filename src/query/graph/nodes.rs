//! Nodes, and their properties.

use super::{Graph, Value};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::Kind;
use crate::base::paths;
use crate::query::analyze::processes;
use crate::query::relations::{Direction, Label, LinkKind};
use crate::query::services::Thing;
use crate::store::tables::SymbolRow;

/// Who has them, and their names.
pub const PROPERTIES: [(&str, &str); 6] = [
    ("every node", "name qualified_name file_path start_line is_test"),
    (
        "code",
        "end_line lines kind language signature return_type param_count param_types docstring decorators \
         visibility is_exported is_entry_point in_degree out_degree",
    ),
    ("Route", "method path framework"),
    ("Resource", "kind namespace"),
    ("File", "path"),
    ("relationships", "confidence line"),
];

#[derive(Clone, Copy)]
pub enum Node<'g> {
    Symbol(&'g SymbolRow),
    Thing(&'g Thing),
}

impl<'g> Node<'g> {
    pub fn id(self) -> &'g SymbolId {
        match self {
            Self::Symbol(symbol) => &symbol.id,
            Self::Thing(thing) => &thing.id,
        }
    }

    pub fn label(self) -> Label {
        match self {
            Self::Symbol(symbol) => Label::of(symbol.kind),
            Self::Thing(thing) => thing.label,
        }
    }

    pub fn name(self) -> &'g str {
        match self {
            Self::Symbol(symbol) if symbol.name.is_empty() => paths::file_name(&symbol.path),
            Self::Symbol(symbol) => &symbol.name,
            Self::Thing(thing) => &thing.name,
        }
    }

    /// Empty for a variable or an image, which belong to no one file.
    pub fn file(self) -> &'g str {
        match self {
            Self::Symbol(symbol) => &symbol.path,
            Self::Thing(thing) => &thing.file,
        }
    }

    pub fn line(self) -> u32 {
        match self {
            Self::Symbol(symbol) => symbol.start_line,
            Self::Thing(thing) => thing.line,
        }
    }
}

/// What counts towards a degree.
pub const USES: [LinkKind; 5] =
    [LinkKind::Calls, LinkKind::Usage, LinkKind::UsesType, LinkKind::Inherits, LinkKind::Implements];

impl Graph<'_> {
    /// Null for one that this node does not have.
    pub fn property<'g>(&'g self, node: Node<'g>, name: &str) -> Result<Value<'g>> {
        let unless_empty = |text: &'g str| Some(text).filter(|text| !text.is_empty()).into();
        Ok(match (name, node) {
            ("name", _) => node.name().into(),
            ("qualified_name", _) => node.id().as_str().into(),
            ("file_path", _) => unless_empty(node.file()),
            ("path", _) if node.label() == Label::File => node.file().into(),
            ("start_line", _) => Some(node.line()).filter(|line| *line > 0).into(),
            ("is_test", _) => (paths::is_test(node.file())
                || matches!(node, Node::Symbol(symbol) if symbol.kind == Kind::Test))
            .into(),
            (_, Node::Symbol(symbol)) => self.of_symbol(symbol, name)?,
            (_, Node::Thing(thing)) => match (name, thing.label) {
                ("method", Label::Route) | ("kind", Label::Resource) => unless_empty(&thing.verb),
                ("framework", Label::Route) | ("namespace", Label::Resource) => unless_empty(&thing.realm),
                ("path", Label::Route) => unless_empty(&thing.name),
                _ => Value::Null,
            },
        })
    }

    fn of_symbol<'g>(&'g self, symbol: &'g SymbolRow, name: &str) -> Result<Value<'g>> {
        let card = || self.cards.of(&symbol.id).map(<[_]>::first);
        let count =
            |direction, kinds: &[LinkKind]| self.links(Node::Symbol(symbol), direction, kinds).map(|links| links.len());
        let params = || {
            Ok::<_, crate::base::error::Error>(card()?.filter(|_| symbol.kind.is_callable()).map(|card| &card.params))
        };
        Ok(match name {
            "end_line" => symbol.end_line.into(),
            "lines" => (symbol.end_line.saturating_sub(symbol.start_line) + 1).into(),
            "kind" => <&str>::from(symbol.kind).into(),
            "language" => self.files.of(&symbol.path)?.first().and_then(|file| file.language.as_deref()).into(),
            "signature" => card()?.map(|card| Value::shown(&card.signature)).into(),
            "return_type" => card()?.and_then(|card| card.returns.as_deref()).into(),
            "param_count" => params()?.map(Vec::len).into(),
            "param_types" => {
                params()?.map(|params| Value::list(params.iter().map(|p| p.annotation.as_deref().into()))).into()
            }
            "docstring" => card()?.and_then(|card| card.summary.as_deref()).map(Value::shown).into(),
            "decorators" => {
                card()?.map(|card| Value::list(card.decorators.iter().map(|text| Value::shown(text)))).into()
            }
            "visibility" => card()?.map(|card| <&str>::from(card.visibility)).into(),
            "is_exported" => card()?.map(|card| card.exported).into(),
            "is_entry_point" => (processes::is_main(&symbol.id, symbol.kind)
                || count(Direction::Outbound, &[LinkKind::Handles])? > 0)
                .into(),
            "in_degree" => count(Direction::Inbound, &USES)?.into(),
            "out_degree" => count(Direction::Outbound, &USES)?.into(),
            _ => Value::Null,
        })
    }
}
