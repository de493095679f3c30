//! Finds the routes of minimal APIs: `app.MapGroup("/carts").MapGet("/{id}", Show)`.
//!
//! Invariant: only a group is a router of its own. Any other builder goes by its name, and is mounted through the
//! calls of the method that it is a parameter of.

use rustc_hash::FxHashMap;

use super::ASPNET;
use crate::base::kinds::Wire;
use crate::semantics::extract::Node;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::dotnet::syntax::{Call, Strings, enclosing, plain_string, type_name};
use crate::semantics::frameworks::scan::Mount;
use crate::semantics::frameworks::{ANY_METHOD, Placed, UNKNOWN_PART, http_method, is_among, row};

/// These answer every method at the path in their first argument.
const OF_ANY_METHOD: &str = "Map MapConnectionHandler MapFallback MapForwarder MapHealthChecks MapHub";
/// What `MapIdentityApi` adds.
const OF_IDENTITY: [(&str, &str); 10] = [
    ("POST", "/register"),
    ("POST", "/login"),
    ("POST", "/refresh"),
    ("GET", "/confirmEmail"),
    ("POST", "/resendConfirmationEmail"),
    ("POST", "/forgotPassword"),
    ("POST", "/resetPassword"),
    ("POST", "/manage/2fa"),
    ("GET", "/manage/info"),
    ("POST", "/manage/info"),
];

/// A variable that holds a builder of routes.
struct Variable {
    label: String,
    /// The offset at which it goes out of scope.
    until: usize,
}

pub struct Rows<'s, 't> {
    strings: &'s Strings<'t>,
    variables: FxHashMap<&'t str, Variable>,
    /// The label of each group, by the offset of its `MapGroup`.
    groups: FxHashMap<usize, String>,
    /// Whether the file may make any group, which spares most files a look at each call.
    has_groups: bool,
    pub placed: Vec<Placed>,
}

impl<'s, 't> Rows<'s, 't> {
    pub fn new(root: Node, strings: &'s Strings<'t>) -> Self {
        let has_groups = root.text().contains("MapGroup");
        Self { strings, has_groups, variables: FxHashMap::default(), groups: FxHashMap::default(), placed: Vec::new() }
    }

    pub fn variable(&mut self, declarator: Node<'t>) {
        if self.has_groups
            && let Some(call) = declarator.children().last().and_then(Call::of)
            && (call.name == "NewVersionedApi" || self.is_group(call.node))
        {
            let until = enclosing(declarator, "block").map_or(usize::MAX, Node::end);
            let label = self.label(call.node);
            self.variables.insert(declarator.text_of("name"), Variable { label, until });
        }
    }

    /// What rows call the builder that `node` gives. Every method of a builder but `MapGroup` gives it back.
    fn label(&mut self, node: Node<'t>) -> String {
        if let Some(call) = Call::of(node) {
            return match call.chain().find(|link| link.name == "MapGroup") {
                Some(making) => self.group(making),
                None => self.label_of_name(chain_start(node)),
            };
        }
        self.label_of_name(node)
    }

    fn label_of_name(&self, name: Node) -> String {
        match self.variables.get(name.text()) {
            Some(variable) if name.start() < variable.until => variable.label.clone(),
            _ => type_name(name.text()).to_owned(),
        }
    }

    fn is_group(&self, node: Node) -> bool {
        let makes_group = || Call::of(node).is_some_and(|call| call.chain().any(|link| link.name == "MapGroup"));
        let start = chain_start(node);
        let variable = if start.is_leaf() { self.variables.get(start.text()) } else { None };
        variable.is_some_and(|variable| node.start() < variable.until) || makes_group()
    }

    fn group(&mut self, making: Call<'t>) -> String {
        if let Some(known) = self.groups.get(&making.place.start()) {
            return known.clone();
        }
        let label = format!("#{}", self.groups.len() + 1);
        self.groups.insert(making.place.start(), label.clone());
        let prefix = making.argument(0, "prefix").map_or(String::new(), |prefix| self.strings.text(prefix));
        let line = making.place.line();
        self.add(making, Wiring { owner: label.clone(), ..row(Wire::Router, line, ASPNET.name, &prefix) });
        if let Some(outer) = making.receiver {
            let owner = self.label(outer);
            self.add(making, Wiring { owner, target: label.clone(), ..row(Wire::Mount, line, "", "") });
        }
        label
    }

