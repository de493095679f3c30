//! The table of basic languages. A row names a tree-sitter grammar, and says in patterns what its syntax nodes mean.
//!
//! Invariant: this module and those below it use nothing else in the crate, so that `benchmarks/parse_only.rs` can
//! include them by path.
//!
//! # Patterns
//!
//! Each line of a row's `patterns` is a pattern or a setting. A line that starts with `&` continues the pattern above
//! it. Single spaces separate the words of a line, so no word can hold one. A pattern has this form:
//!
//! ```text
//! MEANING NODE PART=PATH… FLAG…
//! ```
//!
//! `NODE` lists kinds of syntax node, with any conditions, as a step of a path does. Each `PATH` leads from such a node
//! to one of its parts. Three patterns make up all of Bash:
//!
//! ```text
//! function function_definition
//! import command[.name=source,.] name=.argument#0 all passed-on
//! call command name=.name/word
//! ```
//!
//! The first makes each `function_definition` a function. The second takes a `command` whose field `name` is `source`
//! or `.`, and imports everything from the file in its first argument. The third makes any other command a call.
//!
//! A node takes the first pattern whose `NODE` accepts it and whose `name` finds something, so special cases go first.
//! Without a `name=`, the name is the node's field `name`; only `block` and `skip` need none. A name of several nodes
//! is joined with dots, and `prefix=TEXT` puts text before it. The reader goes on to the children of every node, unless
//! it is an `import` or a `skip`.
//!
//! | Meaning | The node… |
//! | --- | --- |
//! | a kind of symbol | defines a `function`, `class`, `constant`, `module` and so on. |
//! | `call` | calls the name. |
//! | `uses` | refers to the name without calling it. |
//! | `uses-type` | refers to the name as a type. |
//! | `import` | imports each name, as the row's [`Imports`] say. |
//! | `package` | names the module or package of the whole file. |
//! | `local` | declares variables, which hide symbols of the same names in the function or block around it. |
//! | `block` | is a scope, whose `params=` are variables in it. |
//! | `skip` | is not read, and neither is anything inside it. |
//!
//! ## Symbols
//!
//! A `function` becomes a method if it is in a class or has an owner. A `variable` or `constant` is a symbol only where
//! a module or class first defines it. Inside a function, it is a `local`.
//!
//! | Part or flag | What it says |
//! | --- | --- |
//! | `body=` | The signature ends at this node, and all from there on is the body. The default is the field `body`. |
//! | `rest=` | The body is this sibling, because the grammar puts it beside the head. |
//! | `outer=` | This node wraps the declaration, and gives the symbol its lines. |
//! | `params=` | These names are variables inside the symbol. |
//! | `fields=` | These fields or variants are listed on the card. |
//! | `returns=` | This is the return type on the card. |
//! | `bases=` | The symbol extends the types with these names. |
//! | `doc=` | This is the docstring. If there is none, the comments above the symbol are used. |
//! | `private=` | The symbol is private if the path finds anything. |
//! | `arity=` | The number of these nodes is a part of the name, as in `add/2`. |
//! | `dotted` | The name starts with its owner, as in `M.add`. |
//! | `outside` | Importers see the symbol under its last name, `add`. Its own file sees only a dotted name. |
//! | `partial` | Several declarations of this name make up one type. |
//! | `header` | The node is a type signature, and counts only if a clause of its function follows. |
//! | `help-inside` | The first comment inside the node documents it. |
//!
//! ## Calls and other uses
//!
//! | Part | What it says |
//! | --- | --- |
//! | `on=` | This is the receiver or module, where the name does not hold it already. |
//! | `arity=` | The number of these nodes is a part of the name. |
//!
//! ## Imports
//!
//! | Part or flag | What it says |
//! | --- | --- |
//! | `as=` | The module is bound under this name. |
//! | `only=` | These members of the module are bound. |
//! | `all` | Every member is bound, unless `as=` or `only=` finds something. |
//! | `last` | The module is bound under its last name, the `c` of `a.b.c`, unless `as=` finds something. |
//! | `joined` | The nodes of the name spell one module. Without this flag, each is a module of its own. |
//! | `passed-on` | Files that import this one also see what the import binds. |
//!
//! # Settings
//!
//! | Line | What it says |
//! | --- | --- |
//! | `separators MARK…` | These marks separate the segments of a qualified name, as `::` does in `List::Util`. |
//! | `receivers WORD…` | These words mean the current object or module, as `this` does. |
//! | `joiner MARK` | The nodes of a name are joined with this mark, in place of a dot. |
//! | `comments KIND…` | These nodes are comments, besides those whose kind ends in `comment`. |
//! | `decorators KIND…` | These nodes are decorators. |
//! | `clauses` | Adjacent definitions of one name are clauses of one function. |
//! | `hidden-members` | A bare name never means a member of the class or owner around it. |
//!
//! # Paths
//!
//! A path is made of steps and three marks, listed here from the one that binds most tightly:
//!
//! - `a/b` takes step `b` from every node that step `a` finds.
//! - `a+b` gives what `a` finds, and then what `b` finds.
//! - `a|b` gives what `a` finds or, if that is nothing, what `b` finds.
//!
//! A step is `AXIS:KIND,KIND[CONDITION]#PICK`, and each of the four can be left out. It looks at the nodes on its axis,
//! accepts those that have one of the kinds and meet every condition, and keeps those that it picks. Kinds without an
//! axis are looked for among the children, so `identifier` is short for `*:identifier`. Any other step without an axis
//! stays at the node.
//!
//! | Axis | The nodes that it looks at |
//! | --- | --- |
//! | `*` | The children. |
//! | `0`, `1`, … | The child at this position, counted from 0. |
//! | `$` | The last child. |
//! | `.field` | The children in this field of the grammar, even if they are keywords or punctuation. |
//! | `'` | The keywords and punctuation directly in the node. |
//! | `~` | The descendants. |
//! | `^` | The parent. |
//! | `<`, `>` | The previous sibling, and the next. |
//! | `@` | The node itself. |
//! | `@field` | The node itself, if it is in this field of its parent. |
//!
//! Children, descendants and siblings do not include comments, keywords or punctuation.
//!
//! | Condition | When it holds |
//! | --- | --- |
//! | `[PATH]` | The path finds something from the node. |
//! | `[PATH=one,two]` | It finds a node whose text is one of the words, in upper or lower case. |
//! | `[PATH=start*,*end]` | It finds a node whose text starts or ends so. |
//! | `[=word]` | The node's own text is the word. |
//! | `[!…]` | The condition after the `!` does not hold. |
//!
//! | Pick | The accepted nodes that it keeps |
//! | --- | --- |
//! | `#0`, `#1`, … | The one at this position. |
//! | `#$` | The last. |
//! | `#1..` | All from this position on. |
//! | `#..$` | All but the last. |
//! | `#odd` | The first, the third and so on. |
//!
//! For example:
//!
//! - `.parameters/*/.name` finds the field `name` of each child of the field `parameters`.
//! - `0:identifier` finds the first child if it is an identifier, but `identifier#0` the first identifier among them.
//! - `'[={]` finds an opening brace.
//! - `@[!'=pub]` finds the node itself, if it lacks the keyword `pub`.

