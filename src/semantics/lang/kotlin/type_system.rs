//! Says how Kotlin's types fit each other, for the rules on breaking changes.
//!
//! Invariant: no number turns into another by itself, and only `Any?` holds `null`.

use crate::semantics::lang::compat::type_system::TypeSystem;

pub static TYPES: TypeSystem = TypeSystem {
    top: &["Any"],
    top_holds_null: false,
    bottom: &["Nothing"],
    no_result: &["Unit"],
    library: &[
        ("null | Boolean | Char | Number | CharSequence | Comparable<T> | Throwable | AutoCloseable", ""),
        ("Iterable<T> | Sequence<T> | Flow<T> | Map<K, V> | Array<T>", ""),
        ("Byte | Short | Float", "Number"),
        ("Int", "Number & Comparable<Int>"),
        ("Long", "Number & Comparable<Long>"),
        ("Double", "Number & Comparable<Double>"),
        ("String", "CharSequence & Comparable<String>"),
        ("StringBuilder", "CharSequence & Appendable"),
        ("Collection<E>", "Iterable<E>"),
        ("List<E> | Set<E> | MutableCollection<E>", "Collection<E>"),
        ("MutableList<E>", "List<E> & MutableCollection<E>"),
        ("MutableSet<E>", "Set<E> & MutableCollection<E>"),
        ("ArrayList<E>", "MutableList<E>"),
        ("HashSet<E> | LinkedHashSet<E>", "MutableSet<E>"),
        ("MutableMap<K, V>", "Map<K, V>"),
        ("HashMap<K, V> | LinkedHashMap<K, V>", "MutableMap<K, V>"),
        ("SharedFlow<T>", "Flow<T>"),
        ("StateFlow<T>", "SharedFlow<T>"),
        ("Closeable", "AutoCloseable"),
        ("Exception | Error", "Throwable"),
        ("RuntimeException | IOException", "Exception"),
        ("IllegalArgumentException | IllegalStateException", "RuntimeException"),
    ],
    covariant: &["Collection", "Flow", "Iterable", "Iterator", "List", "Map", "Pair", "Result", "Sequence", "Set"],
    contravariant: &["Comparable"],
    closed: "null Any Array Boolean Byte ByteArray Char Double Duration Float Int Long Short String Unit",
    doubt_breaks: false,
    ..TypeSystem::EXACT
};