    fn add(&mut self, call: Call, row: Wiring) {
        self.placed.push(Placed::at(call.place, row));
    }

    pub fn call(&mut self, call: Call<'t>) {
        let Some(rest) = call.name.strip_prefix("Map") else { return self.other_call(call) };
        if let Some(verb) = http_method(rest) {
            self.route(call, &[verb], call.argument(1, "handler"));
        } else if rest == "Methods" {
            let listed = call.argument(1, "httpMethods").into_iter().flat_map(Node::descendants);
            let words = listed
                .filter_map(|node| if node.kind() == "identifier" { Some(node.text()) } else { plain_string(node) });
            self.route(call, &words.filter_map(http_method).collect::<Vec<_>>(), call.argument(2, "handler"));
        } else if is_among(OF_ANY_METHOD, call.name) {
            // A mapper of objects has a `Map` too.
            if !rest.is_empty() || call.string(0, "pattern").is_some_and(|path| path.starts_with('/')) {
                let handler = if matches!(rest, "" | "Fallback") { call.argument(1, "handler") } else { None };
                self.route(call, &[ANY_METHOD], handler.or(call.type_arguments().next()));
            }
        } else if let ("IdentityApi", Some(builder)) = (rest, call.receiver) {
            let (owner, line) = (self.label(builder), call.place.line());
            for (verb, path) in OF_IDENTITY {
                self.add(
                    call,
                    Wiring { owner: owner.clone(), target_line: line, ..row(Wire::Route, line, verb, path) },
                );
            }
        } else if let (Some(builder), None) = (call.receiver, call.arguments().next()) {
            self.mount_callee(call, builder);
        } else if rest != "Group" {
            self.other_call(call);
        }
    }

    /// Any method that is given a group may add routes to it.
    fn other_call(&mut self, call: Call<'t>) {
        if call.name == "WithName" {
            let route = call.chain().find(|link| link.name.starts_with("Map") && link.name != "MapGroup");
            if let (Some(route), Some(name)) = (route, call.string(0, "endpointName")) {
                self.add(call, row(Wire::RouteName, route.place.line(), "", name));
            }
            return;
        }
        let is_of_framework =
            ["With", "Require", "Has", "Allow", "Produces"].iter().any(|start| call.name.starts_with(start));
        if is_of_framework || !self.has_groups {
            return;
        }
        if let Some(builder) = call.arguments().chain(call.receiver).find(|given| self.is_group(*given)) {
            self.mount_callee(call, builder);
        }
    }

    fn mount_callee(&mut self, call: Call<'t>, builder: Node<'t>) {
        let line = call.place.line();
        let mount = row(Wire::Mount, line, Mount::Passed(0).verb(), "");
        let owner = self.label(builder);
        self.add(call, Wiring { owner, target: call.name.into(), target_line: line, ..mount });
    }

    fn route(&mut self, call: Call<'t>, verbs: &[&str], handler: Option<Node<'t>>) {
        let (Some(builder), Some(pattern)) = (call.receiver, call.argument(0, "pattern")) else { return };
        let path = self.strings.text(pattern);
        // Something else than the framework's method takes a function first.
        let is_constant = matches!(pattern.kind(), "member_access_expression" | "identifier")
            && handler.is_some_and(|handler| plain_string(handler).is_none());
        if path == UNKNOWN_PART && !is_constant {
            return;
        }
        let owner = self.label(builder);
        let line = call.place.line();
        let (target, target_line) = match handler {
            Some(inline) if matches!(inline.kind(), "lambda_expression" | "anonymous_method_expression") => ("", 0),
            Some(named) => (type_name(named.text()), named.field("name").unwrap_or(named).line()),
            None => ("", line),
        };
        for verb in verbs {
            let route = row(Wire::Route, line, verb, &path);
            self.add(call, Wiring { owner: owner.clone(), target: target.into(), target_line, ..route });
        }
    }
}

/// What a chain of calls is made on, or else the node itself.
fn chain_start(node: Node) -> Node {
    Call::of(node).and_then(|call| call.chain().last()?.receiver).unwrap_or(node)
}
