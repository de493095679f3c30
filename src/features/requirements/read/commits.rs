//! One commit message → the artifacts that it names.

use std::collections::BTreeSet;

use super::{Conventions, Names};

/// The IDs in the subject and `Refs:` lines, and those in `Task:` lines.
pub fn read_commit(conventions: &Conventions, names: &Names, message: &str) -> (Vec<String>, Vec<String>) {
    let (ids, mut named, mut tasks) = (conventions.in_file(""), BTreeSet::new(), BTreeSet::new());
    for (number, line) in message.lines().enumerate() {
        let label = line.split_once(':').map_or(String::new(), |(label, _)| label.to_lowercase());
        let list = match &*label {
            "task" | "tasks" => &mut tasks,
            _ if label == "refs" || number == 0 => &mut named,
            _ => continue,
        };
        for found in ids.find_all(line) {
            list.extend(found.mentions().filter_map(|mention| names.resolve(&mention, "")));
        }
    }
    let spelled = |artifacts: BTreeSet<usize>| artifacts.into_iter().map(|at| names.artifacts[at].id.clone()).collect();
    (spelled(named), spelled(tasks))
}
