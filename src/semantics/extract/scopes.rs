//! Keeps the scopes of a file and the names that are bound in them, and finds what a bare name means.
//!
//! A scope is either a block, whose names are locals, or the body of a type or module, whose names are its members.
//! Locals are resolved here. Members are left to the linker, because other files can add to them.
//!
//! Invariant: a scope outlives its end, and each binding knows when it was made. So a use can be resolved after the
//! whole file is read, and still sees what was in force where it stands.

use std::{iter, mem};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::collector::{Collector, Draft};
use crate::semantics::facts::{Expr, ExprId, Member, Name, Reach, Space, SymbolIndex, TOP_LEVEL, UNKNOWN, special};

/// Identifies a scope of the file that is being read.
pub type ScopeId = usize;

/// A point in the reading of a file, measured by how many drafts the collector had then.
type Moment = u32;

const FILE_SCOPE: ScopeId = 0;

/// Whether a bare name can mean a member of the type or module around it.
#[derive(Clone, Copy, PartialEq)]
pub enum Members {
    /// It cannot: members need `this.` or `Self::`.
    Hidden,
    /// Only code directly in the body sees the members, as in a Python class.
    SeenByBody,
    /// All code inside sees the members, and the inherited ones too, as in a Java class.
    Seen,
    /// The body is a module's. All code inside sees its members, and no local outside it.
    Module,
}

struct Scope {
    parent: ScopeId,
    /// It is `None` for a block.
    namespace: Option<Namespace>,
    /// The function that has a receiver, or imports a wildcard, here.
    wildcard_owner: Option<SymbolIndex>,
}

/// The module or type whose members a scope defines.
#[derive(Clone, Copy)]
struct Namespace {
    owner: SymbolIndex,
    members: Members,
}

#[derive(Clone, Copy, PartialEq)]
enum BindingKind {
    /// A variable that only later code sees.
    Variable,
    /// A variable that all of its scope sees.
    HoistedVariable,
    /// A symbol or an import, which all of its scope sees.
    Definition,
}

#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub value: ExprId,
    space: Space,
    /// Uses from this moment on see it, up to `until`.
    pub since: Moment,
    until: Moment,
    /// Earlier uses see it too, if they see no other binding of this scope.
    hoisted: bool,
    /// It names a definition or an import, so using it is a reference to a symbol.
    pub is_definition: bool,
    /// The symbol that was open when it was made.
    owner: SymbolIndex,
}

/// What a bare name turns out to mean.
pub(super) enum Meaning {
    Local(Binding),
    /// It is a member of the type whose body it stands directly in.
    MemberOf(SymbolIndex),
    /// It is for the linker to find, from this symbol outwards.
    Free(SymbolIndex),
}

pub(super) struct Scopes {
    all: Vec<Scope>,
    /// The bindings of each name in each scope, oldest first.
    bindings: FxHashMap<(ScopeId, Name), SmallVec<[Binding; 1]>>,
    pub current: ScopeId,
}

impl Scopes {
    pub fn new() -> Self {
        let namespace = Some(Namespace { owner: TOP_LEVEL, members: Members::Module });
        let file = Scope { parent: FILE_SCOPE, namespace, wildcard_owner: None };
        Self { all: vec![file], bindings: FxHashMap::default(), current: FILE_SCOPE }
    }

    /// Enters a new scope, and returns the one that was current.
    fn push(&mut self, namespace: Option<Namespace>) -> ScopeId {
        self.all.push(Scope { parent: self.current, namespace, wildcard_owner: None });
        mem::replace(&mut self.current, self.all.len() - 1)
    }

    /// A scope and all those around it, innermost first.
    fn outwards(&self, from: ScopeId) -> impl Iterator<Item = ScopeId> {
        iter::successors(Some(from), |&scope| if scope == FILE_SCOPE { None } else { Some(self.all[scope].parent) })
    }

    fn is_block(&self, scope: ScopeId) -> bool {
        self.all[scope].namespace.is_none()
    }

    fn bindings_of(&self, scope: ScopeId, name: Name) -> &[Binding] {
        self.bindings.get(&(scope, name)).map_or(&[], SmallVec::as_slice)
    }

    /// The binding of one scope that a use sees: the latest before it, or else the first hoisted one after it.
    fn visible_binding(&self, scope: ScopeId, name: Name, space: Space, used_at: Moment) -> Option<Binding> {
        let bindings = self.bindings.get(&(scope, name))?;
        let (earlier, later) = bindings.split_at(bindings.partition_point(|binding| binding.since <= used_at));
        let fits = |binding: &&Binding| binding.space.overlaps(space) && used_at < binding.until;
        if let Some(binding) = earlier.iter().rev().find(fits) {
            return Some(*binding);
        }
        later.iter().filter(fits).find(|binding| binding.hoisted).copied()
    }

