//! Finds the files that a change has left with conflict markers, or with syntax errors that they did not have.
//!
//! Invariant: an error is certain only where the grammar can be trusted. Elsewhere it may be valid code that the
//! grammar lacks, and is a possible break.

use rustc_hash::{FxHashMap, FxHashSet};

use super::suspects::Suspects;
use super::{Breaks, Fault};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{FileStatus, Reason};
use crate::base::paths;
use crate::base::rules::UseRule;
use crate::delta::Comparison;
use crate::delta::changes::ChangeKind;
use crate::delta::files::{FileChange, Role};
use crate::semantics::extract::Node;
use crate::semantics::lang::usage::TrustedErrors;
use crate::semantics::lang::{self, Language, Tier};
use crate::store::Keys;
use crate::store::index::find;
use crate::store::tables::{FileRow, SourceRow};

/// The folders whose files may be wrong on purpose.
const FIXTURE_FOLDERS: [&str; 5] = ["testdata", "fixtures", "__fixtures__", "test_data", "snapshots"];

pub fn new_errors(comparison: &Comparison) -> Result<Breaks> {
    let Comparison { base, head, files, .. } = comparison;
    let present: Vec<&FileChange> = files.iter().filter(|file| file.change != ChangeKind::Removed).collect();
    let paths: Vec<&str> = present.iter().map(|file| file.path.as_str()).collect();
    let old_rows = base.rows::<FileRow>(Keys::AnyOf(&paths))?;
    let mut new_rows = head.rows::<FileRow>(Keys::AnyOf(&paths))?;
    new_rows.retain(may_be_faulty);
    let paths: Vec<&str> = new_rows.iter().map(|file| file.path.as_str()).collect();
    let sources = head.rows::<SourceRow>(Keys::AnyOf(&paths))?;

    let mut breaks = Breaks::default();
    for file in present {
        let Some(new) = find(&new_rows, &file.path) else { continue };
        let text = find(&sources, &file.path).map_or("", |source| &source.text);
        let was_sound = find(&old_rows, &file.path).is_some_and(|old| old.reason.is_none());
        let mut found = None;
        if let Some(line) = conflict_line(text) {
            let had_conflict = base.row::<SourceRow>(&file.path)?.is_some_and(|old| conflict_line(&old.text).is_some());
            if !had_conflict {
                found = Some((line, conflict(file)));
            }
        } else if was_sound {
            found = syntax_error(new, text);
        }
        if let Some((line, mut fault)) = found {
            if file.path.split('/').any(|folder| FIXTURE_FOLDERS.contains(&folder)) || is_test_data(file) {
                fault.doubt = Some("a test may want it so".into());
            }
            breaks.add(line, file.path.top_level(), fault);
        }
    }
    Ok(breaks)
}

/// The files that a change has left with errors, in which the parser may have misread declarations.
pub struct Damage {
    certain: FxHashSet<String>,
    /// The line of the first error, where that may be the grammar's.
    possible: FxHashMap<String, u32>,
}

impl Damage {
    pub fn of(errors: &Breaks) -> Self {
        Self {
            certain: errors.certain.iter().map(|error| error.file.to_string()).collect(),
            possible: errors.possible.iter().map(|error| (error.file.to_string(), error.line)).collect(),
        }
    }

    /// Whether a symbol may only seem to have changed.
    pub fn may_explain(&self, symbol: &SymbolId, suspects: &Suspects) -> bool {
        let new = suspects.change_of_interface(symbol).and_then(|change| change.after.as_ref());
        let starts_with_error = new.is_some_and(|new| self.possible.get(symbol.path()) == Some(&new.symbol.start_line));
        starts_with_error || self.certain.contains(symbol.path())
    }
}

/// Markers in a file that parses are inside a string or a comment. Only the scripts of a component are parsed.
fn may_be_faulty(file: &FileRow) -> bool {
    let is_deep = language_of(file).is_some_and(|language| language.tier() == Tier::Deep);
    file.status != FileStatus::Skipped && !(is_deep && file.status == FileStatus::Parsed)
}

fn language_of(file: &FileRow) -> Option<&'static Language> {
    lang::named(file.language.as_ref()?)
}

fn is_test_data(file: &FileChange) -> bool {
    paths::is_test(&file.path) && file.role != Role::Code
}

/// The first line of the first whole conflict.
fn conflict_line(text: &str) -> Option<u32> {
    let mut lines = (1..).zip(text.lines());
    let (first, _) = lines.find(|(_, line)| line.starts_with("<<<<<<< "))?;
    lines.find(|(_, line)| line.trim_end() == "=======")?;
    lines.find(|(_, line)| line.starts_with(">>>>>>> "))?;
    Some(first)
}

fn conflict(file: &FileChange) -> Fault {
    let doubt = if file.role == Role::Documentation { Some("the text may be about them".into()) } else { None };
    Fault {
        target: file.path.top_level(),
        rule: UseRule::ConflictMarkers,
        reason: "there are conflict markers".into(),
        doubt,
    }
}

/// The line and the fault of a file that no longer parses.
fn syntax_error(file: &FileRow, text: &str) -> Option<(u32, Fault)> {
    let mut fault = Fault {
        target: SymbolId::new(&file.path, ""),
        rule: UseRule::SyntaxError,
        reason: "the file no longer parses".into(),
        doubt: Some("sdl's grammar may be at fault".into()),
    };
    if file.reason == Some(Reason::BrokenManifest) {
        fault.reason = format!("{}: {}", fault.reason, file.detail.as_deref().unwrap_or_default());
        return Some((1, fault));
    }
    if file.reason != Some(Reason::SyntaxErrors) {
        return None;
    }
    let language = language_of(file)?;
    let code = language.embedded_code(text);
    let (language, text) = code.as_ref().map_or((language, text), |code| (code.language, &code.text));
    let tree = language.parse(text)?;
    let is_certain = match language.api.usage.trusted_errors {
        TrustedErrors::All => true,
        TrustedErrors::UnpairedBrackets => has_unpaired_brackets(tree.root()),
        TrustedErrors::None => false,
    };
    if is_certain {
        fault.doubt = None;
    }
    Some((first_error(tree.root()).map_or(1, Node::line), fault))
}

/// The first node that the parser skipped, or a token that it made up.
fn first_error(root: Node) -> Option<Node> {
    let is_made_up = |node: &Node| node.start() == node.end() && node.kind().is_empty();
    root.descendants().find(|node| node.kind() == "ERROR" || is_made_up(node))
}

fn has_unpaired_brackets(root: Node) -> bool {
    let mut open = 0_i64;
    for mark in root.descendants().filter(|node| node.is_leaf() && node.kind().is_empty()) {
        open += mark.text().matches(['(', '[', '{']).count() as i64;
        open -= mark.text().matches([')', ']', '}']).count() as i64;
    }
    open != 0
}
