//! Text with colours, which the printer strips where they are not wanted.

use anstyle::{AnsiColor, Style};

use super::{
    aspects, details, findings, has_reach, headline, memory_changes, name, other_files, outermost, path_to_change,
    radius_notes, requirement_changes, service_changes, tests_headline,
};
use crate::base::ids::{FilePath, SymbolId};
use crate::base::text::{count, printable};
use crate::delta::changes::{Change, ChangeKind};
use crate::delta::services::ServiceChange;
use crate::delta::{Level, Pack};

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const GREEN: Style = AnsiColor::Green.on_default();
/// For the lists that have no budget of their own.
const SHOWN: usize = 10;

#[derive(Default)]
struct Page(String);

impl Page {
    fn line(&mut self, style: Style, text: impl AsRef<str>) {
        self.0 += &format!("{style}{}{style:#}\n", printable(text.as_ref()));
    }

    fn heading(&mut self, style: Style, text: impl AsRef<str>) {
        self.0.push('\n');
        self.line(style.bold(), text);
    }

    fn some(&mut self, lines: Vec<String>) {
        lines.iter().take(SHOWN).for_each(|line| self.line(PLAIN, format!("  {line}")));
        if lines.len() > SHOWN {
            self.line(DIM, format!("  and {} more; the JSON lists them", lines.len() - SHOWN));
        }
    }
}

/// With `only_risk`, the changes and the blast radius are left out.
pub fn render(pack: &Pack, only_risk: bool) -> String {
    let mut page = Page::default();
    page.line(DIM, format!("{} → {}", pack.base.label(), pack.head.label()));
    page.line(BOLD, headline(pack));
    if pack.files.is_empty() {
        return page.0;
    }
    let colour = match pack.risk.level {
        Level::High => RED,
        Level::Medium => YELLOW,
        Level::Low => GREEN,
    };
    let reasons: String = pack.risk.reasons.iter().map(|reason| format!("; {reason}")).collect();
    page.line(colour, format!("Risk {} ({}){}", pack.risk.level, pack.risk.score, reasons.replacen(';', ":", 1)));
    pack.caveats.iter().for_each(|caveat| page.line(YELLOW, format!("Note: {caveat}")));

    for group in findings(pack).chunk_by(|a, b| a.is_error == b.is_error) {
        let (colour, title) = if group[0].is_error { (RED, "Broken references") } else { (YELLOW, "Breaking changes") };
        page.heading(colour, title);
        for finding in group {
            let line = finding.line.map_or(String::new(), |line| format!(":{line}"));
            let within = if finding.is_error && !finding.symbol.ends_with(':') {
                format!(" (in {})", name(finding.symbol))
            } else {
                String::new()
            };
            page.line(PLAIN, format!("  {}{line}: {}{within}", finding.file, finding.message));
        }
    }
    let requirements = requirement_changes(pack);
    if !requirements.is_empty() {
        page.heading(BOLD, "Requirements");
        page.some(requirements.into_iter().map(|(what, which, more)| format!("{what}: {which} ({more})")).collect());
    }
    if !pack.memories.is_empty() {
        page.heading(BOLD, "Memories");
        page.some(
            memory_changes(pack).into_iter().map(|(what, which, more)| format!("{what}: {which} ({more})")).collect(),
        );
    }
    if !only_risk {
        changes(&mut page, pack);
    }
    if has_reach(pack) {
        page.heading(BOLD, format!("Tests: {}", tests_headline(pack)));
        page.some(pack.selection.test_files.iter().map(FilePath::to_string).collect());
        if !pack.selection.untested.is_empty() {
            page.heading(BOLD, "No test reaches");
            page.some(pack.selection.untested.iter().map(SymbolId::to_string).collect());
        }
    }
    page.0
}

fn changes(page: &mut Page, pack: &Pack) {
    for in_file in outermost(pack).chunk_by(|a, b| a.file == b.file) {
        page.heading(BOLD, &in_file[0].file);
        in_file.iter().for_each(|change| describe(page, change));
    }
    let services = service_changes(pack);
    if !services.is_empty() {
        page.heading(BOLD, "Routes, variables and resources");
        let line = |(noun, each): (_, &ServiceChange)| {
            format!("{} {noun} {} ({}:{})", mark(each.change).1, each.name, each.file, each.line)
        };
        page.some(services.into_iter().map(line).collect());
    }
    let (others, documents) = other_files(pack);
    if !others.is_empty() || documents > 0 {
        page.heading(BOLD, "Other changed files");
        page.some(
            others.iter().map(|(file, note)| format!("{} {} ({note})", mark(file.change).1, file.path)).collect(),
        );
        match pack.files.iter().find(|file| file.role == crate::delta::files::Role::Documentation) {
            Some(first) if documents == 1 => {
                page.line(DIM, format!("  {} {} (documentation)", mark(first.change).1, first.path))
            }
            Some(first) => {
                page.line(DIM, format!("  {} of documentation, such as {}", count(documents, "file"), first.path))
            }
            None => {}
        }
    }
    if has_reach(pack) {
        page.heading(BOLD, "Blast radius");
        for dependent in &pack.blast_radius {
            page.line(PLAIN, format!("  {:.2} {} → {}", dependent.score, dependent.symbol, path_to_change(dependent)));
        }
        radius_notes(pack).iter().for_each(|note| page.line(DIM, format!("  {note}")));
    }
}

fn mark(change: ChangeKind) -> (Style, char) {
    match change {
        ChangeKind::Added => (GREEN, '+'),
        ChangeKind::Removed => (RED, '-'),
        ChangeKind::Modified => (YELLOW, '~'),
        ChangeKind::Renamed | ChangeKind::Moved => (YELLOW, '>'),
    }
}

fn describe(page: &mut Page, change: &Change) {
    let what = if change.symbol.ends_with(':') {
        "top level".into()
    } else {
        format!("{} {}", change.kind, name(&change.symbol))
    };
    let from = change.from.iter().filter(|_| change.change != ChangeKind::Modified);
    let origin = from.map(|from| {
        format!("{} from {}", change.change, from.strip_prefix(&format!("{}:", change.file)).unwrap_or(from))
    });
    let notes: Vec<String> = origin.chain([aspects(change)]).filter(|note| !note.is_empty()).collect();
    let (style, mark) = mark(change.change);
    page.line(
        style,
        format!(
            "  {mark} {what} (line {}){}{}",
            change.line,
            if notes.is_empty() { "" } else { ": " },
            notes.join(", ")
        ),
    );
    details(change).into_iter().for_each(|(label, code)| page.line(DIM, format!("      {label}: {code}")));
}
