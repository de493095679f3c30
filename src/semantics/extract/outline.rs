//! Turns a file's symbols into its definitions: folds overloads together, and gives each symbol its key.
//!
//! Invariant: a key comes only from names and, where those are equal, from the order of the symbols that share them.
//! So it survives edits to a symbol's body and position.

use rustc_hash::FxHashMap;

use super::collector::Collector;
use super::fingerprint::Fingerprint;
use super::tree::Position;
use crate::base::kinds::{Kind, Param, Visibility};
use crate::semantics::facts::{Form, Symbol};

/// Everything about a symbol that people and agents read. The tables document the fields as users see them.
///
/// `key`, `qualified`, `kind`, `visibility` and `exported` are worked out when the file ends. To change a kind or
/// visibility, a reader sets it on the [`Symbol`].
#[derive(Debug, Clone)]
pub struct Definition {
    /// The part of the symbol id after `path:`.
    pub key: String,
    /// The name after those of the enclosing types and functions, joined by dots.
    pub qualified: String,
    pub name: String,
    /// The type that a method declared outside it belongs to.
    pub owner: String,
    /// Whether its name is a part of the qualified names of the symbols inside it.
    pub qualifies_inner_names: bool,
    /// What the key has after the qualified name, to tell the symbol from its overloads.
    pub suffix: String,
    pub kind: Kind,
    pub visibility: Visibility,
    /// Whether the symbol and all around it are public or protected, and none around it is a function.
    pub exported: bool,
    pub start: Position,
    pub end: Position,
    pub signature: String,
    pub params: Vec<Param>,
    /// The declared type of the result or value, as it is written.
    pub returns: Option<String>,
    pub generics: Vec<String>,
    /// The signatures that were folded into this definition.
    pub overloads: Vec<String>,
    pub decorators: Vec<String>,
    pub fields: Vec<String>,
    pub summary: Option<String>,
    pub invariants: Vec<String>,
    pub side_effects: Vec<String>,
    /// Whether code that makes an instance must give this field a value.
    pub required: bool,
    /// Whether this field is a property with code of its own. No hash of its type then covers it.
    pub has_accessors: bool,
    /// The hash of the declaration, less its name, body and visibility.
    pub interface: u64,
    /// The hash of the body.
    pub body: u64,
    /// The hash of a type's body together with its fields and variants. It is 0 if `body` covers as much.
    pub body_with_fields: u64,
    /// The hash of the formal documentation.
    pub doc: u64,
}

impl Definition {
    pub(super) fn new(kind: Kind) -> Self {
        Self {
            key: String::new(),
            qualified: String::new(),
            name: String::new(),
            owner: String::new(),
            qualifies_inner_names: true,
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
            required: false,
            has_accessors: false,
            interface: 0,
            body: 0,
            body_with_fields: 0,
            doc: 0,
        }
    }
}

/// Takes the definitions that have a row out of the collector, and leaves each of its symbols with its key.
pub(super) fn finish(collector: &mut Collector) -> Vec<Definition> {
    let mut definitions = std::mem::take(&mut collector.definitions);
    let primaries = find_primaries(&collector.symbols);
    fold_overloads(&collector.symbols, &primaries, &mut definitions);
    name_definitions(&collector.symbols, &primaries, &mut definitions);
    give_symbols_their_keys(collector, &primaries, &definitions);

    let has_row = |index: usize| primaries[index] == index && collector.symbols[index].has_row();
    let with_rows = definitions.into_iter().enumerate().filter(|(index, _)| has_row(*index));
    with_rows.map(|(_, definition)| definition).collect()
}

/// For each symbol, the index of its primary: the symbol whose row it is in.
///
/// Most symbols are their own primary. That of an overload signature is the implementation that follows it, or else
/// the last signature of its run.
fn find_primaries(symbols: &[Symbol]) -> Vec<usize> {
    let mut primaries: Vec<usize> = (0..symbols.len()).collect();
    let mut next_primary = FxHashMap::default();
    for (index, symbol) in symbols.iter().enumerate().rev() {
        if !symbol.kind.is_callable() {
            continue;
        }
        let name_in_parent = (symbol.parent, symbol.name);
        if symbol.form == Form::Overload
            && let Some(&primary) = next_primary.get(&name_in_parent)
        {
            primaries[index] = primary;
        } else {
            next_primary.insert(name_in_parent, index);
        }
    }
    primaries
}

