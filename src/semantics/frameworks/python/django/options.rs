//! Reads the options of admin, view and `Meta` classes whose strings name fields, such as `list_display`.
//!
//! Invariant: a name means the class's own member if it has one, and else the model's. If neither is found, it stays a
//! candidate.

use rustc_hash::FxHashSet;

use super::queries::refer_path;
use super::{MODEL, ROW};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::UNKNOWN;
use crate::semantics::frameworks::is_among;
use crate::semantics::frameworks::python::syntax::{
    assignments, class_around, definitions, keys_of, open_class, string_text,
};

/// The options that list names.
const LISTS: &str = "actions autocomplete_fields exclude fields fieldsets filter_horizontal filter_vertical \
    filterset_fields list_display list_display_links list_editable list_filter list_select_related ordering \
    ordering_fields raw_id_fields read_only_fields readonly_fields search_fields unique_together";
/// The options whose keys are names.
const MAPS: &str = "error_messages extra_kwargs field_classes fields filterset_fields help_texts labels \
    prepopulated_fields widgets";

pub fn read_option(out: &mut Collector, assignment: Node) -> Option<()> {
    let (option, value) = (assignment.text_of("left"), assignment.field("right")?);
    let strings: Vec<Node> = match value.kind() {
        "list" | "tuple" if is_among(LISTS, option) => {
            value.descendants().filter(|node| is_field_name(*node)).collect()
        }
        "dictionary" if is_among(MAPS, option) => keys_of(Some(value)).collect(),
        _ => return None,
    };
    let (mut class, mut symbol) = (class_around(assignment)?, open_class(out)?);
    if class.text_of("name") == "Meta"
        && let Some(outer) = class_around(class)
    {
        (class, symbol) = (outer, out.symbol(symbol).parent);
    }
    let body = class.field("body");
    let attributes = assignments(body).map(|assignment| assignment.text_of("left"));
    let own_names: FxHashSet<&str> = attributes.chain(definitions(body).map(|own| own.text_of("name"))).collect();

    let this = out.instance_of(symbol);
    let options = [out.implicit_call(this, MODEL), out.implicit_call(this, ROW)];
    let model = out.first(&options);
    for string in strings {
        let Some(path) = string_text(string) else { continue };
        if own_names.contains(path) {
            refer_path(out, EdgeKind::Reference, this, path, string);
        } else {
            // An action is never the model's.
            refer_path(out, EdgeKind::Reference, if option == "actions" { UNKNOWN } else { model }, path, string);
            // A base of the class may have a member of the name.
            out.mention(path, string);
        }
    }
    Some(())
}

/// `fieldsets` also has keys, and a title before each dictionary.
fn is_field_name(node: Node) -> bool {
    if node.kind() != "string" || node.field_name() == "key" {
        return false;
    }
    let next = node.following().find(|sibling| !sibling.kind().is_empty());
    next.is_none_or(|next| next.kind() != "dictionary")
}
