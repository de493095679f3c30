//! Scopes and the names bound in them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::collector::{Collector, Draft};
use crate::semantics::facts::{Expr, ExprId, Member, Name, Reach, Space, SymbolIndex, TOP_LEVEL, special};

pub type ScopeId = usize;

/// Whether a bare name can mean a member of the type or module around it.
#[derive(Clone, Copy, PartialEq)]
pub enum Members {
    /// Members need `this.` or `Self::`.
    Hidden,
    /// Only code directly in the body sees them, as in a Python class.
    SeenByBody,
    /// Inherited members are seen too, as in a Java class.
    Seen,
    Module,
}

struct Scope {
    parent: ScopeId,
    /// The module or type whose members this scope defines.
    namespace: Option<(SymbolIndex, Members)>,
    /// The function that has a receiver, or imports a wildcard, here.
    wildcard_owner: Option<SymbolIndex>,
}

#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub value: ExprId,
    space: Space,
    /// Uses from this draft on see it, up to `until`.
    since: u32,
    until: u32,
    /// Earlier uses see it too, if they see no other binding of this scope.
    hoisted: bool,
    /// It names a definition or an import, so using it is a reference to a symbol.
    pub is_definition: bool,
}

pub(super) enum Meaning {
    Local(Binding),
    MemberOf(SymbolIndex),
    /// For the linker to find, from this symbol outwards.
    Free(SymbolIndex),
}

pub(super) struct Scopes {
    scopes: Vec<Scope>,
    bindings: FxHashMap<(ScopeId, Name), SmallVec<[Binding; 1]>>,
    pub current: ScopeId,
}

impl Scopes {
    pub fn new() -> Self {
        let file = Scope { parent: 0, namespace: Some((TOP_LEVEL, Members::Module)), wildcard_owner: None };
        Self { scopes: vec![file], bindings: FxHashMap::default(), current: 0 }
    }

    fn outwards(&self, from: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(from), |&scope| (scope != 0).then(|| self.scopes[scope].parent))
    }

    fn binding(&self, scope: ScopeId, name: Name, space: Space, at: u32) -> Option<Binding> {
        let bindings = self.bindings.get(&(scope, name))?;
        let (earlier, later) = bindings.split_at(bindings.partition_point(|b| b.since <= at));
        let fits = |binding: &&Binding| binding.space.overlaps(space) && at < binding.until;
        let hoisted = || later.iter().filter(fits).find(|binding| binding.hoisted);
        earlier.iter().rev().find(fits).or_else(hoisted).copied()
    }

    pub fn meaning(&self, from: ScopeId, name: Name, space: Space, at: u32) -> Meaning {
        // The innermost place where the linker may find a name that this file does not define.
        let mut first_open = None;
        for id in self.outwards(from) {
            let scope = &self.scopes[id];
            let binding = || self.binding(id, name, space, at);
            match scope.namespace {
                None => match binding() {
                    Some(binding) => return Meaning::Local(binding),
                    None => first_open = first_open.or(scope.wildcard_owner),
                },
                Some((owner, Members::SeenByBody)) if id == from => {
                    if binding().is_some_and(|binding| binding.since <= at) {
                        return Meaning::MemberOf(owner);
                    }
                }
                Some((_, Members::Hidden | Members::SeenByBody)) => {}
                Some((owner, members)) => {
                    let open = *first_open.get_or_insert(owner);
                    if members == Members::Module || binding().is_some() {
                        return Meaning::Free(open);
                    }
                }
            }
        }
        Meaning::Free(TOP_LEVEL)
    }
}

impl Collector {
    /// Starts a block. Pass the result to [`Self::leave`].
    pub fn enter(&mut self) -> ScopeId {
        self.push_scope(None)
    }

    /// Starts the body of the open type or module. What is bound in it becomes a member.
    pub fn enter_members(&mut self, members: Members) -> ScopeId {
        self.push_scope(Some((self.current, members)))
    }

    fn push_scope(&mut self, namespace: Option<(SymbolIndex, Members)>) -> ScopeId {
        let scopes = &mut self.scopes;
        scopes.scopes.push(Scope { parent: scopes.current, namespace, wildcard_owner: None });
        std::mem::replace(&mut scopes.current, scopes.scopes.len() - 1)
    }

    pub fn leave(&mut self, outer: ScopeId) {
        self.scopes.current = outer;
    }

    pub fn scope(&self) -> ScopeId {
        self.scopes.current
    }

    /// The module or type whose body this is, if it is no function's or block's.
    pub fn namespace(&self) -> Option<SymbolIndex> {
        self.scopes.scopes[self.scopes.current].namespace.map(|(owner, _)| owner)
    }

