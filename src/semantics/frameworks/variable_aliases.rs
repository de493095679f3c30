//! Finds the reads of environment variables that go through a name of the file's own choice, as `lookup("PORT")` does
//! after `from os import getenv as lookup`.
//!
//! Invariant: a name counts only if the file imports it as the environment, or assigns the environment to it.

use rustc_hash::FxHashMap;

use super::scan::FUNCTION_KINDS;
use super::syntax::Assignment;
use super::variables::{add_destructured, is_assigned, read_at};
use super::{Placed, is_among};
use crate::base::text::is_in_word;
use crate::semantics::extract::{Node, children};

/// The values that are the environment, or a function that looks into it.
const SOURCES: &str = "os.environ os.environ.copy() dict(os.environ) os.environ.get os.getenv os.Getenv os.LookupEnv \
    process.env import.meta.env Bun.env Deno.env ENV System.getenv()";
/// The modules whose `env` is the environment.
const SCRIPT_MODULES: &str = "process node:process bun $env/dynamic/private $env/dynamic/public";
/// The methods that take a name or a path, and read no variable.
const OTHER_METHODS: &str = "set put delete read_env prefixed";
/// An assignment or import is no further above the word that shows it than this.
const MAX_LEVELS: usize = 5;

struct Alias {
    /// What comes between the name and the read, as `.env` does after `import host from "node:process"`.
    suffix: &'static str,
    /// The offset at which the name goes out of scope.
    until: usize,
}

#[derive(Default)]
pub struct Aliases<'t> {
    by_name: FxHashMap<&'t str, Alias>,
}

impl<'t> Aliases<'t> {
    fn add(&mut self, name: Node<'t>, suffix: &'static str) {
        let mut ancestors = name.ancestors();
        let function = ancestors.find(|node| FUNCTION_KINDS.iter().any(|word| node.kind().contains(word)));
        self.by_name.entry(name.text()).or_insert(Alias { suffix, until: function.map_or(usize::MAX, Node::end) });
    }

    /// Looks at the statement around a word that has `env` in it.
    pub fn add_around(&mut self, word: Node<'t>) {
        if !matches!(
            word.text(),
            "env" | "environ" | "getenv" | "Getenv" | "LookupEnv" | "ENV" | "Env" | "FileAwareEnv"
        ) {
            return;
        }
        for node in word.ancestors().take(MAX_LEVELS) {
            if node.kind() == "use_declaration" {
                self.add_rust_use(word);
                return;
            }
            let Some(Assignment { name, value }) = Assignment::of(node) else { continue };
            let callee = value.text_of("function");
            if name.is_leaf()
                && (is_among(SOURCES, value.text())
                    || is_among("environ.Env environ.FileAwareEnv environs.Env", callee))
            {
                self.add(name, "");
            } else if word.text() == "env"
                && matches!(value.text(), "process" | "require(\"process\")" | "require('process')")
            {
                // This is `const { env: settings } = process`.
                let pair = word.parent().filter(|parent| parent.kind() == "pair_pattern");
                self.add(pair.and_then(|pair| pair.field("value")).unwrap_or(word), "");
            }
            return;
        }
    }

    /// Reads `use std::env::{var, var_os as raw}` and `use std::env as system`, given the word `env`.
    fn add_rust_use(&mut self, word: Node<'t>) -> Option<()> {
        let path = word.parent().filter(|parent| parent.field("name") == Some(word)).unwrap_or(word);
        let outer = path.parent()?;
        if outer.kind() == "use_as_clause" {
            self.add(outer.field("alias")?, "::var");
        } else if path.field_name() == "path" {
            let entries = outer.field("list").map_or(vec![outer], |list| list.children().collect());
            for entry in entries {
                let name = entry.field("name").or(entry.field("path")).unwrap_or(entry);
                let renaming = [Some(entry), entry.parent()].into_iter().flatten().find_map(|node| node.field("alias"));
                if matches!(name.text(), "var" | "var_os") {
                    self.add(renaming.unwrap_or(name), "");
                }
            }
        }
        Some(())
    }

