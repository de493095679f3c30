//! Functions, classes and module variables.

use super::fixtures::is_injected;
use super::{Reader, last_name};
use crate::base::kinds::{EdgeKind, Kind, ParamKind, Visibility};
use crate::semantics::extract::{Claim, Declaration, Doc, Members, Node, children, fragment};
use crate::semantics::facts::{ExprId, Form, Reach, Space, UNKNOWN, special};
use crate::semantics::lang::{Walk, is_shouted, starts_upper};

pub fn docstring(body: Option<Node>) -> Doc {
    let statement = body.and_then(Node::first).filter(|first| first.kind() == "expression_statement");
    let string = statement.filter(|statement| statement.children().count() == 1).and_then(Node::first);
    let Some(string) = string.filter(|string| matches!(string.kind(), "string" | "concatenated_string")) else {
        return Doc::default();
    };
    if string.descendants().any(|part| part.kind() == "interpolation") {
        return Doc::default();
    }
    statement.inspect(|statement| statement.claim(Claim::Doc));
    let parts = string.descendants().filter(|part| part.kind() == "string_content");
    Doc::formal(&parts.map(Node::text).collect::<String>())
}

fn visibility(name: &str) -> Visibility {
    match name.starts_with('_') && !(name.starts_with("__") && name.ends_with("__")) {
        true => Visibility::Private,
        false => Visibility::Public,
    }
}

fn declaration<'t>(kind: Kind, node: Node<'t>, outer: Node<'t>) -> Declaration<'t> {
    let doc = match docstring(node.field("body")) {
        doc if doc.formal => doc,
        _ => Doc::above(outer, &[]),
    };
    Declaration { outer, doc, visibility: visibility(node.text_of("name")), ..Declaration::new(kind, node) }
}

fn decorators(outer: Node) -> impl Iterator<Item = Node> {
    outer.children().filter(|child| child.kind() == "decorator")
}

