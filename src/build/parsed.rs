//! Turns what was extracted from one file into the rows that the index stores for it.
//!
//! Invariant: a file's `symbols`, `cards` and `hashes` have one row for each symbol, all in the same order.

use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::Reason;
use crate::semantics::extract::{Definition, Extraction};
use crate::semantics::facts::{Facts, Wiring};
use crate::store::tables::{CardHashRow, CardRow, SymbolRow, WiringRow};

pub struct Parsed {
    pub symbols: Vec<SymbolRow>,
    pub cards: Vec<CardRow>,
    pub hashes: Vec<CardHashRow>,
    /// These rows get their path when they are written, since a cached file may have moved.
    pub wiring: Vec<WiringRow>,
    pub facts: Facts,
    /// The same facts as the `facts` table holds them.
    pub packed_facts: Vec<u8>,
    /// Why some of the file may be missing.
    pub shortfall: Option<Reason>,
}

impl Parsed {
    pub fn new(path: &str, extraction: Extraction) -> Self {
        let Extraction { definitions, mut facts, wiring, shortfall, .. } = extraction;
        let packed_facts = facts.pack();
        debug_assert!(Facts::unpack(&packed_facts).is_some(), "the facts of {path} must come back");
        let mut parsed = Self::without_rows(facts, packed_facts, shortfall);
        parsed.wiring = wiring.into_iter().map(wiring_row).collect();
        for definition in definitions {
            parsed.add_symbol(path, definition);
        }
        parsed
    }

    /// Starts from the facts of an earlier index. The caller adds the rows.
    pub fn from_packed_facts(packed_facts: Vec<u8>, shortfall: Option<Reason>) -> Option<Self> {
        let facts = Facts::unpack(&packed_facts)?;
        Some(Self::without_rows(facts, packed_facts, shortfall))
    }

    fn without_rows(facts: Facts, packed_facts: Vec<u8>, shortfall: Option<Reason>) -> Self {
        Self {
            symbols: Vec::new(),
            cards: Vec::new(),
            hashes: Vec::new(),
            wiring: Vec::new(),
            facts,
            packed_facts,
            shortfall,
        }
    }

    fn add_symbol(&mut self, path: &str, definition: Definition) {
        let id = SymbolId::new(path, &definition.key);
        self.hashes.push(CardHashRow {
            id: id.clone(),
            visibility: definition.visibility,
            interface: shortened(definition.interface),
            body: shortened(definition.body),
            doc: shortened(definition.doc),
            body_with_fields: shortened(definition.body_with_fields),
        });
        self.cards.push(CardRow {
            id: id.clone(),
            visibility: definition.visibility,
            exported: definition.exported,
            signature: definition.signature,
            params: definition.params,
            returns: definition.returns,
            generics: definition.generics,
            overloads: definition.overloads,
            decorators: definition.decorators,
            fields: definition.fields,
            summary: definition.summary,
            invariants: definition.invariants,
            side_effects: definition.side_effects,
            required: definition.required,
        });
        self.symbols.push(SymbolRow {
            id,
            path: path.into(),
            qualified: definition.qualified,
            name: definition.name,
            kind: definition.kind,
            start_line: definition.start.0,
            start_column: definition.start.1,
            end_line: definition.end.0,
            end_column: definition.end.1,
        });
    }
}

/// Makes a row whose path is still empty.
pub fn wiring_row(wiring: Wiring) -> WiringRow {
    let Wiring { line, kind, symbol, verb, name, owner, target, target_line } = wiring;
    WiringRow { path: FilePath::default(), line, kind, symbol, verb, name, owner, target, target_line, by_path: false }
}

/// A hash is only compared with another version of its symbol, so 32 bits miss one edit in four billion.
/// Zero means that the part is absent, and no other hash becomes zero.
fn shortened(hash: u64) -> u32 {
    if hash == 0 {
        return 0;
    }
    let folded = (hash ^ (hash >> 32)) as u32;
    folded.max(1)
}
