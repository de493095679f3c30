//! Classes, interfaces and object literals: the things that have members.

use super::{Reader, assigned, bare, doc, is_function, unquoted};
use crate::base::kinds::{EdgeKind, Kind, Visibility};
use crate::semantics::extract::{Declaration, Members, Node, children};
use crate::semantics::facts::{Expr, ExprId, Form, Reach, Space, SymbolIndex, UNKNOWN, special};
use crate::semantics::lang::Walk;

fn member_name(member: Node) -> Option<Node> {
    member.field("name").or(member.field("property")).or(member.field("key"))
}

fn visibility(member: Node, name: Node) -> Visibility {
    match member.child("accessibility_modifier").map(Node::text) {
        Some("private") => Visibility::Private,
        Some("protected") => Visibility::Protected,
        _ if name.kind() == "private_property_identifier" => Visibility::Private,
        _ => Visibility::Public,
    }
}

impl Reader<'_> {
    /// `class` holds the heritage and body of a class or interface.
    pub fn class_symbol(&mut self, declaration: Declaration, class: Node) -> SymbolIndex {
        let outer = declaration.outer;
        let open = self.out.open(declaration);
        self.decorators(class);
        if outer != class {
            self.decorators(outer);
        }
        self.type_parameters(class, true);
        for clause in children(class.child("class_heritage")).chain(class.child("extends_type_clause")) {
            let edge = if clause.kind() == "implements_clause" { EdgeKind::Implements } else { EdgeKind::Extends };
            let bases: Vec<ExprId> = match clause.kind() {
                "implements_clause" | "extends_type_clause" => {
                    clause.children().map(|base| self.named_type(base, None, edge)).collect()
                }
                // JavaScript's grammar has no clause around the base.
                _ => {
                    vec![self.named_type(clause.field("value").unwrap_or(clause), clause.field("type_arguments"), edge)]
                }
            };
            bases.into_iter().for_each(|base| self.out.base(base));
        }
        class.field("body").inspect(|&body| self.members(body));
        let id = open.id;
        self.out.close(open);
        id
    }

    /// An object literal or type literal, as a value of a type without a name.
    pub fn anonymous(&mut self, body: Node) -> ExprId {
        let open = self.out.open(Declaration { name: "", ..Declaration::new(Kind::Class, body) });
        let value = self.out.instance_of(open.id);
        self.members(body);
        self.out.close(open);
        value
    }

    fn members(&mut self, body: Node) {
        let class = self.out.current();
        let outer = self.out.enter_members(Members::Hidden);
        let members: Vec<Node> = body.children().collect();
        for (at, &member) in members.iter().enumerate() {
            let is_namesake = |other: Option<&Node>| other.is_some_and(|o| o.text_of("name") == member.text_of("name"));
            let is_overloaded = is_namesake(members.get(at + 1)) || is_namesake(members.get(at.wrapping_sub(1)));
            self.member(class, member, is_overloaded);
        }
        self.out.leave(outer);
    }

    fn member(&mut self, class: SymbolIndex, member: Node, is_overloaded: bool) {
        let in_literal = member.parent().is_some_and(|body| body.kind() == "object");
        let is_static = member.has_token("static") || member.kind() == "class_static_block";
        let own = if is_static { self.out.add(Expr::Symbol(class)) } else { self.out.receiver(class) };
        let around = (self.this, self.class);
        if !in_literal {
            (self.this, self.class) = (own, Some(class));
        }
        let (name, value) = (member_name(member), member.field("value"));
        let function = match member.kind() {
            "method_definition" | "method_signature" | "abstract_method_signature" => Some(member),
            _ => value.map(bare).filter(|&value| is_function(value)),
        };
        match (member.kind(), name, function) {
            (_, Some(name), Some(function)) => {
                let kind = if name.text() == "constructor" && !in_literal { Kind::Constructor } else { Kind::Method };
                let form = match function.field("body") {
                    _ if member.has_token("get") || member.has_token("set") => Form::Property,
                    None if is_overloaded => Form::Overload,
                    _ if is_static => Form::Static,
                    None => Form::Abstract,
                    Some(_) => Form::Plain,
                };
                let bound_as = if kind == Kind::Constructor { special::CONSTRUCTOR } else { unquoted(name) };
                self.out.define_symbol(bound_as, Space::TERM, self.out.next_symbol(), Reach::Both);
                let declaration = Declaration {
                    form,
                    body: function.field("body"),
                    visibility: visibility(member, name),
                    doc: doc(member),
                    ..assigned(kind, member, name, None)
                };
                let this =
                    if function.kind() == "arrow_function" { (self.this, self.class) } else { (own, Some(class)) };
                self.function_symbol(declaration, function, this);
            }
            ("call_signature" | "construct_signature", ..) => {
                let signature = self.lambda(member, None);
                self.out.bind(special::CALL, Space::CALL, signature);
            }
            ("index_signature", ..) => {
                let item = member.field("type").map_or(UNKNOWN, |item| self.annotation(item));
                let record = self.out.library("Record", vec![UNKNOWN, item]);
                self.out.base(record);
            }
            ("shorthand_property_identifier", ..) => {
                let value = self.out.refer_name(EdgeKind::Reference, member, Space::TERM);
                self.out.bind(member.text(), Space::TERM, value);
            }
            ("spread_element", ..) => {
                let source = member.first().map_or(UNKNOWN, |source| self.visit(source));
                self.out.base(source);
            }
            ("decorator", ..) => {}
            (_, Some(name), None) => {
                self.decorators(member);
                self.visit(name);
                let annotation = member.field("type").and_then(Node::first);
                let initial = value.map_or(UNKNOWN, |value| self.nested_value(name, value));
                let value = annotation.map_or(initial, |annotation| self.annotation(annotation));
                self.out.bind(unquoted(name), Space::TERM, value);
                self.out.field(unquoted(name), annotation);
            }
            _ => _ = self.visit(member),
        }
        (self.this, self.class) = around;
    }

    /// The methods of an object inside an object are named by the path to them.
    fn nested_value(&mut self, name: Node, value: Node) -> ExprId {
        if bare(value).kind() != "object" || !super::statements::has_methods(bare(value)) {
            return self.visit(value);
        }
        let declaration = Declaration { form: Form::Anonymous, ..assigned(Kind::Variable, value, name, None) };
        let open = self.out.open(declaration);
        let object = self.anonymous(bare(value));
        self.out.close(open);
        object
    }

    /// Reads the decorators inside `node` and, for a method, those before it.
    pub fn decorators(&mut self, node: Node) {
        let before = node.preceding().take_while(|sibling| matches!(sibling.kind(), "decorator" | "comment"));
        let before = before.filter(|_| node.kind() == "method_definition");
        for decorator in before.chain(node.children()).filter(|child| child.kind() == "decorator") {
            match decorator.first() {
                Some(call) if call.kind() == "call_expression" => _ = self.visit(call),
                Some(name) => {
                    let callee = self.path(name);
                    self.out.refer(EdgeKind::Call, callee, name);
                }
                None => {}
            }
        }
    }
}
