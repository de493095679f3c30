//! Compares the features in two versions of a `Cargo.toml`.
//!
//! Invariant: only what `[features]` lists is promised. A feature whose name marks it as private or unstable is not.

use std::collections::{BTreeMap, BTreeSet};

use toml::{Table, Value};

use super::model::Item;
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::packages::{Findings, Place};

/// In a manifest with more features, only what `default` enables is compared, since each takes a search.
const MAX_SEARCHES: usize = 500;

#[derive(Default)]
pub struct Features {
    enables: BTreeMap<String, Vec<String>>,
    /// An optional dependency is a feature too.
    optional_dependencies: BTreeSet<String>,
}

impl Features {
    pub fn of(manifest: &Table) -> Self {
        let mut features = Self::default();
        for (name, list) in manifest.get("features").and_then(Value::as_table).into_iter().flatten() {
            let entries = list.as_array().into_iter().flatten().filter_map(Value::as_str);
            // `serde/std` also enables the feature `serde`.
            let names = entries.filter_map(|entry| entry.split('/').next());
            features.enables.insert(name.clone(), names.map(str::to_owned).collect());
        }
        let platforms = manifest.get("target").and_then(Value::as_table).into_iter().flat_map(Table::values);
        for holder in platforms.filter_map(Value::as_table).chain([manifest]) {
            let dependencies = holder.get("dependencies").and_then(Value::as_table).into_iter().flatten();
            let optional = dependencies.filter(|(_, entry)| entry.get("optional").is_some());
            features.optional_dependencies.extend(optional.map(|(name, _)| name.clone()));
        }
        features
    }

    /// The feature, and all that it turns on.
    pub fn enabled_by<'a>(&'a self, feature: &'a str) -> BTreeSet<&'a str> {
        let mut enabled = BTreeSet::new();
        let mut pending = vec![feature];
        while let Some(name) = pending.pop() {
            if enabled.insert(name) {
                pending.extend(self.enables.get(name).into_iter().flatten().map(String::as_str));
            }
        }
        enabled
    }

    fn has(&self, feature: &str) -> bool {
        self.enables.contains_key(feature) || self.optional_dependencies.contains(feature)
    }
}

fn is_promised(feature: &str) -> bool {
    !feature.starts_with('_') && !["unstable", "nightly", "bench"].iter().any(|mark| feature.starts_with(mark))
}

/// A manifest has no symbols, so the findings are about `root`, the root file of the package's library.
pub fn compare(old: &Features, new: &Features, root: &Place, found: &mut Findings) {
    let mut report = |reason: String| found.add(root, root, ApiRule::FeatureRemoved, reason);
    for feature in old.enables.keys().filter(|feature| is_promised(feature)) {
        if feature != "default" && !new.has(feature) {
            report(format!("feature {feature} removed"));
        } else if feature == "default" || old.enables.len() <= MAX_SEARCHES {
            let still_enabled = new.enabled_by(feature);
            for lost in old.enabled_by(feature).difference(&still_enabled) {
                if is_promised(lost) && old.enables.contains_key(*lost) && new.has(lost) {
                    report(format!("feature {feature} no longer enables {lost}"));
                }
            }
        }
    }
}

/// The feature that an item now needs, if it was always there and the feature is off by default.
pub fn newly_needed<'a>(old: &Item, new: &'a Item, defaults: &BTreeSet<&str>) -> Option<&'a str> {
    if !old.conditions.is_empty() {
        return None;
    }
    let mut needed =
        new.conditions.iter().filter_map(|condition| condition.strip_prefix("feature=\"")?.strip_suffix('"'));
    needed.find(|feature| !defaults.contains(feature))
}
