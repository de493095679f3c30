//! Says who may use a symbol of Swift code, and which of its errors are certain.

use crate::base::kinds::Visibility;
use crate::semantics::lang::usage::Usage;
use crate::semantics::link::Audience;

pub const USAGE: Usage = Usage { audience, ..Usage::OF_CLASSES };

/// Extensions in the same file see what is `private`, and tests can import what is internal.
fn audience(visibility: Visibility, _signature: &str) -> Audience {
    if visibility == Visibility::Private { Audience::File } else { Audience::Everyone }
}
