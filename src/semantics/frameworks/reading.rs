//! Lets frameworks add to a file's facts while the language's reader goes through it.
//!
//! Invariant: a hook sees one file and not its path, since the facts are cached by content.

use super::{Framework, Frameworks, is_among};
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{ExprId, SymbolIndex, UNKNOWN};

/// What a language's reader offers to frameworks.
pub trait Host {
    fn out(&mut self) -> &mut Collector;

    /// A reader answers this with [`Switchboard::update`].
    fn switched_on(&mut self) -> Switchboard;

    /// Reads an expression with the references in it, and gives its value. Reading a name again does no harm, since
    /// equal references are merged. Reading a declaration again would declare it twice.
    fn value(&mut self, expression: Node) -> ExprId;

    /// Reads a written type, such as a type argument, and gives a value of it.
    fn annotation(&mut self, _written: Node) -> ExprId {
        ExprId::default()
    }

    /// Ruby's frameworks declare methods and run blocks with another `self`, which takes more of the reader.
    fn as_ruby(&mut self) -> Option<&mut dyn super::ruby::Reader> {
        None
    }

    /// Like [`Self::value`], for a node of another tree than the file's, such as an expression of a template.
    fn snippet(&mut self, node: Node) -> ExprId {
        self.value(node)
    }

    /// The type that an object literal was given, once its reading has begun.
    fn literal(&self, _object: Node) -> Option<SymbolIndex> {
        None
    }

    /// What the language itself makes of the call that a hook is being shown.
    fn last_result(&self) -> ExprId {
        UNKNOWN
    }

    /// The name under which a framework with a stub exports what `name` stands for, however the file has imported it.
    fn exported_name<'a>(&'a self, _name: Node<'a>) -> Option<&'a str> {
        None
    }
}

/// The moments at which a framework is asked.
pub struct Hooks {
    /// A class is still open, and its body has been read. Generated members are added here.
    pub class: fn(&mut dyn Host, class: Node),
    /// A statement in the body of a class is about to be read. The answer says whether the hook has read it instead.
    pub directive: fn(&mut dyn Host, statement: Node) -> bool,
    /// A function is still open, and its body has been read. The readers of Python, Java and Kotlin ask.
    pub function: fn(&mut dyn Host, function: Node),
    /// The whole file has been read. Only Python's reader asks.
    pub file: fn(&mut dyn Host, root: Node),
    /// A field is being declared. The answer is what it holds, if the framework knows better than the language.
    pub field: fn(&mut dyn Host, declaration: Node) -> Option<ExprId>,
    /// A parameter or a function's result has been read. The answer is what it holds, if the framework knows better.
    pub annotated: fn(&mut dyn Host, &Annotated) -> Option<ExprId>,
    /// A call has been read. The answer is its result, if the framework knows better than the language.
    pub call: fn(&mut dyn Host, &ReadCall) -> Option<ExprId>,
    /// A member such as `request.user` has been read as `value`. The answer replaces that.
    pub member: fn(&mut dyn Host, access: Node, value: ExprId) -> Option<ExprId>,
    /// A parameter of the open function has been read. The answer is what it holds, unless it declares a type.
    pub parameter: fn(&mut dyn Host, parameter: Node, name: &str) -> Option<ExprId>,
    /// The value of an assignment at the top level is about to be read.
    pub variable: fn(&mut dyn Host, assignment: Node),
    /// A call that has no type arguments is about to be read. The answer is its first one.
    pub type_argument: fn(&mut dyn Host, call: Node) -> Option<ExprId>,
    /// The type of an object literal has been opened. The literal should be an `expected`.
    pub literal: fn(&mut dyn Host, object: Node, expected: ExprId) -> Option<LiteralUse>,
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
        parameter: |_, _, _| None,
        variable: |_, _| {},
        type_argument: |_, _| None,
        literal: |_, _, _| None,
        attribute: |_, _, _, _| {},
        takes_tuple: "",
        function: |_, _| {},
        file: |_, _| {},
    };
}

/// A parameter, or a function for the sake of its result.
pub struct Annotated<'t> {
    pub node: Node<'t>,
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

