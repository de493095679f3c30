//! Defines the hooks that a framework can have, and what each is shown.

use super::Host;
use crate::semantics::extract::Node;
use crate::semantics::facts::{ExprId, UNKNOWN};

/// The moments at which a framework is asked. A reader asks only at those that a framework of its language needs, by
/// the function of the hook's name in [`super`].
pub struct Hooks {
    /// A class is still open, and its body has been read. Generated members are added here.
    pub class: fn(&mut dyn Host, class: Node),
    /// A statement in the body of a class is about to be read. The answer says whether the hook has read it instead.
    pub directive: fn(&mut dyn Host, statement: Node) -> bool,
    /// A function is still open, and its body has been read.
    pub function: fn(&mut dyn Host, function: Node),
    /// The whole file has been read.
    pub file: fn(&mut dyn Host, root: Node),
    /// A field is being declared. The answer is what it holds, if the framework knows better than the language.
    pub field: fn(&mut dyn Host, declaration: Node) -> Option<ExprId>,
    /// A parameter or a function's result has been read. The answer is what it holds, if the framework knows better.
    pub annotated: fn(&mut dyn Host, &Annotated) -> Option<ExprId>,
    /// A call has been read. The answer is its result, if the framework knows better than the language.
    pub call: fn(&mut dyn Host, &ReadCall) -> Option<ExprId>,
    /// A member such as `request.user` has been read as `value`. The answer replaces that.
    pub member: fn(&mut dyn Host, access: Node, value: ExprId) -> Option<ExprId>,
    /// The value of an assignment at the top level is about to be read.
    pub variable: fn(&mut dyn Host, assignment: Node),
    /// A call that has no type arguments is about to be read. The answer is its first one.
    pub type_argument: fn(&mut dyn Host, call: Node) -> Option<ExprId>,
    /// The type of an object literal has been opened. The literal should be an `expected`.
    pub literal: fn(&mut dyn Host, object: Node, expected: ExprId) -> Option<LiteralUse>,
    /// Whether the object literals among a call's arguments need types, though no stub declares the callee.
    pub keeps_literals: fn(call: Node) -> bool,
    /// An attribute of a component's tag has been read.
    pub attribute: fn(&mut dyn Host, attribute: Node, component: ExprId, value: ExprId),
    /// The functions that take an array literal as a tuple, whose items each have their own type.
    pub takes_tuple: &'static str,
}

/// How a framework uses the members of an object literal.
#[derive(Clone, Copy)]
pub struct LiteralUse {
    /// The type that the literal should have, from which its functions get the types of their parameters.
    pub expected: ExprId,
    /// What `this` is in its methods. If it is unknown, they see the literal.
    pub this: ExprId,
    /// Whether its functions are read like fields, and not called.
    pub has_getters: bool,
    /// Whether an entry whose value is a call or an object defines a method, as `list: build.query({ … })` does.
    pub has_built_methods: bool,
}

impl LiteralUse {
    pub const fn expecting(expected: ExprId) -> Self {
        Self { expected, this: UNKNOWN, has_getters: false, has_built_methods: false }
    }
}

impl Hooks {
    pub const NONE: Self = Self {
        class: |_, _| {},
        directive: |_, _| false,
        field: |_, _| None,
        call: |_, _| None,
        annotated: |_, _| None,
        member: |_, _, _| None,
        variable: |_, _| {},
        type_argument: |_, _| None,
        literal: |_, _, _| None,
        attribute: |_, _, _, _| {},
        keeps_literals: |_| false,
        takes_tuple: "",
        function: |_, _| {},
        file: |_, _| {},
    };
}

/// A parameter, or a function for the sake of its result.
pub struct Annotated<'t> {
    pub node: Node<'t>,
    /// It is empty for a result.
    pub name: &'t str,
    /// Its type, if it has one written.
    pub written: Option<Node<'t>>,
    pub declared: ExprId,
    /// What a closure is passed, or what a function returns.
    pub seen: ExprId,
}

/// A call whose receiver and arguments have been read.
pub struct ReadCall<'a, 't> {
    pub node: Node<'t>,
    /// The last name of its callee.
    pub name: &'t str,
    /// What stands before the dot. It is unknown if nothing does.
    pub receiver: ExprId,
    pub arguments: &'a [Node<'t>],
    /// The value of each of `arguments`.
    pub values: &'a [ExprId],
}
