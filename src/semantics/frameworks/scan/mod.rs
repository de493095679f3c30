//! Makes one pass over a file, which follows routers and constant strings through its variables, and shows each call
//! to the language's frameworks.
//!
//! Invariant: each router gets one number and one row, when it is first asked about. Asking can therefore add rows,
//! and the order of the questions is part of the index's bytes.

mod bindings;
mod terms;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::syntax::{Assignment, Call, chain_start};
use super::{Framework, Placed, Routing, origin, requests, row};
use crate::base::kinds::Wire;
use crate::semantics::extract::Node;
use crate::semantics::facts::Wiring;
use bindings::Binding;
pub use bindings::Meaning;
pub use terms::{Handler, Mount, NewRouter, Router};

/// No more than this is kept of the text of a handler or router.
const MAX_WRITTEN_BYTES: usize = 200;
const MAX_ROWS_BACK: usize = 1000;
/// A node is a function if its kind has one of these in it.
pub(super) const FUNCTION_KINDS: [&str; 3] = ["func", "method", "closure"];

/// What is known so far in the pass over one file. Its methods for strings are in `strings` and
/// `constants`, and those for the routers of other files in `handed_on`.
pub struct Scan<'t> {
    /// Those that are switched on.
    pub(super) frameworks: Vec<&'static Framework>,
    /// That of each framework that is switched on.
    routings: Vec<&'static Routing>,
    /// Whether a router's methods return it.
    chains: bool,
    /// The modules that the file imports.
    pub imports: &'t [String],
    /// The text of the whole file.
    source: &'t str,
    /// The bindings of each name, oldest first.
    bindings: FxHashMap<&'t str, Vec<Binding<'t>>>,
    /// What the variables with a [`Meaning::Text`] hold.
    texts: Vec<String>,
    /// Each router, by the offsets of the node that makes it.
    routers: FxHashMap<Range<usize>, Router>,
    /// The labels of the routers that are only assumed.
    pub(super) assumed: FxHashSet<String>,
    /// The answers of [`Self::has_text`].
    searched: FxHashMap<&'static str, bool>,
    found: Vec<Placed>,
    /// How many routes and mounts the frameworks have declared.
    declarations: usize,
}

