//! The closed sets of words that every layer shares: kinds of symbols, of edges, of evidence, and the like.
//!
//! Invariant: a variant's name is stored in tables and printed in JSON, and its position is stored in facts. So a
//! variant is never renamed, and a new order needs a new `GENERATOR`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantNames};

/// Declares enums that tables, JSON and messages all spell by their lower-case names.
macro_rules! vocabulary {
    ($($(#[$doc:meta])* pub enum $name:ident $variants:tt)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, JsonSchema)]
        #[derive(Display, EnumString, IntoStaticStr, VariantNames)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        pub enum $name $variants
    )*};
}

vocabulary! {
    /// What a symbol is. A file's top level is a `module`; a struct or record is a `class`;
    /// a trait is an `interface`. A `field` is any member of a type that holds a value, and a `variant` is one of
    /// the cases of an enum.
    pub enum Kind {
        Module, Class, Interface, Enum, Type, Function, Method, Constructor, Macro, Test,
        Constant, Variable, Field, Variant,
    }

    /// Who may use a symbol. `internal` means its package or crate.
    pub enum Visibility { Private, Internal, Protected, Public }

    pub enum ParamKind {
        Positional,
        /// May be left out, though no default is written.
        Optional,
        KeywordOnly,
        Variadic,
        KeywordVariadic,
    }

    pub enum EdgeKind {
        Call, Extends, Implements, Overrides, Type,
        /// A use as a value of anything but a field or variant.
        Reference,
        Import,
        /// A field or variant is read.
        Read,
        /// A member is assigned to.
        Write,
        /// A member is given its value where an instance is made: in a literal, a keyword argument or a JSX attribute.
        Construct,
        /// A member is named in a pattern.
        Destructure,
        /// A function is handed to a call or a component that may run it, or is set off through a framework.
        Callback,
    }

    /// Why a use of a name may or may not mean a symbol of that name.
    pub enum Doubt {
        /// It names a member of a value whose type is not known.
        UnknownReceiver,
        /// It comes through an import that did not resolve.
        UnresolvedImport,
        /// Nothing in sight defines the name.
        UnboundName,
        /// Several definitions fit equally well.
        Ambiguous,
        /// Its language is of the basic tier, which has no types to go by.
        BasicTier,
        /// The name is data, such as a string or a Ruby symbol, that code may look a symbol up by.
        Reflection,
        /// It is in a template.
        Template,
        /// It is in a file that was not parsed in full.
        Unparsed,
        /// It means a declaration that the symbol overrides, and so may reach the symbol.
        Overridden,
    }

    /// The registry that a package is published to, and whose conventions its versions follow.
    pub enum Ecosystem { Cargo, Composer, Go, Maven, Npm, Nuget, Pub, Pypi, Swift }

    /// Where an import leads.
    pub enum Provenance {
        Repository,
        /// The language's own library.
        Standard,
        /// A dependency that a manifest declares.
        Dependency,
        Unresolved,
    }

    /// Why the linker believes an edge, weakest first.
    pub enum Evidence {
        /// Only the name matches.
        Name,
        /// One of several definitions that fit equally well.
        Ambiguous,
        /// A member of the model that the receiver is named after.
        Convention,
        /// A member of one of the types that the receiver may have.
        Union,
        /// The best of several overloads, though some argument types are unknown.
        Overload,
        /// A type has all the methods of an interface.
        Structure,
        /// A member of the receiver's type.
        Receiver,
        /// Reached through imports or the package.
        Import,
        /// Defined in a scope around the reference.
        Scope,
        /// A compiler's SCIP index says so.
        Compiler,
    }

    /// What a row of the `wiring` table states.
    pub enum Wire {
        Router, Route, Mount, Request, ReadsVariable, DeclaresVariable, Resource, Needs, Offers,
        Unreadable, Framework, RouteName, Table, Column, Query, Wrapper, PassesUrl,
        Constant, FileRoute, Application, Rpc, RpcServer, RpcClient, Action,
    }

    /// A fault in the specifications.
    pub enum Problem { Dangling, Duplicate, Outdated, Unmet, Unreadable }

    /// Whether what a memory is about is still as it was. `unchecked` means that its file recorded nothing to compare with.
    pub enum LinkState { Fresh, Unchecked, Changed, Gone }

    pub enum FileStatus {
        Parsed,
        /// Indexed as far as it could be; the reason says what is missing.
        Partial,
        /// Text in no language that sdl parses.
        Text,
        Skipped,
    }

    pub enum Reason {
        Binary, Minified, Oversized, LfsPointer, Symlink, Submodule, Secret, TooDeep,
        TooComplex, SyntaxErrors, TooManyMacros,
        /// Some of its bytes are not UTF-8. It is indexed all the same, with a replacement character for them.
        NotUtf8,
        /// It should say where modules are, but does not parse.
        BrokenManifest,
    }
}

/// Declares enums that are spelled in capitals, as the abbreviations in requirements are.
macro_rules! abbreviations {
    ($($(#[$doc:meta])* pub enum $name:ident { $first:ident, $($variant:ident),* })*) => {$(
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
        #[derive(Serialize, Deserialize, JsonSchema)]
        $(#[$doc])*
        #[derive(Display, EnumString, IntoStaticStr, VariantNames, strum::VariantArray)]
        #[serde(rename_all = "UPPERCASE")]
        #[strum(serialize_all = "UPPERCASE")]
        pub enum $name { #[default] $first, $($variant),* }
    )*};
}

abbreviations! {
    /// What an artifact of the specifications is. Of two that are linked, the later type depends on the earlier.
    #[schemars(rename = "ArtifactType")]
    pub enum ItemType { Req, Nfr, Rn, Uc, Wf, Api, Bdd, Inv, Adr, Fase, Task }

    /// A step of the chain from a requirement to its tests.
    pub enum Level { Req, Uc, Wf, Api, Bdd, Inv, Adr, Task, Commit, Code, Test }
}

#[derive(
    Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema, Display, EnumString, IntoStaticStr, VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum MemoryType {
    Decision,
    Bugfix,
    Convention,
    TaskContext,
    Pattern,
    Architecture,
    Performance,
    Security,
}

impl LinkState {
    pub fn is_stale(self) -> bool {
        matches!(self, Self::Changed | Self::Gone)
    }
}

impl ItemType {
    /// The step of the chain that has the same name. `NFR`, `RN` and `FASE` have none.
    pub fn level(self) -> Option<Level> {
        <&str>::from(self).parse().ok()
    }
}

/// Edges below this confidence are candidates, left out of default answers.
pub const DEFAULT_MIN_CONFIDENCE: f64 = 0.5;

impl Kind {
    pub fn is_callable(self) -> bool {
        matches!(self, Self::Function | Self::Method | Self::Constructor | Self::Macro | Self::Test)
    }

    /// Whether values can have this symbol as their type, and it can have members.
    pub fn is_class_like(self) -> bool {
        matches!(self, Self::Class | Self::Interface | Self::Enum)
    }

    /// Whether it holds a value, as opposed to being code or a type.
    pub fn is_variable(self) -> bool {
        matches!(self, Self::Constant | Self::Variable) || self.is_field_or_variant()
    }

    pub fn is_field_or_variant(self) -> bool {
        matches!(self, Self::Field | Self::Variant)
    }
}

impl EdgeKind {
    /// Whether the target is a member that is read, written, given its first value or matched.
    pub fn is_use_of_member(self) -> bool {
        matches!(self, Self::Read | Self::Write | Self::Construct | Self::Destructure)
    }

    /// Whether the target is used as a value, and not called, imported or named as a type.
    pub fn is_use_as_value(self) -> bool {
        matches!(self, Self::Reference | Self::Read | Self::Write | Self::Construct | Self::Destructure)
    }
}

impl Evidence {
    /// How far an edge that rests on this evidence is trusted, from 0 to 1.
    pub fn confidence(self) -> f64 {
        match self {
            Self::Name => 0.3,
            Self::Ambiguous => 0.4,
            Self::Convention => 0.6,
            Self::Union | Self::Overload => 0.7,
            Self::Structure => 0.8,
            Self::Receiver => 0.9,
            Self::Import => 0.95,
            Self::Scope => 0.98,
            Self::Compiler => 0.99,
        }
    }
}

/// A parameter as a card shows it, with its type and default as they are written.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Param {
    pub name: String,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub annotation: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    pub kind: ParamKind,
}
