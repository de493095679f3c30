//! Tells the check of types how PHP writes values, and what its own types are.
//!
//! Numbers and strings convert to each other, except in a file that declares `strict_types=1`.

use crate::semantics::extract::Node;
use crate::semantics::facts::{Sort, TypeName, TypeRules};
use crate::semantics::lang::typing::{Construct, TypedSyntax};

static STRICT: TypedSyntax = syntax(&STRICT_RULES);
static COERCING: TypedSyntax = syntax(&COERCING_RULES);

static STRICT_RULES: TypeRules = RULES;
static COERCING_RULES: TypeRules = TypeRules { coerces_scalars: true, ..RULES };

pub fn syntax_of(root: Node) -> &'static TypedSyntax {
    let declaration = root.child("declare_statement").map_or("", Node::text);
    if declaration.replace(' ', "").contains("strict_types=1") { &STRICT } else { &COERCING }
}

const fn syntax(rules: &'static TypeRules) -> TypedSyntax {
    TypedSyntax {
        narrows: true,
        variables_change_type: true,
        read_only_words: "readonly",
        ..TypedSyntax::new(rules, CONSTRUCTS)
    }
}

const CONSTRUCTS: &[(Construct, &str)] = &[
    (Construct::Name, "variable_name"),
    (Construct::Member, "member_access_expression"),
    (
        Construct::Call,
        "function_call_expression member_call_expression scoped_call_expression object_creation_expression",
    ),
    (Construct::Arguments, "arguments"),
    (Construct::Argument, "argument"),
    (Construct::Literal(Sort::Text), "string encapsed_string"),
    (Construct::Literal(Sort::Bool), "boolean"),
    (Construct::Number, "integer float"),
    (Construct::Null, "null"),
    (Construct::Last, "parenthesized_expression"),
    (Construct::Function, "function_definition method_declaration anonymous_function arrow_function"),
    (Construct::Parameter, "simple_parameter"),
    (Construct::Assignment, "assignment_expression"),
    (Construct::Return, "return_statement yield_expression"),
];

const RULES: TypeRules = TypeRules {
    names: &[
        (TypeName::Of(Sort::Integer), "int"),
        (TypeName::Of(Sort::Fraction), "float"),
        (TypeName::Of(Sort::Bool), "bool true false"),
        (TypeName::Of(Sort::Text), "string"),
        (TypeName::Of(Sort::List), "array"),
        (TypeName::Null, "null void"),
    ],
    members: &[("int float bool string array", "")],
    widenings: &[("int", "float"), ("bool true false", "bool true false")],
    converting_members: "__toString __get __invoke",
    is_checked_at_run_time: true,
    ..TypeRules::NONE
};
