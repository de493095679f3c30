//! Finds the calls on the names that hold a service's client, and ties them to the routes that they call.
//!
//! The methods of a client are generated, so no edge leads to them if that code is absent. The calls are therefore read
//! from the text of the files that declare a holder or have an edge to one.
//!
//! Invariant: a call is tied only to a method that its holder's service has.

use std::collections::BTreeMap;

use super::{End, Service, plain_name, read_sources, read_symbols, starting_with};
use crate::base::error::Result;
use crate::base::generated::is_generated;
use crate::base::ids::SymbolId;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, Kind};
use crate::base::text::{is_in_word, last_word, whole_words};
use crate::query::relations::{LinkKind, Tie};
use crate::query::services::{Answer, Found, Request};
use crate::semantics::frameworks::grpc::keeps_client;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{ReverseEdgeRow, SourceRow, SymbolRow};

const CONFIDENCE: f64 = 0.9;
/// The chain of calls after a holder is read no further than this.
const MAX_CHAIN_BYTES: usize = 1000;

/// The services that each name of a file holds, with the line from which it does. That is 0 if it comes from elsewhere.
type Holders<'a> = BTreeMap<&'a str, Vec<(u32, &'a Service<'a>)>>;

pub(super) fn add<'a>(index: &Index, clients: &[End<'a>], found: &mut Found) -> Result<()> {
    let declaring = read_symbols(index, clients.iter().map(|end| end.row.path.as_str()))?;
    let mut by_file: BTreeMap<String, Holders> = BTreeMap::new();
    let mut shared: BTreeMap<&str, Vec<End>> = BTreeMap::new();
    for &end in clients {
        let holders = by_file.entry(end.row.path.to_string()).or_default();
        let name = if end.row.owner.is_empty() { &end.row.target } else { &end.row.owner };
        holders.entry(name).or_default().push((end.row.line, end.service));
        for symbol in
            starting_with(&declaring, &format!("{}:", end.row.path)).iter().filter(|symbol| holds(symbol, end))
        {
            shared.entry(symbol.id.as_str()).or_default().push(end);
        }
    }
    let ids: Vec<&str> = shared.keys().copied().collect();
    for edge in index.rows::<ReverseEdgeRow>(Keys::AnyOf(&ids))? {
        if edge.confidence >= DEFAULT_MIN_CONFIDENCE && edge.src.path() != edge.dst.path() {
            let holders = by_file.entry(edge.src.path().to_owned()).or_default();
            for end in &shared[edge.dst.as_str()] {
                holders.entry(&end.row.owner).or_default().push((0, end.service));
            }
        }
    }

    let symbols = read_symbols(index, by_file.keys().map(String::as_str))?;
    for source in read_sources(index, by_file.keys().map(String::as_str).collect())? {
        if !is_generated(&source.path, &source.text) {
            let file = File::new(&source, starting_with(&symbols, &format!("{}:", source.path)));
            let aliases = file.add_calls(&by_file[source.path.as_str()], found);
            file.add_calls(&aliases, found);
        }
    }
    Ok(())
}

/// Whether other files get the client through this symbol: it is the holder, or an object that has the holder.
fn holds(symbol: &SymbolRow, end: End) -> bool {
    let is_object = symbol.id.key() == end.row.symbol && matches!(symbol.kind, Kind::Constant | Kind::Variable);
    !end.row.owner.is_empty() && (symbol.name == end.row.owner || is_object)
}

struct File<'f> {
    source: &'f SourceRow,
    symbols: &'f [SymbolRow],
    line_ends: Vec<usize>,
}

impl<'f> File<'f> {
    fn new(source: &'f SourceRow, symbols: &'f [SymbolRow]) -> Self {
        Self { source, symbols, line_ends: memchr::memchr_iter(b'\n', source.text.as_bytes()).collect() }
    }

