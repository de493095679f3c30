//! Reads imports, classes, properties and constants. Functions and methods are in `functions`.
//!
//! Invariant: a property is bound with its `$`, so it never collides with a constant or a method of the same name.

use super::types::{ANY_VARIABLE, documented_type};
use super::{Reader, doc_above, dotted};
use crate::base::kinds::{EdgeKind, Kind, Visibility};
use crate::semantics::extract::{Declaration, Members, Node, children};
use crate::semantics::facts::{ExprId, Reach, Space};
use crate::semantics::lang::{Walk, last_segment};

/// Describes a symbol with its visibility and documentation.
pub fn declaration(kind: Kind, node: Node) -> Declaration {
    let written = node.child("visibility_modifier").and_then(|word| word.text().to_lowercase().parse().ok());
    let visibility = written.unwrap_or(Visibility::Public);
    Declaration { visibility, doc: doc_above(node), ..Declaration::new(kind, node) }
}

impl Reader<'_> {
    /// Reads `node` if it is a declaration, and returns whether it is one.
    pub fn declare(&mut self, node: Node) -> bool {
        match node.kind() {
            "namespace_use_declaration" => self.import(node),
            "class_declaration" | "trait_declaration" | "interface_declaration" | "enum_declaration" => {
                self.class(node);
            }
            // This is the `use` of traits inside a class.
            "use_declaration" => self.bases(node, EdgeKind::Extends),
            "function_definition" | "method_declaration" => self.function(node),
            "enum_case" => self.enum_case(node),
            "property_declaration" => self.properties(node),
            "const_declaration" => self.constants(node),
            _ => return false,
        }
        true
    }

    /// Reads `use App\User as Person;`, `use function App\helper;` or the group `use App\{User, Post};`.
    fn import(&mut self, node: Node) {
        self.out.import_statement(node);
        let prefix = node.child("namespace_name").map_or(String::new(), |prefix| format!("{}\\", prefix.text()));
        let group = node.field("body").unwrap_or(node);
        for clause in group.children().filter(|part| part.kind() == "namespace_use_clause") {
            let keyword = clause.field("type").or(node.field("type"));
            let space = match keyword.map(Node::text) {
                Some("function") => Space::CALL,
                Some(_) => Space::VALUE,
                None => Space::TYPE,
            };
            let written = format!("{prefix}{}", clause.first().map_or("", Node::text));
            let path = dotted(written.trim_start_matches('\\'));
            let imported = self.out.absolute(&path, space);
            self.out.refer(EdgeKind::Import, imported, clause);
            let bound_as = clause.field("alias").map_or(last_segment(&path), Node::text);
            self.out.define(bound_as, space, imported, Reach::Inside);
        }
    }

    /// Reads a class, which may be anonymous, or a trait, an interface or an enum. Returns an instance of it.
    pub fn class(&mut self, node: Node) -> ExprId {
        let kind = match node.kind() {
            "interface_declaration" => Kind::Interface,
            "enum_declaration" => Kind::Enum,
            _ => Kind::Class,
        };
        self.out.define_symbol(node.text_of("name"), Space::TYPE, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(declaration(kind, node));
        let outer_class = std::mem::replace(&mut self.class, open.id);
        self.visit_field(node, "attributes");
        self.out.enter_members(Members::Hidden);
        self.class_contents(node);
        let instance = self.out.instance_of(open.id);
        self.class = outer_class;
        self.out.close(open);
        instance
    }

    fn class_contents(&mut self, class: Node) {
        let members = children(class.field("body"));
        // A trait's methods win over inherited ones, so traits come first among the bases.
        for trait_use in members.clone().filter(|member| member.kind() == "use_declaration") {
            self.visit(trait_use);
        }
        if let Some(clause) = class.child("base_clause") {
            self.bases(clause, EdgeKind::Extends);
        }
        if let Some(clause) = class.child("class_interface_clause") {
            self.bases(clause, EdgeKind::Implements);
        }
        for member in members.filter(|member| member.kind() != "use_declaration") {
            self.visit(member);
        }
    }

    /// Adds each name after `extends`, `implements` or `use` to the bases of the open class.
    fn bases(&mut self, clause: Node, edge: EdgeKind) {
        for name in clause.children().filter(|name| name.kind().ends_with("name")) {
            let class = self.named(name.text(), Space::TYPE);
            self.out.refer(edge, class, name);
            let base = self.out.instance(class);
            self.out.base(base);
        }
    }

    fn enum_case(&mut self, node: Node) {
        let name = node.text_of("name");
        let value = self.out.instance_of(self.class);
        self.out.bind(name, Space::VALUE, value);
        self.out.field(name, None);
    }

    /// Reads `private int $x = 0, $y = 0;`, whose properties share one type.
    fn properties(&mut self, node: Node) {
        let doc = doc_above(node);
        let value = self.declared_type(node.field("type"), documented_type(&doc, "@var", ANY_VARIABLE), node);
        for property in node.children().filter(|part| part.kind() == "property_element") {
            let name = property.text_of("name");
            self.visit_field(property, "default_value");
            self.out.bind(name, Space::VALUE, value);
            self.out.field(name, node.field("type"));
        }
        self.visit_optional(node.child("property_hook_list"));
    }

    /// Reads `const MIN = 0, MAX = 9;`. A constant spans the whole statement only if it is alone in it.
    fn constants(&mut self, statement: Node) {
        let constants: Vec<Node> = statement.children().filter(|part| part.kind() == "const_element").collect();
        for &constant in &constants {
            let Some(name) = constant.first() else { continue };
            let value = constant.children().nth(1);
            let extent = if constants.len() == 1 { statement } else { constant };
            self.out.define_symbol(name.text(), Space::VALUE, self.out.next_symbol(), Reach::Both);
            let shared = declaration(Kind::Constant, statement).named(name);
            let open = self.out.open(Declaration { node: extent, outer: extent, body: value, ..shared });
            self.visit_optional(value);
            self.out.close(open);
        }
    }
}
