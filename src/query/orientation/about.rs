//! Finds the sentences that say what a project is: the first real prose of its README, or a manifest's description.
//!
//! Invariant: the words are the project's own. Only markup is taken out of them.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use super::manifests::Manifest;
use super::{Declared, Package, Tree};
use crate::base::error::Result;
use crate::base::ids::FilePath;
use crate::base::{paths, text};

/// Only so much of a README is read.
const READ_BYTES: usize = 100_000;
const MAX_CHARS: usize = 700;
/// Prose has at least this many words outside its links.
const MIN_WORDS: usize = 3;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// A heading under which a README says what the project is.
static ABOUT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^\W*(about|overview|introduction|intro|description|summary|what is|what's)\b"));
/// A sentence that defines something.
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[^:,]{2,50}? (is|are) (a|an|the) "));
/// A paragraph that is a notice, an advertisement, a pointer elsewhere, or a directive of reStructuredText or AsciiDoc.
static ASIDE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)^(\.\. |[:|]|image:|ifdef:)|^\W*(note|warning|important|caution|tip|see|visit|check out|join|please|read",
        r"|documentation|source code|copyright|made with|thanks|special thanks|looking for|if you)\b",
        r"|\bsponsor|\blicensed under\b|\bbuy me\b|\bdonat(e|ion)"
    ))
});
/// A link of reStructuredText or AsciiDoc, with its words.
static OTHER_LINK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"`([^`<]+?)\s*(?:<[^`>]*>)?`_+|https?://[^\s\[]+\[([^\]]*)\]"));
static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<!--.*?-->|<(/?)([A-Za-z][A-Za-z0-9]*)[^<>]*>|&#?\w+;"));
static EMOJI_CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(^|\s):[a-z0-9_+-]+:"));

pub(super) fn of(tree: &Tree, manifests: &[Manifest], packages: &[Package]) -> Result<Option<Declared>> {
    let mut title = None;
    if let Some(path) = readme(tree) {
        let blocks = blocks_of(path, &tree.text(path)?);
        if let Some(text) = description(&blocks) {
            return Ok(Some(Declared { text, source: path.clone() }));
        }
        let heading = blocks.into_iter().find(|block| block.is_heading);
        title = heading.map(|heading| Declared { text: heading.text, source: path.clone() });
    }
    let described = |folder: &str| {
        manifests.iter().find(|manifest| paths::parent(&manifest.path) == folder && !manifest.description.is_empty())
    };
    let declared = |lead: &str, manifest: &Manifest| Declared {
        text: text::clip(text::collapse(&format!("{lead}{}", manifest.description)), MAX_CHARS),
        source: manifest.path.clone(),
    };
    if let Some(manifest) = described(tree.prefix.trim_end_matches('/')) {
        return Ok(Some(declared("", manifest)));
    }
    // The largest package speaks for a tree that says nothing of itself, but under its own name.
    let of_largest = packages.first().and_then(|it| Some(declared(&format!("{}: ", it.name), described(&it.folder)?)));
    Ok(of_largest.or(title))
}

/// The README at the top, or else in one of the folders where hosts also look for it.
fn readme<'t>(tree: &'t Tree) -> Option<&'t FilePath> {
    let is_readme = |path: &str| {
        paths::without_extension(paths::file_name(path)).eq_ignore_ascii_case("readme")
            && matches!(paths::parent(path), "" | ".github" | "docs")
            && matches!(paths::extension(path), "" | "md" | "MD" | "markdown" | "mdx" | "rst" | "txt" | "adoc" | "rdoc")
    };
    tree.nearest(is_readme).first().copied()
}

/// The prose before the first section, or that of a section about the project, or the first definition.
fn description(blocks: &[Block]) -> Option<String> {
    let mut sections: Vec<(&str, Vec<&str>)> = vec![("", Vec::new())];
    let mut has_title = false;
    for block in blocks {
        let is_in_opening = sections.len() == 1;
        let (_, prose) = sections.last_mut()?;
        if !block.is_heading {
            if block.is_prose() {
                prose.push(&block.text);
            }
        } else if !has_title && prose.is_empty() {
            has_title = true;
        } else if is_in_opening && prose.is_empty() && block.is_tagline() {
            prose.push(&block.text);
        } else {
            sections.push((&block.text, Vec::new()));
        }
    }
    let is_about = |heading: &str| heading.is_empty() || ABOUT.is_match(heading);
    if let Some((_, prose)) = sections.iter().find(|(heading, prose)| is_about(heading) && !prose.is_empty()) {
        return Some(best_of(prose));
    }
    let mut early_prose = sections.iter().take(4).flat_map(|(_, prose)| prose);
    early_prose.find(|paragraph| is_definition(paragraph)).map(|paragraph| best_of(&[paragraph]))
}

/// The first paragraph that defines the project, as an advertisement or a motto may come before it, or else the first.
fn best_of(paragraphs: &[&str]) -> String {
    let defines = |text: &&&str| text.starts_with("A ") || text.starts_with("An ") || is_definition(text);
    let paragraph = paragraphs.iter().take(5).find(defines).unwrap_or(&paragraphs[0]);
    let mut sentences = paragraph.split_inclusive(". ");
    let mut joined = sentences.next().unwrap_or_default().to_owned();
    joined.extend(sentences.take_while(|sentence| !ASIDE.is_match(sentence) && !sentence.ends_with('?')));
    joined.truncate(joined.trim_end().len());
    // A last sentence that ends with a colon announces a list or code, which is not shown.
    if joined.ends_with(':') {
        joined.truncate(joined.rfind(". ").map_or(joined.len() - 1, |stop| stop + 1));
    }
    text::clip(joined, MAX_CHARS)
}

fn is_definition(text: &str) -> bool {
    DEFINITION.is_match(text) && !text.starts_with("There ") && !text.starts_with("Here ")
}

/// A heading or a paragraph, without its markup.
#[derive(Default)]
struct Block {
    text: String,
    is_heading: bool,
    words_outside_links: usize,
}

impl Block {
    fn is_prose(&self) -> bool {
        let announces = self.text.ends_with(':') && !self.text.contains(". ") && !is_definition(&self.text);
        self.words_outside_links >= MIN_WORDS && !announces && !ASIDE.is_match(&self.text)
    }

    /// Whether a heading is a motto under the title, and not the name of a section.
    fn is_tagline(&self) -> bool {
        let starts_as_one =
            self.text.starts_with("A ") || self.text.starts_with("An ") || self.text.starts_with("The ");
        self.is_prose() && (starts_as_one || self.text.ends_with(['.', '!']))
    }
}

/// Reads a README as Markdown. The paragraphs and headings of the other formats mostly look the same.
fn blocks_of(path: &str, text: &str) -> Vec<Block> {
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
