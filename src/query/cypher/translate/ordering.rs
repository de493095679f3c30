//! Puts the parts of a pattern in order. It starts from the node that is cheapest to find, and follows relationships
//! from there before it scans for another node.
//!
//! Invariant: every condition becomes a filter as soon as its variables have values, even one that a scan has gone by.

use std::cmp::Reverse;

use open_cypher::ast::BinaryOperator;

use crate::query::cypher::plan::{Among, Expansion, Expr, Scan, Slot, Step};
use crate::query::relations::Label;

/// The parts of a pattern that are not steps yet.
#[derive(Default)]
pub struct Parts {
    /// The slots of the pattern that no step so far has filled.
    pub unfilled: Vec<Slot>,
    pub nodes: Vec<Slot>,
    pub expansions: Vec<Expansion>,
    pub conditions: Vec<Condition>,
}

pub struct Condition {
    pub test: Expr,
    /// The slots that the test reads, once for each time that it does.
    pub reads: Vec<Slot>,
}

/// How many nodes a scan is likely to meet, from the fewest to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Breadth {
    OneId,
    OneName,
    Services,
    SomeFiles,
    Everything,
}

/// A scan that could be the next step.
struct PossibleScan {
    scan: Scan,
    breadth: Breadth,
    /// How many conditions can be checked right after it.
    condition_count: usize,
}

impl Parts {
    pub fn into_steps(mut self) -> Vec<Step> {
        let mut steps = Vec::new();
        let mut earlier_links = Vec::new();
        loop {
            steps.extend(self.take_ready_filters());
            if let Some(mut expansion) = self.take_next_expansion() {
                expansion.earlier_links = earlier_links.clone();
                earlier_links.push(expansion.link);
                self.mark_filled(expansion.to);
                self.mark_filled(expansion.link);
                steps.push(Step::Expand(expansion));
            } else if let Some(scan) = self.cheapest_scan() {
                self.mark_filled(scan.into);
                steps.push(Step::Scan(scan));
            } else {
                return steps;
            }
        }
    }

    fn is_filled(&self, slot: Slot) -> bool {
        !self.unfilled.contains(&slot)
    }

    fn mark_filled(&mut self, slot: Slot) {
        self.unfilled.retain(|&other| other != slot);
    }

    fn take_ready_filters(&mut self) -> Vec<Step> {
        let is_ready = |condition: &mut Condition| !condition.reads.iter().any(|slot| self.unfilled.contains(slot));
        self.conditions.extract_if(.., is_ready).map(|condition| Step::Filter(condition.test)).collect()
    }

    /// Takes a relationship that has a node at one end, and turns it to start there. One that has a node at both ends
    /// goes first, since it brings in no new node.
    fn take_next_expansion(&mut self) -> Option<Expansion> {
        let has_both_ends = |expansion: &Expansion| self.is_filled(expansion.from) && self.is_filled(expansion.to);
        let has_an_end = |expansion: &Expansion| self.is_filled(expansion.from) || self.is_filled(expansion.to);
        let position = match self.expansions.iter().position(has_both_ends) {
            Some(position) => position,
            None => self.expansions.iter().position(has_an_end)?,
        };
        let mut expansion = self.expansions.remove(position);
        if !self.is_filled(expansion.from) {
            expansion = reversed(expansion);
        }
        expansion.is_closing = self.is_filled(expansion.to);
        Some(expansion)
    }

    /// Of equally narrow scans, it takes the one with the most conditions, and then the one that is written first.
    fn cheapest_scan(&self) -> Option<Scan> {
        let unfilled_nodes = self.nodes.iter().copied().filter(|&slot| !self.is_filled(slot));
        let scans = unfilled_nodes.map(|slot| self.scan_for(slot));
        let cheapest = scans.min_by_key(|possible| (possible.breadth, Reverse(possible.condition_count)))?;
        Some(cheapest.scan)
    }

    fn scan_for(&self, slot: Slot) -> PossibleScan {
        let mut among = Among::All;
        let mut labels = None;
        let mut condition_count = 0;
        for condition in &self.conditions {
            let needs_only_this_node = condition.reads.iter().all(|&read| read == slot || self.is_filled(read));
            if !needs_only_this_node {
                continue;
            }
            condition_count += 1;
            if let Expr::HasLabel(node, wanted) = &condition.test
                && node.is_slot(slot)
            {
                labels = Some(wanted.clone());
            }
            if let Some(narrower) = where_to_look(condition, slot)
                && breadth_of(&narrower) < breadth_of(&among)
            {
                among = narrower;
            }
        }
        let mut breadth = breadth_of(&among);
        if labels.as_deref().is_some_and(are_of_services) {
            breadth = breadth.min(Breadth::Services);
        }
        PossibleScan { scan: Scan { into: slot, among, labels }, breadth, condition_count }
    }
}

fn reversed(expansion: Expansion) -> Expansion {
    Expansion {
        from: expansion.to,
        to: expansion.from,
        direction: expansion.direction.reversed(),
        is_reversed: true,
        ..expansion
    }
}

/// Where the node for `slot` must be, if the condition compares its id, name or path with a value.
fn where_to_look(condition: &Condition, slot: Slot) -> Option<Among> {
    let Expr::Binary(left, operator, value) = &condition.test else { return None };
    let Expr::Property(node, property) = &**left else { return None };
    // The value is worked out before the scan, so it may not read the node as well.
    let reads_node_once = condition.reads.iter().filter(|&&read| read == slot).count() == 1;
    if !node.is_slot(slot) || !reads_node_once {
        return None;
    }
    let value = Expr::clone(value);
    match (*property, operator) {
        ("qualified_name", BinaryOperator::Equal) => Some(Among::Id(value)),
        ("name", BinaryOperator::Equal) => Some(Among::Named(value)),
        ("file_path", BinaryOperator::Equal | BinaryOperator::StartsWith) => Some(Among::InFiles(value)),
        _ => None,
    }
}

fn breadth_of(among: &Among) -> Breadth {
    match among {
        Among::Id(_) => Breadth::OneId,
        Among::Named(_) => Breadth::OneName,
        Among::InFiles(_) => Breadth::SomeFiles,
        Among::All => Breadth::Everything,
    }
}

fn are_of_services(labels: &[Label]) -> bool {
    labels.iter().all(|label| label.is_of_services())
}
