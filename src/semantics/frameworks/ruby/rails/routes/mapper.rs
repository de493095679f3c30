//! Runs the calls of a file of routes, as far as their arguments are literals.
//!
//! Invariant: every branch of a condition is taken, and the block of an unknown call is entered. Loops and concerns can
//! multiply, so the number of calls that are run has a limit.

use rustc_hash::{FxHashMap, FxHashSet};

use super::scope::{Level, Scope, join_path};
use crate::semantics::extract::{Node, children};
use crate::semantics::frameworks::ruby::syntax::{arguments_of, option, word};
use crate::semantics::frameworks::{ANY_METHOD, UNKNOWN_PART, http_method};

const MAX_STEPS: usize = 50_000;
const MAX_CONCERN_DEPTH: usize = 8;

pub struct Route<'t> {
    pub at: Node<'t>,
    pub verb: &'static str,
    pub path: String,
    /// It has the form `admin/stories#show`, and is empty for a redirect or a Rack application.
    pub endpoint: String,
    pub name: String,
    /// Whether it is declared in a way that only Rails has.
    pub is_spelled_out: bool,
    /// Whether it is a resource's `new` or `edit` that no `only:` asks for.
    pub is_usual_form: bool,
}

/// A route as one call asks for it.
pub struct Wanted<'a, 't> {
    pub at: Node<'t>,
    pub verbs: Vec<&'static str>,
    /// A path, or the name of an action.
    pub written: &'a str,
    pub is_path: bool,
    pub to: Option<Node<'t>>,
    pub options: &'a [Node<'t>],
}

#[derive(Default)]
pub struct Mapper<'t> {
    pub routes: Vec<Route<'t>>,
    /// Each call such as `draw :admin`, with the path that it stands under.
    pub drawn: Vec<(Node<'t>, String)>,
    names: FxHashSet<String>,
    /// The call that defines each concern.
    concerns: FxHashMap<String, Node<'t>>,
    concern_depth: usize,
    steps: usize,
}

impl<'t> Mapper<'t> {
    pub fn run(body: Node<'t>) -> Self {
        let mut mapper = Self::default();
        mapper.statements(body, &Scope::default());
        mapper
    }

    fn statements(&mut self, body: Node<'t>, scope: &Scope<'t>) {
        for statement in body.children() {
            self.steps += 1;
            match statement.kind() {
                _ if self.steps > MAX_STEPS => return,
                "call" => self.call(statement, scope),
                "method" | "class" | "module" | "assignment" => {}
                _ => self.statements(statement, scope),
            }
        }
    }

    pub fn block(&mut self, call: Node<'t>, scope: &Scope<'t>) {
        if let Some(block) = call.field("block") {
            self.statements(block, scope);
        }
    }

    fn call(&mut self, call: Node<'t>, scope: &Scope<'t>) {
        if let Some(receiver) = call.field("receiver") {
            return self.repeat(call, receiver, scope);
        }
        let arguments = arguments_of(call);
        let first = arguments.first().and_then(|first| scope.text(*first));
        match call.text_of("method") {
            "resources" | "resource" => self.resources(call, &arguments, scope),
            "scope" | "with_options" | "defaults" => self.block(call, &scope.with_options(&arguments)),
            "namespace" => self.block(call, &scope.namespace(first.as_deref().unwrap_or(UNKNOWN_PART), &arguments)),
            "controller" => self.block(call, &Scope { controller: first.unwrap_or_default(), ..scope.clone() }),
            "shallow" => self.block(call, &Scope { is_shallow: true, ..scope.clone() }),
            "concern" => self.concerns.extend(first.map(|name| (name, call))),
            "concerns" => {
                for name in arguments.iter().flat_map(|names| scope.texts(*names)) {
                    self.concern(&name, scope);
                }
            }
            "draw" if first.is_some() => self.drawn.push((call, scope.path.clone())),
            "root" => self.root(call, &arguments, scope),
            "mount" => self.mount(call, &arguments, scope),
            "direct" | "resolve" => {}
            method if let Some(level) = level_named(method) => self.block(call, &scope.on(level)),
            method if method == "match" || http_method(method).is_some() => self.matches(call, &arguments, scope),
            _ => self.block(call, scope),
        }
    }

