//! Writes a card as a model reads it, in as few tokens as will still lead to each symbol that it lists.
//!
//! ```text
//! shop.py:Till.total method L3-5 etag 9f2c41d07a
//! def total(self, prices)
//! Adds up the prices.
//! calls: rounded, tax.py:rate, exempt
//! callers: checkout L12, +2
//! ```
//!
//! Invariant: in a list, a symbol without a path is in the file named before it, or else in the card's own file.

use std::slice;

use super::lines::{join_first, join_with_rest};
use crate::base::ids::SymbolId;
use crate::base::kinds::{Kind, Visibility};
use crate::base::{paths, text};
use crate::query::cards::card::{Card, List};

/// Overloads, decorators, invariants and effects past this many are in the JSON only.
const MAX_SHOWN_OF_A_KIND: usize = 3;
/// An edge's confidence is shown if it is below this.
const SURE_CONFIDENCE: f64 = 0.75;
/// The folders that a path shares with the card's own are left out if they are this many, as Java's packages are.
const DEEP_FOLDERS: usize = 5;

pub fn render(card: &Card) -> String {
    let mut writer = CardWriter { card, text: String::new() };
    writer.heading();
    writer.declaration();
    writer.behaviour();
    writer.bases();
    writer.contents();
    writer.dependencies();
    writer.dependents();
    writer.requirements();
    writer.tests();
    writer.note_on_callers();
    writer.memories();
    writer.place();
    writer.text
}

/// Adds the parts of a card to `text`, one method for each. A part with nothing to say adds no line.
struct CardWriter<'c> {
    card: &'c Card,
    text: String,
}

