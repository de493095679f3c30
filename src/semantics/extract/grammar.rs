//! Pairs a tree-sitter grammar with what each kind of node means to the code that all languages share.
//!
//! Invariant: a kind's role, action and hash follow from its name, never from the grammar's own numbering, so related
//! grammars such as TypeScript and TSX hash the same code alike.

use std::borrow::Cow;
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use super::dense;
use super::node::Node;

/// The tokens that are [`Role::Layout`] unless a language says otherwise.
const USUAL_LAYOUT: [&str; 7] = ["(", ")", "{", "}", ",", ";", "line_continuation"];

/// How a node counts in hashes and signatures. The aim is that reformatting code changes no hash.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// An ordinary node, whose kind and contents both count.
    Code,
    /// A comment. It is left out of hashes and signatures, and may be documentation.
    Comment,
    /// Punctuation that the shape of the tree already implies, or that formatters add and remove.
    Layout,
    /// A node that counts only through its children, like redundant parentheses.
    Transparent,
    /// A node that is transparent if it has one child and no semicolon, like a union type with a leading `|`.
    Chain,
    /// A list whose separators mean something, apart from a trailing comma: `[a,,b]`, `[0; n]`.
    Separated,
    /// A list in which a lone trailing comma means something: `(a,)`. All tuples hash as one kind of node.
    Tuple,
    /// A node that counts only through its tokens. Brackets around a Python annotation change how all of it parses.
    Flat,
    /// A string, which hashes the same whichever quotes it has.
    Quoted,
    /// The inside of a string.
    Verbatim,
    /// Text in which white space means nothing.
    Loose,
    /// Code that the grammar leaves as text, such as a C macro's body.
    Unparsed,
    /// A modifier such as `pub`. It is left out of the interface hash, because visibility is compared by itself.
    Visibility,
    /// A decorator, annotation or attribute. It belongs to the declaration that it stands before or in.
    Decorator,
}

/// What a node does, as far as the invariants and side effects of a function are concerned.
#[derive(Clone, Copy)]
pub enum Action {
    None,
    Call,
    Assert,
    Branch,
    /// A statement such as Python's `global counter`.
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

/// What all nodes of one kind have in common.
pub struct NodeKind {
    pub action: Action,
    /// The name of the grammar rule. It is empty for keywords and punctuation.
    pub name: &'static str,
    pub role: Role,
    /// The hash of the rule's name or the token's spelling.
    pub hash: u32,
}

impl NodeKind {
    /// A kind that the grammar names, such as `if_statement`.
    fn of_rule(name: &'static str, roles: &[(Role, &str)]) -> Self {
        let role = match listed_role(name, roles) {
            Some(role) => role,
            None if name.ends_with("comment") => Role::Comment,
            None => usual_role(name),
        };
        Self { name, action: Action::of(name), role, hash: kind_hash(name, role) }
    }

    /// A keyword or punctuation mark.
    fn of_token(spelling: &str, roles: &[(Role, &str)]) -> Self {
        let role = match listed_role(spelling, roles) {
            // TypeScript's `string` is both a literal's rule and a type's keyword.
            Some(Role::Quoted | Role::Flat) => Role::Code,
            Some(role) => role,
            None => usual_role(spelling),
        };
        Self { name: "", action: Action::None, role, hash: kind_hash(spelling, role) }
    }
}

fn listed_role(name: &str, roles: &[(Role, &str)]) -> Option<Role> {
    let (role, _) = roles.iter().find(|(_, names)| names.split(' ').any(|listed| listed == name))?;
    Some(*role)
}

fn usual_role(name: &str) -> Role {
    match name {
        "for_statement" | "for_clause" => Role::Separated,
        "parenthesized_expression" => Role::Transparent,
        _ if USUAL_LAYOUT.contains(&name) => Role::Layout,
        _ => Role::Code,
    }
}

fn kind_hash(name: &str, role: Role) -> u32 {
    if role == Role::Tuple { 0 } else { xxh3_64(name.as_bytes()) as u32 }
}

/// What the parser gets in place of a file's text, with the parts that the grammar would misread blanked out.
pub struct Masked<'s> {
    /// It must be exactly as long as the file's text, so that offsets hold for both.
    pub text: Cow<'s, [u8]>,
    /// The blanked words that hashes should still cover, in source order. Each is the offset of the token that follows
    /// the word, and the range of the word itself.
    pub hidden_words: Vec<(usize, Range<usize>)>,
}

/// A language's parser tables and node kinds. It is costly to make and is never freed, so keep it in a static.
pub struct Grammar {
    /// Hides what the grammar would misread.
    pub(super) mask: Option<fn(&str) -> Masked>,
    /// Whether hashes cover the text that lies between the nodes of a tree.
    pub(super) hashes_gaps: bool,
    /// Hides more, for a second try at a text that did not parse.
    pub(super) repair: Option<fn(Node, &mut Masked)>,
    pub language: &'static tree_sitter::Language,
    /// The kinds in the order of tree-sitter's ids, and then one for `ERROR` nodes.
    kinds: Vec<NodeKind>,
    /// The names of fields in the order of tree-sitter's ids. The first is empty, and stands for no field.
    fields: Vec<&'static str>,
}

impl Grammar {
    /// `roles` lists the rules and tokens that are not plain code, separated by spaces:
    /// `&[(Role::Quoted, "string char_literal")]`.
    ///
    /// Rules whose names end in `comment`, round and curly brackets, commas, semicolons, `parenthesized_expression`
    /// and the header of a `for` loop get their roles without being listed.
    pub fn new(language: tree_sitter::Language, roles: &[(Role, &str)]) -> Self {
        let language: &'static tree_sitter::Language = Box::leak(Box::new(dense::unpacked(language)));

        let mut kinds = Vec::with_capacity(language.node_kind_count() + 1);
        for id in 0..language.node_kind_count() as u16 {
            let name = language.node_kind_for_id(id).unwrap_or("");
            if language.node_kind_is_named(id) {
                kinds.push(NodeKind::of_rule(name, roles));
            } else {
                kinds.push(NodeKind::of_token(name, roles));
            }
        }
        kinds.push(NodeKind::of_rule("ERROR", roles));

        let field_ids = 0..=language.field_count() as u16;
        let fields = field_ids.map(|id| language.field_name_for_id(id).unwrap_or("")).collect();
        Self { language, kinds, fields, mask: None, hashes_gaps: true, repair: None }
    }

    /// Has the parser read what `mask` makes of each text. Nodes still give the original text.
    pub fn with_mask(self, mask: fn(&str) -> Masked) -> Self {
        Self { mask: Some(mask), hashes_gaps: false, ..self }
    }

    /// Like [`Self::with_mask`], for a mask that hides only code. Hashes cover all that it hides, so it need not list
    /// any words.
    pub fn with_mask_of_code(self, mask: fn(&str) -> Masked) -> Self {
        Self { mask: Some(mask), ..self }
    }

    /// Has the parser try again after a syntax error. `repair` gets the root of the faulty tree, and changes the text
    /// as a mask does. It may guess, since the second tree is kept only if it is the better one.
    pub fn with_repair(self, repair: fn(Node, &mut Masked)) -> Self {
        Self { repair: Some(repair), ..self }
    }

    /// The kind that tree-sitter gives this id. The ids of error nodes lie beyond all others.
    pub fn kind(&self, id: u16) -> &NodeKind {
        let error_kind = self.kinds.len() - 1;
        &self.kinds[usize::from(id).min(error_kind)]
    }

    /// The name of the field that tree-sitter gives this id.
    pub fn field(&self, id: u16) -> &'static str {
        self.fields[usize::from(id)]
    }
}
