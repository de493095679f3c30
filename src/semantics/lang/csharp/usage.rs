//! Says who may use a symbol of C# code, and which of its errors are certain.

use crate::base::kinds::Visibility;
use crate::semantics::lang::usage::{Usage, audience_in_classes};
use crate::semantics::link::Audience;

pub const USAGE: Usage = Usage { audience, friend_marker: Some("InternalsVisibleTo"), ..Usage::OF_CLASSES };

fn audience(visibility: Visibility, signature: &str) -> Audience {
    match visibility {
        Visibility::Internal => Audience::Project,
        Visibility::Protected if signature.contains("internal ") => Audience::Everyone,
        _ => audience_in_classes(visibility),
    }
}
