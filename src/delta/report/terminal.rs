//! Writes a delta as text with colours, which the printer strips where they are not wanted.
//!
//! Invariant: every line goes through [`Report::line`], which escapes control characters, so that text from the
//! repository cannot drive a terminal.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

use super::findings::{self, Class, Finding};
use super::lists::{self, ListedService, OtherFiles, RemarkedFile};
use super::notes::{self, Note};
use super::wording::{self, Detail, short_name};
use crate::base::text::{count, printable};
use crate::delta::changes::{Change, ChangeKind};
use crate::delta::{Level, Pack};

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const GREEN: Style = AnsiColor::Green.on_default();
/// How many entries are shown of a list that has no budget of its own.
const SHOWN: usize = 10;

/// With `only_risk`, the changes and the blast radius are left out.
pub fn render(pack: &Pack, only_risk: bool) -> String {
    let mut report = Report { pack, text: String::new() };
    report.line(DIM, format!("{} → {}", pack.base.label(), pack.head.label()));
    report.line(BOLD, wording::headline(pack));
    if pack.files.is_empty() {
        return report.text;
    }
    report.risk();
    if let Some(releases) = wording::releases(pack) {
        report.line(PLAIN, releases);
    }
    report.plain_list("Changes of policy", pack.policy_changes.clone());
    report.findings();
    report.notes("Requirements", &notes::on_requirements(pack));
    report.notes("Memories", &notes::on_memories(pack));
    if !only_risk {
        report.plain_list("Moved folders", pack.moved_folders.iter().map(wording::folder_move_with_files).collect());
        report.changed_symbols();
        report.services();
        report.other_files();
        report.blast_radius();
    }
    report.tests();
    report.text
}

/// The text so far. Each method that writes a section writes nothing if the section would be empty.
struct Report<'p> {
    pack: &'p Pack,
    text: String,
}

