//! Specifications: the artifacts that documents define, and where documents, code and commits name them.
//! `docs/traceability.md` has the rules.

mod classify;
mod code;
mod commits;
mod conventions;
mod document;
mod gherkin;
mod ids;
mod markdown;
mod names;
mod outline;
mod resolve;

use serde::{Deserialize, Serialize};

pub use code::{is_test_path, read_code};
pub use commits::read_commit;
pub use conventions::Conventions;
pub use document::{is_document, read_document};
pub use ids::category;
pub use names::Names;
pub use resolve::resolve;

use crate::base::config::requirements::Form;
use crate::base::kinds::ItemType;

/// Ranges make a short file name many.
const MAX_MENTIONS: usize = 500_000;

/// What one file says, whatever the others say.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct FileFacts {
    candidates: Vec<Candidate>,
    uses: Vec<Use>,
    /// The first and last line of each item that only a test build compiles.
    test_lines: Vec<(u32, u32)>,
    /// Each with its line.
    unreadable: Vec<(u32, String)>,
}

/// A place that defines an artifact, unless a better one does.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Candidate {
    id: String,
    kind: ItemType,
    /// `None` if it can only restate.
    form: Option<Form>,
    line: u32,
    title: String,
    revision: Option<String>,
    fields: Vec<(Field, String)>,
    /// Of the words in its scope.
    text_hash: u64,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, strum::EnumString)]
#[strum(ascii_case_insensitive)]
enum Field {
    #[strum(serialize = "priority", serialize = "prioridad")]
    Priority,
    Domain,
    Layer,
    Needs,
}

/// An ID as written.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Mention {
    id: String,
    /// A slug, or the inside of a range. It means nothing unless it is defined.
    is_tentative: bool,
    /// Numbering restarts in each folder or file. This is the one written before the ID, or empty.
    within: Option<String>,
    revision: Option<String>,
    /// The artifact that is named depends on the one that names it.
    is_reversed: bool,
    is_of_test: bool,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Use {
    mention: Mention,
    line: u32,
    owner: Owner,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum Owner {
    Nobody,
    /// One of the file's candidates.
    Scope(usize),
    Symbol {
        key: String,
        is_test: bool,
    },
}

impl FileFacts {
    pub fn unreadable(cause: String) -> Self {
        Self { unreadable: vec![(1, cause)], ..Self::default() }
    }

    /// A heading such as "API-first design" does not make a repository one with specifications.
    pub fn specifies(&self) -> bool {
        let is_prose = |candidate: &Candidate| candidate.kind == ItemType::Api && ids::is_named(&candidate.id);
        self.candidates.iter().any(|candidate| candidate.form.is_some() && !is_prose(candidate))
    }

    fn add_use(&mut self, mention: Mention, line: u32, owner: &Owner) {
        if self.uses.len() < MAX_MENTIONS {
            self.uses.push(Use { mention, line, owner: owner.clone() });
            let cause = || (line, format!("it names over {MAX_MENTIONS} IDs, and the rest are left out; split it"));
            self.unreadable.extend((self.uses.len() == MAX_MENTIONS).then(cause));
        }
    }
}

impl Candidate {
    fn field(&self, wanted: Field) -> Option<&str> {
        self.fields.iter().find(|(field, _)| *field == wanted).map(|(_, value)| value.as_str())
    }
}
