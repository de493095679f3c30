//! Parses and follows paths, which lead from one syntax node to others. `rows` explains how they are written.
//!
//! Invariant: a mark between square brackets belongs to the condition there, and never splits the path around it.

use crate::semantics::extract::{Node, Role};

/// A whole path, `a|b`. The first alternative that finds anything counts.
pub struct Path {
    alternatives: Vec<Union>,
}

/// One alternative, `a+b`, which finds what each of its chains finds.
struct Union {
    chains: Vec<Chain>,
}

/// A run of steps, `a/b`. Each step starts from every node that the step before it found.
struct Chain {
    steps: Vec<Step>,
}

/// One step, `AXIS:KIND,KIND[CONDITION]#PICK`.
pub struct Step {
    axis: Axis,
    /// The kinds of node that the step accepts. If there are none, it accepts any.
    pub kinds: Vec<&'static str>,
    conditions: Vec<Condition>,
    pick: Pick,
}

/// Where a step looks, as seen from the node that it starts at.
#[derive(Clone, Copy)]
enum Axis {
    Itself,
    /// The node itself, if it is this field of its parent.
    ItselfAsField(&'static str),
    Field(&'static str),
    Children,
    Child(usize),
    LastChild,
    /// The keywords and punctuation among the children.
    Tokens,
    Descendants,
    Parent,
    Next,
    Previous,
}

/// Which of the accepted nodes a step keeps.
#[derive(Clone, Copy)]
enum Pick {
    All,
    Last,
    AllButLast,
    At(usize),
    From(usize),
    /// The first, the third and so on.
    Alternate,
}

/// What a step asks of a node: `[PATH]`, `[PATH=word,word]`, or either with a `!` in front.
struct Condition {
    is_negated: bool,
    path: Path,
    /// One of the nodes that the path finds has to spell one of these. If there are none, any node will do.
    words: Vec<&'static str>,
}

impl Path {
    pub fn parse(text: &'static str) -> Self {
        Self { alternatives: split_outside_brackets(text, '|').into_iter().map(Union::parse).collect() }
    }

    pub fn find<'t>(&self, from: Node<'t>) -> Vec<Node<'t>> {
        for union in &self.alternatives {
            let found = union.find(from);
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }

    /// The node kinds and fields that the path names and the grammar lacks.
    #[cfg(test)]
    pub fn unknown_names(&self, grammar: &tree_sitter::Language) -> Vec<&'static str> {
        let chains = self.alternatives.iter().flat_map(|union| &union.chains);
        let steps = chains.flat_map(|chain| &chain.steps);
        steps.flat_map(|step| step.unknown_names(grammar)).collect()
    }
}

impl Union {
    fn parse(text: &'static str) -> Self {
        Self { chains: split_outside_brackets(text, '+').into_iter().map(Chain::parse).collect() }
    }

    fn find<'t>(&self, from: Node<'t>) -> Vec<Node<'t>> {
        self.chains.iter().flat_map(|chain| chain.find(from)).collect()
    }
}

impl Chain {
    fn parse(text: &'static str) -> Self {
        Self { steps: split_outside_brackets(text, '/').into_iter().map(Step::parse).collect() }
    }

    fn find<'t>(&self, from: Node<'t>) -> Vec<Node<'t>> {
        let mut nodes = vec![from];
        for step in &self.steps {
            nodes = nodes.into_iter().flat_map(|node| step.find(node)).collect();
        }
        nodes
    }
}

impl Step {
    pub fn parse(text: &'static str) -> Self {
        let pieces = split_outside_brackets(text, '#');
        let pick = pieces.get(1).copied().map_or(Pick::All, Pick::parse);
        let before_pick = pieces[0];
        let (head, conditions) = before_pick.split_at(before_pick.find('[').unwrap_or(before_pick.len()));
        let (axis, kinds) = match head.split_once(':') {
            Some((axis, kinds)) => (Axis::parse(axis), kinds),
            // Kinds without an axis are looked for among the children.
            None if head.starts_with(char::is_alphabetic) => (Axis::Children, head),
            None => (Axis::parse(head), ""),
        };
        Self { axis, kinds: kinds.split_terminator(',').collect(), conditions: Condition::parse_all(conditions), pick }
    }

    /// Whether a node has one of the step's kinds and meets all of its conditions.
    pub fn accepts(&self, node: Node) -> bool {
        let has_kind = self.kinds.is_empty() || self.kinds.contains(&node.kind());
        has_kind && self.conditions.iter().all(|condition| condition.holds(node))
    }

