//! Reads C#'s fields and local variables.
//!
//! Invariant: a field is a symbol only if it is `const` or `static`. Any other is a member that its
//! class's card lists.

use super::{Reader, declaration, has_modifier, initializer};
use crate::base::kinds::Kind;
use crate::semantics::extract::{Declaration, Node};
use crate::semantics::facts::{ExprId, Reach, Space};
use crate::semantics::lang::Walk;

fn declarators(list: Node) -> impl Iterator<Item = Node> {
    list.children().filter(|part| part.kind() == "variable_declarator")
}

/// The statement around a list of variables, which holds its modifiers.
fn statement_of(list: Node) -> Node {
    list.parent().unwrap_or(list)
}

impl Reader<'_> {
    /// Reads a list of variables such as `int low = 0, high`.
    pub fn variables(&mut self, list: Node) {
        let statement = statement_of(list);
        let is_field = statement.kind().ends_with("field_declaration");
        let is_static = is_field && (has_modifier(statement, "const") || has_modifier(statement, "static"));
        for declarator in declarators(list) {
            let Some(name) = declarator.field("name") else { continue };
            if is_static {
                self.static_field(list, declarator, name);
                continue;
            }
            let value = self.variable_value(list, declarator);
            self.out.bind(name.text(), Space::TERM, value);
            if is_field {
                self.out.field(name.text(), list.field("type"));
            }
        }
    }

    fn static_field(&mut self, list: Node, declarator: Node, name: Node) {
        let statement = statement_of(list);
        let annotation = list.field("type");
        let is_constant = has_modifier(statement, "const") || has_modifier(statement, "readonly");
        let kind = if is_constant { Kind::Constant } else { Kind::Variable };
        let mut field = Declaration { body: initializer(declarator), ..declaration(kind, statement).named(name) };
        let shares_statement = declarators(list).nth(1).is_some();
        if shares_statement {
            field = Declaration { node: declarator, outer: declarator, shared: annotation, ..field };
        }

        self.out.define_symbol(name.text(), Space::TERM, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(field);
        let value = self.variable_value(list, declarator);
        self.out.yields(value, annotation);
        self.out.close(open);
    }

    /// Reads a variable's type and initializer. Gives the written type, or for `var` the initializer's.
    fn variable_value(&mut self, list: Node, declarator: Node) -> ExprId {
        let annotation = list.field("type");
        let declared = self.optional_annotation(annotation);
        let initial = self.typed_value(initializer(declarator), annotation);
        let is_var = annotation.is_some_and(|annotation| annotation.kind() == "implicit_type");
        if is_var { initial } else { declared }
    }

    /// Reads a value whose type is written beside it, so that a bare `new(…)` constructs that type.
    pub fn typed_value(&mut self, value: Option<Node>, annotation: Option<Node>) -> ExprId {
        if let Some(creation) = value
            && creation.kind() == "implicit_object_creation_expression"
            && let Some(annotation) = annotation
        {
            // For `Item? item = new()`, the class is inside the written type.
            let class = annotation.field("type").unwrap_or(annotation);
            return self.construct(class, creation);
        }
        self.visit_optional(value)
    }
}
