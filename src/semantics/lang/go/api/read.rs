//! Reads the top-level declarations of one Go file.
//!
//! Invariant: a statement with syntax errors declares nothing, and nor does a file of the package `main`.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::types::{Head, Package, Scope, Type};
use crate::base::paths;
use crate::semantics::extract::{Node, children};
use crate::semantics::lang::compat::packages::Place;
use crate::semantics::lang::go::declarations::likely_package_name;
use crate::semantics::lang::go::{GO, type_name};

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Form {
    Function,
    Variable,
    Constant,
    #[strum(to_string = "defined type")]
    Defined,
    Alias,
}

pub struct Declaration {
    pub form: Form,
    pub place: Place,
    /// The type of a value, or what follows the name of a type.
    pub holds: Type,
    /// The constraint of each type parameter.
    pub constraints: Vec<Type>,
    pub receiver: Option<Receiver>,
}

pub struct Receiver {
    pub type_name: String,
    pub is_pointer: bool,
}

#[derive(Default)]
pub struct File {
    pub declarations: Vec<Declaration>,
    /// Whether all of it parsed.
    pub is_whole: bool,
}

/// `package_at` says where an import path leads.
pub fn file(path: &str, text: &str, package_at: &dyn Fn(&str) -> Package) -> File {
    let Some(tree) = GO.parse(text) else { return File::default() };
    let root = tree.root();
    if root.child("package_clause").and_then(Node::first).is_some_and(|name| name.text() == "main") {
        return File { declarations: Vec::new(), is_whole: true };
    }
    let mut imports = FxHashMap::default();
    let statements = root.children().filter(|statement| statement.kind() == "import_declaration");
    for import in statements.flat_map(Node::descendants).filter(|node| node.kind() == "import_spec") {
        let imported = import.text_of("path").trim_matches(['"', '`']);
        let name = import.field("name").map_or(likely_package_name(imported), Node::text);
        imports.insert(name.to_owned(), package_at(imported));
    }
    let package = Package::Folder(paths::parent(path).to_owned());
    let scope = Scope { path: &Rc::from(path), package: &package, imports: &imports, type_params: Vec::new() };
    let mut declarations = Vec::new();
    for statement in root.children() {
        if tree.has_errors && statement.descendants().any(|part| part.kind() == "ERROR" || part.text().is_empty()) {
            continue;
        }
        match statement.kind() {
            "function_declaration" | "method_declaration" => declarations.extend(declare(&scope, statement)),
            "type_declaration" => declarations.extend(statement.children().filter_map(|spec| declare(&scope, spec))),
            "var_declaration" => {
                values(
                    &scope,
                    statement.child("var_spec_list").unwrap_or(statement),
                    Form::Variable,
                    &mut declarations,
                );
            }
            "const_declaration" => values(&scope, statement, Form::Constant, &mut declarations),
            _ => {}
        }
    }
    File { declarations, is_whole: !tree.has_errors }
}

/// Reads a function, a method or a type.
fn declare<'a>(outer: &Scope<'a>, node: Node<'a>) -> Option<Declaration> {
    let mut scope = outer.clone();
    let mut receiver = None;
    if let Some(written) = node.field("receiver").and_then(Node::first).and_then(|param| param.field("type")) {
        let owner = type_name(written)?;
        let names = written.descendants().filter(|part| part.kind() == "type_identifier" && *part != owner);
        scope.type_params.extend(names.map(Node::text));
        receiver = Some(Receiver { type_name: owner.text().to_owned(), is_pointer: written.kind() == "pointer_type" });
    }
    let groups = children(node.field("type_parameters"));
    let params: Vec<(Node, Node)> =
        groups.flat_map(|group| group.fields("name").map(move |name| (name, group))).collect();
    scope.type_params.extend(params.iter().map(|(name, _)| name.text()));
    let (form, holds) = match node.kind() {
        "type_spec" => (Form::Defined, scope.read(node.field("type"))),
        "type_alias" => (Form::Alias, scope.read(node.field("type"))),
        _ => (Form::Function, scope.signature(node)),
    };
    let constraints = params.iter().map(|(_, group)| scope.read(group.field("type"))).collect();
    Some(Declaration { form, place: Place::of_name(scope.path, node.field("name")?), holds, constraints, receiver })
}

fn values(scope: &Scope, list: Node, form: Form, declarations: &mut Vec<Declaration>) {
    let mut repeated = list;
    for spec in list.children() {
        // A constant without a value repeats the type and value of the one above.
        if form == Form::Variable || spec.field("value").is_some() {
            repeated = spec;
        }
        let mut values = children(repeated.field("value"));
        for name in spec.fields("name") {
            let holds = match (repeated.field("type"), values.next()) {
                (Some(written), _) => scope.read(Some(written)),
                (None, Some(value)) => type_of(scope, value, form),
                (None, None) => Type::UNKNOWN,
            };
            let place = Place::of_name(scope.path, name);
            declarations.push(Declaration { form, place, holds, constraints: Vec::new(), receiver: None });
        }
    }
}

/// The type of a value, where a literal shows it.
fn type_of(scope: &Scope, value: Node, form: Form) -> Type {
    let (of_variable, of_constant) = match value.kind() {
        "int_literal" | "iota" => ("int", "untyped integer"),
        "float_literal" => ("float64", "untyped float"),
        "interpreted_string_literal" | "raw_string_literal" => ("string", "untyped string"),
        "true" | "false" => ("bool", "untyped bool"),
        "composite_literal" => return scope.read(value.field("type")),
        "func_literal" => return scope.signature(value),
        "unary_expression" if value.has_token("&") => {
            let literal = value.child("composite_literal").and_then(|literal| literal.field("type"));
            return Type::prefixed("*", scope.read(literal));
        }
        "call_expression" if matches!(value.text_of("function"), "errors.New" | "fmt.Errorf") => ("error", "error"),
        "call_expression" => {
            // Only a conversion to a predeclared type is surely no call of a function.
            let converted = scope.read(value.field("function"));
            return if matches!(converted.head, Head::Named(Package::Universe, _)) { converted } else { Type::UNKNOWN };
        }
        _ => return Type::UNKNOWN,
    };
    Type::predeclared(if form == Form::Variable { of_variable } else { of_constant })
}
