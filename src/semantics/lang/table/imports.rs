//! Reads a node that matches an `import` pattern: it records the edges, and binds the names that the import brings in.
//!
//! Invariant: the reader only spells what is imported. Which file that is, `modules` decides when all files are known.

use super::names::{MAX_NAME_BYTES, unquoted};
use super::patterns::{Flag, Match, Part};
use super::reader::Reader;
use super::rows::Imports;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{ExprId, Reach, Space};

/// What an import statement binds, for each module that it names.
struct Bindings<'t> {
    /// The name that the module gets.
    alias: Option<Node<'t>>,
    /// The members that are taken by name.
    members: Vec<Node<'t>>,
    reach: Reach,
}

impl Reader<'_> {
    pub fn import(&mut self, found: &Match) {
        self.out.import_statement(found.node);
        // The linker looks for a class's names as it does from outside, so an import in a class has to reach there.
        let reaches_outside = found.has(Flag::PassedOn) || !self.out.in_module();
        let bindings = Bindings {
            alias: found.first(Part::As),
            members: found.all(Part::Only),
            reach: if reaches_outside { Reach::Both } else { Reach::Inside },
        };
        let nodes_per_module = if found.has(Flag::Joined) { found.names.len() } else { 1 };
        for nodes in found.names.chunks(nodes_per_module) {
            if let Some(name) = self.module_name(nodes) {
                self.import_module(found, &[found.pattern.prefix, &name].concat(), &bindings);
            }
        }
    }

    /// The name or path of one imported module. There is none if it is empty or too long.
    fn module_name(&self, nodes: &[Node]) -> Option<String> {
        let name = match nodes {
            // Joining would drop the leading dots of a path such as `../lib`.
            [only] => unquoted(only.text()).to_owned(),
            _ => self.joined(nodes)?,
        };
        if (1..=MAX_NAME_BYTES).contains(&name.len()) { Some(name) } else { None }
    }

    fn import_module(&mut self, found: &Match, written: &str, bindings: &Bindings) {
        let module = self.module(written);
        let takes_members = !bindings.members.is_empty() || found.has(Flag::All);
        // A package is no file, so an edge goes only to what is taken from it.
        let is_package = self.row.imports == Imports::Packages && takes_members;
        if !is_package {
            self.out.refer(EdgeKind::Import, module, found.node);
        }

        for &member in &bindings.members {
            // Elixir writes each name as a keyword: `only: [sum: 1]`.
            let name = self.fold_case(unquoted(member.text()).trim_end_matches(':'));
            let value = self.out.member(module, &name, Space::ANY);
            self.out.define(&name, Space::ANY, value, bindings.reach);
            self.out.refer(EdgeKind::Import, value, member);
        }
        if found.has(Flag::All) && bindings.alias.is_none() && bindings.members.is_empty() {
            self.out.wildcard(module, bindings.reach);
        }

        let bound_as = match bindings.alias {
            Some(alias) => unquoted(alias.text()),
            None if found.has(Flag::Last) => self.last_name(written),
            None => return,
        };
        self.out.define(&self.fold_case(bound_as), Space::ANY, module, bindings.reach);
    }

    /// The expression for what an import names, which depends on the row's kind of imports.
    fn module(&mut self, written: &str) -> ExprId {
        match self.row.imports {
            Imports::Paths => self.out.import(written),
            Imports::Modules | Imports::FileNames => self.out.import(&self.canonical(written)),
            Imports::Packages => self.out.absolute(&self.canonical(written), Space::ANY),
            Imports::Symbols => {
                let all_files = self.out.import("");
                self.out.member(all_files, &self.canonical(written), Space::ANY)
            }
        }
    }

    /// The `c` of `a.b.c`, `a/b/c` or `c.thrift`.
    fn last_name<'n>(&self, module: &'n str) -> &'n str {
        let without_extension = match module.rsplit_once('.') {
            Some((stem, extension)) if self.row.extensions.contains(&extension) => stem,
            _ => module,
        };
        without_extension.rsplit(['/', '.', ':']).next().unwrap_or(module)
    }
}
