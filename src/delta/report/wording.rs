//! Holds the phrases about changes, dependents and tests that several formats share.
//!
//! Invariant: "there are none", "a budget cut the list" and "some could not be resolved" never read alike.

use std::cmp::Reverse;

use crate::base::ids::SymbolId;
use crate::base::text::count;
use crate::delta::Pack;
use crate::delta::api::PackageChange;
use crate::delta::blast::{Dependent, Limit};
use crate::delta::changes::{Aspect, Change, ChangeKind};
use crate::delta::moves::MovedFolder;

/// No more packages are named in one line. The JSON has them all.
const MAX_RELEASES: usize = 5;

/// An id without its path, unless that is all of it.
pub fn short_name(id: &SymbolId) -> &str {
    if id.key().is_empty() { id.path() } else { id.key() }
}

/// A sentence such as "2 files and 3 symbols changed: 1 added, 2 modified."
pub fn headline(pack: &Pack) -> String {
    if pack.files.is_empty() {
        return "No changes.".into();
    }
    let files = count(pack.files.len(), "file");
    if pack.changes.is_empty() {
        return format!("{files} changed, but no symbol did.");
    }
    let changes: Vec<&Change> = pack.counted_changes().collect();
    let mut tallies = Vec::new();
    for kind in [ChangeKind::Added, ChangeKind::Removed, ChangeKind::Modified, ChangeKind::Renamed, ChangeKind::Moved] {
        let of_kind = changes.iter().filter(|change| change.change == kind).count();
        if of_kind > 0 {
            tallies.push(format!("{of_kind} {kind}"));
        }
    }
    format!("{files} and {} changed: {}.", count(changes.len(), "symbol"), tallies.join(", "))
}

/// A phrase such as "old/ moved to new/".
pub fn folder_move(folder: &MovedFolder) -> String {
    let [from, to] = [&folder.from, &folder.to].map(|path| if path.is_empty() { "." } else { path });
    format!("{from}/ moved to {to}/")
}

/// The same with the number of files, as in "old/ moved to new/: 20 files, 1 edited".
pub fn folder_move_with_files(folder: &MovedFolder) -> String {
    let edited = if folder.edited > 0 { format!(", {} edited", folder.edited) } else { String::new() };
    format!("{}: {}{edited}", folder_move(folder), count(folder.files, "file"))
}

/// A sentence such as "Release: shop major (needs 2.0.0, is 1.4.2); shop-cli patch", unless no package is touched.
pub fn releases(pack: &Pack) -> Option<String> {
    let mut packages: Vec<&PackageChange> = pack.packages.iter().collect();
    if packages.is_empty() {
        return None;
    }
    packages.sort_by_key(|package| Reverse(package.bump));
    let mut entries: Vec<String> = packages.iter().take(MAX_RELEASES).map(|package| release(package)).collect();
    if packages.len() > MAX_RELEASES {
        entries.push(format!("and {} more", packages.len() - MAX_RELEASES));
    }
    Some(format!("Release: {}", entries.join("; ")))
}

fn release(package: &PackageChange) -> String {
    let versions = match (&package.next_version, &package.version_after) {
        (Some(_), Some(version)) if package.covered == Some(true) => format!(" (covered by {version})"),
        (Some(next), Some(version)) => format!(" (needs {next}, is {version})"),
        _ => String::new(),
    };
    format!("{} {}{versions}", package.name, package.bump)
}

pub fn aspects(change: &Change) -> String {
    change.aspects.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

/// The id at base of a symbol that was renamed or moved. A modified one can have another id too, which is no news.
pub fn origin(change: &Change) -> Option<&SymbolId> {
    if change.change == ChangeKind::Modified { None } else { change.from.as_ref() }
}

/// A line of code that shows what changed in a symbol.
pub struct Detail<'c> {
    pub label: &'static str,
    pub code: &'c str,
}

pub fn details(change: &Change) -> Vec<Detail<'_>> {
    let mut details = Vec::new();
    // All of an added symbol is new, so nothing in it is worth pointing out.
    if change.before.is_none() {
        return details;
    }
    if let (Some(before), Some(after)) = (&change.signature_before, &change.signature_after)
        && before != after
        && shows_in_signature(change)
    {
        details.push(Detail { label: "was", code: before });
        details.push(Detail { label: "now", code: after });
    }
    for (label, entries) in [
        ("check removed", &change.invariants.removed),
        ("check added", &change.invariants.added),
        ("effect removed", &change.side_effects.removed),
        ("effect added", &change.side_effects.added),
    ] {
        details.extend(entries.iter().map(|code| Detail { label, code }));
    }
    details
}

/// Whether the text of the signature holds what changed. That of a variable includes its value.
fn shows_in_signature(change: &Change) -> bool {
    let has_another_value = change.kind.is_variable() && change.has(Aspect::Body);
    change.has(Aspect::Signature) || change.has(Aspect::Visibility) || has_another_value
}

/// Whether there is a blast radius, or a reason to say that there is none.
pub fn has_reach(pack: &Pack) -> bool {
    !pack.blast_radius.is_empty() || pack.changes.iter().any(Change::affects_users)
}

pub fn path_to_change(dependent: &Dependent) -> String {
    dependent.via.iter().map(short_name).collect::<Vec<_>>().join(" → ")
}

/// The sentences under the blast radius, which say why it is short or empty.
pub fn radius_notes(pack: &Pack) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(limit) = pack.governor.stopped_by {
        let flag = match limit {
            Limit::MaxCards => "--max-cards",
            Limit::MaxTokens => "--max-tokens",
            Limit::MaxDepth => "--max-depth",
        };
        notes.push(format!("Cut by the budget: at least {} more; raise {flag} to see them.", pack.governor.omitted));
    }
    if let Some(most_used) = pack.unresolved.iter().max_by_key(|unresolved| unresolved.more_by_name) {
        notes.push(format!(
            "Could not resolve every use of {}: {} has {} more by name, which `sdl references` lists.",
            count(pack.unresolved.len(), "changed symbol"),
            short_name(&most_used.symbol),
            most_used.more_by_name
        ));
    }
    if notes.is_empty() && pack.blast_radius.is_empty() {
        notes.push("None: no unchanged symbol depends on the changed ones.".into());
    }
    notes
}

pub fn tests_headline(pack: &Pack) -> String {
    let selection = &pack.selection;
    let found = format!("{} in {}", count(selection.tests_total, "test"), count(selection.test_files.len(), "file"));
    if selection.tests_truncated {
        format!("at least {found} reach the changes; --tests-only lists every file")
    } else if selection.test_files.is_empty() {
        "none reaches the changes".into()
    } else {
        format!("{found}, nearest first")
    }
}
