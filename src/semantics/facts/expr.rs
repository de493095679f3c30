//! Expressions are the small language in which facts describe values and types.
//!
//! Invariant: an expression's operands come before it in its file's list, so expressions alone
//! never form a cycle.

use serde::{Deserialize, Serialize};

use super::{ExprId, Name, Space, SymbolIndex};

/// Something that has a value.
///
/// A type is a value too. The name `Cart` stands for the class itself, and a variable that is
/// declared as `cart: Cart` holds `Instance(Cart)`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Expr {
    /// A value of which nothing is known, such as the parameter `x` in `def f(x)`.
    Unknown,
    /// The absence of a value, written `null`, `None` or `nil`.
    Null,
    /// A symbol of this file. `def load(): ...` binds the name `load` to one of these.
    Symbol(SymbolIndex),
    /// A name that no local defines, such as `load` in `load()`. It is looked up from the symbol
    /// `from` outwards.
    Free { from: SymbolIndex, name: Name, space: Space },
    /// A type or function of the language itself, whatever the file calls by that name. Python's
    /// `"text"` is an instance of the library's `str`, even in a file that defines its own.
    Library(Name),
    /// The module that the language's rules find for a specifier, such as `./cart` in
    /// `import * as cart from "./cart"`.
    Import(Name),
    /// A member of a module, type or instance, as in `cart.total`. With [`Space::ANY`], as in
    /// `from store import load`, each use of the expression decides the space.
    Member { base: ExprId, name: Name, space: Space },
    /// The result of a call, as in `load(path)`.
    Call { callee: ExprId, args: Box<[ExprId]> },
    /// An argument that is passed by name, such as `strict=True` in `load(strict=True)`.
    Keyword(Name, ExprId),
    /// An unknown number of arguments, such as `*paths` in `load(*paths)`.
    Spread,
    /// An instance of a type, which is what the annotation in `cart: Cart` describes.
    Instance(ExprId),
    /// The type of a value, and so the opposite of [`Self::Instance`]. The `cls` of a Python class
    /// method is the type of `self`.
    TypeOf(ExprId),
    /// A generic type or function with its type arguments, as in `List<Cart>`. The arguments are
    /// instances.
    Apply(ExprId, Box<[ExprId]>),
    /// Any one of several values, as in the annotation `Cart | Order`.
    Union(Box<[ExprId]>),
    /// The first of several values that is known. In `cart: Cart = load()`, the variable holds a
    /// `Cart` if that type is found, and otherwise what `load` returns.
    First(Box<[ExprId]>),
    /// A variable behind a type guard, such as `item` inside `if (isCart(item)) { ... }`. It is
    /// `tested` if that is an instance of a known class, and otherwise `declared`.
    Narrowed { declared: ExprId, tested: ExprId },
    /// The first of several candidates that is a function of the repository. The pytest fixture in
    /// `def test_total(cart)` is looked for in the file, and then in each `conftest.py` above it.
    FirstFunction(Box<[ExprId]>),
    /// A fixed number of values, as in `(cart, 3)`. Its members are named `0`, `1` and so on.
    Tuple(Box<[ExprId]>),
    /// A lambda such as `(cart) => cart.total()`, or a value of a function type.
    Function { params: Box<[ExprId]>, returns: ExprId },
    /// A function type whose lambdas have a receiver, such as Kotlin's `Cart.() -> Unit`.
    WithReceiver { function: ExprId, receiver: ExprId },
    /// A value whose type is a type parameter, such as `item` in `<T extends Cart>(item: T)`.
    Param { name: Name, bound: ExprId },
    /// The receiver, seen as the bases of the given class, such as `super` in `super.total()`.
    Super(SymbolIndex),
    /// A parameter of a lambda that is the last argument of `call`, such as `cart` in
    /// `carts.map(cart => ...)`. Without a position it is the lambda's receiver, such as `this` in
    /// Kotlin's `cart.apply { ... }`.
    CallbackParam { call: ExprId, position: Option<u32> },
    /// What the parameter holds that takes the last argument of a call. It is the type that `{ total: 0 }` is
    /// expected to have in `save({ total: 0 })`.
    Expected(ExprId),
    /// The instance that calling a class makes, whose fields its keyword arguments name, as in `Cart(total=0)`.
    /// Unlike the result of the call, it has no members if the callee is a function.
    Built(ExprId),
    /// A name that is data, such as `"total"` in `getattr(cart, "total")`. It can mean any symbol of that name.
    Mention(Name),
    /// A name in code that did not parse. It too can mean any symbol of that name.
    Unparsed(Name),
    /// A member that is copied into a variable, as in `total = cart.total`. A field gives only what it holds, so a use
    /// of the variable is no use of the field. A function or a class stays itself.
    Held(ExprId),
    /// What a function takes at a position. It types `cart` in `const save: Saver = (cart) => ...`.
    Input { function: ExprId, position: u32 },
    /// What stands before the dot of the given member, where a field has the name of its own type. In `Color.Red` it
    /// is the type, and in `Color.ToString()` the field.
    FieldOrType(ExprId),
    /// A value seen as a dictionary, such as `movie` in `movie["title"]`. It has members only if its type is
    /// [`KEYED`](super::special::KEYED).
    Keyed(ExprId),
    /// The result of an operator on a value or a type, as in `*left` or `left[right]`. An operator with one operand
    /// leaves `right` unknown.
    Operation { operator: Operator, left: ExprId, right: ExprId },
    /// A method that a framework lets code read as a property, which holds `value`. Unlike with
    /// [`Self::Generated`], reading it is a call.
    Getter { method: ExprId, value: ExprId },
    /// The template whose file a pattern finds, as in `render(request, "cart.html")`. See `link/templates.rs`.
    Template { pattern: Name, is_optional: bool },
    /// A function that a framework offers under another type. `actions.add` leads to the reducer `add(state, action)`,
    /// but takes and gives what `signature` does.
    Offered { function: ExprId, signature: ExprId },
    /// A generic function of a stub, with the type arguments that make it return `result`. In
    /// `carts.pipe(map(cart => ...))`, only what `pipe` wants tells what `map` is given.
    Returning { function: ExprId, result: ExprId },
    /// A member that is called if it is a method, as `cart.total` is in a Django template.
    Invoked(ExprId),
    /// The first of several members that is a field, as `findByOwnerId` means `ownerId` or else `owner`.
    FirstField(Box<[ExprId]>),
    /// What some file has registered under a key, as the model in `ForeignKey("shop.Cart")`. See `link/registry.rs`.
    Registered(Name),
    /// A member that a framework makes from a field, as `cart_id` from `cart`. It names the field, but holds `value`.
    Generated { from: ExprId, value: ExprId },
    /// The functions that listen to an event, such as those that `paid.send()` calls. It can only be called.
    Listeners(ExprId),
}

