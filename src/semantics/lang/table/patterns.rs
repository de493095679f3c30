//! A row's patterns, parsed. `rows/mod.rs` describes how they are written.

use rustc_hash::FxHashMap;

use super::path::{Path, Step};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::Node;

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

pub struct Pattern {
    pub meaning: Meaning,
    node: Step,
    paths: Vec<(&'static str, Path)>,
    flags: Vec<&'static str>,
    pub prefix: &'static str,
}

#[derive(Default)]
pub struct Patterns {
    all: Vec<Pattern>,
    by_kind: FxHashMap<&'static str, Vec<usize>>,
    pub separators: Vec<&'static str>,
    pub joiner: &'static str,
    pub receivers: Vec<&'static str>,
    pub comments: &'static str,
    pub decorators: &'static str,
    pub has_clauses: bool,
    pub hides_members: bool,
}

const KEYS: [&str; 14] = [
    "name", "on", "arity", "body", "params", "fields", "returns", "bases", "doc", "private", "outer", "rest", "as",
    "only",
];
const FLAGS: [&str; 9] =
    ["help-inside", "dotted", "outside", "partial", "header", "all", "last", "joined", "passed-on"];

impl Patterns {
    pub fn parse(text: &'static str) -> Self {
        let mut patterns = Self { joiner: ".", ..Self::default() };
        let mut lines = Vec::<Vec<&'static str>>::new();
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            match line.split_once(' ').unwrap_or((line, "")) {
                ("separators", words) => patterns.separators = words.split(' ').collect(),
                ("receivers", words) => patterns.receivers = words.split(' ').collect(),
                ("joiner", word) => patterns.joiner = word,
                ("comments", kinds) => patterns.comments = kinds,
                ("decorators", kinds) => patterns.decorators = kinds,
                ("clauses", _) => patterns.has_clauses = true,
                ("hidden-members", _) => patterns.hides_members = true,
                ("&", more) => lines.last_mut().expect("`&` continues a line").extend(more.split(' ')),
                _ => lines.push(line.split(' ').collect()),
            }
        }
        patterns.all = lines.iter().map(|words| Pattern::parse(words)).collect();
        for (index, pattern) in patterns.all.iter().enumerate() {
            pattern.node.kinds.iter().for_each(|kind| patterns.by_kind.entry(kind).or_default().push(index));
        }
        patterns
    }

    /// The first pattern that fits, with the nodes of its name.
    pub fn matching<'t>(&self, node: Node<'t>) -> Option<(&Pattern, Vec<Node<'t>>)> {
        let patterns = self.by_kind.get(node.kind())?.iter().map(|&index| &self.all[index]);
        patterns.filter(|pattern| pattern.node.accepts(node)).find_map(|pattern| {
            let names = match pattern.path("name") {
                path if path.is_given() => path.find(node),
                _ if matches!(pattern.meaning, Meaning::Skip | Meaning::Block) => vec![node],
                _ => Vec::from_iter(node.field("name")),
            };
            (!names.is_empty()).then_some((pattern, names))
        })
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.all.iter().any(|pattern| pattern.has(flag))
    }

    /// The node kinds and fields that the grammar lacks.
    #[cfg(test)]
    pub fn unknown_names(&self, grammar: &tree_sitter::Language) -> Vec<&'static str> {
        let paths = self.all.iter().flat_map(|pattern| &pattern.paths).flat_map(|(_, p)| p.unknown_names(grammar));
        paths.chain(self.all.iter().flat_map(|pattern| pattern.node.unknown_names(grammar))).collect()
    }
}

impl Pattern {
    fn parse(words: &[&'static str]) -> Self {
        let meaning = match words[0] {
            "call" => Meaning::Use(EdgeKind::Call),
            "uses" => Meaning::Use(EdgeKind::Reference),
            "uses-type" => Meaning::Use(EdgeKind::Type),
            "import" => Meaning::Import,
            "package" => Meaning::Package,
            "local" => Meaning::Local,
            "block" => Meaning::Block,
            "skip" => Meaning::Skip,
            kind => Meaning::Symbol(kind.parse().unwrap_or_else(|_| panic!("no pattern starts with `{kind}`"))),
        };
        let mut pattern =
            Self { meaning, node: Step::parse(words[1]), paths: Vec::new(), flags: Vec::new(), prefix: "" };
        for word in &words[2..] {
            match word.split_once('=') {
                Some(("prefix", text)) => pattern.prefix = text,
                Some((key, path)) if KEYS.contains(&key) => pattern.paths.push((key, Path::parse(path))),
                None if FLAGS.contains(word) => pattern.flags.push(word),
                _ => panic!("`{word}` is no part of a pattern"),
            }
        }
        pattern
    }

    /// One that is not given finds nothing.
    pub fn path(&self, key: &str) -> &Path {
        debug_assert!(KEYS.contains(&key));
        self.paths.iter().find(|(given, _)| *given == key).map_or(&super::path::NOWHERE, |(_, path)| path)
    }

    pub fn has(&self, flag: &str) -> bool {
        debug_assert!(FLAGS.contains(&flag));
        self.flags.contains(&flag)
    }
}
