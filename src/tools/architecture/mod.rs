//! `get_architecture`: the first few of each aspect, or all of one.

mod sections;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::page::{self, List, Page};
use super::{Gateway, Reply, Session, Tool, arguments};
use crate::base::error::Result;
use crate::store::index::Index;
use sections::{Section, Survey};

pub const TOOL: Tool = Tool {
    action: "get_architecture",
    gateway: Gateway::Repo,
    description: "Languages, packages, entry points, routes, hotspots, clusters and cycles. One aspect alone is listed in full.",
    example: "{}",
    schema: arguments::schema::<Arguments>,
    run,
};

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

/// With how many entries an overview shows of each.
const OVERVIEW: [(Aspect, usize); 11] = [
    (Aspect::Languages, 8),
    (Aspect::Packages, 10),
    (Aspect::Clusters, 14),
    (Aspect::EntryPoints, 4),
    (Aspect::Routes, 5),
    (Aspect::Hotspots, 8),
    (Aspect::Boundaries, 4),
    (Aspect::Cycles, 2),
    (Aspect::Processes, 1),
    (Aspect::Variables, 6),
    (Aspect::Resources, 5),
];
/// For each entry of an overview.
const BRIEF_CHARS: usize = 300;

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

fn run(_: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let Arguments { path, aspects, include_tests, page } = arguments::parse(arguments)?;
    let survey = Survey::new(index, page::folder(index, &path)?, include_tests);
    let field = |aspect: Aspect| arguments::camel_case(&aspect.to_string());
    if let [aspect] = aspects[..]
        && aspect != Aspect::All
    {
        let range = page.range(index, if aspect == Aspect::Processes { 20 } else { 100 })?;
        let Section { total, note, entries } = survey.section(aspect, range.clone())?;
        let (field, entries) =
            (field(aspect), entries.into_iter().map(|entry| Ok((page::line(entry.full), entry.json))));
        return page::reply(index, List::new(format!("{aspect} ({total}){note}"), &field, total), range, entries);
    }
    let is_wanted = |aspect: &Aspect| aspects.is_empty() || aspects.contains(&Aspect::All) || aspects.contains(aspect);
    let (mut text, mut result) = (String::new(), json!({"totals": {}}));
    for (aspect, shown) in OVERVIEW.into_iter().filter(|(aspect, _)| is_wanted(aspect)) {
        let Section { total, note, entries } = survey.section(aspect, 0..shown)?;
        let briefs = entries
            .iter()
            .map(|entry| crate::base::text::clip(crate::base::text::printable(&entry.brief).into(), BRIEF_CHARS));
        let is_one_line = matches!(aspect, Aspect::Languages | Aspect::Packages | Aspect::Hotspots | Aspect::Variables);
        let (lead, gap) = if is_one_line { (" ", ", ") } else { ("\n  ", "\n  ") };
        let extent = if total > entries.len() { format!(" ({} of {total})", entries.len()) } else { String::new() };
        let part = format!("{aspect}{extent}{note}:{lead}{}\n", briefs.collect::<Vec<_>>().join(gap));
        match total {
            0 if aspects.is_empty() => {}
            _ if total > 0 && super::fits(&text, &part) => text += &part,
            _ => text += &format!("{aspect}: {total}\n"),
        }
        result[field(aspect)] = entries.into_iter().map(|entry| entry.json).collect();
        result["totals"][field(aspect)] = total.into();
    }
    Ok(Reply::new(index, text + "Name one in aspects to list it in full.", result))
}
