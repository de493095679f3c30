//! Gives the terms of calls, and of the macros that take plain values.
//!
//! Invariant: a call has one operand for each argument in its brackets, in the order of the reader's own call.

use super::syntax::{any_field, member_name, operands};
use super::{Construct, Pass, operand};
use crate::semantics::extract::{Node, Tree};
use crate::semantics::facts::{BinaryOperator, ExprId, NO_TERM, Operand, Term, TermId, UNKNOWN, Usage, is_listed};

/// Each level of nested macros parses its arguments once more.
const MAX_MACRO_DEPTH: usize = 3;
/// The macros whose arguments are plain values.
const VALUE_MACROS: &str = "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne dbg eprint \
    eprintln format panic print println vec write writeln";

impl Pass<'_> {
    pub fn call(&mut self, node: Node) -> TermId {
        let list = self.argument_list(node);
        let Some(function) = any_field(node, &["function", "name", "constructor", "type"]).or(node.first()) else {
            return NO_TERM;
        };
        // The argument of C#'s `nameof` is only spelled, and never evaluated.
        if function.text() == "nameof" {
            return NO_TERM;
        }
        // TypeScript's grammar takes `await load<Cart>()` for `(await load)<Cart>()`.
        if self.construct(function) == Some(Construct::Await) {
            self.visit_others(node, &[Some(function)]);
            return NO_TERM;
        }
        let owner = node.field("object");
        let callee = match owner {
            Some(owner) => self.member(node, owner, function),
            None => self.visit(function),
        };
        let is_member = self.construct(function) == Some(Construct::Member);
        let name = if is_member { member_name(function).unwrap_or(function) } else { function };
        let has_name = is_member || name.is_leaf() || name.field_name() == "type" || name.kind().ends_with("name");
        let meaning = if has_name { self.out.call_at(name).unwrap_or(UNKNOWN) } else { UNKNOWN };
        let args = list.map(|list| self.arguments(list, meaning)).unwrap_or_default();
        for child in node.children().filter(|&child| ![Some(function), owner, list].contains(&Some(child))) {
            // The arguments may lie inside a suffix, beside a trailing lambda.
            if list.and_then(Node::parent) == Some(child) {
                self.visit_others(child, &[list]);
            } else {
                self.visit(child);
            }
        }

        let is_path = is_member && function.children().all(Node::is_leaf) && function.has_token("::");
        let spelled = if is_path {
            function.text()
        } else if name.is_leaf() {
            name.text()
        } else {
            ""
        };
        let call = self.evaluated(Term::Call { callee, name: spelled.to_owned(), meaning, args }, node);
        if self.function.cannot_wait {
            self.demand(call, Usage::CalledWithoutWaiting, node);
        }
        call
    }

    fn argument_list<'t>(&self, call: Node<'t>) -> Option<Node<'t>> {
        let holder = call.child("call_suffix").unwrap_or(call);
        holder.children().find(|&child| self.construct(child) == Some(Construct::Arguments))
    }

    fn arguments(&mut self, list: Node, call: ExprId) -> Vec<Operand> {
        let mut args = Vec::new();
        for argument in list.children() {
            let is_wrapped = self.construct(argument) == Some(Construct::Argument);
            let value = if is_wrapped { operands(argument).pop().unwrap_or(argument) } else { argument };
            if self.construct(value) == Some(Construct::Function) {
                let expected = self.add(Term::Expected { call, position: args.len() });
                self.expect_function(value, expected);
            }
            let term = self.visit(value);
            args.push(operand(term, value));
        }
        args
    }

    pub fn macro_call(&mut self, node: Node) -> TermId {
        let name = node.text_of("macro");
        let Some(tokens) = node.children().last() else { return NO_TERM };
        if !is_listed(VALUE_MACROS, name) || self.macro_depth >= MAX_MACRO_DEPTH {
            return NO_TERM;
        }
        let inside = tokens.source_between(tokens.start() + 1, tokens.end().saturating_sub(1));
        let code = format!("[{inside}];\n");
        let Ok(tree) = Tree::parse(node.grammar(), &code, tokens.line()) else { return NO_TERM };
        let Some(list) = tree.root().first().and_then(Node::first) else { return NO_TERM };
        if tree.has_errors {
            return NO_TERM;
        }
        self.out.begin_copy(&code, tokens.text());
        self.macro_depth += 1;
        let args = self.arguments(list, UNKNOWN);
        self.macro_depth -= 1;
        self.out.end_copy();

        match &args[..] {
            [condition, ..] if name.ends_with("assert") => self.demand(condition.term, Usage::Condition, node),
            [left, right, ..] if name.contains("assert_") => {
                self.evaluated(Term::Binary(BinaryOperator::Equality, left.term, right.term), node);
            }
            _ => {}
        }
        self.evaluated(Term::Call { callee: NO_TERM, name: format!("{name}!"), meaning: UNKNOWN, args }, node)
    }
}
