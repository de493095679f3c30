//! Reads a template of Angular's: its bindings, events, pipes, directives and blocks.
//!
//! Invariant: a name that the template does not bind is a member of its component, and never anything else.

use std::ops::Range;

use super::angular_syntax::{PIPE_MARK, without_pipes};
use super::code::Code;
use super::page::{Names, Page};
use super::registered;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::frameworks::is_among;
use crate::semantics::frameworks::markup::{
    self, Attribute, COMMENT, Lines, Marks, Piece, SCRIPT, STYLE, Tag, closing_bracket,
};
use crate::semantics::frameworks::reading::Host;

/// The variable in which a template's file is given its component.
pub const COMPONENT: &str = "<own component>";
const INTERPOLATION: Marks = ("{{", "}}");
/// The blocks that have code between round brackets.
const BLOCKS: [&str; 6] = ["@if", "@else if", "@for", "@switch", "@case", "@defer"];
/// No component is looked for under these tags, which are the most common.
const PLAIN_ELEMENTS: &str = "a button div form h1 h2 h3 i img input label li ng-container ng-template option p span td th \
    tr ul";
/// No directive is looked for under these attributes.
const PLAIN_ATTRIBUTES: &str = "class style id type href src alt name placeholder value disabled ngIf ngFor ngClass";

pub fn read_angular_file(host: &mut dyn Host, root: Node, text: &str) {
    let component = host.out().lookup(COMPONENT, Space::ANY);
    Page::read(host, root, Lines::of(text, 1), Names::Members(component), |page| read_template(page, text));
}

pub fn read_template(page: &mut Page, text: &str) {
    let pieces = markup::pieces(text, &[INTERPOLATION, COMMENT, SCRIPT, STYLE]);
    // A reference such as `#row` can be used before its element.
    for piece in &pieces {
        let Piece::Tag(tag) = piece else { continue };
        for attribute in &tag.attributes {
            if let Some(name) = attribute.name.strip_prefix('#') {
                let component = component_of(page, tag);
                let value = if attribute.value.is_empty() { page.out().instance(component) } else { UNKNOWN };
                page.out().bind(name, Space::TERM, value);
            }
        }
    }
    let mut read_to = 0;
    for piece in &pieces {
        match piece {
            Piece::Tag(tag) if tag.start >= read_to => page.tag(tag, |page| element(page, tag)),
            Piece::Hole(hole) if hole.open == INTERPOLATION.0 => _ = value(page, Code::in_hole(hole)),
            Piece::Text(range) => read_to = blocks(page, text, range.start.max(read_to)..range.end),
            _ => {}
        }
    }
}

fn value(page: &mut Page, code: Code) -> ExprId {
    let (text, pipes) = without_pipes(code.text);
    for name in pipes {
        let class = page.name_in_script(&registered(&format!("|{name}")));
        page.refer(EdgeKind::Reference, class, code.start + (name.as_ptr().addr() - code.text.as_ptr().addr()));
        let pipe = page.out().instance(class);
        let transform = page.out().member(pipe, "transform", Space::TERM);
        page.define(&format!("{PIPE_MARK}{name}"), transform);
    }
    page.value(Code { text: &text, ..code })
}

/// Reads the blocks that start or end in some text between tags, and gives the offset that it has come to.
fn blocks(page: &mut Page, text: &str, range: Range<usize>) -> usize {
    let mut at = range.start;
    while let Some(distance) = text.get(at..range.end).and_then(|rest| rest.find(['@', '{', '}'])) {
        let rest = Code { text, start: 0 }.after(at + distance);
        at = rest.start + 1;
        if rest.text.starts_with('{') {
            page.open("}");
        } else if rest.text.starts_with('}') {
            page.close("}");
        } else if rest.text.starts_with("@let ") {
            let (declaration, _) = rest.after("@let ".len()).split_at(";");
            let (name, assigned) = declaration.split_at("=");
            let assigned = assigned.map_or(UNKNOWN, |code| value(page, code));
            page.bind(name, assigned);
            at = declaration.start + declaration.text.len();
        } else if let Some(block) = BLOCKS.iter().find(|block| rest.text.starts_with(**block))
            && let Some(inside) = rest.text[block.len()..].trim_start().strip_prefix('(')
        {
            let Some(length) = closing_bracket(inside) else { return text.len() };
            let header = Code { text: &inside[..length], start: text.len() - inside.len() };
            let after = inside[length + 1..].trim_start();
            at = text.len() - after.strip_prefix('{').unwrap_or(after).len();
            page.open("}");
            clauses(page, header, *block == "@for");
        }
    }
    at
}

