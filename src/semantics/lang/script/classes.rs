//! Reads the things that have members: classes, interfaces, object literals and type literals.
//!
//! Invariant: a member that holds a function becomes a method, however it is written. Any other is only a field.

use super::declarations::{assigned, doc_above};
use super::functions::Context;
use super::shapes::{bare, is_function, is_object_with_methods, unquoted};
use super::{Reader, This};
use crate::base::kinds::{EdgeKind, Kind, Visibility};
use crate::semantics::extract::{Declaration, Members, Node, children};
use crate::semantics::facts::{Expr, ExprId, Form, Reach, Space, SymbolIndex, UNKNOWN, special};
use crate::semantics::lang::Walk;

/// One entry in the body of a class, interface or literal.
#[derive(Clone, Copy)]
struct Member<'t> {
    node: Node<'t>,
    in_object_literal: bool,
    /// Whether the entry before or after it has the same name.
    is_overloaded: bool,
}

impl<'t> Member<'t> {
    fn name(self) -> Option<Node<'t>> {
        self.node.field("name").or(self.node.field("property")).or(self.node.field("key"))
    }

    /// The node with the parameters and body, if this is a method or a field that holds a function.
    fn function(self) -> Option<Node<'t>> {
        match self.node.kind() {
            "method_definition" | "method_signature" | "abstract_method_signature" => Some(self.node),
            _ => self.node.field("value").map(bare).filter(|&value| is_function(value)),
        }
    }

    fn is_static(self) -> bool {
        self.node.has_token("static") || self.node.kind() == "class_static_block"
    }

    fn method_form(self, body: Option<Node>) -> Form {
        if self.node.has_token("get") || self.node.has_token("set") {
            Form::Property
        } else if body.is_none() && self.is_overloaded {
            Form::Overload
        } else if self.is_static() {
            Form::Static
        } else if body.is_none() {
            Form::Abstract
        } else {
            Form::Plain
        }
    }

    fn visibility(self, name: Node) -> Visibility {
        match self.node.child("accessibility_modifier").map(Node::text) {
            Some("private") => Visibility::Private,
            Some("protected") => Visibility::Protected,
            _ if name.kind() == "private_property_identifier" => Visibility::Private,
            _ => Visibility::Public,
        }
    }
}

