//! Declarations and the statements that bind names.

use super::{Reader, assigned, bare, is_function, unquoted};
use crate::base::kinds::Kind;
use crate::semantics::extract::{Declaration, Members, Node, ScopeId, children};
use crate::semantics::facts::{Expr, ExprId, Form, Space, UNKNOWN};
use crate::semantics::lang::Walk;

pub fn has_methods(object: Node) -> bool {
    object.children().any(|member| {
        let value = member.field("value").map(bare);
        member.kind() == "method_definition"
            || value.is_some_and(|value| is_function(value) || value.kind() == "object" && has_methods(value))
    })
}

impl Reader<'_> {
    /// Returns whether `node` is a statement that needs no further reading.
    pub fn statement(&mut self, node: Node) -> bool {
        match node.kind() {
            "import_statement" => self.import(node),
            "export_statement" => self.export(node),
            "function_declaration" | "generator_function_declaration" | "function_signature" => {
                let form = if node.field("body").is_some() { Form::Plain } else { Form::Overload };
                let declaration = self.declare(Declaration::new(Kind::Function, node), Space::TERM);
                let this = self.constructed(declaration.name);
                self.function_symbol(Declaration { form, ..declaration }, node, this);
            }
            "class_declaration" | "abstract_class_declaration" => {
                let declaration = self.declare(Declaration::new(Kind::Class, node), Space::ANY);
                self.class_symbol(declaration, node);
            }
            "interface_declaration" => {
                let declaration = self.declare(Declaration::new(Kind::Interface, node), Space::TYPE);
                self.class_symbol(declaration, node);
            }
            "type_alias_declaration" => {
                let declaration = self.declare(Declaration::new(Kind::Type, node), Space::TYPE);
                let open = self.out.open(Declaration { body: node.field("value"), ..declaration });
                self.type_parameters(node, true);
                let value = node.field("value").map_or(UNKNOWN, |value| self.annotation(value));
                self.out.yields(value, None);
                self.out.close(open);
            }
            "enum_declaration" => {
                let declaration = self.declare(Declaration::new(Kind::Enum, node), Space::ANY);
                let open = self.out.open(declaration);
                for variant in children(node.field("body")) {
                    self.out.field(unquoted(variant.field("name").unwrap_or(variant)), None);
                    self.visit_field(variant, "value");
                }
                self.out.close(open);
            }
            "internal_module" | "module" => {
                let name = node.field("name").map_or("", unquoted);
                let declaration =
                    self.declare(Declaration { name, ..Declaration::new(Kind::Module, node) }, Space::ANY);
                let open = self.out.open(declaration);
                self.out.enter_members(Members::Module);
                children(node.field("body")).for_each(|child| _ = self.visit(child));
                self.out.close(open);
            }
            "lexical_declaration" | "variable_declaration" | "using_declaration" => {
                node.children().for_each(|declarator| self.declarator(declarator, node));
            }
            "return_statement" => {
                let value = node.first().map_or(UNKNOWN, |value| self.named_value(value));
                self.out.returned(value);
            }
            "statement_block" | "for_statement" | "switch_body" | "for_in_statement" | "catch_clause" => {
                self.block(node)
            }
            "if_statement" => self.branch(node),
            _ => return false,
        }
        true
    }

    /// By convention, a function whose name starts with a capital is a constructor.
    fn constructed(&mut self, name: &str) -> (ExprId, Option<crate::semantics::facts::SymbolIndex>) {
        let function = self.out.next_symbol();
        match crate::semantics::lang::starts_upper(name) {
            true => (self.out.receiver(function), Some(function)),
            false => (UNKNOWN, None),
        }
    }

    fn block(&mut self, node: Node) {
        let outer = self.out.enter();
        match (node.kind(), node.field("left").or(node.field("parameter"))) {
            ("for_in_statement" | "catch_clause", Some(pattern)) => {
                let iterable = self.visit_field(node, "right");
                let item = if node.has_token("of") { self.out.implicit_call(iterable, "_item") } else { UNKNOWN };
                self.bind_pattern(pattern, item, self.out.scope());
                self.visit_field(node, "body");
            }
            _ => _ = self.visit_children(node),
        }
        self.out.leave(outer);
    }

    fn branch(&mut self, node: Node) {
        let Some(test) = node.field("condition") else { return };
        self.visit_where(test, node.field("consequence"));
        self.visit_field(node, "alternative");
    }

    /// Reads `test`, then `node`, which runs only if the test holds.
    pub fn visit_where(&mut self, test: Node, node: Option<Node>) -> ExprId {
        self.scoped(|this| {
            this.narrow(bare(test));
            this.visit_optional(node)
        })
    }

    /// Reads a test, and gives variables the types that it shows them to have.
    fn narrow(&mut self, test: Node) {
        if test.text_of("operator") == "&&" {
            return test.children().for_each(|part| self.narrow(bare(part)));
        }
        let result = self.visit(test);
        let (name, value) = match (test.text_of("operator"), test.field("right")) {
            ("instanceof", Some(class)) => {
                let class = self.path(class);
                (test.field("left"), self.out.instance(class))
            }
            _ => (test.field("arguments").and_then(Node::first), self.out.implicit_call(result, "_tested")),
        };
        if let Some(name) = name.filter(|name| name.kind() == "identifier" && self.out.local(name.text()).is_some()) {
            let declared = self.out.lookup(name.text(), Space::TERM);
            let value = if test.kind() == "call_expression" {
                self.out.add(Expr::Narrowed { declared, tested: value })
            } else {
                value
            };
            self.out.bind(name.text(), Space::TERM, value);
        }
    }

    fn declarator(&mut self, declarator: Node, statement: Node) {
        let Some(name) = declarator.field("name") else { return };
        let value = declarator.field("value");
        if value.is_some_and(|value| self.require(name, value, statement)) {
            return;
        }
        let annotation = declarator.field("type").and_then(Node::first);
        let inner = value.map(bare);
        let kind = match inner {
            Some(function) if is_function(function) => Kind::Function,
            Some(class) if class.kind() == "class" => Kind::Class,
            _ if statement.has_token("const") => Kind::Constant,
            _ => Kind::Variable,
        };
        let is_named_object = inner.is_some_and(|object| object.kind() == "object" && has_methods(object));
        if name.kind() != "identifier" || kind.is_variable() && !self.out.in_module() && !is_named_object {
            let options =
                [self.documented(statement, "@type", ""), value.map_or(UNKNOWN, |value| self.named_value(value))];
            let initial = self.out.first(&options);
            let declared = annotation.map_or(initial, |annotation| self.annotation(annotation));
            let scope = if statement.kind() == "variable_declaration" { self.function_scope } else { self.out.scope() };
            return self.bind_pattern(name, declared, scope);
        }
        let is_alone = statement.children().nth(1).is_none();
        let node = if is_alone { statement } else { declarator };
        let space = if kind == Kind::Class { Space::ANY } else { Space::TERM };
        let declaration = self.declare(assigned(kind, node, name, value), space);
        self.value_symbol(declaration, value, annotation);
    }

    /// A symbol that is whatever its value is: a function, a class or a variable.
    pub fn value_symbol(&mut self, declaration: Declaration, value: Option<Node>, annotation: Option<Node>) {
        match value.map(bare) {
            Some(function) if is_function(function) => {
                annotation.map(|annotation| self.annotation(annotation));
                let this = match function.kind() {
                    "arrow_function" => self.receiver_of(function),
                    _ => self.constructed(declaration.name),
                };
                self.function_symbol(declaration, function, this);
            }
            Some(class) if class.kind() == "class" => _ = self.class_symbol(declaration, class),
            _ => {
                let open = self.out.open(declaration);
                let initial = value.map_or(UNKNOWN, |value| self.named_value(value));
                let declared = annotation.map_or(initial, |annotation| self.annotation(annotation));
                self.out.yields(declared, annotation);
                self.out.close(open);
            }
        }
    }

    pub fn bind_pattern(&mut self, pattern: Node, value: ExprId, scope: ScopeId) {
        match pattern.kind() {
            "identifier" | "shorthand_property_identifier_pattern" => {
                self.out.hoist(scope, pattern.text(), Space::TERM, value);
            }
            "object_pattern" => {
                for part in pattern.children() {
                    let key = part.field("key").or(part.field("left")).unwrap_or(part);
                    let member = self.out.member(value, unquoted(key), Space::ANY);
                    let member = if part.kind() == "rest_pattern" { value } else { member };
                    self.bind_pattern(part.field("value").unwrap_or(part), member, scope);
                }
            }
            "array_pattern" => {
                let mut position = 0;
                for part in pattern.tokens() {
                    position += usize::from(part.text() == ",");
                    if !part.kind().is_empty() {
                        let options = [self.out.item(value, position), self.out.implicit_call(value, "_item")];
                        let item = if part.kind() == "rest_pattern" { value } else { self.out.first(&options) };
                        self.bind_pattern(part, item, scope);
                    }
                }
            }
            "assignment_pattern" | "object_assignment_pattern" => {
                let options = [value, self.visit_field(pattern, "right")];
                let value = self.out.first(&options);
                pattern.field("left").inspect(|&left| self.bind_pattern(left, value, scope));
            }
            "rest_pattern" => pattern.children().for_each(|rest| self.bind_pattern(rest, value, scope)),
            _ => _ = self.visit(pattern),
        }
    }
}
