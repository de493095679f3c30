//! Tells the check of types how Kotlin writes values, and what its own types are.

use crate::semantics::facts::{Sort, TypeName, TypeRules};
use crate::semantics::lang::typing::{Construct, TypedSyntax};

pub static SYNTAX: TypedSyntax = TypedSyntax {
    narrows: true,
    unpacks_prefixes: true,
    async_word: "suspend",
    async_spreads: true,
    read_only_words: "val",
    ..TypedSyntax::new(&RULES, CONSTRUCTS)
};

const CONSTRUCTS: &[(Construct, &str)] = &[
    (Construct::Name, "simple_identifier"),
    (Construct::Member, "navigation_expression directly_assignable_expression"),
    (Construct::Call, "call_expression"),
    (Construct::Arguments, "value_arguments"),
    (Construct::Argument, "value_argument"),
    (Construct::Literal(Sort::Text), "string_literal"),
    (Construct::Literal(Sort::Bool), "boolean_literal"),
    (Construct::Number, "integer_literal real_literal"),
    (Construct::Null, "null_literal"),
    (Construct::Last, "parenthesized_expression function_body"),
    (Construct::Binary, "additive_expression multiplicative_expression comparison_expression equality_expression"),
    (Construct::Unary, "prefix_expression postfix_expression"),
    (Construct::Function, "function_declaration anonymous_function lambda_literal getter setter"),
    (Construct::Variable, "property_declaration"),
    (Construct::Parameter, "parameter"),
    (Construct::Pattern, "multi_variable_declaration"),
    (Construct::Assignment, "assignment"),
    (Construct::Return, "jump_expression"),
    (Construct::Test, "if_expression"),
];

static RULES: TypeRules = TypeRules {
    names: &[
        (TypeName::Of(Sort::Integer), "Int Long Short Byte"),
        (TypeName::Of(Sort::Fraction), "Double Float"),
        (TypeName::Of(Sort::Bool), "Boolean"),
        (TypeName::Of(Sort::Text), "String"),
        (TypeName::Of(Sort::List), "List MutableList"),
        (TypeName::Of(Sort::Set), "Set MutableSet"),
        (TypeName::Of(Sort::Map), "Map MutableMap"),
        (TypeName::Void, "Unit"),
        (TypeName::Tuple, "Pair Triple"),
    ],
    results: &[("String", ".toString")],
    members: &[
        ("Int Long Short Byte Double Float Boolean", ""),
        ("String", "length lowercase substring trim uppercase"),
    ],
    mixed_numbers: "Int Long Float Double",
    checks_null: |_| true,
    converting_members: "invoke",
    plain_bases: "Any Enum",
    has_extension_methods: true,
    settles_literals: true,
    integer_literals_are_fractions: false,
    conditions_are_bool: true,
    overloads_operators: true,
    joins_anything_to_text: true,
    ..TypeRules::NONE
};
