//! Applies `[api]` of `sdl.toml`, which comes ahead of what manifests and conventions say.
//!
//! Invariant: both sides are judged by the head's settings, so a change of the settings alone breaks nothing.

use ignore::gitignore::Gitignore;

use crate::base::config::ApiSettings;
use crate::base::error::Result;
use crate::base::paths;
use crate::source::{compile_configured, lists};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{ExportRow, PublicNameRow};

pub struct Overrides {
    is_application: bool,
    include: Gitignore,
    exclude: Gitignore,
}

impl Overrides {
    pub fn new(settings: &ApiSettings) -> Result<Self> {
        Ok(Self {
            is_application: settings.application,
            include: compile_configured(&settings.include)?,
            exclude: compile_configured(&settings.exclude)?,
        })
    }

    pub fn excludes(&self, path: &str) -> bool {
        lists(&self.exclude, path)
    }

    /// A pattern for a folder does not make the tests in it public.
    pub fn includes(&self, path: &str) -> bool {
        lists(&self.include, path) && !self.excludes(path) && !paths::is_test(path)
    }

    /// Whether the settings say that outsiders do not import the file.
    pub fn closes(&self, path: &str) -> bool {
        self.excludes(path) || (self.is_application && !self.includes(path))
    }

    /// Whether a name that a package publishes is still public under the settings.
    pub fn keeps(&self, name: &PublicNameRow) -> bool {
        !self.closes(name.via.as_deref().unwrap_or(name.symbol.path())) && !self.excludes(name.symbol.path())
    }

    /// The exports of the included files, sorted by symbol. The path of such a file serves as the name of its module.
    pub fn included_names(&self, index: &Index) -> Result<Vec<PublicNameRow>> {
        let mut names = Vec::new();
        if self.include.is_empty() {
            return Ok(names);
        }
        for export in index.rows::<ExportRow>(Keys::Where(&|path| self.includes(path)))? {
            let symbol = export.symbol.unwrap_or_else(|| export.path.top_level());
            let via = if symbol.path() == export.path.as_str() { None } else { Some(export.path.to_string()) };
            let module = paths::without_extension(&export.path).to_owned();
            names.push(PublicNameRow { symbol, package: String::new(), module, name: export.name, via });
        }
        names.retain(|name| self.keeps(name));
        names.sort_by(|a, b| a.symbol.cmp(&b.symbol));
        Ok(names)
    }
}
