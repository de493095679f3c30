//! One pass over a file, which follows routers and constant strings through its variables.

use rustc_hash::FxHashMap;

use super::syntax::{Call, assignment, is_name, is_string};
use super::{Frameworks, Placed, UNKNOWN_PART, requests, row};
use crate::base::kinds::Wire;
use crate::semantics::extract::Node;
use crate::semantics::facts::Wiring;

const MAX_URL_BYTES: usize = 1000;

pub struct Creation {
    pub framework: &'static str,
    pub prefix: String,
    /// It lies under the router that the call is made on.
    pub is_group: bool,
}

/// What answers a route.
#[derive(Clone, Copy)]
pub enum Handler<'t> {
    Named(Node<'t>),
    /// The symbol that the route is written in or on.
    Here,
    /// The framework itself, or code that is not seen.
    Elsewhere,
}

#[derive(Clone, Copy)]
enum Meaning<'t> {
    /// Counted from 1, in the order of discovery.
    Router(usize),
    Text(Node<'t>),
    /// The result of this call, which may be a router from another function or file.
    Result(Node<'t>),
}

pub struct Scan<'t> {
    frameworks: &'static Frameworks,
    pub source: &'t str,
    /// By name, each meaning with the offset at which it ends.
    bindings: FxHashMap<&'t str, Vec<(Meaning<'t>, usize)>>,
    /// By the span of what makes it.
    routers: FxHashMap<(usize, usize), usize>,
    found: Vec<Placed>,
}

impl<'t> Scan<'t> {
    pub(super) fn run(root: Node<'t>, frameworks: &'static Frameworks) -> Vec<Placed> {
        let (bindings, routers) = Default::default();
        let mut scan =
            Self { frameworks, source: root.source_between(0, root.end()), bindings, routers, found: Vec::new() };
        for node in root.descendants().filter(|node| !node.is_leaf()) {
            if let Some(call) = Call::of(node) {
                let before = scan.found.len();
                (frameworks.visit)(&mut scan, call);
                if scan.found.len() == before {
                    requests::visit(&mut scan, call);
                }
            } else if let Some((name, value)) = assignment(node) {
                scan.assign(name, value);
            } else if let Some((name, framework)) = super::go::router_parameter(node) {
                let router = scan.declare(node, framework, "");
                scan.bind(name, Meaning::Router(router));
            }
        }
        scan.found
    }

    fn assign(&mut self, name: Node<'t>, value: Node<'t>) {
        if let Some(router) = self.router(value) {
            self.bind(name, Meaning::Router(router));
        } else if is_string(value) && name.is_leaf() && value.text().contains('/') {
            self.bind(name, Meaning::Text(value));
        } else if self.frameworks.chains && name.is_leaf() && Call::of(value).is_some() {
            self.bind(name, Meaning::Result(value));
        }
    }

    fn bind(&mut self, name: Node<'t>, meaning: Meaning<'t>) {
        let is_function = |node: &Node| ["func", "method", "closure"].iter().any(|word| node.kind().contains(word));
        let mut around = std::iter::successors(name.parent(), |node| node.parent());
        // A field outlives the function that sets it.
        let end = around.find(is_function).filter(|_| name.is_leaf()).map_or(usize::MAX, Node::end);
        let earlier = self.bindings.entry(name.text()).or_default();
        while earlier.pop_if(|(_, until)| *until <= name.start()).is_some() {}
        earlier.push((meaning, end));
    }

