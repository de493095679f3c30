//! Checks the grammar of ids on examples, and on generated paths and keys that are full of its own marks.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{ContentHash, FilePath, IndexId, SymbolId};

#[test]
fn a_key_is_cut_into_its_qualified_name_and_its_suffixes() {
    for (key, qualified, name) in [
        ("", "", ""),
        ("Cart.add", "Cart.add", "add"),
        ("Cart.add(java.util.List,int)~2", "Cart.add", "add"),
        ("Buffer.fmt@std::fmt::Debug", "Buffer.fmt", "fmt"),
        ("Cache.Get`1(string)", "Cache.Get", "Get"),
        ("File.~File()", "File.~File", "~File"),
        ("handle_call/3", "handle_call", "handle_call"),
        ("Till.total:with:", "Till.total:with:", "total:with:"),
    ] {
        let id = SymbolId::parse(&format!("packages/@scope/(group)/~old/a.x:{key}"));
        assert_eq!((id.key(), id.qualified(), id.name()), (key, qualified, name));
        assert_eq!(id.implements_trait(), key.contains('@'));
    }
}

#[test]
fn text_alone_is_cut_after_the_first_file_name() {
    for (text, path) in [
        ("a:b/c.py:f", "a:b/c.py"),
        ("a.cpp:f(std::string)", "a.cpp"),
        ("a.test.ts:reads b.json: twice", "a.test.ts"),
        ("Makefile:all", "Makefile"),
        ("notes.md", "notes.md"),
    ] {
        assert_eq!(SymbolId::parse(text).path(), path);
    }
}

#[test]
fn only_the_id_that_ends_with_its_path_is_a_top_level() {
    assert!(FilePath::from("a.m").top_level().is_top_level());
    assert!(!SymbolId::new("a.m", "Till.total:").is_top_level());
    assert!(!SymbolId::without_key("notes.md").is_top_level());
}

/// The marks of the grammar are as likely as letters.
const PATH: &str = "([ab.:@~(` é-]{1,5}/){0,3}[ab.:@~(` é-]{1,6}";
const KEY: &str = "[ab2.:/@~()` é]{0,12}";

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn an_id_gives_back_its_path_and_key(path in PATH, key in KEY) {
        let id = SymbolId::new(&path, &key);
        prop_assert_eq!((id.path(), id.key()), (path.as_str(), key.as_str()));
        prop_assert_eq!(id.is_top_level(), key.is_empty());
        prop_assert!(key.starts_with(id.qualified()) && id.qualified().ends_with(id.name()));
    }

    #[test]
    fn stored_text_is_settled_to_the_id_that_was_written(path in PATH, key in KEY) {
        let written = SymbolId::new(&path, &key);
        let mut read = SymbolId::parse(&written);
        if read.is_ambiguous() {
            // A shorter start of the id may be a file too, as `a` is beside `a:b`.
            read.settle(|file| path.starts_with(file));
        }
        prop_assert_eq!((read.path(), read.key()), (path.as_str(), key.as_str()));
    }

    #[test]
    fn the_path_never_changes_what_the_key_means(path in PATH, key in KEY) {
        let odd = SymbolId::new(&path, &key);
        let plain = SymbolId::new("a.rs", &key);
        prop_assert_eq!(odd.qualified(), plain.qualified());
        prop_assert_eq!(odd.implements_trait(), plain.implements_trait());
        prop_assert_eq!(odd.first_twin(), SymbolId::new(&path, plain.first_twin().key()));
    }

    #[test]
    fn a_key_gives_back_the_parts_that_it_was_made_of(
        path in PATH,
        names in prop::collection::vec("~?[a-c_é]{1,4}", 1..4),
        variant in r"|\([a-c.:,<>]{0,8}\)|`[1-3]\([a-c,]{0,4}\)|@[A-C:.]{1,6}|/[0-9]",
        twin in "|~[2-9]",
    ) {
        let qualified = names.join(".");
        let id = SymbolId::new(&path, &format!("{qualified}{variant}{twin}"));
        prop_assert_eq!(id.qualified(), &qualified);
        prop_assert_eq!(id.name(), names.last().unwrap());
        prop_assert_eq!(id.implements_trait(), variant.starts_with('@'));
        prop_assert_eq!(id.first_twin(), SymbolId::new(&path, &format!("{qualified}{variant}")));
    }

    #[test]
    fn any_text_parses_and_prints_unchanged(text in ".{0,30}") {
        let id = SymbolId::parse(&text);
        prop_assert_eq!(id.to_string(), text.as_str());
        prop_assert!(text.starts_with(id.path()) && text.ends_with(id.key()));
    }

    #[test]
    fn a_hash_parses_only_as_it_is_printed(bytes: Vec<u8>, at in 0..64usize, stranger in "[A-Z./g-z]") {
        let hash = ContentHash::of(&bytes);
        prop_assert!(hash.matches(&bytes) && !hash.matches(&[&bytes[..], b"x"].concat()));
        prop_assert_eq!(hash.parse::<IndexId>(), Ok(IndexId::of_manifest(&bytes)));
        let mut damaged = hash.to_string();
        damaged.replace_range(at..=at, &stranger);
        prop_assert!(damaged.parse::<ContentHash>().is_err() && hash[..at].parse::<ContentHash>().is_err());
    }
}
