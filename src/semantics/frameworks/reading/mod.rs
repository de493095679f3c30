//! Lets frameworks add to a file's facts while the language's reader goes through it.
//!
//! A reader calls the functions here, each of which asks one hook of every framework that is switched on.
//!
//! Invariant: a hook sees one file and not its path, since the facts are cached by content.

mod hooks;
mod host;

use super::{Framework, Frameworks, is_among};
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::ExprId;
pub use hooks::{Annotated, Hooks, LiteralUse, ReadCall};
pub use host::{Host, value_again};

/// Which frameworks the imports that were read so far have switched on.
#[derive(Clone, Copy)]
pub struct Switchboard {
    all: &'static [&'static Framework],
    /// There is one bit for each of `all`.
    on: u64,
    imports_seen: Option<usize>,
}

impl Switchboard {
    pub fn new(frameworks: &'static Frameworks) -> Self {
        Self { all: frameworks.all, on: 0, imports_seen: None }
    }

    /// Takes in the imports that are new since the last time.
    pub fn update(&mut self, out: &Collector) -> Self {
        let imports = out.imports();
        if self.imports_seen != Some(imports.len()) {
            let new_imports = &imports[self.imports_seen.unwrap_or(0)..];
            for (position, framework) in self.all.iter().enumerate() {
                self.on |= u64::from(framework.is_switched_on_by(new_imports)) << position;
            }
            self.imports_seen = Some(imports.len());
        }
        *self
    }

    fn hooks(self) -> impl Iterator<Item = &'static Hooks> {
        let switched_on = self.all.iter().enumerate().filter(move |(position, _)| self.on >> position & 1 == 1);
        switched_on.map(|(_, framework)| &framework.hooks)
    }
}

pub fn class(host: &mut dyn Host, class: Node) {
    for hooks in host.switched_on().hooks() {
        (hooks.class)(host, class);
    }
}

pub fn function(host: &mut dyn Host, function: Node) {
    for hooks in host.switched_on().hooks() {
        (hooks.function)(host, function);
    }
}

pub fn file(host: &mut dyn Host, root: Node) {
    for hooks in host.switched_on().hooks() {
        (hooks.file)(host, root);
    }
}

pub fn directive(host: &mut dyn Host, statement: Node) -> bool {
    host.switched_on().hooks().any(|hooks| (hooks.directive)(host, statement))
}

pub fn field(host: &mut dyn Host, declaration: Node) -> Option<ExprId> {
    host.switched_on().hooks().find_map(|hooks| (hooks.field)(host, declaration))
}

pub fn annotated(host: &mut dyn Host, annotated: &Annotated) -> Option<ExprId> {
    host.switched_on().hooks().find_map(|hooks| (hooks.annotated)(host, annotated))
}

pub fn member(host: &mut dyn Host, access: Node, value: ExprId) -> Option<ExprId> {
    host.switched_on().hooks().find_map(|hooks| (hooks.member)(host, access, value))
}

pub fn variable(host: &mut dyn Host, assignment: Node) {
    for hooks in host.switched_on().hooks() {
        (hooks.variable)(host, assignment);
    }
}

pub fn call(host: &mut dyn Host, call: &ReadCall) -> Option<ExprId> {
    host.switched_on().hooks().find_map(|hooks| (hooks.call)(host, call))
}

pub fn type_argument(host: &mut dyn Host, call: Node) -> Option<ExprId> {
    host.switched_on().hooks().find_map(|hooks| (hooks.type_argument)(host, call))
}

pub fn literal(host: &mut dyn Host, object: Node, expected: ExprId) -> Option<LiteralUse> {
    host.switched_on().hooks().find_map(|hooks| (hooks.literal)(host, object, expected))
}

pub fn attribute(host: &mut dyn Host, attribute: Node, component: ExprId, value: ExprId) {
    for hooks in host.switched_on().hooks() {
        (hooks.attribute)(host, attribute, component, value);
    }
}

pub fn keeps_literals(host: &mut dyn Host, call: Node) -> bool {
    host.switched_on().hooks().any(|hooks| (hooks.keeps_literals)(call))
}

pub fn takes_tuple(host: &mut dyn Host, function: &str) -> bool {
    host.switched_on().hooks().any(|hooks| is_among(hooks.takes_tuple, function))
}
