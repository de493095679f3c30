//! Tells JavaScript and TypeScript statements apart, and reads blocks, enums, namespaces and type aliases.
//!
//! Invariant: a declaration's name is bound before its symbol is opened, so the name belongs to the scope around it.

use super::Reader;
use super::declarations::doc_above;
use super::functions::Context;
use super::literals::Wanted;
use super::shapes::unquoted;
use crate::base::kinds::Kind;
use crate::semantics::extract::{Declaration, Members, Node, children};
use crate::semantics::facts::{Expr, Form, Reach, Space, SymbolIndex, UNKNOWN};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    /// Reads `node` if it is a statement or clause with a rule of its own, and returns whether it was one.
    pub fn statement(&mut self, node: Node) -> bool {
        match node.kind() {
            "import_statement" => self.import(node),
            "export_statement" => self.export(node),
            "function_declaration" | "generator_function_declaration" | "function_signature" => {
                self.function_declaration(node);
            }
            "class_declaration" | "abstract_class_declaration" => {
                let declaration = self.declare(Declaration::new(Kind::Class, node), Space::ANY);
                self.class_symbol(declaration, node);
            }
            "interface_declaration" => {
                let declaration = self.declare(Declaration::new(Kind::Interface, node), Space::TYPE);
                let interface = self.class_symbol(declaration, node);
                self.augment(node, interface);
            }
            "type_alias_declaration" => self.type_alias(node),
            "enum_declaration" => self.enum_declaration(node),
            "internal_module" | "module" => self.namespace(node),
            "lexical_declaration" | "variable_declaration" | "using_declaration" => {
                for declarator in node.children() {
                    self.declarator(declarator, node);
                }
            }
            "return_statement" => {
                let value = self.visit_optional_wanted(node.first(), Wanted::kept(self.expected_result));
                self.out.returned(value);
            }
            "statement_block" | "for_statement" | "switch_body" => {
                self.demand_exhaustion(node);
                self.scoped(|reader| reader.visit_children(node));
            }
            "for_in_statement" | "catch_clause" => self.scoped(|reader| reader.block_with_variable(node)),
            "if_statement" => self.branch(node),
            _ => return false,
        }
        true
    }

    /// Gives the members of `interface` to the outside type of its name, if `node` declares it to add to that type.
    fn augment(&mut self, node: Node, interface: SymbolIndex) {
        let Some(name) = node.field("name") else { return };
        let mut ancestors = node.ancestors();
        let is_augmentation = ancestors.any(|outer| match outer.kind() {
            "ambient_declaration" => outer.has_token("global"),
            "module" => outer.field("name").is_some_and(|module| module.kind() == "string"),
            // A file of declarations adds to `Window` without a block around it.
            "program" => name.text() == "Window" && node.parent() == Some(outer),
            _ => false,
        });
        if !is_augmentation {
            return;
        }
        let extension = Declaration { form: Form::Extension, ..Declaration::new(Kind::Class, name).named(name) };
        let open = self.out.open(extension);
        let extended = self.out.library(name.text(), Vec::new());
        self.out.yields(extended, None);
        let added = self.out.instance_of(interface);
        self.out.base(added);
        self.out.close(open);
    }

    fn type_alias(&mut self, node: Node) {
        let aliased = node.field("value");
        let declaration = self.declare(Declaration::new(Kind::Type, node), Space::TYPE);
        let open = self.out.open(Declaration { body: aliased, ..declaration });
        self.type_parameters(node, Context::Symbol);
        let params = children(node.field("type_parameters"));
        self.alias_params = params.map(|param| param.text_of("name").to_owned()).collect();
        let value = self.naming_fields(true, |reader| reader.optional_annotation(aliased));
        self.alias_params.clear();
        self.out.yields(value, None);
        self.out.close(open);
    }

    fn enum_declaration(&mut self, node: Node) {
        let declaration = self.declare(Declaration::new(Kind::Enum, node), Space::ANY);
        let open = self.out.open(declaration);
        let instance = self.out.instance_of(open.id);
        let mut last_value = None;
        let mut steps = 0;
        for variant in children(node.field("body")) {
            let name = variant.field("name").unwrap_or(variant);
            let value = variant.field("value");
            // The variants are bound as locals too, since the value of one can name another without the enum.
            let symbol = self.out.add(Expr::Symbol(self.out.next_symbol()));
            self.out.add_member(open.id, unquoted(name), Space::ANY, symbol, Reach::Both);
            let declaration = Declaration {
                name: unquoted(name),
                body: value,
                doc: doc_above(variant),
                ..Declaration::new(Kind::Variant, variant).named(name)
            };
            let open_variant = self.out.open_field(declaration, Space::TERM, None);
            self.visit_optional(value);
            self.out.yields(instance, None);
            if value.is_some() {
                last_value = value;
                steps = 0;
            } else {
                self.out.counts_from(last_value, steps);
                steps += 1;
            }
            self.out.close(open_variant);
        }
        self.out.close(open);
    }

    /// Reads `namespace Name { … }` or `declare module "name" { … }`.
    fn namespace(&mut self, node: Node) {
        let name = node.field("name").map_or("", unquoted);
        let declaration = self.declare(Declaration { name, ..Declaration::new(Kind::Module, node) }, Space::ANY);
        let open = self.out.open(declaration);
        self.out.enter_members(Members::Module);
        for statement in children(node.field("body")) {
            self.visit(statement);
        }
        self.out.close(open);
    }

    /// Reads `for (item of items)`, `for (key in object)` or `catch (error)`. Only the first has a known value.
    fn block_with_variable(&mut self, node: Node) {
        let Some(pattern) = node.field("left").or(node.field("parameter")) else {
            self.visit_children(node);
            return;
        };
        let iterable = self.visit_field(node, "right");
        let value = if node.has_token("of") { self.out.implicit_call(iterable, "_item") } else { UNKNOWN };
        self.bind_pattern(pattern, value, self.out.scope());
        self.visit_field(node, "body");
    }

    fn branch(&mut self, node: Node) {
        let Some(test) = node.field("condition") else { return };
        self.visit_where(test, node.field("consequence"), UNKNOWN);
        self.visit_field(node, "alternative");
    }
}
