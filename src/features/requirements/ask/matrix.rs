//! Lays out every requirement with what covers it, followed by the problems. This is what `sdl trace` prints.
//!
//! Invariant: text from the repository cannot act on what shows it. A terminal gets only printable characters, and
//! Markdown has such text inside code spans, where it can be no link, mention or HTML.

use std::fmt;

use serde::Serialize;

use super::coverage::{self, Requirement, Totals};
use super::{CRITERIA, Requirements};
use crate::base::ids::FilePath;
use crate::base::kinds::Problem;
use crate::base::text::{code_span, count, printable};
use crate::store::tables::ProblemRow;

const LEGEND: &str = "* is inferred from commits alone; - is waived";
const ID_HEADING: &str = "Requirement";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Matrix {
    pub totals: Totals,
    coverage_percent: usize,
    requirements: Vec<Requirement>,
    pub problems: Vec<Finding>,
}

/// A problem as the matrix shows it.
#[derive(Serialize)]
pub struct Finding {
    pub kind: Problem,
    id: String,
    file: FilePath,
    line: u32,
    message: String,
}

impl Finding {
    fn of(row: &ProblemRow) -> Self {
        // An unreadable file has no ID, which would leave a space at the start.
        let message = format!("{} {}", row.id, row.detail).trim_start().into();
        Self { kind: row.kind, id: row.id.clone(), file: row.path.clone(), line: row.line, message }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&format!("{}:{}: {}: {}", self.file, self.line, self.kind, self.message)))
    }
}

impl Matrix {
    /// The filters narrow the requirements, but not the problems.
    pub fn of(all: &Requirements, domain: Option<&str>, layer: Option<&str>) -> Self {
        let requirements = coverage::requirements(all, domain, layer);
        let totals = Totals::of(&requirements);
        let problems = all.problems.iter().map(Finding::of).collect();
        Self { totals, coverage_percent: totals.percent(), requirements, problems }
    }

    pub fn text(&self) -> String {
        let longest_id = self.requirements.iter().map(|row| row.artifact.id.chars().count()).max().unwrap_or(0);
        let id_width = longest_id.max(ID_HEADING.len());
        let mut text = text_line(id_width, ID_HEADING, "Status", CRITERIA.map(|(_, name)| name.into()), "Title");
        for row in &self.requirements {
            let item = &row.artifact;
            text += &text_line(id_width, &item.id, &row.status.to_string(), count_cells(row), &item.title);
        }
        if self.needs_legend() {
            text += &format!("({LEGEND})\n");
        }
        text += &format!("\n{}\n", self.totals);
        if !self.problems.is_empty() {
            text += &format!("\n{}:\n", count(self.problems.len(), "problem"));
        }
        for problem in &self.problems {
            text += &format!("{problem}\n");
        }
        text
    }

    pub fn markdown(&self) -> String {
        let mut text = format!("## Requirements: {}\n\n", self.totals);
        text += "| Requirement | Title | Priority | Status | UC | BDD | Code | Tests |\n";
        text += "| --- | --- | --- | --- | --: | --: | --: | --: |\n";
        for row in &self.requirements {
            let id = markdown_cell(&row.artifact.id);
            let title = markdown_cell(&row.artifact.title);
            let priority = markdown_cell(row.priority.as_deref().unwrap_or(""));
            text += &format!("| {id} | {title} | {priority} | {} | {} |\n", row.status, count_cells(row).join(" | "));
        }
        if self.needs_legend() {
            // The backslash keeps the legend's star from starting a list.
            text += &format!("\n\\{LEGEND}.\n");
        }
        if !self.problems.is_empty() {
            text += "\n### Problems\n\n";
        }
        for problem in &self.problems {
            text += &format!("- {}\n", code_span(&problem.to_string()));
        }
        text
    }

    fn needs_legend(&self) -> bool {
        self.requirements.iter().any(|row| !row.inferred.is_empty() || row.counts.values().any(Option::is_none))
    }
}

/// A requirement's count for each criterion, with the marks that [`LEGEND`] explains.
fn count_cells(row: &Requirement) -> [String; 4] {
    CRITERIA.map(|(_, name)| match row.counts[name] {
        None => "-".into(),
        Some(count) if row.inferred.contains(&name) => format!("{count}*"),
        Some(count) => count.to_string(),
    })
}

fn text_line(id_width: usize, id: &str, status: &str, counts: [String; 4], title: &str) -> String {
    let [use_cases, scenarios, code, tests] = counts;
    let line = format!("{id:id_width$}  {status:9}  {use_cases:4} {scenarios:4} {code:5} {tests:6} {title}");
    printable(&line).into_owned() + "\n"
}

fn markdown_cell(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    code_span(text).replace('|', "\\|")
}
