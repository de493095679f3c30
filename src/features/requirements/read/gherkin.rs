//! Reads Gherkin, from a `.feature` file or from a fence in Markdown, into an outline.
//!
//! Invariant: every line becomes a passage before anything is parsed. So Gherkin that is not valid may lose its
//! scopes, but never the IDs that it names.

use std::ops::Range;

use gherkin::{Feature, GherkinEnv, Scenario};

use super::conventions::InFile;
use super::ids::{self, Found};
use super::outline::{Line, Outline, Passage, undecorated};
use crate::base::config::requirements::Form;
use crate::base::kinds::ItemType;

/// The parser's time grows with the square of the number of lines.
const MAX_LINES: usize = 50_000;
/// A fence often leaves out the language and the Feature, so each of these is tried in front of it.
const OPENINGS: [&str; 3] = ["Feature:\n", "# language: es\n", "# language: es\nCaracterística:\n"];
/// Text before a colon is taken for a keyword, such as "Scenario Outline", if it is shorter than this.
const KEYWORD_BYTES: usize = 24;

/// Where the Gherkin comes from. A fence may be a mere fragment, so it is never reported as not valid.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    File,
    Fence,
}

struct Parsed {
    feature: Feature,
    /// Where each line starts in the text that the parser was given, which is not the text of the document.
    line_starts: Vec<usize>,
}

/// A Feature, Rule or Scenario.
struct Part<'f> {
    /// Where its keyword is in the text that the parser was given.
    offset: usize,
    name: &'f str,
    tags: &'f [String],
    /// How many parts lie around it.
    depth: usize,
    can_define: bool,
}

/// The lines that open a part, as positions in the list of lines.
#[derive(Clone, Copy)]
struct Header {
    /// The first of the tags and comments above the keyword. Without any, it is the keyword's line.
    first: usize,
    keyword: usize,
}

/// The ID that a part defines, and the text from which its title is made.
struct Label<'f> {
    found: Found,
    raw_title: &'f str,
}

pub fn read(outline: &mut Outline, lines: &[Line], source: Source) {
    for line in lines {
        outline.passages.push(outline.passage(line.offset, line.text));
    }
    // Gherkin defines only items of type BDD, so without that word there is no scope to find.
    if !lines.iter().any(|line| line.text.contains("BDD")) {
        return;
    }
    if lines.len() > MAX_LINES {
        let cause = format!("it has over {MAX_LINES} lines of Gherkin; split it");
        outline.unreadable.push((outline.line_number(lines[0].offset), cause));
        return;
    }
    let parsed = match parse(lines, |_| true, source) {
        Ok(parsed) => parsed,
        Err(cause) => {
            if source == Source::File {
                outline.unreadable.push((1, format!("it is not valid Gherkin: {cause}")));
            }
            // Stray prose among the steps should not cost the scenarios. What remains without it is a fragment, so
            // it is read as a fence would be.
            let Ok(parsed) = parse(lines, is_tags_or_keyword, Source::Fence) else { return };
            parsed
        }
    };
    add_scopes(outline, lines, &parsed);
}

fn is_tags_or_keyword(line: &str) -> bool {
    line.starts_with('@') || line.split_once(':').is_some_and(|(keyword, _)| keyword.len() < KEYWORD_BYTES)
}

/// Parses the lines that `keep` accepts. The error is that of the text as it stands, without any opening.
fn parse(lines: &[Line], keep: fn(&str) -> bool, source: Source) -> Result<Parsed, String> {
    let as_written = parse_after("", lines, keep);
    if as_written.is_ok() || source == Source::File {
        return as_written;
    }
    for opening in OPENINGS {
        // After the wrong opening, all of the text can pass for the description of an empty Feature.
        if let Ok(parsed) = parse_after(opening, lines, keep)
            && parts(&parsed.feature).len() > 1
        {
            return Ok(parsed);
        }
    }
    as_written
}

fn parse_after(opening: &str, lines: &[Line], keep: fn(&str) -> bool) -> Result<Parsed, String> {
    let mut text = opening.to_owned();
    let mut line_starts = Vec::new();
    for line in lines {
        line_starts.push(text.len());
        let trimmed = line.text.trim();
        if keep(trimmed) {
            text.push_str(trimmed);
        }
        text.push('\n');
    }
    let feature = Feature::parse(text, GherkinEnv::default()).map_err(|cause| cause.to_string())?;
    Ok(Parsed { feature, line_starts })
}

