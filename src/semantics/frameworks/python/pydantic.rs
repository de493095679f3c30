//! Knows pydantic's models: what their methods give, which strings name their fields, and which environment variables
//! a class of settings reads.
//!
//! Invariant: a method that the project declares keeps its own result.

use super::syntax::{
    assignments, attribute, base_names, decorated_by, definition, keyword_value, last_name, open_class,
    refer_named_member, string_text, top_level_classes, usual_result,
};
use crate::base::kinds::{EdgeKind, Wire};
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Expr, ExprId, Wiring};
use crate::semantics::frameworks::reading::{Hooks, ReadCall};
use crate::semantics::frameworks::{ClosedClasses, Framework, row};

/// The public members of `BaseModel` in both of its major versions.
pub const MODEL_MEMBERS: &str = "model_config model_fields model_computed_fields model_extra model_fields_set \
    model_construct model_copy model_dump model_dump_json model_json_schema model_parametrized_name model_post_init \
    model_rebuild model_validate model_validate_json model_validate_strings Config dict json copy construct from_orm \
    parse_obj parse_raw parse_file schema schema_json validate update_forward_refs metadata sqlmodel_update";

/// Code imports a model from the project's own module, so this goes by the names of its methods.
pub static PYDANTIC: Framework = Framework {
    is_ambient: true,
    closed_classes: &[ClosedClasses { names: "BaseModel", members: MODEL_MEMBERS }],
    hooks: Hooks { call: |host, call| read_call(host.out(), call), ..Hooks::NONE },
    wiring: |root, _| top_level_classes(root).flat_map(variables_of).collect(),
    calls: |symbol| symbol.name == "Config" && !symbol.owner.is_empty(),
    ..Framework::new("pydantic", "pydantic", "pydantic")
};

fn read_call(out: &mut Collector, call: &ReadCall) -> Option<ExprId> {
    let instance = match call.name {
        "model_validate"
        | "model_validate_json"
        | "model_validate_strings"
        | "model_construct"
        | "parse_obj"
        | "parse_raw"
        | "parse_file"
        | "from_orm" => out.instance(call.receiver),
        "model_copy" | "sqlmodel_update" => out.held(call.receiver),
        "model_dump" | "model_dump_json" => {
            refer_named_fields(out, call, call.receiver);
            return None;
        }
        // SQLAlchemy's `validates` names fields in the same way.
        "field_validator" | "field_serializer" | "validator" | "validates" => {
            decorated_by(call.node)?;
            let class = open_class(out)?;
            let instance = out.instance_of(class);
            for &argument in call.arguments {
                refer_named_member(out, EdgeKind::Reference, instance, argument);
            }
            return None;
        }
        _ => return None,
    };
    refer_named_fields(out, call, instance);
    let tested = usual_result(out, call);
    Some(out.add(Expr::Narrowed { declared: instance, tested }))
}

/// Reads the fields that are given as strings, as in `cart.model_copy(update={"total": 0})`.
fn refer_named_fields(out: &mut Collector, call: &ReadCall, instance: ExprId) {
    let options = [("update", EdgeKind::Construct), ("include", EdgeKind::Reference), ("exclude", EdgeKind::Reference)];
    for (keyword, kind) in options {
        let value = keyword_value(call.node.field("arguments"), keyword);
        for entry in children(value.filter(|value| matches!(value.kind(), "dictionary" | "set"))) {
            refer_named_member(out, kind, instance, entry.field("key").unwrap_or(entry));
        }
    }
}

/// Each field of a class of settings reads the variable of its name.
fn variables_of(class: Node) -> Vec<Wiring> {
    let mut rows = Vec::new();
    let has_configuration =
        attribute(class, "model_config").is_some_and(|call| last_name(call) == "SettingsConfigDict");
    if !has_configuration && !base_names(class).any(|base| base == "BaseSettings") {
        return rows;
    }
    let prefix = setting(class, "env_prefix").and_then(string_text).unwrap_or_default();
    let keeps_case = setting(class, "case_sensitive").is_some_and(|value| value.kind() == "true");
    for field in assignments(class.field("body")) {
        let name = field.text_of("left");
        let is_field = field.field("type").is_some_and(|written| last_name(written) != "ClassVar");
        if !is_field || name.starts_with('_') || name == "model_config" {
            continue;
        }
        let mut variables = aliases_of(field);
        if variables.is_empty() {
            variables.push(format!("{prefix}{name}"));
        }
        for variable in variables {
            let variable = if keeps_case { variable } else { variable.to_uppercase() };
            let symbol = format!("{}.{name}", class.text_of("name"));
            rows.push(Wiring { symbol, ..row(Wire::ReadsVariable, field.line(), "", &variable) });
        }
    }
    rows
}

/// What the class's configuration says for `name`, in any of the three places where it can stand.
fn setting<'t>(class: Node<'t>, name: &str) -> Option<Node<'t>> {
    let configuration = attribute(class, "model_config");
    let is_entry = |entry: &Node| entry.field("key").and_then(string_text) == Some(name);
    keyword_value(configuration.and_then(|call| call.field("arguments")), name)
        .or_else(|| children(configuration).find(is_entry)?.field("value"))
        .or_else(|| attribute(definition(class, "Config")?, name))
        .or_else(|| keyword_value(class.field("superclasses"), name))
}

/// The names that `Field(alias="PORT")` gives to a field's variable. They get no prefix.
fn aliases_of(field: Node) -> Vec<String> {
    let Some(call) = field.descendants().find(|node| node.kind() == "call" && last_name(*node) == "Field") else {
        return Vec::new();
    };
    let mut aliases = ["validation_alias", "alias", "env"].into_iter();
    let Some(alias) = aliases.find_map(|keyword| keyword_value(call.field("arguments"), keyword)) else {
        return Vec::new();
    };
    alias.descendants().chain([alias]).filter_map(string_text).map(str::to_owned).collect()
}
