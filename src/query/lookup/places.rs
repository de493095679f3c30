//! Finds symbols by where they are: the one that holds a line, the one around another, and the fields of a type.
//!
//! Invariant: a field or variant holds only the lines that are its own. One that a method assigns, or that shares the
//! first line of its type, leaves the line to that method or type.

use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::SymbolRow;

/// The smallest of one file's symbols that holds a line. The top level is chosen only if no other symbol does.
pub fn innermost_at(symbols: &[SymbolRow], line: u32) -> Option<&SymbolRow> {
    let holding = || symbols.iter().filter(|symbol| (symbol.start_line..=symbol.end_line).contains(&line));
    let size = |symbol: &&SymbolRow| (symbol.name.is_empty(), symbol.end_line - symbol.start_line);
    let outer = holding().filter(|symbol| !symbol.kind.is_field_or_variant()).min_by_key(size);
    if outer.is_some_and(|outer| keeps_line_from_fields(outer, line)) {
        return outer;
    }
    holding().min_by_key(size)
}

/// Whether a line belongs to `outer` even if one of the fields or variants inside it lies on that line.
pub fn keeps_line_from_fields(outer: &SymbolRow, line: u32) -> bool {
    outer.kind.is_callable() || (outer.start_line == line && !outer.name.is_empty())
}

impl Index {
    /// The symbol of the same file that `member` is a member of, if there is one.
    pub fn owner_of(&self, member: &SymbolRow) -> Result<Option<SymbolRow>> {
        let name = member.owner_name();
        if name.is_empty() {
            return Ok(None);
        }
        let holds_member = |owner: &SymbolRow| (owner.start_line..=owner.end_line).contains(&member.start_line);
        let plain_id = SymbolId::new(&member.path, name);
        if let Some(owner) = self.row::<SymbolRow>(&plain_id)?.filter(holds_member) {
            return Ok(Some(owner));
        }
        // The id of a generic type or of a twin has a suffix that its members' ids lack.
        let mut owners = self.rows::<SymbolRow>(Keys::Prefix(&plain_id))?;
        owners.retain(|owner| owner.qualified == name);
        Ok(owners.into_iter().max_by_key(holds_member))
    }

    /// The fields and variants of a type, with those of its variants, sorted by id.
    pub fn fields_of(&self, owner: &SymbolRow) -> Result<Vec<SymbolRow>> {
        if owner.kind.is_callable() || owner.name.is_empty() {
            return Ok(Vec::new());
        }
        let prefix = SymbolId::new(&owner.path, &format!("{}.", owner.qualified));
        let members = self.rows::<SymbolRow>(Keys::Prefix(&prefix))?;
        let mut fields: Vec<SymbolRow> = Vec::new();
        for member in members.into_iter().filter(|member| member.kind.is_field_or_variant()) {
            let mut earlier = fields.iter().rev().take_while(|field| field.qualified.starts_with(member.owner_name()));
            if member.owner_name() == owner.qualified || earlier.any(|field| field.qualified == member.owner_name()) {
                fields.push(member);
            }
        }
        Ok(fields)
    }
}
