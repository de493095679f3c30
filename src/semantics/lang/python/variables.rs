//! Makes symbols of Python's top-level variables, constants and type aliases.
//!
//! Invariant: a top-level name gets a symbol from its first assignment only, however often it is assigned.

use super::definitions::{attribute_doc, visibility};
use super::records::Flavor;
use super::{Reader, last_name};
use crate::base::kinds::Kind;
use crate::semantics::extract::{Declaration, Doc, Node, ScopeId, children};
use crate::semantics::facts::{ExprId, Reach, Space, UNKNOWN};
use crate::semantics::lang::{Walk, is_shouted, starts_upper};

/// The scope of the file's top level.
const MODULE_SCOPE: ScopeId = 0;

impl Reader<'_> {
    /// Reads the first assignment to a top-level name as a symbol, and returns that. For any other assignment, it
    /// reads nothing and returns `None`.
    pub fn module_variable(&mut self, assignment: Node) -> Option<ExprId> {
        let name = assignment.field("left")?;
        let statement = assignment.parent()?;
        if !self.out.in_module() || name.kind() != "identifier" || statement.kind() != "expression_statement" {
            return None;
        }
        if self.out.bound_here(name.text()).is_some() {
            return None;
        }
        let is_first = self.module_variables.insert(name.text().to_owned());
        if !is_first {
            return None;
        }
        Some(self.variable_symbol(statement, assignment, name))
    }

    fn variable_symbol(&mut self, statement: Node, assignment: Node, name: Node) -> ExprId {
        let right = assignment.field("right");
        let flavor = right.and_then(Flavor::of_call);
        let kind = match flavor {
            Some(Flavor::Enum) => Kind::Enum,
            Some(_) => Kind::Class,
            None => variable_kind(assignment, name.text()),
        };
        let is_alias = kind == Kind::Type;
        let symbol = self.out.define_symbol(name.text(), Space::ANY, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(Declaration {
            outer: statement,
            body: right,
            visibility: visibility(name.text()),
            doc: attribute_doc(statement),
            ..Declaration::new(kind, assignment).named(name)
        });
        // In a chained assignment such as `a = b = 1`, `b` belongs to the module and not to `a`.
        self.out.leave(MODULE_SCOPE);
        let value = match right {
            Some(call) if let Some(flavor) = flavor => {
                self.out.definition().signature = format!("{} = {}(…)", name.text(), call.text_of("function"));
                self.visit_field(call, "function");
                self.enter_class(flavor, None);
                self.fields_of_call(flavor, call);
                UNKNOWN
            }
            Some(right) if is_alias => self.annotation(right),
            Some(right) if right.kind() == "call" && last_name(right) == "TypeVar" => self.type_var(name, right),
            _ => self.assigned_value(assignment),
        };
        let annotation = if is_alias { None } else { assignment.field("type") };
        self.out.yields(value, annotation);
        self.out.close(open);
        symbol
    }

    /// Reads the `call` in `T = TypeVar("T", bound=Base)`.
    fn type_var(&mut self, name: Node, call: Node) -> ExprId {
        let mut bound = UNKNOWN;
        // The other arguments are the types that it is limited to, its default and its variance.
        for argument in children(call.field("arguments")).skip(1) {
            let value = self.annotation(argument.field("value").unwrap_or(argument));
            if argument.text_of("name") == "bound" {
                bound = value;
            }
        }
        let variable = self.out.type_variable(name.text(), bound);
        self.out.type_of(variable)
    }

    /// Reads `type Name = …`.
    pub fn type_alias(&mut self, node: Node) {
        let Some(name) = node.descendants().find(|part| part.kind() == "identifier") else { return };
        let right = node.field("right");
        self.out.define_symbol(name.text(), Space::ANY, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(Declaration {
            body: right,
            visibility: visibility(name.text()),
            doc: Doc::above(node, &[]),
            ..Declaration::new(Kind::Type, node).named(name)
        });
        if let Some(list) = node.field("left").and_then(Node::first).and_then(|left| left.child("type_parameter")) {
            self.type_parameters(list);
        }
        let value = right.map_or(UNKNOWN, |right| self.annotation(right));
        self.out.yields(value, None);
        self.out.close(open);
    }
}

fn variable_kind(assignment: Node, name: &str) -> Kind {
    let is_alias = match assignment.field("type") {
        Some(annotation) => last_name(annotation) == "TypeAlias",
        None => assignment.field("right").is_some_and(|right| looks_like_alias(name, right)),
    };
    if is_alias {
        Kind::Type
    } else if is_shouted(name) {
        Kind::Constant
    } else {
        Kind::Variable
    }
}

/// Recognises an alias that is not marked as one, such as `Rows = List[Row]` or `Key = int | str`.
fn looks_like_alias(name: &str, right: Node) -> bool {
    let is_named_like_type = starts_upper(name) && !is_shouted(name);
    if !is_named_like_type || !matches!(right.kind(), "subscript" | "binary_operator") {
        return false;
    }
    starts_upper(last_name(right)) || right.text_of("operator") == "|"
}
