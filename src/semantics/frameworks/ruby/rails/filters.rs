//! Ties each action of a controller to the filters that run with it, so that walks and the search for tests pass them.
//!
//! Invariant: only the filters that the controller's own body declares are seen.

use rustc_hash::FxHashSet;

use super::views::actions;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::Space;
use crate::semantics::frameworks::ruby::syntax::{arguments_of, items, literal, option, word};

/// No more declarations of filters than this are read in one class.
const MAX_FILTERS: usize = 32;

/// Does so for the class that is open, whose body has been read.
pub fn refer_from_actions(out: &mut Collector, class: Node) {
    let actions = actions(out, class);
    let controller = out.instance_of(out.current());
    let is_filter = |call: &Node| {
        matches!(
            call.text_of("method").trim_start_matches("prepend_"),
            "before_action" | "around_action" | "after_action"
        )
    };
    for filter in children(class.field("body")).filter(is_filter).take(MAX_FILTERS) {
        let arguments = arguments_of(filter);
        let listed =
            |key: &str| option(&arguments, key).map(|names| items(names).into_iter().filter_map(word).collect());
        let only: Option<FxHashSet<&str>> = listed("only");
        let except = listed("except").unwrap_or_default();
        for name in arguments.iter().copied().filter_map(literal).take(MAX_FILTERS) {
            let method = out.member(controller, name, Space::CALL);
            for &(node, action) in &actions {
                let action_name = node.text_of("name");
                if only.as_ref().is_none_or(|only| only.contains(action_name)) && !except.contains(action_name) {
                    out.refer_from(action, EdgeKind::Callback, method, node.line());
                }
            }
        }
    }
}