    fn find<'t>(&self, from: Node<'t>) -> Vec<Node<'t>> {
        match self.axis {
            Axis::Itself => self.select([from]),
            Axis::ItselfAsField(field) if from.field_name() == field => self.select([from]),
            Axis::ItselfAsField(_) => Vec::new(),
            Axis::Field(field) => self.select(from.tokens().filter(|child| child.field_name() == field)),
            Axis::Children => self.select(from.children()),
            Axis::Child(position) => self.select(from.children().nth(position)),
            Axis::LastChild => self.select(from.children().last()),
            Axis::Tokens => self.select(from.tokens().filter(|child| child.kind().is_empty())),
            Axis::Descendants => self.select(from.descendants().filter(is_code)),
            Axis::Parent => self.select(from.parent()),
            Axis::Next => self.select(from.following().find(is_code)),
            Axis::Previous => self.select(from.preceding().find(is_code)),
        }
    }

    /// Narrows the nodes on the axis to those that the step accepts, and then applies its pick.
    fn select<'t>(&self, candidates: impl IntoIterator<Item = Node<'t>>) -> Vec<Node<'t>> {
        let mut accepted = candidates.into_iter().filter(|&node| self.accepts(node));
        match self.pick {
            Pick::All => accepted.collect(),
            Pick::Last => Vec::from_iter(accepted.last()),
            Pick::At(position) => Vec::from_iter(accepted.nth(position)),
            Pick::From(position) => accepted.skip(position).collect(),
            Pick::Alternate => accepted.step_by(2).collect(),
            Pick::AllButLast => {
                let mut nodes: Vec<Node> = accepted.collect();
                nodes.pop();
                nodes
            }
        }
    }

    /// The node kinds and fields that the step names and the grammar lacks.
    #[cfg(test)]
    pub fn unknown_names(&self, grammar: &tree_sitter::Language) -> Vec<&'static str> {
        let mut unknown = self.kinds.clone();
        unknown.retain(|&kind| kind != "ERROR" && grammar.id_for_node_kind(kind, true) == 0);
        if let Axis::ItselfAsField(field) | Axis::Field(field) = self.axis
            && grammar.field_id_for_name(field).is_none()
        {
            unknown.push(field);
        }
        for condition in &self.conditions {
            unknown.extend(condition.path.unknown_names(grammar));
        }
        unknown
    }
}

impl Axis {
    fn parse(text: &'static str) -> Self {
        match text {
            "" | "@" => Self::Itself,
            "*" => Self::Children,
            "$" => Self::LastChild,
            "'" => Self::Tokens,
            "~" => Self::Descendants,
            "^" => Self::Parent,
            ">" => Self::Next,
            "<" => Self::Previous,
            _ if text.starts_with('.') => Self::Field(&text[1..]),
            _ if text.starts_with('@') => Self::ItselfAsField(&text[1..]),
            _ => Self::Child(parse_position(text)),
        }
    }
}

impl Pick {
    /// Parses what follows the `#`.
    fn parse(text: &str) -> Self {
        match text {
            "$" => Self::Last,
            "..$" => Self::AllButLast,
            "odd" => Self::Alternate,
            _ if text.ends_with("..") => Self::From(parse_position(text.trim_end_matches('.'))),
            _ => Self::At(parse_position(text)),
        }
    }
}

impl Condition {
    /// Parses a run of conditions, `[a][b]`.
    fn parse_all(mut text: &'static str) -> Vec<Self> {
        let mut conditions = Vec::new();
        while !text.is_empty() {
            let closing_bracket = split_outside_brackets(text, ']')[0].len();
            conditions.push(Self::parse(&text[1..closing_bracket]));
            text = &text[closing_bracket + 1..];
        }
        conditions
    }

    /// Parses what is between one pair of brackets.
    fn parse(text: &'static str) -> Self {
        let positive = text.trim_start_matches('!');
        // Only the first `=` ends the path, since a word can hold more, as in `[.operator==>]`.
        let path = split_outside_brackets(positive, '=')[0];
        let words = positive.get(path.len() + 1..).unwrap_or("");
        Self {
            is_negated: text.starts_with('!'),
            path: Path::parse(path),
            words: words.split_terminator(',').collect(),
        }
    }

    fn holds(&self, node: Node) -> bool {
        let is_found = self.path.find(node).iter().any(|&found| self.has_listed_text(found));
        if self.is_negated { !is_found } else { is_found }
    }

    fn has_listed_text(&self, node: Node) -> bool {
        self.words.is_empty() || self.words.iter().any(|word| spells(node.text().trim(), word))
    }
}

/// Whether a node is a grammar rule, and neither a comment nor a keyword or punctuation.
pub fn is_code(node: &Node) -> bool {
    !node.kind().is_empty() && node.role() != Role::Comment
}

/// Whether `text` is `word`, in any case. `def*` matches any text that starts so, and `*p` any that ends so.
fn spells(text: &str, word: &str) -> bool {
    let compared = match word.as_bytes() {
        [_, .., b'*'] => text.get(..word.len() - 1),
        [b'*', _, ..] => text.get(text.len().saturating_sub(word.len() - 1)..),
        _ => return text.eq_ignore_ascii_case(word),
    };
    compared.is_some_and(|compared| compared.eq_ignore_ascii_case(word.trim_matches('*')))
}

/// Splits at each `mark` that is outside square brackets. An outermost `]` itself counts as outside.
fn split_outside_brackets(text: &'static str, mark: char) -> Vec<&'static str> {
    let mut pieces = Vec::new();
    let mut piece_start = 0;
    let mut depth = 0;
    for (offset, letter) in text.char_indices() {
        match letter {
            '[' => depth += 1,
            ']' => depth -= 1,
            _ => {}
        }
        if letter == mark && depth == 0 {
            pieces.push(&text[piece_start..offset]);
            piece_start = offset + mark.len_utf8();
        }
    }
    pieces.push(&text[piece_start..]);
    pieces
}

fn parse_position(text: &str) -> usize {
    text.parse().unwrap_or_else(|_| panic!("`{text}` is no step of a path"))
}
