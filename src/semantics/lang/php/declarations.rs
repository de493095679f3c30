//! Reads classes, traits, interfaces and enums with their constants. Properties are in `properties`, and functions and
//! methods in `functions`.
//!
//! Invariant: a class's traits come first among its bases, because their methods win over inherited ones. `parent::`
//! therefore goes straight to the class after `extends`, and never through those bases.

use rustc_hash::FxHashSet;

use super::names::is_name;
use super::types::{ELEMENT, is_collection, leading_type, tag_of};
use super::{Reader, doc_above};
use crate::base::kinds::{EdgeKind, Kind, Visibility};
use crate::semantics::extract::{Declaration, Doc, Members, Node, children};
use crate::semantics::facts::{ExprId, NameHash, Reach, Space, SymbolIndex, UNKNOWN, special};
use crate::semantics::frameworks::reading;
use crate::semantics::lang::Walk;

/// The class, trait, interface or enum that is being read. Outside any, it stands for the top level.
#[derive(Default)]
pub struct Class {
    pub id: SymbolIndex,
    /// The class that it extends.
    pub parent: ExprId,
    /// Whether a property that it does not declare may be declared by a base, or by a class that uses it as a trait.
    pub may_share_properties: bool,
    /// The properties that it declares anywhere in its body.
    pub properties: FxHashSet<NameHash>,
    /// Those of its properties whose declarations do not say what they hold.
    pub untyped_properties: FxHashSet<SymbolIndex>,
    /// Its methods and constants, which can have the same names as properties.
    pub other_members: FxHashSet<NameHash>,
}

impl Class {
    fn new(id: SymbolIndex, node: Node) -> Self {
        let may_share_properties = node.kind() == "trait_declaration" || node.child("base_clause").is_some();
        let mut class = Self { id, may_share_properties, ..Self::default() };
        for member in children(node.field("body")) {
            class.may_share_properties |= member.kind() == "use_declaration";
            if member.kind() == "method_declaration" {
                class.other_members.insert(NameHash::of(member.text_of("name")));
            }
            for part in member.children().chain(children(member.field("parameters"))) {
                if matches!(part.kind(), "property_element" | "property_promotion_parameter") {
                    class.properties.insert(NameHash::of(part.text_of("name").trim_start_matches(['&', '$'])));
                } else if part.kind() == "const_element" {
                    class.other_members.insert(NameHash::of(part.first().map_or("", Node::text)));
                }
            }
        }
        class
    }
}

/// Describes a symbol with its visibility and documentation. A `private(set)` does not limit who can read it.
pub fn declaration(kind: Kind, node: Node) -> Declaration {
    let mut modifiers = node.children().filter(|part| part.kind() == "visibility_modifier");
    let visibility = modifiers.find_map(|word| word.text().to_lowercase().parse().ok()).unwrap_or(Visibility::Public);
    Declaration { visibility, doc: doc_above(node), ..Declaration::new(kind, node) }
}

/// The `Repository<User>` of a line such as `@extends Repository<User>`, for the base `Repository`.
fn documented_base<'d>(doc: &'d Doc, base: &str) -> Option<&'d str> {
    let lines = doc.text.lines().filter_map(tag_of);
    let of_bases =
        lines.filter(|(tag, _)| matches!(tag.trim_start_matches("template-"), "extends" | "implements" | "use"));
    of_bases.map(|(_, rest)| leading_type(rest)).find(|written| written.split('<').next() == Some(base))
}

