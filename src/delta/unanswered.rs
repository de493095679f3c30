//! Finds the requests and links that a route answered at base, and that none answers at head.
//!
//! Invariant: a request that never had a route is not reported, since it may be meant for another server.

use rustc_hash::FxHashMap;

use crate::base::ids::SymbolId;
use crate::base::paths;
use crate::query::relations::LinkKind;
use crate::query::services::{Answer, Services};
use crate::semantics::frameworks::UNKNOWN_PART;

pub struct Unanswered {
    /// The symbol at head that sends it.
    pub from: SymbolId,
    pub line: u32,
    /// The route at base.
    pub route: SymbolId,
    pub reason: String,
    /// Why it may be fine after all, as the end of a sentence.
    pub doubt: Option<String>,
}

pub fn find(base: &Services, head: &Services) -> Vec<Unanswered> {
    let mut routes_at_base = FxHashMap::default();
    for request in &base.requests {
        if let Answer::Route { id, is_sure } = &request.answer {
            routes_at_base.entry((request.from.path(), &request.written)).or_insert((id, *is_sure));
        }
    }
    let mut unanswered = Vec::new();
    for request in head.requests.iter().filter(|request| request.answer == Answer::Nothing) {
        let Some(&(route, is_sure)) = routes_at_base.get(&(request.from.path(), &request.written)) else { continue };
        let reason = if head.thing(route).is_some() {
            format!("the route {} no longer has the name that is used here", route.key())
        } else {
            format!("the route {} is gone", route.key())
        };
        let doubt = if !is_sure {
            Some("only the end of its path is written here".to_owned())
        } else if paths::is_test(route.path()) {
            Some("it was declared in a test".to_owned())
        } else {
            still_handled(base, head, route)
        };
        unanswered.push(Unanswered {
            from: request.from.clone(),
            line: request.line,
            route: route.clone(),
            reason,
            doubt,
        });
    }
    unanswered
}

/// A route may only have moved to a place where a part of its path is not known.
fn still_handled(base: &Services, head: &Services, route: &SymbolId) -> Option<String> {
    let handlers = base.sources(route, LinkKind::Handles);
    let routes_at_head = handlers.iter().flat_map(|handler| head.ties.from(handler));
    let mut routes_at_head = routes_at_head.filter(|tie| tie.kind == LinkKind::Handles);
    let unclear = routes_at_head.find(|tie| tie.to.key().contains(UNKNOWN_PART) && base.thing(&tie.to).is_none())?;
    Some(format!("its handler now answers {}", unclear.to.key()))
}
