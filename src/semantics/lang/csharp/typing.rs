//! Tells the check of types how C# writes values, and what its own types are.
//!
//! A nullable reference only gives a warning, so null is checked for numbers and truth values alone.

use crate::semantics::facts::{Sort, Takes, TypeName, TypeRules};
use crate::semantics::lang::typing::{Construct, TypedSyntax};

const VALUE_TYPES: &str = "int long short byte sbyte uint ulong ushort char double float decimal bool";

pub static SYNTAX: TypedSyntax = TypedSyntax { read_only_words: "readonly", ..TypedSyntax::new(&RULES, CONSTRUCTS) };

const CONSTRUCTS: &[(Construct, &str)] = &[
    (Construct::Name, "identifier"),
    (Construct::Member, "member_access_expression"),
    (Construct::Call, "invocation_expression object_creation_expression"),
    (Construct::Arguments, "argument_list"),
    (Construct::Argument, "argument"),
    (Construct::Literal(Sort::Text), "string_literal verbatim_string_literal interpolated_string_expression"),
    (Construct::Literal(Sort::Bool), "boolean_literal"),
    (Construct::Number, "integer_literal real_literal character_literal"),
    (Construct::Null, "null_literal"),
    (Construct::Last, "parenthesized_expression arrow_expression_clause"),
    (Construct::Branches, "conditional_expression"),
    (Construct::Binary, "binary_expression"),
    (Construct::Unary, "prefix_unary_expression postfix_unary_expression"),
    (Construct::Await, "await_expression"),
    (Construct::Typed, "cast_expression"),
    (Construct::Tuple, "tuple_expression"),
    (
        Construct::Function,
        "method_declaration constructor_declaration local_function_statement lambda_expression \
         anonymous_method_expression accessor_declaration",
    ),
    (Construct::Variable, "variable_declarator property_declaration"),
    (Construct::Parameter, "parameter"),
    (Construct::Pattern, "tuple_pattern parenthesized_variable_designation"),
    (Construct::Assignment, "assignment_expression"),
    (Construct::Return, "return_statement"),
    (Construct::Test, "if_statement while_statement do_statement for_statement"),
    (Construct::Loop, "foreach_statement"),
    (Construct::Misread, "constant_pattern relational_pattern"),
];

static RULES: TypeRules = TypeRules {
    names: &[
        (TypeName::Of(Sort::Integer), "int long short byte sbyte uint ulong ushort char"),
        (TypeName::Of(Sort::Fraction), "double float decimal"),
        (TypeName::Of(Sort::Bool), "bool"),
        (TypeName::Of(Sort::Text), "string"),
        (TypeName::Of(Sort::List), "List"),
        (TypeName::Of(Sort::Set), "HashSet"),
        (TypeName::Of(Sort::Map), "Dictionary"),
        (TypeName::Of(Sort::Future), "Task ValueTask"),
        (TypeName::Of(Sort::Other), "DateTime TimeSpan Guid Uri"),
        (TypeName::Void, "void"),
        (TypeName::Nullable, "Nullable"),
    ],
    results: &[("string", ".ToString")],
    takes: &[
        (Takes::Number, "Math.Abs Math.Ceiling Math.Floor Math.Max Math.Min Math.Pow Math.Round Math.Sqrt"),
        (Takes::Anything, "Console.Write Console.WriteLine"),
    ],
    classes_lack_methods: true,
    instances_lack_statics: true,
    members: &[
        (VALUE_TYPES, "CompareTo Scale"),
        ("List", "Capacity Count"),
        // An array has the methods of a span, and `Count` as an extension.
        (
            "[]",
            "CompareTo Count EndsWith IsFixedSize IsReadOnly IsSynchronized Length LongLength Rank Replace Split \
             StartsWith SyncRoot Trim",
        ),
        ("string", "CompareTo Count EndsWith Length Replace Split StartsWith Substring ToLower ToUpper Trim"),
        (
            "Task ValueTask",
            "AsTask AsyncState ConfigureAwait ContinueWith CreationOptions Dispose Exception GetAwaiter Id IsCanceled \
             IsCompleted IsCompletedSuccessfully IsFaulted Preserve Result RunSynchronously Start Status Wait WaitAsync",
        ),
    ],
    // A constant `int` converts to every type of integers that can hold it.
    widenings: &[
        ("int byte sbyte short ushort char", "int long short byte sbyte uint ulong ushort double float decimal"),
        ("uint long", "long ulong double float decimal"),
        ("ulong", "double float decimal"),
        ("float", "double"),
    ],
    mixed_numbers: "int long float double decimal",
    never_null: VALUE_TYPES,
    converting_members: "<implicit> GetAwaiter",
    plain_bases: "Object Enum ValueType IDisposable",
    array: Sort::Array,
    has_extension_methods: true,
    counts_type_arguments: true,
    settles_literals: true,
    conditions_are_bool: true,
    overloads_operators: true,
    joins_anything_to_text: true,
    ..TypeRules::NONE
};
