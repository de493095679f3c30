//! Which changes can stop code outside the repository from working.

use super::changes::{Aspect, Change, ChangeKind, Version};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{EdgeKind, Kind, Param, ParamKind};
use crate::base::paths;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{EdgeRow, ReverseEdgeRow, SymbolRow};

/// Callers can name any parameter, so its name is a part of the interface.
const NAMED_ARGUMENTS: [&str; 4] = ["python", "kotlin", "php", "csharp"];
/// A function that writes no result has none. Elsewhere it is only left unsaid.
const EXPLICIT_RESULTS: [&str; 3] = ["rust", "go", "swift"];
/// Users name a symbol through its file.
const FILES_ARE_MODULES: [&str; 5] = ["python", "typescript", "tsx", "javascript", "rust"];

/// Text without what formatters change.
pub fn plain(text: &str) -> String {
    text.chars()
        .filter(|c| !c.is_whitespace() && !"\"'(),;".contains(*c))
        .collect::<String>()
        .trim_start_matches('|')
        .to_owned()
}

pub fn is_required(param: &Param) -> bool {
    param.default.is_none() && matches!(param.kind, ParamKind::Positional | ParamKind::KeywordOnly)
}

pub fn mark(base: &Index, head: &Index, changes: &mut [Change]) -> Result<()> {
    for change in changes {
        let is_public =
            |old: &&Version| old.card.exported && old.symbol.kind != Kind::Test && !paths::is_test(&old.symbol.path);
        let Some(old) = change.before.as_ref().filter(is_public) else { continue };
        let mut reasons = Vec::new();
        match (change.change, &change.after) {
            (_, None) if !is_inherited(base, head, old)? && !is_reexported(head, old, None)? => {
                reasons.push("removed".into())
            }
            (ChangeKind::Renamed | ChangeKind::Moved, Some(new))
                if !keeps_its_name(old, new)
                    && !is_inherited(base, head, old)?
                    && !is_reexported(head, old, Some(new))? =>
            {
                reasons.push(change.change.to_string());
            }
            _ => {}
        }
        if let Some(new) = &change.after {
            if new.card.visibility < old.card.visibility {
                reasons.push(format!("now {}", new.card.visibility));
            }
            if change.has(Aspect::Signature) {
                reasons.extend(signature(old, new));
            }
        }
        (change.breaking, change.breaking_reasons) = (!reasons.is_empty(), reasons);
    }
    Ok(())
}

/// Whether a move leaves the symbol where its users look.
fn keeps_its_name(old: &Version, new: &Version) -> bool {
    let (a, b) = (&old.symbol, &new.symbol);
    a.qualified == b.qualified
        && match old.language.as_str() {
            "rust" if a.kind == Kind::Method => true,
            "go" | "java" | "kotlin" | "php" => paths::parent(&a.path) == paths::parent(&b.path),
            language => !FILES_ARE_MODULES.contains(&language),
        }
}

/// Whether the type still has the method from a base.
fn is_inherited(base: &Index, head: &Index, old: &Version) -> Result<bool> {
    if old.symbol.kind != Kind::Method {
        return Ok(false);
    }
    let class = SymbolId::new(&old.symbol.path, old.symbol.qualified.rsplit_once('.').map_or("", |(class, _)| class));
    let overridden =
        base.rows::<EdgeRow>(Keys::Exact(&old.symbol.id))?.into_iter().filter(|edge| edge.kind == EdgeKind::Overrides);
    let bases = head.rows::<EdgeRow>(Keys::Exact(&class))?.into_iter().filter(|edge| edge.kind == EdgeKind::Extends);
    let mut places: Vec<SymbolId> =
        overridden.filter(|_| !old.symbol.id.implements_trait()).map(|edge| edge.dst).collect();
    places.extend(
        bases.map(|edge| SymbolId::new(edge.dst.path(), &[edge.dst.key(), &old.symbol.id[class.len()..]].concat())),
    );
    places.iter().try_fold(false, |found, id| Ok(found || head.row::<SymbolRow>(id)?.is_some()))
}

