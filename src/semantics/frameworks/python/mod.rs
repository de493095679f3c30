//! Lists the frameworks of Python.

mod django;
mod flask;
mod jinja;

pub use jinja::read_template;

use super::Frameworks;

pub static ALL: Frameworks =
    Frameworks { all: &[&django::DJANGO, &flask::FASTAPI, &flask::FLASK, &jinja::JINJA], chains: false };
