//! Values are what the linker knows about the result of an expression.
//!
//! An expression is tied to its file and speaks in names. A value has its names looked up, and
//! means the same in every file.
//!
//! Invariant: values are immutable and share their parts, so a clone is cheap.

use std::rc::Rc;

use super::outside::Outsider;
use super::program::GlobalSymbol;
use crate::base::kinds::Evidence;
use crate::semantics::facts::{NameHash, special};

/// A wider union says too little to link by.
pub const MAX_UNION: usize = 8;
/// Type arguments nested deeper than this count as unknown.
const MAX_NESTING: usize = 8;

/// The type parameter that stands for the receiver.
pub const SELF: NameHash = NameHash::of_const(special::SELF);
/// A value that comes from outside the repository, of a type that has no known name.
pub const FOREIGN: Value = Value::Foreign(Outsider::NAMELESS);

/// What is known about the result of an expression.
#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    /// Nothing is known, as of `x` in `def f(x)`. It may well be something of the repository.
    Unknown,
    /// The absence of a value, written `null`, `None` or `nil`.
    Null,
    /// A module, type or function that the repository does not define, such as `Path` after
    /// `from pathlib import Path`.
    Outside(Outsider),
    /// An instance of such a type, as `path` is in `path: Path`. Unlike with an unknown value, a
    /// call on it is never guessed to be of a method of the repository.
    Foreign(Outsider),
    /// A package, such as `shop.carts` in Java's `shop.carts.Cart`.
    Package(Rc<str>),
    /// The definitions that a name refers to, such as `load` in `load()`, and how surely it does.
    /// There is always at least one. Any more are its overloads, or its twins: the same definition
    /// written again for another platform or branch. Edges are made from this variant.
    Named(Rc<[Candidate]>, Evidence),
    /// A type used as a value, such as `Cart` in `Cart.empty()`. It holds an instance of the type.
    Class(Rc<Value>),
    /// An instance of a class of the repository or the library, such as the result of `new Cart()`.
    Object(Rc<Object>),
    /// An instance of a type parameter, such as `item` in `<T extends Cart>(item: T)`.
    Param(Rc<TypeParam>),
    /// A lambda such as `(cart) => cart.total()`, or a value of a function type.
    Function(Rc<Function>),
    /// A fixed number of values, as in `(cart, 3)`.
    Tuple(Rc<[Value]>),
    /// Any one of several values, as for the annotation `Cart | Order`. As the bound of a type
    /// parameter, as in `T: Read + Seek`, it is all of them at once.
    Union(Rc<[Value]>),
    /// The receiver seen as the bases of the given class, such as `super` in `super.total()`.
    Super(GlobalSymbol),
}

/// One definition that a name may refer to.
#[derive(Debug, Clone, PartialEq)]
pub struct Candidate {
    pub symbol: GlobalSymbol,
    /// The type parameters that the receiver and explicit type arguments fix. For `get` on a
    /// `List<Cart>`, they say that `T` is `Cart`.
    pub bindings: Vec<Binding>,
}

impl Candidate {
    /// A definition whose type parameters are all open.
    pub fn unbound(symbol: GlobalSymbol) -> Self {
        Self { symbol, bindings: Vec::new() }
    }
}

/// The value of one type parameter.
#[derive(Debug, Clone, PartialEq)]
pub struct Binding {
    pub name: NameHash,
    pub value: Value,
}

/// What the type parameter `name` is bound to. The first binding of a name wins.
pub fn bound_value(bindings: &[Binding], name: NameHash) -> Option<&Value> {
    bindings.iter().find(|binding| binding.name == name).map(|binding| &binding.value)
}

/// An instance of a known class.
#[derive(Debug, PartialEq)]
pub struct Object {
    pub class: GlobalSymbol,
    /// The type arguments, as instances. The list is empty if none are given.
    pub args: Vec<Value>,
    /// Whether it is seen as constant, which picks among C++'s overloads.
    pub is_const: bool,
}

