//! Reads a `pom.xml` for the module's own name and those of its dependencies.
//!
//! Invariant: the only properties that are replaced are those of the same file. A name that still holds one matches
//! no package.

use quick_xml::Reader;
use quick_xml::events::Event;
use rustc_hash::FxHashMap;

use super::build::Artifact;

pub const FILE_NAME: &str = "pom.xml";
/// No setting that is read lies deeper than this.
const MAX_DEPTH: usize = 6;
/// The plugins that make a program of a module.
const APPLICATION_PLUGINS: [&str; 3] = ["spring-boot-maven-plugin", "quarkus-maven-plugin", "micronaut-maven-plugin"];

#[derive(Default)]
pub struct Pom {
    pub own: Artifact,
    pub parent: Artifact,
    pub dependencies: Vec<Artifact>,
    /// The artifacts whose versions it only fixes, for the modules that inherit from it.
    pub managed: Vec<Artifact>,
    /// Its own, or else its parent's.
    pub version: Option<String>,
    /// Whether it builds a program, no code, or something that is not uploaded.
    pub is_no_library: bool,
}

/// The state of reading one file.
#[derive(Default)]
struct Reading {
    pom: Pom,
    /// The names of the elements that are open, outermost first.
    path: Vec<String>,
    dependency: Artifact,
    /// The name of the last plugin.
    plugin: String,
    properties: FxHashMap<String, String>,
}

pub fn read(text: &str) -> Result<Pom, String> {
    let mut reader = Reader::from_str(text.trim_start_matches('\u{feff}'));
    let mut reading = Reading::default();
    loop {
        match reader.read_event().map_err(|error| error.to_string())? {
            Event::Start(tag) => reading.path.push(String::from_utf8_lossy(tag.local_name().as_ref()).into_owned()),
            Event::Text(content) => reading.text(String::from_utf8_lossy(&content).trim()),
            Event::End(_) => reading.close_element(),
            Event::Eof => return reading.finish(),
            _ => {}
        }
    }
}

impl Reading {
    /// Takes in the text of an element, if it says what the module builds.
    fn packaging(&mut self, text: &str) {
        let path: Vec<&str> = self.path.iter().skip(1).take(MAX_DEPTH).map(String::as_str).collect();
        match path[..] {
            ["version"] => self.pom.version = Some(text.to_owned()),
            ["parent", "version"] => self.pom.version = self.pom.version.take().or(Some(text.to_owned())),
            ["packaging"] => self.pom.is_no_library |= matches!(text, "war" | "ear" | "pom"),
            ["properties", "maven.deploy.skip"] => self.pom.is_no_library |= text == "true",
            ["build", "plugins", "plugin", "artifactId"] => {
                self.pom.is_no_library |= APPLICATION_PLUGINS.contains(&text);
                text.clone_into(&mut self.plugin);
            }
            ["build", "plugins", "plugin", "configuration", "skip"] => {
                self.pom.is_no_library |= self.plugin == "maven-deploy-plugin" && text == "true";
            }
            _ => {}
        }
    }

    fn text(&mut self, text: &str) {
        if !text.is_empty() {
            self.packaging(text);
        }
        let [.., outer, element] = &self.path[..] else { return };
        if text.is_empty() {
            return;
        }
        let artifact = match outer.as_str() {
            "project" => &mut self.pom.own,
            "parent" => &mut self.pom.parent,
            "dependency" => &mut self.dependency,
            "properties" => {
                self.properties.insert(element.clone(), text.to_owned());
                return;
            }
            _ => return,
        };
        match element.as_str() {
            "groupId" => text.clone_into(&mut artifact.group),
            "artifactId" => text.clone_into(&mut artifact.name),
            _ => {}
        }
    }

    fn close_element(&mut self) {
        if self.path.pop().as_deref() != Some("dependency") {
            return;
        }
        let dependency = std::mem::take(&mut self.dependency);
        let [.., holder, _] = &self.path[..] else { return };
        match holder.as_str() {
            "project" | "profile" => self.pom.dependencies.push(dependency),
            "dependencyManagement" => self.pom.managed.push(dependency),
            // The dependencies of a plugin are not the code's.
            _ => {}
        }
    }

    fn finish(self) -> Result<Pom, String> {
        let Self { mut pom, path, mut properties, .. } = self;
        if let Some(element) = path.last() {
            return Err(format!("the element `{element}` is never closed"));
        }
        if pom.own.group.is_empty() {
            pom.own.group = pom.parent.group.clone();
        }
        if let Some(property) = pom.version.as_ref().and_then(|version| version.strip_prefix("${")?.strip_suffix('}')) {
            pom.version = properties.get(property).cloned();
        }
        properties.insert("project.groupId".to_owned(), pom.own.group.clone());
        properties.insert("project.parent.groupId".to_owned(), pom.parent.group.clone());
        for dependency in pom.dependencies.iter_mut().chain(&mut pom.managed) {
            for part in [&mut dependency.group, &mut dependency.name] {
                let property = part.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
                if let Some(value) = property.and_then(|property| properties.get(property)) {
                    part.clone_from(value);
                }
            }
        }
        Ok(pom)
    }
}
