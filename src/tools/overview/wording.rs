//! Words the facts of an overview as lists, and says how soon each entry should be shown.
//!
//! ```text
//! Shop sells things.
//! 12 files: 9 python, 1 javascript
//! frameworks: flask
//! layout: shop/{cart,tax}, tests/
//! starts: shop/main.py
//! routes: 4 in shop/views.py
//! tests: pytest; 3 files in tests/
//! run tests: make test (Makefile)
//! central:
//! shop/cart.py: class Cart
//! ```
//!
//! Invariant: the layout comes before any path that is shortened by it.

use super::sheet::{Entry, Section};
use crate::base::paths;
use crate::base::text::{clip, count};
use crate::query::cards::overview::Counted;
use crate::query::orientation::{Declared, Folder, Orientation, Package, Spread};
use crate::tools::lines::join_first;

/// A folder that the layout names is left out of other paths if it is this deep, as Java's packages are.
const DEEP_FOLDERS: usize = 5;
const SENTENCE_CHARS: usize = 300;
const ENTRY_CHARS: usize = 160;
const SCRIPT_CHARS: usize = 60;
const SIGNATURE_CHARS: usize = 100;
/// So many of the folders inside a folder are named.
const SHOWN_PARTS: usize = 6;

pub fn sections(found: &Orientation, most_changed: &[Counted]) -> Vec<Section> {
    let Orientation { stack, starts, tests, .. } = found;
    let sentences = match &found.description {
        Some(description) => sentences(&description.text),
        None if found.lacks_text => {
            vec!["The index was built with --no-source, so no README or script was read.".into()]
        }
        None => Vec::new(),
    };
    let languages = found.languages.iter().map(|language| format!("{} {}", language.count, language.name));
    let size = count(found.file_count, "file");
    let files = if found.languages.is_empty() {
        list("", [size], 0.1, 1.0)
    } else {
        list(&format!("{size}: "), languages, 0.1, 0.7)
    };
    let is_installed = |path: &&String| starts.commands.iter().any(|command| command.text.ends_with(path.as_str()));
    let programs = starts.programs.iter().filter(|path| !is_installed(path)).map(|path| shortened(path, found));
    let programs_turn = if starts.commands.is_empty() { 0.4 } else { 1.3 };
    let roots_turn = if starts.programs.is_empty() && starts.commands.is_empty() { 0.45 } else { 3.0 };
    let packages_label = match found.package_count {
        0..=2 => "packages: ".to_owned(),
        count => format!("{count} packages: "),
    };
    let unread = stack.unread.first().map_or(String::new(), |name| format!(", without those of {name}"));
    vec![
        Section { label: String::new(), entries: entries(sentences.into_iter(), " ", 0.0, 1.5) },
        files,
        list("frameworks: ", stack.frameworks.iter().cloned(), 0.2, 0.25),
        list("libraries: ", stack.libraries.iter().cloned(), if stack.frameworks.is_empty() { 0.7 } else { 1.2 }, 0.35),
        list(&packages_label, found.packages.iter().map(|it| package(it, found.packages.len())), 0.65, 0.4),
        list("layout: ", found.layout.iter().map(folder), 0.35, 0.25),
        list("commands: ", starts.commands.iter().map(|command| command.text.clone()), 0.4, 0.5),
        list("starts: ", programs, programs_turn, 0.6),
        list("library roots: ", starts.library_roots.iter().cloned(), roots_turn, 1.0),
        list("scripts: ", scripts(&starts.scripts), 0.9, 0.7),
        list("routes: ", spread(&starts.routes, found).map(|routes| routes + &unread), 0.55, 1.0),
        list("tables: ", spread(&starts.tables, found), 0.8, 1.0),
        test_summary(found),
        list("run tests: ", tests.commands.iter().map(|it| format!("{} ({})", it.text, it.source)), 0.35, 0.6),
        list("most changed: ", most_changed.iter().map(|file| file.name.clone()), 4.0, 1.0),
        central(found),
    ]
}

/// A list whose first entry has the turn `first`, and each other one `step` later than the one before it.
fn list(label: &str, texts: impl IntoIterator<Item = String>, first: f64, step: f64) -> Section {
    let texts = texts.into_iter().map(|text| clip(text, ENTRY_CHARS));
    Section { label: label.to_owned(), entries: entries(texts, ", ", first, step) }
}