#[cfg(feature = "all-languages")]
mod builds;
#[cfg(feature = "all-languages")]
mod compiled;
#[cfg(feature = "all-languages")]
mod functional;
#[cfg(feature = "all-languages")]
mod lisps;
#[cfg(feature = "all-languages")]
mod schemas;
#[cfg(feature = "all-languages")]
mod scripts;

/// One language of the basic tier.
pub struct Row {
    pub name: &'static str,
    /// Extensions are written in lower case, without the dot.
    pub extensions: &'static [&'static str],
    /// The files that are known by their whole name, such as `Makefile`.
    pub file_names: &'static [&'static str],
    pub grammar: fn() -> tree_sitter::Language,
    pub imports: Imports,
    pub sharing: Sharing,
    /// Whether names that differ only in case are the same name.
    pub ignores_case: bool,
    /// Whether its files build, configure or run a project, and so are no part of what the project offers.
    pub is_tooling: bool,
    /// The patterns and settings, one on each line, as the header of this module explains.
    pub patterns: &'static str,
}

/// What an import names.
#[derive(Clone, Copy, PartialEq)]
pub enum Imports {
    /// A file by its path, or a folder if the files in a folder share their names.
    Paths,
    /// A module that some file declares with a `package` or `module` pattern.
    Modules,
    /// A file by its capitalized name, as `Parser` names `parser.ml` in OCaml.
    FileNames,
    /// A package or a member of one, as in Java.
    Packages,
    /// A top-level symbol of any file, as a module is in Elixir.
    Symbols,
}

/// Which other files' top-level names a file sees without an import.
#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    /// It sees none.
    Nothing,
    /// It sees those of the files in the same folder.
    Folder,
    /// It sees those of the files that declare the same package.
    Package,
    /// It sees those of all files of the language.
    Everything,
}

/// The defaults for what a row leaves out.
const PLAIN: Row = Row {
    name: "",
    extensions: &[],
    file_names: &[],
    grammar: || unreachable!("every row has a grammar"),
    imports: Imports::Paths,
    sharing: Sharing::Nothing,
    ignores_case: false,
    is_tooling: false,
    patterns: "",
};

/// Every row. There are none without the feature `all-languages`, which brings in the grammars.
pub fn all() -> impl Iterator<Item = &'static Row> {
    #[cfg(feature = "all-languages")]
    let groups = [builds::ROWS, compiled::ROWS, functional::ROWS, lisps::ROWS, schemas::ROWS, scripts::ROWS];
    #[cfg(not(feature = "all-languages"))]
    let groups: [&[Row]; 0] = [];
    groups.into_iter().flatten()
}
