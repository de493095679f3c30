//! The cells of a Jupyter notebook, as Python that has the file's own line numbers.

use jsonc_parser::ast::{Object, StringLit, Value};

/// Ends a line of code where the file's line goes on, as when a whole cell is one string.
pub const INNER_BREAK: char = '\r';
/// Cell magics under which the cell is still Python.
const PYTHON_MAGICS: [&str; 4] = ["%%time", "%%capture", "%%prun", "%%debug"];

/// Prose and magics become comments. `None` if this is no notebook, or its kernel is not Python.
pub fn cells(text: &str) -> Option<String> {
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).ok()?.value?;
    let notebook = parsed.as_object()?;
    let named = |part, key| notebook.get_object("metadata")?.get_object(part)?.get_string(key);
    let language = named("kernelspec", "language").or(named("language_info", "name"));
    language.is_none_or(|name| name.value.to_lowercase().contains("python")).then_some(())?;

    let (mut code, mut at) = (String::new(), 0);
    for cell in notebook.get_array("cells")?.elements.iter().filter_map(Value::as_object) {
        let strings = source(cell);
        let magic = strings.first().map(|first| &first.value).filter(|first| first.starts_with("%%"));
        let is_python = cell.get_string("cell_type").is_some_and(|kind| kind.value == "code")
            && magic.is_none_or(|magic| PYTHON_MAGICS.iter().any(|known| magic.starts_with(known)));
        for string in strings {
            let breaks = text[at..string.range.start].matches('\n').count();
            code.extend(std::iter::repeat_n('\n', breaks));
            at = string.range.start;
            for (number, line) in string.value.lines().enumerate() {
                code.extend((number > 0 || breaks == 0 && !code.is_empty()).then_some(INNER_BREAK));
                code.push_str(if is_python && !is_magic(line) { "" } else { "# " });
                code.push_str(line);
            }
        }
    }
    code.extend(text[at..].trim_end().matches('\n').chain(["\n"]));
    Some(code)
}

fn source<'c>(cell: &'c Object<'c>) -> Vec<&'c StringLit<'c>> {
    match cell.get("source").map(|source| &source.value) {
        Some(Value::Array(lines)) => lines.elements.iter().filter_map(Value::as_string_lit).collect(),
        whole => Vec::from_iter(whole.and_then(Value::as_string_lit)),
    }
}

/// A continued line can start with `% x` or `!= x` too.
fn is_magic(line: &str) -> bool {
    let line = line.trim();
    let is_name = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_.".contains(c));
    let is_assigned = |(name, value): (&str, &str)| is_name(name.trim()) && value.trim_start().starts_with(['%', '!']);
    line.starts_with(['%', '!', '?']) && !line[1..].starts_with(['=', '(']) && !line.starts_with("% ")
        || line.split_once('=').is_some_and(is_assigned)
        || line.ends_with('?') && is_name(line.trim_end_matches('?'))
}
