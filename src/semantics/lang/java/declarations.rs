//! Reads Java's packages, imports and types, and hands their members to the module that reads them.
//!
//! Invariant: what the compiler adds to a type, such as a record's accessors, is bound as a member
//! and is never a symbol.

use std::mem;

use super::{Reader, declaration, has_modifier};
use crate::base::kinds::{EdgeKind, Kind, Visibility};
use crate::semantics::extract::{Declaration, Members, Node, children};
use crate::semantics::facts::{ExprId, Form, Reach, Space, SymbolIndex, special};
use crate::semantics::frameworks::reading;
use crate::semantics::lang::{Walk, jvm, last_segment, without_spaces};

/// The member of the package `a.b` that holds what `module a.b { … }` exports.
const EXPORTS: &str = "<exports>";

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
            "module_declaration" => self.module(node),
            _ => return false,
        }
        true
    }

    fn package(&mut self, node: Node) {
        let name = node.children().last().map_or("", Node::text);
        for annotation in node.children().filter(|part| part.kind().ends_with("annotation")) {
            self.visit(annotation);
        }
        self.out.set_package(&without_spaces(name));
        self.out.import_statement(node);
    }

    fn import(&mut self, node: Node) {
        self.out.import_statement(node);
        let path = without_spaces(node.first().map_or("", Node::text));
        self.out.note_import(&path);
        if node.child("asterisk").is_some() {
            let container = self.out.absolute(&path, Space::TYPE);
            self.out.refer(EdgeKind::Import, container, node);
            self.out.wildcard(container, Reach::Inside);
            return;
        }
        // The parser has not seen the second word of `import module java.base;`.
        if node.descendants().any(|leaf| leaf.hidden_words().next().is_some()) {
            let module = self.out.absolute(&path, Space::TYPE);
            self.out.refer(EdgeKind::Import, module, node);
            let exports = self.out.member(module, EXPORTS, Space::TYPE);
            self.out.wildcard(exports, Reach::Inside);
            return;
        }
        // A static import can name a field, a method or a type.
        let space = if node.has_token("static") { Space::ANY } else { Space::TYPE };
        let imported = self.out.absolute(&path, space);
        self.out.refer(EdgeKind::Import, imported, node);
        self.out.define(last_segment(&path), space, imported, Reach::Inside);
    }

    /// Reads `module a.b { … }` for the packages that `import module a.b;` brings in, and for its services.
    fn module(&mut self, node: Node) {
        self.out.set_package(&without_spaces(node.text_of("name")));
        self.out.define_symbol(EXPORTS, Space::TYPE, self.out.next_symbol(), Reach::Both);
        let mut sources = Vec::new();
        for directive in children(node.field("body")) {
            if directive.has_token("exports")
                && let Some(package) = directive.field("package")
            {
                sources.push(self.out.absolute(&without_spaces(package.text()), Space::TYPE));
            } else if directive.fields("modifiers").any(|modifier| modifier.text() == "transitive") {
                let required = self.out.absolute(&without_spaces(directive.text_of("module")), Space::TYPE);
                sources.push(self.out.member(required, EXPORTS, Space::TYPE));
            } else if directive.has_token("uses") || directive.has_token("provides") {
                for service in directive.children() {
                    self.named_type(service, EdgeKind::Type);
                }
            }
        }
        let open = self.out.open(Declaration { name: "", ..Declaration::new(Kind::Module, node) });
        for source in sources {
            self.out.wildcard(source, Reach::Both);
        }
        self.out.close(open);
    }

    fn class(&mut self, kind: Kind, node: Node) {
        // Kotlin calls a class by its name to make an instance.
        let space = Space::TYPE.and(Space::CALL);
        let class = self.out.define_symbol(node.text_of("name"), space, self.out.next_symbol(), Reach::Both);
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
        if node.kind() == "record_declaration" {
            self.record_components(node);
        } else if kind == Kind::Class
            && node.field("body").and_then(|body| body.child("constructor_declaration")).is_none()
        {
            // Constructors are not inherited, so the class stands for its default one.
            self.out.bind(special::CONSTRUCTOR, Space::CALL, class);
        }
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
        reading::class(self, node);
        self.out.close(open);
    }

    fn bases(&mut self, class: Node) {
        for clause in class.children() {
            let edge = match clause.kind() {
                "superclass" | "extends_interfaces" => EdgeKind::Extends,
                "super_interfaces" => EdgeKind::Implements,
                "permits" => {
                    self.visit_children(clause);
                    continue;
                }
                _ => continue,
            };
            for name in clause.child("type_list").unwrap_or(clause).children() {
                let base = self.named_type(name, edge);
                self.out.base(base);
            }
        }
    }

    fn class_body(&mut self, class: SymbolIndex, body: Node) {
        let outer_class = mem::replace(&mut self.class, class);
        self.visit_children(body);
        self.class = outer_class;
    }

    /// Reads `RED(255) { … }`, which calls the enum's constructor and may have a body of its own.
    fn enum_constant(&mut self, node: Node) {
        let constant = Declaration { visibility: Visibility::Public, ..declaration(Kind::Variant, node) };
        let open = self.out.open_field(constant, Space::VALUE, None);
        let value = self.out.instance_of(self.class);
        self.out.yields(value, None);
        jvm::name_inner_symbols_after_class(self.out);
        self.visit_optional(node.child("modifiers"));
        self.call_constructor(value, node);
        if let Some(body) = node.field("body") {
            self.anonymous_class(body, value);
        }
        self.out.close(open);
    }

    /// Reads the body of `new Base() { … }`, or that of an enum constant.
    pub fn anonymous_class(&mut self, body: Node, base: ExprId) {
        let open = self.out.open(Declaration::new(Kind::Class, body));
        self.out.base(base);
        self.out.enter_members(Members::Seen);
        self.class_body(open.id, body);
        self.out.close(open);
    }
}
