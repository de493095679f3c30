//! Follows the names and types that pass through Django: its queries, its relations and its settings.
//!
//! Invariant: a call counts as a query only if it is written as one, starting from `Model.objects` or a shortcut. What
//! it gives stays unknown, since a model's manager can return anything.

use super::reflection::Call;
use super::{Reader, last_name, string_text};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, Space, SymbolIndex, UNKNOWN};
use crate::semantics::lang::{is_shouted, starts_upper};

/// The methods of a query that give another query for the same model.
const REFINING: [&str; 12] = [
    "all",
    "filter",
    "exclude",
    "order_by",
    "select_related",
    "prefetch_related",
    "select_for_update",
    "annotate",
    "distinct",
    "only",
    "defer",
    "using",
];

/// The functions and methods whose strings name fields, as in `order_by("-owner__name")`.
const NAMING_FIELDS: [&str; 11] = [
    "order_by",
    "values",
    "values_list",
    "only",
    "defer",
    "select_related",
    "prefetch_related",
    "latest",
    "earliest",
    "F",
    "Count",
];

/// The attributes of admin, form, serializer and `Meta` classes whose strings name the fields of some model.
const FIELD_OPTIONS: &str = "actions exclude fields filterset_fields list_display list_filter list_select_related \
    ordering ordering_fields raw_id_fields read_only_fields readonly_fields search_fields unique_together";

/// A longer chain of calls is not followed, which keeps the work linear.
const MAX_CHAIN: usize = 12;

/// The `Model` of `Model.objects.filter(…).order_by(…)`.
fn queried_model(mut query: Node) -> Option<Node> {
    for _ in 0..MAX_CHAIN {
        if query.text_of("attribute") == "objects" {
            return query.field("object").filter(|model| is_class_name(*model));
        }
        if query.kind() != "call" || !REFINING.contains(&last_name(query)) {
            return None;
        }
        query = query.field("function")?.field("object")?;
    }
    None
}

/// Whether a node is `Model` or `module.Model`.
fn is_class_name(node: Node) -> bool {
    node.field("object").unwrap_or(node).kind() == "identifier" && starts_upper(last_name(node))
}

impl Reader<'_> {
    /// Records the fields that a query names.
    pub fn query(&mut self, call: &Call) {
        let name = last_name(call.function);
        let is_shortcut = matches!(name, "get_object_or_404" | "aget_object_or_404");
        let model = if is_shortcut {
            call.arguments.first().copied().filter(|model| is_class_name(*model))
        } else {
            call.function.field("object").and_then(queried_model)
        };
        let instance = model.map(|model| self.instance_of_named(model));

        let kind = match name {
            "create" | "acreate" | "get_or_create" | "update_or_create" => EdgeKind::Construct,
            "update" | "aupdate" => EdgeKind::Write,
            _ => EdgeKind::Reference,
        };
        let is_about_fields = instance.is_some() || is_shortcut || name == "Q";
        for &argument in call.arguments {
            if let Some(keyword) = argument.field("name") {
                // The keywords of `annotate` make new names.
                if (is_about_fields && name != "annotate") || keyword.text().trim_matches('_').contains("__") {
                    self.field_path(kind, instance.unwrap_or(UNKNOWN), keyword.text(), keyword);
                } else if keyword.text() == "update_fields" {
                    self.field_strings(EdgeKind::Reference, call.receiver, children(argument.field("value")));
                }
            } else if NAMING_FIELDS.contains(&name) {
                self.field_strings(kind, instance.unwrap_or(UNKNOWN), [argument].into_iter());
            }
        }
    }

    /// Reads the `value` of a class's attribute `name`, if that is an option such as `list_display`.
    pub fn field_option(&mut self, name: &str, value: Node) {
        if matches!(value.kind(), "list" | "tuple") && FIELD_OPTIONS.split(' ').any(|option| option == name) {
            self.field_strings(EdgeKind::Reference, UNKNOWN, value.descendants());
        }
    }

    fn field_strings<'t>(&mut self, kind: EdgeKind, instance: ExprId, strings: impl Iterator<Item = Node<'t>>) {
        for string in strings {
            if let Some(path) = string_text(string) {
                self.field_path(kind, instance, path.trim_start_matches('-'), string);
            }
        }
    }

    /// Refers to each field of `owner__name`, which goes from `instance` through its relations.
    fn field_path(&mut self, kind: EdgeKind, instance: ExprId, path: &str, node: Node) {
        let mut value = instance;
        for name in path.split("__").take(MAX_CHAIN) {
            let field = self.out.member(value, name, Space::ANY);
            value = self.out.refer(kind, field, node);
        }
    }

    /// The instance that an attribute of `class` gives, if `call` makes it a relation to one row of another model.
    pub fn related_model(&mut self, class: SymbolIndex, call: Node) -> Option<ExprId> {
        if !matches!(last_name(call), "ForeignKey" | "OneToOneField") {
            return None;
        }
        let model = call.field("arguments")?.first()?;
        match string_text(model) {
            Some("self") => Some(self.out.instance_of(class)),
            None if is_class_name(model) && !is_shouted(last_name(model)) => Some(self.instance_of_named(model)),
            _ => None,
        }
    }

    /// An instance of a class whose name has been read already. Reading it again repeats references, which are merged.
    fn instance_of_named(&mut self, class: Node) -> ExprId {
        let class = self.path(class);
        self.out.instance(class)
    }

    /// Reads `settings.TIME_ZONE`, which is a constant of whichever module holds the project's settings.
    pub fn setting(&mut self, attribute: Node, name: Node) {
        if is_shouted(name.text()) && attribute.text_of("object") == "settings" {
            self.out.mention(name.text(), name);
        }
    }

    /// Reads the keywords of `override_settings(TIME_ZONE="UTC")`.
    pub fn overridden_settings(&mut self, call: &Call) {
        if matches!(last_name(call.function), "override_settings" | "settings") {
            for name in call.arguments.iter().filter_map(|argument| argument.field("name")) {
                self.out.mention(name.text(), name);
            }
        }
    }
}
