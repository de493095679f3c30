//! Knows Spring. Its routes are read in `spring_web`.

use crate::semantics::frameworks::Framework;

pub static SPRING: Framework = Framework::new("spring", "org.springframework", "org.springframework");
