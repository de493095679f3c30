//! Runs the commands that list things for other programs: `sdl dump`, `sdl tables` and `sdl languages`.
//!
//! Invariant: a row of `dump` is one line, because tabs and line breaks inside a cell are escaped.

use std::fmt::Display;

use clap::ValueEnum;
use indicatif::HumanBytes;
use serde_json::{Map, Value, json};
use strum::VariantArray;

use super::{print, print_json};
use crate::base::error::{Error, Result};
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind};
use crate::base::text;
use crate::semantics::lang::{self, Language, Tier, templates};
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{EdgeRow, ExportRow, FileRow, ImportRow, Row, SymbolRow, UnresolvedUseRow};

#[derive(Clone, Copy, ValueEnum)]
pub enum What {
    /// Every symbol, with its first and last line
    Symbols,
    /// The call and constructor edges that default answers use
    Calls,
    /// The edges of every kind that default answers use
    Edges,
    /// Every file, with the reason if it is skipped, partial, not UTF-8 or a manifest that does not parse
    Files,
    /// What each file imports, and where that leads
    Imports,
    /// What each module exports, what that points at, and whether other packages can reach it
    Exports,
    /// The uses that may mean a symbol of their name, and why that is not known
    Unresolved,
}

pub fn dump(index: &Index, what: What) -> Result<()> {
    match what {
        What::Symbols => print_table(index, "id path qualified kind start end", |rows| Ok(symbol_lines(&rows))),
        What::Files => print_table(index, "path language status reason bytes lines", |rows| Ok(file_lines(&rows))),
        What::Edges => print_table(index, "src dst kind confidence evidence", |rows| Ok(edge_lines(&rows))),
        What::Imports => print_table(index, "path line module provenance", |rows| Ok(import_lines(&rows))),
        What::Exports => {
            print_table(index, "path name symbol module outside_name reachable", |rows| Ok(export_lines(&rows)))
        }
        What::Unresolved => print_table(index, "path line name why", |rows| Ok(unresolved_lines(&rows))),
        What::Calls => {
            let header =
                "src_path src_start src_end dst_path dst_start dst_end dst_name src_qualified dst_qualified confidence";
            print_table(index, header, |edges| call_lines(index, edges))
        }
    }
}

/// Prints one shard at a time, so that a large index needs little memory.
fn print_table<R: Row>(index: &Index, header: &str, lines: impl Fn(Vec<R>) -> Result<String>) -> Result<()> {
    print(&(header.replace(' ', "\t") + "\n"))?;
    for shard in index.manifest.shards(R::TABLE) {
        let rows = index.rows_of(vec![shard], Keys::All)?;
        print(&lines(rows)?)?;
    }
    Ok(())
}

fn line(cells: &[&dyn Display]) -> String {
    let cells: Vec<String> = cells.iter().map(|cell| text::printable(&cell.to_string()).into_owned()).collect();
    cells.join("\t") + "\n"
}

fn symbol_lines(symbols: &[SymbolRow]) -> String {
    let mut lines = String::new();
    for symbol in symbols {
        lines +=
            &line(&[&symbol.id, &symbol.path, &symbol.qualified, &symbol.kind, &symbol.start_line, &symbol.end_line]);
    }
    lines
}

fn file_lines(files: &[FileRow]) -> String {
    let mut lines = String::new();
    for file in files {
        let language = file.language.as_deref().unwrap_or("");
        let reason = file.reason.map_or("", Into::into);
        lines += &line(&[&file.path, &language, &file.status, &reason, &file.size, &file.lines]);
    }
    lines
}

fn import_lines(imports: &[ImportRow]) -> String {
    imports.iter().map(|import| line(&[&import.path, &import.line, &import.module, &import.provenance])).collect()
}

fn export_lines(exports: &[ExportRow]) -> String {
    let mut lines = String::new();
    for export in exports {
        let symbol = export.symbol.as_deref().unwrap_or("");
        let module = export.module.as_deref().unwrap_or("");
        let outside_name = export.outside_name.as_deref().unwrap_or("");
        lines += &line(&[&export.path, &export.name, &symbol, &module, &outside_name, &export.reachable]);
    }
    lines
}

fn unresolved_lines(rows: &[UnresolvedUseRow]) -> String {
    let mut lines = String::new();
    for row in rows {
        for number in &row.lines {
            lines += &line(&[&row.path, number, &row.name, &row.why]);
        }
    }
    lines
}

