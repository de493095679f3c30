//! Reads method calls, which include `super` and any bare name that is no variable.
//!
//! Invariant: an argument that may not fill exactly one position, such as `size: 3`, `*rest` or `&block`, is recorded
//! as an unknown number of arguments.

use super::Reader;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, TOP_LEVEL, UNKNOWN};
use crate::semantics::frameworks::reading::{self, ReadCall};
use crate::semantics::frameworks::ruby::or_presumed;
use crate::semantics::frameworks::ruby::syntax::literal;
use crate::semantics::lang::Walk;

/// The methods that look up the name in their first argument, which can be a string as well as a symbol.
const LOOKUPS: [&str; 10] = [
    "send",
    "__send__",
    "public_send",
    "try",
    "method",
    "instance_method",
    "respond_to?",
    "const_get",
    "instance_variable_get",
    "instance_variable_set",
];

impl Reader<'_> {
    pub fn call(&mut self, node: Node) -> ExprId {
        let name = node.field("method").unwrap_or(node);
        let receiver = node.field("receiver");
        if reading::directive(self, node) {
            return UNKNOWN;
        }
        let may_be_directive = receiver.is_none_or(|receiver| receiver.text() == "RSpec");
        if may_be_directive && self.directive(node, name.text()) {
            return UNKNOWN;
        }

        // Every object has these methods, and their results follow from the receiver.
        match (receiver, name.text()) {
            (Some(receiver), "class") => {
                let instance = self.visit(receiver);
                return self.out.type_of(instance);
            }
            (Some(receiver), "tap") if let Some(block) = node.field("block") => {
                let value = self.visit(receiver);
                self.block(block, |_, position| if position == 0 { value } else { UNKNOWN });
                return value;
            }
            (Some(receiver), "dup" | "clone" | "freeze") => return self.visit(receiver),
            _ => {}
        }

        let method = name.text();
        let base = match receiver {
            Some(class) if method == "new" => self.constant(class),
            Some(receiver) => self.receiver(receiver),
            None => UNKNOWN,
        };
        let callee = self.callee(receiver.map(|_| base), method);
        let keyword_owner = match method {
            "with" if receiver.is_some() => base,
            // Outside a class, this is most often the method of a library that fills in a model, such as a factory's.
            _ if receiver.is_none() && self.place.class == TOP_LEVEL && !self.top_level_methods.contains(method) => {
                UNKNOWN
            }
            _ => self.out.add(Expr::Built(callee)),
        };
        let arguments: Vec<Node> = children(node.field("arguments")).collect();
        let values = self.arguments(node, &arguments, callee, keyword_owner);
        let with_block = self.call_with_block(node, callee);
        let mut result = self.out.refer_call(callee, values.clone(), name);
        if node.kind() == "identifier" && method != "new" {
            result = self.given_or(callee, result);
        } else if method == "new" {
            // Even a class from outside gives its own instances.
            let instance = self.out.instance(callee);
            result = self.out.first(&[instance, result]);
        }
        let call = ReadCall { node, name: method, receiver: base, arguments: &arguments, values: &values };
        match reading::call(self, &call).or(with_block) {
            Some(better) => self.out.first(&[better, result]),
            None => result,
        }
    }

    /// Reads what stands before the dot of a call.
    pub fn receiver(&mut self, node: Node) -> ExprId {
        let value = self.visit(node);
        or_presumed(self.out, node, value)
    }

    /// What a call of the method `name` runs. For `new`, that is the class itself.
    pub fn callee(&mut self, receiver: Option<ExprId>, name: &str) -> ExprId {
        match (receiver, name) {
            (_, "super") => {
                let base = self.out.add(Expr::Super(self.place.class));
                self.out.member(base, &self.method_name, Space::CALL)
            }
            (Some(class), "new") => class,
            (Some(receiver), _) => self.out.member(receiver, name, Space::CALL),
            (None, "new") if !self.in_instance => self.out.add(Expr::Symbol(self.place.class)),
            (None, _) if self.place.class == TOP_LEVEL || self.top_level_methods.contains(name) => {
                self.out.lookup(name, Space::CALL)
            }
            // A suite binds names of its own, as RSpec's `let` does.
            (None, _) if self.suite_scope.is_some() && self.out.means_variable(name, Space::CALL) => {
                self.out.lookup(name, Space::CALL)
            }
            (None, _) => {
                let this = self.this();
                self.out.member(this, name, Space::CALL)
            }
        }
    }

    /// Reads the arguments of a call, whose keywords may name the fields of `keyword_owner`.
    fn arguments(&mut self, call: Node, arguments: &[Node], callee: ExprId, keyword_owner: ExprId) -> Vec<ExprId> {
        let method = call.text_of("method");
        let mut values = Vec::new();
        for &argument in arguments {
            if let Some(key) = argument.field("key").filter(|key| key.kind() == "hash_key_symbol") {
                self.out.refer_member(EdgeKind::Construct, keyword_owner, key);
            } else if argument.kind() == "block_argument" {
                self.symbol_as_block(argument, callee);
            } else if values.is_empty() && argument.kind() == "string" && LOOKUPS.contains(&method) {
                self.mention(literal(argument).unwrap_or(""), argument);
            }
            let value = self.visit(argument);
            let has_unknown_count = argument.kind() == "pair" || argument.kind().ends_with("_argument");
            values.push(if has_unknown_count { self.out.add(Expr::Spread) } else { value });
        }
        // A bare `super` passes on all the arguments of the current method.
        if call.kind() == "super" {
            values.push(self.out.add(Expr::Spread));
        }
        values
    }
}
