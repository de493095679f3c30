//! Reads what gives JavaScript and TypeScript variables their values: declarators, assignments and patterns.
//!
//! Invariant: a variable becomes a symbol only if it stands directly in a module, or holds a function, a class or an
//! object with methods. Any other is bound as a local.

use super::Reader;
use super::declarations::assigned;
use super::jsdoc::Tag;
use super::shapes::{bare, defined_kind, has_one_declarator, is_function, is_object_with_methods, unquoted};
use crate::base::kinds::Kind;
use crate::semantics::extract::{Declaration, Node, ScopeId};
use crate::semantics::facts::{ExprId, Reach, Space};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    /// Reads one `name: Type = value` of a `const`, `let`, `var` or `using` statement.
    pub fn declarator(&mut self, declarator: Node, statement: Node) {
        let Some(name) = declarator.field("name") else { return };
        let value = declarator.field("value");
        if let Some(value) = value
            && self.try_require(name, value, statement)
        {
            return;
        }
        let annotation = declarator.field("type").and_then(Node::first);
        let kind = match value.and_then(defined_kind) {
            Some(kind) => kind,
            None if statement.has_token("const") => Kind::Constant,
            None => Kind::Variable,
        };

        let has_methods = value.map(bare).is_some_and(is_object_with_methods);
        let deserves_symbol = !kind.is_variable() || self.out.in_module() || has_methods;
        if name.kind() == "identifier" && deserves_symbol {
            let node = if has_one_declarator(statement) { statement } else { declarator };
            let space = if kind == Kind::Class { Space::ANY } else { Space::TERM };
            let declaration = self.declare(assigned(kind, node, name, value), space);
            self.value_symbol(declaration, value, annotation);
        } else {
            self.plain_variable(statement, name, value, annotation);
        }
    }

    /// Binds the names in `pattern` without making symbols of them.
    fn plain_variable(&mut self, statement: Node, pattern: Node, value: Option<Node>, annotation: Option<Node>) {
        let documented = self.documented(statement, Tag::Type);
        let written = self.optional_kept_value(value);
        let initial = self.out.first(&[documented, written]);
        let declared = annotation.map_or(initial, |annotation| self.annotation(annotation));
        let is_var = statement.kind() == "variable_declaration";
        let scope = if is_var { self.function_scope } else { self.out.scope() };
        self.bind_pattern(pattern, declared, scope);
    }

    /// Reads a symbol that is whatever its value is: a function, a class or a variable.
    pub fn value_symbol(&mut self, declaration: Declaration, value: Option<Node>, annotation: Option<Node>) {
        match value.map(bare) {
            Some(function) if is_function(function) => {
                self.optional_annotation(annotation);
                let is_arrow = function.kind() == "arrow_function";
                let this = if is_arrow { self.this } else { self.this_in_named_function(declaration.name) };
                self.function_symbol(declaration, function, this);
            }
            Some(class) if class.kind() == "class" => {
                self.class_symbol(declaration, class);
            }
            _ => {
                let open = self.out.open(declaration);
                let initial = self.optional_kept_value(value);
                let declared = annotation.map_or(initial, |annotation| self.annotation(annotation));
                self.out.yields(declared, annotation);
                self.out.close(open);
            }
        }
    }

    /// Reads `left = right` or `left += right`, and returns the value that is assigned.
    pub fn assignment(&mut self, node: Node) -> ExprId {
        let documented = self.documented(node, Tag::Type);
        let written = self.visit_field(node, "right");
        let value = self.out.first(&[documented, written]);
        let Some(left) = node.field("left") else { return value };
        self.visit(left);

        if left.text_of("object") == "this"
            && let Some(class) = self.this.class
        {
            self.out.add_member(class, left.text_of("property"), Space::TERM, value, Reach::Both);
        } else if left.kind() == "identifier"
            && let Some((scope, declared)) = self.out.local(left.text())
        {
            // A variable keeps the type that it was declared with. The new value counts only if that is unknown.
            let held = self.out.first(&[declared, value]);
            self.out.hoist(scope, left.text(), Space::TERM, held);
        }
        value
    }

    /// Binds each name in `pattern` to its part of `value`, in all of `scope`.
    pub fn bind_pattern(&mut self, pattern: Node, value: ExprId, scope: ScopeId) {
        match pattern.kind() {
            "identifier" | "shorthand_property_identifier_pattern" => {
                self.out.hoist(scope, pattern.text(), Space::TERM, value);
            }
            "object_pattern" => self.bind_object_pattern(pattern, value, scope),
            "array_pattern" => self.bind_array_pattern(pattern, value, scope),
            "assignment_pattern" | "object_assignment_pattern" => {
                let default = self.visit_field(pattern, "right");
                let value_or_default = self.out.first(&[value, default]);
                if let Some(left) = pattern.field("left") {
                    self.bind_pattern(left, value_or_default, scope);
                }
            }
            "rest_pattern" => {
                for rest in pattern.children() {
                    self.bind_pattern(rest, value, scope);
                }
            }
            _ => {
                self.visit(pattern);
            }
        }
    }

    /// Binds `{ a, b: renamed, c = 1, ...rest }`. The rest is taken to be the whole object.
    fn bind_object_pattern(&mut self, pattern: Node, object: ExprId, scope: ScopeId) {
        for part in pattern.children() {
            let key = part.field("key").or(part.field("left")).unwrap_or(part);
            let is_rest = part.kind() == "rest_pattern";
            let value = if is_rest { object } else { self.out.member(object, unquoted(key), Space::ANY) };
            self.bind_pattern(part.field("value").unwrap_or(part), value, scope);
        }
    }

    /// Binds `[a, , b, ...rest]`. Positions are counted by commas, since a pattern can skip some.
    fn bind_array_pattern(&mut self, pattern: Node, array: ExprId, scope: ScopeId) {
        let mut position = 0;
        for part in pattern.tokens() {
            if part.text() == "," {
                position += 1;
            }
            match part.kind() {
                // Punctuation has no kind.
                "" => {}
                "rest_pattern" => self.bind_pattern(part, array, scope),
                _ => {
                    let tuple_item = self.out.item(array, position);
                    let any_item = self.out.implicit_call(array, "_item");
                    let item = self.out.first(&[tuple_item, any_item]);
                    self.bind_pattern(part, item, scope);
                }
            }
        }
    }
}
