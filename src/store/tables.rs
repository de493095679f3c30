//! Declares the tables of an index. The comments inside `tables!` are the documentation in `schemas/tables.json`.
//!
//! Invariant: each table is sorted by its first column, which holds text.

use arrow::array::ArrayRef;
use arrow::datatypes::Field;

use super::column::{Binary, Column};
pub use super::row::Row;
use super::row::tables;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::{
    Doubt, Ecosystem, EdgeKind, Evidence, FileStatus, ItemType, Kind, Level, LinkState, MemoryType, Param, Problem,
    Provenance, Reason, Visibility, Wire,
};

tables! {
    /// Every file of the tree that the ignore rules keep, indexed or not.
    "files" => FileRow {
        /// Relative to the root, with `/` separators.
        path: FilePath,
        /// Git's object id of the content; empty for symlinks and files named like secrets.
        blob: String,
        /// In bytes, before decoding.
        size: u64,
        /// The language that the extension or `sdl.toml` assigns.
        language: Option<String>,
        /// `partial` files are indexed as far as they parsed; `text` files have no parser.
        status: FileStatus,
        /// Why the file is skipped or partial. Any other file can be `not-utf8` or a `broken-manifest`.
        reason: Option<Reason>,
        /// 0 for a skipped file.
        lines: u32,
        /// What is wrong with its encoding, or with it as a manifest, in words.
        detail: Option<String> = None,
    }

    /// Where each symbol is. A file's top level is the symbol `path:`.
    "symbols" => SymbolRow {
        /// `path:Qualified.name`, with a suffix where that alone would be ambiguous.
        id: SymbolId,
        /// The file that defines it.
        path: FilePath,
        /// The enclosing types and functions and the name, joined by dots.
        qualified: String,
        /// Empty for a file's top level.
        name: String,
        /// A struct or record is a `class`, and a trait an `interface`.
        kind: Kind,
        /// From 1. It includes decorators and attributes, back to the first plain comment among them.
        start_line: u32,
        /// In UTF-8 bytes, from 0.
        start_column: u32,
        /// Inclusive.
        end_line: u32,
        /// Exclusive.
        end_column: u32,
    }

    /// What each symbol declares. No positions, so shifted lines leave this table alone.
    "cards" => CardRow {
        /// The symbol.
        id: SymbolId,
        /// As declared; `internal` means the package or crate.
        visibility: Visibility,
        /// Public, or protected, inside enclosing symbols that are exported too.
        exported: bool,
        /// The declaration on one line, without its body.
        signature: String,
        /// In order, without the receiver (`self`). `kind` is `positional`, `optional`,
        /// `keyword-only`, `variadic` or `keyword-variadic`.
        params: Vec<Param>,
        /// The declared return type, or a variable's declared type.
        returns: Option<String>,
        /// Type parameters as written.
        generics: Vec<String>,
        /// The signatures declared ahead of one implementation, as in TypeScript and Python.
        overloads: Vec<String>,
        /// Decorators, annotations and attributes as written.
        decorators: Vec<String>,
        /// The fields or variants of a type.
        fields: Vec<String>,
        /// The first sentence of the documentation.
        summary: Option<String>,
        /// Up to eight assertions and guards that fail, from the function's own body.
        invariants: Vec<String>,
        /// Up to eight well-known calls in its own body that reach outside the program, as `files: open`.
        side_effects: Vec<String>,
        /// For a field, whether code that makes an instance must give it a value.
        required: bool = false,
    }

    /// What a delta compares. Hashes are 32 bits of an XXH3 of the syntax, whatever its position and
    /// formatting; 0 means that the part is absent.
    "card_hashes" => CardHashRow {
        /// The symbol.
        id: SymbolId,
        /// As in `cards`.
        visibility: Visibility,
        /// The declaration without its name and visibility; for a file's top level, its imports.
        interface: u32,
        /// The body without comments. A type or module leaves out the symbols inside it.
        body: u32,
        /// The words of the documentation.
        doc: u32,
        /// For a type, the body together with its fields and variants, apart from those with code of their own. It is
        /// 0 where `body` covers as much, as it always does in format 1.
        body_with_fields: u32 = 0,
    }

    /// What each symbol uses.
    "edges" => EdgeRow {
        /// The symbol that holds the reference.
        src: SymbolId,
        /// The symbol referred to.
        dst: SymbolId,
        /// A field or variant is used by `read`, `write`, `construct` or `destructure`. `reference` is any other use
        /// as a value. `callback` leads to a function that is handed over to be run, beside any edge that names it.
        kind: EdgeKind,
        /// 0 to 1. Below 0.5 the edge is a candidate, left out of default answers.
        confidence: f64,
        /// What the confidence rests on.
        evidence: Evidence,
        /// The lines of the references, in the file of `src`.
        lines: Vec<u32>,
    }

    /// The same edges by target, without lines, so that shifted lines leave this table alone.
    "reverse_edges" => ReverseEdgeRow {
        /// The symbol referred to.
        dst: SymbolId,
        /// The symbol that holds the reference.
        src: SymbolId,
        /// As in `edges`.
        kind: EdgeKind,
        /// As in `edges`.
        confidence: f64,
    }

    /// Uses whose target is neither found nor known to lie outside the repository, if some symbol has their name.
    /// No lines, so that shifted lines leave this table alone.
    "unresolved" => UnresolvedRow {
        /// The name used.
        name: String,
        /// The file that uses it.
        path: FilePath,
        /// How many of the uses are calls.
        calls: u32,
        /// What stands in the way.
        why: Doubt = Doubt::UnknownReceiver,
        /// How many lines use it.
        uses: u32 = 0,
    }

    /// The same uses by file, with their lines.
    "unresolved_uses" => UnresolvedUseRow {
        /// The file.
        path: FilePath,
        /// The name used.
        name: String,
        /// As in `unresolved`.
        why: Doubt,
        /// From 1.
        lines: Vec<u32>,
    }

    /// What each file imports, and where that leads.
    "imports" => ImportRow {
        /// The file.
        path: FilePath,
        /// The specifier as written, or the dotted path in a language that imports by name.
        module: String,
        /// Where it leads.
        provenance: Provenance,
        /// Of its first import in the file.
        line: u32,
    }

    /// The uses of what is imported from outside the repository.
    "outside_uses" => OutsideUseRow {
        /// The file.
        path: FilePath,
        /// The module or package.
        module: String,
        /// The dotted path from the module to what is used.
        name: String,
        /// From 1.
        lines: Vec<u32>,
    }

    /// What each module of JavaScript, TypeScript, Python and Rust offers to others. A name with several meanings has a
    /// row for each. If neither `symbol` nor `module` is set, the name stands for a value that is no symbol.
    "exports" => ExportRow {
        /// The file.
        path: FilePath,
        /// The name to import, or `default`, or `*` for all that another module exports. An export of a module inside
        /// the file is `module.name`.
        name: String,
        /// What it points at in the repository, at the end of any re-exports.
        symbol: Option<SymbolId>,
        /// The module that it comes from, if the repository does not have that.
        module: Option<String>,
        /// Its dotted path in `module`, unless it is that whole module.
        outside_name: Option<String>,
        /// Whether code outside the package can get at it, under this name or through a re-export.
        reachable: bool,
    }

    /// The packages that the tree's manifests build. C, C++, Ruby and the basic tier have no rows.
    "packages" => PackageRow {
        /// The path of its manifest.
        manifest: FilePath,
        /// Where it would be published.
        ecosystem: Ecosystem,
        /// As a registry knows it.
        name: String,
        /// If the manifest spells it out. For Go it is the major version at the end of the module's path.
        version: Option<String>,
        /// Whether it is a library for others, and no application, example or private part.
        published: bool,
    }

    /// The names that code outside the repository can write, apart from the members of types. A symbol has a row for
    /// each way to name it. C, C++, Ruby and the basic tier have no rows.
    "public_names" => PublicNameRow {
        /// What the name leads to. For a value that is no symbol, it is the top level of the file that exports it.
        symbol: SymbolId,
        /// The `manifest` in `packages`. It is empty in a tree that has no manifest.
        package: String,
        /// What outsiders import: a module, package, namespace or crate.
        module: String,
        /// The dotted path from the module. It is empty for a submodule that offers no name.
        name: String,
        /// The file that exports it under this name, if that is not the symbol's own.
        via: Option<String>,
    }

    /// The names that templates use. Any symbol of such a name may be meant.
    "template_names" => TemplateNameRow {
        /// The name used.
        name: String,
        /// The template.
        path: FilePath,
        /// From 1.
        lines: Vec<u32>,
    }

    /// Symbols by name.
    "names" => NameRow {
        /// The name in lower case.
        term: String,
        /// The symbol.
        id: SymbolId,
        /// As in `symbols`.
        kind: Kind,
    }

    /// The words of each parsed file's path, and of its symbols' names, fields and summaries.
    "words" => WordRow {
        /// In lower case, cut to its stem by the Snowball rules for English.
        word: String,
        /// The file.
        path: FilePath,
        /// How often it occurs there.
        count: u32,
    }

    /// The words of each parsed file's whole text, as hashes. A task's text finds files by them.
    "terms" => TermsRow {
        /// The file.
        path: FilePath,
        /// How many terms it has, with their repeats.
        length: u32,
        /// Its distinct terms with their rough counts, as `docs/format.md` describes.
        terms: Binary,
    }

    /// What each file says of HTTP routes, environment variables and deployment. Readers join the rows
    /// across files; `docs/services.md` has the meaning of the columns for each kind.
    "wiring" => WiringRow {
        /// The file.
        path: FilePath,
        /// From 1.
        line: u32,
        /// What the row states.
        kind: Wire,
        /// The symbol or resource that it is in, as the part of an id after `path:`.
        symbol: String,
        /// An HTTP method, a framework, or a kind of resource.
        verb: String,
        /// A URL's path, or the name of a variable or resource. Never a variable's value.
        name: String,
        /// A router, a request's host, or a resource's namespace.
        owner: String,
        /// A handler or mounted router as written, how a resource needs another, or a resource's hash.
        target: String,
        /// Where `target` is written; 0 if `symbol` itself is the handler, or there is no target.
        target_line: u32,
        /// Whether the file's path has a part in it. Other rows follow from the code alone, and move with it.
        by_path: bool = false,
    }

    /// The last 500 commits, apart from merges. It has rows only in the `history` layer.
    "commits" => CommitRow {
        /// Its id.
        commit: String,
        /// The files that it changed; none if there were over 30, since a sweep relates nothing.
        paths: Vec<String>,
        /// The start of its message, up to the first empty line or 200 characters.
        subject: String = String::new(),
    }

    /// The files changed in the 30 days up to the commit, whether or not they still exist. It has rows only in the `history` layer.
    "churn" => ChurnRow {
        /// The file.
        path: FilePath,
        /// How many commits changed it, apart from merges.
        commits: u32,
    }

    /// What the linker needs from each parsed file; the cache for the next build.
    "facts" => FactsRow {
        /// The file.
        path: FilePath,
        /// An internal encoding that only the same `generator` reads.
        facts: Binary,
    }

    /// The text of every file that is not skipped. Empty with `--no-source`.
    "sources" => SourceRow {
        /// The file.
        path: FilePath,
        /// UTF-8 with `\n` line ends and no byte order mark.
        text: String,
    }

    /// Which texts each block of `sources` cannot hold. Only a large tree has it, and only with its sources.
    "text_filters" => TextFilterRow {
        /// The first file of the block.
        path: FilePath,
        /// The last file of the block.
        last_path: FilePath,
        /// A bit for each short run of bytes in the block, placed by a hash. No bits rule nothing out.
        bits: Binary,
    }

    /// The artifacts that documents define. Like every `spec_` table, it is absent if it has no rows.
    "spec_artifacts" => ItemRow {
        /// Such as `REQ-AUTH-001`.
        id: String,
        /// Its type.
        kind: ItemType,
        /// Without Markdown's marks.
        title: String,
        /// The file that defines it.
        path: FilePath,
        /// From 1.
        line: u32,
        /// As written.
        priority: Option<String>,
        /// Only for a REQ.
        domain: Option<String>,
        /// Only for a REQ.
        layer: Option<String>,
        /// The levels that it is not expected to have.
        waived: Vec<Level>,
        /// Of the words of its definition.
        text_hash: u64,
    }

    /// Which artifact depends on which.
    "spec_links" => ItemLinkRow {
        /// The one that depends.
        source: String,
        /// The one that it depends on.
        target: String,
        /// Such as `implements` or `verifies`.
        relationship: String,
        /// The first file that links them.
        path: FilePath,
        /// From 1.
        line: u32,
    }

    /// The symbols whose comments, decorators or titles name artifacts.
    "spec_refs" => ItemRefRow {
        /// Its id.
        symbol: SymbolId,
        /// Its file.
        path: FilePath,
        /// Of its first mention.
        line: u32,
        /// Whether it is a test or supports one.
        is_test: bool,
        /// The IDs that it names.
        artifacts: Vec<String>,
    }

    /// Dangling references, duplicate IDs and other faults in the specifications.
    "spec_problems" => ProblemRow {
        /// The file.
        path: FilePath,
        /// From 1.
        line: u32,
        /// What is wrong.
        kind: Problem,
        /// The ID concerned; empty for an unreadable file.
        id: String,
        /// The artifact whose text has the reference.
        owner: Option<String>,
        /// In words, to follow the ID.
        detail: String,
    }

    /// The Rust items under `#[cfg(test)]`.
    "spec_test_lines" => TestLinesRow {
        /// The file.
        path: FilePath,
        /// From 1.
        start_line: u32,
        /// Inclusive.
        end_line: u32,
    }

    /// The commits that name artifacts, among the last 50,000. It has rows only in the `spec_history` layer.
    "spec_commits" => ItemCommitRow {
        /// Its id.
        commit: String,
        /// Higher for a newer one.
        position: u32,
        /// The first line of its message.
        subject: String,
        /// The author's name.
        author: String,
        /// The author's date, as in RFC 3339.
        date: String,
        /// The IDs in its subject and `Refs:` lines.
        artifacts: Vec<String>,
        /// The IDs in its `Task:` lines.
        tasks: Vec<String>,
        /// How many files it changed; 0 for a merge, or if the clone cannot tell.
        files: u32,
        /// The first 50 of them.
        paths: Vec<String>,
        /// Those that are indexed code now; none if it changed over 50.
        code_paths: Vec<String>,
    }

    /// What each file says of specifications; the cache for the next build.
    "spec_facts" => RequirementFactsRow {
        /// The file.
        path: FilePath,
        /// An internal encoding that only the same `generator` reads.
        facts: Binary,
    }

    /// The notes in `.sdl-memory`. It is absent if there are none.
    "memories" => MemoryRow {
        /// The `memoryId` of its front matter, or else its file's name.
        id: String,
        /// Its file.
        path: FilePath,
        /// Its type.
        kind: MemoryType,
        /// On one line.
        title: String,
        /// Markdown.
        content: String,
        /// As written.
        tags: Vec<String>,
        /// 0 to 1.
        confidence: f64,
        /// As written; usually RFC 3339.
        created: Option<String>,
        /// What could not be read in its file.
        problem: Option<String>,
    }

    /// What each memory is about. It is absent if it has no rows.
    "memory_links" => MemoryLinkRow {
        /// A symbol's id, a file's path, or a folder's with a final `/`. Where it is now, unless it is gone.
        target: String,
        /// The memory's id.
        memory: String,
        /// The target as the memory's file has it.
        written: String,
        /// As opposed to a file or folder.
        is_symbol: bool,
        /// `changed` and `gone` make the memory stale.
        state: LinkState,
    }

    /// What a language model says of undocumented symbols. Only the `summaries` layer has it. A row
    /// holds only while its hashes are those of the symbol.
    "summaries" => SummaryRow {
        /// The symbol.
        id: SymbolId,
        /// One sentence.
        summary: String,
        /// The name that the endpoint was asked for.
        model: String,
        /// Of the wording that sdl sent.
        prompt_version: u32,
        /// As in `card_hashes`, when the summary was made.
        interface: u32,
        /// The `body_with_fields` of `card_hashes` when the summary was made, or its `body` if that was 0.
        body: u32,
        /// A hash of the names of a type's members other than fields and variants; 0 for a function.
        members: u32,
    }

    /// The cards' embeddings. Only the `vectors` layer has it, whose manifest names the model.
    "vectors" => VectorRow {
        /// The symbol.
        id: SymbolId,
        /// As in `symbols`.
        kind: Kind,
        /// XXH3 of the text that was embedded.
        text_hash: u64,
        /// One signed byte for each dimension, scaled so that the largest is 127 or -127.
        vector: Binary,
    }
}

