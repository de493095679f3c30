//! Fills in the symbol that is open: its parameters, type, bases, fields and documentation.
//!
//! Invariant: each symbol has two records at the same index. Its [`Symbol`] holds expressions for the linker, and its
//! [`Definition`] holds text and hashes for its card. Where a fact belongs in both, one method here writes both.

use super::collector::Collector;
use super::docs::Doc;
use super::fingerprint::Fingerprint;
use super::node::Node;
use super::outline::Definition;
use super::signature::fragment;
use super::tree::Claim;
use crate::base::kinds::{Param, ParamKind};
use crate::base::text;
use crate::semantics::facts::{ExprId, Parameter, Space, Symbol, SymbolIndex};

impl Collector {
    /// The innermost symbol that is open. Outside all declarations it is the file's top level.
    pub fn current(&self) -> SymbolIndex {
        self.current
    }

    /// What the linker will know of a symbol, open or closed, for changes that no method here makes.
    pub fn symbol(&mut self, id: SymbolIndex) -> &mut Symbol {
        &mut self.symbols[id.index()]
    }

    fn open_symbol(&mut self) -> &mut Symbol {
        self.symbol(self.current)
    }

    /// What the open symbol's card will show, for changes that no method here makes.
    pub fn definition(&mut self) -> &mut Definition {
        &mut self.definitions[self.current.index()]
    }

    /// Replaces the open symbol's summary and the hash of its documentation.
    pub fn document(&mut self, doc: &Doc) {
        let definition = self.definition();
        definition.summary = doc.summary();
        definition.doc = if doc.formal { Fingerprint::words(&doc.text) } else { 0 };
    }

    /// Adds a node to the open symbol's body hash, for a body that has no single node. Call it once the symbols inside
    /// `part` are closed.
    pub fn add_to_body(&mut self, part: Node) {
        let definition = self.definition();
        let hash = if definition.kind.is_callable() {
            Fingerprint::code(part)
        } else {
            Fingerprint::code_without_symbols(part)
        };
        definition.body = Fingerprint::combine(definition.body, hash);
    }

    /// Sets the body hash of a constant that is worth the last `value` written before it, plus `steps`. In
    /// `enum { A = 5, B }`, the hash of `B` then changes if `5` does, or if another constant comes between.
    pub fn counts_from(&mut self, value: Option<Node>, steps: usize) {
        let start = value.map_or(0, Fingerprint::code);
        self.definition().body = Fingerprint::combine(start, steps as u64 + 1);
    }

    /// Counts an import towards the interface of the module around it, rather than towards its body. The order of
    /// imports makes no difference. An import inside a function or type stays part of that body.
    pub fn import_statement(&mut self, statement: Node) {
        if !self.in_module() {
            return;
        }
        let definition = self.definition();
        definition.interface = definition.interface.wrapping_add(Fingerprint::code(statement));
        statement.claim(Claim::Symbol);
    }

    /// Adds a parameter to the open symbol. `annotation` is its type as the card shows it, and `value` is what the
    /// linker expects of an argument. It does not bind the name: see [`Self::bind`].
    pub fn param(
        &mut self,
        name: &str,
        kind: ParamKind,
        annotation: Option<String>,
        default: Option<Node>,
        value: ExprId,
    ) {
        let name = text::collapse(name);
        let takes_one_argument = matches!(kind, ParamKind::Positional | ParamKind::KeywordOnly);
        let for_linker = Parameter {
            label: self.name(&name),
            value,
            kind: if takes_one_argument && default.is_some() { ParamKind::Optional } else { kind },
            by_position: !matches!(kind, ParamKind::KeywordOnly | ParamKind::KeywordVariadic),
        };
        push_exactly(&mut self.open_symbol().params, for_linker);
        self.definition().params.push(Param { name, annotation, default: default.map(fragment), kind });
    }

    /// Makes the members of `receiver` visible to bare names inside the open symbol, as in Kotlin's
    /// `fun Cart.total() = items.sum()`.
    pub fn receives(&mut self, receiver: ExprId) {
        self.open_symbol().receiver = receiver;
        // The receiver's own type was named in the current block, where the receiver must not be in force.
        self.enter();
        self.leave_names_to_linker();
    }

    /// Binds a type parameter in this scope. `bound` is an instance of what it must extend, if that is known.
    ///
    /// With `written`, the node of `T extends Base`, it is also listed as one of the open symbol's.
    pub fn type_param(&mut self, name: &str, bound: ExprId, written: Option<Node>) {
        let instance = self.type_variable(name, bound);
        let as_type = self.type_of(instance);
        self.hoist(self.scope(), name, Space::TYPE, as_type);
        if let Some(written) = written {
            self.generic(name, fragment(written));
        }
    }

    /// Lists a type parameter that is bound elsewhere as one of the open symbol's. The card shows `written`.
    pub fn generic(&mut self, name: &str, written: String) {
        let name = self.name(name);
        push_exactly(&mut self.open_symbol().generics, name);
        self.definition().generics.push(written);
    }

    /// Sets what the open symbol returns, holds or stands for. The card shows `annotation` as its type.
    pub fn yields(&mut self, value: ExprId, annotation: Option<Node>) {
        self.open_symbol().value = value;
        self.definition().returns = annotation.map(fragment);
    }

    /// Adds a type that the open type extends or implements, given as an instance of it. The edge to it needs a
    /// [`Self::refer`] of its own.
    pub fn base(&mut self, instance: ExprId) {
        push_exactly(&mut self.open_symbol().bases, instance);
    }
}

/// Grows a boxed slice by one element, and by no spare capacity.
fn push_exactly<T>(list: &mut Box<[T]>, element: T) {
    let mut elements = std::mem::take(list).into_vec();
    elements.reserve_exact(1);
    elements.push(element);
    *list = elements.into();
}
