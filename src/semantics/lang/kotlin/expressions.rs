//! Works out the value of each statement and expression, and records the references in it. Calls are in `calls`, and
//! branches in `conditions`.
//!
//! Invariant: a use of a member is recorded on the line of its name, whatever is known of its receiver.

use super::Reader;
use super::declarations::plain_name;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

/// A name in an expression can also be a class, as `Color` is in `Color.RED`.
const VALUE_OR_TYPE: Space = Space::VALUE.and(Space::TYPE);

const READ: &[EdgeKind] = &[EdgeKind::Reference];
const WRITE: &[EdgeKind] = &[EdgeKind::Write];
const READ_AND_WRITE: &[EdgeKind] = &[EdgeKind::Reference, EdgeKind::Write];

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "navigation_expression" if is_class_literal(node) => {
                let subject = self.visit_optional(node.first());
                self.class_literal(subject)
            }
            "simple_identifier" | "interpolated_identifier" | "navigation_expression" => self.use_path(node, READ),
            "this_expression" => self.this_expression(node),
            "super_expression" => self.out.add(Expr::Super(self.class)),
            "null_literal" => self.out.add(Expr::Null),
            "string_literal" => {
                self.visit_children(node);
                self.out.library("String", Vec::new())
            }
            "call_expression" => self.call_expression(node),
            "constructor_delegation_call" => self.constructor_delegation(node),
            "infix_expression" => self.infix_call(node),
            "callable_reference" => self.callable_reference(node),
            "assignment" => self.assignment(node),
            "indexing_expression" => {
                let container = self.visit_optional(node.first());
                self.index(container, node.child("indexing_suffix"))
            }
            "elvis_expression" | "try_expression" => {
                let options = self.scoped(|reader| reader.visit_all(node));
                self.out.first(&options)
            }
            "property_delegate" => {
                let delegate = self.visit_last(node);
                self.out.implicit_call(delegate, "getValue")
            }
            "prefix_expression" | "postfix_expression" => self.unary(node),
            "additive_expression" | "multiplicative_expression" | "range_expression" => self.arithmetic(node),
            "comparison_expression" | "equality_expression" => {
                self.visit_children(node);
                self.out.library("Boolean", Vec::new())
            }
            "conjunction_expression" | "disjunction_expression" | "check_expression" if node.first().is_some() => {
                self.boolean(node)
            }
            "as_expression" => self.as_expression(node),
            "parenthesized_expression" => self.visit_last(node),
            "function_body" | "statements" => self.block(|reader| reader.visit_last(node)),
            "control_structure_body" => self.scoped(|reader| reader.visit_last(node)),
            "anonymous_initializer" => self.scoped(|reader| reader.initializing(|reader| reader.visit_last(node))),
            "if_expression" => self.if_expression(node),
            "when_expression" => self.scoped(|reader| reader.block(|reader| reader.when_expression(node))),
            "while_statement" => self.while_statement(node),
            "for_statement" => self.scoped(|reader| reader.for_statement(node)),
            "catch_block" => self.scoped(|reader| {
                reader.bind_pattern(node, UNKNOWN);
                reader.visit_optional(node.child("statements"))
            }),
            "lambda_literal" | "anonymous_function" => self.lambda(node, None),
            "object_literal" => self.anonymous_class(node, UNKNOWN),
            "annotation" => self.annotation_use(node),
            "value_argument" => self.visit_optional(node.children().last()),
            "navigation_suffix" | "label" => UNKNOWN,
            kind if kind.ends_with("_type") => self.annotation(node),
            _ if let Some(class) = type_of_literal(node) => self.out.library(class, Vec::new()),
            _ => {
                if !self.declare(node) {
                    self.visit_children(node);
                }
                UNKNOWN
            }
        }
    }
}

