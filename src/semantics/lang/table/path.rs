//! Paths, which lead from one syntax node to others. `rows/mod.rs` describes how they are written.

use crate::semantics::extract::{Node, Role};

/// Alternatives, of which the first that finds anything counts. Each is a union of chains of steps.
pub struct Path(Vec<Vec<Vec<Step>>>);

pub static NOWHERE: Path = Path(Vec::new());

pub struct Step {
    axis: Axis,
    pub kinds: Vec<&'static str>,
    tests: Vec<Test>,
    pick: Pick,
}

#[derive(Clone, Copy)]
enum Axis {
    Itself,
    /// The node itself, if it is this field of its parent.
    As(&'static str),
    Field(&'static str),
    Children,
    Child(usize),
    LastChild,
    Tokens,
    Descendants,
    Parent,
    Next,
    Previous,
}

#[derive(Clone, Copy)]
enum Pick {
    All,
    Last,
    AllButLast,
    At(usize),
    From(usize),
    /// The first, third and so on.
    Alternate,
}

struct Test {
    is_negated: bool,
    path: Path,
    words: Vec<&'static str>,
}

/// Splits at each `mark` that is outside square brackets.
fn split(text: &'static str, mark: char) -> Vec<&'static str> {
    let mut depth = 0;
    let is_cut = |letter| {
        depth += i32::from(letter == '[') - i32::from(letter == ']');
        letter == mark && depth == 0
    };
    text.split(is_cut).collect()
}

impl Path {
    pub fn parse(text: &'static str) -> Self {
        let chain = |chain| split(chain, '/').into_iter().map(Step::parse).collect();
        Self(split(text, '|').into_iter().map(|union| split(union, '+').into_iter().map(chain).collect()).collect())
    }

    pub fn find<'t>(&self, from: Node<'t>) -> Vec<Node<'t>> {
        let follow = |chain: &Vec<Step>| {
            chain.iter().fold(vec![from], |nodes, step| nodes.into_iter().flat_map(|node| step.take(node)).collect())
        };
        let mut found = self.0.iter().map(|union| union.iter().flat_map(follow).collect::<Vec<_>>());
        found.find(|nodes| !nodes.is_empty()).unwrap_or_default()
    }

    pub fn first<'t>(&self, from: Node<'t>) -> Option<Node<'t>> {
        self.find(from).first().copied()
    }

    pub fn is_given(&self) -> bool {
        !self.0.is_empty()
    }

    #[cfg(test)]
    pub fn unknown_names(&self, grammar: &tree_sitter::Language) -> Vec<&'static str> {
        self.0.iter().flatten().flatten().flat_map(|step| step.unknown_names(grammar)).collect()
    }
}

impl Step {
    pub fn parse(text: &'static str) -> Self {
        let parts = split(text, '#');
        let pick = match parts.get(1).copied() {
            None => Pick::All,
            Some("$") => Pick::Last,
            Some("..$") => Pick::AllButLast,
            Some("odd") => Pick::Alternate,
            Some(from) if from.ends_with("..") => Pick::From(number(from.trim_end_matches('.'))),
            Some(at) => Pick::At(number(at)),
        };
        let (head, mut rest) = parts[0].split_at(parts[0].find('[').unwrap_or(parts[0].len()));
        let mut tests = Vec::new();
        while !rest.is_empty() {
            let end = split(rest, ']')[0].len();
            tests.push(Test::parse(&rest[1..end]));
            rest = &rest[end + 1..];
        }
        let (axis, kinds) = match head.split_once(':') {
            None if head.starts_with(char::is_alphabetic) => ("*", head),
            parts => parts.unwrap_or((head, "")),
        };
        let axis = match axis {
            "" | "@" => Axis::Itself,
            "*" => Axis::Children,
            "$" => Axis::LastChild,
            "'" => Axis::Tokens,
            "~" => Axis::Descendants,
            "^" => Axis::Parent,
            ">" => Axis::Next,
            "<" => Axis::Previous,
            _ if axis.starts_with('.') => Axis::Field(&axis[1..]),
            _ if axis.starts_with('@') => Axis::As(&axis[1..]),
            _ => Axis::Child(number(axis)),
        };
        Self { axis, kinds: kinds.split_terminator(',').collect(), tests, pick }
    }

