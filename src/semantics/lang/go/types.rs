//! Reads Go's types and function signatures. Each type is read as a value of that type.
//!
//! Invariant: a pointer has the same value as what it points to, so `T` and `*T` have the same members.

use super::Reader;
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Node, children};
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

/// One parameter or result of a function.
pub struct Parameter<'t> {
    /// The name is empty if only a type is written.
    pub name: &'t str,
    /// Several parameters can share a declaration, as in `a, b int`.
    pub declaration: Node<'t>,
    /// A value of the type as written, which is `T` for `...T`.
    pub value: ExprId,
}

impl Parameter<'_> {
    pub fn is_variadic(&self) -> bool {
        self.declaration.kind() == "variadic_parameter_declaration"
    }
}

impl Reader<'_> {
    /// Reads the type in a field of `node`. The value is unknown if the field is absent.
    pub fn annotation_of(&mut self, node: Node, field: &str) -> ExprId {
        node.field(field).map_or(UNKNOWN, |annotation| self.annotation(annotation))
    }

    /// Reads a type, and returns a value of it.
    pub fn annotation(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "type_identifier" | "qualified_type" | "generic_type" | "identifier" => {
                self.named_type(node, EdgeKind::Type)
            }
            "pointer_type" | "parenthesized_type" | "type_elem" | "type_constraint" | "negated_type" => {
                let options = node.children().map(|inner| self.annotation(inner)).collect();
                self.out.union(options)
            }
            "slice_type" | "array_type" | "implicit_length_array_type" | "channel_type" | "map_type" => {
                self.container_type(node)
            }
            "function_type" => self.function_value(node),
            "struct_type" | "interface_type" if has_members(node) => self.anonymous_type(node),
            _ => UNKNOWN,
        }
    }

    /// Reads a slice, array, channel or map type. The library's `Array` stands for them all.
    fn container_type(&mut self, node: Node) -> ExprId {
        self.visit_field(node, "length");
        let item_type = node.field("element").or(node.field("value"));
        let item = item_type.map_or(UNKNOWN, |item_type| self.annotation(item_type));
        // Ranging over a channel gives its items first, where a map gives its keys.
        let key = if node.kind() == "channel_type" { item } else { self.annotation_of(node, "key") };
        self.out.library("Array", vec![item, key])
    }

    /// Reads a struct or interface that is written in place, as in `var point struct { X int }`.
    fn anonymous_type(&mut self, node: Node) -> ExprId {
        let open = self.out.open(Declaration::new(Kind::Class, node));
        let value = self.out.instance_of(open.id);
        self.members(node);
        self.out.close(open);
        value
    }

    /// Reads `T`, `pkg.T` or `T[K]`, and refers to it with an `edge`. Any other type is read as usual.
    pub fn named_type(&mut self, node: Node, edge: EdgeKind) -> ExprId {
        let name = if node.kind() == "generic_type" { node.field("type").unwrap_or(node) } else { node };
        let class = match name.kind() {
            "qualified_type" => {
                let package = self.out.lookup(name.text_of("package"), Space::TYPE);
                self.out.member(package, name.text_of("name"), Space::TYPE)
            }
            "type_identifier" | "identifier" => self.out.lookup(name.text(), Space::TYPE),
            _ => return self.annotation(node),
        };
        self.out.refer(edge, class, name);
        let applied = self.with_type_arguments(class, node);
        self.out.instance(applied)
    }

    /// Applies `generic` to the type arguments that `node` has, if any.
    pub fn with_type_arguments(&mut self, generic: ExprId, node: Node) -> ExprId {
        let arguments = children(node.field("type_arguments")).map(|argument| self.annotation(argument)).collect();
        self.out.apply(generic, arguments)
    }

    pub fn type_parameters(&mut self, node: Node) {
        for param in children(node.field("type_parameters")) {
            let bound = self.annotation_of(param, "type");
            for name in param.fields("name") {
                self.out.type_param(name.text(), bound, Some(param));
            }
        }
    }

    /// Reads a list of parameters or results, and binds their names.
    pub fn parameters<'t>(&mut self, list: Option<Node<'t>>) -> Vec<Parameter<'t>> {
        let mut params = Vec::new();
        for declaration in children(list) {
            let value = self.annotation_of(declaration, "type");
            for name in declaration.fields("name") {
                params.push(Parameter { name: name.text(), declaration, value });
            }
            if declaration.field("name").is_none() {
                params.push(Parameter { name: "", declaration, value });
            }
        }
        // The names are bound last, so that a parameter called `url` does not hide the package in a later `url.URL`.
        for param in &params {
            let value = if param.is_variadic() { self.out.library("Array", vec![param.value]) } else { param.value };
            self.out.bind(param.name, Space::TERM, value);
        }
        params
    }

    /// Reads what a function returns. Several results make a tuple.
    pub fn result(&mut self, function: Node) -> ExprId {
        let list = function.field("result").filter(|result| result.kind() == "parameter_list");
        let results = self.parameters(list);
        match &results[..] {
            [] => self.annotation_of(function, "result"),
            [only] => only.value,
            several => self.out.tuple(values_of(several)),
        }
    }

    /// Reads a function type or a function literal.
    pub fn function_value(&mut self, node: Node) -> ExprId {
        let outer = self.out.enter();
        let params = self.parameters(node.field("parameters"));
        let returns = self.result(node);
        self.function_body(node, returns);
        self.out.leave(outer);
        self.out.function(values_of(&params), returns)
    }
}

/// Whether a struct or interface type has anything in it, unlike `struct{}`.
fn has_members(node: Node) -> bool {
    node.descendants().any(|part| matches!(part.kind(), "field_identifier" | "field_declaration" | "type_elem"))
}

fn values_of(params: &[Parameter]) -> Vec<ExprId> {
    params.iter().map(|param| param.value).collect()
}
