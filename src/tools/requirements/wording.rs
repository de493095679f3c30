//! Answers about specifications, as a model or a person reads them.

use super::sheet::Sheet;
use crate::base::text::count;
use crate::features::requirements::ask::context::{Connected, Context, Linked};
use crate::features::requirements::ask::coverage::{Annotation, Requirement, Totals};
use crate::features::requirements::ask::impact::Impact;
use crate::features::requirements::ask::levels::{Entries, Trace};
use crate::features::requirements::ask::query::Matches;
use crate::features::requirements::ask::{Citation, CommitRef, Dangling, Item};

pub const NO_SPECS: &str = "No document defines an ID such as REQ-001; other conventions go under [trace] in sdl.toml.";

fn titled(artifact: &Item) -> String {
    format!("{} {}", artifact.id, artifact.title).trim_end().into()
}

fn placed(artifact: &Item) -> String {
    format!("{} ({}:{})", titled(artifact), artifact.file, artifact.line)
}

fn via(supporters: &[String]) -> String {
    if supporters.is_empty() { String::new() } else { format!(" via {}", supporters.join(", ")) }
}

fn citation(each: &Citation) -> String {
    let place = match (&each.symbol_id, &each.inferred_from) {
        (Some(id), _) => format!("{id} L{}", each.line),
        (None, commit) => {
            format!("{} (inferred from {})", each.file, commit.as_ref().map_or("", |from| &from.commit_sha))
        }
    };
    place + &via(&each.via)
}

fn commit(each: &CommitRef) -> String {
    format!("{} {}{}", each.sha, each.message, via(&each.via))
}

