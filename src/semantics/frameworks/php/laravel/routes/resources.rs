//! Spells out the routes that `Route::resource` and its relatives stand for.

use super::declared::{Action, Route, classes_named};
use super::groups::{Group, join};
use crate::semantics::extract::Node;
use crate::semantics::frameworks::php::syntax::{Call, class_in, entries, entry, plain_string, strings, text_of};
use crate::semantics::frameworks::ruby::inflection::singular;

/// One of the methods of a resource's controller.
struct Method {
    name: &'static str,
    verbs: &'static [&'static str],
    /// Whether its path has the parameter for one record.
    is_of_record: bool,
    ending: &'static str,
}

const METHODS: [Method; 7] = [
    Method { name: "index", verbs: &["GET"], is_of_record: false, ending: "" },
    Method { name: "create", verbs: &["GET"], is_of_record: false, ending: "create" },
    Method { name: "store", verbs: &["POST"], is_of_record: false, ending: "" },
    Method { name: "show", verbs: &["GET"], is_of_record: true, ending: "" },
    Method { name: "edit", verbs: &["GET"], is_of_record: true, ending: "edit" },
    Method { name: "update", verbs: &["PUT", "PATCH"], is_of_record: true, ending: "" },
    Method { name: "destroy", verbs: &["DELETE"], is_of_record: true, ending: "" },
];

/// The options of a resource, from its array and from the calls that are chained on it.
struct Options<'t> {
    call: Call<'t>,
    array: Option<Node<'t>>,
}

impl<'t> Options<'t> {
    fn calls(&self, name: &'static str) -> impl Iterator<Item = Call<'t>> {
        self.call.later().filter(move |link| link.name == name)
    }

    fn has(&self, name: &'static str) -> bool {
        self.calls(name).next().is_some() || self.values(name).next().is_some()
    }

    fn values(&self, name: &'static str) -> impl Iterator<Item = Node<'t>> {
        self.array.and_then(|array| entry(array, name)).into_iter().chain(self.calls(name).flat_map(Call::arguments))
    }

    fn lists(&self, option: &'static str, method: &str) -> bool {
        self.values(option).flat_map(strings).any(|listed| listed == method)
    }

    /// What `->names(['key' => …])` or `->name('key', …)` says, and likewise for parameters.
    fn setting(&self, of_many: &'static str, of_one: &'static str, key: &str) -> Option<&'t str> {
        let alone = self.calls(of_one).find(|link| link.string(0) == Some(key)).and_then(|link| link.string(1));
        alone.or_else(|| self.values(of_many).find_map(|array| plain_string(entry(array, key)?)))
    }

    fn is_singleton(&self) -> bool {
        matches!(self.call.name, "singleton" | "apiSingleton")
    }

    fn keeps(&self, method: &str) -> bool {
        let is_usual = match method {
            "create" | "edit" if self.call.name.starts_with("api") => false,
            "index" => !self.is_singleton(),
            "create" | "store" => !self.is_singleton() || self.has("creatable"),
            "destroy" => !self.is_singleton() || self.has("creatable") || self.has("destroyable"),
            _ => true,
        };
        let is_wanted = if self.has("only") { self.lists("only", method) } else { is_usual };
        is_wanted && !self.lists("except", method)
    }

    fn parameter(&self, resource: &str) -> String {
        let name = self.setting("parameters", "parameter", resource).map_or_else(|| singular(resource), str::to_owned);
        let name = name.replace('-', "_");
        match self.values("scoped").find_map(|fields| plain_string(entry(fields, &name)?)) {
            Some(field) => format!("{{{name}:{field}}}"),
            None => format!("{{{name}}}"),
        }
    }
}

pub fn routes(call: Call) -> Vec<Route> {
    let Some(first) = call.argument(0) else { return Vec::new() };
    let group = Group::made_by(call);
    if !call.name.ends_with('s') {
        let Some(controller) = call.argument(1) else { return Vec::new() };
        return of_resource(call.place(), first, controller, &Options { call, array: call.argument(2) }, &group);
    }
    let options = Options { call, array: call.argument(1) };
    let mut routes = Vec::new();
    for entry in entries(first) {
        if let Some(key) = entry.key {
            routes.extend(of_resource(key, key, entry.value, &options, &group));
        }
    }
    routes
}

/// `written` is like `admin/photos.comments`, in which the slash ends a prefix and the dot nests.
fn of_resource<'t>(
    place: Node<'t>,
    written: Node,
    controller: Node,
    options: &Options,
    group: &Group,
) -> Vec<Route<'t>> {
    let written = text_of(written);
    let written = written.trim_matches('/');
    let (prefix, nested) = written.rsplit_once('/').unwrap_or(("", written));
    let (parents, resource) = nested.rsplit_once('.').unwrap_or(("", nested));
    let prefix = join(&group.prefix, prefix);
    let mut under_parents = prefix.clone();
    for parent in parents.split_terminator('.') {
        under_parents.push_str(&format!("/{parent}/{}", options.parameter(parent)));
    }
    let classes = match class_in(controller) {
        Some(class) => vec![class.text().to_owned()],
        None => classes_named(&text_of(controller), group),
    };

    let mut routes = Vec::new();
    for method in METHODS.iter().filter(|method| options.keeps(method.name)) {
        let is_shallow = method.is_of_record && options.has("shallow");
        let mut path = join(if is_shallow { &prefix } else { &under_parents }, resource);
        if method.is_of_record && !options.is_singleton() {
            path = join(&path, &options.parameter(resource));
        }
        let base = options.values("names").find_map(plain_string).unwrap_or(if is_shallow { resource } else { nested });
        let name = match (options.setting("names", "name", method.name), options.values("as").find_map(plain_string)) {
            (Some(own), _) => format!("{}{own}", group.name),
            (None, Some(start)) => format!("{}{start}.{base}.{}", group.name, method.name),
            (None, None) => format!("{}{base}.{}", group.name, method.name),
        };
        let action = Action::Method { classes: classes.clone(), name: method.name.into() };
        let route = Route::new(place, method.verbs.to_vec(), join(&path, method.ending), action);
        routes.push(Route { name, is_implied: true, ..route });
    }
    routes
}
