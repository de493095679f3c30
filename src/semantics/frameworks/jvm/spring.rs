//! Knows Spring. Its routes are read with the other annotations.

use crate::semantics::frameworks::Framework;

pub static SPRING: Framework = Framework::new("spring", "org.springframework", "org.springframework");
