//! Says what Java calls the symbols of Kotlin, and what Kotlin calls those of Java.
//!
//! Invariant: a name is given only where the compiler would accept it. A private symbol has none, and neither has a
//! getter whose field can be read directly.

use crate::base::casing::upper_first;
use crate::base::kinds::{Kind, Visibility};
use crate::base::paths;
use crate::semantics::extract::Collector;
use crate::semantics::facts::{Expr, Facts, Form, NameHash, Reach, Space, Symbol, SymbolIndex, TOP_LEVEL, UNKNOWN};
use crate::semantics::link::{Spelling, Unit};

/// The members under which a Kotlin symbol keeps the names that `@JvmName` gives to it, its getter and its setter.
pub const JVM_NAME: &str = "<jvm name>";
pub const GETTER_NAME: &str = "<jvm getter>";
pub const SETTER_NAME: &str = "<jvm setter>";

pub const JAVA_TYPES_IN_KOTLIN: &[(&str, &str)] = &[
    ("Object", "Any"),
    ("Integer", "Int"),
    ("Character", "Char"),
    ("boolean", "Boolean"),
    ("byte", "Byte"),
    ("char", "Char"),
    ("double", "Double"),
    ("float", "Float"),
    ("int", "Int"),
    ("long", "Long"),
    ("short", "Short"),
];

pub const KOTLIN_TYPES_IN_JAVA: &[(&str, &str)] = &[
    ("Any", "Object"),
    ("Char", "char"),
    ("Int", "int"),
    ("_Integer", "int"),
    ("MutableCollection", "Collection"),
    ("MutableIterable", "Iterable"),
    ("MutableList", "List"),
    ("MutableMap", "Map"),
    ("MutableSet", "Set"),
];

/// Notes that `symbol` has `name` on the JVM. `role` is one of the three names above.
pub fn set_jvm_name(out: &mut Collector, symbol: SymbolIndex, role: &str, name: &str) {
    let name = out.name(name);
    let value = out.add(Expr::Mention(name));
    out.add_member(symbol, role, Space::MACRO, value, Reach::Inside);
}

fn jvm_name(facts: &Facts, symbol: SymbolIndex, role: &str) -> Option<String> {
    let member = facts.members_named(symbol, NameHash::of(role)).first()?;
    let Expr::Mention(name) = *facts.expr(member.value) else { return None };
    Some(facts.names.text(name).to_owned())
}

/// What Java calls a symbol of Kotlin: `CartKt` for the file `Cart.kt`, and `getTotal` and `setTotal` for `total`.
pub fn kotlin_in_java(unit: &Unit, index: SymbolIndex) -> Vec<Spelling> {
    let facts = unit.facts;
    let symbol = &facts.symbols[index.index()];
    if index == TOP_LEVEL {
        let stem = paths::without_extension(paths::file_name(unit.path));
        let of_file = || format!("{}Kt", upper_first(&stem.replace(['.', '-', ' '], "_")));
        return vec![Spelling::Name(jvm_name(facts, index, JVM_NAME).unwrap_or_else(of_file))];
    }
    if symbol.visibility == Visibility::Private || symbol.kind == Kind::Variant {
        return Vec::new();
    }
    if !symbol.holds_value() {
        // To Java, a member extension is an ordinary method.
        let is_member_extension = symbol.kind == Kind::Method && symbol.receiver != UNKNOWN;
        return match jvm_name(facts, index, JVM_NAME) {
            Some(name) => vec![Spelling::Name(name)],
            None if is_member_extension => vec![Spelling::Name(facts.names.text(symbol.name).to_owned())],
            None => Vec::new(),
        };
    }
    let name = facts.names.text(symbol.name);
    let getter = jvm_name(facts, index, GETTER_NAME).unwrap_or_else(|| getter_name(name));
    let setter = jvm_name(facts, index, SETTER_NAME).unwrap_or_else(|| setter_name(name));
    vec![Spelling::Accessor(getter), Spelling::Accessor(setter)]
}

/// What Kotlin calls a symbol of Java: `total` for `getTotal()` and `setTotal(…)`, and `path` for an annotation's
/// `path()`.
pub fn java_in_kotlin(unit: &Unit, index: SymbolIndex) -> Vec<Spelling> {
    let facts = unit.facts;
    let method = &facts.symbols[index.index()];
    if method.kind != Kind::Method || method.form == Form::Static || method.visibility == Visibility::Private {
        return Vec::new();
    }
    let name = facts.names.text(method.name);
    if method.params.len() == 1
        && let Some(rest) = after_prefix(name, "set")
    {
        return vec![Spelling::Setter(decapitalized(rest)), Spelling::Setter(format!("is{rest}"))];
    }
    if !method.params.is_empty() {
        return Vec::new();
    }
    let is_annotation_element = values_named(facts, method, name).any(|value| value == index);
    let property = match after_prefix(name, "get") {
        _ if is_annotation_element => return vec![Spelling::Accessor(name.to_owned())],
        Some(rest) => decapitalized(rest),
        None if after_prefix(name, "is").is_some() => name.to_owned(),
        None => return Vec::new(),
    };
    let is_public = |field: SymbolIndex| facts.symbols[field.index()].visibility == Visibility::Public;
    if values_named(facts, method, &property).any(is_public) { Vec::new() } else { vec![Spelling::Accessor(property)] }
}

/// The properties of Kotlin that Java's call of `method` may stand for.
pub fn properties_behind(method: &str) -> Vec<String> {
    if let Some(rest) = after_prefix(method, "get") {
        vec![decapitalized(rest)]
    } else if let Some(rest) = after_prefix(method, "set") {
        vec![decapitalized(rest), format!("is{rest}")]
    } else {
        Vec::new()
    }
}

/// The methods of Java that Kotlin's use of `property` may stand for.
pub fn methods_behind(property: &str) -> Vec<String> {
    vec![getter_name(property), setter_name(property)]
}

/// The symbols that are read under `name` in the class of `method`.
fn values_named(facts: &Facts, method: &Symbol, name: &str) -> impl Iterator<Item = SymbolIndex> {
    let members = facts.members_named(method.parent, NameHash::of(name)).iter();
    members.filter(|member| member.space.overlaps(Space::VALUE)).filter_map(|member| match *facts.expr(member.value) {
        Expr::Symbol(symbol) => Some(symbol),
        _ => None,
    })
}

fn getter_name(property: &str) -> String {
    if after_prefix(property, "is").is_some() { property.to_owned() } else { format!("get{}", upper_first(property)) }
}

fn setter_name(property: &str) -> String {
    format!("set{}", upper_first(after_prefix(property, "is").unwrap_or(property)))
}

/// Gives `Total` for `getTotal` and `get`, but nothing for `getaway`.
pub fn after_prefix<'n>(name: &'n str, prefix: &str) -> Option<&'n str> {
    name.strip_prefix(prefix).filter(|rest| rest.starts_with(|first: char| !first.is_lowercase()))
}

/// Puts the first word in lower case, so `Total` gives `total`, `URL` gives `url`, and `URLPath` gives `urlPath`.
fn decapitalized(name: &str) -> String {
    let capitals = name.bytes().take_while(u8::is_ascii_uppercase).count();
    let starts_next_word = capitals > 1 && name[capitals..].starts_with(char::is_lowercase);
    let first_word = if starts_next_word { capitals - 1 } else { capitals };
    name[..first_word].to_ascii_lowercase() + &name[first_word..]
}
