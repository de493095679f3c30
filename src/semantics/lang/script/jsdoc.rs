//! Types that JavaScript states in doc comments. They are TypeScript, and are read as that.

use super::{Reader, TYPESCRIPT};
use crate::semantics::extract::{Node, Role, Tree};
use crate::semantics::facts::{ExprId, UNKNOWN};

/// The comment above the statement or member that `node` is the main part of.
fn comment<'t>(node: Node<'t>) -> Option<Node<'t>> {
    let outwards = std::iter::successors(Some(node), |node| node.parent()).take(4);
    let within = outwards.take_while(|outer| outer.line() == node.line());
    within
        .filter_map(|outer| outer.preceding().next())
        .find(|before| before.role() == Role::Comment && before.text().starts_with("/**"))
}

/// What is between the braces after `tag`, where `name` follows them if one is given.
fn tagged<'t>(comment: &'t str, tag: &str, name: &str) -> Option<&'t str> {
    comment.split(tag).skip(1).find_map(|rest| {
        let rest = rest.trim_start_matches(['s', ' ']).strip_prefix('{')?;
        let mut depth = 1;
        let end = rest.find(|mark| {
            depth += i32::from(mark == '{') - i32::from(mark == '}');
            depth == 0
        })?;
        let after = rest[end + 1..].trim_start_matches([' ', '[']);
        let is_about_it =
            after.strip_prefix(name).is_some_and(|tail| !tail.starts_with(|c: char| c.is_alphanumeric() || c == '.'));
        (name.is_empty() || is_about_it).then(|| rest[..end].trim_matches(['?', '!', '=', ' ']))
    })
}

impl Reader<'_> {
    /// The type that `tag` gives `node`, or its parameter `name`.
    pub fn documented(&mut self, node: Node, tag: &str, name: &str) -> ExprId {
        let in_javascript = super::JAVASCRIPT.grammar().is_some_and(|own| std::ptr::eq(node.grammar(), own));
        let Some(comment) = in_javascript.then(|| comment(node)).flatten() else { return UNKNOWN };
        let Some(written) = tagged(comment.text(), tag, name) else { return UNKNOWN };
        let text = format!("type T = {};", written.replace(".<", "<"));
        let tree = TYPESCRIPT
            .grammar()
            .and_then(|grammar| Tree::parse(grammar, &text, node.line()).ok())
            .filter(|tree| !tree.has_errors);
        let annotation = tree.as_ref().and_then(|tree| tree.root().first()?.field("value"));
        annotation
            .filter(|annotation| annotation.descendants().all(|part| part.kind() != "method_signature"))
            .map_or(UNKNOWN, |a| self.annotation(a))
    }
}
