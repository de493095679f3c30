//! Words what a change did to requirements and memories, in one line for each.
//!
//! Invariant: text from the repository is kept apart from sdl's own words, so that a format can escape it.

use super::wording::short_name;
use crate::delta::Pack;
use crate::delta::memories::{MemoryChange, TargetChange};
use crate::delta::requirements::{Loss, Touched};
use crate::features::requirements::ask::Item;

/// How many symbols or targets a line names before it only counts the rest.
const NAMED: usize = 3;

/// A line of the form `event: subject (detail)`. Only the event is in sdl's own words.
pub struct Note {
    pub event: String,
    pub subject: String,
    pub detail: String,
}

/// The changes to requirements, the gravest first.
pub fn on_requirements(pack: &Pack) -> Vec<Note> {
    let changes = &pack.requirements;
    let mut notes: Vec<Note> = changes.coverage_lost.iter().map(on_lost_coverage).collect();
    let reworded = changes.text_changed_only.iter();
    notes.extend(reworded.map(|item| with_place("text changed, but not its code or tests", item)));
    notes.extend(changes.removed.iter().map(|item| with_place("removed", item)));
    notes.extend(changes.code_changed.iter().map(on_changed_code));
    notes.extend(changes.added.iter().map(|item| with_place("added", item)));
    notes
}

fn on_item(event: &str, item: &Item, detail: String) -> Note {
    Note { event: event.to_owned(), subject: format!("{} {}", item.id, item.title), detail }
}

fn with_place(event: &str, item: &Item) -> Note {
    on_item(event, item, format!("{}:{}", item.file, item.line))
}

fn on_lost_coverage(loss: &Loss) -> Note {
    let mut parts: Vec<String> = loss.lost.iter().map(|level| format!("no {level}")).collect();
    parts.extend(loss.now_inferred.iter().map(|level| format!("{level} only inferred from commits")));
    on_item("coverage lost", &loss.item, parts.join(", "))
}

fn on_changed_code(touched: &Touched) -> Note {
    let mut symbols: Vec<String> = touched.symbols.iter().map(|id| short_name(id).to_owned()).collect();
    symbols.extend(touched.inferred_symbols.iter().map(|id| format!("{} (inferred)", short_name(id))));
    // A single symbol too many is named, since counting it would save nothing.
    let beyond = symbols.len().saturating_sub(NAMED);
    if beyond > 1 {
        symbols.truncate(NAMED);
        symbols.push(format!("+{beyond}"));
    }
    let event = if touched.text_changed { "code and text changed" } else { "code changed" };
    on_item(event, &touched.item, symbols.join(", "))
}

pub fn on_memories(pack: &Pack) -> Vec<Note> {
    pack.memories.iter().map(on_memory).collect()
}

fn on_memory(memory: &MemoryChange) -> Note {
    let event = if memory.stale {
        format!("stale {}", memory.kind)
    } else if let Some(change) = memory.change {
        format!("{change} {}", memory.kind)
    } else {
        memory.kind.to_string()
    };
    let mut parts: Vec<String> = memory.targets.iter().take(NAMED).map(what_became_of).collect();
    if memory.targets.len() > NAMED {
        parts.push(format!("+{}", memory.targets.len() - NAMED));
    }
    parts.push(memory.file.to_string());
    Note { event, subject: memory.title.clone(), detail: parts.join(", ") }
}

fn what_became_of(TargetChange { target, change, from }: &TargetChange) -> String {
    match from {
        Some(from) => format!("{} {change} to {target}", short_name(from)),
        None => format!("{} {change}", short_name(target)),
    }
}
