//! Runs every case in `tests/cases` and `tests/languages`.

use std::fs;
use std::path::Path;

use super::case::{Case, Files};
use super::verdict;
use super::workspace::Workspace;

struct CaseFile {
    /// The file's name without its extension.
    name: String,
    case: Case,
}

fn case_files(folder: &str) -> Vec<CaseFile> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder);
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "txtar") {
            let name = path.file_stem().unwrap().display().to_string();
            files.push(CaseFile { name, case: Case::parse(&fs::read_to_string(&path).unwrap()) });
        }
    }
    assert!(!files.is_empty());
    files
}

/// With `CASE` in the environment, only the cases whose names hold that text are run.
#[test]
fn every_case_meets_its_expectations() {
    let wanted = std::env::var("CASE").unwrap_or_default();
    let mut files = case_files("cases");
    files.retain(|file| file.name.contains(&wanted));
    assert!(!files.is_empty(), "no case has `{wanted}` in its name");
    let mut failures = Vec::new();
    for CaseFile { name, case } in files {
        if let Err(report) = verdict(&case) {
            failures.push(format!("{name}: {report}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[cfg(feature = "all-languages")]
#[test]
fn every_basic_language_gives_exactly_what_its_fixture_lists() {
    use std::collections::BTreeSet;

    use super::statements;
    use crate::base::kinds::FileStatus;
    use crate::semantics::lang::{self, Tier};
    use crate::store::Keys;
    use crate::store::tables::FileRow;

    let fixtures = case_files("languages");
    let basic = lang::ALL.iter().filter(|language| language.tier() == Tier::Basic);
    let wanted: BTreeSet<&str> = basic.map(|language| language.name).collect();
    assert_eq!(wanted, fixtures.iter().map(|fixture| fixture.name.as_str()).collect());
    assert!(lang::ALL.iter().filter(|language| language.name != "tsx").count() >= 66);

    let workspace = Workspace::new();
    for CaseFile { name, case } in fixtures {
        let index = workspace.index(&case.files);
        for file in index.rows::<FileRow>(Keys::All).unwrap() {
            assert_eq!((file.language.as_ref(), file.status), (Some(&name), FileStatus::Parsed), "{}", file.path);
        }
        assert_eq!(statements::by_id(&index, &case.expectations), case.expectations.into_iter().collect(), "{name}");
    }
}

#[test]
fn crlf_a_byte_order_mark_and_no_final_newline_change_nothing() {
    let workspace = Workspace::new();
    let shards = |files: &Files| {
        let index = workspace.index(files);
        ["symbols", "cards", "card_hashes", "edges"].map(|table| index.manifest.shards(table)[0].hash.clone())
    };
    let mut files = case_files("cases");
    if cfg!(feature = "all-languages") {
        files.extend(case_files("languages"));
    }
    for CaseFile { name, case } in files {
        let mut saved_on_windows = case.files.clone();
        for text in saved_on_windows.values_mut() {
            *text = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
        }
        assert_eq!(shards(&case.files), shards(&saved_on_windows), "{name}");
    }
}
