//! Reads the types that JavaScript declares in doc comments, with `@typedef` and `@property`.
//!
//! A comment is written out as TypeScript, which is then parsed and read like any type alias:
//!
//! ```text
//! @typedef {Object} Cart            export type Cart={
//! @property {number} [total]        total?:number;}
//! ```
//!
//! Invariant: each tag's TypeScript stands on the line of the tag, so lines hold for the real file.

use super::jsdoc::{closing_brace, is_in_javascript};
use super::{Reader, TYPESCRIPT};
use crate::semantics::extract::{Node, Tree};
use crate::semantics::lang::Walk;

/// What follows the keyword of a tag such as `@property {number} [total]`.
struct TypedName<'t> {
    /// The type, as TypeScript writes it.
    written: String,
    name: &'t str,
    is_optional: bool,
}

impl<'t> TypedName<'t> {
    fn parse(text: &'t str) -> Option<Self> {
        let text = text.trim_start();
        let (written, after_type) = match text.strip_prefix('{') {
            Some(inside) => inside.split_at(closing_brace(inside)?),
            None => ("Object", text),
        };
        let after_type = after_type.trim_start_matches(['}', ' ', '\t']);
        let is_in_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$' | '.');
        let name = after_type.trim_start_matches('[').split(|letter| !is_in_name(letter)).next()?;
        // `options.retries` describes a part of another property.
        if name.is_empty() || name.contains('.') {
            return None;
        }
        let is_optional = after_type.starts_with('[') || written.ends_with('=');
        let written = match written.trim_matches(['?', '!', '=', ' ']) {
            "" | "*" => "any".to_owned(),
            // JSDoc's `function(number): string` is no TypeScript.
            function if function.starts_with("function") => "Function".to_owned(),
            other => without_margins(other).replace(".<", "<").replace("<*>", "<any>"),
        };
        Some(Self { written, name, is_optional })
    }
}

impl Reader<'_> {
    /// Reads the types that a comment at the top level declares. If they do not parse, there are none.
    pub fn typedefs(&mut self, comment: Node) {
        if !comment.text().starts_with("/**") || !comment.text().contains("@typedef") || !is_in_javascript(comment) {
            return;
        }
        let code = as_typescript(comment.text());
        let Some(grammar) = TYPESCRIPT.grammar() else { return };
        let Ok(tree) = Tree::parse(grammar, &code, comment.line()) else { return };
        if !tree.has_errors {
            self.visit_children(tree.root());
        }
    }
}

fn as_typescript(comment: &str) -> String {
    let mut code = String::new();
    // These are the line breaks that the comment has had so far, and the code has not.
    let mut pending_lines = 0;
    let mut is_object_open = false;
    for tag in comment.split('@') {
        let keyword = tag.split(|letter: char| !letter.is_ascii_alphabetic()).next().unwrap_or("");
        let is_typedef = keyword == "typedef";
        let is_property = is_object_open && matches!(keyword, "property" | "prop");
        if is_typedef && is_object_open {
            code.push_str("};");
            is_object_open = false;
        }
        let mut lines_written = 0;
        if (is_typedef || is_property)
            && let Some(TypedName { written, name, is_optional }) = TypedName::parse(&tag[keyword.len()..])
        {
            code.push_str(&"\n".repeat(pending_lines));
            pending_lines = 0;
            if is_property {
                let mark = if is_optional { "?" } else { "" };
                code.push_str(&format!("{name}{mark}: {written};"));
            } else if written.eq_ignore_ascii_case("object") {
                code.push_str(&format!("export type {name} = {{"));
                is_object_open = true;
            } else {
                code.push_str(&format!("export type {name} = {written};"));
            }
            lines_written = written.matches('\n').count();
        }
        pending_lines += tag.matches('\n').count() - lines_written;
    }
    if is_object_open {
        code.push_str("};");
    }
    code
}

/// Takes the ` * ` off each line of a type that runs over several.
fn without_margins(written: &str) -> String {
    let lines: Vec<&str> = written.split('\n').map(|line| line.trim_start_matches([' ', '\t', '*'])).collect();
    lines.join("\n")
}
