//! Knows the calls that the stub cannot describe: those that make a relation or a factory, and those that name a
//! relation in a string.

use super::models::holder_of;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Collector;
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::frameworks::php::syntax::{
    Call, class_in, entries, first_instance, is_array, own_method, plain_string,
};
use crate::semantics::frameworks::reading::{Host, ReadCall};

/// A longer path of relations, as in `author.team.owner`, is followed only this far.
const MAX_NESTING: usize = 4;

pub fn call(host: &mut dyn Host, read: &ReadCall) -> Option<ExprId> {
    let out = host.out();
    let call = Call::of(read.node)?;
    if let Some(relation) = relation_class(call) {
        let model = match call.argument(0).and_then(plain_string) {
            _ if relation == "MorphTo" => UNKNOWN,
            Some(written) => first_instance(out, &[&format!("\\{written}")], UNKNOWN),
            None => out.instance(*read.values.first()?),
        };
        return Some(holder_of(out, relation, model));
    }
    match call.name {
        "factory" if !call.class_name().is_empty() => factory(out, call, read),
        "with" | "without" | "load" | "loadMissing" | "withCount" | "loadCount" => {
            refer_to_relations(out, call, read, usize::MAX)
        }
        "has" | "orHas" | "doesntHave" | "whereHas" | "orWhereHas" | "whereDoesntHave" | "orWhereDoesntHave"
        | "withWhereHas" | "whereRelation" | "withSum" | "withAvg" | "withMin" | "withMax" | "withExists" => {
            refer_to_relations(out, call, read, 1)
        }
        _ => None,
    }
}

/// The class of the relation that a call such as `$this->hasMany(Line::class)` makes.
pub fn relation_class(call: Call) -> Option<&'static str> {
    let class = match call.name {
        "belongsTo" => "BelongsTo",
        "belongsToMany" | "morphToMany" | "morphedByMany" => "BelongsToMany",
        "hasMany" | "hasManyThrough" | "morphMany" => "HasMany",
        "hasOne" | "hasOneThrough" | "morphOne" => "HasOne",
        "morphTo" => "MorphTo",
        _ => return None,
    };
    let names_model = call.argument(0).is_some_and(|first| class_in(first).is_some() || plain_string(first).is_some());
    if call.receiver_text() == "$this" && (names_model || class == "MorphTo") { Some(class) } else { None }
}

/// `Cart::factory()` gives a `Database\Factories\CartFactory`. Another library's `factory` is left as it is.
fn factory(out: &mut Collector, call: Call, read: &ReadCall) -> Option<ExprId> {
    let model = out.implicit_call(read.receiver, "getModel");
    let own = out.implicit_call(read.receiver, "factory");
    let named = out.implicit_call(read.receiver, "newFactory");
    let plain = holder_of(out, "Factory", model);
    let by_name = first_instance(out, &[&format!("\\Database\\Factories\\{}Factory", call.class_name())], UNKNOWN);
    let factory = out.first(&[own, by_name, named, plain]);
    let definition = own_method(out, factory, &["definition"]);
    out.refer(EdgeKind::Call, definition, call.place());
    Some(factory)
}

/// Refers to the methods that the first `count` arguments name, as in `with('lines.product:id', ['owner' => …])`.
fn refer_to_relations(out: &mut Collector, call: Call, read: &ReadCall, count: usize) -> Option<ExprId> {
    call.receiver?;
    for argument in call.arguments().take(count) {
        let listed = entries(argument).map(|entry| entry.key.unwrap_or(entry.value));
        for name in listed.chain([argument]).filter(|name| !is_array(*name)) {
            let Some(path) = plain_string(name).and_then(|text| text.split([':', ' ']).next()) else { continue };
            let mut query = read.receiver;
            for relation in path.split('.').take(MAX_NESTING) {
                let model = out.implicit_call(query, "getModel");
                // Many other classes have a `with` or a `has`, so their strings are no candidates.
                let method = match call.name {
                    "with" | "without" | "has" | "load" => own_method(out, model, &[relation]),
                    _ => out.member(model, relation, Space::CALL),
                };
                out.refer(EdgeKind::Call, method, name);
                query = out.call(method, Vec::new());
            }
        }
    }
    None
}
