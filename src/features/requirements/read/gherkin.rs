//! Gherkin → an outline.

use gherkin::{Feature, GherkinEnv, Scenario};

use super::ids;
use super::outline::{Outline, undecorated};
use crate::base::config::requirements::Form;
use crate::base::kinds::ItemType;

/// The parser's time grows with the square of the lines.
const MAX_LINES: usize = 50_000;
/// A fence often leaves out the language and the Feature.
const OPENINGS: [&str; 4] = ["", "Feature:\n", "# language: es\n", "# language: es\nCaracterística:\n"];

/// Each with its offset.
pub fn lines(offset: usize, text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(offset, |next, line| {
        *next += line.len();
        Some((*next - line.len(), line.trim_end_matches('\n')))
    })
}

/// A Feature, Rule or Scenario.
struct Part<'f> {
    /// Of its keyword, in the parsed text.
    offset: usize,
    name: &'f str,
    tags: &'f [String],
    depth: usize,
    can_define: bool,
}

pub fn read(out: &mut Outline, lines: &[(usize, &str)], is_fence: bool) {
    lines.iter().for_each(|&(offset, line)| out.passages.push(out.passage(offset, line)));
    let Some(&(start, _)) = lines.first().filter(|_| lines.iter().any(|(_, line)| line.contains("BDD"))) else {
        return;
    };
    if lines.len() > MAX_LINES {
        return out.unreadable.push((out.line(start), format!("it has over {MAX_LINES} lines of Gherkin; split it")));
    }
    let (feature, starts) = match parse(lines, |_| true, is_fence) {
        Ok(parsed) => parsed,
        Err(cause) => {
            out.unreadable.extend((!is_fence).then(|| (1, format!("it is not valid Gherkin: {cause}"))));
            // Stray prose among the steps should not cost the scenarios.
            let is_structure =
                |line: &str| line.starts_with('@') || line.split_once(':').is_some_and(|(words, _)| words.len() < 24);
            let Ok(parsed) = parse(lines, is_structure, true) else { return };
            parsed
        }
    };
    let parts = parts(&feature);
    // For each part, the line of its keyword and the first of the tags and comments above that.
    let place = |part: &Part| {
        let keyword = starts.partition_point(|&start| start <= part.offset).checked_sub(1)?;
        let leading = lines[..keyword].iter().rev().take_while(|(_, line)| line.trim_start().starts_with(['@', '#']));
        Some((keyword - leading.count(), keyword))
    };
    let places: Vec<_> = parts.iter().map(place).collect();
    let end_of_all = lines.last().map_or(start, |(offset, line)| offset + line.len());
    let mut outer: Vec<usize> = Vec::new();
    for (at, part) in parts.iter().enumerate() {
        outer.truncate(part.depth);
        let of_bdd = |text| out.ids.lead(text, Form::Heading).filter(|lead| lead.found.kind == ItemType::Bdd);
        let name = undecorated(part.name).0;
        let by_name = of_bdd(name).map(|lead| (&name[lead.found.span.end..], lead));
        let lead = by_name.or_else(|| Some((part.name, part.tags.iter().find_map(|tag| of_bdd(tag))?)));
        if let (Some((rest, lead)), Some((first, keyword)), true) = (lead, places[at], part.can_define) {
            let next =
                (at + 1..parts.len()).find(|&next| parts[next].depth <= part.depth).and_then(|next| places[next]);
            let span = lines[first].0..next.map_or(end_of_all, |(first, _)| lines[first].0);
            let inherited =
                outer.iter().filter_map(|&outer| places[outer]).flat_map(|(first, keyword)| &lines[first..keyword]);
            for &(offset, tags) in
                inherited.filter(|(_, line)| line.trim_start().starts_with('@') && ids::may_be_in(line))
            {
                out.passages.push(super::outline::Passage { offset: span.start, ..out.passage(offset, tags) });
            }
            out.add_scope(span, out.line(lines[keyword].0), lead.found, Some(Form::Heading), rest);
        }
        outer.push(at);
    }
}

/// Also gives where each line starts in the text that was parsed.
fn parse(
    lines: &[(usize, &str)],
    keep: fn(&str) -> bool,
    may_lack_opening: bool,
) -> Result<(Feature, Vec<usize>), String> {
    let attempt = |opening: &str| {
        let (mut text, mut starts) = (opening.to_owned(), Vec::new());
        for line in lines.iter().map(|(_, line)| line.trim()) {
            starts.push(text.len());
            text.extend([if keep(line) { line } else { "" }, "\n"]);
        }
        Feature::parse(text, GherkinEnv::default()).map(|feature| (feature, starts)).map_err(|cause| cause.to_string())
    };
    attempt(OPENINGS[0]).or_else(|cause| {
        let others = OPENINGS[1..].iter().filter(|_| may_lack_opening).filter_map(|opening| attempt(opening).ok());
        others.into_iter().find(|(feature, _)| parts(feature).len() > 1).ok_or(cause)
    })
}

/// In the order of the text.
fn parts<'f>(feature: &'f Feature) -> Vec<Part<'f>> {
    let scenarios = |scenarios: &'f [Scenario], depth| {
        scenarios.iter().map(move |each| Part {
            offset: each.span.start,
            name: &each.name,
            tags: &each.tags,
            depth,
            can_define: true,
        })
    };
    let whole =
        Part { offset: feature.span.start, name: &feature.name, tags: &feature.tags, depth: 0, can_define: true };
    let mut parts: Vec<Part> = std::iter::once(whole).chain(scenarios(&feature.scenarios, 1)).collect();
    for rule in &feature.rules {
        parts.push(Part { offset: rule.span.start, name: &rule.name, tags: &rule.tags, depth: 1, can_define: false });
        parts.extend(scenarios(&rule.scenarios, 2));
    }
    parts
}
