//! Files that hold code of a deep language: Vue and Svelte components, and notebooks.

mod component;
mod notebook;

use std::sync::LazyLock;

use xxhash_rust::xxh3::xxh3_64;

use super::{Language, Syntax, python, script};
use crate::base::kinds::Reason;
use crate::semantics::extract::{Collector, Extraction, Masked, Node};
use crate::semantics::facts::{Expr, Reach, Space, TOP_LEVEL};
use crate::semantics::frameworks;

pub static VUE: Language = Language {
    name: "vue",
    extensions: &["vue"],
    rules: &script::RULES,
    api: &script::api::API,
    frameworks: None,
    syntax: Syntax::Embedded(Host::Component),
};

pub static SVELTE: Language = Language {
    name: "svelte",
    extensions: &["svelte"],
    rules: &script::RULES,
    api: &script::api::API,
    frameworks: None,
    syntax: Syntax::Embedded(Host::Component),
};

pub static NOTEBOOK: Language = Language {
    name: "notebook",
    extensions: &["ipynb"],
    rules: &python::RULES,
    api: &python::api::API,
    frameworks: None,
    syntax: Syntax::Embedded(Host::Notebook),
};

static CELLS: Language = Language {
    name: "python",
    extensions: &[],
    rules: &python::RULES,
    api: &python::api::API,
    frameworks: Some(&frameworks::PYTHON),
    syntax: Syntax::Deep(LazyLock::new(|| python::grammar().with_mask(with_inner_breaks)), python::read),
};

#[derive(Clone, Copy, PartialEq)]
pub enum Host {
    Component,
    Notebook,
}

/// The code in a file, on the same lines as there.
pub struct Code {
    pub language: &'static Language,
    pub text: String,
    /// The file itself is no use to a reader, and its offsets are not those of `text`.
    pub replaces_file: bool,
}

impl Host {
    pub fn code(self, file: &str) -> Option<Code> {
        let (language, text) = match self {
            Self::Component => {
                let (language, text) = component::scripts(file);
                (super::named(language)?, text)
            }
            Self::Notebook => (&CELLS, notebook::cells(file)?),
        };
        Some(Code { language, text, replaces_file: self == Self::Notebook })
    }

    pub fn extract(self, file: &str, with_remarks: bool) -> Result<Extraction, Reason> {
        let code = self.code(file).ok_or(Reason::SyntaxErrors)?;
        let (Self::Component, Some(grammar)) = (self, code.language.grammar()) else {
            return code.language.read(&code.text, with_remarks);
        };
        let mut extraction = code.language.extract_with(grammar, read_component, &code.text, with_remarks)?;
        // An edit of the template or the styles is a change to the file's top level.
        let blanked = file.bytes().zip(code.text.bytes()).filter(|(own, kept)| own != kept);
        let markup: Vec<u8> = blanked.map(|(own, _)| own).filter(|byte| !byte.is_ascii_whitespace()).collect();
        extraction.definitions[TOP_LEVEL.index()].body ^= xxh3_64(&markup);
        Ok(extraction)
    }
}

/// Unless the script has a default export, that is the file itself.
fn read_component(out: &mut Collector, root: Node) {
    script::read(out, root);
    let itself = out.add(Expr::Symbol(TOP_LEVEL));
    out.add_member(TOP_LEVEL, "default", Space::ANY, itself, Reach::Outside);
}

fn with_inner_breaks(code: &str) -> Masked<'_> {
    Masked { text: code.replace(notebook::INNER_BREAK, "\n").into_bytes().into(), hidden_words: Vec::new() }
}
