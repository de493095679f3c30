//! Visits C#'s statements and expressions, reports the references in them, and gives their values.
//!
//! Invariant: a node in its parent's `type` field is always read as a type, whatever its kind. That
//! gives a cast, an array creation and `default(T)` their values.

use super::literals::evident_type;
use super::{Reader, implicit};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN, special};
use crate::semantics::lang::Walk;

/// The name under which `a` is bound while `.b` is read in `a?.b`.
pub const TESTED: &str = "?";

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        if node.field_name() == "type" {
            return self.annotation(node);
        }
        match node.kind() {
            "identifier"
            | "generic_name"
            | "member_access_expression"
            | "member_binding_expression"
            | "qualified_name" => {
                let named = self.path(node, Space::VALUE.and(Space::TYPE));
                self.out.refer(EdgeKind::Reference, named.target, node);
                named.applied
            }
            // The grammar has no rule for `this` and `base`, and a keyword has no kind.
            "" => self.keyword_value(node.text()),
            "null_literal" => self.out.add(Expr::Null),
            // This is the `string` of `string.Format(…)`.
            "predefined_type" => {
                let instance = self.annotation(node);
                self.out.type_of(instance)
            }
            "invocation_expression" => self.invocation(node),
            "constructor_initializer" => {
                let keyword = if node.has_token("base") { "base" } else { "this" };
                self.call_constructor(keyword, node.child("argument_list"), node)
            }
            "object_creation_expression" => {
                let Some(class) = node.field("type") else { return UNKNOWN };
                self.construct(class, node)
            }
            "conditional_access_expression" => self.conditional_access(node),
            "element_access_expression" => {
                let container = self.visit_field(node, "expression");
                self.visit_field(node, "subscript");
                self.out.implicit_call(container, implicit::ITEM)
            }
            "await_expression" => {
                let task = self.visit_last(node);
                self.out.implicit_call(task, implicit::RESULT)
            }
            "as_expression" => {
                self.visit_field(node, "left");
                self.optional_annotation(node.field("right"))
            }
            "declaration_expression"
            | "declaration_pattern"
            | "recursive_pattern"
            | "catch_declaration"
            | "var_pattern" => self.bind_pattern(node),
            "lambda_expression" | "anonymous_method_expression" => self.scoped(|reader| reader.lambda(node, None)),
            "foreach_statement" | "from_clause" => self.loop_over_items(node),
            "block"
            | "for_statement"
            | "catch_clause"
            | "using_statement"
            | "switch_expression_arm"
            | "accessor_declaration" => self.scoped(|reader| reader.visit_children(node)),
            // A declaration reads its own attributes, and the names in an `#if` line are not the program's.
            "attribute_list" | "preproc_if" => UNKNOWN,
            _ => {
                let is_declaration = self.declare(node);
                if is_declaration { UNKNOWN } else { self.operation(node) }
            }
        }
    }
}

