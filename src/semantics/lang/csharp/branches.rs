//! Makes the code in the `#elif` and `#else` branches of a C# file count, which the grammar leaves as text.
//!
//! Where each branch holds whole statements or declarations, the parser is made to read them one after the other.
//! In any other branch, each name is recorded as a mention, and so becomes a candidate.
//!
//! Invariant: only directives are hidden from the parser, and never code.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;

use crate::semantics::extract::{Collector, Masked, Node, Tree};

/// An `#if` whose `#endif` has not come yet.
struct Conditional {
    /// Where its `#elif` and `#else` lines are.
    dividers: Vec<Range<usize>>,
    /// How many brackets were open at the `#if`.
    depth: i64,
    /// Whether each directive so far stands between two statements or declarations.
    is_between_statements: bool,
}

/// What is known of the code up to some line.
#[derive(Default)]
struct Scan {
    open: Vec<Conditional>,
    /// The dividers of the conditionals that have just ended, which the next line of code can still rule out.
    pending: Vec<Range<usize>>,
    hidden: Vec<Range<usize>>,
    depth: i64,
    is_inside_statement: bool,
    /// Whether a namespace has been declared, after which no other branch can start the file again.
    has_namespace: bool,
}

/// Hides each `#elif` and `#else` whose branches can be read in a row.
pub fn mask(text: &str) -> Masked<'_> {
    let mut masked = Cow::Borrowed(text.as_bytes());
    if memmem::find(text.as_bytes(), b"#el").is_some() {
        let mut scan = Scan::default();
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            scan.line(line.trim_start_matches('\u{feff}').trim(), start..start + line.trim_end().len());
            start += line.len();
        }
        for divider in scan.hidden.into_iter().chain(scan.pending) {
            masked.to_mut()[divider].fill(b' ');
        }
    }
    Masked { text: masked, hidden_words: Vec::new() }
}

impl Scan {
    fn line(&mut self, line: &str, place: Range<usize>) {
        let Some(directive) = line.strip_prefix('#').map(str::trim_start) else {
            return self.code(line.split("//").next().unwrap_or(line).trim_end());
        };
        if directive.starts_with("if") {
            let is_between_statements = !self.is_inside_statement;
            self.open.push(Conditional { dividers: Vec::new(), depth: self.depth, is_between_statements });
            return;
        }
        let is_divider = directive.starts_with("el");
        if !is_divider && !directive.starts_with("endif") {
            return;
        }
        let Some(mut conditional) = self.open.pop() else { return };
        conditional.is_between_statements &= !self.is_inside_statement && self.depth == conditional.depth;
        if is_divider {
            self.depth = conditional.depth;
            conditional.dividers.push(place);
            self.open.push(conditional);
        } else if conditional.is_between_statements {
            self.pending.append(&mut conditional.dividers);
        }
    }

    fn code(&mut self, code: &str) {
        if code.is_empty() || code.starts_with('*') || code.starts_with("/*") {
            return;
        }
        let first_word = code.split(|letter: char| !letter.is_alphanumeric()).next().unwrap_or("");
        let continues_statement = matches!(first_word, "else" | "catch" | "finally");
        let restarts_file = self.has_namespace && self.depth == 0 && matches!(first_word, "using" | "namespace");
        if continues_statement {
            self.pending.clear();
        }
        self.hidden.append(&mut self.pending);
        if let Some(conditional) = self.open.last_mut()
            && (restarts_file
                || (continues_statement && conditional.depth == self.depth && !conditional.dividers.is_empty()))
        {
            conditional.is_between_statements = false;
        }
        self.has_namespace |= first_word == "namespace";
        self.depth += code.matches(['{', '(', '[']).count() as i64 - code.matches(['}', ')', ']']).count() as i64;
        self.is_inside_statement = !code.ends_with([';', '{', '}']);
    }
}

/// Records the names in the branches that are still text.
pub fn mention_unread_names(out: &mut Collector, root: Node) {
    if memmem::find(root.text().as_bytes(), b"#el").is_none() {
        return;
    }
    for branch in root.descendants().filter(|node| node.kind() == "preproc_else") {
        let without_directive = |line| if str::trim_start(line).starts_with('#') { "" } else { line };
        let code = branch.text().lines().map(without_directive).collect::<Vec<_>>().join("\n");
        let Ok(tree) = Tree::parse(root.grammar(), &code, branch.line()) else { continue };
        for name in tree.root().descendants().filter(|node| node.kind() == "identifier") {
            out.mention(name.text(), name);
        }
    }
}
