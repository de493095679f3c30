//! Reads Kotlin files. Their imports and builds are those of Java, and are in `jvm`.
//!
//! The grammar names few fields, so most parts of a declaration are found by their kind or their position.

mod annotations;
pub(super) mod api;
mod calls;
mod classes;
mod completeness;
mod conditions;
mod declarations;
mod expressions;
mod functions;
mod mask;
mod misread;
mod type_system;
mod types;
mod typing;
mod variables;

use std::rc::Rc;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::jvm::{self, interop};
use super::{Language, Syntax, Walk, java};
use crate::semantics::extract::{Collector, Grammar, Node, Role};
use crate::semantics::facts::{ExprId, SymbolIndex, TOP_LEVEL, UNKNOWN};
use crate::semantics::frameworks;
use crate::semantics::frameworks::reading::{self, Switchboard};
use crate::semantics::link::{Kin, Rules};
use conditions::Cast;

pub static KOTLIN: Language = Language {
    name: "kotlin",
    extensions: &["kt", "kts"],
    rules: &RULES,
    api: &api::API,
    syntax: Syntax::Deep(LazyLock::new(grammar), read),
};

pub(super) static RULES: Rules = Rules {
    is_project_file: jvm::is_project_file,
    check_project_file: jvm::check,
    kin: Some(Kin {
        rules: &java::RULES,
        library_names: interop::JAVA_TYPES_IN_KOTLIN,
        spellings: interop::java_in_kotlin,
        declared_names: interop::methods_behind,
    }),
    inherits_defaults: true,
    invokes_values: true,
    compares_type_arguments: true,
    doubts_extensions: true,
    aliases_supply_classes: true,
    implicit_members: true,
    overloads: true,
    root_type: "Any",
    frameworks: &frameworks::jvm::ALL,
    // The stubs of the JVM's frameworks are written in Java.
    read_stub: |stub| java::JAVA.library(stub),
    ..Rules::new(jvm::modules::find, || KOTLIN.library(include_str!("library.stub")))
};

fn grammar() -> Grammar {
    let roles = [
        (Role::Decorator, "annotation"),
        (Role::Visibility, "visibility_modifier"),
        (Role::Transparent, "modifiers import_list"),
    ];
    Grammar::new(tree_sitter_kotlin_sg::LANGUAGE.into(), &roles).with_mask_of_code(mask::mask)
}

struct Reader<'c> {
    out: &'c mut Collector,
    /// The innermost class or object around this point, or the top level outside any.
    class: SymbolIndex,
    /// The value of `this`: an instance of the class, or the receiver of an extension or a lambda.
    this: ExprId,
    /// The classes and extension functions around this point, outermost first.
    labels: Vec<Label>,
    /// The smart casts that hold here, oldest first.
    casts: Vec<Cast>,
    /// The class without a row that stands for the companion object whose body is being read.
    companion: Option<SymbolIndex>,
    /// The parameters of the primary constructor of `class` that are no properties.
    class_parameters: Parameters,
    /// The constructor parameters that the code here sees. Only initializers see any.
    seen_parameters: Parameters,
    frameworks: Switchboard,
}

impl reading::Host for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn switched_on(&mut self) -> Switchboard {
        self.frameworks.update(self.out)
    }

    fn value(&mut self, expression: Node) -> ExprId {
        self.visit(expression)
    }
}

/// The values of parameters by their names.
type Parameters = Rc<FxHashMap<String, ExprId>>;

/// What `this@name` means.
struct Label {
    name: String,
    this: ExprId,
}

fn read(out: &mut Collector, root: Node) {
    out.describe_with(completeness::describe);
    let mut reader = Reader {
        out,
        class: TOP_LEVEL,
        this: UNKNOWN,
        labels: Vec::new(),
        casts: Vec::new(),
        companion: None,
        class_parameters: Parameters::default(),
        seen_parameters: Parameters::default(),
        frameworks: Switchboard::new(&frameworks::jvm::ALL),
    };
    for statement in root.children() {
        reader.top_level(statement);
    }
    typing::SYNTAX.read(out, root);
}
