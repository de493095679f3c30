//! Imports, types, methods and fields.

use super::Reader;
use super::types::erased;
use crate::base::kinds::{EdgeKind, Kind, ParamKind, Visibility};
use crate::semantics::extract::{Declaration, Doc, Members, Node, children, fragment};
use crate::semantics::facts::{ExprId, Form, Reach, Space, UNKNOWN, special};
use crate::semantics::lang::{Walk, last_segment, without_spaces};

fn has_modifier(node: Node, word: &str) -> bool {
    node.child("modifiers").is_some_and(|modifiers| modifiers.has_token(word))
}

fn in_interface(node: Node) -> bool {
    node.parent().is_some_and(|body| matches!(body.kind(), "interface_body" | "annotation_type_body"))
}

fn declaration(kind: Kind, node: Node) -> Declaration {
    let visibility = match () {
        _ if has_modifier(node, "private") => Visibility::Private,
        _ if has_modifier(node, "protected") => Visibility::Protected,
        _ if has_modifier(node, "public") || in_interface(node) => Visibility::Public,
        _ => Visibility::Internal,
    };
    Declaration { visibility, doc: Doc::above(node, &["/**"]), ..Declaration::new(kind, node) }
}

fn is_abstract(method: Node) -> bool {
    method.kind() == "method_declaration" && method.field("body").is_none()
}

