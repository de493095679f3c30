//! Says who may use a symbol of Java code, and which of its errors are certain.

use crate::base::kinds::Visibility;
use crate::semantics::lang::usage::Usage;
use crate::semantics::link::Audience;

pub const USAGE: Usage = Usage { audience, ..Usage::OF_CLASSES };

fn audience(visibility: Visibility, _signature: &str) -> Audience {
    match visibility {
        Visibility::Private => Audience::Type,
        Visibility::Internal => Audience::Package,
        Visibility::Protected => Audience::RelativesAndPackage,
        Visibility::Public => Audience::Everyone,
    }
}
