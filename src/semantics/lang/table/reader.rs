//! The one walk that reads every language of the table: its uses of names, and its imports.

use rustc_hash::FxHashSet;

use super::patterns::{Meaning, Pattern, Patterns};
use super::rows::{Imports, Row};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{Expr, ExprId, Reach, Space, SymbolIndex, TOP_LEVEL, UNKNOWN};

/// Longer text is an expression, and no name.
const MAX_NAME_BYTES: usize = 200;
pub const NAMED: Space = Space::TERM.and(Space::TYPE);
const QUALIFIER: Space = Space::VALUE.and(Space::TYPE);

pub struct Reader<'r> {
    pub out: &'r mut Collector,
    pub row: &'static Row,
    pub patterns: &'r Patterns,
    pub class: Option<SymbolIndex>,
    /// The `M` of the open function `M.f`.
    pub owner: String,
    /// Where the open symbol's name is, since a function's head often parses as a call.
    pub defined_at: Option<usize>,
    /// Nodes before this offset were read as parts of an earlier symbol.
    pub resume_at: usize,
    /// The names like `M.f` that this file defines.
    dotted: FxHashSet<String>,
}

pub fn read(row: &'static Row, patterns: &Patterns, out: &mut Collector, root: Node) {
    let (owner, dotted) = (String::new(), FxHashSet::default());
    let mut reader = Reader { out, row, patterns, class: None, owner, defined_at: None, resume_at: 0, dotted };
    if patterns.has_flag("dotted") {
        let found = root.descendants().filter_map(|node| patterns.matching(node));
        let names = found.filter(|(pattern, _)| pattern.has("dotted"));
        let names = names.filter_map(|(pattern, names)| reader.spelling(pattern, &names));
        reader.dotted = names.map(|name| reader.key(&reader.segments(&name).join("."))).collect();
    }
    reader.visit_children(root);
}

pub fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['"', '\'', '`'])
}

fn is_plain(name: &str) -> bool {
    !name.is_empty() && !name.contains(|letter: char| letter.is_whitespace() || "()[]{}\"".contains(letter))
}

