//! Markdown → an outline.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use serde_json::{Map, Value};

use super::conventions::Lead;
use super::gherkin;
use super::outline::{Outline, Passage, title, undecorated};
use crate::base::config::requirements::Form;
use crate::base::paths;

/// What the next line of text is the start of.
enum Block {
    Heading(HeadingLevel),
    Item { span: Range<usize>, has_checkbox: bool },
    Paragraph,
}

struct Reader<'o, 'c> {
    out: &'o mut Outline<'c>,
    text: &'o str,
    block: Option<Block>,
    line: Option<Passage>,
    /// Where the line's first bold stretch ends, in its text.
    bold: Option<Range<usize>>,
    /// The scopes that a heading of this level or higher ends.
    open: Vec<(HeadingLevel, usize)>,
    first_heading: Option<String>,
    last_heading: String,
    /// `Some` inside a table.
    row: Option<Vec<String>>,
    columns: Vec<String>,
    is_in_comment: bool,
}

pub fn read(out: &mut Outline, path: &str, text: &str) {
    let (body_start, front) = front_matter(out, text);
    let value = |name: &str| front.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).and_then(|(_, v)| v.as_str());
    let by_name = || out.ids.lead(paths::without_extension(paths::file_name(path)), Form::File);
    let lead = value("id").and_then(|id| out.ids.lead(undecorated(id).0, Form::File)).or_else(by_name);
    let whole = lead.map(|lead| (lead.is_explicit, out.add_scope(0..usize::MAX, 1, lead.found, Some(Form::File), "")));

    let (block, line, bold, open, first_heading, last_heading, row, columns, is_in_comment) = Default::default();
    let mut reader =
        Reader { out, text, block, line, bold, open, first_heading, last_heading, row, columns, is_in_comment };
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_HEADING_ATTRIBUTES;
    let mut events = Parser::new_ext(&text[body_start..], options | Options::ENABLE_TASKLISTS).into_offset_iter();
    while let Some((event, span)) = events.next() {
        let span = body_start + span.start..body_start + span.end;
        let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = &event else {
            reader.take(event, span);
            continue;
        };
        reader.end_line();
        reader.block = None;
        let inside = events.by_ref().take_while(|(event, _)| matches!(event, Event::Text(_))).map(|(_, span)| span);
        let lines: Vec<_> =
            inside.flat_map(|part| gherkin::lines(body_start + part.start, &text[body_start..][part])).collect();
        if info.split([' ', ',']).next().is_some_and(|name| name.eq_ignore_ascii_case("gherkin")) {
            gherkin::read(reader.out, &lines, true);
        }
    }
    let heading = reader.first_heading;
    if let Some((is_numbered_otherwise, scope)) = whole {
        let named = value("title").or(heading.as_deref()).unwrap_or("");
        let bare = undecorated(named).0;
        out.scopes[scope].1.title = title(match out.ids.find_all(bare).first().filter(|found| found.span.start == 0) {
            Some(found) => &bare[found.span.end..],
            None if is_numbered_otherwise => named.trim_start_matches(|c: char| c.is_ascii_digit()),
            None => named,
        });
    }
}

/// Where the body starts, and the keys before it.
fn front_matter(out: &mut Outline, text: &str) -> (usize, Map<String, Value>) {
    let mut lines = gherkin::lines(0, text);
    let is_open = lines.next().is_some_and(|(_, line)| line.trim_end() == "---");
    let Some((end, rule)) = lines.take_while(|_| is_open).find(|(_, line)| matches!(line.trim_end(), "---" | "..."))
    else {
        return (0, Map::new());
    };
    match serde_saphyr::from_str::<Option<Map<String, Value>>>(&text[..end]) {
        Ok(keys) => {
            out.add_lines(0, &text[..end]);
            for (key, value) in keys.iter().flatten().filter(|(_, value)| value.is_string() || value.is_number()) {
                out.add_field(0, key, &value.as_str().map_or_else(|| value.to_string(), str::to_owned));
            }
            (end + rule.len(), keys.unwrap_or_default())
        }
        Err(_) if text[..end].lines().any(|line| line.to_lowercase().starts_with("id:")) => {
            out.unreadable
                .push((1, "its front matter is not valid YAML; put quotes around values with a colon".into()));
            out.add_lines(0, &text[..end]);
            (end + rule.len(), Map::new())
        }
        // Two rules, with text between them.
        Err(_) => (0, Map::new()),
    }
}

impl Reader<'_, '_> {
    fn take(&mut self, event: Event, span: Range<usize>) {
        match event {
            Event::Code(code) => self.line_at(span.start).text += &code,
            Event::Text(text) => self.add_text(span.start, &text),
            Event::Html(html) | Event::InlineHtml(html) => self.add_html(span.start, &html),
            Event::Start(Tag::Link { dest_url, .. }) => self.line_at(span.start).links += &format!(" {dest_url}"),
            Event::Start(Tag::Strong) => {
                let start = self.line_at(span.start).text.len();
                self.bold.get_or_insert(start..usize::MAX);
            }
            Event::End(TagEnd::Strong) => {
                let end = self.line.as_ref().map_or(0, |line| line.text.len());
                self.bold.iter_mut().for_each(|bold| bold.end = bold.end.min(end));
            }
            Event::Start(Tag::Emphasis | Tag::Image { .. })
            | Event::End(TagEnd::Emphasis | TagEnd::Image | TagEnd::Link) => {}
            Event::TaskListMarker(_) => {
                if let Some(Block::Item { has_checkbox, .. }) = &mut self.block {
                    *has_checkbox = true;
                }
            }
            Event::End(TagEnd::TableCell) => {
                let cell = self.line.as_ref().map_or("", |line| line.text.trim()).to_owned();
                self.row.get_or_insert_default().push(cell);
                self.end_line();
            }
            Event::End(TagEnd::TableHead) => self.columns = self.row.take().unwrap_or_default(),
            Event::End(TagEnd::TableRow) => self.end_row(span),
            Event::Start(tag) => {
                self.end_line();
                self.block = match (tag, self.block.take()) {
                    (Tag::Heading { level, .. }, _) => Some(Block::Heading(level)),
                    (Tag::Item, _) => Some(Block::Item { span, has_checkbox: false }),
                    (Tag::Paragraph, item @ Some(Block::Item { .. })) => item,
                    (Tag::Paragraph, _) => Some(Block::Paragraph),
                    _ => None,
                };
            }
            Event::End(_) => {
                self.end_line();
                self.block = None;
            }
            _ => self.end_line(),
        }
    }

