//! The entries of each aspect of an architecture.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::{Value, json};

use super::Aspect;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::paths::{self, is_secondary};
use crate::base::text::count;
use crate::query::analyze::{FileGraph, clusters, cycles, processes};
use crate::query::cards::overview::{Overview, overview};
use crate::query::graph::once;
use crate::query::relations::{Label, LinkKind};
use crate::query::services::{Services, Thing};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::FileRow;

const CENTRAL_FILES: usize = 3;

pub struct Entry {
    /// For an overview.
    pub brief: String,
    pub full: String,
    pub json: Value,
}

pub struct Section {
    pub total: usize,
    /// Follows the aspect's name.
    pub note: String,
    pub entries: Vec<Entry>,
}

/// What several aspects are worked out from.
pub struct Survey<'i> {
    index: &'i Index,
    prefix: String,
    include_tests: bool,
    files: OnceCell<FileGraph>,
    folders: OnceCell<Overview>,
    services: OnceCell<Services>,
}

fn entry(brief: String, more: String, json: Value) -> Result<Entry> {
    Ok(Entry { full: format!("{brief}{more}"), brief, json })
}

fn page<T>(all: Vec<T>, range: Range<usize>, note: &str, describe: impl FnMut(T) -> Result<Entry>) -> Result<Section> {
    let total = all.len();
    let entries = all.into_iter().take(range.end).skip(range.start).take(super::super::MAX_REPLY_LINES).map(describe);
    Ok(Section { total, note: note.into(), entries: entries.collect::<Result<_>>()? })
}

/// Nothing for an empty list.
fn listed(lead: &str, items: &[impl AsRef<str>]) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    if items.is_empty() { String::new() } else { format!("{lead}{}", items.join(", ")) }
}

fn short(id: &SymbolId) -> &str {
    Some(id.key()).filter(|name| !name.is_empty()).unwrap_or(id)
}

impl<'i> Survey<'i> {
    pub fn new(index: &'i Index, prefix: String, include_tests: bool) -> Self {
        let (files, folders, services) = Default::default();
        Self { index, prefix, include_tests, files, folders, services }
    }

    fn files(&self) -> Result<&FileGraph> {
        once(&self.files, || FileGraph::of(self.index, &self.prefix))
    }

    fn folders(&self) -> Result<&Overview> {
        once(&self.folders, || overview(self.index, &self.prefix))
    }

    fn services(&self) -> Result<&Services> {
        once(&self.services, || Services::of(self.index))
    }

    fn covers(&self, id: &SymbolId) -> bool {
        id.starts_with(&self.prefix) && (self.include_tests || !is_secondary(id.path()))
    }

    pub(super) fn section(&self, aspect: Aspect, range: Range<usize>) -> Result<Section> {
        match aspect {
            Aspect::Languages | Aspect::All => self.languages(range),
            Aspect::Packages => page(self.folders()?.directories.iter().collect(), range, ", by files", |folder| {
                let name = if folder.path.is_empty() { "./" } else { &folder.path };
                entry(
                    format!("{name} {}", folder.file_count),
                    format!(", {}", count(folder.symbol_count, "symbol")),
                    json!(folder),
                )
            }),
            Aspect::Clusters => self.clusters(range),
            Aspect::EntryPoints => {
                page(processes::entries(self.index, self.services()?, &self.prefix)?, range, "", |found| {
                    entry(found.symbol_id.to_string(), format!(" {}", found.trigger), json!(found))
                })
            }
            Aspect::Routes => self.routes(range),
            Aspect::Hotspots => {
                let mut used: Vec<_> =
                    self.folders()?.directories.iter().flat_map(|folder| &folder.top_by_fan_in).collect();
                used.retain(|used| self.covers(&used.name));
                used.sort_by_key(|used| Reverse(used.count));
                page(used, range, ", by users in other files", |used| {
                    let json = json!({"symbolId": used.name, "fanIn": used.count});
                    entry(format!("{} {}", short(&used.name), used.count), format!(" {}", used.name.path()), json)
                })
            }
            Aspect::Boundaries => self.boundaries(range),
            Aspect::Cycles => {
                let found = cycles::cycles(&cycles::dependencies(self.files()?, |file| file));
                page(found, range, " of files", |cycle| {
                    let circle = [&cycle.example[..], &cycle.example[..1]].concat().join(" > ");
                    let size = if cycle.members.len() > cycle.example.len() {
                        format!("{} files, as in ", cycle.members.len())
                    } else {
                        String::new()
                    };
                    entry(size + &circle, String::new(), json!(cycle))
                })
            }
            Aspect::Processes => {
                page(processes::entries(self.index, self.services()?, &self.prefix)?, range, "", |start| {
                    let process = processes::from_entry(self.index, start)?;
                    let chain: String = process.chain.iter().map(|id| format!(" > {}", short(id))).collect();
                    entry(
                        format!("{} {}{chain}", process.entry.trigger, process.entry.symbol_id),
                        String::new(),
                        json!(process),
                    )
                })
            }
            Aspect::Variables => self.variables(range),
            Aspect::Resources => self.resources(range),
        }
    }

