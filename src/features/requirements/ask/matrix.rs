//! Every requirement with what covers it, and the problems of the specifications.

use serde::Serialize;

use super::coverage::{Requirement, Totals, requirements};
use super::{CRITERIA, Requirements};
use crate::base::ids::FilePath;
use crate::base::kinds::Problem;
use crate::base::text::{code_span, count, printable};

const LEGEND: &str = "* is inferred from commits alone; - is waived";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Matrix {
    pub totals: Totals,
    coverage_percent: usize,
    requirements: Vec<Requirement>,
    pub problems: Vec<Finding>,
}

#[derive(Serialize)]
pub struct Finding {
    pub kind: Problem,
    id: String,
    file: FilePath,
    line: u32,
    message: String,
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&printable(&format!("{}:{}: {}: {}", self.file, self.line, self.kind, self.message)))
    }
}

fn cells(row: &Requirement) -> [String; 4] {
    CRITERIA.map(|(_, name)| match row.counts[name] {
        None => "-".into(),
        Some(count) => format!("{count}{}", if row.inferred.contains(&name) { "*" } else { "" }),
    })
}

impl Matrix {
    pub fn of(specs: &Requirements, domain: Option<&str>, layer: Option<&str>) -> Self {
        let requirements = requirements(specs, domain, layer);
        let problems = specs.problems.iter().map(|row| Finding {
            kind: row.kind,
            id: row.id.clone(),
            file: row.path.clone(),
            line: row.line,
            message: format!("{} {}", row.id, row.detail).trim_start().into(),
        });
        let totals = Totals::of(&requirements);
        Self { totals, coverage_percent: totals.percent(), requirements, problems: problems.collect() }
    }

    fn needs_legend(&self) -> bool {
        self.requirements.iter().any(|row| !row.inferred.is_empty() || row.counts.values().any(Option::is_none))
    }

    pub fn text(&self) -> String {
        let width = self.requirements.iter().map(|row| row.artifact.id.chars().count()).max().unwrap_or(0).max(11);
        let line = |id: &str, status: &str, [uc, bdd, code, tests]: [String; 4], title: &str| {
            printable(&format!("{id:width$}  {status:9}  {uc:4} {bdd:4} {code:5} {tests:6} {title}")).into_owned()
                + "\n"
        };
        let mut text = line("Requirement", "Status", CRITERIA.map(|(_, name)| name.into()), "Title");
        for row in &self.requirements {
            text += &line(&row.artifact.id, &row.status.to_string(), cells(row), &row.artifact.title);
        }
        text.extend(self.needs_legend().then(|| format!("({LEGEND})\n")));
        text += &format!("\n{}\n", self.totals);
        text.extend((!self.problems.is_empty()).then(|| format!("\n{}:\n", count(self.problems.len(), "problem"))));
        text + &self.problems.iter().map(|problem| format!("{problem}\n")).collect::<String>()
    }

    /// Text from the repository is inside code spans, where it can be no link, mention or HTML.
    pub fn markdown(&self) -> String {
        let cell = |text: &str| if text.is_empty() { String::new() } else { code_span(text).replace('|', "\\|") };
        let mut text = format!("## Requirements: {}\n\n", self.totals);
        text += "| Requirement | Title | Priority | Status | UC | BDD | Code | Tests |\n";
        text += "| --- | --- | --- | --- | --: | --: | --: | --: |\n";
        for row in &self.requirements {
            let words = [&row.artifact.id, &row.artifact.title, row.priority.as_deref().unwrap_or("")].map(cell);
            text += &format!("| {} | {} | {} |\n", words.join(" | "), row.status, cells(row).join(" | "));
        }
        text.extend(self.needs_legend().then(|| format!("\n\\{LEGEND}.\n")));
        text.extend((!self.problems.is_empty()).then_some("\n### Problems\n\n"));
        text + &self
            .problems
            .iter()
            .map(|problem| format!("- {}\n", code_span(&problem.to_string())))
            .collect::<String>()
    }
}
