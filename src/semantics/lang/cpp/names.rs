//! Reads C++'s qualified names, written types and template parameters.
//!
//! Invariant: a written type is read as a value of that type. Reading a qualified name refers to
//! every segment but the last, which the caller refers to with the kind of edge that fits.

use super::builtins::{builtin_type, sized_type};
use super::{Reader, declared_name, templates_around};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, Operator, Space, UNKNOWN, special};
use crate::semantics::lang::c::{function_layer, layers, wrapped_type};
use crate::semantics::lang::{Walk, without_spaces};

/// What a name such as `cache::Table<Key>` means.
#[derive(Clone, Copy)]
pub struct Named {
    /// The meaning without the last template arguments, which is what a reference points at.
    pub target: ExprId,
    /// The meaning with them, which is what values flow through.
    pub applied: ExprId,
}

/// Gives `a`, `b<T>` and `c` for `a::b<T>::c`.
pub fn segments(name: Node) -> Vec<Node> {
    let mut segments = Vec::new();
    let mut rest = name;
    loop {
        if rest.kind() == "dependent_name" {
            // This is the `template c<T>` of `a::template c<T>`.
            let Some(inner) = rest.first() else { return segments };
            rest = inner;
        } else if rest.kind() == "qualified_identifier"
            && let Some(after_scope) = rest.field("name")
        {
            if let Some(scope) = rest.field("scope") {
                segments.push(scope);
            }
            rest = after_scope;
        } else {
            segments.push(rest);
            return segments;
        }
    }
}

/// Gives `b` for the segment `b<T>`.
pub fn without_arguments(segment: Node) -> Node {
    if segment.kind().starts_with("template_") { segment.field("name").unwrap_or(segment) } else { segment }
}

/// The name that uses of a function look for. It differs from the written one only for some operators.
pub fn bound_name(name: &str) -> &str {
    if !name.starts_with("operator") {
        return name;
    }
    match without_spaces(name).as_str() {
        "operator->" => special::ARROW,
        "operator*" => special::DEREF,
        "operator[]" => special::ITEM,
        "operator()" => special::CALL,
        _ => name,
    }
}

/// Whether a declaration, or the part of a function's declarator with the parameters, says `const`.
pub fn says_const(node: Node) -> bool {
    node.children().any(|part| part.kind() == "type_qualifier" && part.text() == "const")
}

