//! Reads C's functions, parameters and variables.
//!
//! Invariant: only a definition at the top level of a file becomes a symbol. A prototype or an
//! `extern` declaration binds nothing, so a use of its name leads to the definition.

use super::declarators::{function_layer, layers, name_in, type_text};
use super::fields::dimensions;
use super::{Reader, declaration, has_body, has_specifier};
use crate::base::kinds::{EdgeKind, Kind, ParamKind};
use crate::base::text;
use crate::semantics::extract::{Declaration, Node, children};
use crate::semantics::facts::{ExprId, Reach, Space, UNKNOWN};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    /// Reads the references in a declarator's array sizes and parameter lists. Gives the value of what it declares,
    /// which is `base` unless that is a function or a pointer to one.
    pub fn declared(&mut self, base: ExprId, declarator: Node) -> ExprId {
        let mut value = base;
        for layer in layers(declarator) {
            self.visit_field(layer, "size");
            if let Some(parameters) = layer.field("parameters") {
                // The parameters of a prototype must not hide names after it.
                self.scoped(|reader| reader.visit(parameters));
                value = UNKNOWN;
            }
        }
        value
    }

    /// Reads what the grammar takes for a function's definition, which may be a macro and a block.
    pub fn function_definition(&mut self, node: Node) {
        let declarator = node.field("declarator");
        if let Some(function) = declarator.and_then(function_layer)
            && let Some(name) = declarator.and_then(name_in)
        {
            if self.out.in_module() {
                self.function(node, function, name);
            } else {
                self.macro_block(node, Some(name));
            }
        } else {
            self.macro_block(node, node.field("type"));
        }
    }

    /// Reads a macro that is followed by a block, such as `EACH_ITEM(item) { … }` inside a function.
    fn macro_block(&mut self, node: Node, name: Option<Node>) {
        if let Some(name) = name
            && name.is_leaf()
        {
            self.out.refer_name(EdgeKind::Call, name, Space::CALL);
        }
        self.visit_field(node, "body");
    }

    /// `function` is the layer of the declarator that has the parameters.
    fn function(&mut self, node: Node, function: Node, name: Node) {
        self.out.define_symbol(name.text(), Space::TERM, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(declaration(Kind::Function, node, name));
        let returns = self.visit_field(node, "type");
        self.out.yields(returns, None);
        for param in children(function.field("parameters")) {
            if param.text() != "void" {
                self.add_to_signature(param);
                self.visit(param);
            }
        }
        // The return type runs on into the declarator, which holds the star of `char *name()`.
        let type_start = node.field("type").unwrap_or(node).start();
        self.out.definition().returns = Some(text::collapse(node.source_between(type_start, function.start())));
        self.visit_field(node, "body");
        self.out.close(open);
    }

    fn add_to_signature(&mut self, param: Node) {
        let name = param.field("declarator").and_then(name_in);
        let kind = if param.kind() == "variadic_parameter" { ParamKind::Variadic } else { ParamKind::Positional };
        self.out.param(name.map_or("", Node::text), kind, Some(type_text(param, name)), None, UNKNOWN);
    }

    pub fn bind_parameter(&mut self, param: Node) {
        let base = self.visit_field(param, "type");
        let Some(declarator) = param.field("declarator") else { return };
        let value = self.declared(base, declarator);
        if let Some(name) = name_in(declarator) {
            self.out.bind(name.text(), Space::TERM, value);
        }
    }

    /// Reads a declaration such as `int count = 0, next(void);`, which can mix variables and prototypes.
    pub fn variables(&mut self, node: Node) {
        let is_extern = has_specifier(node, "extern");
        let defines_variable = |declarator: Node| !is_extern && function_layer(declarator).is_none();
        let defines_globals = self.out.in_module() && node.fields("declarator").any(defines_variable);

        // Each global reads the type itself, so that the reference is its own. Otherwise it is read once, here.
        let mut annotation = node.field("type");
        let mut base = UNKNOWN;
        if !defines_globals || annotation.is_some_and(has_body) {
            base = self.visit_optional(annotation);
            annotation = None;
        }

        for declarator in node.fields("declarator") {
            let name = if defines_variable(declarator) { name_in(declarator) } else { None };
            if defines_globals && let Some(name) = name {
                self.global(node, declarator, name, annotation, base);
                continue;
            }
            let value = self.declared(base, declarator);
            // A variable is seen by its own initializer, as in `Item *item = malloc(sizeof(item->size))`.
            if let Some(name) = name {
                self.out.bind(name.text(), Space::TERM, value);
            }
            self.initializer(declarator.field("value"), value, dimensions(Some(declarator)));
        }
    }

    /// `annotation` is absent if the statement also defines its type. Then `defined` is an instance of that.
    fn global(&mut self, statement: Node, declarator: Node, name: Node, annotation: Option<Node>, defined: ExprId) {
        let kind = if has_specifier(statement, "const") { Kind::Constant } else { Kind::Variable };
        let value = declarator.field("value");
        let mut variable = Declaration { body: value, ..declaration(kind, statement, name) };
        let shares_statement = annotation.is_none() || statement.fields("declarator").nth(1).is_some();
        if shares_statement {
            variable = Declaration { node: declarator, outer: declarator, shared: annotation, ..variable };
        }

        self.out.define_symbol(name.text(), Space::TERM, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(variable);
        let base = annotation.map_or(defined, |annotation| self.visit(annotation));
        let holds = self.declared(base, declarator);
        self.out.yields(holds, annotation);
        self.initializer(value, holds, dimensions(Some(declarator)));
        self.out.close(open);
    }
}
