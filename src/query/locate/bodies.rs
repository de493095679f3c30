//! Reads the chosen files, and notes what each of their symbols has of the question: in its code, strings and comments.
//!
//! Invariant: a line belongs to the innermost symbol around it, and also to the functions that hold that symbol. So a
//! class has only the lines between its methods, whereas a function has those of its closures too.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::question::{Phrase, Question, Slot, folded};
use super::shortlist::{Chosen, File};
use crate::base::error::Result;
use crate::base::generated::is_generated;
use crate::base::terms::Lexicon;
use crate::base::text::words_of;
use crate::query::code::source;
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{CardRow, SourceRow, SymbolRow};

const COMMENT_STARTS: [&str; 5] = ["//", "#", "/*", "*", "--"];
/// A line that starts with one of these decides something, in most languages.
const BRANCH_WORDS: [&str; 9] = ["if", "elif", "elsif", "unless", "guard", "for", "while", "case", "when"];

pub struct Body {
    pub symbol: SymbolRow,
    /// The position of its file among the chosen ones.
    pub file: usize,
    pub is_generated: bool,
    /// Whether it lies inside a function.
    pub is_nested: bool,
    /// How many terms it has.
    pub length: u32,
    pub branches: u32,
    /// Each use of a term of the question, in the order of the text.
    pub uses: Vec<Use>,
    pub phrases: Vec<Phrase>,
    pub name: Label,
    /// The names of the types and functions around it.
    pub owner: Label,
}

#[derive(Clone, Copy)]
pub struct Use {
    pub slot: Slot,
    /// It is 0 if the file's text is not at hand.
    pub line: u32,
}

/// What a name has of the question.
pub struct Label {
    pub slots: Vec<Slot>,
    /// The share of its terms that the question has.
    pub coverage: f64,
}

/// What one name of a text has of the question.
struct Word {
    term_count: u32,
    slots: SmallVec<[Slot; 2]>,
    folded: u32,
}

/// Goes through texts, and remembers each name that it has met.
struct Reader<'t> {
    question: &'t Question,
    lexicon: Lexicon<'t>,
    words: FxHashMap<&'t str, Word>,
}

/// The text and the symbols of one file.
struct Content<'c> {
    file: &'c File,
    /// It is absent if the index has no sources, and git does not have the file either.
    text: Option<String>,
    /// In source order, with what is outer first. Fields are left to their types.
    symbols: Vec<SymbolRow>,
    /// Only where there is no text.
    cards: Vec<CardRow>,
}

/// The symbols of the chosen files, file after file.
pub fn read(index: &Index, chosen: &[Chosen], question: &Question) -> Result<Vec<Body>> {
    let _phase = tracing::info_span!("bodies").entered();
    let contents = contents(index, chosen)?;
    let new_reader = || Reader { question, lexicon: Lexicon::default(), words: FxHashMap::default() };
    // A reader is quick only once it has met the common names, so each gets many files.
    let files_per_reader = contents.len().div_ceil(2 * rayon::current_num_threads()).max(1);
    let files = contents.par_iter().enumerate().with_min_len(files_per_reader);
    let by_file: Vec<Vec<Body>> =
        files.map_init(new_reader, |reader, (file, content)| reader.read_file(file, content)).collect();
    Ok(by_file.into_iter().flatten().collect())
}

fn contents<'c>(index: &Index, chosen: &'c [Chosen]) -> Result<Vec<Content<'c>>> {
    let paths: Vec<&str> = chosen.iter().map(|chosen| chosen.file.path.as_str()).collect();
    let stored = index.rows::<SourceRow>(Keys::AnyOf(&paths))?;
    let mut texts: FxHashMap<_, _> = stored.into_iter().map(|source| (source.path, source.text)).collect();
    let mut symbols_by_file = vec![Vec::new(); chosen.len()];
    for symbol in index.rows_in_files::<SymbolRow>(paths.iter().copied())? {
        if let Ok(file) = paths.binary_search(&symbol.path.as_str())
            && !symbol.kind.is_field_or_variant()
        {
            symbols_by_file[file].push(symbol);
        }
    }

    let mut contents = Vec::new();
    for (chosen, mut symbols) in chosen.iter().zip(symbols_by_file) {
        let path = &chosen.file.path;
        symbols.sort_by_key(|symbol| (!symbol.name.is_empty(), symbol.start_line, u32::MAX - symbol.end_line));
        let text = texts.remove(path).or_else(|| source::text_of(index, path).ok());
        let cards = if text.is_some() { Vec::new() } else { index.rows(Keys::Prefix(&path.top_level()))? };
        contents.push(Content { file: &chosen.file, text, symbols, cards });
    }
    Ok(contents)
}

impl<'t> Reader<'t> {
    fn read_file(&mut self, file: usize, content: &'t Content) -> Vec<Body> {
        let mut bodies: Vec<Body> = content.symbols.iter().map(|symbol| self.empty_body(file, symbol)).collect();
        match &content.text {
            Some(text) => self.read_text(text, &mut bodies),
            None => self.read_cards(content, &mut bodies),
        }
        bodies
    }

