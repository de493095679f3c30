//! Knows the members that Lombok generates: accessors, constructors, builders and loggers.
//!
//! Invariant: a generated member has no symbol. An accessor's name is bound to its field, so a call of it is a use of
//! the field. A member that the class writes itself is never generated.

mod builder;

use crate::base::casing::{lower_first, upper_first};
use crate::base::kinds::{Kind, ParamKind};
use crate::semantics::extract::{Collector, Declaration, Node, children};
use crate::semantics::facts::{Expr, ExprId, Reach, Space, SymbolIndex, special};
use crate::semantics::frameworks::mappers::Decorator;
use crate::semantics::frameworks::reading::{Hooks, Host};
use crate::semantics::frameworks::{Declared, Framework};

pub static LOMBOK: Framework = Framework {
    hooks: Hooks { class, ..Hooks::NONE },
    derived_names,
    ..Framework::new("lombok", "lombok", "org.projectlombok")
};

const LOGGERS: &str = "Slf4j XSlf4j Log Log4j Log4j2 CommonsLog JBossLog Flogger CustomLog";

/// A field, or a component of a record.
struct Field<'t> {
    name: &'t str,
    /// The node that has its type, annotations and modifiers.
    statement: Node<'t>,
    symbol: ExprId,
    value: ExprId,
    is_static: bool,
    is_final: bool,
    has_initializer: bool,
}

fn annotation<'t>(declaration: Node<'t>, names: &str) -> Option<Decorator<'t>> {
    children(declaration.child("modifiers")).find_map(|written| Decorator::named(written.text(), names))
}

fn has(declaration: Node, names: &str) -> bool {
    annotation(declaration, names).is_some()
}

fn class(host: &mut dyn Host, class: Node) {
    let out = host.out();
    let fields = fields(out, class);
    for field in &fields {
        add_accessors(out, class, field);
    }
    add_constructors(out, class, &fields);
    builder::add(out, class, &fields);
    if has(class, LOGGERS) && out.bound_here("log").is_none() {
        let logger = out.absolute("org.slf4j.Logger", Space::TYPE);
        let logger = out.instance(logger);
        out.define("log", Space::VALUE, logger, Reach::Both);
    }
}

/// The members of a class, or those of an enum that follow its constants.
fn members(class: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    children(class.field("body").map(|body| body.child("enum_body_declarations").unwrap_or(body)))
}

fn fields<'t>(out: &mut Collector, class: Node<'t>) -> Vec<Field<'t>> {
    let defaults = annotation(class, "FieldDefaults");
    let are_final = has(class, "Value") || defaults.is_some_and(|defaults| defaults.value("makeFinal") == Some("true"));
    let mut declared: Vec<(Node, Node)> = children(class.field("parameters")).map(|part| (part, part)).collect();
    for statement in members(class).filter(|member| member.kind() == "field_declaration") {
        declared.extend(statement.fields("declarator").map(|declarator| (statement, declarator)));
    }
    let mut fields = Vec::new();
    for (statement, declarator) in declared {
        let name = declarator.text_of("name");
        let has_modifier = |word| statement.child("modifiers").is_some_and(|modifiers| modifiers.has_token(word));
        let Some(symbol) = out.field_of(out.current(), name).or(out.symbol_bound_here(name)) else { continue };
        fields.push(Field {
            name,
            statement,
            symbol: out.add(Expr::Symbol(symbol)),
            value: out.symbol(symbol).value,
            is_static: has_modifier("static"),
            is_final: has_modifier("final") || (are_final && !has(statement, "NonFinal")),
            has_initializer: declarator.field("value").is_some(),
        });
    }
    fields
}

/// Whether the field asks for an accessor by `own`, or else its class does by one of `of_class`.
fn is_asked_for(class: Node, field: &Field, own: &str, of_class: &str) -> bool {
    match annotation(field.statement, own).or(annotation(class, own)) {
        Some(asked) => !asked.has_word("NONE") && (!field.is_static || has(field.statement, own)),
        None => !field.is_static && has(class, of_class),
    }
}