    /// The symbols whose code has a local variable of this name, in no order.
    pub fn owners_of_variables(&self, name: Name) -> Vec<SymbolIndex> {
        let mut owners = Vec::new();
        for scope in (0..self.all.len()).filter(|&scope| self.is_block(scope)) {
            let variables = self.bindings_of(scope, name).iter().filter(|binding| !binding.is_definition);
            owners.extend(variables.map(|binding| binding.owner));
        }
        owners
    }

    /// What `name` means where it is used in the scope `from`.
    pub fn meaning(&self, from: ScopeId, name: Name, space: Space, used_at: Moment) -> Meaning {
        // The innermost symbol passed so far in which the linker may find a name that this file does not define.
        let mut linker_start = None;
        for id in self.outwards(from) {
            let scope = &self.all[id];
            let Some(Namespace { owner, members }) = scope.namespace else {
                if let Some(binding) = self.visible_binding(id, name, space, used_at) {
                    return Meaning::Local(binding);
                }
                linker_start = linker_start.or(scope.wildcard_owner);
                continue;
            };
            match members {
                Members::SeenByBody if id == from => {
                    let binding = self.visible_binding(id, name, space, used_at);
                    if binding.is_some_and(|binding| binding.since <= used_at) {
                        return Meaning::MemberOf(owner);
                    }
                }
                Members::Hidden | Members::SeenByBody => {}
                Members::Seen => {
                    let start = *linker_start.get_or_insert(owner);
                    if self.visible_binding(id, name, space, used_at).is_some() {
                        return Meaning::Free(start);
                    }
                }
                Members::Module => return Meaning::Free(linker_start.unwrap_or(owner)),
            }
        }
        Meaning::Free(TOP_LEVEL)
    }
}

impl Collector {
    /// Starts a block, and returns the scope around it. Pass that to [`Self::leave`] at the block's end.
    pub fn enter(&mut self) -> ScopeId {
        self.scopes.push(None)
    }

    /// Starts the body of the open type or module, and returns the scope around it. What is bound in the body becomes
    /// a member. Closing the symbol leaves the body too.
    pub fn enter_members(&mut self, members: Members) -> ScopeId {
        self.scopes.push(Some(Namespace { owner: self.current, members }))
    }

    /// Makes `outer` the current scope again.
    pub fn leave(&mut self, outer: ScopeId) {
        self.scopes.current = outer;
    }

    /// The current scope, which a reader can keep in order to [`Self::hoist`] names into it later.
    pub fn scope(&self) -> ScopeId {
        self.scopes.current
    }

    /// The module or type whose body the current scope is. It is `None` in a function or any other block.
    pub fn namespace(&self) -> Option<SymbolIndex> {
        self.scopes.all[self.scope()].namespace.map(|namespace| namespace.owner)
    }

    /// Whether the current scope is the file's top level, or the body of a module in it.
    pub fn in_module(&self) -> bool {
        self.scopes.all[self.scope()].namespace.is_some_and(|namespace| namespace.members == Members::Module)
    }

    /// Binds a variable from here to the end of the scope, as `let` does. Binding the name again shadows it. A use of
    /// a local variable stands for its value, and is no reference by itself.
    pub fn bind(&mut self, name: &str, space: Space, value: ExprId) {
        self.push_binding(self.scope(), name, space, value, BindingKind::Variable, Reach::Both);
    }

    /// Binds a variable in all of `scope`, even for earlier uses, as JavaScript's `var` does in its function.
    pub fn hoist(&mut self, scope: ScopeId, name: &str, space: Space, value: ExprId) {
        self.push_binding(scope, name, space, value, BindingKind::HoistedVariable, Reach::Both);
    }

    /// Binds an import or a symbol in all of this scope. A use of the name can be a reference to it. If the name
    /// becomes a member, `reach` says who sees it.
    pub fn define(&mut self, name: &str, space: Space, value: ExprId, reach: Reach) {
        self.push_binding(self.scope(), name, space, value, BindingKind::Definition, reach);
    }

    /// Does what [`Self::define`] does for a symbol of this file, and gives the expression that stands for the symbol.
    pub fn define_symbol(&mut self, name: &str, space: Space, symbol: SymbolIndex, reach: Reach) -> ExprId {
        let value = self.add(Expr::Symbol(symbol));
        self.define(name, space, value, reach);
        value
    }

    fn push_binding(
        &mut self,
        scope: ScopeId,
        name: &str,
        space: Space,
        value: ExprId,
        kind: BindingKind,
        reach: Reach,
    ) {
        let (text, name) = (name, self.name(name));
        let namespace = self.scopes.all[scope].namespace;
        if let Some(Namespace { owner, .. }) = namespace {
            self.members.push(Member { owner, name, space, reach, value });
        }
        let binding = Binding {
            value,
            space,
            since: self.now(),
            until: Moment::MAX,
            // All of a type's or module's body sees a member, wherever it is bound.
            hoisted: kind != BindingKind::Variable || namespace.is_some(),
            is_definition: kind == BindingKind::Definition,
            owner: self.current,
        };
        if self.is_checking() {
            let first = self.scopes.bindings_of(scope, name).first().copied();
            self.note_binding(text, name, binding, if kind == BindingKind::HoistedVariable { first } else { None });
        }
        self.scopes.bindings.entry((scope, name)).or_default().push(binding);
    }

