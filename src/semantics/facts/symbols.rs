//! Describes what a file declares: its symbols, and the names that its modules and types bind.
//!
//! The two are separate because they do not pair up. An import is a member but no symbol, an
//! anonymous class is a symbol but no member, and one function can be exported under two names.
//!
//! Invariant: a symbol comes after its parent, so a chain of parents always ends at the top level.

use serde::{Deserialize, Serialize};

use super::{ExprId, Name, Space, SymbolIndex};
use crate::base::kinds::{Kind, ParamKind, Visibility};

/// What a symbol is to the linker, beyond its kind.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Form {
    /// The kind says it all, as for `def load(): ...`.
    #[default]
    Plain,
    /// A method that is read like a field, such as `get total() { ... }`.
    Property,
    /// A method that is called on its type, such as `static Cart empty() { ... }`.
    Static,
    /// A method without a body, such as `abstract total(): number`, or a Java `abstract class`.
    Abstract,
    /// A signature that shares its key with the implementation that follows, such as a Python
    /// function under `@overload`.
    Overload,
    /// A named type that is no alias and so has members of its own, such as Go's `type Cents int`.
    Nominal,
    /// One of several declarations that make up a type, such as C#'s `partial class Cart`.
    Partial,
    /// A block of the package that its name spells in full, such as `namespace Shop.Carts { ... }`.
    /// It has no row of its own.
    Namespace,
    /// A block that adds members to the type in [`Symbol::value`], such as `impl Cart { ... }`. It
    /// has no row of its own.
    Extension,
    /// A type without a name, such as that of the object literal `{ total() { ... } }`. It has no
    /// row of its own.
    Anonymous,
    /// A field that only an assignment declares, such as `self.total = 0`. If a base has a member of its name, the
    /// assignment is to that member.
    Assigned,
    /// A method that sees its receiver as constant, such as C++'s `int size() const`.
    ReadOnly,
}

/// A declaration, as far as linking needs it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Symbol {
    pub name: Name,
    /// The part of the symbol id after `path:`. A symbol without a row has the key of the one
    /// around it.
    pub key: Name,
    /// The symbol that this one is declared in.
    pub parent: SymbolIndex,
    pub kind: Kind,
    pub form: Form,
    pub visibility: Visibility,
    /// The names of its type parameters.
    pub generics: Box<[Name]>,
    pub params: Box<[Parameter]>,
    /// The type that an extension function is called on, or what `this` is in a lambda.
    pub receiver: ExprId,
    /// What a callable returns, a variable holds, or an alias or extension stands for.
    pub value: ExprId,
    /// Instances of the types that it extends or implements.
    pub bases: Box<[ExprId]>,
}

impl Symbol {
    /// Whether it is a type in its own right, and not an alias of another.
    pub fn has_instances(&self) -> bool {
        self.kind.is_class_like() || self.form == Form::Nominal
    }

    /// Whether its name stands for a value that it holds or computes, as that of a variable or a property does.
    pub fn holds_value(&self) -> bool {
        self.kind.is_variable() || self.form == Form::Property
    }

    /// Whether the index lists it. An edge can only lead to a symbol that is listed.
    pub fn has_row(&self) -> bool {
        !matches!(self.form, Form::Extension | Form::Anonymous | Form::Namespace)
    }
}

/// A parameter of a callable symbol.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    /// The name that a caller passes it by. It is empty if the parameter cannot be named.
    pub label: Name,
    /// What it holds, which is an instance of its declared type.
    pub value: ExprId,
    /// This is [`ParamKind::Optional`] for any parameter that has a default.
    pub kind: ParamKind,
    /// Whether it takes an argument that has no label.
    pub by_position: bool,
}

/// Who sees a member of a module.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Reach {
    /// Only the module's own code sees it, as with `load` in `import { load } from "./store"`.
    Inside,
    /// Only importers see it. It is an export under another name than the file's own, such as
    /// `read` in `export { load as read }`.
    Outside,
    /// The module and its importers both see it, as with `export function load() { ... }`.
    Both,
}

/// A name that a module or type binds to a value, by a declaration, an import or an assignment.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// The module or type that has the member.
    pub owner: SymbolIndex,
    pub name: Name,
    pub space: Space,
    pub reach: Reach,
    pub value: ExprId,
}
