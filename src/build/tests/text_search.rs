//! Tests on random trees that `text_filters` changes no result of a search, and is the same however it was built.

use proptest::collection::vec;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::base::progress::Silent;
use crate::build::ranges::Scale;
use crate::build::{Publish, Request, listing, run_phases};
use crate::query::search::code::{Pattern, Reach, Scope, Sought, scan};
use crate::source::Project;
use crate::store::index::Index;
use crate::store::tables::TextFilterRow;
use crate::store::{Keys, Store};

const WORDS: &[&str] = &["parcel", "Parcel", "weight", "size", "_", "größe", "\u{212a}ilo", "42", " ", "\n", "\n"];
const PATTERNS: [&str; 8] =
    ["parcel_w", "(?i)PARCELSIZE", "weight|42_", r"^size\s*$", "(?i)GRÖßE_", "(?i)kilo", r"\d+p", "size.*parcel"];
/// A few files of this size fill a block, and a few blocks fill a range.
const FILLER_BYTES: usize = 25_000;

fn build(project: &Project, store: &Store, cache: Option<&Index>, has_text_filters: bool) -> Index {
    let cache = cache.map(|index| index.at.clone());
    let request = Request { commit: None, cache, with_sources: true, scip: &[], publish: Publish::Nothing };
    let scales = [Scale { max_tree_weight: u64::MAX, max_range_weight: 150_000, zstd_level: 1, has_text_filters }];
    let listing = listing::list(project, store, &request).unwrap();
    Index::open(store, run_phases(listing, project, store, request, &scales, None, &Silent).unwrap().at).unwrap()
}

fn lines(index: &Index, text: &str, filters: &[&str]) -> Vec<(String, Vec<u32>)> {
    let pattern = Pattern::new(Sought { text, is_regex: true, ignores_case: false }).unwrap();
    let found = scan(index, &pattern, &Scope::new(index, filters, None).unwrap(), Reach::Listing).unwrap();
    found.files.into_iter().map(|file| (file.path.to_string(), file.lines)).collect()
}

#[test]
fn filters_change_no_result_and_an_incremental_build_equals_a_clean_one() {
    let config = Config { cases: 4, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let trees = vec(vec(select(WORDS), 0..12), 30);
    let outcome = TestRunner::new(config).run(&trees, |files| {
        let folder = tempfile::tempdir()?;
        let project = Project::at(&folder.path().join("tree"));
        let store = Store::at(folder.path().join("store"));
        std::fs::create_dir(&project.root)?;
        for (number, words) in files.iter().enumerate() {
            let text = format!("{}\n{}", ".".repeat(FILLER_BYTES), words.concat());
            std::fs::write(project.root.join(format!("{number}.txt")), text)?;
        }
        let before_edit = build(&project, &store, None, true);
        std::fs::write(project.root.join("17.txt"), "parcel_weight")?;

        let plain = build(&project, &store, Some(&before_edit), false);
        let filtered = build(&project, &store, None, true);
        assert_eq!(plain.at.index, build(&project, &store, None, false).at.index);
        for cache in [&before_edit, &plain] {
            assert_eq!(filtered.at.index, build(&project, &store, Some(cache), true).at.index);
        }
        assert!(filtered.rows::<TextFilterRow>(Keys::All)?.len() >= 10);
        assert!(!lines(&filtered, PATTERNS[0], &[]).is_empty());
        for pattern in PATTERNS {
            assert_eq!(lines(&filtered, pattern, &[]), lines(&plain, pattern, &[]));
            assert_eq!(lines(&filtered, pattern, &["1*"]), lines(&plain, pattern, &["1*"]));
        }
        Ok(())
    });
    outcome.unwrap();
}
