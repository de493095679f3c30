//! Finds the symbols, files and stack frames that a task's text names.
//!
//! Invariant: a mention that fits several symbols or files counts for less in each, so a common name proves little.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::frames;
use super::question::title_of;
use super::shortlist::{File, Role};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::paths;
use crate::base::ranking::keep_best;
use crate::base::text::{ends_with_part, words_of};
use crate::store::Keys;
use crate::store::index::{Index, run_of};
use crate::store::tables::NameRow;

const MAX_FRAMES: usize = 20;
/// No path or URL of a file has more parts.
const MAX_PATH_PARTS: usize = 32;
/// The weight of a name that may be just an English word, against one that is written as code.
const PLAIN_WORD_WEIGHT: f64 = 0.3;
/// The weight of a module in an import or a dotted name, against a path with its extension.
const MODULE_WEIGHT: f64 = 0.3;
/// The files that stand for their folder.
const FOLDER_FILES: [&str; 3] = ["__init__", "index", "mod"];

/// Matches `add`, `Cart.add`, `Cart::add` and `Cart#add`.
static DOTTED_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[^\W\d]\w*(?:(?:\.|::|#|->)[^\W\d]\w*)*").expect("the pattern is tested"));
/// Matches `shop/cart.py`, `shop\cart.py` and `shop.cart`.
static PATH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[\w-]+(?:(?:[./\\]|::)[\w-]+)+").expect("the pattern is tested"));

#[derive(Default)]
pub struct Mentions {
    /// How surely each symbol is named: up to 1, and twice that in the title.
    pub names: BTreeMap<SymbolId, f64>,
    /// The symbols of the stack traces: 1 for the innermost, 1/2 for the next, and so on.
    pub frames: BTreeMap<SymbolId, f64>,
    files: FxHashMap<String, OfFile>,
}

#[derive(Default, Clone, Copy)]
pub struct OfFile {
    /// The most that any of its symbols has in [`Mentions::names`].
    pub by_name: f64,
    /// How surely its path or module is named, up to 1.
    pub by_path: f64,
    pub has_frame: bool,
}

/// One name in the text.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Written<'t> {
    name: &'t str,
    /// The name before the dot.
    qualifier: Option<&'t str>,
    is_code: bool,
    is_in_title: bool,
}

impl Mentions {
    pub fn find(index: &Index, text: &str, files: &[File]) -> Result<Self> {
        let _phase = tracing::info_span!("mentions").entered();
        let mut mentions = Self::default();
        mentions.add_names(index, text.trim_start())?;
        mentions.add_paths(text, files);
        for (depth, id) in frames::symbols(index, text, MAX_FRAMES)?.into_iter().enumerate() {
            mentions.file_mut(id.path()).has_frame = true;
            mentions.frames.insert(id, 1.0 / (1.0 + depth as f64));
        }
        Ok(mentions)
    }

    pub fn of_file(&self, path: &str) -> OfFile {
        self.files.get(path).copied().unwrap_or_default()
    }

    fn file_mut(&mut self, path: &str) -> &mut OfFile {
        self.files.entry(path.to_owned()).or_default()
    }

    fn add_names(&mut self, index: &Index, text: &str) -> Result<()> {
        let written = written_names(text);
        let terms: BTreeSet<String> = written.iter().map(|written| written.name.to_lowercase()).collect();
        let terms: Vec<&str> = terms.iter().map(String::as_str).collect();
        let rows = index.rows::<NameRow>(Keys::AnyOf(&terms))?;

        for written in &written {
            let meant = meant_by(written, run_of(&rows, &written.name.to_lowercase()));
            let as_code = if written.is_code { 1.0 } else { PLAIN_WORD_WEIGHT };
            let in_title = if written.is_in_title { 2.0 } else { 1.0 };
            let weight = as_code * in_title / (meant.len() as f64).sqrt();
            for id in meant {
                raise(self.names.entry(id.clone()).or_default(), weight);
                raise(&mut self.file_mut(id.path()).by_name, weight);
            }
        }
        Ok(())
    }

    fn add_paths(&mut self, text: &str, files: &[File]) {
        let mut by_last_part = FxHashMap::<&str, Vec<&str>>::default();
        for file in files {
            by_last_part.entry(paths::file_name(module_of(&file.path))).or_default().push(&file.path);
        }
        // A frame says more than its path does, and a trace passes through many files that are not at fault.
        let outside_frames = PATH.find_iter(text).filter(|found| !frames::ends_in_line_number(&text[found.end()..]));
        let written: BTreeSet<&str> = outside_frames.map(|found| found.as_str()).collect();
        for written in written {
            let parts = written.split(['.', '/', '\\', ':']).filter(|part| !part.is_empty());
            let parts: Vec<&str> = parts.take(MAX_PATH_PARTS).collect();
            let fitting = best_fitting_files(&parts, &by_last_part);
            for fit in &fitting {
                let weight = if fit.has_extension { 1.0 } else { MODULE_WEIGHT };
                raise(&mut self.file_mut(fit.path).by_path, weight / fitting.len() as f64);
            }
        }
    }
}

fn raise(value: &mut f64, at_least: f64) {
    *value = value.max(at_least);
}

fn written_names(text: &str) -> BTreeSet<Written<'_>> {
    let title_bytes = title_of(text).len();
    let mut written = BTreeSet::new();
    for found in DOTTED_NAME.find_iter(text) {
        let parts: Vec<&str> = words_of(found.as_str()).collect();
        let is_marked = text[found.end()..].starts_with(['(', '`']) || text[..found.start()].ends_with('`');
        let mut qualifier = None;
        for &name in &parts {
            let looks_like_code = name.contains('_') || name.chars().skip(1).any(char::is_uppercase);
            let is_code = parts.len() > 1 || is_marked || looks_like_code;
            written.insert(Written { name, qualifier, is_code, is_in_title: found.start() < title_bytes });
            qualifier = Some(name);
        }
    }
    written
}