/// Reads the header of a block, or the value of an attribute such as `*ngFor`: `let item of items; index as i`.
fn clauses(page: &mut Page, header: Code, is_loop: bool) {
    let mut first_value = UNKNOWN;
    for (position, clause) in header.split(";").into_iter().enumerate() {
        let (word, rest) = clause.split_word();
        let declared = if word == "let" { rest } else { clause };
        if position == 0
            && (is_loop || word == "let")
            && let (pattern, Some(items)) = declared.split_at("of")
        {
            let items = aliased_value(page, items.split_at("trackBy").0);
            page.bind_loop(pattern, items);
        } else if word == "let" {
            declared.split(",").into_iter().for_each(|name| page.bind(name, UNKNOWN));
        } else if word == "as" {
            page.bind(rest, first_value);
        } else if position == 0 && !matches!(word, "when" | "on") {
            first_value = aliased_value(page, clause.split_at("else").0);
        } else if word == "on" {
            // A trigger of `@defer` is no expression.
        } else if rest.trimmed().text.starts_with("as ") {
            page.bind(rest.split_word().1, UNKNOWN);
        } else {
            // Any other clause has a key, as `track item.id` and `trackBy: byId` have.
            let key_length = clause.text.find(|letter: char| !letter.is_alphanumeric()).unwrap_or(clause.text.len());
            let code = clause.after(key_length).trimmed();
            aliased_value(page, code.after(usize::from(code.text.starts_with(':'))));
        }
    }
}

/// Reads `expression`, or `expression as name`.
fn aliased_value(page: &mut Page, code: Code) -> ExprId {
    let (expression, alias) = code.split_at("as");
    let found = value(page, expression);
    if let Some(alias) = alias {
        page.bind(alias, found);
    }
    found
}

fn component_of(page: &mut Page, tag: &Tag) -> ExprId {
    if is_among(PLAIN_ELEMENTS, tag.name) { UNKNOWN } else { page.name_in_script(&registered(tag.name)) }
}

fn element(page: &mut Page, tag: &Tag) {
    // A structural directive binds its variables for the rest of its own tag too.
    for attribute in &tag.attributes {
        if attribute.name.starts_with('*') {
            clauses(page, Code::in_value(attribute), false);
        } else if let Some(name) = attribute.name.strip_prefix("let-") {
            page.bind(Code { text: name, start: attribute.start }, UNKNOWN);
        }
    }
    let component = component_of(page, tag);
    page.refer(EdgeKind::Call, component, tag.start);
    let instance = page.out().instance(component);
    for attribute in &tag.attributes {
        binding(page, attribute);
        let name = attribute.name.trim_matches(['[', ']', '(', ')', '*']);
        if name.contains(['.', '#', '@', ':']) {
            continue;
        }
        let kind = if attribute.name.starts_with('(') { EdgeKind::Reference } else { EdgeKind::Write };
        if component != UNKNOWN {
            page.set_member(kind, instance, name, attribute.start);
        }
        if is_among(PLAIN_ATTRIBUTES, name) {
            continue;
        }
        for selector in [format!("[{name}]"), format!("{}[{name}]", tag.name)] {
            let directive = page.name_in_script(&registered(&selector));
            page.refer(EdgeKind::Call, directive, attribute.start);
            let instance = page.out().instance(directive);
            page.set_member(kind, instance, name, attribute.start);
        }
    }
}

/// Reads the value of an attribute, by what its name says that it is.
pub fn binding(page: &mut Page, attribute: &Attribute) {
    let code = Code::in_value(attribute);
    if attribute.name.starts_with('[') {
        value(page, code);
    } else if attribute.name.starts_with('(') {
        code.split(";").into_iter().for_each(|statement| _ = page.value(statement));
    } else {
        code.holes(INTERPOLATION).into_iter().for_each(|inside| _ = value(page, inside));
    }
}
