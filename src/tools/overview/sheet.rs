//! Fills a budget with the entries of several lists, so that each list gets its first entries before any gets its last.
//!
//! Invariant: a list shows a run of its first entries, and ends with `…` if it has more.

use crate::base::text::{clip, printable};
use crate::tools::reply::fits_budget;

/// Ends a sheet that lacks some entries.
const CUT_NOTE: &str = "for more, raise maxTokens";
/// The entries from this turn on are not needed to find one's way.
const FIRST_LATE_TURN: f64 = 1.65;
/// The shortest that the opening sentence is cut to.
const MIN_OPENING_CHARS: usize = 20;

/// One list, on a line that starts with `label`.
pub struct Section {
    pub label: String,
    pub entries: Vec<Entry>,
}

pub struct Entry {
    /// What stands between it and the entry before it.
    pub separator: &'static str,
    /// Entries of one group are written together after its name, wherever they stand in the list. It may be empty.
    pub group: String,
    pub text: String,
    /// Entries are taken in the order of this number, among all lists.
    pub turn: f64,
}

/// The text of as many entries as fit in `max_tokens`. Those that come late are added only up to `late_tokens`.
pub fn fill(sections: &[Section], max_tokens: usize, late_tokens: usize) -> String {
    let mut queue = Vec::new();
    for (list, section) in sections.iter().enumerate() {
        queue.extend(section.entries.iter().enumerate().map(|(position, entry)| (entry.turn, list, position)));
    }
    queue.sort_by(|left, right| left.0.total_cmp(&right.0));

    let mut shown = vec![0; sections.len()];
    for (turn, list, position) in queue {
        let limit = if turn < FIRST_LATE_TURN { max_tokens } else { late_tokens };
        if shown[list] == position {
            shown[list] += 1;
            if !fits_budget("", &write(sections, &shown), limit) {
                shown[list] -= 1;
            }
        }
    }
    // What the project is matters most, so its first words take the place of everything else.
    if shown.first() == Some(&0)
        && let Some(first) = sections[0].entries.first()
    {
        return opening(&first.text, max_tokens);
    }
    write(sections, &shown)
}

fn opening(sentence: &str, max_tokens: usize) -> String {
    let cut = |chars| format!("{}\n{CUT_NOTE}", clip(printable(sentence).into_owned(), chars));
    let mut cuts = (MIN_OPENING_CHARS..sentence.len()).rev().map(cut);
    cuts.find(|text| fits_budget("", text, max_tokens)).unwrap_or(CUT_NOTE.to_owned())
}

fn write(sections: &[Section], shown: &[usize]) -> String {
    let mut text = String::new();
    let mut is_cut = false;
    for (section, &shown) in sections.iter().zip(shown) {
        is_cut |= shown < section.entries.len();
        if shown > 0 {
            text += &section.label;
            write_entries(&mut text, &section.entries[..shown]);
            if section.entries.get(shown).is_some_and(|next| next.separator == ", ") {
                text += ", …";
            }
            text.push('\n');
        }
    }
    if is_cut {
        text += CUT_NOTE;
    }
    text
}

fn write_entries(text: &mut String, entries: &[Entry]) {
    let mut ordered: Vec<&Entry> = entries.iter().collect();
    ordered.sort_by_cached_key(|entry| entries.iter().position(|first| first.group == entry.group));
    for (position, group) in ordered.chunk_by(|left, right| left.group == right.group).enumerate() {
        if position > 0 {
            text.push('\n');
        }
        *text += &printable(&group[0].group);
        for (position, entry) in group.iter().enumerate() {
            *text += if position > 0 { entry.separator } else { "" };
            *text += &printable(&entry.text);
        }
    }
}
