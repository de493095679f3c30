//! Reads classes, traits, objects and enums, with their supertypes and primary constructors.
//!
//! Invariant: a companion object has no row. It is a class without a name inside its class, so its members have ids
//! such as `Cart.empty()`, and are still not those of a `Cart`.

use std::mem;

use super::functions::{overload_suffix, parameter_lists};
use super::{Enclosing, Reader, TERMS, has_modifier, name_of, plain_name};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Doc, Members, Node, children};
use crate::semantics::facts::{Expr, ExprId, Reach, Space, SymbolIndex, UNKNOWN, special};

/// The nodes that name the supertypes of a definition or of `new`, and hold their arguments.
fn supertype_parts(node: Node) -> Vec<Node> {
    let written: Vec<Node> = match node.kind() {
        "instance_expression" => node.children().filter(|part| part.kind() != "template_body").collect(),
        "given_definition" => node.fields("return_type").filter(|part| !part.kind().ends_with("body")).collect(),
        _ => children(node.field("extend")).collect(),
    };
    without_compounds(written)
}

/// Takes `A with B` and `A & B` apart.
fn without_compounds(written: Vec<Node>) -> Vec<Node> {
    let mut parts = Vec::new();
    let mut pending: Vec<Node> = written.into_iter().rev().collect();
    while let Some(part) = pending.pop() {
        match part.kind() {
            "compound_type" | "applied_constructor_type" => {
                pending.extend(part.children().collect::<Vec<_>>().into_iter().rev());
            }
            "infix_type" if part.text_of("operator") == "&" => {
                pending.extend(part.fields("right").chain(part.fields("left")))
            }
            _ => parts.push(part),
        }
    }
    parts
}

fn is_supertype(part: &Node) -> bool {
    part.kind().ends_with("_type") || part.kind().ends_with("type_identifier")
}

/// The grammar can take a body for a refinement of the last supertype.
fn body_of(node: Node) -> Option<Node> {
    let own = node.children().find(|part| part.kind().ends_with("_body"));
    own.or_else(|| {
        supertype_parts(node).into_iter().find(|part| matches!(part.kind(), "refinement" | "structural_type"))
    })
}