impl Reader<'_> {
    /// The value of `this` or `base`.
    pub fn keyword_value(&mut self, keyword: &str) -> ExprId {
        match keyword {
            "this" => self.out.instance_of(self.class),
            "base" => self.out.add(Expr::Super(self.class)),
            _ => UNKNOWN,
        }
    }

    /// Reads the children of any other node, and gives a value if the node is an operator's.
    fn operation(&mut self, node: Node) -> ExprId {
        let mut operands = self.visit_all(node);
        if let Some(name) = evident_type(node) {
            return self.out.library(name, Vec::new());
        }
        match node.kind() {
            "parenthesized_expression"
            | "assignment_expression"
            | "prefix_unary_expression"
            | "postfix_unary_expression"
            | "cast_expression"
            | "array_creation_expression"
            | "default_expression"
            | "with_expression" => operands.first().copied().unwrap_or(UNKNOWN),
            "conditional_expression" if operands.len() == 3 => {
                let branches = operands.split_off(1);
                self.out.union(branches)
            }
            "binary_expression" => self.out.union(operands),
            _ => UNKNOWN,
        }
    }

    /// Reads `a?.b`.
    fn conditional_access(&mut self, node: Node) -> ExprId {
        let tested = self.visit_field(node, "condition");
        self.scoped(|reader| {
            reader.out.bind(TESTED, Space::VALUE, tested);
            reader.visit_optional(node.children().last())
        })
    }

    /// Binds the names in `out Item item` or `Circle { Radius: var r } circle`. Only the outermost has a type.
    fn bind_pattern(&mut self, node: Node) -> ExprId {
        let declared = self.annotation_of(node);
        for name in node.descendants().filter(|part| part.kind() == "identifier" && part.field_name() == "name") {
            let value = if name.parent() == Some(node) { declared } else { UNKNOWN };
            self.out.bind(name.text(), Space::TERM, value);
        }
        declared
    }

    /// Reads `foreach (var item in items) …`, or a query's `from item in items`.
    fn loop_over_items(&mut self, node: Node) -> ExprId {
        let items = self.visit_optional(node.field("right").or(node.children().last()));
        let declared = self.annotation_of(node);
        let yielded = self.out.implicit_call(items, implicit::EACH);
        let item = self.out.first(&[declared, yielded]);
        let name = node.field("left").or(node.field("name"));
        self.out.bind(name.map_or("", Node::text), Space::TERM, item);
        self.visit_field(node, "body")
    }

    fn invocation(&mut self, node: Node) -> ExprId {
        let Some(function) = node.field("function") else { return UNKNOWN };
        let callee = self.path(function, Space::CALL).applied;
        let name = function.field("name").unwrap_or(function);
        self.call(callee, node.field("arguments"), name)
    }

    /// Reports a call such as `: base(…)` or `: this(…)`, on the line of `site`.
    pub fn call_constructor(&mut self, keyword: &str, argument_list: Option<Node>, site: Node) -> ExprId {
        let instance = self.keyword_value(keyword);
        let constructor = self.out.member(instance, special::CONSTRUCTOR, Space::CALL);
        self.call(constructor, argument_list, site)
    }

    /// Reads `new Item(…) { Size = 1 }`, in which `name` spells the class.
    pub fn construct(&mut self, name: Node, creation: Node) -> ExprId {
        let class = self.path(name, Space::TYPE).applied;
        self.call(class, creation.child("argument_list"), name);
        for entry in children(creation.child("initializer_expression")) {
            // The left side of an assignment names a member of the new object, and nothing in scope.
            let is_assignment = entry.kind() == "assignment_expression";
            let value = if is_assignment { entry.field("right").unwrap_or(entry) } else { entry };
            self.visit(value);
        }
        self.out.instance(class)
    }

    /// Reads the arguments, and reports a call on the line of `site`.
    fn call(&mut self, callee: ExprId, argument_list: Option<Node>, site: Node) -> ExprId {
        let mut values = Vec::new();
        for argument in children(argument_list) {
            let label = argument.text_of("name");
            // This looks among all tokens, since an argument can be the keyword `this`.
            let expression = argument.tokens().filter(|part| !part.kind().ends_with("comment")).last();
            let value = match expression {
                Some(lambda) if lambda.kind() == "lambda_expression" => {
                    let call_so_far = self.out.labelled_call(callee, &values, label);
                    self.scoped(|reader| reader.lambda(lambda, call_so_far))
                }
                _ => self.visit_optional(expression),
            };
            values.push(self.out.labelled(label, value));
        }
        self.out.refer_call(callee, values, site)
    }

    /// `call` is the call that the lambda is passed to, which types the parameters that write no type.
    fn lambda(&mut self, node: Node, call: Option<ExprId>) -> ExprId {
        let mut params = Vec::new();
        for (position, param) in lambda_parameters(node).enumerate() {
            let declared = self.annotation_of(param);
            let passed = self.out.callback_param(call, position);
            let value = self.out.first(&[declared, passed]);
            let name = param.field("name").unwrap_or(param);
            self.out.bind(name.text(), Space::TERM, value);
            params.push(UNKNOWN);
        }
        let returns = self.visit_optional(node.children().last());
        self.out.function(params, returns)
    }
}

/// The parameter of `x => …`, or those of `(x, y) => …`.
fn lambda_parameters(lambda: Node) -> impl Iterator<Item = Node> {
    let without_brackets = lambda.child("implicit_parameter");
    without_brackets.into_iter().chain(children(lambda.child("parameter_list")))
}
