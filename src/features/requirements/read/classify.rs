//! A requirement's domain and layer, where its text names none.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::ids;
use crate::base::config::requirements::Settings;

const DOMAINS: [(&str, &str); 9] = [
    ("Security & Auth", "AUTH AUT SEC PRV LOG CRD TOK SSO"),
    ("Frontend & UI", "UI UX DASH NAV FORM MOD VIS"),
    ("Data & Storage", "DB IDX CAC MIG STO BAK ARC"),
    ("Integration & APIs", "INT API WBH NOT MSG EVT SYN"),
    ("Infrastructure & DevOps", "CFG ENV DEP MON INF OPS CI"),
    ("Analytics & Reporting", "RPT ANL MET KPI EXP AGG"),
    ("User Management", "USR ROL PER ORG TEN ACC"),
    ("Extraction & Processing", "EXT CVA VAL PRO DOC PAR OCR"),
    ("Other", "F NF C"),
];

pub fn domain(settings: &Settings, id: &str) -> String {
    let Some(category) = ids::category(id) else { return "Other".into() };
    let configured = settings.domains.iter().find(|(key, _)| key.eq_ignore_ascii_case(&category));
    let usual = || DOMAINS.into_iter().find(|(_, codes)| codes.split(' ').any(|code| code == category));
    configured.map(|(_, domain)| domain.as_str()).or_else(|| Some(usual()?.0)).unwrap_or(&category).into()
}

/// `phases` are those of the supporting tasks.
pub fn layer(settings: &Settings, phases: impl Iterator<Item = u32>) -> String {
    let mut layers = BTreeMap::<&str, (usize, Reverse<u32>)>::new();
    for phase in phases {
        let usual = match phase {
            0 => "Infrastructure",
            1..=6 => "Backend",
            7..=8 => "Frontend",
            _ => "Integration/Deployment",
        };
        let configured = settings.layers.iter().find(|(key, _)| key.parse() == Ok(phase));
        let (tasks, lowest) = layers.entry(configured.map_or(usual, |(_, layer)| layer)).or_insert((0, Reverse(phase)));
        (*tasks, *lowest) = (*tasks + 1, Reverse(phase).max(*lowest));
    }
    layers.into_iter().max_by_key(|(_, weight)| *weight).map_or("Unknown", |(layer, _)| layer).into()
}
