//! Reads what gives JavaScript and TypeScript variables their values: declarators and assignments.
//!
//! Invariant: a variable becomes a symbol only if it stands directly in a module, or holds a function, a class or an
//! object with methods. Any other is bound as a local.

use super::Reader;
use super::declarations::assigned;
use super::jsdoc::Tag;
use super::literals::Wanted;
use super::shapes::{asserted_type, bare, defined_kind, function_in, has_one_declarator, is_object_with_methods};
use crate::base::kinds::Kind;
use crate::semantics::extract::{Declaration, Node};
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    /// Reads one `name: Type = value` of a `const`, `let`, `var` or `using` statement.
    pub fn declarator(&mut self, declarator: Node, statement: Node) {
        let Some(name) = declarator.field("name") else { return };
        let value = declarator.field("value");
        self.demand_exhaustion(declarator);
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
        let declared = self.initialized(statement, value, annotation);
        let is_var = statement.kind() == "variable_declaration";
        let scope = if is_var { self.function_scope } else { self.out.scope() };
        self.bind_pattern(pattern, declared, scope);
    }

    /// Reads the type and the initial value of the variable or field that `node` declares, and returns what it holds.
    pub fn initialized(&mut self, node: Node, value: Option<Node>, annotation: Option<Node>) -> ExprId {
        let declared = self.declared_type(node, annotation);
        let initial = self.visit_optional_wanted(value, Wanted::kept(declared));
        if annotation.is_some() { declared } else { self.out.first(&[declared, initial]) }
    }

    /// Reads the type that an annotation gives to `node`, or else its doc comment.
    pub fn declared_type(&mut self, node: Node, annotation: Option<Node>) -> ExprId {
        match annotation {
            Some(annotation) => self.annotation(annotation),
            None => self.documented(node, Tag::Type),
        }
    }

    /// Reads a symbol that is whatever its value is: a function, a class or a variable.
    pub fn value_symbol(&mut self, declaration: Declaration, value: Option<Node>, annotation: Option<Node>) {
        match value.map(bare) {
            _ if let Some(value) = value
                && let Some(function) = function_in(value) =>
            {
                let is_arrow = function.kind() == "arrow_function";
                let this = if is_arrow { self.this } else { self.this_in_named_function(declaration.name) };
                let asserted = asserted_type(value, function);
                if let Some(written) = annotation.or(asserted) {
                    self.annotated_function_symbol(declaration, function, this, written);
                } else {
                    let documented = self.documented(declaration.node, Tag::Type);
                    self.typed_function_symbol(declaration, function, this, documented);
                }
                // With both, the assertion is read only for the types that it names.
                if annotation.is_some() {
                    self.optional_annotation(asserted);
                }
            }
            Some(class) if class.kind() == "class" => {
                self.class_symbol(declaration, class);
            }
            _ => {
                let node = declaration.node;
                let open = self.out.open(declaration);
                let declared = match value {
                    // Methods can be assigned to the object later, so a doc comment must not replace its own type.
                    Some(object) if object.kind() == "object" && annotation.is_none() => {
                        let documented = self.documented(node, Tag::Type);
                        self.visit_wanted(object, Wanted::kept(documented))
                    }
                    _ => self.initialized(node, value, annotation),
                };
                self.out.yields(declared, annotation);
                self.out.close(open);
            }
        }
    }

    /// Reads `left = right` or `left += right`, and returns the value that is assigned.
    pub fn assignment(&mut self, node: Node) -> ExprId {
        let Some(left) = node.field("left") else { return self.visit_children(node) };
        let right = node.field("right");
        // The TypeScript grammar takes `using name = value` for an assignment.
        if node.has_token("using") {
            self.plain_variable(node, left, right, None);
            return UNKNOWN;
        }
        if matches!(left.kind(), "object_pattern" | "array_pattern") {
            let value = self.visit_optional(right);
            self.assign_pattern(left, value);
            return value;
        }

        let documented = self.documented(node, Tag::Type);
        let target = self.write(left);
        let expected = if documented == UNKNOWN { target } else { documented };
        let written = self.visit_optional_wanted(right, Wanted::passed(expected));
        let value = self.out.first(&[documented, written]);
        if left.text_of("object") == "this"
            && let Some(class) = self.this.class
        {
            self.assign_to_this(class, node, value);
        } else if left.kind() == "identifier"
            && !self.in_template
            && let Some((scope, declared)) = self.out.local(left.text())
        {
            // A variable keeps the type that it was declared with. The new value counts only if that is unknown.
            let either = self.out.first(&[declared, value]);
            let held = self.out.held(either);
            self.out.hoist(scope, left.text(), Space::TERM, held);
        }
        value
    }
}