/// What an [`Expr::Operation`] does, in a language whose overloads differ by pointers and constness.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operator {
    /// The value seen as constant, as in `const Cart cart`.
    Const,
    /// A copy, which is not constant even if its original is, as in `auto copy = cart`.
    Copy,
    /// A pointer to the value, as in `&cart` and in `Cart *cart`. An array counts as one.
    Address,
    /// `*left`.
    Deref,
    /// What has the member in `left->member`.
    Arrow,
    /// `left[right]`.
    Item,
    /// What a loop over `left` yields.
    Element,
    /// `left + right` and the like.
    Arithmetic,
    /// It only marks an argument that has no name, or a parameter such as `Cart &&cart` that wants one.
    Temporary,
    /// It only marks a parameter that a prototype gives a default.
    Defaulted,
    /// What a name gives where no arguments follow it: what a variable holds, or in Scala what a method returns.
    Bare,
}

impl Operator {
    /// Whether it says something even of an operand that is unknown.
    pub fn tells_of_unknown(self) -> bool {
        matches!(self, Self::Address | Self::Temporary | Self::Defaulted)
    }
}

impl Expr {
    /// Replaces each operand by what `map` gives for it.
    ///
    /// A single operand is visited before a list of them. Callers number new expressions as they
    /// go, so stored facts depend on this order.
    pub fn map_operands(&mut self, mut map: impl FnMut(ExprId) -> ExprId) {
        match self {
            Self::Unknown
            | Self::Null
            | Self::Symbol(_)
            | Self::Free { .. }
            | Self::Library(_)
            | Self::Registered(_)
            | Self::Import(_)
            | Self::Mention(_)
            | Self::Unparsed(_)
            | Self::Template { .. }
            | Self::Spread
            | Self::Super(_) => {}
            Self::Member { base: operand, .. }
            | Self::Keyword(_, operand)
            | Self::Instance(operand)
            | Self::TypeOf(operand)
            | Self::Expected(operand)
            | Self::Built(operand)
            | Self::Held(operand)
            | Self::Listeners(operand)
            | Self::Input { function: operand, .. }
            | Self::FieldOrType(operand)
            | Self::Keyed(operand)
            | Self::Invoked(operand)
            | Self::Param { bound: operand, .. }
            | Self::CallbackParam { call: operand, .. } => *operand = map(*operand),
            Self::WithReceiver { function: first, receiver: second }
            | Self::Generated { from: first, value: second }
            | Self::Operation { left: first, right: second, .. }
            | Self::Offered { function: first, signature: second }
            | Self::Returning { function: first, result: second }
            | Self::Getter { method: first, value: second }
            | Self::Narrowed { declared: first, tested: second } => {
                *first = map(*first);
                *second = map(*second);
            }
            Self::Call { callee: single, args: list }
            | Self::Apply(single, list)
            | Self::Function { returns: single, params: list } => {
                *single = map(*single);
                for operand in list {
                    *operand = map(*operand);
                }
            }
            Self::Union(list)
            | Self::First(list)
            | Self::FirstFunction(list)
            | Self::FirstField(list)
            | Self::Tuple(list) => {
                for operand in list {
                    *operand = map(*operand);
                }
            }
        }
    }

    /// The name that the expression holds, if any. None holds more than one.
    pub fn name_mut(&mut self) -> Option<&mut Name> {
        match self {
            Self::Free { name, .. }
            | Self::Library(name)
            | Self::Registered(name)
            | Self::Import(name)
            | Self::Mention(name)
            | Self::Unparsed(name)
            | Self::Member { name, .. }
            | Self::Keyword(name, _)
            | Self::Template { pattern: name, .. }
            | Self::Param { name, .. } => Some(name),
            _ => None,
        }
    }
}
