//! Works out the entries of each aspect of an architecture.
//!
//! Invariant: what several aspects need is computed at most once for a call, and only if one of them is asked for.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::{Value, json};

use super::{Aspect, tables};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::paths::{self, is_secondary};
use crate::base::text::{count, printable};
use crate::query::analyze::{FileGraph, clusters, cycles, processes};
use crate::query::cards::overview::{Directory, Overview, overview};
use crate::query::graph::once;
use crate::query::relations::{Label, LinkKind};
use crate::query::services::{Services, Thing, frameworks_in_use};
use crate::semantics::frameworks::is_unread;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::FileRow;
use crate::tools::reply::MAX_REPLY_LINES;

/// How many of a cluster's files are named.
const CENTRAL_FILES: usize = 3;
const ROOT_FOLDER: &str = "./";

/// Some of the entries of one aspect.
#[derive(Default)]
pub struct Section {
    /// How many entries the aspect has in all.
    pub total: usize,
    /// What follows the aspect's name in its heading, such as `, by files`.
    pub note: String,
    pub entries: Vec<Entry>,
    /// The frameworks in use that would add entries, if they were understood.
    pub unread_frameworks: Vec<&'static str>,
}

impl Section {
    /// Describes the entries of `all` that are in `range`, but no more than a reply has lines.
    fn of<T>(all: Vec<T>, range: Range<usize>, describe: impl FnMut(T) -> Entry) -> Self {
        let total = all.len();
        Self { total, entries: in_range(all, range).map(describe).collect(), ..Self::default() }
    }

    fn with_note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }
}

fn in_range<T>(all: Vec<T>, range: Range<usize>) -> impl Iterator<Item = T> {
    all.into_iter().take(range.end).skip(range.start).take(MAX_REPLY_LINES)
}

pub struct Entry {
    /// Its text in an overview.
    pub brief: String,
    /// Its text when the aspect is listed in full.
    pub full: String,
    pub json: Value,
}

impl Entry {
    pub fn new(brief: String, json: Value) -> Self {
        Self { full: brief.clone(), brief, json }
    }

    /// Adds `detail` to the full text only.
    pub fn with_detail(mut self, detail: &str) -> Self {
        self.full += detail;
        self
    }
}

/// A look at one folder of an index, which keeps what several aspects are worked out from.
pub struct Survey<'i> {
    index: &'i Index,
    /// The folder with its `/`, or nothing for the whole repository.
    prefix: String,
    include_tests: bool,
    file_graph: OnceCell<FileGraph>,
    overview: OnceCell<Overview>,
    services: OnceCell<Services>,
}

/// The edges between two packages.
struct Boundary<'a> {
    from: &'a str,
    to: &'a str,
    edges: u32,
    edges_back: u32,
}

