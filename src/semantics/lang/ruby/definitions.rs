//! Classes, methods and constants, and the calls that define things.

use super::{Place, Reader, literal};
use crate::base::kinds::{EdgeKind, Kind, ParamKind, Visibility};
use crate::base::text;
use crate::semantics::extract::{Declaration, Doc, Members, Node, children};
use crate::semantics::facts::{Expr, ExprId, Form, Reach, Space, TOP_LEVEL, UNKNOWN, special};
use crate::semantics::lang::Walk;

const CONSTANT: Space = Space::VALUE.and(Space::TYPE);

fn declaration(kind: Kind, node: Node) -> Declaration {
    // Comments above the first statement of a body lie outside that body.
    let first = node.parent().filter(|body| body.kind() == "body_statement" && body.start() == node.start());
    Declaration { doc: Doc::above(first.unwrap_or(node), &["#"]), ..Declaration::new(kind, node) }
}

impl Reader<'_> {
    pub fn class(&mut self, node: Node) {
        let Some(path) = node.field("name") else { return };
        // `class A::B` adds `B` to `A`.
        let owner = path.field("scope").map(|scope| {
            let (outer, name) = (self.visit(scope), scope.text().trim_start_matches(':').replace("::", "."));
            let target = self.out.instance(outer);
            let open = self.out.open(Declaration {
                name: &name,
                form: Form::Extension,
                ..Declaration::new(Kind::Class, scope)
            });
            self.out.yields(target, None);
            self.out.enter_members(Members::Hidden);
            open.for_node(scope)
        });
        let base = node.field("superclass").and_then(Node::first).map(|base| (base, self.constant(base)));
        let name = path.field("name").unwrap_or(path);
        self.out.define_symbol(name.text(), CONSTANT, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(Declaration { form: Form::Partial, ..declaration(Kind::Class, node).named(name) });
        self.out.enter_members(Members::Seen);
        let place = Place { class: open.id, is_singleton: false, visibility: Visibility::Public };
        self.body(node, place);
        // Included modules come before the superclass.
        base.inspect(|&(node, base)| self.inherit(base, node));
        self.out.close(open);
        owner.into_iter().for_each(|owner| self.out.close(owner));
    }

    pub fn body(&mut self, node: Node, place: Place) {
        let around = (std::mem::replace(&mut self.place, place), std::mem::take(&mut self.in_instance));
        self.visit_field(node, "body");
        (self.place, self.in_instance) = around;
    }

    fn inherit(&mut self, class: ExprId, node: Node) {
        self.out.refer(EdgeKind::Extends, class, node);
        let base = self.out.instance(class);
        self.out.base(base);
    }

    /// Like [`Self::visit`], but a constant is left for the caller to refer to.
    pub fn constant(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "constant" => self.out.lookup(node.text(), CONSTANT),
            "scope_resolution" => {
                let scope =
                    node.field("scope").map(|scope| self.constant(scope)).unwrap_or_else(|| self.out.import(""));
                self.out.member(scope, node.text_of("name"), CONSTANT)
            }
            _ => self.visit(node),
        }
    }

    pub fn method(&mut self, node: Node) {
        let name = node.text_of("name");
        let is_static = node.kind() == "singleton_method" || self.place.is_singleton;
        let (kind, bound_as) = match name {
            _ if self.place.class == TOP_LEVEL && !is_static => (Kind::Function, name),
            "initialize" => (Kind::Constructor, special::CONSTRUCTOR),
            _ => (Kind::Method, name),
        };
        self.out.define_symbol(bound_as, Space::CALL, self.out.next_symbol(), Reach::Both);
        let follows_visibility = node.kind() == "method" && kind != Kind::Constructor;
        let open = self.out.open(Declaration {
            form: if is_static { Form::Static } else { Form::Plain },
            visibility: if follows_visibility { self.place.visibility } else { Visibility::Public },
            ..declaration(kind, node)
        });
        for param in children(node.field("parameters")) {
            let kind = match param.kind() {
                "splat_parameter" | "forward_parameter" => ParamKind::Variadic,
                "hash_splat_parameter" => ParamKind::KeywordVariadic,
                "keyword_parameter" => ParamKind::KeywordOnly,
                "block_parameter" => ParamKind::Optional,
                _ => ParamKind::Positional,
            };
            let (name, value) = (param.field("name").unwrap_or(param).text(), self.visit_field(param, "value"));
            self.out.param(name, kind, None, param.field("value"), UNKNOWN);
            self.out.bind(name, Space::VALUE, value);
        }
        let around = (
            std::mem::replace(&mut self.method, bound_as.into()),
            std::mem::replace(&mut self.in_instance, !is_static),
        );
        self.out.begin_returns();
        let last = self.visit_field(node, "body");
        self.out.returned(last);
        let returns = self.out.end_returns();
        self.out.yields(returns, None);
        (self.method, self.in_instance) = around;
        self.out.close(open);
    }

    pub fn constant_definition(&mut self, node: Node, name: Node) {
        self.out.define_symbol(name.text(), CONSTANT, self.out.next_symbol(), Reach::Both);
        let open =
            self.out.open(Declaration { body: node.field("right"), ..declaration(Kind::Constant, node).named(name) });
        let value = self.visit_field(node, "right");
        self.out.yields(value, None);
        self.out.close(open);
    }

    /// Reads a call that is a declaration in all but syntax. `None` for any other.
    pub fn directive(&mut self, call: Node, name: &str) -> Option<()> {
        let arguments: Vec<Node> = children(call.field("arguments")).collect();
        let in_body = self.out.namespace().is_some();
        match (name, &arguments[..]) {
            ("require" | "require_relative", &[path]) => {
                let prefix = if name == "require" { "" } else { "./" };
                let file = self.out.import(&format!("{prefix}{}", literal(path)?));
                self.out.import_statement(call);
                self.out.refer(EdgeKind::Import, file, call);
            }
            ("include" | "extend" | "prepend", _) if in_body => {
                for module in arguments.into_iter().filter(|module| module.kind() != "self") {
                    let class = self.constant(module);
                    self.inherit(class, module);
                }
            }
            ("attr_reader" | "attr_accessor", _) if in_body => {
                for attribute in arguments.into_iter().filter_map(literal) {
                    let this = self.out.receiver(self.place.class);
                    let value = self.out.member(this, &format!("@{attribute}"), Space::VALUE);
                    let reader = self.out.function(Vec::new(), value);
                    self.out.bind(attribute, Space::CALL, reader);
                    self.out.field(attribute, None);
                }
            }
            ("alias_method", &[new, old]) if in_body => self.alias(literal(new)?, literal(old)?),
            ("public" | "protected" | "private", _) if in_body => {
                let before = std::mem::replace(&mut self.place.visibility, name.parse().ok()?);
                for &argument in &arguments {
                    if let Some(method) = literal(argument).and_then(|method| self.out.symbol_bound_here(method)) {
                        self.out.symbol(method).visibility = self.place.visibility;
                    }
                    self.visit(argument);
                }
                if !arguments.is_empty() {
                    self.place.visibility = before;
                }
            }
            ("describe" | "context" | "it" | "specify" | "test", [title, ..]) => self.test_block(call, name, *title)?,
            _ => return None,
        }
        Some(())
    }

    pub fn alias(&mut self, new: &str, old: &str) {
        let class = self.out.add(Expr::Symbol(self.place.class));
        let method = self.out.member(class, old, Space::CALL);
        self.out.bind(new, Space::CALL, method);
    }

    fn test_block(&mut self, call: Node, runner: &str, title: Node) -> Option<()> {
        let block = call.field("block")?;
        let name = text::clip(text::collapse(literal(title).unwrap_or(title.text())), 200);
        if matches!(runner, "describe" | "context") {
            self.visit(title);
            self.suites.push(name);
            self.visit(block);
            self.suites.pop();
        } else {
            let (owner, plain) = (self.suites.join("."), Declaration::new(Kind::Test, call).named(title));
            let open = self.out.open(Declaration { name: &name, owner: &owner, body: Some(block), ..plain });
            self.visit(block);
            self.out.close(open);
        }
        Some(())
    }
}
