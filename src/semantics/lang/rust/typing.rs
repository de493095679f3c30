//! Tells the check of types how Rust writes values, and what its own types are.
//!
//! Any trait can add methods, so a method is missing only if it is listed here for another type and not for its own.

use crate::semantics::facts::{Sort, Takes, TypeName, TypeRules};
use crate::semantics::lang::typing::{Construct, TypedSyntax};

const INTEGERS: &str = "i32 i8 i16 i64 i128 isize u8 u16 u32 u64 u128 usize";

pub static SYNTAX: TypedSyntax = TypedSyntax {
    plain_decorators: Some("allow cfg cold deprecated doc expect inline instrument must_use track_caller"),
    wrapper_patterns: &[("Option", "Some"), ("Result", "Ok Err")],
    ..TypedSyntax::new(&RULES, CONSTRUCTS)
};

const CONSTRUCTS: &[(Construct, &str)] = &[
    (Construct::Name, "identifier"),
    (Construct::Member, "field_expression scoped_identifier"),
    (Construct::Call, "call_expression"),
    (Construct::Arguments, "arguments"),
    (Construct::Macro, "macro_invocation"),
    (Construct::Literal(Sort::Text), "string_literal raw_string_literal"),
    (Construct::Literal(Sort::Bool), "boolean_literal"),
    (Construct::Literal(Sort::Char), "char_literal"),
    (Construct::Number, "integer_literal float_literal"),
    (Construct::Last, "parenthesized_expression block unsafe_block expression_statement else_clause match_arm"),
    (Construct::Branches, "if_expression match_expression match_block"),
    (Construct::Binary, "binary_expression"),
    (Construct::Unary, "unary_expression reference_expression"),
    (Construct::Await, "await_expression"),
    (Construct::Try, "try_expression"),
    (Construct::Typed, "type_cast_expression struct_expression"),
    (Construct::Index, "index_expression"),
    (Construct::Tuple, "tuple_expression"),
    (Construct::Function, "function_item function_signature_item closure_expression async_block"),
    (Construct::Variable, "let_declaration const_item static_item"),
    (Construct::Parameter, "parameter"),
    (Construct::Pattern, "tuple_pattern"),
    (Construct::PatternTest, "let_condition"),
    (Construct::Assignment, "assignment_expression compound_assignment_expr"),
    (Construct::Return, "return_expression"),
    (Construct::Test, "while_expression"),
    (Construct::Loop, "for_expression"),
    (Construct::Entry, "field_initializer shorthand_field_initializer"),
];

static RULES: TypeRules = TypeRules {
    names: &[
        (TypeName::Of(Sort::Integer), INTEGERS),
        (TypeName::Of(Sort::Fraction), "f64 f32"),
        (TypeName::Of(Sort::Bool), "bool"),
        (TypeName::Of(Sort::Char), "char"),
        (TypeName::Of(Sort::Text), "String str"),
        (TypeName::Of(Sort::List), "Vec"),
        (TypeName::Of(Sort::Set), "HashSet BTreeSet"),
        (TypeName::Of(Sort::Map), "HashMap BTreeMap"),
        (TypeName::Of(Sort::Future), "Future"),
        (TypeName::Of(Sort::Wrapper), "Option Result"),
        (TypeName::Of(Sort::Other), "PathBuf Duration Instant"),
    ],
    results: &[
        ("String", ".to_string format! String::from String::new"),
        ("Vec", "vec!"),
        ("Option", "Some"),
        ("Result", "Ok"),
    ],
    takes: &[(Takes::Awaited, "dbg! eprint! eprintln! format! panic! print! println! write! writeln!")],
    members: &[
        ("Vec", "contains ends_with is_empty len push starts_with"),
        (INTEGERS, "abs pow checked_add checked_sub saturating_add saturating_sub"),
        ("f64 f32", "abs sqrt round floor ceil"),
        ("bool Future", ""),
        (
            "String str",
            "as_str chars contains ends_with is_empty len push push_str starts_with to_lowercase to_uppercase trim",
        ),
        ("Option Result", "expect is_err is_none is_ok is_some map_err ok_or unwrap unwrap_or unwrap_or_default"),
    ],
    widenings: &[("String", "str")],
    converting_members: "<delegate> poll into_future",
    plain_bases: "Clone Copy Debug Default Display Eq Hash Ord PartialEq PartialOrd",
    is_exact: true,
    has_references: true,
    has_open_interfaces: true,
    has_extension_methods: true,
    integer_literals_are_fractions: false,
    conditions_are_bool: true,
    omitted_result_is_void: true,
    declares_awaited_result: true,
    overloads_operators: true,
    ..TypeRules::NONE
};
