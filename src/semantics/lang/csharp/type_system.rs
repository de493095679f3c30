//! Says how C#'s types fit each other, for the rules on breaking changes.
//!
//! Invariant: a `?` is kept only after a type that is known to be a value type.

use crate::base::error::Result;
use crate::base::kinds::Kind;
use crate::semantics::extract::lexemes;
use crate::semantics::lang::compat::header::{self, Header};
use crate::semantics::lang::compat::type_system::TypeSystem;
use crate::semantics::lang::compat::types::{ARRAY, Property, TUPLE, Type};
use crate::semantics::lang::compat::{Codebase, Declared};

pub static TYPES: TypeSystem = TypeSystem {
    top: &["object"],
    unchecked: &["dynamic"],
    no_result: &["void"],
    synonyms: &[
        ("Boolean", "bool"),
        ("Byte", "byte"),
        ("Char", "char"),
        ("Decimal", "decimal"),
        ("Double", "double"),
        ("Int16", "short"),
        ("Int32", "int"),
        ("Int64", "long"),
        ("Nullable<T>", "T?"),
        ("Object", "object"),
        ("Single", "float"),
        ("String", "string"),
        ("UInt32", "uint"),
        ("UInt64", "ulong"),
    ],
    normalize: delegate_as_function,
    library: LIBRARY,
    conversions: CONVERSIONS,
    covariant: &[
        ARRAY,
        TUPLE,
        "IAsyncEnumerable",
        "IEnumerable",
        "IEnumerator",
        "IReadOnlyCollection",
        "IReadOnlyList",
    ],
    contravariant: &["IComparable", "IComparer", "IEqualityComparer", "Predicate"],
    closed: "[] () null bool byte sbyte char short ushort int uint long ulong float double decimal string CancellationToken \
        DateTime DateTimeOffset Guid Task TimeSpan Uri ValueTask class new struct unmanaged",
    doubt_breaks: false,
    ..TypeSystem::EXACT
};

const CONVERSIONS: &[(&str, &str)] = &[
    ("sbyte", "short | int | long | float | double | decimal"),
    ("byte", "short | ushort | int | uint | long | ulong | float | double | decimal"),
    ("short", "int | long | float | double | decimal"),
    ("char", "ushort | int | uint | long | ulong | float | double | decimal"),
    ("ushort", "int | uint | long | ulong | float | double | decimal"),
    ("int", "long | float | double | decimal"),
    ("uint", "long | ulong | float | double | decimal"),
    ("long | ulong", "float | double | decimal"),
    ("float", "double"),
    ("string", "ReadOnlySpan<char>"),
    ("T[]", "Span<T> | ReadOnlySpan<T> | Memory<T> | ReadOnlyMemory<T>"),
    ("Span<T>", "ReadOnlySpan<T>"),
    ("Memory<T>", "ReadOnlyMemory<T>"),
    ("DateTime", "DateTimeOffset"),
];

const LIBRARY: &[(&str, &str)] = &[
    // These four stand for the constraints of those names.
    ("class | new | null | void", ""),
    ("struct", "new"),
    ("unmanaged", "struct"),
    ("bool | char | sbyte | byte | short | ushort | int | uint | long | ulong", "IComparable & IConvertible"),
    ("float | double | decimal | DateTime | DateTimeOffset | TimeSpan | Guid", "IComparable & IFormattable"),
    ("string", "IEnumerable<char> & IComparable & IComparable<string> & IEquatable<string> & IConvertible"),
    ("IEnumerable | IDisposable | IAsyncDisposable | IComparable | Task | Exception | CancellationToken | Uri", ""),
    ("IEnumerable<T>", "IEnumerable"),
    ("ICollection<T> | IReadOnlyCollection<T> | IQueryable<T> | IOrderedEnumerable<T>", "IEnumerable<T>"),
    ("IList<T> | ISet<T>", "ICollection<T>"),
    ("IReadOnlyList<T> | IReadOnlySet<T> | Queue<T> | Stack<T>", "IReadOnlyCollection<T>"),
    ("T[] | List<T> | Collection<T> | ReadOnlyCollection<T>", "IList<T> & IReadOnlyList<T>"),
    ("ImmutableArray<T> | ImmutableList<T>", "IList<T> & IReadOnlyList<T>"),
    ("HashSet<T> | SortedSet<T>", "ISet<T> & IReadOnlySet<T>"),
    ("IDictionary<K, V>", "ICollection<KeyValuePair<K, V>>"),
    ("IReadOnlyDictionary<K, V>", "IReadOnlyCollection<KeyValuePair<K, V>>"),
    ("Dictionary<K, V> | SortedDictionary<K, V>", "IDictionary<K, V> & IReadOnlyDictionary<K, V>"),
    ("ConcurrentDictionary<K, V> | ImmutableDictionary<K, V>", "IDictionary<K, V> & IReadOnlyDictionary<K, V>"),
    ("Task<T>", "Task"),
    ("Stream | TextWriter", "IDisposable & IAsyncDisposable"),
    ("TextReader", "IDisposable"),
    ("FileStream | MemoryStream", "Stream"),
    ("StreamWriter | StringWriter", "TextWriter"),
    ("StreamReader | StringReader", "TextReader"),
    ("CultureInfo", "IFormatProvider"),
    ("ArgumentException | InvalidOperationException | IOException | FormatException", "Exception"),
    ("ArgumentNullException | ArgumentOutOfRangeException", "ArgumentException"),
];

/// `Func<int, string>` and `Action<int>` fit each of their kind as functions do.
fn delegate_as_function(written: Type) -> Type {
    let mut inputs = written.args().to_vec();
    let result = match written.simple_name() {
        "Action" => Some(Type::named("void", Vec::new())),
        "Func" => inputs.pop(),
        _ => None,
    };
    let Some(result) = result else { return written };
    let params = inputs.into_iter().map(|holds| Property { name: String::new(), is_optional: false, holds }).collect();
    Type::Function { params, result: Box::new(result) }
}

const VALUE_TYPES: &str = "bool byte sbyte char short ushort int uint long ulong nint nuint float double decimal Boolean \
    Int32 Int64 Double Decimal DateTime DateTimeOffset DateOnly TimeOnly TimeSpan Guid CancellationToken";

/// The type without each `?` that only turns warnings on and off, as that of `string?` does.
pub fn without_nullable_references(written: &str, user: &Declared, codebase: &dyn Codebase) -> Result<String> {
    let mut kept: Vec<&str> = Vec::new();
    for lexeme in lexemes::split(written) {
        // The parts of a tuple may have names, which are no part of its type.
        if let [.., before, name] = kept.as_slice()
            && [",", ")"].contains(&lexeme)
            && name.starts_with(char::is_alphabetic)
            && !["(", ",", "<", "."].contains(before)
        {
            kept.pop();
        }
        if lexeme != "?" || is_value_type(kept.last().copied().unwrap_or_default(), user, codebase)? {
            kept.push(lexeme);
        }
    }
    Ok(header::join(&kept))
}

fn is_value_type(name: &str, user: &Declared, codebase: &dyn Codebase) -> Result<bool> {
    if VALUE_TYPES.split(' ').any(|known| known == name) {
        return Ok(true);
    }
    Ok(codebase
        .type_named(user, name)?
        .is_some_and(|found| found.kind == Kind::Enum || Header::of(&found).has("struct")))
}
