//! Expressions: their values, and the references in them.

use super::{Reader, last_name};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier" | "attribute" => {
                let value = self.path(node);
                self.out.refer(EdgeKind::Reference, value, node)
            }
            "call" => self.call(node),
            "assignment" => self.assignment(node),
            "string" | "concatenated_string" => {
                self.visit_children(node);
                self.out.library("str", Vec::new())
            }
            "integer" | "float" | "true" | "false" => self.out.library("int", Vec::new()),
            "none" => self.out.add(Expr::Null),
            "parenthesized_expression" | "await" => node.first().map_or(UNKNOWN, |inner| self.visit(inner)),
            "keyword_argument" => {
                let value = self.visit_field(node, "value");
                self.out.labelled(node.text_of("name"), value)
            }
            "list_splat" | "dictionary_splat" => {
                self.visit_children(node);
                self.out.add(Expr::Spread)
            }
            "named_expression" => {
                let value = self.visit_field(node, "value");
                node.field("name").inspect(|&name| self.assign(name, value));
                value
            }
            "subscript" => {
                let container = self.visit_field(node, "value");
                node.fields("subscript").for_each(|index| _ = self.visit(index));
                if node.child("slice").is_some() {
                    return container;
                }
                // `Box[int]` is the class itself.
                let instance = self.out.instance(container);
                let options = [self.out.type_of(instance), self.out.implicit_call(container, "__getitem__")];
                let class_like = node.first().is_some_and(|name| crate::semantics::lang::starts_upper(last_name(name)));
                if class_like { self.out.first(&options) } else { options[1] }
            }
            "tuple" | "expression_list" => {
                let items = self.visit_all(node);
                self.out.tuple(items)
            }
            "list" | "set" => {
                let first = self.visit_all(node).into_iter().take(1).collect();
                self.out.library("list", first)
            }
            "dictionary" => {
                let first = self.visit_all(node).first().copied().unwrap_or(UNKNOWN);
                self.out.library("dict", vec![UNKNOWN, first])
            }
            "pair" => self.visit_all(node).pop().unwrap_or(UNKNOWN),
            "list_comprehension" | "set_comprehension" | "generator_expression" | "dictionary_comprehension" => {
                self.comprehension(node)
            }
            "conditional_expression" => {
                let [then, test, otherwise] = node.children().collect::<Vec<_>>()[..] else {
                    return self.visit_children(node);
                };
                self.visit(test);
                let options = vec![self.visit_where(test, then), self.visit(otherwise)];
                self.out.union(options)
            }
            "boolean_operator" => {
                let (Some(test), Some(right)) = (node.field("left"), node.field("right")) else { return UNKNOWN };
                let left = self.visit(test);
                if node.text_of("operator") == "and" {
                    return self.visit_where(test, right);
                }
                let options = vec![left, self.visit(right)];
                self.out.union(options)
            }
            "lambda" => self.lambda(node, None),
            _ if node.is_leaf() || self.statement(node) => UNKNOWN,
            _ => self.visit_children(node),
        }
    }
}

impl Reader<'_> {
    /// Reads code that runs only if `test` holds.
    fn visit_where(&mut self, test: Node, node: Node) -> ExprId {
        // In a long chain of `and`, narrowing by all that came before would take quadratic time.
        let narrowed = self.narrow(test.field("right").unwrap_or(test));
        let value = self.visit(node);
        self.widen(narrowed);
        value
    }

    /// Like [`Self::visit`], but the last name is left for the caller to refer to.
    pub fn path(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier" => self.out.lookup(node.text(), Space::ANY),
            "attribute" => {
                let base = self.visit_field(node, "object");
                self.out.member(base, node.text_of("attribute"), Space::ANY)
            }
            _ => self.visit(node),
        }
    }

    fn call(&mut self, node: Node) -> ExprId {
        let (Some(function), Some(list)) = (node.field("function"), node.field("arguments")) else {
            return self.visit_children(node);
        };
        let arguments: Vec<Node> = if list.kind() == "argument_list" { list.children().collect() } else { vec![list] };
        match (last_name(function), &arguments[..], self.class) {
            ("super", _, Some(class)) if function.kind() == "identifier" => return self.out.add(Expr::Super(class)),
            ("cast", [class, value], _) if matches!(function.text(), "cast" | "t.cast" | "typing.cast") => {
                let options = [self.annotation(*class), self.visit(*value)];
                return self.out.first(&options);
            }
            ("type", [value], _) if function.kind() == "identifier" => {
                let value = self.visit(*value);
                return self.out.type_of(value);
            }
            _ => {}
        }
        let callee = self.path(function);
        let mut values = Vec::new();
        for argument in arguments {
            let value = match argument.kind() {
                "lambda" => {
                    let call = self.out.partial_call(callee, &values);
                    self.lambda(argument, call)
                }
                _ => self.visit(argument),
            };
            values.push(value);
        }
        self.out.refer_call(callee, values, function.field("attribute").unwrap_or(function))
    }

    fn lambda(&mut self, node: Node, call: Option<ExprId>) -> ExprId {
        children(node.field("parameters")).for_each(|param| _ = self.visit_field(param, "value"));
        let outer = self.out.enter();
        for (position, param) in children(node.field("parameters")).enumerate() {
            let value = self.out.callback_param(call, position);
            self.assign(param.first().unwrap_or(param), value);
        }
        let returns = self.visit_field(node, "body");
        self.out.leave(outer);
        self.out.function(Vec::new(), returns)
    }

    fn comprehension(&mut self, node: Node) -> ExprId {
        let outer = self.out.enter();
        for clause in node.children().filter(|child| child.field_name() != "body") {
            if clause.kind() == "for_in_clause" {
                self.loop_header(clause);
            } else {
                self.visit(clause);
                clause.first().map(|test| self.narrow(test));
            }
        }
        let item = self.visit_field(node, "body");
        self.out.leave(outer);
        match node.kind() {
            "dictionary_comprehension" => self.out.library("dict", vec![UNKNOWN, item]),
            _ => self.out.library("list", vec![item]),
        }
    }
}
