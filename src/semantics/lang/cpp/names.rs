//! Qualified names, types and namespaces.

use super::{Reader, with_templates};
use crate::base::kinds::{EdgeKind, Visibility};
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, Reach, Space, UNKNOWN};
use crate::semantics::lang::{Walk, without_spaces};

/// The parts of `a::b<T>::c`.
pub fn segments(name: Node) -> Vec<Node> {
    match (name.kind(), name.field("name")) {
        ("qualified_identifier", Some(rest)) => name.field("scope").into_iter().chain(segments(rest)).collect(),
        ("dependent_name", _) => name.first().map_or(Vec::new(), segments),
        _ => vec![name],
    }
}

/// A segment without its template arguments.
pub fn bare(segment: Node) -> Node {
    segment.field("name").filter(|_| segment.kind().starts_with("template_")).unwrap_or(segment)
}

impl Reader<'_> {
    /// What a name means, without its last template arguments and with them.
    pub fn path(&mut self, name: Node, space: Space) -> (ExprId, ExprId) {
        let root = name.text().starts_with("::").then(|| self.out.import(""));
        self.follow(root, &segments(name), space)
    }

    pub fn follow(&mut self, mut base: Option<ExprId>, segments: &[Node], space: Space) -> (ExprId, ExprId) {
        let mut named = UNKNOWN;
        for (at, &segment) in segments.iter().enumerate() {
            let is_last = at + 1 == segments.len();
            let (name, space) = (bare(segment).text(), if is_last { space } else { Space::TYPE });
            named = match base {
                Some(base) => self.out.member(base, name, space),
                None => self.out.lookup(name, space),
            };
            if !is_last {
                self.out.refer(EdgeKind::Type, named, segment);
            }
            let arguments = children(segment.field("arguments")).map(|argument| self.annotation(argument)).collect();
            base = Some(self.out.apply(named, arguments));
        }
        (named, base.unwrap_or(UNKNOWN))
    }

    pub fn annotation_of(&mut self, node: Node) -> ExprId {
        node.field("type").map_or(UNKNOWN, |annotation| self.annotation(annotation))
    }

    /// A pointer or reference is the same as what it points to.
    pub fn annotation(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "type_identifier" | "qualified_identifier" | "template_type" => self.named_type(node, EdgeKind::Type),
            "primitive_type" | "sized_type_specifier" => self.out.library(node.text(), Vec::new()),
            "type_descriptor" => self.annotation_of(node),
            "dependent_type" | "trailing_return_type" => node.first().map_or(UNKNOWN, |inner| self.annotation(inner)),
            "class_specifier" | "struct_specifier" | "union_specifier" | "enum_specifier" => self.class(node),
            "decltype" => self.visit_last(node),
            _ => self.visit_children(node),
        }
    }

    pub fn named_type(&mut self, name: Node, edge: EdgeKind) -> ExprId {
        let (class, applied) = self.path(name, Space::TYPE);
        self.out.refer(edge, class, name);
        self.out.instance(applied)
    }

    pub fn template_parameters(&mut self, node: Node, of_symbol: bool) {
        for (level, template) in with_templates(node).skip(1).enumerate() {
            for param in children(template.field("parameters")) {
                let name = param.field("name").or(param.field("declarator")).or(param.child("type_identifier"));
                let name = name.map_or("", Node::text);
                self.out.type_param(name, UNKNOWN, (of_symbol && level == 0).then_some(param));
                self.out.bind(name, Space::TERM, UNKNOWN);
            }
        }
    }

    pub fn namespace(&mut self, node: Node) {
        let (name, visibility) = (without_spaces(node.text_of("name")).replace("::", "."), self.visibility);
        self.namespaces.extend(name.split('.').map(str::to_owned));
        if name.is_empty() {
            self.visibility = Visibility::Private;
        }
        let open = (!name.is_empty() && !node.has_token("inline")).then(|| self.out.open_namespace(&name, node));
        self.visit_field(node, "body");
        open.into_iter().for_each(|open| self.out.close(open));
        self.visibility = visibility;
    }

    pub fn using(&mut self, node: Node) {
        let Some(path) = node.children().last() else { return };
        let name = segments(path).last().map_or("", |last| last.text());
        if node.kind() == "namespace_alias_definition" {
            let target =
                self.out.absolute(&without_spaces(path.text()).trim_start_matches(':').replace("::", "."), Space::TYPE);
            return self.out.define(node.text_of("name"), Space::TYPE, target, Reach::Inside);
        }
        if node.has_token("namespace") {
            self.namespaces.insert(name.to_owned());
            let target = self.path(path, Space::TYPE).0;
            self.out.wildcard(target, Reach::Both);
        } else if self.out.in_module() || self.out.namespace().is_none() {
            // In a class, this only brings in overloads that the linker sees anyway.
            let target = self.path(path, Space::ANY).0;
            self.out.define(name, Space::ANY, target, Reach::Inside);
        }
    }
}