    /// Runs the block of `%w[a b].each do |name|` for each item.
    fn repeat(&mut self, call: Node<'t>, list: Node<'t>, scope: &Scope<'t>) {
        let variable = children(call.field("block").and_then(|block| block.field("parameters"))).next();
        let values = scope.texts(list);
        let Some(variable) = variable else { return self.block(call, scope) };
        if values.is_empty() {
            self.block(call, scope);
        }
        for value in values {
            let mut inner = scope.clone();
            inner.variables.push((variable.text(), value));
            self.block(call, &inner);
        }
    }

    pub fn concern(&mut self, name: &str, scope: &Scope<'t>) {
        if self.concern_depth < MAX_CONCERN_DEPTH
            && let Some(&definition) = self.concerns.get(name)
        {
            self.concern_depth += 1;
            self.block(definition, scope);
            self.concern_depth -= 1;
        }
    }

    fn root(&mut self, call: Node<'t>, arguments: &[Node<'t>], scope: &Scope<'t>) {
        let to = arguments.first().copied().filter(|first| first.kind() != "pair");
        let inner = match scope.level {
            Level::Resources => scope.on(Level::Root),
            Level::Resource => scope.on(Level::Member),
            _ => scope.clone(),
        };
        let verbs = verbs_of(option(arguments, "via"), "GET", scope);
        self.add(&Wanted { at: call, verbs, written: "/", is_path: true, to, options: arguments }, &inner);
    }

    /// Reads `mount Engine, at: "/jobs"` and `mount Engine => "/jobs"`.
    fn mount(&mut self, call: Node<'t>, arguments: &[Node<'t>], scope: &Scope<'t>) {
        let at = option(arguments, "at").or(arguments.first().and_then(|pair| pair.field("value")));
        let Some(path) = at.and_then(|at| scope.text(at)) else { return };
        let name = option(arguments, "as").and_then(|name| scope.text(name)).unwrap_or_default();
        let path = join_path(&scope.path, &path);
        self.routes.push(Route {
            at: call,
            verb: ANY_METHOD,
            path,
            endpoint: String::new(),
            name,
            is_spelled_out: false,
            is_usual_form: false,
        });
    }

    /// Reads `get "a", to: "b#c"`, `get "a" => "b#c"`, `get :a` and `match`.
    fn matches(&mut self, call: Node<'t>, arguments: &[Node<'t>], scope: &Scope<'t>) {
        let verbs = match http_method(call.text_of("method")) {
            Some(verb) => vec![verb],
            None => verbs_of(option(arguments, "via").or(option(&scope.options, "via")), ANY_METHOD, scope),
        };
        let on = option(arguments, "on").and_then(word).and_then(level_named);
        let inner = match (on, scope.level) {
            (Some(level), _) => scope.on(level),
            (None, Level::Resources) => scope.on(Level::Nested),
            (None, Level::Resource) => scope.on(Level::Member),
            (None, _) => scope.clone(),
        };
        for &argument in arguments {
            let (path, to) = match argument.field("key") {
                Some(key) if key.kind() == "string" && argument.has_token("=>") => (key, argument.field("value")),
                Some(_) => continue,
                None => (argument, None),
            };
            let Some(written) = scope.text(path) else { continue };
            let is_path = path.kind() != "simple_symbol";
            self.add(
                &Wanted { at: call, verbs: verbs.clone(), written: &written, is_path, to, options: arguments },
                &inner,
            );
        }
    }

    pub fn add(&mut self, wanted: &Wanted<'_, 't>, scope: &Scope<'t>) {
        self.steps += wanted.verbs.len();
        if self.steps > MAX_STEPS {
            return;
        }
        let Wanted { written, is_path, .. } = *wanted;
        let own_path = match option(wanted.options, "path").and_then(|path| scope.text(path)) {
            Some(path) if !is_path => path,
            _ if is_path => written.to_owned(),
            _ if scope.is_canonical(written) => String::new(),
            _ => scope.path_name(written),
        };
        let path = join_path(&scope.path, &own_path);
        let endpoint = endpoint(wanted, scope).unwrap_or_default();
        let mut name = self.name(wanted, scope);
        let is_spelled_out = scope.resource.is_some() || (!endpoint.is_empty() && wanted.at.text().contains('#'));
        for &verb in &wanted.verbs {
            let (path, endpoint, name) = (path.clone(), endpoint.clone(), std::mem::take(&mut name));
            self.routes.push(Route { at: wanted.at, verb, path, endpoint, name, is_spelled_out, is_usual_form: false });
        }
    }

    /// A name that the call does not give is made from its path, unless that name is taken.
    fn name(&mut self, wanted: &Wanted<'_, 't>, scope: &Scope<'t>) -> String {
        let given = match option(wanted.options, "as") {
            Some(name) if matches!(name.kind(), "nil" | "false") => return String::new(),
            Some(name) => scope.text(name),
            None if wanted.at.text_of("method") == "root" => Some("root".to_owned()),
            None => None,
        };
        let own = match &given {
            Some(given) => given,
            None if scope.is_canonical(wanted.written) => "",
            None if is_plain(wanted.written) => wanted.written,
            None if scope.resource.is_some() => return String::new(),
            None => "",
        };
        let name = scope.route_name(&own.trim_matches('/').replace(['-', '/'], "_"));
        let is_free = self.names.insert(name.clone()) && !name.starts_with(|first: char| first.is_ascii_digit());
        if is_free || given.is_some() { name } else { String::new() }
    }
}

