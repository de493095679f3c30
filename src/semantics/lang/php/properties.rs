//! Declares properties, wherever PHP lets a class get one, and records their uses.
//!
//! Invariant: a property is named without its `$`. It is bound as a value and a method as a call, so the two never
//! collide, and where they share a name it is the property's key that gets a suffix.

use super::declarations::declaration;
use super::types::{ANY_VARIABLE, documented_type, documented_variable, leading_type, tag_of};
use super::{Reader, doc_above};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Doc, Node, Role, children};
use crate::semantics::facts::{ExprId, NameHash, Reach, Space, SymbolIndex, TOP_LEVEL, UNKNOWN};
use crate::semantics::lang::Walk;

/// The name that `$point->x` or `Point::$origin` spells. `$point->$axis` spells none.
pub fn property_name(access: Node) -> Option<Node> {
    let name = access.field("name")?;
    match (access.kind(), name.kind()) {
        ("scoped_property_access_expression", "variable_name") => name.first(),
        (_, "name") => Some(name),
        _ => None,
    }
}

pub fn is_property_access(node: Node) -> bool {
    matches!(
        node.kind(),
        "member_access_expression" | "nullsafe_member_access_expression" | "scoped_property_access_expression"
    )
}

pub fn is_of_this(access: Node) -> bool {
    access.first().is_some_and(|holder| matches!(holder.text(), "$this" | "self" | "static"))
}

/// The member that holds what a class assigns to a property which it does not declare itself.
fn assigned_name(name: &str) -> String {
    format!("${name}")
}

