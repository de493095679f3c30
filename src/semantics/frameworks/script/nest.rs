//! Finds the routes of NestJS's controllers, and the settings of an application that put parts before them.
//! Its stub says what the container gives.

use super::routing::{methods_in, paths};
use crate::base::kinds::Wire;
use crate::semantics::extract::Node;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::annotations::{self, Annotated, Mapping};
use crate::semantics::frameworks::scan::Scan;
use crate::semantics::frameworks::syntax::{Call, one_or_many, property};
use crate::semantics::frameworks::{ANY_METHOD, Declared, Framework, Routing, Stub, http_method, is_among, row};

pub const NAME: &str = "nest";
/// Stands for the version of a route that has no version in its path.
pub const NEUTRAL_VERSION: &str = "neutral";

/// What a row about an application states. The row has this as its target.
pub mod setting {
    /// Its name is the global prefix.
    pub const PREFIX: &str = "prefix";
    /// Its name and owner are a path and a method that go without that prefix.
    pub const EXCLUDED: &str = "excluded";
    /// Its name stands before the number of a version, and its owner lists the default versions.
    pub const VERSIONS: &str = "versions";
    /// Its name is the path of the module that is its owner.
    pub const MODULE: &str = "module";
    /// Its owner is a controller of the module that it is in.
    pub const CONTROLLER: &str = "controller";
}

/// The methods that NestJS calls on providers, guards, pipes and the like.
const CALLED_METHODS: &str = "onModuleInit onModuleDestroy onApplicationBootstrap onApplicationShutdown \
    beforeApplicationShutdown canActivate intercept transform catch use configure validate handleConnection \
    handleDisconnect afterInit handleRequest";

pub static NEST: Framework = Framework {
    stub: Some(Stub::new(include_str!("nest.stub"))),
    calls,
    ..Framework::new(NAME, "@nestjs", "@nestjs/core @nestjs/common")
};

/// Projects often wrap the decorators in a module of their own, and set up the application in a file that is handed it.
pub static BY_SHAPE: Framework = Framework {
    is_ambient: true,
    routing: Some(Routing { new_router: |_, _| None, visit: |scan, call| _ = visit(scan, call) }),
    wiring: |root, definitions| annotations::routes(root, definitions, NAME, mapping),
    ..Framework::new("", "", "")
};

fn calls(symbol: &Declared) -> bool {
    !symbol.owner.is_empty() && is_among(CALLED_METHODS, symbol.name)
}

fn mapping(function: &Annotated) -> Option<Mapping> {
    let method = match function.name() {
        "All" => ANY_METHOD,
        "Sse" => "GET",
        name if name.starts_with(char::is_uppercase) => http_method(name)?,
        _ => return None,
    };
    // A name such as `Get` is a route only in a controller.
    let controller = function.on_class("Controller")?;
    let versions = match function.on_function("Version") {
        Some(version) => function.texts_in(&version, &[""]),
        None => function.texts_in(&controller, &["version"]),
    };
    Some(Mapping {
        prefixes: function.paths_in(&controller),
        paths: function.paths_in(&function.annotation()),
        methods: vec![method],
        versions: listed(&versions),
    })
}

fn listed(versions: &[String]) -> String {
    versions.join(",").replace("{=VERSION_NEUTRAL}", NEUTRAL_VERSION)
}

fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    match call.name {
        "setGlobalPrefix" => visit_global_prefix(scan, call),
        "enableVersioning" => visit_versioning(scan, call),
        "register" | "forRoutes" if call.receiver_text() == "RouterModule" => {
            add_modules(scan, scan.value_of(call.argument(0)?), "");
            Some(())
        }
        "Module" => {
            for controller in scan.value_of(property(call.argument(0)?, "controllers")?).children() {
                add(scan, controller, setting::CONTROLLER, "", controller.text());
            }
            Some(())
        }
        _ => None,
    }
}

fn add(scan: &mut Scan, at: Node, setting: &str, name: &str, owner: &str) {
    scan.add(
        at,
        Wiring { owner: owner.into(), target: setting.into(), ..row(Wire::Application, at.line(), NAME, name) },
    );
}

/// Reads `app.setGlobalPrefix("api", { exclude: ["health", { path: "ping", method: RequestMethod.GET }] })`.
fn visit_global_prefix<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    let prefix = scan.text_or_unknown(call.argument(0)?);
    add(scan, call.node, setting::PREFIX, &prefix, "");
    for excluded in property(call.argument(1)?, "exclude")?.children() {
        let methods = property(excluded, "method").map_or(vec![ANY_METHOD], methods_in);
        for path in paths(scan, property(excluded, "path").unwrap_or(excluded)) {
            add(scan, excluded, setting::EXCLUDED, &path, methods[0]);
        }
    }
    Some(())
}

/// Reads `app.enableVersioning({ type: VersioningType.URI, defaultVersion: "1" })`. No other type shows in a path.
fn visit_versioning<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    let option = |name: &str| property(call.argument(0)?, name);
    if option("type").is_some_and(|kind| !kind.text().ends_with("URI")) {
        return None;
    }
    let prefix = option("prefix").map_or("v".into(), |prefix| scan.text(prefix).unwrap_or_default());
    let defaults = option("defaultVersion").map(one_or_many).unwrap_or_default();
    let defaults: Vec<String> = defaults.into_iter().map(|version| scan.text_or_unknown(version)).collect();
    add(scan, call.node, setting::VERSIONS, &prefix, &listed(&defaults));
    Some(())
}

/// Reads `[{ path: "admin", module: AdminModule, children: […] }]`. A child can be just a module.
fn add_modules<'t>(scan: &mut Scan<'t>, routes: Node<'t>, outer: &str) {
    for route in routes.children() {
        if route.kind() != "object" {
            add(scan, route, setting::MODULE, outer, route.text());
            continue;
        }
        let own = property(route, "path").map(|path| scan.text_or_unknown(path)).unwrap_or_default();
        let path = format!("{}/{}", outer.trim_end_matches('/'), own.trim_start_matches('/'));
        if let Some(module) = property(route, "module") {
            add(scan, module, setting::MODULE, &path, module.text());
        }
        if let Some(inner) = property(route, "children") {
            add_modules(scan, inner, &path);
        }
    }
}
