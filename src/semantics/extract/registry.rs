//! Records what a framework joins across files at run time: names in a registry, members that one class gives to
//! another, and the listeners of an event. `link/registry.rs` reads them.
//!
//! Invariant: each record is a member of the top level, and so a part of what other files can see of this one.

use super::collector::Collector;
use super::node::Node;
use crate::base::kinds::EdgeKind;
use crate::semantics::facts::{Expr, ExprId, Reach, Space, TOP_LEVEL, special};

impl Collector {
    /// Lets any file find `value` by a key such as `model Cart`. Keys are compared without regard to case.
    pub fn register(&mut self, key: &str, value: ExprId) {
        self.add_record(special::REGISTERED, key, Space::ANY, value);
    }

    /// Says that `label` is another name of this file's folder, where it comes before a key.
    pub fn register_folder(&mut self, label: &str) {
        let nothing = self.add(Expr::Null);
        self.register(&format!("{label}/"), nothing);
    }

    /// What the nearest file has registered under `key`. With `shop/` before the key, only a file inside a folder of
    /// that name counts.
    pub fn registered(&mut self, key: &str) -> ExprId {
        let key = self.name(key);
        self.add(Expr::Registered(key))
    }

    /// Gives a member to the class of the instance `target`, which may be in another file.
    ///
    /// A name such as `{model}_set` gives one member for each subclass of the field's owner that is registered as
    /// `model …`. That subclass then takes the place of the owner's `self` in what the member holds.
    pub fn attach(&mut self, target: ExprId, name: &str, space: Space, member: ExprId) {
        let pair = self.tuple(vec![target, member]);
        self.add_record(special::ATTACHED, name, space, pair);
    }

    /// A member that holds `value`, and whose uses count as uses of the field `from`.
    pub fn generated(&mut self, from: ExprId, value: ExprId) -> ExprId {
        self.add(Expr::Generated { from, value })
    }

    /// Records that `function` listens to the variable or alias `source`, which is called `source_name`.
    pub fn listen(&mut self, source_name: &str, source: ExprId, function: ExprId) {
        let pair = self.tuple(vec![source, function]);
        self.add_record(special::LISTENER, source_name, Space::ANY, pair);
    }

    /// Records that the code at `node` calls every function that listens to `source`.
    pub fn call_listeners(&mut self, source: ExprId, node: Node) {
        let listeners = self.add(Expr::Listeners(source));
        self.refer(EdgeKind::Call, listeners, node);
    }

    fn add_record(&mut self, marker: &str, key: &str, space: Space, value: ExprId) {
        let record = self.labelled(key, value);
        self.add_member(TOP_LEVEL, marker, space, record, Reach::Inside);
    }
}
