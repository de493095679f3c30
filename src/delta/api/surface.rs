//! Decides what is public, and whether what users write for a symbol still leads somewhere.
//!
//! Invariant: test code is never public.

use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{EdgeKind, Kind};
use crate::base::paths;
use crate::delta::changes::Version;
use crate::semantics::lang::Address;
use crate::semantics::lang::compat::Declared;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{EdgeRow, ReverseEdgeRow, SymbolRow};

pub fn is_public(symbol: &Declared) -> bool {
    symbol.is_exported && symbol.kind != Kind::Test && !paths::is_test(symbol.id.path())
}

/// Whether what users write for a removed, renamed or moved symbol still leads somewhere.
pub fn is_still_found(base: &Index, head: &Index, old: &Version, new: Option<&Version>) -> Result<bool> {
    if new.is_some_and(|new| keeps_its_address(old, new)) {
        return Ok(true);
    }
    Ok(is_inherited(base, head, &old.symbol)? || is_reexported(head, old, new)?)
}

/// Whether a move leaves the symbol where its users look.
fn keeps_its_address(old: &Version, new: &Version) -> bool {
    if old.symbol.qualified != new.symbol.qualified {
        return false;
    }
    if old.symbol.kind == Kind::Method && old.api.methods_follow_their_type {
        return true;
    }
    match old.api.address {
        Address::File => false,
        Address::Folder => paths::parent(&old.symbol.path) == paths::parent(&new.symbol.path),
        Address::NameAlone => true,
    }
}

/// Whether the symbol was a method or field that its type still has from a base.
fn is_inherited(base: &Index, head: &Index, member: &SymbolRow) -> Result<bool> {
    if !matches!(member.kind, Kind::Method | Kind::Field) {
        return Ok(false);
    }
    let mut stand_ins: Vec<SymbolId> = Vec::new();
    // A type that stops implementing a trait does not keep the trait's methods.
    if !member.id.implements_trait() {
        stand_ins = targets(base, &member.id, EdgeKind::Overrides)?;
    }
    let owner = member.qualified.rsplit_once('.').map_or("", |(owner, _)| owner);
    // This is `.add(Item)` for `Cart.add(Item)`.
    let key_after_owner = &member.id.key()[owner.len()..];
    for parent in targets(head, &SymbolId::new(&member.path, owner), EdgeKind::Extends)? {
        stand_ins.push(SymbolId::new(parent.path(), &[parent.key(), key_after_owner].concat()));
    }
    for id in &stand_ins {
        if head.row::<SymbolRow>(id)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether the file that defined the symbol passes its name on, by importing it from elsewhere.
fn is_reexported(head: &Index, old: &Version, new: Option<&Version>) -> Result<bool> {
    let is_member = old.symbol.qualified != old.symbol.name;
    if is_member || old.api.address != Address::File {
        return Ok(false);
    }
    let old_module = old.symbol.path.top_level();
    match new {
        Some(new) if new.symbol.name != old.symbol.name => Ok(false),
        Some(new) => {
            let users = head.rows::<ReverseEdgeRow>(Keys::Exact(&new.symbol.id))?;
            Ok(users.iter().any(|edge| edge.kind == EdgeKind::Import && edge.src == old_module))
        }
        None => {
            let imported = targets(head, &old_module, EdgeKind::Import)?;
            Ok(imported.iter().any(|id| id.key() == old.symbol.name))
        }
    }
}

/// Where the edges of one kind lead from a symbol.
fn targets(index: &Index, id: &SymbolId, kind: EdgeKind) -> Result<Vec<SymbolId>> {
    let edges = index.rows::<EdgeRow>(Keys::Exact(id))?;
    Ok(edges.into_iter().filter(|edge| edge.kind == kind).map(|edge| edge.dst).collect())
}
