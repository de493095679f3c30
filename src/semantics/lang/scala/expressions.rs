//! Works out the value of each expression, and sends each definition to its reader.
//!
//! Invariant: a name without arguments is recorded as a reference. The linker makes a call of that if the name turns out
//! to be a method without parameters.

use super::{Reader, TERMS, plain_name};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::lang::{Walk, tuple_position};

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier"
            | "operator_identifier"
            | "field_expression"
            | "stable_identifier"
            | "postfix_expression"
            | "generic_function" => self.use_of_name(node),
            "call_expression" | "infix_expression" if self.test_block(node).is_some() => UNKNOWN,
            "call_expression" => self.call(node),
            "infix_expression" => self.infix_call(node),
            "instance_expression" => self.creation(node),
            "assignment_expression" => self.assignment(node),
            "wildcard" => self.placeholder(),
            "lambda_expression" | "case_block" | "indented_cases" => self.function_value(node, None),
            "block" | "indented_block" => self.scoped(|reader| reader.statements(Some(node))),
            "parenthesized_expression" | "prefix_expression" | "method_value" | "interpolation" => {
                self.visit_optional(node.first())
            }
            "tuple_expression" => {
                let items = self.visit_all(node);
                self.out.tuple(items)
            }
            "ascription_expression" => {
                let value = self.visit_optional(node.first());
                let declared = self.annotation(node.field("type"));
                self.out.first(&[declared, value])
            }
            "if_expression" => {
                node.fields("condition").for_each(|part| _ = self.visit(part));
                let branches = ["consequence", "alternative"].map(|branch| self.visit_field(node, branch));
                self.out.union(branches.into())
            }
            "match_expression" => {
                let subject = self.visit_field(node, "value");
                self.cases(node.field("body"), subject)
            }
            "try_expression" => self.visit_all(node).first().copied().unwrap_or(UNKNOWN),
            "catch_clause" if node.field("pattern").is_some() => self.scoped(|reader| reader.case(node, UNKNOWN)),
            "for_expression" => self.scoped(|reader| reader.comprehension(node)),
            "interpolated_string_expression" => self.interpolated(node),
            "annotation" => {
                self.annotation(node.field("name"));
                node.fields("arguments").for_each(|list| _ = self.arguments(UNKNOWN, list, None));
                UNKNOWN
            }
            "null_literal" => self.out.add(Expr::Null),
            _ if let Some(class) = type_of_literal(node) => self.out.library(class, Vec::new()),
            kind if (kind.ends_with("_type") && kind != "self_type") || kind.ends_with("type_identifier") => {
                self.annotation(Some(node))
            }
            _ => {
                self.definition(node);
                UNKNOWN
            }
        }
    }
}

