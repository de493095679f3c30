//! The table. It depends on nothing else in the crate, so that `benchmarks/parse_only.rs` can share it.
//!
//! # Patterns
//!
//! A line is `MEANING NODE KEY=PATH… FLAG…`, and one that starts with `&` continues the line above. A syntax node
//! takes the first line whose `NODE` step accepts it and whose `name` (by default the field `name`) finds something.
//! A name of several nodes is joined with dots, and `prefix=TEXT` goes before it.
//!
//! | Meaning | Keys and flags |
//! | --- | --- |
//! | a kind of symbol | `body`: where the signature ends. `params`, `fields`, `returns`, `bases`. `doc`: a docstring. |
//! | | `private`: finds something if it is. `outer`: a wrapper. `rest`: a body beside the node. |
//! | | `arity`: the nodes whose number is a part of the name. `dotted`: the name starts with its owner. |
//! | | `outside`: importers see it under its last name. `partial`. `header`: counts only above a clause. |
//! | | `help-inside`: its first comment documents it. |
//! | `call`, `uses`, `uses-type` | `on`: the receiver or module, if the name does not hold it. `arity`. |
//! | `import` | `as`: an alias. `only`: the members taken. `all`: takes all, failing those two. |
//! | | `last`: binds the module's last name. `joined`: the nodes are one name. `passed-on`: importers see it too. |
//! | `package` | Names the file's module or package. |
//! | `local` | Hides each name in the function around it. |
//! | `block` | A scope, with `params`. |
//! | `skip` | Is not read. |
//!
//! Other lines are settings: `separators` of qualified names, `receivers` such as `this`, the `joiner` of names,
//! further kinds of `comments`, `decorators`, `clauses` if adjacent namesakes are one function, and `hidden-members`
//! if a bare name never means a member.
//!
//! # Paths
//!
//! `a/b` takes one step after another, `a+b` gives both, and `a|b` the first that finds anything. A step is
//! `AXIS:KIND,KIND[TEST]#PICK`, where each part may be left out; kinds alone are looked for among the children.
//!
//! - Axes: `*` children, `2` or `$` one child, `.field`, `'` keywords and marks, `~` descendants, `^` parent, `<` and `>`
//!   neighbours, `@` the node itself, `@field` the node if it is that field.
//! - Tests: `[PATH]` finds something, `[PATH=word,start*,*end]` finds that text in any case, and `!` negates.
//! - Picks: `#0`, `#$`, `#1..`, `#..$` (all but the last), `#odd` (the first, third and so on).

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

pub struct Row {
    pub name: &'static str,
    /// In lower case, without the dot.
    pub extensions: &'static [&'static str],
    pub file_names: &'static [&'static str],
    pub grammar: fn() -> tree_sitter::Language,
    pub imports: Imports,
    pub sharing: Sharing,
    pub ignores_case: bool,
    pub patterns: &'static str,
}

/// What an import names.
#[derive(Clone, Copy, PartialEq)]
pub enum Imports {
    Paths,
    /// What a file declares with a `package` or `module` pattern.
    Modules,
    /// A file, by its capitalized name.
    FileNames,
    /// A package or a member of one, as in Java.
    Packages,
    /// A top-level symbol of any file.
    Symbols,
}

/// Which other files' top-level names a file sees without an import.
#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    Nothing,
    Folder,
    Package,
    Everything,
}

const PLAIN: Row = Row {
    name: "",
    extensions: &[],
    file_names: &[],
    grammar: || unreachable!("every row has a grammar"),
    imports: Imports::Paths,
    sharing: Sharing::Nothing,
    ignores_case: false,
    patterns: "",
};

pub fn all() -> impl Iterator<Item = &'static Row> {
    #[cfg(feature = "all-languages")]
    let groups = [builds::ROWS, compiled::ROWS, functional::ROWS, lisps::ROWS, schemas::ROWS, scripts::ROWS];
    #[cfg(not(feature = "all-languages"))]
    let groups: [&[Row]; 0] = [];
    groups.into_iter().flatten()
}
