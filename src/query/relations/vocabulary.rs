//! Lists the labels of nodes and the types of relationships, and reads their names.
//!
//! Invariant: the order of the variants has meaning. Those of one family stand together, and tests such as
//! [`LinkKind::is_edge`] compare positions.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, ParseError, VariantArray, VariantNames};

use crate::base::error::{Error, Result};
use crate::base::kinds::{EdgeKind, Kind};
use crate::base::text;

/// An error quotes at most this many characters of an unknown name.
const QUOTED_CHARS: usize = 100;

/// What a node is. The labels from `Route` on are those of services, and the ones before are those of symbols.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Display, EnumString, IntoStaticStr, VariantNames)]
#[strum(ascii_case_insensitive)]
pub enum Label {
    #[strum(serialize = "Module", to_string = "File")]
    File,
    #[strum(serialize = "Struct", to_string = "Class")]
    Class,
    Interface,
    Enum,
    Type,
    Function,
    Method,
    Macro,
    Variable,
    Field,
    Variant,
    Route,
    EnvVar,
    Resource,
    Table,
    Column,
}

/// The type of a relationship. It is a stored edge up to `Override`, a tie of services from `Handles` to `DependsOn`,
/// and a statistical tie from `SimilarTo` on.
#[derive(
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", ascii_case_insensitive)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum LinkKind {
    Calls,
    Callback,
    Usage,
    UsesType,
    Imports,
    Inherits,
    Implements,
    Override,
    Defines,
    DefinesMethod,
    Handles,
    HttpCalls,
    /// It leads from code to an environment variable that the code reads.
    Configures,
    Declares,
    /// It leads from code to a table or column, as `Writes` does.
    Reads,
    Writes,
    DependsOn,
    SimilarTo,
    FileChangesWith,
}

#[derive(Clone, Copy, PartialEq, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    #[serde(alias = "in")]
    Inbound,
    #[serde(alias = "out")]
    Outbound,
    #[default]
    Both,
}

/// Reads a variant by its name. `noun` is what the error calls a `T`.
fn parse_variant<T: FromStr<Err = ParseError> + VariantNames>(noun: &str, name: &str) -> Result<T> {
    name.parse().map_err(|cause: ParseError| {
        let name = text::clip(text::printable(name).into(), QUOTED_CHARS);
        Error::usage(format!("no {noun} is called `{name}`"))
            .hint(format!("they are {}", T::VARIANTS.join(", ")))
            .caused_by(cause)
    })
}

impl Label {
    pub fn named(name: &str) -> Result<Self> {
        parse_variant("label", name)
    }

    pub fn of(kind: Kind) -> Self {
        match kind {
            Kind::Module => Self::File,
            Kind::Class => Self::Class,
            Kind::Interface => Self::Interface,
            Kind::Enum => Self::Enum,
            Kind::Type => Self::Type,
            Kind::Function | Kind::Test => Self::Function,
            Kind::Method | Kind::Constructor => Self::Method,
            Kind::Macro => Self::Macro,
            Kind::Constant | Kind::Variable => Self::Variable,
            Kind::Field => Self::Field,
            Kind::Variant => Self::Variant,
        }
    }

    pub fn is_of_services(self) -> bool {
        self >= Self::Route
    }
}

impl LinkKind {
    pub fn named(name: &str) -> Result<Self> {
        parse_variant("relationship type", name)
    }

    pub fn of(kind: EdgeKind) -> Self {
        match kind {
            EdgeKind::Call => Self::Calls,
            EdgeKind::Callback => Self::Callback,
            EdgeKind::Reference | EdgeKind::Read | EdgeKind::Write | EdgeKind::Construct | EdgeKind::Destructure => {
                Self::Usage
            }
            EdgeKind::Type => Self::UsesType,
            EdgeKind::Import => Self::Imports,
            EdgeKind::Extends => Self::Inherits,
            EdgeKind::Implements => Self::Implements,
            EdgeKind::Overrides => Self::Override,
        }
    }

    /// The types that a pattern without a type matches. The statistical ones are computed only when named.
    pub fn usual() -> Vec<Self> {
        <Self as VariantArray>::VARIANTS.iter().copied().filter(|kind| *kind < Self::SimilarTo).collect()
    }

    /// Whether relationships of this type are rows of the `edges` table.
    pub fn is_edge(self) -> bool {
        self <= Self::Override
    }

    pub fn is_of_services(self) -> bool {
        (Self::Handles..=Self::DependsOn).contains(&self)
    }
}

impl Direction {
    pub fn reversed(self) -> Self {
        match self {
            Self::Inbound => Self::Outbound,
            Self::Outbound => Self::Inbound,
            Self::Both => Self::Both,
        }
    }
}
