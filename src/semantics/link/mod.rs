//! The facts of all files → edges. One linker serves every language; each supplies [`Rules`].

mod arguments;
mod calls;
mod diagnose;
mod edges;
mod evaluate;
mod extensions;
mod family;
mod hierarchy;
mod macros;
mod members;
mod names;
mod overloads;
mod packages;
mod program;
mod rules;
mod value;

pub use diagnose::{Call, Missing, Outcome, Place, Types, diagnose};
pub use edges::{Edge, FileLinks, link_file};
pub use program::{FileId, Program, Unit};
pub use rules::{Layout, Modules, Rules, Target};
