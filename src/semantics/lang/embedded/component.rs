//! The `<script>` blocks of a Vue or Svelte component.

/// The language of the scripts, and the file with everything else blanked, so that offsets hold for both.
pub fn scripts(text: &str) -> (&'static str, String) {
    let (mut language, mut code) = ("javascript", String::with_capacity(text.len()));
    let mut at = 0;
    while let Some(start) = text[at..].find('<').map(|found| at + found) {
        let rest = &text[start..];
        let is_script = rest.strip_prefix("<script").is_some_and(|rest| rest.starts_with(['>', ' ', '\t', '\n']));
        at = start + 1;
        if rest.starts_with("<!--") {
            at = rest.find("-->").map_or(text.len(), |end| start + end);
        } else if rest.starts_with("<svelte:head") {
            // Its scripts are the page's.
            at = rest.find("</svelte:head").map_or(text.len(), |end| start + end);
        } else if is_script && starts_statement(&text[..start]) {
            let Some(tag) = opening_tag(rest) else { break };
            at = start + tag.len();
            if tag.ends_with("/>") {
                continue;
            }
            let end = text[at..].find("</script").map_or(text.len(), |end| at + end);
            match (attribute(tag, "lang"), attribute(tag, "type")) {
                ("tsx", _) => language = "tsx",
                ("ts" | "typescript", _) | (_, "text/typescript") if language != "tsx" => language = "typescript",
                ("" | "js" | "jsx" | "javascript" | "ts", "" | "module" | "text/javascript" | "text/babel") => {}
                _ => continue,
            }
            blank(&text[code.len()..at], &mut code);
            code.push_str(&text[at..end]);
            at = end;
        }
    }
    blank(&text[code.len()..], &mut code);
    (language, code)
}

/// A tag after other text on its line is inside a string, or is an example in the template.
fn starts_statement(before: &str) -> bool {
    let before = before.trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with(['\n', '>'])
}

/// An attribute can hold a `>`, as `generic="T extends Map<K, V>"` does.
fn opening_tag(text: &str) -> Option<&str> {
    let mut quote = None;
    let is_end = |letter| {
        match quote {
            None if matches!(letter, '"' | '\'') => quote = Some(letter),
            _ if quote == Some(letter) => quote = None,
            _ => {}
        }
        letter == '>' && quote.is_none()
    };
    text.find(is_end).map(|end| &text[..=end])
}

fn attribute<'t>(tag: &'t str, name: &str) -> &'t str {
    let value = tag.split_whitespace().find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
    value.unwrap_or("").trim_matches(['"', '\'', '>'])
}

fn blank(text: &str, code: &mut String) {
    code.extend(text.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
}
