//! Reads Markdown into an outline. The parser's events are gathered into lines of plain text, and an ID at the start
//! of a heading, list item, paragraph or table row opens a scope.
//!
//! Invariant: nothing in an HTML comment or in a fence reaches the outline, unless the fence holds Gherkin. So an
//! example or a commented-out section neither defines nor names an item.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::conventions::InFile;
use super::front_matter::FrontMatter;
use super::gherkin::{self, Source};
use super::outline::{self, Line, Outline, Passage, starts_with_checkbox, title, undecorated};
use super::pattern::Lead;
use crate::base::config::requirements::Form;
use crate::base::paths;

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_HEADING_ATTRIBUTES)
    .union(Options::ENABLE_TASKLISTS);
/// The end of a span that is still open. If nothing closes it, it runs to the end of the text.
const OPEN_END: usize = usize::MAX;
/// The starts of the HTML tags that part the words before them from those after them.
const SEPARATING_TAGS: [&str; 5] = ["<br", "</td", "</th", "</li", "</p"];

/// A block whose first line can define an item.
enum Block {
    Heading(HeadingLevel),
    ListItem { span: Range<usize>, has_checkbox: bool },
    Paragraph,
}

/// A scope that lasts until the next heading of `level` or higher.
struct Section {
    level: HeadingLevel,
    scope: usize,
}

struct Reader<'o, 'c> {
    outline: &'o mut Outline<'c>,
    text: &'o str,
    /// The block that the current line starts, if it starts one.
    block: Option<Block>,
    /// The line that is being gathered.
    line: Option<Passage>,
    /// The first bold stretch in the text of that line.
    bold: Option<Range<usize>>,
    /// The sections that have not ended, the outermost first.
    sections: Vec<Section>,
    first_heading: Option<String>,
    last_heading: String,
    /// The cells that have been read of the current table row.
    cells: Vec<String>,
    /// The names in the head of the current table.
    columns: Vec<String>,
    is_in_comment: bool,
}

pub fn read(outline: &mut Outline, path: &str, text: &str) {
    let front_matter = FrontMatter::read(outline, text);
    let Some(lead) = id_of_file(&outline.ids, &front_matter, path) else {
        Reader::new(outline, text).read_from(front_matter.body_start);
        return;
    };
    // The file's scope must come before a heading's that starts at the same offset, but its title is known last.
    let file_scope = outline.add_scope(0..OPEN_END, 1, lead.found, Some(Form::File), "");
    let mut reader = Reader::new(outline, text);
    reader.read_from(front_matter.body_start);
    let first_heading = reader.first_heading;

    let heading = front_matter.string("title").or(first_heading.as_deref()).unwrap_or("");
    let raw_title = match after_leading_id(&outline.ids, heading) {
        Some(rest) => rest,
        // A file that a pattern defines can repeat its number in another form, as `0005-x.md` does in "5. Use Rust".
        None if lead.is_explicit => heading.trim_start_matches(|c: char| c.is_ascii_digit()),
        None => heading,
    };
    outline.scopes[file_scope].candidate.title = title(raw_title);
}

/// The ID that the whole file defines, by the `id:` of its front matter or else by its name.
fn id_of_file(ids: &InFile, front_matter: &FrontMatter, path: &str) -> Option<Lead> {
    let stated = front_matter.string("id").and_then(|id| ids.lead(undecorated(id), Form::File));
    stated.or_else(|| ids.lead(paths::without_extension(paths::file_name(path)), Form::File))
}

/// The rest of `text`, if it starts with an ID.
fn after_leading_id<'t>(ids: &InFile, text: &'t str) -> Option<&'t str> {
    let bare = undecorated(text);
    match ids.find_all(bare).first() {
        Some(found) if found.span.start == 0 => Some(&bare[found.span.end..]),
        _ => None,
    }
}

impl<'o, 'c> Reader<'o, 'c> {
    fn new(outline: &'o mut Outline<'c>, text: &'o str) -> Self {
        Self {
            outline,
            text,
            block: None,
            line: None,
            bold: None,
            sections: Vec::new(),
            first_heading: None,
            last_heading: String::new(),
            cells: Vec::new(),
            columns: Vec::new(),
            is_in_comment: false,
        }
    }

    fn read_from(&mut self, body_start: usize) {
        let parser = Parser::new_ext(&self.text[body_start..], EXTENSIONS).into_offset_iter();
        let mut events = parser.map(|(event, span)| (event, body_start + span.start..body_start + span.end));
        while let Some((event, span)) = events.next() {
            if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = &event {
                // This also consumes the event that ends the fence.
                let inside = events.by_ref().take_while(|(event, _)| matches!(event, Event::Text(_)));
                self.add_fence(info, inside.map(|(_, span)| span));
            } else {
                self.add_event(event, span);
            }
        }
    }

