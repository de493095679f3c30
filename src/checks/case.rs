//! Reads the text of a case into its expectations and its files.

use std::collections::BTreeMap;

/// The text of each file, by its path.
pub type Files = BTreeMap<String, String>;

pub struct Case {
    pub expectations: Vec<String>,
    /// The project. In a case about a delta, this is the project after the change.
    pub files: Files,
    /// The project before the change, if the case is about a delta.
    pub before: Option<Files>,
}

impl Case {
    pub fn parse(text: &str) -> Self {
        let mut sections = sections(text);
        let lines = sections.remove("expect").expect("a case has an `-- expect --` section");
        let mut expectations = Vec::new();
        let mut deleted = Vec::new();
        for line in lines.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            match line.strip_prefix("delete ") {
                Some(path) => deleted.push(path),
                None => expectations.push(line.to_owned()),
            }
        }
        assert!(!expectations.is_empty(), "a case expects something");

        let before = files_under("before/", &sections);
        if before.is_empty() {
            return Self { expectations, files: sections, before: None };
        }
        let mut files = before.clone();
        files.extend(files_under("after/", &sections));
        for path in deleted {
            files.remove(path).expect("only a file under `before/` can be deleted");
        }
        Self { expectations, files, before: Some(before) }
    }
}

/// The text after each line of the form `-- NAME --`. Text before the first such line is a comment.
fn sections(text: &str) -> Files {
    let mut sections = Files::new();
    let mut current = None;
    for line in text.lines() {
        if let Some(name) = line.strip_prefix("-- ").and_then(|rest| rest.strip_suffix(" --")) {
            current = Some(sections.entry(name.to_owned()).or_default());
        } else if let Some(section) = &mut current {
            section.push_str(line);
            section.push('\n');
        }
    }
    sections
}

/// The files of one folder, with paths that start inside it.
fn files_under(folder: &str, files: &Files) -> Files {
    let mut inside = Files::new();
    for (path, text) in files {
        if let Some(path) = path.strip_prefix(folder) {
            inside.insert(path.to_owned(), text.clone());
        }
    }
    inside
}
