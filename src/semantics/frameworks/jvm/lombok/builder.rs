//! Adds the class that `@Builder` or `@SuperBuilder` generates, and the methods that lead to it.
//!
//! Invariant: a builder's method is bound to the field that it fills, if there is one of its name.

use super::{Field, add_function, annotation, is_written, members};
use crate::base::casing::upper_first;
use crate::base::kinds::Kind;
use crate::semantics::extract::{Collector, Declaration, Node, children};
use crate::semantics::facts::{Expr, Reach, Space, SymbolIndex};
use crate::semantics::frameworks::mappers::Decorator;

/// The name by which a subclass's builder finds the one that it extends.
const BUILDER: &str = "<builder>";

/// The annotation can stand on the class, or on a constructor or method whose parameters the builder then has.
pub(super) fn add(out: &mut Collector, class: Node, fields: &[Field]) {
    for annotated in [class].into_iter().chain(members(class).filter(|member| member.field("parameters").is_some())) {
        let Some(options) = annotation(annotated, "Builder SuperBuilder") else { continue };
        let owner = out.current();
        let builder = builder_class(out, class, &options);
        let instance = out.instance_of(builder);
        let start = options.string("builderMethodName").unwrap_or("builder");
        if !is_written(out, start) {
            add_function(out, owner, start, instance);
        }
        if options.value("toBuilder") == Some("true") && !is_written(out, "toBuilder") {
            add_function(out, owner, "toBuilder", instance);
        }
        let built = match annotated.field("type") {
            Some(result) => {
                let class = out.dotted(result.text(), Space::TYPE);
                out.instance(class)
            }
            None => out.instance_of(owner),
        };
        add_function(out, builder, options.string("buildMethodName").unwrap_or("build"), built);

        let prefix = options.string("setterPrefix").unwrap_or_default();
        if annotated == class {
            for field in fields.iter().filter(|field| !field.is_static) {
                add_setters(out, builder, prefix, field.name, field.statement);
            }
        } else {
            for parameter in children(annotated.field("parameters")) {
                add_setters(out, builder, prefix, parameter.text_of("name"), parameter);
            }
        }
    }
}

/// A class can write a part of its builder itself, and Lombok fills in the rest.
fn builder_class(out: &mut Collector, class: Node, options: &Decorator) -> SymbolIndex {
    let usual_name = format!("{}Builder", class.text_of("name"));
    let name = options.string("builderClassName").unwrap_or(&usual_name);
    let builder = out.symbol_bound_here(name).unwrap_or_else(|| {
        out.define_symbol(name, Space::TYPE, out.next_symbol(), Reach::Both);
        let open = out.open(Declaration { name: "", ..Declaration::new(Kind::Class, class) });
        let builder = open.id;
        if annotation(class, "SuperBuilder").is_some()
            && let Some(base) = class.field("superclass").and_then(Node::first)
        {
            let base = out.dotted(base.text(), Space::TYPE);
            let base_builder = out.member(base, BUILDER, Space::TYPE);
            let base_builder = out.instance(base_builder);
            out.base(base_builder);
        }
        out.close(open);
        builder
    });
    out.define_symbol(BUILDER, Space::TYPE, builder, Reach::Both);
    builder
}

fn add_setters(out: &mut Collector, builder: SymbolIndex, prefix: &str, name: &str, declaration: Node) {
    let itself = out.receiver(builder);
    let mut setters = vec![name.to_owned()];
    if let Some(singular) = annotation(declaration, "Singular") {
        setters.extend(singular.first_string().map_or_else(|| singulars(name), |written| vec![written.to_owned()]));
        add_function(out, builder, &format!("clear{}", upper_first(name)), itself);
    }
    let field = out.field_of(out.current(), name);
    for setter in setters {
        let setter = if prefix.is_empty() { setter } else { format!("{prefix}{}", upper_first(&setter)) };
        if let Some(field) = field {
            let field = out.add(Expr::Symbol(field));
            out.add_member(builder, &setter, Space::CALL, field, Reach::Both);
        }
        add_function(out, builder, &setter, itself);
    }
}

/// What the singular of a name can be. Code that compiles calls only the right one.
fn singulars(name: &str) -> Vec<String> {
    let endings = [("ies", "y"), ("es", ""), ("s", ""), ("ren", "")];
    endings.iter().filter_map(|(plural, singular)| Some(format!("{}{singular}", name.strip_suffix(plural)?))).collect()
}
