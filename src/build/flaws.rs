//! Finds what is wrong with a file that is indexed all the same: its encoding, or its syntax as a manifest.
//!
//! Invariant: a flaw depends on the file's name and bytes alone, and is looked for whenever the file is read. It is
//! never taken from a cached file of the same content, which may have had another name.

use serde::Serialize;

use crate::base::ids::FilePath;
use crate::base::kinds::Reason;
use crate::base::{paths, redact, text};
use crate::semantics::lang;
use crate::store::tables::FileRow;

/// A parser's message can quote a whole line of its input.
const MAX_DETAIL_CHARS: usize = 200;

/// A file that is indexed, but not as its author meant it.
#[derive(Serialize)]
pub struct Flawed {
    pub path: FilePath,
    /// For a file that is also partial, this says why it is that.
    pub reason: Reason,
    pub detail: String,
}

struct Flaw {
    reason: Reason,
    detail: String,
}

/// Notes a file's flaw in its row. A reason why the file is partial stays, since that says what the index lacks.
pub fn note(file: &mut FileRow, bytes: &[u8], decoded: &str) {
    let Some(flaw) = as_manifest(&file.path, decoded).or_else(|| of_encoding(bytes)) else { return };
    file.reason = file.reason.or(Some(flaw.reason));
    file.detail = Some(flaw.detail);
}

pub fn list(files: &[&FileRow]) -> Vec<Flawed> {
    let flawed =
        |file: &&FileRow| Some(Flawed { detail: file.detail.clone()?, reason: file.reason?, path: file.path.clone() });
    files.iter().filter_map(flawed).collect()
}

fn as_manifest(path: &str, decoded: &str) -> Option<Flaw> {
    let name = paths::file_name(path);
    let all_rules = lang::ALL.iter().map(|language| language.rules);
    let mut interested =
        all_rules.filter(|rules| (rules.is_project_file)(name) || (rules.looks_like_project_file)(name, decoded));
    let cause = interested.find_map(|rules| (rules.check_project_file)(name, decoded).err())?;
    let cause = text::clip(text::collapse(&redact::redact(&cause)), MAX_DETAIL_CHARS);
    Some(Flaw { reason: Reason::BrokenManifest, detail: format!("it does not parse: {cause}") })
}

fn of_encoding(bytes: &[u8]) -> Option<Flaw> {
    let is_utf16 = bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF");
    if is_utf16 {
        return None;
    }
    let valid_bytes = encoding_rs::Encoding::utf8_valid_up_to(bytes);
    if valid_bytes == bytes.len() {
        return None;
    }
    let line = memchr::memchr_iter(b'\n', &bytes[..valid_bytes]).count() + 1;
    Some(Flaw { reason: Reason::NotUtf8, detail: format!("line {line} is not valid UTF-8") })
}
