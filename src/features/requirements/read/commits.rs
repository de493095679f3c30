//! Finds the items that one commit message names.
//!
//! Invariant: only items that exist come out. A commit cannot be corrected, so an unknown ID in it is no problem.

use std::collections::BTreeSet;

use super::conventions::Conventions;
use super::names::Names;

/// A commit message is in no file.
const NO_PATH: &str = "";

/// Gives two lists of IDs: first those in the subject and in `Refs:` lines, then those in `Task:` lines.
pub fn read_commit(conventions: &Conventions, names: &Names, message: &str) -> (Vec<String>, Vec<String>) {
    let ids = conventions.in_file(NO_PATH);
    let mut named = BTreeSet::new();
    let mut tasks = BTreeSet::new();
    for (at, line) in message.lines().enumerate() {
        let is_subject = at == 0;
        let label = line.split_once(':').map_or(String::new(), |(label, _)| label.to_lowercase());
        let items = match label.as_str() {
            "task" | "tasks" => &mut tasks,
            "refs" => &mut named,
            _ if is_subject => &mut named,
            _ => continue,
        };
        for found in ids.find_all(line) {
            items.extend(found.mentions().filter_map(|mention| names.resolve(&mention, NO_PATH)));
        }
    }
    (names.ids_of(named), names.ids_of(tasks))
}
