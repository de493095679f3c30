//! Tells the check of types how Go writes values, and what its own types are.

use crate::semantics::facts::{Sort, Takes, TypeName, TypeRules};
use crate::semantics::lang::typing::{Construct, TypedSyntax};

const SCALARS: &str = "int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr byte rune float64 float32 \
    bool string";

pub static SYNTAX: TypedSyntax = TypedSyntax::new(
    &RULES,
    &[
        (Construct::Name, "identifier"),
        (Construct::Member, "selector_expression"),
        (Construct::Call, "call_expression"),
        (Construct::Arguments, "argument_list"),
        (Construct::Literal(Sort::Text), "interpreted_string_literal raw_string_literal"),
        (Construct::Literal(Sort::Bool), "true false"),
        (Construct::Number, "int_literal float_literal rune_literal"),
        (Construct::Null, "nil"),
        (Construct::Last, "parenthesized_expression literal_element"),
        (Construct::Binary, "binary_expression"),
        (Construct::Unary, "unary_expression inc_statement dec_statement"),
        (Construct::Typed, "composite_literal type_assertion_expression"),
        (Construct::Index, "index_expression"),
        (Construct::Tuple, "expression_list"),
        (Construct::Function, "function_declaration method_declaration func_literal"),
        (Construct::Variable, "var_spec const_spec short_var_declaration"),
        (Construct::Parameter, "parameter_declaration"),
        (Construct::Assignment, "assignment_statement"),
        (Construct::Return, "return_statement"),
        (Construct::Test, "if_statement for_clause"),
        (Construct::Loop, "range_clause"),
        (Construct::Entry, "keyed_element"),
    ],
);

static RULES: TypeRules = TypeRules {
    names: &[
        (TypeName::Of(Sort::Integer), "int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr byte rune"),
        (TypeName::Of(Sort::Integer), "Duration"),
        (TypeName::Of(Sort::Fraction), "float64 float32"),
        (TypeName::Of(Sort::Bool), "bool"),
        (TypeName::Of(Sort::Text), "string"),
        (TypeName::Of(Sort::Other), "error Time Context Request"),
    ],
    results: &[("int", "len cap int"), ("int64", "int64"), ("float64", "float64"), ("string", "string")],
    takes: &[
        (Takes::Items, "append cap len"),
        (Takes::Number, "float32 float64 int int32 int64 strconv.Itoa uint uint32 uint64"),
        (
            Takes::Text,
            "errors.New strconv.Atoi strings.Contains strings.HasPrefix strings.HasSuffix strings.Split strings.ToLower \
             strings.ToUpper strings.TrimSpace",
        ),
    ],
    item_members: Some(""),
    members: &[(SCALARS, ""), ("[] map", ""), ("error", "Error")],
    widenings: &[("byte uint8", "byte uint8"), ("rune int32", "rune int32")],
    never_null: SCALARS,
    is_exact: true,
    counts_results: true,
    has_open_interfaces: true,
    settles_literals: true,
    conditions_are_bool: true,
    omitted_result_is_void: true,
    ..TypeRules::NONE
};
