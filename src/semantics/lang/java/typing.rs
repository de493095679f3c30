//! Tells the check of types how Java writes values, and what its own types are.

use crate::semantics::facts::{Sort, Takes, TypeName, TypeRules};
use crate::semantics::lang::typing::{Construct, TypedSyntax};

const PRIMITIVES: &str = "int long short byte char double float boolean";

pub static SYNTAX: TypedSyntax = TypedSyntax { read_only_words: "final", ..TypedSyntax::new(&RULES, CONSTRUCTS) };

const CONSTRUCTS: &[(Construct, &str)] = &[
    (Construct::Name, "identifier"),
    (Construct::Member, "field_access"),
    (Construct::Call, "method_invocation object_creation_expression explicit_constructor_invocation"),
    (Construct::Arguments, "argument_list"),
    (Construct::Literal(Sort::Text), "string_literal"),
    (Construct::Literal(Sort::Bool), "true false"),
    (Construct::Number, "decimal_integer_literal hex_integer_literal decimal_floating_point_literal character_literal"),
    (Construct::Null, "null_literal"),
    (Construct::Last, "parenthesized_expression"),
    (Construct::Branches, "ternary_expression"),
    (Construct::Binary, "binary_expression"),
    (Construct::Unary, "unary_expression update_expression"),
    (Construct::Typed, "cast_expression"),
    (Construct::Index, "array_access"),
    (Construct::Function, "method_declaration constructor_declaration lambda_expression"),
    (Construct::Variable, "variable_declarator"),
    (Construct::Parameter, "formal_parameter"),
    (Construct::Assignment, "assignment_expression"),
    (Construct::Return, "return_statement"),
    (Construct::Test, "if_statement while_statement do_statement for_statement"),
    (Construct::Loop, "enhanced_for_statement"),
];

static RULES: TypeRules = TypeRules {
    names: &[
        (TypeName::Of(Sort::Integer), "int long short byte char Integer Long Short Byte Character"),
        (TypeName::Of(Sort::Fraction), "double float Double Float"),
        (TypeName::Of(Sort::Bool), "boolean Boolean"),
        (TypeName::Of(Sort::Text), "String"),
        (TypeName::Of(Sort::List), "List ArrayList LinkedList"),
        (TypeName::Of(Sort::Set), "Set HashSet TreeSet"),
        (TypeName::Of(Sort::Map), "Map HashMap TreeMap"),
        (TypeName::Of(Sort::Future), "CompletableFuture Future"),
        (TypeName::Of(Sort::Wrapper), "Optional"),
        (TypeName::Of(Sort::Other), "BigDecimal BigInteger Instant Duration LocalDate UUID Path File URI"),
        (TypeName::Void, "void"),
    ],
    results: &[("String", ".toString")],
    takes: &[
        (Takes::Number, "Math.abs Math.ceil Math.floor Math.max Math.min Math.pow Math.round Math.sqrt"),
        (Takes::Text, "Double.parseDouble Integer.parseInt Long.parseLong"),
        (Takes::Anything, "String.valueOf out.print out.println"),
    ],
    item_members: Some(""),
    classes_lack_methods: true,
    members: &[
        (
            "List",
            "add addAll addFirst addLast clear contains containsAll copyOf forEach get getFirst getLast indexOf isEmpty \
             iterator lastIndexOf listIterator of parallelStream remove removeAll removeFirst removeIf removeLast \
             replaceAll retainAll reversed set size sort spliterator stream subList toArray",
        ),
        (
            "Set",
            "add addAll clear contains containsAll copyOf forEach isEmpty iterator of parallelStream remove removeAll \
             removeIf retainAll size spliterator stream toArray",
        ),
        (
            "Map",
            "clear compute computeIfAbsent computeIfPresent containsKey containsValue copyOf entry entrySet forEach get \
             getOrDefault isEmpty keySet merge of ofEntries put putAll putIfAbsent remove replace replaceAll size values",
        ),
        (
            "CompletableFuture Future",
            "acceptEither acceptEitherAsync applyToEither applyToEitherAsync cancel complete completeAsync \
             completeExceptionally completeOnTimeout copy defaultExecutor exceptionNow exceptionally exceptionallyAsync \
             exceptionallyCompose exceptionallyComposeAsync get getNow getNumberOfDependents handle handleAsync \
             isCancelled isCompletedExceptionally isDone join minimalCompletionStage newIncompleteFuture \
             obtrudeException obtrudeValue orTimeout resultNow runAfterBoth runAfterBothAsync runAfterEither \
             runAfterEitherAsync state thenAccept thenAcceptAsync thenAcceptBoth thenAcceptBothAsync thenApply \
             thenApplyAsync thenCombine thenCombineAsync thenCompose thenComposeAsync thenRun thenRunAsync \
             toCompletableFuture whenComplete whenCompleteAsync",
        ),
        (PRIMITIVES, ""),
        ("[]", "length"),
        ("Optional", "filter get ifPresent ifPresentOrElse isEmpty isPresent or orElse orElseGet orElseThrow stream"),
        (
            "String",
            "charAt chars codePointAt codePointBefore codePointCount codePoints compareTo compareToIgnoreCase concat \
             contains contentEquals describeConstable endsWith equalsIgnoreCase format formatted getBytes getChars \
             indent indexOf intern isBlank isEmpty join lastIndexOf length lines matches offsetByCodePoints \
             regionMatches repeat replace replaceAll replaceFirst resolveConstantDesc split splitWithDelimiters \
             startsWith strip stripIndent stripLeading stripTrailing subSequence substring toCharArray toLowerCase \
             toUpperCase transform translateEscapes trim",
        ),
    ],
    // A constant `int` can also be assigned to the narrower types.
    widenings: &[
        ("byte Byte", "byte Byte short int long float double"),
        ("short Short", "short Short byte int long float double"),
        ("char Character", "char Character byte short int long float double"),
        ("int Integer", "int Integer byte short char long float double"),
        ("long Long", "long Long float double"),
        ("float Float", "float Float double"),
        ("double Double", "double Double"),
        ("boolean Boolean", "boolean Boolean"),
    ],
    mixed_numbers: "int long float double",
    never_null: PRIMITIVES,
    plain_bases: "Object Enum Record Serializable Cloneable",
    array: Sort::Array,
    settles_literals: true,
    conditions_are_bool: true,
    joins_anything_to_text: true,
    ..TypeRules::NONE
};