    pub fn accepts(&self, node: Node) -> bool {
        (self.kinds.is_empty() || self.kinds.contains(&node.kind())) && self.tests.iter().all(|test| test.holds(node))
    }

    fn take<'t>(&self, node: Node<'t>) -> Vec<Node<'t>> {
        let is_code = |node: &Node| !node.kind().is_empty() && node.role() != Role::Comment;
        match self.axis {
            Axis::Itself => self.keep([node]),
            Axis::As(field) => self.keep((node.field_name() == field).then_some(node)),
            Axis::Field(field) => self.keep(node.tokens().filter(|child| child.field_name() == field)),
            Axis::Children => self.keep(node.children()),
            Axis::Child(position) => self.keep(node.children().nth(position)),
            Axis::LastChild => self.keep(node.children().last()),
            Axis::Tokens => self.keep(node.tokens().filter(|child| child.kind().is_empty())),
            Axis::Descendants => self.keep(node.descendants().filter(is_code)),
            Axis::Parent => self.keep(node.parent()),
            Axis::Next => self.keep(node.following().find(is_code)),
            Axis::Previous => self.keep(node.preceding().find(is_code)),
        }
    }

    fn keep<'t>(&self, nodes: impl IntoIterator<Item = Node<'t>>) -> Vec<Node<'t>> {
        let mut nodes = nodes.into_iter().filter(|node| self.accepts(*node));
        match self.pick {
            Pick::All => nodes.collect(),
            Pick::Last => Vec::from_iter(nodes.last()),
            Pick::At(position) => Vec::from_iter(nodes.nth(position)),
            Pick::From(position) => nodes.skip(position).collect(),
            Pick::Alternate => nodes.step_by(2).collect(),
            Pick::AllButLast => {
                let mut nodes: Vec<_> = nodes.collect();
                nodes.pop();
                nodes
            }
        }
    }

    #[cfg(test)]
    pub fn unknown_names(&self, grammar: &tree_sitter::Language) -> Vec<&'static str> {
        let kinds =
            self.kinds.iter().copied().filter(|kind| *kind != "ERROR" && grammar.id_for_node_kind(kind, true) == 0);
        let field = match self.axis {
            Axis::As(field) | Axis::Field(field) if grammar.field_id_for_name(field).is_none() => Some(field),
            _ => None,
        };
        kinds.chain(field).chain(self.tests.iter().flat_map(|test| test.path.unknown_names(grammar))).collect()
    }
}

impl Test {
    fn parse(text: &'static str) -> Self {
        let condition = text.trim_start_matches('!');
        let path = split(condition, '=')[0];
        let words = condition.get(path.len() + 1..).unwrap_or("").split_terminator(',').collect();
        Self { is_negated: condition.len() < text.len(), path: Path::parse(path), words }
    }

    fn holds(&self, node: Node) -> bool {
        let is_listed =
            |found: &Node| self.words.is_empty() || self.words.iter().any(|word| spells(found.text().trim(), word));
        self.path.find(node).iter().any(is_listed) != self.is_negated
    }
}

/// A `*` after a word lets the text go on, and one before it lets the text start otherwise.
fn spells(text: &str, word: &str) -> bool {
    let part = match word.as_bytes() {
        [_, .., b'*'] => text.get(..word.len() - 1),
        [b'*', _, ..] => text.get(text.len().saturating_sub(word.len() - 1)..),
        _ => return text.eq_ignore_ascii_case(word),
    };
    part.is_some_and(|part| part.eq_ignore_ascii_case(word.trim_matches('*')))
}

fn number(text: &str) -> usize {
    text.parse().unwrap_or_else(|_| panic!("`{text}` is no step of a path"))
}
