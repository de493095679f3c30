//! The entry points that the targets in `tests/fuzz` call. Only `cargo fuzz` compiles this file.
//!
//! Invariant: any input may be refused, but none may panic or hang. The work runs inside `rayon::scope`, because the
//! pool's thread has the stack that extraction needs.

use std::path::Path;
use std::sync::LazyLock;

use crate::base::config::Config;
use crate::base::text;
use crate::features::memories::note::Note;
use crate::features::requirements::read::{self, Conventions};
use crate::query::code::policy::Policy;
use crate::query::lookup::Wanted;
use crate::semantics::extract;
use crate::semantics::facts::Facts;
use crate::semantics::lang::{self, Language};
use crate::semantics::link::{FileId, Program, Unit, link_file};
use crate::store::Store;
use crate::store::index::Index;
use crate::store::index::verify::Verifier;
use crate::tools::{self, Listing, Session};

static EVERY_PRESET: LazyLock<Conventions> = LazyLock::new(|| {
    let config = Config::parse("trace.presets = ['openfasttrace', 'spec-kit', 'adr-tools', 'fr-br']").unwrap();
    Conventions::new(config.trace).unwrap()
});

static FROZEN_INDEX: LazyLock<Index> = LazyLock::new(|| {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen/format-1/head.sdl");
    let (store, at) = Store::archive(&file).unwrap();
    Index::open(&store, at).unwrap()
});

/// Each target calls this once, before its first input.
pub fn start() {
    // SAFETY: no other thread has started, and tree-sitter has not been used.
    unsafe { extract::install_allocator() };
    rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(extract::STACK_BYTES).build_global().unwrap();
    // libFuzzer's hook would stop even at a panic that sdl catches. One that is not caught still ends the run.
    drop(std::panic::take_hook());
}

/// The input is a file extension on a line of its own, and then the file.
pub fn extraction(input: &[u8]) {
    let input = text::decode(input);
    let (extension, text) = input.split_once('\n').unwrap_or_default();
    let path = format!("specs/a/spec.{extension}");
    if read::is_document(&path) {
        let facts = read::read_document(&EVERY_PRESET, &path, text);
        read::resolve(&EVERY_PRESET, &[(&path, facts)]);
    }
    if extension == "md" {
        Note::parse(&path, text).render(&path);
    }
    if let Some(language) = lang::with_extension(extension) {
        rayon::scope(|_| extract_and_link(language, &path, text));
    }
}

fn extract_and_link(language: &'static Language, path: &str, code: &str) {
    let Ok(mut extraction) = language.extract_with_remarks(code) else { return };
    let facts = Facts::unpack(&extraction.facts.pack()).expect("packed facts can be unpacked");
    let units = [Unit { path, facts: &facts, rules: language.rules }];
    link_file(&Program::new(&units, &Default::default()), FileId(0));
}

/// The input is an archive, which is verified and then read.
pub fn archive(input: &[u8]) {
    let Ok((store, at)) = Store::of_archive_bytes(Path::new("input"), input.to_vec().into(), None) else { return };
    rayon::scope(|_| {
        Verifier::new(&store).check(&at);
        if let Ok(index) = Index::open(&store, at) {
            _ = index.symbol(&Wanted::named("total"));
        }
    });
}

/// The input is a tool's name on a line of its own, and then its arguments.
pub fn tool_arguments(input: &[u8]) {
    let input = text::decode(input);
    let (name, arguments) = input.split_once('\n').unwrap_or_default();
    let Ok(arguments) = serde_json::from_str(arguments) else { return };
    let policy = Policy { audit_log: Some("/dev/null".into()), ..Policy::default() };
    let session = Session::new(policy, Listing::Flat);
    if let Ok(reply) = rayon::scope(|_| tools::call(&session, &FROZEN_INDEX, name, arguments)) {
        reply.into_json();
    }
}