    pub fn in_module(&self) -> bool {
        matches!(self.scopes.scopes[self.scopes.current].namespace, Some((_, Members::Module)))
    }

    /// Binds a variable from here to the end of the scope.
    pub fn bind(&mut self, name: &str, space: Space, value: ExprId) {
        self.push_binding(self.scopes.current, name, space, value, (false, false), Reach::Both);
    }

    /// Binds a variable in all of `scope`.
    pub fn hoist(&mut self, scope: ScopeId, name: &str, space: Space, value: ExprId) {
        self.push_binding(scope, name, space, value, (true, false), Reach::Both);
    }

    /// Binds an import or a symbol in all of this scope.
    pub fn define(&mut self, name: &str, space: Space, value: ExprId, reach: Reach) {
        self.push_binding(self.scopes.current, name, space, value, (true, true), reach);
    }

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
        (hoisted, is_definition): (bool, bool),
        reach: Reach,
    ) {
        let name = self.name(name);
        if let Some((owner, _)) = self.scopes.scopes[scope].namespace {
            self.members.push(Member { owner, name, space, reach, value });
        }
        let hoisted = hoisted || self.scopes.scopes[scope].namespace.is_some();
        let since = self.drafts.len() as u32;
        let binding = Binding { value, space, since, until: u32::MAX, hoisted, is_definition };
        self.scopes.bindings.entry((scope, name)).or_default().push(binding);
    }

    /// Adds a member from outside its owner's body, as `self.name = value` does.
    pub fn add_member(&mut self, owner: SymbolIndex, name: &str, space: Space, value: ExprId, reach: Reach) {
        let name = self.name(name);
        self.members.push(Member { owner, name, space, reach, value });
    }

    /// Imports every member of `from` into this scope.
    pub fn wildcard(&mut self, from: ExprId, reach: Reach) {
        let owner = self.leave_names_to_linker();
        self.add_member(owner, special::WILDCARD, Space::ANY, from, reach);
    }

    /// Has the linker start at the open symbol for names that this scope does not bind.
    pub(super) fn leave_names_to_linker(&mut self) -> SymbolIndex {
        let owner = self.namespace().unwrap_or(self.current);
        self.scopes.scopes[self.scopes.current].wildcard_owner = Some(owner);
        owner
    }

    /// The value that `name` was last given in this very scope.
    pub fn bound_here(&mut self, name: &str) -> Option<ExprId> {
        let key = (self.scopes.current, self.name(name));
        self.scopes.bindings.get(&key)?.last().map(|binding| binding.value)
    }

    /// The symbol that `name` was last defined as in this very scope.
    pub fn symbol_bound_here(&mut self, name: &str) -> Option<SymbolIndex> {
        let value = self.bound_here(name)?;
        match self.drafts[value.index()] {
            Draft::Expr(Expr::Symbol(symbol)) => Some(symbol),
            _ => None,
        }
    }

    /// Whether a variable of this name is bound so far, in a block or in the body being read.
    pub fn has_variable(&mut self, name: &str) -> bool {
        let (name, mut in_function) = (self.name(name), false);
        for scope in self.scopes.outwards(self.scopes.current) {
            let is_block = self.scopes.scopes[scope].namespace.is_none();
            let bindings = self.scopes.bindings.get(&(scope, name)).filter(|_| is_block || !in_function);
            if bindings.is_some_and(|bindings| {
                bindings.iter().any(|binding| !binding.is_definition && binding.space == Space::VALUE)
            }) {
                return true;
            }
            in_function = self.symbols[self.current.index()].kind.is_callable();
            if !is_block {
                break;
            }
        }
        false
    }

    /// The innermost block that has bound `name` so far, and the value that it first gave it.
    pub fn local(&mut self, name: &str) -> Option<(ScopeId, ExprId)> {
        let name = self.name(name);
        let mut blocks = self.scopes.outwards(self.scopes.current);
        blocks.find_map(|scope| {
            let is_block = self.scopes.scopes[scope].namespace.is_none();
            Some((scope, self.scopes.bindings.get(&(scope, name)).filter(|_| is_block)?[0].value))
        })
    }

    /// Ends the binding of `name` to `value` in this scope: a type test holds only in its branch.
    pub fn expire(&mut self, name: &str, value: ExprId) {
        let key = (self.scopes.current, self.name(name));
        let bindings = self.scopes.bindings.get_mut(&key).into_iter().flatten();
        if let Some(binding) = bindings.rev().find(|binding| binding.value == value) {
            binding.until = self.drafts.len() as u32;
        }
    }
}