impl Reader<'_> {
    /// Reads a name that may be qualified. One that starts with `::` is in the global namespace.
    pub fn path(&mut self, name: Node, space: Space) -> Named {
        let root = if name.text().starts_with("::") { Some(self.out.import("")) } else { None };
        self.follow(root, &segments(name), space)
    }

    /// Looks up each segment in the one before it. The first is looked up in `base`, or else in scope.
    pub fn follow(&mut self, mut base: Option<ExprId>, segments: &[Node], last_space: Space) -> Named {
        let mut target = UNKNOWN;
        for (position, &segment) in segments.iter().enumerate() {
            let is_last = position + 1 == segments.len();
            let name = bound_name(without_arguments(segment).text());
            let space = if is_last { last_space } else { Space::TYPE };
            target = match base {
                // In a constant method, `Base::size()` is called on a constant `this`.
                Some(base) if self.is_read_only && space == Space::CALL && position > 0 => {
                    let base = self.unary(Operator::Const, base);
                    self.out.member(base, name, space)
                }
                Some(base) => self.out.member(base, name, space),
                None => self.out.lookup(name, space),
            };
            if !is_last {
                self.out.refer(EdgeKind::Type, target, segment);
            }
            let arguments =
                children(segment.field("arguments")).map(|argument| self.template_argument(argument)).collect();
            base = Some(self.out.apply(target, arguments));
        }
        Named { target, applied: base.unwrap_or(UNKNOWN) }
    }

    /// Reads the type that a declaration, a parameter or a cast writes.
    pub fn annotation_of(&mut self, node: Node) -> ExprId {
        node.field("type").map_or(UNKNOWN, |annotation| self.annotation(annotation))
    }

    /// Reads the whole type of a parameter or a cast, with its `const` and its stars.
    pub fn whole_type(&mut self, node: Node) -> ExprId {
        let base = self.annotation_of(node);
        self.shaped(node, node.field("declarator"), base)
    }

    /// What `base` becomes by the `const` of `node` and the layers of `declarator`. For a function it is the result.
    pub fn shaped(&mut self, node: Node, declarator: Option<Node>, base: ExprId) -> ExprId {
        let mut value = if says_const(node) { self.unary(Operator::Const, base) } else { base };
        let Some(declarator) = declarator else { return value };
        let own_function = function_layer(declarator);
        for layer in layers(declarator).take_while(|&layer| Some(layer) != own_function) {
            match layer.kind().trim_start_matches("abstract_") {
                "pointer_declarator" | "array_declarator" => value = self.unary(Operator::Address, value),
                // A pointer to a function serves as the function.
                "function_declarator" if node.kind() != "operator_cast" => return self.out.function(Vec::new(), value),
                _ => {}
            }
        }
        value
    }

    /// Reads a written type, and gives a value of it.
    pub fn annotation(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "type_identifier" | "qualified_identifier" | "template_type" | "primitive_type" => {
                if let Some(builtin) = builtin_type(node.text()) {
                    return self.builtin(builtin);
                }
                wrapped_type(self.out, node).unwrap_or_else(|| self.named_type(node, EdgeKind::Type))
            }
            "sized_type_specifier" => self.builtin(sized_type(node.text())),
            "type_descriptor" => self.whole_type(node),
            "dependent_type" | "trailing_return_type" => node.first().map_or(UNKNOWN, |inner| self.annotation(inner)),
            "class_specifier" | "struct_specifier" | "union_specifier" | "enum_specifier" => self.class_specifier(node),
            "decltype" => self.visit_last(node),
            _ => {
                self.visit(node);
                UNKNOWN
            }
        }
    }

    /// The grammar takes any bare name in `<…>` for a type, though it may be a constant.
    fn template_argument(&mut self, argument: Node) -> ExprId {
        if let Some(name) = argument.field("type")
            && argument.children().count() == 1
            && matches!(name.kind(), "type_identifier" | "qualified_identifier")
            && builtin_type(name.text()).is_none()
        {
            let named = self.path(name, Space::TYPE.and(Space::VALUE));
            self.out.refer(EdgeKind::Type, named.target, name);
            return self.out.instance(named.applied);
        }
        self.annotation(argument)
    }

    /// Refers to the type that `name` spells, and gives an instance of it.
    pub fn named_type(&mut self, name: Node, edge: EdgeKind) -> ExprId {
        let class = self.path(name, Space::TYPE);
        self.out.refer(edge, class.target, name);
        self.out.instance(class.applied)
    }

    /// Binds the template parameters around `node`. Those of the innermost line are the open symbol's own.
    pub fn declare_template_parameters(&mut self, node: Node) {
        for (level, template) in templates_around(node).enumerate() {
            for param in children(template.field("parameters")) {
                let in_signature = if level == 0 { Some(param) } else { None };
                self.bind_template_parameter(param, in_signature);
            }
        }
    }

    /// Binds the template parameters around `node`, and gives none of them to the open symbol.
    pub fn bind_template_parameters(&mut self, node: Node) {
        for template in templates_around(node) {
            for param in children(template.field("parameters")) {
                self.bind_template_parameter(param, None);
            }
        }
    }

    /// The name is bound both as a type and as a value, to cover `class T` and `int N` alike.
    fn bind_template_parameter(&mut self, param: Node, in_signature: Option<Node>) {
        let name = param.field("name").or(declared_name(param)).or(param.child("type_identifier"));
        let name = name.map_or("", Node::text);
        self.out.bind(name, Space::TERM, UNKNOWN);
        self.out.type_param(name, UNKNOWN, in_signature);
    }
}
