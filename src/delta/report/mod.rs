//! A delta in the forms that people and other programs read. The words that they share are here.

pub mod github;
pub mod markdown;
pub mod sarif;
pub mod terminal;

use super::Pack;
use super::blast::{Dependent, Limit};
use super::changes::{Aspect, Change, ChangeKind};
use super::files::{FileChange, Role};
use super::services::ServiceChange;
use crate::base::ids::SymbolId;
use crate::base::kinds::FileStatus;
use crate::base::paths;
use crate::base::text::count;
use crate::features::requirements::ask::Item;

/// A place in the code that a reviewer should look at.
struct Finding<'p> {
    is_error: bool,
    rule: &'static str,
    file: &'p str,
    /// `None` for a symbol that is not at head.
    line: Option<u32>,
    symbol: &'p SymbolId,
    message: String,
}

fn findings(pack: &Pack) -> Vec<Finding<'_>> {
    let broken = pack.broken_references.iter().map(|broken| Finding {
        is_error: true,
        rule: "broken-reference",
        file: &broken.file,
        line: Some(broken.line),
        symbol: &broken.symbol,
        message: broken.reason.clone(),
    });
    let breaking = outermost(pack).into_iter().filter(|change| change.breaking).map(|change| Finding {
        is_error: false,
        rule: "breaking-change",
        file: &change.file,
        line: change.after.is_some().then_some(change.line),
        symbol: &change.symbol,
        message: format!(
            "{}: {}",
            name(change.from.as_ref().unwrap_or(&change.symbol)),
            change.breaking_reasons.join(", ")
        ),
    });
    broken.chain(breaking).collect()
}

/// The changes, less what is only inside a symbol that was added or removed whole.
fn outermost(pack: &Pack) -> Vec<&Change> {
    let mut shown: Vec<&Change> = Vec::new();
    let mut wholes: Vec<&Change> = Vec::new();
    for change in &pack.changes {
        wholes.retain(|whole| whole.file == change.file);
        let holds_it = |whole: &&Change| {
            whole.change == change.change
                && change.symbol.strip_prefix(whole.symbol.as_str()).is_some_and(|rest| rest.starts_with('.'))
        };
        if !wholes.iter().any(holds_it) {
            shown.push(change);
            wholes.extend(matches!(change.change, ChangeKind::Added | ChangeKind::Removed).then_some(change));
        }
    }
    shown.sort_by_key(|change| paths::is_test(&change.file));
    shown
}

/// An id without its path, unless that is all of it.
fn name(id: &SymbolId) -> &str {
    if id.key().is_empty() { id.path() } else { id.key() }
}

fn headline(pack: &Pack) -> String {
    let kinds = [ChangeKind::Added, ChangeKind::Removed, ChangeKind::Modified, ChangeKind::Renamed, ChangeKind::Moved];
    let of_kind = |kind: ChangeKind| {
        let count = pack.changes.iter().filter(|change| change.change == kind).count();
        (count > 0).then(|| format!("{count} {kind}"))
    };
    let kinds = kinds.into_iter().filter_map(of_kind).collect::<Vec<_>>().join(", ");
    match (pack.files.len(), pack.changes.len()) {
        (0, _) => "No changes.".into(),
        (files, 0) => format!("{} changed, but no symbol did.", count(files, "file")),
        (files, symbols) => format!("{} and {} changed: {kinds}.", count(files, "file"), count(symbols, "symbol")),
    }
}

