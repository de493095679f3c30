//! Defines what a language tells the linker: where its modules are, and how its names behave.
//!
//! Invariant: the linker never asks which language a file is in. Whatever differs between languages
//! is a field of [`Rules`] or a method of [`Modules`].

use super::kin::Kin;
use super::program::{FileId, Unit};
use super::publication::Publication;
use crate::base::kinds::Provenance;
use crate::semantics::facts::{Facts, NameHash, Space};
use crate::semantics::frameworks::{self, Frameworks};

type PathAndText<'a> = (&'a str, &'a str);

/// The rules of one language, or of several that can import each other, such as JavaScript and
/// TypeScript.
pub struct Rules {
    /// Works out where the modules of a repository are.
    pub modules: for<'a> fn(&Layout<'a>) -> Box<dyn Modules + 'a>,
    /// Whether a file of this name says where modules are, as `go.mod` does.
    pub is_project_file: fn(&str) -> bool,
    /// Says why a file that `is_project_file` accepts cannot be understood, so that the build can list it with its
    /// cause. It is given the file's name without its folder, and the text.
    pub check_project_file: fn(file_name: &str, text: &str) -> Result<(), String>,
    /// Lists further project files, which no name gives away, such as the base that a `tsconfig.json` extends. It gets
    /// the path and text of those read so far, and the sorted paths of the tree. It is asked until it adds no more.
    pub named_project_files: fn(&[PathAndText], &[&str]) -> Vec<String>,
    /// Whether a file of this name and text is one of those further files, by its looks. If so, it is checked too.
    pub looks_like_project_file: fn(file_name: &str, text: &str) -> bool,
    /// An import can start with a bare name, as Rust's `use shop::Cart` does. Otherwise such a name is the file's own,
    /// as in JavaScript's `export { total }`.
    pub imports_by_name: bool,
    /// What stands between the parts of a module's name in an import.
    pub module_separator: char,
    /// The table `exports` lists what the language's modules offer. Its reader then calls `Collector::export`.
    pub lists_exports: bool,
    /// Gives the library, which declares the standard types that project types flow through, such
    /// as lists. Its symbols are never the target of an edge.
    pub library: fn() -> Facts,
    pub frameworks: &'static Frameworks,
    /// Reads the stub of one of the `frameworks`.
    pub read_stub: fn(&str) -> Facts,
    /// A bare name can mean a member of the enclosing type, as `total()` means `this.total()` in Java.
    pub implicit_members: bool,
    /// A bare name in a nested module can mean a member of the outer one.
    pub modules_nest: bool,
    /// A bare name in the package `a.b` can mean a member of `a`, or a package inside either.
    pub packages_nest: bool,
    /// Overloads are ranked by the summed costs of converting their arguments, and a method hides all that its
    /// class inherits under its name, as in C++.
    pub sums_costs: bool,
    /// Methods of one name differ by their parameters, and inherited ones stay visible.
    pub overloads: bool,
    /// The overload wins whose parameters the arguments convert to best, as in C#, where type arguments, `ref` and
    /// declared conversions all count. An extension method is then also a static method of its class.
    pub ranks_conversions: bool,
    /// The names, separated by spaces, of methods that many outside types have. On a value of unknown type, any other
    /// name is taken to mean an extension method that is in scope. That counts only with `ranks_conversions`.
    /// Nor do they confirm a type that is only presumed.
    pub common_methods: &'static str,
    /// Nothing is known that would choose among definitions of one name, so each is only a candidate.
    pub namesakes_compete: bool,
    /// A method that overrides another has the default arguments of that one.
    pub inherits_defaults: bool,
    /// A call of a variable runs its method `invoke`, and a name that cannot take a call's arguments is looked for
    /// further out, as in Kotlin.
    pub invokes_values: bool,
    /// Any value can be called, which runs the call operator of its type, and a field and a method without parameters
    /// can override each other, as in Dart and Scala.
    pub applies_values: bool,
    /// Code cannot use a name that two of its imports bring in. So what a name meant before is all that it can mean.
    pub rejects_clashing_imports: bool,
    /// A method without parameters is called by its name alone, and a class's name stands for its companion object.
    pub calls_without_brackets: bool,
    /// Overloads can differ by their type arguments alone, and one that takes any number of arguments loses only to an
    /// equally good fit, as in Kotlin.
    pub compares_type_arguments: bool,
    /// A value that is of a class or of its subclass is simply of that class, so a call on it means one method.
    pub reduces_unions: bool,
    /// A member that is not found is a candidate for each extension function in sight, whatever its receiver's type.
    pub doubts_extensions: bool,
    /// A class may only promise a type that an alias of the same name supplies, as Kotlin's `expect class` does.
    pub aliases_supply_classes: bool,
    /// A field is never called and overrides nothing. One that is bound as a method stands for its accessor, as a
    /// component of a Java record does.
    pub fields_have_accessors: bool,
    /// Whether a class that declares no constructor surely takes no arguments.
    pub default_constructor_is_exact: bool,
    /// The other language that this one's code can use, and be used by.
    pub kin: Option<Kin>,
    /// A type implements every interface whose methods it has, as in Go.
    pub structural_interfaces: bool,
    /// A base is a value that the type embeds, as in Go. The least deeply embedded member of a name wins, and a field
    /// overrides nothing.
    pub embeds_bases: bool,
    /// The key in a literal such as `T{name: 1}` is a variable or constant, and no field, if `T` is a map or a list.
    pub keys_can_be_values: bool,
    /// The compiler infers a type from the code that follows, so what an outside function returns may have the
    /// repository's fields.
    pub infers_from_later_code: bool,
    /// A name that leads to several modules or types means any of them, because each is for another configuration.
    pub links_every_twin: bool,
    /// A method can be called through its trait with the receiver as the first argument, as in
    /// Rust's `Priced::total(&cart)`.
    pub traits: bool,
    /// Private definitions are seen by the files that include them, as with C's `#include`.
    pub textual_includes: bool,
    /// Any object can be given members that its class does not declare, so what a dependency's object holds may be
    /// of the repository's types.
    pub is_dynamic: bool,
    /// Whether a function from outside can return a value of the repository without being given one, as a cache or a
    /// factory does. It is told where the function was imported from, if it was imported.
    pub may_return_anything: fn(Option<Provenance>) -> bool,
    /// A constructor assigns the fields itself, so a parameter is never the field of the same name.
    pub assigns_fields: bool,
    /// A class can have several bases, and each can use the members of the others without naming them.
    pub mixes_bases: bool,
    /// A field is reached through a method of its name, so `cart.total()` reads it, as in Ruby.
    pub calls_read_fields: bool,
    /// Types that are marked as mixins can use the members of the classes that include them.
    pub has_mixins: bool,
    /// A class and its instances have separate members, so a static one hides nothing that instances inherit.
    pub separates_statics: bool,
    /// A file without imports can use the top-level names of any other, as the scripts of a web page do.
    pub shares_globals: bool,
    /// Its reader records the functions that are handed over, as edges of the kind `callback`.
    pub has_callbacks: bool,
    /// The language is of the basic tier, so any name that is not resolved may mean any symbol of that name.
    pub is_basic: bool,
    /// Each primitive type, with the types that it converts to implicitly, nearest first. The last
    /// is its boxed form, as in `("int", &["long", "float", "double", "Integer"])`.
    pub primitives: &'static [(&'static str, &'static [&'static str])],
    /// Names that need no import and that projects also define, separated by spaces. When such a
    /// definition is removed, its users get the language's own. A base class among them is taken
    /// to add few members.
    pub builtins: &'static str,
    /// The standard exceptions, in a language that checks some.
    pub exceptions: &'static [ExceptionGroup],
    /// The name of the type that every value has, such as Java's `Object`.
    pub root_type: &'static str,
}

