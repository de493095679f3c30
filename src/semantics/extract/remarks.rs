//! Finds the text of a file that is meant for people, and the symbol that each piece of it belongs to.
//!
//! A "note" here is the node of a comment, docstring or decorator. The other remarks are the titles of tests.
//!
//! Invariant: every remark belongs to exactly one definition. A note that leads up to a symbol belongs to that symbol,
//! and any other to the innermost symbol around it, which may be the file's top level.

use std::cmp::Reverse;
use std::iter;
use std::sync::LazyLock;

use regex::Regex;

use super::grammar::{Action, Role};
use super::node::Node;
use super::outline::Definition;
use super::tree::{Claim, Position};
use crate::base::kinds::Kind;

/// The index of the file's top level among its definitions.
const FILE: usize = 0;

/// Matches a call such as `it("adds up", ...)`, for the test frameworks whose cases are not symbols.
static TITLED_CALL: LazyLock<Regex> = LazyLock::new(|| {
    let runner = r"it|test|specify|describe|context|It|Describe|TEST_CASE|SECTION|SCENARIO|[a-z]+\.Run";
    Regex::new(&format!(r#"^(?:{runner})[ (]*("[^"\n]*"|'[^'\n]*'|`[^`\n]*`)"#)).expect("it is valid")
});

#[derive(Default)]
pub struct Remarks {
    pub all: Vec<Remark>,
    /// The first and last line of each declaration under Rust's `#[cfg(test)]`.
    pub test_lines: Vec<(u32, u32)>,
}

/// A comment, docstring, decorator or test title.
pub struct Remark {
    pub text: String,
    pub line: u32,
    /// The index, among the file's definitions, of the symbol that it belongs to.
    pub symbol: usize,
    pub is_title: bool,
}

/// Lists the titles that are in calls, then the notes, and then the titles of the tests that are symbols.
pub fn find(root: Node, definitions: &[Definition]) -> Remarks {
    let places = Places::new(definitions);
    let mut remarks = Remarks::default();

    let mut notes: Vec<Node> = Vec::new();
    for node in root.descendants() {
        let is_inside_note = notes.last().is_some_and(|note| node.start() < note.end());
        if is_inside_note {
            continue;
        }
        if matches!(node.role(), Role::Comment | Role::Decorator) || node.claimed() == Claim::Doc {
            notes.push(node);
            if let Some(declaration) = declaration_under_cfg_test(node) {
                let (last_line, _) = declaration.end_position();
                remarks.test_lines.push((node.line(), last_line));
            }
        } else if matches!(node.action(), Action::Call)
            && let Some(title) = title_in_call(node, &places)
        {
            remarks.all.push(title);
        }
    }

    for (note, symbol) in notes.iter().zip(owners_of(&notes, &places)) {
        remarks.all.push(Remark { text: note.text().into(), line: note.line(), symbol, is_title: false });
    }

    for (symbol, definition) in definitions.iter().enumerate() {
        if definition.kind == Kind::Test {
            let (line, _) = definition.start;
            for title in [&definition.owner, &definition.name] {
                remarks.all.push(Remark { text: title.clone(), line, symbol, is_title: true });
            }
        }
    }
    remarks
}

fn declaration_under_cfg_test(note: Node) -> Option<Node> {
    if note.role() != Role::Decorator || note.text() != "#[cfg(test)]" {
        return None;
    }
    note.following().find(|node| !matches!(node.role(), Role::Comment | Role::Decorator))
}

fn title_in_call(call: Node, places: &Places) -> Option<Remark> {
    let title = TITLED_CALL.captures(call.text())?.get(1)?;
    // A test that is a symbol has its own title, and those of its suites.
    if let Some(next) = places.next_from(call.start_position()) {
        let next = &places.definitions[next];
        if next.start < call.end_position() && next.kind == Kind::Test {
            return None;
        }
    }
    let symbol = places.around(call.start_position());
    Some(Remark { text: title.as_str().into(), line: call.line(), symbol, is_title: true })
}

/// For each note, the definition that it belongs to.
fn owners_of(notes: &[Node], places: &Places) -> Vec<usize> {
    let mut owners: Vec<usize> = notes.iter().map(|note| places.around(note.start_position())).collect();
    let can_lead = which_can_lead(notes, &owners, places.definitions);

    // Going upwards, a run of notes that touch hands on the symbol that its last one leads up to.
    let mut led_by_next_note = None;
    for (index, &note) in notes.iter().enumerate().rev() {
        let led = if !can_lead[index] {
            None
        } else if let Some(symbol) = symbol_directly_after(note, places) {
            Some(symbol)
        } else if notes.get(index + 1).is_some_and(|&next| touch(note, next)) {
            led_by_next_note
        } else {
            None
        };
        if let Some(symbol) = led {
            owners[index] = symbol;
        }
        led_by_next_note = led;
    }
    owners
}

/// For each note, whether it can describe what follows it. `enclosing` gives the definition around each note.
fn which_can_lead(notes: &[Node], enclosing: &[usize], definitions: &[Definition]) -> Vec<bool> {
    let mut can_lead: Vec<bool> = Vec::with_capacity(notes.len());
    for (index, &note) in notes.iter().enumerate() {
        let touches_previous = index > 0 && touch(notes[index - 1], note);
        let follows_leader = touches_previous && can_lead[index - 1];

        // A decorator that a symbol starts with, and a note that follows such a decorator, are already in their symbol.
        let starts_symbol = enclosing[index] != FILE && definitions[enclosing[index]].start == note.start_position();
        let follows_decorator = touches_previous && !follows_leader && notes[index - 1].role() == Role::Decorator;
        let is_in_header = starts_symbol || follows_decorator;

        can_lead.push((starts_its_line(note) || follows_leader) && !is_in_header && !is_about_enclosing_symbol(note));
    }
    can_lead
}

/// A docstring and Rust's `//!` are about what they are in.
fn is_about_enclosing_symbol(note: Node) -> bool {
    note.kind() == "expression_statement" || note.child("inner_doc_comment_marker").is_some()
}

/// The definition that starts on the note's last line, or on the next line if nothing else follows the note.
fn symbol_directly_after(note: Node, places: &Places) -> Option<usize> {
    let next = places.next_from(note.start_position())?;
    let (next_line, _) = places.definitions[next].start;
    let last_line = note.line() + note.text().trim_end().matches('\n').count() as u32;
    let end = end_of_text(note);
    let ends_its_line = note.source_between(end, end + 1) == "\n";
    let furthest_line = if ends_its_line { last_line + 1 } else { last_line };
    if next_line <= furthest_line { Some(next) } else { None }
}

fn starts_its_line(note: Node) -> bool {
    let (_, column) = note.start_position();
    note.source_between(note.start() - column as usize, note.start()).trim_start().is_empty()
}

/// Whether neither code nor a blank line lies between two notes.
fn touch(above: Node, below: Node) -> bool {
    let gap = above.source_between(end_of_text(above), below.start());
    gap.trim().is_empty() && gap.matches('\n').count() <= 1
}

/// Some grammars count the line break as part of a comment. This offset leaves it out.
fn end_of_text(note: Node) -> usize {
    note.start() + note.text().trim_end().len()
}

/// Finds definitions by position. A definition's "rank" is its place in `by_start`.
struct Places<'d> {
    definitions: &'d [Definition],
    /// The indexes of all definitions but the file's own, by where they start. An outer one comes before an inner one.
    by_start: Vec<usize>,
    /// For each rank, the rank of the definition around that one.
    parents: Vec<Option<usize>>,
}

impl<'d> Places<'d> {
    fn new(definitions: &'d [Definition]) -> Self {
        let mut by_start: Vec<usize> = (FILE + 1..definitions.len()).collect();
        by_start.sort_by_key(|&index| (definitions[index].start, Reverse(definitions[index].end)));
        let mut places = Self { definitions, by_start, parents: Vec::new() };
        for rank in 0..places.by_start.len() {
            let parent = places.innermost_open(rank, places.at_rank(rank).start);
            places.parents.push(parent);
        }
        places
    }

    fn at_rank(&self, rank: usize) -> &'d Definition {
        &self.definitions[self.by_start[rank]]
    }

    /// The rank of the innermost of the first `count` definitions that has not ended at `position`.
    fn innermost_open(&self, count: usize, position: Position) -> Option<usize> {
        let mut outwards = iter::successors(count.checked_sub(1), |&rank| self.parents[rank]);
        outwards.find(|&rank| position < self.at_rank(rank).end)
    }

    fn count_starting_before(&self, position: Position) -> usize {
        self.by_start.partition_point(|&index| self.definitions[index].start < position)
    }

    /// The innermost definition around a position. A comment at the end of a symbol's last line is part of it.
    fn around(&self, (line, column): Position) -> usize {
        let started = self.count_starting_before((line, column + 1));
        match self.innermost_open(started, (line, 0)) {
            Some(rank) => self.by_start[rank],
            None => FILE,
        }
    }

    /// The first definition that starts at or after a position.
    fn next_from(&self, position: Position) -> Option<usize> {
        self.by_start.get(self.count_starting_before(position)).copied()
    }
}
