//! Finds the built-in IDs in text, such as `REQ-AUTH-001`, with their ranges and lists.
//!
//! Invariant: an ID comes out with plain hyphens, whichever dashes it was written with. Its capitals and zeros stay
//! as they are, so `UC-01` and `UC-001` are two items.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::facts::Mention;
use crate::base::kinds::ItemType;

const HYPHENS: [char; 3] = ['-', '\u{2010}', '\u{2011}'];
/// Word processors make these of a hyphen. They are also punctuation, so an ID that is complete ends at one.
const DASHES: [char; 4] = ['\u{2012}', '–', '—', '\u{2212}'];
const MAX_ID_BYTES: usize = 120;
/// The highest number that can start a range or a list.
const MAX_NUMBER: u32 = 99_999;
/// A range of more IDs than this names only its two ends.
const MAX_RANGE: u32 = 200;
/// What joins the ends of a range, as in `REQ-001..005`. A mark comes before any shorter one that it starts with.
const RANGE_MARKS: [&str; 4] = ["...", "..", "…", "–"];
/// The same in English and Spanish words, as in `REQ-001 through REQ-005`.
const RANGE_WORDS: [&str; 4] = ["through", "hasta", "al", "a"];

/// Matches a type and the dash after it.
static START: LazyLock<Regex> = LazyLock::new(|| {
    let dashes: String = HYPHENS.iter().chain(&DASHES).collect();
    Regex::new(&format!("(?:REQ|NFR|RN|UC|WF|API|BDD|INV|ADR|FASE|TASK)[{dashes}]")).expect("it is valid")
});

/// One ID in a text, or one range or list of them.
pub struct Found {
    pub span: Range<usize>,
    pub kind: ItemType,
    pub first: Mention,
    /// The numbers of the IDs after the first. Only the last of each run is written out.
    further_numbers: Vec<Range<u32>>,
}

/// The ID at the start of a text.
struct LeadingId {
    kind: ItemType,
    id: String,
    /// How many bytes it takes in the text, where a dash can be longer than a hyphen.
    length: usize,
}

/// The letters and digits between two dashes of an ID.
struct Segment<'t> {
    text: &'t str,
    end: usize,
    /// Whether one of the [`HYPHENS`] comes before it, and not one of the [`DASHES`].
    follows_hyphen: bool,
}

/// The numbers that a range or list adds to its first ID, and the text after them.
struct Continuation<'t> {
    numbers: Vec<Range<u32>>,
    rest: &'t str,
}

/// A number at the start of a text, and the text after it.
struct LeadingNumber<'t> {
    number: u32,
    rest: &'t str,
}

/// What the IDs of one range or list have in common. For `REQ-AUTH-001` that is `REQ-AUTH` and three digits.
struct Series<'i> {
    prefix: &'i str,
    width: usize,
}

/// A quick test that is false only if [`find_all`] would find nothing.
pub fn may_be_in(text: &str) -> bool {
    START.is_match(text)
}

/// Finds the IDs in the order of the text. No two of them overlap.
pub fn find_all(text: &str) -> Vec<Found> {
    let mut all: Vec<Found> = Vec::new();
    for start in START.find_iter(text).map(|matched| matched.start()) {
        let is_inside_word = text[..start].ends_with(|c: char| c.is_alphanumeric() || HYPHENS.contains(&c));
        let is_inside_previous = all.last().is_some_and(|previous| start < previous.span.end);
        if is_inside_word || is_inside_previous {
            continue;
        }
        let Some(LeadingId { kind, id, length }) = leading_id(&text[start..]) else { continue };
        let Continuation { numbers, rest } = continuation(&id, &text[start + length..]);
        let first = Mention { is_tentative: has_slug(&id), id, ..Mention::default() };
        all.push(Found { span: start..text.len() - rest.len(), kind, first, further_numbers: numbers });
    }
    all
}

impl Found {
    pub fn single(span: Range<usize>, kind: ItemType, first: Mention) -> Self {
        Self { span, kind, first, further_numbers: Vec::new() }
    }

    pub fn is_single(&self) -> bool {
        self.further_numbers.is_empty()
    }

    /// Every ID that it stands for. Those inside a range are tentative, because a range may have holes.
    pub fn mentions(&self) -> impl Iterator<Item = Mention> {
        let (prefix, digits) = self.first.id.rsplit_once('-').unwrap_or_default();
        let further = self.further_numbers.iter().flat_map(move |run| {
            run.clone().map(move |number| Mention {
                id: format!("{prefix}-{number:0width$}", width = digits.len()),
                is_tentative: number + 1 != run.end,
                ..Mention::default()
            })
        });
        std::iter::once(self.first.clone()).chain(further)
    }
}

