//! Adds what Eloquent makes of a model's methods: its scopes, and the properties of its relations and accessors.

use super::queries::relation_class;
use crate::base::casing::lower_first;
use crate::base::kinds::Kind;
use crate::base::words;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Expr, ExprId, Reach, Space, SymbolIndex, UNKNOWN, special};
use crate::semantics::frameworks::is_among;
use crate::semantics::frameworks::php::syntax::{
    Call, base_name, class_in, entries, first_instance, instance_named, last_name, methods, open_class, plain_string,
    property, returned_by,
};
use crate::semantics::frameworks::reading::{Annotated, Host};

const RELATIONS: &str = "BelongsTo BelongsToMany HasMany HasManyThrough HasOne HasOneThrough MorphMany MorphOne \
    MorphTo MorphToMany Relation";
/// The other types that code writes without the model that they hold.
const HOLDERS: &str = "Builder Collection CursorPaginator LazyCollection LengthAwarePaginator Paginator";

/// An instance of the class `name` of the stub, for a model.
pub fn holder_of(out: &mut Collector, name: &str, model: ExprId) -> ExprId {
    let class = out.absolute(&format!("Illuminate.Database.{name}"), Space::TYPE);
    let applied = out.apply(class, vec![model]);
    out.instance(applied)
}

/// Gives `published` for `scopePublished`.
pub fn scope_name(method: &str) -> Option<String> {
    method.strip_prefix("scope").filter(|rest| rest.starts_with(char::is_uppercase)).map(lower_first)
}

/// Gives `full_name` and `fullName` for `FullName`.
pub fn property_names(attribute: &str) -> [String; 2] {
    [words::split(attribute).join("_"), lower_first(attribute)]
}

fn is_scope(method: Node) -> bool {
    if scope_name(method.text_of("name")).is_none() && !method.text_of("attributes").contains("Scope]") {
        return false;
    }
    children(method.field("parameters")).next().is_some_and(|first| match first.text_of("type") {
        "" => matches!(first.text_of("name"), "$query" | "$builder" | "$q"),
        written => written.contains("Builder"),
    })
}

fn imports_laravel(out: &Collector) -> bool {
    out.imports().iter().any(|module| module.starts_with("Illuminate."))
}

/// A scope takes and gives a query of its own model. A bare `Builder` or `HasMany` holds what is seen to go into it.
pub fn annotated(host: &mut dyn Host, annotated: &Annotated) -> Option<ExprId> {
    let out = host.out();
    let node = annotated.node;
    let list = node.parent().filter(|list| list.kind() == "formal_parameters" && list.first() == Some(node));
    let method = list.and_then(Node::parent).unwrap_or(node);
    if method.kind() == "method_declaration" && is_scope(method) {
        let class = open_class(out);
        let this = out.receiver(class);
        return Some(holder_of(out, "Builder", this));
    }
    let written = annotated.written?.text();
    let is_holder = is_among(RELATIONS, last_name(written)) || is_among(HOLDERS, last_name(written));
    if !is_holder || !(written.contains("Illuminate\\") || imports_laravel(out)) {
        return None;
    }
    Some(out.add(Expr::Narrowed { declared: annotated.declared, tested: annotated.seen }))
}

pub fn class(host: &mut dyn Host, class: Node) {
    let out = host.out();
    let base = base_name(class);
    if base.is_empty() && class.kind() != "trait_declaration" {
        return;
    }
    if base == "Factory" {
        factory(out, class);
    } else if base.ends_with("JsonResource") {
        // An API resource passes what it lacks on to the model that it wraps.
        out.base(UNKNOWN);
    }
    for method in methods(class) {
        add_generated(out, class, method);
    }
    let casts = property(class, "$casts").or(returned_by(class, "casts"));
    for cast in casts.into_iter().flat_map(entries) {
        // A class that is named like a cast gives some other type than its own.
        if let Some(name) = cast.key.and_then(plain_string)
            && let Some(written) = class_in(cast.value).filter(|written| !written.text().ends_with("Cast"))
        {
            let value = first_instance(out, &[written.text()], UNKNOWN);
            add_property(out, name, value);
        }
    }
}

