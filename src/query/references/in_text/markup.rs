//! Finds a name in the files that no grammar reads: in the attributes of markup, and in the paths of configuration.
//!
//! Invariant: prose gives nothing. A name counts only as the value of an attribute, after a qualifier, or between the
//! braces of an expression. The exceptions are tables, which any text of an XML file may name, and styles.

use super::{Target, offsets_and_lines};
use crate::base::paths;
use crate::base::text::{last_word, qualifier_before};
use crate::semantics::extract::occurrences::{Occurrence, Shape};
use crate::semantics::lang::{Schema, schema_of, templates};

const CONFIGURATION: [&str; 9] = ["xml", "yaml", "yml", "toml", "ini", "cfg", "properties", "neon", "config"];
/// In HTML, the value of an attribute names a symbol if the attribute's name ends in one of these words.
const NAMING_ATTRIBUTES: [&str; 10] =
    ["name", "property", "field", "path", "method", "model", "click", "submit", "live", "blur"];
/// An expression starts within this many bytes before a name in it.
const MAX_EXPRESSION_BYTES: usize = 200;

pub fn takes(path: &str) -> bool {
    CONFIGURATION.contains(&paths::extension(path)) || templates::is_template(path)
}

/// The index lists the code of templates by the names of symbols, so it is read again only for a derived name.
pub fn occurrences(path: &str, text: &str, name: &str, target: &Target) -> Vec<Occurrence> {
    let mut found = Vec::new();
    if !takes(path) {
        return found;
    }
    let is_template = templates::is_template(path);
    let is_xml = paths::extension(path) == "xml";
    if target.is_derived(name) {
        let lines = templates::names(path, text).remove(name).unwrap_or_default();
        found.extend(lines.into_iter().map(|line| Occurrence { line, shape: Shape::Bare, is_linked: false }));
    }
    for (offset, line) in offsets_and_lines(text, name) {
        let (before, after) = (&text[..offset], &text[offset + name.len()..]);
        // An Android manifest writes `".Main"` for a class of its own package.
        let is_quoted = (before.ends_with(['"', '\'']) || before.ends_with("\".")) && after.starts_with(['"', '\'']);
        let shape = if is_quoted && (is_xml || ends_in_naming_attribute(before)) {
            Shape::Quoted { is_in_decorator: false }
        } else if is_template && before.ends_with("</") && name.starts_with(char::is_uppercase) {
            Shape::Bare
        } else if is_template && !before.ends_with('#') {
            continue;
        } else if is_xml && target.schema == Some(Schema::Tables) {
            Shape::InQuery
        } else if is_xml && is_in_expression(before) {
            Shape::Member { root: String::new(), receiver: String::new() }
        } else if let Some(qualifier) = qualifier_before(before) {
            Shape::InPath { qualifier: qualifier.to_owned() }
        } else {
            continue;
        };
        found.push(Occurrence { line, shape, is_linked: false });
    }
    found
}

/// Whether `before` ends in `name="` or the like.
fn ends_in_naming_attribute(before: &str) -> bool {
    let Some(before) = before.strip_suffix("=\"").or(before.strip_suffix("='")) else { return false };
    let attribute = last_word(before).to_ascii_lowercase();
    NAMING_ATTRIBUTES.iter().any(|ending| attribute.ends_with(ending))
}

/// Whether `before` ends inside `#{ }`, `${ }` or `@{ }`, as MyBatis and Android's layouts write their code.
fn is_in_expression(before: &str) -> bool {
    let near = &before.as_bytes()[before.len().saturating_sub(MAX_EXPRESSION_BYTES)..];
    let Some(mark) = near.iter().rposition(|byte| matches!(byte, b'{' | b'}' | b'\n')) else { return false };
    near[mark] == b'{' && near[..mark].last().is_some_and(|byte| matches!(byte, b'#' | b'$' | b'@' | b'='))
}

/// The lines that may name a class, or anything else, of a style sheet. A dash is a part of such a name.
pub fn lines_with_style(path: &str, text: &str, name: &str) -> Vec<u32> {
    let is_style_sheet = schema_of(path) == Some(Schema::Styles);
    let is_no_plain_word = name.contains(['-', '_']);
    let mut lines = Vec::new();
    for (offset, line) in offsets_and_lines(text, name) {
        let near = &text[text.ceil_char_boundary(offset.saturating_sub(MAX_EXPRESSION_BYTES))..offset];
        let before = near.rsplit('\n').next().unwrap_or_default();
        let is_whole = !before.ends_with('-') && !text[offset + name.len()..].starts_with('-');
        let is_comment = ["/*", "* ", "//"].iter().any(|mark| before.trim_start().starts_with(mark));
        let is_selector = before.strip_suffix('.').is_some_and(|rest| rest.ends_with(['"', '\'', '`', ' ']));
        if is_whole && !is_comment && (is_style_sheet || is_no_plain_word || is_selector || before.contains("class")) {
            lines.push(line);
        }
    }
    lines
}
