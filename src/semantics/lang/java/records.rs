//! Reads the components of a record, and binds the accessors that the compiler writes.
//!
//! Invariant: such an accessor has no symbol. Its name is bound to the field, so a call of it is a use of the field.

use rustc_hash::FxHashSet;

use super::Reader;
use super::members::{Variable, overload_suffix};
use crate::base::kinds::{Kind, ParamKind};
use crate::semantics::extract::{Declaration, Doc, Node, children};
use crate::semantics::facts::{Expr, ExprId, Form, Reach, Space, special};

/// The names of the methods without parameters that a type declares.
fn methods_without_parameters<'t>(class: Node<'t>) -> FxHashSet<&'t str> {
    let methods = children(class.field("body")).filter(|member| member.kind() == "method_declaration");
    let without = methods.filter(|method| children(method.field("parameters")).next().is_none());
    without.map(|method| method.text_of("name")).collect()
}

/// Whether a record writes the constructor that takes its components.
fn has_canonical_constructor(record: Node) -> bool {
    let components = overload_suffix(record);
    children(record.field("body")).any(|member| match member.kind() {
        "compact_constructor_declaration" => true,
        "constructor_declaration" => overload_suffix(member) == components,
        _ => false,
    })
}

impl Reader<'_> {
    /// Declares the fields of `record Point(int x, int y)`, which patterns find by their positions.
    pub fn record_components(&mut self, record: Node) {
        let written_accessors = methods_without_parameters(record);
        let mut components = Vec::new();
        for (position, component) in children(record.field("parameters")).enumerate() {
            let Some(name) = component.child("variable_declarator").unwrap_or(component).field("name") else {
                continue;
            };
            let declaration = Declaration {
                form: Form::Property,
                doc: Doc::above(component, &["/**"]),
                ..Declaration::new(Kind::Field, component).named(name)
            };
            let annotation = component.field("type");
            let open = self.out.open_field(declaration, Space::VALUE, annotation);
            let field = open.id;
            let Variable { value, argument } = self.parameter_type(component);
            self.out.yields(value, annotation);
            self.out.definition().required = component.kind() != "spread_parameter";
            self.out.close(open);

            let symbol = self.out.add(Expr::Symbol(field));
            self.out.bind(&position.to_string(), Space::VALUE, symbol);
            if !written_accessors.contains(name.text()) {
                self.out.define(name.text(), Space::CALL, symbol, Reach::Both);
            }
            components.push((component, argument));
        }
        if !has_canonical_constructor(record) {
            self.canonical_constructor(record, &components);
        }
    }

    /// Declares, without a row, the constructor that a record does not write, so that no other is taken for it.
    fn canonical_constructor(&mut self, record: Node, components: &[(Node, ExprId)]) {
        self.out.define_symbol(special::CONSTRUCTOR, Space::CALL, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(Declaration { name: "", ..Declaration::new(Kind::Constructor, record) });
        for &(component, argument) in components {
            let is_variadic = component.kind() == "spread_parameter";
            let kind = if is_variadic { ParamKind::Variadic } else { ParamKind::Positional };
            self.out.param("", kind, None, None, argument);
        }
        self.out.close(open);
    }
}
