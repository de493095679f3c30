//! Tells the check of types how C and C++ write values, and what their own types are.
//!
//! Nearly everything converts here, so only a number against a string, and a result of nothing, are clear cases.

use crate::semantics::facts::{Sort, TypeName, TypeRules};
use crate::semantics::lang::typing::{Construct, TypedSyntax};

const NUMBERS: &str = "int long short unsigned unsignedint unsignedlong longlong size_t int32_t int64_t uint32_t \
    uint64_t float double";

pub static SYNTAX: TypedSyntax = TypedSyntax::new(
    &RULES,
    &[
        (Construct::Name, "identifier"),
        (Construct::Member, "field_expression qualified_identifier"),
        (Construct::Call, "call_expression"),
        (Construct::Arguments, "argument_list"),
        (Construct::Literal(Sort::Text), "string_literal"),
        (Construct::Number, "number_literal"),
        (Construct::Last, "parenthesized_expression"),
        (Construct::Function, "function_definition lambda_expression"),
        (Construct::Variable, "init_declarator"),
        (Construct::Parameter, "parameter_declaration"),
        (Construct::Return, "return_statement"),
    ],
);

static RULES: TypeRules = TypeRules {
    // The names are written without spaces, `const` and `&`.
    names: &[
        (TypeName::Of(Sort::Integer), NUMBERS),
        (TypeName::Of(Sort::Text), "char* std::string std::string_view"),
        (TypeName::Void, "void"),
    ],
    widenings: &[("char* std::string std::string_view", "char* std::string std::string_view")],
    converts_freely: true,
    ..TypeRules::NONE
};
