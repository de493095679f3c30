//! Knows Spring. Its routes are read in `spring_web`.

use crate::semantics::frameworks::Framework;

pub static SPRING: Framework =
    Framework { views: super::views::views, ..Framework::new("spring", "org.springframework", "org.springframework") };
