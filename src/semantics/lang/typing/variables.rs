//! Reads what gives variables and fields their types and values: declarations, assignments, patterns and loops.
//!
//! Invariant: a local without a written type has that of its first value only if it is never assigned again.

use super::expressions::binary_operator;
use super::syntax::{
    after_token, any_field, has_word, leading_tokens, member_name, operands, operator, unwrapped, written_type,
};
use super::{Construct, Pass};
use crate::base::kinds::Kind;
use crate::semantics::extract::{Meant, Node, Spot};
use crate::semantics::facts::{Form, NO_TERM, Term, TermId, UnaryOperator, Usage};

/// A local variable or a parameter.
#[derive(Clone, Copy)]
pub struct Local {
    term: TermId,
    is_written: bool,
}

impl Pass<'_> {
    /// The term of a use of the local whose name is declared at `spot`.
    pub fn local(&mut self, name: Node, spot: Spot, is_reassigned: bool) -> TermId {
        let Some(&local) = self.locals.get(&spot) else { return NO_TERM };
        if is_reassigned && (!local.is_written || self.syntax.variables_change_type) {
            return NO_TERM;
        }
        if !self.syntax.narrows || self.syntax.variables_change_type {
            return local.term;
        }
        // A reader binds the subject of a test again, under the name at this very spot.
        let narrowed = self.unary(UnaryOperator::Narrowed, local.term);
        self.locals.entry(self.out.spot(name.text())).or_insert(Local { term: narrowed, ..local });
        if is_reassigned { narrowed } else { local.term }
    }

    /// Reads the declaration of a variable, a field or a parameter.
    pub fn variable(&mut self, node: Node) -> TermId {
        let is_parameter = self.construct(node) == Some(Construct::Parameter);
        let targets = self.declared_targets(node);
        let declared = self.declared_type(node);
        let value_node = after_token(node, &["=", ":="]);
        // A parameter's default may be null where its type does not say so.
        let wanted = if is_parameter { NO_TERM } else { declared };
        let value = match value_node {
            Some(value_node) if targets.len() == 1 => self.visit_given(value_node, wanted),
            _ => self.visit_optional(value_node),
        };
        self.demand_match(value, value_node, node.field("pattern"));
        for child in node.children().filter(|&child| Some(child) != value_node && !child.is_leaf()) {
            let is_code = child.field_name() == "alternative" || self.construct(child) == Some(Construct::Function);
            if is_code || matches!(child.kind(), "property_delegate" | "accessor_list" | "arrow_expression_clause") {
                self.visit(child);
            }
        }

        let holders = [Some(node), node.parent()];
        let is_constant =
            holders.iter().flatten().any(|holder| leading_tokens(*holder).any(|token| token.text() == "const"));
        let kept = if is_constant { UnaryOperator::Constant } else { UnaryOperator::Variable };
        match targets[..] {
            _ if declared != NO_TERM => {
                for &target in &targets {
                    // To be given a value narrows a variable at once.
                    if value_node.is_some() && self.function.outermost_start > 0 {
                        self.note_mention(member_name(target).unwrap_or(target));
                    }
                    self.bind(target, Local { term: declared, is_written: true }, kept);
                }
            }
            _ if is_parameter => {}
            [only] => self.bind_value(only, value, value_node.unwrap_or(node), kept),
            _ => self.unpack(&targets, value, node, |pass, target, item| pass.bind_value(target, item, node, kept)),
        }
        NO_TERM
    }

    /// The names and patterns that a declaration binds.
    fn declared_targets<'t>(&self, node: Node<'t>) -> Vec<Node<'t>> {
        if node.has_token(",") && node.field("name").is_some() {
            return node.fields("name").collect();
        }
        let is_target = |child: &Node| {
            matches!(self.construct(*child), Some(Construct::Name | Construct::Pattern))
                || child.kind() == "variable_declaration"
        };
        let target = any_field(node, &["pattern", "name", "left", "declarator"]).or(node.children().find(is_target));
        match target {
            Some(list) if list.kind() == "expression_list" => list.children().collect(),
            Some(typed) if typed.kind() == "variable_declaration" => typed.first().into_iter().collect(),
            _ => target.into_iter().collect(),
        }
    }

    fn declared_type(&mut self, node: Node) -> TermId {
        // The type stands beside the name, or before a list of names.
        let mut written = written_type(node.child("variable_declaration").unwrap_or(node));
        if written.is_none() && node.kind().ends_with("_declarator") {
            written = node.parent().and_then(|list| leading_tokens(list).find(|token| token.field_name() == "type"));
        }
        let Some(written) = written else { return NO_TERM };
        if matches!(written.text(), "var" | "Final" | "ClassVar") {
            return NO_TERM;
        }
        let follows_vararg = node.preceding().next().is_some_and(|before| before.text().ends_with("vararg"));
        let says_more = node.field("dimensions").is_some()
            || node.field("declarator").is_some_and(|declarator| !declarator.is_leaf())
            || node.tokens().any(|token| token.text() == "...")
            || has_word(node, "vararg")
            || follows_vararg;
        // The variable is then a list of the written type, or a pointer to it.
        if says_more {
            return self.add(Term::Unknown);
        }
        let declared = self.written(written);
        if node.has_token("?") { self.unary(UnaryOperator::OrNull, declared) } else { declared }
    }

    /// Binds a name or pattern that has no written type. `node` is the value's code.
    fn bind_value(&mut self, target: Node, value: TermId, node: Node, kept: UnaryOperator) {
        if self.construct(unwrapped(target)) == Some(Construct::Name) && !self.syntax.narrows {
            self.demand(value, Usage::Unpacked { count: 1, may_leave_rest: false }, node);
        }
        self.bind(target, Local { term: value, is_written: false }, kept);
    }

    fn bind(&mut self, target: Node, local: Local, kept: UnaryOperator) {
        let target = if target.kind() == "pattern" { unwrapped(target) } else { target };
        match self.construct(target) {
            Some(Construct::Pattern) => {
                let parts: Vec<Node> = target.tokens().filter(|part| is_pattern_part(*part)).collect();
                self.unpack(&parts, local.term, target, |pass, part, term| {
                    pass.bind(part, Local { term, ..local }, kept)
                });
            }
            Some(Construct::MemberPattern) => {
                for name in target.children().filter(|name| name.is_leaf()) {
                    let Some(meaning) = self.out.member_at(name) else { continue };
                    let member = Term::Member { owner: local.term, name: name.text().to_owned(), meaning };
                    let member = self.evaluated(member, name);
                    let term = self.unary(UnaryOperator::Narrowed, member);
                    self.bind_name(name, Local { term, is_written: false });
                }
            }
            _ if target.is_leaf() || self.construct(target) == Some(Construct::Name) => {
                let term = if local.is_written { local.term } else { self.unary(kept, local.term) };
                self.bind_name(target, Local { term, ..local });
            }
            _ if target.kind() == "variable_declaration" => {
                self.bind_name(target.first().unwrap_or(target), Local { is_written: false, ..local });
            }
            _ => {}
        }
    }

    pub fn bind_passed(&mut self, name: Node, term: TermId) {
        self.bind_name(name, Local { term, is_written: false });
    }

    fn bind_name(&mut self, name: Node, local: Local) {
        self.locals.insert(self.out.spot(name.text()), local);
        if let Some(symbol) = self.out.symbol_named_at(name)
            && self.out.symbol(symbol).kind.is_variable()
        {
            self.typing.symbols[symbol.index()].inferred = local.term;
        }
    }

    /// Has `take` give each of some parts its item of `value`.
    fn unpack(&mut self, parts: &[Node], value: TermId, node: Node, mut take: impl FnMut(&mut Self, Node, TermId)) {
        let is_rest = |part: &Node| part.text().starts_with(['*', '.']) && !self.syntax.rules.counts_results;
        let rest = parts.iter().position(is_rest);
        let has_holes = node.tokens().filter(|token| token.text() == ",").count() > parts.len();
        let is_bracketed_name = parts.len() == 1 && !node.has_token(",") && !node.has_token("[");
        if parts.is_empty() || has_holes || is_bracketed_name || node.text().starts_with("[,") {
            return;
        }
        let count = parts.len() - usize::from(rest.is_some());
        let may_leave_rest = rest.is_some() || self.syntax.unpacks_prefixes;
        self.demand(value, Usage::Unpacked { count, may_leave_rest }, node);
        // A hole between two commas shifts the positions after it.
        let skips_items = node.tokens().any(|token| token.text() == "," && is_comma(token.following().next()));
        if skips_items {
            return;
        }
        for (position, &part) in parts.iter().enumerate().take(rest.unwrap_or(parts.len())) {
            let item = self.unary(UnaryOperator::Item(position), value);
            take(self, part, item);
        }
    }

    pub fn assignment(&mut self, node: Node) -> TermId {
        let parts = operands(node);
        let (Some(&left), Some(&right)) = (parts.first(), parts.last()) else { return NO_TERM };
        let mark = operator(left, right);
        if self.syntax.is_gradual && (node.field("type").is_some() || (mark == "=" && self.is_declared_here(left))) {
            self.note_assigned_field(left, right);
            return self.variable(node);
        }
        if let Some(pattern) = left.child("parenthesized_variable_designation") {
            let value = self.visit(right);
            self.bind_value(pattern, value, right, UnaryOperator::Variable);
            return NO_TERM;
        }
        let is_list = matches!(self.construct(left), Some(Construct::Tuple | Construct::Pattern));
        let targets: Vec<Node> = if is_list { left.children().collect() } else { vec![left] };
        let [target] = targets[..] else {
            let value = self.visit(right);
            self.unpack(&targets, value, left, |pass, target, item| {
                let place = pass.place(target);
                pass.demand(item, Usage::GivenTo(place), right);
            });
            return NO_TERM;
        };
        if mark == "=" && (!is_list || self.syntax.rules.counts_results) {
            self.note_assigned_field(left, right);
            let place = self.place(target);
            let is_nested_initializer = right.kind() == "initializer_expression";
            if !is_nested_initializer {
                self.demand(place, Usage::Written, target);
            }
            let value = self.visit_given(right, place);
            if self.syntax.rules.counts_results {
                self.demand(value, Usage::Unpacked { count: 1, may_leave_rest: false }, right);
            }
            return NO_TERM;
        }
        let (old, value) = (self.visit(target), self.visit(right));
        if let Some(operator) = mark.strip_suffix('=').and_then(binary_operator) {
            let result = self.evaluated(Term::Binary(operator, old, value), node);
            let result = self.unary(UnaryOperator::Converted, result);
            let place = self.typing.without_narrowing(old);
            self.demand(result, Usage::GivenTo(place), node);
        }
        NO_TERM
    }

    /// Whether the left side of an assignment is made of names, which the assignment may declare.
    fn is_declared_here(&self, left: Node) -> bool {
        matches!(self.construct(left), Some(Construct::Name | Construct::Pattern))
    }

    /// Gives the field that `self.total = total` declares the type of that parameter.
    fn note_assigned_field(&mut self, left: Node, right: Node) {
        let Some(field) = member_name(left).and_then(|name| self.out.symbol_named_at(name)) else { return };
        if self.out.symbol(field).form == Form::Assigned
            && self.out.symbol(self.symbol).kind == Kind::Constructor
            && right.is_leaf()
            && let Some(Meant::Local { spot, is_reassigned: false }) = self.out.name_at(right)
            && let Some(&Local { term, is_written: true }) = self.locals.get(&spot)
        {
            self.typing.symbols[field.index()].inferred = self.unary(UnaryOperator::Narrowed, term);
        }
    }

    /// Visits what an assignment changes.
    fn place(&mut self, target: Node) -> TermId {
        let target = unwrapped(target);
        let term = self.visit(target);
        // An index can lead to a setter that takes other types.
        if self.construct(target) == Some(Construct::Index) && self.syntax.narrows {
            return NO_TERM;
        }
        self.typing.without_narrowing(term)
    }

    /// Reads a loop or a comprehension's clause, such as `for item in items`.
    pub fn loop_over_items(&mut self, node: Node) -> TermId {
        let Some(items_node) = any_field(node, &["right", "value"]) else { return self.visit_children(node) };
        let items = self.visit(items_node);
        let goes_over_keys = node.text_of("operator") == "in";
        let item =
            if goes_over_keys { NO_TERM } else { self.evaluated(Term::Unary(UnaryOperator::Each, items), items_node) };
        let declared = node.field("type").filter(|written| written.text() != "var");
        let local = match declared {
            Some(written) => Local { term: self.written(written), is_written: true },
            None => Local { term: item, is_written: false },
        };
        // Where a class can define conversions, a loop casts each item to the type of its variable.
        if local.is_written && !self.syntax.rules.overloads_operators && !self.syntax.rules.converts_freely {
            self.demand(item, Usage::GivenTo(local.term), items_node);
        }
        let targets = self.declared_targets(node);
        // A `range` gives the key first.
        if let Some(&target) = targets.get(usize::from(node.has_token("range"))) {
            self.bind(target, local, UnaryOperator::Variable);
        }
        self.visit_others(node, &[Some(items_node), any_field(node, &["pattern", "name", "left"])]);
        NO_TERM
    }
}

fn is_pattern_part(part: Node) -> bool {
    part.text() == "_" || (!part.kind().is_empty() && !part.kind().ends_with("comment"))
}

fn is_comma(token: Option<Node>) -> bool {
    token.is_some_and(|token| token.text() == ",")
}
