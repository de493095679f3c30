//! Says which changes break the users of Dart code.
//!
//! Invariant: only a parameter in braces is passed by name, so renaming any other breaks nobody.

use crate::base::error::Result;
use crate::base::kinds::{Ecosystem, Kind};
use crate::semantics::lang::compat::type_system::TypeSystem;
use crate::semantics::lang::compat::{Breaks, Changed, Compatibility, signature};
use crate::semantics::lang::usage::Usage;
use crate::semantics::lang::{Address, Api, AsyncMatters, SurfaceRules, has_modifier};

pub static API: Api = Api {
    compatibility: Compatibility { changed, ..Compatibility::DEFAULT },
    address: Address::File,
    has_extension_functions: true,
    unresolved_import_remedy: "declare its package in pubspec.yaml, or commit the generated file",
    // A function's result says whether callers get a future.
    async_matters: AsyncMatters::Never,
    surface: SurfaceRules {
        is_hidden: |symbol| symbol.decorators.iter().any(|mark| mark == "@internal" || mark == "@visibleForTesting"),
        is_extensible: |class| class.kind != Kind::Enum && !has_modifier(class, &["final", "sealed"]),
        universal_methods: "toString hashCode == noSuchMethod runtimeType",
        ..SurfaceRules::of(Ecosystem::Pub)
    },
    usage: Usage { shares_packages: false, ..Usage::DEFAULT },
    ..Api::DEFAULT
};

static TYPES: TypeSystem = TypeSystem {
    top: &["Object", "dynamic"],
    bottom: &["Never"],
    no_result: &["void"],
    library: &[
        ("null | bool | num | Pattern | Iterable<E> | Map<K, V> | Future<T> | Stream<T>", ""),
        ("int | double", "num"),
        ("String | RegExp", "Pattern"),
        ("List<E> | Set<E>", "Iterable<E>"),
        ("Uint8List", "List<int>"),
    ],
    covariant: &["Future", "Iterable", "List", "Map", "Set", "Stream"],
    doubt_breaks: false,
    ..TypeSystem::EXACT
};

fn changed(change: &Changed, breaks: &mut Breaks) -> Result<()> {
    signature::compare_with(change, &TYPES, breaks)
}