/// Whether an index has this table even when it has no rows for it.
pub fn is_always_written(table: &str) -> bool {
    let is_of_requirements = table.starts_with("spec_");
    let is_optional =
        [MemoryRow::TABLE, MemoryLinkRow::TABLE, SummaryRow::TABLE, VectorRow::TABLE, TextFilterRow::TABLE]
            .contains(&table);
    TABLES.contains(&table) && !is_of_requirements && !is_optional
}

impl FileRow {
    /// Whether the file was parsed, in whole or in part.
    pub fn has_facts(&self) -> bool {
        matches!(self.status, FileStatus::Parsed | FileStatus::Partial)
    }

    /// Why some or all of the file's symbols may be missing.
    pub fn shortfall(&self) -> Option<Reason> {
        if matches!(self.status, FileStatus::Partial | FileStatus::Skipped) { self.reason } else { None }
    }
}

impl CardHashRow {
    /// The hash of the body, which for a type also covers its fields and variants.
    pub fn whole_body(&self) -> u32 {
        if self.body_with_fields == 0 { self.body } else { self.body_with_fields }
    }
}

impl SymbolRow {
    /// The qualified name of the symbol around it: `Cart` for `Cart.add`. It is empty at the top level.
    pub fn owner_name(&self) -> &str {
        self.qualified.strip_suffix(&self.name).unwrap_or_default().trim_end_matches('.')
    }
}

impl MemoryLinkRow {
    /// Whether the target was found elsewhere than the memory's file says.
    pub fn has_moved(&self) -> bool {
        let written = self.written.trim_end_matches('/').trim_start_matches("./");
        self.state != LinkState::Unchecked && self.target.trim_end_matches('/') != written
    }
}

impl CardRow {
    /// The fields without their types: `total` for `total: int`.
    pub fn field_names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|field| field.split(':').next().unwrap_or(field))
    }
}
