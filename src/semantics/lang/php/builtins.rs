//! Knows the names that PHP and its usual extensions define.
//!
//! Invariant: only a name that a `use` line imports is asked about, and only if the repository does not define it.

/// The classes and interfaces of the global namespace, but for those with one of `PREFIXES`.
const CLASSES: &str = "AllowDynamicProperties AppendIterator ArgumentCountError ArithmeticError ArrayAccess \
    ArrayIterator ArrayObject AssertionError Attribute BackedEnum BadFunctionCallException BadMethodCallException \
    CachingIterator CallbackFilterIterator ClosedGeneratorException Closure Collator CompileError Countable Deprecated \
    Directory DirectoryIterator DivisionByZeroError DomainException EmptyIterator Error ErrorException Exception FFI \
    Fiber FiberError FilesystemIterator FilterIterator GMP GdFont GdImage Generator GlobIterator HashContext \
    InfiniteIterator InvalidArgumentException Iterator IteratorAggregate IteratorIterator JsonException \
    JsonSerializable LengthException LibXMLError LimitIterator Locale LogicException Memcached MessageFormatter \
    MultipleIterator NoDiscard NoRewindIterator Normalizer NumberFormatter OuterIterator OutOfBoundsException \
    OutOfRangeException OverflowException Override ParentIterator ParseError PhpToken RangeException Reflector \
    RegexIterator ResourceBundle ReturnTypeWillChange RuntimeException SeekableIterator SensitiveParameter \
    SensitiveParameterValue Serializable SessionHandler SessionHandlerInterface SessionIdInterface \
    SessionUpdateTimestampHandlerInterface Socket SodiumException Spoofchecker Stringable Throwable Transliterator \
    Traversable TypeError UConverter UnderflowException UnexpectedValueException UnhandledMatchError UnitEnum \
    ValueError WeakMap WeakReference XSLTProcessor ZipArchive";
/// How the names start in the larger families of classes, and in the namespaces of extensions.
const PREFIXES: &str = "CURL Curl DOM DateError DateException DateInterval DateInvalid DateMalformed DatePeriod \
    DateTime Imagick Intl OpenSSL PDO Phar Recursive Redis Reflection SQLite3 SimpleXML Soap Spl XML BcMath. Dom. \
    FFI. FTP. LDAP. Pdo. PgSql. Random. Uri.";

/// Whether a dotted path names something of PHP itself.
pub fn is_built_in(path: &str) -> bool {
    let is_global = !path.contains('.');
    // PHP has thousands of global functions and constants, and a library's are rarely both global and imported.
    let is_function = path.starts_with(char::is_lowercase);
    let is_constant = path.contains('_') && !path.contains(char::is_lowercase);
    if is_global && (is_function || is_constant || CLASSES.split(' ').any(|class| class == path)) {
        return true;
    }
    PREFIXES.split(' ').any(|prefix| path.starts_with(prefix) && is_global != prefix.ends_with('.'))
}
