//! Reads the assignments that define something: CommonJS's exports, and methods added to a prototype or an object.
//!
//! Invariant: an added method is reported inside an extension of its owner, because the owner may be declared later or
//! in another file.

use super::declarations::{assigned, doc_above};
use super::shapes::{bare, is_function, unquoted};
use super::{Reader, This};
use crate::base::kinds::Kind;
use crate::semantics::extract::{Declaration, Members, Node};
use crate::semantics::facts::{Form, Reach, Space};
use crate::semantics::lang::Walk;

/// A statement of the form `object.property = value`.
struct MemberAssignment<'t> {
    statement: Node<'t>,
    /// This is all of `object.property`.
    target: Node<'t>,
    object: Node<'t>,
    property: Node<'t>,
    value: Node<'t>,
}

/// Something that is added to a class, function or object. It is a method if it has a name and a body.
struct Addition<'t> {
    /// This is a whole statement, or a member of an object literal.
    node: Node<'t>,
    name: Option<Node<'t>>,
    value: Node<'t>,
}

impl<'t> MemberAssignment<'t> {
    fn parse(assignment: Node<'t>) -> Option<Self> {
        let statement = assignment.parent().filter(|parent| parent.kind() == "expression_statement")?;
        let mut target = assignment.field("left")?;
        let mut value = assignment.field("right")?;
        // `exports = module.exports = value` means what its second half does.
        if target.text() == "exports"
            && let Some(inner_target) = value.field("left")
            && let Some(inner_value) = value.field("right")
        {
            target = inner_target;
            value = inner_value;
        }
        Some(Self { statement, target, object: target.field("object")?, property: target.field("property")?, value })
    }
}

impl<'t> Addition<'t> {
    /// Describes a `member` of the literal in `Owner.prototype = { … }`.
    fn of_member(member: Node<'t>) -> Self {
        let name = member.field("key").or(member.field("name"));
        Self { node: member, name, value: bare(member.field("value").unwrap_or(member)) }
    }
}

impl Reader<'_> {
    /// Reads an assignment if it defines an export or a method, and returns whether it did.
    pub fn try_defining_assignment(&mut self, node: Node) -> bool {
        let Some(assignment) = MemberAssignment::parse(node) else { return false };
        let MemberAssignment { statement, target, object, property, value } = assignment;
        if target.text() == "module.exports" {
            self.export_whole(statement, value);
        } else if matches!(object.text(), "exports" | "module.exports") {
            self.export_value(property.text(), statement, Some(property), value);
        } else if property.text() == "prototype" && value.kind() == "object" {
            self.extend(object, value.children().map(Addition::of_member));
        } else if let Some(owner) = self.method_owner(object, value) {
            self.extend(owner, [Addition { node: statement, name: Some(property), value: bare(value) }]);
        } else {
            return false;
        }
        true
    }

    /// Finds the `Owner` in `Owner.prototype.name = function` or, directly in a module, in `Owner.name = function`.
    fn method_owner<'t>(&self, object: Node<'t>, value: Node) -> Option<Node<'t>> {
        if !is_function(bare(value)) {
            return None;
        }
        let owner = if object.text_of("property") == "prototype" {
            object.field("object")?
        } else if self.out.in_module() {
            object
        } else {
            return None;
        };
        if owner.kind() == "identifier" { Some(owner) } else { None }
    }

    /// Reads what is added to the class, function or object that `owner` names.
    fn extend<'t>(&mut self, owner: Node, additions: impl IntoIterator<Item = Addition<'t>>) {
        // The methods go to the instances of a class or constructor, but to a plain object itself.
        let named = self.out.lookup(owner.text(), Space::TERM);
        let instance = self.out.instance(named);
        let extended = self.out.first(&[instance, named]);

        let extension = Declaration { form: Form::Extension, ..Declaration::new(Kind::Class, owner).named(owner) };
        let open = self.out.open(extension);
        self.out.yields(extended, None);
        self.out.enter_members(Members::Hidden);
        for addition in additions {
            self.addition(addition, This { value: extended, class: Some(open.id) });
        }
        self.out.close(open);
    }

    fn addition(&mut self, addition: Addition, this: This) {
        let Addition { node, name, value } = addition;
        let (Some(name), Some(body)) = (name, value.field("body")) else {
            self.visit(node);
            return;
        };
        self.out.define_symbol(unquoted(name), Space::TERM, self.out.next_symbol(), Reach::Both);
        let declaration =
            Declaration { body: Some(body), doc: doc_above(node), ..assigned(Kind::Method, node, name, None) };
        self.function_symbol(declaration, value, this);
    }
}
