//! Knows the classes that Django sets to work on a model: generic views, view sets, forms, serializers and admin
//! classes. Each gets a base from the stub, whose members have the types that its attributes name.
//!
//! Invariant: such a base comes last, so it never hides a method of the project.

use super::models::{self, default_manager, instance_of_model, model_of, register_model_of};
use super::{MODEL, ROW};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Expr, ExprId, Space};
use crate::semantics::frameworks::is_among;
use crate::semantics::frameworks::python::syntax::{
    add_fallback_base, argument, assignments, attribute, base_names, class_around, decorated_by, decorators,
    definition, definitions, described, ends_with_any, instance_of_named, is_class_name, keyword_value, last_name,
    open_class, receiver_of, refer_callback, string_text,
};
use crate::semantics::frameworks::reading::ReadCall;

const VIEWS: &str = "View ViewSet Viewset Mixin";
const ADMINS: &str = "Admin Inline";
const FORMS: &str = "Form Serializer FilterSet";
const WRITING_VIEWS: &str = "CreateView UpdateView DeleteView ModelViewSet CreateModelMixin UpdateModelMixin \
    DestroyModelMixin CreateAPIView UpdateAPIView DestroyAPIView ListCreateAPIView RetrieveUpdateAPIView \
    RetrieveDestroyAPIView RetrieveUpdateDestroyAPIView";
const READING_VIEWS: &str = "ListView DetailView UpdateView ModelViewSet ReadOnlyModelViewSet ListModelMixin \
    RetrieveModelMixin ListAPIView RetrieveAPIView ListCreateAPIView";
/// The methods that a generic view calls on itself while it answers a request.
const VIEW_STEPS: &str = "setup dispatch get_queryset get_object get_context_data get_form get_form_class \
    get_form_kwargs get_initial get_success_url get_template_names get_redirect_url form_valid form_invalid test_func \
    get_serializer get_serializer_class get_serializer_context get_permissions filter_queryset perform_create \
    perform_update perform_destroy";
/// Likewise for a form or a serializer, beside `clean_<field>` and its like.
const FORM_STEPS: &str = "clean validate create update to_representation to_internal_value";

fn is_one_of(class: Node, endings: &str) -> bool {
    let mut bases = base_names(class).peekable();
    bases.peek().is_some() && bases.chain([class.text_of("name")]).any(|name| ends_with_any(name, endings))
}

/// A base from the project can have any name, so the attributes of a generic view count too.
fn is_view(class: Node) -> bool {
    let is_of_view =
        |assignment: Node| is_among("model queryset form_class serializer_class", assignment.text_of("left"));
    let has_attributes = base_names(class).next().is_some() && assignments(class.field("body")).any(is_of_view);
    (has_attributes || is_one_of(class, VIEWS)) && !models::is_model(class)
}

pub fn read_class(out: &mut Collector, class: Node) {
    if is_one_of(class, FORMS) {
        read_form(out, class);
    } else if is_one_of(class, ADMINS) {
        read_admin(out, class);
    } else if is_view(class) {
        read_view(out, class);
    }
}

fn read_form(out: &mut Collector, class: Node) {
    if let Some(model) = models::option(class, "model") {
        let model = instance_of_model(out, model);
        let base = out.library("_ModelForm", vec![model]);
        add_fallback_base(out, base);
    }
    let is_serializer = is_one_of(class, "Serializer");
    let field_prefixes: &[&str] = if is_serializer { &["validate_", "get_"] } else { &["clean_"] };
    let is_for_field = |name: &str| field_prefixes.iter().any(|prefix| name.starts_with(prefix));
    refer_steps(out, class, |name| is_among(FORM_STEPS, name) || is_for_field(name));
}

fn read_admin(out: &mut Collector, class: Node) {
    let registration = decorators(class).find(|decorator| last_name(*decorator) == "register");
    let model = match registration.and_then(|call| argument(call, 0, "model")).or(attribute(class, "model")) {
        Some(written) => instance_of_model(out, written),
        None => model_of(out, class),
    };
    let manager = default_manager(out, model);
    add_model_view(out, model, manager);
}

fn add_model_view(out: &mut Collector, model: ExprId, rows: ExprId) {
    let query_set = out.implicit_call(rows, "all");
    let base = out.library("_ModelView", vec![model, query_set]);
    add_fallback_base(out, base);
}

fn read_view(out: &mut Collector, class: Node) {
    let form = attribute(class, "form_class").map(|form| instance_of_named(out, form));
    let serializer = attribute(class, "serializer_class").map(|serializer| instance_of_named(out, serializer));
    for (base, argument) in [("_FormView", form), ("_SerializerView", serializer)] {
        if let Some(argument) = argument {
            let base = out.library(base, vec![argument]);
            add_fallback_base(out, base);
        }
    }
    if let Some(rows) = rows_of_view(out, class, form) {
        let model = out.implicit_call(rows, ROW);
        add_model_view(out, model, rows);
        let model_class = out.type_of(model);
        // A base from the project is mostly named after the generic view that it extends.
        let is_like = |views: &str| base_names(class).any(|base| ends_with_any(base, views) && !is_read_only(base));
        let reads = is_like(READING_VIEWS) || base_names(class).any(is_read_only);
        let edits_by_form = form.is_some() && attribute(class, "model").is_some() && !reads;
        if reads {
            out.refer(EdgeKind::Read, model_class, class);
        }
        if is_like(WRITING_VIEWS) || edits_by_form {
            out.refer(EdgeKind::Write, model_class, class);
        }
    }
    refer_steps(out, class, |name| is_among(VIEW_STEPS, name));
}

