//! Reads the build constraints of Go files, and decides whether two files can be in one build.
//!
//! A constraint is kept as the list of ways to meet it. `linux && !cgo || windows` has two.
//!
//! Invariant: a constraint that is malformed or too large counts as none, so it never hides a file.

use std::iter::Peekable;
use std::vec;

use crate::base::paths;
use crate::semantics::extract::{Node, Role};
use crate::semantics::facts::{Expr, Facts, NameHash, TOP_LEVEL};

/// The member of a file's top level that holds the text of its constraint. No program can spell this name.
pub const MEMBER: &str = "<build>";

const MAX_WAYS: usize = 64;
/// This also bounds how deeply the parser recurses.
const MAX_TOKENS: usize = 400;

/// The values of `GOOS`. The first [`UNIX_SYSTEMS`] of them meet the tag `unix`.
#[rustfmt::skip]
const SYSTEMS: [&str; 18] = [
    "aix", "android", "darwin", "dragonfly", "freebsd", "hurd", "illumos", "ios", "linux", "netbsd", "openbsd",
    "solaris", "js", "nacl", "plan9", "wasip1", "windows", "zos",
];
const UNIX_SYSTEMS: u32 = 12;
/// The values of `GOARCH`.
#[rustfmt::skip]
const ARCHITECTURES: [&str; 24] = [
    "386", "amd64", "amd64p32", "arm", "armbe", "arm64", "arm64be", "loong64", "mips", "mipsle", "mips64", "mips64le",
    "mips64p32", "mips64p32le", "ppc", "ppc64", "ppc64le", "riscv", "riscv64", "s390", "s390x", "sparc", "sparc64",
    "wasm",
];

pub struct Constraint {
    ways: Vec<Way>,
}

/// The builds that meet one run of `&&`.
#[derive(Clone)]
struct Way {
    /// One bit for each of [`SYSTEMS`].
    systems: u32,
    /// One bit for each of [`ARCHITECTURES`].
    architectures: u32,
    /// The other tags that must be set, such as `cgo`.
    set: Vec<NameHash>,
    unset: Vec<NameHash>,
}

/// The constraint in the comments above a package clause, in the syntax of `//go:build`.
pub fn written_above(package_clause: Node) -> Option<String> {
    let mut old_lines = Vec::new();
    for comment in package_clause.preceding().filter(|node| node.role() == Role::Comment) {
        if let Some(expression) = comment.text().strip_prefix("//go:build ") {
            return Some(expression.trim().to_owned());
        }
        if let Some(options) = comment.text().trim_start_matches(['/', ' ']).strip_prefix("+build ") {
            // In the old syntax, a space means "or", and a comma or another line means "and".
            let options: Vec<&str> = options.split_whitespace().collect();
            old_lines.push(format!("({})", options.join("||").replace(',', "&&")));
        }
    }
    if old_lines.is_empty() { None } else { Some(old_lines.join("&&")) }
}

impl Constraint {
    /// What a file's name and comments together ask of a build, or `None` if they ask nothing.
    pub fn of_file(path: &str, facts: &Facts) -> Option<Self> {
        let mut conditions = tags_in_name(path);
        for member in facts.members_named(TOP_LEVEL, NameHash::of(MEMBER)) {
            if let &Expr::Mention(text) = facts.expr(member.value) {
                conditions.push(facts.names.text(text));
            }
        }
        let parsed = conditions.into_iter().filter_map(parse);
        parsed.reduce(|left, right| both(&left, &right).unwrap_or(left)).map(|ways| Self { ways })
    }

    /// Whether the constraint keeps its file out of every ordinary build, as `//go:build ignore` does.
    pub fn is_ignore(&self) -> bool {
        self.ways.iter().all(|way| way.set.contains(&NameHash::of("ignore")))
    }

    pub fn can_hold_with(&self, other: &Self) -> bool {
        self.ways.iter().any(|ours| other.ways.iter().any(|theirs| ours.agrees_with(theirs)))
    }
}

/// Gives `linux` and `arm64` for `poll_linux_arm64_test.go`. The part before the first `_` never counts.
fn tags_in_name(path: &str) -> Vec<&str> {
    let stem = paths::file_name(path).split('.').next().unwrap_or_default();
    let parts: Vec<&str> = stem.strip_suffix("_test").unwrap_or(stem).split('_').skip(1).collect();
    match parts[..] {
        [.., system, architecture] if SYSTEMS.contains(&system) && ARCHITECTURES.contains(&architecture) => {
            vec![system, architecture]
        }
        [.., last] if SYSTEMS.contains(&last) || ARCHITECTURES.contains(&last) => vec![last],
        _ => Vec::new(),
    }
}

