//! Gin and `net/http`, with gorilla's router.

use super::scan::{Creation, Handler, Scan};
use super::syntax::{Call, is_name};
use super::{ANY_METHOD, UNKNOWN_PART, http_method};
use crate::semantics::extract::Node;

pub fn creation<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<Creation> {
    let (framework, prefix) = match (call.receiver_text(), call.name) {
        ("gin", "New" | "Default") => ("gin", None),
        ("http", "NewServeMux") | ("mux", "NewRouter") => ("net/http", None),
        (_, "Subrouter") => {
            let path =
                Call::of(call.receiver?).filter(|path| path.name == "PathPrefix").and_then(|path| path.argument(0));
            ("net/http", Some(path.and_then(|path| scan.text(path)).unwrap_or(UNKNOWN_PART.into())))
        }
        (_, "Group") if scan.source.contains("gin") => {
            ("gin", Some(scan.text(call.argument(0)?).unwrap_or(UNKNOWN_PART.into())))
        }
        _ => return None,
    };
    Some(Creation { framework, is_group: prefix.is_some(), prefix: prefix.unwrap_or_default() })
}

/// The name and framework of a parameter that is declared as a router.
pub fn router_parameter(node: Node) -> Option<(Node, &'static str)> {
    let name = (node.kind() == "parameter_declaration").then(|| node.field("name")).flatten()?;
    match node.text_of("type").trim_start_matches('*') {
        "gin.RouterGroup" | "gin.Engine" | "gin.IRouter" | "gin.IRoutes" => Some((name, "gin")),
        "http.ServeMux" | "mux.Router" => Some((name, "net/http")),
        _ => None,
    }
}

pub fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    let is_upper = |method: &&str| *method == call.name;
    let method = http_method(call.name).filter(is_upper).or((call.name == "Any").then_some(ANY_METHOD));
    if method.is_none() && !matches!(call.name, "Handle" | "HandleFunc") {
        return pass_on(scan, call);
    }
    let mut texts = call.arguments().map_while(|argument| scan.text(argument));
    let (Some(first), second) = (texts.next(), texts.next()) else { return };
    let (Some(router), Some(last)) = (call.receiver, call.arguments().skip(1).last()) else { return };
    let (method, path) = match (method, second, first.split_once(' ')) {
        (Some(method), ..) => (method, first.clone()),
        (None, Some(path), _) => (&*first, path),
        (None, None, Some((method, path))) => (method, path.trim().into()),
        _ if first.contains('/') => (ANY_METHOD, first.clone()),
        _ => return,
    };
    // chi nests its routers in closures, so the prefix is not known.
    let path = if scan.source.contains("go-chi/chi") { format!("{UNKNOWN_PART}{path}") } else { path };
    let owner = scan.label(router);
    let stripped = Call::of(last).filter(|wrapper| wrapper.name == "StripPrefix");
    let inner = stripped.and_then(|wrapper| wrapper.argument(1)).unwrap_or(last);
    if scan.router(inner).is_none() {
        let chained =
            call.node.parent().and_then(Node::parent).and_then(Call::of).filter(|next| next.name == "Methods");
        let listed = chained.into_iter().flat_map(Call::arguments);
        let mut methods: Vec<&str> = listed
            .filter_map(|name| http_method(name.text().trim_start_matches("http.Method").trim_matches('"')))
            .collect();
        methods.extend(methods.is_empty().then_some(method));
        return methods.iter().for_each(|method| scan.route(call.node, &owner, method, &path, handler(inner)));
    }
    let prefix = stripped.and_then(|wrapper| scan.text(wrapper.argument(0)?)).unwrap_or_default();
    scan.mount(call.node, &owner, "", &prefix, inner);
}

/// `users.Register(group)` puts what that function declares under the group.
fn pass_on<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    if let Some((router, callee)) =
        call.arguments().find(|passed| scan.router(*passed).is_some()).zip(call.node.first())
    {
        let owner = scan.label(router);
        scan.mount(call.node, &owner, "passed", "", callee);
    }
}

/// Looks through wrappers such as `http.HandlerFunc(list)`.
fn handler(node: Node) -> Handler {
    match Call::of(node) {
        Some(call) => match call.arguments().last() {
            Some(inner)
                if call.name == "HandlerFunc" || Call::of(inner).is_some() || inner.kind() == "func_literal" =>
            {
                handler(inner)
            }
            // Either a middleware around a handler, or a function that makes one.
            _ => Handler::Named(node),
        },
        None if is_name(node) => Handler::Named(node),
        None if node.kind() == "func_literal" => Handler::Here,
        None => Handler::Elsewhere,
    }
}
