//! Reads the routes that one call declares, such as `Route::get('/cart', [CartController::class, 'show'])`.
//!
//! Invariant: `HEAD` is left out, since Laravel adds it to every `GET`.

use super::groups::{Group, is_on_router, join};
use super::resources;
use crate::semantics::extract::Node;
use crate::semantics::frameworks::php::syntax::{
    Call, class_in, entries, entry, is_array, is_closure, plain_string, strings, text_of,
};
use crate::semantics::frameworks::{ANY_METHOD, http_method};

/// Where a controller that a string names is looked for, besides at the root.
const CONTROLLERS: &str = "\\App\\Http\\Controllers";

/// What `Auth::routes()` declares: the option that switches it on, and then its method, path, action and name.
const OF_AUTH: [[&str; 5]; 14] = [
    ["login", "GET", "login", "LoginController@showLoginForm", "login"],
    ["login", "POST", "login", "LoginController@login", ""],
    ["logout", "POST", "logout", "LoginController@logout", "logout"],
    ["register", "GET", "register", "RegisterController@showRegistrationForm", "register"],
    ["register", "POST", "register", "RegisterController@register", ""],
    ["reset", "GET", "password/reset", "ForgotPasswordController@showLinkRequestForm", "password.request"],
    ["reset", "POST", "password/email", "ForgotPasswordController@sendResetLinkEmail", "password.email"],
    ["reset", "GET", "password/reset/{token}", "ResetPasswordController@showResetForm", "password.reset"],
    ["reset", "POST", "password/reset", "ResetPasswordController@reset", "password.update"],
    ["confirm", "GET", "password/confirm", "ConfirmPasswordController@showConfirmForm", "password.confirm"],
    ["confirm", "POST", "password/confirm", "ConfirmPasswordController@confirm", ""],
    ["verify", "GET", "email/verify", "VerificationController@show", "verification.notice"],
    ["verify", "GET", "email/verify/{id}/{hash}", "VerificationController@verify", "verification.verify"],
    ["verify", "POST", "email/resend", "VerificationController@resend", "verification.resend"],
];

pub struct Route<'t> {
    /// The node whose line it is declared on.
    pub place: Node<'t>,
    pub verbs: Vec<&'static str>,
    pub path: String,
    /// It is empty if it has none.
    pub name: String,
    pub action: Action,
    /// Whether it is one of several that the call stands for.
    pub is_implied: bool,
}

/// What answers a route.
pub enum Action {
    /// The method of the first of these classes that has it.
    Method {
        classes: Vec<String>,
        name: String,
    },
    Closure,
    Elsewhere,
}

impl<'t> Route<'t> {
    pub fn new(place: Node<'t>, verbs: Vec<&'static str>, path: String, action: Action) -> Self {
        Self { place, verbs, path, name: String::new(), action, is_implied: false }
    }
}

pub fn routes(call: Call) -> Vec<Route> {
    match call.name {
        "resource" | "apiResource" | "resources" | "apiResources" | "singleton" | "apiSingleton"
            if is_on_router(call) =>
        {
            resources::routes(call)
        }
        "routes" if call.class_name() == "Auth" => of_auth(call),
        _ => Vec::from_iter(single(call)),
    }
}

fn single(call: Call) -> Option<Route> {
    let verb = match call.name {
        "get" | "post" | "put" | "patch" | "delete" | "options" => http_method(call.name)?,
        "view" | "inertia" | "livewire" | "route" | "fallback" => "GET",
        "any" | "match" | "redirect" | "permanentRedirect" => ANY_METHOD,
        _ => return None,
    };
    // `Route::current()->parameters()->get('id')` declares nothing.
    let is_query = |link: Call| link.name.starts_with("current") || link.name == "getRoutes";
    if !is_on_router(call) || call.chain().any(is_query) {
        return None;
    }
    let mut verbs = vec![verb];
    let mut arguments = call.arguments();
    if call.name == "match" {
        verbs = strings(arguments.next()?).filter_map(http_method).filter(|verb| *verb != "HEAD").collect();
    }
    let mut path =
        if call.name == "fallback" { "{fallbackPlaceholder}".to_owned() } else { text_of(arguments.next()?) };
    let given = arguments.next();
    let group = Group::made_by(call);

    let mut name = given.and_then(|given| entry(given, "as")).map(text_of);
    let mut action = given.map_or(Action::Elsewhere, |given| action_of(given, &group));
    for link in call.later() {
        match (link.name, link.argument(0)) {
            ("name", Some(more)) => name.get_or_insert_default().push_str(&text_of(more)),
            ("uses", Some(given)) => action = action_of(given, &group),
            ("prefix", Some(prefix)) => path = join(&text_of(prefix), &path),
            _ => {}
        }
    }
    if matches!(call.name, "view" | "inertia" | "route" | "redirect" | "permanentRedirect") {
        action = Action::Elsewhere;
    }
    let has_own_name = name.is_some() || call.chain().any(|link| link.name == "name");
    let name = if has_own_name { group.name + &name.unwrap_or_default() } else { String::new() };
    Some(Route { name, ..Route::new(call.place(), verbs, join(&group.prefix, &path), action) })
}

fn action_of(given: Node, group: &Group) -> Action {
    if is_closure(given) {
        return Action::Closure;
    }
    if let Some(class) = class_in(given) {
        return Action::Method { classes: vec![class.text().into()], name: "__invoke".into() };
    }
    if let Some(text) = plain_string(given) {
        return match text.split_once('@') {
            Some((class, name)) => Action::Method { classes: classes_named(class, group), name: name.into() },
            None if group.controller.is_empty() => {
                Action::Method { classes: classes_named(text, group), name: "__invoke".into() }
            }
            None => Action::Method { classes: vec![group.controller.clone()], name: text.into() },
        };
    }
    if let Some(used) = entry(given, "uses").filter(|used| !is_array(*used)) {
        return action_of(used, group);
    }
    let mut parts = entries(given).map(|entry| entry.value);
    match (parts.next().and_then(class_in), parts.next().map_or(Some("__invoke"), plain_string)) {
        (Some(class), Some(name)) => Action::Method { classes: vec![class.text().into()], name: name.into() },
        _ if entries(given).any(|entry| is_closure(entry.value)) => Action::Closure,
        _ => Action::Elsewhere,
    }
}

/// The classes that a string may mean. The provider that loads the file may add a namespace, which is not seen here.
pub fn classes_named(written: &str, group: &Group) -> Vec<String> {
    if written.starts_with('\\') {
        return vec![written.to_owned()];
    }
    let relative = format!("{}\\{written}", group.namespace);
    vec![format!("{CONTROLLERS}{relative}"), relative]
}

fn of_auth(call: Call) -> Vec<Route> {
    let group = Group::around(call.node);
    let mut routes = Vec::new();
    for [option, verb, path, action, name] in OF_AUTH {
        let setting = call.argument(0).and_then(|options| entry(options, option));
        if !setting.map_or(option != "verify", |setting| setting.text() != "false") {
            continue;
        }
        let (class, method) = action.split_once('@').unwrap_or_default();
        let action = Action::Method { classes: vec![format!("{CONTROLLERS}\\Auth\\{class}")], name: method.into() };
        let route = Route::new(call.place(), vec![verb], join(&group.prefix, path), action);
        let name = if name.is_empty() { String::new() } else { format!("{}{name}", group.name) };
        routes.push(Route { name, is_implied: true, ..route });
    }
    routes
}
