//! Lists the frameworks of Python.

mod django;
mod flask;

use super::Frameworks;

pub static ALL: Frameworks = Frameworks { all: &[&django::DJANGO, &flask::FASTAPI, &flask::FLASK], chains: false };
