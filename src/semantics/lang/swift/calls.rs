//! Reads Swift's dotted names, calls and subscripts.
//!
//! Invariant: `.name` and the brackets of a call apply to the operand just before them, although the
//! grammar reads `a + b.c()` as `(a + b).c()`.

use super::{Reader, implicit};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN, special};
use crate::semantics::lang::{Walk, starts_upper};

/// What a call runs.
struct Callee {
    /// The function or type without its type arguments, which is what the reference points at.
    target: ExprId,
    /// The same with them.
    applied: ExprId,
    /// The instance that the call makes, if it looks like the call of an initializer.
    built: Option<ExprId>,
}

/// Whether this is `.name`, a member of a type that only the context gives. More members can follow inside the node.
pub fn is_implicit_member(node: Node) -> bool {
    node.kind() == "prefix_expression" && node.text_of("operation") == "."
}

/// Whether an identifier is the `name` of such a `.name`, and not the end of a range such as `1...name`.
fn follows_dot(identifier: Node) -> bool {
    let before = identifier.source_between(0, identifier.start());
    before.ends_with('.') && !before.ends_with("..")
}

/// Where `a.b` or `.b` spells its last name.
pub fn last_name(node: Node) -> Node {
    match node.kind() {
        "navigation_expression" => node.field("suffix").and_then(|suffix| suffix.field("suffix")).unwrap_or(node),
        _ if is_implicit_member(node) => node.field("target").map_or(node, last_name),
        _ => node,
    }
}

/// Gives `title` for `$title`, which is how the property's wrapper presents it. `$0` stays as it is.
pub fn without_projection(name: &str) -> &str {
    name.strip_prefix('$').filter(|rest| !rest.starts_with(|first: char| first.is_ascii_digit())).unwrap_or(name)
}

/// Whether a node is an operator or keyword with an operand at its end, as `-a`, `a ?? b` and `try a` are.
fn ends_with_operand(node: Node) -> bool {
    match node.kind() {
        "try_expression" | "await_expression" => true,
        "prefix_expression" if !is_implicit_member(node) => true,
        _ => ["rhs", "if_nil", "if_false"].iter().any(|field| node.field(field).is_some()),
    }
}

/// What `operand`, the last one of `operation`, should be if the whole should be `expected`.
fn expected_of_operand(operation: Node, operand: Node, expected: ExprId) -> ExprId {
    let is_only_operand = operand == operation || matches!(operation.kind(), "try_expression" | "await_expression");
    // Only a chain that starts with a dot has the type of its result at its start too.
    let starts_with_dot = operand.text().starts_with('.') || follows_dot(operand);
    if is_only_operand && starts_with_dot { expected } else { UNKNOWN }
}

/// The name that a member is bound under.
fn bound_name(member: &str) -> &str {
    if member == "init" { special::CONSTRUCTOR } else { without_projection(member) }
}

