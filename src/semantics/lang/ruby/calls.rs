//! Reads method calls, which include `super` and any bare name that is no variable.
//!
//! Invariant: an argument that may not fill exactly one position, such as `size: 3`, `*rest` or `&block`, is recorded
//! as an unknown number of arguments.

use super::Reader;
use super::directives::literal;
use super::rails::takes_methods;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, TOP_LEVEL, UNKNOWN};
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
            (Some(receiver), "dup" | "clone" | "freeze") => return self.visit(receiver),
            _ => {}
        }

        let method = name.text();
        let base = match receiver {
            Some(class) if method == "new" => self.constant(class),
            _ => self.visit_optional(receiver),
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
        let arguments = self.arguments(node, keyword_owner);
        self.visit_field(node, "block");
        let result = self.out.refer_call(callee, arguments, name);
        if method != "new" {
            return result;
        }
        // Even a class from outside gives its own instances.
        let instance = self.out.instance(callee);
        self.out.first(&[instance, result])
    }

    /// `instance`, if it is one of a class of the repository. Otherwise nothing is known of it.
    pub fn known_instance(&mut self, instance: ExprId) -> ExprId {
        self.out.add(Expr::Narrowed { declared: UNKNOWN, tested: instance })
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
            (None, _) => {
                let this = self.this();
                self.out.member(this, name, Space::CALL)
            }
        }
    }

    /// Reads the arguments of a call, whose keywords may name the fields of `keyword_owner`.
    fn arguments(&mut self, call: Node, keyword_owner: ExprId) -> Vec<ExprId> {
        let method = call.text_of("method");
        let names_methods = call.field("receiver").is_none() && !self.in_instance && takes_methods(method);
        let mut values = Vec::new();
        for argument in children(call.field("arguments")) {
            if let Some(key) = argument.field("key").filter(|key| key.kind() == "hash_key_symbol") {
                self.out.refer_member(EdgeKind::Construct, keyword_owner, key);
            } else if names_methods {
                self.refer_own_method(argument);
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