    fn now(&self) -> Moment {
        self.drafts.len() as Moment
    }

    /// Adds a member from outside its owner's body, as `self.name = value` does. It binds no name in any scope.
    pub fn add_member(&mut self, owner: SymbolIndex, name: &str, space: Space, value: ExprId, reach: Reach) {
        let name = self.name(name);
        self.members.push(Member { owner, name, space, reach, value });
    }

    /// Imports every member of `from` into this scope, as `from shop import *` does.
    pub fn wildcard(&mut self, from: ExprId, reach: Reach) {
        let owner = self.leave_names_to_linker();
        self.add_member(owner, special::WILDCARD, Space::ANY, from, reach);
    }

    /// Records that the module around this point offers `value` as `name`, where no public symbol shows that. It binds
    /// no name. With [`special::WILDCARD`] as the name, all that `value` exports is offered.
    pub fn export(&mut self, name: &str, value: ExprId) {
        self.export_as(special::EXPORT, name, value);
    }

    /// The same, with a `marker` that says which sort of export it is.
    pub fn export_as(&mut self, marker: &str, name: &str, value: ExprId) {
        if self.in_module()
            && let Some(module) = self.namespace()
        {
            let entry = self.labelled(name, value);
            self.add_member(module, marker, Space::ANY, entry, Reach::Outside);
        }
    }

    /// Records that a symbol is no promise to users, however public it is.
    pub fn hide(&mut self, symbol: SymbolIndex) {
        self.add_member(symbol, special::HIDDEN, Space::ANY, UNKNOWN, Reach::Inside);
    }

    /// Has the linker start at this scope's symbol for names that no block binds, and returns that symbol.
    pub(super) fn leave_names_to_linker(&mut self) -> SymbolIndex {
        let owner = self.namespace().unwrap_or(self.current);
        self.scopes.all[self.scopes.current].wildcard_owner = Some(owner);
        owner
    }

    /// The value that `name` was last given in this very scope.
    pub fn bound_here(&mut self, name: &str) -> Option<ExprId> {
        let name = self.name(name);
        let latest = self.scopes.bindings_of(self.scope(), name).last()?;
        Some(latest.value)
    }

    /// The symbol that `name` stands for, if that is what it was last bound to in this very scope.
    pub fn symbol_bound_here(&mut self, name: &str) -> Option<SymbolIndex> {
        let value = self.bound_here(name)?;
        match self.drafts[value.index()] {
            Draft::Expr(Expr::Symbol(symbol)) => Some(symbol),
            _ => None,
        }
    }

    /// Whether a variable of this name is bound so far, in a block around this point or in the body that is being
    /// read. A function does not see the variables of the type or module around it.
    pub fn has_variable(&mut self, name: &str) -> bool {
        let name = self.name(name);
        let is_variable = |binding: &Binding| !binding.is_definition && binding.space == Space::VALUE;
        for scope in self.scopes.outwards(self.scope()) {
            let is_bound = self.scopes.bindings_of(scope, name).iter().any(is_variable);
            if !self.scopes.is_block(scope) {
                let is_around_function = scope != self.scope() && self.symbols[self.current.index()].kind.is_callable();
                return is_bound && !is_around_function;
            }
            if is_bound {
                return true;
            }
        }
        false
    }

    /// Whether `name` means a local variable at this point, and no symbol or import.
    pub fn means_variable(&mut self, name: &str, space: Space) -> bool {
        let name = self.name(name);
        let meaning = self.scopes.meaning(self.scope(), name, space, self.now());
        matches!(meaning, Meaning::Local(binding) if !binding.is_definition)
    }

    /// The innermost block that has bound `name` so far, and the value that it first gave it.
    pub fn local(&mut self, name: &str) -> Option<(ScopeId, ExprId)> {
        let name = self.name(name);
        for scope in self.scopes.outwards(self.scope()) {
            if self.scopes.is_block(scope)
                && let Some(first) = self.scopes.bindings_of(scope, name).first()
            {
                return Some((scope, first.value));
            }
        }
        None
    }

    /// Ends the binding of `name` to `value` in this scope, so that later uses see the binding before it. A type test
    /// such as `isinstance(shape, Circle)` holds only in its branch.
    pub fn expire(&mut self, name: &str, value: ExprId) {
        let name = self.name(name);
        let now = self.now();
        let Some(bindings) = self.scopes.bindings.get_mut(&(self.scopes.current, name)) else { return };
        if let Some(binding) = bindings.iter_mut().rev().find(|binding| binding.value == value) {
            binding.until = now;
        }
    }
}
