//! Knows Eloquent, which is Laravel's mapper of tables to classes.
//!
//! Invariant: a model's own file often imports nothing of Eloquent's, so each part goes by the shape of the code.

mod migrations;
mod models;
mod queries;
mod tables;

use super::syntax::Call;
use crate::base::kinds::Kind;
use crate::base::words;
use crate::semantics::extract::{Definition, Node};
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::reading::Hooks;
use crate::semantics::frameworks::{ClosedClasses, Declared, Framework, Stub, is_among, with_symbols};

pub static ELOQUENT: Framework = Framework {
    is_ambient: true,
    stub: Some(Stub {
        reads: "all avg chunk chunkById cursor cursorPaginate doesntExist each eachById exists find findMany findOr \
            findOrFail findOrNew first firstOr firstOrFail firstOrNew firstWhere fresh get latest lazy lazyById max \
            min orderBy paginate pluck refresh select simplePaginate sole sum value where whereHas whereIn with count",
        writes: "create createMany createOne createOrFirst createQuietly decrement delete deleteQuietly destroy \
            firstOrCreate forceCreate forceDelete increment insert insertGetId insertOrIgnore push restore save \
            saveMany saveOrFail saveQuietly touch truncate update updateOrCreate updateQuietly upsert",
        ..Stub::new(include_str!("eloquent.stub"))
    }),
    closed_classes: &[ClosedClasses {
        names: "Builder HasApiTokens HasFactory HasUlids HasUuids Model MorphPivot Notifiable Pivot Prunable Queries \
            SoftDeletes User",
        members: include_str!("members.txt"),
    }],
    hooks: Hooks { class: models::class, annotated: models::annotated, call: queries::call, ..Hooks::NONE },
    wiring,
    calls,
    derived_names,
    ..Framework::new(
        "eloquent",
        "Illuminate.Database Illuminate.Contracts.Database Illuminate.Foundation.Auth Illuminate.Notifications \
            Laravel.Sanctum",
        "laravel/framework illuminate/database",
    )
};

fn wiring(root: Node, definitions: &[Definition]) -> Vec<Wiring> {
    let mut placed = Vec::new();
    for node in root.descendants().filter(|node| !node.is_leaf()) {
        if let Some(call) = Call::of(node) {
            migrations::add_rows(call, &mut placed);
            tables::add_query(call, &mut placed);
        } else if node.kind() == "class_declaration" {
            tables::add_model(node, &mut placed);
        }
    }
    with_symbols(placed, definitions)
}

/// Accessors, mutators and casts run whenever a model is filled or turned into an array.
fn calls(symbol: &Declared) -> bool {
    let is_of_trait = ["boot", "initialize"].iter().any(|start| symbol.name.strip_prefix(start) == Some(symbol.owner));
    let is_hook = is_among("booted casts newCollection newEloquentBuilder newFactory prunable pruning", symbol.name);
    symbol.kind == Kind::Method && (is_of_trait || is_hook || attribute_of(symbol).is_some())
}

fn derived_names(method: &Declared) -> Vec<String> {
    if method.kind != Kind::Method {
        return Vec::new();
    }
    if let Some(scope) = models::scope_name(method.name) {
        return vec![scope];
    }
    if let Some(attribute) = attribute_of(method) {
        return models::property_names(attribute).into();
    }
    if words::pieces(header(method)).any(|word| word == "Scope") { vec![method.name.to_owned()] } else { Vec::new() }
}

fn header<'a>(method: &Declared<'a>) -> &'a str {
    method.code.split('{').next().unwrap_or_default().trim_end()
}

/// Gives `FullName` for `getFullNameAttribute()`, and `fullName` for `fullName(): Attribute`.
fn attribute_of<'a>(method: &Declared<'a>) -> Option<&'a str> {
    let rest = method.name.strip_prefix("get").or(method.name.strip_prefix("set"));
    match rest.and_then(|rest| rest.strip_suffix("Attribute")) {
        Some("") => None,
        None if header(method).ends_with("Attribute") => Some(method.name),
        attribute => attribute,
    }
}