    fn empty_body(&mut self, file: usize, symbol: &'t SymbolRow) -> Body {
        Body {
            symbol: symbol.clone(),
            file,
            is_generated: false,
            is_nested: false,
            length: 0,
            branches: 0,
            uses: Vec::new(),
            phrases: Vec::new(),
            name: self.label(&symbol.name),
            owner: self.label(symbol.owner_name()),
        }
    }

    fn label(&mut self, name: &'t str) -> Label {
        let terms = self.lexicon.distinct(name);
        let slots = self.question.slots(&terms);
        Label { coverage: slots.len() as f64 / terms.len().max(1) as f64, slots }
    }

    fn read_text(&mut self, text: &'t str, bodies: &mut [Body]) {
        let lines: Vec<&str> = text.lines().collect();
        let Nesting { owners, outer_functions } = Nesting::of(bodies, &lines);
        let mut recent = Phrase::default();
        for (number, (line, owner)) in (1..).zip(lines.into_iter().zip(owners)) {
            if let Some(owner) = owner {
                self.read_line(line, number, &mut recent, &mut bodies[owner]);
            }
        }

        // An inner symbol comes after the one around it, so going backwards hands its lines all the way out.
        let is_generated = is_generated("", text);
        for inner in (0..bodies.len()).rev() {
            let (before, rest) = bodies.split_at_mut(inner);
            let body = &mut rest[0];
            body.is_generated = is_generated;
            if let Some(outer) = outer_functions[inner] {
                body.is_nested = true;
                before[outer].take_in(body);
            }
        }
    }

    /// Without the text, nothing tells which symbol has the rest of the file's terms, so its top level gets them.
    fn read_cards(&mut self, content: &'t Content, bodies: &mut [Body]) {
        for body in bodies {
            if body.symbol.name.is_empty() {
                body.uses.extend(content.file.counts.iter().map(|&(slot, _)| Use { slot, line: 0 }));
            }
            let Some(card) = find(&content.cards, &body.symbol.id) else { continue };
            for text in [&card.signature].into_iter().chain(&card.summary).chain(&card.fields) {
                self.read_line(text, 0, &mut Phrase::default(), body);
            }
        }
    }

    /// `recent` holds the last names before the line, since a message often runs over two.
    fn read_line(&mut self, line: &'t str, number: u32, recent: &mut Phrase, body: &mut Body) {
        let code = line.trim_start_matches([' ', '\t', '}']).trim_start_matches("else ");
        let first_word = &code[..code.find(|letter: char| !letter.is_alphabetic()).unwrap_or(code.len())];
        body.branches += u32::from(BRANCH_WORDS.contains(&first_word));

        for name in words_of(line) {
            let word = self.words.entry(name).or_insert_with(|| {
                let terms = self.lexicon.terms(name);
                let slots = terms.iter().filter_map(|&term| self.question.slot(term)).collect();
                Word { term_count: terms.len() as u32, slots, folded: folded(name) }
            });
            body.length += word.term_count;
            body.uses.extend(word.slots.iter().map(|&slot| Use { slot, line: number }));
            *recent = [recent[1], recent[2], word.folded];
            if self.question.phrases.contains(recent) {
                body.phrases.push(*recent);
            }
        }
    }
}

impl Body {
    fn take_in(&mut self, inner: &Self) {
        self.length += inner.length;
        self.branches += inner.branches;
        self.uses.extend_from_slice(&inner.uses);
        self.phrases.extend_from_slice(&inner.phrases);
    }
}

/// How the symbols of a file lie in it, by their positions among its bodies.
struct Nesting {
    /// For each line, the innermost symbol. The comment above a symbol is that symbol's.
    owners: Vec<Option<usize>>,
    /// For each symbol, the innermost function around it.
    outer_functions: Vec<Option<usize>>,
}

impl Nesting {
    fn of(bodies: &[Body], lines: &[&str]) -> Self {
        let mut nesting = Self { owners: vec![None; lines.len()], outer_functions: Vec::new() };
        let mut open_functions: Vec<usize> = Vec::new();
        for (position, Body { symbol, .. }) in bodies.iter().enumerate() {
            while open_functions.pop_if(|open| bodies[*open].symbol.end_line < symbol.end_line).is_some() {}
            nesting.outer_functions.push(open_functions.last().copied());
            if symbol.kind.is_callable() {
                open_functions.push(position);
            }

            let end = if symbol.name.is_empty() { lines.len() } else { lines.len().min(symbol.end_line as usize) };
            let mut start = if symbol.name.is_empty() { 0 } else { end.min(symbol.start_line.max(1) as usize - 1) };
            let outer = nesting.owners.get(start).copied().flatten();
            while start > 0 && nesting.owners[start - 1] == outer && is_comment(lines[start - 1]) {
                start -= 1;
            }
            nesting.owners[start..end].fill(Some(position));
        }
        nesting
    }
}

fn is_comment(line: &str) -> bool {
    COMMENT_STARTS.iter().any(|start| line.trim_start().starts_with(start))
}
