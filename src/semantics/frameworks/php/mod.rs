//! Lists the frameworks of PHP.

mod eloquent;
mod laravel;
mod symfony;
pub mod syntax;

use super::Frameworks;

pub static ALL: Frameworks =
    Frameworks { all: &[&laravel::LARAVEL, &eloquent::ELOQUENT, &symfony::SYMFONY], chains: false };