fn is_read_only(base: &str) -> bool {
    base.contains("ReadOnly") && base.ends_with("ViewSet")
}

/// The manager or query set that a view takes its objects from.
fn rows_of_view(out: &mut Collector, class: Node, form: Option<ExprId>) -> Option<ExprId> {
    if let Some(query_set) = attribute(class, "queryset").filter(|value| value.kind() != "none") {
        return Some(described(out, query_set));
    }
    let model = if let Some(model) = attribute(class, "model").filter(|value| value.kind() != "none") {
        instance_of_model(out, model)
    } else if let Some(model) = definition(class, "get_queryset").and_then(returned_model) {
        instance_of_named(out, model)
    } else if base_names(class).any(|base| base.ends_with("CreateView")) {
        out.implicit_call(form?, MODEL)
    } else {
        return None;
    };
    Some(default_manager(out, model))
}

/// The `Cart` of a method that ends in `return Cart.objects.filter(…)`, or that returns a variable which began so. The
/// method's own result cannot be asked for, since it may depend on the very bases that are being chosen.
fn returned_model(method: Node) -> Option<Node> {
    let body = method.field("body");
    let returned = children(body).last().filter(|last| last.kind() == "return_statement")?.first()?;
    let mut start = start_of_chain(returned);
    if let Some(assignment) = assignments(body).find(|assignment| assignment.text_of("left") == start.text()) {
        start = start_of_chain(assignment.field("right")?);
    }
    let manager = start.parent().filter(|access| access.text_of("attribute") == "objects")?;
    manager.first()
}

fn start_of_chain(mut node: Node) -> Node {
    while matches!(node.kind(), "call" | "attribute" | "parenthesized_expression")
        && let Some(inner) = node.first()
    {
        // A model can be named through its module.
        if is_class_name(node) {
            break;
        }
        node = inner;
    }
    node
}

/// Records that the open class calls those of its methods that the framework runs for it.
fn refer_steps(out: &mut Collector, class: Node, is_step: impl Fn(&str) -> bool) {
    for method in definitions(class.field("body")).filter(|method| is_step(method.text_of("name"))) {
        if let Some(symbol) = out.symbol_bound_here(method.text_of("name")) {
            let symbol = out.add(Expr::Symbol(symbol));
            refer_callback(out, &[symbol], class);
        }
    }
}

pub fn read_call(out: &mut Collector, call: &ReadCall) {
    let is_on_site =
        call.name == "register" && receiver_of(call.node).is_some_and(|site| site.text().ends_with("site"));
    match (call.name, call.arguments) {
        ("register", &[model, admin, ..]) if is_class_name(model) && is_class_name(admin) && is_on_site => {
            register_model_of(out, last_name(admin), call.values[0]);
        }
        // A view set is told which of its methods answers each HTTP method.
        ("as_view", &[actions, ..]) if actions.kind() == "dictionary" => {
            for action in actions.children().filter_map(|entry| entry.field("value")) {
                let method = out.member(call.receiver, string_text(action).unwrap_or_default(), Space::ANY);
                refer_callback(out, &[method], action);
            }
        }
        ("receiver", _) if decorated_by(call.node).is_some() => {
            if let Some(sender) = keyword_value(call.node.field("arguments"), "sender")
                && let Some(name) = string_text(sender)
            {
                models::refer_model(out, name, sender);
            }
        }
        _ => {}
    }
}

/// What Django passes to a method or a receiver of signals, going by the names that its documentation uses.
pub fn read_parameter(out: &mut Collector, parameter: Node, name: &str) -> Option<ExprId> {
    if !matches!(name, "form" | "serializer" | "queryset" | "obj" | "instance") {
        return None;
    }
    let function = parameter.parent()?.parent()?;
    if name == "instance"
        && let Some(receiver) = decorators(function).find(|decorator| last_name(*decorator) == "receiver")
    {
        return Some(instance_of_model(out, keyword_value(receiver.field("arguments"), "sender")?));
    }
    let class = class_around(function)?;
    let open = open_class(out)?;
    let this = out.receiver(open);
    let is_admin = is_one_of(class, ADMINS);
    let is_step = is_among(VIEW_STEPS, function.text_of("name"));
    match name {
        "form" if is_step => {
            let options = [out.implicit_call(this, "get_form"), out.implicit_call(this, "__model_form__")];
            Some(out.first(&options))
        }
        "serializer" if is_step => Some(out.implicit_call(this, "get_serializer")),
        "queryset" if is_admin || is_step => Some(out.member(this, "object_list", Space::ANY)),
        "obj" | "instance" if is_admin || is_step || is_one_of(class, "Serializer") => {
            Some(out.implicit_call(this, MODEL))
        }
        _ => None,
    }
}
