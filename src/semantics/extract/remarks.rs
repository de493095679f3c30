//! The text of a file that is meant for people, each piece with the symbol that it belongs to.

use std::sync::LazyLock;

use regex::Regex;

use super::grammar::{Action, Role};
use super::outline::Definition;
use super::tree::{Claim, Node};
use crate::base::kinds::Kind;

/// For the test frameworks whose cases are not symbols.
static TITLED_CALL: LazyLock<Regex> = LazyLock::new(|| {
    let runner = r"it|test|specify|describe|context|It|Describe|TEST_CASE|SECTION|SCENARIO|[a-z]+\.Run";
    Regex::new(&format!(r#"^(?:{runner})[ (]*("[^"\n]*"|'[^'\n]*'|`[^`\n]*`)"#)).expect("it is valid")
});

#[derive(Default)]
pub struct Remarks {
    pub all: Vec<Remark>,
    /// The first and last line of each item under Rust's `#[cfg(test)]`.
    pub test_lines: Vec<(u32, u32)>,
}

/// A comment, docstring, decorator or test title.
pub struct Remark {
    pub text: String,
    pub line: u32,
    /// Among the file's definitions.
    pub symbol: usize,
    pub is_title: bool,
}

/// Definitions by where they start.
struct Places<'d> {
    definitions: &'d [Definition],
    order: Vec<usize>,
    /// For each of `order`, the place in it of the definition around that one.
    parents: Vec<Option<usize>>,
}

impl<'d> Places<'d> {
    fn new(definitions: &'d [Definition]) -> Self {
        let mut order: Vec<usize> = (1..definitions.len()).collect();
        order.sort_by_key(|&at| (definitions[at].start, std::cmp::Reverse(definitions[at].end)));
        let mut places = Self { definitions, order, parents: Vec::new() };
        for at in 0..places.order.len() {
            places.parents.push(places.holder(at, definitions[places.order[at]].start));
        }
        places
    }

    /// The innermost of the first `count` that has not ended at `position`.
    fn holder(&self, count: usize, position: (u32, u32)) -> Option<usize> {
        let mut outwards = std::iter::successors(count.checked_sub(1), |&at| self.parents[at]);
        outwards.find(|&at| position < self.definitions[self.order[at]].end)
    }

    fn before(&self, position: (u32, u32)) -> usize {
        self.order.partition_point(|&at| self.definitions[at].start < position)
    }

    /// A comment at the end of a symbol's last line is part of it.
    fn around(&self, (line, column): (u32, u32)) -> usize {
        let count = self.before((line, column + 1));
        self.holder(count, (line, 0)).map_or(0, |at| self.order[at])
    }

    fn next_from(&self, position: (u32, u32)) -> Option<(usize, &'d Definition)> {
        self.order.get(self.before(position)).map(|&at| (at, &self.definitions[at]))
    }
}

pub fn find(root: Node, definitions: &[Definition]) -> Remarks {
    let (places, mut remarks) = (Places::new(definitions), Remarks::default());
    let mut nodes: Vec<Node> = Vec::new();
    for node in root.descendants() {
        if nodes.last().is_some_and(|last| node.start() < last.end()) {
            continue;
        }
        if matches!(node.role(), Role::Comment | Role::Decorator) || node.claimed() == Claim::Doc {
            nodes.push(node);
            remarks.test_lines.extend(lines_of_test_item(node));
        } else if matches!(node.action(), Action::Call) {
            remarks.all.extend(title(node, &places));
        }
    }
    let owners = owners(&nodes, &places);
    let described = nodes.iter().zip(owners).map(|(node, symbol)| (node.text(), node.line(), symbol, false));
    let tests = definitions.iter().enumerate().filter(|(_, definition)| definition.kind == Kind::Test);
    let titles =
        tests.flat_map(|(at, test)| [&test.owner, &test.name].map(|title| (title.as_str(), test.start.0, at, true)));
    let remark = |(text, line, symbol, is_title): (&str, _, _, _)| Remark { text: text.into(), line, symbol, is_title };
    remarks.all.extend(described.chain(titles).map(remark));
    remarks
}

fn owners(nodes: &[Node], places: &Places) -> Vec<usize> {
    let end = |node: Node| node.start() + node.text().trim_end().len();
    let touch = |above: Node, below: Node| {
        let gap = above.source_between(end(above), below.start());
        gap.trim().is_empty() && gap.matches('\n').count() <= 1
    };
    let mut owners: Vec<usize> = nodes.iter().map(|node| places.around(node.start_position())).collect();
    // Whether each can describe what follows it.
    let mut leads: Vec<bool> = Vec::new();
    for (at, &node) in nodes.iter().enumerate() {
        let (start, previous) = (node.start_position(), at.checked_sub(1));
        let starts_line = node.source_between(node.start() - start.1 as usize, node.start()).trim_start().is_empty();
        let follows = previous.filter(|&above| touch(nodes[above], node));
        let is_in_header = owners[at] > 0 && places.definitions[owners[at]].start == start
            || follows.is_some_and(|above| !leads[above] && nodes[above].role() == Role::Decorator);
        let is_about_outer = node.kind() == "expression_statement" || node.child("inner_doc_comment_marker").is_some();
        leads.push((starts_line || follows.is_some_and(|above| leads[above])) && !is_in_header && !is_about_outer);
    }
    let mut below = None;
    for (at, &node) in nodes.iter().enumerate().rev() {
        let last_line = node.line() + node.text().trim_end().matches('\n').count() as u32;
        let ends_line = node.source_between(end(node), end(node) + 1) == "\n";
        let next = places
            .next_from(node.start_position())
            .filter(|(_, next)| next.start.0 <= last_line + u32::from(ends_line));
        let chained = below.filter(|_| nodes.get(at + 1).is_some_and(|&next| touch(node, next)));
        below = next.map(|(symbol, _)| symbol).or(chained).filter(|_| leads[at]);
        owners[at] = below.unwrap_or(owners[at]);
    }
    owners
}

fn title(call: Node, places: &Places) -> Option<Remark> {
    let text = TITLED_CALL.captures(call.text())?.get(1)?.as_str().into();
    // A test that is a symbol has its own title, and those of its suites.
    let inside = places.next_from(call.start_position()).filter(|(_, next)| next.start < call.end_position());
    let remark = Remark { text, line: call.line(), symbol: places.around(call.start_position()), is_title: true };
    inside.is_none_or(|(_, next)| next.kind != Kind::Test).then_some(remark)
}

fn lines_of_test_item(attribute: Node) -> Option<(u32, u32)> {
    (attribute.role() == Role::Decorator && attribute.text() == "#[cfg(test)]").then_some(())?;
    let item = attribute.following().find(|node| !matches!(node.role(), Role::Comment | Role::Decorator))?;
    Some((attribute.line(), item.end_position().0))
}
