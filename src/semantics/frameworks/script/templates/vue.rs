//! Reads the template of a Vue component.
//!
//! Invariant: with `<script setup>`, a name means what it does in the script, or else a prop. Otherwise it means a
//! member of the instance.

use rustc_hash::FxHashMap;

use super::code::Code;
use super::page::{Names, Page};
use super::registered;
use crate::base::casing::{camel_case, pascal_case, upper_first};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Node, children};
use crate::semantics::facts::special::PROPS;
use crate::semantics::facts::{Expr, ExprId, Reach, Space, SymbolIndex, TOP_LEVEL, UNKNOWN};
use crate::semantics::frameworks::is_among;
use crate::semantics::frameworks::markup::{self, Attribute, COMMENT, Piece, SCRIPT, STYLE, Tag};
use crate::semantics::frameworks::reading::{Host, ReadCall, value_again};
use crate::semantics::frameworks::script::objects;
use crate::semantics::frameworks::script::options::INSTANCE;
use crate::semantics::frameworks::syntax::Call;

const BUILT_IN_DIRECTIVES: &str = "if else-if else show html text memo once pre cloak";
/// The elements of HTML that components are often named after. In lower case, the tag means the element.
const ELEMENTS: &str = "article aside button details dialog footer form header input label link main map menu nav \
    option progress section select summary table textarea time title video";
/// The attributes that never reach a component as props.
const OWN_ATTRIBUTES: &str = "key ref class style is";

/// The components that the option `components` lists, by their names in Pascal case.
type Listed = FxHashMap<String, ExprId>;

/// Reads the markup in `text`, once the scripts under `root` have been read.
pub fn read_vue(host: &mut dyn Host, root: Node, text: &str) {
    let pieces = markup::pieces(text, &[("{{", "}}"), COMMENT, SCRIPT, STYLE]);
    let has_setup = pieces.iter().any(|piece| match piece {
        Piece::Hole(hole) => {
            hole.open == SCRIPT.0 && hole.code.split('\n').next().is_some_and(|tag| tag.contains(" setup"))
        }
        _ => false,
    });
    let export =
        root.children().find(|statement| statement.kind() == "export_statement" && statement.has_token("default"));
    let mut listed = Listed::default();
    let mut names = names_with_props(host, root);
    if let Some(export) = export {
        let this = read_export(host, export, &mut listed);
        if !has_setup {
            names = Names::Members(this);
        }
    }
    Page::read_component(host, root, text, names, |page| {
        for piece in &pieces {
            match piece {
                // A block such as `<docs>` beside the template holds no code.
                Piece::Tag(tag) if page.is_inside_element() || tag.name == "template" => {
                    page.tag(tag, |page| element(page, tag, &listed));
                }
                Piece::Hole(hole) if hole.open == "{{" && page.is_inside_element() => {
                    _ = page.value(Code::in_hole(hole))
                }
                _ => {}
            }
        }
    });
}

/// Offers the props of `defineProps<Props>()` to the template, and to those who use the component.
fn names_with_props(host: &mut dyn Host, root: Node) -> Names {
    let mut calls = root.descendants().filter_map(|node| Call::named(node, "defineProps"));
    let types = calls.find_map(|call| call.node.field("type_arguments"));
    let props = types.and_then(Node::parent).map_or(UNKNOWN, |call| value_again(host, call));
    let out = host.out();
    out.add_member(TOP_LEVEL, PROPS, Space::ANY, props, Reach::Outside);
    let Some(types) = types else { return Names::OfScript };
    let open = out.open(Declaration::new(Kind::Function, types));
    out.receives(props);
    let scope = out.scope();
    out.close(open);
    Names::OfScriptOr(scope)
}

/// Makes the default export render the template, and gives the component's instance.
fn read_export(host: &mut dyn Host, export: Node, listed: &mut Listed) -> ExprId {
    let out = host.out();
    let span = export.start_position()..export.end_position();
    let position = out.definitions().iter().skip(1).position(|definition| span.contains(&definition.start));
    let symbol = position.map(|position| SymbolIndex(position as u32 + 1));
    if let Some(symbol) = symbol {
        let file = out.add(Expr::Symbol(TOP_LEVEL));
        out.refer_from(symbol, EdgeKind::Call, file, export.line());
    }
    let Some(value) = export.field("value") else { return symbol.map_or(UNKNOWN, |class| out.instance_of(class)) };
    let value = objects::bare(value);
    let argument = Call::of(value).and_then(|call| call.argument(0));
    let Some(options) = objects::object_behind(argument.unwrap_or(value)) else { return UNKNOWN };
    for entry in children(objects::option(options, "components")) {
        let component = entry.field("value").unwrap_or(entry);
        if let Some(name) = objects::key_of(entry)
            && component.kind().ends_with("identifier")
        {
            listed.insert(pascal_case(name, &['-']), host.out().lookup(component.text(), Space::ANY));
        }
    }
    objects::member_of(host, options, INSTANCE)
}

