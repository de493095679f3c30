//! Applies OpenFastTrace's lines such as `Needs: dsn, impl`, by which an item says itself what must cover it.
//!
//! Invariant: only an item that has a revision is judged so. For any other, `Needs:` is ordinary text.

use super::definitions::Definition;
use super::facts::{Candidate, Field};
use crate::base::kinds::Level;
use crate::features::requirements::links::Links;

/// Each level that `Needs:` can ask for, with OpenFastTrace's names for it.
const LEVELS: [(Level, &[&str]); 3] =
    [(Level::Uc, &["dsn"]), (Level::Code, &["impl"]), (Level::Test, &["utest", "itest"])];

/// The levels that neither the item nor any of its supporters asks for.
pub fn unneeded_levels(item: usize, definitions: &[Definition], links: &Links) -> Vec<Level> {
    let candidate = definitions[item].candidate;
    if candidate.revision.is_none() {
        return Vec::new();
    }
    let mut needed: Vec<&str> = needs_of(candidate).collect();
    for supporter in links.supporters(item) {
        needed.extend(needs_of(definitions[supporter].candidate));
    }
    let is_needed = |names: &[&str]| names.iter().any(|name| needed.contains(name));
    LEVELS.into_iter().filter(|(_, names)| !is_needed(names)).map(|(level, _)| level).collect()
}

/// Whether the item asks for a `req`, while none covers it.
pub fn is_unmet(item: usize, definitions: &[Definition], links: &Links) -> bool {
    let candidate = definitions[item].candidate;
    candidate.revision.is_some()
        && needs_of(candidate).any(|need| need == "req")
        && !links.sources[item].iter().any(|&source| definitions[source].id().starts_with("req~"))
}

fn needs_of(candidate: &Candidate) -> impl Iterator<Item = &str> {
    candidate.field(Field::Needs).unwrap_or("").split([',', ' '])
}
