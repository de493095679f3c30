//! Gives the terms of literals, names, members and operators.
//!
//! Invariant: each child of a node is visited once. A node of no known construct has an unknown term.

use super::syntax::{any_field, member_name, operands, operator, unwrapped};
use super::{Construct, Pass};
use crate::semantics::extract::{Meant, Node, children};
use crate::semantics::facts::{BinaryOperator, NO_TERM, Sort, Term, TermId, UNKNOWN, UnaryOperator, Usage, is_listed};

/// A longer literal is compared with no other.
const MAX_LITERAL_BYTES: usize = 100;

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
            Construct::Spread => {
                let value = self.visit_optional(node.first());
                // Anything can be spread into an object.
                let around = node.parent().and_then(|around| self.construct(around));
                if matches!(around, Some(Construct::List | Construct::Arguments)) {
                    self.evaluated(Term::Unary(UnaryOperator::Each, value), node);
                }
                NO_TERM
            }
            Construct::Switch => self.switch(node),
            Construct::PatternTest => {
                let subject = node.field("value");
                let value = self.visit_optional(subject);
                self.demand_match(value, subject, node.field("pattern"));
                self.visit_others(node, &[subject]);
                NO_TERM
            }
            Construct::Misread => NO_TERM,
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

    pub fn member(&mut self, node: Node, owner_node: Node, name: Node) -> TermId {
        let mut owner = self.visit(owner_node);
        let mark = node.source_between(owner_node.end(), name.start());
        let meaning = self.out.member_at(name).unwrap_or(UNKNOWN);
        // What stands before `::` is a module or a type, and no value.
        if mark.contains("::") {
            return self.add(Term::Name(meaning));
        }
        if mark.contains('?') {
            owner = self.unary(UnaryOperator::Narrowed, owner);
        }
        let member = self.add(Term::Member { owner, name: name.text().to_owned(), meaning });
        if owner != NO_TERM {
            self.demand(member, Usage::Evaluated, name);
        }
        self.narrowed_if_tested(member, name)
    }

    fn binary(&mut self, node: Node) -> TermId {
        let [left_node, right_node] = operands(node)[..] else { return self.visit_children(node) };
        let (left, right) = (self.visit(left_node), self.visit(right_node));
        let mark = operator(left_node, right_node);
        if matches!(mark, "&&" | "||") && self.syntax.rules.conditions_are_bool {
            self.demand(left, Usage::Condition, left_node);
            self.demand(right, Usage::Condition, right_node);
        }
        if matches!(mark, "in" | "not in") && self.syntax.rules.has_loose_operators {
            self.evaluated(Term::Unary(UnaryOperator::Each, right), right_node);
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
                    self.evaluated(Term::Unary(UnaryOperator::Negate, value), node);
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
            // A grammar can take `!found!` for `(!found)!`.
            (_, "!")
                if matches!(self.construct(inner), Some(Construct::Unary | Construct::Binary | Construct::Await)) =>
            {
                NO_TERM
            }
            (_, "!" | "!!") => self.unary(UnaryOperator::Narrowed, value),
            _ => NO_TERM,
        }
    }

    fn switch(&mut self, node: Node) -> TermId {
        let subject = self.visit_optional(node.field("value"));
        for case in children(node.field("body")) {
            let label = case.field("value");
            if let Some(label) = label {
                let value = self.visit(label);
                self.evaluated(Term::Binary(BinaryOperator::Equality, subject, value), label);
            }
            self.visit_others(case, &[label]);
        }
        NO_TERM
    }

    /// Demands that a value is of the type that a pattern such as `Some(cart)` shows.
    pub fn demand_match(&mut self, value: TermId, subject: Option<Node>, pattern: Option<Node>) {
        let (Some(subject), Some(pattern)) = (subject, pattern) else { return };
        let Some((variant, _)) = pattern.text().split_once('(') else { return };
        if let Some((wrapper, _)) = self.syntax.wrapper_patterns.iter().find(|(_, names)| is_listed(names, variant)) {
            let wanted = self.add(Term::Written((*wrapper).to_owned(), self.symbol));
            self.demand(value, Usage::MatchedAs(wanted), subject);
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
        // A JSX attribute with a hyphen in its name is not checked.
        let field = if key.is_leaf() && !key.text().contains('-') { self.out.member_at(key) } else { None };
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
