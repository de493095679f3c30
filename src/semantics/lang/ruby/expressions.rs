//! Works out the value of each expression, and records the references in it. Calls are in `calls`.
//!
//! Invariant: a bare name is a variable only if one has been bound before it, and otherwise a call, as in Ruby itself.
//! Variables are therefore bound even where nothing is known of their values.

use super::Reader;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{Expr, ExprId, Space, TOP_LEVEL, UNKNOWN};
use crate::semantics::frameworks::ruby::syntax::{WRITER, literal};
use crate::semantics::lang::Walk;

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier" if self.out.has_variable(node.text()) => self.out.lookup(node.text(), Space::VALUE),
            "identifier" | "call" | "super" => self.call(node),
            "constant" | "scope_resolution" => {
                let value = self.constant(node);
                self.out.refer(EdgeKind::Reference, value, node.field("name").unwrap_or(node))
            }
            "self" => self.this(),
            "nil" => self.out.add(Expr::Null),
            "instance_variable" | "class_variable" => self.refer_variable(EdgeKind::Reference, node),
            "simple_symbol" | "bare_symbol" | "delimited_symbol" => {
                self.visit_children(node);
                self.mention(node.text().trim_matches([':', '"', '\'']), node);
                self.out.library("Symbol", Vec::new())
            }
            "pair" if node.field("value").is_none() => self.shorthand_pair(node),
            "string" | "array" | "hash" | "integer" | "regex" => {
                self.visit_children(node);
                self.name_in_string(node);
                self.out.library(class_of_literal(node), Vec::new())
            }
            "assignment" | "operator_assignment" => self.assignment(node),
            "body_statement"
            | "parenthesized_statements"
            | "begin"
            | "then"
            | "else"
            | "block_body"
            | "argument_list" => self.sequence(node),
            "if" | "unless" | "elsif" | "conditional" => {
                // The first child is the condition.
                let branches = self.visit_all(node).into_iter().skip(1).collect();
                self.out.union(branches)
            }
            "binary" => {
                let operands = self.visit_all(node);
                match node.text_of("operator") {
                    "||" | "or" => self.out.union(operands),
                    "&&" | "and" => operands.last().copied().unwrap_or(UNKNOWN),
                    _ => UNKNOWN,
                }
            }
            "if_modifier" | "unless_modifier" => {
                self.visit_field(node, "condition");
                self.visit_field(node, "body")
            }
            "return" => {
                let value = self.visit_last(node);
                self.out.returned(value);
                UNKNOWN
            }
            "element_reference" => {
                let values = self.visit_all(node);
                self.out.implicit_call(values.first().copied().unwrap_or(UNKNOWN), "[]")
            }
            "block" | "do_block" | "lambda" => self.scoped(|reader| reader.visit_children(node)),
            _ => {
                self.statement(node);
                UNKNOWN
            }
        }
    }
}

fn class_of_literal(literal: Node) -> &'static str {
    match literal.kind() {
        "array" => "Array",
        "hash" => "Hash",
        "integer" => "Integer",
        "regex" => "Regexp",
        _ => "String",
    }
}

