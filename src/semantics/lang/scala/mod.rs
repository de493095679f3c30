//! Reads Scala 2 and 3. Its packages and builds are those of the JVM, and are in `jvm`.
//!
//! Scala has one set of names for types and one for terms. A term is looked up in [`TERMS`], which also finds packages
//! and classes, since a class's name stands for its companion. A type is looked up in [`TYPES`].

pub(super) mod api;
mod calls;
mod classes;
mod expressions;
mod functions;
mod imports;
mod lambdas;
mod modules;
mod patterns;
mod test_blocks;
mod types;
mod variables;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::jvm::{self, sbt};
use super::{Language, Syntax, Walk, java};
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::extract::{Collector, Declaration, Doc, Grammar, Node, Role, ScopeId, children};
use crate::semantics::facts::{ExprId, Space, SymbolIndex, TOP_LEVEL, UNKNOWN};
use crate::semantics::frameworks;
use crate::semantics::link::{Kin, Rules};
use lambdas::Placeholders;

pub static SCALA: Language = Language {
    name: "scala",
    extensions: &["scala", "sc", "sbt"],
    rules: &RULES,
    api: &api::API,
    syntax: Syntax::Deep(LazyLock::new(grammar), read),
};

static RULES: Rules = Rules {
    is_project_file: |name| jvm::is_project_file(name) || sbt::is_build_file(name),
    check_project_file: jvm::check,
    kin: Some(Kin {
        rules: &java::RULES,
        library_names: jvm::interop::JAVA_TYPES_IN_KOTLIN,
        spellings: |_, _| Vec::new(),
        declared_names: |_| Vec::new(),
    }),
    applies_values: true,
    calls_without_brackets: true,
    doubts_extensions: true,
    implicit_members: true,
    inherits_defaults: true,
    modules_nest: true,
    overloads: true,
    reduces_unions: true,
    root_type: "Any",
    frameworks: &frameworks::jvm::ALL,
    read_stub: |stub| java::JAVA.library(stub),
    ..Rules::new(modules::find, || SCALA.library(include_str!("library.stub")))
};

const TERMS: Space = Space::TERM.and(Space::TYPE);
/// Type aliases and abstract types are bound here, where no term finds them.
const ALIASES: Space = Space::MACRO;
const TYPES: Space = Space::TYPE.and(ALIASES);

fn grammar() -> Grammar {
    let roles =
        [(Role::Decorator, "annotation"), (Role::Visibility, "access_modifier"), (Role::Transparent, "modifiers")];
    Grammar::new(tree_sitter_scala::LANGUAGE.into(), &roles)
}

struct Reader<'c> {
    out: &'c mut Collector,
    enclosing: Enclosing,
    /// The name of the package around this point.
    package: String,
    placeholders: Placeholders,
    /// The titles of the groups of tests around this point.
    suites: Vec<String>,
}

/// The class, trait or object whose body is being read, or else the file's top level.
#[derive(Clone, Copy)]
struct Enclosing {
    class: SymbolIndex,
    /// The value of `this`.
    this: ExprId,
    /// The block around its body, which has the names that are no members: its plain parameters and its imports.
    block: ScopeId,
    /// Whether its `val`s are symbols, as those of an anonymous class are not.
    has_fields: bool,
    /// What an implicit class adds its methods to.
    extended: Option<ExprId>,
}

fn read(out: &mut Collector, root: Node) {
    let enclosing = Enclosing { class: TOP_LEVEL, this: UNKNOWN, block: out.scope(), has_fields: true, extended: None };
    let placeholders = Placeholders::default();
    Reader { out, enclosing, package: String::new(), placeholders, suites: Vec::new() }.statements(Some(root));
}

impl Reader<'_> {
    /// Reads the children of a file, a body or a block, and gives the value of the last.
    fn statements(&mut self, body: Option<Node>) -> ExprId {
        self.statements_from(body, 0)
    }

    /// The same for the children from the offset `start` on. A companion object is read with its class.
    fn statements_from(&mut self, body: Option<Node>, start: usize) -> ExprId {
        let statements = children(body).filter(|node| node.start() >= start);
        let mut objects = FxHashMap::default();
        let mut types = FxHashMap::default();
        for node in statements.clone() {
            match node.kind() {
                "object_definition" => _ = objects.entry(name_of(node)).or_insert(node),
                "class_definition" | "trait_definition" | "enum_definition" | "type_definition" => {
                    types.entry(name_of(node)).or_insert(node);
                }
                _ => {}
            }
        }
        let mut last = UNKNOWN;
        for node in statements {
            match node.kind() {
                "class_definition" | "trait_definition" | "enum_definition" => {
                    let is_first = types.get(name_of(node)) == Some(&node);
                    self.class(node, if is_first { objects.get(name_of(node)).copied() } else { None });
                }
                "object_definition" => match types.get(name_of(node)).map(|namesake| namesake.kind()) {
                    Some("type_definition") => self.object(node, Space::TERM),
                    Some(_) if objects.get(name_of(node)) == Some(&node) => {}
                    _ => self.object(node, TERMS),
                },
                _ => last = self.visit(node),
            }
        }
        last
    }

    /// Describes a symbol with its visibility and documentation. Its name loses any backticks.
    fn declaration<'t>(&self, kind: Kind, node: Node<'t>, name: Node<'t>) -> Declaration<'t> {
        let access = node.child("modifiers").and_then(|modifiers| modifiers.child("access_modifier"));
        Declaration {
            name: plain_name(name),
            visibility: self.visibility(access),
            doc: doc_above(node),
            ..Declaration::new(kind, node).named(name)
        }
    }

    fn visibility(&self, access: Option<Node>) -> Visibility {
        let Some(access) = access else { return Visibility::Public };
        let is_widened = access.child("access_qualifier").is_some_and(|qualifier| qualifier.text() != "[this]");
        if is_widened || self.out.in_module() {
            Visibility::Internal
        } else if access.has_token("private") {
            Visibility::Private
        } else {
            Visibility::Protected
        }
    }

    /// Reads the annotations of the open symbol. If it is implicit, its name is mentioned too, because the compiler
    /// uses it where no code names it.
    fn annotations(&mut self, node: Node) {
        for annotation in node.children().filter(|part| part.kind() == "annotation") {
            self.visit(annotation);
        }
        if node.kind() == "given_definition" || (has_modifier(node, "implicit") && node.kind() != "class_definition") {
            let name = self.out.definition().name.clone();
            self.out.mention(&name, node);
        }
    }
}

/// After an indented body, the grammar makes the comments of the next definition the end of that body.
fn doc_above(node: Node) -> Doc {
    let Some(before) = node.preceding().next().filter(|before| before.role() != Role::Comment) else {
        return Doc::above(node, &["/**"]);
    };
    let mut last = before;
    while let Some(inner) = last.tokens().last() {
        last = inner;
    }
    if last.text().starts_with("/**") { Doc::from_comments(&[last], &["/**"]) } else { Doc::default() }
}

fn has_modifier(node: Node, word: &str) -> bool {
    node.child("modifiers").is_some_and(|modifiers| modifiers.has_token(word))
}

/// The text of a name, without any backticks.
fn plain_name<'t>(name: Node<'t>) -> &'t str {
    name.text().trim_matches('`')
}

fn name_of<'t>(node: Node<'t>) -> &'t str {
    node.field("name").map_or("", plain_name)
}
