//! Works out the variables that Python code gives to a template, from a dictionary and all that fills it.
//!
//! Invariant: only the function around the code is searched, and only its start if it is very long.

use crate::semantics::extract::{Node, children};
use crate::semantics::facts::ExprId;
use crate::semantics::frameworks::reading::{Host, value_again};
use crate::semantics::frameworks::syntax::{Assignment, Call};

const MAX_NODES: usize = 10_000;
const MAX_VARIABLES: usize = 128;
/// How many dictionaries are searched for, one made of the other.
const MAX_SEARCHES: usize = 4;

/// What stands between the quotes of a string, unless a part of it is computed.
pub fn string_text<'t>(node: Node<'t>) -> Option<&'t str> {
    if node.kind() != "string" || node.child("interpolation").is_some() {
        return None;
    }
    Some(node.child("string_content")?.text())
}

/// The nodes of the function around `node`, or of `node` itself if it is one.
pub fn code_around(node: Node) -> impl Iterator<Item = Node> {
    let mut outwards = node.and_ancestors();
    let function = outwards.find(|outer| outer.kind() == "function_definition");
    function.into_iter().flat_map(Node::descendants).take(MAX_NODES)
}

/// All that the function around a name has assigned to it so far.
pub fn assigned_values(name: Node) -> Vec<Node> {
    let assignments = code_around(name).take_while(|node| node.start() < name.start()).filter_map(Assignment::of);
    assignments.filter(|assignment| assignment.name.text() == name.text()).map(|found| found.value).collect()
}

/// The variables of one render, as they are written.
#[derive(Default)]
pub struct Context<'t> {
    entries: Vec<(&'t str, Node<'t>)>,
    searched: Vec<&'t str>,
}

impl<'t> Context<'t> {
    /// What the `return` statements of a function give.
    pub fn returned_by(function: Node<'t>) -> Self {
        let mut context = Self::default();
        for statement in code_around(function).filter(|node| node.kind() == "return_statement") {
            statement.children().for_each(|value| context.add(value));
        }
        context
    }

    /// Adds the entries of a dictionary, however it is written, or one keyword argument.
    pub fn add(&mut self, node: Node<'t>) {
        match node.kind() {
            "dictionary" | "dictionary_splat" | "parenthesized_expression" | "binary_operator" => {
                node.children().for_each(|part| self.add(part));
            }
            "pair" => self.add_entry(node.field("key").and_then(string_text), node.field("value")),
            "keyword_argument" => self.add_entry(Some(node.text_of("name")), node.field("value")),
            "identifier" => self.add_variable(node),
            "call" if node.text() == "locals()" => self.add_locals(node),
            "call" if Call::of(node).is_some_and(makes_context) => {
                children(node.field("arguments")).for_each(|argument| self.add(argument));
            }
            _ => {}
        }
    }

    fn add_entry(&mut self, name: Option<&'t str>, value: Option<Node<'t>>) {
        if let (Some(name), Some(value)) = (name, value)
            && self.entries.len() < MAX_VARIABLES
        {
            self.entries.push((name, value));
        }
    }

    /// Follows `context = {…}`, `context["cart"] = cart` and `context.update(…)`.
    fn add_variable(&mut self, variable: Node<'t>) {
        let name = variable.text();
        if self.searched.contains(&name) || self.searched.len() == MAX_SEARCHES {
            return;
        }
        self.searched.push(name);
        for node in code_around(variable) {
            if let Some(Assignment { name: target, value }) = Assignment::of(node) {
                if target.text() == name {
                    self.add(value);
                } else if target.kind() == "subscript" && target.text_of("value") == name {
                    self.add_entry(target.field("subscript").and_then(string_text), Some(value));
                }
            } else if Call::named(node, "update").is_some_and(|call| call.receiver_text() == name) {
                children(node.field("arguments")).for_each(|argument| self.add(argument));
            }
        }
    }

    fn add_locals(&mut self, call: Node<'t>) {
        for Assignment { name, .. } in code_around(call).filter_map(Assignment::of) {
            if name.kind() == "identifier" {
                self.add_entry(Some(name.text()), Some(name));
            }
        }
    }

    /// A name that is given several values has any of them.
    pub fn variables(mut self, host: &mut dyn Host) -> Vec<(String, ExprId)> {
        self.entries.sort_by_key(|(name, _)| *name);
        let mut variables = Vec::new();
        for namesakes in self.entries.chunk_by(|left, right| left.0 == right.0) {
            let values = namesakes.iter().map(|&(_, value)| value_again(host, value)).collect();
            variables.push((namesakes[0].0.to_owned(), host.out().union(values)));
        }
        variables
    }
}

fn makes_context(call: Call) -> bool {
    matches!(call.name, "dict" | "Context" | "RequestContext" | "get_context_data")
}