fn entries(texts: impl Iterator<Item = String>, separator: &'static str, first: f64, step: f64) -> Vec<Entry> {
    texts
        .zip(0..)
        .map(|(text, position)| Entry {
            separator,
            group: String::new(),
            text,
            turn: first + step * f64::from(position),
        })
        .collect()
}

/// Splits prose at its full stops. A very short sentence stays with the next.
fn sentences(prose: &str) -> Vec<String> {
    let mut sentences: Vec<String> = Vec::new();
    for piece in prose.split_inclusive(". ") {
        match sentences.last_mut() {
            Some(last) if last.ends_with("e.g. ") || last.ends_with("i.e. ") || last.len() < 30 => *last += piece,
            _ => sentences.push(piece.to_owned()),
        }
    }
    sentences.into_iter().map(|sentence| clip(sentence.trim_end().to_owned(), SENTENCE_CHARS)).collect()
}

/// A package's name, with its version if it is the only one, and its folder if that is not the root.
fn package(package: &Package, packages: usize) -> String {
    let Package { name, version, folder, .. } = package;
    match version {
        _ if folder == name => format!("{folder}/"),
        _ if !folder.is_empty() => format!("{name} in {folder}/"),
        Some(version) if packages == 1 && version.contains('.') => format!("{name} {version}"),
        _ => name.clone(),
    }
}

fn folder(folder: &Folder) -> String {
    let Folder { path, file_count, parts } = folder;
    if path.is_empty() {
        format!("./ {}", count(*file_count, "file"))
    } else if parts.is_empty() {
        path.clone()
    } else {
        format!("{path}{{{}}}", join_first(parts.iter().cloned(), SHOWN_PARTS, ","))
    }
}

/// Each script, with the folder of its manifest unless that is the root.
fn scripts(scripts: &[Declared]) -> impl Iterator<Item = String> {
    scripts.iter().map(|script| {
        let text = clip(script.text.clone(), SCRIPT_CHARS);
        match paths::parent(&script.source) {
            "" => text,
            folder => format!("{text} ({folder}/)"),
        }
    })
}

fn spread(spread: &Spread, found: &Orientation) -> Option<String> {
    let places: Vec<String> = spread.places.iter().map(|path| shortened(path, found)).collect();
    let lead = match spread.count {
        0 => return None,
        count if places.is_empty() => return Some(count.to_string()),
        count if spread.covered == count => format!("{count} in"),
        count if spread.covered * 2 > count => format!("{count}, mainly in"),
        count => format!("{count}, some in"),
    };
    Some(format!("{lead} {}", places.join(", ")))
}

/// `path` with `…` for the deep folder that the layout starts with.
fn shortened(path: &str, found: &Orientation) -> String {
    let deep = found.layout.first().filter(|folder| folder.path.matches('/').count() >= DEEP_FOLDERS);
    match deep.and_then(|folder| path.strip_prefix(&folder.path)) {
        Some(rest) => format!("…/{rest}"),
        None => path.to_owned(),
    }
}

/// The runners and the number of files, and then the places.
fn test_summary(found: &Orientation) -> Section {
    let tests = &found.tests;
    let mut lead = tests.runners.join(", ");
    if tests.file_count == 0 {
        let text = if lead.is_empty() { "no test files found".to_owned() } else { lead };
        return list("tests: ", [text], 0.3, 1.0);
    }
    if !lead.is_empty() {
        lead += "; ";
    }
    list(&format!("tests: {lead}{} in ", count(tests.file_count, "file")), tests.places.iter().cloned(), 0.3, 0.6)
}

/// A line for each file, with its signatures.
fn central(found: &Orientation) -> Section {
    let signatures = found.central.iter().map(|symbol| clip(symbol.signature.clone(), SIGNATURE_CHARS));
    let mut entries = entries(signatures, "; ", 0.6, 0.2);
    for (entry, symbol) in entries.iter_mut().zip(&found.central) {
        entry.group = format!("{}: ", shortened(symbol.symbol_id.path(), found));
    }
    Section { label: "central:\n".to_owned(), entries }
}
