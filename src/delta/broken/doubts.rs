//! Looks in a change for signs that a name which seems to be gone now comes from somewhere that sdl cannot see: a
//! generator, a macro, a dependency or a file that is not indexed.
//!
//! Invariant: a doubt only moves a finding to the possible breaks. It never hides one.

use std::sync::Mutex;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::config;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{FileStatus, Kind};
use crate::base::paths;
use crate::base::text::whole_words;
use crate::delta::Comparison;
use crate::delta::changes::{Change, ChangeKind};
use crate::delta::files::{FileChange, Role};
use crate::semantics::extract::lexemes;
use crate::semantics::frameworks::tables::is_migration;
use crate::semantics::lang::{self, Api, Tier};
use crate::semantics::link::{Missing, Place};
use crate::store::Keys;
use crate::store::tables::{SourceRow, SymbolRow};

const IGNORE_FILES: [&str; 3] = [".gitignore", ".sdlignore", config::FILE_NAME];
const TOKEN_PASTE: &str = "##";
/// How a line starts that is a comment in some language.
const COMMENT_STARTS: [&str; 4] = ["//", "/*", "*", "# "];

pub struct Doubts<'a> {
    comparison: &'a Comparison<'a>,
    changed_ignore_file: Option<&'a FileChange>,
    changed_manifests: Vec<&'a FileChange>,
    new_migrations: Vec<&'a str>,
    /// The new files that sdl cannot link to, by their names without extension.
    unread_newcomers: FxHashMap<&'a str, &'a FileChange>,
    /// The types that gained an annotation, on themselves or on a field, with one such annotation.
    annotated_types: FxHashMap<SymbolId, &'a str>,
    /// For a file, the words on its new lines that lie outside every function and field.
    new_words: Mutex<FxHashMap<String, FxHashSet<String>>>,
}

impl<'a> Doubts<'a> {
    pub fn new(comparison: &'a Comparison<'a>) -> Self {
        let files = &comparison.files;
        let unread = files.iter().filter(|file| file.change == ChangeKind::Added && may_stand_in_unread(file));
        let added = files.iter().filter(|file| file.change == ChangeKind::Added).map(|file| file.path.as_str());
        Self {
            comparison,
            new_migrations: added.filter(|path| is_migration(path)).collect(),
            changed_ignore_file: files.iter().find(|file| IGNORE_FILES.contains(&paths::file_name(&file.path))),
            changed_manifests: files.iter().filter(|file| file.role == Role::Manifest).collect(),
            unread_newcomers: unread.map(|file| (stem(&file.path), file)).collect(),
            annotated_types: comparison.diff.changes.iter().filter_map(gained_annotation).collect(),
            new_words: Mutex::default(),
        }
    }

    /// Why the symbol that had this id at base may still be there. `change` is what the delta says of it.
    pub fn about(&self, symbol: &SymbolId, missing: &Missing, change: Option<&Change>) -> Result<Option<String>> {
        let path = symbol.path();
        let has_new_place = self.comparison.diff.id_at_head(symbol) != symbol;
        if self.comparison.is_deleted(path) {
            return Ok(if has_new_place { None } else { self.about_deleted_file(path) });
        }
        if let Some(old) = change.and_then(|change| change.before.as_ref())
            && (old.symbol.kind.is_callable() || old.hashes.body != 0)
            && !has_new_place
            && let Some(annotation) = self.annotated_types.get(&SymbolId::new(path, old.symbol.owner_name()))
        {
            return Ok(Some(format!("{annotation} may generate it")));
        }
        if let Some(old) = change.and_then(|change| change.before.as_ref())
            && self.wrapped_namesake(&old.symbol)?
        {
            return Ok(Some("it wrapped a method of the same name".into()));
        }
        if Api::of_path(path).wraps_namesake.is_some()
            && change.is_some_and(|change| change.kind == Kind::Method)
            && let Some(migration) = self.new_migration_with(missing.name.trim_end_matches(['?', '=']))?
        {
            return Ok(Some(format!("{migration} may make it a column")));
        }
        let has_macros = lang::of_path(path).is_some_and(|language| language.rules.textual_includes);
        if has_macros && self.has_new_word(path, TOKEN_PASTE)? {
            return Ok(Some(format!("a macro of {path} may put its name together")));
        }
        let looked_in = if let Place::Module(module) = &missing.place { module.path() } else { path };
        let is_still_declared = change.is_none_or(|change| change.change == ChangeKind::Modified) && looked_in == path;
        if !is_still_declared && self.has_new_word(looked_in, &missing.name)? {
            return Ok(Some(format!("a new line of {looked_in} may define it")));
        }
        Ok(None)
    }

