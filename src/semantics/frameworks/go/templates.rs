//! Finds the templates that Go code renders, with `html/template` or through a router or a helper of its own.
//!
//! Invariant: only a call with a telling name and a literal string counts.

use crate::semantics::extract::{Node, View};
use crate::semantics::frameworks::markup::page_pattern;
use crate::semantics::frameworks::syntax::{Call, is_string};
use crate::semantics::frameworks::{Framework, is_among};

pub static TEMPLATES: Framework = Framework { views, ..Framework::new("html/template", "html/template", "") };

const RENDERERS: &str = "ExecuteTemplate HTML Render render RenderTemplate renderTemplate RenderHTML";
/// These take the paths of files, where the others take the name of a template.
const PARSERS: &str = "ParseFiles ParseFS";

fn views(root: Node) -> Vec<View> {
    let mut views = Vec::new();
    let source = root.text();
    if !["ender", "Template", "HTML", "ParseF"].iter().any(|sign| source.contains(sign)) {
        return views;
    }
    for call in root.descendants().filter_map(Call::of) {
        let is_parser = is_among(PARSERS, call.name);
        if !is_parser && !is_among(RENDERERS, call.name) {
            continue;
        }
        let strings = call.arguments().filter(|&argument| is_string(argument));
        for string in strings.take(if is_parser { usize::MAX } else { 1 }) {
            let name = string.text().trim_matches(['"', '`']);
            if !name.is_empty() && !name.contains([' ', '<', '*', '|']) {
                // A template can also get its name from a `define` in another file.
                views.push(View { at: string.start_position(), pattern: page_pattern(name), is_optional: !is_parser });
            }
        }
    }
    views
}