    fn line_at(&mut self, offset: usize) -> &mut Passage {
        self.line.get_or_insert_with(|| self.out.passage(offset, ""))
    }

    fn add_text(&mut self, mut offset: usize, text: &str) {
        for piece in text.split_inclusive('\n') {
            self.line_at(offset).text += piece.trim_end_matches('\n');
            offset += piece.len();
            if piece.ends_with('\n') {
                self.end_line();
            }
        }
    }

    /// Keeps the text between tags and comments.
    fn add_html(&mut self, offset: usize, html: &str) {
        let mut rest = html;
        while !rest.is_empty() {
            if self.is_in_comment {
                let Some((_, after)) = rest.split_once("-->") else { return };
                (rest, self.is_in_comment) = (after, false);
            }
            let (text, tag) = rest.split_at(rest.find('<').unwrap_or(rest.len()));
            self.add_text(offset + html.len() - rest.len(), text);
            if ["<br", "</td", "</th", "</li", "</p"].iter().any(|start| tag.starts_with(start)) {
                self.line_at(offset).text.push(' ');
            }
            self.is_in_comment = tag.starts_with("<!--");
            rest = if self.is_in_comment { &tag[2..] } else { tag.split_once('>').map_or("", |(_, after)| after) };
        }
    }

    fn end_line(&mut self) {
        let (Some(line), bold) = (self.line.take(), self.bold.take()) else { return };
        let (bare, has_typed_box) = undecorated(&line.text);
        let start = self.text[..self.text.floor_char_boundary(line.offset)].rfind('\n').map_or(0, |at| at + 1);
        match self.block.take() {
            Some(Block::Heading(level)) => {
                while let Some((_, scope)) = self.open.pop_if(|(open, _)| *open >= level) {
                    self.out.scopes[scope].0.end = start;
                }
                if let Some(Lead { found, .. }) = self.out.ids.lead(bare, Form::Heading) {
                    let rest = &bare[found.span.end..];
                    self.open.push((
                        level,
                        self.out.add_scope(start..usize::MAX, line.line, found, Some(Form::Heading), rest),
                    ));
                }
                self.first_heading.get_or_insert_with(|| line.text.clone());
                self.last_heading.clone_from(&line.text);
            }
            Some(Block::Item { span, has_checkbox }) => {
                if let Some(Lead { found, is_explicit }) = self.out.ids.lead(bare, Form::Item) {
                    let (id, rest) = bare.split_at(found.span.end);
                    let bold = bold.and_then(|bold| line.text.get(bold)).map(|bold| undecorated(bold).0);
                    let is_bold_alone =
                        bold.and_then(|bold| bold.strip_prefix(id)).is_some_and(|more| title(more).is_empty());
                    if is_explicit || has_checkbox || has_typed_box || is_bold_alone {
                        self.out.add_scope(
                            span,
                            line.line,
                            found,
                            Some(Form::Item),
                            rest.split('|').next().unwrap_or(""),
                        );
                    }
                }
            }
            Some(Block::Paragraph) => {
                if let Some(Lead { found, .. }) = self.out.ids.lead(bare, Form::Paragraph) {
                    let scope = self.out.add_scope(
                        start..usize::MAX,
                        line.line,
                        found,
                        Some(Form::Paragraph),
                        &self.last_heading,
                    );
                    self.open.push((HeadingLevel::H6, scope));
                }
            }
            None => {}
        }
        for (name, value) in line.text.split('|').filter_map(|part| part.split_once(':')) {
            self.out.add_field(line.offset, name, value);
        }
        // As in "Search (Priority: P1)".
        if let Some((name, value)) =
            line.text.rsplit_once('(').and_then(|(_, aside)| aside.split_once(')')?.0.split_once(':'))
        {
            self.out.add_field(line.offset, name, value);
        }
        self.out.passages.push(line);
    }

    fn end_row(&mut self, span: Range<usize>) {
        let cells = self.row.take().unwrap_or_default();
        let cell = |at: usize| cells.get(at).map_or("", String::as_str);
        self.out.add_field(span.start, cell(0), cell(1));
        self.columns.iter().zip(&cells).for_each(|(name, value)| self.out.add_field(span.start, name, value));
        let bare = undecorated(cell(0)).0;
        let is_alone = |lead: &Lead| !bare[lead.found.span.end..].contains(char::is_alphanumeric);
        if let Some(Lead { found, .. }) = self.out.ids.lead(bare, Form::Row).filter(is_alone) {
            let mut words = cell(1).to_owned();
            self.out.ids.find_all(cell(1)).into_iter().rev().for_each(|id| words.replace_range(id.span, ""));
            let form = words.contains(char::is_alphabetic).then_some(Form::Row);
            let line = self.out.line(span.start);
            self.out.add_scope(span, line, found, form, cell(1));
        }
    }
}
