//! Sets aside the findings that the team has accepted, and says how the change itself alters the policy.
//!
//! Invariant: an accepted finding is moved, never dropped, and each change to `sdl-accept.toml` or `[api]` is shown.
//! Trailers are read only if there is a finding for them to accept.

use std::env;

use globset::{Glob, GlobMatcher};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::Pack;
use super::api::BreakingChange;
use super::broken::BrokenReference;
use crate::base::config::ApiSettings;
use crate::base::config::accepted::{Acceptance, FILE_NAME, TRAILER};
use crate::base::ids::{FilePath, SymbolId};
use crate::base::text::short_id;
use crate::source::Project;
use crate::store::index::Index;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Accepted {
    /// The symbol that changed.
    pub target: SymbolId,
    pub rule: String,
    /// What was found.
    pub reason: String,
    pub file: FilePath,
    pub line: Option<u32>,
    /// The team's reason.
    pub justification: String,
    /// `sdl-accept.toml`, or the commit whose trailer accepts it.
    pub accepted_in: String,
    #[serde(skip)]
    pub is_of_a_use: bool,
}

struct Permit {
    acceptance: Acceptance,
    pattern: GlobMatcher,
    source: String,
}

/// Moves the accepted findings of `pack` to its list of those, and fills in its changes of policy.
pub fn apply(pack: &mut Pack, base: &Index, head: &Index) {
    let (old, new) = (&base.manifest.accepted, &head.manifest.accepted);
    pack.policy_changes.extend(only_in(new, old).map(|entry| format!("{FILE_NAME} now accepts {}", describe(entry))));
    pack.policy_changes
        .extend(only_in(old, new).map(|entry| format!("{FILE_NAME} no longer accepts {}", describe(entry))));
    pack.policy_changes.extend(changed_settings(&base.manifest.api, &head.manifest.api));
    if pack.broken_references.is_empty() && pack.possible_breaks.is_empty() && pack.breaking_changes.is_empty() {
        return;
    }

    let mut permits: Vec<Permit> =
        new.iter().filter_map(|entry| Permit::new(entry.clone(), FILE_NAME.into())).collect();
    for (commit, trailer) in trailers(base, head) {
        let source = format!("commit {}", short_id(&commit));
        match Acceptance::from_trailer(&trailer) {
            Ok(acceptance) => {
                pack.policy_changes.push(format!("{source} accepts {}", describe(&acceptance)));
                permits.extend(Permit::new(acceptance, source));
            }
            Err(fault) => {
                pack.caveats.push(format!("{source} accepts nothing: {fault}; write `{TRAILER}: RULE SYMBOL REASON`"))
            }
        }
    }

    let mut accepted = Vec::new();
    let mut is_left = |found: Option<Accepted>| {
        let is_left = found.is_none();
        accepted.extend(found);
        is_left
    };
    pack.broken_references.retain(|reference| is_left(accept_use(&permits, reference)));
    pack.possible_breaks.retain(|reference| is_left(accept_use(&permits, reference)));
    pack.breaking_changes.retain(|change| is_left(accept_change(&permits, change)));
    pack.accepted = accepted;
}

fn only_in<'e>(entries: &'e [Acceptance], others: &'e [Acceptance]) -> impl Iterator<Item = &'e Acceptance> {
    let others: FxHashSet<&Acceptance> = others.iter().collect();
    entries.iter().filter(move |entry| !others.contains(entry))
}

fn changed_settings(old: &ApiSettings, new: &ApiSettings) -> Vec<String> {
    let mut changes = Vec::new();
    if old.application != new.application {
        changes.push(format!("api.application was {} and is now {}", old.application, new.application));
    }
    for (name, old, new) in [("include", &old.include, &new.include), ("exclude", &old.exclude, &new.exclude)] {
        if old != new {
            changes.push(format!("api.{name} was {old:?} and is now {new:?}"));
        }
    }
    changes
}

fn describe(Acceptance { rule, symbol, reason }: &Acceptance) -> String {
    format!("{rule} for {symbol}: {reason}")
}

/// The commits between the two sides are known only where the repository is at hand.
fn trailers(base: &Index, head: &Index) -> Vec<(String, String)> {
    let (Some(base), Some(head)) = (&base.at.commit, &head.at.commit) else { return Vec::new() };
    match Project::discover(&env::current_dir().unwrap_or_default()) {
        Ok(Project { repository: Some(repository), .. }) => repository.trailers(TRAILER, base, head),
        _ => Vec::new(),
    }
}

fn accept_use(permits: &[Permit], reference: &BrokenReference) -> Option<Accepted> {
    let rule = <&str>::from(reference.rule);
    let permit = permits.iter().find(|permit| permit.covers(rule, [&reference.target, &reference.symbol]))?;
    let mut accepted = permit.accept(&reference.target, &reference.reason, &reference.file, Some(reference.line));
    accepted.is_of_a_use = true;
    Some(accepted)
}

fn accept_change(permits: &[Permit], change: &BreakingChange) -> Option<Accepted> {
    let permit = permits.iter().find(|permit| permit.covers(change.rule.into(), [&change.symbol, &change.old_id]))?;
    Some(permit.accept(&change.old_id, &change.reason, &change.file, change.line))
}

impl Permit {
    fn new(acceptance: Acceptance, source: String) -> Option<Self> {
        // Brackets and braces are common in paths and ids, and stand for themselves.
        let literals: Vec<String> = acceptance.symbol.split('*').map(globset::escape).collect();
        let mut glob = literals.join("*");
        while glob.contains("**") {
            glob = glob.replace("**", "*");
        }
        Some(Self { pattern: Glob::new(&glob).ok()?.compile_matcher(), acceptance, source })
    }

    fn covers(&self, rule: &str, symbols: [&SymbolId; 2]) -> bool {
        let is_named = |id: &SymbolId| {
            let without_suffix = SymbolId::new(id.path(), id.qualified());
            [id.as_str(), without_suffix.as_str(), id.qualified()].iter().any(|name| self.pattern.is_match(name))
        };
        self.acceptance.rule == rule && symbols.into_iter().any(is_named)
    }

    fn accept(&self, target: &SymbolId, reason: &str, file: &FilePath, line: Option<u32>) -> Accepted {
        Accepted {
            target: target.clone(),
            rule: self.acceptance.rule.clone(),
            reason: reason.to_owned(),
            file: file.clone(),
            line,
            justification: self.acceptance.reason.clone(),
            accepted_in: self.source.clone(),
            is_of_a_use: false,
        }
    }
}
