//! Matches the URLs of client calls with routes.
//!
//! Invariant: a request is tied to at most one route. If two routes fit it equally well, neither is chosen.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::patterns::{Segment, agreeing_words, agreeing_words_at_end, patterns_of, segments};
use super::{Answer, Found, Request, Thing, holder, how_of, of_kind};
use crate::base::kinds::Wire;
use crate::base::paths;
use crate::query::relations::{Label, LinkKind, Tie};
use crate::semantics::frameworks::{ANY_METHOD, UNKNOWN_PART};
use crate::store::tables::WiringRow;

const WHOLE_PATH_CONFIDENCE: f64 = 0.8;
/// A request may match only the end of a route, since the client may have a base URL that supplies the start.
const END_OF_PATH_CONFIDENCE: f64 = 0.6;

/// The frameworks whose routes match a path in any case.
const IGNORING_CASE: [&str; 2] = ["aspnet", "express"];

const USUAL_BASE: &str = "api";

struct Route<'t> {
    thing: &'t Thing,
    pattern: Vec<Segment<'t>>,
}

/// The routes by their last segment, in lower case. Those that do not end in a word are under the empty text.
type RoutesByLastWord<'t> = FxHashMap<String, Vec<Route<'t>>>;

/// Ties each request to the route that it calls. The routes must already be in `found`.
pub(super) fn add(rows: &[WiringRow], found: &mut Found) {
    let routes = routes_by_last_word(&found.things);
    let by_url = of_kind(rows, Wire::Request).filter(|request| request.target.is_empty());
    for request in by_url.filter(|request| may_be_own_host(&request.owner)) {
        let answer = answer(request, &routes);
        if let Answer::Route { id, is_sure } = &answer {
            let confidence = if *is_sure { WHOLE_PATH_CONFIDENCE } else { END_OF_PATH_CONFIDENCE };
            let tie = Tie::new(holder(request), LinkKind::HttpCalls, id.clone());
            found.ties.push(Tie { confidence, line: request.line, how: how_of(request).into(), ..tie });
        }
        found.requests.push(Request::new(request, answer));
    }
}

fn routes_by_last_word(things: &[Thing]) -> RoutesByLastWord<'_> {
    let mut routes = RoutesByLastWord::default();
    for thing in things.iter().filter(|thing| thing.label == Label::Route) {
        for mut pattern in patterns_of(&thing.realm, &thing.name) {
            let last_word = if let Some(Segment::Word(word)) = pattern.last() { word } else { "" };
            let alike = routes.entry(last_word.to_ascii_lowercase()).or_default();
            if IGNORING_CASE.contains(&thing.realm.as_str()) {
                ignore_case(&mut pattern);
            }
            alike.push(Route { thing, pattern });
        }
    }
    routes
}

fn ignore_case(pattern: &mut [Segment]) {
    for segment in pattern {
        if let Segment::Word(word) = *segment {
            *segment = Segment::WordInAnyCase(word);
        }
    }
}

/// A host with a dot is someone else's server, unless it is this machine or a Kubernetes service.
fn may_be_own_host(host: &str) -> bool {
    !host.contains('.') || host.starts_with("127.") || host.starts_with("0.0.0.0") || host.contains(".svc")
}

fn answer(request: &WiringRow, routes: &RoutesByLastWord) -> Answer {
    let path: Vec<&str> = segments(&request.name).map(without_unknown_end).collect();
    let ending_in = |word: &str| routes.get(&word.to_ascii_lowercase()).map_or(&[][..], Vec::as_slice);
    let with_same_last_word = path.last().map_or(&[][..], |word| ending_in(word));
    let candidates = with_same_last_word.iter().chain(ending_in("")).filter(|route| takes_method(route.thing, request));
    let best = |is_sure: bool, count_words: &dyn Fn(&[Segment]) -> Option<usize>| {
        best_route(request, candidates.clone(), count_words, is_sure)
    };

    // A client with a base of its own wants `/api/carts`, and not the page at `/carts`.
    if request.owner == UNKNOWN_PART {
        let under_api = [&[USUAL_BASE], &path[..]].concat();
        let answer = best(true, &|pattern| agreeing_words(pattern, &under_api).filter(|words| *words > 1));
        if answer != Answer::Nothing {
            return answer;
        }
    }
    let answer = best(true, &|pattern| agreeing_words(pattern, &path));
    if answer != Answer::Nothing || path.is_empty() || !may_have_base_url(request) {
        return answer;
    }
    best(false, &|pattern| agreeing_words_at_end(pattern, &path))
}

/// What follows a word with no slash between them is taken for a query, as in `/carts${query}`.
fn without_unknown_end(segment: &str) -> &str {
    match segment.strip_suffix(UNKNOWN_PART) {
        Some(word) if word.ends_with(char::is_alphabetic) => word,
        _ => segment,
    }
}

pub(super) fn takes_method(route: &Thing, request: &WiringRow) -> bool {
    route.verb == request.verb || route.verb == ANY_METHOD || request.verb == ANY_METHOD
}

/// A test that names no host calls the application directly, so its path is whole.
fn may_have_base_url(request: &WiringRow) -> bool {
    let host = &request.owner;
    host == UNKNOWN_PART || (host.is_empty() && !paths::is_test(&request.path))
}

/// How well a route fits a request. The greatest is the best, and an earlier field decides before a later one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    agreeing_words: usize,
    /// Where only the end of a path fits, the route with the shortest base is the likeliest.
    shortness: Reverse<usize>,
    /// How many leading parts the paths of the two files share.
    shared_depth: usize,
    agrees_in_final_slash: bool,
    is_earlier_in_same_file: bool,
}

/// The one route that is the most exact, and then the nearest. `count_words` says whether and how well a pattern fits.
fn best_route<'t>(
    request: &WiringRow,
    candidates: impl Iterator<Item = &'t Route<'t>>,
    count_words: impl Fn(&[Segment]) -> Option<usize>,
    is_sure: bool,
) -> Answer {
    let mut fitting = Vec::new();
    for Route { thing: route, pattern } in candidates {
        let Some(agreeing_words) = count_words(pattern) else { continue };
        let shared_depth = paths::shared_depth(&route.file, &request.path);
        if !can_reach(request, route, shared_depth) {
            continue;
        }
        let fit = Fit {
            agreeing_words,
            shortness: Reverse(if is_sure { 0 } else { pattern.len() }),
            shared_depth,
            agrees_in_final_slash: route.name.ends_with('/') == request.name.ends_with('/'),
            is_earlier_in_same_file: route.file == request.path && route.line <= request.line,
        };
        fitting.push((fit, *route));
    }
    let Some(&(best_fit, best)) = fitting.iter().max_by_key(|(fit, _)| *fit) else { return Answer::Nothing };
    let has_rival = fitting.iter().any(|(fit, route)| *fit == best_fit && route.id != best.id);
    if has_rival { Answer::Ambiguous } else { Answer::Route { id: best.id.clone(), is_sure } }
}

/// Neither the product nor a test in another folder calls a route that a test declares.
fn can_reach(request: &WiringRow, route: &Thing, shared_depth: usize) -> bool {
    if !paths::is_test(&route.file) {
        return true;
    }
    let folder_depth = |path: &str| paths::parent(path).split('/').count();
    let is_in_or_below_same_folder = shared_depth >= folder_depth(&request.path).min(folder_depth(&route.file));
    // To share only an outermost folder, such as `tests`, says nothing.
    let is_close = shared_depth > 1 || route.file == request.path;
    paths::is_test(&request.path) && is_in_or_below_same_folder && is_close
}
