//! What a language tells the delta: which changes break the users of its code, and what runs that code unseen.
//!
//! Invariant: a field names a property, never a language, and a language that differs from [`Api::DEFAULT`] says so
//! in the `api.rs` of its own folder. Only `inline_tests_marker` is read while an index is built.

use super::compat::Compatibility;
use super::compat::packages::ComparePackages;
use super::usage::Usage;
use super::{Language, SurfaceRules, Tier, named, of_path};

pub struct Api {
    /// Which changes to a public declaration break its users.
    pub compatibility: Compatibility,
    /// What is public, and what stands in for a declaration that is gone.
    pub surface: SurfaceRules,
    /// The rules that need to see all of a package's declarations at once.
    pub compare_packages: Option<ComparePackages>,
    /// What users write to find a symbol, and so which moves they notice.
    pub address: Address,
    /// Whether a method is found through its type alone, whichever file defines it.
    pub methods_follow_their_type: bool,
    /// What to do about an import that does not resolve.
    pub unresolved_import_remedy: &'static str,
    /// Whether a function outside any type can be called like a method, as in `cart.total()`.
    pub has_extension_functions: bool,
    /// Whether a type can close the set of its subtypes. A new type is then judged as a member of each of its bases.
    pub has_sealed_types: bool,
    /// Whether convention keeps a member of this name to its own class, whatever its declared visibility.
    pub is_private_name: fn(&str) -> bool,
    /// Whether a line of a method shows that it wraps a namesake, which may be generated and so remain without it.
    pub wraps_namesake: Option<fn(&str) -> bool>,

    pub usage: Usage,

    /// Whether callers can pass any parameter by name, which makes the name a part of the interface.
    pub arguments_can_be_named: bool,
    /// Whether an argument must have the type that its parameter declares.
    pub checks_parameter_types: bool,
    /// What becomes of a call that passes more arguments than there are parameters.
    pub extra_arguments: ExtraArguments,
    /// Whether a call fails if it leaves out a parameter for which the definition writes no default.
    pub rejects_missing_arguments: bool,
    /// Whether a decorator can make a function take other arguments than it declares.
    pub decorators_change_parameters: bool,
    /// The text that marks a method's signature when its parameters have the defaults of the method that it overrides.
    pub inherited_defaults_marker: Option<&'static str>,
    /// Whether a function that writes no result type returns nothing. Otherwise its result is only left unsaid.
    pub unwritten_result_is_nothing: bool,
    /// Whether the body of a function can show what callers get, so that a change to the body alone is judged too.
    pub body_shows_result: bool,
    /// The word before the parameters that makes a function asynchronous.
    pub async_keyword: &'static str,
    /// When callers notice that the word came or went.
    pub async_matters: AsyncMatters,

    /// How the names start of the methods that the language calls by itself, such as `__len__` or `__toString`.
    pub implicit_method_prefix: &'static str,
    /// Whether a web framework sends a class each request by calling the method that is named for the HTTP verb.
    pub has_view_classes: bool,
    /// How the name of a test starts, in upper or lower case, in a file that a test runner takes.
    pub test_name_prefix: &'static str,
    /// The file that a test runner loads by itself for the tests around it.
    pub test_setup: Option<TestSetup>,
    /// The text that marks tests inside a file of ordinary code.
    pub inline_tests_marker: Option<&'static str>,
}

/// What users write to find a symbol, beside its qualified name.
#[derive(Clone, Copy, PartialEq)]
pub enum Address {
    /// Its file, which is a module. A file can also pass on a name that it imports.
    File,
    /// Its folder, which is a package.
    Folder,
    /// Nothing that follows from its path.
    NameAlone,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ExtraArguments {
    Rejected,
    /// An empty list of parameters says nothing of what the function takes.
    RejectedIfAnyDeclared,
    Ignored,
}

#[derive(Clone, Copy, PartialEq)]
pub enum AsyncMatters {
    Always,
    /// A written result type already tells callers all that they get.
    WithoutResultType,
    Never,
}

/// A file of test support that applies to the tests in its folder and below, though none of them imports it.
#[derive(Clone, Copy)]
pub struct TestSetup {
    pub file_name: &'static str,
    /// A function of that file runs for every such test if one of its decorators holds this text.
    pub automatic_marker: &'static str,
    /// The extension, without the dot, of the test files that it applies to.
    pub test_extension: &'static str,
}

impl Api {
    /// What holds for most languages. Those of the basic tier use it as it is.
    pub const DEFAULT: Self = Self {
        compatibility: Compatibility::DEFAULT,
        surface: SurfaceRules::UNLISTED,
        compare_packages: None,
        address: Address::NameAlone,
        methods_follow_their_type: false,
        unresolved_import_remedy: "if it is a dependency, declare it in the project's manifest",
        has_extension_functions: false,
        has_sealed_types: false,
        is_private_name: has_private_underscore,
        wraps_namesake: None,
        usage: Usage::DEFAULT,
        arguments_can_be_named: false,
        checks_parameter_types: true,
        extra_arguments: ExtraArguments::Rejected,
        rejects_missing_arguments: true,
        decorators_change_parameters: false,
        inherited_defaults_marker: None,
        unwritten_result_is_nothing: false,
        body_shows_result: false,
        async_keyword: "async",
        async_matters: AsyncMatters::Always,
        implicit_method_prefix: "__",
        has_view_classes: false,
        test_name_prefix: "test",
        test_setup: None,
        inline_tests_marker: None,
    };

    /// The rules for the code in a file, by the name of the language that an index has for the file.
    ///
    /// Code inside another file gets the rules of the language that it is written in, which `source` tells. Without
    /// that it gets its host's, which raise no false alarm in any language that the host can hold.
    pub fn of_file(language: &str, source: Option<&str>) -> &'static Self {
        let Some(language) = named(language) else { return &Self::DEFAULT };
        match source.and_then(|source| language.embedded_code(source)) {
            Some(code) => code.language.api,
            None => language.api,
        }
    }

    /// Whether [`Self::of_file`] has any use for the source of a file in this language.
    pub fn depends_on_source(language: &str) -> bool {
        named(language).map(Language::tier) == Some(Tier::Embedded)
    }

    /// The rules that a file's name alone suggests. That is enough for the conventions of test runners and
    /// frameworks, and needs no read of an index.
    pub fn of_path(path: &str) -> &'static Self {
        of_path(path).map_or(&Self::DEFAULT, |language| language.api)
    }

    pub fn is_async(&self, signature: &str) -> bool {
        let before_parameters = signature.split_once('(').map_or(signature, |(start, _)| start);
        before_parameters.split(' ').any(|word| word == self.async_keyword)
    }

    pub fn is_test_name(&self, name: &str) -> bool {
        let prefix = self.test_name_prefix;
        name.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    }
}

/// The remedy for an unresolved import in a language whose specifiers `[aliases]` can map.
pub const DECLARE_OR_ALIAS: &str = "declare it as a dependency, or map it to a folder under [aliases] in sdl.toml";

/// Holds for `_cache`, but not for a special name such as `__len__`.
fn has_private_underscore(name: &str) -> bool {
    name.starts_with('_') && !name.ends_with("__")
}
