//! Runs `sdl list`, `sdl verify` and `sdl gc`, which look after a store.
//!
//! Invariant: `list` and `verify` go on past a damaged ref, so that one fault does not hide the rest of the store.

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

/// One index, as `sdl list` shows it.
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

impl Entry {
    fn read(store: &Store, listed: Listed) -> Result<Self> {
        let bundle = store.bundle(listed.at?)?;
        let totals = &bundle.manifests().next().expect("a bundle has an index").totals;
        let written = listed.written.unwrap_or(UNIX_EPOCH);
        Ok(Self {
            at: bundle.at.clone(),
            latest: listed.name == layout::LATEST,
            written_time: written.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs(),
            files: totals.files,
            symbols: totals.symbols,
            edges: totals.edges,
            bytes_total: bundle.bytes(),
        })
    }

    fn line(&self) -> String {
        let Self { at, files, symbols, .. } = self;
        let commit = at.commit.as_deref().map_or("-", short_id);
        let index = short_id(&at.index);
        let size = HumanBytes(self.bytes_total).to_string();
        let written = UNIX_EPOCH + Duration::from_secs(self.written_time);
        let age = HumanDuration(SystemTime::now().duration_since(written).unwrap_or_default());

        let mut line = format!("{commit:12}  {index}  {files:>7}  {symbols:>9}  {size:>11}  {age} ago");
        if self.latest {
            line += ", latest";
        }
        if at.dirty {
            line += ", with uncommitted edits";
        }
        line + "\n"
    }
}

pub fn list(context: &Context, as_json: bool) -> Result<()> {
    let store = context.store();
    let mut entries = Vec::new();
    for listed in store.distinct_refs() {
        match Entry::read(&store, listed) {
            Ok(entry) => entries.push(entry),
            Err(error) => note(&format!("warning: {}", error.message)),
        }
    }
    if as_json {
        return print_json(&entries);
    }
    if entries.is_empty() {
        note(&format!("no index in {}; `sdl build` makes one", store.root.display()));
        return Ok(());
    }
    let mut text =
        format!("{:12}  {:12}  {:>7}  {:>9}  {:>11}  written\n", "commit", "index", "files", "symbols", "size");
    for entry in &entries {
        text += &entry.line();
    }
    print(&text)
}

pub fn verify(context: &Context, arguments: &Verify) -> Result<ExitCode> {
    let _held = context.store().hold();
    let (store, refs) = refs_to_verify(context, arguments.name.as_deref().or(arguments.index.as_deref()))?;
    let mut verifier = Verifier::new(&store);
    for Listed { name, at, .. } in refs {
        match at {
            Ok(at) => verifier.check(&at),
            Err(error) => verifier.report(name.clone(), error, layout::commit_of_ref(&name)),
        }
    }
    let findings = verifier.finish();
    let printed = if arguments.json { print_json(&findings) } else { print(&describe(&findings, &store)) };
    // Damage decides the exit status even if the reader has stopped early.
    if !findings.damaged.is_empty() {
        return Ok(ExitCode::from(GATE_FAILED));
    }
    printed?;
    Ok(ExitCode::SUCCESS)
}

/// Gives the ref that `name` means, or every ref of the store.
fn refs_to_verify(context: &Context, name: Option<&str>) -> Result<(Store, Vec<Listed>)> {
    let Some(name) = name else {
        let store = context.existing_store()?;
        let refs = store.distinct_refs();
        return Ok((store, refs));
    };
    let (store, at) = match context.find(Some(name)) {
        Ok((store, at)) => (store, Ok(at)),
        // An archive that does not even open is damage to report, and not a wrong argument.
        Err(error) if Path::new(name).is_file() => (context.store(), Err(error)),
        Err(unknown) => return Err(unknown),
    };
    Ok((store, vec![Listed { name: name.into(), written: None, at }]))
}

fn describe(findings: &Findings, store: &Store) -> String {
    let Findings { indexes, shards, bytes, damaged } = findings;
    let indexes = if *indexes == 1 { "1 index".into() } else { format!("{indexes} indexes") };
    let checked = format!("{indexes}, {}, {}", count(*shards, "shard"), HumanBytes(*bytes));
    if damaged.is_empty() {
        return format!("No damage in {checked}\n");
    }
    let mut text = String::new();
    for damage in damaged.iter().take(SHOWN_DAMAGE) {
        text += &format!("{}\n", printable(&damage.problem));
    }
    let more = if damaged.len() > SHOWN_DAMAGE { "; --json names them all" } else { "" };
    text += &format!("{} in {checked}{more}\n", count(damaged.len(), "damaged file"));
    text + &format!("hint: {}\n", remedy(findings, store))
}

/// Says how to mend the damage, of which there must be some. Where a build mends it, the commits are named.
fn remedy(Findings { damaged, .. }: &Findings, store: &Store) -> String {
    // Mending a shard for one commit mends it for all.
    let mut commits: Vec<&str> =
        damaged.iter().filter_map(|damage| damage.commits.first()).map(|id| short_id(id)).collect();
    commits.sort_unstable();
    commits.dedup();

    if let Some(hint) = &damaged[0].error.hint {
        let build_mends_it = !commits.is_empty() && !store.is_archive() && hint.contains("write it again");
        if !build_mends_it {
            return hint.clone();
        }
    }
    let builds: Vec<String> = commits.iter().map(|commit| format!("`sdl build {commit}`")).collect();
    format!("run {}, or pull or import the index again", builds.join(" and "))
}

pub fn gc(context: &Context, arguments: &Gc) -> Result<()> {
    let store = context.store();
    let swept = if store.root.join(layout::REFS).is_dir() {
        let retention = Retention { newest: arguments.keep, younger_than: arguments.older_than };
        gc::collect(&store, &retention, arguments.dry_run, || note("waiting for running builds"))?
    } else {
        // Collecting would make a lock file in a folder that is no store.
        gc::Swept { dry_run: arguments.dry_run, ..Default::default() }
    };
    if arguments.json {
        return print_json(&swept);
    }

    let verb = if swept.dry_run { "Would delete" } else { "Deleted" };
    let mut text = String::new();
    for commit in &swept.commits_removed {
        text += &format!("{verb} the index of commit {}\n", short_id(commit));
    }
    text += &format!(
        "{verb} {} ({}) from {}, keeping {}\n",
        count(swept.files_removed, "file"),
        HumanBytes(swept.bytes_removed),
        store.root.display(),
        count(swept.commits_kept, "commit")
    );
    print(&text)
}
