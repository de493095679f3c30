//! Imports, functions, methods, types and package variables.

use super::{Reader, type_name};
use crate::base::kinds::{EdgeKind, Kind, ParamKind, Visibility};
use crate::semantics::extract::{Declaration, Doc, Members, Node, children, fragment};
use crate::semantics::facts::{ExprId, Form, Reach, Space, UNKNOWN};
use crate::semantics::lang::Walk;

/// Any comment above a declaration is its documentation.
const DOC_MARKERS: [&str; 2] = ["//", "/*"];

/// `node` may be the only entry of a `type`, `var` or `const` statement, which is then part of it.
fn declaration<'t>(kind: Kind, node: Node<'t>, name: Node<'t>) -> Declaration<'t> {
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

/// The name that a package most likely has, from its import path.
fn default_name(path: &str) -> &str {
    let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let last = path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path);
    last.trim_start_matches("go-").split(['.', '-']).next().unwrap_or(last)
}

impl Reader<'_> {
    /// Returns whether `node` is a declaration.
    pub fn declare(&mut self, node: Node) -> bool {
        match (node.kind(), node.field("name")) {
            ("package_clause", _) => {
                self.out.set_package(node.first().map_or("", Node::text));
                self.out.document(&Doc::above(node, &DOC_MARKERS));
                self.out.import_statement(node);
            }
            ("import_spec", name) => self.import(node, name),
            ("function_declaration", Some(name)) => {
                let takes_testing = node.text_of("parameters").contains("testing.");
                let is_test = takes_testing && ["Test", "Benchmark", "Fuzz"].iter().any(|p| name.text().starts_with(p));
                self.function(if is_test { Kind::Test } else { Kind::Function }, node, name, None);
            }
            ("method_declaration", Some(name)) => self.method(node, name),
            ("type_spec" | "type_alias", Some(name)) => self.type_spec(node, name),
            ("var_spec" | "const_spec", _) => self.variables(node),
            _ => return false,
        }
        true
    }

    fn import(&mut self, node: Node, name: Option<Node>) {
        self.out.import_statement(node);
        let path = node.text_of("path").trim_matches(['"', '`']);
        let package = self.out.import(path);
        self.out.refer(EdgeKind::Import, package, node);
        match name.map_or(default_name(path), Node::text) {
            "." => self.out.wildcard(package, Reach::Inside),
            name => self.out.define(name, Space::TYPE, package, Reach::Inside),
        }
    }

    fn function(&mut self, kind: Kind, node: Node, name: Node, receiver: Option<(&str, ExprId)>) {
        self.out.define_symbol(name.text(), Space::TERM, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(declaration(kind, node, name));
        self.type_parameters(node);
        receiver.inspect(|(name, value)| self.out.bind(name, Space::TERM, *value));
        for (name, param, value) in self.parameters(node.field("parameters")) {
            let is_variadic = param.kind() == "variadic_parameter_declaration";
            let kind = if is_variadic { ParamKind::Variadic } else { ParamKind::Positional };
            self.out.param(name, kind, param.field("type").map(fragment), None, value);
        }
        let returns = self.result(node);
        self.out.yields(returns, node.field("result"));
        self.visit_field(node, "body");
        self.out.close(open);
    }

    fn method(&mut self, node: Node, name: Node) {
        let Some(receiver) = node.field("receiver").and_then(Node::first) else { return };
        let Some(owner) = receiver.field("type").and_then(type_name) else { return };
        let open =
            self.out.open(Declaration { form: Form::Extension, ..Declaration::new(Kind::Class, owner).named(owner) });
        let arguments = receiver.descendants().filter(|part| part.kind() == "type_identifier" && *part != owner);
        arguments.for_each(|argument| self.out.type_param(argument.text(), UNKNOWN, None));
        let target = self.annotation_of(receiver, "type");
        self.out.yields(target, None);
        self.out.enter_members(Members::Hidden);
        self.function(Kind::Method, node, name, Some((receiver.text_of("name"), target)));
        self.out.close(open);
    }

    fn type_spec(&mut self, node: Node, name: Node) {
        let Some(underlying) = node.field("type") else { return };
        let (kind, form, body) = match underlying.kind() {
            _ if node.kind() == "type_alias" => (Kind::Type, Form::Plain, Some(underlying)),
            "struct_type" => (Kind::Class, Form::Plain, underlying.first()),
            "interface_type" => (Kind::Interface, Form::Plain, Some(underlying)),
            _ => (Kind::Type, Form::Nominal, Some(underlying)),
        };
        self.out.define_symbol(name.text(), Space::ANY, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(Declaration { form, body, ..declaration(kind, node, name) });
        self.type_parameters(node);
        match (kind, form) {
            (Kind::Type, Form::Plain) => {
                let value = self.annotation(underlying);
                self.out.yields(value, None);
            }
            (Kind::Type, _) => {
                let value = self.annotation(underlying);
                self.out.base(value);
            }
            _ => self.members(underlying),
        }
        if kind == Kind::Interface {
            self.out.definition().signature += " interface";
        }
        self.out.close(open);
    }

    /// The fields of a struct type or the methods of an interface type.
    pub fn members(&mut self, node: Node) {
        let outer = self.out.enter_members(Members::Hidden);
        for member in node.child("field_declaration_list").unwrap_or(node).children() {
            let annotation = member.field("type").or(member.first());
            match (member.kind(), member.field("name"), annotation) {
                ("method_elem", Some(name), _) => self.function(Kind::Method, member, name, None),
                (_, Some(_), Some(annotation)) => {
                    let value = self.annotation(annotation);
                    for name in member.fields("name") {
                        self.out.bind(name.text(), Space::TERM, value);
                        self.out.field(name.text(), Some(annotation));
                    }
                }
                (_, None, Some(embedded)) => {
                    let value = self.named_type(embedded, EdgeKind::Extends);
                    self.out.base(value);
                    self.out.bind(type_name(embedded).map_or("", Node::text), Space::VALUE, value);
                    self.out.field(&fragment(embedded), None);
                }
                _ => {}
            }
        }
        self.out.leave(outer);
    }

    fn variables(&mut self, spec: Node) {
        let names: Vec<Node> = spec.fields("name").collect();
        if !self.out.in_module() {
            let values = self.values(spec.field("value"), names.len());
            let declared = spec.field("type").map(|annotation| self.annotation(annotation));
            return names
                .iter()
                .zip(values)
                .for_each(|(n, v)| self.out.bind(n.text(), Space::TERM, declared.unwrap_or(v)));
        }
        let kind = if spec.kind() == "const_spec" { Kind::Constant } else { Kind::Variable };
        let mut values = children(spec.field("value"));
        for name in names {
            let value = values.next();
            // `var _ Interface = value` only checks a type.
            if name.text() == "_" {
                self.annotation_of(spec, "type");
                value.map(|value| self.visit(value));
                continue;
            }
            self.out.define_symbol(name.text(), Space::TERM, self.out.next_symbol(), Reach::Both);
            let open = self.out.open(Declaration { body: value, ..declaration(kind, spec, name) });
            let initial = value.map_or(UNKNOWN, |value| self.visit(value));
            // In a group of constants, an entry without a value repeats the type before it.
            let typed =
                std::iter::once(spec).chain(spec.preceding()).find(|s| s.field("value").or(s.field("type")).is_some());
            if kind == Kind::Constant && (value.is_none() || spec.descendants().any(|part| part.kind() == "iota")) {
                let position = spec.preceding().filter(|earlier| earlier.kind() == spec.kind()).count();
                self.out.counts_from(typed.and_then(|typed| typed.field("value")), position);
            }
            let options = [typed.map_or(UNKNOWN, |typed| self.annotation_of(typed, "type")), initial];
            let declared = self.out.first(&options);
            self.out.yields(declared, spec.field("type"));
            self.out.close(open);
        }
    }
}