/// Whether the old name still leads somewhere: its file imports it, or a file that passed it on does.
fn is_reexported(head: &Index, old: &Version, new: Option<&Version>) -> Result<bool> {
    let top_level = old.symbol.path.top_level();
    if old.symbol.qualified != old.symbol.name || !FILES_ARE_MODULES.contains(&&*old.language) {
        return Ok(false);
    }
    Ok(match new {
        Some(new) if new.symbol.name != old.symbol.name => false,
        Some(new) => head
            .rows::<ReverseEdgeRow>(Keys::Exact(&new.symbol.id))?
            .iter()
            .any(|edge| edge.kind == EdgeKind::Import && edge.src == top_level),
        None => {
            let name = format!(":{}", old.symbol.name);
            head.rows::<EdgeRow>(Keys::Exact(&top_level))?
                .iter()
                .any(|edge| edge.kind == EdgeKind::Import && edge.dst.ends_with(&name))
        }
    })
}

fn signature(old: &Version, new: &Version) -> Vec<String> {
    let (before, after, language) = (&old.card.params, &new.card.params, old.language.as_str());
    let by_name = |param: &Param| {
        param.kind == ParamKind::KeywordOnly
            || NAMED_ARGUMENTS.contains(&language) && param.kind == ParamKind::Positional
    };
    let has = |params: &[Param], name: &str| params.iter().position(|param| param.name == name);
    // Where names do not matter, a parameter with a new name in an old place is the old one.
    let counterpart = |at: usize, param: &Param| {
        let renamed = after.get(at).filter(|new| !by_name(param) && has(before, &new.name).is_none());
        has(after, &param.name)
            .filter(|_| !param.name.is_empty())
            .or(renamed.map(|_| at))
            .or((param.name.is_empty() && at < after.len()).then_some(at))
    };
    let (mut reasons, mut kept) = (Vec::new(), Vec::new());
    for (at, param) in before.iter().enumerate() {
        let Some(now) = counterpart(at, param) else {
            reasons.push(format!("parameter {} removed", param.name));
            continue;
        };
        kept.push(now);
        let is_by_position = |param: &Param| matches!(param.kind, ParamKind::Positional | ParamKind::Optional);
        let narrowed = param.annotation.as_ref().zip(after[now].annotation.as_ref()).is_some_and(|(was, is)| {
            language != "python"
                && !plain(was).split('|').all(|option| plain(is).split('|').any(|other| other == option))
        });
        reasons.extend(
            match () {
                _ if is_required(&after[now]) && !is_required(param) => Some("is now required"),
                _ if is_by_position(param) && (now > at || !is_by_position(&after[now])) => {
                    Some("has another position")
                }
                _ => narrowed.then_some("has another type"),
            }
            .map(|what| format!("parameter {} {what}", param.name)),
        );
    }
    let added = after.iter().enumerate().filter(|(at, param)| !kept.contains(at) && is_required(param));
    reasons.extend(added.map(|(_, param)| format!("new required parameter {}", param.name)));

    let [was, is] = [old, new].map(|version| version.card.returns.as_deref().map(plain));
    if was != is
        && (was.is_some() && is.is_some() || EXPLICIT_RESULTS.contains(&language) && old.symbol.kind.is_callable())
    {
        reasons.push(if old.symbol.kind.is_callable() { "another return type" } else { "another type" }.into());
    }
    let is_async = |version: &Version| {
        version.card.signature.split('(').next().is_some_and(|start| start.split(' ').any(|word| word == "async"))
    };
    if is_async(old) != is_async(new)
        && language != "csharp"
        && (was.is_none() || !matches!(language, "typescript" | "tsx"))
    {
        reasons.push(if is_async(new) { "now async" } else { "no longer async" }.into());
    }
    reasons
}
