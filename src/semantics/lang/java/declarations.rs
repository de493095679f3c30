//! Reads Java's packages, imports and types, and hands their members to the module that reads them.
//!
//! Invariant: what the compiler adds to a type, such as a record's accessors, is bound as a member
//! and is never a symbol.

use super::{Reader, declaration, has_modifier};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Members, Node, children};
use crate::semantics::facts::{ExprId, Form, Reach, Space, SymbolIndex, special};
use crate::semantics::lang::{Walk, last_segment, without_spaces};

/// The abstract method of an interface that has exactly one, and that a lambda can therefore implement.
fn only_abstract_method(interface: Node) -> Option<Node> {
    let mut methods = children(interface.field("body"))
        .filter(|member| member.kind() == "method_declaration" && member.field("body").is_none());
    let first = methods.next()?;
    if methods.next().is_some() { None } else { Some(first) }
}

impl Reader<'_> {
    /// Reads `node` if it is a declaration, and returns whether it is.
    pub fn declare(&mut self, node: Node) -> bool {
        match node.kind() {
            "package_declaration" => self.package(node),
            "import_declaration" => self.import(node),
            "class_declaration" | "record_declaration" => self.class(Kind::Class, node),
            "interface_declaration" | "annotation_type_declaration" => self.class(Kind::Interface, node),
            "enum_declaration" => self.class(Kind::Enum, node),
            "method_declaration" | "annotation_type_element_declaration" => self.method(Kind::Method, node),
            "constructor_declaration" | "compact_constructor_declaration" => self.method(Kind::Constructor, node),
            "field_declaration" | "constant_declaration" | "local_variable_declaration" => self.variables(node),
            "enum_constant" => self.enum_constant(node),
            "module_declaration" => {}
            _ => return false,
        }
        true
    }

    fn package(&mut self, node: Node) {
        let name = node.children().last().map_or("", Node::text);
        self.out.set_package(&without_spaces(name));
        self.out.import_statement(node);
    }

    fn import(&mut self, node: Node) {
        self.out.import_statement(node);
        let path = without_spaces(node.first().map_or("", Node::text));
        if node.child("asterisk").is_some() {
            let container = self.out.absolute(&path, Space::TYPE);
            self.out.wildcard(container, Reach::Inside);
            return;
        }
        // A static import can name a field, a method or a type.
        let space = if node.has_token("static") { Space::ANY } else { Space::TYPE };
        let imported = self.out.absolute(&path, space);
        self.out.refer(EdgeKind::Import, imported, node);
        self.out.define(last_segment(&path), space, imported, Reach::Inside);
    }

    fn class(&mut self, kind: Kind, node: Node) {
        self.out.define_symbol(node.text_of("name"), Space::TYPE, self.out.next_symbol(), Reach::Both);
        let form = if has_modifier(node, "abstract") { Form::Abstract } else { Form::Plain };
        let open = self.out.open(Declaration { form, ..declaration(kind, node) });
        self.visit_optional(node.child("modifiers"));
        self.type_parameters(node);
        self.bases(node);
        let instance = self.out.instance_of(open.id);
        if kind == Kind::Enum {
            let base = self.out.library("Enum", vec![instance]);
            self.out.base(base);
        }

        self.out.enter_members(Members::Seen);
        self.record_components(node);
        // To call a value of a functional interface is to call its method.
        if kind == Kind::Interface
            && let Some(method) = only_abstract_method(node)
        {
            let method = self.out.member(instance, method.text_of("name"), Space::CALL);
            self.out.bind(special::CALL, Space::CALL, method);
        }
        if let Some(body) = node.field("body") {
            self.class_body(open.id, body);
        }
        self.out.close(open);
    }

    fn bases(&mut self, class: Node) {
        for clause in class.children() {
            let edge = match clause.kind() {
                "superclass" | "extends_interfaces" => EdgeKind::Extends,
                "super_interfaces" => EdgeKind::Implements,
                _ => continue,
            };
            for name in clause.child("type_list").unwrap_or(clause).children() {
                let base = self.named_type(name, edge);
                self.out.base(base);
            }
        }
    }

    /// Binds the field `x` and the method `x()` of `record Point(int x)`.
    fn record_components(&mut self, record: Node) {
        for component in children(record.field("parameters")) {
            let name = component.text_of("name");
            let value = self.annotation_of(component);
            let accessor = self.out.function(Vec::new(), value);
            self.out.bind(name, Space::VALUE, value);
            self.out.bind(name, Space::CALL, accessor);
        }
    }

    fn class_body(&mut self, class: SymbolIndex, body: Node) {
        let outer_class = std::mem::replace(&mut self.class, class);
        self.visit_children(body);
        self.class = outer_class;
    }

    /// Reads `RED(255) { … }`, which calls the enum's constructor and may have a body of its own.
    fn enum_constant(&mut self, node: Node) {
        let name = node.text_of("name");
        let value = self.out.instance_of(self.class);
        self.out.bind(name, Space::VALUE, value);
        self.out.field(name, None);
        self.call_constructor(value, node);
        if let Some(body) = node.field("body") {
            self.anonymous_class(body, value, name);
        }
    }

    /// `name` is that of the enum constant that has this body, and is empty for `new Base() { … }`.
    pub fn anonymous_class(&mut self, body: Node, base: ExprId, name: &str) {
        let open = self.out.open(Declaration { name, form: Form::Anonymous, ..Declaration::new(Kind::Class, body) });
        self.out.base(base);
        self.out.enter_members(Members::Seen);
        self.class_body(open.id, body);
        self.out.close(open);
    }
}
