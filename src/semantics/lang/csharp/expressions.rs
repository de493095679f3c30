//! Statements and expressions: their values, and the references in them.

use super::Reader;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN, special};
use crate::semantics::lang::Walk;

/// The name under which `a` is bound while `.b` is read in `a?.b`.
pub const TESTED: &str = "?";

fn evident_type(node: Node) -> Option<&'static str> {
    let ends_with = |suffix: char| node.text().ends_with([suffix, suffix.to_ascii_uppercase()]);
    Some(match node.kind() {
        "string_literal" | "verbatim_string_literal" | "raw_string_literal" | "interpolated_string_expression" => {
            "String"
        }
        "character_literal" => "char",
        "boolean_literal" | "is_pattern_expression" | "is_expression" => "bool",
        "integer_literal" => {
            if ends_with('l') {
                "long"
            } else {
                "int"
            }
        }
        "real_literal" if ends_with('m') => "decimal",
        "real_literal" => {
            if ends_with('f') {
                "float"
            } else {
                "double"
            }
        }
        "typeof_expression" => "Type",
        "binary_expression" => match node.text_of("operator") {
            "==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||" => "bool",
            "+" if node.children().any(|operand| operand.kind() == "string_literal") => "String",
            _ => return None,
        },
        _ => return None,
    })
}

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        match node.kind() {
            _ if node.field_name() == "type" => self.annotation(node),
            "identifier"
            | "generic_name"
            | "member_access_expression"
            | "member_binding_expression"
            | "qualified_name" => {
                let (named, applied) = self.path(node, Space::VALUE.and(Space::TYPE));
                self.out.refer(EdgeKind::Reference, named, node);
                applied
            }
            "" => self.this(node.text()),
            "null_literal" => self.out.add(Expr::Null),
            "predefined_type" => {
                let instance = self.annotation(node);
                self.out.type_of(instance)
            }
            "invocation_expression" => {
                let Some(function) = node.field("function") else { return UNKNOWN };
                let callee = self.path(function, Space::CALL).1;
                self.call(callee, node.field("arguments"), function.field("name").unwrap_or(function))
            }
            "constructor_initializer" => {
                let base = self.this(if node.has_token("base") { "base" } else { "this" });
                let constructor = self.out.member(base, special::CONSTRUCTOR, Space::CALL);
                self.call(constructor, node.child("argument_list"), node)
            }
            "object_creation_expression" => node.field("type").map_or(UNKNOWN, |class| self.construct(class, node)),
            "conditional_access_expression" => {
                let tested = self.visit_field(node, "condition");
                self.scoped(|this| {
                    this.out.bind(TESTED, Space::VALUE, tested);
                    this.visit_optional(node.children().last())
                })
            }
            "element_access_expression" => {
                let container = self.visit_field(node, "expression");
                self.visit_field(node, "subscript");
                self.out.implicit_call(container, "_item")
            }
            "await_expression" => {
                let task = self.visit_last(node);
                self.out.implicit_call(task, "_result")
            }
            "as_expression" => {
                self.visit_field(node, "left");
                self.annotation_of(node, "right")
            }
            "declaration_expression"
            | "declaration_pattern"
            | "recursive_pattern"
            | "catch_declaration"
            | "var_pattern" => {
                let value = self.annotation_of(node, "type");
                for name in node.descendants().filter(|part| part.kind() == "identifier" && part.field_name() == "name")
                {
                    let is_own = name.parent() == Some(node);
                    self.out.bind(name.text(), Space::TERM, if is_own { value } else { UNKNOWN });
                }
                value
            }
            "lambda_expression" | "anonymous_method_expression" => self.scoped(|this| this.lambda(node, None)),
            "foreach_statement" | "from_clause" => {
                let source = self.visit_optional(node.field("right").or(node.children().last()));
                let options = [self.annotation_of(node, "type"), self.out.implicit_call(source, "_each")];
                let item = self.out.first(&options);
                self.out.bind(node.field("left").or(node.field("name")).map_or("", Node::text), Space::TERM, item);
                self.visit_field(node, "body")
            }
            "block"
            | "for_statement"
            | "catch_clause"
            | "using_statement"
            | "switch_expression_arm"
            | "accessor_declaration" => self.scoped(|this| this.visit_children(node)),
            "attribute_list" | "preproc_if" => UNKNOWN,
            _ if self.declare(node) => UNKNOWN,
            _ => self.operation(node),
        }
    }
}

impl Reader<'_> {
    /// The value of `this` or `base`.
    pub fn this(&mut self, keyword: &str) -> ExprId {
        match keyword {
            "this" => self.out.instance_of(self.class),
            "base" => self.out.add(Expr::Super(self.class)),
            _ => UNKNOWN,
        }
    }

    fn operation(&mut self, node: Node) -> ExprId {
        let mut operands = self.visit_all(node);
        match (evident_type(node), node.kind()) {
            (Some(name), _) => self.out.library(name, Vec::new()),
            (
                _,
                "parenthesized_expression" | "assignment_expression" | "postfix_unary_expression" | "cast_expression",
            )
            | (_, "prefix_unary_expression" | "array_creation_expression" | "default_expression" | "with_expression") => {
                operands.first().copied().unwrap_or(UNKNOWN)
            }
            (_, "conditional_expression") if operands.len() == 3 => self.out.union(operands.split_off(1)),
            (_, "binary_expression") => self.out.union(operands),
            _ => UNKNOWN,
        }
    }

    pub fn call(&mut self, callee: ExprId, list: Option<Node>, name: Node) -> ExprId {
        let mut values = Vec::new();
        for argument in children(list) {
            let label = argument.text_of("name");
            let value = match argument.tokens().filter(|part| !part.kind().ends_with("comment")).last() {
                Some(lambda) if lambda.kind() == "lambda_expression" => {
                    let call = self.out.labelled_call(callee, &values, label);
                    self.scoped(|this| this.lambda(lambda, call))
                }
                value => self.visit_optional(value),
            };
            values.push(self.out.labelled(label, value));
        }
        self.out.refer_call(callee, values, name)
    }

    pub fn construct(&mut self, class: Node, node: Node) -> ExprId {
        let callee = self.path(class, Space::TYPE).1;
        self.call(callee, node.child("argument_list"), class);
        for entry in children(node.child("initializer_expression")) {
            // The left side names a member of the new object, and nothing in scope.
            self.visit(entry.field("right").filter(|_| entry.kind() == "assignment_expression").unwrap_or(entry));
        }
        self.out.instance(callee)
    }

    fn lambda(&mut self, node: Node, call: Option<ExprId>) -> ExprId {
        let params = node.child("implicit_parameter").into_iter().chain(children(node.child("parameter_list")));
        let mut values = Vec::new();
        for (position, param) in params.enumerate() {
            let options = [self.annotation_of(param, "type"), self.out.callback_param(call, position)];
            let value = self.out.first(&options);
            self.out.bind(param.field("name").unwrap_or(param).text(), Space::TERM, value);
            values.push(UNKNOWN);
        }
        let returns = self.visit_optional(node.children().last());
        self.out.function(values, returns)
    }
}