impl Reader<'_> {
    pub fn class(&mut self, node: Node, companion: Option<Node>) {
        let Some(name) = node.field("name") else { return };
        let kind = match node.kind() {
            "trait_definition" => Kind::Interface,
            "enum_definition" => Kind::Enum,
            _ => Kind::Class,
        };
        let declaration = Declaration { body: body_of(node), ..self.declaration(kind, node, name) };
        self.out.define_symbol(plain_name(name), TERMS, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(declaration);
        self.annotations(node);
        let this = self.template(node, UNKNOWN, true);
        if node.has_token("case") {
            self.add_copy(open.id);
        }
        if let Some(companion) = companion {
            self.companion(open.id, companion, node);
        }
        if kind == Kind::Enum {
            let base = self.out.library("Enum", vec![this]);
            self.out.base(base);
        }
        self.out.close(open);
    }

    fn add_copy(&mut self, class: SymbolIndex) {
        let original = self.out.receiver(class);
        let copy = self.out.function(Vec::new(), original);
        self.out.add_member(class, "copy", Space::CALL, copy, Reach::Both);
    }

    fn companion(&mut self, class: SymbolIndex, node: Node, of_class: Node) {
        let open = self.out.open(Declaration { name: "", ..Declaration::new(Kind::Class, node) });
        // The cases of an enum are members of its companion.
        let enum_type = self.out.instance_of(class);
        for case in children(of_class.child("enum_body")).flat_map(Node::children) {
            if case.kind().ends_with("_enum_case") {
                let variant = self.out.member(enum_type, name_of(case), TERMS);
                self.out.add_member(open.id, name_of(case), TERMS, variant, Reach::Both);
            }
        }
        let object = self.template(node, UNKNOWN, true);
        self.out.add_member(class, special::OBJECT, Space::VALUE, object, Reach::Both);
        self.out.close(open);
    }

    /// Reads an object that is no companion, and binds its name in `space`.
    pub fn object(&mut self, node: Node, space: Space) {
        let Some(name) = node.field("name") else { return };
        let declaration = Declaration { body: body_of(node), ..self.declaration(Kind::Class, node, name) };
        self.out.define_symbol(plain_name(name), space, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(declaration);
        self.annotations(node);
        let object = self.template(node, UNKNOWN, true);
        self.out.add_member(open.id, special::OBJECT, Space::VALUE, object, Reach::Both);
        self.out.close(open);
    }

    /// Reads `case Red`, or `case Mix(amount: Int)`, whose value is of a class without a name that has its fields.
    pub fn enum_case(&mut self, node: Node) {
        let Some(name) = node.field("name") else { return };
        let doc = node.parent().map_or_else(Doc::default, super::doc_above);
        let declaration = Declaration { doc, ..self.declaration(Kind::Variant, node, name) };
        let open = self.out.open_field(declaration, TERMS, None);
        let class = self.out.open(Declaration { name: "", ..Declaration::new(Kind::Class, node) });
        let value = self.template(node, self.enclosing.this, true);
        self.add_copy(class.id);
        self.out.close(class);
        self.out.yields(value, None);
        self.out.close(open);
    }

    /// Reads `new Cart(1)`, or `new Cart with Priced { … }`, which makes a class without a name.
    pub fn creation(&mut self, node: Node) -> ExprId {
        let parts = supertype_parts(node);
        if body_of(node).is_some() || parts.iter().filter(|part| is_supertype(part)).count() > 1 {
            return self.anonymous_class(node);
        }
        self.constructor_call(&parts, true)
    }

    pub fn anonymous_class(&mut self, node: Node) -> ExprId {
        let open = self.out.open(Declaration { name: "", ..Declaration::new(Kind::Class, node) });
        let instance = self.template(node, UNKNOWN, false);
        self.out.close(open);
        instance
    }

    /// Records the call of the first supertype's constructor, if it has arguments or `is_certain`.
    fn constructor_call(&mut self, parts: &[Node], is_certain: bool) -> ExprId {
        let mut lists = parts.iter().copied().filter(|part| part.kind() == "arguments");
        let (Some(&written), first_list) = (parts.first(), lists.next()) else { return UNKNOWN };
        if first_list.is_none() && !is_certain {
            return UNKNOWN;
        }
        let (class, applied) = self.class_named(written);
        let built = self.out.add(Expr::Built(class));
        let values = first_list.map(|list| self.arguments(applied, list, Some(built))).unwrap_or_default();
        for list in lists {
            self.arguments(UNKNOWN, list, None);
        }
        let made = self.out.refer_call(applied, values, written);
        let instance = self.out.instance(applied);
        // The result of the call has the type arguments that are inferred, but an outside class has no constructor.
        self.out.add(Expr::Narrowed { declared: instance, tested: made })
    }

    /// Records the supertypes of a definition, and gives an instance of each, the last first. That is the order in which
    /// Scala looks for a member.
    pub fn supertypes(&mut self, node: Node) -> Vec<ExprId> {
        let mut bases = Vec::new();
        for part in supertype_parts(node).into_iter().filter(is_supertype) {
            let is_extended = bases.is_empty() || node.kind() == "trait_definition";
            let edge = match node.kind() {
                "class_definition" | "trait_definition" | "enum_definition" | "object_definition" if is_extended => {
                    EdgeKind::Extends
                }
                "class_definition" | "enum_definition" | "object_definition" => EdgeKind::Implements,
                _ => EdgeKind::Type,
            };
            // A class without a name speaks through the symbol around it, which extends nothing of this.
            let has_row = self.out.symbol(self.out.current()).has_row();
            bases.push(self.type_used_as(part, if has_row { edge } else { EdgeKind::Type }));
        }
        bases.reverse();
        bases
    }

    /// Reads the parameters, supertypes and members of the open class, and gives an instance of it.
    fn template(&mut self, node: Node, implied_base: ExprId, has_fields: bool) -> ExprId {
        let class = self.out.current();
        let outer_scope = self.out.enter();
        let generics = if node.kind() == "given_definition" { Vec::new() } else { self.type_parameters(node) };
        let itself = self.out.add(Expr::Symbol(class));
        let applied = self.out.apply(itself, generics);
        let this = self.out.instance(applied);
        let mut bases = self.supertypes(node);
        if bases.is_empty() && implied_base != UNKNOWN {
            bases.push(implied_base);
        }
        let body = body_of(node);
        // In a trait that says `self: Store =>`, the members of `Store` are in sight.
        if let Some(self_type) = body.and_then(|body| body.child("self_type")) {
            let required = without_compounds(self_type.children().skip(1).collect());
            bases.extend(required.into_iter().rev().map(|written| self.annotation(Some(written))));
            self.out.bind(self_type.first().map_or("", plain_name), Space::TERM, this);
        }
        bases.into_iter().for_each(|base| self.out.base(base));

        let inner = Enclosing { class, this, block: self.out.scope(), has_fields, extended: None };
        let outer = mem::replace(&mut self.enclosing, inner);
        let values = self.primary_constructor(node);
        self.out.enter_members(Members::Seen);
        self.class_parameters(node, &values);
        if has_modifier(node, "implicit") && node.kind() == "class_definition" {
            self.enclosing.extended = values.first().copied();
        }
        self.statements(body);
        self.enclosing = outer;
        self.out.leave(outer_scope);
        this
    }

    /// Declares the constructor in a class's header and reads the arguments for its superclass. It gives the value of
    /// each parameter.
    fn primary_constructor(&mut self, node: Node) -> Vec<ExprId> {
        let class = self.enclosing.class;
        let lists = if node.kind() == "given_definition" { Vec::new() } else { parameter_lists(node) };
        let is_listed = self.out.symbol(class).has_row() && !lists.is_empty();
        let constructor = self.out.add(Expr::Symbol(self.out.next_symbol()));
        self.out.add_member(class, special::CONSTRUCTOR, Space::CALL, constructor, Reach::Both);
        // A class without parameters has a constructor too, which has no row.
        let open = self.out.open(Declaration {
            name: if is_listed { name_of(node) } else { "" },
            name_node: None,
            body: None,
            suffix: overload_suffix(None, &lists),
            visibility: self.visibility(node.child("access_modifier")),
            ..Declaration::new(Kind::Constructor, lists.first().copied().unwrap_or(node))
        });
        let values = self.parameters(&lists).values;
        self.constructor_call(&supertype_parts(node), false);
        self.out.close(open);
        values
    }

    /// A parameter of a class is a field if it says `val` or `var`, or is in the first list of a case class. Any other
    /// is only a name that the body sees.
    fn class_parameters(&mut self, node: Node, values: &[ExprId]) {
        let is_case = node.has_token("case") || node.kind() == "full_enum_case";
        let lists = node.children().filter(|part| part.kind() == "class_parameters").enumerate();
        let params = lists.flat_map(|(number, list)| list.children().map(move |param| (number == 0 && is_case, param)));
        for (position, ((is_component, param), &value)) in params.zip(values).enumerate() {
            let Some(name) = param.field("name") else { continue };
            if !is_component && !param.has_token("val") && !param.has_token("var") {
                self.out.hoist(self.enclosing.block, plain_name(name), Space::TERM, value);
                continue;
            }
            let declaration = self.declaration(Kind::Field, param, name);
            let open = self.out.open_field(declaration, Space::TERM, param.field("type"));
            let field = self.out.add(Expr::Symbol(open.id));
            self.out.yields(value, param.field("type"));
            self.out.close(open);
            if is_component {
                // A pattern finds the field by its position.
                self.out.add_member(self.enclosing.class, &position.to_string(), Space::VALUE, field, Reach::Both);
            }
        }
    }
}
