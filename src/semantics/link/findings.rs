//! Merges what the linker found for single references into the edges of a file.
//!
//! Invariant: there is at most one edge for each source, target and kind. Edges are sorted, so they
//! do not depend on the order in which they were found.

use smallvec::SmallVec;

use super::program::FileId;
use crate::base::kinds::{EdgeKind, Evidence};
use crate::semantics::facts::Name;

/// An edge from a symbol of the linked file.
pub struct Edge {
    /// The key of the source, among the names of the linked file.
    pub src: Name,
    pub dst_file: FileId,
    /// The key of the target, among the names of `dst_file`.
    pub dst: Name,
    pub kind: EdgeKind,
    /// The best evidence that any of its references has.
    pub evidence: Evidence,
    /// The lines of its references, in order. An edge that no reference makes, such as an override,
    /// has none.
    pub lines: SmallVec<[u32; 4]>,
}

/// The two symbols that an edge joins, named as in [`Edge`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ends {
    pub src: Name,
    pub dst_file: FileId,
    pub dst: Name,
}

/// One reason for an edge. Sorting brings those of an edge together, with the best evidence last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Finding {
    pub ends: Ends,
    pub kind: EdgeKind,
    pub evidence: Evidence,
    pub line: Option<u32>,
}

/// Whether evidence makes an edge more than a candidate.
pub(super) fn is_credible(evidence: Evidence) -> bool {
    evidence > Evidence::Ambiguous
}

/// Makes one edge of all findings that have the same ends and kind.
pub(super) fn merge_findings(mut findings: Vec<Finding>) -> Vec<Edge> {
    findings.sort_unstable();
    let mut edges: Vec<Edge> = Vec::new();
    for group in findings.chunk_by(|left, right| left.ends == right.ends && left.kind == right.kind) {
        let Finding { ends, kind, evidence, .. } = group[group.len() - 1];
        let mut lines = lines_of(group, evidence);
        // A plain reference adds nothing on the line of an edge that says more, such as a call, and is as sure.
        if kind == EdgeKind::Reference {
            let same_ends = edges.iter().rev().take_while(|earlier| earlier.ends() == ends);
            for earlier in same_ends.filter(|earlier| earlier.evidence >= evidence) {
                lines.retain(|line| earlier.lines.binary_search(line).is_err());
            }
            if lines.is_empty() {
                continue;
            }
        }
        let Ends { src, dst_file, dst } = ends;
        edges.push(Edge { src, dst_file, dst, kind, evidence, lines });
    }
    edges.shrink_to_fit();
    edges
}

/// The lines of an edge's findings. A credible edge leaves out those of mere guesses.
fn lines_of(findings: &[Finding], best: Evidence) -> SmallVec<[u32; 4]> {
    let mut lines: SmallVec<[u32; 4]> = findings
        .iter()
        .filter(|finding| is_credible(finding.evidence) == is_credible(best))
        .filter_map(|finding| finding.line)
        .collect();
    lines.sort_unstable();
    lines.dedup();
    lines
}

impl Edge {
    fn ends(&self) -> Ends {
        Ends { src: self.src, dst_file: self.dst_file, dst: self.dst }
    }
}
