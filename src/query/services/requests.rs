//! Matches the URLs of client calls with routes.

use rustc_hash::FxHashMap;

use super::{Found, Thing, holder, of_kind};
use crate::base::kinds::Wire;
use crate::base::paths;
use crate::query::relations::{Label, LinkKind, Tie};
use crate::semantics::frameworks::{ANY_METHOD, UNKNOWN_PART};
use crate::store::tables::WiringRow;

const WHOLE_PATH: f64 = 0.8;
/// The client may have a base URL that supplies the start.
const END_OF_PATH: f64 = 0.6;

#[derive(Clone, Copy, PartialEq)]
enum Segment<'a> {
    Word(&'a str),
    Parameter,
    /// Any number of segments.
    Rest,
}

fn segments(path: &str) -> Vec<Segment<'_>> {
    let segment = |text| match text {
        _ if ["<path:", ":path}", "...}", "{*"].iter().any(|mark| str::contains(text, mark))
            || text.starts_with('*') =>
        {
            Segment::Rest
        }
        _ if text.contains(['<', '{', ':', '(', '[', '\\', '*']) => Segment::Parameter,
        _ => Segment::Word(text),
    };
    path.split('/').filter(|text| !text.is_empty()).map(segment).collect()
}

/// How many words agree, if the path fits the pattern.
fn fit(pattern: &[Segment], path: &[&str]) -> Option<usize> {
    let is_open = pattern.last() == Some(&Segment::Rest) && pattern.len() <= path.len();
    let agree = |(expected, given): (&Segment, &&str)| match expected {
        Segment::Word(word) => (word == given).then_some(1),
        _ => Some(0),
    };
    let words: usize =
        (is_open || pattern.len() == path.len()).then(|| pattern.iter().zip(path).map(agree).sum()).flatten()?;
    (words > 0 || pattern.is_empty()).then_some(words)
}

/// A name with a dot is someone else's server.
fn is_own(host: &str) -> bool {
    !host.contains('.') || host.starts_with("127.") || host.starts_with("0.0.0.0") || host.contains(".svc")
}

pub(super) fn add(rows: &[WiringRow], found: &mut Found) {
    let mut by_last_word = FxHashMap::<&str, Vec<(&Thing, Vec<Segment>)>>::default();
    for route in found.things.iter().filter(|thing| thing.label == Label::Route) {
        let pattern = segments(&route.name);
        let last = if let Some(Segment::Word(word)) = pattern.last() { word } else { "" };
        by_last_word.entry(last).or_default().push((route, pattern));
    }
    for request in of_kind(rows, Wire::Request).filter(|request| is_own(&request.owner)) {
        let path: Vec<&str> = request.name.split('/').filter(|text| !text.is_empty()).collect();
        let candidates = || {
            let near = path.last().into_iter().chain([&""]).filter_map(|last| by_last_word.get(last)).flatten();
            near.filter(|(route, _)| route.verb == request.verb || [&*route.verb, &request.verb].contains(&ANY_METHOD))
        };
        let whole = candidates().filter_map(|(route, pattern)| Some((*route, fit(pattern, &path)?)));
        let may_have_base = request.owner == UNKNOWN_PART || request.owner.is_empty() && !paths::is_test(&request.path);
        let by_end = candidates().filter(|_| may_have_base && !path.is_empty()).filter_map(|(route, pattern)| {
            Some((*route, fit(pattern.get(pattern.len().checked_sub(path.len())?..)?, &path)?))
        });
        let matched = best(request, whole)
            .map(|route| (route, WHOLE_PATH))
            .or_else(|| Some((best(request, by_end)?, END_OF_PATH)));
        found.ties.extend(matched.map(|(route, confidence)| Tie {
            confidence,
            line: request.line,
            ..Tie::new(holder(request), LinkKind::HttpCalls, route.id.clone())
        }));
    }
}

/// The most exact, and then the nearest. A tie is no answer.
fn best<'t>(request: &WiringRow, fitting: impl Iterator<Item = (&'t Thing, usize)>) -> Option<&'t Thing> {
    let rank = |(route, words): (&'t Thing, usize)| {
        // Neither the product nor a test in another folder calls a test's route.
        let depth = paths::shared_depth(&route.file, &request.path);
        let is_beside =
            depth >= paths::parent(&request.path).split('/').count().min(paths::parent(&route.file).split('/').count());
        let same_ending = route.name.ends_with('/') == request.name.ends_with('/');
        (!paths::is_test(&route.file)
            || paths::is_test(&request.path) && is_beside && (depth > 1 || route.file == request.path))
            .then(|| ((words, depth, same_ending, route.file == request.path && route.line <= request.line), route))
    };
    let mut ranked: Vec<_> = fitting.filter_map(rank).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    let (top, route) = ranked.pop()?;
    ranked.iter().all(|(rank, other)| *rank < top || other.id == route.id).then_some(route)
}
