//! Functions, variables and types.

use super::{Reader, declaration};
use crate::base::kinds::{EdgeKind, Kind, ParamKind};
use crate::base::text;
use crate::semantics::extract::{Declaration, Node, children};
use crate::semantics::facts::{Reach, Space, UNKNOWN};

/// A declarator, then those inside it, down to the name.
pub fn layers(declarator: Node) -> impl Iterator<Item = Node> {
    std::iter::successors(Some(declarator), |node| match node.kind() {
        "parenthesized_declarator" | "attributed_declarator" | "reference_declarator" | "variadic_declarator" => {
            node.first()
        }
        "operator_cast" => None,
        _ => node.field("declarator"),
    })
}

fn name_in(declarator: Node) -> Option<Node> {
    layers(declarator).last().filter(|name| name.kind().ends_with("identifier") || name.kind() == "primitive_type")
}

/// The layer with the parameters, if what is declared is a function and not a pointer to one.
pub fn function_layer(declarator: Node) -> Option<Node> {
    // A C++ conversion operator holds its parameters inside its name.
    if let Some(cast) = layers(declarator)
        .last()
        .and_then(|name| name.descendants().chain([name]).find(|part| part.kind() == "operator_cast"))
    {
        return cast.descendants().find(|part| part.kind() == "abstract_function_declarator");
    }
    let kinds = ["function_declarator", "pointer_declarator", "array_declarator"];
    layers(declarator).filter(|layer| kinds.contains(&layer.kind())).last().filter(|layer| layer.kind() == kinds[0])
}

/// The text of a declaration around its name, which is its type.
pub fn type_text(node: Node, name: Option<Node>) -> String {
    let last = node.field("declarator").or(node.field("type")).filter(|_| node.has_token("=")).unwrap_or(node).end();
    let (start, end) = name.map_or((last, last), |name| (name.start(), name.end()));
    text::collapse(&[node.source_between(node.start(), start), node.source_between(end, last)].concat())
}