fn leading_id(text: &str) -> Option<LeadingId> {
    let segments = leading_segments(&text[..text.floor_char_boundary(MAX_ID_BYTES)]);
    let kind: ItemType = segments[0].text.parse().ok()?;
    let count = segments_of_numbered_id(kind, &segments).or_else(|| segments_of_slug_id(kind, &segments))?;
    let words: Vec<&str> = segments[..count].iter().map(|segment| segment.text).collect();
    Some(LeadingId { kind, id: words.join("-"), length: segments[count - 1].end })
}

/// Cuts the start of `text` at its dashes, up to the first other mark or space. It gives at least one segment.
fn leading_segments(text: &str) -> Vec<Segment<'_>> {
    let mut segments = Vec::new();
    let mut start = 0;
    let mut follows_hyphen = true;
    // The added space ends the last segment.
    for (at, c) in text.char_indices().chain([(text.len(), ' ')]) {
        if c.is_alphanumeric() {
            continue;
        }
        segments.push(Segment { text: &text[start..at], end: at, follows_hyphen });
        start = at + c.len_utf8();
        follows_hyphen = HYPHENS.contains(&c);
        if !follows_hyphen && !DASHES.contains(&c) {
            break;
        }
    }
    segments
}

/// How many of the segments make up an ID such as `REQ-AUTH-001`: a type, any categories, and a number.
fn segments_of_numbered_id(kind: ItemType, segments: &[Segment]) -> Option<usize> {
    let categories = segments[1..].iter().take_while(|segment| is_category(segment.text)).count();
    let number_at = 1 + categories;
    if !is_number_of(kind, segments.get(number_at)?.text) {
        return None;
    }
    // A contract can have a second number, as `API-001-02` has.
    let has_second_number = kind == ItemType::Api
        && segments.get(number_at + 1).is_some_and(|next| next.follows_hyphen && is_digits(next.text));
    Some(if has_second_number { number_at + 2 } else { number_at + 1 })
}

/// How many of the segments make up an ID such as `API-web-ui`: a type and words in lower case.
fn segments_of_slug_id(kind: ItemType, segments: &[Segment]) -> Option<usize> {
    if !matches!(kind, ItemType::Api | ItemType::Bdd) {
        return None;
    }
    let first_word = segments.get(1)?.text;
    let is_placeholder = first_word == "xxx";
    if !is_slug_word(first_word) || is_digits(first_word) || is_placeholder {
        return None;
    }
    let further_words = segments[2..].iter().take_while(|next| next.follows_hyphen && is_slug_word(next.text));
    Some(2 + further_words.count())
}

/// Reads the range or list that `id` starts, if it starts one. `rest` is the text after the ID.
fn continuation<'t>(id: &str, mut rest: &'t str) -> Continuation<'t> {
    let mut numbers = Vec::new();
    let (prefix, digits) = id.rsplit_once('-').unwrap_or_default();
    let first = match digits.parse::<u32>() {
        Ok(first) if first <= MAX_NUMBER && !has_slug(id) => first,
        _ => return Continuation { numbers, rest },
    };
    let series = Series { prefix, width: digits.len() };

    if let Some(LeadingNumber { number: last, rest }) = series.range_end(rest) {
        let has_inside = last > first && last - first < MAX_RANGE;
        let next = if has_inside { first + 1 } else { last };
        numbers.push(next..last.saturating_add(1));
        return Continuation { numbers, rest };
    }
    // A list is written as `REQ-001/004/007`.
    while let Some(listed) = rest.strip_prefix('/').and_then(|text| series.bare_number(text)) {
        numbers.push(listed.number..listed.number.saturating_add(1));
        rest = listed.rest;
    }
    Continuation { numbers, rest }
}