/// A type parameter, such as `T extends Cart`.
#[derive(Debug, PartialEq)]
pub struct TypeParam {
    pub name: NameHash,
    /// An instance of the type that it must extend, or [`Value::Unknown`] if any type will do.
    pub bound: Value,
    /// Whether the value that it is bound to is seen as constant, as in `const T`.
    pub is_const: bool,
}

/// What a function takes and gives.
#[derive(Debug, Clone, PartialEq)]
pub struct Function {
    /// What `this` is in a lambda of this type, if the type says so.
    pub receiver: Value,
    pub params: Vec<Value>,
    pub returns: Value,
}

impl Function {
    /// A function without a receiver.
    pub fn new(params: Vec<Value>, returns: Value) -> Self {
        Self { receiver: Value::Unknown, params, returns }
    }
}

impl Value {
    /// A name that means exactly this symbol.
    pub fn named(symbol: GlobalSymbol) -> Self {
        Self::Named(Rc::new([Candidate::unbound(symbol)]), Evidence::Scope)
    }

    /// A name that means these definitions, or `None` if there are none.
    pub fn from_candidates(candidates: Vec<Candidate>, evidence: Evidence) -> Option<Self> {
        if candidates.is_empty() { None } else { Some(Self::Named(candidates.into(), evidence)) }
    }

    /// An instance of `class` with the given type arguments.
    pub fn object(class: GlobalSymbol, args: Vec<Self>) -> Self {
        Self::Object(Rc::new(Object { class, args, is_const: false }))
    }

    /// An instance of `class` without type arguments.
    pub fn plain_object(class: GlobalSymbol) -> Self {
        Self::object(class, Vec::new())
    }

    pub fn type_param(name: NameHash, bound: Self) -> Self {
        Self::Param(Rc::new(TypeParam { name, bound, is_const: false }))
    }

    pub fn function(params: Vec<Self>, returns: Self) -> Self {
        Self::Function(Rc::new(Function::new(params, returns)))
    }

    /// Any one of `values`. Nested unions are flattened, and unknown and repeated options dropped.
    pub fn union(values: impl IntoIterator<Item = Self>) -> Self {
        let mut distinct: Vec<Self> = Vec::new();
        for value in values {
            for option in value.options() {
                if option.is_known() && !distinct.iter().any(|earlier| earlier.resembles(option)) {
                    distinct.push(option.clone());
                }
            }
        }
        match distinct.len() {
            1 => distinct.remove(0),
            2..=MAX_UNION => Self::Union(distinct.into()),
            _ => Self::Unknown,
        }
    }

