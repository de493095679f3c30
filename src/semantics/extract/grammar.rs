//! A tree-sitter grammar, with what each kind of node means to the shared code.

use std::borrow::Cow;
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

/// How a node counts in hashes and signatures.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Code,
    Comment,
    /// Punctuation that the shape of the tree already implies, or that formatters add and remove.
    Layout,
    /// Counts only through its children, like redundant parentheses.
    Transparent,
    /// Transparent if it has one child and no semicolon, like a union type with a leading `|`.
    Chain,
    /// A list whose separators mean something, apart from a trailing comma: `[a,,b]`, `[0; n]`.
    Separated,
    /// A list in which a lone trailing comma means something. All tuples hash as one kind of node.
    Tuple,
    /// Counts only through its tokens. Brackets around a Python annotation change how all of it parses.
    Flat,
    /// A string, whichever quotes it has.
    Quoted,
    /// The inside of a string.
    Verbatim,
    /// Text in which white space means nothing.
    Loose,
    /// Code that the grammar leaves as text, such as a C macro's body.
    Unparsed,
    Visibility,
    Decorator,
}

/// What a node does, for the invariants and side effects of a function.
#[derive(Clone, Copy)]
pub enum Action {
    None,
    Call,
    Assert,
    Branch,
    Global,
}

impl Action {
    fn of(rule: &str) -> Self {
        match rule {
            "call"
            | "call_expression"
            | "macro_invocation"
            | "method_invocation"
            | "invocation_expression"
            | "function_call_expression" => Self::Call,
            "assert_statement" => Self::Assert,
            "if_statement" | "if_expression" | "elif_clause" | "if" | "if_modifier" => Self::Branch,
            "global_statement" | "global_declaration" => Self::Global,
            _ => Self::None,
        }
    }
}

pub struct NodeKind {
    pub action: Action,
    pub name: &'static str,
    pub role: Role,
    /// Of the name, which unlike the grammar's own numbers is the same in related grammars.
    pub hash: u32,
}

/// What the parser gets in place of a file's text. It is as long, so offsets hold for both.
pub struct Masked<'s> {
    pub text: Cow<'s, [u8]>,
    /// Each word that is blanked, after the offset of the next token. Hashes still cover them.
    pub hidden_words: Vec<(usize, Range<usize>)>,
}

pub struct Grammar {
    /// Hides what the grammar would misread.
    pub(super) mask: Option<fn(&str) -> Masked>,
    pub language: &'static tree_sitter::Language,
    /// By id; the last is for `ERROR` nodes.
    kinds: Vec<NodeKind>,
    fields: Vec<&'static str>,
}

const LAYOUT: [&str; 7] = ["(", ")", "{", "}", ",", ";", "line_continuation"];

impl Grammar {
    /// `roles` lists, separated by spaces, the rules and tokens that are not plain code.
    pub fn new(language: tree_sitter::Language, roles: &[(Role, &str)]) -> Self {
        let language: &'static _ = Box::leak(Box::new(super::dense::unpacked(language)));
        let kind = |name: &'static str, is_rule: bool| {
            let listed = roles.iter().find(|(_, names)| names.split(' ').any(|n| n == name));
            let role = match listed {
                // TypeScript's `string` is both a literal's rule and a type's keyword.
                Some((Role::Quoted | Role::Flat, _)) if !is_rule => Role::Code,
                Some((role, _)) => *role,
                None if is_rule && name.ends_with("comment") => Role::Comment,
                None if LAYOUT.contains(&name) => Role::Layout,
                None if matches!(name, "for_statement" | "for_clause") => Role::Separated,
                None if name == "parenthesized_expression" => Role::Transparent,
                None => Role::Code,
            };
            let hash = if role == Role::Tuple { 0 } else { xxh3_64(name.as_bytes()) as u32 };
            let name = if is_rule { name } else { "" };
            NodeKind { name, action: Action::of(name), role, hash }
        };
        let kinds = (0..language.node_kind_count() as u16)
            .map(|id| kind(language.node_kind_for_id(id).unwrap_or(""), language.node_kind_is_named(id)))
            .chain([kind("ERROR", true)])
            .collect();
        let fields =
            (0..=language.field_count() as u16).map(|id| language.field_name_for_id(id).unwrap_or("")).collect();
        Self { language, kinds, fields, mask: None }
    }

    pub fn with_mask(self, mask: fn(&str) -> Masked) -> Self {
        Self { mask: Some(mask), ..self }
    }

    pub fn kind(&self, id: u16) -> &NodeKind {
        &self.kinds[usize::from(id).min(self.kinds.len() - 1)]
    }

    pub fn field(&self, id: u16) -> &'static str {
        self.fields[usize::from(id)]
    }
}
