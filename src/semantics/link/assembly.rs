//! Puts together the types that are declared in more than one place, while the program is built.
//!
//! A C# `partial class` has several parts, and a Rust `impl` or Swift `extension` adds members to a
//! type that can be in any file. Each such block is filed under its type, so that a lookup finds it.
//!
//! Invariant: a round of attaching only reads the program until all of its targets are known, and
//! then files them in source order. The tables therefore do not depend on the order of threads.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::evaluate::Evaluator;
use super::program::{FileId, GlobalSymbol, Program};
use super::value::{FOREIGN, Value};
use crate::base::paths;
use crate::semantics::facts::{Form, NameHash};

/// A type that is declared inside an extension can be extended in its turn, a round later.
const MAX_EXTENSION_ROUNDS: usize = 4;

/// What the parts of one partial type have in common.
#[derive(PartialEq, Eq, Hash)]
struct TypeIdentity<'a> {
    family: usize,
    project: &'a str,
    package: Option<&'a str>,
    key: &'a str,
    /// `Result` and `Result<T>` are different types.
    generic_count: usize,
}

/// What an extension adds its members to. Unlike a [`Value`], it can pass between threads.
enum Extended {
    /// A type of the repository or the library, as in `impl Cart`.
    Type(GlobalSymbol),
    /// The definitions of one type for several platforms.
    Twins(Vec<GlobalSymbol>),
    /// A type that neither of them defines, as in `impl Priced for Duration`.
    Outside(NameHash),
    /// A package, as in C++'s `void shop::load() { ... }`.
    Package(String),
    /// Every type that meets a bound, as in `impl<T: Read> ReadExt for T`.
    Any,
}

impl Program<'_> {
    /// Merges the parts of partial types, and attaches each extension to what it extends.
    pub(super) fn assemble_types(&mut self) {
        self.merge_parts(self.symbols_of_form(Form::Partial));
        let mut unattached = self.symbols_of_form(Form::Extension);
        for _ in 0..MAX_EXTENSION_ROUNDS {
            unattached = self.attach(&unattached);
        }
    }

    fn symbols_of_form(&self, form: Form) -> Vec<GlobalSymbol> {
        let files = (0..self.file_count() as u32).into_par_iter().map(FileId);
        files
            .flat_map_iter(|file| self.symbols(file))
            .filter(|(_, declaration)| declaration.form == form)
            .map(|(symbol, _)| symbol)
            .collect()
    }

    /// Lets one part of each type stand for it, and files the others as its extensions.
    fn merge_parts(&mut self, mut parts: Vec<GlobalSymbol>) {
        // The first part stands for the type, so one in a file that is named after the type goes first.
        parts.sort_by_cached_key(|&part| !self.is_in_file_of_its_name(part));
        let mut first_parts = FxHashMap::default();
        let mut further_parts = Vec::new();
        for part in parts {
            let main = *first_parts.entry(self.identity(part)).or_insert(part);
            if main != part {
                further_parts.push((part, main));
            }
        }
        for (part, main) in further_parts {
            self.main_parts.insert(part, main);
            self.extensions.entry(main).or_default().push(part);
        }
    }

    /// Whether a part's file is named after it, as `shopping_cart.rb` is after `ShoppingCart`.
    fn is_in_file_of_its_name(&self, part: GlobalSymbol) -> bool {
        let normalized = |name: &str| name.replace('_', "").to_lowercase();
        let stem = paths::without_extension(paths::file_name(self.path(part.file)));
        normalized(stem) == normalized(self.name_text(part))
    }

    fn identity(&self, part: GlobalSymbol) -> TypeIdentity<'_> {
        let file = part.file;
        TypeIdentity {
            family: self.family_of[file.index()],
            project: if self.is_library(file) { "" } else { self.family(file).modules.project(file) },
            package: self.package_around(part),
            key: self.plain_key(part),
            generic_count: self.declaration(part).generics.len(),
        }
    }

    /// Files each extension under what it extends, and returns those for which that is not found.
    fn attach(&mut self, extensions: &[GlobalSymbol]) -> Vec<GlobalSymbol> {
        let targets: Vec<Option<Extended>> = extensions
            .par_chunk_by(|left, right| left.file == right.file)
            .flat_map_iter(|of_one_file| self.find_targets(of_one_file))
            .collect();
        let mut unattached = Vec::new();
        for (&extension, target) in extensions.iter().zip(targets) {
            let family = &mut self.families[self.family_of[extension.file.index()]];
            match target {
                Some(Extended::Type(class)) => self.extensions.entry(class).or_default().push(extension),
                Some(Extended::Twins(classes)) => {
                    for class in classes {
                        self.extensions.entry(class).or_default().push(extension);
                    }
                }
                Some(Extended::Outside(name)) => family.outside_extensions.entry(name).or_default().push(extension),
                Some(Extended::Package(package)) => {
                    family.share(&package, extension, self.units[extension.file.index()].facts);
                }
                Some(Extended::Any) => family.blanket_extensions.push(extension),
                None => unattached.push(extension),
            }
        }
        unattached
    }

    /// What each of the extensions of one file extends.
    fn find_targets(&self, extensions: &[GlobalSymbol]) -> Vec<Option<Extended>> {
        let mut evaluator = Evaluator::new(self, extensions[0].file);
        let mut targets = Vec::with_capacity(extensions.len());
        for &extension in extensions {
            evaluator.renew_allowance();
            targets.push(match evaluator.declared_value(extension) {
                Value::Object(object) => Some(Extended::Type(object.class)),
                Value::Union(twins) if evaluator.family.rules.links_every_twin => {
                    let classes = twins.iter().filter_map(Value::class);
                    // The bounds in `impl dyn Source + Send` are a union too, but not of namesakes.
                    let name = self.name(extension);
                    Some(Extended::Twins(classes.filter(|&class| self.name(class) == name).collect()))
                }
                unnamed if unnamed == FOREIGN => None,
                Value::Foreign(outsider) => Some(Extended::Outside(outsider.name)),
                Value::Package(package) => Some(Extended::Package(package.to_string())),
                Value::Param(_) => Some(Extended::Any),
                _ => None,
            });
        }
        targets
    }
}
