//! Reads the definitions and invocations of macros. Their arguments are in `macro_arguments`.
//!
//! Invariant: no macro is expanded, so the names in a macro's rules are uses by the macro, and not by its callers.

use super::Reader;
use super::attributes::attributes;
use super::paths::last_name;
use crate::base::kinds::{EdgeKind, Kind, ParamKind, Visibility};
use crate::semantics::extract::{Declaration, Node};
use crate::semantics::facts::{ExprId, Reach, Space, TOP_LEVEL, UNKNOWN};
use crate::semantics::lang::starts_upper;

/// How far back the start of a path is looked for.
const MAX_PATH_TOKENS: usize = 32;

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
        self.template_uses(node);
        self.out.close(open);
    }

    pub fn macro_invocation(&mut self, node: Node) -> ExprId {
        let Some(name) = node.field("macro") else { return UNKNOWN };
        let Some(arguments) = node.child("token_tree") else { return UNKNOWN };
        let callee = self.path(name, Space::MACRO);
        self.out.refer(EdgeKind::Call, callee, name);
        let first_argument = self.macro_arguments(last_name(name), arguments);
        match name.text() {
            "vec" => self.out.library("Array", vec![first_argument]),
            "format" => self.out.library("String", Vec::new()),
            "dbg" => first_argument,
            "try" | "r#try" => self.out.implicit_call(first_argument, "unwrap"),
            _ => self.out.call(callee, vec![first_argument]),
        }
    }

    /// Records the names that the rules of the open macro expand to. They are looked up where the macro is invoked, so
    /// only a path that starts with `$crate` is sure, and any other name is a candidate.
    fn template_uses(&mut self, definition: Node) {
        let templates = definition.children().filter_map(|rule| rule.field("right"));
        for token in templates.flat_map(Node::descendants) {
            if token.kind() == "metavariable" && token.text() == "$crate" {
                self.crate_path(token);
            } else if token.kind() == "identifier" {
                self.template_name(token);
            }
        }
    }

    /// Records each segment of `$crate::shapes::Circle::new`.
    fn crate_path(&mut self, start: Node) {
        let mut value = self.out.import("crate");
        let mut rest = start.following();
        while rest.next().is_some_and(|separator| separator.text() == "::")
            && let Some(segment) = rest.next().filter(|segment| segment.kind() == "identifier")
        {
            let space = match segment.following().next().map(Node::text) {
                Some("::") => Space::TYPE,
                Some("!") => Space::MACRO,
                _ => Space::CALL.and(Space::TYPE),
            };
            value = self.out.member(value, segment.text(), space);
            self.out.refer(EdgeKind::Reference, value, segment);
        }
    }

    fn template_name(&mut self, name: Node) {
        let before = name.preceding().next().map_or("", Node::text);
        let after = name.following().next().map_or("", Node::text);
        if before == "." {
            let member = self.out.member(UNKNOWN, name.text(), Space::TERM);
            self.out.refer(EdgeKind::Reference, member, name);
            return;
        }
        let is_declared = matches!(before, "fn" | "let" | "mut" | "struct" | "enum" | "type" | "const" | "'");
        // A bare name in lower case is most likely a variable.
        let may_be_item = before == "::" || after.starts_with(['(', '!', ':']) || starts_upper(name.text());
        if may_be_item && !is_declared && !is_in_crate_path(name) {
            self.out.mention(name.text(), name);
        }
    }
}

fn is_in_crate_path(name: Node) -> bool {
    let mut before = name.preceding().take(MAX_PATH_TOKENS);
    while before.next().is_some_and(|separator| separator.text() == "::") {
        if before.next().is_some_and(|segment| segment.text() == "$crate") {
            return true;
        }
    }
    false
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
