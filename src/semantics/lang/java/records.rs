//! Reads the components of a record, and binds the accessors that the compiler or Lombok writes.
//!
//! Invariant: such an accessor has no symbol. Its name is bound to the field, so a call of it is a use of the field.

use rustc_hash::FxHashSet;

use super::Reader;
use super::members::{Variable, overload_suffix};
use crate::base::kinds::{Kind, ParamKind};
use crate::semantics::extract::{Declaration, Doc, Node, children};
use crate::semantics::facts::{Expr, ExprId, Form, Reach, Space, SymbolIndex, special};
use crate::semantics::lang::jvm::interop::{after_prefix, capitalized};
use crate::semantics::lang::last_segment;

/// Which accessors the annotations of Lombok ask for.
#[derive(Clone, Copy, Default)]
pub struct Generated {
    getter: bool,
    setter: bool,
}

impl Generated {
    /// Adds what the annotations of a class or a field ask for.
    pub fn and_those_of(mut self, declaration: Node) -> Self {
        let is_class = declaration.kind() != "field_declaration";
        for annotation in children(declaration.child("modifiers")) {
            let name = last_segment(annotation.text_of("name"));
            // On a field, `@Value` is Spring's.
            self.getter |= matches!(name, "Getter" | "Data") || (name == "Value" && is_class);
            self.setter |= matches!(name, "Setter" | "Data");
        }
        self
    }
}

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

    /// Binds `getTotal` and `setTotal` to the field `total`, as far as Lombok is asked to write them.
    pub fn generated_accessors(&mut self, field: SymbolIndex, name: &str, statement: Node) {
        let generated = self.generated.and_those_of(statement);
        if !generated.getter && !generated.setter {
            return;
        }
        let symbol = self.out.add(Expr::Symbol(field));
        let is_boolean = statement.text_of("type") == "boolean";
        let stem = capitalized(if is_boolean { after_prefix(name, "is").unwrap_or(name) } else { name });
        let getter = format!("{}{stem}", if is_boolean { "is" } else { "get" });
        for (is_generated, accessor) in [(generated.getter, getter), (generated.setter, format!("set{stem}"))] {
            if is_generated {
                self.accessors.push((accessor, symbol));
            }
        }
    }

    /// Binds the accessors that the fields of the open class asked for, but for those that it has written itself.
    pub fn bind_generated_accessors(&mut self, accessors: Vec<(String, ExprId)>) {
        for (name, field) in accessors {
            if self.out.bound_here(&name).is_none() {
                self.out.define(&name, Space::CALL, field, Reach::Both);
            }
        }
    }
}