    /// Looks at the imports of Python and of scripts, and adds the variables that an import itself reads.
    pub fn add_imports(&mut self, root: Node<'t>, found: &mut Vec<Placed>) {
        let mut makers = "";
        for statement in root.children() {
            match (statement.kind(), statement.text_of("module_name")) {
                ("import_from_statement", "os") => self.add_python_import(statement, "environ getenv"),
                ("import_from_statement", "decouple" | "starlette.config") => {
                    self.add_python_import(statement, "config environ");
                    makers = "Config AutoConfig";
                }
                ("import_from_statement", "environ" | "environs") => makers = "Env FileAwareEnv",
                ("import_statement", _) => self.add_plain_import(statement, found),
                ("expression_statement", _) if !makers.is_empty() => {
                    if let Some(Assignment { name, value }) = statement.first().and_then(Assignment::of)
                        && is_among(makers, value.text_of("function"))
                    {
                        self.add(name, "");
                    }
                }
                _ => {}
            }
        }
    }

    fn add_python_import(&mut self, statement: Node<'t>, wanted: &str) {
        for entry in statement.fields("name") {
            if is_among(wanted, entry.field("name").unwrap_or(entry).text()) {
                self.add(entry.field("alias").unwrap_or(entry), "");
            }
        }
    }

    fn add_plain_import(&mut self, statement: Node<'t>, found: &mut Vec<Placed>) {
        if let Some(module) = statement.field("name").filter(|module| module.text() == "decouple") {
            self.add(module, ".config");
        }
        let module = statement.text_of("source").trim_matches(['"', '\'']);
        let is_of_environment = is_among(SCRIPT_MODULES, module);
        for part in children(statement.child("import_clause")) {
            if part.kind() != "named_imports" && is_of_environment {
                self.add(part.first().unwrap_or(part), ".env");
            }
            for entry in part.children() {
                let Some(name) = entry.field("name") else { continue };
                // SvelteKit exports each variable by its name.
                if module.starts_with("$env/static/") {
                    found.push(read_at(name, name.text()));
                } else if is_of_environment && name.text() == "env" {
                    self.add(entry.field("alias").unwrap_or(name), "");
                }
            }
        }
    }

    pub fn add_reads(&self, root: Node<'t>, found: &mut Vec<Placed>) {
        if self.by_name.is_empty() {
            return;
        }
        for name in root.descendants().filter(|node| node.kind() == "identifier") {
            let Some(alias) = self.by_name.get(name.text()).filter(|alias| name.start() < alias.until) else {
                continue;
            };
            let is_member = root.source_between(0, name.start()).ends_with(['.', ':']);
            let Some(rest) = root.source_between(name.end(), root.end()).strip_prefix(alias.suffix) else { continue };
            if is_member {
                continue;
            }
            if let Some(variable) = variable_after(rest) {
                found.push(read_at(name, variable));
            } else if name.field_name() == "value" {
                add_destructured(name, found);
            }
        }
    }
}

/// The variable that is read by `("PORT")`, `["PORT"]`, `.int("PORT")` or `.PORT` at the start of `code`.
fn variable_after(code: &str) -> Option<&str> {
    let (member, rest) = match code.strip_prefix("?.").or(code.strip_prefix('.')) {
        Some(after_dot) => split_word(after_dot),
        None => ("", code),
    };
    let (variable, rest) = match rest.strip_prefix(['(', '[']) {
        Some(_) if is_among(OTHER_METHODS, member) => return None,
        // These methods of django-environ have a variable of their own.
        Some(arguments) if arguments.starts_with(')') || arguments.starts_with("default") => match member {
            "db" | "db_url" => ("DATABASE_URL", ""),
            "cache" | "cache_url" => ("CACHE_URL", ""),
            "email" | "email_url" => ("EMAIL_URL", ""),
            _ => return None,
        },
        Some(arguments) => {
            let (variable, rest) = split_word(arguments.trim_start().strip_prefix(['"', '\''])?);
            (variable, rest.strip_prefix(['"', '\''])?)
        }
        None if member.contains(char::is_lowercase) => return None,
        None => (member, rest),
    };
    if variable.contains(char::is_uppercase) && !is_assigned(rest.as_bytes()) { Some(variable) } else { None }
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|letter| !is_in_word(letter)).unwrap_or(text.len()))
}
