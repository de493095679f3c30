//! Reads methods, secondary constructors and extension methods, with their lists of parameters.
//!
//! Invariant: a method takes its first list, and gives a function that takes the next. An implicit list is the
//! compiler's to fill, so it only binds its names.

use super::types::erased;
use super::{Reader, has_modifier, name_of, plain_name};
use crate::base::kinds::{Kind, ParamKind};
use crate::semantics::extract::{Declaration, Node, children, fragment};
use crate::semantics::facts::{Expr, ExprId, Form, Reach, Space, UNKNOWN, special};
use crate::semantics::lang::Walk;

/// The parameters of a method or a class that have been read.
#[derive(Default)]
pub struct Parameters {
    /// What each holds, in all lists.
    pub values: Vec<ExprId>,
    /// The types of those in each explicit list after the first.
    later_lists: Vec<Vec<ExprId>>,
}

pub fn parameter_lists(node: Node) -> Vec<Node> {
    node.children()
        .filter(|part| matches!(part.kind(), "parameters" | "class_parameters" | "given_conditional"))
        .collect()
}

fn is_explicit(list: &Node) -> bool {
    !list.has_token("implicit") && !list.has_token("using")
}

/// What tells overloads apart in a key: `(String,Int)` for `extension (text: String) def pad(width: Int)`.
pub fn overload_suffix(receiver: Option<Node>, lists: &[Node]) -> String {
    let params = receiver.into_iter().chain(lists.iter().copied().filter(is_explicit).flat_map(Node::children));
    let types: Vec<&str> = params.map(|param| param.field("type").map_or("", erased)).collect();
    format!("({})", types.join(","))
}

impl Reader<'_> {
    /// Reads the methods of `extension (cart: Cart) { … }`.
    pub fn extension(&mut self, node: Node) {
        for method in node.children().filter(|part| part.kind().starts_with("function_de")) {
            self.function(method, Some(node));
        }
    }

    pub fn function(&mut self, node: Node, extension: Option<Node>) {
        let Some(name) = node.field("name") else { return };
        let lists = parameter_lists(node);
        let extension_lists = extension.map(parameter_lists).unwrap_or_default();
        let receiver = extension_lists.iter().copied().find(is_explicit).and_then(Node::first);
        let is_member = self.out.namespace().is_some() && !self.out.in_module();
        let extended = if is_member { self.enclosing.extended } else { None };

        let kind = function_kind(node, is_member);
        let mut declaration =
            Declaration { suffix: overload_suffix(receiver, &lists), ..self.declaration(kind, node, name) };
        if receiver.is_some() || extended.is_some() {
            // This keeps a bare name from meaning a member of the receiver.
            declaration.form = Form::Static;
        } else if !lists.iter().any(is_explicit) {
            declaration.form = Form::Property;
        }
        let symbol = self.out.add(Expr::Symbol(self.out.next_symbol()));
        if kind == Kind::Constructor {
            declaration.name = node.parent().and_then(Node::parent).map_or("this", name_of);
            self.out.define(special::CONSTRUCTOR, Space::CALL, symbol, Reach::Both);
        } else {
            self.out.define(declaration.name, Space::TERM, symbol, Reach::Both);
            if declaration.name == "apply" && is_member {
                self.out.define(special::CALL, Space::CALL, symbol, Reach::Both);
            }
        }

        let open = self.out.open(declaration);
        self.annotations(node);
        if let Some(extension) = extension {
            self.type_parameters(extension);
            for param in extension_lists.iter().flat_map(|list| list.children()) {
                let (declared, _) = self.parameter(param);
                if Some(param) == receiver {
                    self.out.symbol(open.id).receiver = declared;
                }
            }
        } else if let Some(extended) = extended {
            self.out.symbol(open.id).receiver = extended;
        }
        self.type_parameters(node);
        let later_lists = self.parameters(&lists).later_lists;
        let mut value = self.result(node);
        for params in later_lists.into_iter().rev() {
            value = self.out.function(params, value);
        }
        self.out.yields(value, node.field("return_type"));
        self.out.close(open);
    }

    /// Reads the result type and the body of a method, and gives the first, or else the value of the second.
    fn result(&mut self, method: Node) -> ExprId {
        let written = method.field("return_type");
        let declared = self.annotation(written);
        let returned = self.visit_as(method.field("body"), declared);
        if let Some(target) = written
            && has_modifier(method, "implicit")
            && parameter_lists(method).iter().any(is_explicit)
        {
            self.note(special::LENDER, erased(target));
        }
        if written.is_some() { declared } else { returned }
    }

    /// Binds the names of all parameters, and adds those of the first explicit list to the open symbol.
    pub fn parameters(&mut self, lists: &[Node]) -> Parameters {
        let first = lists.iter().copied().find(is_explicit);
        let mut read = Parameters::default();
        for &list in lists {
            let mut types = Vec::new();
            for param in children(Some(list)) {
                let (declared, value) = self.parameter(param);
                if Some(list) == first {
                    let written = param.field("type");
                    let kind = if is_repeated(param) { ParamKind::Variadic } else { ParamKind::Positional };
                    self.out.param(name_of(param), kind, written.map(fragment), param.field("default_value"), declared);
                }
                types.push(declared);
                read.values.push(value);
            }
            if Some(list) != first && is_explicit(&list) {
                read.later_lists.push(types);
            }
        }
        read
    }

    /// Binds a parameter. It gives its declared type and what it holds, which is a sequence for `items: Item*`.
    fn parameter(&mut self, param: Node) -> (ExprId, ExprId) {
        // After `using`, a parameter can be a type alone.
        let Some(name) = param.field("name") else { return (self.annotation(Some(param)), UNKNOWN) };
        param.children().filter(|part| part.kind() == "annotation").for_each(|annotation| _ = self.visit(annotation));
        let declared = self.annotation(param.field("type"));
        self.visit_as(param.field("default_value"), declared);
        let value = if is_repeated(param) { self.out.library("Seq", vec![declared]) } else { declared };
        self.out.bind(plain_name(name), Space::TERM, value);
        (declared, value)
    }
}

fn is_repeated(param: Node) -> bool {
    param.child("repeated_parameter_type").is_some()
}

fn function_kind(node: Node, is_member: bool) -> Kind {
    if node.text_of("name") == "this" {
        Kind::Constructor
    } else if node.children().any(|part| part.kind() == "annotation" && part.text_of("name").ends_with("Test")) {
        Kind::Test
    } else if is_member {
        Kind::Method
    } else {
        Kind::Function
    }
}
