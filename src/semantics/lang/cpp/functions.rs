//! Functions, and methods inside and outside their classes.

use super::Reader;
use super::names::{bare, segments};
use crate::base::kinds::{Kind, ParamKind};
use crate::semantics::extract::{Declaration, Members, Node, Open, children};
use crate::semantics::facts::{ExprId, Form, Reach, Space, UNKNOWN, special};
use crate::semantics::lang::c::{function_layer, layers, type_text};
use crate::semantics::lang::{Walk, is_shouted, starts_upper, without_spaces};

fn parameters(function: Node) -> impl Iterator<Item = Node> {
    let list = function.field("parameters").into_iter().flat_map(Node::tokens);
    list.filter(|param| param.kind().ends_with("declaration") && param.text() != "void" || param.text() == "...")
}

fn parameter_name(param: Node) -> Option<Node> {
    param
        .field("declarator")
        .and_then(|declarator| layers(declarator).last())
        .filter(|name| name.kind() == "identifier")
}

/// `Entry&` for `const cache::Entry<K> &entry`.
fn erased(param: Node) -> String {
    let name = param.field("type").and_then(|name| segments(name).pop()).map_or(param.text(), |last| bare(last).text());
    let marks = param.text_of("declarator").chars().filter(|mark| matches!(mark, '*' | '&'));
    without_spaces(name).chars().chain(marks).collect()
}

/// The member that uses of an operator look for.
fn bound_name(name: &str) -> &str {
    match without_spaces(name).as_str() {
        "operator->" => "_arrow",
        "operator*" => "_deref",
        "operator[]" => "_item",
        "operator()" => special::CALL,
        _ => name,
    }
}

impl Reader<'_> {
    /// Opens a block for a definition whose name follows `qualifiers::`.
    pub fn open_owner<'t>(&mut self, qualifiers: &[Node<'t>], node: Node<'t>, is_class: bool) -> Option<Open<'t>> {
        let &last = qualifiers.last()?;
        // Nothing in this file may say which qualifiers are namespaces, which ids leave out.
        let is_type = |segment: &&Node| {
            let name = bare(**segment).text();
            !self.namespaces.contains(name)
                && (**segment == last && !is_class || starts_upper(name) && !is_shouted(name))
        };
        let types: Vec<&str> = qualifiers.iter().filter(is_type).map(|segment| bare(*segment).text()).collect();
        let name = if types.is_empty() { bare(last).text().to_owned() } else { types.join(".") };
        let kind = if types.is_empty() { Kind::Module } else { Kind::Class };
        let open = self.out.open(Declaration { form: Form::Extension, name: &name, ..Declaration::new(kind, last) });
        let open = open.for_node(last);
        self.template_parameters(node, false);
        let named = self.follow(None, qualifiers, Space::TYPE).1;
        let options = [self.out.instance(named), named];
        let target = self.out.first(&options);
        self.out.yields(target, None);
        self.out.enter_members(Members::Seen);
        Some(open)
    }

    pub fn function_definition(&mut self, node: Node) {
        let declarator = node.field("declarator");
        let name = declarator.and_then(|declarator| layers(declarator).last());
        match (declarator.and_then(function_layer), name) {
            _ if node.child("delete_method_clause").is_some() => {}
            (Some(function), Some(name)) if self.out.namespace().is_some() => self.function(node, function, name, None),
            _ => _ = self.scoped(|this| this.visit_field(node, "body")),
        }
    }

    /// A prototype is no symbol, unless it is of a pure virtual method.
    pub fn prototype(&mut self, node: Node, function: Node, name: Node, returns: ExprId) {
        if node.text_of("default_value") == "0" {
            return self.function(node, function, name, Some(returns));
        }
        let params = parameters(function).map(|param| self.annotation_of(param)).collect();
        if !self.out.in_module() && node.field("type").is_some() {
            let signature = self.out.function(params, returns);
            self.out.bind(bound_name(name.text()), Space::CALL, signature);
        }
    }

    fn function(&mut self, node: Node, function: Node, name: Node, returns: Option<ExprId>) {
        let path = segments(name);
        let Some((&name, qualifiers)) = path.split_last() else { return };
        let is_untyped = node.field("type").is_none();
        if is_untyped && qualifiers.is_empty() && self.out.in_module() && is_shouted(name.text()) {
            return self.macro_block(node, function, name);
        }
        let owner = self.open_owner(qualifiers, node, false);
        let is_member = self.out.namespace().is_some_and(|owner| self.out.symbol(owner).kind.is_class_like());
        let name = bare(name);
        let kind = match () {
            _ if !is_member => Kind::Function,
            _ if is_untyped && !name.text().starts_with('~') && !name.text().starts_with("operator") => {
                Kind::Constructor
            }
            _ => Kind::Method,
        };
        let text = crate::base::text::collapse(
            name.text().split("()").next().filter(|_| name.kind() == "operator_cast").unwrap_or(name.text()),
        );
        let bound_as = if kind == Kind::Constructor { special::CONSTRUCTOR } else { bound_name(&text) };
        self.out.define_symbol(bound_as, Space::CALL.and(Space::VALUE), self.out.next_symbol(), Reach::Both);
        let suffix = format!("({})", parameters(function).map(erased).collect::<Vec<_>>().join(","));
        let class = std::mem::replace(&mut self.class, self.out.current());
        let open = self.out.open(Declaration { name: &text, suffix, ..self.declaration(kind, node, name) });
        self.template_parameters(node, true);
        for param in parameters(function) {
            let (name, value) = (parameter_name(param), self.parameter(param));
            let is_variadic = param.text() == "..." || param.kind().starts_with("variadic");
            let kind = if is_variadic { ParamKind::Variadic } else { ParamKind::Positional };
            self.out.param(
                name.map_or("", Node::text),
                kind,
                Some(type_text(param, name)),
                param.field("default_value"),
                value,
            );
        }
        let annotation = function.child("trailing_return_type").and_then(Node::first).or(node.field("type"));
        let declared = returns.or_else(|| annotation.map(|annotation| self.annotation(annotation))).unwrap_or(UNKNOWN);
        self.out.begin_returns();
        self.visit_optional(node.child("field_initializer_list"));
        self.visit_field(node, "body");
        let inferred = self.out.end_returns();
        self.out.yields(
            if node.text_of("type") == "auto" && annotation == node.field("type") { inferred } else { declared },
            annotation,
        );
        self.class = class;
        self.out.close(open);
        owner.into_iter().for_each(|owner| self.out.close(owner));
    }

    /// Binds a parameter, and gives its type.
    pub fn parameter(&mut self, param: Node) -> ExprId {
        let value = self.annotation_of(param);
        self.visit_field(param, "default_value");
        parameter_name(param).inspect(|name| self.out.bind(name.text(), Space::TERM, value));
        value
    }

    /// `TEST(Suite, Name) { … }`, whose suite may be a class that the test inherits from.
    fn macro_block(&mut self, node: Node, function: Node, name: Node) {
        let arguments: Vec<Node> = children(function.field("parameters")).collect();
        let (suite, title) = match arguments[..] {
            [suite, .., title] => (suite.text(), title),
            [title] => ("", title),
            [] => ("", name),
        };
        let kind = if name.text().contains("TEST") { Kind::Test } else { Kind::Function };
        let open = self.out.open(Declaration { owner: suite, ..self.declaration(kind, node, title) });
        if kind == Kind::Test {
            let fixture = self.out.lookup(suite, Space::TYPE);
            let fixture = self.out.instance(fixture);
            self.out.receives(fixture);
        }
        self.visit_field(node, "body");
        self.out.close(open);
    }
}
