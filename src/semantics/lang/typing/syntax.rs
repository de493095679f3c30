//! Defines how a language says which of its nodes are which construct, and finds the parts of those constructs.
//!
//! Invariant: the parts are found by the field names and tokens that the grammars share. A part that is not found makes
//! a term unknown, and never wrong.

use crate::semantics::extract::{Node, Role};
use crate::semantics::facts::{Sort, TypeRules};

pub struct TypedSyntax {
    pub rules: &'static TypeRules,
    /// The kinds of node of each construct, separated by spaces.
    pub constructs: &'static [(Construct, &'static str)],
    /// A test or an assignment can give a variable a more exact type than the declared one.
    pub narrows: bool,
    /// An assignment can give a variable any other type.
    pub variables_change_type: bool,
    /// The first assignment to a name declares it, and only a function with annotations has its types checked.
    pub is_gradual: bool,
    /// A pattern may name fewer items than its tuple has.
    pub unpacks_prefixes: bool,
    /// The word that lets a function wait.
    pub async_word: &'static str,
    /// Only such a function may call another.
    pub async_spreads: bool,
    /// The words that keep a field from being assigned.
    pub read_only_words: &'static str,
    /// The decorators that leave the types of a function alone. `None` means that all do.
    pub plain_decorators: Option<&'static str>,
    /// The language's own wrappers, each with the variants by which a pattern shows it.
    pub wrapper_patterns: &'static [(&'static str, &'static str)],
}

impl TypedSyntax {
    pub const fn new(rules: &'static TypeRules, constructs: &'static [(Construct, &'static str)]) -> Self {
        Self {
            rules,
            constructs,
            narrows: false,
            variables_change_type: false,
            is_gradual: false,
            unpacks_prefixes: false,
            async_word: "async",
            async_spreads: false,
            read_only_words: "",
            plain_decorators: None,
            wrapper_patterns: &[],
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Construct {
    Name,
    /// `owner.name`.
    Member,
    Call,
    /// A list of arguments.
    Arguments,
    /// An argument that wraps its value, perhaps with a label.
    Argument,
    /// A macro whose arguments are left as tokens.
    Macro,
    Literal(Sort),
    /// A literal that is an integer or a fraction.
    Number,
    Null,
    /// It has the value of its last child, as brackets do.
    Last,
    /// It has the value of one of its branches.
    Branches,
    /// Its first child is evaluated after the clauses that follow it.
    Comprehension,
    Binary,
    Unary,
    Await,
    /// Rust's `?`.
    Try,
    /// A cast or a literal, whose type is written.
    Typed,
    Index,
    Tuple,
    List,
    /// A function, a lambda, or any other code that `return` leaves.
    Function,
    /// It declares variables or fields, which may have a type and a value.
    Variable,
    Parameter,
    /// Several names or places that take the items of one value.
    Pattern,
    /// Several names that take the members of one value.
    MemberPattern,
    Assignment,
    Return,
    /// It has a condition.
    Test,
    /// A loop over the items of a value.
    Loop,
    /// `key: value` in a literal, or a name that is both.
    Entry,
    /// The items of a value, one by one, as in `[...items]`.
    Spread,
    /// It compares a value with that of each case.
    Switch,
    /// It tests a value against a pattern, as `if let` does.
    PatternTest,
    /// Code that the grammar is known to group wrongly.
    Misread,
}

/// The children, with a keyword such as `this` that has no node of its own.
pub fn operands(node: Node) -> Vec<Node> {
    let is_operand = |part: &Node| match part.kind() {
        "" => matches!(part.text(), "this" | "base" | "nil" | "null"),
        _ => part.role() != Role::Comment,
    };
    node.tokens().filter(is_operand).collect()
}

/// The first child after one of some tokens.
pub fn after_token<'t>(node: Node<'t>, tokens: &[&str]) -> Option<Node<'t>> {
    let token = node.tokens().find(|token| token.kind().is_empty() && tokens.contains(&token.text()))?;
    token.following().find(|next| next.role() != Role::Comment)
}

/// The first few children, where modifiers and a type stand. To look no further keeps a long list from being slow.
pub fn leading_tokens(node: Node) -> impl Iterator<Item = Node> {
    const MAX_LEADING: usize = 8;
    node.tokens().take(MAX_LEADING)
}

/// The first of some fields that a node has.
pub fn any_field<'t>(node: Node<'t>, fields: &[&str]) -> Option<Node<'t>> {
    fields.iter().find_map(|field| node.field(field))
}

/// The innermost node that has all the text of `node`.
pub fn unwrapped(mut node: Node) -> Node {
    while let Some(inner) = node.first()
        && inner.text().len() == node.text().len()
    {
        node = inner;
    }
    node
}

/// The `name` in `owner.name` and `owner.name<T>`.
pub fn member_name(node: Node) -> Option<Node> {
    let last = node.children().last()?;
    Some(if last.is_leaf() { last } else { last.first().unwrap_or(last) })
}

/// The text between the first two operands.
pub fn operator<'t>(left: Node<'t>, right: Node<'t>) -> &'t str {
    left.source_between(left.end(), right.start()).trim()
}

/// The type that a variable, parameter or field is declared with.
pub fn written_type(node: Node) -> Option<Node> {
    let written = match node.child("type_annotation") {
        Some(annotation) => annotation,
        None => after_token(node, &[":"]).or(node.field("type"))?,
    };
    if written.text().starts_with(':') { written.first() } else { Some(written) }
}

/// Whether a member is declared in one alternative, as in `{ kind: "open" } | { kind: "closed" }`. One symbol then
/// stands for the members of that name in all of them.
pub fn is_in_one_of_several_types(member: Node) -> bool {
    let is_part_of_type = |node: &Node| node.kind().contains("type") || node.kind() == "property_signature";
    let mut around = member.ancestors().take_while(is_part_of_type);
    around.any(|node| match node.kind() {
        "union_type" => !leading_tokens(node).any(|option| option.kind() == "literal_type"),
        kind => kind == "conditional_type",
    })
}

/// Whether a word is among the modifiers of a declaration.
pub fn has_word(node: Node, word: &str) -> bool {
    node.tokens().any(|part| {
        let holds_modifiers = part.kind().contains("modifier") || part.kind().starts_with("binding_pattern");
        let is_keyword = part.kind().is_empty() || holds_modifiers || part.kind() == "value_binding_pattern";
        (is_keyword && part.text() == word) || (holds_modifiers && part.tokens().any(|inner| inner.text() == word))
    })
}