impl Rules {
    pub(super) fn is_common_method(&self, name: &str) -> bool {
        self.common_methods.split(' ').any(|common| common == name)
    }

    /// Rules with every option switched off, for a language to start from.
    pub const fn new(modules: for<'a> fn(&Layout<'a>) -> Box<dyn Modules + 'a>, library: fn() -> Facts) -> Self {
        Self {
            modules,
            is_project_file: |_| false,
            check_project_file: |_, _| Ok(()),
            named_project_files: |_, _| Vec::new(),
            looks_like_project_file: |_, _| false,
            imports_by_name: true,
            module_separator: '/',
            lists_exports: false,
            library,
            frameworks: &frameworks::NONE,
            read_stub: |_| Facts::default(),
            implicit_members: false,
            modules_nest: false,
            packages_nest: false,
            sums_costs: false,
            overloads: false,
            ranks_conversions: false,
            common_methods: "",
            namesakes_compete: false,
            inherits_defaults: false,
            invokes_values: false,
            applies_values: false,
            rejects_clashing_imports: false,
            calls_without_brackets: false,
            compares_type_arguments: false,
            reduces_unions: false,
            doubts_extensions: false,
            aliases_supply_classes: false,
            fields_have_accessors: false,
            default_constructor_is_exact: false,
            kin: None,
            structural_interfaces: false,
            embeds_bases: false,
            keys_can_be_values: false,
            infers_from_later_code: false,
            links_every_twin: false,
            traits: false,
            textual_includes: false,
            is_dynamic: false,
            may_return_anything: |_| false,
            assigns_fields: false,
            mixes_bases: false,
            calls_read_fields: false,
            has_mixins: false,
            separates_statics: false,
            shares_globals: false,
            has_callbacks: false,
            is_basic: false,
            primitives: &[],
            builtins: "",
            exceptions: &[],
            root_type: "",
        }
    }
}

