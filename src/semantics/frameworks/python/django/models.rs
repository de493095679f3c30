//! Knows Django's models and managers: finds a model by its name in a string, and ties each manager to its model.
//!
//! Invariant: a class is given the members of a model only if its own file shows that it is one.

use super::{relations, users};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, SymbolIndex};
use crate::semantics::frameworks::python::syntax::{
    add_fallback_base, assignments, attribute, base_names, class_around, definition, described, ends_with_any,
    is_class_name, last_name, open_class, open_symbol, receiver_of, string_text,
};
use crate::semantics::frameworks::reading::ReadCall;
use crate::semantics::frameworks::{ClosedClasses, is_among};

const USER_BASES: &str = "AbstractUser AbstractBaseUser";
/// How the bases end of the other classes that stand beside models.
const NO_MODELS: &str = "Manager QuerySet Choices Enum Exception Error Field Migration Form View ViewSet Admin \
    Serializer TestCase Command";
/// The name of the type parameter that a project's own manager is given.
const ROW_TYPE: &str = "Row";

pub static CLOSED_CLASSES: [ClosedClasses; 3] = [
    ClosedClasses {
        names: "Model",
        members: "id pk objects DoesNotExist MultipleObjectsReturned NotUpdated check clean clean_fields \
            date_error_message from_db full_clean get_constraints get_deferred_fields prepare_database_save save_base \
            serializable_value unique_error_message validate_constraints validate_unique",
    },
    ClosedClasses {
        names: "AbstractBaseUser PermissionsMixin AbstractUser User",
        members: "username first_name last_name email password is_staff is_active is_superuser is_anonymous \
            is_authenticated date_joined last_login groups user_permissions EMAIL_FIELD USERNAME_FIELD REQUIRED_FIELDS \
            get_full_name get_short_name email_user get_username natural_key set_password check_password \
            acheck_password set_unusable_password has_usable_password get_session_auth_hash get_email_field_name \
            get_session_auth_fallback_hash normalize_username get_user_permissions get_group_permissions \
            get_all_permissions has_perm has_perms has_module_perms ahas_perm ahas_perms ahas_module_perms",
    },
    ClosedClasses {
        names: "_Rows _Refining QuerySet Manager BaseManager BaseUserManager UserManager Iterable",
        members: "aadd aremove aset aclear contains acontains explain aexplain complex_filter db \
            ordered query name use_in_migrations check deconstruct contribute_to_class normalize_email with_perm \
            make_random_password get_by_natural_key resolve_expression",
    },
];

/// The call that makes an attribute a field of a model, as `models.CharField()` does.
pub fn field_call(assignment: Node) -> Option<Node> {
    let call = assignment.field("right").filter(|value| value.kind() == "call")?;
    if last_name(call).ends_with("Field") || relations::is_relation(call) { Some(call) } else { None }
}

pub fn is_model(class: Node) -> bool {
    if base_names(class).next().is_none() {
        return false;
    }
    // Forms and serializers have fields of the same names, but from other modules.
    let may_be_model = base_names(class).any(|base| base.ends_with("Model") && base != "BaseModel");
    let is_of_model = |call: Node| match receiver_of(call) {
        _ if relations::is_relation(call) => true,
        Some(module) => module.text() == "models" || (may_be_model && module.text() == "fields"),
        None => may_be_model && last_name(call) != "Field",
    };
    let is_model_option = |name: &str| option(class, name).is_some();
    base_names(class).any(|base| base == "Model" || is_among(USER_BASES, base))
        || assignments(class.field("body")).filter_map(field_call).any(is_of_model)
        || ["proxy", "db_table", "app_label"].into_iter().any(is_model_option)
}

/// Whether a class that shows no sign of being a model may yet inherit from one.
pub fn may_extend_model(class: Node) -> bool {
    base_names(class).next().is_some_and(|base| !ends_with_any(base, NO_MODELS))
}

/// What the inner `Meta` of a class says for `name`.
pub fn option<'t>(class: Node<'t>, name: &str) -> Option<Node<'t>> {
    attribute(definition(class, "Meta")?, name)
}

/// The model that a string such as `"shop.Cart"` or `"Cart"` names.
pub fn model_named(out: &mut Collector, name: &str) -> ExprId {
    match name.rsplit_once('.') {
        Some((app, model)) => out.registered(&format!("{app}/model {model}")),
        None => out.registered(&format!("model {name}")),
    }
}

/// An instance of the model that a class, a string or the user's setting stands for.
pub fn instance_of_model(out: &mut Collector, written: Node) -> ExprId {
    let model = match string_text(written) {
        Some("auth.User") => return out.library("_User", Vec::new()),
        Some(name) => model_named(out, name),
        None if matches!(last_name(written), "AUTH_USER_MODEL" | "get_user_model") => users::user_model(out),
        None => described(out, written),
    };
    out.instance(model)
}

pub fn refer_model(out: &mut Collector, name: &str, node: Node) -> ExprId {
    let model = model_named(out, name);
    out.refer(EdgeKind::Reference, model, node);
    out.mention(name.rsplit('.').next().unwrap_or(name), node);
    model
}

/// Says which model a manager, a query set or an admin class is used for. That class may be in another file.
pub fn register_model_of(out: &mut Collector, class_name: &str, model: ExprId) {
    out.register(&format!("model of {class_name}"), model);
}

/// An instance of the model that a class is used for.
pub fn model_of(out: &mut Collector, class: Node) -> ExprId {
    let model = out.registered(&format!("model of {}", class.text_of("name")));
    out.instance(model)
}