fn edge_lines(edges: &[EdgeRow]) -> String {
    let mut lines = String::new();
    for edge in edges {
        if edge.confidence >= DEFAULT_MIN_CONFIDENCE {
            lines += &line(&[&edge.src, &edge.dst, &edge.kind, &edge.confidence, &edge.evidence]);
        }
    }
    lines
}

/// Whether the edge leads to a template, which has no name to call it by. The tag of a component is a call.
fn is_render(edge: &EdgeRow) -> bool {
    let path = edge.dst.path();
    edge.dst.is_top_level() && templates::is_template(path) && !templates::is_component(path)
}

fn call_lines(index: &Index, mut edges: Vec<EdgeRow>) -> Result<String> {
    edges.retain(|edge| edge.kind == EdgeKind::Call && edge.confidence >= DEFAULT_MIN_CONFIDENCE);
    edges.retain(|edge| !is_render(edge));
    let mut ids: Vec<&str> = edges.iter().flat_map(|edge| [&*edge.src, &*edge.dst]).collect();
    ids.sort_unstable();
    let symbols = index.rows::<SymbolRow>(Keys::AnyOf(&ids))?;

    let mut lines = String::new();
    for edge in &edges {
        let Some(caller) = find(&symbols, &edge.src) else { continue };
        let Some(callee) = find(&symbols, &edge.dst) else { continue };
        lines += &line(&[
            &caller.path,
            &caller.start_line,
            &caller.end_line,
            &callee.path,
            &callee.start_line,
            &callee.end_line,
            &callee.name,
            &caller.qualified,
            &callee.qualified,
            &edge.confidence,
        ]);
    }
    Ok(lines)
}

pub fn tables(index: &Index, as_json: bool) -> Result<()> {
    if as_json {
        return print_json(&shard_paths(index)?);
    }
    let mut text = format!("{:14} {:>10} {:>7} {:>11}\n", "table", "rows", "shards", "size");
    for (table, shards) in &index.manifest.tables {
        let rows: usize = shards.iter().map(|shard| shard.rows).sum();
        let size = HumanBytes(shards.iter().map(|shard| shard.bytes).sum()).to_string();
        text += &format!("{table:14} {rows:>10} {:>7} {size:>11}\n", shards.len());
    }
    print(&format!("{text}({}; --json gives the paths)\n", index.at.label()))
}

/// Maps the name of each table to the paths of its shards.
fn shard_paths(index: &Index) -> Result<Map<String, Value>> {
    if index.store.is_archive() {
        return Err(Error::usage("the shards of an archive are not files of their own")
            .hint("run `sdl import FILE`, then `sdl tables --json`"));
    }
    let mut tables = Map::new();
    for (table, shards) in &index.manifest.tables {
        let mut listed: Vec<_> = shards.iter().filter(|shard| shard.rows > 0).collect();
        // An empty table keeps one shard, from which a reader learns its columns.
        if listed.is_empty() {
            listed.extend(shards.first());
        }
        let paths = listed.iter().map(|shard| index.store.shard_path(table, &shard.hash).display().to_string());
        tables.insert(table.clone(), paths.collect());
    }
    Ok(tables)
}

pub fn languages(as_json: bool) -> Result<()> {
    if as_json {
        let entries: Vec<Value> = lang::ALL.iter().map(|language| language_entry(language)).collect();
        return print_json(&entries);
    }
    let sections: Vec<String> = Tier::VARIANTS.iter().map(|&tier| tier_section(tier)).collect();
    print(&sections.join("\n"))
}

fn language_entry(language: &Language) -> Value {
    json!({
        "name": language.name,
        "tier": language.tier().to_string(),
        "extensions": language.extensions,
        "fileNames": language.file_names(),
    })
}

fn tier_section(tier: Tier) -> String {
    let mut rows = String::new();
    for language in lang::ALL.iter().filter(|language| language.tier() == tier) {
        rows += &format!("  {:11}", language.name);
        for extension in language.extensions {
            rows += &format!(" .{extension}");
        }
        for name in language.file_names() {
            rows += &format!(" {name}");
        }
        rows.push('\n');
    }
    if rows.is_empty() {
        rows += "  none in this build; install with the feature `all-languages`\n";
    }
    format!("{tier}: {}\n{rows}", tier.meaning())
}
