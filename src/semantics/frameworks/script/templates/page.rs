//! Reads the expressions of one template, and keeps the variables that its elements and blocks bind.
//!
//! Invariant: an expression that does not parse is left out whole. Its names are still candidates.

use rustc_hash::FxHashSet;

use super::code::Code;
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Collector, Declaration, Grammar, Node, ScopeId, Tree};
use crate::semantics::facts::{ExprId, Reach, Space, UNKNOWN, special};
use crate::semantics::frameworks::markup::{Lines, Tag};
use crate::semantics::frameworks::reading::Host;

/// Elements and variables that are nested more deeply share a scope, which keeps the work linear.
const MAX_DEPTH: usize = 128;
/// Stands for the value that a pattern takes apart.
const BOUND_VALUE: &str = "$$value";

/// What a name means that the template does not bind.
#[derive(Clone, Copy)]
pub enum Names {
    /// What it means in the script.
    OfScript,
    /// A member of this value.
    Members(ExprId),
    /// What it means in the script if that binds it, and otherwise what it means in this scope.
    OfScriptOr(ScopeId),
}

/// An element or a block that is open, with the scope and the depth before it.
struct Open {
    name: String,
    outer: ScopeId,
    depth: usize,
}

pub struct Page<'h> {
    pub host: &'h mut dyn Host,
    grammar: &'static Grammar,
    lines: Lines,
    names: Names,
    /// The scope around the template.
    script: ScopeId,
    /// The scope in which [`Self::names`] are defined as they are met.
    outermost: ScopeId,
    defined: FxHashSet<String>,
    open: Vec<Open>,
    /// How many scopes the variables around this point have made.
    depth: usize,
}

impl<'h> Page<'h> {
    /// Has `read` go through a template. `script` is any node of the script that goes with it.
    pub fn read(host: &'h mut dyn Host, script: Node, lines: Lines, names: Names, read: impl FnOnce(&mut Self)) {
        let around = host.out().enter();
        let outermost = host.out().scope();
        host.out().enter();
        let (grammar, defined) = (script.grammar(), FxHashSet::default());
        let mut page =
            Self { host, grammar, lines, names, script: around, outermost, defined, open: Vec::new(), depth: 0 };
        read(&mut page);
        page.out().leave(around);
    }

    /// The same for the markup of a component's file. It is a symbol without a name, by which the linker knows it.
    pub fn read_component(host: &'h mut dyn Host, root: Node, text: &str, names: Names, read: impl FnOnce(&mut Self)) {
        Self::read(host, root, Lines::of(text, 1), names, |page| {
            let Ok(empty) = Tree::parse(page.grammar, "\n", 1) else { return };
            let open = page.out().open(Declaration::new(Kind::Function, empty.root()));
            page.out().add_member(open.id, special::TEMPLATE, Space::ANY, UNKNOWN, Reach::Inside);
            read(page);
            page.out().close(open);
        });
    }

    pub fn out(&mut self) -> &mut Collector {
        self.host.out()
    }

    pub fn refer(&mut self, kind: EdgeKind, expr: ExprId, offset: usize) -> ExprId {
        let line = self.lines.at(offset);
        self.out().refer_on_line(kind, expr, line)
    }

    fn in_scope<T>(&mut self, scope: ScopeId, work: impl FnOnce(&mut Collector) -> T) -> T {
        let out = self.out();
        let current = out.scope();
        out.leave(scope);
        let result = work(out);
        out.leave(current);
        result
    }

    pub fn script_binds(&mut self, name: &str) -> bool {
        self.in_scope(self.script, |out| out.bound_here(name).is_some())
    }

    /// What a name means in the script, whatever the template has for it.
    pub fn name_in_script(&mut self, name: &str) -> ExprId {
        self.in_scope(self.script, |out| out.lookup(name, Space::ANY))
    }

    /// Gives a name its meaning in all of the template, unless it has one.
    pub fn define(&mut self, name: &str, value: ExprId) {
        if self.defined.insert(name.to_owned()) {
            self.in_scope(self.outermost, |out| out.define(name, Space::TERM, value, Reach::Inside));
        }
    }