fn aspects(change: &Change) -> String {
    change.aspects.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

/// Lines of code that say what changed, each after a label.
fn details(change: &Change) -> Vec<(&'static str, &str)> {
    let mut details = Vec::new();
    if let (Some(before), Some(after)) = (&change.signature_before, &change.signature_after)
        && before != after
        && (change.has(Aspect::Signature)
            || change.has(Aspect::Visibility)
            || change.kind.is_variable() && change.has(Aspect::Body))
    {
        details.extend([("was", before.as_str()), ("now", after)]);
    }
    let lists = [
        ("check removed", &change.invariants.removed),
        ("check added", &change.invariants.added),
        ("effect removed", &change.side_effects.removed),
        ("effect added", &change.side_effects.added),
    ];
    for (label, entries) in lists.into_iter().filter(|_| change.before.is_some()) {
        details.extend(entries.iter().map(|entry| (label, entry.as_str())));
    }
    details
}

/// The changed files that the list of symbols does not account for, and how many more are documentation.
fn other_files(pack: &Pack) -> (Vec<(&FileChange, String)>, usize) {
    let sides = pack.changes.iter().flat_map(|change| change.before.iter().chain(&change.after));
    let with_symbols: rustc_hash::FxHashSet<&str> = sides.map(|version| version.symbol.path.as_str()).collect();
    let services = service_changes(pack);
    let note = |file: &FileChange| match (file.role, file.status, file.reason) {
        (Role::Documentation, ..) => None,
        (Role::Manifest | Role::Lockfile, ..) => Some(format!("{}: impact not analysed", file.role)),
        (_, FileStatus::Skipped, Some(reason)) => Some(format!("not compared: {reason}")),
        (Role::Other, ..) if services.iter().any(|(_, change)| change.file == file.path) => {
            Some("only resources and variables compared".into())
        }
        (Role::Other, ..) => Some("not parsed: impact not analysed".into()),
        (_, FileStatus::Partial, Some(reason)) => Some(format!("only partly compared: {reason}")),
        _ if with_symbols.contains(&*file.path) => None,
        _ if file.change == ChangeKind::Modified => Some("comments or formatting".into()),
        _ => Some("no symbols".into()),
    };
    let mut others: Vec<_> = pack.files.iter().filter_map(|file| Some((file, note(file)?))).collect();
    others.sort_by_key(|(file, _)| (!file.has_unknown_impact(), file.role));
    (others, pack.files.iter().filter(|file| file.role == Role::Documentation).count())
}

/// Each with what it is.
fn service_changes(pack: &Pack) -> Vec<(&'static str, &ServiceChange)> {
    let lists = [
        ("route", &pack.services.routes),
        ("variable", &pack.services.variables),
        ("resource", &pack.services.resources),
    ];
    lists.into_iter().flat_map(|(noun, changes)| changes.iter().map(move |change| (noun, change))).collect()
}

/// Each as what happened, the requirement, and what else there is to say.
fn requirement_changes(pack: &Pack) -> Vec<(&'static str, String, String)> {
    let all = &pack.requirements;
    let titled = |artifact: &Item| format!("{} {}", artifact.id, artifact.title);
    let lost = all.coverage_lost.iter().map(|each| {
        let parts = each.lost.iter().map(|level| format!("no {level}"));
        let parts = parts.chain(each.now_inferred.iter().map(|level| format!("{level} only inferred from commits")));
        ("coverage lost", titled(&each.artifact), parts.collect::<Vec<_>>().join(", "))
    });
    let touched = all.code_changed.iter().map(|each| {
        let inferred = each.inferred_symbols.iter().map(|id| format!("{} (inferred)", name(id)));
        let mut symbols: Vec<String> = each.symbols.iter().map(|id| name(id).into()).chain(inferred).collect();
        if symbols.len() > 4 {
            let more = symbols.drain(3..).count();
            symbols.push(format!("+{more}"));
        }
        let label = if each.text_changed { "code and text changed" } else { "code changed" };
        (label, titled(&each.artifact), symbols.join(", "))
    });
    let placed = |label, artifacts: &[Item]| -> Vec<_> {
        artifacts.iter().map(|each| (label, titled(each), format!("{}:{}", each.file, each.line))).collect()
    };
    let reworded = placed("text changed, but not its code or tests", &all.text_changed_only);
    lost.chain(reworded)
        .chain(placed("removed", &all.removed))
        .chain(touched)
        .chain(placed("added", &all.added))
        .collect()
}

/// Each as what happened, the memory, and what became of the things that it is about.
fn memory_changes(pack: &Pack) -> Vec<(String, &str, String)> {
    let described = pack.memories.iter().map(|memory| {
        let what = match (memory.stale, memory.change) {
            (true, _) => format!("stale {}", memory.kind),
            (false, Some(change)) => format!("{change} {}", memory.kind),
            (false, None) => memory.kind.to_string(),
        };
        let targets = memory.targets.iter().take(3).map(|each| match &each.from {
            Some(from) => format!("{} {} to {}", name(&SymbolId::parse(from)), each.change, each.target),
            None => format!("{} {}", name(&SymbolId::parse(&each.target)), each.change),
        });
        let more = (memory.targets.len() > 3).then(|| format!("+{}", memory.targets.len() - 3));
        (
            what,
            memory.title.as_str(),
            targets.chain(more).chain([memory.file.to_string()]).collect::<Vec<_>>().join(", "),
        )
    });
    described.collect()
}

fn path_to_change(dependent: &Dependent) -> String {
    dependent.via.iter().map(|id| name(id)).collect::<Vec<_>>().join(" → ")
}

/// Keeps apart "there are none", "a budget cut the list" and "some could not be resolved".
fn radius_notes(pack: &Pack) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(limit) = pack.governor.stopped_by {
        let flag = match limit {
            Limit::MaxCards => "--max-cards",
            Limit::MaxTokens => "--max-tokens",
            Limit::MaxDepth => "--max-depth",
        };
        notes.push(format!("Cut by the budget: at least {} more; raise {flag} to see them.", pack.governor.omitted));
    }
    if let Some(most) = pack.unresolved.iter().max_by_key(|unresolved| unresolved.calls) {
        let (symbols, example) = (count(pack.unresolved.len(), "changed symbol"), name(&most.symbol));
        notes.push(format!(
            "Could not resolve every caller of {symbols}: {} of unknown target may be to {example}.",
            count(most.calls, "call")
        ));
    }
    if notes.is_empty() && pack.blast_radius.is_empty() {
        notes.push("None: no unchanged symbol depends on the changed ones.".into());
    }
    notes
}

/// Whether there is a blast radius, or a reason to say that there is none.
fn has_reach(pack: &Pack) -> bool {
    !pack.blast_radius.is_empty() || pack.changes.iter().any(Change::affects_users)
}

fn tests_headline(pack: &Pack) -> String {
    let selection = &pack.selection;
    let found = format!("{} in {}", count(selection.tests_total, "test"), count(selection.test_files.len(), "file"));
    match (selection.tests_truncated, selection.test_files.is_empty()) {
        (true, _) => format!("at least {found} reach the changes; --tests-only lists every file"),
        (false, true) => "none reaches the changes".into(),
        (false, false) => format!("{found}, nearest first"),
    }
}
