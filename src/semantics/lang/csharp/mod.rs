//! Reads C#.
//!
//! Invariant: a generic type is bound under its name and its number of type parameters, as in
//! ``Task`1``, since `Task` and `Task<T>` are different types.

pub(super) mod api;
mod branches;
mod calls;
mod completeness;
mod creation;
mod declarations;
mod expressions;
mod literals;
mod members;
mod msbuild;
mod patterns;
mod projects;
mod provenance;
mod published;
pub(super) mod razor;
mod type_system;
mod types;
mod typing;
mod usage;
mod variables;

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::{Language, Syntax, Walk};
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::extract::{Collector, Declaration, Doc, Grammar, Node, Role};
use crate::semantics::facts::{ExprId, NameHash, Space, SymbolIndex, TOP_LEVEL, UNKNOWN, special};
use crate::semantics::frameworks;
use crate::semantics::frameworks::reading::{self, Switchboard};
use crate::semantics::link::Rules;

pub static CSHARP: Language = Language {
    name: "csharp",
    extensions: &["cs"],
    rules: &RULES,
    api: &api::API,
    syntax: Syntax::Deep(LazyLock::new(grammar), read),
};

static RULES: Rules = Rules {
    is_project_file: msbuild::is_project_file,
    check_project_file: msbuild::check,
    implicit_members: true,
    modules_nest: true,
    packages_nest: true,
    overloads: true,
    ranks_conversions: true,
    common_methods: "Add AddRange Aggregate All Any Append AsSpan Average Cast Clear Clone Close CompareTo Concat \
        Contains ContainsKey CopyTo Count Create Dequeue Dispose DisposeAsync Distinct DistinctBy EndsWith Enqueue \
        Equals Except Exists Find First FirstOrDefault Flush ForEach Format Get GetAwaiter GetCustomAttribute \
        GetCustomAttributes GetEnumerator GetHashCode GetMethod GetProperty GetString GetType GetValue \
        GetValueOrDefault GroupBy HasFlag IndexOf Insert Invoke IsAssignableTo IsDefined Join Last LastOrDefault Log \
        Max MaxBy Min MinBy OrderBy Parse Prepend Read ReadAsync Remove RemoveAll Replace Reverse Run Select \
        SelectMany Set SetValue Single Skip Slice Sort Split Start StartsWith Substring Sum Take ToArray ToDictionary \
        ToHashSet ToList ToString Trim TrimEnd TrimStart TryAdd TryGetValue Union Wait WaitAsync Where Write \
        WriteAsync WriteLine Zip",
    root_type: "object",
    primitives: &[
        ("bool", &["ValueType"]),
        ("byte", &["short", "ushort", "int", "uint", "long", "ulong", "float", "double", "decimal", "ValueType"]),
        ("sbyte", &["short", "int", "long", "float", "double", "decimal", "ValueType"]),
        ("short", &["int", "long", "float", "double", "decimal", "ValueType"]),
        ("ushort", &["int", "uint", "long", "ulong", "float", "double", "decimal", "ValueType"]),
        ("char", &["ushort", "int", "uint", "long", "ulong", "float", "double", "decimal", "ValueType"]),
        ("int", &["long", "float", "double", "decimal", "ValueType"]),
        (
            special::INT_CONSTANT,
            &[
                "int",
                "sbyte",
                "byte",
                "short",
                "ushort",
                "uint",
                "long",
                "ulong",
                "float",
                "double",
                "decimal",
                "ValueType",
            ],
        ),
        ("uint", &["long", "ulong", "float", "double", "decimal", "ValueType"]),
        ("long", &["float", "double", "decimal", "ValueType"]),
        ("ulong", &["float", "double", "decimal", "ValueType"]),
        ("float", &["double", "ValueType"]),
        ("double", &["ValueType"]),
        ("decimal", &["ValueType"]),
    ],
    frameworks: &frameworks::dotnet::ALL,
    read_stub: |stub| CSHARP.library(stub),
    ..Rules::new(projects::find, || CSHARP.library(include_str!("library.stub")))
};

/// The members that stand for the language's own operations, here and in the library stub.
mod implicit {
    /// It gives what a loop yields.
    pub const EACH: &str = "_each";
    /// It gives what an index yields. An indexer is bound under this name.
    pub const ITEM: &str = "_item";
    /// It gives what `await` yields.
    pub const RESULT: &str = "_result";
}

