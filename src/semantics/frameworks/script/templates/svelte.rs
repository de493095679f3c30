//! Reads the markup of a Svelte component, and the names that Svelte adds to its script.
//!
//! Invariant: `$cart` stands for the store `cart` itself. The stub gives a store the members of what it holds.

use super::code::Code;
use super::page::{Names, Page};
use crate::base::kinds::EdgeKind;
use crate::base::text::is_in_word;
use crate::semantics::extract::Node;
use crate::semantics::facts::special::PROPS;
use crate::semantics::facts::{Expr, ExprId, Reach, Space, TOP_LEVEL, UNKNOWN};
use crate::semantics::frameworks::is_among;
use crate::semantics::frameworks::markup::{self, Attribute, COMMENT, Marks, Piece, SCRIPT, STYLE, Tag};
use crate::semantics::frameworks::reading::{Host, value_again};
use crate::semantics::frameworks::syntax::{Assignment, Call};

const BRACES: Marks = ("{", "}");
/// The variable in which `{#await}` keeps its result for `{:then}`.
const AWAITED: &str = "$$awaited";
const RUNES: &str = "state derived effect props bindable inspect host";

/// Reads the markup in `text`, once the scripts under `root` have been read.
pub fn read_svelte(host: &mut dyn Host, root: Node, text: &str) {
    define_reactive_variables(host, root);
    define_stores(host, text);
    offer_props(host, root);
    Page::read_component(host, root, text, Names::OfScript, |page| {
        for piece in markup::pieces(text, &[BRACES, COMMENT, SCRIPT, STYLE]) {
            match piece {
                Piece::Tag(tag) => page.tag(&tag, |page| element(page, &tag)),
                Piece::Hole(hole) if hole.open == BRACES.0 => block(page, Code::in_hole(&hole)),
                _ => {}
            }
        }
    });
}

/// `$: total = cart.total()` declares `total`.
fn define_reactive_variables(host: &mut dyn Host, root: Node) {
    for statement in root.children().filter(|statement| statement.text_of("label") == "$") {
        let assignment = statement.field("body").and_then(Node::first).and_then(Assignment::of);
        let Some(Assignment { name, value }) = assignment else { continue };
        // An object can have methods, which must not be declared again.
        let may_declare = statement.descendants().any(|part| matches!(part.kind(), "object" | "statement_block"));
        if name.kind() == "identifier" && !may_declare && host.out().bound_here(name.text()).is_none() {
            let value = value_again(host, value);
            let held = host.out().held(value);
            host.out().define(name.text(), Space::TERM, held, Reach::Inside);
        }
    }
}

fn define_stores(host: &mut dyn Host, text: &str) {
    let out = host.out();
    for after_mark in text.split('$').skip(1) {
        let name = after_mark.split(|letter| !is_in_word(letter)).next().unwrap_or_default();
        let marked = format!("${name}");
        if !is_among(RUNES, name) && out.bound_here(name).is_some() && out.bound_here(&marked).is_none() {
            let store = out.lookup(name, Space::ANY);
            out.define(&marked, Space::TERM, store, Reach::Inside);
        }
    }
}

/// The props are those of the type in `let { … }: Props = $props()`, or else the variables that the script exports.
fn offer_props(host: &mut dyn Host, root: Node) {
    let mut declarators =
        root.children().filter(|statement| statement.kind() == "lexical_declaration").flat_map(Node::children);
    let takes_props =
        |declarator: &Node| declarator.field("value").is_some_and(|value| Call::named(value, "$props").is_some());
    let props = match declarators.find(takes_props) {
        Some(declarator) => declarator.field("type").map_or(UNKNOWN, |annotation| value_again(host, annotation)),
        None => host.out().add(Expr::Symbol(TOP_LEVEL)),
    };
    host.out().add_member(TOP_LEVEL, PROPS, Space::ANY, props, Reach::Outside);
}

