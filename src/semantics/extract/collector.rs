//! What a language's reader reports to: the expressions and references of one file.
//!
//! Its scopes are in `scopes`, and its symbols in `declare`.

use rustc_hash::FxHashMap;

use super::outline::Definition;
use super::scopes::{ScopeId, Scopes};
use super::tree::Node;
use crate::base::kinds::{EdgeKind, Reason};
use crate::semantics::facts::{
    Expr, ExprId, Member, Name, NameHash, Names, Reference, Space, Symbol, SymbolIndex, TOP_LEVEL, UNKNOWN, special,
};

/// Keeps the work linear for a call with thousands of lambdas.
const MAX_ARGUMENTS_BEFORE_LAMBDA: usize = 16;

/// An expression as read. A name can be defined after its use, so names wait for the file's end.
pub(super) enum Draft {
    Use { scope: ScopeId, name: Name, space: Space },
    Expr(Expr),
}

pub struct Collector {
    pub(super) names: Names,
    name_ids: FxHashMap<NameHash, Name>,
    /// An index here also serves as a point in time, to order bindings against uses.
    pub(super) drafts: Vec<Draft>,
    pub(super) symbols: Vec<Symbol>,
    /// Parallel to `symbols`.
    pub(super) definitions: Vec<Definition>,
    pub(super) members: Vec<Member>,
    pub(super) references: Vec<Reference>,
    pub(super) scopes: Scopes,
    pub(super) current: SymbolIndex,
    pub(super) package: Option<Name>,
    /// The values of the `return` statements of each function that is open.
    returns: Vec<Vec<ExprId>>,
    pub shortfall: Option<Reason>,
}

impl Collector {
    pub(super) fn new(root: Node) -> Self {
        let mut collector = Self {
            names: Names::default(),
            name_ids: FxHashMap::default(),
            drafts: vec![Draft::Expr(Expr::Unknown)],
            symbols: Vec::new(),
            definitions: Vec::new(),
            members: Vec::new(),
            references: Vec::new(),
            scopes: Scopes::new(),
            current: TOP_LEVEL,
            package: None,
            returns: Vec::new(),
            shortfall: None,
        };
        // Rough sizes, which save most of the regrowing.
        let nodes = root.descendants().size_hint().0;
        collector.drafts.reserve(nodes / 2);
        collector.references.reserve(nodes / 6);
        collector.name_ids.reserve(nodes / 12);
        collector.open_file(root);
        collector
    }

    pub fn name(&mut self, text: &str) -> Name {
        *self.name_ids.entry(NameHash::of(text)).or_insert_with(|| self.names.push(text))
    }

    pub fn set_package(&mut self, name: &str) {
        self.package = Some(self.name(name));
    }

    pub fn add(&mut self, expr: Expr) -> ExprId {
        self.drafts.push(Draft::Expr(expr));
        ExprId(self.drafts.len() as u32 - 1)
    }

    /// What `name` means at this point of the file.
    pub fn lookup(&mut self, name: &str, space: Space) -> ExprId {
        let name = self.name(name);
        self.drafts.push(Draft::Use { scope: self.scopes.current, name, space });
        ExprId(self.drafts.len() as u32 - 1)
    }

    pub fn import(&mut self, specifier: &str) -> ExprId {
        let specifier = self.name(specifier);
        self.add(Expr::Import(specifier))
    }

    pub fn member(&mut self, base: ExprId, name: &str, space: Space) -> ExprId {
        let name = self.name(name);
        self.add(Expr::Member { base, name, space })
    }

    pub fn call(&mut self, callee: ExprId, args: Vec<ExprId>) -> ExprId {
        self.add(Expr::Call { callee, args: args.into() })
    }

    /// A call that the language makes for the programmer, as a loop does. It is not a reference.
    pub fn implicit_call(&mut self, receiver: ExprId, method: &str) -> ExprId {
        if receiver == UNKNOWN {
            return UNKNOWN;
        }
        let callee = self.member(receiver, method, Space::CALL);
        self.call(callee, Vec::new())
    }

    /// The item at `position` of a tuple.
    pub fn item(&mut self, tuple: ExprId, position: usize) -> ExprId {
        self.member(tuple, &position.to_string(), Space::VALUE)
    }

    pub fn instance(&mut self, of: ExprId) -> ExprId {
        self.add(Expr::Instance(of))
    }

    pub fn type_of(&mut self, value: ExprId) -> ExprId {
        self.add(Expr::TypeOf(value))
    }