impl Reader<'_> {
    pub fn function(&mut self, node: Node, outer: Node) {
        let name = node.text_of("name");
        let class = self.out.namespace().filter(|_| !self.out.in_module());
        let has = |wanted: &[&str]| decorators(outer).any(|decorator| wanted.contains(&last_name(decorator)));
        let kind = match (class, name) {
            (Some(_), "__init__") => Kind::Constructor,
            (Some(_), _) => Kind::Method,
            (None, _) => Kind::Function,
        };
        let form = match () {
            _ if has(&["overload"]) => Form::Overload,
            _ if has(&["setter", "deleter"]) || decorators(outer).any(|d| last_name(d).ends_with("property")) => {
                Form::Property
            }
            _ if has(&["staticmethod", "classmethod"]) || name == "__new__" => Form::Static,
            _ => Form::Plain,
        };
        // Reading a property runs its getter alone.
        let bound_as = if has(&["setter", "deleter"]) { "" } else { name };
        let value = self.out.define_symbol(bound_as, Space::ANY, self.out.next_symbol(), Reach::Both);
        if let (Some(class), "__init__" | "__call__") = (class, name) {
            let role = if kind == Kind::Constructor { special::CONSTRUCTOR } else { special::CALL };
            self.out.add_member(class, role, Space::CALL, value, Reach::Both);
        }

        let around = self.out.scope();
        let open = self.out.open(Declaration { form, ..declaration(kind, node, outer) });
        let inside = self.out.scope();
        // The header is evaluated outside the function, where a class's members are in scope.
        if !self.type_parameters(node) {
            self.out.leave(around);
        }
        self.decorators(outer);
        let receiver = class.filter(|_| !has(&["staticmethod"])).map(|class| self.out.receiver(class));
        let on_class = has(&["classmethod"]) || matches!(name, "__new__" | "__init_subclass__");
        let receiver = receiver.map(|this| if on_class { self.out.type_of(this) } else { this });
        let params = self.parameters(node, receiver);
        let declared = node.field("return_type").map(|annotation| self.annotation(annotation));

        self.out.leave(inside);
        for &(name, value) in &params {
            self.out.bind(name, Space::ANY, value);
            self.annotated.insert((inside, name.to_owned()), value);
        }
        let own = class.zip(params.first()).filter(|_| receiver.is_some());
        let method_of = own.map(|(class, (name, _))| (class, (*name).to_owned()));
        let method_of = method_of.or_else(|| self.method_of.clone().filter(|_| class.is_none()));
        let method_of = std::mem::replace(&mut self.method_of, method_of);
        self.out.begin_returns();
        self.visit_field(node, "body");
        let inferred = self.out.end_returns();
        self.method_of = method_of;

        let mut returns = declared.unwrap_or(inferred);
        if has(&["fixture"]) {
            let options = [self.out.implicit_call(returns, "__next__"), returns];
            returns = self.out.first(&options);
        } else if has(&["contextmanager", "asynccontextmanager"]) {
            let entered = self.out.implicit_call(returns, "__next__");
            returns = self.out.library("ContextManager", vec![entered]);
        }
        self.out.yields(returns, node.field("return_type"));
        self.out.close(open);
    }

    /// Records the signature, and gives each parameter's name and value.
    fn parameters<'t>(&mut self, function: Node<'t>, mut receiver: Option<ExprId>) -> Vec<(&'t str, ExprId)> {
        let mut bound = Vec::new();
        let mut next_kind = ParamKind::Positional;
        for param in children(function.field("parameters")) {
            let target = match param.kind() {
                "positional_separator" => continue,
                "keyword_separator" => {
                    next_kind = ParamKind::KeywordOnly;
                    continue;
                }
                "typed_parameter" | "default_parameter" | "typed_default_parameter" => param.first().unwrap_or(param),
                _ => param,
            };
            let name = target.text().trim_start_matches(['*', ' ']);
            let declared = param.field("type").map_or(UNKNOWN, |annotation| self.annotation(annotation));
            self.visit_field(param, "value");
            let (kind, value) = match target.kind() {
                "list_splat_pattern" => {
                    next_kind = ParamKind::KeywordOnly;
                    (ParamKind::Variadic, self.out.library("list", vec![declared]))
                }
                "dictionary_splat_pattern" => {
                    (ParamKind::KeywordVariadic, self.out.library("dict", vec![UNKNOWN, declared]))
                }
                _ => (next_kind, declared),
            };
            match receiver.take().filter(|_| kind == ParamKind::Positional) {
                Some(this) => bound.push((name, this)),
                None => {
                    let outer =
                        function.parent().filter(|parent| parent.kind() == "decorated_definition").unwrap_or(function);
                    let mut options = [value, UNKNOWN];
                    if kind == ParamKind::Positional && param.field("value").is_none() && is_injected(outer, name) {
                        options[1] = self.fixture(target, function.text_of("name"));
                    }
                    let value = self.out.first(&options);
                    self.out.param(name, kind, param.field("type").map(fragment), param.field("value"), declared);
                    bound.push((name, value));
                }
            }
        }
        bound
    }

    /// Returns whether there are any.
    fn type_parameters(&mut self, node: Node) -> bool {
        for param in children(node.field("type_parameters")) {
            let constrained = param.child("constrained_type");
            let bound = children(constrained).nth(1).map_or(UNKNOWN, |bound| self.annotation(bound));
            let name = constrained.and_then(Node::first).unwrap_or(param);
            self.out.type_param(name.text(), bound, Some(param));
        }
        node.field("type_parameters").is_some()
    }

    fn decorators(&mut self, outer: Node) {
        for decorator in decorators(outer).filter_map(Node::first) {
            if decorator.kind() == "call" {
                self.visit(decorator);
            } else if !matches!(last_name(decorator), "setter" | "deleter") {
                // No call is written, so it is a use, like a function passed as a value.
                let used = self.path(decorator);
                self.out.refer(EdgeKind::Reference, used, decorator);
            }
        }
    }

    pub fn class(&mut self, node: Node, outer: Node) {
        let bases = || children(node.field("superclasses"));
        let kind = match () {
            _ if bases().any(|base| last_name(base) == "Protocol") => Kind::Interface,
            _ if bases().map(last_name).any(|base| base.ends_with("Enum") || matches!(base, "Flag" | "IntFlag")) => {
                Kind::Enum
            }
            _ => Kind::Class,
        };
        self.out.define_symbol(node.text_of("name"), Space::ANY, self.out.next_symbol(), Reach::Both);
        let around = self.out.scope();
        let open = self.out.open(declaration(kind, node, outer));
        let inside = self.out.scope();
        if !self.type_parameters(node) {
            self.out.leave(around);
        }
        self.decorators(outer);
        let declares_generics = bases().any(|base| matches!(last_name(base), "Generic" | "Protocol"));
        for base in bases() {
            match (base.kind(), last_name(base)) {
                (_, "Generic" | "Protocol") => {
                    base.fields("subscript").for_each(|param| self.out.generic(param.text(), fragment(param)));
                }
                (_, "object" | "ABC") => {}
                ("identifier" | "attribute" | "subscript", _) => {
                    // `class Stack(list[T])` is generic without saying so.
                    let params = base
                        .fields("subscript")
                        .filter(|param| is_shouted(param.text().split('_').next().unwrap_or("")));
                    for param in params.filter(|_| node.field("type_parameters").is_none() && !declares_generics) {
                        self.out.generic(param.text(), fragment(param));
                    }
                    let instance = self.named_type(base, EdgeKind::Extends);
                    self.out.base(instance);
                }
                _ => _ = self.visit(base),
            }
        }
        self.out.leave(inside);
        self.out.enter_members(Members::SeenByBody);
        let class = self.class.replace(open.id);
        self.visit_field(node, "body");
        self.class = class;
        if bases().any(|base| last_name(base) == "NamedTuple") {
            let fields =
                children(node.field("body")).filter_map(Node::first).filter(|field| field.field("type").is_some());
            for (position, field) in fields.enumerate() {
                let value = self.out.lookup(field.text_of("left"), Space::ANY);
                self.out.bind(&position.to_string(), Space::VALUE, value);
            }
        }
        self.out.close(open);
    }

    /// The first assignment to a name at the top level. Returns `None` for any other.
    pub fn module_variable(&mut self, node: Node) -> Option<ExprId> {
        let name = node.field("left").filter(|left| left.kind() == "identifier" && self.out.in_module())?;
        let statement = node.parent().filter(|parent| parent.kind() == "expression_statement")?;
        if self.out.bound_here(name.text()).is_some() || !self.module_variables.insert(name.text().to_owned()) {
            return None;
        }
        let (annotation, right) = (node.field("type"), node.field("right"));
        let reads_as_type = |right: Node| {
            matches!(right.kind(), "subscript" | "binary_operator")
                && starts_upper(name.text())
                && !is_shouted(name.text())
                && (starts_upper(last_name(right)) || right.text_of("operator") == "|")
        };
        let is_alias = annotation.map_or(right.is_some_and(reads_as_type), |a| last_name(a) == "TypeAlias");
        let kind = match () {
            _ if is_alias => Kind::Type,
            _ if is_shouted(name.text()) => Kind::Constant,
            _ => Kind::Variable,
        };
        let symbol = self.out.define_symbol(name.text(), Space::ANY, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(Declaration {
            outer: statement,
            body: right,
            visibility: visibility(name.text()),
            doc: Doc::above(statement, &["#:"]),
            ..Declaration::new(kind, node).named(name)
        });
        // What a chained assignment binds belongs to the module.
        self.out.leave(0);
        let value = match right {
            Some(right) if is_alias => self.annotation(right),
            Some(right) if right.kind() == "call" && last_name(right) == "TypeVar" => self.type_var(name, right),
            _ => self.assigned_value(node),
        };
        self.out.yields(value, annotation.filter(|_| !is_alias));
        self.out.close(open);
        Some(symbol)
    }

    fn type_var(&mut self, name: Node, call: Node) -> ExprId {
        let bound = children(call.field("arguments")).find(|argument| argument.text_of("name") == "bound");
        let bound = bound.and_then(|bound| bound.field("value")).map_or(UNKNOWN, |bound| self.annotation(bound));
        let variable = self.out.type_variable(name.text(), bound);
        self.out.type_of(variable)
    }

    pub fn type_alias(&mut self, node: Node) {
        let Some(name) = node.descendants().find(|part| part.kind() == "identifier") else { return };
        self.out.define_symbol(name.text(), Space::ANY, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(Declaration {
            body: node.field("right"),
            visibility: visibility(name.text()),
            doc: Doc::above(node, &[]),
            ..Declaration::new(Kind::Type, node).named(name)
        });
        let value = node.field("right").map_or(UNKNOWN, |right| self.annotation(right));
        self.out.yields(value, None);
        self.out.close(open);
    }
}