pub fn read_class(out: &mut Collector, class: Node) {
    let name = class.text_of("name");
    if base_names(class).any(|base| ends_with_any(base, "Manager QuerySet Queryset from_queryset")) {
        read_manager(out, class);
    } else if base_names(class).any(|base| base == "AppConfig") {
        if let Some(label) = attribute(class, "label").and_then(string_text) {
            out.register_folder(label);
        }
    } else if is_model(class) {
        let model = open_symbol(out);
        out.register(&format!("model {name}"), model);
        if base_names(class).any(|base| is_among(USER_BASES, base)) && option(class, "abstract").is_none() {
            users::register_subclass(out, model);
        }
        // A base from another package is a model too, though nothing here can see that.
        if !base_names(class).any(|base| base == "Model") {
            let base = out.library("_Model", Vec::new());
            out.base(base);
        }
        relations::add_generated_members(out, class);
        read_other_managers(out, class);
    } else if may_extend_model(class) && out.imports().iter().any(|module| module.starts_with("django.db")) {
        let model = open_symbol(out);
        out.register(&format!("model {name}"), model);
    }
}

/// Makes a manager or query set generic in its model, as if it were written `class Carts[Row](Manager[Row])`.
fn read_manager(out: &mut Collector, class: Node) {
    let manager = out.current();
    let written_bases = children(class.field("superclasses"));
    for computed in written_bases.clone().filter(|base| last_name(*base) == "from_queryset") {
        let computed = described(out, computed);
        let base = out.instance(computed);
        out.base(base);
    }
    if !out.symbol(manager).generics.is_empty() || written_bases.clone().any(|base| base.kind() == "subscript") {
        return;
    }
    let usual_model = model_of(out, class);
    let row = out.type_variable(ROW_TYPE, usual_model);
    out.symbol(manager).generics = [out.name(ROW_TYPE)].into();
    let bases = out.symbol(manager).bases.clone();
    out.symbol(manager).bases = bases.iter().map(|&base| holding(out, base, row)).collect();

    let is_query_set = |node: &Node| node.kind() == "call" && ends_with_any(last_name(*node), "QuerySet Queryset");
    if let Some(getter) = definition(class, "get_queryset")
        && let Some(made) = getter.descendants().find(is_query_set)
    {
        let query_set = described(out, made);
        let query_set = holding(out, query_set, row);
        let refining = out.library("_Refining", vec![query_set]);
        add_fallback_base(out, refining);
    }
}

/// The same manager or query set, with `row` as its model.
fn holding(out: &mut Collector, instance: ExprId, row: ExprId) -> ExprId {
    let class = out.type_of(instance);
    let applied = out.apply(class, vec![row]);
    out.instance(applied)
}

/// Reads `apps.get_model("shop", "Cart")`.
pub fn read_call(out: &mut Collector, call: &ReadCall) -> Option<ExprId> {
    if call.name != "get_model" {
        return None;
    }
    // The `apps` that a migration is passed has the models of its own day.
    if receiver_of(call.node).is_some_and(|apps| out.means_variable(apps.text(), Space::ANY)) {
        return None;
    }
    let parts: Vec<&str> = call.arguments.iter().map_while(|argument| string_text(*argument)).collect();
    let name = parts.join(".");
    if name.matches('.').count() != 1 {
        return None;
    }
    Some(refer_model(out, &name, call.arguments[parts.len() - 1]))
}

/// What `objects = Carts()` holds: that manager, for whichever model it is reached through.
pub fn read_field(out: &mut Collector, assignment: Node) -> Option<ExprId> {
    let call = assignment.field("right").filter(|value| value.kind() == "call")?;
    if !is_named_like_manager(assignment, call) {
        return None;
    }
    base_names(class_around(assignment)?).next()?;
    let model = open_class(out)?;
    let own = manager_of(out, model, call);
    // A manager from another package has the methods of a plain one.
    let row = out.receiver(model);
    let plain = out.library("_Manager", vec![row]);
    let declared = out.union(vec![own, plain]);
    Some(out.add(Expr::Narrowed { declared, tested: own }))
}

fn is_named_like_manager(assignment: Node, call: Node) -> bool {
    assignment.text_of("left") == "objects"
        || ends_with_any(last_name(call), "Manager QuerySet as_manager from_queryset")
}

/// What `call` makes, with `model` or the subclass that it is reached through as its type argument.
fn manager_of(out: &mut Collector, model: SymbolIndex, call: Node) -> ExprId {
    let model_symbol = out.add(Expr::Symbol(model));
    for name in call.descendants().filter(|node| node.kind() == "identifier" && is_class_name(*node)) {
        if !matches!(name.text(), "Manager" | "QuerySet") {
            register_model_of(out, name.text(), model_symbol);
        }
    }
    let row = out.receiver(model);
    let manager = described(out, call);
    holding(out, manager, row)
}

/// In a model, an attribute such as `published = Published()` is most likely a manager too.
fn read_other_managers(out: &mut Collector, class: Node) {
    for assignment in assignments(class.field("body")).filter(|assignment| field_call(*assignment).is_none()) {
        if let Some(call) = assignment.field("right").filter(|value| value.text_of("arguments") == "()")
            && call.first().is_some_and(is_class_name)
            && !is_named_like_manager(assignment, call)
            && let Some(field) = out.symbol_bound_here(assignment.text_of("left"))
        {
            let tested = manager_of(out, out.current(), call);
            let declared = out.symbol(field).value;
            out.symbol(field).value = out.add(Expr::Narrowed { declared, tested });
        }
    }
}

/// The manager that gives the rows of `instance`'s model.
pub fn default_manager(out: &mut Collector, instance: ExprId) -> ExprId {
    let own = out.member(instance, "objects", Space::ANY);
    let plain = out.library("_Manager", vec![instance]);
    out.first(&[own, plain])
}
