//! Damage gives an error or changes nothing; `verify` names it, and a build mends it.

use std::fs;

use proptest::prelude::{Rng, RngExt};
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, column};
use crate::server::Server;

/// Between them, they read every table.
const QUESTIONS: [&str; 5] = [
    r#"call symbol.getCard {"symbolId":"pay"}"#,
    r#"call symbol.search {"query":"prices_sum"}"#,
    r#"call code.getSkeleton {"symbolId":"total"}"#,
    "dump calls",
    "delta base.sdl INDEX --format json",
];

/// `None` deletes the file.
fn corrupted(mut bytes: Vec<u8>, random: &mut TestRng) -> Option<Vec<u8>> {
    let at = random.random_range(0..bytes.len());
    let end = bytes.len().min(at + random.random_range(1..200));
    match random.random_range(0..10) {
        0 => return None,
        1 | 2 => bytes.truncate(at),
        3 => bytes[at..end].fill(0),
        4 => random.fill_bytes(&mut bytes[at..end]),
        5 => bytes.insert(at, b'0'),
        _ => bytes[at] ^= 1 << random.random_range(0..8),
    }
    Some(bytes)
}

/// Corrupts one of the files below `target` at a time, and gives how many questions were refused.
fn corrupt_in_turn(target: &str, times: usize, seed: u8) -> usize {
    let repository = Sandbox::shop();
    repository.sdl("--store old build HEAD~1");
    repository.sdl("--store old export base.sdl");
    fs::remove_dir_all(repository.path("old")).unwrap();
    let id = repository.index("HEAD");
    repository.sdl("export head.sdl");
    let is_archive = target == "head.sdl";
    let ask = |question: &str| {
        let line = match question.contains("INDEX") {
            true => question.replace("INDEX", if is_archive { target } else { "HEAD" }),
            false => question.to_owned() + if is_archive { " --index head.sdl" } else { "" },
        };
        repository.run(&line.split(' ').collect::<Vec<_>>())
    };
    let right = QUESTIONS.map(|question| ask(question).stdout);
    assert!(right.iter().all(|answer| !answer.is_empty()));
    let (files, mut random) = (repository.files_in(target), TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]));
    let mut refused = 0;
    for round in 0..times {
        let file = &files[random.random_range(0..files.len())];
        let (whole, question) = (repository.read(file), round % QUESTIONS.len());
        match corrupted(whole.clone(), &mut random) {
            Some(bytes) => repository.write(file, bytes),
            None => fs::remove_file(repository.path(file)).unwrap(),
        }
        let output = ask(QUESTIONS[question]);
        let message = String::from_utf8_lossy(&output.stderr);
        match output.status.code() {
            Some(0) => assert!(output.stdout == right[question], "a wrong answer in round {round}, from {file}"),
            Some(2) if message.contains("\nhint: ") && !message.contains("panicked") => refused += 1,
            other => panic!("{other:?} in round {round}, from {file}: {message}"),
        }
        repository.write(file, whole);
    }
    assert_eq!(repository.index("HEAD"), id);
    refused
}

#[test]
fn corrupted_shards_never_give_a_wrong_answer() {
    assert!(corrupt_in_turn(".sdl/shards", 200, 1) > 40);
}

#[test]
fn corrupted_manifests_never_give_a_wrong_answer() {
    assert!(corrupt_in_turn(".sdl/manifests", 100, 2) > 40);
}

#[test]
fn corrupted_refs_never_give_a_wrong_answer() {
    assert!(corrupt_in_turn(".sdl/refs", 50, 3) > 10);
}

#[test]
fn corrupted_archives_never_give_a_wrong_answer() {
    assert!(corrupt_in_turn("head.sdl", 200, 4) > 40);
}

#[test]
fn verify_names_each_damaged_file_and_a_build_mends_it() {
    let repository = Sandbox::shop();
    let id = repository.index("");
    for file in
        ["shards", "manifests", "refs"].into_iter().flat_map(|part| repository.files_in(&format!(".sdl/{part}")))
    {
        repository.write(&file, &repository.read(&file)[..40]);
        let output = repository.run(&["verify", "--json"]);
        let findings: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(
            (output.status.code(), column(&findings["damaged"], "file")),
            (Some(1), vec![&file[".sdl/".len()..]])
        );
        assert_eq!(repository.index(""), id);
        assert!(repository.sdl("verify").starts_with("No damage in 1 index"), "{file}");
    }
}

#[test]
fn a_shard_that_is_cut_short_under_a_server_is_an_error_until_it_is_mended() {
    let repository = Sandbox::shop();
    repository.sdl("build");
    let mut server = Server::start(&repository, "");
    let card = server.card("total");
    repository.files_in(".sdl/shards/cards").iter().for_each(|shard| repository.write(shard, ""));
    assert!(server.card("total").unwrap_err().contains("damaged"));
    repository.sdl("build");
    assert_eq!(server.card("total"), card);
}

/// Stores an edited copy of the latest manifest under its right hash, and gives that.
fn forged(repository: &Sandbox, edit: impl Fn(&mut Value)) -> String {
    let id = repository.index("HEAD");
    let mut manifest: Value = serde_json::from_slice(&repository.read(&format!(".sdl/manifests/{id}.json"))).unwrap();
    edit(&mut manifest);
    let id = blake3::hash(manifest.to_string().as_bytes()).to_hex().to_string();
    repository.write(&format!(".sdl/manifests/{id}.json"), manifest.to_string());
    id
}

#[test]
fn a_manifest_is_not_trusted_for_having_the_right_hash() {
    let repository = Sandbox::shop();
    for (place, value, cause) in [
        ("/format", json!(3), "has format 3, but this sdl reads up to format 2"),
        ("/tables/symbols/0/hash", json!("../../../secret"), "cannot exist"),
        ("/tables", json!({"../up": []}), "cannot exist"),
        ("/tables/symbols/0/bytes", json!(1u64 << 40), "a shard of over"),
        ("/tables/symbols/0/rows", json!(1), "not as many"),
    ] {
        let id = forged(&repository, |manifest| *manifest.pointer_mut(place).unwrap() = value.clone());
        repository.refuses(&format!("card total --index {id}"), &[cause]);
    }
}

#[test]
fn verify_finds_tables_that_do_not_belong_together() {
    let repository = Sandbox::shop();
    repository.commit(&[("till.py", "def other(): pass\n"), ("new.py", "def f(): f()\n")]);
    let old = repository.index("HEAD~1");
    let old: Value = serde_json::from_slice(&repository.read(&format!(".sdl/manifests/{old}.json"))).unwrap();
    for (table, cause) in
        [("edges", "`edges` names a symbol"), ("cards", "different ids"), ("files", "names a file that `files` lacks")]
    {
        let id = forged(&repository, |manifest| manifest["tables"][table] = old["tables"][table].clone());
        let output = repository.run(&["verify", &id]);
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stdout).contains(cause), "{table}");
    }
}