pub fn dangling(each: &Dangling) -> String {
    format!("{} at {}:{}", each.r#ref, each.referenced_in, each.line)
}

fn names(shown: &[String], total: usize, separator: &str) -> String {
    let more = (total > shown.len()).then(|| format!("+{}", total - shown.len()));
    shown.iter().cloned().chain(more).collect::<Vec<_>>().join(separator)
}

pub fn matches(found: &Matches) -> Sheet {
    let mut sheet = Sheet::new(format!("{} of {} match", found.matches, count(found.total_candidates, "artifact")));
    let entries = found.results.iter().map(|each| {
        let evidence = [(each.has_code, "code"), (each.has_tests, "tests"), (each.has_commits, "commits")];
        let has: Vec<&str> = evidence.into_iter().filter(|(has, _)| *has).map(|(_, name)| name).collect();
        let has = if has.is_empty() { "no evidence".into() } else { has.join(", ") };
        format!("{} by {}; has {has}", placed(&each.artifact), each.match_reasons.join(", "))
    });
    sheet.list("results", found.matches, entries);
    sheet
}

pub fn trace(found: &Trace) -> Sheet {
    let mut sheet = Sheet::new(placed(&found.artifact));
    let breaks: Vec<String> = found.breaks.iter().map(|level| format!("no {level}")).collect();
    sheet.line([found.status.into(), breaks.join(", ")].join(": ").trim_end_matches([':', ' ']).into());
    for step in &found.chain {
        let entries: Vec<String> = match &step.artifacts {
            Entries::Artifacts(only) if step.count == 1 && only[0].id == found.artifact.id => continue,
            Entries::Artifacts(all) => all.iter().map(placed).collect(),
            Entries::Commits(all) => all.iter().map(commit).collect(),
            Entries::Code(all) => all.iter().map(|each| citation(&each.citation)).collect(),
            Entries::Tests(all) => all.iter().map(|each| citation(&each.citation)).collect(),
        };
        sheet.list(&step.level.to_string(), step.count, entries.into_iter());
    }
    sheet.list("related", found.related_total, found.related.iter().map(placed));
    sheet
}

pub fn impact(found: &Impact) -> Sheet {
    let Impact { artifact, direction, max_depth, risk, total_affected, by_depth, code_impact: code } = found;
    let mut sheet = Sheet::new(placed(artifact));
    sheet.line(format!(
        "{risk} risk: {} {direction} within {}",
        count(*total_affected, "artifact"),
        count(*max_depth, "link")
    ));
    for (depth, ring) in by_depth {
        let entries =
            ring.artifacts.iter().map(|each| format!("{} ({})", titled(&each.artifact), each.via_relationship));
        sheet.list(&format!("depth {depth}, {}", ring.label), ring.count, entries);
    }
    sheet.list(
        "its code",
        code.direct_symbols_total,
        code.direct_symbols.iter().map(|each| each.symbol_id.to_string()),
    );
    let callers = code.transitive_callers.iter().map(|each| format!("<{} {}", each.depth, each.symbol_id));
    sheet.list("their callers", code.transitive_callers_total, callers);
    sheet
}

pub fn context(found: &Context) -> Sheet {
    let (described, totals) = (&found.artifact, &found.totals);
    let mut sheet = Sheet::new(placed(&described.artifact));
    let classes = described
        .classification
        .iter()
        .flat_map(|all| [&all.business_domain, &all.technical_layer, all.functional_category]);
    let facts: Vec<&str> =
        [found.coverage_status].into_iter().chain(described.priority.as_deref()).chain(classes).collect();
    sheet.line(facts.join("; "));
    sheet.list("gaps", found.gaps.len(), found.gaps.iter().map(|gap| gap.message.into()));
    let linked = |each: &Linked| format!("{} ({})", titled(&each.artifact), each.relationship);
    sheet.list("upstream", totals.upstream, found.upstream.iter().map(linked));
    sheet.list("downstream", totals.downstream, found.downstream.iter().map(linked));
    sheet.list("code", totals.code_refs, found.code_refs.iter().map(|each| citation(&each.citation)));
    sheet.list(
        "inferred code",
        totals.inferred_code_refs,
        found.inferred_code_refs.iter().map(|each| citation(&each.citation)),
    );
    sheet.list("tests", totals.test_refs, found.test_refs.iter().map(|each| citation(&each.citation)));
    sheet.list("commits", totals.commit_refs, found.commit_refs.iter().map(commit));
    sheet.list("dangling", totals.broken_references, found.broken_references.iter().map(dangling));
    let connected = |each: &Connected| {
        let sides = [("callers", &each.callers, each.callers_total), ("calls", &each.callees, each.callees_total)];
        let sides = sides.into_iter().filter(|(.., total)| *total > 0);
        let sides: String =
            sides.map(|(label, shown, total)| format!("; {label}: {}", names(shown, total, ", "))).collect();
        format!("{} L{}{}{sides}", each.symbol.symbol_id, each.lines, if each.is_inferred { " (inferred)" } else { "" })
    };
    sheet.list("symbols", totals.symbols, found.code_intelligence.symbols.iter().map(connected));
    let processes = found.code_intelligence.processes.iter().map(|each| match each.steps_total {
        0 => format!("{}: no code names it", each.workflow),
        total => format!("{}: {}", each.workflow, names(&each.steps, total, ", ")),
    });
    sheet.list("processes", totals.processes, processes);
    sheet
}

pub fn coverage(totals: Totals, code: &Annotation, gaps: &[&Requirement], uncovered: &[&Requirement]) -> Sheet {
    let mut sheet = Sheet::new(format!("requirements: {totals}"));
    sheet.line(format!(
        "symbols: {} of {} name an artifact ({}%); with {} of their callers, {}%",
        code.annotated, code.total_symbols, code.annotated_percentage, code.inferred, code.total_covered_percentage
    ));
    let gap = |each: &&Requirement| {
        let priority: String = each.priority.iter().map(|priority| format!(" ({priority})")).collect();
        format!("{}{priority} lacks {}", titled(&each.artifact), each.missing_links.join(", "))
    };
    sheet.list("partial", totals.partial, gaps.iter().map(gap));
    sheet.list("uncovered", totals.uncovered, uncovered.iter().map(gap));
    sheet
}
