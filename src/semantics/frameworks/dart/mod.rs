//! Lists the frameworks of Dart.
//!
//! An import in Dart names nothing, and a `part` has none of its own. So the names of these stubs are all globals.

mod bloc;
mod flutter;
mod get_it;
mod providers;

use super::Frameworks;

pub static ALL: Frameworks = Frameworks {
    all: &[&bloc::BLOC, &flutter::FLUTTER, &get_it::GET_IT, &providers::PROVIDER, &providers::RIVERPOD],
    chains: false,
};