impl Report<'_> {
    fn risk(&mut self) {
        let risk = &self.pack.risk;
        let colour = match risk.level {
            Level::High => RED,
            Level::Medium => YELLOW,
            Level::Low => GREEN,
        };
        let mut line = format!("Risk {} ({})", risk.level, risk.score);
        if !risk.reasons.is_empty() {
            line += &format!(": {}", risk.reasons.join("; "));
        }
        self.line(colour, line);
        for caveat in &self.pack.caveats {
            self.line(YELLOW, format!("Note: {caveat}"));
        }
    }

    fn findings(&mut self) {
        for group in findings::groups(&findings::all(self.pack)) {
            let class = group[0].class;
            let colour = match class {
                Class::BrokenReference => RED,
                Class::BreakingChange | Class::PossibleBreak => YELLOW,
                Class::Accepted => GREEN,
            };
            self.heading(colour, class.heading());
            let lines = group.iter().map(describe_finding);
            if class == Class::PossibleBreak {
                self.short_list(lines);
            } else {
                lines.for_each(|line| self.line(PLAIN, format!("  {line}")));
            }
        }
    }

    fn plain_list(&mut self, title: &str, entries: Vec<String>) {
        if !entries.is_empty() {
            self.heading(BOLD, title);
        }
        for entry in entries {
            self.line(PLAIN, format!("  {entry}"));
        }
    }

    fn notes(&mut self, title: &str, notes: &[Note]) {
        if notes.is_empty() {
            return;
        }
        self.heading(BOLD, title);
        self.short_list(notes.iter().map(|note| format!("{}: {} ({})", note.event, note.subject, note.detail)));
    }

    fn changed_symbols(&mut self) {
        for in_file in lists::outermost_changes(self.pack).chunk_by(|left, right| left.file == right.file) {
            self.heading(BOLD, &in_file[0].file);
            for change in in_file {
                self.line(colour(change.change), describe(change));
                for Detail { label, code } in wording::details(change) {
                    self.line(DIM, format!("      {label}: {code}"));
                }
            }
        }
    }

    fn services(&mut self) {
        let services = lists::services(self.pack);
        if services.is_empty() {
            return;
        }
        self.heading(BOLD, lists::title_of_services(self.pack));
        self.short_list(services.iter().map(|ListedService { noun, service }| {
            format!("{} {noun} {} ({}:{})", sign(service.change), service.name, service.file, service.line)
        }));
    }

    fn other_files(&mut self) {
        let others = OtherFiles::of(self.pack);
        if others.count() == 0 {
            return;
        }
        self.heading(BOLD, "Other changed files");
        let remarked = others.remarked.iter();
        self.short_list(
            remarked.map(|RemarkedFile { file, remark }| format!("{} {} ({remark})", sign(file.change), file.path)),
        );
        match others.documentation[..] {
            [] => {}
            [only] => self.line(DIM, format!("  {} {} (documentation)", sign(only.change), only.path)),
            [first, ..] => {
                let files = count(others.documentation.len(), "file");
                self.line(DIM, format!("  {files} of documentation, such as {}", first.path));
            }
        }
    }

    fn blast_radius(&mut self) {
        if !wording::has_reach(self.pack) {
            return;
        }
        self.heading(BOLD, "Blast radius");
        for dependent in &self.pack.blast_radius {
            let path = wording::path_to_change(dependent);
            self.line(PLAIN, format!("  {:.2} {} → {path}", dependent.score, dependent.symbol));
        }
        for note in wording::radius_notes(self.pack) {
            self.line(DIM, format!("  {note}"));
        }
    }

    fn tests(&mut self) {
        if !wording::has_reach(self.pack) {
            return;
        }
        let selection = &self.pack.selection;
        self.heading(BOLD, format!("Tests: {}", wording::tests_headline(self.pack)));
        self.short_list(selection.test_files.iter());
        if !selection.untested.is_empty() {
            self.heading(BOLD, "No test reaches");
            self.short_list(selection.untested.iter());
        }
    }

    fn line(&mut self, style: Style, text: impl AsRef<str>) {
        self.text += &format!("{style}{}{style:#}\n", printable(text.as_ref()));
    }

    fn heading(&mut self, style: Style, text: impl AsRef<str>) {
        self.text.push('\n');
        self.line(style.bold(), text);
    }

    /// Writes the first entries, and the number of the rest.
    fn short_list(&mut self, entries: impl ExactSizeIterator<Item = impl Display>) {
        let left_out = entries.len().saturating_sub(SHOWN);
        for entry in entries.take(SHOWN) {
            self.line(PLAIN, format!("  {entry}"));
        }
        if left_out > 0 {
            self.line(DIM, format!("  and {left_out} more; the JSON lists them"));
        }
    }
}

fn describe_finding(finding: &Finding) -> String {
    let line = format!("{}: {}", finding.place(), finding.full_message());
    let is_of_a_use = matches!(finding.class, Class::BrokenReference | Class::PossibleBreak);
    if is_of_a_use && !finding.symbol.is_top_level() {
        format!("{line} (in {})", short_name(finding.symbol))
    } else {
        line
    }
}

/// A line such as `> function fetch (line 3): renamed from load, body`.
fn describe(change: &Change) -> String {
    let what = if change.symbol.is_top_level() {
        "top level".into()
    } else {
        format!("{} {}", change.kind, short_name(&change.symbol))
    };
    let mut remarks = Vec::new();
    if let Some(origin) = wording::origin(change) {
        let origin = if change.file == origin.path() { origin.key() } else { origin.as_str() };
        remarks.push(format!("{} from {origin}", change.change));
    }
    if !change.aspects.is_empty() {
        remarks.push(wording::aspects(change));
    }
    let mut line = format!("  {} {what} (line {})", sign(change.change), change.line);
    if !remarks.is_empty() {
        line += &format!(": {}", remarks.join(", "));
    }
    line
}

fn sign(change: ChangeKind) -> char {
    match change {
        ChangeKind::Added => '+',
        ChangeKind::Removed => '-',
        ChangeKind::Modified => '~',
        ChangeKind::Renamed | ChangeKind::Moved => '>',
    }
}

fn colour(change: ChangeKind) -> Style {
    match change {
        ChangeKind::Added => GREEN,
        ChangeKind::Removed => RED,
        ChangeKind::Modified | ChangeKind::Renamed | ChangeKind::Moved => YELLOW,
    }
}