impl CardWriter<'_> {
    fn heading(&mut self) {
        let card = self.card;
        let mut heading = format!("{} ", card.symbol_id);
        if card.visibility != Visibility::Public {
            heading += &format!("{} ", card.visibility);
        }
        if card.required == Some(true) {
            heading += "required ";
        }
        heading += &format!("{} L{}-{}", card.kind, card.range.start_line, card.range.end_line);
        for role in card.roles.iter().filter(|role| **role != "test") {
            heading += &format!(" {role}");
        }
        match card.metrics.churn30d {
            Some(0 | 1) => {}
            Some(commits) => heading += &format!(" churn {commits}"),
            None => heading += " churn unknown",
        }
        self.line(&format!("{heading} etag {}", card.etag));
    }

    /// The decorators, overloads, signature and summary.
    fn declaration(&mut self) {
        let card = self.card;
        self.first_lines(&card.decorators, "decorators");
        self.first_lines(&card.signature.overloads, "overloads");
        self.line(&card.signature.text);
        if let Some(summary) = &card.summary {
            let origin = if card.summary_model.is_some() { "(llm) " } else { "" };
            self.line(&format!("{origin}{summary}"));
        }
    }

    fn behaviour(&mut self) {
        let card = self.card;
        for (label, entries) in [("invariants", &card.invariants), ("effects", &card.side_effects)] {
            if !entries.is_empty() {
                self.line(&format!("{label}: {}", join_first(entries.iter().cloned(), MAX_SHOWN_OF_A_KIND, "; ")));
            }
        }
    }

    fn bases(&mut self) {
        let card = self.card;
        let label = if matches!(card.kind, Kind::Method | Kind::Field) { "overrides" } else { "inherits" };
        self.plain_symbols(label, &card.deps.inherits);
    }

    /// The fields and members. A type's members go without its name.
    fn contents(&mut self) {
        let card = self.card;
        self.list("fields", &card.fields.items, card.fields.left_out());
        if card.kind == Kind::Module {
            self.plain_symbols("members", &card.members);
            return;
        }
        let members: Vec<Entry> = card.members.items.iter().map(Entry::plain).collect();
        let names = abbreviate(&members, Scope::Type(&card.symbol_id), SymbolId::as_str);
        self.list("members", &names, card.members.left_out());
    }

    fn dependencies(&mut self) {
        let card = self.card;
        let deps = &card.deps;
        self.plain_symbols("imports", &deps.imports);

        let calls = deps.calls.items.iter().map(|id| Entry::with_doubt(id, card));
        self.symbols("calls", calls.collect(), deps.calls.left_out());

        let uses = deps.uses.items.iter().filter(|id| !is_in_signature(id, card));
        self.symbols("uses", uses.map(|id| Entry::with_doubt(id, card)).collect(), deps.uses.left_out());
    }

    fn dependents(&mut self) {
        let card = self.card;
        let callers = card.callers.items.iter().map(|id| Entry::with_call_line(id, card));
        self.symbols("callers", callers.collect(), card.callers.left_out());

        let mut shown = card.callers.items.clone();
        if let Some(writers) = &card.writers {
            self.plain_symbols("set by", writers);
            shown.extend_from_slice(&writers.items);
        }
        let other_users = card.users.items.iter().filter(|id| !shown.contains(id));
        self.symbols("used by", other_users.map(Entry::plain).collect(), card.users.left_out());

        let label = if matches!(card.kind, Kind::Method | Kind::Field) { "overridden by" } else { "subtypes" };
        self.plain_symbols(label, &card.implementations);
    }

    /// The items of the requirements that the symbol's comments name.
    fn requirements(&mut self) {
        if let Some(items) = &self.card.artifacts {
            self.list("specs", &items.items, items.left_out());
        }
    }

    /// Names one test file that the callers and users do not show already, and counts the others.
    fn tests(&mut self) {
        let card = self.card;
        let tests = &card.metrics.test_refs;
        let is_shown = |file: &str| card.callers.items.iter().chain(&card.users.items).any(|id| id.starts_with(file));
        if let Some(file) = tests.items.iter().find(|file| !is_shown(file)) {
            self.list("tests", slice::from_ref(file), tests.total - 1);
        }
    }

    /// Says plainly that there are no callers only if nothing could be one.
    fn note_on_callers(&mut self) {
        let card = self.card;
        if card.metrics.more_by_name > 0 {
            self.line(&format!("{} more by name", card.metrics.more_by_name));
            return;
        }
        if card.callers.total > 0 || !card.kind.is_callable() || card.kind == Kind::Test {
            return;
        }
        let is_override = card.kind == Kind::Method && card.deps.inherits.total > 0;
        self.line(if is_override || card.users.total > 0 { "callers: none directly" } else { "callers: none" });
    }

    fn memories(&mut self) {
        let Some(memories) = &self.card.memories else { return };
        for memory in &memories.items {
            self.line(&format!("memory {memory}"));
        }
        self.count_rest(memories.left_out(), "in memory.surface");
    }

    /// The symbol's cluster, and the processes that run through it.
    fn place(&mut self) {
        let Some(place) = &self.card.place else { return };
        if let Some(cluster) = &place.cluster {
            self.line(&format!("cluster: {cluster}"));
        }
        for process in &place.processes {
            let chain: String = process.chain.iter().map(|id| format!(" > {}", id.key())).collect();
            self.line(&format!("process: {} {}{chain}", process.entry.trigger, process.entry.symbol_id));
        }
        self.count_rest(place.processes_total - place.processes.len(), "processes");
    }

    fn plain_symbols(&mut self, label: &str, ids: &List<SymbolId>) {
        self.symbols(label, ids.items.iter().map(Entry::plain).collect(), ids.left_out());
    }

    /// A list of symbols that may be in any file.
    fn symbols(&mut self, label: &str, entries: Vec<Entry>, left_out: usize) {
        let file = &self.card.file;
        let names = abbreviate(&entries, Scope::File(file), |id| without_shared_folders(id, file));
        self.list(label, &names, left_out);
    }

    /// A line such as `fields: name, price, +3`.
    fn list(&mut self, label: &str, shown: &[String], left_out: usize) {
        if !shown.is_empty() || left_out > 0 {
            self.line(&format!("{label}: {}", join_with_rest(shown, left_out, ", ")));
        }
    }

    /// The first few of `lines`, and then a line such as `+2 overloads`.
    fn first_lines(&mut self, lines: &[String], noun: &str) {
        for line in lines.iter().take(MAX_SHOWN_OF_A_KIND) {
            self.line(line);
        }
        self.count_rest(lines.len().saturating_sub(MAX_SHOWN_OF_A_KIND), noun);
    }

    fn count_rest(&mut self, left_out: usize, what: &str) {
        if left_out > 0 {
            self.line(&format!("+{left_out} {what}"));
        }
    }

    fn line(&mut self, line: &str) {
        if !line.is_empty() {
            self.text += &text::printable(line);
            self.text.push('\n');
        }
    }
}

