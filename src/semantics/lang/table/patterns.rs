//! Parses a row's patterns, and matches syntax nodes against them. `rows` explains how they are written.
//!
//! Invariant: a node matches at most one pattern, which is the first that fits in the order written. Patterns are a
//! part of the program, so a malformed one panics.

use rustc_hash::FxHashMap;

use super::path::{Path, Step};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::Node;

/// What a matching node is, as the first word of a pattern says.
#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Symbol(Kind),
    Use(EdgeKind),
    Import,
    Package,
    Local,
    Block,
    Skip,
}

/// What a path leads to. It is the word before the `=` in `body=.value`.
#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Part {
    Name,
    On,
    Arity,
    Body,
    Params,
    Fields,
    Returns,
    Bases,
    Doc,
    Private,
    Outer,
    Rest,
    As,
    Only,
}

/// A word that stands alone in a pattern.
#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Flag {
    HelpInside,
    Dotted,
    Outside,
    Partial,
    Header,
    All,
    Last,
    Joined,
    PassedOn,
}

/// One line of a row that says what some kinds of node mean.
pub struct Pattern {
    pub meaning: Meaning,
    /// The kinds and conditions that a node has to meet.
    selector: Step,
    paths: Vec<PartPath>,
    flags: Vec<Flag>,
    /// The text that goes before every name that the pattern finds.
    pub prefix: &'static str,
}

struct PartPath {
    part: Part,
    path: Path,
}

/// The patterns and the settings of one row.
#[derive(Default)]
pub struct Patterns {
    all: Vec<Pattern>,
    /// Maps a kind of node to the positions in `all` of the patterns that list it.
    by_kind: FxHashMap<&'static str, Vec<usize>>,
    /// The marks between the segments of a qualified name.
    pub separators: Vec<&'static str>,
    /// The text that goes between the nodes of a name that has several.
    pub joiner: &'static str,
    /// The words for the current object or module, such as `this`.
    pub receivers: Vec<&'static str>,
    /// Further kinds of node that are comments, separated by spaces.
    pub comments: &'static str,
    /// The kinds of node that are decorators, separated by spaces.
    pub decorators: &'static str,
    /// Whether adjacent definitions of one name are clauses of one function.
    pub has_clauses: bool,
    /// Whether a member can be named only through a receiver.
    pub hides_members: bool,
}

/// A syntax node together with the pattern that it fits.
pub struct Match<'p, 't> {
    pub pattern: &'p Pattern,
    pub node: Node<'t>,
    /// The nodes that spell the name. There is always at least one.
    pub names: Vec<Node<'t>>,
}

impl Patterns {
    pub fn parse(text: &'static str) -> Self {
        let mut patterns = Self { joiner: ".", ..Self::default() };
        let mut words_by_pattern: Vec<Vec<&'static str>> = Vec::new();
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let (first_word, rest) = line.split_once(' ').unwrap_or((line, ""));
            match first_word {
                "separators" => patterns.separators = rest.split(' ').collect(),
                "receivers" => patterns.receivers = rest.split(' ').collect(),
                "joiner" => patterns.joiner = rest,
                "comments" => patterns.comments = rest,
                "decorators" => patterns.decorators = rest,
                "clauses" => patterns.has_clauses = true,
                "hidden-members" => patterns.hides_members = true,
                "&" => words_by_pattern.last_mut().expect("`&` continues a line").extend(rest.split(' ')),
                _ => words_by_pattern.push(line.split(' ').collect()),
            }
        }
        for words in &words_by_pattern {
            patterns.add(Pattern::parse(words));
        }
        patterns
    }

    fn add(&mut self, pattern: Pattern) {
        for kind in &pattern.selector.kinds {
            self.by_kind.entry(kind).or_default().push(self.all.len());
        }
        self.all.push(pattern);
    }

    /// Finds the first pattern that accepts the node and finds a name in it.
    pub fn matching<'t>(&self, node: Node<'t>) -> Option<Match<'_, 't>> {
        for &position in self.by_kind.get(node.kind())? {
            let pattern = &self.all[position];
            if !pattern.selector.accepts(node) {
                continue;
            }
            let names = pattern.names(node);
            if !names.is_empty() {
                return Some(Match { pattern, node, names });
            }
        }
        None
    }

    pub fn any_has(&self, flag: Flag) -> bool {
        self.all.iter().any(|pattern| pattern.flags.contains(&flag))
    }

    /// The node kinds and fields that the patterns name and the grammar lacks.
    #[cfg(test)]
    pub fn unknown_names(&self, grammar: &tree_sitter::Language) -> Vec<&'static str> {
        let mut unknown = Vec::new();
        for pattern in &self.all {
            unknown.extend(pattern.selector.unknown_names(grammar));
            for given in &pattern.paths {
                unknown.extend(given.path.unknown_names(grammar));
            }
        }
        unknown
    }
}

