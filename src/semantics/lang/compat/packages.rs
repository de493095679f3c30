//! What a language needs to compare whole packages, where a change can break the users of a symbol that is not edited.
//!
//! In Rust, an `impl` block or the private field of another type decides what a type can do. In Go, the same goes for
//! an embedded type or an alias. Such a language reads the declarations of each changed package from its sources.
//!
//! Invariant: a finding says where declarations are written. The delta finds their symbols, and drops the finding
//! unless the old one was public.

use std::rc::Rc;

use super::{Break, Breaks, Codebase};
use crate::base::error::Result;
use crate::base::rules::ApiRule;
use crate::semantics::extract::{Node, Role};
use crate::semantics::lang::Language;

pub type ComparePackages = fn(&ChangedFiles, &mut Findings) -> Result<()>;

pub struct ChangedFiles<'a> {
    /// The files of every language that were added, removed or edited, sorted.
    pub paths: &'a [&'a str],
    pub base: &'a dyn Codebase,
    pub head: &'a dyn Codebase,
}

/// Where the name of a declaration is written. An empty name stands for the whole file.
#[derive(Clone)]
pub struct Place {
    pub path: Rc<str>,
    pub name: String,
    pub line: u32,
}

pub struct Finding {
    /// The declaration at base whose users break. For a new member, that is its type.
    pub old: Place,
    /// The declaration at head that is to blame.
    pub new: Place,
    pub found: Break,
    /// The other declarations at base that it is about.
    pub also_about: Vec<Place>,
}

#[derive(Default)]
pub struct Findings(pub Vec<Finding>);

impl Place {
    pub fn of_name(path: &Rc<str>, name: Node) -> Self {
        Self { path: path.clone(), name: name.text().to_owned(), line: name.line() }
    }

    pub fn of_file(path: &str) -> Self {
        Self { path: path.into(), name: String::new(), line: 1 }
    }
}

impl Findings {
    pub fn add(&mut self, old: &Place, new: &Place, rule: ApiRule, reason: impl Into<String>) {
        let found = Break { rule, reason: reason.into() };
        self.0.push(Finding { old: old.clone(), new: new.clone(), found, also_about: Vec::new() });
    }

    pub fn add_all(&mut self, old: &Place, new: &Place, breaks: Breaks) {
        for Break { rule, reason } in breaks.0 {
            self.add(old, new, rule, reason);
        }
    }
}

impl ChangedFiles<'_> {
    /// Whether more of a file changed than comments and the bodies of functions. Most edits fail this test, which saves
    /// reading the rest of their package.
    pub fn has_other_declarations(&self, language: &'static Language, path: &str) -> Result<bool> {
        let (old, new) = match (self.base.source(path)?, self.head.source(path)?) {
            (Some(old), Some(new)) => (old, new),
            (None, None) => return Ok(false),
            _ => return Ok(true),
        };
        let (Some(old), Some(new)) = (language.parse(&old), language.parse(&new)) else { return Ok(false) };
        Ok(words_outside_bodies(old.root()) != words_outside_bodies(new.root()))
    }
}

fn words_outside_bodies<'t>(root: Node<'t>) -> Vec<&'t str> {
    let mut words = Vec::new();
    let mut read_up_to = 0;
    for node in root.descendants() {
        let is_body = node.kind() == "block" && node.field_name() == "body";
        if node.start() >= read_up_to && (is_body || node.role() == Role::Comment) {
            words.extend(root.source_between(read_up_to, node.start()).split_whitespace());
            read_up_to = node.end();
            if is_body {
                words.push("{}");
            }
        }
    }
    words.extend(root.source_between(read_up_to, root.end()).split_whitespace());
    words
}
