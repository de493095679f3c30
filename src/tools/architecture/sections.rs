//! Works out the entries of each aspect of an architecture. Those of routes and the like are in `services`.
//!
//! Invariant: what several aspects need is computed at most once for a call, and only if one of them is asked for.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde_json::json;

use super::Aspect;
use super::entries::{Entry, Section, in_range, listed};
use crate::base::error::Result;
use crate::base::paths::{self, is_secondary};
use crate::base::text::count;
use crate::query::analyze::{FileGraph, clusters_under, cycles, processes};
use crate::query::cards::overview::{Directory, Overview, overview};
use crate::query::graph::once;
use crate::query::services::Services;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::FileRow;
use crate::tools::lines::short_name;

/// How many of a cluster's files are named.
const CENTRAL_FILES: usize = 3;
const ROOT_FOLDER: &str = "./";

/// A look at one folder of an index, which keeps what several aspects are worked out from.
pub struct Survey<'i> {
    pub(super) index: &'i Index,
    /// The folder with its `/`, or nothing for the whole repository.
    pub(super) prefix: String,
    include_tests: bool,
    file_graph: OnceCell<Arc<FileGraph>>,
    overview: OnceCell<Overview>,
    services: OnceCell<Arc<Services>>,
}

/// The edges between two packages.
struct Boundary<'a> {
    from: &'a str,
    to: &'a str,
    edges: u32,
    edges_back: u32,
}

impl<'i> Survey<'i> {
    pub fn new(index: &'i Index, prefix: String, include_tests: bool) -> Self {
        Self {
            index,
            prefix,
            include_tests,
            file_graph: OnceCell::new(),
            overview: OnceCell::new(),
            services: OnceCell::new(),
        }
    }

    /// The entries of `aspect` that are in `range`. [`Aspect::All`] is no aspect of its own, and is never asked for.
    pub(super) fn section(&self, aspect: Aspect, range: Range<usize>) -> Result<Section> {
        match aspect {
            Aspect::Languages | Aspect::All => self.languages(range),
            Aspect::Packages => self.packages(range),
            Aspect::Clusters => self.clusters(range),
            Aspect::EntryPoints => self.entry_points(range),
            Aspect::Routes => self.routes(range),
            Aspect::Tables => self.tables(range),
            Aspect::Hotspots => self.hotspots(range),
            Aspect::Boundaries => self.boundaries(range),
            Aspect::Cycles => self.cycles(range),
            Aspect::Processes => self.processes(range),
            Aspect::Variables => self.variables(range),
            Aspect::Resources => self.resources(range),
        }
    }

    fn file_graph(&self) -> Result<&FileGraph> {
        Ok(once(&self.file_graph, || FileGraph::of(self.index, &self.prefix))?)
    }

    fn folders(&self) -> Result<&[Directory]> {
        Ok(&once(&self.overview, || overview(self.index, &self.prefix))?.directories)
    }

    pub(super) fn services(&self) -> Result<&Services> {
        Ok(once(&self.services, || Services::of(self.index))?)
    }

    /// Whether the file is in the surveyed folder, and is not a test that is left out.
    pub(super) fn covers(&self, path: &str) -> bool {
        path.starts_with(&self.prefix) && (self.include_tests || !is_secondary(path))
    }

    fn languages(&self, range: Range<usize>) -> Result<Section> {
        let mut file_counts = BTreeMap::<String, usize>::new();
        for file in self.index.rows::<FileRow>(Keys::Prefix(&self.prefix))? {
            if file.has_facts()
                && let Some(language) = file.language
            {
                *file_counts.entry(language).or_default() += 1;
            }
        }
        let mut languages = Vec::from_iter(file_counts);
        languages.sort_by_key(|(_, files)| Reverse(*files));
        let section = Section::of(languages, range, |(language, files)| {
            Entry::new(format!("{language} {files}"), json!({"language": language, "fileCount": files}))
        });
        Ok(section.with_note(", by files"))
    }

    fn packages(&self, range: Range<usize>) -> Result<Section> {
        let section = Section::of(self.folders()?.iter().collect(), range, |folder| {
            let name = if folder.path.is_empty() { ROOT_FOLDER } else { &folder.path };
            Entry::new(format!("{name} {}", folder.file_count), json!(folder))
                .with_detail(&format!(", {}", count(folder.symbol_count, "symbol")))
        });
        Ok(section.with_note(", by files"))
    }

