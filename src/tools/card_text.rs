//! A card as a model reads it.

use crate::ladder::card::Card;
use crate::ladder::hot_path::words_of;
use crate::model::{Kind, Visibility, split_id};
use crate::text;

/// Overloads, decorators, invariants and effects past this many are in the JSON only.
const MAX_LINES_OF_A_KIND: usize = 3;
/// A lower confidence is shown.
const SURE: f64 = 0.75;
const DEEP_FOLDERS: usize = 5;

pub fn render(card: &Card) -> String {
    let visibility =
        if card.visibility == Visibility::Public { String::new() } else { format!("{} ", card.visibility) };
    let (start, end) = (card.range.start_line, card.range.end_line);
    let roles: String = card.roles.iter().filter(|role| **role != "test").map(|role| format!(" {role}")).collect();
    let churn = match card.metrics.churn30d {
        Some(0 | 1) => String::new(),
        Some(commits) => format!(" churn {commits}"),
        None => " churn unknown".into(),
    };
    let (id, kind, etag) = (&card.symbol_id, card.kind, &card.etag);
    let mut lines = vec![format!("{id} {visibility}{kind} L{start}-{end}{roles}{churn} etag {etag}")];
    for (label, texts) in [("decorators", &card.decorators), ("overloads", &card.signature.overloads)] {
        lines.extend(texts.iter().take(MAX_LINES_OF_A_KIND).cloned());
        lines.extend(
            (texts.len() > MAX_LINES_OF_A_KIND).then(|| format!("+{} {label}", texts.len() - MAX_LINES_OF_A_KIND)),
        );
    }
    lines.push(card.signature.text.clone());
    lines.extend(card.summary.clone());

    for (label, entries) in [("invariants", &card.invariants), ("effects", &card.side_effects)] {
        let more =
            entries.get(MAX_LINES_OF_A_KIND..).filter(|more| !more.is_empty()).map(|more| format!("+{}", more.len()));
        let shown: Vec<String> = entries.iter().take(MAX_LINES_OF_A_KIND).cloned().chain(more).collect();
        lines.extend((!shown.is_empty()).then(|| format!("{label}: {}", shown.join("; "))));
    }

    let is_method = card.kind == Kind::Method;
    let lists = [
        (if is_method { "overrides" } else { "inherits" }, &card.deps.inherits),
        ("fields", &card.fields),
        ("members", &card.members),
        ("imports", &card.deps.imports),
        ("calls", &card.deps.calls),
        ("uses", &card.deps.uses),
        ("callers", &card.callers),
        ("used by", &card.users),
        (if is_method { "overridden by" } else { "subtypes" }, &card.implementations),
    ];
    for (label, list) in lists.into_iter().filter(|(_, list)| list.total > 0) {
        let mut shown = match label {
            "fields" => list.items.clone(),
            "members" if card.kind != Kind::Module => shortened(&list.items, &format!("{}.", card.symbol_id)),
            _ => {
                let annotated = |id: &String| match (
                    label,
                    card.call_lines.get(id).and_then(|lines| lines.first()),
                    card.confidence.get(id),
                ) {
                    ("callers", Some(line), _) => format!("{id} L{line}"),
                    ("calls" | "uses", _, Some(confidence)) if *confidence < SURE => format!("{id} ({confidence})"),
                    _ => id.clone(),
                };
                let entries: Vec<String> =
                    list.items.iter().filter(|id| !is_repeated(card, label, id)).map(annotated).collect();
                let entries = shortened(&entries, &format!("{}:", card.file)).into_iter();
                entries.map(|entry| without_shared_folders(entry, &card.file)).collect()
            }
        };
        shown.extend((list.total > list.items.len()).then(|| format!("+{}", list.total - list.items.len())));
        lines.extend((!shown.is_empty()).then(|| format!("{label}: {}", shown.join(", "))));
    }
    let tests = &card.metrics.test_refs;
    let is_named = |file: &&String| card.callers.items.iter().chain(&card.users.items).any(|id| id.starts_with(*file));
    if let Some(file) = tests.items.iter().find(|file| !is_named(file)) {
        lines.push(format!(
            "tests: {file}{}",
            if tests.total > 1 { format!(", +{}", tests.total - 1) } else { String::new() }
        ));
    }
    match (card.callers.total, card.metrics.unresolved_calls) {
        (0, 0) if card.kind.is_callable() && card.kind != Kind::Test => lines.push("callers: none".into()),
        (_, 0) => {}
        (_, calls) => lines.push(format!("{} of this name", text::count(calls, "unresolved call"))),
    }
    lines.iter().filter(|line| !line.is_empty()).map(|line| format!("{}\n", text::printable(line))).collect()
}

/// Whether another line of the card says as much: a type of this file in the signature, or a user that calls too.
fn is_repeated(card: &Card, label: &str, id: &String) -> bool {
    let (path, name) = split_id(id);
    match label {
        "uses" => path == card.file && words_of(&card.signature.text).any(|word| word == name),
        "used by" => card.callers.items.contains(id),
        _ => false,
    }
}

/// A long run of folders that the card's own path starts with, as Java's packages are, is left out.
fn without_shared_folders(entry: String, file: &str) -> String {
    let shared = file
        .split_inclusive('/')
        .zip(entry.split_inclusive('/'))
        .take_while(|(own, other)| own == other && own.ends_with('/'));
    let lengths: Vec<usize> = shared.map(|(folder, _)| folder.len()).collect();
    if lengths.len() < DEEP_FOLDERS { entry } else { entry[lengths.iter().sum()..].to_owned() }
}

/// Ids that start with `known` come first and leave it out. So does an id in the file of the one before it.
fn shortened<'a>(ids: &'a [String], mut known: &'a str) -> Vec<String> {
    let file_of = |id: &'a str| id.split_inclusive(':').next().unwrap_or(id);
    let mut ids: Vec<&str> = ids.iter().map(String::as_str).collect();
    let order: Vec<&str> = ids.iter().map(|id| file_of(id)).collect();
    ids.sort_by_key(|id| (!id.starts_with(known), order.iter().position(|file| *file == file_of(id))));
    let shorten = |id: &'a str| match id.strip_prefix(known).filter(|rest| !rest.is_empty()) {
        Some(rest) => rest.to_owned(),
        None => {
            known = file_of(id);
            id.to_owned()
        }
    };
    ids.into_iter().map(shorten).collect()
}
