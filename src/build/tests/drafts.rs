//! Tests that a draft is a sound index with all that the edited files hold, and never leaks into another index.

use std::fs;

use super::{TINY_RANGES, build_tiny};
use crate::base::error::Result;
use crate::base::progress::Silent;
use crate::build::{Publish, Request, listing, run_phases};
use crate::source::Project;
use crate::store::index::Index;
use crate::store::index::verify::Verifier;
use crate::store::tables::{EdgeRow, ReverseEdgeRow};
use crate::store::{Keys, Ref, Store};

const FILES: usize = 120;

/// Each file calls the one before it, and the last also calls `later`, which no file has at first.
fn text_of(number: usize) -> String {
    let before = number.saturating_sub(1);
    let last_call = if number == FILES - 1 { "    m000.later()\n" } else { "" };
    format!("import m000, m{before:03}\ndef f{number}():\n    m{before:03}.f{before}()\n{last_call}")
}

/// The edges as they are stored by source, after a check that those by target are the same.
fn edges(store: &Store, at: &Ref) -> Vec<String> {
    let index = Index::open(store, at.clone()).unwrap();
    let outgoing = index.rows::<EdgeRow>(Keys::All).unwrap();
    let incoming = index.rows::<ReverseEdgeRow>(Keys::All).unwrap();
    let mut outgoing: Vec<String> = outgoing.iter().map(|edge| format!("{} {}", edge.src, edge.dst)).collect();
    let mut incoming: Vec<String> = incoming.iter().map(|edge| format!("{} {}", edge.src, edge.dst)).collect();
    outgoing.sort();
    incoming.sort();
    assert_eq!(outgoing, incoming);
    assert_eq!(outgoing.len(), index.manifest.totals.edges + index.manifest.totals.candidate_edges);
    outgoing
}

#[test]
fn a_draft_lacks_only_what_unedited_files_gain() {
    let folder = tempfile::tempdir().unwrap();
    let project = Project::at(&folder.path().join("tree"));
    let store = Store::at(folder.path().join("store"));
    fs::create_dir(&project.root).unwrap();
    let file = |name: &str| project.root.join(name);
    for number in 0..FILES {
        fs::write(file(&format!("m{number:03}.py")), text_of(number)).unwrap();
    }

    let mut previous = build_tiny(&project, &store, None).unwrap().at;
    let mut missing_from_draft = || {
        let mut draft = None;
        let mut on_draft = |at: Ref| -> Result<()> {
            draft = Some(at);
            Ok(())
        };
        let cache = Some(previous.clone());
        let request = Request { commit: None, cache, with_sources: false, scip: &[], publish: Publish::Nothing };
        let listed = listing::list(&project, &store, &request).unwrap();
        previous =
            run_phases(listed, &project, &store, request, &TINY_RANGES, Some(&mut on_draft), &Silent).unwrap().at;

        let draft = draft.expect("the edit is small, and other files can see it");
        let mut verifier = Verifier::new(&store);
        verifier.check(&draft);
        assert_eq!(Vec::from_iter(verifier.finish().damaged.into_iter().map(|damage| damage.problem)), [""; 0]);
        assert_eq!(previous.index, build_tiny(&project, &store, None).unwrap().at.index);
        assert_eq!(previous.index, build_tiny(&project, &store, Some(draft.clone())).unwrap().at.index);

        let (drafted, mut exact) = (edges(&store, &draft), edges(&store, &previous));
        assert!(drafted.iter().all(|edge| exact.contains(edge)));
        exact.retain(|edge| !drafted.contains(edge));
        exact
    };

    fs::write(file("m040.py"), text_of(40) + "def added():\n    m000.f0()\n").unwrap();
    assert_eq!(missing_from_draft(), [""; 0]);
    fs::write(file("m040.py"), "def renamed(): pass\n").unwrap();
    assert_eq!(missing_from_draft(), [""; 0]);
    // Some of these start or end a range, and so move a cut.
    for number in 60..66 {
        fs::remove_file(file(&format!("m{number:03}.py"))).unwrap();
        assert_eq!(missing_from_draft(), [""; 0]);
        fs::write(file(&format!("m090_{number}.py")), text_of(number + 10)).unwrap();
        assert_eq!(missing_from_draft(), [""; 0]);
    }
    fs::write(file("m000.py"), text_of(0) + "def later(): pass\n").unwrap();
    assert_eq!(missing_from_draft(), ["m119.py:f119 m000.py:later"]);
}
