//! Says which of Python's types fit which.
//!
//! Invariant: what only a type checker's strictness would reject is in doubt, and so passes. `list[int]` in place of
//! `list[float]` is an example.

use crate::base::error::Result;
use crate::base::kinds::Kind;
use crate::semantics::lang::compat::type_header;
use crate::semantics::lang::compat::type_system::TypeSystem;
use crate::semantics::lang::compat::types::{ARRAY, TUPLE, Type};
use crate::semantics::lang::compat::{Codebase, Declared};

pub static TYPES: TypeSystem = TypeSystem {
    bottom: &["Never", "NoReturn"],
    unchecked: &["Any", "object"],
    no_result: &["None"],
    literals: ("str", "int"),
    synonyms: &[
        ("Optional[T]", "T | None"),
        ("List[T]", "list[T]"),
        ("Dict[K, V]", "dict[K, V]"),
        ("Set[T]", "set[T]"),
        ("FrozenSet[T]", "frozenset[T]"),
        ("Type[T]", "type[T]"),
        ("Text | LiteralString", "str"),
        ("IOError | EnvironmentError", "OSError"),
        ("bool", "True | False"),
    ],
    normalize,
    library: &[
        ("None | complex | BaseException | type[T] | Iterable[T] | Awaitable[T] | AsyncIterable[T]", ""),
        ("True | False", "int"),
        ("int", "float"),
        ("float", "complex"),
        ("str", "Sequence[str]"),
        ("bytes", "Sequence[int]"),
        ("bytearray", "bytes"),
        ("T[] | MutableSequence[T]", "Sequence[T]"),
        ("list[T]", "MutableSequence[T]"),
        ("set[T] | frozenset[T]", "AbstractSet[T]"),
        ("Sequence[T] | AbstractSet[T]", "Collection[T]"),
        ("dict[K, V]", "MutableMapping[K, V]"),
        ("MutableMapping[K, V]", "Mapping[K, V]"),
        ("Mapping[K, V]", "Collection[K]"),
        ("Collection[T] | Iterator[T]", "Iterable[T]"),
        ("Generator[T, S, R] | Generator[T]", "Iterator[T]"),
        ("AsyncIterator[T]", "AsyncIterable[T]"),
        ("AsyncGenerator[T, S] | AsyncGenerator[T]", "AsyncIterator[T]"),
        ("Exception | KeyboardInterrupt | SystemExit", "BaseException"),
        ("ValueError | TypeError | RuntimeError | LookupError | OSError | AttributeError | Warning", "Exception"),
        ("ArithmeticError | AssertionError | ImportError | SyntaxError | EOFError | NameError", "Exception"),
        ("KeyError | IndexError", "LookupError"),
        ("UnicodeError", "ValueError"),
        ("NotImplementedError | RecursionError", "RuntimeError"),
        ("FileNotFoundError | PermissionError | TimeoutError | ConnectionError", "OSError"),
        ("UserWarning | DeprecationWarning | RuntimeWarning | FutureWarning", "Warning"),
    ],
    protocols: &["Iterable", "Iterator", "Collection", "Awaitable", "AsyncIterable", "AsyncIterator"],
    covariant: &[ARRAY, TUPLE, "Sequence", "Iterable", "Iterator", "Collection", "Awaitable", "frozenset", "type"],
    has_raw_types: true,
    is_structural: true,
    definition,
    doubt_breaks: false,
    ..TypeSystem::EXACT
};

/// An annotation without the quotes that put off its evaluation.
pub fn unquoted(annotation: &str) -> String {
    if annotation.contains("Literal[") { annotation.to_owned() } else { annotation.replace(['"', '\''], "") }
}

pub fn without_arguments(base: &Type) -> Type {
    Type::named(base.simple_name(), Vec::new())
}

fn normalize(written: Type) -> Type {
    let args = written.args().to_vec();
    match (written.simple_name(), args.as_slice()) {
        ("", _) => written,
        ("Union" | "Literal", [_, ..]) => Type::union(args),
        ("Annotated" | "Final" | "ClassVar" | "Required" | "NotRequired" | "ReadOnly", [inner, ..]) => inner.clone(),
        ("tuple" | "Tuple", []) => Type::named(ARRAY, vec![Type::Wildcard]),
        ("tuple" | "Tuple", [item, Type::Opaque(_)]) => Type::named(ARRAY, vec![item.clone()]),
        ("tuple" | "Tuple", _) => Type::named(TUPLE, args),
        ("TypeGuard" | "TypeIs", _) => Type::named("bool", Vec::new()),
        ("Callable", _) => Type::named("Callable", Vec::new()),
        // A module is imported under any name, so only the last name is compared.
        (name, _) => Type::named(name, args),
    }
}

fn definition(declared: &Declared, codebase: &dyn Codebase) -> Result<Option<Type>> {
    // Any class may fit a protocol.
    if declared.kind == Kind::Interface {
        return Ok(Some(Type::Opaque(declared.name.clone())));
    }
    let target = type_header::alias_target(declared, codebase)?;
    // A name in quotes is read as a literal, and may be a type instead.
    let is_unclear = declared.signature.contains(['"', '\'']) && !declared.signature.contains("Literal[");
    Ok(if is_unclear && target.is_some() { Some(Type::Wildcard) } else { target })
}
