//! Tells what a word is from the syntax around it.
//!
//! Invariant: only a few nodes and bytes around the word are looked at, so a file with many matches takes linear time.

use std::ops::Range;

use crate::base::text::{is_in_word, last_word, qualifier_before};
use crate::semantics::extract::{Claim, Node, Role, children};

/// No shape depends on a node that is farther above the word than this.
const MAX_ANCESTORS: usize = 16;
/// So much of a word's line is read back from the word.
const MAX_BYTES_BEFORE: usize = 200;
/// What these functions are given is shown to people, and names nothing.
const SHOWING_TEXT: &str = "print println puts log debug info warn warning error describe context it test t _ __";
/// The words that a statement or a clause of SQL starts with.
const STARTING_QUERIES: &str = "select insert update delete with from join where";

/// What a name is in the place where it stands.
pub enum Shape {
    /// It follows `.`, `->` or `::`. In `shop.cart.total`, the `root` is `shop` and the `receiver` is `cart`.
    Member {
        root: String,
        receiver: String,
    },
    /// It stands alone in code.
    Bare,
    /// It stands alone among the tokens of a macro.
    InMacro,
    /// It is the key of a literal, as in `{ total: 0 }`.
    Key,
    /// It is a whole string that is passed, listed or used as a key, as in `data["total"]`.
    Quoted {
        is_in_decorator: bool,
    },
    /// It is a string that is only kept or compared, or a parameter of a URL in one, and can name only data.
    Data,
    /// It starts a string and has a member after it, as `Cart` does in `"Cart.owner_id"`.
    StartOfPath,
    /// It is in the path of an import, as `Size` is in `import shop.Size.SMALL`.
    InImport {
        qualifier: String,
    },
    /// It is in the closing tag of an element that opens on the given line.
    ClosingTag {
        opening_line: u32,
    },
    /// It is inside a string of SQL.
    InQuery,
    /// It is inside a string and follows another name, as in `"shop.Cart.total"`.
    InPath {
        qualifier: String,
    },
    /// It is declared by a `@method` or `@property` line of a doc comment.
    DocTag,
    Prototype(Prototype),
}

/// The declaration of a function or variable that C or C++ defines elsewhere.
pub struct Prototype {
    /// The name of the class that it stands in. It is empty outside any.
    pub class: String,
    /// How many parameters it has. A variable has no count.
    pub parameters: Option<usize>,
    /// Whether it is `static`, and so means a definition of the same file unless it is in a class.
    pub is_static: bool,
}

pub(super) fn is_prose(node: Node) -> bool {
    is_in_comment(node) || is_string(node)
}

fn is_in_comment(node: Node) -> bool {
    outwards(node).any(|outer| outer.role() == Role::Comment || outer.claimed() == Claim::Doc)
}

/// The shape of the `word` of `text` that lies in `node`. It is `None` if the word cannot be a use of any symbol.
pub(super) fn of(node: Node, text: &str, word: Range<usize>) -> Option<Shape> {
    let before = &text[..word.start];
    if is_in_comment(node) {
        return if ends_in_doc_tag(before) { Some(Shape::DocTag) } else { None };
    }
    if let Some(literal) = outwards(node).take_while(|outer| is_string(*outer)).last() {
        return of_string(literal, text, word);
    }
    let is_whole_name = is_name(node) && node.start() == word.start && node.end() == word.end;
    // With a sigil before it, the word is a variable's name.
    if (!is_whole_name && node.role() != Role::Unparsed) || before.ends_with('$') {
        return None;
    }
    if outwards(node).any(names_package) {
        return Some(Shape::InImport { qualifier: qualifier_before(before)?.to_owned() });
    }
    let is_in_quotes = node.role() == Role::Unparsed && line_before(before).matches('"').count() % 2 == 1;
    if is_in_quotes {
        return None;
    }
    if let Some(tag) = outwards(node).find(|outer| outer.kind() == "jsx_closing_element") {
        return Some(Shape::ClosingTag { opening_line: tag.parent()?.line() });
    }
    if follows_member_operator(node, before) {
        let chain = node.parent().map_or("", Node::text);
        let root = chain.split(|letter| !is_in_word(letter)).next().unwrap_or_default();
        let receiver = qualifier_before(before).unwrap_or_default();
        return Some(Shape::Member { root: root.to_owned(), receiver: receiver.to_owned() });
    }
    if node.role() == Role::Unparsed || node.parent().is_some_and(|parent| parent.kind() == "token_tree") {
        return Some(Shape::InMacro);
    }
    if is_key(node) {
        return Some(Shape::Key);
    }
    if let Some(prototype) = prototype_named_by(node) {
        return Some(Shape::Prototype(prototype));
    }
    // What is left in these places declares a parameter or the like, or is the label of an argument.
    let is_declared = matches!(node.field_name(), "name" | "declarator" | "label" | "pattern")
        || node.parent().is_some_and(|parent| parent.kind().contains("parameter") || parent.kind().contains("label"));
    if is_declared { None } else { Some(Shape::Bare) }
}

/// A node and those around it, innermost first.
fn outwards(node: Node) -> impl Iterator<Item = Node> {
    node.and_ancestors().take(MAX_ANCESTORS)
}

fn is_name(node: Node) -> bool {
    let kind = node.kind();
    kind.contains("identifier") || kind.ends_with("name") || matches!(kind, "constant" | "hash_key_symbol" | "word")
}

fn is_string(node: Node) -> bool {
    let kind = node.kind();
    let is_symbol = matches!(kind, "simple_symbol" | "delimited_symbol" | "bare_symbol");
    is_symbol || ["string", "heredoc", "nowdoc"].iter().any(|part| kind.contains(part))
}

