//! Recognises the files that repeat a match many times and that nobody edits line by line.
//!
//! Invariant: migrations and the English texts are never bulk, since they are where a column or a message comes from.

use serde::Serialize;

use crate::base::generated::is_generated;
use crate::base::paths;

const LOCK_NAMES: [&str; 4] = ["go.sum", "go.work.sum", "npm-shrinkwrap.json", "Package.resolved"];
const LOCK_ENDINGS: [&str; 5] = [".lock", ".lockfile", "-lock.json", ".lock.json", "-lock.yaml"];
const TRANSLATION_EXTENSIONS: [&str; 5] = ["po", "xlf", "xliff", "arb", "strings"];
/// Files with one of these extensions are translations only inside one of the folders below.
const DATA_EXTENSIONS: [&str; 6] = ["json", "yml", "yaml", "toml", "properties", "php"];
const TRANSLATION_FOLDERS: [&str; 8] =
    ["locale", "locales", "lang", "langs", "i18n", "intl", "translations", "messages"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Bulk {
    Generated,
    Translation,
    Lock,
}

impl Bulk {
    pub fn of(path: &str, text: &str) -> Option<Self> {
        let name = paths::file_name(path);
        if LOCK_NAMES.contains(&name) || LOCK_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
            Some(Self::Lock)
        } else if language_of(path).is_some_and(|language| language != "en") {
            Some(Self::Translation)
        } else if !path.to_lowercase().contains("migrat") && is_generated(path, text) {
            Some(Self::Generated)
        } else {
            None
        }
    }
}

/// The language of a file of messages: `de` for `locale/de_AT/app.po` or `messages/messages_de.properties`.
fn language_of(path: &str) -> Option<&str> {
    let extension = paths::extension(path);
    let parts: Vec<&str> = paths::without_extension(path).split('/').collect();
    let folders = &parts[..parts.len() - 1];
    let candidates = match folders.iter().rposition(|folder| TRANSLATION_FOLDERS.contains(folder)) {
        Some(folder) if TRANSLATION_EXTENSIONS.contains(&extension) || DATA_EXTENSIONS.contains(&extension) => {
            &parts[folder + 1..]
        }
        None if TRANSLATION_EXTENSIONS.contains(&extension) => &parts[folders.len().saturating_sub(1)..],
        _ => return None,
    };
    let is_code = |word: &&str| word.len() == 2 && word.bytes().all(|letter| letter.is_ascii_lowercase());
    candidates.iter().flat_map(|part| part.split(['_', '-', '.'])).find(is_code)
}
