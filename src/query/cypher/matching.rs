//! Runs the steps that make rows, such as scans of nodes and walks along relationships.
//!
//! Invariant: all steps share one row. A step writes its own slots and then runs the steps after it, so no row is
//! copied. No relationship comes twice in one match.

use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;
use std::rc::Rc;
use std::slice;

use super::functions::wrong_kind;
use super::plan::{Among, Expansion, Expr, Scan, Slot, Step};
use super::run::{Flow, Runner, Sink};
use crate::query::graph::{Link, Node, Value};
use crate::query::relations::Label;
use crate::store::Keys;
use crate::store::tables::NameRow;

/// A read from a shard takes as long as this many steps.
const READ_STEPS: usize = 1000;
/// Listing the relationships of a node costs this many steps, and as many again for each that is found.
const LINK_STEPS: usize = 4;

/// Takes each node that a scan finds, and says whether it wants more.
type NodeSink<'s, 'g> = &'s mut dyn FnMut(Node<'g>) -> Flow;

impl<'g> Runner<'g> {
    /// Gives `sink` each row that the steps make of `row`.
    pub(super) fn run_steps(&self, steps: &[Step], row: &mut [Value<'g>], sink: Sink<'_, 'g>) -> Flow {
        let Some((step, later_steps)) = steps.split_first() else { return sink(row) };
        self.budget.spend(1)?;
        let next: Sink<'_, 'g> = &mut |row| self.run_steps(later_steps, row, sink);
        match step {
            Step::Filter(condition) => self.filter(condition, row, next),
            Step::Unwind { list, into } => self.unwind(list, *into, row, next),
            Step::Optional { steps, slots } => self.optional(steps, slots.clone(), row, next),
            Step::Scan(scan) => self.scan(scan, row, next),
            Step::Expand(expansion) => self.expand(expansion, row, next),
        }
    }

    fn filter(&self, condition: &Expr, row: &mut [Value<'g>], next: Sink<'_, 'g>) -> Flow {
        if self.holds(condition, row)? { next(row) } else { Ok(Continue(())) }
    }

    fn unwind(&self, list: &Expr, into: Slot, row: &mut [Value<'g>], next: Sink<'_, 'g>) -> Flow {
        let items = match self.evaluate(list, row)? {
            Value::List(items) => items,
            Value::Null => return Ok(Continue(())),
            only_item => Rc::from([only_item]),
        };
        visit_each(items.iter(), |item| {
            self.budget.spend(1)?;
            row[into] = item.clone();
            next(row)
        })
    }

    fn optional(&self, steps: &[Step], slots: Range<Slot>, row: &mut [Value<'g>], next: Sink<'_, 'g>) -> Flow {
        let mut has_matched = false;
        let flow = self.run_steps(steps, row, &mut |row| {
            has_matched = true;
            next(row)
        })?;
        if has_matched {
            return Ok(flow);
        }
        row[slots].fill(Value::Null);
        next(row)
    }

    fn scan(&self, scan: &Scan, row: &mut [Value<'g>], next: Sink<'_, 'g>) -> Flow {
        let key = match &scan.among {
            Among::Id(key) | Among::Named(key) | Among::InFiles(key) => self.evaluate(key, row)?,
            Among::All => "".into(),
        };
        // Ids, names and paths are text, so no node has a key of another kind.
        let Value::Text(key) = key else { return Ok(Continue(())) };
        self.visit_nodes(scan, &key, &mut |node| {
            self.budget.spend(1)?;
            row[scan.into] = Value::Node(node);
            next(row)
        })
    }

    fn visit_nodes(&self, scan: &Scan, key: &str, visit: NodeSink<'_, 'g>) -> Flow {
        if matches!(scan.among, Among::Id(_)) {
            return self.visit_node(key, visit);
        }
        let may_be_symbol = allows_label(scan, |label| !label.is_of_services());
        if may_be_symbol && self.visit_symbols(scan, key, visit)?.is_break() {
            return Ok(Break(()));
        }
        // A file that was not parsed has no symbol, so a thing stands for it.
        let may_be_thing = allows_label(scan, |label| label.is_of_services() || label == Label::File);
        if !may_be_thing {
            return Ok(Continue(()));
        }
        visit_each(self.graph.services()?.things(), |thing| visit(Node::Thing(thing)))
    }

    fn visit_node(&self, id: &str, visit: NodeSink<'_, 'g>) -> Flow {
        match self.graph.node(id)? {
            Some(node) => visit(node),
            None => Ok(Continue(())),
        }
    }

    fn visit_symbols(&self, scan: &Scan, key: &str, visit: NodeSink<'_, 'g>) -> Flow {
        match scan.among {
            // The name of a file is not in `names`, so only a scan of all symbols finds it.
            Among::Named(_) if may_name_file(scan, key) => self.visit_symbols_under("", visit),
            Among::Named(_) => self.visit_symbols_named(key, visit),
            Among::InFiles(_) => self.visit_symbols_under(key, visit),
            _ => self.visit_symbols_under("", visit),
        }
    }

    fn visit_symbols_named(&self, name: &str, visit: NodeSink<'_, 'g>) -> Flow {
        self.budget.spend(READ_STEPS)?;
        let namesakes = self.graph.index.rows::<NameRow>(Keys::Exact(&name.to_lowercase()))?;
        visit_each(namesakes, |namesake| self.visit_node(&namesake.id, visit))
    }

    fn visit_symbols_under(&self, path_prefix: &str, visit: NodeSink<'_, 'g>) -> Flow {
        for symbols in self.graph.symbols.with_prefix(path_prefix) {
            for symbol in symbols? {
                if visit(Node::Symbol(symbol))?.is_break() {
                    return Ok(Break(()));
                }
            }
        }
        Ok(Continue(()))
    }

    fn expand(&self, expansion: &Expansion, row: &mut [Value<'g>], next: Sink<'_, 'g>) -> Flow {
        match &row[expansion.from] {
            &Value::Node(start) => self.walk(expansion, start, &mut Vec::new(), row, next),
            Value::Null => Ok(Continue(())),
            other => Err(wrong_kind("a node of a pattern", slice::from_ref(other))),
        }
    }

    /// Hands on `path`, which has led to `node`, if it is a match. Then it tries each way to make the path longer.
    fn walk(
        &self,
        expansion: &Expansion,
        node: Node<'g>,
        path: &mut Vec<Link<'g>>,
        row: &mut [Value<'g>],
        next: Sink<'_, 'g>,
    ) -> Flow {
        let hops = expansion.hops.clone().unwrap_or(1..=1);
        let may_end_here = !expansion.is_closing || row[expansion.to] == Value::Node(node);
        if may_end_here && hops.contains(&path.len()) {
            row[expansion.link] = value_of_path(expansion, path);
            row[expansion.to] = Value::Node(node);
            if next(row)?.is_break() {
                return Ok(Break(()));
            }
        }
        if path.len() >= *hops.end() {
            return Ok(Continue(()));
        }

        let links = self.graph.links(node, expansion.direction, &expansion.kinds)?;
        self.budget.spend(LINK_STEPS + LINK_STEPS * links.len())?;
        for link in links {
            if is_used(link, expansion, path, row) {
                continue;
            }
            let Some(neighbour) = self.graph.node(link.other_end(node.id()))? else { continue };
            path.push(link);
            let flow = self.walk(expansion, neighbour, path, row, next)?;
            path.pop();
            if flow.is_break() {
                return Ok(Break(()));
            }
        }
        Ok(Continue(()))
    }
}

/// Stops at the first item whose visit breaks or fails.
fn visit_each<T>(items: impl IntoIterator<Item = T>, mut visit: impl FnMut(T) -> Flow) -> Flow {
    for item in items {
        if visit(item)?.is_break() {
            return Ok(Break(()));
        }
    }
    Ok(Continue(()))
}

/// Whether the scan's node may have a label that passes `test`.
fn allows_label(scan: &Scan, test: fn(Label) -> bool) -> bool {
    match &scan.labels {
        Some(labels) => labels.iter().copied().any(test),
        None => true,
    }
}

/// Whether the scan may be after a file, and the name looks like that of one: `cart.py`, `Makefile` or `BUILD`.
fn may_name_file(scan: &Scan, name: &str) -> bool {
    if !allows_label(scan, |label| label == Label::File) {
        return false;
    }
    name.contains('.') || name.to_lowercase().ends_with("file") || !name.contains(char::is_lowercase)
}

/// What the variable of a relationship holds. For a variable length that is a list, in the order of the pattern.
fn value_of_path<'g>(expansion: &Expansion, path: &[Link<'g>]) -> Value<'g> {
    if expansion.hops.is_none() {
        return Value::Link(path[0]);
    }
    let links = path.iter().copied().map(Value::Link);
    if expansion.is_reversed { Value::list(links.rev()) } else { Value::list(links) }
}

/// Whether the match has this relationship already, from an earlier part of the pattern or on the path so far.
fn is_used<'g>(link: Link<'g>, expansion: &Expansion, path: &[Link<'g>], row: &[Value<'g>]) -> bool {
    let value = Value::Link(link);
    let is_in_slot = |&slot: &Slot| match &row[slot] {
        Value::List(links) => links.contains(&value),
        single => *single == value,
    };
    expansion.earlier_links.iter().any(is_in_slot) || path.iter().any(|earlier| earlier.identity() == link.identity())
}
