//! Reads C++'s declaration statements, which hold variables, fields and prototypes.
//!
//! Invariant: a variable is a symbol only where it is defined directly in a file or a namespace. A
//! field is a member that its class's card lists, and a local is only bound.

use super::Reader;
use crate::base::kinds::Kind;
use crate::semantics::extract::{Declaration, Node};
use crate::semantics::facts::{ExprId, Reach, Space};
use crate::semantics::lang::Walk;
use crate::semantics::lang::c::{function_layer, has_body, has_specifier, layers};

/// One of the variables of a statement such as `Cache small, *large = make();`.
#[derive(Clone, Copy)]
struct Variable<'t> {
    statement: Node<'t>,
    declarator: Node<'t>,
    name: Node<'t>,
    /// A value of the type that the statement writes.
    declared: ExprId,
}

/// Whether a declarator declares one object, and not a pointer, a reference or an array.
fn is_plain_object(declarator: Node) -> bool {
    layers(declarator)
        .all(|layer| !matches!(layer.kind(), "pointer_declarator" | "array_declarator" | "reference_declarator"))
}

impl Reader<'_> {
    pub fn variables(&mut self, statement: Node) {
        let in_block = self.out.namespace().is_none();
        let declared = self.annotation_of(statement);
        let is_extern = has_specifier(statement, "extern");
        for declarator in statement.fields("declarator") {
            let Some(name) = layers(declarator).last() else { continue };
            let variable = Variable { statement, declarator, name, declared };
            if in_block {
                self.bind_variable(variable);
            } else if let Some(function) = function_layer(declarator) {
                self.prototype(statement, function, name, declared);
            } else if !self.out.in_module() {
                self.field(variable);
            } else if is_extern || name.kind() != "identifier" {
                // Like `int Cache::count = 0;`, this adds no name, but its value may hold references.
                self.initial_value(variable);
            } else {
                self.global(variable);
            }
        }
    }

    fn bind_variable(&mut self, variable: Variable) {
        let value = self.initial_value(variable);
        self.bind_declared(variable.name, value);
    }

    fn field(&mut self, field: Variable) {
        self.bind_variable(field);
        let shown_type = field.statement.field("type").filter(|&annotation| !has_body(annotation));
        self.out.field(field.name.text(), shown_type);
    }

    fn global(&mut self, variable: Variable) {
        let Variable { statement, declarator, name, .. } = variable;
        let annotation = statement.field("type");
        let is_const = has_specifier(statement, "const") || has_specifier(statement, "constexpr");
        let kind = if is_const { Kind::Constant } else { Kind::Variable };
        let mut declaration =
            Declaration { body: declarator.field("value"), ..self.declaration(kind, statement, name) };
        // Another variable, or a class that is defined in place, keeps this one from spanning the statement.
        let shares_statement = statement.fields("declarator").nth(1).is_some() || annotation.is_some_and(has_body);
        if shares_statement {
            declaration.node = declarator;
            declaration.outer = declarator;
        }

        self.out.define_symbol(name.text(), Space::TERM, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(declaration);
        let value = self.initial_value(variable);
        self.out.yields(value, annotation);
        self.out.close(open);
    }

    /// Binds a name, or the names of `auto [key, value]`, whose value is taken for a `std::pair`.
    pub fn bind_declared(&mut self, name: Node, value: ExprId) {
        if name.kind() != "structured_binding_declarator" {
            self.out.bind(name.text(), Space::TERM, value);
            return;
        }
        for (position, part) in name.children().enumerate() {
            let member_name = match position {
                0 => "first",
                1 => "second",
                _ => "_",
            };
            let member = self.out.member(value, member_name, Space::VALUE);
            self.out.bind(part.text(), Space::TERM, member);
        }
    }

    /// Reads a variable's initializer. Gives the declared type if that is known, and else the initializer's.
    fn initial_value(&mut self, variable: Variable) -> ExprId {
        let Variable { statement, declarator, declared, .. } = variable;
        let value = declarator.field("value").or(statement.field("default_value")).or(statement.field("value"));
        let arguments = match value {
            Some(list) if list.kind().ends_with("_list") => Some(list),
            // In a block, the grammar reads `Lock guard(mutex)` as a prototype.
            _ => declarator.field("parameters"),
        };
        let is_constructed = arguments.is_some() && is_plain_object(declarator);
        let initial = match statement.field("type") {
            Some(class) if is_constructed => self.construct(class, arguments),
            _ => self.visit_optional(value),
        };
        self.out.first(&[declared, initial])
    }
}
