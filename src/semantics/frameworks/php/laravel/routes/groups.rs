//! Works out what the groups around a route give it: the starts of its path and its name, and its controller.

use crate::semantics::extract::Node;
use crate::semantics::frameworks::php::syntax::{
    Call, call_around, class_in, entries, is_closure, plain_string, text_of,
};

/// How many nodes around a route are searched for groups.
const MAX_ANCESTORS: usize = 128;

#[derive(Default)]
pub struct Group {
    /// Whether there is any group at all.
    pub is_group: bool,
    /// It is empty, or starts with a slash.
    pub prefix: String,
    pub name: String,
    /// The class that a bare name of a method belongs to, as it is written.
    pub controller: String,
    /// What goes before a controller that is named in a string.
    pub namespace: String,
}

/// Whether a chain of calls starts at the `Route` facade, or at the router that a group is passed.
pub fn is_on_router(call: Call) -> bool {
    let start = call.start();
    if matches!(start.class_name(), "Route" | "Volt") {
        return true;
    }
    // Other libraries have a `$router` too, but describe no group by an array.
    let is_group =
        |call: Call| call.name == "group" && call.argument(0).is_some_and(|first| entries(first).count() > 0);
    matches!(start.receiver_text(), "$router" | "$this->router")
        && (is_group(call) || groups_around(call.node).any(is_group))
}

/// The calls of `group` that `node` is inside of, innermost first.
fn groups_around(node: Node) -> impl Iterator<Item = Call> {
    let ancestors = node.ancestors().take(MAX_ANCESTORS);
    ancestors.filter(|outer| is_closure(*outer)).filter_map(call_around).filter(|call| call.name == "group")
}

impl Group {
    pub fn around(node: Node) -> Self {
        let mut group = Self::default();
        for call in groups_around(node).collect::<Vec<_>>().into_iter().rev() {
            group.is_group = true;
            group.enter(call);
        }
        group
    }

    /// What holds for a call of `group`, or for a route, with all that its own chain sets before it.
    pub fn made_by(call: Call) -> Self {
        let mut group = Self::around(call.node);
        group.enter(call);
        group
    }

    fn enter(&mut self, call: Call) {
        for link in call.chain().collect::<Vec<_>>().into_iter().rev() {
            let Some(first) = link.argument(0) else { continue };
            if link.name != "group" {
                self.set(link.name, first);
                continue;
            }
            for entry in entries(first) {
                self.set(entry.key.and_then(plain_string).unwrap_or_default(), entry.value);
            }
        }
    }

    fn set(&mut self, attribute: &str, value: Node) {
        match attribute {
            "prefix" => self.prefix = join(&self.prefix, &text_of(value)),
            "name" | "as" => self.name.push_str(&text_of(value)),
            "controller" => {
                self.controller = class_in(value).map_or_else(|| text_of(value), |class| class.text().into())
            }
            "namespace" => match plain_string(value) {
                Some(absolute) if absolute.starts_with('\\') => self.namespace = absolute.to_owned(),
                Some(relative) => self.namespace = format!("{}\\{relative}", self.namespace),
                None => {}
            },
            _ => {}
        }
    }
}

/// Laravel trims the slashes off both parts.
pub fn join(prefix: &str, rest: &str) -> String {
    match rest.trim_matches('/') {
        "" => prefix.to_owned(),
        rest => format!("{prefix}/{rest}"),
    }
}
