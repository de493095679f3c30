//! Writes a delta as Markdown, for a comment on a pull request.
//!
//! Invariant: text from the repository is inside a code span or is escaped, so it can be no link, mention or HTML.
//! Each list is cut to its share of the space that a comment has.

use super::findings;
use super::lists::{self, ListedService, OtherFiles, RemarkedFile};
use super::notes::{self, Note};
use super::wording::{self, Detail};
use crate::base::ids::SymbolId;
use crate::base::text::{clip, code_span, count};
use crate::delta::Pack;
use crate::delta::changes::Change;

/// GitHub takes 65,536 characters in a comment. Fifteen lists share them.
const LIST_BYTES: usize = 4000;
/// A section with more entries than this starts folded.
const MAX_OPEN_ENTRIES: usize = 10;
/// No more untested functions are named, so that the test files have room after them.
const MAX_UNTESTED: usize = 20;
const DIAGRAM_DEPENDENTS: usize = 8;
const DIAGRAM_LABEL_CHARACTERS: usize = 40;

pub fn render(pack: &Pack) -> String {
    let sections = [
        summary(pack),
        policy_changes(pack),
        findings_by_class(pack),
        diagram(pack),
        moved_folders(pack),
        changed_symbols(pack),
        services(pack),
        note_section("Requirements", &notes::on_requirements(pack)),
        note_section("Memories", &notes::on_memories(pack)),
        blast_radius(pack),
        tests(pack),
        other_files(pack),
        format!("\n<sub>{} → {}</sub>\n", pack.base.label(), pack.head.label()),
    ];
    sections.concat()
}

fn summary(pack: &Pack) -> String {
    let reasons = pack.risk.reasons.iter().cloned();
    let releases = wording::releases(pack);
    let remarks = releases.iter().chain(&pack.caveats).map(|remark| code_span(remark));
    format!("## sdl delta: {} risk\n\n{}\n\n{}", pack.risk.level, wording::headline(pack), list(reasons.chain(remarks)))
}

fn policy_changes(pack: &Pack) -> String {
    if pack.policy_changes.is_empty() {
        return String::new();
    }
    format!("\n### Changes of policy\n\n{}", list(pack.policy_changes.iter().map(|change| code_span(change))))
}

fn moved_folders(pack: &Pack) -> String {
    let entries = pack.moved_folders.iter().map(|folder| code_span(&wording::folder_move_with_files(folder)));
    list_section(&format!("Moved folders ({})", pack.moved_folders.len()), entries)
}

fn findings_by_class(pack: &Pack) -> String {
    let mut text = String::new();
    for group in findings::groups(&findings::all(pack)) {
        let entries = group
            .iter()
            .map(|finding| format!("{}: {}", code_span(&finding.place()), code_span(&finding.full_message())));
        text += &format!("\n### {}\n\n{}", group[0].class.heading(), list(entries));
    }
    text
}

/// A Mermaid flowchart of the most exposed dependents. Its arrows lead from a change to what it can break.
fn diagram(pack: &Pack) -> String {
    if pack.blast_radius.is_empty() {
        return String::new();
    }
    let mut nodes: Vec<&SymbolId> = Vec::new();
    let mut arrows: Vec<String> = Vec::new();
    for dependent in pack.blast_radius.iter().take(DIAGRAM_DEPENDENTS) {
        let from_change = dependent.via.iter().rev().chain([&dependent.symbol]);
        let numbers: Vec<usize> = from_change.map(|id| node_number(&mut nodes, id)).collect();
        for ends in numbers.windows(2) {
            let arrow = format!("  n{} --> n{}\n", ends[0], ends[1]);
            if !arrows.contains(&arrow) {
                arrows.push(arrow);
            }
        }
    }

    let mut text = String::from("\n```mermaid\nflowchart LR\n");
    for (number, id) in nodes.into_iter().enumerate() {
        let is_changed = pack.changes.iter().any(|change| change.symbol == *id);
        let class = if is_changed { ":::changed" } else { "" };
        text += &format!("  n{number}[\"{}\"]{class}\n", node_label(id));
    }
    text.extend(arrows);
    text + "  classDef changed stroke:#d29922,stroke-width:3px\n```\n"
}

/// The position of `id` among the nodes, to which it is added if it is new.
fn node_number<'p>(nodes: &mut Vec<&'p SymbolId>, id: &'p SymbolId) -> usize {
    if let Some(known) = nodes.iter().position(|node| *node == id) {
        return known;
    }
    nodes.push(id);
    nodes.len() - 1
}

