//! Finds the item that a person or a model means by an ID that may not be spelled exactly.
//!
//! Invariant: a loose spelling is accepted only if it fits one item alone. Anything less certain is only suggested.

use super::Requirements;

const MAX_NEAR_MATCHES: usize = 5;
/// A near match may have one edit for each so many bytes of the ID that was asked for.
const BYTES_PER_EDIT: usize = 3;

impl Requirements<'_> {
    /// Accepts an ID in any letter case, with any dashes, and without its folder if that leaves no doubt.
    pub fn find(&self, id: &str) -> Option<usize> {
        if let Some(item) = self.exact(id) {
            return Some(item);
        }
        let wanted = normalized(id);
        if let Some(item) = self.only_match(|lower_id| lower_id == wanted) {
            return Some(item);
        }
        self.only_match(|lower_id| lower_id.split_once('/').is_some_and(|(_, bare_id)| bare_id == wanted))
    }

    /// The item whose ID in lower case `is_match` accepts, if there is exactly one.
    fn only_match(&self, is_match: impl Fn(&str) -> bool) -> Option<usize> {
        let mut matches = (0..self.artifacts.len()).filter(|&item| is_match(&self.artifacts[item].id.to_lowercase()));
        let first = matches.next()?;
        if matches.next().is_some() {
            return None;
        }
        Some(first)
    }

    /// The IDs that `id` may be a slip for, the likeliest first.
    pub fn near(&self, id: &str) -> Vec<&str> {
        let wanted = normalized(id);
        let wanted_skeleton = skeleton(&wanted);
        let max_distance = wanted.len().div_ceil(BYTES_PER_EDIT);
        let mut near = Vec::new();
        for row in &self.artifacts {
            let lower_id = row.id.to_lowercase();
            let has_same_skeleton = skeleton(&row.id) == wanted_skeleton;
            let distance = if has_same_skeleton { 0 } else { strsim::osa_distance(&wanted, &lower_id) };
            if distance <= max_distance || lower_id.contains(&wanted) {
                near.push((distance, row.id.as_str()));
            }
        }
        near.sort_by_key(|(distance, _)| *distance);
        near.into_iter().take(MAX_NEAR_MATCHES).map(|(_, id)| id).collect()
    }
}

/// The ID in lower case and with plain hyphens, without the Markdown marks that may have been copied along with it.
fn normalized(id: &str) -> String {
    id.trim().trim_matches(['`', '*']).to_lowercase().replace(['\u{2010}', '\u{2011}', '\u{2012}', '–', '—'], "-")
}

/// The ID without its folder, separators, leading zeros and capitals: `req1` for both `REQ-001` and `req_1`.
fn skeleton(id: &str) -> String {
    let bare_id = id.rsplit('/').next().unwrap_or(id);
    let segments = bare_id.split(['-', '_', ' ']).map(|segment| segment.trim_start_matches('0'));
    segments.collect::<String>().to_lowercase()
}
