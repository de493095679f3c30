//! What a language says of the packages of a tree, and of the modules that their users can import.
//!
//! Invariant: a module is listed only if its package is published, or if no manifest speaks for it.

use super::program::FileId;
use crate::base::kinds::Ecosystem;
use crate::base::paths;

/// What one manifest builds.
#[derive(Clone)]
pub struct Package {
    /// The path of the manifest.
    pub manifest: String,
    pub ecosystem: Ecosystem,
    /// The name that a registry knows it by.
    pub name: String,
    pub version: Option<String>,
    /// Whether it is a library for others, and no application, example or private part.
    pub is_published: bool,
}

/// A file whose public names outsiders can import.
pub struct PublicModule {
    pub file: FileId,
    /// The manifest of its package. It is empty if there is none.
    pub manifest: String,
    /// What outsiders import. Without it, that is the package or namespace that the file declares.
    pub name: Option<String>,
}

#[derive(Default)]
pub struct Publication {
    pub packages: Vec<Package>,
    pub modules: Vec<PublicModule>,
}

impl Publication {
    /// Adds a package, and gives whether it is published. One that lies among tests or examples never is.
    pub fn add_package(&mut self, mut package: Package) -> bool {
        package.is_published &= !paths::is_in_auxiliary_folder(&package.manifest);
        let is_published = package.is_published;
        self.packages.push(package);
        is_published
    }

    pub fn add_module(&mut self, file: FileId, manifest: &str, name: Option<String>) {
        self.modules.push(PublicModule { file, manifest: manifest.to_owned(), name });
    }
}
