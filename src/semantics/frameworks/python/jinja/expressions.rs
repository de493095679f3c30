//! Reads the expressions of a Django or Jinja template: names with their attributes, calls and filters.
//!
//! Operators are passed over. An expression such as `cart or draft` is taken to be its first operand.
//!
//! Invariant: each token is read once, and brackets are followed only so deep.

use rustc_hash::FxHashMap;

use super::tokens::Token;
use super::{TemplateName, filter_name};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Render};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::frameworks::is_among;

const MAX_DEPTH: usize = 32;
const OPERATORS: &str = "and or not in if else";
/// The built-in filters whose result is like what they are given.
const KEEPING_FILTERS: &str = "default d default_if_none dictsort dictsortreversed list reject rejectattr reverse select \
    selectattr slice sort unique";
/// The built-in filters that give one item.
const PICKING_FILTERS: &str = "first last max min random";

/// One expression of a list, with its name if it is written as `name=value`.
#[derive(Clone, Copy)]
pub struct Operand<'t> {
    pub label: &'t str,
    pub value: ExprId,
}

/// A macro, or a whole file of them, that has a name in this template.
#[derive(Clone)]
pub struct Macro<'t> {
    pub file: TemplateName,
    /// It is empty for a whole file.
    pub name: &'t str,
}

pub type Macros<'t> = FxHashMap<&'t str, Macro<'t>>;

/// The name under which a macro's file is given one of its arguments, by label or by position.
pub fn argument_name(macro_name: &str, argument: &str) -> String {
    format!("<{macro_name}({argument})>")
}

/// What a loop over `items` yields.
pub fn item_of(out: &mut Collector, items: ExprId) -> ExprId {
    let iterator = out.implicit_call(items, "__iter__");
    out.implicit_call(iterator, "__next__")
}

pub fn read<'t>(out: &mut Collector, macros: &Macros<'t>, tokens: &[Token<'t>]) -> Vec<Operand<'t>> {
    let mut reader = Reader { out, macros, tokens, depth: 0 };
    let mut operands = Vec::new();
    while !reader.tokens.is_empty() {
        operands.extend(reader.operands());
    }
    operands
}

struct Reader<'a, 't> {
    out: &'a mut Collector,
    macros: &'a Macros<'t>,
    /// Those that are still to be read.
    tokens: &'a [Token<'t>],
    depth: usize,
}

impl<'t> Reader<'_, 't> {
    fn next(&mut self) -> Option<Token<'t>> {
        self.tokens.split_off_first().copied()
    }

    fn is_next(&self, text: &str) -> bool {
        self.tokens.first().is_some_and(|next| next.text == text)
    }

    fn skip(&mut self, text: &str) -> bool {
        self.is_next(text) && self.next().is_some()
    }

    /// Reads up to the next closing bracket, and past it.
    fn operands(&mut self) -> Vec<Operand<'t>> {
        let mut operands = Vec::new();
        if self.depth == MAX_DEPTH {
            return operands;
        }
        self.depth += 1;
        let mut label = "";
        let mut is_after_operator = false;
        while let Some(token) = self.next() {
            match token.text {
                ")" | "]" | "}" => break,
                "," => is_after_operator = false,
                "is" => {
                    self.skip("not");
                    self.next();
                }
                _ if token.is_name() && self.skip("=") => label = token.text,
                _ if is_among(OPERATORS, token.text) || !starts_operand(token) => {
                    is_after_operator = label.is_empty() && !operands.is_empty();
                }
                _ => {
                    let value = self.filtered(token);
                    if !is_after_operator {
                        operands.push(Operand { label, value });
                    }
                    (label, is_after_operator) = ("", false);
                }
            }
        }
        self.depth -= 1;
        operands
    }

    fn filtered(&mut self, first: Token<'t>) -> ExprId {
        let mut value = self.chain(first);
        while self.skip("|")
            && let Some(name) = self.next()
        {
            let filter = self.out.lookup(&filter_name(name.text), Space::ANY);
            self.out.refer_on_line(EdgeKind::Call, filter, name.line);
            if self.skip("(") {
                self.operands();
            } else if self.skip(":")
                && let Some(argument) = self.next()
            {
                self.chain(argument);
            }
            if is_among(PICKING_FILTERS, name.text) {
                value = item_of(self.out, value);
            } else if !is_among(KEEPING_FILTERS, name.text) {
                value = self.out.call(filter, vec![value]);
            }
        }
        value
    }

    /// Reads a name or a literal, with the attributes, calls and items that follow it.
    fn chain(&mut self, first: Token<'t>) -> ExprId {
        let mut value = self.start(first);
        loop {
            if self.skip("[") {
                self.operands();
                value = self.out.implicit_call(value, "__getitem__");
            } else if self.skip(".")
                && let Some(name) = self.next()
            {
                value = self.attribute(value, name);
            } else {
                return value;
            }
        }
    }

    fn start(&mut self, first: Token<'t>) -> ExprId {
        if matches!(first.text, "(" | "[" | "{") {
            let inner = self.operands().first().map_or(UNKNOWN, |operand| operand.value);
            return match first.text {
                "(" => inner,
                "[" => self.out.library("list", vec![inner]),
                _ => UNKNOWN,
            };
        }
        if !first.is_name() {
            return UNKNOWN;
        }
        if let Some(called) = self.macros.get(first.text) {
            return self.macro_call(called, first.line);
        }
        let value = self.out.lookup(first.text, Space::ANY);
        if self.is_next("(") { self.call(value, first.line) } else { value }
    }

    fn attribute(&mut self, base: ExprId, name: Token<'t>) -> ExprId {
        let member = self.out.member(base, name.text, Space::ANY);
        if !name.is_name() {
            let any_item = self.out.implicit_call(base, "__getitem__");
            return self.out.first(&[any_item, member]);
        }
        if self.is_next("(") {
            return self.call(member, name.line);
        }
        let invoked = self.out.add(Expr::Invoked(member));
        self.out.refer_on_line(EdgeKind::Reference, invoked, name.line)
    }

    fn call(&mut self, callee: ExprId, line: u32) -> ExprId {
        self.next();
        let operands = self.operands();
        let arguments = operands.iter().map(|operand| self.out.labelled(operand.label, operand.value)).collect();
        self.out.refer_on_line(EdgeKind::Call, callee, line);
        self.out.call(callee, arguments)
    }

    /// A macro is no symbol. Its file is rendered, and is given the arguments.
    fn macro_call(&mut self, called: &Macro<'t>, line: u32) -> ExprId {
        let mut name = called.name;
        if name.is_empty() && self.skip(".") {
            name = self.next().map_or("", |member| member.text);
        }
        if !self.skip("(") {
            return UNKNOWN;
        }
        let mut variables = Vec::new();
        for (position, Operand { label, value }) in self.operands().into_iter().enumerate() {
            let argument = if label.is_empty() { &position.to_string() } else { label };
            variables.push((argument_name(name, argument), value));
        }
        self.out.render(Render { variables, is_optional: true, ..called.file.render() }, line);
        UNKNOWN
    }
}

fn starts_operand(token: Token) -> bool {
    token.text.starts_with(|first: char| first.is_alphanumeric() || "_\"'([{".contains(first))
}