impl Series<'_> {
    /// Reads `..005`, `..REQ-005` or ` through REQ-005`.
    fn range_end<'t>(&self, text: &'t str) -> Option<LeadingNumber<'t>> {
        if let Some(after_mark) = RANGE_MARKS.iter().find_map(|mark| text.strip_prefix(mark)) {
            return self.bare_number(after_mark).or_else(|| self.whole_id(after_mark));
        }
        let after_space = text.strip_prefix(' ')?;
        let after_word = RANGE_WORDS.iter().find_map(|word| after_space.strip_prefix(word)?.strip_prefix(' '))?;
        self.whole_id(after_word)
    }

    /// Reads a number of this series that stands alone, such as `005`.
    fn bare_number<'t>(&self, text: &'t str) -> Option<LeadingNumber<'t>> {
        let word_end = text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len());
        let (digits, rest) = text.split_at(word_end);
        if digits.len() != self.width {
            return None;
        }
        Some(LeadingNumber { number: digits.parse().ok()?, rest })
    }

    /// Reads an ID of this series, such as `REQ-005`.
    fn whole_id<'t>(&self, text: &'t str) -> Option<LeadingNumber<'t>> {
        let LeadingId { id, length, .. } = leading_id(text)?;
        let (prefix, digits) = id.rsplit_once('-')?;
        if prefix != self.prefix || digits.len() != self.width {
            return None;
        }
        Some(LeadingNumber { number: digits.parse().ok()?, rest: &text[length..] })
    }
}

fn is_digits(segment: &str) -> bool {
    !segment.is_empty() && segment.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether the segment can number an item of this type, as `001` and `001a` can for a requirement.
fn is_number_of(kind: ItemType, segment: &str) -> bool {
    let widths = if kind == ItemType::Fase { 1..=2 } else { 2..=5 };
    let digits = segment.strip_suffix(|c: char| c.is_ascii_lowercase()).unwrap_or(segment);
    is_digits(digits) && widths.contains(&digits.len())
}

/// Whether the segment is one such as `AUTH` or `F01`.
fn is_category(segment: &str) -> bool {
    segment.starts_with(|c: char| c.is_ascii_uppercase())
        && segment.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
}

fn is_slug_word(segment: &str) -> bool {
    !segment.is_empty() && segment.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
}

/// Whether the ID has words in place of a number. `API-web-ui` has, and `API-001a` has not.
pub fn has_slug(id: &str) -> bool {
    let Some(after_type) = id.strip_prefix("API-").or_else(|| id.strip_prefix("BDD-")) else { return false };
    let word = after_type.split('-').next().unwrap_or("");
    match word.bytes().filter(u8::is_ascii_lowercase).count() {
        0 => false,
        1 => {
            let is_lettered_number = word.len() > 2 && is_digits(&word[..word.len() - 1]);
            !is_lettered_number
        }
        _ => true,
    }
}

/// What stands between the type and the number of a built-in ID: `AUTH` for `REQ-AUTH-001`.
pub fn category(id: &str) -> Option<String> {
    let categories: Vec<&str> = id.split('-').skip(1).take_while(|segment| is_category(segment)).collect();
    if categories.is_empty() || leading_id(id).is_none() {
        return None;
    }
    Some(categories.join("-"))
}

/// The number of the phase that a task belongs to: 1 for `TASK-F01-003`.
pub fn phase_of_task(id: &str) -> Option<u32> {
    id.strip_prefix("TASK-F")?.split('-').next()?.parse().ok()
}

#[test]
fn ids_ranges_and_lists_are_read_as_written() {
    let cases = [
        ("(REQ-F-001a), _UC-02_ and FASE-0.", "REQ-F-001a UC-02 FASE-0"),
        ("BDD-UC-001 xUC-001 9UC-001 UC-001ab UC-1 UC-123456 uc-001 éUC-001 UC-001é", "BDD-UC-001"),
        ("REQ‑A‑001 REQ–A–002 REQ-003 — 200 ms", "REQ-A-001 REQ-A-002 REQ-003"),
        ("API-001-02 API-web-ui—so API-xxx BDD-Style", "API-001-02 API-web-ui?"),
        ("RN-01..03", "RN-01 RN-02? RN-03"),
        ("RN-01..RN-03 RN-07–09", "RN-01 RN-02? RN-03 RN-07 RN-08? RN-09"),
        ("RN-01 hasta RN-03, RN-05 a UC-07", "RN-01 RN-02? RN-03 RN-05 UC-07"),
        ("RN-09..02 RN-001..300 RN-001..5", "RN-09 RN-02 RN-001 RN-300 RN-001"),
        ("RN-001/004/007 UC-001/RN-002", "RN-001 RN-004 RN-007 UC-001 RN-002"),
    ];
    for (text, expected) in cases {
        let show = |mention: Mention| mention.id + if mention.is_tentative { "?" } else { "" };
        assert_eq!(find_all(text).iter().flat_map(Found::mentions).map(show).collect::<Vec<_>>().join(" "), expected);
    }
}