    fn meaning(&self, name: Node<'t>) -> Option<Meaning<'t>> {
        let bindings = is_name(name).then(|| self.bindings.get(name.text())).flatten()?;
        bindings.iter().rev().find(|(_, until)| name.start() < *until).map(|(meaning, _)| *meaning)
    }

    /// The router that `node` is known to be.
    pub fn router(&mut self, node: Node<'t>) -> Option<usize> {
        let Some(call) = Call::of(node) else {
            return match node.kind() {
                "assignment_expression" => self.router(node.field("right")?),
                "parenthesized_expression" | "as_expression" => self.router(node.first()?),
                _ => {
                    self.meaning(node).and_then(|is| if let Meaning::Router(router) = is { Some(router) } else { None })
                }
            };
        };
        if let Some(&known) = self.routers.get(&(node.start(), node.end())) {
            return Some(known);
        }
        let Some(Creation { framework, prefix, is_group }) = (self.frameworks.creation)(self, call) else {
            return self.router(call.receiver.filter(|_| self.frameworks.chains)?);
        };
        let router = self.declare(node, framework, &prefix);
        if let Some(outer) = call.receiver.filter(|_| is_group) {
            let owner = self.label(outer);
            self.add(node, Wiring { owner, target: label(router), ..row(Wire::Mount, node.line(), "", "") });
        }
        Some(router)
    }

    /// Makes `node` a router, unless it is one.
    pub fn declare(&mut self, node: Node<'t>, framework: &str, prefix: &str) -> usize {
        let next = self.routers.len() + 1;
        let router = *self.routers.entry((node.start(), node.end())).or_insert(next);
        if router == next {
            self.add(node, Wiring { owner: label(router), ..row(Wire::Router, node.line(), framework, prefix) });
        }
        router
    }

    /// What rows call the router: its number, or else the name by which another file may be found to have it.
    pub fn label(&mut self, node: Node<'t>) -> String {
        let start = || Call::of(node).and_then(|call| call.chain().last()?.receiver).unwrap_or(node);
        self.router(node).map_or_else(|| written(start()), label)
    }

    pub fn add(&mut self, at: Node, row: Wiring) {
        self.found.push((at.start_position(), row));
    }

    pub fn route(&mut self, at: Node<'t>, owner: &str, method: &str, path: &str, handler: Handler<'t>) {
        let (target, target_line) = match handler {
            Handler::Named(name) => (written(name), name.line()),
            Handler::Here => (String::new(), 0),
            Handler::Elsewhere => (String::new(), at.line()),
        };
        let route = row(Wire::Route, at.line(), method, path);
        self.add(at, Wiring { owner: owner.into(), target, target_line, ..route });
    }

    /// Puts `target` under `owner`. It may be a router, a function or file that has routers, or neither.
    pub fn mount(&mut self, at: Node<'t>, owner: &str, how: &str, prefix: &str, target: Node<'t>) {
        let target = if let Some(Meaning::Result(call)) = self.meaning(target) { call } else { target };
        let named = || Call::of(target).and_then(|call| call.chain().last()?.node.first()).unwrap_or(target);
        let mount =
            Wiring { owner: owner.into(), target_line: target.line(), ..row(Wire::Mount, at.line(), how, prefix) };
        let target = self.router(target).map_or_else(|| written(named()), label);
        self.add(at, Wiring { target, ..mount });
    }

    /// A string, as far as it is known. `None` if none of it is.
    pub fn text(&self, node: Node<'t>) -> Option<String> {
        Some(self.pieces(node)).filter(|text| text.is_empty() || !text.replace(UNKNOWN_PART, "").is_empty())
    }

    fn pieces(&self, node: Node<'t>) -> String {
        let template = |format: Option<Node<'t>>| {
            format.filter(|format| is_string(*format)).map(|f| placeholders(&self.pieces(f)))
        };
        let known = match node.kind() {
            _ if node.end() - node.start() > MAX_URL_BYTES => None,
            _ if is_string(node) => Some(self.literal(node)),
            "binary_operator" | "binary_expression" if node.has_token("%") => template(node.first()),
            "binary_operator" | "binary_expression" if !node.has_token("+") => None,
            "binary_operator"
            | "binary_expression"
            | "concatenated_string"
            | "parenthesized_expression"
            | "reference_expression" => Some(node.children().map(|part| self.pieces(part)).collect()),
            "macro_invocation" if node.text_of("macro") == "format" => {
                template(node.child("token_tree").and_then(Node::first))
            }
            _ => match (Call::of(node), self.meaning(node)) {
                (Some(call), _) if call.name == "Sprintf" => template(call.argument(0)),
                (Some(call), _) if call.name == "format" => {
                    template(call.receiver).or_else(|| template(call.argument(0)))
                }
                // A variable may be set from itself, so what it holds is not followed further.
                (_, Some(Meaning::Text(value))) => Some(unquoted(value, |_| UNKNOWN_PART.into())),
                _ => None,
            },
        };
        known.filter(|text| text.len() <= MAX_URL_BYTES).unwrap_or_else(|| UNKNOWN_PART.into())
    }

    fn literal(&self, string: Node<'t>) -> String {
        unquoted(string, |part| part.first().map_or_else(String::new, |value| self.pieces(value)))
    }
}

pub fn label(router: usize) -> String {
    format!("#{router}")
}

fn written(node: Node) -> String {
    let text = node.text();
    text[..text.floor_char_boundary(200)].split_whitespace().collect()
}

fn unquoted<'t>(string: Node<'t>, fill: impl Fn(Node<'t>) -> String) -> String {
    let (mut text, mut at) = (String::new(), string.start());
    for part in string.children().filter(|part| matches!(part.kind(), "interpolation" | "template_substitution")) {
        text = text + string.source_between(at, part.start()) + &fill(part);
        at = part.end();
    }
    text += string.source_between(at, string.end());
    text.trim_start_matches(char::is_alphabetic).trim_matches('#').trim_matches(['"', '\'', '`']).to_owned()
}

/// Marks the `%s` and `{name}` of a format string as unknown.
fn placeholders(format: &str) -> String {
    let mut parts = format.split('{');
    let first = parts.next().unwrap_or_default().to_owned();
    let text =
        parts.fold(first, |text, part| text + UNKNOWN_PART + part.split_once('}').map_or(part, |(_, rest)| rest));
    ["%s", "%d", "%v"].iter().fold(text, |text, verb| text.replace(verb, UNKNOWN_PART))
}
