//! Tests the promises of [`split`] on random items.

use std::cell::RefCell;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;

const CASES: u32 = 500;
const MAX_WEIGHT: u64 = 64;
const LEAST_WEIGHT: u64 = MAX_WEIGHT / LEAST_SHARE;

fn config() -> Config {
    Config { cases: CASES, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// An item of up to `max_weight`, whose hash is as evenly spread as that of a real key.
fn item(max_weight: u64) -> impl Strategy<Value = Weighted> {
    (any::<u64>(), 0..=max_weight).prop_map(|(hash, weight)| Weighted { hash, weight })
}

/// Mostly light items, with some that outweigh a whole range and some that share a hash, as rows of one key do.
fn awkward_items() -> impl Strategy<Value = Vec<Weighted>> {
    let repeated = Just(Weighted { hash: 7, weight: 1 });
    vec(prop_oneof![20 => item(8), 1 => item(3 * MAX_WEIGHT), 4 => repeated], 0..300)
}

fn ranges_of(items: &[Weighted]) -> Vec<Range<usize>> {
    split(items.iter().copied(), MAX_WEIGHT)
}

fn weight_of(items: &[Weighted]) -> u64 {
    items.iter().map(|item| item.weight).sum()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn ranges_cover_the_items_in_order_without_gaps(items in awkward_items()) {
        let mut covered = 0;
        for range in ranges_of(&items) {
            prop_assert_eq!(range.start, covered);
            prop_assert!(!range.is_empty() || items.is_empty());
            covered = range.end;
        }
        prop_assert_eq!(covered, items.len());
    }

    #[test]
    fn a_range_is_too_light_only_alone_and_too_heavy_only_if_no_cut_is_balanced(items in awkward_items()) {
        let ranges = ranges_of(&items);
        for range in &ranges {
            let inside = &items[range.clone()];
            prop_assert!(weight_of(inside) >= LEAST_WEIGHT || ranges.len() == 1);
            let is_balanced = |cut| weight_of(&inside[..cut]).min(weight_of(&inside[cut..])) >= LEAST_WEIGHT;
            prop_assert!(weight_of(inside) <= MAX_WEIGHT || !(1..inside.len()).any(is_balanced));
        }
    }

    #[test]
    fn items_of_up_to_half_the_limit_never_make_a_range_too_heavy(items in vec(item(MAX_WEIGHT / 2), 0..300)) {
        for range in ranges_of(&items) {
            prop_assert!(weight_of(&items[range]) <= MAX_WEIGHT);
        }
    }
}

/// How many ranges of `new` are not ranges of `old`, and so would have to be written.
fn ranges_to_write(old: &[Weighted], new: &[Weighted]) -> usize {
    let contents = |items: &[Weighted]| -> Vec<Vec<u64>> {
        ranges_of(items).into_iter().map(|range| items[range].iter().map(|item| item.hash).collect()).collect()
    };
    let old_ranges = contents(old);
    contents(new).iter().filter(|range| !old_ranges.contains(range)).count()
}

/// No bound holds for every case. An item can take over a cut, or push one too near the end of its stretch, and then
/// the cuts beside it can move in turn. So the promise is about how often that happens.
#[test]
fn one_added_or_removed_item_rarely_changes_more_than_a_few_ranges() {
    let counts = RefCell::new(Vec::new());
    // These make about 45 ranges, so that a change of all of them would show.
    let cases = (vec(item(8), 400..500), any::<Index>());
    let outcome = TestRunner::new(config()).run(&cases, |(with_item, position)| {
        let mut without_item = with_item.clone();
        without_item.remove(position.index(with_item.len()));
        let after_adding = ranges_to_write(&without_item, &with_item);
        let after_removing = ranges_to_write(&with_item, &without_item);
        counts.borrow_mut().extend([after_adding, after_removing]);
        Ok(())
    });
    outcome.unwrap();

    let counts = counts.into_inner();
    let percent_within = |limit| 100 * counts.iter().filter(|&&count| count <= limit).count() / counts.len();
    eprintln!("STATS {:?}", (1..12).map(percent_within).collect::<Vec<_>>());
    eprintln!("STATS max {:?}", counts.iter().max());
    assert!(percent_within(1) >= 70, "only {}% of the edits change a single range", percent_within(1));
    assert!(percent_within(3) >= 95, "only {}% of the edits change up to three ranges", percent_within(3));
}

#[test]
fn an_added_key_changes_one_range() {
    let cut = |keys: &[String]| -> Vec<Vec<String>> {
        let items = keys.iter().map(|key| Weighted { hash: xxh3_64(key.as_bytes()), weight: 1 });
        split(items, 64).into_iter().map(|range| keys[range].to_vec()).collect()
    };
    let mut keys: Vec<String> = (0..2000).map(|n| format!("{n:05}")).collect();
    let before = cut(&keys);
    assert_eq!(before.concat(), keys);
    assert!(before.iter().all(|range| (8..=64).contains(&range.len())));
    keys.insert(3, "00002a".into());
    assert_eq!(cut(&keys).iter().filter(|range| !before.contains(range)).count(), 1);
}