    /// Adds the calls on the holders, and gives the variables that are assigned one of them.
    fn add_calls(&self, holders: &Holders<'f>, found: &mut Found) -> Holders<'f> {
        let text = self.source.text.as_str();
        let mut aliases = Holders::new();
        for (name, services) in holders {
            for start in whole_words(text, name) {
                let lines_before = self.line_ends.partition_point(|&end| end < start);
                let line = lines_before as u32 + 1;
                let line_start = if lines_before == 0 { 0 } else { self.line_ends[lines_before - 1] + 1 };
                let before =
                    &text[text.ceil_char_boundary(line_start.max(start.saturating_sub(MAX_CHAIN_BYTES)))..start];
                if before.contains("//") || before.trim_start().starts_with(['#', '*']) {
                    continue;
                }
                // One name can hold several clients in turn, and the latest is meant.
                let latest = services.iter().filter(|(from, _)| *from <= line).map(|(from, _)| *from).max();
                let is_latest = |from: u32| latest.is_none_or(|latest| from == latest);
                let meant = services.iter().filter(|(from, _)| is_latest(*from)).map(|(_, service)| *service);
                let after = &text[start + name.len()..text.floor_char_boundary(start + name.len() + MAX_CHAIN_BYTES)];
                if let Some(method) = called_method(after) {
                    self.add_call(line, method, meant.collect(), found);
                } else if let Some(alias) = assigned_variable(before).filter(|alias| !holders.contains_key(alias)) {
                    aliases.entry(alias).or_default().extend(meant.map(|service| (line, service)));
                }
            }
        }
        aliases
    }

    fn add_call(&self, line: u32, method: &str, services: Vec<&Service>, found: &mut Found) {
        let name = plain_name(method);
        // C# has each method a second time, with `Async` after its name.
        let spellings = [name.as_str(), name.trim_end_matches("async")];
        let route =
            services.iter().find_map(|service| spellings.iter().find_map(|name| service.methods.get(*name))?.first());
        let from = self.symbol_around(line);
        let mut answer = Answer::Nothing;
        if let Some(route) = route {
            found.ties.push(Tie {
                confidence: CONFIDENCE,
                line,
                ..Tie::new(from.clone(), LinkKind::HttpCalls, route.clone())
            });
            answer = Answer::Route { id: route.clone(), is_sure: true };
        }
        let service = services.first().map_or("", |service| service.full_name);
        found.requests.push(Request { from, line, written: format!("POST /{service}/{method}"), answer });
    }

    fn symbol_around(&self, line: u32) -> SymbolId {
        let is_around = |symbol: &&SymbolRow| {
            (symbol.start_line..=symbol.end_line).contains(&line) && !symbol.kind.is_field_or_variant()
        };
        let innermost = self
            .symbols
            .iter()
            .filter(is_around)
            .max_by_key(|symbol| (symbol.start_line, symbol.start_column, symbol.qualified.len()));
        innermost.map_or_else(|| self.source.path.top_level(), |symbol| symbol.id.clone())
    }
}

/// The method in the text after a holder, as in `.withDeadline(limit).sayHello(request)` or `(channel).SayHello(…)`.
fn called_method(mut text: &str) -> Option<&str> {
    loop {
        text = text.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '?' || letter == '!');
        if text.starts_with('(') {
            text = after_brackets(text)?;
            continue;
        }
        text = [".", "->", "::"].iter().find_map(|mark| text.strip_prefix(mark))?.trim_start();
        let (name, rest) = text.split_at(text.find(|letter| !is_in_word(letter))?);
        if !keeps_client(name) {
            return Some(name);
        }
        text = rest;
    }
}

fn after_brackets(text: &str) -> Option<&str> {
    let mut depth = 0;
    for (offset, letter) in text.char_indices() {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        if depth == 0 {
            return Some(&text[offset + 1..]);
        }
    }
    None
}

/// The `carts` of `const carts = await this.`, given the text of a line up to a holder.
fn assigned_variable(before: &str) -> Option<&str> {
    let (left, right) = before.rsplit_once('=')?;
    let is_direct = right.chars().all(|letter| is_in_word(letter) || " .&".contains(letter));
    let name = last_word(left.split([',', ':']).next()?.trim_end());
    if is_direct && !name.is_empty() { Some(name) } else { None }
}
