//! Turns the cells of a Jupyter notebook into one Python text.
//!
//! `benchmarks/parse_only.rs` includes this file, so it must not use the rest of the crate.
//!
//! Invariant: each line of code has the line number that its JSON string has in the file. Columns and offsets differ.

use std::iter;

use jsonc_parser::ast::{Object, StringLit, Value};

/// Ends a line of code where the file's line goes on, as when a whole cell is one string.
pub const INNER_BREAK: char = '\r';
/// The cell magics under which a cell is still Python.
const PYTHON_MAGICS: [&str; 4] = ["%%time", "%%capture", "%%prun", "%%debug"];

/// Returns the notebook as Python, in which prose and magics are comments. `None` if `text` is not a notebook, or if
/// its kernel is not Python.
pub fn cells(text: &str) -> Option<String> {
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).ok()?.value?;
    let notebook = parsed.as_object()?;
    if !has_python_kernel(notebook) {
        return None;
    }

    let mut code = String::new();
    // The line breaks of `text` before this offset are already in `code`.
    let mut at = 0;
    for cell in notebook.get_array("cells")?.elements.iter().filter_map(Value::as_object) {
        let strings = source_strings(cell);
        let is_python = is_python_cell(cell, &strings);
        for string in strings {
            let breaks = text[at..string.range.start].matches('\n').count();
            code.extend(iter::repeat_n('\n', breaks));
            at = string.range.start;

            let mut line_is_taken = breaks == 0 && !code.is_empty();
            for line in string.value.lines() {
                if line_is_taken {
                    code.push(INNER_BREAK);
                }
                if !is_python || is_magic(line) {
                    code.push_str("# ");
                }
                code.push_str(line);
                line_is_taken = true;
            }
        }
    }
    let remaining_breaks = text[at..].trim_end().matches('\n').count();
    code.extend(iter::repeat_n('\n', remaining_breaks + 1));
    Some(code)
}

/// A notebook that does not name its language counts as Python.
fn has_python_kernel(notebook: &Object) -> bool {
    let metadata = |section, key| notebook.get_object("metadata")?.get_object(section)?.get_string(key);
    let language = metadata("kernelspec", "language").or(metadata("language_info", "name"));
    language.is_none_or(|name| name.value.to_lowercase().contains("python"))
}

/// A cell's `source` is either a list of lines or a single string.
fn source_strings<'c>(cell: &'c Object<'c>) -> Vec<&'c StringLit<'c>> {
    match cell.get("source").map(|source| &source.value) {
        Some(Value::Array(lines)) => lines.elements.iter().filter_map(Value::as_string_lit).collect(),
        Some(Value::StringLit(whole)) => vec![whole],
        _ => Vec::new(),
    }
}

/// Whether this is a code cell that no magic, such as `%%bash`, hands to another language.
fn is_python_cell(cell: &Object, source: &[&StringLit]) -> bool {
    let is_code = cell.get_string("cell_type").is_some_and(|kind| kind.value == "code");
    let start = source.first().map_or("", |first| &first.value);
    let is_other_language = start.starts_with("%%") && !PYTHON_MAGICS.iter().any(|magic| start.starts_with(magic));
    is_code && !is_other_language
}

/// Whether a line is IPython's own syntax rather than Python.
fn is_magic(line: &str) -> bool {
    let line = line.trim();
    is_command(line) || assigns_command(line) || asks_for_help(line)
}

/// Recognises `%time f()`, `!ls` and `?name`. A continued line of Python can start with `% x` or `!= x` too.
fn is_command(line: &str) -> bool {
    let Some(rest) = line.strip_prefix(['%', '!', '?']) else { return false };
    !rest.starts_with(['=', '(']) && !line.starts_with("% ")
}

/// Recognises `files = !ls`.
fn assigns_command(line: &str) -> bool {
    let Some((target, value)) = line.split_once('=') else { return false };
    is_dotted_name(target.trim()) && value.trim_start().starts_with(['%', '!'])
}

/// Recognises `os.path?`.
fn asks_for_help(line: &str) -> bool {
    line.ends_with('?') && is_dotted_name(line.trim_end_matches('?'))
}

fn is_dotted_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '.'))
}