fn add_generated(out: &mut Collector, class: Node, method: Node) {
    let name = method.text_of("name");
    let returns = last_name(method.text_of("return_type"));
    let attribute = name.strip_prefix("get").and_then(|rest| rest.strip_suffix("Attribute")).unwrap_or_default();
    if is_scope(method) {
        if let Some(called_as) = scope_name(name)
            && symbol_of(out, &called_as).is_none()
        {
            let Some(symbol) = symbol_of(out, name) else { return };
            let scope = out.add(Expr::Symbol(symbol));
            out.bind(&called_as, Space::CALL, scope);
        }
    } else if is_relation(method) {
        let Some(symbol) = symbol_of(out, name) else { return };
        let relation = out.symbol(symbol).value;
        let results = out.implicit_call(relation, "getResults");
        add_getter(out, name, symbol, results);
    } else if (returns == "Attribute" || !attribute.is_empty()) && may_be_model(out, class) {
        let Some(symbol) = symbol_of(out, name) else { return };
        let value = if attribute.is_empty() { UNKNOWN } else { out.symbol(symbol).value };
        for property in property_names(if attribute.is_empty() { name } else { attribute }) {
            add_getter(out, &property, symbol, value);
        }
    } else if name == "newEloquentBuilder" {
        let Some(symbol) = symbol_of(out, name) else { return };
        own_builder(out, symbol);
    }
}

/// The method of the open class that has this name.
fn symbol_of(out: &mut Collector, name: &str) -> Option<SymbolIndex> {
    let symbol = out.symbol_bound_here(name)?;
    if out.symbol(symbol).kind == Kind::Method { Some(symbol) } else { None }
}

fn may_be_model(out: &Collector, class: Node) -> bool {
    let is_in_application = |module: &String| module.starts_with("App.");
    imports_laravel(out) || base_name(class).ends_with("Model") || out.imports().iter().any(is_in_application)
}

fn is_relation(method: Node) -> bool {
    if children(method.field("parameters")).next().is_some() {
        return false;
    }
    let last = children(method.field("body")).last().filter(|last| last.kind() == "return_statement");
    let start = last.and_then(Node::first).and_then(Call::of).map(Call::start);
    let written = last_name(method.text_of("return_type"));
    is_among(RELATIONS, written) || start.is_some_and(|call| relation_class(call).is_some())
}

fn add_getter(out: &mut Collector, name: &str, method: SymbolIndex, value: ExprId) {
    let method = out.add(Expr::Symbol(method));
    let getter = out.add(Expr::Getter { method, value });
    add_property(out, name, getter);
}

/// A property that the class declares or documents comes first.
fn add_property(out: &mut Collector, name: &str, value: ExprId) {
    let class = out.current();
    if out.field_of(class, name).is_none() {
        out.add_member(class, name, Space::VALUE, value, Reach::Both);
    }
}

/// A model's queries start with the builder that its method `newEloquentBuilder` makes.
fn own_builder(out: &mut Collector, method: SymbolIndex) {
    let builder = out.symbol(method).value;
    let start = out.function(Vec::new(), builder);
    for name in ["query", "newQuery"] {
        if out.bound_here(name).is_none() {
            out.bind(name, Space::CALL, start);
        }
    }
    let class = out.type_of(builder);
    out.add_member(out.current(), special::DELEGATE, Space::ANY, class, Reach::Both);
}

/// A factory makes the model in its `$model`, or else the one that it is named after.
fn factory(out: &mut Collector, class: Node) {
    if !out.imports().iter().any(|module| module == "Illuminate.Database.Eloquent.Factories.Factory") {
        return;
    }
    let model = match property(class, "$model").and_then(class_in) {
        Some(written) => instance_named(out, written.text()),
        None => {
            let name = class.text_of("name").trim_end_matches("Factory");
            first_instance(out, &[&format!("\\App\\Models\\{name}"), &format!("\\App\\{name}")], UNKNOWN)
        }
    };
    let base = holder_of(out, "Factory", model);
    // It goes before the base that is written, which lacks the model.
    let factory = out.symbol(out.current());
    factory.bases = [&[base], &factory.bases[..]].concat().into();
}
