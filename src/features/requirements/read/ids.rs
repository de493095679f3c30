//! The built-in IDs, with their ranges and lists.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::Mention;
use crate::base::kinds::ItemType;

const HYPHENS: [char; 3] = ['-', '\u{2010}', '\u{2011}'];
/// What word processors make of a hyphen.
const DASHES: [char; 4] = ['\u{2012}', '–', '—', '\u{2212}'];
const MAX_ID_BYTES: usize = 120;
const MAX_RANGE: u32 = 200;
const RANGE_WORDS: [&str; 4] = ["through", "hasta", "al", "a"];

static START: LazyLock<Regex> = LazyLock::new(|| {
    let dashes: String = HYPHENS.iter().chain(&DASHES).collect();
    Regex::new(&format!("(?:REQ|NFR|RN|UC|WF|API|BDD|INV|ADR|FASE|TASK)[{dashes}]")).expect("it is valid")
});

/// One ID, or one range or list of them.
pub struct Found {
    pub span: Range<usize>,
    pub kind: ItemType,
    pub first: Mention,
    numbers: Vec<Range<u32>>,
}

pub fn may_be_in(text: &str) -> bool {
    START.is_match(text)
}

pub fn find_all(text: &str) -> Vec<Found> {
    let mut found: Vec<Found> = Vec::new();
    for start in START.find_iter(text).map(|start| start.start()) {
        let is_joined = text[..start].ends_with(|c: char| c.is_alphanumeric() || HYPHENS.contains(&c));
        if is_joined || found.last().is_some_and(|last| start < last.span.end) {
            continue;
        }
        if let Some((kind, id, length)) = read(&text[start..]) {
            let (numbers, rest) = continued(&id, &text[start + length..]);
            let first = Mention { is_tentative: is_named(&id), id, ..Mention::default() };
            found.push(Found { span: start..text.len() - rest.len(), kind, first, numbers });
        }
    }
    found
}

impl Found {
    pub fn single(span: Range<usize>, kind: ItemType, first: Mention) -> Self {
        Self { span, kind, first, numbers: Vec::new() }
    }

    pub fn is_single(&self) -> bool {
        self.numbers.is_empty()
    }

    pub fn mentions(&self) -> impl Iterator<Item = Mention> {
        let (prefix, digits) = self.first.id.rsplit_once('-').unwrap_or_default();
        let others = self.numbers.iter().flat_map(move |range| {
            range.clone().map(move |number| Mention {
                id: format!("{prefix}-{number:0width$}", width = digits.len()),
                is_tentative: number + 1 != range.end,
                ..Mention::default()
            })
        });
        std::iter::once(self.first.clone()).chain(others)
    }
}

/// The ID at the start of `text` with plain hyphens, and its length there.
fn read(text: &str) -> Option<(ItemType, String, usize)> {
    let text = &text[..text.floor_char_boundary(MAX_ID_BYTES)];
    // Each part with its end, and whether a true hyphen comes before it.
    let (mut parts, mut start, mut is_hyphen) = (Vec::new(), 0, true);
    for (at, mark) in text.char_indices().chain([(text.len(), ' ')]).filter(|(_, c)| !c.is_alphanumeric()) {
        parts.push((&text[start..at], at, is_hyphen));
        (start, is_hyphen) = (at + mark.len_utf8(), HYPHENS.contains(&mark));
        if !is_hyphen && !DASHES.contains(&mark) {
            break;
        }
    }
    let kind: ItemType = parts[0].0.parse().ok()?;
    let number_at = 1 + parts[1..].iter().take_while(|(part, ..)| is_category(part)).count();
    let widths = if kind == ItemType::Fase { 1..=2 } else { 2..=5 };
    let is_number = |part: &str| {
        let digits = part.strip_suffix(|c: char| c.is_ascii_lowercase()).unwrap_or(part);
        is_digits(digits) && widths.contains(&digits.len())
    };
    let count = if parts.get(number_at).is_some_and(|(part, ..)| is_number(part)) {
        let next = parts.get(number_at + 1).filter(|_| kind == ItemType::Api);
        number_at + 1 + usize::from(next.is_some_and(|&(part, _, is_hyphen)| is_hyphen && is_digits(part)))
    } else {
        let is_word =
            |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit());
        let (first, ..) = *parts.get(1)?;
        let takes_slug = matches!(kind, ItemType::Api | ItemType::Bdd);
        (takes_slug && is_word(first) && !is_digits(first) && first != "xxx").then_some(())?;
        2 + parts[2..].iter().take_while(|&&(part, _, is_hyphen)| is_hyphen && is_word(part)).count()
    };
    let id = parts[..count].iter().map(|(part, ..)| *part).collect::<Vec<_>>().join("-");
    Some((kind, id, parts[count - 1].1))
}

/// The further numbers that `rest` adds to `id`, and the text after them.
fn continued<'t>(id: &str, mut rest: &'t str) -> (Vec<Range<u32>>, &'t str) {
    let (prefix, digits) = id.rsplit_once('-').unwrap_or_default();
    let (Ok(first @ ..100_000), false) = (digits.parse::<u32>(), is_named(id)) else { return (Vec::new(), rest) };
    let short = |text: &'t str| {
        let (number, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len()));
        Some((number.parse::<u32>().ok().filter(|_| number.len() == digits.len())?, rest))
    };
    let full = |text: &'t str| {
        let (_, other, length) = read(text)?;
        let (_, number) =
            other.rsplit_once('-').filter(|(own, number)| *own == prefix && number.len() == digits.len())?;
        Some((number.parse::<u32>().ok()?, &text[length..]))
    };
    let after_mark = ["...", "..", "…", "–"].iter().find_map(|mark| rest.strip_prefix(mark));
    let after_word = RANGE_WORDS.iter().find_map(|word| rest.strip_prefix(' ')?.strip_prefix(word)?.strip_prefix(' '));
    if let Some((last, rest)) =
        after_mark.and_then(|end| short(end).or_else(|| full(end))).or_else(|| full(after_word?))
    {
        let has_inside = last > first && last - first < MAX_RANGE;
        return (std::iter::once(if has_inside { first + 1 } else { last }..last.saturating_add(1)).collect(), rest);
    }
    let mut listed = Vec::new();
    while let Some((number, after)) = rest.strip_prefix('/').and_then(short) {
        listed.push(number..number.saturating_add(1));
        rest = after;
    }
    (listed, rest)
}

fn is_digits(part: &str) -> bool {
    !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_category(part: &str) -> bool {
    part.starts_with(|c: char| c.is_ascii_uppercase())
        && part.bytes().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit())
}

/// `API-web-ui`, as opposed to `API-001a`.
pub fn is_named(id: &str) -> bool {
    let slug = id.strip_prefix("API-").or_else(|| id.strip_prefix("BDD-")).and_then(|rest| rest.split('-').next());
    slug.is_some_and(|word| {
        let letters = word.bytes().filter(u8::is_ascii_lowercase).count();
        letters > 1 || letters == 1 && !(word.len() > 2 && is_digits(&word[..word.len() - 1]))
    })
}

/// `AUTH` for `REQ-AUTH-001`.
pub fn category(id: &str) -> Option<String> {
    let parts: Vec<&str> = id.split('-').skip(1).take_while(|part| is_category(part)).collect();
    (!parts.is_empty() && read(id).is_some()).then(|| parts.join("-"))
}

/// 1 for `TASK-F01-003`.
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
