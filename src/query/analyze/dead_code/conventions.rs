//! Drops the symbols that a runtime, a framework or a library calls without any code naming them.
//!
//! Invariant: a decorator is taken to register its symbol, unless it is known not to.

use rustc_hash::FxHashSet;

use super::{Unused, is_within};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::Kind;
use crate::query::analyze::processes::is_main;
use crate::query::relations::LinkKind;
use crate::query::services::Services;
use crate::semantics::frameworks::{Framework, is_among};
use crate::semantics::lang;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{CardRow, SymbolRow};

const INERT_DECORATORS: &str = "staticmethod classmethod property cached_property lru_cache cache contextmanager \
    asynccontextmanager dataclass final atomic inline must_use derive allow cfg Deprecated deprecated Obsolete \
    SuppressWarnings Suppress Nullable NonNull Transactional Composable MainActor discardableResult JvmStatic";

pub(super) fn drop_called(
    index: &Index,
    services: &Services,
    frameworks: &[&'static Framework],
    symbols: &[SymbolRow],
    unused: &mut Vec<Unused>,
) -> Result<()> {
    let is_service =
        |id: &SymbolId| services.ties.from(id).any(|tie| matches!(tie.kind, LinkKind::Handles | LinkKind::Declares));
    let is_called = |unused: &Unused| {
        let symbol = unused.symbol;
        is_main(&symbol.id, symbol.kind)
            || symbol.id.implements_trait()
            || lang::is_called_by_runtime(&unused.declared)
            || may_be_registered(unused.card)
            || is_callback(unused)
            || is_service(&symbol.id)
            || is_called_by_framework(unused, frameworks)
    };
    unused.retain(|unused| !is_called(unused));

    // A class is needed for the sake of its `main`, its tests, or any member that is registered.
    let mut needed = FxHashSet::default();
    for class in unused.iter().map(|unused| unused.symbol).filter(|symbol| symbol.kind.is_class_like()) {
        let members = members_of(class, symbols);
        let starts_something = |member: &SymbolRow| {
            is_main(&member.id, member.kind) || member.kind == Kind::Test || is_service(&member.id)
        };
        let member_cards = || index.rows::<CardRow>(Keys::Prefix(&format!("{}.", class.id)));
        if members.iter().any(starts_something) || member_cards()?.iter().any(may_be_registered) {
            needed.insert(&class.id);
        }
    }
    unused.retain(|unused| !needed.contains(&unused.symbol.id));
    Ok(())
}

/// `symbols` are sorted by id.
fn members_of<'s>(class: &SymbolRow, symbols: &'s [SymbolRow]) -> &'s [SymbolRow] {
    let prefix = format!("{}.", class.id);
    let rest = &symbols[symbols.partition_point(|symbol| symbol.id.as_str() < prefix.as_str())..];
    &rest[..rest.partition_point(|symbol| is_within(&symbol.id, class))]
}

fn may_be_registered(card: &CardRow) -> bool {
    !card.decorators.iter().all(|decorator| is_among(INERT_DECORATORS, decorator_name(decorator)))
}

/// Gives `route` for `@app.route("/property")`, and `derive` for `#[derive(Debug)]`.
fn decorator_name(decorator: &str) -> &str {
    let head = decorator.split('(').next().unwrap_or(decorator).trim_end_matches(']');
    head.rsplit(['@', '[', '.', ':']).next().unwrap_or(head).trim()
}

/// Whether it is a member of an object that is written in place. Whoever is given the object can call it.
fn is_callback(unused: &Unused) -> bool {
    if unused.symbol.kind != Kind::Method {
        return false;
    }
    match unused.owner {
        Some(owner) => !owner.kind.is_class_like() && owner.kind != Kind::Type && owner.kind != Kind::Module,
        // A method can also be declared away from its type, whose name it then bears.
        None => !unused.declared.owner.starts_with(char::is_alphabetic) || unused.declared.owner == "default",
    }
}

fn is_called_by_framework(unused: &Unused, in_use: &[&'static Framework]) -> bool {
    let Some(language) = lang::of_path(&unused.symbol.path) else { return false };
    let is_on = |framework: &Framework| framework.is_ambient || in_use.iter().any(|used| used.name == framework.name);
    language.rules.frameworks.all.iter().any(|framework| is_on(framework) && (framework.calls)(&unused.declared))
}
