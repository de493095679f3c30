//! Reads the parts that Python's functions and classes share: docstrings, visibility, decorators and type parameters.

use super::{Reader, last_name};
use crate::base::kinds::{EdgeKind, Kind, Visibility};
use crate::semantics::extract::{Claim, Declaration, Doc, Node, ScopeId};
use crate::semantics::facts::UNKNOWN;
use crate::semantics::lang::Walk;

/// Describes the function or class at `node`. `outer` is that node with its decorators.
pub fn declaration<'t>(kind: Kind, node: Node<'t>, outer: Node<'t>) -> Declaration<'t> {
    let doc = node.field("body").and_then(docstring).unwrap_or_else(|| Doc::above(outer, &[]));
    Declaration { outer, doc, visibility: visibility(node.text_of("name")), ..Declaration::new(kind, node) }
}

/// Returns the docstring that `body` starts with, and claims it so that it does not count as code.
pub fn docstring(body: Node) -> Option<Doc> {
    documenting_string(body.first()?)
}

/// The documentation of a variable or attribute: a string just after its `statement`, or else the comments above it.
pub fn attribute_doc(statement: Node) -> Doc {
    let next = statement.following().find(|sibling| !sibling.kind().is_empty());
    let string_below = next.filter(|next| next.line() <= statement.end_position().0 + 1).and_then(documenting_string);
    // Sphinx takes the comments that start like this for documentation.
    string_below.unwrap_or_else(|| Doc::above(statement, &["#:"]))
}

fn documenting_string(statement: Node) -> Option<Doc> {
    if statement.kind() != "expression_statement" || statement.children().count() != 1 {
        return None;
    }
    let string = statement.first()?;
    if !matches!(string.kind(), "string" | "concatenated_string") {
        return None;
    }
    // Python does not take an f-string for a docstring.
    if string.descendants().any(|part| part.kind() == "interpolation") {
        return None;
    }
    statement.claim(Claim::Doc);
    let text: String = string.descendants().filter(|part| part.kind() == "string_content").map(Node::text).collect();
    Some(Doc::formal(&text))
}

/// A leading underscore makes a name private, unless it is a special name such as `__init__`.
pub fn visibility(name: &str) -> Visibility {
    let is_special = name.starts_with("__") && name.ends_with("__");
    if name.starts_with('_') && !is_special { Visibility::Private } else { Visibility::Public }
}

pub fn decorators(outer: Node) -> impl Iterator<Item = Node> {
    outer.children().filter(|child| child.kind() == "decorator")
}

/// Whether a decorator's last name is one of `names`. Both `@fixture` and `@pytest.fixture(…)` match `fixture`.
pub fn has_decorator(outer: Node, names: &[&str]) -> bool {
    decorators(outer).any(|decorator| names.contains(&last_name(decorator)))
}

/// The name, the bound or the default of a type parameter.
#[derive(Clone, Copy)]
struct Part<'t> {
    node: Node<'t>,
    is_bound: bool,
}

/// Takes a type parameter apart, starting with its name. The mask makes a default parse as one more bound.
fn type_parameter_parts(param: Node) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut rest = Part { node: param, is_bound: false };
    while let Some(constrained) = rest.node.child("constrained_type")
        && let Some(first) = constrained.first()
        && let Some(second) = constrained.children().nth(1)
    {
        parts.push(Part { node: first, ..rest });
        rest = Part { node: second, is_bound: constrained.has_token(":") };
    }
    parts.push(rest);
    parts
}

impl Reader<'_> {
    /// Reads the type parameters and decorators of the open function or class, and moves to the scope in which the
    /// rest of its header is evaluated. The caller moves back into the definition afterwards.
    ///
    /// Python evaluates a header in the scope `around` the definition, where the members of an enclosing class are
    /// seen. A header with type parameters stays inside instead, since it must see those.
    pub fn begin_header(&mut self, node: Node, outer: Node, around: ScopeId) {
        match node.field("type_parameters") {
            Some(list) => self.type_parameters(list),
            None => self.out.leave(around),
        }
        for decorator in decorators(outer).filter_map(Node::first) {
            self.decorator(decorator);
        }
    }

    /// Reads the `[T, U: Bound = Default]` of `def f[T, U: Bound = Default]()`.
    pub fn type_parameters(&mut self, list: Node) {
        for param in list.children() {
            let parts = type_parameter_parts(param);
            let mut bound = UNKNOWN;
            for &part in &parts[1..] {
                let value = self.annotation(part.node);
                if part.is_bound {
                    bound = value;
                }
            }
            self.out.type_param(parts[0].node.text(), bound, Some(param));
        }
    }

    /// Reads the expression after an `@`.
    fn decorator(&mut self, expression: Node) {
        if expression.kind() == "call" {
            self.visit(expression);
        } else if matches!(last_name(expression), "setter" | "deleter") {
            self.visit_field(expression, "object");
        } else {
            // No call is written, so it is a use, like a function passed as a value.
            self.refer_path(EdgeKind::Reference, expression);
        }
    }
}
