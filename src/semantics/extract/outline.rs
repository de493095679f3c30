//! Turns a file's symbols into its definitions: names them uniquely and folds overloads.

use rustc_hash::FxHashMap;

use super::collector::Collector;
use super::fingerprint::Fingerprint;
use crate::base::kinds::{Kind, Param, Visibility};
use crate::semantics::facts::Form;

/// Everything about a symbol that people and agents read. The tables document the fields.
#[derive(Debug, Clone)]
pub struct Definition {
    pub key: String,
    pub qualified: String,
    pub name: String,
    pub owner: String,
    pub suffix: String,
    pub kind: Kind,
    pub visibility: Visibility,
    pub exported: bool,
    /// Line and column.
    pub start: (u32, u32),
    pub end: (u32, u32),
    pub signature: String,
    pub params: Vec<Param>,
    pub returns: Option<String>,
    pub generics: Vec<String>,
    pub overloads: Vec<String>,
    pub decorators: Vec<String>,
    pub fields: Vec<String>,
    pub summary: Option<String>,
    pub invariants: Vec<String>,
    pub side_effects: Vec<String>,
    pub interface: u64,
    pub body: u64,
    pub doc: u64,
}

impl Definition {
    pub(super) fn new(kind: Kind) -> Self {
        Self {
            key: String::new(),
            qualified: String::new(),
            name: String::new(),
            owner: String::new(),
            suffix: String::new(),
            kind,
            visibility: Visibility::Public,
            exported: true,
            start: (0, 0),
            end: (0, 0),
            signature: String::new(),
            params: Vec::new(),
            returns: None,
            generics: Vec::new(),
            overloads: Vec::new(),
            decorators: Vec::new(),
            fields: Vec::new(),
            summary: None,
            invariants: Vec::new(),
            side_effects: Vec::new(),
            interface: 0,
            body: 0,
            doc: 0,
        }
    }
}

pub(super) fn finish(collector: &mut Collector) -> Vec<Definition> {
    let mut definitions = std::mem::take(&mut collector.definitions);
    let primaries = fold_overloads(collector, &mut definitions);
    // What the qualified names inside each symbol start with.
    let mut prefixes = vec![String::new()];
    let mut taken = FxHashMap::<String, u32>::default();
    for (index, &primary) in primaries.iter().enumerate().skip(1) {
        let symbol = &collector.symbols[index];
        let (before, rest) = definitions.split_at_mut(index);
        let (definition, parent) = (&mut rest[0], &before[symbol.parent.index()]);
        let outer = &prefixes[symbol.parent.index()];
        let parts = [outer, &definition.owner, &definition.name].map(String::as_str);
        definition.qualified = parts.into_iter().filter(|p| !p.is_empty()).collect::<Vec<_>>().join(".");
        definition.kind = symbol.kind;
        definition.visibility = symbol.visibility;
        definition.exported =
            parent.exported && !parent.kind.is_callable() && symbol.visibility >= Visibility::Protected;
        if !symbol.has_row() {
            definition.key = parent.key.clone();
        } else if primary == index {
            let key = format!("{}{}", definition.qualified, definition.suffix);
            let twins = taken.entry(key.clone()).and_modify(|twins| *twins += 1).or_insert(1);
            definition.key = if *twins == 1 { key } else { format!("{key}~{twins}") };
        }
        // Modules and namespaces are no part of a qualified name.
        prefixes.push(if symbol.kind == Kind::Module { outer } else { &definition.qualified }.clone());
    }
    for (index, &primary) in primaries.iter().enumerate() {
        let symbol = &collector.symbols[index];
        collector.symbols[index].key = match symbol.has_row() {
            true => collector.name(&definitions[primary].key),
            false => collector.symbols[symbol.parent.index()].key,
        };
    }
    let has_row = |index: usize| primaries[index] == index && collector.symbols[index].has_row();
    definitions.into_iter().enumerate().filter(|(index, _)| has_row(*index)).map(|(_, d)| d).collect()
}

/// Merges each run of overload signatures into its implementation, or into the last of the run.
/// Returns, for each symbol, the one whose row it is in.
fn fold_overloads(collector: &Collector, definitions: &mut [Definition]) -> Vec<usize> {
    let mut primaries: Vec<usize> = (0..definitions.len()).collect();
    let mut following = FxHashMap::default();
    for (index, symbol) in collector.symbols.iter().enumerate().rev() {
        if !symbol.kind.is_callable() {
            continue;
        }
        match following.get(&(symbol.parent, symbol.name)) {
            Some(&primary) if symbol.form == Form::Overload => primaries[index] = primary,
            _ => _ = following.insert((symbol.parent, symbol.name), index),
        }
    }
    for (index, &primary) in primaries.iter().enumerate().rev().filter(|(i, primary)| i != *primary) {
        let overload = definitions[index].clone();
        let merged = &mut definitions[primary];
        let symbols = &collector.symbols;
        let next = (index + 1..=primary).find(|&next| symbols[next].parent == symbols[index].parent);
        if next.is_some_and(|next| primaries[next] == primary) {
            merged.start = overload.start;
        }
        merged.overloads.insert(0, overload.signature);
        merged.interface = Fingerprint::combine(overload.interface, merged.interface);
        merged.doc = Fingerprint::combine(overload.doc, merged.doc);
        merged.summary = merged.summary.take().or(overload.summary);
    }
    primaries
}