    fn languages(&self, range: Range<usize>) -> Result<Section> {
        let mut files = BTreeMap::<String, usize>::new();
        let parsed = self.index.rows::<FileRow>(Keys::Prefix(&self.prefix))?.into_iter().filter(FileRow::has_facts);
        parsed.filter_map(|file| file.language).for_each(|language| *files.entry(language).or_default() += 1);
        let mut files = Vec::from_iter(files);
        files.sort_by_key(|(_, files)| Reverse(*files));
        page(files, range, ", by files", |(name, files)| {
            entry(format!("{name} {files}"), String::new(), json!({"language": name, "fileCount": files}))
        })
    }

    fn clusters(&self, range: Range<usize>) -> Result<Section> {
        let graph = self.files()?;
        // Counting files would put a folder of translations before the core.
        let mut edges = vec![0; graph.files.len()];
        graph.links.iter().for_each(|&(from, _, count)| edges[from as usize] += count);
        let mut all = clusters(graph);
        all.sort_by_cached_key(|each| {
            (each.is_secondary, Reverse(each.files.iter().map(|&file| edges[file as usize]).sum::<u32>()))
        });
        page(all, range, ", busiest first, with their files", |cluster| {
            let central: Vec<&str> =
                cluster.files.iter().take(CENTRAL_FILES).map(|&file| &*graph.files[file as usize]).collect();
            let stem = |path: &&str| match paths::without_extension(paths::file_name(path)) {
                "__init__" | "mod" | "index" => format!("{}/", paths::file_name(paths::parent(path))),
                stem => stem.to_owned(),
            };
            let heading = format!("{} {}", cluster.name, cluster.files.len());
            Ok(Entry {
                brief: format!("{heading}{}", listed(": ", &central.iter().map(stem).collect::<Vec<_>>())),
                full: format!("{heading}, cohesion {:.2}{}", cluster.cohesion, listed(": ", &central)),
                json: json!({"name": cluster.name, "fileCount": cluster.files.len(), "cohesion": cluster.cohesion, "centralFiles": central}),
            })
        })
    }

    fn boundaries(&self, range: Range<usize>) -> Result<Section> {
        let folders = &self.folders()?.directories;
        let package = |path: &str| {
            let around = folders.iter().map(|folder| folder.path.as_str()).filter(|folder| path.starts_with(folder));
            around.max_by_key(|folder| folder.len()).filter(|folder| !folder.is_empty()).unwrap_or("./")
        };
        let between = cycles::dependencies(self.files()?, package);
        let mut strongest: Vec<_> = between.iter().collect();
        strongest
            .retain(|((from, to), edges)| between.get(&(*to, *from)).is_none_or(|back| (back, to) < (*edges, from)));
        strongest.sort_by_key(|(_, edges)| Reverse(**edges));
        page(strongest, range, ", by edges", |(&(from, to), edges)| {
            let back = between.get(&(to, from)).copied().unwrap_or(0);
            let circular = if back > 0 { format!(", {back} back") } else { String::new() };
            entry(
                format!("{from} > {to} {edges}{circular}"),
                String::new(),
                json!({"from": from, "to": to, "edges": edges, "edgesBack": back}),
            )
        })
    }

