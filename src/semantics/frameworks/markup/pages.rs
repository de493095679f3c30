//! Finds the templates that a page includes, in Thymeleaf and in Go's templates. Their expressions are not read.
//!
//! Invariant: the name of a Go template need not be that of its file, so such an include is optional.

use super::{COMMENT, Lines, SCRIPT, STYLE, holes, tags};
use crate::semantics::extract::{Collector, Render};

const INCLUDING_ATTRIBUTES: [&str; 4] = ["th:replace", "th:insert", "th:include", "layout:decorate"];

/// The pattern of the template that a view or a page names, with or without its ending.
pub fn page_pattern(name: &str) -> String {
    let name = name.trim_start_matches("./").trim_start_matches('/');
    let ending = if name.contains('.') { "" } else { ".*" };
    let nested = if name.contains('/') { format!("|{name}{ending}") } else { String::new() };
    format!("templates/{name}{ending}|views/{name}{ending}|./{name}{ending}{nested}")
}

pub fn read_page(out: &mut Collector, text: &str) {
    let lines = Lines::of(text, 1);
    let holes = holes(text, &[("{{", "}}"), COMMENT, SCRIPT, STYLE]);
    for hole in holes.iter().filter(|hole| hole.open == "{{") {
        if let Some(rest) = hole.code.trim_start_matches(['-', ' ']).strip_prefix("template \"")
            && let Some((name, _)) = rest.split_once('"')
        {
            let stem = name.split('.').next().unwrap_or(name);
            let pattern = format!("{}|{stem}.*", page_pattern(name));
            out.render(Render { is_optional: true, ..Render::of(&pattern) }, lines.at(hole.range.start));
        }
    }
    for attribute in tags(text, &holes).iter().flat_map(|tag| &tag.attributes) {
        // The value is `~{fragments/layout :: page(title)}`, with or without the braces.
        let name = attribute.value.trim_start_matches(['~', '{', ' ']).split([':', ' ', '}', '(']).next();
        if INCLUDING_ATTRIBUTES.contains(&attribute.name)
            && let Some(name) = name.filter(|name| name.starts_with(char::is_alphabetic) && *name != "this")
        {
            out.render(Render::of(&page_pattern(name)), lines.at(attribute.value_start));
        }
    }
}
