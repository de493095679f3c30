//! Makes symbols of Ruby's instance variables, of the attributes that give access to them, and of the members of
//! `Struct.new` and `Data.define`.
//!
//! One field stands for `@size`, its reader `size` and its writer `size=`. It is bound as `size` in up to three spaces,
//! so that each of those uses finds it only where Ruby would.
//!
//! Invariant: a field is called `size`, unless its class also defines a method of that name. Then it is `@size`.

use super::Reader;
use crate::base::kinds::{EdgeKind, Kind, Visibility};
use crate::semantics::extract::{Claim, Declaration, Node, children};
use crate::semantics::facts::{Expr, ExprId, Form, Reach, Space, SymbolIndex, TOP_LEVEL, UNKNOWN};
use crate::semantics::frameworks::ruby::controller_of_view;
use crate::semantics::frameworks::ruby::syntax::{ACCESSOR, READER, VARIABLE, declaration, literal};
use crate::semantics::lang::Walk;

/// The library class that a call such as `Struct.new(:x, :y)` makes a subclass of.
#[derive(Clone, Copy, PartialEq)]
pub enum Record {
    Struct,
    Data,
}

impl Record {
    pub fn of_call(call: Node) -> Option<Self> {
        match (call.text_of("receiver").trim_start_matches(':'), call.text_of("method")) {
            ("Struct", "new") => Some(Self::Struct),
            ("Data", "define") => Some(Self::Data),
            _ => None,
        }
    }
}

/// Gives `size` for `@size` and `@@size`.
fn bare_name<'t>(variable: Node<'t>) -> &'t str {
    variable.text().trim_start_matches('@')
}

impl Reader<'_> {
    /// Notes the methods that the `body` of the current class defines, before any of it is read.
    pub fn survey_methods(&mut self, body: Option<Node>) {
        let mut pending: Vec<Node> = children(body).collect();
        while let Some(node) = pending.pop() {
            match node.kind() {
                "method" | "singleton_method" => {
                    self.methods.insert((self.place.class, self.out.name(node.text_of("name"))));
                }
                "class" | "module" => {}
                _ => pending.extend(node.children()),
            }
        }
    }

    /// What the field for `name` is called in the current class.
    fn field_name(&mut self, name: &str) -> String {
        let has_method = self.methods.contains(&(self.place.class, self.out.name(name)));
        if has_method { format!("@{name}") } else { name.to_owned() }
    }

    /// Records a use of `@size` or `@@size`, and gives its value.
    pub fn refer_variable(&mut self, kind: EdgeKind, variable: Node) -> ExprId {
        if self.place.class == TOP_LEVEL && self.out.is_template() {
            let controller = controller_of_view(self.out);
            let field = self.out.member(controller, bare_name(variable), VARIABLE);
            return self.out.refer(kind, field, variable);
        }
        if self.place.class == TOP_LEVEL {
            let is_assigned = self.out.local(variable.text()).is_some();
            return if is_assigned { self.out.lookup(variable.text(), VARIABLE) } else { UNKNOWN };
        }
        let this = self.this();
        let field = self.out.member(this, bare_name(variable), VARIABLE);
        self.out.refer(kind, field, variable)
    }

    /// Gives `value` to `@size`. The first assignment declares the field, unless an attribute has done so.
    pub fn assign_variable(&mut self, variable: Node, value: ExprId) {
        let class = self.place.class;
        if class == TOP_LEVEL {
            // The blocks of a suite share their instance variables.
            if let Some(suite) = self.suite_scope {
                self.out.hoist(suite, variable.text(), VARIABLE, value);
            }
            return;
        }
        let name = self.field_name(bare_name(variable));
        if let Some(field) = self.out.field_of(class, &name) {
            self.out.assign_field(field, value);
        } else {
            let assignment = variable.parent().filter(|parent| parent.field("right").is_some()).unwrap_or(variable);
            let declaration = Declaration {
                name: &name,
                name_node: Some(variable),
                form: Form::Assigned,
                body: assignment.field("right"),
                visibility: Visibility::Private,
                ..Declaration::new(Kind::Field, assignment)
            };
            let field = self.out.add_field(class, declaration, VARIABLE, None, value);
            self.bind_field(bare_name(variable), VARIABLE, field);
        }
        self.refer_variable(EdgeKind::Write, variable);
    }

    fn bind_field(&mut self, name: &str, space: Space, field: SymbolIndex) -> ExprId {
        let symbol = self.out.add(Expr::Symbol(field));
        self.out.add_member(self.place.class, name, space, symbol, Reach::Both);
        symbol
    }

    /// Reads `attr_reader :size, :owner` and its like. `access` says which methods each attribute gets.
    pub fn attributes(&mut self, call: Node, access: Space) {
        for argument in children(call.field("arguments")) {
            if literal(argument).is_some() {
                self.attribute(call, argument, access, Attribute::default());
            } else {
                self.visit(argument);
            }
        }
    }

    /// Declares the attribute that `argument` of `call` names, or gives access to the field that has its name.
    pub fn attribute(&mut self, call: Node, argument: Node, access: Space, attribute: Attribute) {
        let Some(bare_name) = literal(argument) else { return };
        let name = self.field_name(bare_name);
        let visibility = self.place.visibility;
        if let Some(field) = self.out.field_of(self.place.class, &name) {
            let symbol = self.out.define_symbol(bare_name, access, field, Reach::Both);
            self.out.refer(EdgeKind::Reference, symbol, argument);
            let field = self.out.symbol(field);
            field.visibility = field.visibility.max(visibility);
            return;
        }

        let declaration = Declaration {
            name: &name,
            name_node: Some(argument),
            node: argument,
            outer: argument,
            shared: call.field("method"),
            body: None,
            visibility,
            ..declaration(Kind::Field, call)
        };
        let field = self.out.next_symbol();
        self.out.define_symbol(bare_name, VARIABLE.and(access), field, Reach::Both);
        let open = self.out.open_field(declaration, VARIABLE, None);
        self.out.yields(attribute.value, None);
        let definition = self.out.definition();
        definition.required = attribute.is_required;
        definition.signature = match call.field("receiver") {
            Some(_) => argument.text().to_owned(),
            None => format!("{} {}", call.text_of("method"), argument.text()),
        };
        self.out.close(open);
        // The order of a struct's members, and the options of an attribute, show only in the class's own hash.
        argument.claim(Claim::None);
    }

    /// Declares the members that `call` lists as fields of the open class.
    pub fn record_members(&mut self, record: Record, call: Node) {
        for argument in children(call.field("arguments")) {
            if argument.kind() != "simple_symbol" {
                self.visit(argument);
            } else if record == Record::Data {
                self.attribute(call, argument, READER, Attribute { value: UNKNOWN, is_required: true });
            } else {
                self.attribute(call, argument, ACCESSOR, Attribute::default());
            }
        }
    }
}

/// What is known of an attribute where it is declared.
#[derive(Clone, Copy, Default)]
pub struct Attribute {
    pub value: ExprId,
    pub is_required: bool,
}
