//! Follows the names and types that pass through Django: its queries, its relations and its settings.
//!
//! Invariant: a query has a model only if it starts from `Model.objects` or a shortcut. The fields that any other names
//! are candidates. What a query gives stays unknown, since a model's manager can return anything.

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

/// The methods whose keywords name fields, and whose names few things but queries have.
const LOOKUPS: [&str; 6] =
    ["filter", "exclude", "get_or_create", "update_or_create", "aget_or_create", "aupdate_or_create"];

/// The methods whose keywords name fields if they are called on a query.
const COMMON_LOOKUPS: [&str; 6] = ["get", "create", "update", "aget", "acreate", "aupdate"];

/// The functions and methods whose strings name fields, as in `order_by("-owner__name")`.
const NAMING_FIELDS: &str = "order_by values values_list only defer distinct select_related prefetch_related latest \
    earliest dates datetimes F OuterRef Prefetch Count Sum Avg Min Max Lower Upper Length Coalesce Concat Cast";

/// The attributes of admin, form, serializer and `Meta` classes whose strings name the fields of some model.
const FIELD_OPTIONS: &str = "actions autocomplete_fields exclude fields fieldsets filter_horizontal filter_vertical \
    filterset_fields list_display list_display_links list_editable list_filter list_select_related ordering \
    ordering_fields raw_id_fields read_only_fields readonly_fields search_fields unique_together";

/// The attributes of such classes whose keys name fields.
const KEYED_OPTIONS: &str = "error_messages extra_kwargs field_classes fields filterset_fields help_texts labels \
    prepopulated_fields widgets";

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

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

/// Whether a node is `Model` or `module.Model`.
fn is_class_name(node: Node) -> bool {
    node.field("object").unwrap_or(node).kind() == "identifier" && starts_upper(last_name(node))
}

/// Whether an expression looks like a query, though its model may not be written there.
fn looks_like_query(value: Node) -> bool {
    let name = last_name(value);
    REFINING.contains(&name)
        || matches!(name, "objects" | "qs")
        || ["queryset", "_set", "_qs"].iter().any(|ending| name.ends_with(ending))
}

fn is_shortcut(name: &str) -> bool {
    matches!(name, "get_object_or_404" | "aget_object_or_404" | "get_list_or_404" | "aget_list_or_404")
}

/// Whether the keywords in a call of `function` are the fields of some model.
pub fn keywords_are_fields(function: Node) -> bool {
    let name = last_name(function);
    if is_shortcut(name) || name == "Q" {
        return true;
    }
    let Some(receiver) = function.field("object") else { return false };
    LOOKUPS.contains(&name) || (COMMON_LOOKUPS.contains(&name) && looks_like_query(receiver))
}

/// The keys of a dictionary that is written out.
fn keys_of<'t>(dictionary: Option<Node<'t>>) -> impl Iterator<Item = Node<'t>> {
    children(dictionary.filter(|node| node.kind() == "dictionary")).filter_map(|entry| entry.field("key"))
}

impl Reader<'_> {
    /// Records the fields that a query names.
    pub fn query(&mut self, call: &Call) {
        let name = last_name(call.function);
        let model = if is_shortcut(name) {
            call.arguments.first().copied().filter(|model| is_class_name(*model))
        } else {
            call.function.field("object").and_then(queried_model)
        };
        let instance = model.map_or(UNKNOWN, |model| self.instance_of_named(model));

        let kind = match name {
            _ if name.ends_with("_or_create") => EdgeKind::Construct,
            "create" | "acreate" => EdgeKind::Construct,
            "update" | "aupdate" => EdgeKind::Write,
            _ => EdgeKind::Reference,
        };
        // The keywords of these make new names.
        let makes_names = matches!(name, "annotate" | "aggregate" | "alias");
        let is_about_fields = keywords_are_fields(call.function) || (model.is_some() && !makes_names);
        let is_bulk = matches!(name, "bulk_update" | "abulk_update" | "bulk_create" | "abulk_create");
        for &argument in call.arguments {
            let value = argument.field("value");
            let Some(keyword) = argument.field("name") else {
                if is_bulk && matches!(argument.kind(), "list" | "tuple") {
                    self.field_strings(kind, instance, argument.children());
                } else if is_about_fields && argument.kind() == "dictionary_splat" {
                    self.field_strings(kind, instance, keys_of(argument.first()));
                } else if argument.kind() == "string" && is_among(NAMING_FIELDS, name) {
                    self.field_strings(kind, instance, [argument].into_iter());
                }
                continue;
            };
            match keyword.text() {
                "defaults" | "create_defaults" if name.ends_with("_or_create") => {
                    self.field_strings(kind, instance, keys_of(value));
                }
                _ if is_bulk => self.field_strings(kind, instance, children(value)),
                "update_fields" => self.field_strings(EdgeKind::Reference, call.receiver, children(value)),
                "fields" if matches!(name, "Index" | "UniqueConstraint" | "refresh_from_db") => {
                    self.field_strings(EdgeKind::Reference, UNKNOWN, children(value));
                }
                path if is_about_fields || path.trim_matches('_').contains("__") => {
                    self.field_path(kind, instance, path, keyword);
                }
                _ => {}
            }
        }
    }

    /// Reads the `value` of a class's attribute `name`, if that is an option such as `list_display`.
    pub fn field_option(&mut self, name: &str, value: Node) {
        if matches!(value.kind(), "list" | "tuple") && is_among(FIELD_OPTIONS, name) {
            self.field_strings(EdgeKind::Reference, UNKNOWN, value.descendants());
        } else if value.kind() == "dictionary" && is_among(KEYED_OPTIONS, name) {
            self.field_strings(EdgeKind::Reference, UNKNOWN, keys_of(Some(value)));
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