    /// Equality that does not look into type arguments, which can be large.
    fn resembles(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Object(left), Self::Object(right)) => left.class == right.class,
            (Self::Param(left), Self::Param(right)) => left.name == right.name,
            (Self::Class(left), Self::Class(right)) => left.resembles(right),
            (Self::Named(left, _), Self::Named(right, _)) => left[0].symbol == right[0].symbol,
            (Self::Foreign(left), Self::Foreign(right)) | (Self::Outside(left), Self::Outside(right)) => left == right,
            (Self::Function(_), Self::Function(_)) | (Self::Tuple(_), Self::Tuple(_)) => true,
            _ => false,
        }
    }

    /// The type that this value is an instance of.
    pub fn into_type(self) -> Self {
        match self {
            Self::Unknown => self,
            Self::Foreign(outsider) => Self::Outside(outsider),
            instance => Self::Class(Rc::new(instance)),
        }
    }

    pub fn is_const(&self) -> bool {
        match self {
            Self::Object(object) => object.is_const,
            Self::Param(param) => param.is_const,
            _ => false,
        }
    }

    /// The same value, seen as constant or not.
    pub fn with_const(self, is_const: bool) -> Self {
        match &self {
            Self::Object(object) if object.is_const != is_const => {
                Self::Object(Rc::new(Object { class: object.class, args: object.args.clone(), is_const }))
            }
            Self::Param(param) if param.is_const != is_const => {
                Self::Param(Rc::new(TypeParam { name: param.name, bound: param.bound.clone(), is_const }))
            }
            Self::Class(instance) => (**instance).clone().with_const(is_const).into_type(),
            _ => self,
        }
    }

    /// The class of a [`Self::Object`].
    pub fn class(&self) -> Option<GlobalSymbol> {
        match self {
            Self::Object(object) => Some(object.class),
            _ => None,
        }
    }

    /// The first definition of a [`Self::Named`], whose kind is taken for that of them all.
    pub fn first_definition(&self) -> Option<GlobalSymbol> {
        match self {
            Self::Named(candidates, _) => Some(candidates[0].symbol),
            _ => None,
        }
    }

    /// The alternatives of a union, or else the value alone.
    pub fn options(&self) -> &[Self] {
        match self {
            Self::Union(options) => options,
            _ => std::slice::from_ref(self),
        }
    }

    /// Whether it says anything to link by. A null does not, since it has no members.
    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown | Self::Null)
    }

    /// Lowers the evidence of named definitions to at most `limit`. A chain of lookups is only as
    /// sure as its weakest step.
    pub fn at_most(self, limit: Evidence) -> Self {
        match self {
            Self::Named(candidates, evidence) => Self::Named(candidates, evidence.min(limit)),
            other => other,
        }
    }

    /// Whether it mentions a type parameter that `bindings` leaves open.
    pub fn has_open_params(&self, bindings: &[Binding]) -> bool {
        self.has_open_params_within(MAX_NESTING, bindings)
    }

    fn has_open_params_within(&self, depth: usize, bindings: &[Binding]) -> bool {
        let is_open = |part: &Self| depth > 0 && part.has_open_params_within(depth - 1, bindings);
        match self {
            Self::Param(param) => param.name != SELF && bound_value(bindings, param.name).is_none(),
            Self::Class(instance) => is_open(instance),
            Self::Object(object) => object.args.iter().any(is_open),
            Self::Function(function) => function.params.iter().any(is_open) || is_open(&function.returns),
            Self::Tuple(parts) | Self::Union(parts) => parts.iter().any(is_open),
            _ => false,
        }
    }

    /// Replaces type parameters by their values, so `List<T>` becomes `List<Cart>` if `T` is `Cart`.
    pub fn substitute(&self, bindings: &[Binding]) -> Self {
        if bindings.is_empty() { self.clone() } else { self.substitute_within(MAX_NESTING, bindings) }
    }

    fn substitute_within(&self, depth: usize, bindings: &[Binding]) -> Self {
        if depth == 0 {
            return Self::Unknown;
        }
        let in_part = |part: &Self| part.substitute_within(depth - 1, bindings);
        match self {
            Self::Param(param) => match bound_value(bindings, param.name) {
                // Inside its own class a type parameter stands for itself, and keeps its bound.
                Some(Self::Param(same)) if same.name == param.name && !same.bound.is_known() => self.clone(),
                Some(value) if value.is_known() && param.is_const => value.clone().with_const(true),
                Some(value) if value.is_known() => value.clone(),
                _ if param.name == SELF || !param.bound.is_known() => self.clone(),
                // The parameter stays open, but its bound can mention others, as in `T extends List<U>`.
                _ => Self::type_param(param.name, in_part(&param.bound)),
            },
            Self::Class(instance) => in_part(instance).into_type(),
            Self::Object(object) if !object.args.is_empty() => {
                let args = object.args.iter().map(in_part).collect();
                Self::Object(Rc::new(Object { class: object.class, args, is_const: object.is_const }))
            }
            Self::Function(function) => Self::Function(Rc::new(Function {
                receiver: in_part(&function.receiver),
                params: function.params.iter().map(in_part).collect(),
                returns: in_part(&function.returns),
            })),
            Self::Tuple(items) => Self::Tuple(items.iter().map(in_part).collect()),
            Self::Union(options) => Self::union(options.iter().map(in_part)),
            _ => self.clone(),
        }
    }
}
