//! What the targets in `tests/fuzz` call. It is compiled only by `cargo fuzz`.

use std::path::Path;
use std::sync::LazyLock;

use crate::base::config::Config;
use crate::base::text;
use crate::features::memories;
use crate::features::requirements::read;
use crate::query::code::policy::Policy;
use crate::query::lookup::Wanted;
use crate::semantics::facts::Facts;
use crate::semantics::link::{FileId, Program, Unit, link_file};
use crate::semantics::{extract, lang};
use crate::store::Store;
use crate::store::index::Index;
use crate::store::index::verify::Verifier;
use crate::tools::{self, Listing, Session};

pub fn start() {
    // SAFETY: this runs first.
    unsafe { extract::install_allocator() };
    rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(extract::STACK_BYTES).build_global().unwrap();
    // libFuzzer's hook stops at any panic. One that is not caught still ends the run.
    drop(std::panic::take_hook());
}

/// A file extension on a line of its own, then the file.
pub fn extraction(input: &[u8]) {
    static PRESETS: LazyLock<Config> =
        LazyLock::new(|| Config::parse("trace.presets = ['openfasttrace', 'spec-kit', 'adr-tools', 'fr-br']").unwrap());
    let input = text::decode(input);
    let (extension, code) = input.split_once('\n').unwrap_or_default();
    let path = format!("specs/a/spec.{extension}");
    if read::is_document(&path) {
        read::resolve(&PRESETS.conventions, &[(&path, read::read_document(&PRESETS.conventions, &path, code))]);
    }
    if extension == "md" {
        memories::note::Note::parse(&path, code).render(&path);
    }
    let Some(language) = lang::with_extension(extension) else { return };
    rayon::scope(|_| {
        let Ok(mut extracted) = language.extract_with_remarks(code) else { return };
        let facts = Facts::unpack(&extracted.facts.pack()).expect("facts come back");
        link_file(&Program::new(&[Unit { path: &path, facts: &facts, rules: language.rules }], &[]), FileId(0));
    });
}

pub fn archive(input: &[u8]) {
    let Ok((store, at)) = Store::of_archive_bytes(Path::new("input"), input.to_vec().into(), None) else { return };
    rayon::scope(|_| {
        Verifier::new(&store).check(&at);
        _ = Index::open(&store, at).and_then(|index| index.symbol(&Wanted::named("total")));
    });
}

/// A tool's name on a line of its own, then its arguments.
pub fn tool_arguments(input: &[u8]) {
    static INDEX: LazyLock<Index> = LazyLock::new(|| {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen/format-1/head.sdl");
        Store::archive(&file).and_then(|(store, at)| Index::open(&store, at)).unwrap()
    });
    let input = text::decode(input);
    let (name, arguments) = input.split_once('\n').unwrap_or_default();
    let Ok(arguments) = serde_json::from_str(arguments) else { return };
    let session = Session::new(Policy { audit_log: Some("/dev/null".into()), ..Policy::default() }, Listing::Flat);
    if let Ok(reply) = rayon::scope(|_| tools::call(&session, &INDEX, name, arguments)) {
        reply.into_json();
    }
}
