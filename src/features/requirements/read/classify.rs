//! Gives a requirement its domain and its layer, where its own text states none. A layer here is a tier of the
//! product, such as "Backend".
//!
//! Invariant: there is always an answer, and what the settings say wins over the built-in names.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::ids;
use crate::base::config::requirements::Settings;

/// Each well-known domain, with the categories that belong to it.
const DOMAINS: [(&str, &[&str]); 9] = [
    ("Security & Auth", &["AUTH", "AUT", "SEC", "PRV", "LOG", "CRD", "TOK", "SSO"]),
    ("Frontend & UI", &["UI", "UX", "DASH", "NAV", "FORM", "MOD", "VIS"]),
    ("Data & Storage", &["DB", "IDX", "CAC", "MIG", "STO", "BAK", "ARC"]),
    ("Integration & APIs", &["INT", "API", "WBH", "NOT", "MSG", "EVT", "SYN"]),
    ("Infrastructure & DevOps", &["CFG", "ENV", "DEP", "MON", "INF", "OPS", "CI"]),
    ("Analytics & Reporting", &["RPT", "ANL", "MET", "KPI", "EXP", "AGG"]),
    ("User Management", &["USR", "ROL", "PER", "ORG", "TEN", "ACC"]),
    ("Extraction & Processing", &["EXT", "CVA", "VAL", "PRO", "DOC", "PAR", "OCR"]),
    ("Other", &["F", "NF", "C"]),
];

/// The supporting tasks that lie in one layer.
struct Tally {
    tasks: usize,
    earliest_phase: u32,
}

/// The domain of the category in a requirement's ID. A category that is not known is a domain of its own.
pub fn domain(settings: &Settings, id: &str) -> String {
    let Some(category) = ids::category(id) else { return "Other".into() };
    if let Some((_, configured)) = settings.domains.iter().find(|(key, _)| key.eq_ignore_ascii_case(&category)) {
        return configured.clone();
    }
    match DOMAINS.into_iter().find(|(_, categories)| categories.contains(&category.as_str())) {
        Some((well_known, _)) => well_known.into(),
        None => category,
    }
}

/// The layer that has most of a requirement's supporting tasks, given the phase of each. The earliest phase breaks
/// a tie.
pub fn layer(settings: &Settings, phases: impl Iterator<Item = u32>) -> String {
    let mut tallies = BTreeMap::<&str, Tally>::new();
    for phase in phases {
        let tally = tallies.entry(layer_of_phase(settings, phase)).or_insert(Tally { tasks: 0, earliest_phase: phase });
        tally.tasks += 1;
        tally.earliest_phase = tally.earliest_phase.min(phase);
    }
    let winner = tallies.into_iter().max_by_key(|(_, tally)| (tally.tasks, Reverse(tally.earliest_phase)));
    winner.map_or("Unknown", |(layer, _)| layer).into()
}

fn layer_of_phase(settings: &Settings, phase: u32) -> &str {
    if let Some((_, configured)) = settings.layers.iter().find(|(key, _)| key.parse() == Ok(phase)) {
        return configured;
    }
    match phase {
        0 => "Infrastructure",
        1..=6 => "Backend",
        7..=8 => "Frontend",
        _ => "Integration/Deployment",
    }
}
