//! Reads statements, branches with the promotions that their conditions give, and tests.
//!
//! Invariant: after `if (item is Cart)`, a local variable has the tested type only where the test is known to hold.

use super::calls::arguments_in;
use super::types::type_in;
use super::{Reader, VARIABLE, after, after_token, unquoted};
use crate::base::kinds::Kind;
use crate::base::text;
use crate::semantics::extract::{Declaration, Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, TOP_LEVEL, UNKNOWN};
use crate::semantics::lang::Walk;

/// The functions whose call declares a test.
const TESTS: [&str; 5] = ["test", "testWidgets", "blocTest", "testGoldens", "patrolTest"];
/// A longer title is cut, since it becomes a part of a symbol id.
const MAX_TITLE_CHARS: usize = 200;

impl Reader<'_> {
    /// Reads `node` if it is a statement that binds names or steers, and returns whether it is one.
    pub fn statement(&mut self, node: Node) -> bool {
        match node.kind() {
            "block" => _ = self.scoped(|reader| reader.visit_children(node)),
            "initialized_variable_definition" => self.local_variables(node),
            "pattern_variable_declaration" | "pattern_assignment" => {
                let value = self.visit_optional(after_token(node, "="));
                self.declaring_pattern(node, value);
            }
            "lambda_expression" => node.first().into_iter().for_each(|signature| self.function(signature, signature)),
            "return_statement" => {
                let value = self.visit_optional(node.first());
                self.out.returned(value);
            }
            "if_statement" => self.if_statement(node),
            "while_statement" => self.scoped(|reader| {
                reader.visit_field(node, "condition");
                reader.promote(node.field("condition"), true);
                reader.visit_field(node, "body");
            }),
            "for_statement" => _ = self.for_loop(node),
            "switch_statement" => _ = self.switch(node, node.field("body").unwrap_or(node)),
            "try_statement" => self.try_statement(node),
            "expression_statement" => return self.test(node).is_some(),
            _ => return false,
        }
        true
    }

    fn if_statement(&mut self, node: Node) {
        self.branches(node);
        // After `if (item is! Cart) return;`, the rest of the block knows the type.
        let Some(consequence) = node.field("consequence") else { return };
        let last = if consequence.kind() == "block" { consequence.children().last() } else { Some(consequence) };
        let leaves = last.is_some_and(|last| {
            matches!(last.kind(), "return_statement" | "break_statement" | "continue_statement")
                || last.child("throw_expression").is_some()
        });
        if leaves {
            self.promote(node.first(), false);
        }
    }

    /// Reads an `if` or a conditional expression, whose value is that of either branch.
    pub fn branches(&mut self, node: Node) -> ExprId {
        let condition = node.first();
        let subject = self.visit_optional(condition);
        let consequence = self.scoped(|reader| {
            match after_token(node, "case") {
                Some(pattern) => reader.guarded_pattern(pattern, condition, subject),
                None => reader.promote(condition, true),
            }
            reader.visit_field(node, "consequence")
        });
        let alternative = self.scoped(|reader| {
            reader.promote(condition, false);
            reader.visit_field(node, "alternative")
        });
        self.out.union(vec![consequence, alternative])
    }

    /// Each operand of `&&` is read knowing that those before it hold, and each of `||` that they do not.
    pub fn logical(&mut self, node: Node) -> ExprId {
        self.scoped(|reader| {
            for operand in node.children() {
                reader.visit(operand);
                if after(operand).next().is_some() {
                    reader.promote(Some(operand), node.kind() == "logical_and_expression");
                }
            }
        });
        self.out.library("bool", Vec::new())
    }

    /// Gives local variables the types that they have if `condition` comes out as `holds`.
    pub fn promote(&mut self, condition: Option<Node>, holds: bool) {
        let Some(condition) = condition else { return };
        match (condition.kind(), holds) {
            ("parenthesized_expression", _) | ("logical_and_expression", true) | ("logical_or_expression", false) => {
                condition.children().for_each(|operand| self.promote(Some(operand), holds));
            }
            ("unary_expression", _) if condition.text().starts_with('!') => {
                self.promote(condition.children().nth(1), !holds);
            }
            ("type_test_expression", _) => {
                let Some(test) = condition.child("type_test") else { return };
                if test.first().is_some_and(|operator| operator.has_token("!")) != holds {
                    let tested = self.annotation(type_in(test));
                    self.narrow(condition.first(), tested);
                }
            }
            _ => {}
        }
    }

    /// Narrows the expression that starts at `subject`, if it is just a local variable.
    pub fn narrow(&mut self, subject: Option<Node>, tested: ExprId) {
        if let Some(name) = subject
            && name.kind() == "identifier"
            && after(name).next().is_none_or(|next| next.kind() != "selector")
            && self.out.means_variable(name.text(), Space::VALUE)
        {
            let declared = self.out.lookup(name.text(), Space::VALUE);
            let narrowed = self.out.add(Expr::Narrowed { declared, tested });
            self.out.bind(name.text(), VARIABLE, narrowed);
        }
    }

    /// Reads a `switch` whose cases are in `body`, and gives any of their values.
    pub fn switch(&mut self, node: Node, body: Node) -> ExprId {
        let subject = self.visit_field(node, "condition");
        let tested = node.field("condition").and_then(Node::first);
        let mut values = Vec::new();
        for case in body.children().filter(|case| case.kind().starts_with("switch_")) {
            let outer = self.out.enter();
            let start = case.children().find(|part| !matches!(part.kind(), "label" | "case_builtin"));
            if let Some(pattern) = start
                && case.kind() != "switch_statement_default"
            {
                self.guarded_pattern(pattern, tested, subject);
            }
            let code = case.tokens().skip_while(|part| !matches!(part.text(), ":" | "=>"));
            for part in code.filter(|part| !part.kind().is_empty()) {
                values.push(self.visit(part));
            }
            self.out.leave(outer);
        }
        self.out.union(values)
    }

    /// Reads a loop, and gives the value of its body, which in a collection is an element.
    pub fn for_loop(&mut self, node: Node) -> ExprId {
        let outer = self.out.enter();
        let parts = node.child("for_loop_parts");
        if let Some(parts) = parts
            && let Some(iterable) = parts.field("value")
        {
            let iterable = self.visit(iterable);
            let element = self.out.implicit_call(iterable, "_item");
            let declared = self.annotation(type_in(parts));
            let value = self.out.first(&[declared, element]);
            match parts.field("name") {
                Some(name) => self.bind_variable(name.text(), value),
                None => self.declaring_pattern(parts, value),
            }
        } else {
            children(parts).for_each(|part| _ = self.visit(part));
        }
        let value = self.visit_field(node, "body");
        self.out.leave(outer);
        value
    }

    fn try_statement(&mut self, node: Node) {
        let mut caught = UNKNOWN;
        let outer = self.out.enter();
        for part in node.children() {
            if part.kind() == "catch_clause" {
                for (name, value) in children(part.first()).zip([caught, UNKNOWN]) {
                    self.bind_variable(name.text(), value);
                }
            } else if part.kind() == "block" {
                self.visit(part);
                caught = UNKNOWN;
                self.out.leave(outer);
                self.out.enter();
            } else {
                let value = self.visit(part);
                caught = self.out.first(&[caught, value]);
            }
        }
        self.out.leave(outer);
    }

    /// Reads the statement if it is `test('title', …)`, which is a symbol, or `group('title', …)`, which only adds its
    /// title to the names of the tests inside it.
    fn test(&mut self, statement: Node) -> Option<()> {
        let callee = statement.first()?;
        let is_group = callee.text() == "group";
        if !is_group && !TESTS.contains(&callee.text()) {
            return None;
        }
        let list = after(callee).next()?.child("argument_part")?.child("arguments")?;
        let mut arguments = arguments_in(list);
        let (title, code) = (arguments.next()?.value, arguments.next()?.value);
        if title.kind() != "string_literal" || (code.kind() != "function_expression" && callee.text() != "blocTest") {
            return None;
        }
        let name = text::clip(text::collapse(unquoted(title)), MAX_TITLE_CHARS);
        if is_group {
            self.groups.push(name);
            self.visit(callee);
            self.groups.pop();
            return Some(());
        }
        let owner = self.groups.join(".");
        // The `main` of a test file is no part of its tests' names.
        if self.out.current() != TOP_LEVEL && self.out.definition().name == "main" {
            self.out.definition().qualifies_inner_names = false;
        }
        let body = Some(code.field("body").unwrap_or(list));
        let declaration = Declaration::new(Kind::Test, statement).named(title);
        let open = self.out.open(Declaration { name: &name, owner: &owner, body, ..declaration });
        self.visit(callee);
        self.out.close(open);
        Some(())
    }
}
