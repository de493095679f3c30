//! Turns the siblings that make up a chain, such as `cart.items.first.total()`, into a list of steps.
//!
//! The grammar misreads two things, which are put right here. It may apply the end of `() => cart..add(item)` to the
//! lambda as a whole, and it may take `await api.get<Cart>(id)` for two comparisons.
//!
//! Invariant: each node of a chain becomes a step of exactly one chain.

use super::after;
use crate::semantics::extract::Node;

#[derive(Clone, Copy)]
pub enum Step<'t> {
    /// `.name`, with the node of the name.
    Member(Node<'t>),
    /// `[key]`.
    Index(Node<'t>),
    /// The list of type arguments, or the only one, and the arguments with their brackets.
    Call { types: Option<Node<'t>>, arguments: Node<'t> },
    /// Type arguments that no call follows.
    Types(Node<'t>),
    /// `..`, which goes back to the value before the first of them.
    Cascade,
    /// The operator of `..total = 0`.
    Assign(Node<'t>),
}

/// Whether a node goes on with the expression before it.
pub fn is_suffix(node: &Node) -> bool {
    matches!(
        node.kind(),
        "selector" | "cascade_section" | "unconditional_assignable_selector" | "conditional_assignable_selector"
    )
}

/// The steps that follow the first node of an expression.
pub fn steps_after(head: Node) -> Vec<Step> {
    let mut steps = Vec::new();
    if is_arrow_lambda(head) {
        return steps;
    }
    let mut last = add_suffixes(head, &mut steps);
    if last == head && is_open_ended(head) {
        return steps;
    }
    // What the grammar has put further out belongs to the chain that ends there.
    loop {
        if let Some((types, arguments)) = misread_call_after(last) {
            steps.push(Step::Call { types: Some(types), arguments });
            last = add_suffixes(arguments, &mut steps);
        } else if after(last).next().is_none()
            && let Some(outer) = last.parent()
            && (is_open_ended(outer) || is_arrow_lambda(outer))
        {
            last = if is_arrow_lambda(outer) { add_suffixes(outer, &mut steps) } else { outer };
        } else {
            return steps;
        }
    }
}

fn is_arrow_lambda(node: Node) -> bool {
    node.kind() == "function_expression" && node.field("body").is_some_and(|body| body.has_token("=>"))
}

/// Whether a node's last child is an expression, with no bracket after it.
fn is_open_ended(node: Node) -> bool {
    let kind = node.kind();
    let is_closed = matches!(
        kind,
        "function_expression"
            | "parenthesized_expression"
            | "switch_expression"
            | "new_expression"
            | "const_object_expression"
    );
    kind == "function_expression_body" || (kind.ends_with("_expression") && !is_closed)
}

/// Adds the steps of the suffixes after `node`, and gives the last node that was taken.
fn add_suffixes<'t>(node: Node<'t>, steps: &mut Vec<Step<'t>>) -> Node<'t> {
    let mut last = node;
    for suffix in after(node).take_while(is_suffix) {
        add_steps(suffix, steps);
        last = suffix;
    }
    last
}

fn add_steps<'t>(suffix: Node<'t>, steps: &mut Vec<Step<'t>>) {
    match suffix.kind() {
        "identifier" => steps.push(Step::Member(suffix)),
        "index_selector" => steps.push(Step::Index(suffix)),
        "type_arguments" => steps.push(Step::Types(suffix)),
        "argument_part" => {
            let types = suffix.child("type_arguments");
            steps.extend(suffix.child("arguments").map(|arguments| Step::Call { types, arguments }));
        }
        "cascade_section" => {
            steps.push(Step::Cascade);
            for part in suffix.tokens().skip(1) {
                if part.kind().is_empty() {
                    steps.push(Step::Assign(part));
                    break;
                }
                add_steps(part, steps);
            }
        }
        _ => suffix.children().for_each(|part| add_steps(part, steps)),
    }
}

/// The type and the arguments in `<Cart>(id)` after `last`, where the grammar has made two comparisons of them.
fn misread_call_after(last: Node) -> Option<(Node, Node)> {
    let less = after(last).next().filter(|next| next.kind() == "relational_operator")?;
    misread_call(less.parent()?.parent()?).filter(|(types, _)| after(less).next() == Some(*types))
}

/// Comparisons cannot be chained, so `get < Cart > (id)` is always a call.
pub fn misread_call(outer: Node) -> Option<(Node, Node)> {
    let compares_by = |comparison: Node<'_>, mark: &str| {
        comparison.child("relational_operator").is_some_and(|operator| operator.text() == mark)
    };
    let inner = outer.first()?;
    if !compares_by(outer, ">") || !compares_by(inner, "<") {
        return None;
    }
    let types = after(inner.child("relational_operator")?).next()?;
    let arguments = after(outer.child("relational_operator")?).next()?;
    let has_brackets = matches!(arguments.kind(), "parenthesized_expression" | "record_literal");
    if has_brackets { Some((types, arguments)) } else { None }
}
