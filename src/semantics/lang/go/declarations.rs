//! Reads Go's package clause, imports, functions, methods and type declarations.
//!
//! Invariant: a method is reported inside an extension of its receiver's type, because that type may be declared in
//! another file of the package.

use super::{Reader, constraints, type_name};
use crate::base::kinds::{EdgeKind, Kind, ParamKind, Visibility};
use crate::semantics::extract::{Declaration, Doc, Members, Node, fragment};
use crate::semantics::facts::{Expr, ExprId, Form, Reach, Space, TOP_LEVEL, UNKNOWN};

/// Any comment above a declaration is its documentation.
pub const DOC_MARKERS: [&str; 2] = ["//", "/*"];
/// `go test` runs the functions whose names start with one of these.
const TEST_PREFIXES: [&str; 3] = ["Test", "Benchmark", "Fuzz"];

/// The `s` in `func (s *Server) Run()`.
struct Receiver<'t> {
    name: &'t str,
    value: ExprId,
}

impl Reader<'_> {
    /// Reads `node` if it is a declaration, and returns whether it was one.
    pub fn declare(&mut self, node: Node) -> bool {
        match (node.kind(), node.field("name")) {
            ("package_clause", _) => self.package_clause(node),
            ("import_spec", alias) => self.import(node, alias),
            ("function_declaration", Some(name)) => {
                let kind = if is_test(node, name.text()) { Kind::Test } else { Kind::Function };
                self.function(kind, node, name, None);
            }
            ("method_declaration", Some(name)) => self.method(node, name),
            ("type_spec" | "type_alias", Some(name)) => self.type_declaration(node, name),
            ("var_spec" | "const_spec", _) => self.variables(node),
            _ => return false,
        }
        true
    }

    fn package_clause(&mut self, node: Node) {
        self.out.set_package(node.first().map_or("", Node::text));
        self.out.document(&Doc::above(node, &DOC_MARKERS));
        self.out.import_statement(node);
        if let Some(written) = constraints::written_above(node) {
            let text = self.out.name(&written);
            let constraint = self.out.add(Expr::Mention(text));
            self.out.add_member(TOP_LEVEL, constraints::MEMBER, Space::MACRO, constraint, Reach::Inside);
        }
    }

    fn import(&mut self, node: Node, alias: Option<Node>) {
        self.out.import_statement(node);
        let path = node.text_of("path").trim_matches(['"', '`']);
        let package = self.out.import(path);
        self.out.refer(EdgeKind::Import, package, node);
        match alias.map_or(likely_package_name(path), Node::text) {
            "." => self.out.wildcard(package, Reach::Inside),
            name => {
                self.out.define(name, Space::TYPE, package, Reach::Inside);
                self.packages.insert(name.to_owned());
            }
        }
    }

    fn function(&mut self, kind: Kind, node: Node, name: Node, receiver: Option<Receiver>) {
        self.out.define_symbol(name.text(), Space::TERM, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(declaration(kind, node, name));
        self.type_parameters(node);
        if let Some(receiver) = receiver {
            self.out.bind(receiver.name, Space::TERM, receiver.value);
        }
        for param in self.parameters(node.field("parameters")) {
            let param_kind = if param.is_variadic() { ParamKind::Variadic } else { ParamKind::Positional };
            let annotation = param.declaration.field("type").map(fragment);
            self.out.param(param.name, param_kind, annotation, None, param.value);
        }
        let returns = self.result(node);
        self.out.yields(returns, node.field("result"));
        self.function_body(node, returns);
        self.out.close(open);
    }

    fn method(&mut self, node: Node, name: Node) {
        let Some(receiver) = node.field("receiver").and_then(Node::first) else { return };
        let Some(owner) = receiver.field("type").and_then(type_name) else { return };
        let extension = Declaration { form: Form::Extension, ..Declaration::new(Kind::Class, owner).named(owner) };
        let open = self.out.open(extension);
        // In `func (s *Stack[T]) Pop() T`, the receiver declares the type parameter `T`.
        for part in receiver.descendants() {
            if part.kind() == "type_identifier" && part != owner {
                self.out.type_param(part.text(), UNKNOWN, None);
            }
        }
        let value = self.annotation_of(receiver, "type");
        self.out.yields(value, None);
        self.out.enter_members(Members::Hidden);
        self.function(Kind::Method, node, name, Some(Receiver { name: receiver.text_of("name"), value }));
        self.out.close(open);
    }

    /// Reads one entry of a `type` statement.
    fn type_declaration(&mut self, node: Node, name: Node) {
        let Some(underlying) = node.field("type") else { return };
        let is_alias = node.kind() == "type_alias";
        let kind = match underlying.kind() {
            "struct_type" if !is_alias => Kind::Class,
            "interface_type" if !is_alias => Kind::Interface,
            _ => Kind::Type,
        };
        // Unlike an alias, `type Celsius float64` is a new type that can have methods of its own.
        let form = if kind == Kind::Type && !is_alias { Form::Nominal } else { Form::Plain };
        let body = if kind == Kind::Class { underlying.first() } else { Some(underlying) };

        self.out.define_symbol(name.text(), Space::ANY, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(Declaration { form, body, ..declaration(kind, node, name) });
        self.type_parameters(node);
        if is_alias {
            let aliased = self.annotation(underlying);
            self.out.yields(aliased, None);
        } else if form == Form::Nominal {
            let base = self.annotation(underlying);
            self.out.base(base);
        } else {
            self.members(underlying);
        }
        if kind == Kind::Interface {
            // A signature ends where the body starts, and an interface's body includes this keyword.
            self.out.definition().signature += " interface";
        }
        self.out.close(open);
    }

    /// Reads the fields of a struct type or the methods of an interface type.
    pub fn members(&mut self, node: Node) {
        let outer = self.out.enter_members(Members::Hidden);
        let list = node.child("field_declaration_list").unwrap_or(node);
        for member in list.children() {
            match (member.kind(), member.field("name")) {
                ("method_elem", Some(name)) => self.function(Kind::Method, member, name, None),
                ("field_declaration", Some(_)) => self.named_fields(member),
                _ => self.embedded_type(member),
            }
        }
        self.out.leave(outer);
    }
}

/// Describes the symbol that `node` declares. If `node` is the only entry of a `type`, `var` or `const` statement,
/// the whole statement is the declaration.
pub fn declaration<'t>(kind: Kind, node: Node<'t>, name: Node<'t>) -> Declaration<'t> {
    let statement = node.parent().filter(|parent| parent.kind().ends_with("_declaration") && !parent.has_token("("));
    let outer = statement.unwrap_or(node);
    let is_exported = name.text().starts_with(char::is_uppercase);
    Declaration {
        visibility: if is_exported { Visibility::Public } else { Visibility::Internal },
        doc: Doc::above(outer, &DOC_MARKERS),
        body: node.field("body"),
        ..Declaration::new(kind, outer).named(name)
    }
}

fn is_test(function: Node, name: &str) -> bool {
    let takes_testing = function.text_of("parameters").contains("testing.");
    takes_testing && TEST_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// Guesses a package's name from its import path: `redis` for `github.com/redis/go-redis/v9`.
pub fn likely_package_name(path: &str) -> &str {
    let last = path.rsplit('/').find(|part| !is_major_version(part)).unwrap_or(path);
    last.trim_start_matches("go-").split(['.', '-']).next().unwrap_or(last)
}

fn is_major_version(part: &str) -> bool {
    part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok())
}
