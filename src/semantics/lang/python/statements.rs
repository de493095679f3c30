//! Imports, assignments and control flow: what binds a name.

use super::{Reader, last_name};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, Reach, Space, UNKNOWN};
use crate::semantics::lang::{Walk, without_spaces};

/// Variables with the types that a test has shown them to have.
pub type Narrowed<'t> = Vec<(&'t str, ExprId)>;

impl Reader<'_> {
    /// Returns whether `node` is a statement that needs no further reading.
    pub fn statement(&mut self, node: Node) -> bool {
        match node.kind() {
            "function_definition" => self.function(node, node),
            "class_definition" => self.class(node, node),
            "decorated_definition" => match node.field("definition") {
                Some(class) if class.kind() == "class_definition" => self.class(class, node),
                Some(function) => self.function(function, node),
                None => return false,
            },
            "type_alias_statement" => self.type_alias(node),
            "import_statement" | "import_from_statement" | "future_import_statement" => self.import(node),
            "global_statement" | "nonlocal_statement" => {
                let scope = self.out.scope();
                self.not_local.extend(node.children().map(|name| (scope, name.text().to_owned())));
            }
            "return_statement" => {
                let value = node.first().map_or(UNKNOWN, |value| self.visit(value));
                self.out.returned(value);
            }
            "yield" if !node.has_token("from") => {
                let item = self.visit_last(node);
                let generator = self.out.library("Iterator", vec![item]);
                self.out.returned(generator);
            }
            "for_statement" => {
                self.loop_header(node);
                self.visit_field(node, "body");
                self.visit_field(node, "alternative");
            }
            "if_statement" | "elif_clause" => self.branch(node),
            "assert_statement" => {
                self.visit_children(node);
                node.first().map(|test| self.narrow(test));
            }
            "as_pattern" => self.alias(node),
            "case_pattern" => self.case_pattern(node),
            _ => return false,
        }
        true
    }

    fn import(&mut self, node: Node) {
        self.out.import_statement(node);
        let from = node.field("module_name").map(|name| self.out.import(&without_spaces(name.text())));
        if let (Some(module), Some(_)) = (from, node.child("wildcard_import")) {
            self.out.wildcard(module, Reach::Both);
            self.out.refer(EdgeKind::Import, module, node);
        }
        for item in node.fields("name").filter(|_| node.kind() != "future_import_statement") {
            let name = without_spaces(item.field("name").unwrap_or(item).text());
            let imported = match from {
                Some(module) => self.out.member(module, &name, Space::ANY),
                None => self.out.import(&name),
            };
            self.out.refer(EdgeKind::Import, imported, item);
            let (local, value) = match (item.field("alias"), name.split_once('.')) {
                (Some(alias), _) => (alias.text(), imported),
                (None, Some((top, _))) => (top, self.out.import(top)),
                (None, None) => (name.as_str(), imported),
            };
            self.out.define(local, Space::ANY, value, Reach::Both);
        }
    }

    pub fn assignment(&mut self, node: Node) -> ExprId {
        if let Some(symbol) = self.module_variable(node) {
            return symbol;
        }
        let value = self.assigned_value(node);
        let Some(left) = node.field("left") else { return value };
        if left.kind() == "identifier" {
            if node.field("type").is_some() {
                self.annotated.insert((self.out.scope(), left.text().to_owned()), value);
            }
            if self.out.namespace().is_some() && !self.out.in_module() {
                self.out.field(left.text(), node.field("type"));
            }
        }
        self.assign(left, value);
        value
    }

    /// The declared type, or else the value of the right side.
    pub fn assigned_value(&mut self, assignment: Node) -> ExprId {
        let value = self.visit_field(assignment, "right");
        let Some(annotation) = assignment.field("type") else { return value };
        let declared = self.annotation(annotation);
        let is_bare_qualifier =
            !annotation.text().contains('[') && matches!(last_name(annotation), "Final" | "ClassVar");
        if is_bare_qualifier { value } else { self.out.first(&[declared, value]) }
    }

    pub fn assign(&mut self, target: Node, value: ExprId) {
        match target.kind() {
            "identifier" => {
                let key = (self.out.scope(), target.text().to_owned());
                if !self.not_local.contains(&key) {
                    let declared = self.annotated.get(&key).filter(|&&declared| declared != value);
                    let value = declared.map_or(value, |&declared| self.out.first(&[value, declared]));
                    self.out.hoist(key.0, target.text(), Space::ANY, value);
                }
            }
            "pattern_list" | "tuple_pattern" | "list_pattern" | "tuple" | "list" => {
                for (position, part) in target.children().enumerate() {
                    let item = self.out.item(value, position);
                    self.assign(part, item);
                }
            }
            "as_pattern_target" | "parenthesized_expression" => target.children().for_each(|t| self.assign(t, value)),
            "list_splat_pattern" => target.children().for_each(|rest| self.assign(rest, UNKNOWN)),
            _ => {
                self.visit(target);
                if let Some((class, this)) = &self.method_of
                    && target.text_of("object") == this
                {
                    self.out.add_member(*class, target.text_of("attribute"), Space::ANY, value, Reach::Both);
                }
            }
        }
    }

    pub fn loop_header(&mut self, node: Node) {
        let iterable = self.visit_field(node, "right");
        let iterator = self.out.implicit_call(iterable, "__iter__");
        let item = self.out.implicit_call(iterator, "__next__");
        node.field("left").inspect(|&target| self.assign(target, item));
    }

    /// `with … as name`, `except … as name` and `case … as name`.
    fn alias(&mut self, node: Node) {
        let (Some(source), Some(target)) = (node.first(), node.children().last()) else { return };
        let value = if node.parent().is_some_and(|parent| parent.kind() == "except_clause") {
            self.annotation(source)
        } else {
            let manager = self.visit(source);
            let entered = ["__enter__", "__aenter__"].map(|method| self.out.implicit_call(manager, method));
            self.out.first(&entered)
        };
        self.assign(target, value);
    }

    fn case_pattern(&mut self, pattern: Node) {
        for name in pattern.descendants().filter(|part| part.kind() == "dotted_name") {
            let is_class = name.parent().is_some_and(|parent| parent.kind() == "class_pattern");
            let mut parts = name.children();
            let Some(first) = parts.next() else { continue };
            if is_class || first.end() < name.end() {
                let start = self.out.lookup(first.text(), Space::ANY);
                let value = parts.fold(start, |base, part| self.out.member(base, part.text(), Space::ANY));
                self.out.refer(EdgeKind::Reference, value, name);
            } else {
                self.assign(first, UNKNOWN);
            }
        }
    }

    fn branch(&mut self, node: Node) {
        let Some(test) = node.field("condition") else { return };
        self.visit(test);
        let narrowed = self.narrow(test);
        self.visit_field(node, "consequence");
        self.widen(narrowed);
        node.fields("alternative").for_each(|other| _ = self.visit(other));
        let leaves = children(node.field("consequence"))
            .last()
            .is_some_and(|last| matches!(last.kind(), "return_statement" | "raise_statement" | "continue_statement"));
        if leaves && test.kind() == "not_operator" {
            test.first().map(|held| self.narrow(held));
        }
    }

    /// Gives variables the types that `test` shows when it holds.
    pub fn narrow<'t>(&mut self, test: Node<'t>) -> Narrowed<'t> {
        if test.kind() == "parenthesized_expression" || test.text_of("operator") == "and" {
            return test.children().flat_map(|part| self.narrow(part)).collect();
        }
        let arguments: Vec<Node> = children(test.field("arguments")).collect();
        match arguments[..] {
            [name, class]
                if test.text_of("function") == "isinstance"
                    && name.kind() == "identifier"
                    && self.out.local(name.text()).is_some()
                    && self.method_of.as_ref().is_none_or(|(_, this)| this != name.text()) =>
            {
                let value = self.annotation(class);
                self.out.bind(name.text(), Space::ANY, value);
                vec![(name.text(), value)]
            }
            _ => Vec::new(),
        }
    }

    pub fn widen(&mut self, narrowed: Narrowed) {
        narrowed.into_iter().for_each(|(name, value)| self.out.expire(name, value));
    }
}
