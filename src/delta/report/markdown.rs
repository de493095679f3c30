//! Markdown for a pull-request comment. Every piece of text from the repository is inside a code
//! span, where it can be no link, mention or HTML.

use super::{
    aspects, details, findings, has_reach, headline, memory_changes, name, other_files, outermost, path_to_change,
    radius_notes, requirement_changes, service_changes, tests_headline,
};
use crate::base::ids::SymbolId;
use crate::base::text::{clip, code_span as code};
use crate::delta::Pack;
use crate::delta::changes::{Change, ChangeKind};

/// GitHub takes 65,536 characters in a comment. Ten lists share them.
const LIST_BYTES: usize = 5800;
const GRAPH_DEPENDENTS: usize = 8;

fn list(items: impl Iterator<Item = String>) -> String {
    let (mut text, mut left_out) = (String::new(), 0);
    for item in items {
        if left_out == 0 && text.len() + item.len() < LIST_BYTES {
            text += &format!("- {item}\n");
        } else {
            left_out += 1;
        }
    }
    if left_out > 0 { format!("{text}- and {left_out} more; `sdl delta --format json` lists them\n") } else { text }
}

fn folded(title: &str, is_open: bool, body: &str) -> String {
    format!("\n<details{}><summary>{title}</summary>\n\n{body}\n</details>\n", if is_open { " open" } else { "" })
}

fn change(change: &Change) -> String {
    let mut item = format!("{} {} {}", change.change, change.kind, code(&change.symbol));
    item.extend(
        change
            .from
            .iter()
            .filter(|_| change.change != ChangeKind::Modified)
            .map(|from| format!(" from {}", code(from))),
    );
    item.extend((!change.aspects.is_empty()).then(|| format!(": {}", aspects(change))));
    item.extend(details(change).into_iter().map(|(label, text)| format!("\n  - {label}: {}", code(text))));
    item
}

/// Arrows lead from a change to what it can break.
fn graph(pack: &Pack) -> String {
    let (mut nodes, mut arrows) = (Vec::<&SymbolId>::new(), Vec::new());
    for dependent in pack.blast_radius.iter().take(GRAPH_DEPENDENTS) {
        let mut before = None;
        for id in dependent.via.iter().rev().chain([&dependent.symbol]) {
            let node = nodes.iter().position(|node| *node == id).unwrap_or_else(|| {
                nodes.push(id);
                nodes.len() - 1
            });
            arrows.extend(
                before
                    .replace(node)
                    .map(|before| format!("  n{before} --> n{node}\n"))
                    .filter(|arrow| !arrows.contains(arrow)),
            );
        }
    }
    // Mermaid reads `#35;` as the character with that number.
    let escape =
        |c: char| if c.is_alphanumeric() || "._ /".contains(c) { c.to_string() } else { format!("#{};", u32::from(c)) };
    let node = |(number, id): (usize, &&SymbolId)| {
        let label: String = clip(name(id).to_owned(), 40).chars().map(escape).collect();
        let class = if pack.changes.iter().any(|change| change.symbol == **id) { ":::changed" } else { "" };
        format!("  n{number}[\"{label}\"]{class}\n")
    };
    let nodes: String = nodes.iter().enumerate().map(node).collect();
    format!(
        "\n```mermaid\nflowchart LR\n{nodes}{}  classDef changed stroke:#d29922,stroke-width:3px\n```\n",
        arrows.concat()
    )
}

pub fn render(pack: &Pack) -> String {
    let mut text = format!("## sdl delta: {} risk\n\n{}\n", pack.risk.level, headline(pack));
    text +=
        &format!("\n{}", list(pack.risk.reasons.iter().cloned().chain(pack.caveats.iter().map(|caveat| code(caveat)))));
    for group in findings(pack).chunk_by(|a, b| a.is_error == b.is_error) {
        let place = |finding: &super::Finding| {
            format!("{}{}", finding.file, finding.line.map_or(String::new(), |line| format!(":{line}")))
        };
        let items = group.iter().map(|finding| format!("{}: {}", code(&place(finding)), code(&finding.message)));
        text += &format!(
            "\n### {}\n\n{}",
            if group[0].is_error { "Broken references" } else { "Breaking changes" },
            list(items)
        );
    }
    if !pack.blast_radius.is_empty() {
        text += &graph(pack);
    }
    let changes = outermost(pack);
    if !changes.is_empty() {
        text += &folded(
            &format!("Changed symbols ({})", pack.changes.len()),
            changes.len() <= 10,
            &list(changes.into_iter().map(change)),
        );
    }
    let services = service_changes(pack);
    if !services.is_empty() {
        let items = services
            .iter()
            .map(|(noun, each)| format!("{} {noun} {} in {}", each.change, code(&each.name), code(&each.file)));
        text += &folded(
            &format!("Routes, variables and resources ({})", services.len()),
            services.len() <= 10,
            &list(items),
        );
    }
    let requirements = requirement_changes(pack);
    if !requirements.is_empty() {
        let items = requirements.iter().map(|(what, which, more)| format!("{what}: {} ({})", code(which), code(more)));
        text += &folded(&format!("Requirements ({})", requirements.len()), requirements.len() <= 10, &list(items));
    }
    let memories = memory_changes(pack);
    if !memories.is_empty() {
        let items = memories.iter().map(|(what, which, more)| format!("{what}: {} ({})", code(which), code(more)));
        text += &folded(&format!("Memories ({})", memories.len()), memories.len() <= 10, &list(items));
    }
    if has_reach(pack) {
        let dependents = pack
            .blast_radius
            .iter()
            .map(|d| format!("{:.2} {} through {}", d.score, code(&d.symbol), code(&path_to_change(d))));
        let notes: String = radius_notes(pack).iter().map(|note| format!("\n{}\n", code(note))).collect();
        text += &folded(&format!("Blast radius ({})", pack.blast_radius.len()), false, &(list(dependents) + &notes));
        let untested = pack.selection.untested.iter().map(|id| format!("no test reaches {}", code(id)));
        let tests = untested.take(20).chain(pack.selection.test_files.iter().map(|path| code(path)));
        text += &folded(&format!("Tests: {}", tests_headline(pack)), false, &list(tests));
    }
    let (others, documents) = other_files(pack);
    if !others.is_empty() || documents > 0 {
        let items = others.iter().map(|(file, note)| format!("{} {} ({note})", file.change, code(&file.path)));
        let items = items
            .chain((documents > 0).then(|| format!("documentation: {}", crate::base::text::count(documents, "file"))));
        text += &folded(&format!("Other changed files ({})", others.len() + documents), false, &list(items));
    }
    text + &format!("\n<sub>{} → {}</sub>\n", pack.base.label(), pack.head.label())
}
