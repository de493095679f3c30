//! Imports and exports, of ES modules and of CommonJS, and methods added by assignment.

use super::{Reader, assigned, bare, doc, is_function, unquoted};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Members, Node, children};
use crate::semantics::facts::{Expr, ExprId, Form, Reach, Space, TOP_LEVEL, UNKNOWN, special};
use crate::semantics::lang::Walk;

fn kind_of(value: Node) -> Kind {
    match bare(value) {
        function if is_function(function) => Kind::Function,
        class if class.kind() == "class" => Kind::Class,
        _ => Kind::Constant,
    }
}

/// The string in `require("…")` or `import("…")`.
pub fn required(call: Node) -> Option<Node> {
    let is_loader = call.kind() == "call_expression" && matches!(call.text_of("function"), "require" | "import");
    call.field("arguments").filter(|_| is_loader)?.first().filter(|argument| argument.kind() == "string")
}

impl Reader<'_> {
    pub fn import(&mut self, node: Node) {
        self.out.import_statement(node);
        let clause = node.child("import_clause").or(node.child("import_require_clause"));
        let Some(source) = node.field("source").or(clause.and_then(|clause| clause.field("source"))) else { return };
        let module = self.out.import(unquoted(source));
        if clause.is_none() {
            self.out.refer(EdgeKind::Import, module, node);
        }
        for part in children(clause) {
            match part.kind() {
                "identifier" if node.field("source").is_none() => self.imported(part, module),
                "identifier" => {
                    let default = self.out.member(module, "default", Space::ANY);
                    self.imported(part, default);
                }
                "namespace_import" => part.children().for_each(|name| self.imported(name, module)),
                _ => {
                    for (specifier, name) in part.children().filter_map(|s| Some((s, s.field("name")?))) {
                        let member = self.out.member(module, unquoted(name), Space::ANY);
                        self.imported(specifier.field("alias").unwrap_or(name), member);
                    }
                }
            }
        }
    }

    fn imported(&mut self, name: Node, value: ExprId) {
        self.out.refer(EdgeKind::Import, value, name);
        self.out.define(name.text(), Space::ANY, value, Reach::Inside);
    }

    /// Reads `const name = require("…")` and its variants as an import, if that is what it is.
    pub fn require(&mut self, pattern: Node, value: Node, statement: Node) -> bool {
        let Some(source) = required(value.field("object").unwrap_or(value)) else { return false };
        if statement.children().nth(1).is_none() {
            self.out.import_statement(statement);
        }
        let mut module = self.out.import(unquoted(source));
        if let Some(property) = value.field("property") {
            module = self.out.member(module, property.text(), Space::ANY);
        }
        if pattern.kind() == "identifier" {
            self.imported(pattern, module);
        }
        for part in pattern.children() {
            let member = self.out.member(module, part.field("key").unwrap_or(part).text(), Space::ANY);
            self.imported(part.field("value").unwrap_or(part), member);
        }
        true
    }

    pub fn export(&mut self, node: Node) {
        if let Some(declaration) = node.field("declaration") {
            self.visit(declaration);
            return;
        }
        if let Some(value) = node.field("value") {
            return self.export_value("default", node, None, value);
        }
        if let Some(value) = node.first().filter(|_| node.has_token("=")) {
            return self.export_whole(node, value);
        }
        let module = node.field("source").map(|source| self.out.import(unquoted(source)));
        if let (Some(module), None) = (module, node.child("export_clause")) {
            self.out.refer(EdgeKind::Import, module, node);
            match node.child("namespace_export").and_then(Node::first) {
                Some(name) => self.exported_as(unquoted(name), module),
                None => self.out.wildcard(module, Reach::Outside),
            }
        }
        for specifier in children(node.child("export_clause")) {
            let name = specifier.field("name").map_or("", unquoted);
            let value = match module {
                Some(module) => self.out.member(module, name, Space::ANY),
                None => self.export_local(name),
            };
            self.out.refer(EdgeKind::Import, value, specifier);
            self.exported_as(specifier.field("alias").map_or(name, unquoted), value);
        }
    }

    fn exported_as(&mut self, name: &str, value: ExprId) {
        self.out.add_member(self.out.namespace().unwrap_or(TOP_LEVEL), name, Space::ANY, value, Reach::Outside);
    }

    fn export_local(&mut self, name: &str) -> ExprId {
        self.exported.insert(name.to_owned());
        self.out.lookup(name, Space::ANY)
    }

    /// `name_node` is where `statement` spells the name, if it does.
    fn export_value(&mut self, name: &str, statement: Node, name_node: Option<Node>, value: Node) {
        if matches!(value.kind(), "identifier" | "shorthand_property_identifier") {
            let local = self.export_local(value.text());
            self.out.refer(EdgeKind::Reference, local, value);
            return self.exported_as(name, local);
        }
        if value.kind() == "member_expression" || required(value).is_some() {
            let alias = self.visit(value);
            return self.exported_as(name, alias);
        }
        let symbol = self.out.add(Expr::Symbol(self.out.next_symbol()));
        self.exported_as(name, symbol);
        let own_name = bare(value).field("name");
        let declaration = Declaration {
            name: if name == "default" { own_name.map_or(name, Node::text) } else { name },
            name_node,
            doc: doc(statement),
            ..assigned(kind_of(value), statement, value, Some(value))
        };
        if value.kind() == "method_definition" {
            let declaration = Declaration { kind: Kind::Function, body: value.field("body"), ..declaration };
            return self.function_symbol(declaration, value, (UNKNOWN, None));
        }
        self.value_symbol(declaration, Some(value), None);
    }

    /// `module.exports = value`.
    fn export_whole(&mut self, statement: Node, value: Node) {
        let module = self.out.add(Expr::Symbol(TOP_LEVEL));
        if value.kind() != "object" {
            // In `module.exports = exports = value`, only the last part matters.
            let value = value.field("right").filter(|_| value.kind() == "assignment_expression").unwrap_or(value);
            self.export_value("default", statement, None, value);
            let default = self.out.member(module, "default", Space::ANY);
            return self.exported_as(special::DELEGATE, default);
        }
        self.exported_as("default", module);
        for member in value.children() {
            match (member.kind(), member.field("key").or(member.field("name")), member.first()) {
                ("spread_element", _, Some(source)) => {
                    let source = self.visit(source);
                    self.out.wildcard(source, Reach::Outside);
                }
                (_, name, _) => {
                    let value = member.field("value").unwrap_or(member);
                    self.export_value(unquoted(name.unwrap_or(member)), member, name, value);
                }
            }
        }
    }

    /// Reads an assignment that defines a symbol. `None` for any other.
    pub fn defining_assignment(&mut self, node: Node) -> Option<()> {
        let statement = node.parent().filter(|parent| parent.kind() == "expression_statement")?;
        let (left, value) = (node.field("left")?, node.field("right")?);
        // `exports = module.exports = value` means what its second half does.
        let (left, value) =
            value.field("left").zip(value.field("right")).filter(|_| left.text() == "exports").unwrap_or((left, value));
        let (object, name) = left.field("object").zip(left.field("property"))?;
        if left.text() == "module.exports" {
            self.export_whole(statement, value);
        } else if matches!(object.text(), "exports" | "module.exports") {
            self.export_value(name.text(), statement, Some(name), value);
        } else if name.text() == "prototype" && value.kind() == "object" {
            self.extend(statement, object, value, value.children().collect());
        } else {
            let on_prototype = object.text_of("property") == "prototype";
            let owner = if on_prototype { object.field("object")? } else { object };
            let is_method = is_function(bare(value)) && (on_prototype || self.out.in_module());
            (is_method && owner.kind() == "identifier")
                .then(|| self.extend(statement, owner, value, vec![statement]))?;
        }
        Some(())
    }

    /// Adds `methods` to the class, function or object that `owner` names.
    fn extend(&mut self, statement: Node, owner: Node, body: Node, methods: Vec<Node>) {
        let named = self.out.lookup(owner.text(), Space::TERM);
        let options = [self.out.instance(named), named];
        let target = self.out.first(&options);
        let declaration = Declaration { form: Form::Extension, ..Declaration::new(Kind::Class, owner).named(owner) };
        let open = self.out.open(declaration);
        self.out.yields(target, None);
        self.out.enter_members(Members::Hidden);
        for method in methods {
            let (name, function) = match statement.first().filter(|_| method == statement) {
                Some(assignment) => (assignment.field("left").and_then(|left| left.field("property")), bare(body)),
                None => (method.field("key").or(method.field("name")), bare(method.field("value").unwrap_or(method))),
            };
            let Some(name) = name.filter(|_| function.field("body").is_some()) else {
                self.visit(method);
                continue;
            };
            self.out.define_symbol(unquoted(name), Space::TERM, self.out.next_symbol(), Reach::Both);
            let declaration = Declaration {
                body: function.field("body"),
                doc: doc(method),
                ..assigned(Kind::Method, method, name, None)
            };
            self.function_symbol(declaration, function, (target, Some(open.id)));
        }
        self.out.close(open);
    }
}