/// Those of the namesakes that fit the qualifier, or else all. A test is meant only by a name that looks like code.
fn meant_by<'r>(written: &Written, namesakes: &'r [NameRow]) -> Vec<&'r SymbolId> {
    let same_case = namesakes.iter().map(|row| &row.id).filter(|id| id.name() == written.name);
    let (mut meant, others): (Vec<_>, Vec<_>) = same_case.partition(|id| Role::of(id.path()) == Role::Product);
    if meant.is_empty() && written.is_code {
        meant = others;
    }
    let Some(qualifier) = written.qualifier else { return meant };
    let is_qualified = |id: &&SymbolId| match id.qualified().rsplit_once('.') {
        Some((owner, _)) => ends_with_part(owner, qualifier, '.'),
        None => paths::without_extension(id.path()).rsplit('/').take(2).any(|part| part == qualifier),
    };
    if meant.iter().any(is_qualified) {
        meant.retain(is_qualified);
    }
    meant
}

/// The path of a file as an import would spell it: without its extension, and a folder for its index file.
fn module_of(path: &str) -> &str {
    let module = paths::without_extension(path);
    if FOLDER_FILES.contains(&paths::file_name(module)) && module.contains('/') {
        paths::parent(module)
    } else {
        module
    }
}

struct Fit<'f> {
    path: &'f str,
    shared_parts: usize,
    has_extension: bool,
}

/// The files whose paths end in the longest run of `parts`. A single part counts only with the file's extension.
fn best_fitting_files<'f>(parts: &[&str], by_last_part: &FxHashMap<&str, Vec<&'f str>>) -> Vec<Fit<'f>> {
    let mut fits = Vec::new();
    for (last, part) in parts.iter().enumerate() {
        for &path in by_last_part.get(part).into_iter().flatten() {
            let pairs = module_of(path).rsplit('/').zip(parts[..=last].iter().rev());
            let shared_parts = pairs.take_while(|(ours, theirs)| ours == *theirs).count();
            let mut after = parts[last + 1..].iter().skip_while(|part| FOLDER_FILES.contains(part));
            let has_extension = after.next() == Some(&paths::extension(path));
            if shared_parts > 1 || has_extension {
                fits.push(Fit { path, shared_parts, has_extension });
            }
        }
    }
    keep_best(&mut fits, |fit| (fit.shared_parts, Role::of(fit.path) == Role::Product));
    fits
}
