//! The [`Collector`], which a language's reader reports to, and its methods for expressions and references.
//!
//! Its methods for names are in `scopes`, those that open and close symbols in `declare`, those that fill in the
//! open symbol in `describe`, and those for fields and their uses in `fields`.
//!
//! Invariant: drafts are only ever appended. An [`ExprId`] therefore stays valid, and also tells when it was made.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::Purpose;
use super::details::Described;
use super::node::Node;
use super::outline::Definition;
use super::scopes::{ScopeId, Scopes};
use super::spots::Spots;
use crate::base::kinds::{EdgeKind, Reason};
use crate::semantics::facts::{
    Demand, Expr, ExprId, Member, Name, NameHash, Names, Need, Reference, Space, Symbol, SymbolIndex, TOP_LEVEL,
    Typing, UNKNOWN, special,
};

/// Keeps the work linear for a call with thousands of lambdas.
const MAX_ARGUMENTS_BEFORE_LAMBDA: usize = 16;

// These rough ratios size the collector's lists, which saves most of the regrowing.
const NODES_PER_DRAFT: usize = 2;
const NODES_PER_REFERENCE: usize = 6;
const NODES_PER_NAME: usize = 12;

/// An expression as it was read.
pub(super) enum Draft {
    /// A bare name. It can be defined after its use, so it is resolved only at the file's end.
    Use {
        scope: ScopeId,
        name: Name,
        space: Space,
    },
    Expr(Expr),
}

/// Gathers the symbols, names, expressions and references of one file.
///
/// A reader describes each value that it meets as an expression, which tells the linker how to find the value's type:
/// `cart.total()` is `call(member(lookup("cart"), "total"), [])`. [`UNKNOWN`] stands for any value that it cannot
/// describe. An expression makes no edge until it is passed to [`Self::refer`], and one that nothing uses is dropped.
///
/// A type is a value too. `lookup("Cart")` is the class itself, and a variable declared as a `Cart` holds the
/// [`Self::instance`] of that.
pub struct Collector {
    pub(super) names: Names,
    name_ids: FxHashMap<NameHash, Name>,
    /// An index here also serves as a point in time, to order bindings against uses.
    pub(super) drafts: Vec<Draft>,
    pub(super) symbols: Vec<Symbol>,
    /// The definition of each of `symbols`, at the same index.
    pub(super) definitions: Vec<Definition>,
    pub(super) members: Vec<Member>,
    pub(super) references: Vec<Reference>,
    pub(super) demands: Vec<Demand>,
    /// The lines on which the author expects an error, or handles it.
    pub excused: Vec<RangeInclusive<u32>>,
    pub private_names: Vec<String>,
    pub(super) described: Described,
    pub(super) spots: Spots,
    pub(super) typing: Option<Typing>,
    purpose: Purpose,
    pub(super) is_template: bool,
    pub(super) is_rereading: bool,
    pub(super) scopes: Scopes,
    /// The innermost symbol that is open.
    pub(super) current: SymbolIndex,
    pub(super) package: Option<Name>,
    /// The modules that the file imports, as they are written, in order.
    imports: Vec<String>,
    /// The values of the `return` statements of each function that is open.
    returns: Vec<Vec<ExprId>>,
    /// The fields that are declared so far, by their owner and name.
    pub(super) fields: FxHashMap<(SymbolIndex, Name), SymbolIndex>,
    /// A reader sets this if it knows that it has missed a part of the file.
    pub shortfall: Option<Reason>,
}

impl Collector {
    /// A collector in which the file's top level is open.
    pub(super) fn new(root: Node, purpose: Purpose) -> Self {
        let mut collector = Self {
            names: Names::default(),
            name_ids: FxHashMap::default(),
            drafts: vec![Draft::Expr(Expr::Unknown)],
            symbols: Vec::new(),
            definitions: Vec::new(),
            members: Vec::new(),
            references: Vec::new(),
            demands: Vec::new(),
            excused: Vec::new(),
            private_names: Vec::new(),
            described: Described::default(),
            spots: Spots::default(),
            typing: None,
            purpose,
            is_template: false,
            is_rereading: false,
            scopes: Scopes::new(),
            current: TOP_LEVEL,
            package: None,
            imports: Vec::new(),
            returns: Vec::new(),
            fields: FxHashMap::default(),
            shortfall: None,
        };
        let (node_count, _) = root.descendants().size_hint();
        collector.drafts.reserve(node_count / NODES_PER_DRAFT);
        collector.references.reserve(node_count / NODES_PER_REFERENCE);
        collector.name_ids.reserve(node_count / NODES_PER_NAME);
        collector.open_file(root);
        collector
    }

    /// Interns a string. The same text always gives the same name.
    pub fn name(&mut self, text: &str) -> Name {
        *self.name_ids.entry(NameHash::of(text)).or_insert_with(|| self.names.push(text))
    }

    /// Records the package that the file declares, as in Java's `package a.b;`.
    pub fn set_package(&mut self, name: &str) {
        self.package = Some(self.name(name));
    }