/// Whether the card's signature shows `id` already, as it does for a parameter's type from the same file.
fn is_in_signature(id: &SymbolId, card: &Card) -> bool {
    id.path() == card.file && text::words_of(&card.signature.text).any(|word| word == id.key())
}

/// A symbol in one of a card's lists.
struct Entry<'c> {
    id: &'c SymbolId,
    /// What follows its name, with the space before it.
    remark: String,
}

impl<'c> Entry<'c> {
    fn plain(id: &'c SymbolId) -> Self {
        Self { id, remark: String::new() }
    }

    /// A dependency, with the confidence of its edge if that is low.
    fn with_doubt(id: &'c SymbolId, card: &Card) -> Self {
        match card.confidence.get(id) {
            Some(&confidence) if confidence < SURE_CONFIDENCE => Self { id, remark: format!(" ({confidence})") },
            _ => Self::plain(id),
        }
    }

    /// A caller, with the line of its first call.
    fn with_call_line(id: &'c SymbolId, card: &Card) -> Self {
        match card.call_lines.get(id).and_then(|lines| lines.first()) {
            Some(line) => Self { id, remark: format!(" L{line}") },
            None => Self::plain(id),
        }
    }
}

/// Where the reader of a list takes a name without a path to be.
#[derive(Clone, Copy)]
enum Scope<'c> {
    File(&'c str),
    Type(&'c SymbolId),
}

impl Scope<'_> {
    /// What is left of `id` if it is in this scope: `Cart.add` in its file, and `add` in its type.
    fn relative_name(self, id: &SymbolId) -> Option<&str> {
        match self {
            Self::File(path) if id.path() == path => Some(id.key()),
            Self::Type(owner) if id.path() == owner.path() => id.key().strip_prefix(owner.key())?.strip_prefix('.'),
            _ => None,
        }
    }
}

/// Names each of `entries`. Those in `scope` come first, and the others are grouped by file. Only the first of
/// each file has its path, as `with_path` writes it.
fn abbreviate<'c>(
    entries: &[Entry<'c>],
    mut scope: Scope<'c>,
    with_path: impl Fn(&'c SymbolId) -> &'c str,
) -> Vec<String> {
    let mut ordered: Vec<&Entry> = entries.iter().collect();
    ordered.sort_by_key(|entry| {
        let is_elsewhere = scope.relative_name(entry.id).is_none();
        let first_of_its_file = entries.iter().position(|other| other.id.path() == entry.id.path());
        (is_elsewhere, first_of_its_file)
    });

    let mut names = Vec::with_capacity(ordered.len());
    for Entry { id, remark } in ordered {
        let name = match scope.relative_name(id) {
            // A file's top level has an empty key. It keeps its path if nothing else would be left of it.
            Some(name) if !name.is_empty() || !remark.is_empty() => name,
            _ => {
                scope = Scope::File(id.path());
                with_path(id)
            }
        };
        names.push(format!("{name}{remark}"));
    }
    names
}

/// `id` without the folders that its path shares with `file`, if those are a long run.
fn without_shared_folders<'c>(id: &'c SymbolId, file: &str) -> &'c str {
    let shared = paths::shared_depth(paths::parent(file), paths::parent(id.path()));
    if shared < DEEP_FOLDERS {
        return id;
    }
    let shared_bytes: usize = id.path().split_inclusive('/').take(shared).map(str::len).sum();
    &id[shared_bytes..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_colon_in_a_path_does_not_make_two_files_one() {
        let ids = [
            SymbolId::new("v1.0:old/a.py", "f"),
            SymbolId::new("v1.0:old/b.py", "g"),
            SymbolId::new("v1.0:old/a.py", "h"),
            SymbolId::new("main.py", "run"),
        ];
        let entries: Vec<Entry> = ids.iter().map(Entry::plain).collect();
        let names = abbreviate(&entries, Scope::File("main.py"), SymbolId::as_str);
        assert_eq!(names, ["run", "v1.0:old/a.py:f", "h", "v1.0:old/b.py:g"]);
    }
}