/// An environment variable, with the symbols of the surveyed folder that have to do with it.
struct Variable<'a> {
    name: &'a str,
    readers: Vec<&'a SymbolId>,
    declarers: Vec<&'a SymbolId>,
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
        once(&self.file_graph, || FileGraph::of(self.index, &self.prefix))
    }

    fn folders(&self) -> Result<&[Directory]> {
        Ok(&once(&self.overview, || overview(self.index, &self.prefix))?.directories)
    }

    fn services(&self) -> Result<&Services> {
        once(&self.services, || Services::of(self.index))
    }

    /// Whether the file is in the surveyed folder, and is not a test that is left out.
    fn covers(&self, path: &str) -> bool {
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
        let mut all = clusters(graph);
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

    fn routes(&self, range: Range<usize>) -> Result<Section> {
        let services = self.services()?;
        let mut routes: Vec<&Thing> =
            services.labelled(Label::Route).filter(|route| route.file.starts_with(&self.prefix)).collect();
        let total_with_tests = routes.len();
        routes.retain(|route| self.covers(&route.file));
        routes.sort_by_key(|route| (&route.name, &route.verb));
        let in_tests = total_with_tests - routes.len();
        let mut note = if in_tests > 0 { format!(", without {in_tests} in tests") } else { String::new() };
        let unread = frameworks_in_use(self.index)?.into_iter().filter(|framework| is_unread(framework));
        let unread: Vec<&str> = unread.map(|framework| framework.name).collect();
        if !unread.is_empty() {
            note += &format!(", without those of {}, which sdl does not read", unread.join(" and "));
        }
        let section = Section::of(routes, range, |route| route_entry(services, route));
        Ok(Section { unread_frameworks: unread, ..section.with_note(note) })
    }

    fn tables(&self, range: Range<usize>) -> Result<Section> {
        Ok(Section::of(tables::covered(self.services()?, |path| self.covers(path)), range, tables::entry))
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

    fn variables(&self, range: Range<usize>) -> Result<Section> {
        let services = self.services()?;
        let mut variables = Vec::new();
        for variable in services.labelled(Label::EnvVar) {
            let mut readers = services.sources(&variable.id, LinkKind::Configures);
            readers.retain(|id| self.covers(id.path()));
            let mut declarers = services.sources(&variable.id, LinkKind::Declares);
            declarers.retain(|id| self.covers(id.path()));
            if !readers.is_empty() || !declarers.is_empty() {
                variables.push(Variable { name: &variable.name, readers, declarers });
            }
        }
        variables.sort_by_key(|variable| Reverse(variable.readers.len()));
        Ok(Section::of(variables, range, variable_entry))
    }

    fn resources(&self, range: Range<usize>) -> Result<Section> {
        let services = self.services()?;
        let mut resources: Vec<&Thing> = services.labelled(Label::Resource).collect();
        // A resource without a file, such as an image, is only needed by the repository and not declared in it.
        resources.retain(|resource| !resource.file.is_empty() && self.covers(&resource.file));
        let section = Section::of(resources, range, |resource| resource_entry(services, resource));

        let unreadable: Vec<_> = services.unreadable.iter().filter(|(path, _)| self.covers(path)).collect();
        let Some((path, line)) = unreadable.first() else { return Ok(section) };
        let manifests = count(unreadable.len(), "manifest");
        Ok(section.with_note(format!(", without {manifests} of no plain YAML, such as {}:{line}", printable(path))))
    }
}

fn route_entry(services: &Services, route: &Thing) -> Entry {
    let handlers = services.sources(&route.id, LinkKind::Handles);
    let clients = services.sources(&route.id, LinkKind::HttpCalls);
    let place = match handlers.first() {
        Some(handler) => handler.to_string(),
        None => format!("{}:{}", route.file, route.line),
    };
    let json = json!({
        "id": route.id,
        "method": route.verb,
        "path": route.name,
        "framework": route.realm,
        "file": route.file,
        "line": route.line,
        "handler": handlers.first(),
        "clients": clients,
    });
    let entry = Entry::new(format!("{} {} {place}", route.verb, route.name), json);
    if clients.is_empty() { entry } else { entry.with_detail(&format!(", {}", count(clients.len(), "client"))) }
}

fn boundary_entry(boundary: Boundary) -> Entry {
    let Boundary { from, to, edges, edges_back } = boundary;
    let mut text = format!("{from} > {to} {edges}");
    if edges_back > 0 {
        text += &format!(", {edges_back} back");
    }
    Entry::new(text, json!({"from": from, "to": to, "edges": edges, "edgesBack": edges_back}))
}

fn variable_entry(variable: Variable) -> Entry {
    let Variable { name, readers, declarers } = variable;
    Entry::new(name.to_owned(), json!({"name": name, "readBy": readers, "declaredIn": declarers}))
        .with_detail(&listed("; declared in ", &declarers))
        .with_detail(&listed("; read by ", &readers))
}

/// A resource with those that it needs. One in the same file goes by its key.
fn resource_entry(services: &Services, resource: &Thing) -> Entry {
    let same_file = resource.file.top_level();
    let mut needs_text = Vec::new();
    let mut needs_json = Vec::new();
    for tie in services.ties.from(&resource.id).filter(|tie| tie.kind == LinkKind::DependsOn) {
        let needed = tie.to.strip_prefix(same_file.as_str()).unwrap_or(&tie.to);
        needs_text.push(format!("{} {needed}", tie.how));
        needs_json.push(json!({"id": tie.to, "how": tie.how}));
    }
    let json = json!({
        "id": resource.id,
        "kind": resource.verb,
        "name": resource.name,
        "file": resource.file,
        "line": resource.line,
        "needs": needs_json,
    });
    Entry::new(resource.id.to_string(), json).with_detail(&listed(" ", &needs_text))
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

/// The key of `id`, or all of it for a file's top level.
fn short_name(id: &SymbolId) -> &str {
    if id.key().is_empty() { id } else { id.key() }
}

/// `lead` and then the entries with commas between them, or nothing if there are none.
pub fn listed(lead: &str, entries: &[impl AsRef<str>]) -> String {
    if entries.is_empty() {
        return String::new();
    }
    let entries: Vec<&str> = entries.iter().map(AsRef::as_ref).collect();
    format!("{lead}{}", entries.join(", "))
}