/// Merges the definition of each overload signature into that of its primary.
fn fold_overloads(symbols: &[Symbol], primaries: &[usize], definitions: &mut [Definition]) {
    for (index, &primary) in primaries.iter().enumerate().rev() {
        if primary == index {
            continue;
        }
        let overload = definitions[index].clone();
        let merged = &mut definitions[primary];
        // The merged lines reach back to this signature only if its next sibling is in the same run.
        let next_sibling = (index + 1..=primary).find(|&later| symbols[later].parent == symbols[index].parent);
        if next_sibling.is_some_and(|sibling| primaries[sibling] == primary) {
            merged.start = overload.start;
        }
        merged.overloads.insert(0, overload.signature);
        merged.interface = Fingerprint::combine(overload.interface, merged.interface);
        merged.doc = Fingerprint::combine(overload.doc, merged.doc);
        if merged.summary.is_none() {
            merged.summary = overload.summary;
        }
    }
}

/// Fills in the fields that depend on what is around a symbol. A parent comes before its children, so one pass does.
fn name_definitions(symbols: &[Symbol], primaries: &[usize], definitions: &mut [Definition]) {
    // For each symbol, what the qualified names inside it start with. The first is the file's top level.
    let mut prefixes = vec![String::new()];
    let mut uses_of_keys = FxHashMap::default();
    for (index, symbol) in symbols.iter().enumerate().skip(1) {
        let (earlier, rest) = definitions.split_at_mut(index);
        let definition = &mut rest[0];
        let parent = &earlier[symbol.parent.index()];
        let prefix = &prefixes[symbol.parent.index()];

        definition.qualified = join_with_dots([prefix, &definition.owner, &definition.name]);
        definition.kind = symbol.kind;
        definition.visibility = symbol.visibility;
        definition.exported =
            parent.exported && !parent.kind.is_callable() && symbol.visibility >= Visibility::Protected;
        if !symbol.has_row() {
            definition.key = parent.key.clone();
        } else if primaries[index] == index && !symbol.kind.is_field_or_variant() {
            definition.key = unique_key(definition, &mut uses_of_keys);
        }

        // Modules and namespaces are no part of a qualified name.
        let is_skipped = symbol.kind == Kind::Module || !definition.qualifies_inner_names;
        let inner_prefix = if is_skipped { prefix } else { &definition.qualified };
        prefixes.push(inner_prefix.clone());
    }
    // Fields take their keys last, so that a method keeps its id when a field of the same name comes or goes.
    for (symbol, definition) in symbols.iter().zip(definitions) {
        if symbol.has_row() && symbol.kind.is_field_or_variant() {
            definition.key = unique_key(definition, &mut uses_of_keys);
        }
    }
}

fn join_with_dots(parts: [&str; 3]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".")
}

/// The qualified name and suffix, with `~2`, `~3` and so on for later symbols that have the same.
fn unique_key(definition: &Definition, uses_of_keys: &mut FxHashMap<String, u32>) -> String {
    let key = format!("{}{}", definition.qualified, definition.suffix);
    let uses = uses_of_keys.entry(key.clone()).or_insert(0);
    *uses += 1;
    if *uses == 1 { key } else { format!("{key}~{uses}") }
}

/// An overload signature gets the key of its primary, and a symbol without a row that of the symbol around it.
fn give_symbols_their_keys(collector: &mut Collector, primaries: &[usize], definitions: &[Definition]) {
    for (index, &primary) in primaries.iter().enumerate() {
        let symbol = &collector.symbols[index];
        let key = if symbol.has_row() {
            collector.name(&definitions[primary].key)
        } else {
            collector.symbols[symbol.parent.index()].key
        };
        collector.symbols[index].key = key;
    }
}
