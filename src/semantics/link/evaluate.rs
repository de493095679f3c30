//! The evaluator works out the values of expressions.
//!
//! This file has its state, its limits and the dispatch on each sort of expression. The files
//! around it add the methods that look up names, members and calls.
//!
//! Invariant: an evaluator serves one file and shares nothing with others. Cycles and limits cut
//! an evaluation short wherever they are first met, so a shared cache would make the edges depend
//! on the order of the threads.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::family::Family;
use super::names::SpelledName;
use super::operations::has_const_receiver;
use super::outside::Outsider;
use super::presumed::PRESUMED;
use super::program::{FileId, GlobalSymbol, Program};
use super::value::{Binding, Candidate, Function, MAX_UNION, Object, Value};
use crate::base::kinds::{Evidence, Kind};
use crate::semantics::facts::{Expr, ExprId, Form, NameHash, Space, UNKNOWN};

/// How deeply steps may nest, which keeps the stack from overflowing.
const MAX_DEPTH: usize = 300;
/// How many steps one reference may take.
const MAX_STEPS: usize = 20_000;

/// An expression, with the space in which its name is wanted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct CacheKey {
    file: FileId,
    expr: ExprId,
    wanted: Space,
}

/// Evaluates expressions of any file, on behalf of the one that is being linked.
pub(super) struct Evaluator<'p> {
    pub program: &'p Program<'p>,
    /// The family of `home`.
    pub family: &'p Family<'p>,
    /// The file that is being linked.
    pub home: FileId,
    /// The expressions that have been resolved so far.
    resolved: FxHashMap<CacheKey, Value>,
    /// The cache of [`Self::lineage`].
    pub lineages: FxHashMap<GlobalSymbol, Rc<[Value]>>,
    /// For each file, whether `home` includes it, directly or not. It is filled on first use.
    pub included: Option<Vec<bool>>,
    /// The cache of [`Self::sees_package`], which is filled on first use.
    pub seen_packages: Option<FxHashSet<NameHash>>,
    depth: usize,
    steps: usize,
}

impl<'p> Evaluator<'p> {
    pub fn new(program: &'p Program<'p>, home: FileId) -> Self {
        Self {
            program,
            family: program.family(home),
            home,
            resolved: FxHashMap::default(),
            lineages: FxHashMap::default(),
            included: None,
            seen_packages: None,
            depth: 0,
            steps: 0,
        }
    }

    /// Grants a full allowance of steps, for the next reference.
    pub fn renew_allowance(&mut self) {
        self.steps = 0;
    }

    /// Runs one step of a recursion, or gives `None` if a limit is reached.
    pub fn step<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.steps += 1;
        if self.depth >= MAX_DEPTH || self.steps > MAX_STEPS {
            return None;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }

    /// What an expression refers to. The name of a variable gives the variable, which an edge can
    /// lead to, whereas [`Self::value`] gives what it holds.
    ///
    /// `wanted` decides the space of a name that does not have one of its own, such as an import.
    pub fn resolve(&mut self, file: FileId, id: ExprId, wanted: Space) -> Value {
        if id == UNKNOWN {
            return Value::Unknown;
        }
        let expr = self.program.facts(file).expr(id);
        let wanted = match expr {
            Expr::Symbol(index) => return Value::named(file.symbol(*index)),
            Expr::Member { space: Space::ANY, .. } | Expr::Free { space: Space::ANY, .. } => wanted,
            // The space makes no difference to the others, so all their uses share one cache entry.
            _ => Space::ANY,
        };
        let key = CacheKey { file, expr: id, wanted };
        if let Some(cached) = self.resolved.get(&key) {
            return cached.clone();
        }
        let value = self.step(|this| {
            // An expression that depends on itself finds this placeholder.
            this.resolved.insert(key, Value::Unknown);
            let value = this.evaluate(file, expr, wanted);
            this.resolved.insert(key, value.clone());
            value
        });
        value.unwrap_or(Value::Unknown)
    }

    /// The value of an expression, looking inside any variable that it names.
    pub fn value(&mut self, file: FileId, id: ExprId) -> Value {
        let found = self.resolve(file, id, Space::ANY);
        self.contents(found)
    }

