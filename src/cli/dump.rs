//! The commands that list things for other programs: `dump`, `tables` and `languages`.

use std::fmt::Display;

use clap::ValueEnum;
use indicatif::HumanBytes;
use serde_json::{Map, Value, json};
use strum::VariantArray;

use super::{print, print_json};
use crate::base::error::{Error, Result};
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind};
use crate::base::text;
use crate::semantics::lang;
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::manifest::ShardEntry;
use crate::store::tables::{EdgeRow, FileRow, Row, SymbolRow};

#[derive(Clone, Copy, ValueEnum)]
pub enum What {
    /// Every symbol, with its first and last line
    Symbols,
    /// The call and constructor edges that default answers use
    Calls,
    /// The edges of every kind that default answers use
    Edges,
    /// Every file, with the reason if it is skipped or partial
    Files,
}

fn line(cells: &[&dyn Display]) -> String {
    let cells: Vec<String> = cells.iter().map(|cell| text::printable(&cell.to_string()).into_owned()).collect();
    cells.join("\t") + "\n"
}

/// Prints a shard at a time, so that a large index needs little memory.
fn table<R: Row>(index: &Index, header: &str, lines: impl Fn(Vec<R>) -> Result<String>) -> Result<()> {
    print(&(header.replace(' ', "\t") + "\n"))?;
    let mut shards = index.manifest.shards(R::TABLE).iter();
    shards.try_for_each(|shard| print(&lines(index.rows_of(vec![shard], Keys::All)?)?))
}

pub fn dump(index: &Index, what: What) -> Result<()> {
    match what {
        What::Symbols => table(index, "id path qualified kind start end", |symbols: Vec<SymbolRow>| {
            let row = |s: &SymbolRow| line(&[&s.id, &s.path, &s.qualified, &s.kind, &s.start_line, &s.end_line]);
            Ok(symbols.iter().map(row).collect())
        }),
        What::Files => table(index, "path language status reason bytes lines", |files: Vec<FileRow>| {
            let row = |f: &FileRow| {
                let (language, reason) = (f.language.as_deref().unwrap_or(""), f.reason.map_or("", Into::into));
                line(&[&f.path, &language, &f.status, &reason, &f.size, &f.lines])
            };
            Ok(files.iter().map(row).collect())
        }),
        What::Edges => table(index, "src dst kind confidence evidence", |edges: Vec<EdgeRow>| {
            let used = edges.iter().filter(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE);
            Ok(used.map(|e| line(&[&e.src, &e.dst, &e.kind, &e.confidence, &e.evidence])).collect())
        }),
        What::Calls => {
            let header =
                "src_path src_start src_end dst_path dst_start dst_end dst_name src_qualified dst_qualified confidence";
            table(index, header, |edges| calls(index, edges))
        }
    }
}

fn calls(index: &Index, mut edges: Vec<EdgeRow>) -> Result<String> {
    edges.retain(|edge| edge.kind == EdgeKind::Call && edge.confidence >= DEFAULT_MIN_CONFIDENCE);
    let mut ids: Vec<&str> = edges.iter().flat_map(|edge| [&*edge.src, &*edge.dst]).collect();
    ids.sort_unstable();
    let symbols = index.rows::<SymbolRow>(Keys::AnyOf(&ids))?;
    let row = |edge: &EdgeRow| {
        let (src, dst) = (find(&symbols, &edge.src)?, find(&symbols, &edge.dst)?);
        let ranges = line(&[&src.path, &src.start_line, &src.end_line, &dst.path, &dst.start_line, &dst.end_line]);
        Some(ranges.replace('\n', "\t") + &line(&[&dst.name, &src.qualified, &dst.qualified, &edge.confidence]))
    };
    Ok(edges.iter().filter_map(row).collect())
}

pub fn tables(index: &Index, as_json: bool) -> Result<()> {
    let tables = index.manifest.tables.iter();
    if as_json && index.store.is_archive() {
        return Err(Error::new("the shards of an archive are not files of their own")
            .hint("run `sdl import FILE`, then `sdl tables --json`"));
    }
    if as_json {
        let paths = |(table, shards): (&String, &Vec<ShardEntry>)| {
            let path = |shard: &ShardEntry| index.store.shard_path(table, &shard.hash).display().to_string();
            let mut paths: Vec<String> = shards.iter().filter(|shard| shard.rows > 0).map(path).collect();
            paths.extend(shards.first().filter(|_| paths.is_empty()).map(path));
            (table.clone(), json!(paths))
        };
        return print_json(&tables.map(paths).collect::<Map<_, _>>());
    }
    let mut text = format!("{:14} {:>10} {:>7} {:>11}\n", "table", "rows", "shards", "size");
    for (table, shards) in tables {
        let rows: usize = shards.iter().map(|shard| shard.rows).sum();
        let size = HumanBytes(shards.iter().map(|shard| shard.bytes).sum()).to_string();
        text += &format!("{table:14} {rows:>10} {:>7} {size:>11}\n", shards.len());
    }
    print(&format!("{text}({}; --json gives the paths)\n", index.at.label()))
}

pub fn languages(as_json: bool) -> Result<()> {
    if as_json {
        let entry = |l: &&lang::Language| json!({"name": l.name, "tier": l.tier().to_string(), "extensions": l.extensions, "fileNames": l.file_names()});
        return print_json(&lang::ALL.iter().map(entry).collect::<Value>());
    }
    let row = |language: &&lang::Language| {
        let extensions = language.extensions.iter().map(|extension| format!(" .{extension}"));
        let files: String = extensions.chain(language.file_names().iter().map(|name| format!(" {name}"))).collect();
        format!("  {:11}{files}\n", language.name)
    };
    let section = |&tier: &lang::Tier| {
        let rows: String = lang::ALL.iter().filter(|language| language.tier() == tier).map(row).collect();
        let absent = "  none in this build; install with the feature `all-languages`\n";
        format!("{tier}: {}\n{}", tier.meaning(), if rows.is_empty() { absent } else { &rows })
    };
    print(&lang::Tier::VARIANTS.iter().map(section).collect::<Vec<_>>().join("\n"))
}