impl Reader<'_> {
    /// Reads `node` if it is a declaration, and returns whether it is one.
    pub fn declare(&mut self, node: Node) -> bool {
        match node.kind() {
            "namespace_use_declaration" if reading::directive(self, node) => {}
            "namespace_use_declaration" => self.import(node),
            "class_declaration" | "trait_declaration" | "interface_declaration" | "enum_declaration" => {
                self.class(node);
            }
            "function_definition" | "method_declaration" => self.function(node),
            "enum_case" => self.enum_case(node),
            "property_declaration" => self.properties(node),
            "const_declaration" => self.constants(node),
            _ => return false,
        }
        true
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
        let outer_class = std::mem::replace(&mut self.class, Class::new(open.id, node));
        let doc = doc_above(node);
        self.templates(&doc, node);
        self.visit_field(node, "attributes");
        self.out.enter_members(Members::Hidden);
        self.class_contents(node, &doc);
        reading::class(self, node);
        let instance = self.out.instance_of(open.id);
        if kind == Kind::Enum {
            self.members_of_every_enum(instance);
        }
        self.class = outer_class;
        self.out.close(open);
        instance
    }

    fn class_contents(&mut self, class: Node, doc: &Doc) {
        let members = children(class.field("body"));
        for trait_use in members.clone().filter(|member| member.kind() == "use_declaration") {
            self.bases(trait_use, EdgeKind::Extends, &doc_above(trait_use));
            for rule in children(trait_use.child("use_list")) {
                self.trait_rule(rule, trait_use);
            }
        }
        if let Some(clause) = class.child("base_clause") {
            self.class.parent = clause.first().map_or(UNKNOWN, |name| self.named(name.text(), Space::TYPE));
            self.bases(clause, EdgeKind::Extends, doc);
        }
        if let Some(clause) = class.child("class_interface_clause") {
            self.bases(clause, EdgeKind::Implements, doc);
        }
        self.forwarded_members(class, doc);
        if doc.text.contains("@property") {
            self.documented_properties(class);
        }
        for member in members.filter(|member| member.kind() != "use_declaration") {
            self.visit(member);
        }
    }

    /// Adds a last base for the objects that `__get` and `__call` pass unknown members on to. It is the class in a
    /// `@mixin` line, or else unknown, so that those uses stay candidates.
    fn forwarded_members(&mut self, class: Node, doc: &Doc) {
        for (_, rest) in doc.text.lines().filter_map(tag_of).filter(|(tag, _)| *tag == "mixin") {
            let mixin = self.type_from_text(leading_type(rest), class);
            if self.out.local(leading_type(rest)).is_some() {
                // A type parameter is no base, since each instance has its own.
                let delegate = self.out.type_of(mixin);
                self.out.add_member(self.class.id, special::DELEGATE, Space::ANY, delegate, Reach::Both);
            } else {
                self.out.base(mixin);
            }
        }
        let has_method = |name: &str| self.class.other_members.contains(&NameHash::of(name));
        // A `@method` line shows that some ancestor has a `__call`.
        let forwards = doc.text.contains("@method");
        if forwards || has_method("__get") || has_method("__call") || has_method("__callStatic") {
            self.out.base(UNKNOWN);
        }
    }

    /// Adds each name after `extends`, `implements` or `use` to the bases of the open class.
    fn bases(&mut self, clause: Node, edge: EdgeKind, doc: &Doc) {
        for name in clause.children().filter(|name| is_name(*name)) {
            let class = self.named(name.text(), Space::TYPE);
            self.out.refer(edge, class, name);
            let mut base = self.out.instance(class);
            if let Some(written) = documented_base(doc, name.text()) {
                let documented = self.type_from_text(written, name);
                if is_collection(name.text()) {
                    let element = self.element_of(documented);
                    self.out.add_member(self.class.id, ELEMENT, Space::VALUE, element, Reach::Both);
                } else {
                    base = self.out.first(&[documented, base]);
                }
            }
            self.out.base(base);
        }
    }

    /// Reads `Logs::write insteadof Files;` or `write as log;`, which bind a name to the method of one trait.
    fn trait_rule(&mut self, rule: Node, trait_use: Node) {
        let Some(source) = rule.first() else { return };
        let name = source.children().last().unwrap_or(source);
        let mut traits = Vec::new();
        for written in source.first().map_or(trait_use, |_| source).children() {
            if is_name(written) && written != name {
                traits.push(self.named(written.text(), Space::TYPE));
            }
        }
        let holder = self.out.union(traits);
        let method = self.out.member(holder, name.text(), Space::CALL);
        self.out.refer(EdgeKind::Reference, method, name);
        let alias = rule.children().skip(1).find(|part| part.kind() == "name");
        let bound_as = if rule.kind() == "use_as_clause" { alias } else { Some(name) };
        if let Some(bound_as) = bound_as
            && !self.class.other_members.contains(&NameHash::of(bound_as.text()))
        {
            self.out.add_member(self.class.id, bound_as.text(), Space::CALL, method, Reach::Both);
        }
    }

    fn enum_case(&mut self, node: Node) {
        let written = node.field("value");
        let open =
            self.out.open_field(Declaration { body: written, ..declaration(Kind::Variant, node) }, Space::VALUE, None);
        self.visit_field(node, "attributes");
        self.visit_optional(written);
        let value = self.out.instance_of(self.class.id);
        self.out.yields(value, None);
        self.out.close(open);
    }

    /// Binds what PHP itself adds to an enum, of which `case` is an instance.
    fn members_of_every_enum(&mut self, case: ExprId) {
        let scalar = self.out.library("string", Vec::new());
        self.out.bind("name", Space::VALUE, scalar);
        self.out.bind("value", Space::VALUE, scalar);
        let all = self.array_of(case);
        for (name, result) in [("from", case), ("tryFrom", case), ("cases", all)] {
            let function = self.out.function(Vec::new(), result);
            self.out.bind(name, Space::CALL, function);
        }
    }

    /// Reads `const MIN = 0, MAX = 9;`. A constant spans the whole statement only if it is alone in it.
    fn constants(&mut self, statement: Node) {
        let constants: Vec<Node> = statement.children().filter(|part| part.kind() == "const_element").collect();
        let annotation = statement.field("type");
        for &constant in &constants {
            let Some(name) = constant.first() else { continue };
            let written = constant.children().nth(1);
            let extent = if constants.len() == 1 { statement } else { constant };
            self.out.define_symbol(name.text(), Space::VALUE, self.out.next_symbol(), Reach::Both);
            let shared = declaration(Kind::Constant, statement).named(name);
            let open = self.out.open(Declaration { node: extent, outer: extent, body: written, ..shared });
            self.visit_field(statement, "attributes");
            let declared = self.declared_type(annotation, None, statement);
            let initial = self.visit_optional(written);
            let value = self.out.first(&[declared, initial]);
            self.out.yields(value, annotation);
            self.out.close(open);
        }
    }
}
