//! Reads the definitions and invocations of macros. The grammar leaves a macro's arguments as tokens, so they are
//! parsed again as code.
//!
//! Invariant: the text that is parsed again keeps the lines of the arguments, so references in it have true lines.

use super::{Reader, attributes};
use crate::base::kinds::{EdgeKind, Kind, ParamKind, Visibility};
use crate::semantics::extract::{Declaration, Node, Tree};
use crate::semantics::facts::{ExprId, Reach, Space, TOP_LEVEL, UNKNOWN};
use crate::semantics::lang::Walk;

/// Each level of nested invocations parses its arguments once more, so deeper ones are not read.
const MAX_MACRO_DEPTH: usize = 6;
/// Arguments that have one of these words are read as items, if they stand where an item can.
const ITEM_KEYWORDS: [&str; 6] = ["fn", "impl", "mod", "use", "struct", "enum"];

impl Reader<'_> {
    pub fn macro_definition(&mut self, node: Node) {
        let name = node.text_of("name");
        let symbol = self.out.define_symbol(name, Space::MACRO, self.out.next_symbol(), Reach::Both);
        let is_exported = has_attribute(node, "macro_export");
        // Either attribute lets a macro out of the inline module that defines it.
        if let Some(module) = node.parent().and_then(Node::parent)
            && module.kind() == "mod_item"
            && (is_exported || has_attribute(module, "macro_use"))
        {
            self.out.add_member(TOP_LEVEL, name, Space::MACRO, symbol, Reach::Both);
        }

        let visibility = if is_exported { Visibility::Public } else { Visibility::Internal };
        let open = self.out.open(Declaration { visibility, ..self.declaration(Kind::Macro, node) });
        self.out.definition().signature = format!("macro_rules! {name}");
        if let Some(wrapper) = unwrapped_type(node) {
            let contents = self.out.type_variable("T", UNKNOWN);
            let wrapped = self.out.library(wrapper, vec![contents]);
            self.out.param("value", ParamKind::Positional, None, None, wrapped);
            self.out.yields(contents, None);
        }
        self.out.close(open);
    }

    pub fn macro_invocation(&mut self, node: Node) -> ExprId {
        let Some(name) = node.field("macro") else { return UNKNOWN };
        let Some(arguments) = node.child("token_tree") else { return UNKNOWN };
        let callee = self.path(name, Space::MACRO);
        self.out.refer(EdgeKind::Call, callee, name);
        let first_argument = self.macro_arguments(arguments);
        match name.text() {
            "vec" => self.out.library("Array", vec![first_argument]),
            "format" => self.out.library("String", Vec::new()),
            "dbg" => first_argument,
            "try" | "r#try" => self.out.implicit_call(first_argument, "unwrap"),
            _ => self.out.call(callee, vec![first_argument]),
        }
    }

    /// Reads the arguments of an invocation as code, and returns the value of the first.
    fn macro_arguments(&mut self, arguments: Node) -> ExprId {
        let has_names = arguments.descendants().any(|token| matches!(token.kind(), "identifier" | "self"));
        if !has_names || self.macro_depth >= MAX_MACRO_DEPTH {
            return UNKNOWN;
        }
        let code = self.arguments_as_code(arguments);
        let Ok(tree) = Tree::parse(arguments.grammar(), &code, arguments.line()) else { return UNKNOWN };
        let array = tree.root().first().and_then(Node::first).filter(|list| list.kind() == "array_expression");

        self.macro_depth += 1;
        let values = self.visit_all(array.unwrap_or(tree.root()));
        self.macro_depth -= 1;
        values.first().copied().unwrap_or(UNKNOWN)
    }

    /// Rewrites the arguments so that they parse as a file: as items, as a block, or as the elements of an array.
    fn arguments_as_code(&self, arguments: Node) -> String {
        let inside = arguments.source_between(arguments.start() + 1, arguments.end() - 1);
        let holds_items = self.out.namespace().is_some() && ITEM_KEYWORDS.iter().any(|word| arguments.has_token(word));
        if holds_items {
            inside.to_owned()
        } else if arguments.text().starts_with('{') {
            format!("{{{inside}\n}};")
        } else {
            format!("[{inside}\n];")
        }
    }
}

fn has_attribute(item: Node, name: &str) -> bool {
    attributes(item).any(|attribute| attribute.text().starts_with(name))
}

/// The type that a macro unwraps as `?` does, which is assumed if it returns early from a match on `Ok` or `Some`.
fn unwrapped_type(definition: Node) -> Option<&'static str> {
    let mentions = |word: &str| definition.descendants().any(|token| token.is_leaf() && token.text() == word);
    if !mentions("match") || !mentions("return") {
        None
    } else if mentions("Ok") {
        Some("Result")
    } else if mentions("Some") {
        Some("Option")
    } else {
        None
    }
}
