//! A Dockerfile is one resource.

use super::{Resource, needed};
use crate::semantics::facts::Wiring;

/// Each with its first line, and without comments, continuation marks and here-documents.
fn instructions(text: &str) -> Vec<(u32, String)> {
    let (mut found, mut continues) = (Vec::<(u32, String)>::new(), false);
    let mut lines =
        (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    while let Some((number, line)) = lines.next() {
        match found.last_mut().filter(|_| continues) {
            Some((_, instruction)) => *instruction += &format!(" {}", line.trim_end_matches('\\')),
            None => found.push((number, line.trim_end_matches('\\').into())),
        }
        continues = line.ends_with('\\');
        let here = line
            .split_whitespace()
            .find_map(|word| word.strip_prefix("<<"))
            .map(|end| end.trim_matches(['-', '"', '\'']));
        if let Some(end) = here.filter(|end| end.starts_with(char::is_alphabetic) && !continues) {
            lines.find(|(_, line)| *line == end);
        }
    }
    found
}

pub fn read(text: &str, rows: &mut Vec<Wiring>) {
    let instructions = instructions(text);
    if !instructions.iter().any(|(_, line)| line.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("from "))) {
        return;
    }
    let content: Vec<&str> = instructions.iter().flat_map(|(_, line)| line.split_whitespace()).collect();
    let mut image = Resource::new(rows, 1, "Dockerfile", "", "", &content.join(" "));
    let mut stages = Vec::new();
    for (line, instruction) in &instructions {
        let (keyword, rest) = instruction.split_once(char::is_whitespace).unwrap_or_default();
        let mut words =
            serde_json::from_str::<Vec<String>>(rest).ok().or_else(|| shlex::split(rest)).unwrap_or_default();
        let is_from_stage = words.iter().any(|word| word.starts_with("--from"));
        words.retain(|word| !word.starts_with('-'));
        image.own.line = *line;
        match (&*keyword.to_uppercase(), &words[..]) {
            ("FROM", [base, rest @ ..]) => {
                if !stages.contains(base) {
                    image.needs("is built on", needed::IMAGE, base);
                }
                stages.extend(rest.last().cloned());
            }
            // `ENV NAME value` is the older form.
            ("ENV", [name, ..]) if !name.contains('=') => image.declares(name),
            ("ENV" | "ARG", _) => words.iter().for_each(|word| image.declares(word)),
            ("COPY" | "ADD", [sources @ .., _]) if !is_from_stage => sources
                .iter()
                .filter(|source| is_file(source))
                .for_each(|source| image.needs("copies", needed::FILE, source)),
            ("CMD" | "ENTRYPOINT", _) => {
                words.iter().filter(|word| is_file(word)).for_each(|word| image.needs("runs", needed::FILE, word))
            }
            _ => {}
        }
    }
}

fn is_file(word: &str) -> bool {
    crate::base::paths::extension(word).starts_with(char::is_alphabetic) && !word.contains([':', '*', '$', ' ', '='])
}
