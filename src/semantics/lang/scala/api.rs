//! Says which changes break the users of Scala code.
//!
//! Invariant: a type that is not known to be unrelated is taken to fit, since an implicit conversion may make it.

use crate::base::kinds::Ecosystem;
use crate::semantics::lang::compat::type_system::TypeSystem;
use crate::semantics::lang::compat::{Compatibility, signature};
use crate::semantics::lang::usage::{TrustedErrors, Usage};
use crate::semantics::lang::{Address, Api, AsyncMatters, SurfaceRules};

pub static API: Api = Api {
    compatibility: Compatibility {
        changed: |change, breaks| signature::compare_with(change, &TYPES, breaks),
        ..Compatibility::DEFAULT
    },
    address: Address::Folder,
    arguments_can_be_named: true,
    async_matters: AsyncMatters::Never,
    // An override need not repeat the defaults that it inherits.
    inherited_defaults_marker: Some("override "),
    has_extension_functions: true,
    surface: SurfaceRules {
        universal_methods: "toString equals hashCode canEqual copy productArity productElement productPrefix",
        ..SurfaceRules::of(Ecosystem::Maven)
    },
    usage: Usage { trusted_errors: TrustedErrors::None, ..Usage::OF_CLASSES },
    ..Api::DEFAULT
};

static TYPES: TypeSystem = TypeSystem {
    top: &["Any"],
    bottom: &["Nothing"],
    no_result: &["Unit"],
    library: &[
        ("null | Boolean | Char | String | Double | Iterable<A> | Option<A> | Future<A> | Array<A> | Map<K, V>", ""),
        ("Int", "Long"),
        ("Long | Float", "Double"),
        ("Seq<A> | Set<A>", "Iterable<A>"),
        ("List<A> | Vector<A> | IndexedSeq<A>", "Seq<A>"),
    ],
    covariant: &["Future", "Iterable", "List", "Option", "Seq", "Vector"],
    doubt_breaks: false,
    ..TypeSystem::EXACT
};
