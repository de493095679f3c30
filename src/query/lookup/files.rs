//! Finds the file that someone means, and says why a file has no symbols or no text.
//!
//! Invariant: a path that means a file never leads to a symbol of another file, however much its last part looks like
//! a name.

use std::env;
use std::path::Path;

use super::SHOWN_CANDIDATES;
use crate::base::error::{Error, Result};
use crate::base::kinds::{FileStatus, Reason};
use crate::base::text::{self, ends_with_part};
use crate::base::{config, paths};
use crate::query::drift;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::FileRow;

impl Index {
    /// The one file that `path` means. If there is none, or there are several, the error's hint says how to go on.
    pub fn file(&self, path: &str) -> Result<FileRow> {
        let mut files = self.files_at(path)?;
        match files.len() {
            0 => Err(self.unknown_file(path)?),
            1 => Ok(files.remove(0)),
            count => Err(Error::usage(format!("`{}` is the name of {count} files", text::printable(path)))
                .hint(format!("use one of these paths: {}", listed(&files)))),
        }
    }

    /// The file with exactly this path, or else those that it means in any other spelling.
    pub fn files_at(&self, path: &str) -> Result<Vec<FileRow>> {
        if let Some(file) = self.row::<FileRow>(path.trim_start_matches("./"))? {
            return Ok(vec![file]);
        }
        let path = path.trim().replace('\\', "/");
        let path = without_drive(path.trim_start_matches("./"));
        match self.row::<FileRow>(path)? {
            Some(file) => Ok(vec![file]),
            None => self.files_meant_by(path),
        }
    }

    /// An absolute path that lies in this index's checkout, as a path from the root. The root itself is empty.
    pub fn path_in_checkout(&self, path: &str) -> Option<String> {
        let path = Path::new(path);
        if !path.is_absolute() {
            return None;
        }
        let checkout = drift::checkout_of(self, &env::current_dir().ok()?).ok()??;
        let from_root = path.strip_prefix(&checkout.root).ok()?.to_str()?;
        paths::join("", &from_root.replace('\\', "/"))
    }

    /// The files that end with a partial path. An absolute path in the checkout means just the file that is there.
    /// Any other may be from another machine, and means the longest of the paths that it ends with.
    pub(super) fn files_meant_by(&self, path: &str) -> Result<Vec<FileRow>> {
        if let Some(exact) = self.path_in_checkout(path) {
            return Ok(Vec::from_iter(self.row::<FileRow>(&exact)?));
        }
        let is_absolute = path.starts_with('/');
        let is_meant = |file: &str| ends_with_part(file, path, '/') || (is_absolute && ends_with_part(path, file, '/'));
        let mut files = self.rows::<FileRow>(Keys::Where(&is_meant))?;
        if is_absolute {
            let longest = files.iter().map(|file| file.path.len()).max();
            files.retain(|file| Some(file.path.len()) == longest);
        }
        Ok(files)
    }

    /// The error for a path that is no file. It offers the files in that folder, or else those of that name.
    fn unknown_file(&self, path: &str) -> Result<Error> {
        let in_checkout = self.path_in_checkout(path);
        let shown = text::printable(path);
        let path = in_checkout.as_deref().unwrap_or(path).trim().trim_start_matches("./").trim_end_matches('/');
        let folder = if matches!(path, "" | ".") { String::new() } else { format!("{path}/") };
        let mut inside = self.rows::<FileRow>(Keys::Prefix(&folder))?;
        if !inside.is_empty() {
            inside.sort_by_key(|file| file.path.matches('/').count());
            return Ok(Error::usage(format!("`{shown}` is a folder")).hint(format!("it holds {}", listed(&inside))));
        }
        let name = paths::without_extension(paths::file_name(path));
        let is_alike = |file: &str| paths::without_extension(paths::file_name(file)).eq_ignore_ascii_case(name);
        let alike = self.rows::<FileRow>(Keys::Where(&is_alike))?;
        let hint = if alike.is_empty() {
            "files that are ignored, or newer than the index, are not in it".to_owned()
        } else {
            format!("did you mean {}?", listed(&alike))
        };
        Ok(Error::usage(format!("no file `{shown}` in {}", self.at.label())).hint(hint))
    }
}

/// Turns `C:/work/app.py` into `/work/app.py`.
pub(super) fn without_drive(path: &str) -> &str {
    match path.split_once(":/") {
        Some((drive, _)) if drive.len() == 1 => &path["C:".len()..],
        _ => path,
    }
}

/// The error for a file that is asked for its symbols and has none.
pub(super) fn no_symbols_in(file: &FileRow) -> Error {
    if file.status == FileStatus::Skipped {
        return skipped(file);
    }
    Error::usage(format!("{} has no symbols", text::printable(&file.path)))
        .hint("that file is in no language that sdl parses; read it with code.read")
}

/// The error for a file whose text the index does not hold.
pub fn skipped(file: &FileRow) -> Error {
    let reason: &str = file.reason.map_or("unreadable", Into::into);
    let way_out = match file.reason {
        Some(Reason::Secret) => "files that hold credentials are never stored".to_owned(),
        Some(Reason::Oversized) => {
            format!("read it with your own tools, or raise max_file_bytes in {}", config::FILE_NAME)
        }
        _ => "read it with your own tools".to_owned(),
    };
    Error::usage(format!("the index has no text for {}", text::printable(&file.path)))
        .hint(format!("that file is skipped as {reason}; {way_out}"))
}

fn listed(files: &[FileRow]) -> String {
    let shown: Vec<_> = files.iter().take(SHOWN_CANDIDATES).map(|file| text::printable(&file.path)).collect();
    match files.len() - shown.len() {
        0 => shown.join(", "),
        left_out => format!("{}, +{left_out}", shown.join(", ")),
    }
}
