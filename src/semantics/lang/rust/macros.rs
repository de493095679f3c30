//! Macros. The grammar leaves their arguments as tokens, so those are parsed again as code.

use super::{Reader, attributes};
use crate::base::kinds::{EdgeKind, Kind, ParamKind, Visibility};
use crate::semantics::extract::{Declaration, Node, Tree, children};
use crate::semantics::facts::{ExprId, Reach, Space, TOP_LEVEL, UNKNOWN};
use crate::semantics::lang::Walk;

/// Each level parses its arguments once more.
const MAX_MACRO_DEPTH: usize = 6;

impl Reader<'_> {
    pub fn macro_definition(&mut self, node: Node) {
        let name = node.text_of("name");
        let value = self.out.define_symbol(name, Space::MACRO, self.out.next_symbol(), Reach::Both);
        let is_marked = |item: Node, mark: &str| attributes(item).any(|attribute| attribute.text().starts_with(mark));
        let is_exported = is_marked(node, "macro_export");
        let module = node.parent().and_then(Node::parent).filter(|module| module.kind() == "mod_item");
        if module.is_some_and(|module| is_exported || is_marked(module, "macro_use")) {
            self.out.add_member(TOP_LEVEL, name, Space::MACRO, value, Reach::Both);
        }
        let open = self.out.open(Declaration {
            visibility: if is_exported { Visibility::Public } else { Visibility::Internal },
            ..self.declaration(Kind::Macro, node)
        });
        self.out.definition().signature = format!("macro_rules! {name}");
        // One that returns early from a match on `Ok` or `Some` works as `?` does.
        let has = |word: &str| node.descendants().any(|token| token.is_leaf() && token.text() == word);
        if let Some(wrapper) =
            [("Ok", "Result"), ("Some", "Option")].iter().find(|(case, _)| has(case) && has("match") && has("return"))
        {
            let unwrapped = self.out.type_variable("T", UNKNOWN);
            let wrapped = self.out.library(wrapper.1, vec![unwrapped]);
            self.out.param("value", ParamKind::Positional, None, None, wrapped);
            self.out.yields(unwrapped, None);
        }
        self.out.close(open);
    }

    pub fn macro_invocation(&mut self, node: Node) -> ExprId {
        let (Some(name), Some(tokens)) = (node.field("macro"), node.child("token_tree")) else { return UNKNOWN };
        let callee = self.path(name, Space::MACRO);
        self.out.refer(EdgeKind::Call, callee, name);
        let first = self.macro_arguments(tokens).unwrap_or(UNKNOWN);
        match name.text() {
            "vec" => self.out.library("Array", vec![first]),
            "format" => self.out.library("String", Vec::new()),
            "dbg" => first,
            "try" | "r#try" => self.out.implicit_call(first, "unwrap"),
            _ => self.out.call(callee, vec![first]),
        }
    }

    /// Gives the value of the first.
    fn macro_arguments(&mut self, tokens: Node) -> Option<ExprId> {
        tokens
            .descendants()
            .find(|token| matches!(token.kind(), "identifier" | "self"))
            .filter(|_| self.macro_depth < MAX_MACRO_DEPTH)?;
        let inside = tokens.source_between(tokens.start() + 1, tokens.end() - 1);
        let starts_item = |word| tokens.has_token(word);
        let holds_items = self.out.namespace().is_some()
            && ["fn", "impl", "mod", "use", "struct", "enum"].into_iter().any(starts_item);
        let text = match () {
            _ if holds_items => inside.to_owned(),
            _ if tokens.text().starts_with('{') => format!("{{{inside}\n}};"),
            _ => format!("[{inside}\n];"),
        };
        let tree = Tree::parse(tokens.grammar(), &text, tokens.line()).ok()?;
        self.macro_depth += 1;
        let list = tree.root().first().and_then(Node::first).filter(|list| list.kind() == "array_expression");
        let values: Vec<ExprId> = children(list.or(Some(tree.root()))).map(|part| self.visit(part)).collect();
        self.macro_depth -= 1;
        values.first().copied()
    }
}