    /// Adds any expression. The common ones have methods of their own below.
    pub fn add(&mut self, expr: Expr) -> ExprId {
        self.add_draft(Draft::Expr(expr))
    }

    fn add_draft(&mut self, draft: Draft) -> ExprId {
        self.drafts.push(draft);
        ExprId(self.drafts.len() as u32 - 1)
    }

    /// What the bare `name` means at this point of the file. Only bindings whose space overlaps `space` count.
    pub fn lookup(&mut self, name: &str, space: Space) -> ExprId {
        let draft = Draft::Use { scope: self.scopes.current, name: self.name(name), space };
        let used = self.add_draft(draft);
        self.note_use(name, used)
    }

    /// The module that the language's rules find for a specifier such as `./cart`. It binds no name.
    pub fn import(&mut self, specifier: &str) -> ExprId {
        self.note_import(specifier);
        let specifier = self.name(specifier);
        self.add(Expr::Import(specifier))
    }

    /// Notes that the file imports a module. A language that imports by name calls this with the whole path.
    pub fn note_import(&mut self, module: &str) {
        if !module.is_empty() {
            self.imports.push(module.to_owned());
        }
    }

    pub fn imports(&self) -> &[String] {
        &self.imports
    }

    /// The value of `base.name`, where `base` is a module, a type or an instance.
    pub fn member(&mut self, base: ExprId, name: &str, space: Space) -> ExprId {
        let expr = Expr::Member { base, name: self.name(name), space };
        let member = self.add(expr);
        self.note_use(name, member)
    }

    /// The result of `callee(args)`. Use [`Self::refer_call`] for a call that should be an edge.
    pub fn call(&mut self, callee: ExprId, args: Vec<ExprId>) -> ExprId {
        self.add(Expr::Call { callee, args: args.into() })
    }

    /// The result of `receiver.method()`, where the language makes the call for the programmer, as a loop does. It is
    /// not a reference.
    pub fn implicit_call(&mut self, receiver: ExprId, method: &str) -> ExprId {
        if receiver == UNKNOWN {
            return UNKNOWN;
        }
        let callee = self.member(receiver, method, Space::CALL);
        self.call(callee, Vec::new())
    }

    /// The element at `position` of a tuple.
    pub fn item(&mut self, tuple: ExprId, position: usize) -> ExprId {
        self.member(tuple, &position.to_string(), Space::VALUE)
    }

    /// A value of the type `of`.
    pub fn instance(&mut self, of: ExprId) -> ExprId {
        self.add(Expr::Instance(of))
    }

    /// The type of a value, which is the reverse of [`Self::instance`].
    pub fn type_of(&mut self, value: ExprId) -> ExprId {
        self.add(Expr::TypeOf(value))
    }

    /// A generic type or function with its type arguments, as in `List<Cart>`. The arguments are instances.
    pub fn apply(&mut self, generic: ExprId, args: Vec<ExprId>) -> ExprId {
        if args.is_empty() { generic } else { self.add(Expr::Apply(generic, args.into())) }
    }

    /// A value of one of the language's own types, whatever the file calls by that name. A list of carts is
    /// `library("list", vec![cart])`.
    pub fn library(&mut self, name: &str, args: Vec<ExprId>) -> ExprId {
        let name = self.name(name);
        let generic = self.add(Expr::Library(name));
        let applied = self.apply(generic, args);
        self.instance(applied)
    }

    /// A value that may be any of the options, as that of a conditional expression may.
    pub fn union(&mut self, options: Vec<ExprId>) -> ExprId {
        self.add(Expr::Union(options.into()))
    }

    /// The first of the options whose value is known, such as a variable's declared type and else its initial value.
    pub fn first(&mut self, options: &[ExprId]) -> ExprId {
        self.add(Expr::First(options.into()))
    }

    /// A lambda, or a value of a function type.
    pub fn function(&mut self, params: Vec<ExprId>, returns: ExprId) -> ExprId {
        self.add(Expr::Function { params: params.into(), returns })
    }

    /// The value of `self` or `this` inside `class`: an instance of it, or of a subclass.
    pub fn receiver(&mut self, class: SymbolIndex) -> ExprId {
        let bound = self.instance_of(class);
        self.type_variable(special::SELF, bound)
    }

    /// A value whose type is the type parameter `name`. `bound` is an instance of what that type must extend.
    pub fn type_variable(&mut self, name: &str, bound: ExprId) -> ExprId {
        let name = self.name(name);
        self.add(Expr::Param { name, bound })
    }

    /// The call with its `earlier` arguments, from which a lambda that is its next argument gets its parameter types.
    /// Pass it to [`Self::callback_param`]. It is `None` if there are too many earlier arguments.
    pub fn partial_call(&mut self, callee: ExprId, earlier: &[ExprId]) -> Option<ExprId> {
        self.labelled_call(callee, earlier, "")
    }

