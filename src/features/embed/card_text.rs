//! Makes the text that is embedded for each card: the symbol's name in words, its summary, and the start of its code.
//!
//! Invariant: the text of a type holds none of its methods' code, so an edit to a method changes only one vector.

use rayon::prelude::*;

use super::model::{Model, Role};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::Kind;
use crate::base::paths::{self, is_secondary};
use crate::base::redact::redact;
use crate::base::{text, words};
use crate::features::summarize::summaries;
use crate::query::cards::card::members;
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{CardRow, Row, SourceRow, SummaryRow, SymbolRow};

const MAX_CODE_CHARS: usize = 350;
/// This many lines or members are more than enough to fill [`MAX_CODE_CHARS`].
const MAX_PARTS: usize = 40;
const MAX_LINE_BYTES: usize = 1000;

pub struct CardText {
    pub id: SymbolId,
    pub(super) kind: Kind,
    pub text: String,
}

/// The text of every symbol that has a name, sorted by id. Plain fields and variants are only in their type's text.
pub fn texts(index: &Index, model: &Model) -> Result<Vec<CardText>> {
    let mut texts = Vec::new();
    for of_shard in index.map_shards(Keys::All, |symbols: Vec<SymbolRow>| texts_of(index, model, &symbols))? {
        texts.extend(of_shard?);
    }
    texts.par_sort_by(|a, b| a.id.cmp(&b.id));
    Ok(texts)
}

fn texts_of(index: &Index, model: &Model, symbols: &[SymbolRow]) -> Result<Vec<CardText>> {
    let ids: Vec<&str> = symbols.iter().map(Row::key).collect();
    let cards = index.rows::<CardRow>(Keys::AnyOf(&ids))?;
    let written_summaries = index.rows::<SummaryRow>(Keys::AnyOf(&ids))?;
    let mut paths: Vec<&str> = symbols.iter().map(|symbol| symbol.path.as_str()).collect();
    paths.sort_unstable();
    let sources = index.rows::<SourceRow>(Keys::AnyOf(&paths))?;

    let mut texts = Vec::new();
    for file_symbols in symbols.chunk_by(|a, b| a.path == b.path) {
        let file_lines: Vec<&str> = match find(&sources, &file_symbols[0].path) {
            Some(source) => source.text.lines().collect(),
            None => Vec::new(),
        };
        for symbol in file_symbols.iter().filter(|symbol| !symbol.name.is_empty()) {
            let Some(card) = find(&cards, &symbol.id) else { continue };
            let is_one_line = symbol.start_line == symbol.end_line;
            if symbol.kind.is_field_or_variant() && is_one_line && card.summary.is_none() {
                continue;
            }
            let mut summary = card.summary.clone();
            if summary.is_none() && find(&written_summaries, &symbol.id).is_some() {
                summary = summaries::holding(index, &symbol.id, &members(index, symbol)?)?.map(|row| row.summary);
            }
            let code = if symbol.kind.is_class_like() {
                outline_of_type(symbol, card, file_symbols)
            } else {
                start_of_code(symbol, card, &file_lines)
            };
            let text = model.prompt(Role::Card, &describe(symbol, summary.as_deref(), &code));
            texts.push(CardText { id: symbol.id.clone(), kind: symbol.kind, text });
        }
    }
    Ok(texts)
}

/// A type's signature, followed by the names of its fields and members.
fn outline_of_type(symbol: &SymbolRow, card: &CardRow, file_symbols: &[SymbolRow]) -> String {
    let others = file_symbols.iter().filter(|other| !other.kind.is_field_or_variant());
    let members = others.filter(|other| is_member_of(other, symbol)).map(|member| member.name.as_str());
    let names: Vec<&str> = card.field_names().chain(members).take(MAX_PARTS).collect();
    format!("{}: {}", card.signature, names.join(", "))
}

fn is_member_of(symbol: &SymbolRow, owner: &SymbolRow) -> bool {
    let Some(after_owner) = symbol.qualified.strip_prefix(&owner.qualified) else { return false };
    after_owner.strip_prefix('.') == Some(&symbol.name)
}

/// The first lines of a symbol, which tell these models more than a list of its words does.
fn start_of_code(symbol: &SymbolRow, card: &CardRow, file_lines: &[&str]) -> String {
    // Tests are many and seldom looked for, and a notebook's lines are JSON.
    if symbol.kind == Kind::Test || is_secondary(&symbol.path) || symbol.path.ends_with(".ipynb") {
        return card.signature.clone();
    }
    let Some(lines) = file_lines.get(symbol.start_line.saturating_sub(1) as usize..symbol.end_line as usize) else {
        return card.signature.clone();
    };
    let first_lines: Vec<&str> =
        lines.iter().take(MAX_PARTS).map(|line| &line[..line.floor_char_boundary(MAX_LINE_BYTES)]).collect();
    first_lines.join("\n")
}

/// Gives `NAME of OWNER. SUMMARY CODE`, with secrets redacted. The owner of a top-level symbol is its file.
fn describe(symbol: &SymbolRow, summary: Option<&str>, code: &str) -> String {
    let owner = match symbol.qualified.strip_suffix(&symbol.name) {
        None | Some("") => paths::without_extension(paths::file_name(&symbol.path)),
        Some(owner) => owner,
    };
    let code = text::clip(text::collapse(&redact(code)), MAX_CODE_CHARS);

    let mut description = format!("{} of {}. ", words::split(&symbol.name).join(" "), words::split(owner).join(" "));
    if let Some(summary) = summary
        && !code.contains(summary)
    {
        description += &redact(summary);
        description.push(' ');
    }
    description + &code
}
