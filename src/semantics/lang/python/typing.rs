//! Tells the check of types how Python writes values, and what its own types are. It judges as mypy does by default.

use crate::semantics::facts::{Sort, Takes, TypeName, TypeRules};
use crate::semantics::lang::typing::{Construct, TypedSyntax};

pub static SYNTAX: TypedSyntax = TypedSyntax {
    narrows: true,
    is_gradual: true,
    plain_decorators: Some("staticmethod classmethod property cached_property abstractmethod overload override final"),
    ..TypedSyntax::new(&RULES, CONSTRUCTS)
};

const CONSTRUCTS: &[(Construct, &str)] = &[
    (Construct::Name, "identifier"),
    (Construct::Member, "attribute"),
    (Construct::Call, "call"),
    (Construct::Arguments, "argument_list"),
    (Construct::Argument, "keyword_argument"),
    (Construct::Literal(Sort::Text), "string concatenated_string"),
    (Construct::Literal(Sort::Bool), "true false"),
    (Construct::Literal(Sort::Map), "dictionary"),
    (Construct::Number, "integer float"),
    (Construct::Null, "none"),
    (Construct::Last, "parenthesized_expression"),
    (Construct::Branches, "conditional_expression"),
    (Construct::Comprehension, "list_comprehension set_comprehension dictionary_comprehension generator_expression"),
    (Construct::Binary, "binary_operator comparison_operator"),
    (Construct::Unary, "unary_operator not_operator"),
    (Construct::Await, "await"),
    (Construct::Index, "subscript"),
    (Construct::Tuple, "tuple expression_list"),
    (Construct::List, "list"),
    (Construct::Spread, "list_splat"),
    (Construct::Function, "function_definition lambda"),
    (Construct::Parameter, "typed_parameter typed_default_parameter"),
    (Construct::Pattern, "pattern_list tuple_pattern list_pattern"),
    (Construct::Assignment, "assignment augmented_assignment"),
    (Construct::Return, "return_statement yield"),
    (Construct::Test, "if_statement elif_clause while_statement"),
    (Construct::Loop, "for_statement for_in_clause"),
];

static RULES: TypeRules = TypeRules {
    names: &[
        (TypeName::Of(Sort::Integer), "int"),
        (TypeName::Of(Sort::Fraction), "float"),
        (TypeName::Of(Sort::Bool), "bool"),
        (TypeName::Of(Sort::Text), "str"),
        (TypeName::Of(Sort::List), "list List"),
        (TypeName::Of(Sort::Set), "set Set frozenset FrozenSet"),
        (TypeName::Of(Sort::Map), "dict Dict Mapping MutableMapping"),
        (TypeName::Of(Sort::Future), "Coroutine Awaitable"),
        (TypeName::Of(Sort::Other), "bytes Path PurePath datetime date timedelta Decimal UUID"),
        (TypeName::Null, "None"),
        (TypeName::Nullable, "Optional"),
        (TypeName::Union, "Union"),
        (TypeName::Literals, "Literal"),
        (TypeName::Same, "Final ClassVar Annotated"),
        (TypeName::Tuple, "tuple Tuple"),
        (TypeName::Callable, "Callable"),
    ],
    results: &[("int", "len int"), ("float", "float"), ("str", "str repr")],
    takes: &[
        (Takes::Items, "all any dict enumerate frozenset len list reversed set sorted sum tuple zip"),
        (Takes::Number, "abs range round"),
        (Takes::Scalar, "float int"),
        (Takes::Awaited, "json.dumps max min"),
    ],
    item_members: Some("__aiter__ __contains__ __delitem__ __getitem__ __iter__ __len__ __setitem__"),
    members: &[
        (
            "set Set frozenset FrozenSet",
            "add clear copy difference difference_update discard intersection intersection_update isdisjoint \
             issubset issuperset pop remove symmetric_difference symmetric_difference_update union update",
        ),
        (
            "int bool float",
            "as_integer_ratio bit_count bit_length conjugate denominator from_bytes fromhex hex imag is_integer \
             numerator real to_bytes",
        ),
        (
            "str",
            "capitalize casefold center count encode endswith expandtabs find format format_map index isalnum isalpha \
             isascii isdecimal isdigit isidentifier islower isnumeric isprintable isspace istitle isupper join ljust \
             lower lstrip maketrans partition removeprefix removesuffix replace rfind rindex rjust rpartition rsplit \
             rstrip split splitlines startswith strip swapcase title translate upper zfill",
        ),
        ("[] list List", "append clear copy count extend index insert pop remove reverse sort"),
        ("dict Dict", "clear copy fromkeys get items keys pop popitem setdefault update values"),
        ("Coroutine", "close send throw cr_await cr_code cr_frame cr_origin cr_running cr_suspended"),
    ],
    widenings: &[("bool", "int float"), ("int", "float")],
    mixed_numbers: "int float",
    checks_null: |_| true,
    converting_members: "__get__ __getattr__ __await__ __new__",
    plain_bases: "object ABC Generic Enum Exception BaseModel",
    has_open_interfaces: true,
    fields_make_constructor: true,
    declares_awaited_result: true,
    overloads_operators: true,
    has_loose_operators: true,
    ..TypeRules::NONE
};
