//! Reads annotations, and the context parameters that the parser is shown as one.
//!
//! Invariant: `@JvmName` changes only what Java calls a symbol, and never its id.

use super::Reader;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, Tree, children};
use crate::semantics::facts::{ExprId, SymbolIndex, UNKNOWN};
use crate::semantics::lang::Walk;
use crate::semantics::lang::jvm::interop::{GETTER_NAME, JVM_NAME, SETTER_NAME, set_jvm_name};

impl Reader<'_> {
    /// Reads `@Route(path = "/")`, which sets the property `path`.
    pub fn annotation_use(&mut self, node: Node) -> ExprId {
        if let Some(list) = node.text().strip_prefix("context") {
            self.context_parameters(list, node);
            return UNKNOWN;
        }
        for part in node.children() {
            match part.child("user_type") {
                Some(name) if part.kind() == "constructor_invocation" => {
                    let annotation = self.named_type(name, EdgeKind::Type);
                    self.arguments(UNKNOWN, part, Some(annotation));
                }
                _ => {
                    self.visit(part);
                }
            }
        }
        UNKNOWN
    }

    /// Binds the names in `list`, which is the `(log: Log)` after `context`, in the declaration that is open.
    fn context_parameters(&mut self, list: &str, node: Node) {
        let as_type = format!("typealias Context = {list} -> Unit\n");
        let Ok(tree) = Tree::parse(node.grammar(), &as_type, node.line()) else { return };
        let parameters = tree.root().descendants().find(|part| part.kind() == "function_type_parameters");
        for parameter in children(parameters) {
            if parameter.kind() == "parameter" {
                self.bind_pattern(parameter, UNKNOWN);
            } else {
                self.annotation(parameter);
            }
        }
    }

    /// Notes any name that `@JvmName` gives to `symbol` in the modifiers of a declaration or an accessor.
    pub fn jvm_names(&mut self, symbol: SymbolIndex, declaration: Node) {
        for annotation in children(declaration.child("modifiers")) {
            let target = annotation.child("use_site_target").map_or("", Node::text);
            let role = if target.starts_with("get") || declaration.kind() == "getter" {
                GETTER_NAME
            } else if target.starts_with("set") || declaration.kind() == "setter" {
                SETTER_NAME
            } else {
                JVM_NAME
            };
            self.jvm_name(symbol, role, annotation);
        }
    }

    pub fn jvm_name(&mut self, symbol: SymbolIndex, role: &str, annotation: Node) {
        let Some(invocation) = annotation.child("constructor_invocation") else { return };
        if invocation.first().is_some_and(|class| class.text().ends_with("JvmName"))
            && let Some(name) = invocation.descendants().find(|part| part.kind() == "string_content")
        {
            set_jvm_name(self.out, symbol, role, name.text());
        }
    }
}
