//! Holds what Java, Kotlin and Scala share: their builds, the origin of their imports, the names by which they call each
//! other, and a tokenizer.
//!
//! Invariant: a build file is only read, and never run. What it computes is not known, and the nearest folder then
//! decides among classes of one name.

mod build;
mod gradle;
pub mod interop;
mod maven;
pub mod modules;
pub mod overlay;
mod provenance;
mod published;
pub mod sbt;
pub mod surface;
pub mod tokens;

use crate::base::paths;
use crate::semantics::extract::Collector;

/// Keeps the name of the open field or enum constant out of the ids of the symbols in its initializer. That code runs
/// as a part of the class, so the methods of an anonymous class there are named after the class.
pub fn name_inner_symbols_after_class(out: &mut Collector) {
    out.definition().qualifies_inner_names = false;
}

/// Whether a file of this name declares modules or dependencies.
pub fn is_project_file(name: &str) -> bool {
    name == maven::FILE_NAME || name == published::MODULE_INFO || gradle::is_script(name) || gradle::is_catalog(name)
}

/// Says why a project file does not parse. A Gradle script is a program, of which whatever can be understood is used.
pub fn check(file_name: &str, text: &str) -> Result<(), String> {
    let name = paths::file_name(file_name);
    if name == maven::FILE_NAME {
        maven::read(text)?;
    } else if gradle::is_catalog(name) {
        gradle::read_catalog(text)?;
    }
    Ok(())
}
