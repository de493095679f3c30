//! Gives the terms of literals, names, members, calls and operators.
//!
//! Invariant: each child of a node is visited once. A node of no known construct has an unknown term.

use super::syntax::{any_field, member_name, operands, operator, unwrapped};
use super::{Construct, Pass, operand};
use crate::semantics::extract::{Meant, Node, Tree};
use crate::semantics::facts::{
    BinaryOperator, ExprId, NO_TERM, Operand, Sort, Term, TermId, UNKNOWN, UnaryOperator, Usage, is_listed,
};

/// A longer literal is compared with no other.
const MAX_LITERAL_BYTES: usize = 100;
/// Each level of nested macros parses its arguments once more.
const MAX_MACRO_DEPTH: usize = 3;
/// The macros whose arguments are plain values.
const VALUE_MACROS: &str = "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne dbg eprint \
    eprintln format panic print println vec write writeln";

impl Pass<'_> {
    pub fn visit_construct(&mut self, node: Node) -> TermId {
        // What the parser made of code that it did not understand proves nothing.
        if node.children().any(|child| child.kind() == "ERROR") && node.parent().is_some() {
            return NO_TERM;
        }
        let Some(construct) = self.construct(node) else { return self.visit_children(node) };
        match construct {
            Construct::Name => self.name(node),
            Construct::Member => match (operands(node).first(), member_name(node)) {
                (Some(&owner), Some(name)) if owner != name => self.member(node, owner, name),
                _ => NO_TERM,
            },
            Construct::Call => self.call(node),
            Construct::Macro => self.macro_call(node),
            Construct::Literal(sort) => self.literal(node, sort),
            Construct::Number => self.number(node.text()),
            Construct::Null => self.add(Term::Null),
            Construct::Last => self.last(node, NO_TERM),
            Construct::Branches => self.branches(node, NO_TERM),
            Construct::Comprehension => {
                self.visit_others(node, &[node.first()]);
                self.visit_optional(node.first());
                NO_TERM
            }
            Construct::Binary => self.binary(node),
            Construct::Unary => self.prefix_or_postfix(node),
            Construct::Await => self.checked_unary(UnaryOperator::Await, node),
            Construct::Try => self.checked_unary(UnaryOperator::Try, node),
            Construct::Typed => {
                self.visit_children(node);
                let written = any_field(node, &["type", "name"]).or(node.children().nth(1));
                written.map_or(NO_TERM, |written| self.written(written))
            }
            Construct::Index => self.index(node),
            Construct::Tuple => self.tuple(node),
            Construct::List => {
                let items: Vec<TermId> = node.children().map(|item| self.visit(item)).collect();
                self.add(Term::List(items.first().copied().unwrap_or(NO_TERM)))
            }
            Construct::Function => self.function(node),
            Construct::Variable | Construct::Parameter => self.variable(node),
            Construct::Assignment => self.assignment(node),
            Construct::Return => self.return_statement(node),
            Construct::Test => {
                let condition = node.field("condition");
                for child in node.children() {
                    if Some(child) == condition {
                        self.condition(child);
                    } else {
                        self.visit(child);
                    }
                }
                NO_TERM
            }
            Construct::Loop => self.loop_over_items(node),
            Construct::Entry => self.entry(node),
            Construct::Arguments | Construct::Argument | Construct::Pattern | Construct::MemberPattern => {
                self.visit_children(node)
            }
        }
    }

    fn literal(&mut self, node: Node, sort: Sort) -> TermId {
        self.visit_children(node);
        let text = node.text();
        // A prefix or suffix can make a string of bytes.
        let prefix = text.bytes().take_while(u8::is_ascii_alphabetic).any(|letter| b"bBct".contains(&letter));
        if sort != Sort::Bool && (prefix || text.ends_with("u8")) {
            return NO_TERM;
        }
        let is_plain = sort == Sort::Text && text.len() < MAX_LITERAL_BYTES && text.starts_with(['"', '\'']);
        let is_comparable = is_plain && !text.contains(['\\', '$']) && node.kind() != "concatenated_string";
        let text = if is_comparable { format!("\"{}\"", text.trim_matches(['"', '\''])) } else { String::new() };
        self.add(Term::Literal(sort, text))
    }

    fn number(&mut self, text: &str) -> TermId {
        if !text.bytes().all(|byte| byte.is_ascii_digit() || b"._".contains(&byte)) {
            return self.add(Term::Number);
        }
        let sort = if text.contains('.') { Sort::Fraction } else { Sort::Integer };
        self.add(Term::Literal(sort, text.to_owned()))
    }

    pub fn name(&mut self, node: Node) -> TermId {
        let term = match self.out.name_at(node) {
            _ if node.text() == "_" => NO_TERM,
            Some(Meant::Local { spot, is_reassigned }) => self.local(node, spot, is_reassigned),
            Some(Meant::Other(meaning)) => self.add(Term::Name(meaning)),
            // This is the name of a field in an initializer.
            None => self.out.member_at(node).map_or(NO_TERM, |meaning| self.add(Term::Name(meaning))),
        };
        self.narrowed_if_tested(term, node)
    }

    /// Takes a value to be narrowed if the function has mentioned its name before.
    fn narrowed_if_tested(&mut self, term: TermId, name: Node) -> TermId {
        if !self.syntax.narrows || term == NO_TERM {
            return term;
        }
        let was_mentioned = self.tested.get(name.text()).is_some_and(|&offset| offset >= self.function.outermost_start);
        self.note_mention(name);
        if was_mentioned { self.unary(UnaryOperator::Narrowed, term) } else { term }
    }

    pub fn note_mention(&mut self, name: Node) {
        // What the top level has tested stays tested in the functions after it.
        let offset = if self.function.outermost_start == 0 { usize::MAX } else { name.start() };
        let last = self.tested.entry(name.text().to_owned()).or_default();
        *last = offset.max(*last);
    }

    fn member(&mut self, node: Node, owner_node: Node, name: Node) -> TermId {
        let mut owner = self.visit(owner_node);
        let mark = node.source_between(owner_node.end(), name.start());
        if mark.contains("::") {
            owner = NO_TERM;
        } else if mark.contains('?') {
            owner = self.unary(UnaryOperator::Narrowed, owner);
        }
        let meaning = self.out.member_at(name).unwrap_or(UNKNOWN);
        let member = self.add(Term::Member { owner, name: name.text().to_owned(), meaning });
        if owner != NO_TERM {
            self.demand(member, Usage::Evaluated, name);
        }
        self.narrowed_if_tested(member, name)
    }

    fn call(&mut self, node: Node) -> TermId {
        let list = self.argument_list(node);
        let Some(function) = any_field(node, &["function", "name", "constructor", "type"]).or(node.first()) else {
            return NO_TERM;
        };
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

        let spelled = if name.is_leaf() { name.text().to_owned() } else { String::new() };
        let call = self.evaluated(Term::Call { callee, name: spelled, meaning, args }, node);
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

    fn macro_call(&mut self, node: Node) -> TermId {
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
        self.add(Term::Call { callee: NO_TERM, name: format!("{name}!"), meaning: UNKNOWN, args })
    }

    fn binary(&mut self, node: Node) -> TermId {
        let [left_node, right_node] = operands(node)[..] else { return self.visit_children(node) };
        let (left, right) = (self.visit(left_node), self.visit(right_node));
        let mark = operator(left_node, right_node);
        if matches!(mark, "&&" | "||") && self.syntax.rules.conditions_are_bool {
            self.demand(left, Usage::Condition, left_node);
            self.demand(right, Usage::Condition, right_node);
        }
        binary_operator(mark).map_or(NO_TERM, |operator| self.evaluated(Term::Binary(operator, left, right), node))
    }

    fn prefix_or_postfix(&mut self, node: Node) -> TermId {
        let Some(inner) = node.children().filter(|child| child.kind() != "bang").last() else { return NO_TERM };
        let before = node.source_between(node.start(), inner.start()).trim();
        let after = node.source_between(inner.end(), node.end()).trim();
        let value = self.visit(inner);
        match (before, after) {
            ("!" | "not", _) => {
                // Where there are references, `!` also flips the bits of a number.
                if self.syntax.rules.has_references {
                    return NO_TERM;
                }
                self.demand(value, Usage::Condition, inner);
                self.add(Term::Literal(Sort::Bool, String::new()))
            }
            ("-" | "++" | "--", _) | (_, "++" | "--") => {
                self.evaluated(Term::Unary(UnaryOperator::Negate, value), node)
            }
            ("&" | "&mut", _) if self.syntax.rules.is_exact => {
                let is_mutable = before == "&mut" || !self.syntax.rules.has_references;
                self.add(Term::Unary(UnaryOperator::Address { is_mutable }, value))
            }
            ("*", _) if self.syntax.rules.is_exact => self.evaluated(Term::Unary(UnaryOperator::Deref, value), node),
            (_, "!" | "!!") => self.unary(UnaryOperator::Narrowed, value),
            _ => NO_TERM,
        }
    }

    fn checked_unary(&mut self, operator: UnaryOperator, node: Node) -> TermId {
        let value = self.visit_optional(node.first());
        self.evaluated(Term::Unary(operator, value), node)
    }

    fn index(&mut self, node: Node) -> TermId {
        let [container, index] = operands(node)[..] else { return self.visit_children(node) };
        let (container, index) = (self.visit(container), self.visit(index));
        let item = self.evaluated(Term::Binary(BinaryOperator::Index, container, index), node);
        if self.syntax.narrows { self.unary(UnaryOperator::Narrowed, item) } else { item }
    }

    fn tuple(&mut self, node: Node) -> TermId {
        let mut items = Vec::new();
        for item in node.children() {
            let is_wrapped = self.construct(item) == Some(Construct::Argument);
            items.push(self.visit_optional(if is_wrapped { item.children().last() } else { Some(item) }));
        }
        if node.children().any(|item| item.kind().contains("splat") || item.kind() == "attribute_item") {
            return NO_TERM;
        }
        match items[..] {
            [only] if !node.has_token(",") => only,
            _ => self.add(Term::Tuple(items)),
        }
    }

    /// Reads `key: value` in a literal, a JSX attribute, or a name that is both key and value.
    fn entry(&mut self, node: Node) -> TermId {
        let key = unwrapped(node.first().unwrap_or(node));
        let field = if key.is_leaf() { self.out.member_at(key) } else { None };
        let mut place = field.map_or(NO_TERM, |field| self.add(Term::Name(field)));
        if self.syntax.rules.is_structural {
            // The literal may be meant for a type such as `Partial<Cart>`, which the linker takes for `Cart`.
            place = self.unary(UnaryOperator::OrNull, place);
        }
        match node.children().skip(1).last() {
            Some(value) => {
                self.visit(key);
                self.visit_given(value, place);
            }
            None if self.out.name_at(key).is_some() => {
                let value = self.name(key);
                self.demand(value, Usage::GivenTo(place), key);
            }
            None => {
                self.visit_children(node);
            }
        }
        NO_TERM
    }
}

pub fn binary_operator(mark: &str) -> Option<BinaryOperator> {
    Some(match mark {
        "+" => BinaryOperator::Add,
        "-" => BinaryOperator::Subtract,
        "*" => BinaryOperator::Multiply,
        "/" => BinaryOperator::Divide,
        "%" => BinaryOperator::Remainder,
        "<" | ">" | "<=" | ">=" => BinaryOperator::Order,
        "==" | "!=" | "===" | "!==" => BinaryOperator::Equality,
        _ => return None,
    })
}