    /// `info` is what follows the opening back quotes, and `pieces` are the spans of the text inside.
    fn add_fence(&mut self, info: &str, pieces: impl Iterator<Item = Range<usize>>) {
        self.end_block();
        let text = self.text;
        let lines: Vec<Line> = pieces.flat_map(|piece| outline::lines(piece.start, &text[piece])).collect();
        let language = info.split([' ', ',']).next().unwrap_or("");
        if language.eq_ignore_ascii_case("gherkin") {
            gherkin::read(self.outline, &lines, Source::Fence);
        }
    }

    fn add_event(&mut self, event: Event, span: Range<usize>) {
        match event {
            Event::Code(code) => self.line_at(span.start).text += &code,
            Event::Text(text) => self.add_text(span.start, &text),
            Event::Html(html) | Event::InlineHtml(html) => self.add_html(span.start, &html),
            Event::Start(Tag::Link { dest_url, .. }) => self.line_at(span.start).links += &format!(" {dest_url}"),
            Event::Start(Tag::Strong) => self.start_bold(span.start),
            Event::End(TagEnd::Strong) => self.end_bold(),
            // These lie inside a line, and must not end it.
            Event::Start(Tag::Emphasis | Tag::Image { .. })
            | Event::End(TagEnd::Emphasis | TagEnd::Image | TagEnd::Link) => {}
            Event::TaskListMarker(_) => {
                if let Some(Block::ListItem { has_checkbox, .. }) = &mut self.block {
                    *has_checkbox = true;
                }
            }
            Event::End(TagEnd::TableCell) => self.end_cell(),
            Event::End(TagEnd::TableHead) => self.columns = std::mem::take(&mut self.cells),
            Event::End(TagEnd::TableRow) => self.end_row(span),
            Event::Start(tag) => self.start_block(tag, span),
            Event::End(_) => self.end_block(),
            _ => self.end_line(),
        }
    }

