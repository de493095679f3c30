//! The linker turns the facts of all files into edges. One linker serves every language, and each
//! language supplies only its [`Rules`].
//!
//! # How a reference becomes an edge
//!
//! Extraction leaves each reference as an expression, with local variables replaced by their
//! values. The linker is an interpreter for those expressions. It runs nothing, but works out
//! enough about each value (this function, an instance of that class, something from outside the
//! repository) to know where to look for the next name. If the expression comes out as a symbol of
//! the repository, there is an edge to that symbol.
//!
//! ```python
//! # store.py
//! class Cart:
//!     def total(self): ...
//! def load() -> Cart: ...
//!
//! # shop.py
//! from store import load
//! def checkout():
//!     cart = load()
//!     cart.total()
//! ```
//!
//! The last line is a call of `Member(Call(Free("load")), "total")`, evaluated from the inside out:
//!
//! 1. `Free("load")` is looked up in the scopes around `checkout`. The top level of `shop.py` binds
//!    it to `Member(Import("store"), "load")`.
//! 2. Python's rules say that `store` is `store.py`, whose member `load` is a function.
//! 3. Calling that function gives what it is declared to return, `Instance(Free("Cart"))`. This is
//!    evaluated among the names of `store.py`, and comes out as an instance of `Cart`.
//! 4. `total` is looked for in `Cart` and its ancestors, and is the method `Cart.total`.
//! 5. The result is a call edge from `shop.py:checkout` to `store.py:Cart.total`.
//!
//! Each edge carries its evidence, which here is the type of the receiver. Had nothing said what
//! `load` returns, the call would be stored as unresolved, and be a candidate for every member
//! named `total`. Had `load` come from a dependency, and been given nothing of the repository's,
//! its result would be known to be foreign, and the call would be no candidate.
//!
//! The library, in all these files, is a stub that each language supplies. It declares the standard
//! types that the repository's types flow through, so that an item of a `list[Cart]` is a `Cart`.
//!
//! # Which file does what
//!
//! | Job | Files |
//! |---|---|
//! | What a language supplies | `rules` |
//! | The tree's paths, project files and aliases | `surroundings` |
//! | Tables that are built once for all files | `program`, `family`, `assembly` |
//! | From references to edges (start here) | `edges`, `findings` |
//! | The interpreter and its values | `evaluate`, `value` |
//! | What a bare name means (steps 1 and 2) | `names`, `modules`, `packages`, `project_imports` |
//! | What a call means and returns (step 3) | `calls`, `arguments`, `overloads`, `fit`, `inference`, `invocation`, `application`, `macros` |
//! | Which overload C#'s rules pick | `betterness`, `conversions` |
//! | What `value.name` means (step 4) | `members`, `inheritance`, `hierarchy`, `extensions`, `mixins`, `presumed`, `fields` |
//! | How two languages use each other | `kin` |
//! | Pointers, constness and scopes as C++ has them | `operations`, `costs`, `declared_elsewhere` |
//! | What comes from outside the repository | `outside`, `stubs`, `offered` |
//! | Which template is rendered, and what its names mean | `templates`, `template_files` |
//! | What frameworks join by keys, relations and events | `registry` |
//! | What gets no edge, and why | `doubts`, `unlinked` |
//! | What a module exports, and whether other packages can use it | `exports`, `reachability` |
//! | What is published, and under which names | `publication`, `public_names` |
//! | What a method overrides | `overrides` |
//! | Why a name was not found, for a delta | `diagnose` |
//! | Why code no longer compiles, for a delta | `check` |
//!
//! Invariant: a file's edges depend only on the [`Program`], which does not change once it is
//! built. So files can be linked in any order, on any number of threads, with the same result.

mod application;
mod arguments;
mod assembly;
mod betterness;
mod calls;
mod check;
mod conversions;
mod costs;
mod declared_elsewhere;
mod diagnose;
mod doubts;
mod edges;
mod evaluate;
mod exports;
mod extensions;
mod family;
mod fields;
mod findings;
mod fit;
mod hierarchy;
mod inference;
mod inheritance;
mod invocation;
mod kin;
mod macros;
mod members;
mod mixins;
mod modules;
mod names;
mod offered;
mod operations;
mod outside;
mod overloads;
mod overrides;
mod packages;
mod presumed;
mod program;
mod project_imports;
mod public_names;
mod publication;
mod reachability;
mod registry;
mod rules;
mod stubs;
mod surroundings;
mod template_files;
mod templates;
mod unlinked;
mod value;

pub use check::{Complaint, complaints};
pub use diagnose::{Audience, Call, Earlier, Missing, Outcome, Place, Questions, Types, Use, diagnose};
pub use edges::{FileLinks, link_file};
pub use exports::{Export, Exported, exports};
pub use findings::Edge;
pub use kin::{Kin, Spelling};
pub use program::{FileId, Program, Unit};
pub use public_names::{PublicName, Surface};
pub use publication::{Package, Publication};
pub use rules::{AutoImport, ExceptionGroup, Layout, Modules, ProjectImport, Rules, Target};
pub use surroundings::Surroundings;
pub use template_files::TemplateFiles;
pub use unlinked::Unlinked;