    fn define_names_in(&mut self, root: Node) {
        for node in
            root.descendants().filter(|node| matches!(node.kind(), "identifier" | "shorthand_property_identifier"))
        {
            let name = node.text();
            let names = self.names;
            let value = match names {
                _ if self.defined.contains(name) => continue,
                Names::Members(this) => self.out().member(this, name, Space::TERM),
                Names::OfScriptOr(scope) if !self.script_binds(name) => {
                    self.in_scope(scope, |out| out.lookup(name, Space::TERM))
                }
                Names::OfScript | Names::OfScriptOr(_) => continue,
            };
            self.define(name, value);
        }
    }

    /// Reads statements, and gives the value of the first if that is an expression. It is `None` if they do not parse.
    fn statements(&mut self, text: &str, offset: usize) -> Option<ExprId> {
        let tree = Tree::parse(self.grammar, text, self.lines.at(offset)).ok()?;
        if tree.has_errors {
            return None;
        }
        self.define_names_in(tree.root());
        let mut values = Vec::new();
        for statement in tree.root().children() {
            let is_expression = statement.kind() == "expression_statement";
            values.push(self.host.snippet(if is_expression { statement.first()? } else { statement }));
        }
        values.first().copied()
    }

    pub fn value(&mut self, code: Code) -> ExprId {
        if code.text.trim().is_empty() {
            return UNKNOWN;
        }
        self.statements(&format!("({}\n)", code.text), code.start).unwrap_or(UNKNOWN)
    }

    /// Reads what an event runs: a function, the name of one, or statements.
    pub fn handler(&mut self, code: Code) {
        let code = code.trimmed();
        let Some(value) = self.statements(&format!("({}\n)", code.text), code.start) else {
            self.statements(&format!("{{{}\n}}", code.text), code.start);
            return;
        };
        if code.text.chars().all(|letter| letter.is_alphanumeric() || "_$.?".contains(letter)) {
            self.refer(EdgeKind::Call, value, code.start);
        }
    }

    /// Binds the names in a pattern, up to the end of the element or block that is open.
    pub fn bind(&mut self, pattern: Code, value: ExprId) {
        if self.depth < MAX_DEPTH {
            self.depth += 1;
            self.out().enter();
        }
        self.out().bind(BOUND_VALUE, Space::TERM, value);
        // A default value is left out. The arrow in a type is none.
        let pattern = match pattern.split_at("=") {
            (name, Some(default)) if !default.text.starts_with('>') => name,
            _ => pattern,
        };
        self.statements(&format!("let {} = {BOUND_VALUE};", pattern.text), pattern.start);
    }

    /// Binds `item, index` for a loop over `items`.
    pub fn bind_loop(&mut self, patterns: Code, items: ExprId) {
        let options = ["_item", "at"].map(|method| self.out().implicit_call(items, method));
        let mut value = self.out().first(&options);
        for pattern in patterns.split(",") {
            self.bind(pattern, value);
            value = UNKNOWN;
        }
    }

    /// Records that an attribute gives a value to a member of `holder`.
    pub fn set_member(&mut self, kind: EdgeKind, holder: ExprId, name: &str, offset: usize) {
        if holder != UNKNOWN && !name.is_empty() {
            let member = self.out().member(holder, name, Space::TERM);
            self.refer(kind, member, offset);
        }
    }

    /// Has `read` go through a start tag, whose variables then hold up to its end tag.
    pub fn tag(&mut self, tag: &Tag, read: impl FnOnce(&mut Self)) {
        if !tag.is_end {
            self.open(tag.name);
            read(self);
        }
        if tag.is_end != tag.is_empty {
            self.close(tag.name);
        }
    }

    pub fn open(&mut self, name: &str) {
        if self.open.len() < MAX_DEPTH {
            let outer = self.out().scope();
            self.open.push(Open { name: name.to_owned(), outer, depth: self.depth });
        }
    }

    /// Closes the innermost element or block of this name, and any that were left open inside it.
    pub fn close(&mut self, name: &str) {
        if let Some(position) = self.open.iter().rposition(|open| open.name == name) {
            let Open { outer, depth, .. } = self.open[position];
            self.out().leave(outer);
            self.depth = depth;
            self.open.truncate(position);
        }
    }

    pub fn is_inside_element(&self) -> bool {
        !self.open.is_empty()
    }
}
