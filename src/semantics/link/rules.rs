//! What a language tells the linker.

use super::program::{FileId, Unit};
use crate::semantics::facts::{Facts, Space};

/// Shared by languages that can import each other, such as JavaScript and TypeScript.
pub struct Rules {
    pub modules: for<'a> fn(&Layout<'a>) -> Box<dyn Modules + 'a>,
    /// Whether a file of this name says where modules are, as `go.mod` does.
    pub is_project_file: fn(&str) -> bool,
    /// Declarations of the standard types that project types flow through, such as lists.
    /// They are never the target of an edge.
    pub library: fn() -> Facts,
    /// A bare name can mean a member of the enclosing type.
    pub implicit_members: bool,
    /// A bare name in a nested module can mean a member of the outer one.
    pub modules_nest: bool,
    /// A bare name in the package `a.b` can mean a member of `a`, or a package inside either.
    pub packages_nest: bool,
    /// A function's default arguments may be written only in a prototype, which has no symbol.
    pub prototypes: bool,
    /// Methods of one name differ by their parameters, and inherited ones stay visible.
    pub overloads: bool,
    /// Nothing is known that would choose among definitions of one name, so each is only a candidate.
    pub namesakes_compete: bool,
    /// A type implements every interface whose methods it has.
    pub structural_interfaces: bool,
    /// A method can be called through its trait, with the receiver as the first argument.
    pub traits: bool,
    /// Private definitions are seen by the files that include them.
    pub textual_includes: bool,
    /// Each primitive type, with the types that it converts to implicitly, nearest first.
    /// The last is its boxed form.
    pub primitives: &'static [(&'static str, &'static [&'static str])],
    /// Names that need no import and that projects also define, separated by spaces. When such a
    /// definition is removed, its users get the language's own. A base class among them adds few members.
    pub builtins: &'static str,
    /// The type that every value has.
    pub root_type: &'static str,
}

impl Rules {
    pub const fn new(modules: for<'a> fn(&Layout<'a>) -> Box<dyn Modules + 'a>, library: fn() -> Facts) -> Self {
        Self {
            modules,
            is_project_file: |_| false,
            library,
            implicit_members: false,
            modules_nest: false,
            packages_nest: false,
            prototypes: false,
            traits: false,
            overloads: false,
            namesakes_compete: false,
            structural_interfaces: false,
            textual_includes: false,
            primitives: &[],
            builtins: "",
            root_type: "",
        }
    }
}

/// What module rules are worked out from.
pub struct Layout<'a> {
    /// Every parsed file, by [`FileId`].
    pub units: &'a [Unit<'a>],
    /// The files of this language.
    pub files: Vec<FileId>,
    /// The path and text of each project file.
    pub project_files: Vec<(&'a str, &'a str)>,
}

impl<'a> Layout<'a> {
    pub fn paths(&self) -> impl Iterator<Item = (&'a str, FileId)> {
        self.files.iter().map(|&file| (self.units[file.index()].path, file))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Target {
    File(FileId),
    /// A group of files, or a folder of modules, under a name that the language chooses.
    Package(String),
    /// The standard library or a dependency.
    Outside,
}

pub trait Modules: Send + Sync {
    fn import(&self, from: FileId, specifier: &str) -> Target;

    fn submodule(&self, _parent: &Target, _name: &str) -> Option<Target> {
        None
    }

    /// A module that any file can name without importing it.
    fn root(&self, _from: FileId, _name: &str) -> Option<Target> {
        None
    }

    /// The package whose files see each other's top-level names.
    fn package(&self, _file: FileId) -> Option<&str> {
        None
    }

    /// The parts of a partial type merge only inside one of these.
    fn project(&self, _file: FileId) -> &str {
        ""
    }

    /// The names that a package's files share.
    fn package_space(&self) -> Space {
        Space::ANY
    }

    /// The files that `file` includes directly, with [`Rules::textual_includes`].
    fn includes(&self, _file: FileId) -> &[FileId] {
        &[]
    }
}
