//! What a language tells the delta about which changes break its users.

pub struct Api {}

impl Api {
    pub const DEFAULT: Self = Self {};
}