fn node_label(id: &SymbolId) -> String {
    let mut label = String::new();
    for letter in clip(wording::short_name(id).to_owned(), DIAGRAM_LABEL_CHARACTERS).chars() {
        if letter.is_alphanumeric() || "._ /".contains(letter) {
            label.push(letter);
        } else {
            // Mermaid reads `#35;` as the character with that number.
            label += &format!("#{};", u32::from(letter));
        }
    }
    label
}

fn changed_symbols(pack: &Pack) -> String {
    let entries = lists::outermost_changes(pack).into_iter().map(changed_symbol);
    list_section(&format!("Changed symbols ({})", pack.counted_changes().count()), entries)
}

fn changed_symbol(change: &Change) -> String {
    let mut entry = format!("{} {} {}", change.change, change.kind, code_span(&change.symbol));
    if let Some(origin) = wording::origin(change) {
        entry += &format!(" from {}", code_span(origin));
    }
    if !change.aspects.is_empty() {
        entry += &format!(": {}", wording::aspects(change));
    }
    for Detail { label, code } in wording::details(change) {
        entry += &format!("\n  - {label}: {}", code_span(code));
    }
    entry
}

fn services(pack: &Pack) -> String {
    let services = lists::services(pack);
    let entries = services.iter().map(|ListedService { noun, service }| {
        format!("{} {noun} {} in {}", service.change, code_span(&service.name), code_span(&service.file))
    });
    list_section(&format!("{} ({})", lists::title_of_services(pack), services.len()), entries)
}

fn note_section(title: &str, notes: &[Note]) -> String {
    let entries =
        notes.iter().map(|note| format!("{}: {} ({})", note.event, code_span(&note.subject), code_span(&note.detail)));
    list_section(&format!("{title} ({})", notes.len()), entries)
}

fn blast_radius(pack: &Pack) -> String {
    if !wording::has_reach(pack) {
        return String::new();
    }
    let mut body = list(pack.blast_radius.iter().map(|dependent| {
        let path = wording::path_to_change(dependent);
        format!("{:.2} {} through {}", dependent.score, code_span(&dependent.symbol), code_span(&path))
    }));
    for note in wording::radius_notes(pack) {
        body += &format!("\n{}\n", code_span(&note));
    }
    section(&format!("Blast radius ({})", pack.blast_radius.len()), Fold::Closed, &body)
}

fn tests(pack: &Pack) -> String {
    if !wording::has_reach(pack) {
        return String::new();
    }
    let selection = &pack.selection;
    let untested = selection.untested.iter().take(MAX_UNTESTED).map(|id| format!("no test reaches {}", code_span(id)));
    let files = selection.test_files.iter().map(|path| code_span(path));
    section(&format!("Tests: {}", wording::tests_headline(pack)), Fold::Closed, &list(untested.chain(files)))
}

fn other_files(pack: &Pack) -> String {
    let others = OtherFiles::of(pack);
    if others.count() == 0 {
        return String::new();
    }
    let mut entries = Vec::new();
    for RemarkedFile { file, remark } in &others.remarked {
        entries.push(format!("{} {} ({remark})", file.change, code_span(&file.path)));
    }
    if !others.documentation.is_empty() {
        entries.push(format!("documentation: {}", count(others.documentation.len(), "file")));
    }
    section(&format!("Other changed files ({})", others.count()), Fold::Closed, &list(entries))
}

/// How a section is shown until the reader clicks on it.
enum Fold {
    Open,
    Closed,
}

fn section(title: &str, fold: Fold, body: &str) -> String {
    let attribute = match fold {
        Fold::Open => " open",
        Fold::Closed => "",
    };
    format!("\n<details{attribute}><summary>{title}</summary>\n\n{body}\n</details>\n")
}

/// A section that is one list. It is open if the list is short, and left out if it is empty.
fn list_section(title: &str, entries: impl ExactSizeIterator<Item = String>) -> String {
    match entries.len() {
        0 => String::new(),
        1..=MAX_OPEN_ENTRIES => section(title, Fold::Open, &list(entries)),
        _ => section(title, Fold::Closed, &list(entries)),
    }
}

/// A list with as many of the first entries as fit, and the number of the rest.
fn list(entries: impl IntoIterator<Item = String>) -> String {
    let mut text = String::new();
    let mut left_out = 0;
    for entry in entries {
        if left_out == 0 && text.len() + entry.len() < LIST_BYTES {
            text += &format!("- {entry}\n");
        } else {
            left_out += 1;
        }
    }
    if left_out > 0 {
        text += &format!("- and {left_out} more; `sdl delta --format json` lists them\n");
    }
    text
}