    /// Like [`Self::partial_call`], for a lambda that is passed by name.
    pub fn labelled_call(&mut self, callee: ExprId, earlier: &[ExprId], label: &str) -> Option<ExprId> {
        let lambda = self.labelled(label, UNKNOWN);
        if earlier.len() >= MAX_ARGUMENTS_BEFORE_LAMBDA {
            return None;
        }
        Some(self.call(callee, [earlier, &[lambda]].concat()))
    }

    /// An argument that is passed by name, or by position if `label` is empty.
    pub fn labelled(&mut self, label: &str, value: ExprId) -> ExprId {
        if label.is_empty() {
            return value;
        }
        let label = self.name(label);
        self.add(Expr::Keyword(label, value))
    }

    /// What a dotted path such as `java.util.List` names, starting from the package without a name. `space` is that of
    /// the last part.
    pub fn absolute(&mut self, path: &str, space: Space) -> ExprId {
        let (packages, name) = path.rsplit_once('.').unwrap_or(("", path));
        let mut base = self.import("");
        for package in packages.split_terminator('.') {
            base = self.member(base, package, Space::TYPE);
        }
        self.member(base, name, space)
    }

    /// A tuple, whose elements [`Self::item`] gives back.
    pub fn tuple(&mut self, items: Vec<ExprId>) -> ExprId {
        self.add(Expr::Tuple(items.into()))
    }

    /// An instance of a type of this file.
    pub fn instance_of(&mut self, class: SymbolIndex) -> ExprId {
        let class = self.add(Expr::Symbol(class));
        self.instance(class)
    }

    /// The parameter at `position` of a lambda that is passed to `call`, which comes from [`Self::partial_call`].
    pub fn callback_param(&mut self, call: Option<ExprId>, position: usize) -> ExprId {
        let Some(call) = call else { return UNKNOWN };
        self.add(Expr::CallbackParam { call, position: Some(position as u32) })
    }

    /// Records that the open symbol uses `expr` on the line of `node`, and gives `expr` back. The linker makes an edge
    /// of this kind if the expression leads to a symbol.
    pub fn refer(&mut self, kind: EdgeKind, expr: ExprId, node: Node) -> ExprId {
        self.refer_on_line(kind, expr, node.line())
    }

    /// Like [`Self::refer`], for a name that has no node of its own, such as one inside a string.
    pub fn refer_on_line(&mut self, kind: EdgeKind, expr: ExprId, line: u32) -> ExprId {
        self.references.push(Reference { from: self.current, kind, expr, line });
        expr
    }

    /// Like [`Self::refer_on_line`], on behalf of another symbol than the open one.
    pub fn refer_from(&mut self, from: SymbolIndex, kind: EdgeKind, expr: ExprId, line: u32) {
        self.references.push(Reference { from, kind, expr, line });
    }

    /// Records a use of the name that `node` spells, and gives its value.
    pub fn refer_name(&mut self, kind: EdgeKind, node: Node, space: Space) -> ExprId {
        let value = self.lookup(node.text(), space);
        self.refer(kind, value, node)
    }

    /// Records a call whose callee's name is at `node`, and gives its result.
    pub fn refer_call(&mut self, callee: ExprId, args: Vec<ExprId>, node: Node) -> ExprId {
        let call = self.call(callee, args);
        self.note_use(node.text(), call);
        self.refer(EdgeKind::Call, call, node)
    }

    /// Like [`Self::refer_call`], where the callee is a variable or the like. That is an edge to a function which it
    /// holds, but not to a field which it was read from.
    pub fn refer_call_of_value(&mut self, callee: ExprId, args: Vec<ExprId>, node: Node) -> ExprId {
        let function = self.add(Expr::FirstFunction([callee].into()));
        self.refer_call(function, args.clone(), node);
        self.call(callee, args)
    }

    /// Whether the file is read for a delta. Its facts are then not stored, so a reader may describe more than an index
    /// can afford. It must still give the same symbols.
    pub fn is_checking(&self) -> bool {
        self.purpose == Purpose::Check
    }

    /// Records what the code at `node` needs in order to compile. It does nothing unless [`Self::is_checking`].
    pub fn demand(&mut self, need: Need, node: Node) {
        if self.is_checking() {
            self.demands.push(Demand { from: self.current, line: node.line(), need });
        }
    }

    /// Starts gathering `return` statements, for a function that may not declare its type. Pair it with
    /// [`Self::end_returns`]; the pairs nest as functions do.
    pub fn begin_returns(&mut self) {
        self.returns.push(Vec::new());
    }

    /// Notes the value of a `return` statement. It does nothing unless returns are being gathered.
    pub fn returned(&mut self, value: ExprId) {
        if let Some(values) = self.returns.last_mut() {
            values.push(value);
        }
    }

    /// The union of all that was returned since the matching [`Self::begin_returns`].
    pub fn end_returns(&mut self) -> ExprId {
        let values = self.returns.pop().unwrap_or_default();
        self.union(values)
    }
}
