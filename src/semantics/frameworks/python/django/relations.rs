//! Knows the relations between Django's models, and the members that Django makes from a model's fields.
//!
//! Invariant: a generated member has no symbol. Its uses are uses of the field that it comes from.

use super::models::{self, default_manager, field_call, instance_of_model, refer_model};
use super::users::user_model;
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{Expr, ExprId, Reach, Space, SymbolIndex, UNKNOWN};
use crate::semantics::frameworks::python::syntax::{
    argument, assignments, ends_with_any, is_class_name, is_true, keyword_text, keyword_value, last_name, open_class,
    string_text,
};

/// Stands for the name of any model that inherits from an abstract one.
const ANY_HEIR: &str = "{model}";

#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    ManyToOne,
    OneToOne,
    ManyToMany,
    /// The other model has a generic key, so Django makes no member there.
    Generic,
}

impl Relation {
    /// Other packages name their subclasses after Django's classes, as in `TreeForeignKey`.
    pub fn of(call: Node) -> Option<Self> {
        match last_name(call) {
            "GenericForeignKey" => None,
            "GenericRelation" => Some(Self::Generic),
            name if ends_with_any(name, "ForeignKey ParentalKey") => Some(Self::ManyToOne),
            name if name.ends_with("OneToOneField") => Some(Self::OneToOne),
            name if name.ends_with("ManyToManyField") => Some(Self::ManyToMany),
            _ => None,
        }
    }

    pub fn has_column(self) -> bool {
        matches!(self, Self::ManyToOne | Self::OneToOne)
    }
}

pub fn is_relation(call: Node) -> bool {
    Relation::of(call).is_some()
}

/// What the field `owner = ForeignKey("auth.User")` holds.
pub fn read_field(out: &mut Collector, assignment: Node) -> Option<ExprId> {
    let call = assignment.field("right").filter(|value| value.kind() == "call")?;
    let relation = Relation::of(call)?;
    let class = open_class(out)?;
    let written = argument(call, 0, "to")?;
    for named in [Some(written), keyword_value(call.field("arguments"), "through")].into_iter().flatten() {
        if let Some(name) = string_text(named).filter(|name| *name != "self") {
            refer_model(out, name, named);
        }
    }
    if assignment.field("type").is_some_and(|declared| is_class_name(declared.first().unwrap_or(declared))) {
        return None;
    }
    let related = related_instance(out, class, written);
    Some(if relation.has_column() { related } else { default_manager(out, related) })
}

fn related_instance(out: &mut Collector, class: SymbolIndex, written: Node) -> ExprId {
    if string_text(written) == Some("self") {
        return out.instance_of(class);
    }
    let instance = instance_of_model(out, written);
    // After `User = settings.AUTH_USER_MODEL`, the variable holds only the model's name.
    if matches!(written.text(), "User" | "UserModel" | "USER_MODEL") {
        let user = user_model(out);
        let user = out.instance(user);
        return out.add(Expr::Narrowed { declared: user, tested: instance });
    }
    instance
}

/// Adds `owner_id` and `get_status_display` to the open model, and `cart_set` to the models that it points at.
pub fn add_generated_members(out: &mut Collector, class: Node) {
    let model = out.current();
    let is_abstract = is_true(models::option(class, "abstract"));
    let names = ReverseNames {
        model: if is_abstract { ANY_HEIR.into() } else { class.text_of("name").to_lowercase() },
        default: models::option(class, "default_related_name").and_then(string_text),
    };
    for assignment in assignments(class.field("body")) {
        let name = assignment.text_of("left");
        let (Some(call), Some(field)) = (field_call(assignment), out.symbol_bound_here(name)) else { continue };
        let field = out.add(Expr::Symbol(field));
        let relation = Relation::of(call);
        let mut own_names = Vec::new();
        if keyword_value(call.field("arguments"), "choices").is_some() {
            own_names.push(format!("get_{name}_display"));
        }
        if relation.is_some_and(Relation::has_column) {
            own_names.push(format!("{name}_id"));
        }
        for own_name in own_names {
            let member = out.generated(field, UNKNOWN);
            out.add_member(model, &own_name, Space::ANY, member, Reach::Both);
        }
        if let Some(relation) = relation.filter(|relation| *relation != Relation::Generic) {
            add_reverse(out, field, call, relation, &names);
        }
    }
}

/// What a model contributes to the names of its reverse relations.
struct ReverseNames<'t> {
    /// Its name in lower case, or else [`ANY_HEIR`].
    model: String,
    default: Option<&'t str>,
}

fn add_reverse(out: &mut Collector, field: ExprId, call: Node, relation: Relation, names: &ReverseNames) {
    let Some(written) = argument(call, 0, "to") else { return };
    let related_name = match keyword_value(call.field("arguments"), "related_name") {
        Some(computed) if string_text(computed).is_none() && computed.kind() != "none" => return,
        given => given.and_then(string_text).or(names.default),
    };
    let attribute = match related_name {
        Some(name) => name.to_owned(),
        None if relation == Relation::OneToOne => names.model.clone(),
        None => format!("{}_set", names.model),
    };
    let in_queries = keyword_text(call, "related_query_name").or(related_name).unwrap_or(&names.model);

    let model = out.current();
    let target = related_instance(out, model, written);
    let instance = if names.model == ANY_HEIR && related_name.is_none_or(|name| name.contains("%(class)s")) {
        out.receiver(model)
    } else {
        out.instance_of(model)
    };
    let value = if relation == Relation::OneToOne { instance } else { default_manager(out, instance) };
    let member = out.generated(field, value);
    for (name, space) in [(attribute.as_str(), Space::ANY), (in_queries, Space::LABEL)] {
        // A `+` at the end turns the reverse relation off.
        if !name.ends_with('+') {
            out.attach(target, &name.replace("%(class)s", &names.model), space, member);
        }
    }
}
