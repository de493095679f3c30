//! Records that code renders a template. The header of `link/templates.rs` explains the whole mechanism.
//!
//! Invariant: a render is kept as a member of the file's top level, and so is a part of the file's interface.

use std::mem;

use super::collector::Collector;
use super::tree::Position;
use crate::base::kinds::EdgeKind;
use crate::semantics::facts::{Expr, ExprId, Reach, Space, SymbolIndex, TOP_LEVEL, UNKNOWN, special};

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

/// A render without variables, which is found without the language's reader.
pub struct View {
    pub at: Position,
    pub pattern: String,
    pub is_optional: bool,
}

/// What a collector had before it read some code again.
pub struct Rereading {
    was_rereading: bool,
    references: usize,
    demands: usize,
}

impl Collector {
    /// Records a render on a line, which becomes a call of the template's top level.
    pub fn render(&mut self, render: Render, line: u32) {
        let from = render.from.unwrap_or(self.current);
        let template = self.give(render);
        self.refer_from(from, EdgeKind::Call, template, line);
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

    /// Gives variables to every template of the language.
    pub fn give_to_all(&mut self, variables: Vec<(String, ExprId)>) {
        self.give(Render { variables, ..Render::of(special::WILDCARD) });
    }

    /// Records a render for each view, from the innermost symbol around it. The whole file must have been read.
    pub fn render_views(&mut self, mut views: Vec<View>) {
        views.sort_by_key(|view| view.at);
        let mut upcoming = TOP_LEVEL.index() + 1;
        let mut open: Vec<usize> = Vec::new();
        for View { at, pattern, is_optional } in views {
            while self.definitions.get(upcoming).is_some_and(|next| next.start <= at) {
                open.push(upcoming);
                upcoming += 1;
            }
            while open.last().is_some_and(|&innermost| self.definitions[innermost].end <= at) {
                open.pop();
            }
            let from = open.last().map_or(TOP_LEVEL, |&innermost| SymbolIndex(innermost as u32));
            self.render(Render { is_optional, from: Some(from), ..Render::of(&pattern) }, at.0);
        }
    }

    /// Says that a member which this template does not find shows as nothing, and is no error.
    pub fn mark_as_lenient(&mut self) {
        self.add_member(TOP_LEVEL, special::LENIENT, Space::ANY, UNKNOWN, Reach::Inside);
    }

    /// Starts to read code for its value alone. Pass the result to [`Self::end_rereading`].
    pub fn begin_rereading(&mut self) -> Rereading {
        let was_rereading = mem::replace(&mut self.is_rereading, true);
        Rereading { was_rereading, references: self.references.len(), demands: self.demands.len() }
    }

    /// Forgets the uses that were recorded meanwhile. The first reading has them, with the variables as they were then.
    pub fn end_rereading(&mut self, before: Rereading) {
        self.is_rereading = before.was_rereading;
        self.references.truncate(before.references);
        self.demands.truncate(before.demands);
    }

    pub fn is_rereading(&self) -> bool {
        self.is_rereading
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
