//! Reads a Dockerfile, which is one resource however many stages it has.
//!
//! Invariant: the resource's hash covers the words of its instructions, so comments, line breaks and the contents of
//! here-documents do not change it.

use super::needed;
use super::resource::Resource;
use crate::base::casing::starts_with_in_any_case;
use crate::base::paths;
use crate::semantics::facts::Wiring;

/// An instruction, with the lines that continue it joined to its first.
struct Instruction {
    first_line: u32,
    text: String,
}

pub fn read(text: &str, rows: &mut Vec<Wiring>) {
    let instructions = instructions(text);
    // Other files have names like `dockerfile.rs`, but a real one has a `FROM`.
    if !instructions.iter().any(is_from) {
        return;
    }
    let words: Vec<&str> = instructions.iter().flat_map(|instruction| instruction.text.split_whitespace()).collect();
    let mut image = Resource::new(rows, 1, "Dockerfile", "", "", &words.join(" "));
    let mut stages = Vec::new();
    for instruction in &instructions {
        image.move_to_line(instruction.first_line);
        read_instruction(&instruction.text, &mut stages, &mut image);
    }
}

fn is_from(instruction: &Instruction) -> bool {
    starts_with_in_any_case(&instruction.text, "from ")
}

/// `stages` holds the names that earlier instructions gave with `FROM image AS name`.
fn read_instruction(instruction: &str, stages: &mut Vec<String>, image: &mut Resource) {
    let (keyword, rest) = instruction.split_once(char::is_whitespace).unwrap_or_default();
    let mut arguments = split_arguments(rest);
    let copies_from_stage = arguments.iter().any(|argument| argument.starts_with("--from"));
    arguments.retain(|argument| !argument.starts_with('-'));

    match (keyword.to_uppercase().as_str(), arguments.as_slice()) {
        ("FROM", [base, naming @ ..]) => {
            if !stages.contains(base) {
                image.needs("is built on", needed::IMAGE, base);
            }
            if let Some(stage) = naming.last() {
                stages.push(stage.clone());
            }
        }
        // `ENV NAME value` is the older form.
        ("ENV", [name, ..]) if !name.contains('=') => image.declares(name),
        ("ENV" | "ARG", variables) => {
            for variable in variables {
                image.declares(variable);
            }
        }
        ("COPY" | "ADD", [sources @ .., _destination]) if !copies_from_stage => need_files(image, "copies", sources),
        ("CMD" | "ENTRYPOINT", command) => need_files(image, "runs", command),
        _ => {}
    }
}

/// Arguments are written either as a JSON list or as in a shell.
fn split_arguments(text: &str) -> Vec<String> {
    match serde_json::from_str(text) {
        Ok(arguments) => arguments,
        Err(_) => shlex::split(text).unwrap_or_default(),
    }
}

/// Records a need for each word that looks like the path of one file, and not like a URL, pattern or variable.
fn need_files(image: &mut Resource, how: &str, words: &[String]) {
    for word in words {
        let has_extension = paths::extension(word).starts_with(char::is_alphabetic);
        if has_extension && !word.contains([':', '*', '$', ' ', '=']) {
            image.needs(how, needed::FILE, word);
        }
    }
}

/// The instructions, without comments, continuation marks and here-documents.
fn instructions(text: &str) -> Vec<Instruction> {
    let numbered = (1..).zip(text.lines().map(str::trim));
    let mut lines = numbered.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    let mut instructions: Vec<Instruction> = Vec::new();
    let mut is_continued = false;
    while let Some((number, line)) = lines.next() {
        let content = line.trim_end_matches('\\');
        if is_continued && let Some(instruction) = instructions.last_mut() {
            instruction.text.push(' ');
            instruction.text.push_str(content);
        } else {
            instructions.push(Instruction { first_line: number, text: content.into() });
        }

        is_continued = line.ends_with('\\');
        if !is_continued && let Some(delimiter) = here_document_delimiter(line) {
            for (_, skipped) in lines.by_ref() {
                if skipped == delimiter {
                    break;
                }
            }
        }
    }
    instructions
}

/// The word that ends the here-document that a line opens: `EOF` for `RUN <<-"EOF"`.
fn here_document_delimiter(line: &str) -> Option<&str> {
    let written = line.split_whitespace().find_map(|word| word.strip_prefix("<<"))?;
    let delimiter = written.trim_matches(['-', '"', '\'']);
    if delimiter.starts_with(char::is_alphabetic) { Some(delimiter) } else { None }
}
