//! Methods, properties, fields and local variables.

use super::types::{erased, with_arity};
use super::{Reader, declaration, has_modifier};
use crate::base::kinds::{Kind, ParamKind, Visibility};
use crate::semantics::extract::{Declaration, Node, children, fragment};
use crate::semantics::facts::{ExprId, Form, Reach, Space, UNKNOWN, special};
use crate::semantics::lang::Walk;

/// The expression after `=`.
fn initializer(node: Node) -> Option<Node> {
    node.tokens()
        .skip_while(|token| token.text() != "=")
        .find(|token| !token.kind().is_empty() && !token.kind().ends_with("comment"))
}

/// Each parameter. The grammar puts the parts of a `params` one in the list itself.
fn each_parameter(list: Option<Node>) -> impl Iterator<Item = Node> {
    children(list).filter(|param| param.kind() == "parameter").chain(list.filter(|list| list.field("name").is_some()))
}

impl Reader<'_> {
    pub fn method(&mut self, kind: Kind, node: Node) {
        let name = match node.kind() {
            "operator_declaration" => format!("operator {}", node.text_of("operator")),
            "conversion_operator_declaration" => format!("operator {}", node.text_of("type")),
            "destructor_declaration" => format!("~{}", node.text_of("name")),
            _ => node.text_of("name").to_owned(),
        };
        let is_explicit = node.child("explicit_interface_specifier").is_some();
        let is_static = has_modifier(node, "static");
        // Neither can be called by its name.
        if !(is_explicit || is_static && kind == Kind::Constructor) {
            let bound_as = if kind == Kind::Constructor { special::CONSTRUCTOR } else { &name };
            self.out.define_symbol(bound_as, Space::TERM, self.out.next_symbol(), Reach::Both);
        }
        let attributes = node.children().filter(|part| part.kind() == "attribute_list").flat_map(Node::children);
        let is_test = attributes
            .into_iter()
            .any(|a| matches!(a.text_of("name"), "Fact" | "Theory" | "Test" | "TestCase" | "TestMethod"));
        let types: Vec<String> =
            each_parameter(node.field("parameters")).filter_map(|p| p.field("type")).map(erased).collect();
        let plain = declaration(if is_test { Kind::Test } else { kind }, node);
        let open = self.out.open(Declaration {
            name: &name,
            form: if is_static { Form::Static } else { Form::Plain },
            visibility: if is_explicit { Visibility::Public } else { plain.visibility },
            suffix: format!("{}({})", with_arity("", node.child("type_parameter_list")), types.join(",")),
            ..plain
        });
        self.attributes(node);
        self.type_parameters(node);
        self.parameters(node.field("parameters"), true);
        let annotation = node.field("returns").or(node.field("type"));
        let returns = annotation.map_or(UNKNOWN, |annotation| self.annotation(annotation));
        self.out.yields(returns, annotation);
        self.visit_optional(node.child("constructor_initializer"));
        self.visit_field(node, "body");
        self.out.close(open);
    }

    /// Binds the parameters, and gives their types.
    pub fn parameters(&mut self, list: Option<Node>, of_symbol: bool) -> Vec<ExprId> {
        let read = |param: Node| {
            let (name, value) = (param.text_of("name"), self.annotation_of(param, "type"));
            self.out.bind(name, Space::TERM, value);
            self.visit_optional(initializer(param));
            let is_variadic = Some(param) == list || has_modifier(param, "params");
            let (kind, each) = match is_variadic {
                true => (ParamKind::Variadic, self.out.implicit_call(value, "_item")),
                false => (ParamKind::Positional, value),
            };
            if has_modifier(param, "this") {
                self.out.symbol(self.out.current()).receiver = value;
            } else if of_symbol {
                self.out.param(name, kind, param.field("type").map(fragment), initializer(param), each);
            }
            each
        };
        each_parameter(list).map(read).collect()
    }

    /// A property with code is a method that is read like a field; any other is a field.
    pub fn property(&mut self, node: Node) {
        let is_indexer = node.kind() == "indexer_declaration";
        let name = if is_indexer { "this[]" } else { node.text_of("name") };
        let arrow = node.child("arrow_expression_clause");
        if arrow.is_none()
            && !is_indexer
            && children(node.field("accessors")).all(|accessor| accessor.field("body").is_none())
        {
            let value = self.annotation_of(node, "type");
            self.attributes(node);
            self.out.bind(name, Space::TERM, value);
            self.out.field(name, node.field("type"));
            self.typed_value(node.field("value"), node.field("type"));
            return;
        }
        if node.child("explicit_interface_specifier").is_none() {
            self.out.define_symbol(
                if is_indexer { "_item" } else { name },
                Space::TERM,
                self.out.next_symbol(),
                Reach::Both,
            );
        }
        let form = if is_indexer { Form::Plain } else { Form::Property };
        let body = node.field("accessors").or(arrow);
        let open = self.out.open(Declaration { name, form, body, ..declaration(Kind::Method, node) });
        self.attributes(node);
        self.parameters(node.field("parameters"), true);
        let value = self.annotation_of(node, "type");
        self.out.yields(value, node.field("type"));
        self.out.bind("value", Space::TERM, value);
        self.visit_optional(body);
        self.out.close(open);
    }

    pub fn variables(&mut self, node: Node) {
        let (statement, annotation) = (node.parent().unwrap_or(node), node.field("type"));
        let is_field = statement.kind().ends_with("field_declaration");
        let is_const = has_modifier(statement, "const");
        let declarators = || node.children().filter(|part| part.kind() == "variable_declarator");
        for (declarator, name) in declarators().filter_map(|declarator| Some((declarator, declarator.field("name")?))) {
            let open = (is_field && (is_const || has_modifier(statement, "static"))).then(|| {
                let kind =
                    if is_const || has_modifier(statement, "readonly") { Kind::Constant } else { Kind::Variable };
                let own = if declarators().nth(1).is_none() { statement } else { declarator };
                self.out.define_symbol(name.text(), Space::TERM, self.out.next_symbol(), Reach::Both);
                let shared = annotation.filter(|_| own == declarator);
                let whole = declaration(kind, statement).named(name);
                self.out.open(Declaration { node: own, outer: own, shared, body: initializer(declarator), ..whole })
            });
            let options = [self.annotation_of(node, "type"), self.typed_value(initializer(declarator), annotation)];
            let value = options[usize::from(annotation.is_some_and(|annotation| annotation.kind() == "implicit_type"))];
            if let Some(open) = open {
                self.out.yields(value, annotation);
                self.out.close(open);
                continue;
            }
            self.out.bind(name.text(), Space::TERM, value);
            if is_field {
                self.out.field(name.text(), annotation);
            }
        }
    }

    /// A value of a declared type, which `new(…)` then constructs.
    fn typed_value(&mut self, value: Option<Node>, annotation: Option<Node>) -> ExprId {
        match value.zip(annotation) {
            Some((new, class)) if new.kind() == "implicit_object_creation_expression" => {
                self.construct(class.field("type").unwrap_or(class), new)
            }
            _ => self.visit_optional(value),
        }
    }
}
