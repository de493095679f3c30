//! The floor for a build's time: read the same files, parse them with the same grammars on the
//! same number of threads, and do nothing else.
//!
//! Usage: `sdl dump files | parse_only THREADS`, in the checkout that was indexed.

#[path = "../src/semantics/lang/embedded/component.rs"]
mod component;
#[path = "../src/semantics/lang/embedded/notebook.rs"]
mod notebook;
#[allow(dead_code)]
#[path = "../src/semantics/lang/table/rows/mod.rs"]
mod rows;

use std::error::Error;
use std::time::Instant;

use rayon::prelude::*;
use tree_sitter::{Language, Parser};

/// These have no grammar of their own, so the time that sdl spends on them counts against it.
const TEMPLATES: [&str; 7] = ["angular", "blade", "erb", "html", "jbuilder", "jinja", "razor"];

fn grammar(name: &str) -> Language {
    match name {
        "c" => tree_sitter_c::LANGUAGE,
        "cpp" => tree_sitter_cpp::LANGUAGE,
        "csharp" => tree_sitter_c_sharp::LANGUAGE,
        "dart" => arborium_dart::language(),
        "scala" => tree_sitter_scala::LANGUAGE,
        "kotlin" => tree_sitter_kotlin_sg::LANGUAGE,
        "php" => tree_sitter_php::LANGUAGE_PHP,
        "ruby" => tree_sitter_ruby::LANGUAGE,
        "swift" => tree_sitter_swift::LANGUAGE,
        "go" => tree_sitter_go::LANGUAGE,
        "java" => tree_sitter_java::LANGUAGE,
        "javascript" => tree_sitter_javascript::LANGUAGE,
        "python" => tree_sitter_python::LANGUAGE,
        "rust" => tree_sitter_rust::LANGUAGE,
        "tsx" => tree_sitter_typescript::LANGUAGE_TSX,
        "typescript" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        _ => return (rows::all().find(|row| row.name == name).expect("a deep language is listed above").grammar)(),
    }
    .into()
}

fn embedded_code(language: &str, file: &[u8]) -> Option<(&'static str, String)> {
    let text = || String::from_utf8_lossy(file);
    match language {
        "vue" | "svelte" => Some(component::scripts(&text())),
        "notebook" => {
            Some(("python", notebook::cells(&text()).unwrap_or_default().replace(notebook::INNER_BREAK, "\n")))
        }
        _ => None,
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let threads = std::env::args().nth(1).ok_or("give the number of threads")?.parse()?;
    let listing = std::io::read_to_string(std::io::stdin())?;
    let rows = listing.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let files: Vec<Vec<&str>> =
        rows.filter(|row| matches!(row[2], "parsed" | "partial") && !TEMPLATES.contains(&row[1])).collect();

    let started = Instant::now();
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    let parse = |parser: &mut Parser, row: &Vec<&str>| {
        let source = std::fs::read(row[0])?;
        let embedded = embedded_code(row[1], &source);
        let (language, code) = embedded.as_ref().map_or((row[1], &source[..]), |(name, code)| (name, code.as_bytes()));
        parser.set_language(&grammar(language)).expect("grammars are built for this runtime");
        std::hint::black_box(parser.parse(code, None));
        Ok(source.len())
    };
    let bytes = files.par_iter().with_max_len(8).map_init(Parser::new, parse).sum::<std::io::Result<usize>>()?;
    println!(r#"{{"files": {}, "bytes": {bytes}, "seconds": {}}}"#, files.len(), started.elapsed().as_secs_f64());
    Ok(())
}