fn bit_of(names: &[&str], name: &str) -> u32 {
    names.iter().position(|&listed| listed == name).map_or(0, |position| 1 << position)
}

/// The systems that meet a tag. Some also meet that of the system that they come from.
fn systems_with(tag: &str) -> u32 {
    let offspring = match tag {
        "unix" => return (1 << UNIX_SYSTEMS) - 1,
        "linux" => "android",
        "solaris" => "illumos",
        "darwin" => "ios",
        _ => "",
    };
    bit_of(&SYSTEMS, tag) | bit_of(&SYSTEMS, offspring)
}

impl Way {
    fn of_tag(tag: &str, is_negated: bool) -> Self {
        let mut way = Self { systems: u32::MAX, architectures: u32::MAX, set: Vec::new(), unset: Vec::new() };
        let systems = systems_with(tag);
        let architectures = bit_of(&ARCHITECTURES, tag);
        if systems != 0 {
            way.systems = if is_negated { !systems } else { systems };
        } else if architectures != 0 {
            way.architectures = if is_negated { !architectures } else { architectures };
        } else if is_negated {
            way.unset.push(NameHash::of(tag));
        } else {
            way.set.push(NameHash::of(tag));
        }
        way
    }

    fn agrees_with(&self, other: &Self) -> bool {
        self.systems & other.systems != 0
            && self.architectures & other.architectures != 0
            && !self.set.iter().any(|tag| other.unset.contains(tag))
            && !self.unset.iter().any(|tag| other.set.contains(tag))
    }

    fn and(&self, other: &Self) -> Self {
        Self {
            systems: self.systems & other.systems,
            architectures: self.architectures & other.architectures,
            set: [&self.set[..], &other.set[..]].concat(),
            unset: [&self.unset[..], &other.unset[..]].concat(),
        }
    }
}

fn both(left: &[Way], right: &[Way]) -> Option<Vec<Way>> {
    let mut ways = Vec::new();
    for ours in left {
        ways.extend(right.iter().filter(|theirs| ours.agrees_with(theirs)).map(|theirs| ours.and(theirs)));
    }
    if ways.len() > MAX_WAYS { None } else { Some(ways) }
}

fn either(left: &[Way], right: &[Way]) -> Option<Vec<Way>> {
    if left.len() + right.len() > MAX_WAYS { None } else { Some([left, right].concat()) }
}

type Tokens<'t> = Peekable<vec::IntoIter<&'t str>>;

fn parse(expression: &str) -> Option<Vec<Way>> {
    let mut spaced = expression.to_owned();
    for operator in ["&&", "||", "!", "(", ")"] {
        spaced = spaced.replace(operator, &format!(" {operator} "));
    }
    let words: Vec<&str> = spaced.split_whitespace().collect();
    if words.len() > MAX_TOKENS {
        return None;
    }
    let mut tokens = words.into_iter().peekable();
    let ways = parse_or(&mut tokens, false)?;
    if tokens.next().is_some() { None } else { Some(ways) }
}

/// A negation is carried down to the tags, and swaps "and" with "or" on its way.
fn parse_or(tokens: &mut Tokens, is_negated: bool) -> Option<Vec<Way>> {
    let mut ways = parse_and(tokens, is_negated)?;
    while tokens.next_if_eq(&"||").is_some() {
        let next = parse_and(tokens, is_negated)?;
        ways = if is_negated { both(&ways, &next)? } else { either(&ways, &next)? };
    }
    Some(ways)
}

fn parse_and(tokens: &mut Tokens, is_negated: bool) -> Option<Vec<Way>> {
    let mut ways = parse_operand(tokens, is_negated)?;
    while tokens.next_if_eq(&"&&").is_some() {
        let next = parse_operand(tokens, is_negated)?;
        ways = if is_negated { either(&ways, &next)? } else { both(&ways, &next)? };
    }
    Some(ways)
}

fn parse_operand(tokens: &mut Tokens, is_negated: bool) -> Option<Vec<Way>> {
    match tokens.next()? {
        "!" => parse_operand(tokens, !is_negated),
        "(" => {
            let ways = parse_or(tokens, is_negated)?;
            tokens.next_if_eq(&")")?;
            Some(ways)
        }
        ")" | "&&" | "||" => None,
        tag => Some(vec![Way::of_tag(tag, is_negated)]),
    }
}
