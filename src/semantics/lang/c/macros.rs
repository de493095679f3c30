//! Directives, for C and C++. The grammars leave a macro's body as text, so it is scanned for names.

use super::declaration;
use crate::base::kinds::{EdgeKind, Kind, ParamKind, Reason};
use crate::semantics::extract::{Collector, Declaration, Node, children};
use crate::semantics::facts::{ExprId, Reach, Space, UNKNOWN};

/// A file with more object-like macros is a generated table, such as a chip's registers.
const MAX_CONSTANTS: usize = 1000;

pub fn check_number_of_constants(out: &mut Collector, root: Node) {
    if root.descendants().filter(|node| node.kind() == "preproc_def").nth(MAX_CONSTANTS).is_some() {
        out.shortfall = Some(Reason::TooManyMacros);
    }
}

pub fn include(out: &mut Collector, node: Node) {
    out.import_statement(node);
    let header = out.import(node.text_of("path"));
    out.refer(EdgeKind::Import, header, node);
}

pub fn define(out: &mut Collector, node: Node) {
    let Some(name) = node.field("name") else { return };
    let (params, value) = (node.field("parameters"), node.field("value"));
    let is_guard = value.is_none() && node.parent().is_some_and(|parent| parent.text_of("name") == name.text());
    if params.is_none() && (is_guard || out.shortfall == Some(Reason::TooManyMacros)) {
        return;
    }
    // A macro outlives the function or namespace that it is defined in.
    let around = out.scope();
    out.leave(0);
    out.define_symbol(name.text(), Space::TERM, out.next_symbol(), Reach::Both);
    let kind = if params.is_some() { Kind::Macro } else { Kind::Constant };
    let open = out.open(Declaration { body: value, ..declaration(kind, node, name) });
    for param in children(params) {
        let value = out.type_variable(param.text(), UNKNOWN);
        out.param(param.text(), ParamKind::Positional, None, None, value);
        out.bind(param.text(), Space::TERM, value);
    }
    if params.is_some_and(|params| params.text().contains("...")) {
        out.param("", ParamKind::Variadic, None, None, UNKNOWN);
    }
    let calls = read_body(out, node, &value.map_or(Vec::new(), Node::lexemes));
    let calls = if params.is_some() { out.tuple(calls) } else { UNKNOWN };
    out.yields(calls, None);
    out.close(open);
    out.leave(around);
}

/// Refers to the names in a body. Gives its calls of parameters, and those that pass one on.
fn read_body(out: &mut Collector, node: Node, lexemes: &[&str]) -> Vec<ExprId> {
    let is_name = |word: &str| word.starts_with(|c: char| c.is_alphabetic() || c == '_');
    // For each open bracket, the name before it and the parameters that are arguments on their own.
    let (mut open, mut calls) = (Vec::<(&str, Vec<ExprId>)>::new(), Vec::new());
    for (at, &word) in lexemes.iter().enumerate() {
        let [before, after] = [at.wrapping_sub(1), at + 1].map(|at| lexemes.get(at).copied().unwrap_or(""));
        match word {
            "(" => open.push((before, vec![UNKNOWN])),
            "," => open.last_mut().into_iter().for_each(|(_, arguments)| arguments.push(UNKNOWN)),
            ")" => {
                let Some((callee, arguments)) = open.pop().filter(|(callee, _)| is_name(callee)) else { continue };
                if out.bound_here(callee).is_some() || arguments.iter().any(|&argument| argument != UNKNOWN) {
                    let callee = out.lookup(callee, Space::CALL);
                    calls.push(out.call(callee, arguments));
                }
            }
            _ if !is_name(word)
                || matches!(before, "." | "->" | "#" | "::")
                || after == "#"
                || word == node.text_of("name") => {}
            _ => match (out.bound_here(word), open.last_mut().and_then(|(_, arguments)| arguments.last_mut())) {
                (Some(param), Some(argument)) if matches!((before, after), ("(" | ",", ")" | ",")) => *argument = param,
                (Some(_), _) => {}
                (None, _) => {
                    let used = out.lookup(word, Space::TERM.and(Space::TYPE));
                    out.refer(if after == "(" { EdgeKind::Call } else { EdgeKind::Reference }, used, node);
                }
            },
        }
    }
    calls
}