/// Which frameworks the imports that were read so far have switched on.
#[derive(Clone, Copy)]
pub struct Switchboard {
    all: &'static [&'static Framework],
    /// There is one bit for each of `all`.
    on: u64,
    imports_seen: Option<usize>,
}

impl Switchboard {
    pub fn new(frameworks: &'static Frameworks) -> Self {
        Self { all: frameworks.all, on: 0, imports_seen: None }
    }

    /// Takes in the imports that are new since the last time.
    pub fn update(&mut self, out: &Collector) -> Self {
        let imports = out.imports();
        if self.imports_seen != Some(imports.len()) {
            let new_imports = &imports[self.imports_seen.unwrap_or(0)..];
            for (position, framework) in self.all.iter().enumerate() {
                self.on |= u64::from(framework.is_switched_on_by(new_imports)) << position;
            }
            self.imports_seen = Some(imports.len());
        }
        *self
    }

    fn hooks(self) -> impl Iterator<Item = &'static Hooks> {
        let switched_on = self.all.iter().enumerate().filter(move |(position, _)| self.on >> position & 1 == 1);
        switched_on.map(|(_, framework)| &framework.hooks)
    }
}

pub fn class(host: &mut dyn Host, class: Node) {
    for hooks in host.switched_on().hooks() {
        (hooks.class)(host, class);
    }
}

pub fn function(host: &mut dyn Host, function: Node) {
    for hooks in host.switched_on().hooks() {
        (hooks.function)(host, function);
    }
}

pub fn file(host: &mut dyn Host, root: Node) {
    for hooks in host.switched_on().hooks() {
        (hooks.file)(host, root);
    }
}

/// The value of an expression that has been read before. It records no uses.
pub fn value_again(host: &mut dyn Host, expression: Node) -> ExprId {
    let before = host.out().begin_rereading();
    let value = host.value(expression);
    host.out().end_rereading(before);
    value
}

pub fn directive(host: &mut dyn Host, statement: Node) -> bool {
    host.switched_on().hooks().any(|hooks| (hooks.directive)(host, statement))
}

pub fn field(host: &mut dyn Host, declaration: Node) -> Option<ExprId> {
    host.switched_on().hooks().find_map(|hooks| (hooks.field)(host, declaration))
}

pub fn annotated(host: &mut dyn Host, annotated: &Annotated) -> Option<ExprId> {
    host.switched_on().hooks().find_map(|hooks| (hooks.annotated)(host, annotated))
}

pub fn member(host: &mut dyn Host, access: Node, value: ExprId) -> Option<ExprId> {
    host.switched_on().hooks().find_map(|hooks| (hooks.member)(host, access, value))
}

pub fn parameter(host: &mut dyn Host, parameter: Node, name: &str) -> Option<ExprId> {
    host.switched_on().hooks().find_map(|hooks| (hooks.parameter)(host, parameter, name))
}

pub fn variable(host: &mut dyn Host, assignment: Node) {
    for hooks in host.switched_on().hooks() {
        (hooks.variable)(host, assignment);
    }
}

pub fn call(host: &mut dyn Host, call: &ReadCall) -> Option<ExprId> {
    host.switched_on().hooks().find_map(|hooks| (hooks.call)(host, call))
}

pub fn type_argument(host: &mut dyn Host, call: Node) -> Option<ExprId> {
    host.switched_on().hooks().find_map(|hooks| (hooks.type_argument)(host, call))
}

pub fn literal(host: &mut dyn Host, object: Node, expected: ExprId) -> Option<LiteralUse> {
    host.switched_on().hooks().find_map(|hooks| (hooks.literal)(host, object, expected))
}

pub fn attribute(host: &mut dyn Host, attribute: Node, component: ExprId, value: ExprId) {
    for hooks in host.switched_on().hooks() {
        (hooks.attribute)(host, attribute, component, value);
    }
}

pub fn takes_tuple(host: &mut dyn Host, function: &str) -> bool {
    host.switched_on().hooks().any(|hooks| is_among(hooks.takes_tuple, function))
}
