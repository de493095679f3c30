//! What the linker knows about the value of an expression.

use std::rc::Rc;

use super::program::Sym;
use crate::base::kinds::Evidence;
use crate::semantics::facts::{NameHash, special};

/// A wider union says too little to link by.
const MAX_UNION: usize = 8;
/// Type arguments nested deeper than this count as unknown.
const MAX_NESTING: usize = 8;

pub const SELF: NameHash = NameHash::of_const(special::SELF);
const NO_NAME: NameHash = NameHash::of_const("");
/// A value that comes from outside the repository, of a type that has no known name.
pub const FOREIGN: Value = Value::Foreign(NO_NAME);

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Unknown,
    Null,
    /// A module, type or function that the repository does not define.
    Outside(NameHash),
    /// An instance of such a type.
    Foreign(NameHash),
    Package(Rc<str>),
    /// Definitions that a name refers to: one, or its overloads and twins.
    Named(Rc<[Candidate]>, Evidence),
    /// The type of the given instance.
    Class(Rc<Value>),
    Object(Rc<Object>),
    /// An instance of a type parameter.
    Param(Rc<TypeParam>),
    Function(Rc<Function>),
    Tuple(Rc<[Value]>),
    Union(Rc<[Value]>),
    /// `super` in this class.
    Super(Sym),
}

/// The values of type parameters, by name.
pub type Bindings = Vec<(NameHash, Value)>;

#[derive(Debug, Clone, PartialEq)]
pub struct Candidate {
    pub sym: Sym,
    /// What the receiver and explicit type arguments fix.
    pub bindings: Bindings,
}

#[derive(Debug, PartialEq)]
pub struct Object {
    pub class: Sym,
    pub args: Vec<Value>,
}

#[derive(Debug, PartialEq)]
pub struct TypeParam {
    pub name: NameHash,
    pub bound: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Function {
    /// What `this` is in a lambda of this type, if it sets that.
    pub receiver: Value,
    pub params: Vec<Value>,
    pub returns: Value,
}

impl Value {
    pub fn named(sym: Sym) -> Self {
        Self::Named(Rc::new([Candidate { sym, bindings: Vec::new() }]), Evidence::Scope)
    }

    pub fn object(class: Sym, args: Vec<Self>) -> Self {
        Self::Object(Rc::new(Object { class, args }))
    }

    pub fn function(params: Vec<Self>, returns: Self) -> Self {
        Self::Function(Rc::new(Function { receiver: Self::Unknown, params, returns }))
    }

    pub fn class(self) -> Self {
        match self {
            Self::Unknown => self,
            Self::Foreign(name) => Self::Outside(name),
            instance => Self::Class(Rc::new(instance)),
        }
    }

    pub fn union(options: impl IntoIterator<Item = Self>) -> Self {
        let mut distinct: Vec<Self> = Vec::new();
        for option in options {
            for option in option.options() {
                if option.is_known() && !distinct.iter().any(|other| other.resembles(option)) {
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
            (Self::Object(a), Self::Object(b)) => a.class == b.class,
            (Self::Param(a), Self::Param(b)) => a.name == b.name,
            (Self::Class(a), Self::Class(b)) => a.resembles(b),
            (Self::Named(a, _), Self::Named(b, _)) => a[0].sym == b[0].sym,
            (Self::Foreign(a), Self::Foreign(b)) | (Self::Outside(a), Self::Outside(b)) => a == b,
            (Self::Function(_), Self::Function(_)) | (Self::Tuple(_), Self::Tuple(_)) => true,
            _ => false,
        }
    }

    /// The alternatives of a union, or else the value alone.
    pub fn options(&self) -> &[Self] {
        match self {
            Self::Union(options) => options,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown | Self::Null)
    }

    /// Lowers the evidence of named definitions to at most `evidence`.
    pub fn through(self, evidence: Evidence) -> Self {
        match self {
            Self::Named(candidates, old) => Self::Named(candidates, old.min(evidence)),
            other => other,
        }
    }

    /// Whether it mentions a type parameter that `bindings` leaves open.
    pub fn has_open_params(&self, bindings: &Bindings) -> bool {
        self.any_param(MAX_NESTING, &|param| param.name != SELF && bound(bindings, param.name).is_none())
    }

    fn any_param(&self, depth: usize, test: &dyn Fn(&TypeParam) -> bool) -> bool {
        let any = |values: &[Self]| depth > 0 && values.iter().any(|v| v.any_param(depth - 1, test));
        match self {
            Self::Param(param) => test(param),
            Self::Class(instance) => any(std::slice::from_ref(instance)),
            Self::Object(object) => any(&object.args),
            Self::Function(function) => any(&function.params) || any(std::slice::from_ref(&function.returns)),
            Self::Tuple(values) | Self::Union(values) => any(values),
            _ => false,
        }
    }

    pub fn substitute(&self, bindings: &Bindings) -> Self {
        if bindings.is_empty() { self.clone() } else { self.substitute_within(MAX_NESTING, bindings) }
    }

    fn substitute_within(&self, depth: usize, bindings: &Bindings) -> Self {
        let Some(depth) = depth.checked_sub(1) else { return Self::Unknown };
        let one = |value: &Self| value.substitute_within(depth, bindings);
        let all = |values: &[Self]| values.iter().map(one).collect::<Vec<_>>();
        match self {
            Self::Param(param) => match bound(bindings, param.name) {
                Some(value) if value.is_known() => value.clone(),
                _ if param.name == SELF || !param.bound.is_known() => self.clone(),
                _ => Self::Param(Rc::new(TypeParam { name: param.name, bound: one(&param.bound) })),
            },
            Self::Class(instance) => one(instance).class(),
            Self::Object(object) if !object.args.is_empty() => Self::object(object.class, all(&object.args)),
            Self::Function(function) => Self::Function(Rc::new(Function {
                receiver: one(&function.receiver),
                params: all(&function.params),
                returns: one(&function.returns),
            })),
            Self::Tuple(values) => Self::Tuple(all(values).into()),
            Self::Union(options) => Self::union(all(options)),
            _ => self.clone(),
        }
    }
}

pub fn bound(bindings: &Bindings, name: NameHash) -> Option<&Value> {
    bindings.iter().find(|(bound, _)| *bound == name).map(|(_, value)| value)
}