impl Reader<'_> {
    /// Reads a definition, or the parts of anything else that has no value.
    fn definition(&mut self, node: Node) {
        match node.kind() {
            "package_clause" | "package_object" => self.package(node),
            "import_declaration" | "export_declaration" => self.import(node),
            "function_definition" | "function_declaration" => self.function(node, None),
            "extension_definition" => self.extension(node),
            "val_definition" | "val_declaration" | "var_definition" | "var_declaration" => self.variable(node),
            "given_definition" => self.given(node),
            "type_definition" => self.type_alias(node),
            "simple_enum_case" | "full_enum_case" => self.enum_case(node),
            "self_type" | "end_marker" | "modifiers" => {}
            _ => _ = self.statements(Some(node)),
        }
    }

    /// What a name, `base.name` or `name[Types]` refers to, and the node of the name. It records no use of that name.
    pub fn path<'t>(&mut self, node: Node<'t>) -> (ExprId, Option<Node<'t>>) {
        match (node.kind(), node.first()) {
            ("identifier", _) if node.text() == "this" => (self.enclosing.this, None),
            ("identifier", _) if node.text() == "super" => (self.out.add(Expr::Super(self.enclosing.class)), None),
            ("identifier", _) if node.text() == "_root_" => (self.out.import(""), None),
            ("identifier" | "operator_identifier", _) if node.text() == "???" => (UNKNOWN, None),
            ("identifier" | "operator_identifier", _) => (self.out.lookup(plain_name(node), TERMS), Some(node)),
            ("field_expression" | "stable_identifier" | "postfix_expression", Some(base)) => {
                let name = node.children().last().unwrap_or(base);
                if name.text() == "this" {
                    let outer = self.out.lookup(plain_name(base), Space::TYPE);
                    return (self.out.instance(outer), None);
                }
                let base = self.visit(base);
                if let Some(position) = tuple_position(name.text(), '_') {
                    let (item, member) = (self.out.item(base, position), self.out.member(base, name.text(), TERMS));
                    self.out.refer(EdgeKind::Reference, member, name);
                    return (self.out.first(&[item, member]), None);
                }
                (self.out.member(base, plain_name(name), TERMS), Some(name))
            }
            ("generic_function", Some(generic)) => {
                let (named, name) = self.path(generic);
                let types = self.annotations_in(node.field("type_arguments"));
                match (name.map_or(generic.text(), Node::text), types.first()) {
                    ("asInstanceOf" | "super", Some(&written)) => (written, None),
                    _ => (self.out.apply(named, types), name),
                }
            }
            _ => (self.visit(node), None),
        }
    }

    fn use_of_name(&mut self, node: Node) -> ExprId {
        let (named, name) = self.path(node);
        let Some(name) = name else { return named };
        self.out.refer(EdgeKind::Reference, named, name);
        // Every type has this method, whatever the library stub says of the receiver.
        if name.text() == "toString" { self.out.library("String", Vec::new()) } else { self.out.bare(named) }
    }

    /// Reads `total = 0`, which may call the method `total_=`, or `items(0) = item`, which calls `update`.
    fn assignment(&mut self, node: Node) -> ExprId {
        let Some(target) = node.field("left") else { return UNKNOWN };
        if target.kind() == "call_expression" {
            let container = self.visit_field(target, "function");
            let update = self.out.member(container, "update", Space::CALL);
            let mut values =
                target.field("arguments").map(|list| self.arguments(update, list, None)).unwrap_or_default();
            values.push(self.visit_field(node, "right"));
            self.out.refer_call(update, values, target);
            return UNKNOWN;
        }
        let base = target.field("value").map(|base| self.visit(base));
        let name = target.field("field").unwrap_or(target);
        let mut named = |name: &str| match base {
            Some(base) => self.out.member(base, name, Space::TERM),
            None => self.out.lookup(name, Space::TERM),
        };
        let (variable, setter) = (named(plain_name(name)), named(&format!("{}_=", plain_name(name))));
        self.out.refer(EdgeKind::Write, variable, name);
        let value = self.visit_as(node.field("right"), variable);
        self.out.refer_call_of_value(setter, vec![value], name);
        UNKNOWN
    }

    /// `sql"…"` calls the method `sql` of a string context.
    fn interpolated(&mut self, node: Node) -> ExprId {
        let parts = children(node.child("interpolated_string")).filter(|part| part.kind() == "interpolation");
        let values = parts.map(|part| self.visit(part)).collect();
        match node.field("interpolator") {
            Some(name) if !matches!(name.text(), "s" | "f" | "raw") => {
                let context = self.out.library("StringContext", Vec::new());
                let method = self.out.member(context, name.text(), Space::CALL);
                let result = self.out.refer_call(method, values, name);
                self.out.add(Expr::Narrowed { declared: UNKNOWN, tested: result })
            }
            _ => self.out.library("String", Vec::new()),
        }
    }
}

fn type_of_literal(node: Node) -> Option<&'static str> {
    match node.kind() {
        "integer_literal" if node.text().ends_with(['l', 'L']) => Some("Long"),
        "integer_literal" => Some("Int"),
        "floating_point_literal" if node.text().ends_with(['f', 'F']) => Some("Float"),
        "floating_point_literal" => Some("Double"),
        "boolean_literal" => Some("Boolean"),
        "character_literal" => Some("Char"),
        "string" => Some("String"),
        _ => None,
    }
}
