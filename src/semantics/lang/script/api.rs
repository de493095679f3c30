//! Says which changes break the users of JavaScript and TypeScript code.

use super::compatibility;
use super::excuses::EXCUSES;
use crate::base::kinds::Ecosystem;
use crate::semantics::lang::api::DECLARE_OR_ALIAS;
use crate::semantics::lang::usage::Usage;
use crate::semantics::lang::{Address, Api, AsyncMatters, ExtraArguments, SurfaceRules};

const USAGE: Usage = Usage { excuses: EXCUSES, shares_packages: false, ..Usage::OF_CLASSES };

/// A JavaScript function takes any arguments.
pub static JAVASCRIPT: Api = Api {
    compatibility: compatibility::JAVASCRIPT,
    surface: SURFACE,
    address: Address::File,
    extra_arguments: ExtraArguments::Ignored,
    rejects_missing_arguments: false,
    unresolved_import_remedy: DECLARE_OR_ALIAS,
    usage: USAGE,
    ..Api::DEFAULT
};

pub static TYPESCRIPT: Api = Api {
    compatibility: compatibility::TYPESCRIPT,
    surface: SURFACE,
    address: Address::File,
    // Callers see the same `Promise<T>` with or without `async`.
    async_matters: AsyncMatters::WithoutResultType,
    unresolved_import_remedy: DECLARE_OR_ALIAS,
    usage: USAGE,
    ..Api::DEFAULT
};

/// The rules for a script that may be in either language. A change breaks its users only if it would in both.
pub static EITHER: Api = Api { async_matters: TYPESCRIPT.async_matters, ..JAVASCRIPT };

const SURFACE: SurfaceRules = SurfaceRules {
    internal_tag: Some("@internal"),
    has_function_values: true,
    members_hide_inherited: true,
    universal_methods: "toString valueOf",
    ..SurfaceRules::of(Ecosystem::Npm)
};
