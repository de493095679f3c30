//! Writes the answers about requirements as a model or a person reads them.
//!
//! Invariant: each list is added with its true total, so a sheet says when a limit has cut one.

use std::collections::BTreeMap;

use super::sheet::Sheet;
use crate::base::text::count;
use crate::features::requirements::ask::context::{Connected, Context, Linked, Process};
use crate::features::requirements::ask::coverage::{Annotation, Requirement, Totals};
use crate::features::requirements::ask::impact::Impact;
use crate::features::requirements::ask::levels::{Entries, Trace};
use crate::features::requirements::ask::query::{Match, Matches};
use crate::features::requirements::ask::{Citation, CommitRef, Dangling, Item};
use crate::tools::lines::join_with_rest;

/// What is said of an index that has no requirements.
pub const NO_SPECS: &str = "No document defines an ID such as REQ-001; other conventions go under [trace] in sdl.toml.";

pub fn matches(found: &Matches) -> Sheet {
    let mut sheet = Sheet::new(format!("{} of {} match", found.matches, count(found.total_candidates, "artifact")));
    sheet.list("results", found.matches, found.results.iter().map(match_line));
    sheet
}

/// An item's chain, with one list for each level.
pub fn chain(found: &Trace) -> Sheet {
    let mut sheet = Sheet::new(placed(&found.artifact));
    let breaks: Vec<String> = found.breaks.iter().map(|level| format!("no {level}")).collect();
    if breaks.is_empty() {
        sheet.line(found.status.into());
    } else {
        sheet.line(format!("{}: {}", found.status, breaks.join(", ")));
    }
    for step in &found.chain {
        let entries: Vec<String> = match &step.artifacts {
            // A level that holds only the item itself would repeat the heading.
            Entries::Artifacts(items) if step.count == 1 && items[0].id == found.artifact.id => continue,
            Entries::Artifacts(items) => items.iter().map(placed).collect(),
            Entries::Commits(commits) => commits.iter().map(commit_line).collect(),
            Entries::Code(code) => code.iter().map(|code| citation_line(&code.citation)).collect(),
            Entries::Tests(tests) => tests.iter().map(|test| citation_line(&test.citation)).collect(),
        };
        sheet.list(&step.level.to_string(), step.count, entries);
    }
    sheet.list("related", found.related_total, found.related.iter().map(placed));
    sheet
}

pub fn impact(found: &Impact) -> Sheet {
    let mut sheet = Sheet::new(placed(&found.artifact));
    let affected = count(found.total_affected, "artifact");
    let reach = count(found.max_depth, "link");
    sheet.line(format!("{} risk: {affected} {} within {reach}", found.risk, found.direction));
    for (depth, ring) in &found.by_depth {
        let items = ring.artifacts.iter().map(|affected| related(&affected.artifact, affected.via_relationship));
        sheet.list(&format!("depth {depth}, {}", ring.label), ring.count, items);
    }
    let code = &found.code_impact;
    let symbols = code.direct_symbols.iter().map(|symbol| symbol.symbol_id.to_string());
    sheet.list("its code", code.direct_symbols_total, symbols);
    let callers = code.transitive_callers.iter().map(|caller| format!("<{} {}", caller.depth, caller.symbol_id));
    sheet.list("their callers", code.transitive_callers_total, callers);
    sheet
}

pub fn context(found: &Context) -> Sheet {
    let totals = &found.totals;
    let mut sheet = Sheet::new(placed(&found.artifact.artifact));
    sheet.line(status_and_classes(found));
    sheet.list("gaps", found.gaps.len(), found.gaps.iter().map(|gap| gap.message.into()));
    sheet.list("upstream", totals.upstream, found.upstream.iter().map(link_line));
    sheet.list("downstream", totals.downstream, found.downstream.iter().map(link_line));
    sheet.list("code", totals.code_refs, found.code_refs.iter().map(|code| citation_line(&code.citation)));
    let inferred = found.inferred_code_refs.iter().map(|code| citation_line(&code.citation));
    sheet.list("inferred code", totals.inferred_code_refs, inferred);
    sheet.list("tests", totals.test_refs, found.test_refs.iter().map(|test| citation_line(&test.citation)));
    sheet.list("commits", totals.commit_refs, found.commit_refs.iter().map(commit_line));
    sheet.list("dangling", totals.broken_references, found.broken_references.iter().map(dangling_line));
    sheet.list("symbols", totals.symbols, found.code_intelligence.symbols.iter().map(symbol_line));
    sheet.list("processes", totals.processes, found.code_intelligence.processes.iter().map(process_line));
    sheet
}

