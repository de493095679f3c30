//! Finds names through the imports that a project gives all of its files, such as MSBuild's `<Using>` items.
//!
//! Invariant: such an import starts at the package without a name, so nothing that a file declares or imports can
//! change what it means.

use super::evaluate::Evaluator;
use super::names::SpelledName;
use super::program::FileId;
use super::value::Value;
use crate::semantics::facts::{NameHash, Space};

impl Evaluator<'_> {
    /// What the imports of the project of `file` make of a bare name.
    pub fn through_project_imports(&mut self, file: FileId, name: SpelledName, space: Space) -> Option<Value> {
        for import in self.family.modules.project_imports(file) {
            if let Some(alias) = &import.alias {
                if alias == name.text && space.overlaps(Space::TYPE) {
                    return Some(self.package_or_type(&import.path));
                }
                continue;
            }
            let found = if import.is_type {
                let class = self.package_or_type(&import.path);
                let instance = self.instance_of(class);
                self.instance_member(&instance, name.hash, space)
            } else {
                self.package_member(&import.path, file, name.hash, space)
            };
            if found.is_some() {
                return found;
            }
        }
        None
    }

    /// What a dotted path such as `Shop.Carts.Cart` names.
    fn package_or_type(&mut self, path: &str) -> Value {
        let mut found = Value::Package("".into());
        for text in path.split('.') {
            let base = self.contents(found);
            found = self.member(&base, SpelledName { text, hash: NameHash::of(text) }, Space::TYPE);
        }
        found
    }
}
