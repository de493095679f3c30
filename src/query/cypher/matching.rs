//! The steps that make rows: scans of nodes, and walks along relationships.

use std::ops::ControlFlow::{self, Break, Continue};

use super::functions::wrong_kind;
use super::plan::{Among, Expansion, Step};
use super::run::{Runner, Sink};
use crate::base::error::Result;
use crate::query::graph::{Link, Node, Value};
use crate::query::relations::Label;
use crate::store::Keys;
use crate::store::tables::NameRow;

type Flow = Result<ControlFlow<()>>;

/// A read from a shard takes as long as this many steps.
const READ_STEPS: usize = 1000;

/// Stops at the first that breaks or fails.
fn each<T>(items: impl IntoIterator<Item = T>, visit: impl FnMut(T) -> Flow) -> Flow {
    items.into_iter().map(visit).find(|flow| !matches!(flow, Ok(Continue(())))).unwrap_or(Ok(Continue(())))
}

impl<'g> Runner<'g> {
    pub(super) fn steps(&self, steps: &[Step], row: &mut [Value<'g>], sink: Sink<'_, 'g>) -> Flow {
        let Some((step, rest)) = steps.split_first() else { return sink(row) };
        self.spend(1)?;
        match step {
            Step::Filter(test) if self.test(test, row)? == Some(true) => self.steps(rest, row, sink),
            Step::Filter(_) => Ok(Continue(())),
            Step::Unwind(list, slot) => {
                let items = match self.value(list, row)? {
                    Value::List(items) => items,
                    Value::Null => [].into(),
                    only => [only].into(),
                };
                each(items.iter(), |item| {
                    self.spend(1)?;
                    row[*slot] = item.clone();
                    self.steps(rest, row, sink)
                })
            }
            Step::Optional(inner, slots) => {
                let mut has_matched = false;
                let flow = self.steps(inner, row, &mut |row| {
                    has_matched = true;
                    self.steps(rest, row, sink)
                })?;
                if has_matched {
                    return Ok(flow);
                }
                row[slots.clone()].fill(Value::Null);
                self.steps(rest, row, sink)
            }
            Step::Scan { into, among, labels } => {
                let key = match among {
                    Among::Id(key) | Among::Named(key) | Among::InFiles(key) => self.value(key, row)?,
                    Among::All => "".into(),
                };
                let Value::Text(key) = key else { return Ok(Continue(())) };
                self.scan(among, &key, labels.as_deref(), &mut |node| {
                    self.spend(1)?;
                    row[*into] = Value::Node(node);
                    self.steps(rest, row, sink)
                })
            }
            Step::Expand(expansion) => match row[expansion.from] {
                Value::Node(node) => {
                    self.walk(expansion, node, &mut Vec::new(), row, &mut |row| self.steps(rest, row, sink))
                }
                Value::Null => Ok(Continue(())),
                ref other => Err(wrong_kind("a node of a pattern", std::slice::from_ref(other))),
            },
        }
    }

    fn scan(
        &self,
        among: &Among,
        key: &str,
        labels: Option<&[Label]>,
        visit: &mut dyn FnMut(Node<'g>) -> Flow,
    ) -> Flow {
        let graph = self.graph;
        let may_be = |test: fn(Label) -> bool| labels.is_none_or(|labels| labels.iter().copied().any(test));
        let in_files = |prefix: &str, visit: &mut dyn FnMut(Node<'g>) -> Flow| {
            each(graph.symbols.starting(prefix), |symbols| each(symbols?, |symbol| visit(Node::Symbol(symbol))))
        };
        let flow = match among {
            Among::Id(_) => return each(graph.node(key)?, visit),
            _ if !may_be(|label| !label.is_of_services()) => Continue(()),
            // A file's name is not in `names`.
            Among::Named(_)
                if !may_be(|label| label == Label::File)
                    || !key.contains('.')
                        && !key.to_lowercase().ends_with("file")
                        && key.contains(char::is_lowercase) =>
            {
                self.spend(READ_STEPS)?;
                let named = graph.index.rows::<NameRow>(Keys::Exact(&key.to_lowercase()))?;
                each(named, |row| each(graph.node(&row.id)?, &mut *visit))?
            }
            Among::InFiles(_) => in_files(key, visit)?,
            _ => in_files("", visit)?,
        };
        if flow.is_break() || !may_be(|label| label.is_of_services() || label == Label::File) {
            return Ok(flow);
        }
        each(graph.services()?.things(), |thing| visit(Node::Thing(thing)))
    }

    /// No relationship comes twice in one match.
    fn walk(
        &self,
        step: &Expansion,
        at: Node<'g>,
        path: &mut Vec<Link<'g>>,
        row: &mut [Value<'g>],
        sink: Sink<'_, 'g>,
    ) -> Flow {
        let hops = step.hops.clone().unwrap_or(1..=1);
        if hops.contains(&path.len()) && (!step.is_closing || row[step.to] == Value::Node(at)) {
            let mut links: Vec<Value> = path.iter().copied().map(Value::Link).collect();
            if step.is_reversed {
                links.reverse();
            }
            row[step.link] = if step.hops.is_some() { Value::list(links) } else { links.remove(0) };
            row[step.to] = Value::Node(at);
            if sink(row)?.is_break() {
                return Ok(Break(()));
            }
        }
        if path.len() >= *hops.end() {
            return Ok(Continue(()));
        }
        let links = self.graph.links(at, step.direction, &step.kinds)?;
        self.spend(4 + 4 * links.len())?;
        each(links, |link| {
            let is_taken = step.taken.iter().any(|slot| match &row[*slot] {
                Value::List(links) => links.contains(&Value::Link(link)),
                one => *one == Value::Link(link),
            });
            if is_taken || path.iter().any(|earlier| earlier.identity() == link.identity()) {
                return Ok(Continue(()));
            }
            let next = self.graph.node(if link.from == at.id().as_str() { link.to } else { link.from })?;
            path.push(link);
            let flow = each(next, |next| self.walk(step, next, path, row, sink));
            path.pop();
            flow
        })
    }
}