impl<'t> Scan<'t> {
    pub(super) fn run(
        root: Node<'t>,
        frameworks: &[&'static Framework],
        imports: &'t [String],
        chains: bool,
    ) -> Vec<Placed> {
        let mut scan = Self {
            routings: frameworks.iter().filter_map(|framework| framework.routing.as_ref()).collect(),
            frameworks: frameworks.to_vec(),
            assumed: FxHashSet::default(),
            declarations: 0,
            chains,
            imports,
            source: root.source_between(0, root.end()),
            bindings: FxHashMap::default(),
            texts: Vec::new(),
            routers: FxHashMap::default(),
            searched: FxHashMap::default(),
            found: Vec::new(),
        };
        for node in root.descendants().filter(|node| !node.is_leaf()) {
            if let Some(call) = Call::of(node) {
                scan.visit_call(call);
            } else if let Some(assignment) = Assignment::of(node) {
                requests::visit_assignment(&mut scan, &assignment);
                scan.visit_assignment(assignment);
            } else if matches!(node.kind(), "object" | "dictionary") {
                requests::visit_object(&mut scan, node);
            } else if matches!(node.kind(), "parameter_declaration" | "field_declaration" | "required_parameter") {
                scan.visit_typed_name(node);
            } else if node.kind() == "pair" {
                scan.visit_setting(node);
            } else if node.kind() == "keyed_element" {
                scan.visit_keyed_element(node);
            }
        }
        scan.found
    }

    /// A route and a request can look alike, as `api.get("/users")` does. A call is a request only if no framework
    /// makes anything of it. The first framework that declares something has the call to itself.
    fn visit_call(&mut self, call: Call<'t>) {
        let rows_before = self.found.len();
        let declarations_before = self.declarations;
        for position in 0..self.routings.len() {
            (self.routings[position].visit)(self, call);
            if self.declarations > declarations_before {
                break;
            }
        }
        if self.found.len() == rows_before {
            requests::visit(self, call);
        }
    }

    fn visit_assignment(&mut self, assignment: Assignment<'t>) {
        let Assignment { name, value } = assignment;
        if let Some(router) = self.router(value) {
            self.bind(name, Meaning::Router(router), value.end());
            if name.kind() == "selector_expression" {
                self.hold_in_field(name, router);
            }
        } else if let Some(text) = self.assigned_text(&assignment) {
            self.bind(name, Meaning::Text(self.texts.len()), value.end());
            self.texts.push(text);
        } else if self.chains && name.is_leaf() && (Call::of(value).is_some() || value.kind() == "array") {
            self.bind(name, Meaning::Result(value), value.end());
        }
    }

    /// Whether the file has `text` anywhere. It is searched only once, however many calls ask.
    pub fn has_text(&mut self, text: &'static str) -> bool {
        *self.searched.entry(text).or_insert_with(|| self.source.contains(text))
    }

    /// The router that `node` is known to be. If `node` makes one, this declares it.
    pub fn router(&mut self, node: Node<'t>) -> Option<Router> {
        if let Some(call) = Call::of(node) {
            return self.router_from_call(call);
        }
        match node.kind() {
            "assignment_expression" => self.router(node.field("right")?),
            "parenthesized_expression" | "as_expression" => self.router(node.first()?),
            _ => match self.meaning(node)? {
                Meaning::Router(router) => Some(router),
                Meaning::Text(_) | Meaning::Result(_) => None,
            },
        }
    }

    fn router_from_call(&mut self, call: Call<'t>) -> Option<Router> {
        let node = call.node;
        if let Some(&known) = self.routers.get(&(node.start()..node.end())) {
            return Some(known);
        }
        let Some(new) = self.routings.iter().find_map(|routing| (routing.new_router)(self, call)) else {
            // Where calls are chained, any other method of a router gives that router back.
            return if self.chains { self.router(call.receiver?) } else { None };
        };
        let router = self.declare(node, new.framework, &new.prefix);
        if new.is_group
            && let Some(outer) = call.receiver
        {
            let owner = self.assume(outer, new.framework, origin::ASSUMED);
            let mount = row(Wire::Mount, node.line(), Mount::Plain.verb(), "");
            self.add(node, Wiring { owner, target: router.label(), ..mount });
        }
        Some(router)
    }

    /// Makes `node` a router, unless it is one already.
    pub fn declare(&mut self, node: Node<'t>, framework: &str, prefix: &str) -> Router {
        self.declare_with_origin(node, framework, prefix, String::new())
    }

    pub(super) fn declare_with_origin(
        &mut self,
        node: Node<'t>,
        framework: &str,
        prefix: &str,
        origin: String,
    ) -> Router {
        let offsets = node.start()..node.end();
        if let Some(&known) = self.routers.get(&offsets) {
            return known;
        }
        let router = Router(self.routers.len() + 1);
        self.routers.insert(offsets, router);
        self.add(
            node,
            Wiring { owner: router.label(), target: origin, ..row(Wire::Router, node.line(), framework, prefix) },
        );
        router
    }

    /// The prefix that a router was made with, if that was not long ago.
    pub fn prefix_of(&self, router: Router) -> &str {
        let label = router.label();
        let mut latest = self.found.iter().rev().take(MAX_ROWS_BACK).map(|placed| &placed.row);
        latest.find(|row| row.kind == Wire::Router && row.owner == label).map_or("", |row| &row.name)
    }

    /// Changes the prefix that a router was made with. It is set soon after the router is made, if at all.
    pub fn set_prefix(&mut self, router: Router, prefix: String) {
        let label = router.label();
        let mut latest = self.found.iter_mut().rev().take(MAX_ROWS_BACK).map(|placed| &mut placed.row);
        if let Some(row) = latest.find(|row| row.kind == Wire::Router && row.owner == label) {
            row.name = prefix;
        }
    }

    /// What rows call the router `node`: its number, or else the name by which another file may be found to have it.
    pub fn label(&mut self, node: Node<'t>) -> String {
        match self.router(node) {
            Some(router) => router.label(),
            None => as_written(chain_start(node)),
        }
    }

    /// Adds a row, which will belong to the symbol around `at`.
    pub fn add(&mut self, at: Node, row: Wiring) {
        self.found.push(Placed::at(at, row));
    }

    /// Adds the row of a route or a mount.
    pub fn add_declaration(&mut self, at: Node, row: Wiring) {
        self.declarations += 1;
        self.add(at, row);
    }

    /// Adds a route to the router whose label is `owner`.
    pub fn route(&mut self, at: Node<'t>, owner: &str, method: &str, path: &str, handler: Handler<'t>) {
        let mut route = Wiring { owner: owner.into(), ..row(Wire::Route, at.line(), method, path) };
        match handler {
            Handler::Named(name) => {
                route.target = as_written(name);
                route.target_line = name.line();
            }
            Handler::Here => {}
            // A line without a target keeps the symbol around the route from being taken for its handler.
            Handler::Elsewhere => route.target_line = at.line(),
        }
        self.add_declaration(at, route);
    }

    /// Puts `target` under the router whose label is `owner`. The target may be a router, a function or file that has
    /// routers, or neither.
    pub fn mount(&mut self, at: Node<'t>, owner: &str, how: Mount, prefix: &str, target: Node<'t>) {
        let target = self.value_of(target);
        let target_label = match self.router(target) {
            Some(router) => router.label(),
            None => as_written(first_callee(target).unwrap_or(target)),
        };
        let mount = row(Wire::Mount, at.line(), how.verb(), prefix);
        self.add_declaration(
            at,
            Wiring { owner: owner.into(), target: target_label, target_line: target.line(), ..mount },
        );
    }
}

/// The callee that a chain of calls starts with: `users::routes` in `users::routes().layer(auth)`.
fn first_callee(node: Node) -> Option<Node> {
    Call::of(node)?.chain().last()?.node.first()
}

/// The text of a node without its white space.
fn as_written(node: Node) -> String {
    let text = node.text();
    text[..text.floor_char_boundary(MAX_WRITTEN_BYTES)].split_whitespace().collect()
}