    pub fn apply(&mut self, generic: ExprId, args: Vec<ExprId>) -> ExprId {
        if args.is_empty() { generic } else { self.add(Expr::Apply(generic, args.into())) }
    }

    /// A value of one of the language's own types.
    pub fn library(&mut self, name: &str, args: Vec<ExprId>) -> ExprId {
        let name = self.name(name);
        let generic = self.add(Expr::Library(name));
        let applied = self.apply(generic, args);
        self.instance(applied)
    }

    pub fn union(&mut self, options: Vec<ExprId>) -> ExprId {
        self.add(Expr::Union(options.into()))
    }

    pub fn first(&mut self, options: &[ExprId]) -> ExprId {
        self.add(Expr::First(options.into()))
    }

    pub fn function(&mut self, params: Vec<ExprId>, returns: ExprId) -> ExprId {
        self.add(Expr::Function { params: params.into(), returns })
    }

    /// `self` or `this` inside `class`: an instance of it, or of a subclass.
    pub fn receiver(&mut self, class: SymbolIndex) -> ExprId {
        let bound = self.instance_of(class);
        self.type_variable(special::SELF, bound)
    }

    /// A value whose type is the type parameter `name`.
    pub fn type_variable(&mut self, name: &str, bound: ExprId) -> ExprId {
        let name = self.name(name);
        self.add(Expr::Param { name, bound })
    }

    /// The call so far, from which a lambda that is its next argument gets its parameter types.
    pub fn partial_call(&mut self, callee: ExprId, earlier: &[ExprId]) -> Option<ExprId> {
        self.labelled_call(callee, earlier, "")
    }

    /// Like [`Self::partial_call`], for a lambda that is passed by name.
    pub fn labelled_call(&mut self, callee: ExprId, earlier: &[ExprId], label: &str) -> Option<ExprId> {
        let lambda = self.labelled(label, UNKNOWN);
        (earlier.len() < MAX_ARGUMENTS_BEFORE_LAMBDA).then(|| self.call(callee, [earlier, &[lambda]].concat()))
    }

    /// An argument passed by name, or by position if `label` is empty.
    pub fn labelled(&mut self, label: &str, value: ExprId) -> ExprId {
        if label.is_empty() {
            return value;
        }
        let label = self.name(label);
        self.add(Expr::Keyword(label, value))
    }

    /// The member of the package without a name that a dotted `path` spells.
    pub fn absolute(&mut self, path: &str, space: Space) -> ExprId {
        let (packages, name) = path.rsplit_once('.').unwrap_or(("", path));
        let root = self.import("");
        let base = packages.split_terminator('.').fold(root, |base, name| self.member(base, name, Space::TYPE));
        self.member(base, name, space)
    }

    pub fn tuple(&mut self, items: Vec<ExprId>) -> ExprId {
        self.add(Expr::Tuple(items.into()))
    }

    /// An instance of a type of this file.
    pub fn instance_of(&mut self, class: SymbolIndex) -> ExprId {
        let class = self.add(Expr::Symbol(class));
        self.instance(class)
    }

    /// The parameter at `position` of a lambda passed to `call`, from [`Self::partial_call`].
    pub fn callback_param(&mut self, call: Option<ExprId>, position: usize) -> ExprId {
        call.map_or(UNKNOWN, |call| self.add(Expr::CallbackParam { call, position: Some(position as u32) }))
    }

    /// Records that the open symbol uses `expr` at `node`.
    pub fn refer(&mut self, kind: EdgeKind, expr: ExprId, node: Node) -> ExprId {
        self.references.push(Reference { from: self.current, kind, expr, line: node.line() });
        expr
    }

    /// Records a use of the name that `node` spells.
    pub fn refer_name(&mut self, kind: EdgeKind, node: Node, space: Space) -> ExprId {
        let found = self.lookup(node.text(), space);
        self.refer(kind, found, node)
    }

    /// Records a call whose callee's name is at `node`, and gives its result.
    pub fn refer_call(&mut self, callee: ExprId, args: Vec<ExprId>, node: Node) -> ExprId {
        let call = self.call(callee, args);
        self.refer(EdgeKind::Call, call, node)
    }

    /// Starts gathering `return` statements, for a function that may not declare its type.
    pub fn begin_returns(&mut self) {
        self.returns.push(Vec::new());
    }

    pub fn returned(&mut self, value: ExprId) {
        if let Some(values) = self.returns.last_mut() {
            values.push(value);
        }
    }

    pub fn end_returns(&mut self) -> ExprId {
        let values = self.returns.pop().unwrap_or_default();
        self.union(values)
    }
}
