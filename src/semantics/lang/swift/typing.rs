//! Tells the check of types how Swift writes values, and what its own types are.
//!
//! The grammar does not group operators by their precedence, so they are left alone.

use crate::semantics::facts::{Sort, TypeName, TypeRules};
use crate::semantics::lang::typing::{Construct, TypedSyntax};

pub static SYNTAX: TypedSyntax =
    TypedSyntax { async_spreads: true, read_only_words: "let", ..TypedSyntax::new(&RULES, CONSTRUCTS) };

const CONSTRUCTS: &[(Construct, &str)] = &[
    (Construct::Name, "simple_identifier"),
    (Construct::Member, "navigation_expression"),
    (Construct::Call, "call_expression"),
    (Construct::Arguments, "value_arguments"),
    (Construct::Argument, "value_argument"),
    (Construct::Literal(Sort::Text), "line_string_literal multi_line_string_literal"),
    (Construct::Literal(Sort::Bool), "boolean_literal"),
    (Construct::Number, "integer_literal real_literal"),
    (Construct::Function, "function_declaration init_declaration lambda_literal computed_property"),
    (Construct::Variable, "property_declaration"),
    (Construct::Parameter, "parameter"),
    (Construct::Pattern, "pattern"),
    (Construct::Assignment, "assignment"),
    (Construct::Return, "control_transfer_statement"),
];

static RULES: TypeRules = TypeRules {
    names: &[
        (TypeName::Of(Sort::Integer), "Int Int8 Int16 Int32 Int64 UInt UInt8 UInt16 UInt32 UInt64"),
        (TypeName::Of(Sort::Fraction), "Double Float"),
        (TypeName::Of(Sort::Bool), "Bool"),
        (TypeName::Of(Sort::Text), "String"),
        (TypeName::Of(Sort::List), "Array"),
        (TypeName::Void, "Void"),
        (TypeName::Nullable, "Optional"),
    ],
    checks_null: |_| true,
    converting_members: "callAsFunction",
    has_open_interfaces: true,
    has_extension_methods: true,
    settles_literals: true,
    makes_classes_of_literals: true,
    conditions_are_bool: true,
    omitted_result_is_void: true,
    overloads_operators: true,
    ..TypeRules::NONE
};
