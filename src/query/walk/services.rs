//! Takes the steps of a walk that no edge holds: from a client to a handler, and from code to a table.
//!
//! Invariant: a walk follows one action of a user. So it does not go on through the links of a page that an earlier
//! request rendered, or through those of a layout. Either would lead to the whole application.

use std::collections::BTreeMap;
use std::iter;

use super::hops::{Hop, Walk};
use crate::base::ids::SymbolId;
use crate::query::relations::{Direction, Label, LinkKind, Tie};
use crate::query::services::{LINK, Services};

impl Walk<'_> {
    /// `reached` has the hops of the earlier levels.
    pub(super) fn hops_by_services(
        &self,
        frontier: &[SymbolId],
        level: usize,
        reached: &BTreeMap<SymbolId, Hop>,
    ) -> Vec<Hop> {
        let mut hops = Vec::new();
        let Some(services) = self.services else { return hops };
        for id in frontier {
            let way_back = || iter::successors(reached.get(id), |hop| reached.get(&hop.via)).take(level - 1);
            if self.direction == Direction::Outbound {
                let has_sent_request = way_back().any(|hop| hop.kind == LinkKind::HttpCalls);
                hops.extend(to_handlers(services, id, level).filter(|hop| !(hop.is_navigation && has_sent_request)));
                hops.extend(
                    services
                        .ties
                        .from(id)
                        .filter(|tie| is_use_of_table(services, tie))
                        .map(|tie| along(tie, &tie.to, id, level)),
                );
            } else {
                if !way_back().any(|hop| hop.is_navigation) {
                    hops.extend(to_clients(services, id, level));
                }
                hops.extend(
                    services
                        .ties
                        .to(id)
                        .filter(|tie| is_use_of_table(services, tie))
                        .map(|tie| along(tie, &tie.from, id, level)),
                );
            }
        }
        // Only the first hop to a table is kept, and a write says more than a read.
        hops.sort_by_key(|hop| hop.kind != LinkKind::Writes);
        hops
    }
}

pub fn is_use_of_table(services: &Services, tie: &Tie) -> bool {
    let is_use = matches!(tie.kind, LinkKind::Reads | LinkKind::Writes);
    is_use && services.thing(&tie.to).is_some_and(|thing| thing.label == Label::Table)
}

fn along(tie: &Tie, to: &SymbolId, from: &SymbolId, level: usize) -> Hop {
    Hop::new(to.clone(), level, from.clone(), tie.kind, tie.confidence)
}

/// A client and a handler are both tied to their route, and one hop steps over it.
fn to_handlers<'s>(services: &'s Services, client: &'s SymbolId, level: usize) -> impl Iterator<Item = Hop> + 's {
    let is_followed = move |tie: &&Tie| tie.kind == LinkKind::HttpCalls && (level == 1 || tie.how != LINK);
    services.ties.from(client).filter(is_followed).flat_map(move |request| {
        let handlers = services.sources(&request.to, LinkKind::Handles);
        handlers.into_iter().map(move |handler| over_route(request, handler, client, level))
    })
}

fn to_clients<'s>(services: &'s Services, handler: &'s SymbolId, level: usize) -> impl Iterator<Item = Hop> + 's {
    services.ties.from(handler).filter(|tie| tie.kind == LinkKind::Handles).flat_map(move |handling| {
        let requests = services.ties.to(&handling.to).filter(|tie| tie.kind == LinkKind::HttpCalls);
        requests.map(move |request| over_route(request, &request.from, handler, level))
    })
}

fn over_route(request: &Tie, to: &SymbolId, from: &SymbolId, level: usize) -> Hop {
    // A template has no functions, so its requests come from its top level.
    let is_navigation = !request.how.is_empty() || request.from.is_top_level();
    Hop { route: Some(request.to.key().to_owned()), is_navigation, ..along(request, to, from, level) }
}