/// The Feature and all of its parts, in the order of the text.
fn parts(feature: &Feature) -> Vec<Part<'_>> {
    let mut parts =
        vec![Part { offset: feature.span.start, name: &feature.name, tags: &feature.tags, depth: 0, can_define: true }];
    parts.extend(feature.scenarios.iter().map(|scenario| Part::of_scenario(scenario, 1)));
    for rule in &feature.rules {
        parts.push(Part { offset: rule.span.start, name: &rule.name, tags: &rule.tags, depth: 1, can_define: false });
        parts.extend(rule.scenarios.iter().map(|scenario| Part::of_scenario(scenario, 2)));
    }
    parts
}

/// Adds a scope for each Feature and Scenario that is named or tagged with an ID.
fn add_scopes(outline: &mut Outline, lines: &[Line], parsed: &Parsed) {
    let parts = parts(&parsed.feature);
    let headers: Vec<Option<Header>> = parts.iter().map(|part| part.header(lines, parsed)).collect();
    let end_of_text = lines.last().map_or(0, Line::end);
    // The headers of the parts around the current one, the outermost first.
    let mut enclosing: Vec<Option<Header>> = Vec::new();
    for (at, part) in parts.iter().enumerate() {
        enclosing.truncate(part.depth);
        if part.can_define
            && let Some(header) = headers[at]
            && let Some(Label { found, raw_title }) = part.label(&outline.ids)
        {
            let next_outside = (at + 1..parts.len()).find(|&next| parts[next].depth <= part.depth);
            let end = match next_outside.and_then(|next| headers[next]) {
                Some(next_header) => lines[next_header.first].offset,
                None => end_of_text,
            };
            let span = lines[header.first].offset..end;
            for outer in enclosing.iter().flatten() {
                inherit_tags(outline, &lines[outer.first..outer.keyword], &span);
            }
            let line = outline.line_number(lines[header.keyword].offset);
            outline.add_scope(span, line, found, Some(Form::Heading), raw_title);
        }
        enclosing.push(headers[at]);
    }
}

/// Repeats inside `scope` those of the lines above an outer keyword that have IDs as tags. That is how the
/// `@REQ-001` of a Feature comes to count for each of its Scenarios.
fn inherit_tags(outline: &mut Outline, above_keyword: &[Line], scope: &Range<usize>) {
    for line in above_keyword {
        if line.text.trim_start().starts_with('@') && ids::may_be_in(line.text) {
            let tags = outline.passage(line.offset, line.text);
            outline.passages.push(Passage { offset: scope.start, ..tags });
        }
    }
}

impl<'f> Part<'f> {
    fn of_scenario(scenario: &'f Scenario, depth: usize) -> Self {
        Self { offset: scenario.span.start, name: &scenario.name, tags: &scenario.tags, depth, can_define: true }
    }

    /// This is `None` for a Feature that comes from one of the [`OPENINGS`], and so is not in the document.
    fn header(&self, lines: &[Line], parsed: &Parsed) -> Option<Header> {
        let keyword = parsed.line_starts.partition_point(|&start| start <= self.offset).checked_sub(1)?;
        let is_tags_or_comment = |line: &&Line| line.text.trim_start().starts_with(['@', '#']);
        let lines_above = lines[..keyword].iter().rev().take_while(is_tags_or_comment).count();
        Some(Header { first: keyword - lines_above, keyword })
    }

    /// Finds an ID of type BDD at the start of the part's name, or else among its tags.
    fn label(&self, ids: &InFile) -> Option<Label<'f>> {
        let name = undecorated(self.name);
        if let Some(found) = leading_scenario_id(ids, name) {
            return Some(Label { raw_title: &name[found.span.end..], found });
        }
        let found = self.tags.iter().find_map(|tag| leading_scenario_id(ids, tag))?;
        Some(Label { found, raw_title: self.name })
    }
}

fn leading_scenario_id(ids: &InFile, text: &str) -> Option<Found> {
    ids.lead(text, Form::Heading).map(|lead| lead.found).filter(|found| found.kind == ItemType::Bdd)
}
