//! What a language tells the delta about the uses inside a repository: who may use a symbol, how code excuses an
//! error, and how far the grammar can be trusted.

use super::excuses::Excuses;
use crate::base::kinds::Visibility;
use crate::semantics::link::Audience;

#[derive(Clone, Copy)]
pub struct Usage {
    /// Who may use a symbol of this visibility and signature.
    pub audience: fn(Visibility, signature: &str) -> Audience,
    /// A word that opens private or internal symbols to chosen others, such as `friend`.
    pub friend_marker: Option<&'static str>,
    pub excuses: Excuses,
    /// Whether a dependency can add to a package or namespace of the repository.
    pub shares_packages: bool,
    /// Which of the errors that the parser finds are surely the code's, and not the grammar's.
    pub trusted_errors: TrustedErrors,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TrustedErrors {
    All,
    /// Those of a file whose brackets no longer pair up.
    UnpairedBrackets,
    None,
}

impl Usage {
    pub const DEFAULT: Self = Self {
        audience: |_, _| Audience::Everyone,
        friend_marker: None,
        excuses: Excuses::NONE,
        shares_packages: true,
        trusted_errors: TrustedErrors::None,
    };

    /// What holds for most languages that have classes with private and protected members.
    pub const OF_CLASSES: Self = Self {
        audience: |visibility, _| audience_in_classes(visibility),
        trusted_errors: TrustedErrors::UnpairedBrackets,
        ..Self::DEFAULT
    };
}

pub fn audience_in_classes(visibility: Visibility) -> Audience {
    match visibility {
        Visibility::Private => Audience::Type,
        Visibility::Protected => Audience::Relatives,
        Visibility::Internal | Visibility::Public => Audience::Everyone,
    }
}
