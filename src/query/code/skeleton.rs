//! Rung 2: signatures and control flow, without the statements between them.

use std::collections::BTreeMap;

use super::announced::announced;
use super::excerpt::{LINE_CHARS, Line, indentation};
use super::source::Source;
use crate::base::error::Result;
use crate::base::kinds::Visibility;
use crate::base::redact::redact;
use crate::base::text;
use crate::semantics::extract::{Node, Role};
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{CardRow, SymbolRow};

/// Past this, a type or file shows signatures alone, and then only the names of its private members.
const USUAL_TOKENS: usize = 300;
const CONTROL_LINE_CHARS: usize = 120;

const KEYWORDS: &str = "if elif elsif elseif else unless for foreach while until do loop repeat switch match case when \
    default select try catch except finally rescue ensure guard defer go with return throw raise yield break continue goto";
/// Where a keyword does not steer statements.
const OTHER_USES: [&str; 9] = [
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
const ARMS: [&str; 4] = ["match_arm", "when_entry", "switch_expression_arm", "match_conditional_expression"];

pub struct Skeleton {
    pub lines: Vec<Line>,
    pub has_control_flow: bool,
}

pub fn skeleton(index: &Index, source: &Source, symbol: &SymbolRow, exported_only: bool) -> Result<Skeleton> {
    let span = source.lines_of(symbol);
    let prefix = format!("{}:", symbol.path);
    let cards = index.rows::<CardRow>(Keys::Prefix(&prefix))?;
    let mut inside = index.rows::<SymbolRow>(Keys::Prefix(&prefix))?;
    inside.retain(|other| !other.name.is_empty() && (other.id == symbol.id || encloses(symbol, other)));
    inside.sort_by_key(|other| (other.start_line, other.start_column));

    let (mut declarations, mut hidden) = (BTreeMap::<u32, String>::new(), Vec::new());
    let mut private_names = BTreeMap::new();
    for member in &inside {
        let Some(card) = find(&cards, &member.id) else { continue };
        if exported_only && !card.exported && member.id != symbol.id {
            hidden.push(member.start_line..=member.end_line);
            continue;
        }
        let mut signature = redact(&card.signature).into_owned();
        if !card.fields.is_empty() {
            signature += &format!(" {{ {} }}", redact(&card.fields.join(", ")));
        }
        let is_alone = !declarations.contains_key(&member.start_line);
        match is_alone && card.visibility == Visibility::Private && member.id != symbol.id {
            true => private_names.insert(member.start_line, abridged(source, member)),
            false => private_names.remove(&member.start_line),
        };
        declarations
            .entry(member.start_line)
            .and_modify(|line| *line += &format!("; {signature}"))
            .or_insert_with(|| format!("{}{signature}", indentation(source.line(member.start_line))));
    }

    let tree = source.tree();
    for (line, text) in
        tree.iter().filter(|_| symbol.name.is_empty()).flat_map(|tree| announced(tree.root(), &symbol.path))
    {
        declarations.entry(line).or_insert(text);
    }
    let mut all = declarations.clone();
    let steps = tree.iter().flat_map(|tree| tree.root().descendants()).filter(|node| steers(*node)).map(Node::line);
    for number in steps.filter(|line| span.contains(line) && !hidden.iter().any(|lines| lines.contains(line))) {
        let (line, code) = (source.line(number), source.line(number).trim());
        let clipped = || indentation(line).to_owned() + &text::clip(code.to_owned(), CONTROL_LINE_CHARS);
        all.entry(number).or_insert_with(clipped);
    }
    let fits = |lines: &BTreeMap<u32, String>| {
        lines.values().map(|line| text::tokens(line.trim_start()) + 2).sum::<usize>() <= USUAL_TOKENS
    };
    let has_control_flow = symbol.kind.is_callable() || fits(&all) || declarations.len() <= 1;
    if !fits(&declarations) {
        declarations.extend(private_names);
    }
    let lines = if has_control_flow { all } else { declarations };
    Ok(Skeleton {
        lines: lines.into_iter().map(|(number, text)| Line { number, text: text::clip(text, LINE_CHARS) }).collect(),
        has_control_flow,
    })
}

fn abridged(source: &Source, member: &SymbolRow) -> String {
    let rest = if member.kind.is_callable() { "(…)" } else { "" };
    format!("{}{}{rest}", indentation(source.line(member.start_line)), member.name)
}

/// Go, Rust and C++ declare a type's methods outside its braces, so names count as well as lines.
fn encloses(outer: &SymbolRow, inner: &SymbolRow) -> bool {
    let is_member = inner.qualified.strip_prefix(&outer.qualified).is_some_and(|rest| rest.starts_with('.'));
    let is_within = outer.start_line <= inner.start_line && inner.end_line <= outer.end_line;
    outer.name.is_empty() || is_member && (is_within || !outer.kind.is_callable())
}

fn steers(node: Node) -> bool {
    if !node.is_leaf() {
        return ARMS.contains(&node.kind());
    }
    let parent = node.parent().map_or("", Node::kind);
    match node.kind() {
        // Ruby and Go leave through what their grammars see as ordinary calls.
        "identifier" => {
            matches!((parent, node.text()), ("call", "raise") | ("call_expression" | "macro_invocation", "panic"))
        }
        kind if kind.contains("identifier") || kind == "name" || node.role() != Role::Code => false,
        _ => KEYWORDS.split(' ').any(|word| word == node.text()) && !OTHER_USES.contains(&parent),
    }
}
