//! Works out what a type inherits from.
//!
//! Invariant: a lineage starts with its own class, and lists any other class once, after every
//! class that inherits from it. That is the order in which members are looked up. Embedded bases
//! are listed by their depth.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::evaluate::Evaluator;
use super::outside::Outsider;
use super::program::{FileId, GlobalSymbol, symbols_in};
use super::value::{Binding, Value};
use crate::semantics::facts::{Expr, ExprId, Facts, NameHash, TOP_LEVEL};

/// Inherited ancestors beyond this many are dropped.
const MAX_LINEAGE: usize = 256;

/// How deeply the expression of a base is searched for names.
const MAX_BASE_DEPTH: usize = 6;

impl Evaluator<'_> {
    /// Instances of the class and then of its ancestors, in terms of the class's type parameters.
    /// For `class Stack<T> extends List<T>` they are `Stack<T>`, `List<T>` and what that inherits.
    pub fn lineage(&mut self, class: GlobalSymbol) -> Rc<[Value]> {
        if let Some(cached) = self.lineages.get(&class) {
            return cached.clone();
        }
        let open_args = self.program.generics(class).map(|name| Value::type_param(name, Value::Unknown));
        let this = Value::object(class, open_args.collect());
        // A class that inherits from itself finds this placeholder.
        self.lineages.insert(class, Rc::new([this.clone()]));

        let bases = self.direct_bases(class, &this);
        let mut lineage = vec![this];
        for base in bases.iter().flat_map(Value::options) {
            let Value::Object(base_object) = base else {
                lineage.push(base.clone());
                continue;
            };
            let bindings = self.bindings_of(base_object);
            let inherited = self.step(|this| this.lineage(base_object.class)).unwrap_or_default();
            for ancestor in inherited.iter().filter(|ancestor| ancestor.class() != Some(class)) {
                append_ancestor(&mut lineage, ancestor, &bindings);
            }
            lineage.truncate(MAX_LINEAGE);
        }
        // A stub declares only some members, so the rest are inherited from outside.
        if self.is_of_stub(class) && !matches!(lineage.last(), Some(Value::Foreign(_))) {
            lineage.push(Value::Foreign(Outsider::named(self.program.name(class))));
        }
        if self.family.rules.embeds_bases && bases.len() > 1 {
            self.sort_by_depth(class, &mut lineage);
        }
        let lineage: Rc<[Value]> = lineage.into();
        self.lineages.insert(class, lineage.clone());
        lineage
    }

    /// Puts the ancestors that `class` embeds less deeply before the others.
    fn sort_by_depth(&mut self, class: GlobalSymbol, lineage: &mut [Value]) {
        let mut breadth_first = vec![class];
        let mut next = 0;
        while next < breadth_first.len().min(MAX_LINEAGE) {
            for base in self.declared_bases(breadth_first[next]).iter().filter_map(Value::class) {
                if !breadth_first.contains(&base) {
                    breadth_first.push(base);
                }
            }
            next += 1;
        }
        lineage.sort_by_cached_key(|ancestor| {
            breadth_first.iter().position(|&listed| ancestor.class() == Some(listed)).unwrap_or(usize::MAX)
        });
    }

    /// The bases that a class declares, and then those that its extensions add.
    fn direct_bases(&mut self, class: GlobalSymbol, this: &Value) -> Vec<Value> {
        let mut bases = self.declared_bases(class);
        bases.extend(self.provided_bases(class));
        for &extension in self.program.extensions_of(class) {
            // In `impl<U> Source<U> for Stack<U>`, the name `U` stands for the class's own `T`.
            let extended = self.declared_value(extension);
            let mut renaming = Vec::new();
            self.unify(&extended, this, &mut renaming);
            let added = self.declared_bases(extension);
            bases.extend(added.iter().map(|base| base.substitute(&renaming)));
        }
        bases
    }

    /// Works out the lineages of the file's own classes. It must run before any reference.
    ///
    /// A base that is named inside its class's body is looked for among the class's members, which
    /// takes the lineage. A search that started from that name would therefore meet itself.
    pub fn prepare_lineages(&mut self) {
        let program = self.program;
        for (class, declaration) in program.symbols(self.home) {
            if !declaration.bases.is_empty() && declaration.has_instances() {
                self.renew_allowance();
                self.lineage(program.whole(class));
            }
        }
    }

    /// `value` as an instance of `class`, if it is one. A `Stack<Cart>` seen as a `List` is a
    /// `List<Cart>`.
    pub fn seen_as(&mut self, value: &Value, class: GlobalSymbol) -> Option<Value> {
        match value {
            Value::Object(object) if object.class == class => Some(value.clone()),
            Value::Object(object) => {
                let lineage = self.lineage(object.class);
                let ancestor = lineage.iter().find(|ancestor| ancestor.class() == Some(class))?;
                Some(ancestor.substitute(&self.bindings_of(object)))
            }
            Value::Param(param) => self.seen_as(&param.bound, class),
            Value::Union(options) => options.iter().find_map(|option| self.seen_as(option, class)),
            _ => None,
        }
    }
}

/// Puts an ancestor at the end of a lineage. One that is there already moves to the end, so that it
/// follows every class that inherits from it, and keeps any type arguments that it has.
fn append_ancestor(lineage: &mut Vec<Value>, ancestor: &Value, bindings: &[Binding]) {
    if let Some(class) = ancestor.class()
        && let Some(position) = lineage.iter().position(|earlier| earlier.class() == Some(class))
    {
        let earlier = lineage.remove(position);
        if matches!(&earlier, Value::Object(object) if !object.args.is_empty()) {
            lineage.push(earlier);
            return;
        }
    }
    lineage.push(ancestor.substitute(bindings));
}

/// The names that the bases of the classes in `facts` are written with. A class whose name no file has among these has
/// no subclass, which is far quicker to learn than every lineage.
pub(super) fn add_base_names(facts: &Facts, names: &mut FxHashSet<NameHash>) {
    for symbol in &facts.symbols {
        for &base in &symbol.bases {
            add_names_in(facts, base, MAX_BASE_DEPTH, names);
        }
    }
}

/// Lists each type of a file under the names that its bases are written with.
pub(super) fn add_heirs(file: FileId, facts: &Facts, heirs: &mut FxHashMap<NameHash, Vec<GlobalSymbol>>) {
    for (heir, declaration) in symbols_in(file, facts) {
        let mut names = FxHashSet::default();
        for &base in &declaration.bases {
            add_names_in(facts, base, MAX_BASE_DEPTH, &mut names);
        }
        for name in names {
            heirs.entry(name).or_default().push(heir);
        }
    }
}

fn add_names_in(facts: &Facts, base: ExprId, depth: usize, names: &mut FxHashSet<NameHash>) {
    let Some(depth) = depth.checked_sub(1) else { return };
    match *facts.expr(base) {
        Expr::Member { name, .. } => _ = names.insert(facts.names.hash(name)),
        Expr::Symbol(index) => {
            let symbol = &facts.symbols[index.index()];
            names.insert(facts.names.hash(symbol.name));
            add_names_in(facts, symbol.value, depth, names);
        }
        Expr::Free { name, .. } => {
            let name = facts.names.hash(name);
            names.insert(name);
            // The name may be an alias, or an import under another name.
            for binding in facts.members_named(TOP_LEVEL, name) {
                add_names_in(facts, binding.value, depth, names);
            }
        }
        ref other => other.clone().map_operands(|operand| {
            add_names_in(facts, operand, depth, names);
            operand
        }),
    }
}
