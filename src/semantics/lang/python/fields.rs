//! Makes symbols of the attributes of Python's classes: those of the body, those set on `self`, and `__slots__`.
//!
//! Invariant: a class has one symbol for each name. A method or nested class comes first, then an attribute of the
//! body, then the first assignment to `self`, and last a slot, wherever each of them stands.

use rustc_hash::{FxHashMap, FxHashSet};

use super::definitions::{attribute_doc, visibility};
use super::records::Flavor;
use super::{Reader, string_text};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Node, children};
use crate::semantics::facts::{Expr, ExprId, Form, Name, Reach, Space, SymbolIndex, UNKNOWN};
use crate::semantics::frameworks::reading;

/// The attributes whose strings name the fields of their class.
const FIELD_LISTS: [&str; 2] = ["__slots__", "__match_args__"];

/// What is known of the members of one class.
#[derive(Default)]
pub struct Class {
    pub flavor: Flavor,
    /// The methods and classes that its body defines.
    definitions: FxHashSet<Name>,
    /// The names that its body assigns or annotates.
    attributes: FxHashSet<Name>,
    /// The attributes for which a method is decorated with `@name.default`, as attrs has it.
    computed_defaults: FxHashSet<Name>,
    /// The fields that have a symbol so far.
    pub fields: FxHashMap<Name, SymbolIndex>,
}

