//! Tells the check of types how JavaScript and TypeScript write values, and what their own types are.

use crate::semantics::facts::{Sort, Takes, TypeName, TypeRules};
use crate::semantics::lang::typing::{Construct, TypedSyntax};

pub static TYPESCRIPT: TypedSyntax = syntax(&TYPESCRIPT_RULES);
pub static JAVASCRIPT: TypedSyntax = syntax(&JAVASCRIPT_RULES);

static TYPESCRIPT_RULES: TypeRules = RULES;
static JAVASCRIPT_RULES: TypeRules = TypeRules { is_never_checked: true, ..RULES };

const fn syntax(rules: &'static TypeRules) -> TypedSyntax {
    TypedSyntax {
        narrows: true,
        unpacks_prefixes: true,
        read_only_words: "readonly",
        ..TypedSyntax::new(rules, CONSTRUCTS)
    }
}

const CONSTRUCTS: &[(Construct, &str)] = &[
    (Construct::Name, "identifier"),
    (Construct::Member, "member_expression"),
    (Construct::Call, "call_expression new_expression"),
    (Construct::Arguments, "arguments"),
    (Construct::Literal(Sort::Text), "string template_string"),
    (Construct::Literal(Sort::Bool), "true false"),
    (Construct::Literal(Sort::Record), "object"),
    (Construct::Number, "number"),
    (Construct::Null, "null undefined"),
    (Construct::Last, "parenthesized_expression jsx_expression"),
    (Construct::Branches, "ternary_expression"),
    (Construct::Binary, "binary_expression"),
    (Construct::Unary, "unary_expression update_expression non_null_expression"),
    (Construct::Await, "await_expression"),
    (Construct::Typed, "as_expression"),
    (Construct::Index, "subscript_expression"),
    (Construct::List, "array"),
    (Construct::Spread, "spread_element"),
    (
        Construct::Function,
        "function_declaration function_expression arrow_function method_definition generator_function \
         generator_function_declaration",
    ),
    (Construct::Variable, "variable_declarator public_field_definition"),
    (Construct::Parameter, "required_parameter optional_parameter"),
    (Construct::Pattern, "array_pattern"),
    (Construct::MemberPattern, "object_pattern"),
    (Construct::Assignment, "assignment_expression augmented_assignment_expression"),
    (Construct::Return, "return_statement"),
    (Construct::Test, "if_statement while_statement do_statement"),
    (Construct::Switch, "switch_statement"),
    (Construct::Loop, "for_in_statement"),
    (Construct::Entry, "pair jsx_attribute shorthand_property_identifier"),
];

const RULES: TypeRules = TypeRules {
    names: &[
        (TypeName::Of(Sort::Fraction), "number"),
        (TypeName::Of(Sort::Bool), "boolean true false"),
        (TypeName::Of(Sort::Text), "string"),
        (TypeName::Of(Sort::List), "Array ReadonlyArray"),
        (TypeName::Of(Sort::Set), "Set ReadonlySet"),
        (TypeName::Of(Sort::Map), "Map ReadonlyMap"),
        (TypeName::Of(Sort::Future), "Promise"),
        (TypeName::Of(Sort::Other), "Date RegExp"),
        (TypeName::Void, "void"),
        (TypeName::Null, "null undefined"),
    ],
    results: &[("string", "String"), ("number", "Number parseInt parseFloat")],
    takes: &[
        (Takes::Number, "Math.abs Math.ceil Math.floor Math.max Math.min Math.pow Math.round Math.sqrt"),
        (Takes::Text, "JSON.parse parseFloat parseInt"),
    ],
    classes_lack_methods: true,
    instances_lack_statics: true,
    members: &[
        (
            "Map ReadonlyMap",
            "clear delete entries forEach get getOrInsert getOrInsertComputed has keys set size values",
        ),
        (
            "Set ReadonlySet",
            "add clear delete difference entries forEach has intersection isDisjointFrom isSubsetOf isSupersetOf keys \
             size symmetricDifference union values",
        ),
        ("number", "toExponential toFixed toPrecision"),
        ("boolean true false", ""),
        ("Promise", "then catch finally"),
        (
            "string",
            "anchor at big blink bold charAt charCodeAt codePointAt concat endsWith fixed fontcolor fontsize includes \
             indexOf isWellFormed italics lastIndexOf length link localeCompare match matchAll normalize padEnd \
             padStart repeat replace replaceAll search slice small split startsWith strike sub substr substring sup \
             toLocaleLowerCase toLocaleUpperCase toLowerCase toUpperCase toWellFormed trim trimEnd trimLeft trimRight \
             trimStart",
        ),
        (
            "[] Array ReadonlyArray",
            "at concat copyWithin entries every fill filter find findIndex findLast findLastIndex flat flatMap forEach \
             includes indexOf join keys lastIndexOf length map pop push reduce reduceRight reverse shift slice some \
             sort splice toReversed toSorted toSpliced unshift values with",
        ),
    ],
    widenings: &[("boolean true false", "boolean true false")],
    mixed_numbers: "number",
    checks_null,
    converting_members: "then <call>",
    has_literal_types: true,
    is_structural: true,
    infers_results: true,
    joins_anything_to_text: true,
    ..TypeRules::NONE
};

/// Null is checked unless there are settings, and they turn that off somewhere or never turn it on.
fn checks_null(project_files: &[(&str, &str)]) -> bool {
    let mut has_settings = false;
    let mut is_strict = false;
    for (_, text) in project_files.iter().filter(|(path, _)| path.contains("tsconfig")) {
        has_settings = true;
        match switch(text, "\"strictNullChecks\"").or(switch(text, "\"strict\"")) {
            Some(false) => return false,
            Some(true) => is_strict = true,
            None => {}
        }
    }
    is_strict || !has_settings
}

fn switch(settings: &str, key: &str) -> Option<bool> {
    let line = settings.lines().find(|line| line.contains(key) && !line.trim_start().starts_with("//"))?;
    let (_, value) = line.split_once(key)?;
    Some(value.trim_start_matches([':', ' ']).starts_with("true"))
}
