//! Records that code renders a template. The header of `link/templates.rs` explains the whole mechanism.
//!
//! Invariant: a render is kept as a member of the file's top level, and so is a part of the file's interface.

use super::collector::Collector;
use crate::base::kinds::EdgeKind;
use crate::semantics::facts::{Expr, ExprId, Reach, Reference, Space, SymbolIndex, TOP_LEVEL, UNKNOWN, special};

/// What a template is rendered with. Start from [`Render::of`], and set the fields that differ.
pub struct Render<'a> {
    /// The pattern that finds the template's file, such as `templates/shop/cart.html` or `./_row.*|views/_row.*`.
    pub template: &'a str,
    /// Each name that the template is given, with its value.
    pub variables: Vec<(String, ExprId)>,
    /// The instances whose members the template can use by their bare names.
    pub scopes: Vec<ExprId>,
    /// Whether it also sees all that this file was given, as an included or extended template does.
    pub passes_on: bool,
    /// Whether the program still works if there is no such template.
    pub is_optional: bool,
    /// The symbol that renders, if it is not the open one.
    pub from: Option<SymbolIndex>,
}

impl<'a> Render<'a> {
    pub fn of(template: &'a str) -> Self {
        Self { template, variables: Vec::new(), scopes: Vec::new(), passes_on: false, is_optional: false, from: None }
    }
}

impl Collector {
    /// Records a render on a line, which becomes a call of the template's top level.
    pub fn render(&mut self, render: Render, line: u32) {
        let from = render.from.unwrap_or(self.current);
        let template = self.give(render);
        self.references.push(Reference { from, kind: EdgeKind::Call, expr: template, line });
    }

    /// Gives a template its variables and scopes without rendering it, as a helper module or a filter does. The
    /// pattern [`special::WILDCARD`] stands for every template of the language.
    pub fn give(&mut self, render: Render) -> ExprId {
        let pattern = self.name(render.template);
        let template = self.add(Expr::Template { pattern, is_optional: render.is_optional });
        let mut given = render.scopes;
        for (name, value) in render.variables {
            given.push(self.labelled(&name, value));
        }
        if render.passes_on {
            given.push(self.add(Expr::Spread));
        }
        if !given.is_empty() {
            let call = self.call(template, given);
            self.add_member(TOP_LEVEL, special::RENDER, Space::ANY, call, Reach::Inside);
        }
        template
    }

    /// Says that this file is a template. It comes before anything is read.
    pub fn mark_as_template(&mut self) {
        self.is_template = true;
        self.add_member(TOP_LEVEL, special::TEMPLATE, Space::ANY, UNKNOWN, Reach::Inside);
    }

    /// Whether the file is a template. A reader then looks up what it would otherwise take for unset, such as `@cart`.
    pub fn is_template(&self) -> bool {
        self.is_template
    }
}
