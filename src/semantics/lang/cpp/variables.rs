//! Reads C++'s declaration statements, which hold variables, fields and prototypes.
//!
//! Invariant: a variable is a symbol only where it is defined directly in a file, a namespace or a
//! class. A local is only bound.

use super::Reader;
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Node, children};
use crate::semantics::facts::{Expr, ExprId, Operator, Reach, Space, UNKNOWN};
use crate::semantics::lang::Walk;
use crate::semantics::lang::c::{field_declaration, function_layer, has_body, has_specifier, layers};

/// One of the variables of a statement such as `Cache small, *large = make();`.
#[derive(Clone, Copy)]
struct Variable<'t> {
    statement: Node<'t>,
    declarator: Node<'t>,
    name: Node<'t>,
    /// A value of the type that the statement defines in place, if it does.
    defined: Option<ExprId>,
}

impl<'t> Variable<'t> {
    fn value(self) -> Option<Node<'t>> {
        // The value of a field is a sibling of its declarator.
        let mut after = self.declarator.following().take_while(|sibling| sibling.field_name() != "declarator");
        let beside = || after.find(|sibling| matches!(sibling.field_name(), "default_value" | "value"));
        self.declarator.field("value").or_else(beside)
    }
}

/// Whether a declarator declares one object, and not a pointer, a reference or an array.
fn is_plain_object(declarator: Node) -> bool {
    layers(declarator)
        .all(|layer| !matches!(layer.kind(), "pointer_declarator" | "array_declarator" | "reference_declarator"))
}

/// Tells the prototype `int open(int flags);` in a block from the variable `File file(path);`.
fn has_typed_parameters(function: Node) -> bool {
    children(function.field("parameters")).any(|param| {
        let is_named = param.field("declarator").is_some_and(|name| name.kind() == "identifier");
        let is_cast = param.field("declarator").is_some_and(|inner| inner.kind() == "abstract_function_declarator");
        let is_primitive = param.field("type").is_some_and(|annotation| annotation.kind() == "primitive_type");
        is_named || (is_primitive && !is_cast)
    })
}

impl Reader<'_> {
    pub fn variables(&mut self, statement: Node) {
        let in_block = self.out.namespace().is_none();
        let is_extern = has_specifier(statement, "extern");
        let defines_type = statement.field("type").is_some_and(has_body) || statement.field("declarator").is_none();
        let defined = if defines_type { Some(self.annotation_of(statement)) } else { None };
        for declarator in statement.fields("declarator") {
            let Some(name) = layers(declarator).last() else { continue };
            let variable = Variable { statement, declarator, name, defined };
            let function = function_layer(declarator);
            if in_block {
                if !is_extern && !function.is_some_and(has_typed_parameters) {
                    self.bind_variable(variable);
                }
            } else if let Some(function) = function {
                if defined.is_none() {
                    self.prototype(statement, function, name);
                }
            } else if !self.out.in_module() {
                self.field(variable);
            } else if is_extern || name.kind() != "identifier" {
                // Like `int Cache::count = 0;`, this adds no name, but its value may hold references.
                if name.kind() == "qualified_identifier" {
                    self.use_of_name(name, EdgeKind::Write);
                }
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
        let Variable { statement, declarator, name, .. } = field;
        let holder = if name.text().is_empty() { None } else { self.field_holder.clone() };
        let Some(holder) = holder else {
            return self.bind_variable(field);
        };
        // A structured binding asks for the fields of a struct by their positions.
        if let Some(position) = self.next_position
            && !has_specifier(statement, "static")
        {
            let symbol = self.out.add(Expr::Symbol(self.out.next_symbol()));
            self.out.add_member(self.class, &position.to_string(), Space::VALUE, symbol, Reach::Both);
            self.next_position = Some(position + 1);
        }

        let mut declaration = field_declaration(statement, declarator, name);
        declaration.owner = &holder;
        declaration.visibility = self.visibility;
        let spans_statement = declaration.node == statement;
        if spans_statement {
            declaration.body = field.value();
        }
        let shown_type = statement.field("type").filter(|&annotation| !has_body(annotation));
        let open = self.out.open_field(declaration, Space::TERM, shown_type);
        self.bind_template_parameters(statement);
        let value = self.initial_value(field);
        self.out.yields(value, shown_type);
        self.out.close(open);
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
        self.bind_template_parameters(statement);
        let value = self.initial_value(variable);
        self.out.yields(value, annotation);
        self.out.close(open);
    }

    /// Binds a name, or the names of `auto [key, value]`.
    pub fn bind_declared(&mut self, name: Node, value: ExprId) {
        if name.kind() != "structured_binding_declarator" {
            self.out.bind(name.text(), Space::TERM, value);
            return;
        }
        for (position, part) in name.children().enumerate() {
            let field = self.out.item(value, position);
            self.out.refer(EdgeKind::Destructure, field, part);
            self.out.bind(part.text(), Space::TERM, field);
        }
    }

    /// Reads a variable's type and initializer, and gives what it holds.
    fn initial_value(&mut self, variable: Variable) -> ExprId {
        let Variable { statement, declarator, defined, .. } = variable;
        let base = defined.unwrap_or_else(|| self.annotation_of(statement));
        for layer in layers(declarator) {
            self.visit_field(layer, "size");
        }
        let value = variable.value();
        let arguments = match value {
            Some(list) if list.kind().ends_with("_list") => Some(list),
            // In a block, the grammar reads `Lock guard(mutex)` as a prototype.
            _ => function_layer(declarator).and_then(|function| function.field("parameters")),
        };
        if arguments.is_none() {
            let initial = self.visit_optional(value);
            return self.variable_type(statement, Some(declarator), base, initial);
        }
        let is_constructed = defined.is_none() && is_plain_object(declarator);
        if is_constructed
            && base != UNKNOWN
            && let Some(class) = statement.field("type")
        {
            self.construct(class, arguments);
            return self.variable_type(statement, Some(declarator), base, UNKNOWN);
        }
        let is_array = layers(declarator).any(|layer| layer.kind() == "array_declarator");
        let mut initial = UNKNOWN;
        if is_array {
            for element in children(arguments) {
                self.value_for(Some(element), base);
            }
        } else if let [only] = self.arguments_for(arguments, base)[..] {
            initial = only;
        }
        self.variable_type(statement, Some(declarator), base, initial)
    }

    /// What a variable holds whose written type is `base`. Where that is `auto`, the `initial` value decides.
    pub fn variable_type(
        &mut self,
        statement: Node,
        declarator: Option<Node>,
        base: ExprId,
        initial: ExprId,
    ) -> ExprId {
        if base != UNKNOWN {
            let declared = self.shaped(statement, declarator, base);
            return self.out.first(&[declared, initial]);
        }
        let is_reference = declarator.into_iter().flat_map(layers).any(|layer| layer.kind() == "reference_declarator");
        if has_specifier(statement, "const") {
            self.unary(Operator::Const, initial)
        } else if is_reference {
            initial
        } else {
            self.unary(Operator::Copy, initial)
        }
    }
}
