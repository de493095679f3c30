//! Reads the templates of Vue, Svelte and Angular, whose expressions are JavaScript or TypeScript.
//!
//! `page` has what the three share. Each expression is parsed by itself, and read by the reader of the scripts.

mod angular;
mod angular_classes;
mod angular_syntax;
mod code;
mod page;
mod svelte;
mod vue;

pub use angular::read_angular_file;
pub use angular_classes::visit_angular_class;
pub use svelte::read_svelte;
pub use vue::{read_vue, register_in_vue};

/// The name under which every template finds a component, a directive or a pipe. No variable can have it.
fn registered(name: &str) -> String {
    format!("<{name}>")
}
