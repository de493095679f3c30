//! Reads the packages of one side as they are needed, and follows the names of types through them.
//!
//! Invariant: a package is read at most once, and a name that has twins for several platforms leads nowhere.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::read::{self, Declaration, Form};
use super::types::{Head, Package, Type};
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::semantics::lang::compat::Codebase;

/// How many names in a row are followed to reach a type.
const MAX_HOPS: usize = 16;

#[derive(Default)]
pub struct Contents {
    /// Files for different platforms can declare the same name.
    pub by_name: BTreeMap<String, Vec<Rc<Declaration>>>,
    /// Under the name of their type.
    pub methods: FxHashMap<String, Vec<Rc<Declaration>>>,
    /// Whether some file could not be read, and may declare anything.
    pub is_partial: bool,
}

pub struct Program<'a> {
    codebase: &'a dyn Codebase,
    packages: RefCell<FxHashMap<String, Rc<Contents>>>,
    /// A package that could not be read counts as empty, and its error waits here for [`Self::finish`].
    failure: RefCell<Option<Error>>,
}

pub fn is_library_file(path: &str) -> bool {
    paths::extension(path) == "go" && !path.ends_with("_test.go")
}

impl<'a> Program<'a> {
    pub fn new(codebase: &'a dyn Codebase) -> Self {
        Self { codebase, packages: RefCell::default(), failure: RefCell::default() }
    }

    pub fn finish(self) -> Result<()> {
        self.failure.into_inner().map_or(Ok(()), Err)
    }

    pub fn package(&self, folder: &str) -> Rc<Contents> {
        if let Some(known) = self.packages.borrow().get(folder) {
            return known.clone();
        }
        let contents = Rc::new(self.read_package(folder).unwrap_or_else(|error| {
            self.failure.replace(Some(error));
            Contents::default()
        }));
        self.packages.borrow_mut().insert(folder.to_owned(), contents.clone());
        contents
    }

    fn read_package(&self, folder: &str) -> Result<Contents> {
        let module = self.module_around(folder)?;
        let package_at = |imported: &str| {
            let inside = module.as_ref().and_then(|(root, name)| match imported.strip_prefix(name.as_str())? {
                "" => Some(root.clone()),
                rest => paths::join(root, rest.strip_prefix('/')?),
            });
            inside.map_or(Package::Outside(imported.to_owned()), Package::Folder)
        };
        let mut contents = Contents::default();
        for path in self.codebase.files_in(folder)?.iter().filter(|path| is_library_file(path)) {
            let text = self.codebase.source(path)?;
            let file = text.map(|text| read::file(path, &text, &package_at)).unwrap_or_default();
            contents.is_partial |= !file.is_whole;
            for declaration in file.declarations {
                let list = match &declaration.receiver {
                    Some(receiver) => contents.methods.entry(receiver.type_name.clone()).or_default(),
                    None => contents.by_name.entry(declaration.place.name.clone()).or_default(),
                };
                list.push(Rc::new(declaration));
            }
        }
        Ok(contents)
    }

    /// The folder and the path of the module that a package is in.
    fn module_around(&self, folder: &str) -> Result<Option<(String, String)>> {
        for root in [folder].into_iter().chain(paths::folders_above(folder)) {
            if let Some(text) = self.codebase.source(&paths::join(root, "go.mod").unwrap_or_default())? {
                let name = text.split_whitespace().skip_while(|word| !word.ends_with("module")).nth(1);
                return Ok(name.map(|name| (root.to_owned(), name.trim_matches('"').to_owned())));
            }
        }
        Ok(None)
    }

    /// All declarations of a named type of the module.
    fn twins(&self, named: &Type) -> Vec<Rc<Declaration>> {
        let Head::Named(Package::Folder(folder), name) = &named.head else { return Vec::new() };
        self.package(folder).by_name.get(name).cloned().unwrap_or_default()
    }

    /// What a type is once the aliases at its top are replaced.
    pub fn unaliased(&self, written: &Type) -> Type {
        self.follow(written, |form| form == Form::Alias)
    }

    /// The underlying type. That of a type from outside the module is its name.
    pub fn underlying(&self, written: &Type) -> Type {
        self.follow(written, |form| matches!(form, Form::Alias | Form::Defined))
    }

    fn follow(&self, written: &Type, is_followed: impl Fn(Form) -> bool) -> Type {
        let mut current = written.clone();
        for _ in 0..MAX_HOPS {
            match self.twins(&current).as_slice() {
                [only] if is_followed(only.form) => current = only.holds.with_arguments(&current.parts),
                twins if twins.iter().any(|twin| is_followed(twin.form)) => break,
                _ => return current,
            }
        }
        Type::UNKNOWN
    }
}
