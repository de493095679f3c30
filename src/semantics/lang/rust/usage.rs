//! Says who may use a symbol of Rust code, and which of its errors are certain.

use crate::base::kinds::Visibility;
use crate::semantics::lang::usage::Usage;
use crate::semantics::link::Audience;

pub const USAGE: Usage = Usage { audience, shares_packages: false, ..Usage::OF_CLASSES };

fn audience(visibility: Visibility, signature: &str) -> Audience {
    match visibility {
        Visibility::Private => Audience::Module,
        Visibility::Internal if signature.starts_with("pub(self)") => Audience::Module,
        Visibility::Internal if signature.starts_with("pub(super)") => Audience::OuterModule,
        Visibility::Internal => Audience::Package,
        Visibility::Protected | Visibility::Public => Audience::Everyone,
    }
}
