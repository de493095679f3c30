//! Chooses the files that are worth reading for a question, by BM25 over their terms and paths and by what it names.
//!
//! Invariant: tests, examples and the like have places of their own, so they never crowd out the product's code.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::mentions::Mentions;
use super::question::{Question, Slot, as_shares};
use crate::base::error::Result;
use crate::base::generated::is_generated;
use crate::base::ids::FilePath;
use crate::base::paths;
use crate::base::terms::{self, Lexicon};
use crate::base::words::rarity;
use crate::query::search::names::Filter;
use crate::store::index::Index;
use crate::store::tables::{FileRow, Row, SymbolRow, TermsRow};
use crate::store::{Binary, Keys};

const PRODUCT_FILES: usize = 60;
/// Of tests, and again of other files that are no part of the product.
const OTHER_FILES: usize = 6;
/// This many of the symbols whose cards fit best bring their files.
const LEADING_CARDS: usize = 15;
// BM25's `k1` and `b`.
const SATURATION: f64 = 1.2;
const LENGTH_WEIGHT: f64 = 0.6;
// What the rest adds to the score of a file's terms, which is at most 1.
const PATH_WEIGHT: f64 = 0.3;
const NAME_WEIGHT: f64 = 0.15;
const MENTION_WEIGHT: f64 = 0.5;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Product,
    Test,
    /// An example, a script, or generated or vendored code.
    Auxiliary,
}

impl Role {
    pub fn of(path: &str) -> Self {
        if paths::is_test(path) || path.starts_with("testing/") {
            Self::Test
        } else if paths::is_auxiliary(path) || is_generated(path, "") {
            Self::Auxiliary
        } else {
            Self::Product
        }
    }
}

/// A file of code, and what it has of the question.
pub struct File {
    pub path: FilePath,
    pub role: Role,
    /// How many terms it has.
    pub length: u32,
    /// How often it has each term of the question.
    pub counts: Vec<(Slot, u32)>,
    /// The terms of the question that its path has.
    pub in_path: Vec<Slot>,
}

pub struct Chosen {
    pub file: File,
    /// BM25 of the title's terms alone in the file, and in its path.
    pub title_score: f64,
    pub title_score_of_path: f64,
}

pub fn has_terms(index: &Index) -> bool {
    index.manifest.tables.contains_key(TermsRow::TABLE)
}

/// Every file that has symbols, sorted by path.
pub fn all_files(index: &Index, question: &Question) -> Result<Vec<File>> {
    let _phase = tracing::info_span!("terms").entered();
    let slots = question.terms.iter().enumerate().map(|(slot, asked)| (terms::stored(asked.term), slot)).collect();
    if !has_terms(index) {
        let parsed = index.rows::<FileRow>(Keys::All)?.into_iter().filter(FileRow::has_facts);
        let without_terms = |file: FileRow| TermsRow { path: file.path, length: 0, terms: Binary(Vec::new()) };
        return Ok(matched(&parsed.map(without_terms).collect::<Vec<_>>(), question, &slots));
    }
    let by_shard = index.map_shards(Keys::All, |rows: Vec<TermsRow>| matched(&rows, question, &slots))?;
    let mut files: Vec<File> = by_shard.into_iter().flatten().collect();
    files.par_sort_by(|left, right| left.path.cmp(&right.path));
    Ok(files)
}

/// `slots` has the slot of each of the question's terms, by the part of it that is stored.
fn matched(rows: &[TermsRow], question: &Question, slots: &FxHashMap<u32, Slot>) -> Vec<File> {
    let mut lexicon = Lexicon::default();
    let mut files = Vec::new();
    for row in rows {
        let in_text = terms::unpack(&row.terms.0);
        let counts = in_text.filter_map(|(term, count)| Some((*slots.get(&term)?, count))).collect();
        let in_path = question.slots(&lexicon.distinct(paths::without_extension(&row.path)));
        files.push(File { path: row.path.clone(), role: Role::of(&row.path), length: row.length, counts, in_path });
    }
    files
}

