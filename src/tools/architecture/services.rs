//! Works out the aspects that come from the joined services: routes, tables, environment variables and resources.

use std::cmp::Reverse;
use std::ops::Range;

use serde_json::json;

use super::entries::{Entry, Section, listed};
use super::sections::Survey;
use super::tables;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::text::{count, printable};
use crate::query::relations::{Label, LinkKind};
use crate::query::services::{Services, Thing, frameworks_in_use};
use crate::semantics::frameworks::is_unread;

/// An environment variable, with the symbols of the surveyed folder that have to do with it.
struct Variable<'a> {
    name: &'a str,
    readers: Vec<&'a SymbolId>,
    declarers: Vec<&'a SymbolId>,
}

impl Survey<'_> {
    pub(super) fn routes(&self, range: Range<usize>) -> Result<Section> {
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

    pub(super) fn tables(&self, range: Range<usize>) -> Result<Section> {
        Ok(Section::of(tables::covered(self.services()?, |path| self.covers(path)), range, tables::entry))
    }

    pub(super) fn variables(&self, range: Range<usize>) -> Result<Section> {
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

    pub(super) fn resources(&self, range: Range<usize>) -> Result<Section> {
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