impl Reader<'_> {
    /// Returns whether `node` is a declaration.
    pub fn declare(&mut self, node: Node) -> bool {
        match node.kind() {
            "package_declaration" => {
                self.out.set_package(&without_spaces(node.children().last().map_or("", Node::text)));
                self.out.import_statement(node);
            }
            "import_declaration" => self.import(node),
            "class_declaration" | "record_declaration" => self.class(Kind::Class, node),
            "interface_declaration" | "annotation_type_declaration" => self.class(Kind::Interface, node),
            "enum_declaration" => self.class(Kind::Enum, node),
            "method_declaration" | "annotation_type_element_declaration" => self.method(Kind::Method, node),
            "constructor_declaration" | "compact_constructor_declaration" => self.method(Kind::Constructor, node),
            "field_declaration" | "constant_declaration" | "local_variable_declaration" => self.variables(node),
            "enum_constant" => {
                let value = self.out.instance_of(self.class);
                self.out.bind(node.text_of("name"), Space::VALUE, value);
                self.out.field(node.text_of("name"), None);
                let constructor = self.out.member(value, special::CONSTRUCTOR, Space::CALL);
                self.call(constructor, node, node);
                node.field("body").inspect(|&body| self.anonymous_class(body, value, node.text_of("name")));
            }
            "module_declaration" => {}
            _ => return false,
        }
        true
    }

    fn import(&mut self, node: Node) {
        self.out.import_statement(node);
        let path = without_spaces(node.first().map_or("", Node::text));
        let is_wildcard = node.child("asterisk").is_some();
        let space = if node.has_token("static") && !is_wildcard { Space::ANY } else { Space::TYPE };
        let imported = self.out.absolute(&path, space);
        if is_wildcard {
            self.out.wildcard(imported, Reach::Inside);
        } else {
            self.out.refer(EdgeKind::Import, imported, node);
            self.out.define(last_segment(&path), space, imported, Reach::Inside);
        }
    }

    fn class(&mut self, kind: Kind, node: Node) {
        self.out.define_symbol(node.text_of("name"), Space::TYPE, self.out.next_symbol(), Reach::Both);
        let form = if has_modifier(node, "abstract") { Form::Abstract } else { Form::Plain };
        let open = self.out.open(Declaration { form, ..declaration(kind, node) });
        node.child("modifiers").map(|modifiers| self.visit(modifiers));
        self.type_parameters(node);
        for clause in node.children() {
            let edge = match clause.kind() {
                "superclass" | "extends_interfaces" => EdgeKind::Extends,
                "super_interfaces" => EdgeKind::Implements,
                _ => continue,
            };
            for base in clause.child("type_list").unwrap_or(clause).children() {
                let base = self.named_type(base, edge);
                self.out.base(base);
            }
        }
        let this = self.out.instance_of(open.id);
        if kind == Kind::Enum {
            let base = self.out.library("Enum", vec![this]);
            self.out.base(base);
        }
        self.out.enter_members(Members::Seen);
        for component in children(node.field("parameters")) {
            let value = self.variable_type(component, component);
            let accessor = self.out.function(Vec::new(), value);
            self.out.bind(component.text_of("name"), Space::VALUE, value);
            self.out.bind(component.text_of("name"), Space::CALL, accessor);
        }
        let mut required = children(node.field("body")).filter(|&member| is_abstract(member));
        if let (Kind::Interface, Some(only), None) = (kind, required.next(), required.next()) {
            let method = self.out.member(this, only.text_of("name"), Space::CALL);
            self.out.bind(special::CALL, Space::CALL, method);
        }
        let outer = std::mem::replace(&mut self.class, open.id);
        children(node.field("body")).for_each(|member| _ = self.visit(member));
        self.class = outer;
        self.out.close(open);
    }

    /// `name` is that of the enum constant that has this body.
    pub fn anonymous_class(&mut self, body: Node, base: ExprId, name: &str) {
        let open = self.out.open(Declaration { name, form: Form::Anonymous, ..Declaration::new(Kind::Class, body) });
        self.out.base(base);
        self.out.enter_members(Members::Seen);
        let outer = std::mem::replace(&mut self.class, open.id);
        self.visit_children(body);
        self.class = outer;
        self.out.close(open);
    }

    fn method(&mut self, kind: Kind, node: Node) {
        let record = node.parent().and_then(Node::parent).filter(|_| node.kind() == "compact_constructor_declaration");
        let params =
            || children(record.unwrap_or(node).field("parameters")).filter(|p| p.kind() != "receiver_parameter");
        let annotations = || children(node.child("modifiers"));
        let name = if kind == Kind::Constructor { special::CONSTRUCTOR } else { node.text_of("name") };
        self.out.define_symbol(name, Space::CALL, self.out.next_symbol(), Reach::Both);
        let is_test = annotations().any(|annotation| annotation.text_of("name").ends_with("Test"));
        let open = self.out.open(Declaration {
            form: if has_modifier(node, "static") { Form::Static } else { Form::Plain },
            suffix: format!("({})", params().map(erased).collect::<Vec<_>>().join(",")),
            ..declaration(if is_test { Kind::Test } else { kind }, node)
        });
        self.type_parameters(node);
        node.children()
            .filter(|part| matches!(part.kind(), "modifiers" | "throws"))
            .for_each(|part| _ = self.visit(part));
        for param in params() {
            let (name, annotation, value) = self.parameter(param);
            let kind = if param.kind() == "spread_parameter" { ParamKind::Variadic } else { ParamKind::Positional };
            self.out.param(name, kind, annotation.map(fragment), None, value);
        }
        let returns = self.variable_type(node, node);
        self.out.yields(returns, node.field("type"));
        self.visit_field(node, "body");
        self.out.close(open);
    }

    /// Binds a parameter. Gives its name, its type as written, and the type of one argument.
    pub fn parameter<'t>(&mut self, param: Node<'t>) -> (&'t str, Option<Node<'t>>, ExprId) {
        param.child("modifiers").map(|modifiers| self.visit(modifiers));
        let Some(declarator) = param.child("variable_declarator") else {
            let value = self.variable_type(param, param);
            self.out.bind(param.text_of("name"), Space::VALUE, value);
            return (param.text_of("name"), param.field("type"), value);
        };
        let annotation = param.children().find(|part| part.kind() != "modifiers");
        let item = annotation.map_or(UNKNOWN, |annotation| self.annotation(annotation));
        let items = self.out.library("Array", vec![item]);
        self.out.bind(declarator.text_of("name"), Space::VALUE, items);
        (declarator.text_of("name"), annotation, item)
    }

    fn variables(&mut self, node: Node) {
        let is_field = node.kind() != "local_variable_declaration";
        let is_alone = node.fields("declarator").nth(1).is_none();
        let is_static = is_field && (has_modifier(node, "static") || in_interface(node));
        node.child("modifiers").map(|modifiers| self.visit(modifiers));
        for declarator in node.fields("declarator") {
            let Some(name) = declarator.field("name") else { continue };
            if is_static {
                let is_final = has_modifier(node, "final") || in_interface(node);
                let whole = declaration(if is_final { Kind::Constant } else { Kind::Variable }, node);
                let own = if is_alone { node } else { declarator };
                self.out.define_symbol(name.text(), Space::VALUE, self.out.next_symbol(), Reach::Both);
                let open = self.out.open(Declaration {
                    node: own,
                    outer: own,
                    shared: node.field("type").filter(|_| !is_alone),
                    body: declarator.field("value"),
                    ..whole.named(name)
                });
                let value = self.variable_type(node, declarator);
                self.out.yields(value, node.field("type"));
                self.visit_field(declarator, "value");
                self.out.close(open);
                continue;
            }
            let options = [self.variable_type(node, declarator), self.visit_field(declarator, "value")];
            self.out.bind(name.text(), Space::VALUE, options[usize::from(node.text_of("type") == "var")]);
            if is_field {
                self.out.field(name.text(), node.field("type"));
            }
        }
    }
}