    pub fn values(&mut self, file: FileId, ids: &[ExprId]) -> Vec<Value> {
        ids.iter().map(|&id| self.value(file, id)).collect()
    }

    /// Replaces a variable or property by what it holds, and the name of a type by the type.
    /// Anything else, such as a function or a module, stays as it is.
    pub fn contents(&mut self, found: Value) -> Value {
        let Value::Named(candidates, _) = &found else { return found };
        if let Some(value) = candidates[0].generated_value() {
            return value.clone();
        }
        if candidates[0].is_accessor() {
            return self.accessor_value(&candidates[0]);
        }
        let Candidate { symbol, bindings } = &candidates[0];
        let declaration = self.program.declaration(*symbol);
        if declaration.kind == Kind::Field && candidates.len() == 1 {
            let value = self.field_value(*symbol).substitute(bindings);
            if has_const_receiver(bindings) { value.with_const(true) } else { value }
        } else if declaration.kind == Kind::Field {
            // Each type of a union can have a field of its own under the name.
            let values = candidates.iter().map(|field| self.field_value(field.symbol).substitute(&field.bindings));
            Value::union(values)
        } else if declaration.kind.is_variable() || declaration.form == Form::Property {
            self.declared_value(*symbol).substitute(bindings)
        } else if declaration.has_instances() {
            Value::plain_object(self.program.whole(*symbol)).into_type()
        } else if declaration.kind == Kind::Type {
            // An alias gives the type that it stands for.
            self.declared_value(*symbol).substitute(bindings).into_type()
        } else {
            found
        }
    }

    /// What a field holds. One that is only assigned again, to something unknown, holds what its base's field does.
    fn field_value(&mut self, field: GlobalSymbol) -> Value {
        let own = self.declared_value(field);
        if own.is_known() {
            return self.or_provided(field, own);
        }
        let inherited = self.step(|this| {
            let base_member = this.overridden_members(field).into_iter().next()?;
            Some(this.contents(base_member))
        });
        inherited.flatten().unwrap_or(own)
    }

    /// What a symbol returns, holds or stands for, with its type parameters left open.
    pub fn declared_value(&mut self, symbol: GlobalSymbol) -> Value {
        // Variables that hold each other meet no placeholder, only the limit on depth.
        let value = self.step(|this| this.value(symbol.file, this.program.declaration(symbol).value));
        value.unwrap_or(Value::Unknown)
    }

    /// Instances of the types that a class or an extension says that it extends or implements.
    pub fn declared_bases(&mut self, symbol: GlobalSymbol) -> Vec<Value> {
        self.values(symbol.file, &self.program.declaration(symbol).bases)
    }

    /// What `this` is inside a class, one of its parts or an extension.
    pub fn this_in(&mut self, owner: GlobalSymbol) -> Value {
        match self.program.form(owner) {
            Form::Extension => self.declared_value(owner),
            _ => Value::plain_object(self.program.whole(owner)),
        }
    }

    /// An instance of a type, or of the type that a name refers to.
    pub fn instance_of(&mut self, class: Value) -> Value {
        if let Value::Named(twins, _) = &class
            && self.family.rules.links_every_twin
            && (2..=MAX_UNION).contains(&twins.len())
            && twins.iter().all(|twin| self.program.declaration(twin.symbol).has_instances())
        {
            return Value::union(twins.iter().map(|twin| Value::plain_object(twin.symbol)));
        }
        match self.stubbed_contents(class) {
            Value::Class(instance) => (*instance).clone(),
            Value::Outside(outsider) => Value::Foreign(outsider),
            Value::Foreign(outsider) => {
                Value::Foreign(Outsider { holds_ours: outsider.holds_ours, ..Outsider::NAMELESS })
            }
            // A JavaScript function serves as a class.
            Value::Named(functions, _) if self.program.kind(functions[0].symbol) == Kind::Function => {
                Value::plain_object(functions[0].symbol)
            }
            Value::Union(options) => Value::union(options.iter().map(|option| self.instance_of(option.clone()))),
            _ => Value::Unknown,
        }
    }

