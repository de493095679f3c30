//! `sdl list`, `sdl verify` and `sdl gc`.

use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use clap::Args;
use indicatif::{HumanBytes, HumanDuration};
use serde::Serialize;

use super::{Context, GATE_FAILED, note, print, print_json};
use crate::base::error::Result;
use crate::base::text::{count, printable, short_id};
use crate::store::gc::{self, Retention};
use crate::store::index::verify::{Findings, Verifier};
use crate::store::{Listed, Ref, Store, layout};

const SHOWN_DAMAGE: usize = 50;

#[derive(Args)]
pub struct Verify {
    /// A revision, an index id or an exported file [default: every index in the store]
    #[arg(value_name = "X")]
    name: Option<String>,
    /// The same as X
    #[arg(long, value_name = "X", conflicts_with = "name")]
    index: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
pub struct Gc {
    /// Delete the indexes of all commits but the N that were built or fetched last
    #[arg(long, value_name = "N")]
    keep: Option<usize>,
    /// Delete those built or fetched longer ago than this, such as 30d or 12h. With --keep, only those beyond both
    #[arg(long, value_name = "AGE", value_parser = humantime::parse_duration)]
    older_than: Option<Duration>,
    /// Say what would be deleted, and delete nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    #[serde(flatten)]
    at: Ref,
    latest: bool,
    /// In seconds since 1970.
    written_time: u64,
    files: usize,
    symbols: usize,
    edges: usize,
    bytes_total: u64,
}

pub fn list(context: &Context, as_json: bool) -> Result<()> {
    let store = context.store();
    let describe = |listed: Listed| {
        let bundle = store.bundle(listed.at?)?;
        let totals = &bundle.manifests().next().expect("a bundle has an index").totals;
        Ok(Entry {
            latest: listed.name == layout::LATEST,
            written_time: listed
                .written
                .and_then(|time| time.duration_since(UNIX_EPOCH).ok())
                .unwrap_or_default()
                .as_secs(),
            files: totals.files,
            symbols: totals.symbols,
            edges: totals.edges,
            bytes_total: bundle.bytes(),
            at: bundle.at.clone(),
        })
    };
    let warn = |error: crate::base::error::Error| note(&format!("warning: {}", error.message));
    let entries: Vec<Entry> =
        store.distinct_refs().into_iter().filter_map(|listed| describe(listed).map_err(warn).ok()).collect();
    if as_json {
        return print_json(&entries);
    }
    if entries.is_empty() {
        note(&format!("no index in {}; `sdl build` makes one", store.root.display()));
        return Ok(());
    }
    let mut text =
        format!("{:12}  {:12}  {:>7}  {:>9}  {:>11}  written\n", "commit", "index", "files", "symbols", "size");
    for Entry { at, latest, written_time, files, symbols, bytes_total, .. } in entries {
        let age = SystemTime::now().duration_since(UNIX_EPOCH + Duration::from_secs(written_time)).unwrap_or_default();
        let (commit, size) = (at.commit.as_deref().map_or("-", short_id), HumanBytes(bytes_total).to_string());
        text += &format!(
            "{commit:12}  {}  {files:>7}  {symbols:>9}  {size:>11}  {} ago",
            short_id(&at.index),
            HumanDuration(age)
        );
        text += [["\n", ", with uncommitted edits\n"], [", latest\n", ", latest, with uncommitted edits\n"]]
            [usize::from(latest)][usize::from(at.dirty)];
    }
    print(&text)
}

pub fn verify(context: &Context, arguments: &Verify) -> Result<ExitCode> {
    let _held = context.store().hold();
    let (store, refs) = match arguments.name.as_deref().or(arguments.index.as_deref()) {
        None => context.existing_store().map(|store| (store.clone(), store.distinct_refs()))?,
        Some(name) => match context.find(Some(name)) {
            Ok((store, at)) => (store, vec![Listed { name: name.into(), written: None, at: Ok(at) }]),
            Err(error) if Path::new(name).is_file() => {
                (context.store(), vec![Listed { name: name.into(), written: None, at: Err(error) }])
            }
            Err(unknown) => return Err(unknown),
        },
    };
    let mut verifier = Verifier::new(&store);
    for Listed { name, at, .. } in refs {
        let commit = name.strip_prefix(layout::COMMITS).and_then(|name| name[1..].strip_suffix(".json"));
        match at {
            Ok(at) => verifier.check(&at),
            Err(error) => verifier.report(name.clone(), error, commit),
        }
    }
    let findings = verifier.finish();
    let printed = if arguments.json { print_json(&findings) } else { print(&described(&findings, &store)) };
    // A reader that stops early must not hide damage.
    if findings.damaged.is_empty() { printed.map(|()| ExitCode::SUCCESS) } else { Ok(ExitCode::from(GATE_FAILED)) }
}

fn described(Findings { indexes, shards, bytes, damaged }: &Findings, store: &Store) -> String {
    let indexes = if *indexes == 1 { "1 index".into() } else { format!("{indexes} indexes") };
    let checked = format!("{indexes}, {}, {}", count(*shards, "shard"), HumanBytes(*bytes));
    let Some(first) = damaged.first() else { return format!("No damage in {checked}\n") };
    let mut text: String =
        damaged.iter().take(SHOWN_DAMAGE).map(|damage| printable(&damage.problem).into_owned() + "\n").collect();
    let more = if damaged.len() > SHOWN_DAMAGE { "; --json names them all" } else { "" };
    text += &format!("{} in {checked}{more}\n", count(damaged.len(), "damaged file"));
    // Mending a shard for one commit mends it for all.
    let mut commits: Vec<&str> =
        damaged.iter().filter_map(|damage| damage.commits.first()).map(|id| short_id(id)).collect();
    commits.sort_unstable();
    commits.dedup();
    let builds: Vec<String> = commits.iter().map(|commit| format!("`sdl build {commit}`")).collect();
    match &first.error.hint {
        Some(hint) if builds.is_empty() || store.is_archive() || !hint.contains("write it again") => {
            text + &format!("hint: {hint}\n")
        }
        _ => text + &format!("hint: run {}, or pull or import the index again\n", builds.join(" and ")),
    }
}

pub fn gc(context: &Context, arguments: &Gc) -> Result<()> {
    let retention = Retention { newest: arguments.keep, younger_than: arguments.older_than };
    let on_wait = || note("waiting for running builds");
    let store = context.store();
    let swept = match store.root.join(layout::REFS).is_dir() {
        true => gc::collect(&store, &retention, arguments.dry_run, on_wait)?,
        false => gc::Swept { dry_run: arguments.dry_run, ..Default::default() },
    };
    if arguments.json {
        return print_json(&swept);
    }
    let verb = if swept.dry_run { "Would delete" } else { "Deleted" };
    let commits: String =
        swept.commits_removed.iter().map(|id| format!("{verb} the index of commit {}\n", short_id(id))).collect();
    let (files, bytes) = (count(swept.files_removed, "file"), HumanBytes(swept.bytes_removed));
    print(&format!(
        "{commits}{verb} {files} ({bytes}) from {}, keeping {}\n",
        store.root.display(),
        count(swept.commits_kept, "commit")
    ))
}