impl Reader<'_> {
    /// Reads a class or interface. `class` is the node that holds its bases and body.
    pub fn class_symbol(&mut self, declaration: Declaration, class: Node) -> SymbolIndex {
        let outer = declaration.outer;
        let open = self.out.open(declaration);
        let id = open.id;
        self.decorators(class);
        if outer != class {
            self.decorators(outer);
        }
        self.type_parameters(class, Context::Symbol);
        for clause in children(class.child("class_heritage")) {
            self.bases(clause);
        }
        if let Some(clause) = class.child("extends_type_clause") {
            self.bases(clause);
        }
        if let Some(body) = class.field("body") {
            self.members(body);
        }
        self.out.close(open);
        id
    }

    /// Reads an `extends` or `implements` clause.
    fn bases(&mut self, clause: Node) {
        let edge = if clause.kind() == "implements_clause" { EdgeKind::Implements } else { EdgeKind::Extends };
        if matches!(clause.kind(), "implements_clause" | "extends_type_clause") {
            for base in clause.children() {
                let instance = self.named_type(base, None, edge);
                self.out.base(instance);
            }
        } else {
            // JavaScript's grammar has no clause around the base.
            let base = clause.field("value").unwrap_or(clause);
            let instance = self.named_type(base, clause.field("type_arguments"), edge);
            self.out.base(instance);
        }
    }

    /// Reads an object literal or type literal as a type without a name, and returns a value of it.
    pub fn anonymous_type(&mut self, body: Node) -> ExprId {
        let open = self.out.open(Declaration { name: "", ..Declaration::new(Kind::Class, body) });
        let value = self.out.instance_of(open.id);
        self.members(body);
        self.out.close(open);
        value
    }

    /// Reads the body of the open type.
    fn members(&mut self, body: Node) {
        let class = self.out.current();
        let outer = self.out.enter_members(Members::Hidden);
        let nodes: Vec<Node> = body.children().collect();
        for (position, &node) in nodes.iter().enumerate() {
            let in_object_literal = body.kind() == "object";
            let member = Member { node, in_object_literal, is_overloaded: has_namesake_beside(&nodes, position) };
            let receiver =
                if member.is_static() { self.out.add(Expr::Symbol(class)) } else { self.out.receiver(class) };
            let this_in_methods = This { value: receiver, class: Some(class) };

            // The fields of a class see its `this`, while the values in an object literal keep the one around them.
            let outer_this = self.this;
            if !in_object_literal {
                self.this = this_in_methods;
            }
            self.member(member, this_in_methods);
            self.this = outer_this;
        }
        self.out.leave(outer);
    }

    fn member(&mut self, member: Member, this_in_methods: This) {
        let node = member.node;
        let name = member.name();
        if let Some(name) = name
            && let Some(function) = member.function()
        {
            let this = if function.kind() == "arrow_function" { self.this } else { this_in_methods };
            self.method(member, name, function, this);
            return;
        }
        match (node.kind(), name) {
            ("call_signature" | "construct_signature", _) => {
                let signature = self.lambda(node, None);
                self.out.bind(special::CALL, Space::CALL, signature);
            }
            ("index_signature", _) => {
                // `[key: string]: Item` makes the type a record of such items.
                let item = self.optional_annotation(node.field("type"));
                let record = self.out.library("Record", vec![UNKNOWN, item]);
                self.out.base(record);
            }
            ("shorthand_property_identifier", _) => {
                let value = self.out.refer_name(EdgeKind::Reference, node, Space::TERM);
                self.out.bind(node.text(), Space::TERM, value);
            }
            ("spread_element", _) => {
                // `{ ...source }` has the members of `source`, as if that were its base.
                let source = self.visit_optional(node.first());
                self.out.base(source);
            }
            // A decorator is read with the method after it.
            ("decorator", _) => {}
            (_, Some(name)) => self.field(node, name),
            (_, None) => {
                self.visit(node);
            }
        }
    }

    fn method(&mut self, member: Member, name: Node, function: Node, this: This) {
        let is_constructor = name.text() == "constructor" && !member.in_object_literal;
        let kind = if is_constructor { Kind::Constructor } else { Kind::Method };
        let bound_as = if is_constructor { special::CONSTRUCTOR } else { unquoted(name) };
        self.out.define_symbol(bound_as, Space::TERM, self.out.next_symbol(), Reach::Both);

        let body = function.field("body");
        let declaration = Declaration {
            form: member.method_form(body),
            body,
            visibility: member.visibility(name),
            doc: doc_above(member.node),
            ..assigned(kind, member.node, name, None)
        };
        self.function_symbol(declaration, function, this);
    }

    fn field(&mut self, node: Node, name: Node) {
        self.decorators(node);
        // A computed name, such as `[key]`, holds references.
        self.visit(name);
        let annotation = node.field("type").and_then(Node::first);
        let initial = node.field("value").map_or(UNKNOWN, |value| self.field_value(name, value));
        let value = annotation.map_or(initial, |annotation| self.annotation(annotation));
        self.out.bind(unquoted(name), Space::TERM, value);
        self.out.field(unquoted(name), annotation);
    }

    /// Reads the value of the field `name`. The methods of an object in there are named by the path to them, so
    /// `api = { users: { list() {} } }` defines `api.users.list`.
    fn field_value(&mut self, name: Node, value: Node) -> ExprId {
        let object = bare(value);
        if !is_object_with_methods(object) {
            return self.visit(value);
        }
        let open = self.out.open(Declaration { form: Form::Anonymous, ..assigned(Kind::Variable, value, name, None) });
        let instance = self.anonymous_type(object);
        self.out.close(open);
        instance
    }

    /// Reads the decorators inside `node` and, for a method, those before it.
    pub fn decorators(&mut self, node: Node) {
        if node.kind() == "method_definition" {
            for sibling in node.preceding() {
                match sibling.kind() {
                    "decorator" => self.decorator(sibling),
                    "comment" => {}
                    _ => break,
                }
            }
        }
        for decorator in node.children().filter(|child| child.kind() == "decorator") {
            self.decorator(decorator);
        }
    }

    /// Both `@name(…)` and a bare `@name` count as calls.
    fn decorator(&mut self, decorator: Node) {
        let Some(expression) = decorator.first() else { return };
        if expression.kind() == "call_expression" {
            self.visit(expression);
        } else {
            let callee = self.path(expression);
            self.out.refer(EdgeKind::Call, callee, expression);
        }
    }
}

/// Whether the member just before or just after the one at `position` has its name.
fn has_namesake_beside(members: &[Node], position: usize) -> bool {
    let name = members[position].text_of("name");
    let is_namesake = |other: &Node| other.text_of("name") == name;
    members.get(position + 1).is_some_and(is_namesake) || members[..position].last().is_some_and(is_namesake)
}