impl Reader<'_> {
    pub fn visit_children(&mut self, node: Node) {
        for child in node.children() {
            if child.start() >= self.resume_at {
                self.visit(child);
            }
        }
    }

    pub fn visit(&mut self, node: Node) {
        let Some((pattern, names)) = self.patterns.matching(node) else { return self.visit_children(node) };
        match pattern.meaning {
            Meaning::Symbol(kind) => return self.symbol(kind, pattern, node, &names),
            Meaning::Import => return self.import(pattern, node, &names),
            Meaning::Skip => return,
            Meaning::Block => {
                let outer = self.out.enter();
                self.bind_locals(&pattern.path("params").find(node));
                self.visit_children(node);
                return self.out.leave(outer);
            }
            Meaning::Local => self.bind_locals(&names),
            Meaning::Package => {
                if let Some(name) = self.spelling(pattern, &names) {
                    self.out.set_package(&self.key(&self.segments(&name).join(".")));
                }
            }
            Meaning::Use(kind) => self.refer(kind, pattern, node, &names),
        }
        self.visit_children(node);
    }

    pub fn bind_locals(&mut self, names: &[Node]) {
        if self.out.namespace().is_none() {
            for name in names.iter().filter(|name| name.text().len() <= MAX_NAME_BYTES) {
                self.out.hoist(self.out.scope(), &self.key(name.text()), NAMED, UNKNOWN);
            }
        }
    }

    /// A name as the language compares it.
    pub fn key(&self, name: &str) -> String {
        if self.row.ignores_case { name.to_lowercase() } else { name.to_owned() }
    }

    pub fn spelling(&self, pattern: &Pattern, names: &[Node]) -> Option<String> {
        self.joined(names).map(|name| [pattern.prefix, &name].concat())
    }

    fn joined(&self, nodes: &[Node]) -> Option<String> {
        let length: usize = nodes.iter().map(|node| node.text().len()).sum();
        let part = |node: &Node<'_>| unquoted(node.text()).trim_start_matches(self.patterns.joiner).to_owned();
        let name = (length <= MAX_NAME_BYTES).then(|| nodes.iter().map(part).collect::<Vec<_>>())?;
        Some(name.join(self.patterns.joiner)).filter(|name| !name.is_empty())
    }

    pub fn segments<'n>(&self, name: &'n str) -> Vec<&'n str> {
        let split = |parts: Vec<&'n str>, mark: &&str| parts.into_iter().flat_map(|part| part.split(mark)).collect();
        self.patterns.separators.iter().fold(vec![name], split).into_iter().map(str::trim).collect()
    }

    fn refer(&mut self, kind: EdgeKind, pattern: &Pattern, node: Node, names: &[Node]) {
        if self.defined_at == Some(names[0].start()) {
            return;
        }
        let Some(name) = self.spelling(pattern, names) else { return };
        let on = pattern.path("on").find(node);
        let on = (!on.is_empty()).then(|| self.joined(&on).unwrap_or_default());
        let space = match kind {
            EdgeKind::Call => Space::CALL,
            EdgeKind::Type => Space::TYPE,
            _ => NAMED,
        };
        let target = self.resolve(on.as_deref(), &(name + &arity(pattern, node)), space);
        self.out.refer(kind, target, names[names.len() - 1]);
    }

    /// What `name` means, which may have qualifiers of its own or be used `on` something.
    pub fn resolve(&mut self, on: Option<&str>, name: &str, space: Space) -> ExprId {
        let (name, on) = (self.key(name), on.map(|on| self.key(&self.segments(on).join("."))));
        let mut qualifiers: Vec<&str> = on.as_deref().into_iter().chain(self.segments(&name)).collect();
        let Some(name) = qualifiers.pop().filter(|name| is_plain(name)) else { return UNKNOWN };
        let on_itself = matches!(qualifiers[..], [only] if self.patterns.receivers.contains(&only));
        let is_implied = on_itself || qualifiers.is_empty() && !self.patterns.hides_members;
        let qualifier = qualifiers.join(".");
        let whole = format!("{}.{name}", if is_implied { &self.owner } else { &qualifier });
        if self.dotted.contains(&whole) {
            return self.out.lookup(&whole, space);
        }
        let base = match (&qualifiers[..], self.class) {
            ([], _) => return self.out.lookup(name, space),
            (_, Some(class)) if on_itself => self.out.receiver(class),
            (_, None) if on_itself && self.owner.is_empty() => self.out.add(Expr::Symbol(TOP_LEVEL)),
            _ if on_itself || !qualifiers.iter().all(|part| is_plain(part)) => UNKNOWN,
            _ if matches!(self.row.imports, Imports::Modules | Imports::Symbols) => {
                self.out.lookup(&qualifier, QUALIFIER)
            }
            ([first, rest @ ..], _) => {
                let first = self.out.lookup(first, QUALIFIER);
                rest.iter().fold(first, |base, part| self.out.member(base, part, QUALIFIER))
            }
        };
        self.out.member(base, name, space)
    }

    fn import(&mut self, pattern: &Pattern, node: Node, names: &[Node]) {
        self.out.import_statement(node);
        // The linker looks for a class's names as it does from outside.
        let reach = if pattern.has("passed-on") || !self.out.in_module() { Reach::Both } else { Reach::Inside };
        let (alias, members) = (pattern.path("as").first(node), pattern.path("only").find(node));
        for names in names.chunks(if pattern.has("joined") { names.len() } else { 1 }) {
            let written = if let [only] = names { Some(unquoted(only.text()).to_owned()) } else { self.joined(names) };
            let Some(written) = written.filter(|name| (1..=MAX_NAME_BYTES).contains(&name.len())) else { continue };
            let written = [pattern.prefix, &written].concat();
            let module = self.module(&written);
            let is_whole = alias.is_none() && members.is_empty();
            // A package is no file, so an edge goes only to what is taken from it.
            if self.row.imports != Imports::Packages || members.is_empty() && !pattern.has("all") {
                self.out.refer(EdgeKind::Import, module, node);
            }
            for member in &members {
                let name = self.key(unquoted(member.text()).trim_end_matches(':'));
                let value = self.out.member(module, &name, Space::ANY);
                self.out.define(&name, Space::ANY, value, reach);
                self.out.refer(EdgeKind::Import, value, *member);
            }
            if pattern.has("all") && is_whole {
                self.out.wildcard(module, reach);
            }
            let last = pattern.has("last").then(|| self.last_part(&written));
            if let Some(name) = alias.map(|alias| unquoted(alias.text())).or(last) {
                self.out.define(&self.key(name), Space::ANY, module, reach);
            }
        }
    }

    fn module(&mut self, written: &str) -> ExprId {
        let dotted = self.key(&self.segments(written).join("."));
        match self.row.imports {
            Imports::Paths => self.out.import(written),
            Imports::Modules | Imports::FileNames => self.out.import(&dotted),
            Imports::Packages => self.out.absolute(&dotted, Space::ANY),
            Imports::Symbols => {
                let everything = self.out.import("");
                self.out.member(everything, &dotted, Space::ANY)
            }
        }
    }

    /// `c` for `a.b.c`, `a/b/c` and `c.thrift`.
    fn last_part<'n>(&self, module: &'n str) -> &'n str {
        let stem = module.rsplit_once('.').filter(|(_, extension)| self.row.extensions.contains(extension));
        stem.map_or(module, |(stem, _)| stem).rsplit(['/', '.', ':']).next().unwrap_or(module)
    }
}

/// `/2`, in languages where the number of arguments is a part of a name.
pub fn arity(pattern: &Pattern, node: Node) -> String {
    let path = pattern.path("arity");
    if path.is_given() { format!("/{}", path.find(node).len()) } else { String::new() }
}