    /// The line that is being gathered. If there is none, one starts at `offset`.
    fn line_at(&mut self, offset: usize) -> &mut Passage {
        self.line.get_or_insert_with(|| self.outline.passage(offset, ""))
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

    /// Keeps the text between tags and comments. A comment can go on through several events.
    fn add_html(&mut self, offset: usize, html: &str) {
        let mut rest = html;
        while !rest.is_empty() {
            if self.is_in_comment {
                let Some((_, after_comment)) = rest.split_once("-->") else { return };
                rest = after_comment;
                self.is_in_comment = false;
            }
            let (text, from_tag) = rest.split_at(rest.find('<').unwrap_or(rest.len()));
            self.add_text(offset + html.len() - rest.len(), text);
            if SEPARATING_TAGS.iter().any(|tag| from_tag.starts_with(tag)) {
                self.line_at(offset).text.push(' ');
            }
            if from_tag.starts_with("<!--") {
                self.is_in_comment = true;
                // The dashes stay, because `<!-->` is a whole comment.
                rest = &from_tag["<!".len()..];
            } else {
                rest = from_tag.split_once('>').map_or("", |(_, after_tag)| after_tag);
            }
        }
    }

    fn start_bold(&mut self, offset: usize) {
        let start = self.line_at(offset).text.len();
        self.bold.get_or_insert(start..OPEN_END);
    }

    fn end_bold(&mut self) {
        let end = self.line.as_ref().map_or(0, |line| line.text.len());
        if let Some(bold) = &mut self.bold {
            // A later bold stretch must not move the end of the first.
            bold.end = bold.end.min(end);
        }
    }

    fn start_block(&mut self, tag: Tag, span: Range<usize>) {
        self.end_line();
        self.block = match (tag, self.block.take()) {
            (Tag::Heading { level, .. }, _) => Some(Block::Heading(level)),
            (Tag::Item, _) => Some(Block::ListItem { span, has_checkbox: false }),
            // In a list with blank lines, the text of each list item is wrapped in a paragraph.
            (Tag::Paragraph, list_item @ Some(Block::ListItem { .. })) => list_item,
            (Tag::Paragraph, _) => Some(Block::Paragraph),
            _ => None,
        };
    }

    fn end_block(&mut self) {
        self.end_line();
        self.block = None;
    }

    /// Adds the gathered line to the outline, with the scope that it opens and the fields that it states.
    fn end_line(&mut self) {
        let bold = self.bold.take();
        let Some(line) = self.line.take() else { return };
        match self.block.take() {
            Some(Block::Heading(level)) => self.read_heading(&line, level),
            Some(Block::ListItem { span, has_checkbox }) => self.read_list_item(&line, span, has_checkbox, bold),
            Some(Block::Paragraph) => self.read_paragraph(&line),
            None => {}
        }
        self.read_fields(&line);
        self.outline.passages.push(line);
    }

    /// Where the line starts in the document, before any mark such as `## `.
    fn start_of(&self, line: &Passage) -> usize {
        let before = &self.text[..self.text.floor_char_boundary(line.offset)];
        before.rfind('\n').map_or(0, |line_feed| line_feed + 1)
    }

    /// Ends the sections that the heading closes, and opens one for `## REQ-001: Sign in`.
    fn read_heading(&mut self, line: &Passage, level: HeadingLevel) {
        let start = self.start_of(line);
        while let Some(ended) = self.sections.pop_if(|section| section.level >= level) {
            self.outline.scopes[ended.scope].span.end = start;
        }
        let bare = undecorated(&line.text);
        if let Some(Lead { found, .. }) = self.outline.ids.lead(bare, Form::Heading) {
            let raw_title = &bare[found.span.end..];
            let scope = self.outline.add_scope(start..OPEN_END, line.line, found, Some(Form::Heading), raw_title);
            self.sections.push(Section { level, scope });
        }
        self.first_heading.get_or_insert_with(|| line.text.clone());
        self.last_heading.clone_from(&line.text);
    }

    /// Opens a scope for `- **REQ-001** Sign in` or `- [ ] REQ-001 Sign in`. A plain `- REQ-001` only names the item.
    fn read_list_item(&mut self, line: &Passage, span: Range<usize>, has_checkbox: bool, bold: Option<Range<usize>>) {
        let bare = undecorated(&line.text);
        let Some(Lead { found, is_explicit }) = self.outline.ids.lead(bare, Form::Item) else { return };
        let (id, rest) = bare.split_at(found.span.end);
        let bold_text = bold.and_then(|bold| line.text.get(bold)).map(undecorated);
        let bold_after_id = bold_text.and_then(|bold_text| bold_text.strip_prefix(id));
        let is_bold_alone = bold_after_id.is_some_and(|after_id| title(after_id).is_empty());
        // The parser knows only `[ ]` and `[x]`, and leaves a checkbox such as `[~]` in the text.
        if is_explicit || has_checkbox || is_bold_alone || starts_with_checkbox(&line.text) {
            let raw_title = rest.split('|').next().unwrap_or("");
            self.outline.add_scope(span, line.line, found, Some(Form::Item), raw_title);
        }
    }

    /// Opens a scope for a paragraph such as OpenFastTrace's `req~login~2`. The heading above it is its title, and
    /// the next heading of any level ends it.
    fn read_paragraph(&mut self, line: &Passage) {
        let Some(Lead { found, .. }) = self.outline.ids.lead(undecorated(&line.text), Form::Paragraph) else { return };
        let span = self.start_of(line)..OPEN_END;
        let scope = self.outline.add_scope(span, line.line, found, Some(Form::Paragraph), &self.last_heading);
        self.sections.push(Section { level: HeadingLevel::H6, scope });
    }

    /// Finds the fields in `Priority: Must | Layer: Backend`, and the one in `Search (Priority: P1)`.
    fn read_fields(&mut self, line: &Passage) {
        for (name, value) in line.text.split('|').filter_map(|part| part.split_once(':')) {
            self.outline.add_field(line.offset, name, value);
        }
        if let Some((_, after_bracket)) = line.text.rsplit_once('(')
            && let Some((aside, _)) = after_bracket.split_once(')')
            && let Some((name, value)) = aside.split_once(':')
        {
            self.outline.add_field(line.offset, name, value);
        }
    }

    fn end_cell(&mut self) {
        let cell = self.line.as_ref().map_or("", |line| line.text.trim());
        self.cells.push(cell.to_owned());
        self.end_line();
    }

    /// Takes the fields of a table row, and opens a scope if its first cell holds an ID and no other word.
    fn end_row(&mut self, span: Range<usize>) {
        let cells = std::mem::take(&mut self.cells);
        let first_cell = cells.first().map_or("", String::as_str);
        let second_cell = cells.get(1).map_or("", String::as_str);
        // A field's name can be in the row, as in `| Priority | Must |`, or in the head of its column.
        self.outline.add_field(span.start, first_cell, second_cell);
        for (column, cell) in self.columns.iter().zip(&cells) {
            self.outline.add_field(span.start, column, cell);
        }

        let bare = undecorated(first_cell);
        let Some(Lead { found, .. }) = self.outline.ids.lead(bare, Form::Row) else { return };
        if bare[found.span.end..].contains(char::is_alphanumeric) {
            return;
        }
        // A row such as `| REQ-001 | UC-003 |` links two items, but defines neither.
        let form = if has_words_besides_ids(&self.outline.ids, second_cell) { Some(Form::Row) } else { None };
        let line = self.outline.line_number(span.start);
        self.outline.add_scope(span, line, found, form, second_cell);
    }
}

fn has_words_besides_ids(ids: &InFile, text: &str) -> bool {
    let mut remainder = text.to_owned();
    for found in ids.find_all(text).into_iter().rev() {
        remainder.replace_range(found.span, "");
    }
    remainder.contains(char::is_alphabetic)
}