fn add_accessors(out: &mut Collector, class: Node, field: &Field) {
    let style = annotation(field.statement, "Accessors").or(annotation(class, "Accessors"));
    let option = |key| style.as_ref().and_then(|style| style.value(key));
    let is_fluent = option("fluent") == Some("true");
    let chains = option("chain").map_or(is_fluent, |chain| chain == "true");
    let prefix = style.as_ref().and_then(|style| style.string("prefix")).unwrap_or_default();
    let name = if prefix.is_empty() { field.name } else { field.name.strip_prefix(prefix).unwrap_or(field.name) };

    let is_boolean = field.statement.text_of("type") == "boolean";
    let after_is = name.strip_prefix("is").filter(|rest| is_boolean && rest.starts_with(char::is_uppercase));
    let stem = upper_first(after_is.unwrap_or(name));
    let (getter, setter) = if is_fluent {
        let name = if prefix.is_empty() { name.to_owned() } else { lower_first(name) };
        (name.clone(), name)
    } else {
        (format!("{}{stem}", if is_boolean { "is" } else { "get" }), format!("set{stem}"))
    };

    let owner = out.current();
    let instance = out.instance_of(owner);
    let accessors = [
        (is_asked_for(class, field, "Getter", "Data Value"), getter, None),
        (
            is_asked_for(class, field, "Setter", "Data") && !field.is_final,
            setter,
            if chains { Some(instance) } else { None },
        ),
        (is_asked_for(class, field, "With", "Wither"), format!("with{stem}"), Some(instance)),
    ];
    let written: Vec<bool> = accessors.iter().map(|(_, name, _)| is_written(out, name)).collect();
    for ((is_asked, name, result), is_written) in accessors.into_iter().zip(written) {
        if is_asked && !is_written {
            out.define(&name, Space::CALL, field.symbol, Reach::Both);
            if let Some(result) = result {
                add_function(out, owner, &name, result);
            }
        }
    }
}

fn is_written(out: &mut Collector, method: &str) -> bool {
    out.symbol_bound_here(method).is_some_and(|symbol| out.symbol(symbol).kind.is_callable())
}

/// Beside an accessor of the same name, the function says what a call with arguments gives.
fn add_function(out: &mut Collector, owner: SymbolIndex, name: &str, result: ExprId) {
    let function = out.function(Vec::new(), result);
    out.add_member(owner, name, Space::CALL, function, Reach::Both);
}

fn add_constructors(out: &mut Collector, class: Node, fields: &[Field]) {
    let of_instances = || fields.iter().filter(|field| !field.is_static);
    let is_required = |field: &&Field| !field.has_initializer && (field.is_final || has(field.statement, "NonNull"));
    let is_settable = |field: &&Field| !field.is_final || !field.has_initializer || has(field.statement, "Default");
    let required: Vec<&Field> = of_instances().filter(is_required).collect();
    let all: Vec<&Field> = of_instances().filter(is_settable).collect();

    let mut constructors = Vec::new();
    for (name, taken) in
        [("NoArgsConstructor", &[][..]), ("RequiredArgsConstructor", &required), ("AllArgsConstructor", &all)]
    {
        constructors.extend(annotation(class, name).map(|asked| (asked.string("staticName"), taken)));
    }
    let has_its_own = members(class).any(|member| member.kind() == "constructor_declaration");
    if constructors.is_empty() && !has_its_own && class.kind() != "record_declaration" {
        if let Some(asked) = annotation(class, "Value").or(annotation(class, "Builder")) {
            constructors.push((asked.string("staticConstructor"), &all));
        } else if let Some(asked) = annotation(class, "Data") {
            constructors.push((asked.string("staticConstructor"), &required));
        }
    }

    let owner = out.current();
    for (factory, taken) in constructors {
        if let Some(factory) = factory {
            let instance = out.instance_of(owner);
            add_function(out, owner, factory, instance);
        }
        out.define_symbol(special::CONSTRUCTOR, Space::CALL, out.next_symbol(), Reach::Both);
        let open = out.open(Declaration { name: "", ..Declaration::new(Kind::Constructor, class) });
        for field in taken {
            out.param("", ParamKind::Positional, None, None, field.value);
        }
        out.close(open);
    }
}

fn derived_names(field: &Declared) -> Vec<String> {
    if field.kind != Kind::Field || !field.file.contains("import lombok") {
        return Vec::new();
    }
    ["get", "is", "set", "with"].iter().map(|prefix| format!("{prefix}{}", upper_first(field.name))).collect()
}