    /// Pairs the type parameters of an object's class with its type arguments.
    pub fn bindings_of(&self, object: &Object) -> Vec<Binding> {
        pair_up(self.program.generics(object.class), &object.args).collect()
    }

    /// Works out an expression that is not in the cache.
    fn evaluate(&mut self, file: FileId, expr: &'p Expr, wanted: Space) -> Value {
        let names = &self.program.facts(file).names;
        let or_wanted = |space: Space| if space == Space::ANY { wanted } else { space };
        match *expr {
            Expr::Unknown | Expr::Spread | Expr::Mention(_) | Expr::Unparsed(_) => Value::Unknown,
            Expr::Template { pattern, .. } => self.component(file, names.text(pattern)),
            Expr::Getter { method, value } => self.getter(file, method, value),
            Expr::Null => Value::Null,
            Expr::Symbol(index) => Value::named(file.symbol(index)),
            Expr::Free { from, name, space } => {
                self.free_name(file.symbol(from), SpelledName::new(names, name), or_wanted(space))
            }
            Expr::Library(name) => self.library_name(names.hash(name), Space::ANY),
            Expr::Import(specifier) => self.import(file, names.text(specifier)),
            Expr::Member { base, name, space } => {
                let base = self.resolve(file, base, Space::VALUE.and(Space::TYPE));
                let base = self.contents(base);
                let base = self.behind_pointers(base);
                self.member(&base, SpelledName::new(names, name), or_wanted(space))
            }
            Expr::Call { callee, ref args } => self.call_result(file, callee, args),
            Expr::Keyword(_, value) => self.value(file, value),
            Expr::Instance(class) => {
                let class = self.resolve(file, class, Space::TYPE);
                self.instance_of(class)
            }
            Expr::TypeOf(value) => self.value(file, value).into_type(),
            Expr::Apply(generic, ref args) => {
                let generic = self.resolve(file, generic, Space::ANY);
                let args = self.values(file, args);
                self.apply(generic, args)
            }
            Expr::Union(ref options) => Value::union(self.values(file, options)),
            Expr::First(ref options) if let Some(it) = self.implicit_parameter(file, options) => it,
            Expr::First(ref options) => self.first_known(file, options),
            Expr::FirstFunction(ref options) => self.first_function(file, options),
            Expr::FirstField(ref options) => self.first_field(file, options),
            Expr::Narrowed { declared, tested } => match self.value(file, tested) {
                narrowed @ Value::Object(_) => narrowed,
                _ => self.value(file, declared),
            },
            Expr::Tuple(ref items) => Value::Tuple(self.values(file, items).into()),
            Expr::Function { ref params, returns } => {
                let params = self.values(file, params);
                Value::function(params, self.value(file, returns))
            }
            Expr::WithReceiver { function, receiver } => self.with_receiver(file, function, receiver),
            Expr::Param { name, bound } => match self.value(file, bound) {
                Value::Unknown if names.hash(name) == PRESUMED => Value::Unknown,
                bound => Value::type_param(names.hash(name), bound),
            },
            Expr::Super(class) => Value::Super(file.symbol(class)),
            Expr::CallbackParam { call, position } => {
                self.callback_param(file, call, position).unwrap_or(Value::Unknown)
            }
            Expr::Expected(call) => self.expected_argument(file, call).unwrap_or(Value::Unknown),
            Expr::FieldOrType(access) => self.field_or_type(file, access).unwrap_or(Value::Unknown),
            Expr::Built(callee) => self.built_by(file, callee),
            Expr::Invoked(member) if self.is_invoked(file, member) => self.call_result(file, member, &[]),
            Expr::Invoked(member) => self.value(file, member),
            Expr::Registered(key) => self.registered_value(file, names.text(key)),
            Expr::Generated { from, value } => self.generated(file, from, value),
            Expr::Listeners(_) => Value::Unknown,
            Expr::Held(member) => self.held(file, member),
            Expr::Input { function, position } => {
                let function = self.value(file, function);
                self.lambda_input(&function, Some(position)).unwrap_or(Value::Unknown)
            }
            Expr::Keyed(dictionary) => {
                let dictionary = self.value(file, dictionary);
                self.keyed(dictionary)
            }
            Expr::Operation { operator, left, ref right } => self.operation(file, operator, left, right),
            Expr::Offered { function, signature } => self.offered(file, function, signature),
            Expr::Returning { function, result } => self.returning(file, function, result),
        }
    }