/// The standard exceptions that have one direct base.
pub struct ExceptionGroup {
    /// It is empty for the class of all exceptions.
    pub(super) base: &'static str,
    /// Their names, separated by spaces.
    names: &'static str,
    pub(super) is_checked: bool,
}

impl ExceptionGroup {
    pub const fn checked(base: &'static str, names: &'static str) -> Self {
        Self { base, names, is_checked: true }
    }

    pub const fn unchecked(base: &'static str, names: &'static str) -> Self {
        Self { base, names, is_checked: false }
    }

    pub(super) fn has(&self, name: NameHash) -> bool {
        self.names.split(' ').any(|listed| NameHash::of(listed) == name)
    }
}

/// The files from which a language works out where its modules are.
pub struct Layout<'a> {
    /// Every parsed file of any language, indexed by [`FileId`].
    pub units: &'a [Unit<'a>],
    /// The files of this language, and those of its [`Rules::kin`].
    pub files: Vec<FileId>,
    /// The path and text of each file that [`Rules::is_project_file`] accepts, and then of those that
    /// [`Rules::named_project_files`] lists.
    pub project_files: Vec<(&'a str, &'a str)>,
    /// The path of every file of the tree, parsed or not, sorted.
    pub tree: &'a [&'a str],
}

impl<'a> Layout<'a> {
    /// The path and id of each file of this language.
    pub fn paths(&self) -> impl Iterator<Item = (&'a str, FileId)> {
        self.files.iter().map(|&file| (self.units[file.index()].path, file))
    }
}

/// What an import leads to.
#[derive(Debug, Clone, PartialEq)]
pub enum Target {
    /// One file of the repository, as for `import "./cart"`.
    File(FileId),
    /// A group of files, or a folder of modules, under a name that the language chooses, as for
    /// `import shop.carts.*`.
    Package(String),
    /// Nothing of the repository, as for `import os`. [`Modules::provenance`] says what it is.
    Outside,
}

