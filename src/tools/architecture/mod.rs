//! `get_architecture` gives the first few entries of each aspect of a repository, or all those of one aspect.
//!
//! Invariant: an aspect that does not fit in an overview still gives its total, so that a client knows to ask for it.

mod entries;
mod sections;
mod services;
mod tables;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::page::{List, Page};
use super::reply::{Part, fits};
use super::{Gateway, JsonObject, Reply, Session, Tool, arguments, lines};
use crate::base::casing::camel_case;
use crate::base::error::Result;
use crate::store::index::Index;
use entries::Section;
use sections::Survey;

pub const TOOL: Tool = Tool {
    action: "get_architecture",
    gateway: Gateway::Repo,
    description: "Languages, packages, entry points, routes, tables, hotspots, clusters and cycles. One aspect alone is listed in full.",
    example: "{}",
    schema: arguments::schema::<Arguments>,
    run,
};

/// The aspects of an overview, each with how many of its entries are shown.
const OVERVIEW: [(Aspect, usize); 12] = [
    (Aspect::Languages, 8),
    (Aspect::Packages, 10),
    (Aspect::Clusters, 14),
    (Aspect::EntryPoints, 4),
    (Aspect::Routes, 5),
    (Aspect::Tables, 8),
    (Aspect::Hotspots, 8),
    (Aspect::Boundaries, 4),
    (Aspect::Cycles, 2),
    (Aspect::Processes, 1),
    (Aspect::Variables, 6),
    (Aspect::Resources, 5),
];
/// The longest entry of an overview.
const BRIEF_CHARS: usize = 300;
const DEFAULT_LIMIT: usize = 100;
/// A page of processes is shorter, since each takes a walk of its own.
const DEFAULT_PROCESSES: usize = 20;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    /// Look inside this folder.
    #[serde(default)]
    path: String,
    #[serde(default)]
    aspects: Vec<Aspect>,
    /// Also the routes and variables of tests.
    #[serde(default)]
    include_tests: bool,
    #[serde(flatten)]
    page: Page,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum Aspect {
    Languages,
    #[serde(alias = "structure", alias = "file_tree")]
    Packages,
    Clusters,
    EntryPoints,
    Routes,
    Tables,
    Hotspots,
    #[serde(alias = "dependencies", alias = "layers")]
    Boundaries,
    Cycles,
    Processes,
    Variables,
    Resources,
    #[serde(alias = "overview")]
    All,
}

impl Aspect {
    /// The field of the JSON that gets its entries.
    fn field(self) -> String {
        camel_case(&self.to_string(), '_')
    }

    /// Whether its entries are short enough to share a line in an overview.
    fn takes_one_line(self) -> bool {
        matches!(self, Self::Languages | Self::Packages | Self::Hotspots | Self::Variables | Self::Tables)
    }
}

fn run(_: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let Arguments { path, aspects, include_tests, page } = arguments::parse(arguments)?;
    let survey = Survey::new(index, arguments::folder(index, &path)?, include_tests);
    match aspects[..] {
        [aspect] if aspect != Aspect::All => list_in_full(index, &survey, aspect, &page),
        _ => overview(index, &survey, &aspects),
    }
}

fn list_in_full(index: &Index, survey: &Survey, aspect: Aspect, page: &Page) -> Result<Reply> {
    let default_limit = if aspect == Aspect::Processes { DEFAULT_PROCESSES } else { DEFAULT_LIMIT };
    let range = page.range(index, default_limit)?;
    let Section { total, note, entries, unread_frameworks } = survey.section(aspect, range.clone())?;
    let entries = entries.into_iter().map(|entry| Ok(Part { text: lines::line(entry.full), json: entry.json }));
    let fields = if aspect == Aspect::Routes { json!({"unreadFrameworks": unread_frameworks}) } else { json!({}) };
    List::new(format!("{aspect} ({total}){note}"), &aspect.field(), total)
        .with_fields(fields)
        .reply(index, range, entries)
}

/// The first entries of each aspect in `named`. If none is named, the text has every aspect that is not empty.
fn overview(index: &Index, survey: &Survey, named: &[Aspect]) -> Result<Reply> {
    let wants_all = named.is_empty() || named.contains(&Aspect::All);
    let mut text = String::new();
    let mut result = json!({"totals": {}});
    for (aspect, max_shown) in OVERVIEW {
        if !wants_all && !named.contains(&aspect) {
            continue;
        }
        let section = survey.section(aspect, 0..max_shown)?;
        let part = summarize(aspect, &section);
        if section.total > 0 && fits(&text, &part) {
            text += &part;
        } else if !section.unread_frameworks.is_empty() {
            text += &format!("{aspect}: {}{}\n", section.total, section.note);
        } else if section.total > 0 || !named.is_empty() {
            text += &format!("{aspect}: {}\n", section.total);
        }
        if aspect == Aspect::Routes {
            result["unreadFrameworks"] = json!(section.unread_frameworks);
        }
        result[aspect.field()] = section.entries.into_iter().map(|entry| entry.json).collect();
        result["totals"][aspect.field()] = section.total.into();
    }
    Ok(Reply::new(index, text + "Name one in aspects to list it in full.", result))
}

/// An aspect's part of an overview, such as `languages (2 of 3), by files: python 80, css 2`.
fn summarize(aspect: Aspect, section: &Section) -> String {
    let Section { total, note, entries, .. } = section;
    let extent = if *total > entries.len() { format!(" ({} of {total})", entries.len()) } else { String::new() };
    let briefs: Vec<String> = entries.iter().map(|entry| lines::clipped(&entry.brief, BRIEF_CHARS)).collect();
    if aspect.takes_one_line() {
        format!("{aspect}{extent}{note}: {}\n", briefs.join(", "))
    } else {
        format!("{aspect}{extent}{note}:\n  {}\n", briefs.join("\n  "))
    }
}