impl Reader<'_> {
    /// Reads the references in a declarator, and gives the name that it declares.
    pub fn declared_name<'t>(&mut self, declarator: Node<'t>) -> Option<Node<'t>> {
        for part in layers(declarator).filter_map(|layer| layer.field("size").or(layer.field("parameters"))) {
            let outer = self.out.enter();
            self.visit(part);
            self.out.leave(outer);
        }
        name_in(declarator)
    }

    pub fn function(&mut self, node: Node) {
        let declarator = node.field("declarator");
        let function = declarator.and_then(function_layer);
        // Inside a function, this is a macro followed by a block, such as `for_each(item) { … }`.
        let name = declarator.and_then(name_in).filter(|_| function.is_some() && self.out.in_module());
        let (Some(name), Some(function)) = (name, function) else {
            let callee =
                function.and(declarator.and_then(name_in)).or(node.field("type")).filter(|name| name.is_leaf());
            callee.map(|name| self.out.refer_name(EdgeKind::Call, name, Space::CALL));
            return node.field("body").into_iter().for_each(|body| self.visit(body));
        };
        self.out.define_symbol(name.text(), Space::TERM, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(declaration(Kind::Function, node, name));
        node.field("type").inspect(|&annotation| self.visit(annotation));
        for param in children(function.field("parameters")).filter(|param| param.text() != "void") {
            let name = param.field("declarator").and_then(name_in);
            let kind = if param.kind() == "variadic_parameter" { ParamKind::Variadic } else { ParamKind::Positional };
            self.out.param(name.map_or("", Node::text), kind, Some(type_text(param, name)), None, UNKNOWN);
            self.visit(param);
        }
        let start = node.field("type").map_or(node.start(), Node::start);
        self.out.definition().returns = Some(text::collapse(node.source_between(start, function.start())));
        node.field("body").inspect(|&body| self.visit(body));
        self.out.close(open);
    }

    pub fn variables(&mut self, node: Node) {
        let is_extern = node.children().any(|part| part.text() == "extern");
        let is_alone = node.fields("declarator").nth(1).is_none();
        let mut annotation = node.field("type");
        let is_variable = |declarator: Node| function_layer(declarator).is_none() && !is_extern;
        if !self.out.in_module()
            || !node.fields("declarator").any(is_variable)
            || annotation.is_some_and(|a| a.field("body").is_some())
        {
            annotation.take().inspect(|&annotation| self.visit(annotation));
        }
        for declarator in node.fields("declarator") {
            let value = declarator.field("value");
            match self.declared_name(declarator).filter(|_| is_variable(declarator)) {
                Some(name) if self.out.in_module() => {
                    let is_const = node.children().any(|part| part.text() == "const");
                    let whole = declaration(if is_const { Kind::Constant } else { Kind::Variable }, node, name);
                    let own = if is_alone && annotation.is_some() { node } else { declarator };
                    self.out.define_symbol(name.text(), Space::TERM, self.out.next_symbol(), Reach::Both);
                    let shared = annotation.filter(|_| own != node);
                    let open = self.out.open(Declaration { node: own, outer: own, shared, body: value, ..whole });
                    self.out.yields(UNKNOWN, annotation);
                    annotation.into_iter().chain(value).for_each(|part| self.visit(part));
                    self.out.close(open);
                }
                Some(name) => {
                    value.inspect(|&value| self.visit(value));
                    self.out.bind(name.text(), Space::TERM, UNKNOWN);
                }
                None => value.into_iter().for_each(|value| self.visit(value)),
            }
        }
    }

    /// `typedef struct Tag { … } Name` is one symbol, which answers to both names.
    pub fn type_definition(&mut self, node: Node) {
        let Some(annotation) = node.field("type") else { return };
        let mut declarators = node.fields("declarator").peekable();
        if annotation.field("body").is_some() {
            let name = declarators.next_if(|declarator| declarator.is_leaf());
            self.data_type(node, annotation, name.or(annotation.field("name")));
        }
        for declarator in declarators {
            let Some(name) = name_in(declarator).filter(|name| name.text() != annotation.text_of("name")) else {
                continue;
            };
            self.out.define_symbol(name.text(), Space::TYPE, self.out.next_symbol(), Reach::Both);
            let own = if annotation.field("body").is_some() { declarator } else { node };
            let open = self.out.open(Declaration { node: own, outer: own, ..declaration(Kind::Type, node, name) });
            self.declared_name(declarator);
            annotation.field("name").or(Some(annotation).filter(|_| own == node)).inspect(|&part| self.visit(part));
            self.out.close(open);
        }
    }

    pub fn data_type(&mut self, node: Node, specifier: Node, name: Option<Node>) {
        let is_enum = specifier.kind() == "enum_specifier";
        let members = || specifier.field("body").into_iter().flat_map(members_of);
        let Some(name) = name else {
            for member in members() {
                match member.field("name").filter(|_| is_enum && self.out.in_module() && self.out.shortfall.is_none()) {
                    Some(name) => self.constant(member, name),
                    None => self.member(member, false),
                }
            }
            return;
        };
        let symbol = self.out.define_symbol(name.text(), Space::TYPE, self.out.next_symbol(), Reach::Both);
        if let Some(tag) = specifier.field("name").filter(|tag| tag.text() != name.text()) {
            self.out.define(tag.text(), Space::TYPE, symbol, Reach::Both);
        }
        for variant in members().filter(|member| member.kind() == "enumerator") {
            self.out.define(variant.text_of("name"), Space::VALUE, symbol, Reach::Both);
        }
        let around = self.out.scope();
        let whole = declaration(if is_enum { Kind::Enum } else { Kind::Class }, node, name);
        let open = self.out.open(Declaration { body: specifier.field("body"), ..whole });
        // A type or macro that is defined inside a struct is visible outside it.
        self.out.leave(around);
        members().for_each(|member| self.member(member, true));
        if name.start() > specifier.end() {
            self.out.definition().signature += &format!(" {{…}} {}", name.text());
        }
        self.out.close(open);
    }

    fn member(&mut self, member: Node, is_listed: bool) {
        if member.kind().starts_with("preproc") {
            return self.visit(member);
        }
        member.field("type").or(member.field("value")).inspect(|&part| self.visit(part));
        for declarator in member.fields("declarator").chain(member.field("name")) {
            if let Some(name) = self.declared_name(declarator).filter(|_| is_listed) {
                self.out
                    .field(name.text(), member.field("type").filter(|annotation| annotation.field("body").is_none()));
            }
        }
    }

    fn constant(&mut self, enumerator: Node, name: Node) {
        self.out.define_symbol(name.text(), Space::VALUE, self.out.next_symbol(), Reach::Both);
        let value = enumerator.field("value");
        let open = self.out.open(Declaration { body: value, ..declaration(Kind::Constant, enumerator, name) });
        value.inspect(|&value| self.visit(value));
        let earlier = || enumerator.preceding().filter(|earlier| earlier.kind() == "enumerator");
        if value.is_none() {
            let steps = earlier().take_while(|earlier| earlier.field("value").is_none()).count();
            self.out.counts_from(earlier().find_map(|earlier| earlier.field("value")), steps);
        }
        self.out.close(open);
    }
}

/// The fields or enumerators of a body, through any `#if` blocks.
fn members_of(body: Node) -> Vec<Node> {
    let flatten = |child: Node<'_>| {
        matches!(child.kind(), "ERROR")
            || child.kind().starts_with("preproc_if")
            || child.kind().starts_with("preproc_el")
    };
    body.children().flat_map(|child| if flatten(child) { members_of(child) } else { vec![child] }).collect()
}
