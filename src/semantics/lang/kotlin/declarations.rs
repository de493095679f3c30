//! Sends each declaration to its reader, and holds what those readers share. Packages, imports and type aliases are
//! read here.
//!
//! Invariant: an import binds its name for this file alone, and never for the other files of the package.

use super::Reader;
use super::types::written_type;
use crate::base::kinds::{EdgeKind, Kind, Visibility};
use crate::semantics::extract::{Declaration, Doc, Node, Role, children};
use crate::semantics::facts::{Reach, Space, TOP_LEVEL};
use crate::semantics::lang::jvm::interop::JVM_NAME;
use crate::semantics::lang::{last_segment, without_spaces};

/// A member extension is not called on the class that declares it, but can be imported from there. Of Kotlin's uses,
/// only an import looks in this space.
pub const ONLY_IMPORTED: Space = Space::MACRO;

impl Reader<'_> {
    /// Reads `node` if it is a declaration, and returns whether it is one.
    pub fn declare(&mut self, node: Node) -> bool {
        match (node.kind(), node.child("type_identifier")) {
            ("package_header", _) => {
                self.out.set_package(&dotted_path(node));
                self.out.import_statement(node);
            }
            ("import_header", _) => self.import(node),
            ("class_declaration" | "object_declaration", Some(name)) => self.class(node, name),
            ("companion_object", name) => self.companion(node, name),
            ("enum_entry", _) => self.enum_entry(node),
            ("type_alias", Some(name)) => self.type_alias(node, name),
            ("function_declaration" | "secondary_constructor", _) => self.function(node),
            ("file_annotation", _) => {
                self.jvm_name(TOP_LEVEL, JVM_NAME, node);
                self.annotation_use(node);
            }
            ("property_declaration" | "destructuring_declaration", _) => self.property(node),
            // An accessor is read with the property before it.
            ("getter" | "setter", _) => {}
            _ => return false,
        }
        true
    }

    fn import(&mut self, node: Node) {
        self.out.import_statement(node);
        let path = dotted_path(node);
        self.out.note_import(&path);
        let imported = self.out.absolute(&path, Space::ANY);
        self.out.refer(EdgeKind::Import, imported, node);
        if node.child("wildcard_import").is_some() {
            self.out.wildcard(imported, Reach::Inside);
            return;
        }
        let alias = node.child("import_alias").and_then(Node::first);
        let bound_as = alias.map_or(last_segment(&path), plain_name);
        self.out.define(bound_as, Space::ANY, imported, Reach::Inside);
    }

    fn type_alias(&mut self, node: Node, name: Node) {
        self.out.define_symbol(name.text(), Space::ANY, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(declaration(Kind::Type, node, name, written_type(node)));
        self.type_parameters(node);
        let aliased = self.annotation_of(node);
        self.out.yields(aliased, None);
        self.out.close(open);
    }

    /// Binds `name` to the symbol that opens next. Other files of the package do not see a private top-level name.
    pub fn define_next_symbol(&mut self, name: &str, space: Space, visibility: Visibility) {
        let is_private_to_file = visibility == Visibility::Private && self.out.in_module();
        let reach = if is_private_to_file { Reach::Inside } else { Reach::Both };
        self.out.define_symbol(name, space, self.out.next_symbol(), reach);
    }
}

/// Describes a symbol with its visibility and documentation. Its name loses any backticks.
pub fn declaration<'t>(kind: Kind, node: Node<'t>, name: Node<'t>, body: Option<Node<'t>>) -> Declaration<'t> {
    let modifier = node.child("modifiers").and_then(|modifiers| modifiers.child("visibility_modifier"));
    Declaration {
        name: plain_name(name),
        body,
        visibility: modifier.and_then(|word| word.text().parse().ok()).unwrap_or(Visibility::Public),
        doc: Doc::above(node, &["/**"]),
        ..Declaration::new(kind, node).named(name)
    }
}

pub fn has_modifier(node: Node, word: &str) -> bool {
    children(node.child("modifiers")).any(|modifier| modifier.text() == word)
}

/// The name of a parameter, a variable or an enum entry, which is empty if the source lacks it.
pub fn simple_name<'t>(node: Node<'t>) -> &'t str {
    node.child("simple_identifier").map_or("", plain_name)
}

/// The text of a name, without any backticks.
pub fn plain_name<'t>(name: Node<'t>) -> &'t str {
    name.text().trim_matches('`')
}

/// The node after the first `=` among `tokens`. A comma ends the search, since it starts the next parameter.
pub fn after_equals<'t>(mut tokens: impl Iterator<Item = Node<'t>>) -> Option<Node<'t>> {
    let mark = tokens.find(|token| matches!(token.text(), "=" | ","))?;
    if mark.text() == "," {
        return None;
    }
    tokens.find(|token| token.role() != Role::Comment)
}

/// The `a.b.c` of a `package` or `import` line.
fn dotted_path(header: Node) -> String {
    without_spaces(header.first().map_or("", Node::text)).replace('`', "")
}
