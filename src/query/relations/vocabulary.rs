//! The labels of nodes and the types of relationships.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray, VariantNames};

use crate::base::error::{Error, Result};
use crate::base::kinds::{EdgeKind, Kind};
use crate::base::text;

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
    Route,
    EnvVar,
    Resource,
}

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
    /// From code to an environment variable that it reads.
    Configures,
    Declares,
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

fn named<T: FromStr + VariantNames>(what: &str, name: &str) -> Result<T> {
    name.parse().map_err(|_| {
        let name = text::clip(text::printable(name).into(), 100);
        Error::new(format!("no {what} is called `{name}`")).hint(format!("they are {}", T::VARIANTS.join(", ")))
    })
}

impl Label {
    pub fn named(name: &str) -> Result<Self> {
        named("label", name)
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
        }
    }

    pub fn is_of_services(self) -> bool {
        self >= Self::Route
    }
}

impl LinkKind {
    pub fn named(name: &str) -> Result<Self> {
        named("relationship type", name)
    }

    pub fn of(kind: EdgeKind) -> Self {
        match kind {
            EdgeKind::Call => Self::Calls,
            EdgeKind::Reference => Self::Usage,
            EdgeKind::Type => Self::UsesType,
            EdgeKind::Import => Self::Imports,
            EdgeKind::Extends => Self::Inherits,
            EdgeKind::Implements => Self::Implements,
            EdgeKind::Overrides => Self::Override,
        }
    }

    /// Those that a pattern without a type matches. The statistical ones are computed only when named.
    pub fn usual() -> Vec<Self> {
        <Self as VariantArray>::VARIANTS.iter().copied().filter(|kind| *kind < Self::SimilarTo).collect()
    }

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