struct Reader<'c> {
    out: &'c mut Collector,
    /// The type that `this` belongs to.
    class: SymbolIndex,
    /// The fields and properties that have the name of their type, as `Color Color` does.
    named_like_types: FxHashSet<NameHash>,
    returns: Returns,
    /// The one value that stands for every string, so that a sum of strings is known by its operands.
    string: ExprId,
    /// What stands before the dot of the name that was last looked up.
    last_receiver: ExprId,
    switchboard: Switchboard,
}

impl reading::Host for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn switched_on(&mut self) -> Switchboard {
        self.switchboard.update(self.out)
    }

    fn value(&mut self, expression: Node) -> ExprId {
        self.visit(expression)
    }

    fn annotation(&mut self, written: Node) -> ExprId {
        Reader::annotation(self, written)
    }
}

/// What is known of the result of the function whose body is being read.
#[derive(Default)]
struct Returns {
    /// A value of its declared type.
    declared: ExprId,
    /// What a `return` gives, which in an `async` function is the result of that task.
    expected: ExprId,
    /// Whether a `return` with a value has been met.
    has_value: bool,
}

fn grammar() -> Grammar {
    let roles = [
        (Role::Decorator, "attribute_list"),
        (Role::Visibility, "public protected private internal"),
        (Role::Transparent, "modifier"),
        (Role::Separated, "array_rank_specifier"),
        (Role::Unparsed, "preproc_else"),
    ];
    Grammar::new(tree_sitter_c_sharp::LANGUAGE.into(), &roles).with_mask_of_code(branches::mask)
}

fn read(out: &mut Collector, root: Node) {
    out.describe_with(completeness::describe);
    let string = out.library("String", Vec::new());
    let named_like_types = FxHashSet::default();
    let switchboard = Switchboard::new(RULES.frameworks);
    let returns = Returns::default();
    let mut reader =
        Reader { out, class: TOP_LEVEL, named_like_types, returns, string, last_receiver: UNKNOWN, switchboard };
    if reader.out.is_template() {
        return reader.razor(root);
    }
    reader.visit_children(root);
    branches::mention_unread_names(out, root);
    typing::SYNTAX.read(out, root);
}

/// How a field of this type can be used. A call looks past one that is no delegate, as `Count()` does past `Count`.
fn space_of(annotation: Option<Node>) -> Space {
    let is_plain_value = annotation.is_some_and(|written| matches!(written.kind(), "predefined_type" | "array_type"));
    if is_plain_value { Space::VALUE } else { Space::TERM }
}

fn has_modifier(node: Node, word: &str) -> bool {
    node.children().any(|part| part.kind() == "modifier" && part.text() == word)
}

/// The attributes of a declaration, from all of its `[…]` lists.
fn attributes_of(node: Node) -> impl Iterator<Item = Node> {
    node.children().filter(|part| part.kind() == "attribute_list").flat_map(Node::children)
}

/// The expression after the `=` of a variable or a parameter.
fn initializer(node: Node) -> Option<Node> {
    let mut from_equals = node.tokens().skip_while(|token| token.text() != "=");
    from_equals.find(|token| token.text() != "=" && !token.kind().ends_with("comment"))
}

/// `protected internal` and `private protected` both count as protected.
fn visibility(node: Node) -> Visibility {
    if has_modifier(node, "public") {
        Visibility::Public
    } else if has_modifier(node, "protected") {
        Visibility::Protected
    } else if has_modifier(node, "private") {
        Visibility::Private
    } else if has_modifier(node, "internal") {
        Visibility::Internal
    } else {
        default_visibility(node)
    }
}

fn default_visibility(node: Node) -> Visibility {
    let owner = node.parent().and_then(Node::parent);
    match owner.map_or("", Node::kind) {
        "interface_declaration" => Visibility::Public,
        "class_declaration" | "struct_declaration" | "record_declaration" | "extension_declaration" => {
            Visibility::Private
        }
        _ => Visibility::Internal,
    }
}

fn declaration(kind: Kind, node: Node) -> Declaration {
    Declaration { visibility: visibility(node), doc: Doc::above(node, &["///", "/**"]), ..Declaration::new(kind, node) }
}
