//! Reads `val`, `var` and `given`.
//!
//! Invariant: a `val` or `var` is a symbol if it has a plain name, and is at the top level or in a type that has a
//! name. Any other only binds names.

use super::functions::parameter_lists;
use super::types::erased;
use super::{Reader, plain_name};
use crate::base::kinds::Kind;
use crate::semantics::extract::{Declaration, Node, Open};
use crate::semantics::facts::{ExprId, Reach, Space};
use crate::semantics::lang::jvm;

impl Reader<'_> {
    pub fn variable(&mut self, node: Node) {
        let pattern = node.field("pattern");
        let names: Vec<Node> = match pattern {
            Some(names) if names.kind() == "identifiers" => names.children().collect(),
            Some(name) if name.kind().ends_with("identifier") && name.kind() != "stable_identifier" => vec![name],
            Some(pattern) => {
                let value = self.variable_value(node, node.field("value"));
                return self.pattern(pattern, value);
            }
            None => node.fields("name").collect(),
        };
        // In `val a, b = load()`, the value is read once.
        let mut shared = None;
        for name in names {
            if !self.holds_symbols() {
                let value = *shared.get_or_insert_with(|| self.variable_value(node, node.field("value")));
                self.out.bind(plain_name(name), Space::TERM, value);
                continue;
            }
            let declaration = Declaration { body: node.field("value"), ..self.declaration(Kind::Field, node, name) };
            let open = self.open_variable(declaration, node.field("type"));
            let value = *shared.get_or_insert_with(|| self.variable_value(node, node.field("value")));
            self.out.yields(value, node.field("type"));
            self.out.close(open);
        }
    }

    fn holds_symbols(&self) -> bool {
        self.out.in_module() || (self.out.namespace().is_some() && self.enclosing.has_fields)
    }

    /// Opens a field, or at the top level a constant or a variable.
    fn open_variable<'t>(&mut self, declaration: Declaration<'t>, written: Option<Node>) -> Open<'t> {
        let node = declaration.node;
        let open = if self.out.in_module() {
            let kind = if node.has_token("var") { Kind::Variable } else { Kind::Constant };
            self.out.define_symbol(declaration.name, Space::TERM, self.out.next_symbol(), Reach::Both);
            self.out.open(Declaration { kind, ..declaration })
        } else {
            let open = self.out.open_field(declaration, Space::TERM, written);
            jvm::name_inner_symbols_after_class(self.out);
            open
        };
        self.annotations(node);
        open
    }

    /// The written type of a variable, or else its `initial` value.
    fn variable_value(&mut self, node: Node, initial: Option<Node>) -> ExprId {
        let written = node.field("type").or(node.field("return_type"));
        let declared = self.annotation(written);
        let initial = self.visit_as(initial, declared);
        if written.is_some() { declared } else { initial }
    }

    /// A `given` is a value. One without a name is called after its type, as in `given_Ordering_Cart`.
    pub fn given(&mut self, node: Node) {
        let Some(written) = node.fields("return_type").next() else { return };
        let name = match node.field("name") {
            Some(name) => plain_name(name).to_owned(),
            None => {
                let arguments = written.field("type_arguments").into_iter().flat_map(Node::children);
                ["given", erased(written)].into_iter().chain(arguments.map(erased)).collect::<Vec<_>>().join("_")
            }
        };
        let declaration =
            Declaration { name: &name, name_node: node.field("name"), ..self.declaration(Kind::Field, node, written) };
        let is_symbol = self.holds_symbols();
        let open = if is_symbol {
            self.open_variable(declaration, Some(written))
        } else {
            self.out.open(Declaration { name: "", ..Declaration::new(Kind::Function, node) })
        };
        self.out.definition().qualifies_inner_names = true;
        self.type_parameters(node);
        self.parameters(&parameter_lists(node));
        let value = if node.has_token("=") {
            self.variable_value(node, node.field("body"))
        } else {
            self.anonymous_class(node)
        };
        self.out.yields(value, Some(written));
        self.out.close(open);
        if !is_symbol {
            self.out.bind(&name, Space::TERM, value);
        }
    }
}