/// What is usual among the product's files.
struct Statistics {
    /// By slot, how rare the term is in files and in paths.
    rarity: Vec<f64>,
    rarity_in_paths: Vec<f64>,
    usual_length: f64,
}

impl Statistics {
    fn of(files: &[File], question: &Question) -> Self {
        let has_product = files.iter().any(|file| file.role == Role::Product);
        let counted: Vec<&File> = files.iter().filter(|file| file.role == Role::Product || !has_product).collect();
        let mut holders = vec![0; question.terms.len()];
        let mut path_holders = holders.clone();
        let mut total_length = 0.0;
        for file in &counted {
            for &(slot, _) in &file.counts {
                holders[slot] += 1;
            }
            for &slot in &file.in_path {
                path_holders[slot] += 1;
            }
            total_length += f64::from(file.length);
        }
        let rarities = |holders: Vec<usize>| holders.into_iter().map(|count| rarity(count, counted.len())).collect();
        Self {
            rarity: rarities(holders),
            rarity_in_paths: rarities(path_holders),
            usual_length: (total_length / counted.len().max(1) as f64).max(1.0),
        }
    }

    fn score(&self, file: &File, weight: impl Fn(Slot) -> f64) -> f64 {
        let damping = SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * f64::from(file.length) / self.usual_length);
        let saturated = |count: u32| f64::from(count) / (f64::from(count) + damping);
        file.counts.iter().map(|&(slot, count)| weight(slot) * self.rarity[slot] * saturated(count)).sum()
    }

    fn score_of_path(&self, file: &File, weight: impl Fn(Slot) -> f64) -> f64 {
        file.in_path.iter().map(|&slot| weight(slot) * self.rarity_in_paths[slot]).sum()
    }
}

/// The best files of each role, sorted by path.
pub fn choose(
    mut files: Vec<File>,
    question: &Question,
    mentions: &Mentions,
    by_cards: &[(SymbolRow, f64)],
    filter: &Filter,
) -> Vec<Chosen> {
    // A term is rare or common in the whole index, so the filter applies only afterwards.
    let statistics = Statistics::of(&files, question);
    files.retain(|file| filter.takes_path(&file.path));

    let weight = |slot: Slot| question.terms[slot].weight;
    let by_terms = as_shares(files.iter().map(|file| statistics.score(file, weight)).collect());
    let by_path = as_shares(files.iter().map(|file| statistics.score_of_path(file, weight)).collect());
    let mut scored = Vec::new();
    for (position, file) in files.into_iter().enumerate() {
        let of_file = mentions.of_file(&file.path);
        let has_leading_card = by_cards.iter().take(LEADING_CARDS).any(|(symbol, _)| symbol.path == file.path);
        let mention = if of_file.has_frame || has_leading_card { 1.0 } else { of_file.by_path };
        let score = by_terms[position]
            + PATH_WEIGHT * by_path[position]
            + NAME_WEIGHT * of_file.by_name
            + MENTION_WEIGHT * mention;
        if score > 0.0 {
            scored.push((file, score));
        }
    }
    scored.sort_by(|(_, left), (_, right)| right.total_cmp(left));

    let in_title = |slot: Slot| f64::from(u8::from(question.terms[slot].is_in_title));
    let (mut product_places, mut test_places, mut auxiliary_places) = (PRODUCT_FILES, OTHER_FILES, OTHER_FILES);
    let mut chosen = Vec::new();
    for (file, _) in scored {
        let places = match file.role {
            Role::Product => &mut product_places,
            Role::Test => &mut test_places,
            Role::Auxiliary => &mut auxiliary_places,
        };
        if *places > 0 {
            *places -= 1;
            let title_score = statistics.score(&file, in_title);
            let title_score_of_path = statistics.score_of_path(&file, in_title);
            chosen.push(Chosen { file, title_score, title_score_of_path });
        }
    }
    chosen.sort_by(|left, right| left.file.path.cmp(&right.file.path));
    chosen
}
