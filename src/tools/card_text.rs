//! A card as a model reads it.

use crate::base::ids::SymbolId;
use crate::base::kinds::{Kind, Visibility};
use crate::base::{paths, text};
use crate::query::cards::card::{Card, Deps};
use crate::query::code::hot_path::words_of;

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
    let origin = if card.summary_model.is_some() { "(llm) " } else { "" };
    lines.extend(card.summary.iter().map(|summary| format!("{origin}{summary}")));

    for (label, entries) in [("invariants", &card.invariants), ("effects", &card.side_effects)] {
        let more =
            entries.get(MAX_LINES_OF_A_KIND..).filter(|more| !more.is_empty()).map(|more| format!("+{}", more.len()));
        let shown: Vec<String> = entries.iter().take(MAX_LINES_OF_A_KIND).cloned().chain(more).collect();
        lines.extend((!shown.is_empty()).then(|| format!("{label}: {}", shown.join("; "))));
    }

    let sure_or_not = |id: &SymbolId| match card.confidence.get(id) {
        Some(confidence) if *confidence < SURE => format!("{id} ({confidence})"),
        _ => id.to_string(),
    };
    let with_line = |id: &SymbolId| match card.call_lines.get(id).and_then(|lines| lines.first()) {
        Some(line) => format!("{id} L{line}"),
        None => id.to_string(),
    };
    let is_in_signature = |id: &&SymbolId| {
        let path = id.path();
        let name = id.key();
        path == card.file && words_of(&card.signature.text).any(|word| word == name)
    };
    let near = |entries: Vec<String>| -> Vec<String> {
        let entries = shortened(&entries, &format!("{}:", card.file)).into_iter();
        entries.map(|entry| without_shared_folders(entry, &card.file)).collect()
    };
    let texts = |ids: &[SymbolId]| -> Vec<String> { ids.iter().map(SymbolId::to_string).collect() };
    let members = match card.kind {
        Kind::Module => near(texts(&card.members.items)),
        _ => shortened(&texts(&card.members.items), &format!("{}.", card.symbol_id)),
    };
    let Deps { calls, uses, imports, inherits } = &card.deps;
    let only_users = card.users.items.iter().filter(|id| !card.callers.items.contains(id));
    let (above, below) =
        if card.kind == Kind::Method { ("overrides", "overridden by") } else { ("inherits", "subtypes") };
    let lists = [
        (above, inherits.left_out(), near(texts(&inherits.items))),
        ("fields", card.fields.left_out(), card.fields.items.clone()),
        ("members", card.members.left_out(), members),
        ("imports", imports.left_out(), near(texts(&imports.items))),
        ("calls", calls.left_out(), near(calls.items.iter().map(sure_or_not).collect())),
        ("uses", uses.left_out(), near(uses.items.iter().filter(|id| !is_in_signature(id)).map(sure_or_not).collect())),
        ("callers", card.callers.left_out(), near(card.callers.items.iter().map(with_line).collect())),
        ("used by", card.users.left_out(), near(only_users.map(SymbolId::to_string).collect())),
        (below, card.implementations.left_out(), near(texts(&card.implementations.items))),
    ];
    let specified = card.artifacts.iter().map(|list| ("specs", list.left_out(), list.items.clone()));
    for (label, left_out, mut shown) in lists.into_iter().chain(specified) {
        shown.extend((left_out > 0).then(|| format!("+{left_out}")));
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
        (0, 0) if card.kind == Kind::Method && inherits.total > 0 => lines.push("callers: none directly".into()),
        (0, 0) if card.kind.is_callable() && card.kind != Kind::Test => lines.push("callers: none".into()),
        (_, 0) => {}
        (_, calls) => lines.push(format!("{} of this name", text::count(calls, "unresolved call"))),
    }
    if let Some(memories) = &card.memories {
        lines.extend(memories.items.iter().map(|mention| format!("memory {mention}")));
        let more = memories.total - memories.items.len();
        lines.extend((more > 0).then(|| format!("+{more} in memory.surface")));
    }
    if let Some(place) = &card.place {
        lines.extend(place.cluster.iter().map(|name| format!("cluster: {name}")));
        for process in &place.processes {
            let chain: String = process.chain.iter().map(|id| format!(" > {}", id.key())).collect();
            lines.push(format!("process: {} {}{chain}", process.entry.trigger, process.entry.symbol_id));
        }
        let more = place.processes_total - place.processes.len();
        lines.extend((more > 0).then(|| format!("+{more} processes")));
    }
    lines.iter().filter(|line| !line.is_empty()).map(|line| format!("{}\n", text::printable(line))).collect()
}

/// A long run of folders that the card's own path starts with, as Java's packages are, is left out.
fn without_shared_folders(entry: String, file: &str) -> String {
    let depth = paths::shared_depth(paths::parent(file), paths::parent(SymbolId::parse(&entry).path()));
    if depth < DEEP_FOLDERS { entry } else { entry.splitn(depth + 1, '/').last().unwrap_or_default().to_owned() }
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