/// Whether the words in a node are the path of a package, which the linker has followed as a whole.
fn names_package(node: Node) -> bool {
    let kind = node.kind();
    ["import", "package_", "using_directive", "namespace_use", "namespace_name", "use_declaration"]
        .iter()
        .any(|start| kind.starts_with(start))
}

fn follows_member_operator(node: Node, before: &str) -> bool {
    let mut before = line_before(before).trim_end();
    if before.is_empty() {
        // The operator may end the line above, but so may the full stop of a comment.
        before = node.preceding().next().filter(|token| token.kind().is_empty()).map_or("", Node::text);
    }
    (before.ends_with('.') && !before.ends_with("..")) || before.ends_with("::") || before.ends_with("->")
}

fn is_key(node: Node) -> bool {
    let in_anonymous_object = node.parent().is_some_and(|parent| parent.kind().starts_with("anonymous_object"));
    node.field_name() == "key" || node.kind().starts_with("shorthand_property") || in_anonymous_object
}

/// The end of the last line of `before`.
fn line_before(before: &str) -> &str {
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(MAX_BYTES_BEFORE))..];
    near.rsplit('\n').next().unwrap_or_default()
}

/// Whether the word after `before` is in a `@method` or `@property` line, ahead of any parameters.
fn ends_in_doc_tag(before: &str) -> bool {
    let line = line_before(before);
    (line.contains("@method ") && !line.contains('(')) || (line.contains("@property") && line.ends_with('$'))
}

fn of_string(literal: Node, text: &str, word: Range<usize>) -> Option<Shape> {
    if outwards(literal).any(|outer| names_package(outer) || outer.kind() == "preproc_include") || is_shown(literal) {
        return None;
    }
    let before = text.get(literal.start()..word.start)?;
    let after = text.get(word.end..literal.end())?;
    if is_query(literal.text()) {
        return Some(Shape::InQuery);
    }
    if let Some(qualifier) = qualifier_before(before) {
        return Some(Shape::InPath { qualifier: qualifier.to_owned() });
    }
    // A minus before a field's name reverses an order, and what follows a dot or colon is looked up in the field.
    let starts_string = matches!(before, "" | ":" | "\"" | "'" | "`" | "\"-" | "'-");
    let ends_string = matches!(after, "" | "\"" | "'" | "`");
    let starts_path = after.strip_prefix(['.', ':']).is_some_and(|rest| rest.starts_with(is_in_word));
    let is_in_query = before.ends_with(['?', '&']) && after.starts_with('=');
    if is_in_query {
        return Some(Shape::Data);
    }
    if starts_string && starts_path {
        return Some(Shape::StartOfPath);
    }
    if !starts_string || !ends_string {
        return None;
    }
    let holder = literal.parent()?.kind();
    if ["declarator", "assignment", "binary", "comparison", "return"].iter().any(|part| holder.contains(part)) {
        return Some(Shape::Data);
    }
    Some(Shape::Quoted { is_in_decorator: outwards(literal).any(|outer| outer.role() == Role::Decorator) })
}

/// Whether a string starts as SQL does. A sentence such as "Select a file" has its first letter alone in capitals.
fn is_query(literal: &str) -> bool {
    let start = &literal[..literal.floor_char_boundary(MAX_BYTES_BEFORE)];
    let mut words = start.split(|letter| !is_in_word(letter)).filter(|word| word.len() > 1);
    let Some(first) = words.next() else { return false };
    let is_among = |listed: &str, word: &str| listed.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(word));
    let is_shouted = !first.contains(char::is_lowercase);
    let has_clause = !first.contains(char::is_uppercase) && words.clone().any(|word| is_among("from into set", word));
    is_among(STARTING_QUERIES, first) && words.next().is_some() && (is_shouted || has_clause)
}

/// Whether a string is a message or a title, going by the function that it is given to.
fn is_shown(literal: Node) -> bool {
    let Some(arguments) = outwards(literal).skip(1).take(2).find(|outer| outer.kind().contains("argument")) else {
        return false;
    };
    let callee = last_word(literal.source_between(0, arguments.start()).trim_end_matches('('));
    SHOWING_TEXT.split(' ').any(|name| name.eq_ignore_ascii_case(callee))
}

fn prototype_named_by(name: Node) -> Option<Prototype> {
    let mut parameters = None;
    let mut declaration = name.parent()?;
    if name.field_name() != "declarator" && declaration.kind() != "reference_declarator" {
        return None;
    }
    if declaration.kind() == "function_declarator" {
        let list = declaration.field("parameters");
        let is_variadic = list.is_some_and(|list| list.has_token("..."));
        let written = children(list).filter(|parameter| parameter.text() != "void").count();
        parameters = Some(written + usize::from(is_variadic));
    }
    while declaration.kind().ends_with("_declarator") {
        declaration = declaration.parent()?;
    }
    if !matches!(declaration.kind(), "declaration" | "field_declaration") {
        return None;
    }
    let has_specifier = |word: &str| {
        let mut specifiers = declaration.children().take_while(|child| child.field_name() != "declarator");
        specifiers.any(|child| child.text() == word)
    };
    if parameters.is_none() && !has_specifier("extern") {
        return None;
    }
    let is_friend = declaration.parent().is_some_and(|parent| parent.kind() == "friend_declaration");
    let class = match outwards(declaration).find(|outer| outer.kind().ends_with("_specifier")) {
        Some(class) if !is_friend => last_word(class.text_of("name").split('<').next().unwrap_or_default()),
        _ => "",
    };
    Some(Prototype { class: class.to_owned(), parameters, is_static: has_specifier("static") })
}
