//! Finds the routes of actix-web: `#[get("/users")]`, and `web::scope("/api").route("/users", web::get().to(list))`.

use super::routing::{handler, methods_in, mount_target, qualifier};
use crate::semantics::extract::{Definition, Node};
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::annotations::{self, Annotated, Mapping};
use crate::semantics::frameworks::scan::{Mount, NewRouter, Scan};
use crate::semantics::frameworks::syntax::Call;
use crate::semantics::frameworks::{ANY_METHOD, Framework, Routing, http_method, origin};

const NAME: &str = "actix";

pub static ACTIX: Framework = Framework {
    routing: Some(Routing { new_router, visit: |scan, call| _ = visit(scan, call) }),
    wiring: |root, definitions| annotations::routes(root, definitions, NAME, imported_attribute),
    ..Framework::new(NAME, "actix_web", "actix-web")
};

/// The routes of attributes such as `#[actix_web::get("/")]`, which need no import.
pub(super) fn qualified_attributes(root: Node, definitions: &[Definition]) -> Vec<Wiring> {
    annotations::routes(
        root,
        definitions,
        NAME,
        |function| if is_qualified(function) { mapping(function) } else { None },
    )
}

fn imported_attribute(function: &Annotated) -> Option<Mapping> {
    if is_qualified(function) { None } else { mapping(function) }
}

fn is_qualified(function: &Annotated) -> bool {
    function.text.starts_with("#[actix_web::")
}

fn mapping(function: &Annotated) -> Option<Mapping> {
    let methods = match function.name() {
        "route" => function.annotation().methods(),
        name => vec![http_method(name)?],
    };
    Some(Mapping { paths: function.paths_in(&function.annotation()), methods, ..Mapping::default() })
}

/// Recognises `App::new()`, `web::scope("/api")` and `web::resource("/users")`.
pub(super) fn new_router<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<NewRouter> {
    let prefix = match call.name {
        "new" => match qualifier(call) {
            "App" if call.argument(0).is_none() => String::new(),
            "Scope" | "Resource" => scan.text(call.argument(0)?)?,
            _ => return None,
        },
        "scope" | "resource" if matches!(qualifier(call), "web" | "") => scan.text_or_name(call.argument(0)?)?,
        _ => return None,
    };
    Some(NewRouter::standalone(NAME, prefix))
}

pub(super) fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    match call.name {
        "route" => visit_route(scan, call),
        "service" | "configure" => visit_service(scan, call),
        // On anything but a resource, this is the `to` of `web::get().to(list)`, which is read with its `route`.
        name => {
            let method = if name == "to" { ANY_METHOD } else { http_method(name)? };
            let answer = call.argument(0)?;
            let owner = scan.router(call.receiver?)?.label();
            scan.route(call.node, &owner, method, "", handler(answer));
            Some(())
        }
    }
}

/// Reads `route("/users", web::get().to(list))`, and the same without a path on a resource.
fn visit_route<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    let route = Call::of(call.arguments().last()?)?;
    let answer = route.chain().find(|part| part.name == "to")?.argument(0)?;
    let mut methods = Vec::new();
    for part in route.chain() {
        match (part.name, part.argument(0)) {
            ("method" | "guard", Some(condition)) => methods.extend(methods_in(condition)),
            (name, _) => methods.extend(http_method(name)),
        }
    }
    if methods.is_empty() {
        methods.push(ANY_METHOD);
    }
    let path = if call.argument(1).is_some() { scan.text_or_unknown(call.argument(0)?) } else { String::new() };
    let owner = scan.assume(call.receiver?, NAME, origin::ASSUMED);
    for method in methods {
        scan.route(call.node, &owner, method, &path, handler(answer));
    }
    Some(())
}

fn visit_service<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    let service = call.argument(0)?;
    let owner = scan.assume(call.receiver?, NAME, origin::ASSUMED);
    let targets = match service.kind() {
        "tuple_expression" => service.children().collect(),
        // `configure(|config| users::add(config, pool))` hands its work on.
        "closure_expression" => Vec::from_iter(service.field("body")),
        _ => vec![service],
    };
    for target in targets {
        let target = mount_target(scan, target);
        scan.mount(call.node, &owner, Mount::Plain, "", target);
    }
    Some(())
}
