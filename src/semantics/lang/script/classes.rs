//! Reads the things that have members: classes, interfaces, object literals and type literals.
//!
//! Invariant: a member that holds a function becomes a method, however it is written. Any other is a field.

use super::declarations::{assigned, doc_above};
use super::fields::visibility;
use super::functions::{Context, Surroundings};
use super::literals::Wanted;
use super::shapes::{function_in, unquoted, wrapping_call};
use super::{Reader, This};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Members, Node, children};
use crate::semantics::facts::{Expr, ExprId, Form, Reach, Space, SymbolIndex, UNKNOWN, special};
use crate::semantics::frameworks::reading::{self, LiteralUse};
use crate::semantics::lang::Walk;

/// One entry in the body of a class, interface or literal.
#[derive(Clone, Copy)]
struct Member<'t> {
    node: Node<'t>,
    in_object_literal: bool,
    /// What is wanted of the object literal around it.
    usage: LiteralUse,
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
            _ => self.node.field("value").and_then(function_in),
        }
    }

    fn is_static(self) -> bool {
        self.node.has_token("static") || self.node.kind() == "class_static_block"
    }

    fn method_form(self, body: Option<Node>) -> Form {
        if self.usage.has_getters || self.node.has_token("get") || self.node.has_token("set") {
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
            self.note_declared_members(body);
            let is_named = self.out.symbol(id).has_row();
            self.naming_fields(is_named, |reader| reader.members(body, LiteralUse::expecting(UNKNOWN)));
        }
        reading::class(self, class);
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

    /// Reads an object literal or type literal as a type without a name, and returns a value of it. An object literal
    /// should have the type `expected`.
    pub fn anonymous_type(&mut self, body: Node, expected: ExprId) -> ExprId {
        let open = self.out.open(Declaration { name: "", ..Declaration::new(Kind::Class, body) });
        // It takes over the type parameters of the alias around it, so that its members know the `T` of `Box<Cart>`.
        let mut arguments = Vec::new();
        let mut generics = Vec::new();
        for name in &self.alias_params {
            let param = self.out.lookup(name, Space::TYPE);
            arguments.push(self.out.instance(param));
            generics.push(self.out.name(name));
        }
        self.out.symbol(open.id).generics = generics.into();
        let class = self.out.add(Expr::Symbol(open.id));
        let applied = self.out.apply(class, arguments);

        let is_named = self.in_named_type && body.kind() == "object_type";
        let mut usage = None;
        if body.kind() == "object" {
            self.literals.insert(body.start(), open.id);
            usage = reading::literal(self, body, expected);
        }
        let kept_literals = self.keeps_literals;
        self.keeps_literals |= usage.is_some();
        self.naming_fields(is_named, |reader| reader.members(body, usage.unwrap_or(LiteralUse::expecting(expected))));
        self.keeps_literals = kept_literals;
        self.out.close(open);
        self.out.instance(applied)
    }

    /// Reads the body of the open type.
    fn members(&mut self, body: Node, usage: LiteralUse) {
        let class = self.out.current();
        let outer = self.out.enter_members(Members::Hidden);
        let nodes: Vec<Node> = body.children().collect();
        for (position, &node) in nodes.iter().enumerate() {
            let in_object_literal = body.kind() == "object";
            let member =
                Member { node, in_object_literal, usage, is_overloaded: has_namesake_beside(&nodes, position) };
            let receiver =
                if member.is_static() { self.out.add(Expr::Symbol(class)) } else { self.out.receiver(class) };
            let this_in_methods = match usage.this {
                UNKNOWN => This { value: receiver, class: Some(class) },
                value => This { value, class: None },
            };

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
        let expected = match name {
            Some(key) if member.in_object_literal => self.construct_key(member.usage.expected, key),
            _ => UNKNOWN,
        };
        if let Some(name) = name
            && let Some(function) = member.function()
        {
            let this = if function.kind() == "arrow_function" { self.this } else { this_in_methods };
            let method = self.out.add(Expr::Symbol(self.out.next_symbol()));
            self.method(member, name, function, this, expected);
            self.note_if_passed(node, method);
            return;
        }
        match (node.kind(), name) {
            ("call_signature" | "construct_signature", _) => {
                let signature = self.lambda(node, Surroundings::NONE);
                self.out.bind(special::CALL, Space::CALL, signature);
            }
            ("index_signature", _) => {
                // `[key: string]: Item` makes the type a record of such items.
                let item = self.optional_annotation(node.field("type"));
                let record = self.out.library("Record", vec![UNKNOWN, item]);
                self.out.base(record);
                if let Some(keys) = node.child("mapped_type_clause") {
                    self.naming_fields(false, |reader| reader.annotations(Some(keys)));
                    // The keys of `[K in keyof T]` can be those of any type, which an unknown base stands for.
                    self.out.base(UNKNOWN);
                }
            }
            ("shorthand_property_identifier", _) => {
                self.refer_key(EdgeKind::Construct, member.usage.expected, node);
                let value = self.out.refer_name(EdgeKind::Reference, node, Space::TERM);
                self.note_if_passed(node, value);
                self.out.bind(node.text(), Space::TERM, value);
            }
            ("spread_element", _) => {
                // `{ ...source }` has the members of `source`, as if that were its base.
                let source = self.visit_optional_wanted(node.first(), Wanted::passed(member.usage.expected));
                self.out.base(source);
            }
            // A decorator is read with the method after it.
            ("decorator", _) => {}
            ("pair", Some(key)) if member.usage.has_built_methods => self.built_method(node, key, expected),
            ("pair", Some(key)) => self.entry(node, key, expected),
            (_, Some(name)) => self.field(node, name),
            (_, None) => {
                self.visit(node);
            }
        }
    }

    fn method(&mut self, member: Member, name: Node, function: Node, this: This, expected: ExprId) {
        let is_constructor = name.text() == "constructor" && !member.in_object_literal;
        let kind = if is_constructor { Kind::Constructor } else { Kind::Method };
        let bound_as = if is_constructor { special::CONSTRUCTOR } else { unquoted(name) };
        self.out.define_symbol(bound_as, Space::TERM, self.out.next_symbol(), Reach::Both);

        let body = function.field("body");
        let declaration = Declaration {
            form: member.method_form(body),
            body,
            visibility: visibility(member.node, name),
            doc: doc_above(member.node),
            ..assigned(kind, member.node, name, None)
        };
        // A field that holds a function can have a type, as in `save: Handler = () => {}`.
        let annotation = if function == member.node { None } else { member.node.field("type") };
        match annotation.or_else(|| wrapping_call(function)?.field("type_arguments")?.first()) {
            Some(written) => self.annotated_function_symbol(declaration, function, this, written),
            None => self.typed_function_symbol(declaration, function, this, expected),
        }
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
