//! `#define`. The grammar leaves a macro's body as text, so its names are found by scanning.

use super::{Reader, declaration};
use crate::extract::{Declaration, Node, children};
use crate::facts::{Reach, Space, UNKNOWN};
use crate::model::{EdgeKind, Kind, ParamKind};

/// A file with more object-like macros is a generated table, such as a chip's registers.
const MAX_CONSTANTS: usize = 1000;

pub fn has_few_constants(root: Node) -> bool {
    root.descendants().filter(|node| node.kind() == "preproc_def").nth(MAX_CONSTANTS).is_none()
}

/// The names in a macro's body, each with whether a bracket follows it.
fn names_in(body: &str) -> impl Iterator<Item = (&str, bool)> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let code = body.split("//").next().unwrap_or(body).split('"').step_by(2);
    code.flat_map(move |mut rest| {
        std::iter::from_fn(move || {
            loop {
                let (before, from_word) = rest.split_at(rest.find(is_word)?);
                let (word, after) = from_word.split_at(from_word.find(|c| !is_word(c)).unwrap_or(from_word.len()));
                rest = after;
                let is_part = ["->", ".", "#"].iter().any(|mark| before.trim_end().ends_with(mark));
                if !is_part && !word.starts_with(|c: char| c.is_ascii_digit()) {
                    return Some((word, after.trim_start().starts_with('(')));
                }
            }
        })
    })
}

impl Reader<'_> {
    pub fn macro_definition(&mut self, node: Node) {
        let Some(name) = node.field("name") else { return };
        let (params, value) = (node.field("parameters"), node.field("value"));
        let is_guard = value.is_none() && node.parent().is_some_and(|parent| parent.text_of("name") == name.text());
        if params.is_none() && (is_guard || !self.constants_are_symbols) {
            return;
        }
        // A macro outlives the function that it is defined in.
        let around = self.out.scope();
        self.out.leave(0);
        self.out.define_symbol(name.text(), Space::TERM, self.out.next_symbol(), Reach::Both);
        let kind = if params.is_some() { Kind::Macro } else { Kind::Constant };
        let open = self.out.open(Declaration { body: value, ..declaration(kind, node, name) });
        for param in children(params) {
            self.out.param(param.text(), ParamKind::Positional, None, None, UNKNOWN);
            self.out.bind(param.text(), Space::TERM, UNKNOWN);
        }
        if params.is_some_and(|params| params.text().contains("...")) {
            self.out.param("", ParamKind::Variadic, None, None, UNKNOWN);
        }
        for (word, is_called) in names_in(value.map_or("", Node::text)).filter(|(word, _)| *word != name.text()) {
            let used = self.out.lookup(word, Space::TERM.and(Space::TYPE));
            self.out.refer(if is_called { EdgeKind::Call } else { EdgeKind::Reference }, used, node);
        }
        self.out.close(open);
        self.out.leave(around);
    }
}
