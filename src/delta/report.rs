//! A delta as text for people.

use super::Pack;
use super::blast::Limit;
use super::changes::{Change, ChangeKind, FileChange};
use crate::model::FileStatus;
use crate::text::{count, printable};

const SHOWN_OTHER_FILES: usize = 30;

pub fn text(pack: &Pack) -> String {
    let mut lines = vec![format!("{} → {}", pack.base.label(), pack.head.label()), headline(pack)];
    for in_file in pack.changes.chunk_by(|a, b| a.file == b.file) {
        lines.extend([String::new(), in_file[0].file.clone()]);
        in_file.iter().for_each(|change| lines.extend(describe(change)));
    }

    let has_changes = |file: &FileChange| pack.changes.binary_search_by(|change| change.file.cmp(&file.path)).is_ok();
    let others: Vec<&FileChange> =
        pack.files.iter().filter(|f| !has_changes(f) || f.status != FileStatus::Parsed).collect();
    if !others.is_empty() {
        lines.extend([String::new(), "Other changed files".into()]);
        lines.extend(others.iter().take(SHOWN_OTHER_FILES).map(|file| describe_file(file)));
        let more = others.len().saturating_sub(SHOWN_OTHER_FILES);
        lines.extend((more > 0).then(|| format!("  and {more} more; `--format json` lists them")));
    }
    if !pack.changes.is_empty() {
        lines.push(String::new());
        lines.extend(blast_radius(pack));
    }
    lines.iter().map(|line| format!("{}\n", printable(line))).collect()
}

fn headline(pack: &Pack) -> String {
    let of_kind = |kind: ChangeKind| {
        let count = pack.changes.iter().filter(|change| change.change == kind).count();
        (count > 0).then(|| format!("{count} {kind}"))
    };
    let kinds: Vec<String> =
        [ChangeKind::Added, ChangeKind::Removed, ChangeKind::Modified].into_iter().filter_map(of_kind).collect();
    match (pack.files.len(), pack.changes.len()) {
        (0, _) => "No changes.".into(),
        (files, 0) => format!("{} changed, but no symbol did.", count(files, "file")),
        (files, symbols) => {
            format!("{} and {} changed: {}.", count(files, "file"), count(symbols, "symbol"), kinds.join(", "))
        }
    }
}

fn mark(change: ChangeKind) -> char {
    match change {
        ChangeKind::Added => '+',
        ChangeKind::Removed => '-',
        ChangeKind::Modified => '~',
    }
}

fn describe(change: &Change) -> Vec<String> {
    let what = match &change.symbol[change.file.len() + 1..] {
        "" => "top level".into(),
        name => format!("{} {name}", change.kind),
    };
    let aspects: Vec<String> = change.aspects.iter().map(ToString::to_string).collect();
    let aspects = if aspects.is_empty() { String::new() } else { format!(": {}", aspects.join(", ")) };
    let mut lines = vec![format!("  {} {what} (line {}){aspects}", mark(change.change), change.line)];
    if let (Some(before), Some(after)) = (&change.signature_before, &change.signature_after)
        && before != after
        && change.aspects != [super::changes::Aspect::Doc]
    {
        lines.extend([format!("      was {before}"), format!("      now {after}")]);
    }
    lines
}

fn describe_file(file: &FileChange) -> String {
    let note = match (file.status, file.reason) {
        (FileStatus::Parsed, _) if file.change == ChangeKind::Modified => "comments or formatting".into(),
        (FileStatus::Parsed, _) => "no symbols".into(),
        (FileStatus::Partial, Some(reason)) => format!("only partly compared: {reason}"),
        (_, Some(reason)) => format!("not compared: {reason}"),
        (_, None) => "not parsed".into(),
    };
    format!("  {} {} ({note})", mark(file.change), file.path)
}

fn blast_radius(pack: &Pack) -> Vec<String> {
    if pack.blast_radius.is_empty() && !pack.governor.truncated {
        return vec!["Blast radius: no unchanged symbol is known to depend on these changes.".into()];
    }
    let mut lines = vec![format!("Blast radius: {}, most exposed first", count(pack.blast_radius.len(), "dependent"))];
    for dependent in &pack.blast_radius {
        let via: Vec<&str> = dependent
            .via
            .iter()
            .map(|id| id.split_once(':').filter(|(_, key)| !key.is_empty()).map_or(&**id, |(_, key)| key))
            .collect();
        lines.push(format!("  {:.2} {} → {}", dependent.score, dependent.symbol, via.join(" → ")));
    }
    if let Some(limit) = pack.governor.stopped_by {
        let flag = match limit {
            Limit::MaxCards => "--max-cards",
            Limit::MaxTokens => "--max-tokens",
            Limit::MaxDepth => "--max-depth",
        };
        lines.push(format!("  At least {} more left out; raise {flag} to see them.", pack.governor.omitted));
    }
    lines
}
