//! Tests on random projects and edits that an incremental build equals a clean one.
//!
//! The ranges are tiny here, so that a project of a few files has several, and a plan to relink keeps some of their
//! shards and patches others.

mod drafts;
mod project;
mod text_search;

use std::cell::RefCell;
use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;
use crate::base::ids::ContentHash;
use crate::base::progress::Silent;
use crate::store::tables::{ReverseEdgeRow, Row};
use project::{Edit, Sample};

/// A range holds two or three files.
const TINY_RANGES: [Scale; 1] =
    [Scale { max_tree_weight: u64::MAX, max_range_weight: 1800, zstd_level: 1, has_text_filters: true }];
const PROJECTS: u32 = 10;
const STEPS_PER_PROJECT: usize = 12;

#[test]
fn an_incremental_build_equals_a_clean_one() {
    check_random_edits(1, &["", "lib/", "@scope/pkg/", "my app/", "v1.0/"]);
}

/// Stored ids do not show which colon ends the path. A wrong guess must not go unnoticed by only costing time.
#[test]
fn an_incremental_build_equals_a_clean_one_with_colons_in_paths() {
    if cfg!(unix) {
        check_random_edits(2, &["v1.0:old/", "a:b/", "@x/c.py:d e/"]);
    }
}

/// A base of any name is a project file, and so is an `sdl.toml` that leaves itself out. Other JSON is only data.
#[test]
fn only_an_edit_that_can_redirect_an_import_links_everything() {
    let folder = tempfile::tempdir().unwrap();
    let project = Project::at(&folder.path().join("tree"));
    let store = Store::at(folder.path().join("store"));
    std::fs::create_dir_all(project.root.join("web")).unwrap();
    let write = |path: &str, text: &str| std::fs::write(project.root.join(path), text).unwrap();
    let base = |target: &str| format!(r#"{{ "compilerOptions": {{ "paths": {{ "rates": ["./{target}"] }} }} }}"#);
    write("sdl.toml", "include = ['web']");
    write("web/tsconfig.json", r#"{ "extends": "./base.json" }"#);
    write("web/base.json", &base("day"));
    write("web/data.json", "[1]");
    write("web/day.ts", "export function toll() {}");
    write("web/night.ts", "export function toll() {}");
    write("web/gate.ts", "export { toll } from 'rates';");

    let mut previous = build_tiny(&project, &store, None).unwrap();
    let mut files_linked_after = |path: &str, text: &str| {
        write(path, text);
        previous = build_tiny(&project, &store, Some(previous.at.clone())).unwrap();
        assert_eq!(previous.at.index, build_tiny(&project, &store, None).unwrap().at.index);
        previous.files_linked
    };
    assert_eq!(files_linked_after("web/data.json", "[2]"), 0);
    assert_eq!(files_linked_after("web/base.json", &base("night")), 3);
    assert_eq!(files_linked_after("sdl.toml", "include = ['web']\naliases = { rates = 'web/day' }"), 3);
}

/// Checks every step of every project, and that a good share of the steps went the short way.
fn check_random_edits(seed: u64, folders: &'static [&'static str]) {
    let config = Config {
        cases: PROJECTS,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        // Each try at a smaller case takes many builds.
        max_shrink_iters: 40,
        ..Config::default()
    };
    let coverage = RefCell::new(Coverage::default());
    let cases = (project::sample(folders), vec(project::edit(folders), STEPS_PER_PROJECT));
    let outcome = TestRunner::new(config)
        .run(&cases, |(sample, edits)| check_project(sample, &edits, &mut coverage.borrow_mut()));
    outcome.unwrap();

    let coverage = coverage.into_inner();
    eprintln!("STATS {coverage:?}");
    assert!(coverage.relinked >= coverage.steps / 3, "{coverage:?}");
    assert!(coverage.patched_and_kept >= coverage.steps / 10, "{coverage:?}");
    assert!(coverage.linked_in_full >= coverage.steps / 10, "{coverage:?}");
}

/// Builds after each edit twice: with the last incremental build as the cache, so that faults add up, and with none.
fn check_project(mut sample: Sample, edits: &[Edit], coverage: &mut Coverage) -> Result<(), TestCaseError> {
    let folder = tempfile::tempdir()?;
    let project = Project::at(&folder.path().join("tree"));
    let store = Store::at(folder.path().join("store"));
    sample.write(&project.root)?;
    let mut previous = build_tiny(&project, &store, None)?;
    for (step, edit) in edits.iter().enumerate() {
        sample.apply(edit);
        sample.write(&project.root)?;
        let incremental = build_tiny(&project, &store, Some(previous.at.clone()))?;
        let clean = build_tiny(&project, &store, None)?;
        prop_assert_eq!(&incremental.at.index, &clean.at.index, "at step {}, {:?}", step, edit);
        prop_assert_eq!(clean.files_linked, clean.files);
        coverage.count(&store, &previous, &incremental)?;
        previous = incremental;
    }
    Ok(())
}

fn build_tiny(project: &Project, store: &Store, cache: Option<Ref>) -> Result<Report> {
    let request = Request { commit: None, cache, with_sources: false, scip: &[], publish: Publish::Nothing };
    run_phases(super::listing::list(project, store, &request)?, project, store, request, &TINY_RANGES, None, &Silent)
}

/// How many steps went which way.
#[derive(Debug, Default)]
struct Coverage {
    steps: usize,
    linked_in_full: usize,
    /// These linked some files, but not all.
    relinked: usize,
    /// These are the relinked steps that wrote some shards of `reverse_edges`, and kept others.
    patched_and_kept: usize,
}

impl Coverage {
    fn count(&mut self, store: &Store, before: &Report, after: &Report) -> Result<()> {
        self.steps += 1;
        if after.files_linked == after.files {
            self.linked_in_full += 1;
        } else if after.files_linked > 0 {
            self.relinked += 1;
            let old_shards = reverse_edge_shards(store, before)?;
            let new_shards = reverse_edge_shards(store, after)?;
            if !new_shards.is_subset(&old_shards) && !new_shards.is_disjoint(&old_shards) {
                self.patched_and_kept += 1;
            }
        }
        Ok(())
    }
}

fn reverse_edge_shards(store: &Store, report: &Report) -> Result<BTreeSet<ContentHash>> {
    let manifest = store.manifest(&report.at.index)?;
    Ok(manifest.shards(ReverseEdgeRow::TABLE).iter().map(|shard| shard.hash.clone()).collect())
}
