//! Names, and types from declarations and from doc comments.

use super::Reader;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Doc, Node};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::lang::starts_upper;

const MAX_WRITTEN_TYPE_BYTES: usize = 200;

/// The type after `tag` in a doc comment, on the line about `variable` if one is given.
fn tagged<'d>(doc: &'d Doc, tag: &str, variable: &str) -> Option<&'d str> {
    let mut lines = doc.text.lines().filter_map(|line| line.trim().strip_prefix(tag)?.strip_prefix(' '));
    let rest = lines.find(|rest| variable.is_empty() || rest.split_whitespace().any(|word| word == variable))?.trim();
    let mut depth = 0;
    let is_end = |c: char| {
        depth += i32::from(c == '<') - i32::from(c == '>');
        c == ' ' && depth == 0
    };
    rest.split(is_end).next()
}

impl Reader<'_> {
    /// A class, function or constant, by a name with any backslashes.
    pub fn named(&mut self, name: &str, space: Space) -> ExprId {
        match (name, name.split_once('\\')) {
            ("self", _) => self.out.add(Expr::Symbol(self.class)),
            ("parent", _) => self.out.add(Expr::Super(self.class)),
            ("static" | "$this", _) => {
                let this = self.out.receiver(self.class);
                self.out.type_of(this)
            }
            (_, None) => self.out.lookup(name, space),
            (_, Some(("", path))) => self.out.absolute(&path.replace('\\', "."), space),
            (_, Some((first, rest))) => {
                let first = self.out.lookup(first, Space::TYPE);
                rest.split('\\').fold(first, |base, name| self.out.member(base, name, space.and(Space::TYPE)))
            }
        }
    }

    /// The type of a parameter, result or property. A doc comment can say what an `array` holds.
    pub fn declared_type(&mut self, written: Option<Node>, at: Node, doc: &Doc, tag: &str, variable: &str) -> ExprId {
        let documented = tagged(doc, tag, variable).map_or(UNKNOWN, |text| self.type_from(text, at));
        let written = written.map_or(UNKNOWN, |node| self.type_from(node.text(), node));
        self.out.first(&[documented, written])
    }

    pub fn type_from(&mut self, text: &str, at: Node) -> ExprId {
        let text = text.trim().trim_start_matches('?');
        if text.len() > MAX_WRITTEN_TYPE_BYTES {
            return UNKNOWN;
        }
        let item = match text.strip_suffix('>').and_then(|generic| generic.split_once('<')) {
            Some(("array" | "list" | "iterable" | "\\Traversable" | "\\Generator", arguments)) => {
                arguments.rsplit(',').next()
            }
            Some((class, _)) => return self.type_from(class, at),
            None if text.contains(['|', '&']) => {
                let options = text.split(['|', '&']).map(|option| self.type_from(option, at)).collect();
                return self.out.union(options);
            }
            None => text.strip_suffix("[]"),
        };
        if let Some(item) = item {
            let item = self.type_from(item, at);
            return self.array_of(item);
        }
        match text {
            "string" | "int" | "float" | "bool" => self.out.library(text, Vec::new()),
            "self" | "static" | "$this" => self.out.receiver(self.class),
            _ if starts_upper(text.trim_start_matches('\\')) || text.contains('\\') => {
                let class = self.named(text, Space::TYPE);
                self.out.refer(EdgeKind::Type, class, at);
                self.out.instance(class)
            }
            _ => UNKNOWN,
        }
    }

    /// An array is a tuple whose first item stands for all.
    pub fn array_of(&mut self, item: ExprId) -> ExprId {
        self.out.tuple(vec![item])
    }
}