impl Reader<'_> {
    /// Notes what the body of the open class declares, before any of it is read.
    pub fn survey_class(&mut self, flavor: Flavor, body: Option<Node>) {
        let mut class = Class { flavor, ..Class::default() };
        let mut pending: Vec<Node> = children(body).collect();
        while let Some(node) = pending.pop() {
            match node.kind() {
                "function_definition" | "class_definition" => {
                    class.definitions.insert(self.out.name(node.text_of("name")));
                }
                "assignment" => {
                    class.attributes.insert(self.out.name(node.text_of("left")));
                    pending.extend(node.field("right").filter(|right| right.kind() == "assignment"));
                }
                "decorator" => {
                    if let Some(attribute) = node.text().strip_suffix(".default") {
                        class.computed_defaults.insert(self.out.name(&attribute["@".len()..]));
                    }
                }
                "block" | "decorated_definition" => pending.extend(node.children()),
                kind if kind.ends_with("_statement") || kind.ends_with("_clause") => pending.extend(node.children()),
                _ => {}
            }
        }
        self.classes.insert(self.out.current(), class);
    }

    pub fn class_mut(&mut self, class: SymbolIndex) -> &mut Class {
        self.classes.entry(class).or_default()
    }

    /// Whether `name` would be a new field if the body of `class` assigned it now.
    fn is_new_attribute(&mut self, class: SymbolIndex, name: &str) -> bool {
        let is_list = FIELD_LISTS.contains(&name);
        let name = self.out.name(name);
        let class = self.class_mut(class);
        !is_list && !class.fields.contains_key(&name) && !class.definitions.contains(&name)
    }

    /// Reads a statement that declares an attribute in a class's body, and returns the field. For any other
    /// assignment, it reads nothing and returns `None`.
    pub fn class_attribute(&mut self, assignment: Node) -> Option<ExprId> {
        let class = self.class_of_body()?;
        let name = assignment.field("left").filter(|left| left.kind() == "identifier")?;
        let statement = assignment.parent().filter(|parent| parent.kind() == "expression_statement")?;
        if FIELD_LISTS.contains(&name.text()) {
            self.field_list(class, assignment);
            return Some(UNKNOWN);
        }
        if !self.is_new_attribute(class, name.text()) {
            return None;
        }
        Some(self.attribute_symbol(class, statement, assignment, name))
    }

    fn attribute_symbol(&mut self, class: SymbolIndex, statement: Node, assignment: Node, name: Node) -> ExprId {
        let annotation = assignment.field("type");
        let right = assignment.field("right");
        let interned = self.out.name(name.text());
        let field = self.out.next_symbol();
        let members = self.class_mut(class);
        members.fields.insert(interned, field);
        let flavor = members.flavor;
        let is_required =
            flavor.requires(name.text(), annotation, right) && !members.computed_defaults.contains(&interned);
        let kind = flavor.kind_of_member(name.text(), right);

        self.out.field(name.text(), annotation);
        let body = self.out.scope();
        let open = self.out.open(Declaration {
            outer: statement,
            body: right,
            visibility: visibility(name.text()),
            doc: attribute_doc(statement),
            ..Declaration::new(kind, assignment).named(name)
        });
        // The value is evaluated in the class's body, where it sees the attributes above it but not this one.
        self.out.leave(body);
        let assigned = self.assigned_value(assignment);
        let value = match right {
            _ if kind == Kind::Variant => self.out.instance_of(class),
            _ if let Some(held) = reading::field(self, assignment) => held,
            Some(call) if call.kind() == "call" && annotation.is_none() => self.descriptor_value(assigned),
            _ => assigned,
        };
        self.out.yields(value, annotation);
        self.out.definition().required = is_required;
        self.out.close(open);

        let symbol = self.out.add(Expr::Symbol(field));
        if right.is_some() {
            self.out.define(name.text(), Space::ANY, symbol, Reach::Both);
        } else {
            // An annotation alone binds nothing, so the type in a later `end: date` is not a field called `date`.
            self.out.add_member(class, name.text(), Space::ANY, symbol, Reach::Both);
        }
        symbol
    }

    /// What an attribute gives that the class's body sets to the `result` of a `call`. An object from outside may be
    /// a descriptor, which gives anything at all, as the column of a database model does.
    fn descriptor_value(&mut self, result: ExprId) -> ExprId {
        self.out.add(Expr::Narrowed { declared: UNKNOWN, tested: result })
    }

    /// Gives `value` to a name in the body of `class`, other than by a statement that declares it: as in
    /// `LOW, HIGH = range(2)`, or a second time. It returns whether the name is a field.
    pub fn assign_in_class(&mut self, class: SymbolIndex, name: Node, value: ExprId) -> bool {
        let interned = self.out.name(name.text());
        if self.is_new_attribute(class, name.text()) {
            let kind = self.class_mut(class).flavor.kind_of_member(name.text(), None);
            let value = if kind == Kind::Variant { self.out.instance_of(class) } else { value };
            self.add_field(class, Declaration::new(kind, name).named(name), None, value);
        } else if let Some(&field) = self.class_mut(class).fields.get(&interned) {
            self.out.assign_field(field, value);
            let symbol = self.out.add(Expr::Symbol(field));
            self.out.refer(EdgeKind::Write, symbol, name);
        }
        let Some(&field) = self.class_mut(class).fields.get(&interned) else { return false };
        self.out.define_symbol(name.text(), Space::ANY, field, Reach::Both);
        true
    }

    /// Gives `value` to the attribute `target`, which declares a field if it is the first `self.name` of that name.
    pub fn assign_attribute(&mut self, target: Node, value: ExprId) {
        let Some(name) = target.field("attribute") else { return };
        let Some(receiver) = &self.receiver else { return };
        if target.text_of("object") != receiver.name || name.text() == "__class__" || name.text() == "__dict__" {
            return;
        }
        let class = receiver.class;
        let interned = self.out.name(name.text());
        if let Some(&field) = self.class_mut(class).fields.get(&interned) {
            if self.out.symbol(field).kind == Kind::Field {
                self.out.assign_field(field, value);
            }
        } else if self.is_new_attribute(class, name.text()) && !self.class_mut(class).attributes.contains(&interned) {
            let assignment = target.parent().filter(|parent| parent.kind() == "assignment").unwrap_or(target);
            let declaration = Declaration {
                form: Form::Assigned,
                body: assignment.field("right"),
                doc: assignment.parent().map(attribute_doc).unwrap_or_default(),
                ..Declaration::new(Kind::Field, assignment).named(name)
            };
            self.add_field(class, declaration, assignment.field("type"), value);
        }
    }

    fn add_field(&mut self, class: SymbolIndex, declaration: Declaration, annotation: Option<Node>, value: ExprId) {
        let name = self.out.name(declaration.name);
        let declaration = Declaration { visibility: visibility(declaration.name), ..declaration };
        let field = self.out.add_field(class, declaration, Space::ANY, annotation, value);
        self.class_mut(class).fields.insert(name, field);
    }

    /// Reads `__slots__` or `__match_args__`. A slot declares its field only if nothing else in the class does.
    fn field_list(&mut self, class: SymbolIndex, assignment: Node) {
        self.assigned_value(assignment);
        let Some(list) = assignment.field("right") else { return };
        let declares_slots = assignment.text_of("left") == "__slots__";
        let assigned = assignment.parent().and_then(Node::parent).map(names_assigned_on_self).unwrap_or_default();
        let instance = self.out.instance_of(class);
        for item in list.children().chain([list]) {
            let string = item.field("key").unwrap_or(item);
            let Some(name) = string_text(string).filter(|name| !name.ends_with("__")) else { continue };
            let interned = self.out.name(name);
            let is_declared = assigned.contains(name) || self.class_mut(class).attributes.contains(&interned);
            if declares_slots && !is_declared && self.is_new_attribute(class, name) {
                self.add_field(class, Declaration { name, ..Declaration::new(Kind::Field, string) }, None, UNKNOWN);
            } else {
                let field = self.out.member(instance, name, Space::ANY);
                self.out.refer(EdgeKind::Reference, field, string);
            }
        }
    }
}

/// The `name` of each `self.name = …` in a class's body.
fn names_assigned_on_self<'t>(body: Node<'t>) -> FxHashSet<&'t str> {
    let assignments = body.descendants().filter(|node| node.kind() == "assignment");
    assignments.filter_map(|assignment| assignment.text_of("left").strip_prefix("self.")).collect()
}
