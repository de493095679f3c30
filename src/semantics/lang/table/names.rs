//! Spells the names that patterns find, and works out what a name with its qualifiers means.
//!
//! Invariant: in a language that ignores case, every name is bound and looked up in lower case. Only cards keep the
//! spelling of the source.

use super::patterns::Match;
use super::reader::Reader;
use super::rows::Imports;
use crate::semantics::extract::Node;
use crate::semantics::facts::{Expr, ExprId, Space, TOP_LEVEL, UNKNOWN};

/// Longer text is an expression, and no name.
pub const MAX_NAME_BYTES: usize = 200;
/// The space of a name that may be a value, a function or a type.
pub const ANY_NAME: Space = Space::TERM.and(Space::TYPE);
/// The space of a name before a separator, which may be an object, a class or a module.
const QUALIFIER: Space = Space::VALUE.and(Space::TYPE);

pub fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['"', '\'', '`'])
}

/// Whether a text can be one name, as opposed to an expression such as `items[0]`.
fn is_plain(text: &str) -> bool {
    !text.is_empty() && !text.contains(|letter: char| letter.is_whitespace() || "()[]{}\"".contains(letter))
}

impl Reader<'_> {
    /// The name of a match, with its pattern's prefix. There is none if the name is empty or too long.
    pub fn spelling(&self, found: &Match) -> Option<String> {
        let name = self.joined(&found.names)?;
        Some([found.pattern.prefix, &name].concat())
    }

    /// The texts of some nodes as one name, without quotes. There is none if the name is empty or too long.
    pub fn joined(&self, nodes: &[Node]) -> Option<String> {
        let length: usize = nodes.iter().map(|node| node.text().len()).sum();
        if length > MAX_NAME_BYTES {
            return None;
        }
        // A node can start with the joiner, as the `.id` of `var.id` does.
        let joiner = self.patterns.joiner;
        let parts: Vec<&str> = nodes.iter().map(|node| unquoted(node.text()).trim_start_matches(joiner)).collect();
        let name = parts.join(joiner);
        if name.is_empty() { None } else { Some(name) }
    }

    /// A name as the language compares it.
    pub fn fold_case(&self, name: &str) -> String {
        if self.row.ignores_case { name.to_lowercase() } else { name.to_owned() }
    }

    /// Splits a qualified name at each of the language's separators.
    fn segments<'n>(&self, name: &'n str) -> Vec<&'n str> {
        let mut segments = vec![name];
        for separator in &self.patterns.separators {
            segments = segments.into_iter().flat_map(|segment| segment.split(separator)).collect();
        }
        segments.into_iter().map(str::trim).collect()
    }

    /// A qualified name with dots for its separators: `List.Util` for `List::Util`.
    pub fn with_dots(&self, name: &str) -> String {
        self.segments(name).join(".")
    }

    /// A qualified name in the one form under which it is bound and looked up.
    pub fn canonical(&self, name: &str) -> String {
        self.fold_case(&self.with_dots(name))
    }

    /// What `written` means. It may have qualifiers of its own, and may be used on a `receiver`.
    pub fn resolve(&mut self, receiver: Option<&str>, written: &str, space: Space) -> ExprId {
        let written = self.fold_case(written);
        let receiver = receiver.map(|receiver| self.canonical(receiver));
        let mut qualifiers = self.segments(&written);
        let Some(name) = qualifiers.pop().filter(|name| is_plain(name)) else { return UNKNOWN };
        if let Some(receiver) = &receiver {
            qualifiers.insert(0, receiver);
        }

        if let Some(dotted_name) = self.dotted_definition(&qualifiers, name) {
            return self.out.lookup(&dotted_name, space);
        }
        if qualifiers.is_empty() {
            return self.out.lookup(name, space);
        }
        let base = if self.is_this(&qualifiers) { self.this() } else { self.resolve_qualifiers(&qualifiers) };
        self.out.member(base, name, space)
    }

    /// Whether the only qualifier is a word such as `this` or `self`.
    fn is_this(&self, qualifiers: &[&str]) -> bool {
        matches!(qualifiers, [only] if self.patterns.receivers.contains(only))
    }

    /// The name like `M.f` that a use means, if this file defines it. Inside `M.g`, `self.f` means `M.f`, and so does
    /// a bare `f` unless the language hides members.
    fn dotted_definition(&self, qualifiers: &[&str], name: &str) -> Option<String> {
        let is_bare_member = qualifiers.is_empty() && !self.patterns.hides_members;
        let dotted_name = if is_bare_member || self.is_this(qualifiers) {
            format!("{}.{name}", self.context.owner)
        } else {
            format!("{}.{name}", qualifiers.join("."))
        };
        if self.dotted_names.contains(&dotted_name) { Some(dotted_name) } else { None }
    }

    /// What a word such as `this` means: an instance of the open class, or else the file. Inside `M.f`, it is `M`,
    /// of which no more is known than the dotted names.
    fn this(&mut self) -> ExprId {
        match self.context.class {
            Some(class) => self.out.receiver(class),
            None if self.context.owner.is_empty() => self.out.add(Expr::Symbol(TOP_LEVEL)),
            None => UNKNOWN,
        }
    }

    /// What the `a.b` of `a.b.c` means. There has to be at least one qualifier.
    fn resolve_qualifiers(&mut self, qualifiers: &[&str]) -> ExprId {
        if !qualifiers.iter().all(|qualifier| is_plain(qualifier)) {
            return UNKNOWN;
        }
        // In these languages, `Data.List` is the name of one module, and no member of `Data`.
        if matches!(self.row.imports, Imports::Modules | Imports::Symbols) {
            return self.out.lookup(&qualifiers.join("."), QUALIFIER);
        }
        let mut found = self.out.lookup(qualifiers[0], QUALIFIER);
        for qualifier in &qualifiers[1..] {
            found = self.out.member(found, qualifier, QUALIFIER);
        }
        found
    }
}