impl Reader<'_> {
    /// Reads a construct whose value is not followed.
    fn statement(&mut self, node: Node) {
        match node.kind() {
            "class" | "module" => self.class(node),
            "singleton_class" => self.singleton_class(node),
            "method" | "singleton_method" => self.method(node),
            "alias" => {
                let new_name = node.text_of("name").trim_start_matches(':');
                let old_name = node.text_of("alias").trim_start_matches(':');
                self.alias(new_name, old_name, node);
            }
            "block_parameters" | "lambda_parameters" | "exception_variable" => {
                self.bind_as_unknown(node);
            }
            "case_match" | "match_pattern" | "test_pattern" => self.pattern_match(node),
            "for" => {
                if let Some(pattern) = node.field("pattern") {
                    self.bind_as_unknown(pattern);
                }
                self.visit_children(node);
            }
            _ => {
                self.visit_children(node);
            }
        }
    }

    /// Records that a symbol or a string spells the name of a method, an attribute or a variable.
    pub fn mention(&mut self, name: &str, node: Node) {
        self.out.mention(name.trim_start_matches('@'), node);
        if let Some(attribute) = name.strip_suffix('=') {
            self.out.mention(attribute, node);
        }
    }

    /// Reads a string by which code may look something up: the method `"carts#show"`, or the constant `"Shop::Cart"`.
    fn name_in_string(&mut self, string: Node) {
        let Some(text) = literal(string) else { return };
        if !text.chars().all(|letter| letter.is_ascii_alphanumeric() || "_/#:".contains(letter)) {
            return;
        }
        let names_class =
            string.field_name() == "value" && string.parent().is_some_and(|pair| pair.text_of("key") == "class_name");
        if let Some((owner, method)) = text.split_once('#')
            && owner.starts_with(char::is_lowercase)
        {
            self.out.mention(method, string);
        } else if names_class || (text.starts_with(char::is_uppercase) && text.contains("::")) {
            for constant in text.split("::") {
                self.out.mention(constant, string);
            }
        }
    }

    /// Reads the `size:` of `resize(size:)`, which passes the variable or the result of the method of that name.
    fn shorthand_pair(&mut self, pair: Node) -> ExprId {
        let name = pair.text_of("key");
        if self.out.has_variable(name) {
            return self.out.lookup(name, Space::VALUE);
        }
        let callee = self.callee(None, name);
        let result = self.out.refer_call(callee, Vec::new(), pair);
        self.given_or(callee, result)
    }

    /// What a bare name gives. In a template it may be a local that the renderer passes, and is otherwise `called`.
    pub fn given_or(&mut self, name: ExprId, called: ExprId) -> ExprId {
        if self.out.is_template() { self.out.add(Expr::Narrowed { declared: called, tested: name }) } else { called }
    }

    /// Reads a run of statements, and gives the value of the last that is no `rescue` or `ensure` clause.
    fn sequence(&mut self, node: Node) -> ExprId {
        let mut result = UNKNOWN;
        for statement in node.children() {
            let value = self.visit(statement);
            if !matches!(statement.kind(), "rescue" | "ensure") {
                result = value;
            }
        }
        result
    }

    /// Binds every name in a pattern or a parameter list as a variable whose value is not known.
    pub fn bind_as_unknown(&mut self, pattern: Node) {
        if pattern.kind() == "identifier" {
            return self.out.bind(pattern.text(), Space::VALUE, UNKNOWN);
        }
        for part in pattern.children() {
            // A parameter's default is code.
            if part.field_name() == "value" {
                self.visit(part);
            } else {
                self.bind_as_unknown(part);
            }
        }
    }

    /// The value of `self`: an instance inside an instance method, and the class anywhere else in its body.
    pub fn this(&mut self) -> ExprId {
        if self.place.class == TOP_LEVEL {
            return UNKNOWN;
        }
        let instance = self.out.receiver(self.place.class);
        if self.in_instance { instance } else { self.out.type_of(instance) }
    }

    fn assignment(&mut self, node: Node) -> ExprId {
        let Some(target) = node.field("left") else { return UNKNOWN };
        if target.kind() == "constant" && self.out.namespace().is_some() {
            self.constant_definition(node, target);
            return UNKNOWN;
        }
        let value = self.visit_field(node, "right");
        // A plain `=` has no operator field. After `+=` and the like, the target keeps the value that it had.
        let operator = node.text_of("operator");
        let takes_value = matches!(operator, "" | "||=");
        if takes_value || target.kind() != "identifier" {
            self.assign(target, if takes_value { value } else { UNKNOWN }, !operator.is_empty());
        }
        value
    }

    /// Gives `value` to `target`. An assignment such as `+=` also `reads` what is there.
    fn assign(&mut self, target: Node, value: ExprId, reads: bool) {
        match target.kind() {
            "identifier" => self.out.bind(target.text(), Space::VALUE, value),
            "instance_variable" | "class_variable" => self.assign_variable(target, value),
            "left_assignment_list" | "destructured_left_assignment" | "rest_assignment" => {
                for part in target.children() {
                    self.assign(part, UNKNOWN, false);
                }
            }
            "call" => {
                let Some(name) = target.field("method") else { return };
                let receiver = target.field("receiver").map_or(UNKNOWN, |receiver| self.receiver(receiver));
                if reads {
                    let reader = self.out.member(receiver, name.text(), Space::CALL);
                    self.out.refer_call(reader, Vec::new(), name);
                }
                // `cart.owner = user` calls the method `owner=`, which is either an attribute's or is written out.
                let attribute = self.out.member(receiver, name.text(), WRITER);
                self.out.refer(EdgeKind::Write, attribute, name);
                let writer = self.out.member(receiver, &format!("{}=", name.text()), Space::CALL);
                self.out.refer_call(writer, vec![value], name);
            }
            _ => {
                self.visit(target);
            }
        }
    }
}
