//! The facts of all files → edges. One linker serves every language; each supplies [`Rules`].

mod calls;
mod edges;
mod evaluate;
mod hierarchy;
mod members;
mod names;
mod overloads;
mod program;
mod rules;
mod value;

pub use edges::{Edge, FileLinks, link_file};
pub use program::{FileId, Program, Unit};
pub use rules::{Layout, Modules, Rules, Target};