fn element(page: &mut Page, tag: &Tag, listed: &Listed) {
    if let Some(repeat) = tag.attribute("v-for") {
        let code = Code::in_value(&repeat);
        let ways = ["in", "of"].map(|word| code.split_at(word));
        if let Some((patterns, Some(items))) = ways.into_iter().min_by_key(|(patterns, _)| patterns.text.len()) {
            let items = page.value(items);
            page.bind_loop(patterns.unbracketed(), items);
        }
    }
    let mut props = UNKNOWN;
    if let Some(component) = component(page, tag, listed) {
        page.refer(EdgeKind::Call, component, tag.start);
        props = page.out().member(component, PROPS, Space::ANY);
    }
    let mut slot = None;
    for attribute in &tag.attributes {
        let (directive, argument) = directive_of(attribute.name);
        let code = Code::in_value(attribute);
        match directive {
            "for" => {}
            "slot" => slot = Some(code),
            "on" => page.handler(code),
            "" | "bind" | "model" => bound_attribute(page, attribute, directive, argument, props),
            _ => {
                page.value(code);
                if !is_among(BUILT_IN_DIRECTIVES, directive) {
                    let name = camel_case(&format!("v-{directive}"), '-');
                    let own = if page.script_binds(&name) { name } else { registered(&name) };
                    let found = page.name_in_script(&own);
                    page.refer(EdgeKind::Reference, found, attribute.start);
                }
            }
        }
    }
    if let Some(pattern) = slot.filter(|pattern| !pattern.text.is_empty()) {
        page.bind(pattern, UNKNOWN);
    }
}

/// Gives `on` and `click` for `@click.stop` and `v-on:click`. A plain attribute has only an argument.
fn directive_of(name: &str) -> (&str, &str) {
    let name = name.split('.').next().unwrap_or_default();
    match name.as_bytes().first() {
        Some(b':') => ("bind", &name[1..]),
        Some(b'@') => ("on", &name[1..]),
        Some(b'#') => ("slot", &name[1..]),
        _ if name == "slot-scope" => ("slot", ""),
        _ => match name.strip_prefix("v-") {
            Some(rest) => rest.split_once(':').unwrap_or((rest, "")),
            None => ("", name),
        },
    }
}

fn bound_attribute(page: &mut Page, attribute: &Attribute, directive: &str, argument: &str, props: ExprId) {
    let prop = camel_case(if directive == "model" && argument.is_empty() { "model-value" } else { argument }, '-');
    if !is_among(OWN_ATTRIBUTES, &prop) {
        page.set_member(EdgeKind::Construct, props, &prop, attribute.start);
    }
    if directive == "bind" && attribute.value.is_empty() {
        // `:total` is short for `:total="total"`.
        page.value(Code { text: &prop, start: attribute.start });
    } else if !directive.is_empty() || (argument == "ref" && page.script_binds(attribute.value)) {
        page.value(Code::in_value(attribute));
    }
}

/// What a tag stands for, unless it is an element of HTML.
fn component(page: &mut Page, tag: &Tag, listed: &Listed) -> Option<ExprId> {
    if tag.name.contains('.') {
        return Some(page.value(Code { text: tag.name, start: tag.start }));
    }
    let camel = camel_case(tag.name, '-');
    let pascal = upper_first(&camel);
    if !tag.name.contains('-') && !tag.name.starts_with(char::is_uppercase) {
        return if is_among(ELEMENTS, tag.name) { None } else { listed.get(&pascal).copied() };
    }
    if let Some(&component) = listed.get(&pascal) {
        return Some(component);
    }
    let own = [&pascal, &camel].into_iter().find(|name| page.script_binds(name)).cloned();
    Some(page.name_in_script(&own.unwrap_or_else(|| registered(&pascal))))
}

/// Reads `app.component("cart-row", CartRow)` and `app.directive("focus", focus)`.
pub fn register_in_vue(host: &mut dyn Host, call: &ReadCall) -> Option<ExprId> {
    let (&[name, _], &[_, value]) = (call.arguments, call.values) else { return None };
    let name = match call.name {
        _ if name.kind() != "string" => return None,
        "component" => pascal_case(objects::spelled(name), &['-']),
        "directive" => camel_case(&format!("v-{}", objects::spelled(name)), '-'),
        _ => return None,
    };
    host.out().give_to_all(vec![(registered(&name), value)]);
    None
}