impl Reader<'_> {
    /// Like [`Walk::visit`], but the last name is looked up in `space` and left for the caller to refer to. A chain
    /// that starts with a dot starts at the type `expected`.
    pub fn path(&mut self, node: Node, space: Space, expected: ExprId) -> ExprId {
        if is_implicit_member(node) {
            return node.field("target").map_or(UNKNOWN, |target| self.path(target, space, expected));
        }
        match node.kind() {
            "simple_identifier" if follows_dot(node) => self.out.member(expected, bound_name(node.text()), space),
            "simple_identifier" if node.text() == "Self" => self.out.type_of(self.enclosing.this),
            "simple_identifier" => self.out.lookup(without_projection(node.text()), space),
            "navigation_expression" => {
                let base = self.base(node, expected);
                let name = last_name(node).text();
                // `Type.self` is the type itself.
                if name == "self" { base } else { self.out.member(base, bound_name(name), space) }
            }
            _ => self.visit_expecting(Some(node), expected),
        }
    }

    /// Reads the `a` of `a.b`.
    fn base(&mut self, access: Node, expected: ExprId) -> ExprId {
        let Some(target) = access.field("target") else { return UNKNOWN };
        let operand = self.visit_up_to_last_operand(target);
        self.visit_expecting(Some(operand), expected_of_operand(target, operand, expected))
    }

    /// Reads an operation up to its last operand, and gives that unread. A suffix after the operation belongs to it.
    fn visit_up_to_last_operand<'t>(&mut self, node: Node<'t>) -> Node<'t> {
        if !ends_with_operand(node) {
            return node;
        }
        let Some(last) = node.children().last() else { return node };
        for operand in node.children().filter(|&operand| operand != last) {
            self.visit(operand);
        }
        self.visit_up_to_last_operand(last)
    }

    /// Reads a call, or a subscript, which the grammar takes for one. `expected` is the result's type, if known.
    pub fn call(&mut self, node: Node, expected: ExprId) -> ExprId {
        let Some(function) = node.first() else { return UNKNOWN };
        let Some(suffix) = node.children().last() else { return UNKNOWN };
        if let Some(indices) = suffix.child("value_arguments")
            && indices.has_token("[")
        {
            let container = self.visit(function);
            self.visit(indices);
            return self.out.implicit_call(container, implicit::ITEM);
        }

        let operand = self.visit_up_to_last_operand(function);
        let callee = self.callee(operand, expected_of_operand(function, operand, expected));
        let arguments = self.arguments(&callee, suffix);
        let call = self.out.refer_call(callee.target, arguments.clone(), last_name(operand));
        super::completeness::demand_of_call(self.out, call, last_name(operand), suffix);
        let result = self.out.call(callee.applied, arguments);
        // A memberwise initializer has no declaration that would give the result of `.init(…)`.
        match callee.built {
            Some(built) if last_name(operand).text() == "init" => self.out.first(&[result, built]),
            _ => result,
        }
    }

    fn callee(&mut self, function: Node, expected: ExprId) -> Callee {
        if function.kind() == "user_type" {
            let class = self.class_named(function);
            let built = Some(self.out.add(Expr::Built(class.applied)));
            return Callee { target: class.target, applied: class.applied, built };
        }
        let name = last_name(function).text();
        if name == "init" && function.kind() == "navigation_expression" {
            let base = self.base(function, expected);
            let target = self.out.member(base, special::CONSTRUCTOR, Space::CALL);
            let class = if function.text_of("target") == "self" { self.out.type_of(base) } else { base };
            return Callee { target, applied: target, built: Some(self.out.add(Expr::Built(class))) };
        }

        let space = if self.is_own_field(function) { Space::TERM } else { Space::CALL };
        let target = self.path(function, space, expected);
        let built = if function.text() == ".init" {
            let class = self.out.type_of(expected);
            Some(self.out.add(Expr::Built(class)))
        } else if starts_upper(name) {
            Some(self.out.add(Expr::Built(target)))
        } else {
            None
        };
        Callee { target, applied: target, built }
    }

    /// Whether `node` is the bare name of a field of the enclosing type. Its type need not show that it can be called,
    /// as that of SwiftUI's `dismiss` does not.
    fn is_own_field(&mut self, node: Node) -> bool {
        node.kind() == "simple_identifier"
            && self.out.field_of(self.enclosing.class, node.text()).is_some()
            && self.out.local(node.text()).is_none()
    }

    /// Reads the arguments in a call's brackets, and then the closures that trail them.
    fn arguments(&mut self, callee: &Callee, suffix: Node) -> Vec<ExprId> {
        let mut values = Vec::new();
        for argument in children(suffix.child("value_arguments")) {
            let field = self.labelled_field(callee, argument.field("name"));
            let expression = argument.field("value").unwrap_or(argument);
            values.push(self.argument(callee.applied, &values, argument.text_of("name"), expression, field));
        }
        for part in suffix.children() {
            if part.kind() == "lambda_literal" {
                values.push(self.argument(callee.applied, &values, special::TRAILING, part, UNKNOWN));
            } else if part.field_name() == "name" {
                self.labelled_field(callee, Some(part));
            }
        }
        values
    }

    /// Records a label as a use of the field that it sets, in case `callee` is a memberwise initializer.
    fn labelled_field(&mut self, callee: &Callee, label: Option<Node>) -> ExprId {
        let (Some(built), Some(label)) = (callee.built, label) else { return UNKNOWN };
        let field = self.out.member(built, label.text(), Space::LABEL);
        self.out.refer(EdgeKind::Construct, field, label)
    }

    /// `earlier` holds the arguments before this one, which help to type a closure's parameters. `field` is the one
    /// that the argument may set.
    fn argument(&mut self, callee: ExprId, earlier: &[ExprId], label: &str, expression: Node, field: ExprId) -> ExprId {
        let value = if expression.kind() == "lambda_literal" {
            let call_so_far = self.out.labelled_call(callee, earlier, label);
            self.closure(expression, call_so_far)
        } else if expression.text().starts_with(['.', '[']) || expression.kind() == "ternary_expression" {
            let call_so_far = self.out.labelled_call(callee, earlier, label);
            let parameter = call_so_far.map_or(UNKNOWN, |call| self.out.expected(call));
            let either = self.out.first(&[parameter, field]);
            let expected = self.if_declared(either);
            self.visit_expecting(Some(expression), expected)
        } else {
            self.visit(expression)
        };
        self.out.labelled(label, value)
    }

    /// `value` if its type is declared in the repository or the library, and otherwise unknown. A function from
    /// outside can be generic, so the `.all` of `tag(.all)` may well be the repository's.
    pub fn if_declared(&mut self, value: ExprId) -> ExprId {
        self.out.add(Expr::Narrowed { declared: UNKNOWN, tested: value })
    }
}
