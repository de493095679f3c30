//! Finds the subjects of a run: the undocumented functions and types outside tests and vendored code.
//!
//! Invariant: the most used come first, so a run that reaches a limit has spent it where it helps most.

use crate::base::error::Result;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, Kind};
use crate::base::paths::is_secondary;
use crate::base::redact::redact;
use crate::features::summarize::summaries::Basis;
use crate::query::cards::card::members;
use crate::store::Keys;
use crate::store::index::{Index, find, run_of};
use crate::store::tables::{CardHashRow, CardRow, ReverseEdgeRow, Row, SymbolRow};

pub struct Subject {
    pub symbol: SymbolRow,
    pub basis: Basis,
    /// How many other symbols use it.
    users: usize,
    /// For a type, all that the model is shown. The bodies of its methods are left out, so that an edit to one of them
    /// leaves its summary alone.
    pub outline: Option<String>,
}

pub fn all(index: &Index) -> Result<Vec<Subject>> {
    let mut subjects = Vec::new();
    for of_shard in index.map_shards(Keys::All, |symbols| subjects_among(index, symbols))? {
        subjects.extend(of_shard?);
    }
    subjects.sort_by(|a, b| b.users.cmp(&a.users).then_with(|| a.symbol.id.cmp(&b.symbol.id)));
    Ok(subjects)
}

fn subjects_among(index: &Index, mut symbols: Vec<SymbolRow>) -> Result<Vec<Subject>> {
    symbols.retain(is_worth_a_summary);
    let ids: Vec<&str> = symbols.iter().map(Row::key).collect();
    let cards = index.rows::<CardRow>(Keys::AnyOf(&ids))?;
    let hashes = index.rows::<CardHashRow>(Keys::AnyOf(&ids))?;
    let uses = one_edge_for_each_user(index, &ids)?;

    let mut subjects = Vec::new();
    for symbol in symbols {
        let Some(card) = find(&cards, &symbol.id) else { continue };
        if card.summary.is_some() {
            continue;
        }
        let members = members(index, &symbol)?;
        subjects.push(Subject {
            basis: Basis::new(find(&hashes, &symbol.id), &members),
            users: run_of(&uses, &symbol.id).len(),
            outline: if symbol.kind.is_class_like() { Some(outline(card, &members)) } else { None },
            symbol,
        });
    }
    Ok(subjects)
}

fn is_worth_a_summary(symbol: &SymbolRow) -> bool {
    let is_function_or_type = symbol.kind.is_callable() || symbol.kind.is_class_like();
    is_function_or_type && symbol.kind != Kind::Test && !is_secondary(&symbol.path)
}

fn one_edge_for_each_user(index: &Index, ids: &[&str]) -> Result<Vec<ReverseEdgeRow>> {
    let mut edges = index.rows::<ReverseEdgeRow>(Keys::AnyOf(ids))?;
    edges.retain(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE && edge.src != edge.dst);
    edges.dedup_by(|a, b| a.dst == b.dst && a.src == b.src);
    Ok(edges)
}

fn outline(card: &CardRow, members: &[SymbolRow]) -> String {
    let names: Vec<&str> = members.iter().map(|member| member.name.as_str()).collect();
    let outline = format!("{}\nfields: {}\nmembers: {}", card.signature, card.fields.join(", "), names.join(", "));
    redact(&outline).into_owned()
}
