//! Reads a README into its headings and paragraphs, as plain text.
//!
//! Invariant: lists, tables, code, images and alerts give no text.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use super::pattern;
use crate::base::{paths, text};

/// Only so much of a README is read.
const READ_BYTES: usize = 100_000;

/// A link of reStructuredText or AsciiDoc, with its words.
static OTHER_LINK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"`([^`<]+?)\s*(?:<[^`>]*>)?`_+|https?://[^\s\[]+\[([^\]]*)\]"));
static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<!--.*?-->|<(/?)([A-Za-z][A-Za-z0-9]*)[^<>]*>|&#?\w+;"));
static EMOJI_CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(^|\s):[a-z0-9_+-]+:"));

/// A heading or a paragraph, without its markup.
#[derive(Default)]
pub(super) struct Block {
    pub text: String,
    pub is_heading: bool,
    pub words_outside_links: usize,
}

/// Reads a README as Markdown. The paragraphs and headings of the other formats mostly look the same.
pub(super) fn blocks_of(path: &str, text: &str) -> Vec<Block> {
    let mut text = text[..text.floor_char_boundary(READ_BYTES)].to_owned();
    if matches!(paths::extension(path), "rst" | "adoc" | "rdoc") {
        text = OTHER_LINK.replace_all(&text, "$1$2").replace("\n= ", "\n# ").replace("\n== ", "\n## ");
        text = text.strip_prefix("= ").map_or(text.clone(), |rest| format!("# {rest}"));
    }
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS | Options::ENABLE_GFM;
    let mut reader = Reader::default();
    for event in Parser::new_ext(&text, options) {
        reader.read(event);
    }
    reader.blocks
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    open: Block,
    /// For each open Markdown element, whether its text is left out, as that of a list, a table or an image is.
    hiding: Vec<bool>,
    hidden_depth: usize,
    is_in_link: bool,
    /// A block of HTML comes a line at a time, and a tag may span lines.
    html: String,
}

impl Reader {
    fn read(&mut self, event: Event) {
        match event {
            Event::Start(tag) => {
                let is_block = matches!(tag, Tag::List(_) | Tag::Table(_) | Tag::CodeBlock(_) | Tag::MetadataBlock(_));
                let hides = is_block || matches!(tag, Tag::Image { .. } | Tag::BlockQuote(Some(_)));
                self.hiding.push(hides);
                self.hidden_depth += usize::from(hides);
                self.is_in_link |= matches!(tag, Tag::Link { .. });
            }
            Event::End(tag) => {
                self.hidden_depth -= usize::from(self.hiding.pop() == Some(true));
                match tag {
                    TagEnd::Link => self.is_in_link = false,
                    TagEnd::Heading(_) => self.close(true),
                    TagEnd::Paragraph => self.close(false),
                    TagEnd::HtmlBlock => {
                        let html = std::mem::take(&mut self.html);
                        self.read_html(&html);
                        self.close(false);
                    }
                    _ => {}
                }
            }
            Event::Text(words) | Event::Code(words) => self.add(&words),
            Event::SoftBreak | Event::HardBreak => self.add(" "),
            Event::Html(html) => self.html += &html,
            Event::InlineHtml(html) => self.read_html(&html),
            _ => {}
        }
    }

    fn read_html(&mut self, html: &str) {
        let mut read_to = 0;
        for tag in TAG.captures_iter(html) {
            let whole = tag.get_match();
            self.add(&html[read_to..whole.start()]);
            read_to = whole.end();
            let is_closing = tag.get(1).is_some_and(|slash| !slash.is_empty());
            match tag.get(2).map_or("", |name| name.as_str()) {
                "a" => self.is_in_link = !is_closing,
                "h1" | "h2" | "h3" | "h4" => self.close(is_closing),
                "p" | "div" => self.close(false),
                "" if whole.as_str() == "&amp;" => self.add("&"),
                "" | "br" => self.add(" "),
                _ => {}
            }
        }
        self.add(&html[read_to..]);
    }

    fn add(&mut self, words: &str) {
        if self.hidden_depth > 0 {
            return;
        }
        self.open.text += words;
        if !self.is_in_link {
            let is_word = |word: &&str| word.chars().any(char::is_alphabetic) && !word.contains("://");
            // Scripts without spaces have a word in about every second letter.
            let unspaced = words.chars().filter(|letter| letter.is_alphabetic() && letter.len_utf8() > 2).count();
            self.open.words_outside_links += words.split_whitespace().filter(is_word).count() + unspaced / 2;
        }
    }

    fn close(&mut self, is_heading: bool) {
        let block = std::mem::take(&mut self.open);
        // A badge whose link is defined past the part that was read stays as it is written.
        if block.text.contains("![") {
            return;
        }
        let text = text::collapse(&EMOJI_CODE.replace_all(&block.text, " "));
        if !text.is_empty() {
            self.blocks.push(Block { text, is_heading, ..block });
        }
    }
}