impl Reader<'_> {
    /// Names a property, which `shape` describes in all else.
    fn property<'t>(&self, name: &'t str, shape: Declaration<'t>) -> Declaration<'t> {
        let has_namesake = self.class.other_members.contains(&NameHash::of(name));
        Declaration { name, suffix: if has_namesake { "@property".to_owned() } else { String::new() }, ..shape }
    }

    /// Reads `private int $x = 0, $y = 0;`, whose properties share one type.
    pub fn properties(&mut self, statement: Node) {
        let doc = doc_above(statement);
        let annotation = statement.field("type");
        let hooks = statement.child("property_hook_list");
        let elements: Vec<Node> = statement.children().filter(|part| part.kind() == "property_element").collect();
        for &element in &elements {
            let Some(name) = element.field("name") else { continue };
            let default = element.field("default_value");
            // Hooks without code, as in an interface, say what users may do, and so are no body.
            let has_code = children(hooks).any(|hook| hook.field("body").is_some());
            let body = if has_code { hooks } else { default };
            let mut shape = Declaration { body, ..declaration(Kind::Field, statement).named(name) };
            if elements.len() > 1 {
                shape = Declaration { node: element, outer: element, shared: annotation, ..shape };
            }
            let property = self.property(name.text().trim_start_matches('$'), shape);
            let open = self.out.open_field(property, Space::VALUE, annotation);
            self.visit_field(statement, "attributes");
            let documented = documented_type(&doc, "var", ANY_VARIABLE);
            let declared = self.declared_type(annotation, documented, statement);
            if annotation.is_none() && documented.is_none() {
                self.class.untyped_properties.insert(open.id);
            }
            self.visit_optional(default);
            self.out.yields(declared, annotation);
            self.hooks(hooks, declared);
            self.out.close(open);
        }
    }

    /// Declares the property of `__construct(private Clock $clock)`, which holds `value`.
    pub fn promoted_property(&mut self, param: Node, value: ExprId) {
        let shape = Declaration { body: param.field("default_value"), ..declaration(Kind::Field, param) };
        let property = self.property(param.text_of("name").trim_start_matches(['&', '$']), shape);
        let space = Space::VALUE.and(Space::LABEL);
        let field = self.out.add_field(self.class.id, property, space, param.field("type"), value);
        if param.field("default_value").is_none() {
            self.out.require_field(field);
        }
        self.hooks(param.child("property_hook_list"), value);
    }

    /// Reads `{ get => …; set(string $name) { … } }` of a property that holds `value`.
    fn hooks(&mut self, list: Option<Node>, value: ExprId) {
        for hook in children(list) {
            self.scoped(|reader| {
                // A `set` without parameters gets its argument under this name.
                reader.out.bind("$value", Space::VALUE, value);
                reader.closure(hook)
            });
        }
    }

    /// Declares a property for each `@property Type $name` in the doc comment of `class`.
    pub fn documented_properties(&mut self, class: Node) {
        let Some(comment) = class.preceding().find(|node| node.role() == Role::Comment) else { return };
        for (number, line) in (comment.line()..).zip(comment.text().lines()) {
            let content = line.trim_start_matches([' ', '\t', '/', '*']).trim_end_matches([' ', '\r', '/', '*']);
            let Some(("property" | "property-read" | "property-write", rest)) = tag_of(content) else { continue };
            let written = if rest.starts_with('$') { "" } else { leading_type(rest) };
            let after_type = rest[written.len()..].trim_start();
            let Some(variable) = documented_variable(after_type) else { continue };
            let name = &variable[1..];
            if !self.class.properties.insert(NameHash::of(name)) {
                continue;
            }
            let doc = Doc::formal(after_type.split_once(' ').map_or("", |(_, description)| description));
            let property = self.property(name, Declaration { doc, ..Declaration::new(Kind::Field, comment) });
            let value = self.type_from_text(written, comment);
            let open = self.out.open_field(property, Space::VALUE, None);
            self.out.yields(value, None);
            // The property has no node of its own, so what a node would give is filled in from its line.
            let definition = self.out.definition();
            definition.start = (number, 0);
            definition.end = (number, line.len() as u32);
            definition.signature = format!("@property {written} {variable}");
            definition.returns = if written.is_empty() { None } else { Some(written.to_owned()) };
            definition.interface = NameHash::of(written).bits();
            self.out.close(open);
        }
    }

    /// Records a use of `$point->x` or `Point::$origin`, and gives what that holds.
    pub fn property_access(&mut self, access: Node, kind: EdgeKind) -> ExprId {
        let holder = self.visit_optional(access.first());
        let Some(name) = property_name(access) else {
            self.visit_field(access, "name");
            return UNKNOWN;
        };
        let declared = self.out.refer_member(kind, holder, name);
        if self.is_narrowed(access.text()) {
            return self.out.lookup(access.text(), Space::VALUE);
        }
        if !is_of_this(access) || self.class.properties.contains(&NameHash::of(name.text())) {
            return declared;
        }
        let assigned = self.out.member(holder, &assigned_name(name.text()), Space::VALUE);
        self.out.first(&[declared, assigned])
    }

    /// Notes a value that a property is given. Without a type, it can hold any that it is ever given.
    fn assign_field(&mut self, field: SymbolIndex, value: ExprId) {
        if self.class.untyped_properties.contains(&field) {
            let earlier = self.out.symbol(field).value;
            self.out.symbol(field).value = self.out.union(vec![earlier, value]);
        } else {
            self.out.assign_field(field, value);
        }
    }

    /// Reads the left side of `$this->clock = …`. It declares the property if nothing else can have.
    pub fn assign_property(&mut self, access: Node, value: ExprId) {
        self.property_access(access, EdgeKind::Write);
        if self.is_narrowed(access.text()) {
            self.out.bind(access.text(), Space::VALUE, value);
        }
        let Some(name) = property_name(access) else { return };
        let class = self.class.id;
        if !is_of_this(access) || class == TOP_LEVEL {
            return;
        }
        if let Some(field) = self.out.field_of(class, name.text()) {
            self.assign_field(field, value);
        } else if self.class.may_share_properties {
            self.out.add_member(class, &assigned_name(name.text()), Space::VALUE, value, Reach::Both);
        } else if self.class.properties.insert(NameHash::of(name.text())) {
            let property = self.property(name.text(), Declaration::new(Kind::Field, access));
            self.out.add_field(class, property, Space::VALUE, None, value);
        }
    }
}
