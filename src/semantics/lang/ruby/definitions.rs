//! Reads the definitions that have a syntax of their own: classes, modules, methods, aliases and constants.
//!
//! Invariant: the modules that a class includes come before its superclass among its bases, because Ruby looks for a
//! method in them first.

use super::fields::Record;
use super::{Place, Reader};
use crate::base::kinds::{EdgeKind, Kind, ParamKind, Visibility};
use crate::semantics::extract::{Declaration, Members, Node, Open, children};
use crate::semantics::facts::{Expr, ExprId, Form, Reach, Space, TOP_LEVEL, UNKNOWN, special};
use crate::semantics::frameworks::reading;
use crate::semantics::frameworks::ruby::syntax::{CONSTANT, declaration};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    /// Reads a class or a module.
    pub fn class(&mut self, node: Node) {
        let Some(path) = node.field("name") else { return };
        let owner = path.field("scope").map(|scope| self.reopen(scope));
        // The superclass is looked up outside the class, but it becomes a base only after the body is read.
        let parent = node.field("superclass").and_then(Node::first);
        let superclass_name = parent.filter(|&parent| Record::of_call(parent).is_none());
        let superclass = superclass_name.map_or(UNKNOWN, |name| self.constant(name));

        let name = path.field("name").unwrap_or(path);
        self.out.define_symbol(name.text(), CONSTANT, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(Declaration { form: Form::Partial, ..declaration(Kind::Class, node).named(name) });
        self.out.enter_members(Members::Seen);
        self.class_body(node, parent, Place::start_of(open.id));
        if node.kind() == "module" {
            self.out.add_member(open.id, special::MIXIN, Space::ANY, UNKNOWN, Reach::Inside);
        }
        reading::class(self, node);
        if let Some(superclass_name) = superclass_name {
            self.inherit(superclass, superclass_name);
        }
        self.out.close(open);
        if let Some(owner) = owner {
            self.out.close(owner);
        }
    }

    /// Opens an extension of the `A` in `class A::B`, so that `B` becomes a member of `A`.
    fn reopen<'t>(&mut self, scope: Node<'t>) -> Open<'t> {
        let owner = self.visit(scope);
        let extended = self.out.instance(owner);
        let name = scope.text().trim_start_matches(':').replace("::", ".");
        let declaration = Declaration { name: &name, form: Form::Extension, ..Declaration::new(Kind::Class, scope) };
        let open = self.out.open(declaration);
        self.out.yields(extended, None);
        self.out.enter_members(Members::Hidden);
        open.for_node(scope)
    }

    /// Reads `class << self`, whose methods are static methods of the class around it.
    pub fn singleton_class(&mut self, node: Node) {
        self.class_body(node, None, Place { is_singleton: true, ..Place::start_of(self.place.class) });
    }

    /// Reads the body of `class`. If `parent` is a call such as `Struct.new(:x)`, the class gets its members.
    fn class_body(&mut self, class: Node, parent: Option<Node>, place: Place) {
        let outer_place = std::mem::replace(&mut self.place, place);
        let was_in_instance = std::mem::replace(&mut self.in_instance, false);
        if !place.is_singleton {
            self.survey_methods(class.field("body"));
        }
        if let Some(call) = parent
            && let Some(record) = Record::of_call(call)
        {
            self.record_members(record, call);
        }
        self.visit_field(class, "body");
        self.place = outer_place;
        self.in_instance = was_in_instance;
    }

    /// Adds a superclass or a module, which is written at `name`, to the bases of the open class.
    pub fn inherit(&mut self, class: ExprId, name: Node) {
        self.out.refer(EdgeKind::Extends, class, name);
        let base = self.out.instance(class);
        self.out.base(base);
    }

    /// Works like [`Self::visit`], but leaves a constant for the caller to refer to.
    pub fn constant(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "constant" => self.out.lookup(node.text(), CONSTANT),
            "scope_resolution" => {
                let scope = match node.field("scope") {
                    Some(scope) => self.visit(scope),
                    // `::Name` is looked up among the top-level names of all files.
                    None => self.out.import(""),
                };
                self.out.member(scope, node.text_of("name"), CONSTANT)
            }
            _ => self.visit(node),
        }
    }

    /// Reads `def name` or `def self.name`.
    pub fn method(&mut self, node: Node) {
        let name = node.text_of("name");
        let is_static = node.kind() == "singleton_method" || self.place.is_singleton;
        let kind = if self.place.class == TOP_LEVEL && !is_static {
            Kind::Function
        } else if name == "initialize" {
            Kind::Constructor
        } else {
            Kind::Method
        };
        let bound_as = if kind == Kind::Constructor { special::CONSTRUCTOR } else { name };
        self.out.define_symbol(bound_as, Space::CALL, self.out.next_symbol(), Reach::Both);

        // A `private` above has no effect on `def self.name`, or on the `new` that calls `initialize`.
        let follows_visibility = node.kind() == "method" && kind != Kind::Constructor;
        let open = self.out.open(Declaration {
            form: if is_static { Form::Static } else { Form::Plain },
            visibility: if follows_visibility { self.place.visibility } else { Visibility::Public },
            ..declaration(kind, node)
        });
        for param in children(node.field("parameters")) {
            self.parameter(param);
        }

        let outer_method_name = std::mem::replace(&mut self.method_name, bound_as.to_owned());
        let was_in_instance = std::mem::replace(&mut self.in_instance, !is_static);
        self.method_body(node);
        self.method_name = outer_method_name;
        self.in_instance = was_in_instance;
        self.out.close(open);
    }

    /// Adds a parameter to the open method. Inside the method, it has the value of its default.
    pub fn parameter(&mut self, param: Node) {
        let kind = match param.kind() {
            "splat_parameter" | "forward_parameter" => ParamKind::Variadic,
            "hash_splat_parameter" => ParamKind::KeywordVariadic,
            "keyword_parameter" => ParamKind::KeywordOnly,
            "block_parameter" => ParamKind::Optional,
            _ => ParamKind::Positional,
        };
        let name = param.field("name").unwrap_or(param).text();
        let default = self.visit_field(param, "value");
        self.out.param(name, kind, None, param.field("value"), UNKNOWN);
        self.out.bind(name, Space::VALUE, default);
    }

    /// A method returns its last expression as well as the value of any `return`.
    fn method_body(&mut self, method: Node) {
        self.out.begin_returns();
        let last = self.visit_field(method, "body");
        self.out.returned(last);
        let returns = self.out.end_returns();
        self.out.yields(returns, None);
    }

    /// Reads `LIMIT = 10`.
    pub fn constant_definition(&mut self, assignment: Node, name: Node) {
        self.out.define_symbol(name.text(), CONSTANT, self.out.next_symbol(), Reach::Both);
        let body = assignment.field("right");
        if let Some(call) = body.filter(|&call| Record::of_call(call).is_some()) {
            return self.record_class(assignment, name, call);
        }
        let open = self.out.open(Declaration { body, ..declaration(Kind::Constant, assignment).named(name) });
        let value = self.visit_optional(body);
        self.out.yields(value, None);
        self.out.close(open);
    }

    /// Reads `Point = Struct.new(:x, :y) do … end`.
    fn record_class(&mut self, assignment: Node, name: Node, call: Node) {
        let block = call.field("block");
        let class = declaration(Kind::Class, assignment).named(name);
        let open = self.out.open(Declaration { form: Form::Partial, body: block, ..class });
        self.out.enter_members(Members::Seen);
        self.class_body(block.unwrap_or(call), Some(call), Place::start_of(open.id));
        self.out.close(open);
    }

    /// Binds a second name for a method of the current class. `old` is where its first name is written.
    pub fn alias(&mut self, new_name: &str, old_name: &str, old: Node) {
        let class = self.out.add(Expr::Symbol(self.place.class));
        let method = self.out.member(class, old_name, Space::CALL);
        self.out.refer(EdgeKind::Reference, method, old);
        self.out.bind(new_name, Space::CALL, method);
    }
}
