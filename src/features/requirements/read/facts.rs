//! Holds what one file says about items, whatever the other files say.
//!
//! Invariant: these types are stored in the index with postcard, which writes no field names. So the order and the
//! types of their fields and variants are part of the format.

use serde::{Deserialize, Serialize};

use super::ids;
use crate::base::config::requirements::Form;
use crate::base::kinds::ItemType;

/// The most mentions that are kept of one file. With ranges, even a short file can name a great many IDs.
const MAX_MENTIONS: usize = 500_000;

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct FileFacts {
    pub(super) candidates: Vec<Candidate>,
    pub(super) uses: Vec<Use>,
    /// The first and last line of each stretch of code that only a test build compiles.
    pub(super) test_lines: Vec<(u32, u32)>,
    /// Each line at which reading failed, with the reason.
    pub(super) unreadable: Vec<(u32, String)>,
}

/// A place that defines an item, unless a better place does.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Candidate {
    pub id: String,
    pub kind: ItemType,
    /// This is `None` for a place that can only restate a definition, such as a table row that holds nothing but IDs.
    pub form: Option<Form>,
    pub line: u32,
    pub title: String,
    /// The `2` of OpenFastTrace's `req~login~2`.
    pub revision: Option<String>,
    /// The first value that its scope gives to each field.
    pub fields: Vec<(Field, String)>,
    /// A hash of the words in its scope, by which a delta sees that its text changed.
    pub text_hash: u64,
}

/// A property that a scope can state as a line, a key or a column, such as `Priority: Must`.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub(super) enum Field {
    #[strum(serialize = "priority", serialize = "prioridad")]
    Priority,
    Domain,
    Layer,
    Needs,
}

/// An ID as it is written, before it is known which item it means.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Mention {
    pub id: String,
    /// It is a slug or lies inside a range, so it means nothing unless it is defined.
    pub is_tentative: bool,
    /// This is `Some` if numbering restarts in each folder or file. It holds the name that is written before the ID,
    /// such as the `001-search` of `001-search/FR-001`, and is empty if there is none.
    pub within: Option<String>,
    pub revision: Option<String>,
    /// The item that is named depends on the one that names it, as in "Superseded by".
    pub is_reversed: bool,
    /// The mention itself says that it comes from a test, as `utest->req~login~2` does.
    pub is_of_test: bool,
}

/// A mention and the place where it stands.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Use {
    pub mention: Mention,
    pub line: u32,
    pub owner: Owner,
}

/// What a mention belongs to, and so what it links to the item that it names.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Owner {
    /// The mention is in a document, but outside every scope.
    Nobody,
    /// The mention is in the scope of the candidate that has this position in its file.
    Scope(usize),
    /// The mention is in a remark of this symbol.
    Symbol { key: String, is_test: bool },
}

impl FileFacts {
    /// The facts of a file that cannot be read at all.
    pub fn unreadable(cause: String) -> Self {
        Self { unreadable: vec![(1, cause)], ..Self::default() }
    }

    /// Whether the file defines an item, and so shows that its repository keeps requirements. An API with a slug does
    /// not show that, because any heading such as "API-first design" looks like one.
    pub fn specifies(&self) -> bool {
        let may_be_prose = |candidate: &Candidate| candidate.kind == ItemType::Api && ids::has_slug(&candidate.id);
        self.candidates.iter().any(|candidate| candidate.form.is_some() && !may_be_prose(candidate))
    }

    /// Records a use of each of the mentions, until the file has reached its limit.
    pub(super) fn add_uses(&mut self, mentions: impl Iterator<Item = Mention>, line: u32, owner: &Owner) {
        for mention in mentions {
            if self.uses.len() >= MAX_MENTIONS {
                return;
            }
            self.uses.push(Use { mention, line, owner: owner.clone() });
            if self.uses.len() == MAX_MENTIONS {
                let cause = format!("it names over {MAX_MENTIONS} IDs, and the rest are left out; split it");
                self.unreadable.push((line, cause));
            }
        }
    }

    /// Whether only a test build compiles this line.
    pub(super) fn is_test_line(&self, line: u32) -> bool {
        self.test_lines.iter().any(|&(first, last)| (first..=last).contains(&line))
    }
}

impl Candidate {
    pub fn field(&self, wanted: Field) -> Option<&str> {
        self.fields.iter().find(|(field, _)| *field == wanted).map(|(_, value)| value.as_str())
    }
}
