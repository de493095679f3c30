//! Imports, classes, functions, properties and constants.

use super::{Reader, doc};
use crate::base::kinds::{EdgeKind, Kind, ParamKind, Visibility};
use crate::semantics::extract::{Declaration, Doc, Members, Node, children, fragment};
use crate::semantics::facts::{ExprId, Form, Reach, Space, UNKNOWN, special};
use crate::semantics::lang::{Walk, last_segment};

fn declaration(kind: Kind, node: Node) -> Declaration {
    let written = node.child("visibility_modifier").and_then(|word| word.text().to_lowercase().parse().ok());
    Declaration { visibility: written.unwrap_or(Visibility::Public), doc: doc(node), ..Declaration::new(kind, node) }
}

impl Reader<'_> {
    /// Returns whether `node` is a declaration.
    pub fn declare(&mut self, node: Node) -> bool {
        match node.kind() {
            "namespace_use_declaration" => self.import(node),
            "class_declaration" | "trait_declaration" => _ = self.class(Kind::Class, node),
            "interface_declaration" => _ = self.class(Kind::Interface, node),
            "enum_declaration" => _ = self.class(Kind::Enum, node),
            "use_declaration" => self.bases(node, EdgeKind::Extends),
            "function_definition" | "method_declaration" => self.function(node),
            "enum_case" => {
                let value = self.out.instance_of(self.class);
                self.out.bind(node.text_of("name"), Space::VALUE, value);
                self.out.field(node.text_of("name"), None);
            }
            "property_declaration" => {
                let value = self.declared_type(node.field("type"), node, &doc(node), "@var", "");
                for property in node.children().filter(|part| part.kind() == "property_element") {
                    self.visit_field(property, "default_value");
                    self.out.bind(property.text_of("name"), Space::VALUE, value);
                    self.out.field(property.text_of("name"), node.field("type"));
                }
                self.visit_optional(node.child("property_hook_list"));
            }
            "const_declaration" => {
                let constants: Vec<Node> = node.children().filter(|part| part.kind() == "const_element").collect();
                for (&constant, name) in constants.iter().filter_map(|constant| Some((constant, constant.first()?))) {
                    let (own, value) = (if constants.len() == 1 { node } else { constant }, constant.children().nth(1));
                    self.out.define_symbol(name.text(), Space::VALUE, self.out.next_symbol(), Reach::Both);
                    let whole = declaration(Kind::Constant, node).named(name);
                    let open = self.out.open(Declaration { node: own, outer: own, body: value, ..whole });
                    self.visit_optional(value);
                    self.out.close(open);
                }
            }
            _ => return false,
        }
        true
    }

    fn import(&mut self, node: Node) {
        self.out.import_statement(node);
        let prefix = node.child("namespace_name").map_or(String::new(), |prefix| format!("{}\\", prefix.text()));
        for clause in node.field("body").unwrap_or(node).children().filter(|part| part.kind() == "namespace_use_clause")
        {
            let space = match clause.field("type").or(node.field("type")).map(Node::text) {
                Some("function") => Space::CALL,
                Some(_) => Space::VALUE,
                None => Space::TYPE,
            };
            let path = format!("{prefix}{}", clause.first().map_or("", Node::text))
                .trim_start_matches('\\')
                .replace('\\', ".");
            let imported = self.out.absolute(&path, space);
            self.out.refer(EdgeKind::Import, imported, clause);
            self.out.define(
                clause.field("alias").map_or(last_segment(&path), Node::text),
                space,
                imported,
                Reach::Inside,
            );
        }
    }

    /// Gives an instance.
    pub fn class(&mut self, kind: Kind, node: Node) -> ExprId {
        self.out.define_symbol(node.text_of("name"), Space::TYPE, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(declaration(kind, node));
        let outer = std::mem::replace(&mut self.class, open.id);
        self.visit_field(node, "attributes");
        self.out.enter_members(Members::Hidden);
        // A trait's methods win over inherited ones, so it comes first among the bases.
        let (traits, members): (Vec<Node>, Vec<Node>) =
            children(node.field("body")).partition(|m| m.kind() == "use_declaration");
        traits.into_iter().for_each(|used| _ = self.visit(used));
        node.child("base_clause").inspect(|&clause| self.bases(clause, EdgeKind::Extends));
        node.child("class_interface_clause").inspect(|&clause| self.bases(clause, EdgeKind::Implements));
        members.into_iter().for_each(|member| _ = self.visit(member));
        let instance = self.out.instance_of(open.id);
        self.class = outer;
        self.out.close(open);
        instance
    }

    fn bases(&mut self, clause: Node, edge: EdgeKind) {
        for name in clause.children().filter(|name| name.kind().ends_with("name")) {
            let class = self.named(name.text(), Space::TYPE);
            self.out.refer(edge, class, name);
            let base = self.out.instance(class);
            self.out.base(base);
        }
    }

    fn function(&mut self, node: Node) {
        let name = node.text_of("name");
        let (kind, bound_as) = match name {
            _ if node.kind() == "function_definition" => (Kind::Function, name),
            "__construct" => (Kind::Constructor, special::CONSTRUCTOR),
            _ => (Kind::Method, name),
        };
        self.out.define_symbol(bound_as, Space::CALL, self.out.next_symbol(), Reach::Both);
        let form = if node.child("static_modifier").is_some() { Form::Static } else { Form::Plain };
        let open = self.out.open(Declaration { form, ..declaration(kind, node) });
        self.visit_field(node, "attributes");
        let returns = self.callable(node, &doc(node), true);
        self.out.yields(returns, node.field("return_type"));
        self.out.close(open);
    }

    /// Reads the parameters and body in the current scope, and gives the result.
    pub fn callable(&mut self, node: Node, doc: &Doc, of_symbol: bool) -> ExprId {
        for param in children(node.field("parameters")) {
            let name = param.text_of("name").trim_start_matches('&');
            let each = self.declared_type(param.field("type"), param, doc, "@param", name);
            self.visit_field(param, "default_value");
            let is_variadic = param.kind() == "variadic_parameter";
            let value = if is_variadic { self.array_of(each) } else { each };
            self.out.bind(name, Space::VALUE, value);
            if param.kind() == "property_promotion_parameter" {
                self.out.add_member(self.class, name, Space::VALUE, value, Reach::Both);
            }
            if of_symbol {
                let kind = if is_variadic { ParamKind::Variadic } else { ParamKind::Positional };
                self.out.param(name, kind, param.field("type").map(fragment), param.field("default_value"), each);
            }
        }
        let declared = self.declared_type(node.field("return_type"), node, doc, "@return", "");
        self.out.begin_returns();
        let body = self.visit_field(node, "body");
        let inferred = self.out.end_returns();
        self.out.first(&[declared, if node.field("return_type").is_none() { inferred } else { UNKNOWN }, body])
    }
}