    fn routes(&self, range: Range<usize>) -> Result<Section> {
        let services = self.services()?;
        let mut routes: Vec<&Thing> =
            services.labelled(Label::Route).filter(|route| route.file.starts_with(&self.prefix)).collect();
        let all = routes.len();
        routes.retain(|route| self.include_tests || !is_secondary(&route.file));
        routes.sort_by_key(|route| (&route.name, &route.verb));
        let note =
            if all > routes.len() { format!(", without {} in tests", all - routes.len()) } else { String::new() };
        page(routes, range, &note, |route| {
            let [handlers, clients] =
                [LinkKind::Handles, LinkKind::HttpCalls].map(|kind| services.sources(&route.id, kind));
            let handler =
                handlers.first().map_or_else(|| format!("{}:{}", route.file, route.line), |id| id.to_string());
            let called =
                if clients.is_empty() { String::new() } else { format!(", {}", count(clients.len(), "client")) };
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
            entry(format!("{} {} {handler}", route.verb, route.name), called, json)
        })
    }

    fn variables(&self, range: Range<usize>) -> Result<Section> {
        let services = self.services()?;
        let users = |variable: &Thing, kind| {
            services.sources(&variable.id, kind).into_iter().filter(|id| self.covers(id)).collect::<Vec<_>>()
        };
        let described = services
            .labelled(Label::EnvVar)
            .map(|each| (&each.name, users(each, LinkKind::Configures), users(each, LinkKind::Declares)));
        let mut variables: Vec<_> =
            described.filter(|(_, readers, declarers)| readers.len() + declarers.len() > 0).collect();
        variables.sort_by_key(|(_, readers, _)| Reverse(readers.len()));
        page(variables, range, "", |(name, readers, declarers)| {
            let more = listed("; declared in ", &declarers) + &listed("; read by ", &readers);
            entry(name.clone(), more, json!({"name": name, "readBy": readers, "declaredIn": declarers}))
        })
    }

    fn resources(&self, range: Range<usize>) -> Result<Section> {
        let services = self.services()?;
        let resources = services
            .labelled(Label::Resource)
            .filter(|resource| !resource.file.is_empty() && self.covers(&resource.id));
        let unread: Vec<_> = services.unreadable.iter().filter(|(path, _)| self.covers(&path.top_level())).collect();
        let note = unread.first().map(|(path, line)| {
            format!(
                ", without {} of no plain YAML, such as {}:{line}",
                count(unread.len(), "manifest"),
                crate::base::text::printable(path)
            )
        });
        page(resources.collect(), range, &note.unwrap_or_default(), |resource| {
            let needs: Vec<_> =
                services.ties.from(&resource.id).filter(|tie| tie.kind == LinkKind::DependsOn).collect();
            let near = |id: &str| id.strip_prefix(&format!("{}:", resource.file)).unwrap_or(id).to_owned();
            let json = json!({
                "id": resource.id,
                "kind": resource.verb,
                "name": resource.name,
                "file": resource.file,
                "line": resource.line,
                "needs": needs.iter().map(|tie| json!({"id": tie.to, "how": tie.how})).collect::<Vec<_>>(),
            });
            entry(
                resource.id.to_string(),
                listed(" ", &needs.iter().map(|tie| format!("{} {}", tie.how, near(&tie.to))).collect::<Vec<_>>()),
                json,
            )
        })
    }
}