impl Meaning {
    fn parse(word: &str) -> Self {
        match word {
            "call" => Self::Use(EdgeKind::Call),
            "uses" => Self::Use(EdgeKind::Reference),
            "uses-type" => Self::Use(EdgeKind::Type),
            "import" => Self::Import,
            "package" => Self::Package,
            "local" => Self::Local,
            "block" => Self::Block,
            "skip" => Self::Skip,
            kind => Self::Symbol(kind.parse().unwrap_or_else(|_| panic!("no pattern starts with `{kind}`"))),
        }
    }
}

impl Pattern {
    /// Parses the words of `MEANING NODE PART=PATH… FLAG…`.
    fn parse(words: &[&'static str]) -> Self {
        let mut pattern = Self {
            meaning: Meaning::parse(words[0]),
            selector: Step::parse(words[1]),
            paths: Vec::new(),
            flags: Vec::new(),
            prefix: "",
        };
        for word in &words[2..] {
            if let Some(prefix) = word.strip_prefix("prefix=") {
                pattern.prefix = prefix;
            } else if let Some((part, path)) = word.split_once('=')
                && let Ok(part) = part.parse()
            {
                pattern.paths.push(PartPath { part, path: Path::parse(path) });
            } else if let Ok(flag) = word.parse() {
                pattern.flags.push(flag);
            } else {
                panic!("`{word}` is no part of a pattern");
            }
        }
        pattern
    }

    fn path(&self, part: Part) -> Option<&Path> {
        self.paths.iter().find(|given| given.part == part).map(|given| &given.path)
    }

    /// The nodes that spell the name of `node`. Without a `name=`, that is its field `name`.
    fn names<'t>(&self, node: Node<'t>) -> Vec<Node<'t>> {
        match self.path(Part::Name) {
            Some(path) => path.find(node),
            // These need no name, so the node stands in for one.
            None if matches!(self.meaning, Meaning::Skip | Meaning::Block) => vec![node],
            None => Vec::from_iter(node.field("name")),
        }
    }
}

impl<'t> Match<'_, 't> {
    /// The nodes that the pattern's path for `part` leads to. A path that is not given finds nothing.
    pub fn all(&self, part: Part) -> Vec<Node<'t>> {
        match self.pattern.path(part) {
            Some(path) => path.find(self.node),
            None => Vec::new(),
        }
    }

    pub fn first(&self, part: Part) -> Option<Node<'t>> {
        self.all(part).first().copied()
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.pattern.flags.contains(&flag)
    }

    /// The offset at which the name starts.
    pub fn name_start(&self) -> usize {
        self.names[0].start()
    }

    /// The `/2` of `add/2`, in languages where the number of arguments is a part of a name. It is empty in others.
    pub fn arity_suffix(&self) -> String {
        match self.pattern.path(Part::Arity) {
            Some(path) => format!("/{}", path.find(self.node).len()),
            None => String::new(),
        }
    }
}