/// An import that a manifest adds to every file of its project.
#[derive(Clone, PartialEq)]
pub struct ProjectImport {
    /// The dotted path of a package or type.
    pub path: String,
    /// The name that it is imported under. Without one, its members are imported.
    pub alias: Option<String>,
    pub is_type: bool,
}

/// An export that a build tool imports wherever its name is used.
#[derive(Clone, Copy)]
pub struct AutoImport<'a> {
    pub file: FileId,
    pub name: &'a str,
}

/// Where the modules of one language are in one repository.
pub trait Modules: Send + Sync {
    /// What `specifier` leads to when the file `from` imports it.
    fn import(&self, from: FileId, specifier: &str) -> Target;

    /// What a module is that the repository does not have: the standard library, a dependency that a manifest
    /// declares, or neither. `module` is the specifier, or the whole dotted path in a language that imports by name.
    fn provenance(&self, _from: FileId, _module: &str) -> Provenance {
        Provenance::Unresolved
    }

    /// The module at a path of the tree, to which an alias of `sdl.toml` leads. The path may lack an extension.
    fn at_path(&self, _from: FileId, _path: &str) -> Option<Target> {
        None
    }

    /// The files that take the place of `found` on other platforms, when `from` imports it as `specifier`.
    fn platform_twins(&self, _from: FileId, _specifier: &str, _found: FileId) -> Vec<FileId> {
        Vec::new()
    }

    /// Whether code outside the file's package can import it, as it can the root of a Rust library.
    fn is_entry_point(&self, _file: FileId) -> bool {
        false
    }

    /// The packages of the tree, and the modules that their users can import.
    fn publication(&self) -> Publication {
        Publication::default()
    }

    /// Whether a file offers its users what it imports from the repository, as Python's `__init__.py` does.
    fn exports_its_imports(&self, _file: FileId) -> bool {
        false
    }

    /// The module that is called `name` inside another, as `carts` is in `shop.carts`.
    fn submodule(&self, _parent: &Target, _name: &str) -> Option<Target> {
        None
    }

    /// A module that a file can name without importing it, such as `shop` in `shop::Cart`.
    fn root(&self, _from: FileId, _name: &str) -> Option<Target> {
        None
    }

    /// What a build tool imports for a name that `from` does not bind. That of a component is in angle brackets.
    fn auto_import(&self, _from: FileId, _name: &str) -> Option<AutoImport<'_>> {
        None
    }

    /// The package that a file is in. The files of a package see each other's top-level names.
    fn package(&self, _file: FileId) -> Option<&str> {
        None
    }

    /// The file that `file` is a part of, and whose names and imports it shares, as with Dart's `part`.
    fn whole_of_part(&self, _file: FileId) -> Option<FileId> {
        None
    }

    /// The project that a file is in. The parts of a partial type merge only inside one project.
    fn project(&self, _file: FileId) -> &str {
        ""
    }

    /// Whether `user` can be built together with `other`, and so sees what that file adds to a package or a type.
    fn builds_with(&self, _user: FileId, _other: FileId) -> bool {
        true
    }

    /// How close the build puts the file `definer` to the file `user`. Of definitions with one name in one package, the
    /// closest wins. It is `None` if `user` gets that package from a dependency instead.
    fn closeness(&self, _user: FileId, _definer: FileId) -> Option<u8> {
        Some(0)
    }

    /// The imports that hold in `file` without being written in any source file.
    fn project_imports(&self, _file: FileId) -> &[ProjectImport] {
        &[]
    }

    /// Whether a package is an outsider's, though the repository adds to it, as a polyfill does to `System`.
    fn is_borrowed(&self, _from: FileId, _package: &str) -> bool {
        false
    }

    /// Which sorts of names the files of a package share. In Rust it is only macros.
    fn package_space(&self) -> Space {
        Space::ANY
    }

    /// The files that `file` includes directly, in a language with [`Rules::textual_includes`].
    fn includes(&self, _file: FileId) -> &[FileId] {
        &[]
    }
}