    fn held(&mut self, file: FileId, member: ExprId) -> Value {
        let found = self.resolve(file, member, Space::ANY);
        let is_field = found.first_definition().is_some_and(|symbol| self.program.kind(symbol).is_field_or_variant());
        if is_field { self.contents(found) } else { found }
    }

    fn first_known(&mut self, file: FileId, options: &[ExprId]) -> Value {
        for &option in options {
            let value = self.value(file, option);
            if value.is_known() {
                return value;
            }
        }
        Value::Unknown
    }

    /// The first option that names a function of the repository.
    fn first_function(&mut self, file: FileId, options: &[ExprId]) -> Value {
        for &option in options {
            let found = self.resolve(file, option, Space::ANY);
            if let Some(symbol) = found.first_definition()
                && self.program.kind(symbol).is_callable()
                && !self.program.is_library(symbol.file)
            {
                return found;
            }
        }
        Value::Unknown
    }

    fn with_receiver(&mut self, file: FileId, function: ExprId, receiver: ExprId) -> Value {
        let value = self.value(file, function);
        let Value::Function(function) = &value else { return value };
        let receiver = self.value(file, receiver);
        Value::Function(Rc::new(Function {
            receiver,
            params: function.params.clone(),
            returns: function.returns.clone(),
        }))
    }

    /// Gives type arguments to a generic class, function or alias, as in `List<Cart>` or `load<Cart>`.
    pub fn apply(&mut self, generic: Value, args: Vec<Value>) -> Value {
        let generic = self.generic_of_stub(generic);
        if let Value::Named(candidates, evidence) = &generic {
            let declaration = self.program.declaration(candidates[0].symbol);
            let is_alias = declaration.kind == Kind::Type && !declaration.has_instances();
            if declaration.kind.is_callable() || is_alias {
                return self.bind_type_arguments(candidates, *evidence, &args);
            }
        }
        let mut generic = self.contents(generic);
        if let Value::Class(instance) = &generic
            && let Some(class) = instance.class()
        {
            return Value::object(class, args).into_type();
        }
        if let Value::Class(instance) = &generic
            && let Value::Union(options) = &**instance
            && let Some(classes) = options.iter().map(Value::class).collect::<Option<Vec<_>>>()
        {
            return Value::union(classes.into_iter().map(|class| Value::object(class, args.clone()))).into_type();
        }
        if let Value::Outside(outsider) | Value::Foreign(outsider) = &mut generic {
            outsider.holds_ours |= args.iter().any(|arg| self.may_hold_ours(arg));
        }
        generic
    }

    /// Binds the type parameters of functions or aliases to `args`. Among overloads, those that have
    /// another number of type parameters drop out, unless that would leave none.
    fn bind_type_arguments(&self, candidates: &[Candidate], evidence: Evidence, args: &[Value]) -> Value {
        let program = self.program;
        let takes_args = |candidate: &Candidate| program.generics(candidate.symbol).len() == args.len();
        let count_decides = self.family.rules.overloads && candidates.iter().any(takes_args);
        let mut applied = Vec::new();
        for candidate in candidates {
            if count_decides && !takes_args(candidate) {
                continue;
            }
            let mut candidate = candidate.clone();
            candidate.bindings.extend(pair_up(program.generics(candidate.symbol), args));
            applied.push(candidate);
        }
        Value::Named(applied.into(), evidence)
    }
}

/// Binds each type parameter to the type argument at its position, as far as both lists go.
fn pair_up(params: impl Iterator<Item = NameHash>, args: &[Value]) -> impl Iterator<Item = Binding> {
    params.zip(args).map(|(name, value)| Binding { name, value: value.clone() })
}
