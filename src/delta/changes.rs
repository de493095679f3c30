//! Describes one changed symbol: how it changed, and in which aspects.
//!
//! Invariant: a change has the version at base unless the symbol was added, and the version at head unless it was
//! removed.

use schemars::JsonSchema;
use serde::Serialize;
use strum::Display;

use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::Kind;
use crate::semantics::lang::Api;
use crate::store::tables::{CardHashRow, CardRow, SymbolRow};

#[derive(Clone, Copy, PartialEq, Display, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ChangeKind {
    Added,
    Removed,
    Modified,
    /// It has another name, and may have moved as well.
    Renamed,
    /// It has its name still, in another file or type.
    Moved,
}

#[derive(Clone, Copy, PartialEq, Display, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Aspect {
    Signature,
    Body,
    Doc,
    Visibility,
}

/// A symbol as one of the two indexes has it.
#[derive(Clone)]
pub struct Version {
    pub symbol: SymbolRow,
    pub card: CardRow,
    pub hashes: CardHashRow,
    /// The language that the index has for its file.
    pub language: String,
    /// The rules of the language that it is written in, which for code inside another file is not the file's.
    pub api: &'static Api,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    /// The id at head; for a removed symbol, at base.
    pub symbol: SymbolId,
    pub change: ChangeKind,
    /// The id at base, where that is another.
    pub from: Option<SymbolId>,
    /// What differs between the two sides, apart from the name and place.
    pub aspects: Vec<Aspect>,
    /// Whether code outside the repository that uses it can stop working.
    pub breaking: bool,
    pub breaking_reasons: Vec<String>,
    pub kind: Kind,
    pub file: FilePath,
    /// Where it starts at head; for a removed symbol, at base.
    pub line: u32,
    /// Null for an added symbol.
    pub signature_before: Option<String>,
    /// Null for a removed symbol.
    pub signature_after: Option<String>,
    pub invariants: ListChange,
    pub side_effects: ListChange,
    #[serde(skip)]
    pub before: Option<Version>,
    #[serde(skip)]
    pub after: Option<Version>,
    /// For a field or variant, the id at head of its type, if both sides have that.
    #[serde(skip)]
    pub lasting_type: Option<SymbolId>,
    /// Whether it is a field or variant that only came or went along with its type.
    #[serde(skip)]
    pub goes_with_its_type: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct ListChange {
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

impl ChangeKind {
    /// What happened to something that differs and keeps its name, given its two forms.
    pub fn between<T>(before: Option<&T>, after: Option<&T>) -> Self {
        match (before, after) {
            (None, _) => Self::Added,
            (_, None) => Self::Removed,
            _ => Self::Modified,
        }
    }
}

impl Change {
    pub fn added(after: Version) -> Self {
        let mut change = Self::of_symbol(ChangeKind::Added, &after.symbol);
        change.signature_after = Some(after.card.signature.clone());
        change.invariants = ListChange::between(&[], &after.card.invariants);
        change.side_effects = ListChange::between(&[], &after.card.side_effects);
        change.after = Some(after);
        change
    }

    pub fn removed(before: Version) -> Self {
        let mut change = Self::of_symbol(ChangeKind::Removed, &before.symbol);
        change.signature_before = Some(before.card.signature.clone());
        change.before = Some(before);
        change
    }

    /// The change of a symbol that both indexes have.
    pub fn between(kind: ChangeKind, before: Version, after: Version) -> Self {
        let mut change = Self::of_symbol(kind, &after.symbol);
        if before.symbol.id != after.symbol.id {
            change.from = Some(before.symbol.id.clone());
        }
        change.aspects = differing_aspects(&before, &after);
        // Quotes and spacing show in these lists, so they are compared only if the code differs.
        if change.has(Aspect::Body) {
            change.invariants = ListChange::between(&before.card.invariants, &after.card.invariants);
            change.side_effects = ListChange::between(&before.card.side_effects, &after.card.side_effects);
        }
        change.signature_before = Some(before.card.signature.clone());
        change.signature_after = Some(after.card.signature.clone());
        change.before = Some(before);
        change.after = Some(after);
        change
    }

    /// A change that says only which symbol it is about.
    fn of_symbol(kind: ChangeKind, symbol: &SymbolRow) -> Self {
        Self {
            symbol: symbol.id.clone(),
            change: kind,
            from: None,
            aspects: Vec::new(),
            breaking: false,
            breaking_reasons: Vec::new(),
            kind: symbol.kind,
            file: symbol.path.clone(),
            line: symbol.start_line,
            signature_before: None,
            signature_after: None,
            invariants: ListChange::NONE,
            side_effects: ListChange::NONE,
            before: None,
            after: None,
            lasting_type: None,
            goes_with_its_type: false,
        }
    }

    pub fn has(&self, aspect: Aspect) -> bool {
        self.aspects.contains(&aspect)
    }

    /// Whether more than its documentation changed.
    pub fn affects_users(&self) -> bool {
        self.change != ChangeKind::Modified || self.aspects != [Aspect::Doc]
    }

    /// Whether it is the same symbol in the same place, and none of its aspects differs.
    pub fn is_modified_in_no_aspect(&self) -> bool {
        self.change == ChangeKind::Modified && self.aspects.is_empty()
    }

    /// The id at base. An added symbol has none, and gives its id at head.
    pub fn old_id(&self) -> &SymbolId {
        self.from.as_ref().unwrap_or(&self.symbol)
    }

    /// The file that holds it at base and the one that holds it at head, as far as it is there.
    pub fn files(&self) -> impl Iterator<Item = &FilePath> {
        self.before.iter().chain(&self.after).map(|version| &version.symbol.path)
    }
}

impl ListChange {
    const NONE: Self = Self { added: Vec::new(), removed: Vec::new() };

    fn between(before: &[String], after: &[String]) -> Self {
        Self { added: only_in(after, before), removed: only_in(before, after) }
    }
}

/// The entries that `others` lacks, however it may format them.
fn only_in(entries: &[String], others: &[String]) -> Vec<String> {
    let others: Vec<String> = others.iter().map(|entry| without_formatting(entry)).collect();
    entries.iter().filter(|entry| !others.contains(&without_formatting(entry))).cloned().collect()
}

/// A piece of code without what formatters change: white space, quotes, brackets, separators, and the `|` that can
/// open a list of alternatives.
pub fn without_formatting(code: &str) -> String {
    let is_formatting = |letter: char| letter.is_whitespace() || "\"'(),;".contains(letter);
    code.replace(is_formatting, "").trim_start_matches('|').to_owned()
}

fn differing_aspects(old: &Version, new: &Version) -> Vec<Aspect> {
    let mut aspects = Vec::new();
    if has_another_signature(old, new) {
        aspects.push(Aspect::Signature);
    }
    if old.hashes.body != new.hashes.body || has_reordered_fields(old, new) {
        aspects.push(Aspect::Body);
    }
    if old.hashes.doc != new.hashes.doc {
        aspects.push(Aspect::Doc);
    }
    if old.hashes.visibility != new.hashes.visibility {
        aspects.push(Aspect::Visibility);
    }
    aspects
}

/// Whether the fields that a type keeps are declared in another order. That can change its layout, the arguments of
/// its constructor or the numbers of its variants, and no field's own hash shows it.
fn has_reordered_fields(old: &Version, new: &Version) -> bool {
    // The card also lists the fields that methods assign, whose order means nothing and is not in this hash.
    if old.hashes.whole_body() == new.hashes.whole_body() {
        return false;
    }
    fields_also_in(&old.card, &new.card) != fields_also_in(&new.card, &old.card)
}

fn fields_also_in<'c>(card: &'c CardRow, other: &CardRow) -> Vec<&'c str> {
    card.field_names().filter(|name| other.field_names().any(|other| other == *name)).collect()
}

fn has_another_signature(old: &Version, new: &Version) -> bool {
    // A module's interface hash covers its imports, which are no signature.
    if old.hashes.interface == new.hashes.interface || new.symbol.kind == Kind::Module {
        return false;
    }
    // A method's interface hash can cover the header of the block around it, which a renamed type changes.
    let only_its_owner_changed = old.symbol.id != new.symbol.id
        && old.card.signature == new.card.signature
        && old.card.decorators == new.card.decorators;
    !only_its_owner_changed
}