/// Reads what stands between braces outside a tag.
fn block(page: &mut Page, code: Code) {
    let (word, rest) = code.split_word();
    if let Some(opened) = word.strip_prefix('#') {
        page.open(&format!("/{opened}"));
    }
    match word {
        "#each" => match rest.split_at("as") {
            (items, Some(tail)) => {
                let (patterns, key) = tail.split_at("(");
                let items = page.value(items);
                page.bind_loop(patterns, items);
                if let Some(key) = key {
                    page.value(key.split_at(")").0);
                }
            }
            (items, None) => _ = page.value(items),
        },
        "#await" => {
            let (promise, pattern) = rest.split_at("then");
            let promise = page.value(promise.split_at("catch").0);
            let result = page.out().implicit_call(promise, "_result");
            page.bind(Code { text: AWAITED, ..rest }, result);
            if let Some(pattern) = pattern {
                page.bind(pattern, result);
            }
        }
        ":then" => {
            let result = page.out().lookup(AWAITED, Space::TERM);
            page.bind(rest, result);
        }
        ":catch" => page.bind(rest, UNKNOWN),
        "#snippet" => {
            let (_name, params) = rest.split_word();
            for param in params.unbracketed().split(",") {
                page.bind(param, UNKNOWN);
            }
        }
        "@const" => {
            let (pattern, value) = rest.split_at("=");
            let value = value.map_or(UNKNOWN, |value| page.value(value));
            page.bind(pattern, value);
        }
        ":else" => _ = page.value(rest.split_word().1),
        _ if word.starts_with(['#', '@']) => _ = page.value(rest),
        "/if" | "/each" | "/await" | "/key" | "/snippet" => page.close(word),
        _ => _ = page.value(code),
    }
}

fn element(page: &mut Page, tag: &Tag) {
    let mut props = UNKNOWN;
    if tag.name.starts_with(char::is_uppercase) || tag.name.contains('.') {
        let component = page.value(Code { text: tag.name, start: tag.start });
        page.refer(EdgeKind::Call, component, tag.start);
        props = page.out().member(component, PROPS, Space::ANY);
    }
    for attribute in tag.attributes.iter().filter(|attribute| !attribute.name.starts_with("let:")) {
        read_attribute(page, attribute, props);
    }
    // `let:item` and `let:item={row}` take a value from a slot.
    for attribute in tag.attributes.iter().filter(|attribute| attribute.name.starts_with("let:")) {
        let name = Code { text: attribute.name, start: attribute.start }.after("let:".len());
        page.bind(Code::in_value(attribute).holes(BRACES).pop().unwrap_or(name), UNKNOWN);
    }
}

fn read_attribute(page: &mut Page, attribute: &Attribute, props: ExprId) {
    let written = Code { text: attribute.name, start: attribute.start };
    // `{total}` is short for `total={total}`.
    let shorthand = written.holes(BRACES).pop().map(Code::trimmed);
    let name = shorthand.map_or(attribute.name, |code| code.text);
    if let Some(inside) = name.strip_prefix("...").or(name.strip_prefix("@attach")) {
        page.value(Code { text: inside, ..written });
        return;
    }
    let (directive, argument) = name.split('|').next().and_then(|name| name.split_once(':')).unwrap_or(("", name));
    let mut values = shorthand.map_or_else(|| Code::in_value(attribute).holes(BRACES), |code| vec![code]);
    match directive {
        "use" | "transition" | "in" | "out" | "animate" => page.handler(Code { text: argument, ..written }),
        "bind" | "class" | "style" if attribute.value.is_empty() => values.push(Code { text: argument, ..written }),
        _ => {}
    }
    if matches!(directive, "" | "bind") && argument != "this" {
        page.set_member(EdgeKind::Construct, props, argument, attribute.start);
    }
    let is_event = directive == "on" || (directive.is_empty() && argument.starts_with("on") && props == UNKNOWN);
    for value in values {
        if is_event {
            page.handler(value);
        } else {
            page.value(value);
        }
    }
}