/// The controller and action of a route, from the first of the places that can say them.
fn endpoint<'t>(wanted: &Wanted<'_, 't>, scope: &Scope<'t>) -> Option<String> {
    let given = |key: &str| scope.text(option(wanted.options, key).or(option(&scope.options, key))?);
    let mut controller = option(wanted.options, "controller").and_then(|name| scope.text(name));
    let mut action = given("action");
    let bare = wanted.written.trim_end_matches("(.:format)");
    if let Some(to) = wanted.to.or(option(wanted.options, "to")).or(option(&scope.options, "to")) {
        let text = scope.text(to)?;
        match text.split_once('#') {
            Some((named, method)) => (controller, action) = (Some(named.into()), Some(method.into())),
            None if to.kind() == "simple_symbol" => action = Some(text),
            None => controller = Some(text),
        }
    } else if action.is_none()
        && is_plain(bare)
        && let Some((named, method)) = bare.trim_start_matches('/').replace('-', "_").rsplit_once('/')
    {
        (controller, action) = (Some(named.into()), Some(method.into()));
    }
    if action.is_none() && is_plain(wanted.written) {
        action = Some(wanted.written.trim_matches('/').replace('-', "_"));
    }
    // Without a controller, the module itself is taken for one.
    let controller = scope.controller_path(controller.as_ref().unwrap_or(&scope.controller));
    if controller.is_empty() { None } else { Some(format!("{controller}#{}", action?)) }
}

/// The methods that `via:` lists, or else `usual`.
fn verbs_of(via: Option<Node>, usual: &'static str, scope: &Scope) -> Vec<&'static str> {
    let names = via.map_or(Vec::new(), |via| scope.texts(via));
    if names.is_empty() {
        return vec![usual];
    }
    names.iter().map(|name| http_method(name).unwrap_or(ANY_METHOD)).collect()
}

/// Whether a path has only words, and no parameter or optional part.
fn is_plain(path: &str) -> bool {
    !path.is_empty() && path.chars().all(|letter| letter.is_alphanumeric() || "_-/".contains(letter))
}

fn level_named(name: &str) -> Option<Level> {
    match name {
        "collection" => Some(Level::Collection),
        "member" => Some(Level::Member),
        "new" => Some(Level::New),
        "nested" => Some(Level::Nested),
        _ => None,
    }
}
