//! Reads the files of MSBuild and NuGet into the properties and items that say what a C# project can use.
//!
//! Invariant: no condition is evaluated. What any configuration uses counts as used.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

/// One element of a project file. They are listed in the order in which they open.
pub struct Element {
    pub name: String,
    /// The text inside it, which is the value of a property.
    pub text: String,
    /// Whether it, or an element around it, has a condition.
    pub is_conditional: bool,
    /// Whether it stands directly in a `PropertyGroup`.
    pub is_property: bool,
    /// Its attributes, and then the elements inside it, since the metadata of an item can be written either way.
    metadata: Vec<(String, String)>,
}

impl Element {
    /// The value of an attribute or of an element inside this one, whatever the case of its name.
    pub fn get(&self, key: &str) -> Option<&str> {
        let (_, value) = self.metadata.iter().find(|(name, _)| name.eq_ignore_ascii_case(key))?;
        Some(value.trim())
    }

    /// The entries of a value such as `Include="A;B"`.
    pub fn list(&self, key: &str) -> impl Iterator<Item = &str> {
        self.get(key).unwrap_or("").split(';').map(str::trim).filter(|entry| !entry.is_empty())
    }

    fn new(start: &BytesStart, outer: Option<&Self>) -> Result<Self, String> {
        let owned = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let mut metadata = Vec::new();
        for attribute in start.attributes() {
            let attribute = attribute.map_err(|error| error.to_string())?;
            metadata.push((owned(attribute.key.as_ref()), owned(&attribute.value)));
        }
        let is_conditional =
            outer.is_some_and(|outer| outer.is_conditional) || metadata.iter().any(|(key, _)| key == "Condition");
        let is_property = outer.is_some_and(|outer| outer.name == "PropertyGroup");
        Ok(Self {
            name: owned(start.local_name().as_ref()),
            text: String::new(),
            is_conditional,
            is_property,
            metadata,
        })
    }
}

pub fn is_project_file(name: &str) -> bool {
    [".csproj", ".props", ".targets", ".projitems"].iter().any(|ending| name.ends_with(ending))
        || name == "packages.config"
}

/// Says why a project file does not parse. Other tools use some of these endings for files that are not XML.
pub fn check(file_name: &str, text: &str) -> Result<(), String> {
    let is_xml = file_name.ends_with(".csproj") || text.trim_start_matches('\u{feff}').trim_start().starts_with('<');
    if is_xml { parse(text).map(drop) } else { Ok(()) }
}

pub fn parse(text: &str) -> Result<Vec<Element>, String> {
    let mut reader = Reader::from_str(text.trim_start_matches('\u{feff}'));
    let mut elements: Vec<Element> = Vec::new();
    // The positions in `elements` of those that are not closed yet.
    let mut open: Vec<usize> = Vec::new();
    loop {
        match reader.read_event().map_err(|error| error.to_string())? {
            Event::Start(start) => {
                let element = Element::new(&start, open.last().map(|&outer| &elements[outer]))?;
                open.push(elements.len());
                elements.push(element);
            }
            Event::Empty(start) => {
                let element = Element::new(&start, open.last().map(|&outer| &elements[outer]))?;
                elements.push(element);
            }
            Event::Text(text) => {
                if let Some(&innermost) = open.last() {
                    elements[innermost].text.push_str(String::from_utf8_lossy(&text).trim());
                }
            }
            Event::End(_) => {
                if let Some(closed) = open.pop()
                    && let Some(&outer) = open.last()
                {
                    let entry = (elements[closed].name.clone(), elements[closed].text.clone());
                    elements[outer].metadata.push(entry);
                }
            }
            Event::Eof => break,
            _ => {}
        }
    }
    match open.last() {
        Some(&unclosed) => Err(format!("<{}> is not closed", elements[unclosed].name)),
        None if elements.is_empty() => Err("there is no XML element".to_owned()),
        None => Ok(elements),
    }
}