    fn clusters(&self, range: Range<usize>) -> Result<Section> {
        let graph = self.file_graph()?;
        // Clusters are ranked by edges, since counting files would put a folder of translations before the core.
        let mut edges_of_file = vec![0; graph.files.len()];
        for &(from, _, edges) in &graph.links {
            edges_of_file[from as usize] += edges;
        }
        let clusters = clusters_under(self.index, &self.prefix)?;
        let mut all: Vec<_> = clusters.iter().collect();
        all.sort_by_cached_key(|cluster| {
            let edges: u32 = cluster.files.iter().map(|&file| edges_of_file[file as usize]).sum();
            (cluster.is_secondary, Reverse(edges))
        });
        let section = Section::of(all, range, |cluster| {
            let central: Vec<&str> =
                cluster.files.iter().take(CENTRAL_FILES).map(|&file| graph.files[file as usize].as_str()).collect();
            let modules: Vec<String> = central.iter().map(|path| module_name(path)).collect();
            let heading = format!("{} {}", cluster.name, cluster.files.len());
            Entry {
                brief: format!("{heading}{}", listed(": ", &modules)),
                full: format!("{heading}, cohesion {:.2}{}", cluster.cohesion, listed(": ", &central)),
                json: json!({
                    "name": cluster.name,
                    "fileCount": cluster.files.len(),
                    "cohesion": cluster.cohesion,
                    "centralFiles": central,
                }),
            }
        });
        Ok(section.with_note(", busiest first, with their files"))
    }

    fn entry_points(&self, range: Range<usize>) -> Result<Section> {
        let all = processes::entries(self.index, self.services()?, &self.prefix)?;
        Ok(Section::of(all, range, |point| {
            Entry::new(point.symbol_id.to_string(), json!(point)).with_detail(&format!(" {}", point.trigger))
        }))
    }

    fn hotspots(&self, range: Range<usize>) -> Result<Section> {
        let mut hotspots: Vec<_> = self.folders()?.iter().flat_map(|folder| &folder.top_by_fan_in).collect();
        hotspots.retain(|hotspot| self.covers(hotspot.name.path()));
        hotspots.sort_by_key(|hotspot| Reverse(hotspot.count));
        let section = Section::of(hotspots, range, |hotspot| {
            let id = &hotspot.name;
            Entry::new(format!("{} {}", short_name(id), hotspot.count), json!({"symbolId": id, "fanIn": hotspot.count}))
                .with_detail(&format!(" {}", id.path()))
        });
        Ok(section.with_note(", by users in other files"))
    }

    fn boundaries(&self, range: Range<usize>) -> Result<Section> {
        let folders = self.folders()?;
        let dependencies = cycles::dependencies(self.file_graph()?, |path| package_of(path, folders));
        let mut boundaries = Vec::new();
        for (&(from, to), &edges) in &dependencies {
            let edges_back = dependencies.get(&(to, from)).copied();
            // Two packages that use each other are listed once, in the stronger direction. Names break a tie.
            if edges_back.is_none_or(|edges_back| (edges_back, to) < (edges, from)) {
                boundaries.push(Boundary { from, to, edges, edges_back: edges_back.unwrap_or(0) });
            }
        }
        boundaries.sort_by_key(|boundary| Reverse(boundary.edges));
        Ok(Section::of(boundaries, range, boundary_entry).with_note(", by edges"))
    }

    fn cycles(&self, range: Range<usize>) -> Result<Section> {
        let all = cycles::cycles(&cycles::dependencies(self.file_graph()?, |file| file));
        let section = Section::of(all, range, |cycle| {
            let mut text = format!("{} > {}", cycle.example.join(" > "), cycle.example[0]);
            if cycle.members.len() > cycle.example.len() {
                text = format!("{} files, as in {text}", cycle.members.len());
            }
            Entry::new(text, json!(cycle))
        });
        Ok(section.with_note(" of files"))
    }

    fn processes(&self, range: Range<usize>) -> Result<Section> {
        let entry_points = processes::entries(self.index, self.services()?, &self.prefix)?;
        let total = entry_points.len();
        let mut entries = Vec::new();
        for entry_point in in_range(entry_points, range) {
            let process = processes::from_entry(self.index, entry_point)?;
            let chain: String = process.chain.iter().map(|id| format!(" > {}", short_name(id))).collect();
            let text = format!("{} {}{chain}", process.entry.trigger, process.entry.symbol_id);
            entries.push(Entry::new(text, json!(process)));
        }
        Ok(Section { total, entries, ..Section::default() })
    }
}

fn boundary_entry(boundary: Boundary) -> Entry {
    let Boundary { from, to, edges, edges_back } = boundary;
    let mut text = format!("{from} > {to} {edges}");
    if edges_back > 0 {
        text += &format!(", {edges_back} back");
    }
    Entry::new(text, json!({"from": from, "to": to, "edges": edges, "edgesBack": edges_back}))
}

/// The innermost of `folders` that holds the file.
fn package_of<'f>(path: &str, folders: &'f [Directory]) -> &'f str {
    let around = folders.iter().map(|folder| folder.path.as_str()).filter(|folder| path.starts_with(folder));
    match around.max_by_key(|folder| folder.len()) {
        None | Some("") => ROOT_FOLDER,
        Some(folder) => folder,
    }
}

/// `cart` for `shop/cart.py`. A file that stands for its folder, such as `shop/__init__.py`, gives `shop/`.
fn module_name(path: &str) -> String {
    match paths::without_extension(paths::file_name(path)) {
        "__init__" | "mod" | "index" => format!("{}/", paths::file_name(paths::parent(path))),
        stem => stem.to_owned(),
    }
}
