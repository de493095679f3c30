//! Makes a symbol's skeleton, the second rung of the ladder: signatures and control flow, without the statements
//! between them.
//!
//! Invariant: each line keeps the number that it has in the file, so a reader can ask for a window at that place.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::announced::announced;
use super::excerpt::{LINE_CHARS, Line, indentation};
use super::source::Source;
use crate::base::error::Result;
use crate::base::kinds::{Kind, Visibility};
use crate::base::redact::redact;
use crate::base::text;
use crate::semantics::extract::{Node, Role};
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{CardRow, SymbolRow};

/// Past this, a type or file shows signatures alone, and then only the names of its private members.
const USUAL_TOKENS: usize = 300;
/// What the number and the end of a line add to its cost.
const TOKENS_PER_LINE: usize = 2;
const CONTROL_LINE_CHARS: usize = 120;

/// The words that steer control in any of the languages.
const KEYWORDS: &str = "if elif elsif elseif else unless for foreach while until do loop repeat switch match case when \
    default select try catch except finally rescue ensure guard defer go with return throw raise yield break continue goto";
/// The kinds of nodes in which such a word does not steer statements, as in `export default` and `impl A for B`.
const NOT_CONTROL_FLOW: [&str; 9] = [
    "export_statement",
    "impl_item",
    "modifiers",
    "for_in_clause",
    "if_clause",
    "conditional_expression",
    "default_method_clause",
    "default_expression",
    "try_operator",
];
/// The kinds of branches that start with no keyword.
const ARMS: [&str; 4] = ["match_arm", "when_entry", "switch_expression_arm", "match_conditional_expression"];

pub struct Skeleton {
    pub lines: Vec<Line>,
    /// It is false if the control flow was left out to save tokens.
    pub has_control_flow: bool,
}

/// The texts of some lines, by their numbers.
type Lines = BTreeMap<u32, String>;

/// What is declared inside a symbol.
#[derive(Default)]
struct Declarations {
    signatures: Lines,
    /// A shorter text for each line of `signatures` that declares nothing but one private member.
    private_names: Lines,
    /// The lines of the members that are left out because they are not exported.
    hidden: Vec<RangeInclusive<u32>>,
}

pub fn skeleton(index: &Index, source: &Source, symbol: &SymbolRow, exported_only: bool) -> Result<Skeleton> {
    let Declarations { mut signatures, private_names, hidden } = declarations(index, source, symbol, exported_only)?;
    let tree = source.tree();
    if let Some(tree) = &tree
        && symbol.name.is_empty()
    {
        for (number, text) in announced(tree.root(), &symbol.path) {
            signatures.entry(number).or_insert(text);
        }
    }

    let mut with_control_flow = signatures.clone();
    if let Some(tree) = &tree {
        let span = source.lines_of(symbol);
        for number in tree.root().descendants().filter(|node| steers_control(*node)).map(Node::line) {
            if span.contains(&number) && !hidden.iter().any(|lines| lines.contains(&number)) {
                with_control_flow.entry(number).or_insert_with(|| control_line(source.line(number)));
            }
        }
    }

    let has_control_flow = symbol.kind.is_callable() || fits(&with_control_flow) || signatures.len() <= 1;
    if !fits(&signatures) {
        signatures.extend(private_names);
    }
    let shown = if has_control_flow { with_control_flow } else { signatures };
    let lines = shown.into_iter().map(|(number, text)| Line { number, text: text::clip(text, LINE_CHARS) }).collect();
    Ok(Skeleton { lines, has_control_flow })
}

fn declarations(index: &Index, source: &Source, symbol: &SymbolRow, exported_only: bool) -> Result<Declarations> {
    let top_level = symbol.path.top_level();
    let cards = index.rows::<CardRow>(Keys::Prefix(&top_level))?;
    let mut declared = index.rows::<SymbolRow>(Keys::Prefix(&top_level))?;
    declared.retain(|other| !other.name.is_empty() && (other.id == symbol.id || encloses(symbol, other)));
    declared.sort_by_key(|other| (other.start_line, other.start_column));

    let mut found = Declarations::default();
    // The qualified names of the fields that the lines of their types list.
    let mut listed_fields = BTreeSet::new();
    let mut aliases = BTreeSet::new();
    for member in &declared {
        let Some(card) = find(&cards, &member.id) else { continue };
        let is_subject = member.id == symbol.id;
        listed_fields.extend(card.field_names().map(|name| format!("{}.{name}", member.qualified)));
        // An alias spells out its fields. They get lines only if it is the subject, and too long to show them all.
        if member.kind == Kind::Type && !(is_subject && card.signature.ends_with('…')) {
            aliases.insert(member.qualified.as_str());
        }
        let is_shown_already = listed_fields.contains(&member.qualified) || aliases.contains(member.owner_name());
        if member.kind.is_field_or_variant() && !is_subject && is_shown_already {
            continue;
        }
        if exported_only && !card.exported && !is_subject {
            found.hidden.push(member.start_line..=member.end_line);
            continue;
        }
        let number = member.start_line;
        if let Some(shared_line) = found.signatures.get_mut(&number) {
            *shared_line += &format!("; {}", signature_with_fields(card));
            found.private_names.remove(&number);
            continue;
        }
        let indent = indentation(source.line(number));
        found.signatures.insert(number, format!("{indent}{}", signature_with_fields(card)));
        if card.visibility == Visibility::Private && !is_subject {
            let parameters = if member.kind.is_callable() { "(…)" } else { "" };
            found.private_names.insert(number, format!("{indent}{}{parameters}", member.name));
        }
    }
    Ok(found)
}

/// Go, Rust and C++ declare a type's methods outside its braces, so for a type the names decide and not the lines.
fn encloses(outer: &SymbolRow, inner: &SymbolRow) -> bool {
    if outer.name.is_empty() {
        return true;
    }
    let is_member = inner.qualified.strip_prefix(&outer.qualified).is_some_and(|rest| rest.starts_with('.'));
    let is_within_lines = outer.start_line <= inner.start_line && inner.end_line <= outer.end_line;
    is_member && (is_within_lines || !outer.kind.is_callable())
}

fn signature_with_fields(card: &CardRow) -> String {
    let signature = redact(&card.signature);
    if card.fields.is_empty() {
        return signature.into_owned();
    }
    format!("{signature} {{ {} }}", redact(&card.fields.join(", ")))
}

fn control_line(line: &str) -> String {
    indentation(line).to_owned() + &text::clip(line.trim().to_owned(), CONTROL_LINE_CHARS)
}

fn fits(lines: &Lines) -> bool {
    let tokens: usize = lines.values().map(|line| text::tokens(line.trim_start()) + TOKENS_PER_LINE).sum();
    tokens <= USUAL_TOKENS
}

/// Whether the node starts a branch, a loop or an exit.
fn steers_control(node: Node) -> bool {
    let kind = node.kind();
    if !node.is_leaf() {
        return ARMS.contains(&kind);
    }
    let parent_kind = node.parent().map_or("", Node::kind);
    if kind == "identifier" {
        // Ruby, Go and Rust leave through what their grammars see as ordinary calls.
        return match parent_kind {
            "call" => node.text() == "raise",
            "call_expression" | "macro_invocation" => node.text() == "panic",
            _ => false,
        };
    }
    let is_name = kind.contains("identifier") || kind == "name";
    if is_name || node.role() != Role::Code {
        return false;
    }
    KEYWORDS.split(' ').any(|keyword| keyword == node.text()) && !NOT_CONTROL_FLOW.contains(&parent_kind)
}
