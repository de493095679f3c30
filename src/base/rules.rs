//! The codes of the rules by which a delta finds a break. Each comment is the description that SARIF shows.
//!
//! Invariant: teams accept findings by these codes, so a code is never renamed or given another meaning.
//! `docs/rules.md` has an example of each.

use schemars::JsonSchema;
use serde::Serialize;
use strum::{Display, EnumMessage, EnumString, IntoStaticStr, VariantArray, VariantNames};

/// How a use inside the repository is broken.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    JsonSchema,
    Display,
    EnumMessage,
    EnumString,
    IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum UseRule {
    /// The symbol that the code names was removed, renamed or moved.
    MissingName,
    /// The module no longer exports the name.
    MissingExport,
    /// The imported module or package is gone.
    MissingModule,
    /// No route answers the request or the link any more.
    MissingRoute,
    /// The symbol is no longer visible from here.
    Inaccessible,
    /// The function no longer takes arguments of this number or these names.
    WrongArguments,
    /// The code makes an instance, and gives no value to a required field.
    MissingField,
    /// An exhaustive match does not cover a variant.
    UnhandledVariant,
    /// A type lacks a member that its interface, trait or base requires.
    MissingImplementation,
    /// A method no longer fits the one that it overrides or implements.
    WrongOverride,
    /// A checked exception is neither caught nor declared.
    UnhandledException,
    /// A value no longer has a type that fits its use.
    WrongType,
    /// The code takes another number of results than the function gives.
    WrongResultCount,
    /// The code uses an asynchronous result without waiting for it, or waits for one that no longer is.
    MissingAwait,
    /// The table that the code uses was dropped or renamed.
    MissingTable,
    /// The column that the code uses was dropped or renamed.
    MissingColumn,
    /// The file parsed before, and no longer does.
    SyntaxError,
    /// The file has the markers of a merge conflict.
    ConflictMarkers,
}

/// How a change can break code outside the repository.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    JsonSchema,
    Display,
    EnumMessage,
    EnumString,
    IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ApiRule {
    /// A public symbol is gone.
    Removed,
    /// A public symbol has another name.
    Renamed,
    /// A public symbol is no longer where its users look for it.
    Moved,
    /// A package no longer exports a name, though the symbol is still there.
    ExportRemoved,
    /// A symbol is less visible than it was.
    VisibilityNarrowed,
    /// The name stands for another kind of thing, such as a variable in place of a function.
    KindChanged,

    /// A parameter is gone, or has another name in a language whose callers can name it.
    ParameterRemoved,
    /// There is a new parameter that callers must give.
    ParameterAdded,
    /// A parameter lost its default.
    ParameterNowRequired,
    /// A parameter has another position, or can no longer be passed in the same way.
    ParameterMoved,
    /// A parameter no longer takes every type that it took.
    ParameterTypeChanged,
    /// A parameter has another default value.
    DefaultChanged,
    /// A function's result has a type that not every caller can take.
    ResultTypeChanged,
    /// A function became asynchronous, or stopped being so.
    AsyncChanged,
    /// A variable, field or alias has another type.
    TypeChanged,
    /// A variant of an enum has another value.
    ValueChanged,

    /// Code that makes an instance must give one more field.
    RequiredFieldAdded,
    /// An enum that users can match exhaustively has a new variant.
    VariantAdded,
    /// Every implementation must have one more member.
    RequiredMemberAdded,
    /// A type no longer extends or implements another.
    SupertypeRemoved,
    /// Type parameters came or went, or their bounds, defaults or variance are stricter.
    TypeParametersChanged,
    /// A modifier came or went that users depend on, such as `static`, `readonly` or `const`.
    ModifierChanged,
    /// A type has another layout, or its variants have other numbers, where it promised them.
    LayoutChanged,
    /// A feature of a package is gone, or enables less than it did.
    FeatureRemoved,
    /// A function declares other checked exceptions.
    ExceptionsChanged,
    /// Callers keep working, but a subclass that extends the type or overrides the member does not.
    OverrideBroken,
}
