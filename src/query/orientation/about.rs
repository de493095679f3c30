//! Finds the sentences that say what a project is: the first real prose of its README, or a manifest's description.
//!
//! Invariant: the words are the project's own. Only markup is taken out of them.

use std::sync::LazyLock;

use regex::Regex;

use super::manifests::Manifest;
use super::prose::{Block, blocks_of};
use super::{Declared, Package, Tree, pattern};
use crate::base::error::Result;
use crate::base::ids::FilePath;
use crate::base::{paths, text};

const MAX_CHARS: usize = 700;
/// What a project is stands in one of its first paragraphs.
const EARLY_PARAGRAPHS: usize = 5;
/// Prose has at least this many words outside its links.
const MIN_WORDS: usize = 3;

/// A heading under which a README says what the project is.
static ABOUT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^\W*(about|overview|introduction|intro|description|summary|what is|what's)\b"));
/// A sentence that defines something.
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[^:,]{2,50}? (is|are) (a|an|the) "));
/// A paragraph that is a notice, an advertisement, a pointer elsewhere, or a directive of reStructuredText or AsciiDoc.
static ASIDE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)^(\.\. |[:|]|image:|ifdef:)|^\W*(note|warning|important|caution|tip|see|visit|check out|join|please|read",
        r"|documentation|source code|copyright|made with|thanks|special thanks|looking for|if you|explore)\b",
        r"|\bsponsor|\blicensed under\b|\bbuy me\b|\bdonat(e|ion)"
    ))
});

pub(super) fn of(tree: &Tree, manifests: &[Manifest], packages: &[Package]) -> Result<Option<Declared>> {
    let mut title = None;
    if let Some(path) = readme(tree) {
        let blocks = blocks_of(path, &tree.text(path)?);
        if let Some(text) = named_definition(&blocks, packages).or_else(|| description(&blocks)) {
            return Ok(Some(Declared { text, source: path.clone() }));
        }
        let heading = blocks.into_iter().find(|block| block.is_heading);
        title = heading.map(|heading| Declared { text: heading.text, source: path.clone() });
    }
    let described = |folder: &str| {
        manifests.iter().find(|manifest| paths::parent(&manifest.path) == folder && !manifest.description.is_empty())
    };
    let declared = |lead: &str, manifest: &Manifest| Declared {
        text: format!("{lead}{}", best_of(&[&text::collapse(&manifest.description)])),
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

/// The prose from the first early sentence on that says what the largest package is, as in `Shop is a store`.
fn named_definition(blocks: &[Block], packages: &[Package]) -> Option<String> {
    let start = format!("{} is ", packages.first()?.short_name());
    for block in blocks.iter().filter(|block| !block.is_heading && block.is_prose()).take(EARLY_PARAGRAPHS) {
        let mut rest = block.text.as_str();
        for sentence in block.text.split_inclusive(". ") {
            if sentence.to_lowercase().starts_with(&start) && is_definition(sentence) {
                return Some(best_of(&[rest]));
            }
            rest = &rest[sentence.len()..];
        }
    }
    None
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
    let first = &paragraphs[0];
    let is_tagline = first.starts_with("A ") || first.starts_with("An ");
    let definition = paragraphs.iter().take(EARLY_PARAGRAPHS).find(|text| is_definition(text));
    let paragraph = if is_tagline { first } else { definition.unwrap_or(first) };
    let mut sentences = paragraph.split_inclusive(". ");
    let mut joined = sentences.next().unwrap_or_default().to_owned();
    joined.extend(sentences.take_while(|sentence| !ASIDE.is_match(sentence) && !sentence.ends_with('?')));
    joined.truncate(joined.trim_end().len());
    // A last sentence that ends with a colon announces a list or code, which is not shown.
    if joined.ends_with(':') {
        match joined.rfind(". ") {
            Some(stop) => joined.truncate(stop + 1),
            None => joined.replace_range(joined.len() - 1.., "…"),
        }
    }
    text::clip(joined, MAX_CHARS)
}

fn is_definition(text: &str) -> bool {
    DEFINITION.is_match(text) && !text.starts_with("There ") && !text.starts_with("Here ")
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