    fn wrapped_namesake(&self, old: &SymbolRow) -> Result<bool> {
        let (Some(wraps), Kind::Method) = (Api::of_path(&old.path).wraps_namesake, old.kind) else { return Ok(false) };
        let Some(source) = self.comparison.base.row::<SourceRow>(&old.path)? else { return Ok(false) };
        Ok(source.text.lines().take(old.end_line as usize).skip(old.start_line as usize - 1).any(wraps))
    }

    fn new_migration_with(&self, word: &str) -> Result<Option<&'a str>> {
        for &path in &self.new_migrations {
            let source = self.comparison.head.row::<SourceRow>(path)?;
            if source.is_some_and(|source| whole_words(&source.text, word).next().is_some()) {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    fn about_deleted_file(&self, path: &str) -> Option<String> {
        if let Some(newcomer) = self.unread_newcomers.get(stem(path)) {
            return Some(format!("{} may take its place", newcomer.path));
        }
        if let Some(ignore_file) = self.changed_ignore_file {
            return Some(format!("{} changed, so its file may only be left out", ignore_file.path));
        }
        let rules = lang::of_path(path)?.rules;
        let manifest =
            self.changed_manifests.iter().find(|file| (rules.is_project_file)(paths::file_name(&file.path)))?;
        if !Api::of_path(path).usage.shares_packages {
            return None;
        }
        Some(format!("{} changed, so a dependency may have it", manifest.path))
    }

    fn has_new_word(&self, path: &str, word: &str) -> Result<bool> {
        let mut by_file = self.new_words.lock().expect("no holder panics");
        if !by_file.contains_key(path) {
            by_file.insert(path.to_owned(), self.read_new_words(path)?);
        }
        Ok(by_file[path].contains(word))
    }

    /// A macro call, a table of lazy imports or an assignment to `module.exports` puts its names on such a line.
    fn read_new_words(&self, path: &str) -> Result<FxHashSet<String>> {
        let Comparison { base, head, .. } = self.comparison;
        let mut words = FxHashSet::default();
        let (Some(old), Some(new)) = (base.row::<SourceRow>(path)?, head.row::<SourceRow>(path)?) else {
            return Ok(words);
        };
        let old_lines: FxHashSet<&str> = old.text.lines().map(str::trim).collect();
        let mut lines: Vec<&str> = new.text.lines().map(str::trim).collect();
        // A macro that pastes tokens can make any name from a new line that calls or defines it.
        let is_new_macro_line =
            |line: &&str| !old_lines.contains(line) && (line.contains(TOKEN_PASTE) || line.ends_with('\\'));
        if new.text.contains(TOKEN_PASTE) && lines.iter().any(is_new_macro_line) {
            words.insert(TOKEN_PASTE.to_owned());
        }
        for symbol in head.rows::<SymbolRow>(Keys::Prefix(&SymbolId::new(path, "")))? {
            let is_understood = symbol.kind.is_callable() || symbol.kind.is_field_or_variant();
            let last_line = if is_understood { symbol.end_line } else { symbol.start_line };
            if !symbol.id.is_top_level()
                && let Some(inside) = lines.get_mut(symbol.start_line as usize - 1..last_line as usize)
            {
                inside.fill("");
            }
        }
        for line in lines {
            if !old_lines.contains(line) && may_define_a_name(line) {
                words.extend(lexemes::split(line).iter().map(|word| word.trim_matches(['"', '\'']).to_owned()));
            }
        }
        Ok(words)
    }
}

/// The names of an import or a list of exports are understood, and a comment defines nothing.
fn may_define_a_name(line: &str) -> bool {
    let is_comment = COMMENT_STARTS.iter().any(|start| line.starts_with(start));
    !is_comment
        && line.contains(['(', ':', '"', '\''])
        && !line.split(' ').take(3).any(|word| matches!(word, "import" | "export" | "use"))
}

fn stem(path: &str) -> &str {
    paths::file_name(path).split('.').next().unwrap_or_default()
}

fn may_stand_in_unread(file: &FileChange) -> bool {
    let is_deep = lang::of_path(&file.path).is_some_and(|language| language.tier() != Tier::Basic);
    file.role != Role::Documentation && !(is_deep && file.status == FileStatus::Parsed)
}

/// The type that a change annotates anew, by its id without a suffix, and the annotation.
fn gained_annotation(change: &Change) -> Option<(SymbolId, &str)> {
    let new = change.after.as_ref()?;
    let type_name = match change.kind {
        Kind::Field => new.symbol.owner_name(),
        kind if kind.is_class_like() => &new.symbol.qualified,
        _ => return None,
    };
    let old = change.before.as_ref().map_or(&[][..], |old| &old.card.decorators);
    let gained = new.card.decorators.iter().find(|decorator| !old.contains(decorator))?;
    Some((SymbolId::new(&new.symbol.path, type_name), gained))
}
