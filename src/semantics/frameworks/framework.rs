//! Defines what a framework tells sdl. `docs/frameworks.md` has the recipe for adding one.
//!
//! Invariant: a framework is switched on by an import or by a manifest's dependency, and both are compared as whole
//! names. Only one that is used without imports is shown every file, and it must then go by the shape of the code.

use super::reading::Hooks;
use super::scan::{NewRouter, Scan};
use super::syntax::Call;
use crate::base::kinds::Kind;
use crate::semantics::extract::{Definition, Node, View};
use crate::semantics::facts::{Space, Wiring};

/// The frameworks of one language, or of several that can import each other.
pub struct Frameworks {
    /// There are at most 64.
    pub all: &'static [&'static Framework],
    /// Whether a router's methods return it, so that calls can be chained.
    pub(super) chains: bool,
}

pub static NONE: Frameworks = Frameworks { all: &[], chains: false };

/// What one framework or library does that the language's own rules do not show. Lists are separated by spaces.
pub struct Framework {
    pub name: &'static str,
    /// The modules whose import switches it on in a file. Each stands for the modules inside it too.
    pub imports: &'static str,
    /// The packages by which a manifest depends on it.
    pub dependencies: &'static str,
    /// Whether code uses it without importing it, as a Rails model does.
    pub is_ambient: bool,
    /// Which values have which types.
    pub stub: Option<Stub>,
    /// Its classes whose members are all known, so that a delta can tell what a subclass has lost.
    pub closed_classes: &'static [ClosedClasses],
    /// Which members it generates, and which strings name symbols.
    pub hooks: Hooks,
    /// How its calls declare routes.
    pub routing: Option<Routing>,
    /// The types, as a parameter or a field spells them, whose values are its routers.
    pub router_types: &'static str,
    /// Any other rows that a parsed file gives, such as those of the tables that its models declare. A row without a
    /// symbol belongs to the file's top level.
    pub wiring: fn(root: Node, &[Definition]) -> Vec<Wiring>,
    /// The rows of a file that is known by its path, in any language or in none. It is shown every file of every tree.
    pub text_wiring: fn(path: &str, text: &str) -> Vec<Wiring>,
    /// The templates that a parsed file names, where no hook sees the code. It is shown every file of its language.
    pub views: fn(root: Node) -> Vec<View>,
    /// Whether it loads or calls the symbol by convention, so that no code has to name it.
    pub calls: fn(&Declared) -> bool,
    /// Its base classes, as code writes them, that call no other methods of their heirs than `calls` knows of.
    pub known_bases: &'static str,
    /// The other names by which its generated or magic code offers the symbol.
    pub derived_names: fn(&Declared) -> Vec<String>,
}

/// Declarations, in the language itself, of the framework's types and functions that a project's types flow through.
///
/// A name that is imported from the framework is looked up at the stub's top level, whichever module it comes from. A
/// stub need not be complete: a member that it lacks is unknown.
pub struct Stub {
    pub source: &'static str,
    /// Its names that code can use without an import.
    pub globals: &'static str,
    /// Its functions and methods that read a model's table. A call of one is a `read` edge to the model.
    pub reads: &'static str,
    /// Likewise for a `write` edge.
    pub writes: &'static str,
}

pub struct ClosedClasses {
    /// With a class of the stub come all its bases there.
    pub names: &'static str,
    /// Every public member that any of them has. `where*` stands for each name that starts so, and `__get` for any
    /// property.
    pub members: &'static str,
}

impl ClosedClasses {
    pub fn has(&self, member: &str, space: Space) -> bool {
        self.members.split_whitespace().any(|listed| match listed.strip_suffix('*') {
            Some(start) => member.starts_with(start),
            None => listed == member || (listed == "__get" && space == Space::VALUE),
        })
    }
}

pub struct Routing {
    /// The router that a call makes, if it makes one.
    pub new_router: for<'t> fn(&Scan<'t>, Call<'t>) -> Option<NewRouter>,
    /// Adds the routes and mounts that a call declares.
    pub visit: for<'t> fn(&mut Scan<'t>, Call<'t>),
}

/// A symbol as its file declares it.
pub struct Declared<'a> {
    pub path: &'a str,
    pub name: &'a str,
    /// The name of the type that it is a member of, or else empty.
    pub owner: &'a str,
    pub kind: Kind,
    /// Its lines, with its decorators.
    pub code: &'a str,
    /// The text of the whole file.
    pub file: &'a str,
}

impl Framework {
    /// A framework that does nothing, for a declaration to start from.
    pub const fn new(name: &'static str, imports: &'static str, dependencies: &'static str) -> Self {
        Self {
            name,
            imports,
            dependencies,
            is_ambient: false,
            stub: None,
            closed_classes: &[],
            hooks: Hooks::NONE,
            routing: None,
            router_types: "",
            wiring: |_, _| Vec::new(),
            text_wiring: |_, _| Vec::new(),
            views: |_| Vec::new(),
            calls: |_| false,
            known_bases: "",
            derived_names: |_| Vec::new(),
        }
    }

    /// Whether a specifier or a dotted path leads into the framework.
    pub fn has_module(&self, module: &str) -> bool {
        self.imports.split_whitespace().any(|outer| is_within(module, outer))
    }

    pub fn is_switched_on_by(&self, imports: &[String]) -> bool {
        self.is_ambient || imports.iter().any(|module| self.has_module(module))
    }
}

impl Stub {
    pub const fn new(source: &'static str) -> Self {
        Self { source, globals: "", reads: "", writes: "" }
    }
}

/// Whether `inner` is the module or package `outer`, or lies inside it.
pub(super) fn is_within(inner: &str, outer: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '/', ':', '\\']))
}

/// Whether a list that is separated by white space has `name`.
pub fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|listed| listed == name)
}