impl Reader<'_> {
    /// Works like [`Self::visit`], but looks up the last name in `space` and leaves it for the caller to refer to.
    pub fn path(&mut self, node: Node, space: Space) -> ExprId {
        match node.kind() {
            "simple_identifier" | "interpolated_identifier" => self.out.lookup(plain_name(node), space),
            "navigation_expression" => {
                let base = self.visit_optional(node.first());
                let Some(name) = last_name(node) else { return UNKNOWN };
                self.out.member(base, plain_name(name), space)
            }
            _ => self.visit(node),
        }
    }

    /// Reads a name or `base.name`, and records a use of each of `kinds`.
    fn use_path(&mut self, node: Node, kinds: &[EdgeKind]) -> ExprId {
        let value = match self.constructor_parameter(node) {
            Some(parameter) => parameter,
            None => {
                // The grammar takes `this::total` and `Cart.Item::total` for navigation.
                let is_callable = node.child("navigation_suffix").is_some_and(|suffix| suffix.has_token("::"));
                let value = self.path(node, if is_callable { Space::TERM } else { VALUE_OR_TYPE });
                self.refer_all(kinds, value, last_name(node).unwrap_or(node))
            }
        };
        self.narrowed(node.text()).unwrap_or(value)
    }

    fn refer_all(&mut self, kinds: &[EdgeKind], value: ExprId, name: Node) -> ExprId {
        for &kind in kinds {
            self.out.refer(kind, value, name);
        }
        value
    }

    /// Reads `this`, or `this@Outer` if the label is that of a class or a function.
    fn this_expression(&self, node: Node) -> ExprId {
        let Some(label) = node.first() else { return self.this };
        self.labels.iter().rfind(|around| around.name == label.text()).map_or(UNKNOWN, |around| around.this)
    }

    /// Reads `cart.total = 0`, or `cart.total += 1`, which also reads what it writes.
    fn assignment(&mut self, node: Node) -> ExprId {
        let Some(target) = node.first() else { return UNKNOWN };
        // The new value is worked out while the casts of the old one still hold.
        self.visit_optional(node.children().nth(1));
        self.assigned(target, if node.has_token("=") { WRITE } else { READ_AND_WRITE });
        self.forget_casts_of(target.text());
        UNKNOWN
    }

    /// Reads the target of an assignment, which the grammar gives as an operand and a flat list of suffixes.
    fn assigned(&mut self, target: Node, kinds: &[EdgeKind]) {
        let mut value = UNKNOWN;
        for part in target.children() {
            let kinds = if part.end() == target.end() { kinds } else { READ };
            value = match part.kind() {
                "simple_identifier" | "navigation_expression" => self.use_path(part, kinds),
                "indexing_suffix" => self.index(value, Some(part)),
                "navigation_suffix" => {
                    let Some(name) = part.child("simple_identifier") else { return };
                    let member = self.out.member(value, plain_name(name), VALUE_OR_TYPE);
                    self.refer_all(kinds, member, name);
                    self.narrowed(target.source_between(target.start(), part.end())).unwrap_or(member)
                }
                _ => self.visit(part),
            };
        }
    }

    /// The value of `container[…]`.
    fn index(&mut self, container: ExprId, suffix: Option<Node>) -> ExprId {
        let keys = suffix.map(|suffix| self.visit_all(suffix)).unwrap_or_default();
        let get = self.out.member(container, "get", Space::CALL);
        self.out.call(get, keys)
    }

    fn unary(&mut self, node: Node) -> ExprId {
        let changes_operand = node.has_token("++") || node.has_token("--");
        match node.first() {
            Some(operand)
                if changes_operand && matches!(operand.kind(), "simple_identifier" | "navigation_expression") =>
            {
                self.use_path(operand, READ_AND_WRITE)
            }
            _ => self.visit_last(node),
        }
    }

    /// The value of `a + b` is that of `a.plus(b)`.
    fn arithmetic(&mut self, node: Node) -> ExprId {
        let [left, right] = self.visit_all(node)[..] else { return UNKNOWN };
        let operator = node.tokens().find(|token| token.kind().is_empty());
        let name = match operator.map_or("", Node::text) {
            "+" => "plus",
            "-" => "minus",
            "*" => "times",
            "/" => "div",
            ".." => "rangeTo",
            "..<" => "rangeUntil",
            _ => "rem",
        };
        let method = self.out.member(left, name, Space::CALL);
        self.out.call(method, vec![right])
    }

    /// Reads `::parse`, `Parser::parse` or `Parser::class`.
    fn callable_reference(&mut self, node: Node) -> ExprId {
        let qualifier = node.child("type_identifier");
        let base = qualifier.map(|qualifier| self.qualifier(qualifier));
        let Some(name) = node.child("simple_identifier") else { return self.class_literal(base.unwrap_or(UNKNOWN)) };
        let function = match base {
            Some(base) => self.out.member(base, plain_name(name), Space::TERM),
            None => self.out.lookup(plain_name(name), Space::TERM),
        };
        self.out.refer(EdgeKind::Reference, function, name)
    }

    /// The value of `Cart::class`, where `subject` is the class.
    fn class_literal(&mut self, subject: ExprId) -> ExprId {
        let instance = self.out.instance(subject);
        self.out.library("KClass", vec![instance])
    }

    /// Like [`Self::visit`], for a place whose type is written. A lambda there gets its receiver and parameters from it.
    pub fn visit_as(&mut self, node: Option<Node>, expected: ExprId) -> ExprId {
        match node {
            Some(lambda) if lambda.kind() == "lambda_literal" && expected != UNKNOWN => {
                // The lambda is read as the argument of a function that takes the expected type.
                let taker = self.out.function(vec![expected], UNKNOWN);
                let call = self.out.partial_call(taker, &[]);
                self.lambda(lambda, call)
            }
            _ => self.visit_optional(node),
        }
    }

    /// Reads the class or the variable before `::`, which the grammar takes for a type either way.
    fn qualifier(&mut self, name: Node) -> ExprId {
        if let Some(parameter) = self.constructor_parameter(name) {
            return parameter;
        }
        let is_class = name.text().starts_with(char::is_uppercase);
        self.out.refer_name(if is_class { EdgeKind::Type } else { EdgeKind::Reference }, name, VALUE_OR_TYPE)
    }

    fn for_statement(&mut self, node: Node) -> ExprId {
        let mut parts = node.children().filter(|part| part.kind() != "annotation");
        let Some(pattern) = parts.next() else { return UNKNOWN };
        let iterable = self.visit_optional(parts.next());
        let element = self.out.implicit_call(iterable, "_item");
        self.bind_pattern(pattern, element);
        self.visit_optional(node.child("control_structure_body"))
    }
}

/// The `name` of `base.name`.
pub fn last_name(path: Node) -> Option<Node> {
    path.child("navigation_suffix")?.child("simple_identifier")
}

fn is_class_literal(path: Node) -> bool {
    path.child("navigation_suffix").is_some_and(|suffix| suffix.has_token("::") && suffix.has_token("class"))
}

fn type_of_literal(node: Node) -> Option<&'static str> {
    match node.kind() {
        "integer_literal" | "hex_literal" | "bin_literal" => Some("_Integer"),
        "long_literal" => Some("Long"),
        "real_literal" if node.text().ends_with(['f', 'F']) => Some("Float"),
        "real_literal" => Some("Double"),
        "boolean_literal" => Some("Boolean"),
        "character_literal" => Some("Char"),
        _ => None,
    }
}
