//! Reads files that hold code of a deep language inside another format: Vue and Svelte components, templates, and
//! notebooks.
//!
//! The code is taken out of the file and handed to the reader of its own language.
//!
//! Invariant: the code stays on the lines that it has in the file, so every stored line number points into the file.

mod component;
mod erb;
pub mod html;
mod lines;
mod notebook;
mod template;

use std::sync::LazyLock;

use xxhash_rust::xxh3::xxh3_64;

use super::{Language, Syntax, csharp, named, php, python, script};
use crate::base::kinds::Reason;
use crate::semantics::extract::{Collector, Extraction, Masked, Node, Purpose};
use crate::semantics::facts::{Expr, Reach, Space, TOP_LEVEL};
use crate::semantics::frameworks::reading;
use crate::semantics::frameworks::script::templates::{read_svelte, read_vue};

pub use lines::Lines;
pub use template::Format;

/// The languages of this tier, sorted by name.
pub static ALL: &[&Language] = &[
    &html::ANGULAR,
    &php::blade::BLADE,
    &erb::ERB,
    &html::HTML,
    &erb::JBUILDER,
    &html::JINJA,
    &NOTEBOOK,
    &csharp::razor::RAZOR,
    &SVELTE,
    &VUE,
];

pub static VUE: Language = Language {
    name: "vue",
    extensions: &["vue"],
    rules: &script::RULES,
    api: &script::api::EITHER,
    syntax: Syntax::Embedded(Host::Component(read_vue)),
};

pub static SVELTE: Language = Language {
    name: "svelte",
    extensions: &["svelte"],
    rules: &script::RULES,
    api: &script::api::EITHER,
    syntax: Syntax::Embedded(Host::Component(read_svelte)),
};

pub static NOTEBOOK: Language = Language {
    name: "notebook",
    extensions: &["ipynb"],
    rules: &python::RULES,
    api: &python::api::API,
    syntax: Syntax::Embedded(Host::Notebook),
};

/// The language of the code in a notebook: Python, in which [`notebook::INNER_BREAK`] also ends a line.
static CELLS: Language = Language {
    name: "python",
    extensions: &[],
    rules: &python::RULES,
    api: &python::api::API,
    syntax: Syntax::Deep(LazyLock::new(|| python::grammar().with_mask(with_inner_breaks)), python::read),
};

/// A format that holds code.
#[derive(Clone, Copy)]
pub enum Host {
    /// The function reads the markup, once the scripts have been read.
    Component(fn(&mut dyn reading::Host, Node, &str)),
    Notebook,
    Template(&'static Format),
    Markup(&'static template::Markup),
}

/// The code in a file, on the same lines as there.
pub struct Code {
    pub language: &'static Language,
    pub text: String,
    /// Whether to show `text` in place of the file. A notebook's JSON is of no use to someone who reads code, and its
    /// offsets are not those of `text`.
    pub replaces_file: bool,
}

impl Host {
    /// Takes the code out of the text of a file. `None` if the file is in a form or language that sdl does not read.
    pub fn code(self, file: &str) -> Option<Code> {
        match self {
            Self::Component(_) => {
                let (language, text) = component::scripts(file);
                Some(Code { language: named(language)?, text, replaces_file: false })
            }
            Self::Notebook => Some(Code { language: &CELLS, text: notebook::cells(file)?, replaces_file: true }),
            Self::Markup(markup) => Some(Code { language: markup.language, text: String::new(), replaces_file: false }),
            Self::Template(format) => {
                Some(Code { language: format.language, text: (format.translate)(file), replaces_file: false })
            }
        }
    }

    pub fn extract(self, file: &str, purpose: Purpose) -> Result<Extraction, Reason> {
        match self {
            Self::Template(format) => return format.extract(file, purpose),
            Self::Markup(markup) => return markup.extract(file, purpose),
            Self::Component(_) | Self::Notebook => {}
        }
        let code = self.code(file).ok_or(Reason::SyntaxErrors)?;
        if let Self::Component(read_markup) = self
            && let Some(grammar) = code.language.grammar()
        {
            let read = |out: &mut Collector, root: Node| {
                script::read_then(out, root, |host| read_markup(host, root, file));
                export_file(out);
            };
            let mut extraction = code.language.extract_with(grammar, read, &code.text, purpose)?;
            // An edit of the template or the styles is a change to the file's top level.
            extraction.definitions[TOP_LEVEL.index()].body ^= markup_hash(file, &code.text);
            template::span_file(&mut extraction, file);
            return Ok(extraction);
        }
        code.language.read(&code.text, purpose)
    }
}

/// Hashes the parts of a component that were blanked in `code`, apart from white space.
fn markup_hash(file: &str, code: &str) -> u64 {
    let mut markup = Vec::new();
    for (in_file, in_code) in file.bytes().zip(code.bytes()) {
        if in_file != in_code && !in_file.is_ascii_whitespace() {
            markup.push(in_file);
        }
    }
    xxh3_64(&markup)
}

/// Unless the scripts of a component have a default export, the file itself is that.
fn export_file(out: &mut Collector) {
    let file = out.add(Expr::Symbol(TOP_LEVEL));
    out.add_member(TOP_LEVEL, "default", Space::ANY, file, Reach::Outside);
}

/// Shows the parser a line break for each inner break, while line numbers are still counted without them.
fn with_inner_breaks(code: &str) -> Masked<'_> {
    let text = code.replace(notebook::INNER_BREAK, "\n");
    Masked { text: text.into_bytes().into(), hidden_words: Vec::new() }
}