/// How well the requirements are covered. The lists of requirements and of dangling IDs are cut to their limits.
pub struct Coverage<'r> {
    pub totals: Totals,
    pub annotation: Annotation,
    /// The most pressing first, as in `uncovered`.
    pub partial: Vec<&'r Requirement>,
    pub uncovered: Vec<&'r Requirement>,
    pub dangling: Vec<Dangling>,
    pub dangling_total: usize,
    pub by_domain: BTreeMap<&'r str, Totals>,
    pub by_layer: BTreeMap<&'r str, Totals>,
}

pub fn coverage(found: &Coverage) -> Sheet {
    let mut sheet = Sheet::new(format!("requirements: {}", found.totals));
    let code = &found.annotation;
    sheet.line(format!(
        "symbols: {} of {} name an artifact ({}%); with {} of their callers, {}%",
        code.annotated, code.total_symbols, code.annotated_percentage, code.inferred, code.total_covered_percentage
    ));
    sheet.list("partial", found.totals.partial, found.partial.iter().copied().map(gap_line));
    sheet.list("uncovered", found.totals.uncovered, found.uncovered.iter().copied().map(gap_line));
    sheet.list("dangling", found.dangling_total, found.dangling.iter().map(dangling_line));
    for (label, groups) in [("by domain", &found.by_domain), ("by layer", &found.by_layer)] {
        sheet.list(label, groups.len(), groups.iter().map(|(name, totals)| format!("{name}: {totals}")));
    }
    sheet
}

/// `REQ-01 Sales are taxed`, or the ID alone if it has no title.
fn titled(item: &Item) -> String {
    format!("{} {}", item.id, item.title).trim_end().into()
}

/// `REQ-01 Sales are taxed (docs/shop.md:3)`.
fn placed(item: &Item) -> String {
    format!("{} ({}:{})", titled(item), item.file, item.line)
}

fn related(item: &Item, relationship: &str) -> String {
    format!("{} ({relationship})", titled(item))
}

fn link_line(link: &Linked) -> String {
    related(&link.artifact, link.relationship)
}

fn match_line(found: &Match) -> String {
    let kinds = [(found.has_code, "code"), (found.has_tests, "tests"), (found.has_commits, "commits")];
    let present: Vec<&str> = kinds.into_iter().filter(|(is_present, _)| *is_present).map(|(_, kind)| kind).collect();
    let evidence = if present.is_empty() { "no evidence".into() } else { present.join(", ") };
    format!("{} by {}; has {evidence}", placed(&found.artifact), found.match_reasons.join(", "))
}

fn status_and_classes(found: &Context) -> String {
    let mut facts = vec![found.coverage_status];
    if let Some(priority) = &found.artifact.priority {
        facts.push(priority);
    }
    if let Some(classes) = &found.artifact.classification {
        facts.extend([&classes.business_domain, &classes.technical_layer, classes.functional_category]);
    }
    facts.join("; ")
}

/// The symbol that names an item, or else the file that a commit for the item changed.
fn citation_line(citation: &Citation) -> String {
    let via = via(&citation.via);
    match &citation.symbol_id {
        Some(id) => format!("{id} L{}{via}", citation.line),
        None => {
            let commit = citation.inferred_from.as_ref().map_or("", |origin| &origin.commit_sha);
            format!("{} (inferred from {commit}){via}", citation.file)
        }
    }
}

fn commit_line(commit: &CommitRef) -> String {
    format!("{} {}{}", commit.sha, commit.message, via(&commit.via))
}

/// Names the supporting items through which a piece of evidence counts, if it does not name the item itself.
fn via(supporters: &[String]) -> String {
    if supporters.is_empty() { String::new() } else { format!(" via {}", supporters.join(", ")) }
}

fn dangling_line(dangling: &Dangling) -> String {
    format!("{} at {}:{}", dangling.r#ref, dangling.referenced_in, dangling.line)
}

fn symbol_line(connected: &Connected) -> String {
    let mut line = format!("{} L{}", connected.symbol.symbol_id, connected.lines);
    if connected.is_inferred {
        line += " (inferred)";
    }
    if connected.callers_total > 0 {
        line += &format!("; callers: {}", names(&connected.callers, connected.callers_total));
    }
    if connected.callees_total > 0 {
        line += &format!("; calls: {}", names(&connected.callees, connected.callees_total));
    }
    line
}

fn process_line(process: &Process) -> String {
    if process.steps_total == 0 {
        return format!("{}: no code names it", process.workflow);
    }
    format!("{}: {}", process.workflow, names(&process.steps, process.steps_total))
}

fn gap_line(requirement: &Requirement) -> String {
    let mut line = titled(&requirement.artifact);
    if let Some(priority) = &requirement.priority {
        line += &format!(" ({priority})");
    }
    format!("{line} lacks {}", requirement.missing_links.join(", "))
}

/// The first names of a list that has `total` in all.
fn names(shown: &[String], total: usize) -> String {
    join_with_rest(shown, total.saturating_sub(shown.len()), ", ")
}
